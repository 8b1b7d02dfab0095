"""The words above a picture that is handed on."""

from treegui.analysis.analysis import Analysis
from treegui.base.words import count
from treegui.model.scope import scope_sentences
from treegui.model.words.wording import title
from treegui.present.headline import headline
from treegui.results.drift import CARD_KEY, has_drift


def picture_title(analysis: Analysis) -> str:
    return analysis.title or f"What predicts {title(analysis.model)}"


def caption(analysis: Analysis) -> str:
    """What the model was trained on, and how well it does."""
    model = analysis.model
    if not analysis.rows.exist:
        return analysis.remembered_caption or _trained_on(analysis)
    data = _trained_on(analysis)
    if not model.is_readable and analysis.rows.have_outcome and not analysis.rows.tested:
        return data  # An ensemble's score on its own rows says nothing, and is slow to find.
    text = f"{data} {headline(analysis).score}.".lstrip()
    return f"{text} {CARD_KEY}" if analysis.has_tree and has_drift(analysis) else text


def _trained_on(analysis: Analysis) -> str:
    model, training = analysis.model, analysis.rows.training
    if training is None and not model.is_readable:  # A member of an ensemble sees only some of the rows.
        return " ".join(scope_sentences(model.scope))
    n_rows = model.outline["rows"][0] if training is None else training.times_trained.sum()
    text = f"Trained on {count(int(n_rows), 'row')}"
    if training is not None and training.table.source is not None:
        text += f" of {training.table.name}"
    return f"{text}, where {where}." if (where := analysis.scope.text) else f"{text}."

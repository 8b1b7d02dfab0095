"""The words above a picture that is handed on."""

from treegui.analysis.analysis import Analysis
from treegui.base.progress import Progress
from treegui.base.words import count
from treegui.model.scope import scope_sentences
from treegui.model.words.wording import title
from treegui.present.cautions import cautions
from treegui.present.groups import CARD_KEY, stability_text
from treegui.present.quality import verdict
from treegui.results import validation
from treegui.results.drift import drift_of
from treegui.results.segments import has_drift, has_stored_figures


def picture_title(analysis: Analysis) -> str:
    return analysis.title or f"What predicts {title(analysis.model)}"


def caption(analysis: Analysis) -> str:
    """What the model was trained on, and how well it does."""
    if not analysis.rows.exist:
        remembered = analysis.remembered_caption
        return remembered() if callable(remembered) else remembered or _trained_on(analysis)
    key = CARD_KEY if has_drift(analysis) and drift_of(analysis).now.nodes is not None else ""
    return " ".join(filter(None, [_trained_on(analysis), _score(analysis), key]))


def caution_lines(analysis: Analysis) -> list[str]:
    """What must be shown wherever the score is. They give away no row's values."""
    if not analysis.rows.have_outcome:
        return list(analysis.remembered_cautions)
    return [f"Caution: {caution.shared_text}" for caution in cautions(analysis)]


def _score(analysis: Analysis) -> str:
    if not analysis.rows.have_outcome:
        return stability_text(drift_of(analysis)) if has_drift(analysis) else ""
    if not has_stored_figures(analysis.model) and validation.usual_basis(analysis) is validation.Basis.TRAINING:
        return ""  # An ensemble's score on its own rows says nothing, and is slow to find.
    return verdict(validation.fairest(analysis, Progress())).line


def _trained_on(analysis: Analysis) -> str:
    model, training = analysis.model, analysis.rows.training
    if training is None and not has_stored_figures(model):  # A member of an ensemble sees only some of the rows.
        return " ".join(scope_sentences(model.scope))
    n_rows = model.outline["rows"][0] if training is None else training.times_trained.sum()
    text = f"Trained on {count(int(n_rows), 'row')}"
    if training is not None and training.table.source is not None:
        text += f" of {training.table.name}"
    return f"{text}, where {where}." if (where := analysis.scope.text) else f"{text}."

"""The answer that stands above the tree, and what a click would do to it."""

from dataclasses import dataclass

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing import edits
from treegui.base.progress import Progress
from treegui.base.words import count, listing, set_apart
from treegui.learn.importance import column_importance
from treegui.model.scope import scope_sentences
from treegui.present.cautions import cautions
from treegui.present.next_month import CARD_KEY, moves_text, overall_text, stability_text
from treegui.present.quality import rows_tested, table_notes, verdict
from treegui.present.targets import by_target, wording_of
from treegui.present.targets.story import Story
from treegui.results.drift import drift_of
from treegui.results.faults import has_signal
from treegui.results.segments import has_drift, has_stored_figures
from treegui.results.validation import Basis, fairest, on_held_out, on_training, usual_basis

_WORTH_NAMING = 0.25  # Of the first column's importance. A second column with less would seem its equal.


@dataclass(frozen=True)
class Answer:
    title: str  # What matters.
    line: str  # How useful the model is.
    context: str = ""  # What that should be measured against.
    has_score: bool = False


def answer(analysis: Analysis, progress: Progress) -> Answer:
    heading = picture_title(analysis)
    if not analysis.rows.exist:
        return Answer(heading, analysis.rows.lack)
    drift = stability_text(drift_of(analysis)) if has_drift(analysis) else ""
    if not analysis.rows.have_outcome:
        rows = f"The outcome of these {count(analysis.problem.n_rows, 'row')} of {analysis.opened.label} is not known."
        return Answer(heading, f"{rows} {drift}".strip(), moves_text(drift_of(analysis)) if drift else "")
    tested = fairest(analysis, progress)
    found = verdict(tested)
    sentences = [found.line, *table_notes(tested), overall_text(analysis), drift]
    if tested.basis is Basis.CROSS_VALIDATION:  # That score does not follow pruning, and this one does.
        sentences.append(f"As drawn, on its training rows: {verdict(on_training(analysis)).brief}.")
    return Answer(heading, " ".join(filter(None, sentences)), found.context, has_score=True)


@by_target(Story.what_matters)
def what_matters(analysis: Analysis) -> str:
    model = analysis.model
    target = listing([set_apart(target.question) for target in model.targets])
    if not model.n_splits:
        return f"{target}, in all rows together"
    if analysis.rows.are_own and not has_signal(analysis):
        return f"No column tells much about {target}"
    (first, share), *others = column_importance(model) or [(model.features[0].column, 0.0)]
    if others and others[0][1] >= _WORTH_NAMING * share:
        return f"{set_apart(first.title)} and {set_apart(others[0][0].title)} tell most about {target}"
    return f"{set_apart(first.title)} tells most about {target}"


def toggle_preview(analysis: Analysis, node: int) -> str:
    """What a click on this node's handle would do."""
    after = edits.toggled(analysis, node)
    old, new = map(on_held_out if analysis.rows.tested else on_training, (analysis, after))
    return (
        f"{'Expand' if analysis.folded[node] else 'Prune'}: {analysis.model.size_text} → {after.model.size_text}\n"
        f"On {rows_tested(old)}\nNow: {verdict(old).brief}\nThen: {verdict(new).brief}"
    )


def picture_title(analysis: Analysis) -> str:
    """The same on the Tree page and in every export."""
    return analysis.title or what_matters(analysis)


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
        of_target = wording_of(analysis.model.target).cautions(analysis)
        return list(analysis.remembered_cautions) or [f"Caution: {text}" for text, _ in of_target]
    return [f"Caution: {caution.shared_text}" for caution in cautions(analysis)]


def _score(analysis: Analysis) -> str:
    if not analysis.rows.have_outcome:
        return stability_text(drift_of(analysis)) if has_drift(analysis) else ""
    if not has_stored_figures(analysis.model) and usual_basis(analysis) is Basis.TRAINING:
        return ""  # An ensemble's score on its own rows says nothing, and is slow to find.
    return verdict(fairest(analysis, Progress())).line


def _trained_on(analysis: Analysis) -> str:
    model, training = analysis.model, analysis.rows.training
    if training is None and not has_stored_figures(model):  # A member of an ensemble sees only some of the rows.
        return " ".join(scope_sentences(model.scope))
    n_rows = model.banded.tree["rows"][0] if training is None else training.times_trained.sum()
    rows = count(int(n_rows), "row")
    if training is not None and training.table.source is not None:
        rows = f"{rows} of {training.table.label}"
    return f"Trained on {rows}, where {where}." if (where := analysis.scope.text) else f"Trained on {rows}."

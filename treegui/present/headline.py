"""A model in brief: the answer above the tree, the findings, and the caption and cautions that go with any score."""

from dataclasses import dataclass, replace

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing import edits
from treegui.base.progress import Progress
from treegui.base.words import count
from treegui.present.cautions import cautions
from treegui.present.kinds import model_wording
from treegui.present.next_month import CARD_KEY, moves_text, overall_text, stability_text
from treegui.present.quality import rows_tested, table_notes, verdict
from treegui.present.spelling import joined
from treegui.present.targets import wording_of
from treegui.present.targets.wording import Conclusions
from treegui.results.drift import drift_of
from treegui.results.segments import has_drift
from treegui.results.validation import Basis, fairest, on_held_out, on_training, rival_options


@dataclass(frozen=True)
class Answer:
    title: str  # What matters, or what to do. It has no full stop.
    line: str  # How useful the model is.
    context: str = ""  # What that should be measured against.
    has_score: bool = False


def answer(analysis: Analysis, progress: Progress) -> Answer:
    heading = picture_title(analysis)
    if not analysis.rows.exist:
        return Answer(heading, analysis.rows.lack)
    if not analysis.rows.have_outcome:
        rows = f"The outcome of these {count(analysis.problem.n_rows, 'row')} of {analysis.opened.label} is not known."
        return Answer(heading, joined(rows, stability_text(analysis)), moves_text(analysis))
    tested = fairest(analysis, progress)
    found = verdict(tested)
    sentences = [found.line, *table_notes(tested), overall_text(analysis), stability_text(analysis)]
    if tested.basis is Basis.CROSS_VALIDATION:  # That score does not follow pruning, and this one does.
        sentences.append(f"As drawn, on its training rows: {verdict(on_training(analysis)).brief}.")
    return Answer(heading, joined(*sentences), found.context, has_score=True)


def findings(analysis: Analysis) -> Conclusions:
    found = wording_of(analysis.model.target).conclusions(analysis)
    return replace(found, lists=[*model_wording(analysis.model).first_findings(), *found.lists])


@dataclass(frozen=True)
class NextStep:
    key: str
    title: str
    text: str


def next_steps(analysis: Analysis) -> list[NextStep]:
    steps = [NextStep("decide", *wording_of(analysis.model.target).decide_step)]
    if analysis.rows.are_own and rival_options(analysis):
        steps.append(NextStep("compare", "See whether another method does better", "Each is tested on the same rows"))
    return [
        *steps,
        NextStep("apply", "Apply it to other rows", "Score a file, or check it on next month's"),
        NextStep("slides", "Make slides", "These findings, the tree and its test"),
    ]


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
    return analysis.title or wording_of(analysis.model.target).what_matters(analysis)


def caption(analysis: Analysis) -> str:
    """What the model was trained on, and how well it does."""
    wording = model_wording(analysis.model)
    if not analysis.rows.exist:
        remembered = analysis.remembered_caption
        return remembered() if callable(remembered) else remembered or wording.trained_on(analysis)
    key = CARD_KEY if has_drift(analysis) and drift_of(analysis).now.nodes is not None else ""
    score = wording.score_line(analysis) if analysis.rows.have_outcome else stability_text(analysis)
    return joined(wording.trained_on(analysis), score, key)


def caution_lines(analysis: Analysis) -> list[str]:
    """What must be shown wherever the score is. They give away no row's values."""
    return [f"Caution: {text}" for text in caution_texts(analysis)]


def caution_texts(analysis: Analysis) -> list[str]:
    if analysis.rows.have_outcome:
        return [caution.shared_text for caution in cautions(analysis)]
    of_target = wording_of(analysis.model.target).cautions(analysis)
    return list(analysis.remembered_cautions) or [text for text, _ in of_target]

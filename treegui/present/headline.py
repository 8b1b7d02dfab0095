"""The score that stands above the tree, and what a click would do to it."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing import edits
from treegui.base.progress import Progress
from treegui.base.words import amount, count, percent
from treegui.metrics.scores import ClassScores, Scores
from treegui.model.targets import Target
from treegui.model.words.wording import class_name, size_in_brief
from treegui.results.drift import drift_of, has_drift, moves_text, stability_text
from treegui.results.measures import brief_score, decimal_text, earnings, rows_tested
from treegui.results.validation import Basis, fairest_at_hand, on_training, overlap_text

_UNCOMMON = 0.1  # At this share of rows or less, an outcome hardly shows in the accuracy.
_TOP_SHARES = (0.01, 0.05, 0.1, 0.2)  # The first of these is quoted that holds
_MOST_CASES = 0.8  # this share of the outcome, or else the last.


@dataclass(frozen=True)
class Headline:
    score: str
    context: str


class _Purpose(Enum):
    """What a model is for, and so what it is judged by."""

    MONEY = auto()
    CHOOSING = auto()  # The user has said how readily the outcome is to be predicted.
    RANKING = auto()  # The outcome is too rare for accuracy to tell anything.
    BEING_RIGHT = auto()


def _purpose(analysis: Analysis) -> _Purpose:
    """Held-out rows have no say, so that the same measure is quoted for them and for the training rows."""
    target, scores = analysis.model.target, analysis.training_scores[0]
    if not isinstance(scores, ClassScores):
        return _Purpose.BEING_RIGHT
    rule = target.decision
    if rule.payoffs:
        return _Purpose.MONEY
    if rule.budget is not None or rule.cutoff is not None:
        return _Purpose.CHOOSING
    if not (target.width == 2 or target.focused) or not scores.prevalence:
        return _Purpose.BEING_RIGHT
    is_never_predicted = not scores.share_chosen and analysis.model.n_leaves > 1
    if scores.prevalence <= _UNCOMMON or is_never_predicted:
        return _Purpose.RANKING if rule.takes_likeliest else _Purpose.CHOOSING
    return _Purpose.BEING_RIGHT


def headline(analysis: Analysis) -> Headline:
    """The fairest score that is at hand, and what it should be measured against."""
    if not analysis.rows.have_outcome:
        return _without_outcome(analysis)
    target, tested = analysis.model.target, fairest_at_hand(analysis)
    is_tested = tested.basis is not Basis.TRAINING
    rows = rows_tested(tested) if is_tested else f"its {rows_tested(tested)}"
    words = _judged(analysis, tested.scores[0], rows)
    context = [words.context]
    if analysis.rows.are_other:
        drift = stability_text(drift_of(analysis)) if has_drift(analysis) else ""
        context = list(filter(None, [overlap_text(analysis), words.context, drift]))
    elif not is_tested:
        context.append("No rows are held out: see Evaluation for a fair score.")
    else:
        training = on_training(analysis)
        context.append(f"On {rows_tested(training)}: {_in_brief(analysis, training.scores[0])}.")
    return Headline(f"{target.title}: {words.score}" if len(analysis.targets) > 1 else words.score, " ".join(context))


def _without_outcome(analysis: Analysis) -> Headline:
    rows = f"{count(analysis.problem.n_rows, 'row')} of {analysis.opened.name}, whose outcome is not known"
    if not has_drift(analysis):
        return Headline(f"On {rows}", "Only a single tree has shares to compare without it.")
    drift = drift_of(analysis)
    return Headline(stability_text(drift).removesuffix("."), f"On {rows}. {moves_text(drift)}")


def _judged(analysis: Analysis, scores: Scores, rows: str) -> Headline:
    target, purpose = analysis.model.target, _purpose(analysis)
    if not isinstance(scores, ClassScores):
        error = target.error_text(scores.mae.value, 3)
        return Headline(
            f"Off by {error} on average (R² {decimal_text(scores.r2.value)}) on {rows}",
            f"Always guessing the median: off by {target.error_text(scores.baseline_mae, 3)}.",
        )
    if purpose is _Purpose.MONEY:
        return _in_money(scores, target, rows)
    name = f"“{target.class_names[target.outcome]}”"
    if purpose is _Purpose.BEING_RIGHT or not scores.prevalence:
        finding = ""
        if target.width == 2 or target.focused:
            finding = f", finding {percent(scores.recall(target.outcome).value)} of {name},"
        return Headline(
            f"{brief_score(scores, target)}{finding} on {rows}",
            f"Always guessing {class_name(target, scores.guess)}: {percent(scores.baseline, 1)} right.",
        )
    share, found = _share_and_found(analysis, scores)
    overall = percent(scores.prevalence, 1)
    if not share:
        return Headline(f"No row is predicted {name}, on {rows}", f"{overall} of them really are.")
    which = "best" if purpose is _Purpose.RANKING else "chosen"
    return Headline(
        f"The {which} {percent(share)} of rows hold {percent(found)} of {name}, on {rows}",
        f"Their rate is {percent(scores.prevalence * found / share, 1)}, against {overall} for all rows.",
    )


def _in_money(scores: ClassScores, target: Target, rows: str) -> Headline:
    score = f"{earnings(scores.payoff.value).capitalize()} on {rows}, or {amount(abs(scores.payoff_per_row))} a row"
    alike = f"“{target.class_names[scores.best_for_all]}”"
    context = [f"The best for everyone alike, {alike}, {earnings(scores.baseline_payoff)}."]
    if target.decision.budget is not None and scores.share_chosen:
        found, name = percent(scores.recall(target.outcome).value), f"“{target.class_names[target.outcome]}”"
        context.append(f"The chosen {percent(scores.share_chosen)} hold {found} of {name}.")
    return Headline(score, " ".join(context))


def _share_and_found(analysis: Analysis, scores: ClassScores) -> tuple[float, float]:
    """The share of rows that is spoken of, and the share of the outcome that they hold."""
    training = analysis.training_scores[0]
    if _purpose(analysis) is _Purpose.CHOOSING or not isinstance(training, ClassScores):
        return scores.share_chosen, scores.recall(scores.outcome).value
    share = next((top for top in _TOP_SHARES if np.interp(top, *training.gains) >= _MOST_CASES), _TOP_SHARES[-1])
    return share, float(np.interp(share, *scores.gains))


def _in_brief(analysis: Analysis, scores: Scores) -> str:
    if isinstance(scores, ClassScores) and _purpose(analysis) in (_Purpose.CHOOSING, _Purpose.RANKING):
        share, found = _share_and_found(analysis, scores)
        return f"{percent(share)} hold {percent(found)}"
    return brief_score(scores, analysis.model.target)


def toggle_preview(analysis: Analysis, node: int) -> str:
    """What a click on this node's handle would do."""
    after = edits.at_node(analysis, node, edits.toggle, Progress())
    tests = [fairest_at_hand(own) for own in (analysis, after)]
    old, new = (_in_brief(analysis, tested.scores[0]) for tested in tests)
    rows = "training rows" if tests[0].basis is Basis.TRAINING else analysis.rows.nouns[1]
    return (
        f"{'Expand' if analysis.folded[node] else 'Collapse'}: {size_in_brief(analysis.model)} → "
        f"{size_in_brief(after.model)}\n"
        f"On {rows}: {old} → {new}"
    )

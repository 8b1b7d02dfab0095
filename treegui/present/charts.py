"""The charts. Each is one function, which gives None where the chart does not apply.

A new one needs only a decorator. Under `@score_chart` it shows on the Quality page, and under `@finding_chart` on the
Findings page. Either way it is in the report, the slides and the web page.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Array
from treegui.base.progress import Progress
from treegui.base.words import amount, brief, count, figure, percent
from treegui.learn.importance import column_importance
from treegui.metrics.sample import FEWEST_TO_SHOW
from treegui.metrics.scores import ClassScores, NumberScores
from treegui.metrics.sides import DifferenceScores
from treegui.model.predictor import Predictor
from treegui.model.targets import Target
from treegui.present.blocks import ABOVE, BELOW, INK, MUTED, Axis, Chart, Mark, Series, against_chart, bars
from treegui.present.decisions import quoted_action
from treegui.present.quality import comparison_table, rows_tested
from treegui.present.spelling import lift_text, metric_spelling
from treegui.present.targets import wording_of
from treegui.results import curves
from treegui.results.comparison import Line
from treegui.results.drivers import Driver
from treegui.results.validation import Tested
from treegui.results.withholding import ranks

_MOST_DRIVERS = 8  # Bars that can be read at a glance.
_MOST_ON_A_LINE, _MOST_DOTS = 300, 1500  # More points look no different, and draw more slowly.
_MOST_SIZES_MARKED = 60  # More dots would run together.

ScoreChart = Callable[..., Chart | None]
FindingChart = Callable[[Analysis], Chart | None]
_SCORE_CHARTS: list[ScoreChart] = []
_FINDING_CHARTS: list[FindingChart] = []
_share_axis = partial(Axis, spell=percent, span=(0, 1))


def score_chart(*kinds: type) -> Callable[[Callable[[Any, Target, str], Chart | None]], ScoreChart]:
    """List a chart of these kinds of scores. It is given the scores, their target, and a note on their rows."""

    def register(build: Callable[[Any, Target, str], Chart | None]) -> ScoreChart:
        def chart(tested: Tested, place: int = 0) -> Chart | None:
            scores, rows = tested.scores[place], f"On {rows_tested(tested)}."
            return build(scores, tested.targets[place], rows) if isinstance(scores, kinds) else None

        _SCORE_CHARTS.append(chart)
        return chart

    return register


def score_charts(tested: Tested, place: int = 0, but: Sequence[ScoreChart] = ()) -> list[Chart]:
    """All that apply to the target in this place."""
    return [chart for build in _SCORE_CHARTS if build not in but and (chart := build(tested, place))]


def finding_chart(build: FindingChart) -> FindingChart:
    """List a chart of anything else that an analysis shows. Its model may have no rows."""
    _FINDING_CHARTS.append(build)
    return build


def finding_charts(analysis: Analysis, but: Sequence[FindingChart] = ()) -> list[Chart]:
    return [chart for build in _FINDING_CHARTS if build not in but and (chart := build(analysis))]


def _thinned(x: Array, y: Array, most: int = _MOST_ON_A_LINE) -> tuple[Array, Array]:
    """Evenly spaced points, with both ends."""
    places = np.linspace(0, len(x) - 1, min(len(x), most)).astype(int)
    return x[places], y[places]


def _series(mark: Mark, x: Any, y: Any, colour: str, name: str = "", read: Callable[..., str] | None = None) -> Series:
    """`read` puts a point into words, given its x and y."""
    x, y = np.atleast_1d(np.asarray(x, float), np.asarray(y, float))
    return Series(mark, x, y, colour, name, list(map(read, x.tolist(), y.tolist())) if read else ())


def _diagonal(name: str, ends: Sequence[float] = (0, 1)) -> Series:
    return _series(Mark.DASHED, ends, ends, MUTED, name)


@score_chart(ClassScores)
def payoff_chart(scores: ClassScores, target: Target, rows: str) -> Chart | None:
    if not scores.payoffs:
        return None
    rule, chances = target.decision, scores.probabilities
    label, amounts = target.acted_on, scores.amounts if rule.by_row else None
    order = -1.0 * ranks(target.merit(chances, amounts), scores.sample, scores.predicted)
    curve = scores.payoff_curve(label, rule.decide_without(chances, label, amounts), order)
    name, alike = quoted_action(target, label), f"{quoted_action(target, scores.best_for_all)} for every row"

    def read(share: float, payoff: float) -> str:
        return f"With {name} for the best {percent(share)} of rows, the payoff is {target.money_text(payoff)}"

    series = [
        _series(Mark.DASHED, [0, 1], [scores.baseline_payoff] * 2, MUTED, alike),
        _series(Mark.LINE, *_thinned(*curve), ABOVE, "At each share", read),
        _series(Mark.MARKER, scores.share_given(label), scores.payoff.value, INK, "This policy", read),
    ]
    return Chart(
        "Payoff",
        rows,
        _share_axis(f"Share that gets {name}, best first"),
        Axis("Payoff", brief, unit=target.currency),
        series,
    )


@score_chart(NumberScores)
def predicted_chart(scores: NumberScores, target: Target, rows: str) -> Chart:
    def read(predicted: float, actual: float) -> str:
        return f"Where it predicts {target.text(predicted)}, the average is {target.text(actual)}"

    predicted, actual = curves.calibration(scores)
    series = [
        _diagonal("Perfect", (scores.predicted.min(), scores.predicted.max())),
        _series(Mark.DOTS, *_thinned(scores.predicted, scores.truth, most=_MOST_DOTS), BELOW),
        _series(Mark.MARKER, predicted, actual, ABOVE, "Average of like rows", read),
    ]
    x, y = (Axis(f"{kind} {target.title}", target.text, unit=target.unit) for kind in ("Predicted", "Actual"))
    return Chart("Predicted and actual", rows, x, y, series)


@score_chart(ClassScores, NumberScores)
def gains_chart(scores: ClassScores | NumberScores, target: Target, rows: str) -> Chart | None:
    if (curve := curves.gains(scores)) is None:
        return None
    name, answers = target.words.subject, scores.answers

    def read(share: float, found: float) -> str:
        lift = lift_text(found / share if share else np.nan)
        return f"The highest {percent(share)} of rows hold {percent(found)} of all {name}: a lift of {lift}"

    series = [_diagonal("Picking at random"), _series(Mark.LINE, *curve, ABOVE, "This model", read)]
    if target.can_decide and (is_chosen := scores.predicted == target.outcome).any():
        chosen = (scores.sample.mean(is_chosen), scores.sample.mean(is_chosen * answers) / scores.sample.mean(answers))
        series.append(_series(Mark.MARKER, *chosen, INK, "The rows chosen", read))
    x, y = _share_axis("Rows taken, highest first"), _share_axis(f"Share of all {name}")
    return Chart("Gains", rows, x, y, series)


@score_chart(ClassScores)
def roc_chart(scores: ClassScores, target: Target, rows: str) -> Chart | None:
    if not 0 < scores.prevalence < 1:
        return None
    name = target.words.subject

    def read(alarms: float, found: float) -> str:
        return f"Finding {percent(found)} of all {name} takes in {percent(alarms)} of the others"

    series = [_diagonal("Picking at random"), _series(Mark.LINE, *_thinned(*scores.roc), ABOVE, "This model", read)]
    note = f"{rows} The area under it is {figure(scores.auc.value, 3)}."
    return Chart("ROC curve", note, _share_axis("False alarms"), _share_axis(f"Share of all {name}"), series)


@score_chart(ClassScores)
def calibration_chart(scores: ClassScores, target: Target, rows: str) -> Chart | None:
    name = target.words.subject
    chances, rates = curves.calibration(scores)
    if not scores.prevalence or not len(chances):
        return None

    def read(chance: float, rate: float) -> str:
        return f"Where it gives a chance of {percent(chance)}, {percent(rate)} are {name}"

    top = min(1.1 * float(max(chances.max(), rates.max())), 1)  # Room above the last point.
    series = [_diagonal("Perfect", (0, top)), _series(Mark.MARKER, chances, rates, ABOVE, "Rows of like chance", read)]
    x, y = (Axis(title, percent, (0, top)) for title in (f"Predicted chance of {name}", "Actual rate"))
    return Chart("Do the chances come true?", rows, x, y, series)


@score_chart(DifferenceScores)
def qini_chart(scores: DifferenceScores, target: Target, rows: str) -> Chart | None:
    shares, fewest, extra = scores.qini
    if target.why_no_tests or (is_shown := fewest >= FEWEST_TO_SHOW).sum() < 2:
        return None
    name = f"Extra {target.measured.words.subject} among the treated"

    def read(share: float, total: float) -> str:
        return (
            f"In the best {percent(share)} of rows, the treated have {amount(total)} more than the control rows suggest"
        )

    curve = _thinned(np.append(0, shares[is_shown]), np.append(0, extra[is_shown]))
    at_random = _series(Mark.DASHED, [0, 1], [0, extra[-1]], MUTED, "Treating at random")
    series = [at_random, _series(Mark.LINE, *curve, ABOVE, "This model", read)]
    return Chart("Qini curve", rows, _share_axis("Rows taken, best first"), Axis(name, brief), series)


@finding_chart
def groups_chart(analysis: Analysis) -> Chart | None:
    return wording_of(analysis.model.target).groups_chart(analysis)


def drivers_chart(model: Predictor, drivers: Sequence[Driver] = (), most: int | None = None) -> Chart | None:
    """With `drivers`, each bar also names the column that could best replace it."""
    shares = dict(column_importance(model)[: most or _MOST_DRIVERS])
    if not shares:
        return None
    others = {driver.column: f"or {driver.stand_ins[0].title}" for driver in drivers if driver.stand_ins}
    asides = [others.get(column.name, "") for column in shares]
    series = bars(list(shares.values()), MUTED, list(map(percent, shares.values())), asides)
    note, names = "Each column's share of what the model explains.", [column.title for column in shares]
    return Chart("What matters most", note, Axis(spell=percent), Axis(names=names), series)


def comparison_charts(lines: Sequence[Line]) -> list[Chart]:
    """For each score, a bar for each model. The first line is this model's."""
    table, first = comparison_table(lines), lines[0].entry.tested
    assert first is not None
    target, names, note = first.targets[0], table["model"].texts, f"On {rows_tested(first)}."
    scores = [(table[metric.value], metric_spelling(metric, target)) for metric in target.metrics]
    return [against_chart(column.heading, note, names, column.values, spell) for column, spell in scores]


def _by_size(title: str, note: str, y: Axis, series: list[Series], n_leaves: int) -> Chart:
    values = np.concatenate([line.y for line in series])
    now = _series(Mark.DASHED, [n_leaves] * 2, [values.min(), values.max()], MUTED, "This tree")
    lines = [line for line in series if line.mark is Mark.LINE and len(line.x) <= _MOST_SIZES_MARKED]
    dots = [Series(Mark.DOTS, line.x, line.y, line.colour) for line in lines]
    return Chart(title, note, Axis("Groups", "{:,.0f}".format, is_log=True), y, [now, *dots, *series])


def _size_reading(sentence: str, spell: Callable[[float], str], leaves: float, value: float) -> str:
    return sentence.format(groups=count(round(leaves), "group"), value=spell(value))


def pruning_chart(analysis: Analysis) -> Chart | None:
    if (curve := analysis.trained.curve) is None:
        return None
    in_training = partial(_size_reading, "With {groups}, {value} of the error is left in training", percent)
    in_test = partial(_size_reading, "With {groups}, {value} of the error is left in cross-validation", percent)
    series = [
        _series(Mark.LINE, *_thinned(curve.leaves, curve.training), BELOW, "Training", in_training),
        _series(Mark.LINE, *_thinned(curve.leaves, curve.validated), ABOVE, "Cross-validated", in_test),
        _series(Mark.MARKER, curve.leaves[curve.best], curve.validated[curve.best], INK, "Best size", in_test),
    ]
    note = "Of the tree as it was grown, within the training rows."
    return _by_size("Pruning curve", note, Axis("Error left", percent), series, analysis.model.n_leaves)


def payoff_by_size_chart(analysis: Analysis, progress: Progress) -> Chart | None:
    if not analysis.model.target.decision.payoffs:
        return None
    curve, rows = curves.payoff_by_size(analysis, progress), analysis.rows
    read = partial(_size_reading, "With {groups}, the payoff is {value} a row", analysis.model.target.money_text)
    series = [_series(Mark.LINE, curve.leaves, curve.training, BELOW, "Training", read)]
    note = "There are no test rows, and training rows favour the largest tree."
    if curve.held_out is not None:
        series.append(_series(Mark.LINE, curve.leaves, curve.held_out, ABOVE, rows.heading, read))
        note = f"Picking a size by the {rows.nouns[1]} makes their score optimistic."
    return _by_size("Payoff by size", note, Axis("Payoff a row", brief), series, analysis.model.n_leaves)

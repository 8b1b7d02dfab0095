"""How far the model can be trusted: its charts on test rows, other models beside it, and its scores."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from treegui.analysis.kept_models import is_in_use
from treegui.base.words import count, percent
from treegui.metrics.change import Metric
from treegui.metrics.scores import ClassScores
from treegui.present import charts, quality
from treegui.present.blocks import Block, Column, Holds, Role, Section, Table, Text
from treegui.present.sections.recommendation import payoff_by_share
from treegui.present.sections.registry import Context, Part, section, writes
from treegui.present.targets import wording_of
from treegui.present.targets.wording import lift_text
from treegui.results import comparison, curves, validation
from treegui.results.comparison import Line
from treegui.results.policy import has_policy
from treegui.results.validation import Tested

_MOST_CLASSES = 8  # The columns that fit across a page.
_SHARES_TAKEN, _SHARE_QUOTED = (0.05, 0.1, 0.2, 0.3, 0.5, 0.8), 0.2
_LARGE_MISS = 0.25  # Of the range of the predictions.
_MOST_COMPARED = 6  # The latest kept models.


@writes(Part.CHARTS)
def tested_charts(context: Context) -> Iterator[Section]:
    """The gains chart says the same as the ROC curve, in plainer terms. For amounts, it is only a footnote."""
    if not context.tests or not context.model.n_splits:
        return
    if has_policy(context.model):
        yield from payoff_by_share(context)
    for place, target in enumerate(context.model.targets):
        tested, told = context.tests[0], [charts.roc_chart, charts.payoff_chart]
        if not target.has_one_figure:  # The charts are of one class, and none was singled out.
            title = _commonest_mistake(tested, place)
            yield section("predictions", "Predictions", title, _confusion(tested, place), *context.cautions)
            continue
        if target.decision.payoffs:  # The payoff's curve takes its place.
            told.append(charts.gains_chart)
        elif not target.has_amounts and (gains := charts.gains_chart(tested, place)):
            title, table = _gains(tested, place)
            told.append(charts.gains_chart)
            yield section("gains", "Ranking", title, gains, table, *context.cautions)
        blocks = [*charts.score_charts(tested, place, but=told), _confusion(tested, place)]
        if any(blocks):
            yield section("predictions", "Predictions", _calibration(tested, place), *blocks, *context.cautions)


def _gains(tested: Tested, place: int) -> tuple[str, Table]:
    curve, name = curves.gains(tested.scores[place]), wording_of(tested.targets[place]).name()
    assert curve is not None
    shares, found = np.array(_SHARES_TAKEN), np.interp(_SHARES_TAKEN, *curve)
    columns = [
        Column.of("share", "Rows taken", shares, lambda share: f"The highest {percent(share)}"),
        Column.of("found", f"Share of all {name}", found, percent, Holds.SHARES),
        Column.of("lift", "Lift", found / shares, lift_text, Holds.NUMBERS),
    ]
    table = Table("What each share of the rows holds", columns, "Lift is how many times as much as at random.")
    held = percent(np.interp(_SHARE_QUOTED, *curve))
    return f"The {percent(_SHARE_QUOTED)} of rows that it ranks highest hold {held} of all {name}", table


def _confusion(tested: Tested, place: int) -> Table | None:
    """Without the intervals, which the scores have."""
    if (table := quality.confusion_table(tested, place, _MOST_CLASSES)) is None:
        return None
    columns = [
        Column.of(column.key, column.heading, column.values, percent, column.holds) if column.bounds else column
        for column in table.columns
    ]
    return replace(table, columns=columns)


def _commonest_mistake(tested: Tested, place: int) -> str:
    scores, name = tested.scores[place], wording_of(tested.targets[place]).name
    assert isinstance(scores, ClassScores)
    mistakes = scores.confusion - np.diag(scores.confusion.diagonal())
    actual, predicted = divmod(int(mistakes.argmax()), len(mistakes))
    if not mistakes.any():
        return f"It makes no mistake on {quality.rows_tested(tested)}"
    return f"Its commonest mistake is to take {name(actual)} for {name(predicted)}"


def _calibration(tested: Tested, place: int) -> str:
    predicted, actual = curves.calibration(tested.scores[place])
    if len(predicted) < 2:
        return quality.verdict(tested, place).line.removesuffix(".")
    target, worst = tested.targets[place], int(np.abs(actual - predicted).argmax())
    if (gap := float(abs(actual - predicted)[worst])) > _LARGE_MISS * np.ptp(predicted):
        said, found = (target.figure_text(figures[worst], 1) for figures in (predicted, actual))
        return f"The largest miss: where the model predicts {said}, the {target.words.figure} is {found}"
    within = wording_of(target).gap_text(gap)
    return f"Band by band, the actual {target.words.figure} is within {within} of the prediction"


@writes(Part.COMPARISON)
def kept_models(context: Context) -> Iterator[Section]:
    """Without test rows, each would have to be trained five times, which only a small table allows."""
    analysis, progress = context.analysis, context.progress
    others = [kept for kept in analysis.kept if not is_in_use(kept, analysis)][-_MOST_COMPARED:]
    if not others or not (analysis.rows.tested or validation.is_small(analysis)):
        return
    entries = [comparison.kept_entry(analysis, kept, progress) for kept in others]
    entries = [comparison.this_model(analysis, progress), *(entry for entry in entries if entry.tested)]
    if len(entries) > 1:
        lines = [comparison.line_of(entry, entries[0], context.model.target) for entry in entries]
        blocks: list[Block] = [quality.comparison_table(lines), *charts.comparison_charts(lines), *context.cautions]
        note = Text(
            "A difference is from this model, with its 95% interval. A shaded one is more than chance.", Role.ASIDE
        )
        yield section("comparison", "Other models", _against_the_best(lines), *blocks, note)


def _against_the_best(lines: list[Line]) -> str:
    """By the score that the model is for."""
    ours, *others = lines
    assert ours.entry.tested is not None
    target = ours.entry.tested.targets[0]
    metric, sign = target.metrics[0], -1 if target.metrics[0] is Metric.MAE else 1
    if not (comparable := [line for line in others if not math.isnan(line.differences[0].value)]):
        return f"This model stands beside {count(len(others), 'other')}, which may have seen these rows"
    best = max(comparable, key=lambda line: sign * line.differences[0].value)
    low, high = sorted(sign * end for end in (best.differences[0].low, best.differences[0].high))
    spell, name = quality.metric_spelling(metric, target), f"“{best.entry.name}”"
    score, theirs = spell(best.scores[0] - best.differences[0].value), spell(best.scores[0])
    measure = quality.comparison_table(lines)[metric.value].heading
    if high < 0:
        return f"This model does better than {name}: {measure} {score} against {theirs}"
    if low > 0:
        return f"{name} does better than this model: {measure} {theirs} against {score}"
    return f"This model and {name} differ by no more than chance: {measure} {score} against {theirs}"


@writes(Part.SCORES)
def scores(context: Context) -> Iterator[Section]:
    tests = context.tests
    for place in range(len(context.model.targets) if tests else 0):
        verdict, table = quality.verdict(tests[0], place), quality.scores_table(tests, place)
        lead = verdict.context
        if not place and has_policy(context.model):
            lead += " A policy does not aim to be right most often, so its accuracy may be below that of guessing."
        yield section("quality", "Scores", verdict.line.removesuffix("."), Text(lead), table, *context.cautions)

"""How far the model can be trusted: its charts and scores on test rows, other models beside it, and other rows."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from treegui.analysis.kept_models import is_in_use
from treegui.analysis.sampled.whole_table import on_whole_table
from treegui.base.words import count, percent
from treegui.metrics.change import Metric
from treegui.model.targets import Target
from treegui.present import charts, quality
from treegui.present.blocks import ABOVE, MUTED, Axis, Block, Chart, Column, Mark, Role, Section, Series, Table, Text
from treegui.present.groups import groups_table
from treegui.present.next_month import change_finding, change_sentences, months_table
from treegui.present.sections.context import Context, section
from treegui.present.sections.recommendation import payoff_by_share
from treegui.present.spelling import METRIC_HEADINGS, metric_spelling
from treegui.present.summaries import whole_table_line
from treegui.present.targets import wording_of
from treegui.results import comparison, validation
from treegui.results.comparison import Line
from treegui.results.policy import has_policy
from treegui.results.segments import View
from treegui.results.validation import Tested

_MOST_CLASSES = 8  # The columns that fit across a page.
_MOST_MONTHS = 3  # Their bars fit under the table.
_MOST_COMPARED = 6  # The latest kept models. More would not fit on a slide.


def tested_charts(context: Context) -> Iterator[Section]:
    """The gains chart says the same as the ROC curve, in plainer terms. So the ROC curve is left out."""
    if not context.tests or not context.model.n_splits:
        return
    if has_policy(context.model):
        yield from payoff_by_share(context)
    for place, target in enumerate(context.model.targets):
        tested, wording = context.tests[0], wording_of(target)
        left_out = [charts.roc_chart, charts.payoff_chart]
        if not target.has_one_figure:  # These charts are of one class, and none was singled out.
            left_out += [charts.gains_chart, charts.calibration_chart]
        elif target.decision.payoffs:  # The payoff's curve takes its place.
            left_out.append(charts.gains_chart)
        elif ranking := wording.ranking(tested.scores[place]):
            title, table = ranking
            left_out.append(charts.gains_chart)
            yield section("gains", "Ranking", title, charts.gains_chart(tested, place), table, *context.cautions)
        blocks = [*charts.score_charts(tested, place, but=left_out), _confusion(tested, place)]
        if any(blocks):
            title = wording.errors_title(tested.scores[place], quality.rows_tested(tested))
            yield section("predictions", "Predictions", title, *blocks, *context.cautions)


def _confusion(tested: Tested, place: int) -> Table | None:
    """Without the intervals, which the scores have."""
    if (table := quality.confusion_table(tested, place, _MOST_CLASSES)) is None:
        return None
    with_intervals = [column for column in table.columns if column.bounds]
    return table.replacing(*(Column.of(old.key, old.heading, old.values, percent, old.holds) for old in with_intervals))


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
        note = "A difference is from this model, with its 95% interval. A shaded one is more than chance."
        yield section("comparison", "Other models", _against_the_best(lines), *blocks, Text(note, Role.ASIDE))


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
    spell, name = metric_spelling(metric, target), f"“{best.entry.name}”"
    score, theirs = spell(best.scores[0] - best.differences[0].value), spell(best.scores[0])
    measure = METRIC_HEADINGS[metric]
    if high < 0:
        return f"This model does better than {name}: {measure} {score} against {theirs}"
    if low > 0:
        return f"{name} does better than this model: {measure} {theirs} against {score}"
    return f"This model and {name} differ by no more than chance: {measure} {score} against {theirs}"


def scores(context: Context) -> Iterator[Section]:
    tests = context.tests
    for place in range(len(context.model.targets) if tests else 0):
        verdict, table = quality.verdict(tests[0], place), quality.scores_table(tests, place)
        lead = verdict.context
        if not place and has_policy(context.model):
            lead += " A policy does not aim to be right most often, so its accuracy may be below that of guessing."
        yield section("quality", "Scores", verdict.line.removesuffix("."), Text(lead), table, *context.cautions)


def months(context: Context) -> Iterator[Section]:
    analysis = context.analysis
    if (table := months_table(analysis)) is not None:
        lead = Text(" ".join(change_sentences(analysis)), Role.LEAD)
        chart = _months_chart(table, analysis.model.target)
        yield section("months", "Month by month", change_finding(analysis), lead, table, chart)


def _months_chart(months: Table, target: Target) -> Chart | None:
    """Of the latest months: what was so, beside what the model expected."""
    if not {"observed", "expected"} <= set(months.keys):
        return None
    latest = months.take(np.arange(len(months))[-_MOST_MONTHS:])
    places = np.arange(len(latest), dtype=float)
    bars = [
        Series(Mark.BARS, latest[key].values, places, colour, latest[key].heading, latest[key].texts)
        for key, colour in (("observed", ABOVE), ("expected", MUTED))
    ]
    title = f"The {target.words.figure}, and what the model expected"
    return Chart(title, "", Axis(spell=target.figure_text), Axis(names=latest["table"].texts), bars)


def whole_table(context: Context) -> Iterator[Section]:
    if whole := on_whole_table(context.analysis):
        table = groups_table(whole, View.TEST).only("group", "name", "rule", "rows", "share", "rate", "lift", "payoff")
        table = replace(table.take(np.arange(min(len(table), context.most_rows))), note="")
        finding = f"The database counted all {count(whole.rows.counted.n_rows, 'row')}, group by group"
        lead = Text(whole_table_line(context.analysis), Role.LEAD)
        yield section("whole_table", "All the rows", finding, lead, table)

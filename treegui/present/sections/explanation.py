"""What the model has found: its groups, its drawing and its drivers. And, among the details, every group."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.words import count, set_apart
from treegui.learn.importance import importance
from treegui.present import groups
from treegui.present.blocks import ABOVE, BELOW, PLAIN, Axis, Chart, Role, Section, Text, TreeDrawing, bars
from treegui.present.charts import drivers_chart, finding_charts, groups_chart
from treegui.present.headline import caption, findings
from treegui.present.kinds import model_wording
from treegui.present.sections.context import Context, section
from treegui.present.spelling import joined, rows_text, title_names
from treegui.present.targets import wording_of
from treegui.present.targets.key_groups import group_figures
from treegui.present.targets.wording import NOT_CAUSES
from treegui.results.breakdown import profile_of

_MOST_PROFILES, _MOST_VALUES = 3, 10  # Charts that fill two pages, and the bars of each.
_LONGEST_FOOTNOTE = 400  # Characters. A longer list gets a page of its own.
_WORTH_A_CHART = 0.03  # A column's share of the importance. With less, its chart would be nearly flat.
_ONE_AT_A_TIME = "A chart of one column takes no account of the others."


def key_groups(context: Context) -> Iterator[Section]:
    analysis, wording, found = context.analysis, model_wording(context.model), findings(context.analysis)
    if lists := wording.findings_to_hand_on(found.lists):
        figures, note = group_figures(analysis), Text(joined(found.lead, found.note), Role.ASIDE)
        title = (figures and wording_of(context.model.target).range_of_groups(figures)) or found.title
        # Without a test, the opening has the chart.
        chart = groups_chart(analysis) if context.tests and wording.has_groups_to_chart else None
        yield section("findings", "Groups", title, *lists, chart, note, *context.cautions)


def further_charts(context: Context) -> Iterator[Section]:
    """Each chart of the findings that has no place in another section."""
    for chart in finding_charts(context.analysis, but=[groups_chart]):
        yield section("chart", "Findings", chart.title, chart, *context.cautions)


def drawn_model(context: Context) -> Iterator[Section]:
    about = Text(caption(context.analysis), Role.ASIDE)
    yield section("tree", "The model", model_wording(context.model).shape(), about, *context.cautions, TreeDrawing())


@dataclass(frozen=True)
class _Profile:
    """How the outcome varies with one column."""

    column: str
    low: str
    high: str
    chart: Chart


def drivers(context: Context, most_profiles: int = _MOST_PROFILES) -> Iterator[Section]:
    analysis, model = context.analysis, context.model
    if (chart := drivers_chart(model)) is None:
        return
    shares = importance(model)
    places = [place for place in np.argsort(-shares, kind="stable").tolist() if shares[place] >= _WORTH_A_CHART]
    can_be_charted = analysis.rows.have_outcome and model.target.has_one_figure
    profiles = list(filter(None, (_profile(analysis, place) for place in places[:most_profiles] if can_be_charted)))
    if len(chart.y.names) < 3 and not profiles:  # The drawing says as much.
        return
    chart = replace(chart, series=[replace(series, colour=PLAIN) for series in chart.series])
    names, texts = title_names(*chart.y.names), chart.series[0].texts
    title = f"The model rests on {names[0]} alone"
    if len(names) > 1:
        title = f"{names[0]} matters most ({texts[0]}), followed by {names[1]} ({texts[1]})"
    note = Text(f"{NOT_CAUSES} {_ONE_AT_A_TIME}" if profiles else NOT_CAUSES, Role.ASIDE)
    blocks = [chart if len(names) > 1 else None, profiles[0].chart if profiles else None, note]
    yield section("drivers", "Drivers", title, *blocks)
    if len(profiles) == _MOST_PROFILES:
        _, second, third = profiles
        names = title_names(second.column, third.column)
        title = (
            f"The {model.target.words.figure} runs from {second.low} to {second.high} with {names[0]}, "
            f"and from {third.low} to {third.high} with {names[1]}"
        )
        yield section("profiles", "Drivers", title, second.chart, third.chart, note)


def _profile(analysis: Analysis, place: int) -> _Profile | None:
    cuts = model_wording(analysis.model).main_cuts(place)
    if (found := profile_of(analysis, place, _MOST_VALUES, cuts)) is None:
        return None
    (cells, gains), feature, target = found, analysis.model.features[place], analysis.model.target
    overall = float(gains.cases.sum() / gains.size.sum())

    def spell(rate: float) -> str:
        return target.figure_text(rate, overall)

    has_order = feature.kind != "category" or feature.ordered
    order = np.arange(len(cells)) if has_order else np.lexsort((-gains.rate, np.arange(len(cells)) == cells.pool))
    rates, rows = gains.rate[order], gains.rows[order]
    colours, sizes = np.where(rates > overall, ABOVE, BELOW), [count(size, "row") for size in rows]
    series = bars(rates, colours, list(map(spell, rates)), sizes)
    counted = rows_text(analysis, int(rows.sum()), is_test=analysis.rows.are_other)
    figure, names = target.words.figure, [cells.names[cell] for cell in order]
    column = set_apart(feature.title)
    title, note = f"The {figure}, by {column}", f"On {counted}. Orange is above the overall {spell(overall)}."
    chart = Chart(title, note, Axis(spell=spell, unit=target.unit), Axis(names=names), series)
    return _Profile(feature.title, spell(rates.min()), spell(rates.max()), chart)


def every_group(context: Context) -> Iterator[Section]:
    if not context.model.is_readable:
        return
    table = groups.rules_table(context.analysis, context.most_rows)
    if len(table) <= 2:  # The drawing says all that there is to say of so few.
        yield from long_lists(context)
        return
    footnote = lists_footnote(context)
    yield section("groups", "Every group", _title_on_test_rows(context.analysis), table, footnote)
    if not footnote.text:
        yield from long_lists(context)


def lists_footnote(context: Context) -> Text:
    """The categories that rules only count. It is empty if they need a page of their own."""
    lists = groups.long_lists_table(context.model.banded, context.most_rows)
    footnote = " ".join(f"In full: {condition}." for condition in lists["condition"].texts)
    return Text(footnote if len(footnote) <= _LONGEST_FOOTNOTE else "", Role.ASIDE)


def long_lists(context: Context) -> Iterator[Section]:
    if len(lists := groups.long_lists_table(context.model.banded, context.most_rows)):
        title = "Some rules only count their categories, which are listed here"
        yield section("lists", "Long lists", title, lists)


def _title_on_test_rows(analysis: Analysis) -> str:
    figures = group_figures(analysis)
    assert figures is not None
    segments, is_tested = figures.segments, np.isfinite(figures.test_rates)
    if is_tested.sum() < 2 or segments.agreement is not None:
        return f"Every row falls in one of {len(segments):,} groups"
    sides = [rates[is_tested] > segments.overall_rate for rates in (segments.rates, figures.test_rates)]
    n_steady, n_tested = int((sides[0] == sides[1]).sum()), int(is_tested.sum())
    if is_tested.all() and n_steady == n_tested:
        return f"All {n_tested:,} groups stay on the same side of the average when tested"
    if is_tested.all():
        return f"{n_steady:,} of the {n_tested:,} groups stay on the same side of the average when tested"
    if n_steady == n_tested:
        return "Every group large enough to test stays on the same side of the average"
    return f"{n_steady:,} of the {n_tested:,} groups large enough to test stay on the same side of the average"

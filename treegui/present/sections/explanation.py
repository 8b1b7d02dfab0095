"""What the model has found: its groups, its drawing and its drivers. And, among the details, every group."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.words import count, percent, set_apart
from treegui.learn.importance import importance
from treegui.present import groups
from treegui.present.blocks import ABOVE, BELOW, PLAIN, Axis, Chart, Mark, Role, Section, Series, Text, TreeDrawing
from treegui.present.charts import drivers_chart, groups_chart
from treegui.present.findings import NOT_CAUSES, findings, findings_note, findings_title
from treegui.present.headline import caption
from treegui.present.kinds import model_wording
from treegui.present.sections.registry import Context, Part, section, writes
from treegui.results.breakdown import profile_of
from treegui.results.segments import has_stored_figures

_MOST_PROFILES, _MOST_VALUES = 3, 10  # Charts that fill two pages, and the bars of each.
_LONGEST_FOOTNOTE = 400  # Characters.
_WORTH_A_CHART = 0.03  # A column's share of the importance.
_ONE_AT_A_TIME = "A chart of one column takes no account of the others."


@writes(Part.GROUPS)
def key_groups(context: Context) -> Iterator[Section]:
    analysis, wording = context.analysis, model_wording(context.model)
    if found := wording.findings_to_hand_on(findings(analysis)):
        note = Text(f"{NOT_CAUSES} {findings_note(analysis)}".strip(), Role.ASIDE)
        # Without a test, the opening has the chart.
        chart = groups_chart(analysis) if context.tests and wording.has_groups_to_chart else None
        yield section("findings", "Groups", _range_of_groups(analysis), *found, chart, note, *context.cautions)


def _range_of_groups(analysis: Analysis) -> str:
    figures, target = groups.group_figures(analysis), analysis.model.target
    if figures is not None and figures.segments.agreement is not None:
        shares = np.sort(figures.segments.gains.share)[::-1]
        return f"The largest of {count(len(shares), 'group')} holds {percent(shares[0])} of the rows"
    if figures is None or not target.has_one_figure or figures.is_reliable.sum() < 2:
        return findings_title(analysis)
    rates = figures.segments.rates[figures.is_reliable]
    low, high, overall = map(figures.rate_text, (rates.min(), rates.max(), figures.segments.overall_rate))
    return f"The {target.words.figure} is {overall} overall, but runs from {low} to {high} between groups"


@writes(Part.MODEL)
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


@writes(Part.DRIVERS)
def drivers(context: Context) -> Iterator[Section]:
    analysis, model = context.analysis, context.model
    if (chart := drivers_chart(model)) is None:
        return
    shares = importance(model)
    places = [place for place in np.argsort(-shares, kind="stable").tolist() if shares[place] >= _WORTH_A_CHART]
    can_be_charted = analysis.rows.have_outcome and model.target.has_one_figure and not model.target.comparison
    profiles = list(filter(None, (_profile(analysis, place) for place in places[: _MOST_PROFILES * can_be_charted])))
    if len(chart.y.names) < 3 and not profiles:  # The drawing says as much.
        return
    chart = replace(chart, series=[replace(series, colour=PLAIN) for series in chart.series])
    names, texts = list(map(set_apart, chart.y.names)), chart.series[0].texts
    title = f"The model rests on {names[0]} alone"
    if len(names) > 1:
        title = f"{names[0]} matters most ({texts[0]}), followed by {names[1]} ({texts[1]})"
    note = Text(f"{NOT_CAUSES} {_ONE_AT_A_TIME}" if profiles else NOT_CAUSES, Role.ASIDE)
    blocks = [chart if len(names) > 1 else None, profiles[0].chart if profiles else None, note]
    yield section("drivers", "Drivers", title, *blocks)
    if len(profiles) == _MOST_PROFILES:
        _, second, third = profiles
        title = (
            f"The {model.target.words.figure} runs from {second.low} to {second.high} with {second.column}, "
            f"and from {third.low} to {third.high} with {third.column}"
        )
        yield section("profiles", "Drivers", title, second.chart, third.chart, note)


def _profile(analysis: Analysis, place: int) -> _Profile | None:
    if (found := profile_of(analysis, place, _MOST_VALUES)) is None:
        return None
    (cells, gains), feature, target = found, analysis.model.features[place], analysis.model.target
    overall = float(gains.cases.sum() / gains.size.sum())

    def spell(rate: float) -> str:
        return target.figure_text(rate, overall)

    has_order = feature.kind != "category" or feature.ordered
    order = np.arange(len(cells)) if has_order else np.lexsort((-gains.rate, np.arange(len(cells)) == cells.pool))
    rates, rows, series = gains.rate[order], gains.rows[order], []
    for is_above, colour in ((True, ABOVE), (False, BELOW)):
        lines = np.flatnonzero((rates > overall) == is_above)
        texts, sizes = list(map(spell, rates[lines])), [count(size, "row") for size in rows[lines]]
        series.append(Series(Mark.BARS, rates[lines], 1.0 * lines, colour, texts=texts, asides=sizes))
    counted = count(int(rows.sum()), *(analysis.rows.nouns if analysis.rows.are_other else ["training row"]))
    figure, names = target.words.figure, [cells.names[cell] for cell in order]
    column = set_apart(feature.title)
    title, note = f"The {figure}, by {column}", f"On {counted}. Orange is above the overall {spell(overall)}."
    chart = Chart(title, note, Axis(spell=spell, unit=target.unit), Axis(names=names), series)
    return _Profile(column, spell(rates.min()), spell(rates.max()), chart)


@writes(Part.DETAILS)
def every_group(context: Context) -> Iterator[Section]:
    model, most = context.model, context.most_rows
    if has_stored_figures(model):
        table, lists = groups.rules_table(context.analysis, most), groups.long_lists_table(model.banded, most)
        footnote = " ".join(f"In full: {condition}." for condition in lists["condition"].texts)
        is_listed = len(table) > 2  # The drawing says all that there is to say of fewer.
        has_footnote = is_listed and len(footnote) <= _LONGEST_FOOTNOTE
        if is_listed:
            note = Text(footnote, Role.ASIDE) if has_footnote else None
            yield section("groups", "Every group", _steadiness(context.analysis), table, note)
        if len(lists) and not has_footnote:
            title = "Some rules only count their categories, which are listed here"
            yield section("lists", "Long lists", title, replace(lists, note=""))


def _steadiness(analysis: Analysis) -> str:
    figures = groups.group_figures(analysis)
    assert figures is not None
    segments, is_tested = figures.segments, np.isfinite(figures.test_rates)
    if is_tested.sum() < 2 or segments.agreement is not None:
        return f"Every row falls in one of {len(segments):,} groups"
    sides = [rates[is_tested] > segments.overall_rate for rates in (segments.rates, figures.test_rates)]
    n_steady, n_tested = int((sides[0] == sides[1]).sum()), int(is_tested.sum())
    which = f"{n_steady:,} of the {n_tested:,}"
    if n_steady == n_tested:
        which = f"All {n_tested:,}" if n_tested > 2 else "Both"
    if is_tested.all():
        return f"{which} groups stay on the same side of the average when tested"
    return f"{which} groups large enough to test stay on the same side of the average"

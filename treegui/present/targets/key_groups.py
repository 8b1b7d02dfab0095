"""The groups that matter, described by their rates or averages: as findings, and as a chart."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from treegui.analysis.analysis import Analysis, once_for_each_analysis
from treegui.base.arrays import Floats, Integers, Mask
from treegui.base.words import count, percent, shortened
from treegui.model.predictor import Predictor
from treegui.model.words.conditions import leaf_rules, rule_of, rule_text
from treegui.present.blocks import (
    ABOVE,
    BELOW,
    INK,
    MUTED,
    Axis,
    Chart,
    Finding,
    Findings,
    Mark,
    Series,
    bars,
    class_colours,
)
from treegui.present.decisions import choosing
from treegui.present.spelling import earnings, group_name, joined, rows_text
from treegui.results.segments import Segments, grouping_of
from treegui.table.units import show_value

MOST_HIGH, MOST_LOW = 3, 2  # Five findings fit on a screen or a slide.
MOST_CHARTED = 20  # Bars that can be read at a glance.
_NOTABLE_GAP = 0.05  # From the overall rate, as a share of the widest gap. A group that is nearer is just ordinary.
_LONGEST_RULE = 500  # Characters, which is a short paragraph.

KeyGroups = tuple[str, list[int]]  # A title, and the places of some segments.


@dataclass(frozen=True, kw_only=True)
class Phrases:
    """Those on groups that differ between rates and averages. `GroupFigures.fill` gives the places that all share."""

    overall: str = "The {figure} is {rate} over {rows}"
    overall_and_highest: str = "The {figure} is {rate} over {rows}, and {highest} in one group"
    finding: str = "The {figure} is {rate} where {conditions}."
    size: str = "in {rows}"  # Beside a group's figure. It may also have the bare {number} of rows.
    group_size: str = "{group} has {rows}, {share} of all."  # It may also have its share of the cases, as {found}.
    chart: str = "The {figure} in each group"
    band_digits: int | None = None  # The most that the edge of a band of predictions is shown with.


@dataclass(frozen=True, eq=False)
class GroupFigures:
    """The figures that describe the groups, and those of the test rows in the same groups."""

    segments: Segments
    rows: str  # Such as "1,102 training rows".
    is_reliable: Mask  # Whether it has enough rows.
    test_rows: Integers
    test_rates: Floats  # NaN where they are withheld.

    @property
    def excess(self) -> Floats:
        """How far each group moves the overall rate, which takes both size and a rate unlike the rest."""
        return self.segments.gains.share * (self.segments.rates - self.segments.overall_rate)

    def fill(self, phrase: str, label: int | None = None, **places: object) -> str:
        """Adds the {target}, its {figure}, and the {name} of the outcome or of another class."""
        target = self.segments.target
        words = (target if label is None else replace(target, outcome=label)).words
        return phrase.format(target=target.title, figure=words.figure, name=words.subject, **places)

    def rate_text(self, rate: float) -> str:
        return self.segments.target.figure_text(rate, self.segments.overall_rate)

    def size_text(self, place: int, phrases: Phrases) -> str:
        rows = int(self.segments.gains.rows[place])
        return phrases.size.format(number=rows, rows=count(rows, "row"))

    def name(self, place: int) -> str:
        return group_name(self.segments.numbers[place], self.segments.names[place])

    def colour(self, place: int) -> str:
        if self.segments.agreement is None:
            return ABOVE if self.excess[place] > 0 else BELOW
        return class_colours(self.segments.target)[int(self.segments.labels[place])]


@once_for_each_analysis
def group_figures(analysis: Analysis) -> GroupFigures | None:
    grouping = grouping_of(analysis)
    if (described := grouping.to_describe()) is None:
        return None
    segments, is_reliable = described
    test_rows: Integers = np.zeros(len(segments), np.int64)
    test_rates = np.full(len(segments), math.nan)
    if tested := grouping.on_other_rows(segments):
        test_rows, test_rates = tested.gains.rows, np.where(tested.is_withheld, math.nan, tested.rates)
    rows = rows_text(analysis, int(segments.gains.rows.sum()), is_test=segments.is_test)
    rows = f"{rows} (weighted)" if segments.is_weighted else rows
    return GroupFigures(segments, rows, is_reliable, test_rows, test_rates)


# Which groups matter


def greatest(merit: Floats, among: Mask, most: int = MOST_HIGH + MOST_LOW) -> list[int]:
    order = np.argsort(-merit, kind="stable")
    return list(order[among[order]][:most].tolist())


def high_and_low(figures: GroupFigures) -> tuple[list[int], list[int]]:
    """The places of the groups that move the overall figure most. In each list, the furthest from it comes first."""
    gaps = np.where(figures.is_reliable, figures.segments.rates - figures.segments.overall_rate, 0)
    least_gap = _NOTABLE_GAP * np.abs(gaps).max()
    high = greatest(figures.excess, gaps > least_gap, MOST_HIGH)
    low = greatest(-figures.excess, gaps < -least_gap, MOST_LOW)
    return sorted(high, key=lambda place: -gaps[place]), sorted(low, key=gaps.__getitem__)


def groups_of_policy(segments: Segments) -> list[KeyGroups]:
    """Empty unless a budget or payoffs say which groups matter."""
    gains, target = segments.gains, segments.target
    is_chosen = (gains.size > 0) & (segments.decisions == target.acted_on)
    if target.decision.budget is not None and is_chosen.any():
        merit = gains.cases if target.acted_on == target.outcome else gains.size
        return [("The main groups that the budget takes", greatest(merit, is_chosen))]
    if gains.payoff is not None and gains.payoff.any():
        return [("The groups with most at stake", greatest(np.abs(gains.payoff), gains.payoff != 0))]
    return []


# Their rules


def band_tests(segments: Segments, phrases: Phrases) -> list[str]:
    """For bands of predictions: such as "≥ 0.2 and < 0.3", highest first."""
    assert segments.edges is not None
    ends = [show_value(edge, segments.target.unit, phrases.band_digits) for edge in segments.edges[::-1]]
    return [f"≥ {ends[0]}", *(f"≥ {low} and < {high}" for high, low in pairwise(ends)), f"< {ends[-1]}"]


def group_rules(model: Predictor, segments: Segments, phrases: Phrases, *, marks: bool = False) -> list[str]:
    if segments.edges is None:
        rules, features = leaf_rules(model.banded.tree, model.banded.features), model.banded.features
        return [rule_text(rules[number - 1][1], features, marks=marks) for number in segments.numbers]
    if len(segments) == 1:
        return ["All rows"]
    return [f"{model.target.words.estimate} {test}" for test in band_tests(segments, phrases)]


def conditions_of(model: Predictor, node: int, most: int | None = None) -> list[tuple[str, str]]:
    """Each column of a node's rule, with its test. Lists of categories are cut to about `most`."""
    tests = [(model.features[place], test) for place, test in rule_of(model.tree, node, model.features).items()]
    return [(feature.subject, test.test(feature, most, marks=True)) for feature, test in tests]


# As findings


def findings_of(analysis: Analysis, figures: GroupFigures, lists: list[KeyGroups], phrases: Phrases) -> list[Findings]:
    """Their bars share one scale."""
    shown = [place for _, places in lists for place in places]
    if not shown or np.count_nonzero(figures.segments.gains.size) < 2:
        return []
    ends = [0, *figures.segments.rates[shown], *figures.test_rates[shown]]
    least = float(np.nanmin(ends))
    span = (least, least + (float(np.nanmax(ends)) - least or 1))
    return [
        Findings(title, [_finding(analysis, figures, place, span, phrases) for place in places])
        for title, places in lists
        if places
    ]


def _finding(
    analysis: Analysis, figures: GroupFigures, place: int, span: tuple[float, float], phrases: Phrases
) -> Finding:
    segments, banded = figures.segments, analysis.model.banded
    rate, test_rate, label = segments.rates[place], figures.test_rates[place], int(segments.labels[place])
    if segments.edges is None:
        conditions = conditions_of(banded, int(banded.tree.leaves[segments.numbers[place] - 1]))
    else:
        conditions = [(segments.target.words.estimate, band_tests(segments, phrases)[place])]
    size, payoff = figures.size_text(place, phrases), segments.gains.payoff
    return Finding(
        sentence=figures.fill(phrases.finding, label, rate=figures.rate_text(rate), conditions=_in_words(conditions)),
        evidence=_evidence(analysis, figures, place, phrases),
        name=figures.name(place)
        if payoff is None
        else f"{figures.name(place)} · {earnings(payoff[place], segments.target)}",
        node=None if segments.nodes is None else int(segments.nodes[place]),
        conditions=conditions,
        figure=figures.rate_text(rate),
        size=size if segments.agreement is None else figures.fill("{name}, {size}", label, size=size),
        test_text="" if math.isnan(test_rate) else f"{figures.rate_text(test_rate)} in {analysis.rows.nouns[1]}",
        bar=float(np.interp(rate, span, (0, 1))),
        test_bar=float(np.interp(test_rate, span, (0, 1))),
        colour=figures.colour(place),
    )


def _in_words(conditions: list[tuple[str, str]]) -> str:
    *others, last = map(" ".join, conditions)
    return shortened("; ".join([*others, f"and {last}"]) if others else last, _LONGEST_RULE)


def _evidence(analysis: Analysis, figures: GroupFigures, place: int, phrases: Phrases) -> str:
    segments, gains = figures.segments, figures.segments.gains
    label, share, rows = int(segments.labels[place]), gains.share[place], count(gains.rows[place], "row")
    overall = segments.overall_rate if segments.agreement is None else analysis.model.tree.mean[0, label]
    found = percent(share * segments.rates[place] / overall if overall else math.nan)
    sentences = [
        figures.fill(phrases.group_size, label, group=figures.name(place), rows=rows, share=percent(share), found=found)
    ]
    if gains.payoff is not None and segments.decisions is None:
        sentences.append(f"The payoff on those {rows} is {segments.target.money_text(gains.payoff[place])}.")
    if gains.payoff is not None and segments.decisions is not None:
        decision = choosing(segments.target, segments.decisions[place])
        sentences.append(
            f"{decision} for those {rows} has a payoff of {segments.target.money_text(gains.payoff[place])}."
        )
    if not math.isnan(figures.test_rates[place]):
        tested = count(int(figures.test_rows[place]), *analysis.rows.nouns)
        sentences.append(f"On {tested}: {figures.rate_text(figures.test_rates[place])}.")
    return joined(*sentences)


# As a chart


def chart_of(analysis: Analysis, figures: GroupFigures, phrases: Phrases) -> Chart | None:
    """A bar for each of the largest groups, with a dot for its test rows."""
    segments, target = figures.segments, figures.segments.target
    if (n_groups := np.count_nonzero(segments.gains.size)) < 2:
        return None
    shown = np.sort(greatest(segments.gains.size, segments.gains.size > 0, MOST_CHARTED))
    notes = [f"On {figures.rows}."]
    if segments.nodes is not None:  # Bands keep their order, in which a rate that is out of step shows.
        shown = shown[np.lexsort((-segments.rates[shown], segments.labels[shown]))]
        names = list(map(figures.name, range(len(segments))))
    elif segments.edges is None:
        names = group_rules(analysis.model, segments, phrases)
    else:
        names = band_tests(segments, phrases)
        notes.append(f"The groups are bands of the {target.words.estimate}.")
    if len(shown) < n_groups:
        notes.append(f"These are the {len(shown)} largest of {n_groups:,} groups.")

    rates, test_rates = segments.rates[shown], figures.test_rates[shown]
    colours, sizes = list(map(figures.colour, shown)), [figures.size_text(place, phrases) for place in shown]
    if segments.agreement is None:
        title, key, reference = figures.fill(phrases.chart), {}, [overall_line(segments.overall_rate, len(shown))]
    else:
        title, reference = "Rate of the predicted class in each group", []
        key = {figures.colour(place): figures.fill("{name}", int(segments.labels[place])) for place in shown}
    series = [
        *bars(rates, colours, list(map(figures.rate_text, rates)), sizes, key),
        *reference,
        *dots_of_test_rows(analysis, test_rates, list(map(figures.rate_text, test_rates))),
    ]
    x, y = Axis(spell=figures.rate_text, unit=target.unit), Axis(names=[names[place] for place in shown])
    return Chart(title, joined(*notes), x, y, series, None if segments.nodes is None else segments.nodes[shown])


def overall_line(figure: float, n_bars: int) -> Series:
    return Series(Mark.DASHED, np.full(2, figure), np.array([-0.5, n_bars - 0.5]), MUTED, "All rows")


def dots_of_test_rows(analysis: Analysis, figures: Floats, texts: Sequence[str]) -> list[Series]:
    """One for each bar whose figure in the test rows is known."""
    lines = np.flatnonzero(np.isfinite(figures))
    readings = [f"{texts[line]} in {analysis.rows.nouns[1]}" for line in lines.tolist()]
    return [Series(Mark.MARKER, figures[lines], 1.0 * lines, INK, analysis.rows.heading, readings)] if readings else []

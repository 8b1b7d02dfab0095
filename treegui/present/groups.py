"""The segment table as readers see it: as a gains table, as a list of rules, and beside that of training."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from treegui.analysis.analysis import Analysis, once_for_each_analysis
from treegui.base.arrays import Floats, Integers, Mask
from treegui.base.words import amount, count, listing, percent, shortened
from treegui.metrics.sample import FEWEST_TO_SHOW
from treegui.metrics.scores import Estimate
from treegui.model.deciding.nodes import UNSET, decisions_in_force
from treegui.model.predictor import Predictor
from treegui.model.targets import Target
from treegui.model.words.card_words import few_rows
from treegui.model.words.conditions import WHOLE, leaf_rules, rule_text
from treegui.present.blocks import ABOVE, BELOW, Column, Holds, Table, class_colours
from treegui.present.decisions import decision_account, expectation_note
from treegui.present.next_month import ARROWS, moves_text, stability_text
from treegui.present.targets import by_target, wording_of
from treegui.present.targets.story import Story
from treegui.present.targets.wording import earnings, estimates_column, lift_text, share_text
from treegui.results.drift import Drift, drift_of
from treegui.results.segments import Segments, View, as_stored, has_stored_figures, in_test, segments_in, views_of
from treegui.table.units import show_total, show_value

WEIGHTED = "Rates and shares are weighted, and numbers of rows are not."
_MOST_NAMED = 4  # More groups than this are counted in a sentence, not listed.
_LONGEST_LIST = 2000  # Characters, which is about half a page.

_counts = partial(Column.of, spell="{:,}".format, holds=Holds.COUNTS)
_shares = partial(Column.of, spell=share_text, holds=Holds.SHARES)


@dataclass(frozen=True, eq=False)
class GroupFigures:
    """The figures by which the groups are told of, and those of the test rows in the same groups."""

    segments: Segments
    rows: str  # Such as "1,102 training rows".
    is_reliable: Mask  # Whether it has enough rows.
    test_rows: Integers
    test_rates: Floats  # NaN where there are too few.

    @property
    def excess(self) -> Floats:
        """How far each group moves the overall rate, which takes both size and a rate unlike the rest."""
        return self.segments.gains.share * (self.segments.rates - self.segments.overall_rate)

    def rate_text(self, rate: float) -> str:
        return self.segments.target.figure_text(rate, self.segments.overall_rate)

    def size_text(self, place: int) -> str:
        rows = int(self.segments.gains.rows[place])
        return wording_of(self.segments.target).phrases.size.format(number=rows, rows=count(rows, "row"))

    def name(self, place: int) -> str:
        name, number = self.segments.names[place], self.segments.numbers[place]
        return f"Group {number:,} (“{name}”)" if name else f"Group {number:,}"

    def colour(self, place: int) -> str:
        if self.segments.agreement is None:
            return ABOVE if self.excess[place] > 0 else BELOW
        return class_colours(self.segments.target)[int(self.segments.labels[place])]


@once_for_each_analysis
def group_figures(analysis: Analysis) -> GroupFigures | None:
    """Bands of predictions exist only on rows with an outcome, and are best told of on test rows."""
    views, is_stored = views_of(analysis), has_stored_figures(analysis.model)
    if not is_stored and not analysis.rows.have_outcome:
        return None
    view = View.TRAINING if is_stored else views[0]
    has_own_amounts = bool(analysis.model.target.decision.formulas)  # Only the rows give their payoffs exactly.
    segments = as_stored(analysis) if is_stored and not has_own_amounts else segments_in(analysis, view)
    rows = count(int(segments.gains.rows.sum()), *(analysis.rows.nouns if view is View.TEST else ["training row"]))
    test_rows: Integers = np.zeros(len(segments), np.int64)
    test_rates = np.full(len(segments), math.nan)
    if is_stored and View.TEST in views:
        test_rows = in_test(analysis).gains.rows
        test_rates = np.where(test_rows >= FEWEST_TO_SHOW, in_test(analysis).rates, math.nan)
    is_reliable = segments.gains.rows >= few_rows(analysis.model.tree)
    if not is_stored:  # Bands are all of one size, which says nothing of whether one stands out. Its interval does.
        overall = segments.overall_rate
        is_reliable = np.array([rate.low > overall or rate.high < overall for rate in segments.gains.intervals])
    rows = f"{rows} (weighted)" if segments.is_weighted else rows
    return GroupFigures(segments, rows, is_reliable, test_rows, test_rates)


def band_tests(edges: Floats, target: Target) -> list[str]:
    """Such as "≥ 0.2 and < 0.3", highest first."""
    ends = [show_value(edge, target.unit, wording_of(target).edge_digits) for edge in edges[::-1]]
    return [f"≥ {ends[0]}", *(f"≥ {low} and < {high}" for high, low in pairwise(ends)), f"< {ends[-1]}"]


def group_rules(model: Predictor, segments: Segments, *, marks: bool = False) -> list[str]:
    if segments.edges is None:
        rules, features = leaf_rules(model.banded.tree, model.banded.features), model.banded.features
        return [rule_text(rules[number - 1][1], features, marks=marks) for number in segments.numbers]
    if len(segments) == 1:
        return ["All rows"]
    return [f"{model.target.words.estimate} {test}" for test in band_tests(segments.edges, model.target)]


def view_name(analysis: Analysis, view: View) -> str:
    tested = "This table" if analysis.rows.are_other else "Test rows"
    names = {View.TRAINING: "Training rows", View.TEST: tested, View.CHANGE: "Before and now", View.WHOLE: "All rows"}
    return names[view]


def groups_table(analysis: Analysis, view: View | None = None) -> Table:
    """The gains table, best first. Without a `view`, the usual one."""
    view = view or views_of(analysis)[0]
    return segments_table(analysis, segments_in(analysis, view), view)


def segments_table(analysis: Analysis, segments: Segments, view: View) -> Table:
    columns = [Column.of("group", "Group", segments.numbers)]
    if any(segments.names):
        columns.append(Column.of("name", "Name", segments.names))
    rules = Column.of("rule", "Rule", group_rules(analysis.model, segments), holds=Holds.PROSE)
    columns.append(replace(rules, text=group_rules(analysis.model, segments, marks=True).__getitem__))
    columns += _predictions(analysis.model, segments)
    columns.append(_counts("rows", "Rows", segments.counts.rows))
    if segments.is_partly_known:
        columns.append(_counts("known_rows", "With outcome", segments.gains.rows))
    if view is View.CHANGE:
        drift = drift_of(analysis)
        columns, note = columns + _change_columns(drift), f"{stability_text(drift)} {moves_text(drift)}"
    else:
        columns, note = columns + figure_columns(analysis, segments, view), groups_note(analysis)
    if segments.gains.payoff is not None:
        columns.append(Column.of("payoff", "Payoff", segments.gains.payoff, amount, Holds.NUMBERS))
    for number, sums in enumerate(segments.sums):
        columns.append(Column.of(f"sum_{number}", sums.of.heading, sums.values, sums.text, Holds.NUMBERS))
    return Table("The groups", columns, note, segments.nodes)


def _predictions(model: Predictor, segments: Segments) -> list[Column]:
    """A column for each target."""
    if segments.decisions is None:
        return []
    decisions, is_by_hand = [segments.decisions], np.zeros(len(segments), bool)
    if segments.nodes is not None:
        decisions = [by_node[segments.nodes] for by_node in model.node_decisions]
        is_by_hand = decisions_in_force(model.tree)[segments.nodes] != UNSET

    def column(place: int) -> Column:
        target, wording = model.targets[place], wording_of(model.targets[place])

        def text(row: int) -> str:
            words = target.decision_text(decisions[place][row])
            return f"{words} (by hand)" if is_by_hand[row] and not place else words

        heading = "Prediction" if len(model.targets) == 1 else f"Prediction of {target.title}"
        key, values = f"prediction_{place}" if place else "prediction", target.predictions(decisions[place]).to_numpy()
        return Column(key, heading, values, text, wording.decision_holds, target.unit)

    columns = [column(place) for place in range(len(decisions))]
    if model.has_actions:  # It says more than the prediction, and takes its place.
        if segments.nodes is None:
            target, bands = model.target, model.banded.tree
            chances = bands.value[bands.leaves[segments.numbers - 1], target.outcome]
            actions = list(map(target.action_text, target.decision.overruled(decisions[0], chances)))
        else:
            actions = [model.node_actions[node] for node in segments.nodes]
        texts = [
            f"{action} (by hand)" if by_hand else action for action, by_hand in zip(actions, is_by_hand, strict=True)
        ]
        columns[0] = replace(Column.of("action", "Action", actions), text=texts.__getitem__)
    return columns


def _rates(key: str, heading: str, target: Target, rates: Floats, intervals: Sequence[Estimate] = ()) -> Column:
    wording = wording_of(target)
    if not intervals:
        return Column.of(key, heading, rates, target.figure_text, wording.rate_holds, unit=target.unit)
    column = estimates_column(key, heading, intervals, wording.rate_text, wording.rate_holds)
    return replace(column, unit=target.unit, help="In brackets is the 95% interval.")


@by_target(Story.groups_note)
def groups_note(analysis: Analysis) -> str:
    return f"{decision_account(analysis.model)} {expectation_note(analysis.model)}".strip()


@by_target(Story.figure_columns)
def figure_columns(analysis: Analysis, segments: Segments, view: View) -> list[Column]:
    target, wording, gains = segments.target, wording_of(segments.target), segments.gains
    phrases, running = wording.phrases, "Of this group and all those above it."
    share = _shares("share", "% of rows", segments.counts.share)
    running_share = _shares("cumulative_share", "Running % of rows", segments.counts.cumulative_share, help=running)
    if not segments.has_outcome:
        return [share, running_share]
    total, lift = partial(show_total, unit=segments.target.unit), "How many times the figure for all rows."
    columns = [
        share,
        Column.of("cases", wording.fill(phrases.cases_heading), gains.cases, total, Holds.NUMBERS),
        _rates("rate", target.words.figure_heading, target, gains.rate, gains.intervals),
    ]
    if segments.nodes is not None and segments.agreement is None and expectation_note(analysis.model):
        expected = analysis.model.tree.value[segments.nodes, target.outcome]
        columns.append(_shares("expected", "Expected rate", expected, help="In new rows. Each decision rests on this."))
    if segments.agreement is not None:
        columns.append(_shares("agreement", "Rate of the prediction", segments.agreement))
    if has_stored_figures(analysis.model) and View.TEST in views_of(analysis):
        other = as_stored(analysis) if view is View.TEST else in_test(analysis)
        rows = "Training" if view is View.TEST else analysis.rows.adjective
        heading = wording.fill(phrases.other_rate_heading, rows=rows)
        columns.append(_counts("other_rows", f"{rows} rows", other.counts.rows))
        columns.append(_rates("other_rate", heading, target, other.gains.rate))
    return [
        *columns,
        Column.of("lift", "Lift", gains.lift, lift_text, Holds.NUMBERS, help=lift),
        running_share,
        _shares("cumulative_found", wording.fill(phrases.found_heading), gains.cumulative_found, help=running),
    ]


def _change_columns(drift: Drift) -> list[Column]:
    def marked(column: Column, moves: Integers) -> Column:
        return replace(column, text=lambda row: f"{ARROWS[moves[row]]} {column.text(row)}".strip())

    target, now, phrases = drift.now.target, drift.now.gains, wording_of(drift.now.target).phrases
    columns = [
        _shares("share_before", "Share before", drift.before.counts.share),
        marked(_shares("share", "Share now", drift.now.counts.share), drift.share_moves),
        _rates("rate_before", phrases.rate_before_heading, target, drift.before.gains.rate),
    ]
    if drift.now.has_outcome:
        rates = _rates("rate", phrases.rate_now_heading, target, now.rate, now.intervals)
        columns.append(marked(rates, drift.rate_moves))
    return [*columns, Column.of("stability", "Stability index", drift.stability_parts, "{:.3f}".format, Holds.NUMBERS)]


def rules_table(analysis: Analysis, most: int | None = None) -> Table:
    """The groups of a tree or a scorecard, or the `most` largest, in the order of their numbers."""
    figures = group_figures(analysis)
    assert figures is not None
    segments, table = figures.segments, segments_table(analysis, figures.segments, View.TRAINING)
    keys = [*table.keys[: table.keys.index("rows") + 1], *(["rate", "lift"] if segments.agreement is None else [])]
    columns = list(
        table.only(*keys, "expected", "agreement", "other_rows").columns if "lift" in table.keys else table.columns
    )
    if "other_rate" in table.keys:
        columns.append(_rates("other_rate", table["other_rate"].heading, segments.target, figures.test_rates))
    largest = table.order("rows", is_rising=False)[:most]
    cut = f"These are the {len(largest):,} largest of {len(table):,} groups." if len(largest) < len(table) else ""
    note = " ".join(filter(None, [cut, WEIGHTED if segments.is_weighted else "", table.note]))
    return replace(table, columns=columns, note=note).take(largest[segments.numbers[largest].argsort()])


def long_lists_table(model: Predictor, most: int | None = None) -> Table:
    """In full, each condition of a tree's first `most` groups whose categories the rules only count."""
    groups = defaultdict(list)
    for number, (_, rule) in enumerate(leaf_rules(model.tree, model.features)[:most], start=1):
        for place, condition in rule.items():
            if condition.is_summed_up(model.features[place]):
                groups[shortened(condition.text(model.features[place], WHOLE), _LONGEST_LIST)].append(str(number))
    columns = [
        Column.of("groups", "Groups", [listing(numbers, most=_MOST_NAMED) for numbers in groups.values()]),
        Column.of("condition", "Condition", list(groups), holds=Holds.PROSE),
    ]
    return Table("Long lists of categories", columns, "The rules only count these.")


def selection_text(segments: Segments, places: Integers) -> str:
    """What these segments come to together."""
    counts, gains = segments.counts.pooled(places), segments.gains.pooled(places)
    parts = [f"{count(int(counts.rows[0]), 'row')} ({share_text(counts.share[0])})"]
    if segments.has_outcome:
        parts.append(selection_figures(segments, places))
    if gains.payoff is not None:
        parts.append(earnings(gains.payoff[0]))
    parts += [f"{sums.of.heading} {sums.text(sums.pooled(places).values[0])}" for sums in segments.sums]
    return f"{count(len(places), 'group')}: {' · '.join(parts)}"


@by_target(Story.selection_figures)
def selection_figures(segments: Segments, places: Integers) -> str:
    wording, gains = wording_of(segments.target), segments.gains.pooled(places)
    cases, found = show_total(gains.cases[0], segments.target.unit), percent(gains.cumulative_found[0], 1)
    rate, lift = segments.target.figure_text(gains.rate[0]), lift_text(gains.lift[0])
    return wording.fill(wording.phrases.selection, cases=cases, found=found, rate=rate, lift=lift)

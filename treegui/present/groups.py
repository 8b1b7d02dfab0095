"""The segment table as readers see it: as a gains table, as a list of rules, and beside that of training."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Integers
from treegui.base.words import count, shortened
from treegui.model.deciding.nodes import UNSET, decisions_in_force
from treegui.model.predictor import Predictor
from treegui.model.words.conditions import WHOLE, leaf_rules
from treegui.present.blocks import Column, Holds, Table
from treegui.present.decisions import decision_account, expectation_note, groups_decided_by_expectation
from treegui.present.next_month import ARROWS, moves_text, stability_text
from treegui.present.spelling import decimal_text, earnings, joined, listed_numbers, share_text
from treegui.present.targets import wording_of
from treegui.present.targets.key_groups import group_figures, group_rules
from treegui.present.targets.wording import WEIGHTED, share_columns
from treegui.results.drift import Drift, drift_of
from treegui.results.segments import Segments, View, grouping_of, segments_in, views_of

_LONGEST_LIST = 2000  # Characters, which is about half a page.
# The figures that say nothing of the outcomes of the rows that a table counts. Any other may have to be withheld.
_OF_SHARES = ("share", "cumulative_share", "share_before", "moved", "stability")
_OF_OTHER_ROWS = ("rate_before", "expected", "other_rows", "other_rate")


def view_name(analysis: Analysis, view: View) -> str:
    tested = "This table" if analysis.rows.are_other else "Test rows"
    names = {View.TRAINING: "Training rows", View.TEST: tested, View.CHANGE: "Before and now", View.WHOLE: "All rows"}
    return names[view]


def groups_table(analysis: Analysis, view: View | None = None) -> Table:
    """The gains table, best first. Without a `view`, the usual one."""
    view = view or views_of(analysis)[0]
    return segments_table(analysis, segments_in(analysis, view), view)


def segments_table(analysis: Analysis, segments: Segments, view: View) -> Table:
    """Every table of groups is made from this one, so that all withhold the same figures."""
    model, wording = analysis.model, wording_of(segments.target)
    columns = [Column.of("group", "Group", segments.numbers)]
    if any(segments.names):
        columns.append(Column.of("name", "Name", segments.names))
    rules, for_readers = (group_rules(model, segments, wording.phrases, marks=marks) for marks in (False, True))
    columns.append(replace(Column.of("rule", "Rule", rules, holds=Holds.PROSE), text=for_readers.__getitem__))
    columns += _predictions(model, segments)
    columns.append(Column.counts("rows", "Rows", segments.counts.rows))
    if segments.is_partly_known:
        columns.append(Column.counts("known_rows", "With outcome", segments.gains.rows))

    note = joined(decision_account(model), expectation_note(model), wording.groups_note(analysis))
    if view is View.CHANGE:
        figures, note = _change_columns(drift_of(analysis)), joined(stability_text(analysis), moves_text(analysis))
    elif segments.has_outcome:
        figures = wording.figure_columns(analysis, segments, _beside_the_rate(analysis, segments))
    else:
        figures = share_columns(segments)
    if segments.gains.payoff is not None:
        figures.append(Column.numbers("payoff", "Payoff", segments.gains.payoff, segments.target.money_text))
    for number, sums in enumerate(segments.sums):
        figures.append(Column.numbers(f"sum_{number}", sums.of.heading, sums.values, sums.text))
    is_withheld = segments.is_withheld
    for column in figures:
        columns.append(column if column.key in _OF_SHARES + _OF_OTHER_ROWS else column.without(is_withheld))
    return Table("The groups", columns, note, segments.nodes)


def _predictions(model: Predictor, segments: Segments) -> list[Column]:
    """A column for each target. An action says more than the first target's prediction, and takes its place."""
    if segments.decisions is None:
        return []
    decisions, is_by_hand = [segments.decisions], np.zeros(len(segments), bool)
    if segments.nodes is not None:
        decisions = [by_node[segments.nodes] for by_node in model.node_decisions]
        is_by_hand = decisions_in_force(model.tree)[segments.nodes] != UNSET

    def column(place: int) -> Column:
        target, decided = model.targets[place], decisions[place]
        key = f"prediction_{place}" if place else "prediction"
        heading = "Prediction" if len(model.targets) == 1 else f"Prediction of {target.title}"
        values, holds = target.predictions(decided).to_numpy(), wording_of(target).decision_holds
        return Column(key, heading, values, lambda row: target.decision_text(decided[row]), holds, target.unit)

    first = Column.of("action", "Action", _actions(model, segments)) if model.target.has_actions else column(0)
    marked = replace(first, text=lambda row: f"{first.text(row)} (by hand)" if is_by_hand[row] else first.text(row))
    return [marked, *map(column, range(1, len(decisions)))]


def _actions(model: Predictor, segments: Segments) -> list[str]:
    if segments.nodes is not None:
        return [model.node_actions[node] for node in segments.nodes]
    assert segments.decisions is not None
    target, bands = model.target, model.banded.tree
    chances = bands.value[bands.leaves[segments.numbers - 1], target.outcome]
    return np.take(target.action_names, target.decision.overruled(segments.decisions, chances)).tolist()


def _beside_the_rate(analysis: Analysis, segments: Segments) -> list[Column]:
    """What the model expects where that decides, and the figures of the other rows: test rows, or training rows."""
    model, target, columns = analysis.model, segments.target, []
    if segments.agreement is not None:
        columns.append(Column.shares("agreement", "Rate of the prediction", segments.agreement))
    elif groups_decided_by_expectation(model):
        expected = model.tree.value[segments.nodes, target.outcome]
        meaning = "In new rows. Each decision rests on this."
        columns.append(Column.shares("expected", "Expected rate", expected, help=meaning))
    if other := grouping_of(analysis).on_other_rows(segments):
        rows = analysis.rows.adjective if other.is_test else "Training"
        heading = f"{rows} {target.words.short_figure_heading.lower()}"
        columns.append(Column.counts("other_rows", f"{rows} rows", other.counts.rows))
        columns.append(wording_of(target).rates_column("other_rate", heading, other.rates).without(other.is_withheld))
    return columns


def _change_columns(drift: Drift) -> list[Column]:
    def marked(column: Column, moves: Integers) -> Column:
        return replace(column, text=lambda row: joined(ARROWS[moves[row]], column.text(row)))

    now, wording, figure = drift.now.gains, wording_of(drift.now.target), drift.now.target.words.short_figure_heading
    columns = [
        Column.shares("share_before", "Share before", drift.before.counts.share),
        marked(Column.shares("share", "Share now", drift.now.counts.share), drift.share_moves),
        wording.rates_column("rate_before", f"{figure} before", drift.before.gains.rate),
    ]
    if drift.now.has_outcome:
        columns.append(marked(wording.rates_column("rate", f"{figure} now", now.rate, now.intervals), drift.rate_moves))
    return [*columns, Column.numbers("stability", "Stability index", drift.stability_parts, decimal_text)]


def rules_table(analysis: Analysis, most: int | None = None) -> Table:
    """The groups of a tree or a scorecard, or the `most` largest, in the order of their numbers."""
    figures = group_figures(analysis)
    assert figures is not None
    segments, table = figures.segments, segments_table(analysis, figures.segments, View.TRAINING)
    if "lift" in table.keys:  # A gains table, whose shares and running totals mean nothing in this order.
        of_rate = ["rate", "lift"] if segments.agreement is None else []
        up_to_rows = table.keys[: table.keys.index("rows") + 1]
        table = table.only(*up_to_rows, *of_rate, "expected", "agreement", "other_rows", "other_rate")
    largest = table.order("rows", is_rising=False)[:most]
    cut = f"These are the {len(largest):,} largest of {len(table):,} groups." if len(largest) < len(table) else ""
    note = joined(cut, WEIGHTED if segments.is_weighted else "", table.note)
    return replace(table, note=note).take(largest[segments.numbers[largest].argsort()])


def long_lists_table(model: Predictor, most: int | None = None) -> Table:
    """In full, each condition of a tree's first `most` groups whose categories the rules only count."""
    groups = defaultdict(list)
    for number, (_, rule) in enumerate(leaf_rules(model.tree, model.features)[:most], start=1):
        for place, condition in rule.items():
            if condition.is_summed_up(model.features[place]):
                groups[shortened(condition.text(model.features[place], WHOLE), _LONGEST_LIST)].append(number)
    columns = [
        Column.of("groups", "Groups", list(map(listed_numbers, groups.values()))),
        Column.of("condition", "Condition", list(groups), holds=Holds.PROSE),
    ]
    return Table("Long lists of categories", columns)


def selection_text(segments: Segments, places: Integers) -> str:
    """What these segments come to together."""
    counts, gains = segments.counts.pooled(places), segments.gains.pooled(places)
    parts = [f"{count(int(counts.rows[0]), 'row')} ({share_text(counts.share[0])})"]
    if segments.has_outcome:
        parts.append(wording_of(segments.target).selection_figures(segments, places))
    if gains.payoff is not None:
        parts.append(earnings(gains.payoff[0], segments.target))
    parts += [f"{sums.of.heading} {sums.text(sums.pooled(places).values[0])}" for sums in segments.sums]
    return f"{count(len(places), 'group')}: {' · '.join(parts)}"

"""What an analysis adds to its tree's cards: test rows, the user's totals, decisions set by hand, and drift."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.column_totals import sums_by_node
from treegui.analysis.sampled.whole_table import on_whole_table, rows_at_nodes, shows_whole_table
from treegui.base.arrays import Array, Floats
from treegui.base.words import brief, count, percent, shortened
from treegui.model.deciding.nodes import UNSET, decisions_in_force
from treegui.model.targets.classes import class_name
from treegui.model.words.card_words import CardWords, card_words, figure_text, shown_outputs
from treegui.present.next_month import ARROWS
from treegui.present.targets import wording_of
from treegui.results.drift import drift_of
from treegui.results.segments import has_drift, withheld_nodes

_LONGEST_HEADING = 40  # Characters. A longer one would widen every card.


def card_wording(analysis: Analysis) -> Callable[[int], CardWords] | None:
    """None for an ensemble, whose members' cards are left as they are."""
    if not analysis.model.has_leaves:
        return None
    model, tree = analysis.model, analysis.model.tree
    is_by_hand = tree.is_leaf & (decisions_in_force(tree) != UNSET)
    totals = []
    if analysis.rows.exist and analysis.totals:
        found = sums_by_node(analysis.totals, analysis.prepared, analysis.rows.counted, tree, analysis.leaves)
        totals = [(sums, sums.values) for sums in found]
    # On another table, a card also has figures of the training rows.
    total_note = "{heading} here: {total}" if analysis.rows.are_other else "{heading}: {total}"
    changes = _changes(analysis) if has_drift(analysis) else None
    on_all_rows = _whole_table_notes(analysis)
    tested, of_target = _test_values(analysis), wording_of(model.target).card_changes(analysis)

    def wording(node: int) -> CardWords:
        words = card_words(model, node)
        notes = ["set by hand"] if is_by_hand[node] else []
        if on_all_rows:
            notes.append(on_all_rows[node])
        if changes:
            words = changes(node, words)
        for sums, values in totals:
            heading = shortened(sums.of.heading, _LONGEST_HEADING)
            notes.append(total_note.format(heading=heading, total=sums.text(values[node])))
        test_value = None if np.isnan(tested[node]) else float(tested[node])
        words = of_target(node, replace(words, test_value=test_value))
        return replace(words, notes=(*words.notes, *notes))

    return wording


def _test_values(analysis: Analysis) -> Floats:
    """For each node, the figure that its card shows, but of the test rows. NaN where it is withheld."""
    nodes = np.arange(len(analysis.model.tree))
    if not analysis.rows.tested:
        return np.full(len(nodes), np.nan)
    tally = analysis.held_tally
    values = tally.mean[nodes, shown_outputs(analysis.model, nodes)]
    return np.where((tally.rows == 0) | withheld_nodes(analysis.model, tally.rows), np.nan, values)


def _whole_table_notes(analysis: Analysis) -> list[str]:
    """For each node, where a database has counted all its rows and the cards' own figures are of a sample."""
    whole = on_whole_table(analysis)
    if whole is None or not whole.rows.have_outcome or shows_whole_table(analysis):
        return []
    return [
        f"all: {figure_text(analysis.model, figure)} of {brief(rows)}" if rows else "all: no rows"
        for figure, rows in zip(_test_values(whole), rows_at_nodes(analysis), strict=True)
    ]


def _changes(analysis: Analysis) -> Callable[[int, CardWords], CardWords]:
    """A node's share and rate, in training and now, in place of its usual figures. Only leaves are tested."""
    model, tree, drift = analysis.model, analysis.model.tree, drift_of(analysis)

    def at_leaves(by_segment: Array) -> Floats:
        by_node = np.zeros(len(tree))
        by_node[drift.now.nodes] = np.nan_to_num(by_segment)
        return by_node

    is_withheld = withheld_nodes(model, tree.sum_up(at_leaves(drift.now.gains.rows)))
    sizes, cases = (
        [tree.sum_up(at_leaves(getattr(side.gains, name))) for side in (drift.before, drift.now)]
        for name in ("size", "cases")
    )
    shares = [tree.sum_up(at_leaves(side.counts.size)) for side in (drift.before, drift.now)]
    share_moves, rate_moves = at_leaves(drift.share_moves), at_leaves(drift.rate_moves)

    def changed(node: int, words: CardWords) -> CardWords:
        if node:
            before, now = (percent(size[node] / size[0]) for size in shares)
            words = replace(words, rows=f"{_from_to(before, now, share_moves[node])} of rows")
        else:
            words = replace(words, rows=f"{tree['rows'][0]:,}→{count(analysis.rows.counted.n_rows, 'row')}")
        if not (drift.now.has_outcome and sizes[0][node] and sizes[1][node]):
            return words
        # Drift is measured for the outcome, and among several classes this card may have shown another.
        words = replace(words, label=words.label and class_name(model.target, model.target.outcome))
        before, now = (figure_text(model, total[node] / size[node]) for total, size in zip(cases, sizes, strict=True))
        if is_withheld[node]:
            return replace(words, figure=f"{before}→?{ARROWS[int(rate_moves[node])]}", expected="")
        return replace(words, figure=_from_to(before, now, rate_moves[node]), expected="")

    return changed


def _from_to(before: str, now: str, move: float) -> str:
    """As short as can be, since a wider card makes the whole tree smaller."""
    return f"{before.removesuffix('%')}→{now}{ARROWS[int(move)]}"

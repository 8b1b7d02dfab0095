"""An analysis on all the rows that a database has counted, and a tree whose leaves rest on those."""

from dataclasses import replace

import numpy as np
import pandas as pd

from treegui.analysis.analysis import Analysis, once_for_each_analysis
from treegui.analysis.rows import OtherRows, are_same_rows
from treegui.base.arrays import Floats, Integers, totals_by
from treegui.base.errors import TreeguiError
from treegui.learn.figures import constrained, measured
from treegui.learn.prepare.rows import Setup
from treegui.learn.problem import Problem
from treegui.model.tree import Mark, Tree
from treegui.table.notation import attach_styles, styles_of
from treegui.table.read import Table


@once_for_each_analysis
def on_whole_table(analysis: Analysis) -> Analysis | None:
    """As if the model were on another table, of all the rows. None unless they were counted for this tree.

    That table has a row for each cell of the counts. It lacks the model's columns, so its leaves are given to it here.
    """
    counts, table = analysis.counts, analysis.table
    if counts is None or analysis.fit is None or table is None or not are_same_rows(counts.sample, table):
        return None
    model, training = analysis.model, analysis.rows.training
    if (leaves := counts.leaves_in(model, analysis.options)) is None:
        return None
    cells = np.arange(len(leaves))
    everyone = Problem(model.targets, (counts.truth,), cells, counts.weights, counted=True, features=model.features)
    amounts = tuple(counts.means[formula.text] for formula in model.target.decision.formulas)
    everyone = replace(everyone, payoff_columns=amounts)
    is_known, setup = ~np.isnan(counts.truth), None
    if is_known.any():
        setup = Setup(everyone.portion(is_known), np.ones(is_known.sum(), bool), {}, counts.omitted)
    frame = pd.DataFrame(dict(counts.means), index=cells)
    attach_styles(frame, {name: style for name, style in styles_of(analysis.prepared.frame).items() if name in frame})
    notes = ("The database counted every row, and so also any that trained the model.",) if training else ()
    table, rows = Table(frame, table.name, notes=notes), OtherRows(training, setup, everyone=everyone)
    on_cells = replace(analysis, table=table, rows=rows, counts=None, optimistic=None)
    vars(on_cells).update(model=model, leaves=leaves, prepared=table, is_in_filter=np.ones(len(cells), bool))
    return on_cells


def rows_at_nodes(analysis: Analysis) -> Integers:
    """How many of the counted rows with an outcome reach each node, whatever their weights."""
    whole, counts, tree = on_whole_table(analysis), analysis.counts, analysis.model.tree
    assert whole is not None and counts is not None
    by_leaf = totals_by(whole.leaves, np.where(np.isnan(counts.truth), 0, counts.rows), len(tree))
    return np.rint(tree.sum_up(by_leaf)).astype(np.int64)


def shows_whole_table(analysis: Analysis) -> bool:
    """Whether the tree's own figures are those of all the rows."""
    whole, tree = on_whole_table(analysis), analysis.model.tree
    if whole is None or not whole.rows.have_outcome or not np.array_equal(tree["rows"], rows_at_nodes(analysis)):
        return False
    return _are_alike(tree.mean, _refitted_tree(analysis, whole).mean)


def can_refit(analysis: Analysis) -> bool:
    """Whether all the rows were counted, and the tree does not rest on them yet. A budget divides on the sample."""
    whole = on_whole_table(analysis)
    if whole is None or not whole.rows.have_outcome:
        return False
    tree = analysis.model.tree
    if (is_undivided := ~tree.marked(Mark.BUDGET)[tree.parent]).all() and not shows_whole_table(analysis):
        return True
    return not _are_alike(tree.value[is_undivided], _refitted_tree(analysis, whole).value[is_undivided])


def refitted_on_whole_table(analysis: Analysis) -> Analysis:
    """The same splits, with the figures of all the rows. Pruned branches were not counted, so they are removed."""
    whole = on_whole_table(analysis)
    if whole is None or not whole.rows.have_outcome:
        raise TreeguiError("The leaves can be refitted only once all the rows are counted, with their outcomes.")
    return replace(analysis, fit=replace(analysis.trained.with_tree(_refitted_tree(analysis, whole)), curve=None))


def _refitted_tree(analysis: Analysis, whole: Analysis) -> Tree:
    """A node that no row reaches predicts as before."""
    old, problem = analysis.model.tree, whole.problem
    tree = measured(old, problem, whole.leaves[problem.rows]).having(rows=rows_at_nodes(analysis))
    tree = replace(tree, value=np.where(tree["rows"][:, None] > 0, tree.value, old.value))
    return constrained(tree, analysis.problem.directions)


def _are_alike(first: Floats, second: Floats) -> bool:
    return np.allclose(first, second, rtol=1e-9, atol=0)

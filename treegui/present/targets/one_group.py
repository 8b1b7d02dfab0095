"""The figures of one group's rows, and the histogram of its amounts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.column_totals import sums_by_node
from treegui.base.arrays import Floats
from treegui.learn.figures import mean_worth
from treegui.learn.problem import Problem
from treegui.metrics.sample import Sample

_BINS = 24  # More bars would be too thin in the side panel.
_TAIL = 0.005  # So that a few far values do not squeeze all the others into one bar.


def figures(
    analysis: Analysis, node: int, is_held_out: bool, spread: Callable[[Floats, Sample], dict[str, str]]
) -> dict[str, str]:
    """`spread` gives further figures from the truth of the group's rows."""
    model, tree = analysis.model, analysis.model.tree
    if is_held_out:
        problem, tally = analysis.rows.compared, analysis.compared_tally
        rows, weight, mean = tally.rows, tally.weight, tally.mean
    else:
        # Only the model's own rows give the training figures that the tree does not store.
        problem = analysis.problem if analysis.rows.are_own else None
        rows, weight, mean = tree["rows"], tree["weight"], tree.mean
    found = {"Rows": f"{rows[node]:,}"}
    for target, part in zip(model.targets, model.outputs, strict=True):
        names = [f"{target.title}: {name}" for name in target.class_names]
        names = names or [f"{target.words.figure_heading} {target.title}"]
        for label in np.argsort(-tree.mean[node, part], kind="stable").tolist():
            found[names[label]] = target.figure_text(mean[node, part][label] if weight[node] else np.nan)

    if (rule := model.target.decision).payoffs:
        leaves = np.flatnonzero(tree.under(node) & tree.is_leaf)
        expected = rule.expected_payoffs(mean[leaves, : model.target.width], tree.amounts_at(leaves))
        if problem and rule.formulas:
            expected = mean_worth(tree, problem, analysis.leaves[problem.rows])[leaves]
        for_each_row = expected[np.arange(len(leaves)), model.node_decisions[0][leaves]]
        n_rows = problem.n_rows if problem else rows[0]
        found["Payoff"] = model.target.money_text(float(for_each_row @ weight[leaves] * n_rows / (weight[0] or 1)))

    if problem:
        group = analysis.reaching(node, problem)
        found |= spread(group.truth[0][group.rows], group.sample)
        for sums in sums_by_node(analysis.totals, analysis.prepared, problem, tree, analysis.leaves):
            found[sums.of.heading] = sums.text(sums.values[node])
    return found


@dataclass(frozen=True, eq=False)
class Histogram:
    """The first and last bars also hold what lies beyond them."""

    edges: Floats
    shares: Floats  # Of the node's rows.
    overall: Floats  # Of all rows.
    unit: str | None


def histogram(analysis: Analysis, node: int) -> Histogram | None:
    """None if the amounts are all the same, or no row reaches the node."""
    whole, group = analysis.problem.measured, analysis.reaching(node, analysis.problem).measured
    if not len(group.rows):
        return None
    ends = [np.quantile(problem.truth[0][problem.rows], [_TAIL, 1 - _TAIL]) for problem in (whole, group)]
    low, high = float(np.min(ends)), float(np.max(ends))
    edges = np.unique(np.linspace(low, high, _BINS + 1))
    if len(edges) < 2:
        return None
    if not (whole.truth[0][whole.rows] % 1).any():  # Each bar must span as many whole numbers as the next.
        step = np.ceil((high - low + 1) / _BINS)
        edges = np.floor(low) - 0.5 + step * np.arange(np.ceil((np.ceil(high) - np.floor(low) + 1) / step) + 1)

    def shares(problem: Problem) -> Floats:
        values, weights = problem.truth[0][problem.rows].clip(edges[0], edges[-1]), problem.sample.weights
        return np.histogram(values, edges, weights=weights)[0] / weights.sum()

    return Histogram(edges, shares(group), shares(whole), whole.targets[0].unit)

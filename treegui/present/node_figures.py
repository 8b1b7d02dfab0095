"""What the rows at one node show."""

from dataclasses import dataclass

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.column_totals import sums_by_node
from treegui.base.arrays import Floats
from treegui.base.words import amount
from treegui.learn.problem import Problem
from treegui.model.targets import Target
from treegui.results.measures import share_text

_BINS = 24
_TAIL = 0.005  # So that a few far values do not squeeze all the others into one bar.
_NONE = "–"


def node_figures(analysis: Analysis, node: int) -> list[list[str]]:
    """A small table, headings first."""
    columns = {"Training": _figures(analysis, node, is_held_out=False)}
    if analysis.rows.compared:
        columns[analysis.rows.heading] = _figures(analysis, node, is_held_out=True)
    elif analysis.rows.are_other:
        columns[analysis.rows.heading] = {"Rows": f"{analysis.reaching(node, analysis.problem).n_rows:,}"}
    names = dict.fromkeys(name for figures in reversed(columns.values()) for name in figures)
    return [["", *columns], *([name, *(own.get(name, _NONE) for own in columns.values())] for name in names)]


def _figures(analysis: Analysis, node: int, is_held_out: bool) -> dict[str, str]:
    model, tree = analysis.model, analysis.model.tree
    # Only the model's own rows give the training figures that the tree does not store.
    problem = analysis.rows.compared if is_held_out else analysis.problem if analysis.rows.are_own else None
    if is_held_out:
        compared = analysis.compared_tally
        rows, weight, mean = compared.rows, compared.weight, compared.mean
    else:
        rows, weight, mean = tree["rows"], tree["weight"], tree.mean
    figures = {"Rows": f"{rows[node]:,}"}
    for target, part in zip(model.targets, model.outputs, strict=True):
        for label in np.argsort(-tree.mean[node, part], kind="stable").tolist():
            observed = mean[node, part][label] if weight[node] else np.nan
            if not target.classes:
                figures[f"Mean {target.title}"] = target.text(observed)
            elif len(model.targets) == 1 and target.class_names[label] not in ("Rows", "Payoff"):
                figures[target.class_names[label]] = share_text(observed)
            else:  # The class's name alone could be that of another line.
                figures[f"{target.title}: {target.class_names[label]}"] = share_text(observed)

    if (rule := model.target.decision).payoffs:
        leaves = np.flatnonzero(tree.under(node) & tree.is_leaf)
        expected = rule.expected_payoffs(mean[leaves, : model.target.width])
        for_each_row = expected[np.arange(len(leaves)), model.node_decisions[0][leaves]]
        n_rows = problem.n_rows if problem else rows[0]
        figures["Payoff"] = amount(float(for_each_row @ weight[leaves] * n_rows / (weight[0] or 1)))

    if problem:
        if not model.target.classes:
            figures |= _spread(analysis.reaching(node, problem), model.target)
        for sums in sums_by_node(analysis.totals, analysis.prepared, problem, tree, analysis.leaves):
            figures[sums.of.heading] = sums.text(sums.values[node])
    return figures


def _spread(problem: Problem, target: Target) -> dict[str, str]:
    """Of the first target, as a spreadsheet's MEDIAN, QUARTILE and STDEV give them."""
    values, sample = problem.truth[0][problem.rows], problem.sample
    if not len(values):
        return dict.fromkeys(("Median", "Lower quartile", "Upper quartile", "Std. deviation"), _NONE)
    size = problem.n_rows
    variance = sample.mean((values - sample.mean(values)) ** 2) * size / (size - 1) if size > 1 else np.nan
    return {
        "Median": target.text(sample.median(values)),
        "Lower quartile": target.text(sample.quantile(values, 0.25)),
        "Upper quartile": target.text(sample.quantile(values, 0.75)),
        "Std. deviation": target.error_text(np.sqrt(variance)),
    }


@dataclass(frozen=True, eq=False)
class Histogram:
    """The first and last bars also hold what lies beyond them."""

    edges: Floats
    shares: Floats  # Of the node's rows,
    overall: Floats  # and of all rows.
    unit: str | None


def node_histogram(analysis: Analysis, node: int) -> Histogram | None:
    """Of the first target. None unless that is a number which varies, and rows reach the node."""
    if not analysis.rows.have_outcome or analysis.model.target.classes:
        return None
    whole, own = analysis.problem, analysis.reaching(node, analysis.problem)
    if not len(own.rows):
        return None
    ends = [np.quantile(problem.truth[0][problem.rows], [_TAIL, 1 - _TAIL]) for problem in (whole, own)]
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

    return Histogram(edges, shares(own), shares(whole), analysis.model.target.unit)

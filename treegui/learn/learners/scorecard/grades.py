"""A scorecard's grades: about ten bands of its total, whose rates run one way and which never straddle a cut-off."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from treegui.base.arrays import Floats, Mask, totals_by
from treegui.learn.figures import measured
from treegui.learn.fit import Fit
from treegui.learn.problem import Problem
from treegui.metrics.sample import FEWEST_TO_SHOW
from treegui.model.kinds.point_scale import PointScale
from treegui.model.kinds.scorecard import Scorecard, standing
from treegui.model.tree import Split, Tree
from treegui.model.words.scorecard import pass_marks

_USUAL_SHARE, _LEAST_SHARE = 0.1, 0.05  # Of the rows, in a grade: tenths, as lenders have them, or half that.
_CANDIDATES = 100  # Edges are sought at the percentiles.
_COARSEST_EDGE = 0.05  # Edges are rounded to a power of ten within this share of the interquartile range.
# The costs of a small grade, and of a rate that falls. The first outweighs any unevenness, and the second the first.
_TOO_SMALL, _REVERSED = 1.0, 100.0
_ROUNDING = 1e-9  # Shares that should be equal may differ by so much as floats.


def with_grades(model: Scorecard, problem: Problem, totals: Floats | None = None) -> Scorecard:
    """From the problem's rows, whose `totals` may be known. With more than two classes, no total is a cut-off."""
    totals = model.totals(problem.columns, problem.rows) if totals is None else totals
    values = model.values_of(totals)
    cutoffs = pass_marks(model).cuts if model.target.is_binary and not _has_no_cutoff(model) else ()
    bands = grades(standing(totals, values, model.target), values, problem, cutoffs)
    counts = _counts_by_total(totals[:, 0], bands.keys, problem) if model.target.is_binary else model.scale.counts
    return replace(model, scale=replace(model.scale, bands=bands, counts=counts))


def regraded(fit: Fit, problem: Problem | None) -> Fit:
    """With grades that end at the present cut-off. Other kinds of model have none. The training rows may be absent."""
    if not isinstance(fit.grown, Scorecard):
        return fit
    shown = fit.grown.pruned(fit.collapsed)
    scale = with_grades(shown, problem).scale if problem else _scale_from_counts(shown)
    return replace(fit, grown=replace(fit.grown, scale=scale))


def _counts_by_total(totals: Floats, edges: Floats, problem: Problem) -> Floats:
    """As `PointScale.counts`. So that no row's class shows, a rare total is counted with a near one in its grade."""
    distinct, place = np.unique(totals, return_inverse=True)
    rows, counted_with = totals_by(place, problem.sizes), np.arange(len(distinct))
    for in_grade in np.split(np.arange(len(distinct)), np.searchsorted(distinct, edges)):
        kept, waiting = [], 0.0
        for at in in_grade.tolist():
            waiting += rows[at]
            if waiting >= FEWEST_TO_SHOW:
                kept.append(at)
                waiting = 0.0
        counted_with[in_grade] = np.take(kept or in_grade[-1:], np.searchsorted(kept, in_grade), mode="clip")
    kept_totals, place = np.unique(distinct[counted_with[place]], return_inverse=True)
    # A row that is alone in its class would show its weight. So each takes the mean weight of its class in its grade.
    _, alike = np.unique(2 * np.searchsorted(edges, totals, side="right") + problem.strata, return_inverse=True)
    weights = problem.sizes * (totals_by(alike, problem.sample.weights) / totals_by(alike, problem.sizes))[alike]
    by_class = totals_by(2 * place + problem.strata, weights, 2 * len(kept_totals)).reshape(-1, 2)
    return np.column_stack([kept_totals, totals_by(place, problem.sizes), by_class])


def _scale_from_counts(model: Scorecard) -> PointScale:
    """Grades stay as they are unless the cut-off is inside one. The counts then stand in for the training rows."""
    counts = model.scale.counts
    if not len(counts) or model.group_decisions is not None or _has_no_cutoff(model):
        return model.scale
    totals, rows, by_class = counts[:, 0], counts[:, 1], counts[:, 2:]
    at, labels = np.nonzero(by_class)
    row_weight = by_class.sum() / rows.sum()
    weights = by_class[at, labels] / row_weight
    stand_ins = Problem(model.targets, (labels.astype(float),), np.arange(len(at)), weights, counted=True)
    bands = with_grades(model, stand_ins, totals[at, None]).scale.bands
    leaves = bands.leaves[np.searchsorted(bands.keys, totals, side="right")]
    bands = bands.having(rows=bands.sum_up(totals_by(leaves, rows, len(bands))), weight=bands["weight"] * row_weight)
    return replace(model.scale, bands=bands)


def _has_no_cutoff(model: Scorecard) -> bool:
    """Such a budget takes whole grades, wherever they end. Rows that have their own amounts have no one cut-off."""
    return model.target.decision.takes_whole_groups or bool(model.payoff_features)


def grades(standings: Floats, values: Floats, problem: Problem, cutoffs: Sequence[float] = ()) -> Tree:
    """A tree of one split on the standings of the problem's rows, with their figures and their mean `values`.

    The `cutoffs` are the standings at which the decision changes. Each that has rows on both sides is an edge.
    """
    target, weights = problem.targets[0], problem.sample.weights
    cuts = [cut for cut in cutoffs if standings.min() < cut <= standings.max()]
    edges = _candidates(standings, weights, cuts)
    steps = np.searchsorted(edges, standings, side="right")
    expected = values[:, target.outcome]
    way = 1 if expected[standings.argmax()] >= expected[standings.argmin()] else -1
    figures = way * target.row_figures(problem.truth[0][problem.rows])
    rows, weight, cases = [
        np.append(0, np.cumsum(totals_by(steps, part, len(edges) + 1)))
        for part in (problem.sizes, weights, weights * figures)
    ]
    edges = edges[_best_edges(rows, weight, cases, is_cutoff=np.isin(edges, cuts))]

    tree = Tree.stump(Split(0, tuple(edges.tolist()), blank_branch=0)) if len(edges) else Tree.of([None])
    nodes = tree.leaves[np.searchsorted(edges, standings, side="right")]
    tree = measured(tree, replace(problem, directions=()), nodes)
    predicted = tree.sum_up(np.column_stack([totals_by(nodes, weights * part, len(tree)) for part in values.T]))
    weight = tree["weight"][:, None]
    return replace(tree, value=np.divide(predicted, weight, out=tree.mean.copy(), where=weight > 0))


def _candidates(standings: Floats, weights: Floats, cuts: Sequence[float]) -> Floats:
    """The cut-offs, and round values at and just after each percentile."""
    distinct, place = np.unique(standings, return_inverse=True)
    running = np.cumsum(totals_by(place, weights)) / weights.sum()
    reaching = np.searchsorted(running, np.arange(1, _CANDIDATES) / _CANDIDATES - _ROUNDING)
    edges = np.unique(distinct[np.append(reaching, reaching + 1).clip(max=len(distinct) - 1)])
    if spread := float(np.ptp(np.quantile(edges, [0.25, 0.75]))):
        edges = np.round(edges, -math.floor(math.log10(_COARSEST_EDGE * spread)))
    return np.union1d(edges[(edges > distinct[0]) & (edges <= distinct[-1])], cuts)


def _best_edges(rows: Floats, weights: Floats, cases: Floats, is_cutoff: Mask) -> list[int]:
    """By dynamic programming, from running totals at each edge and at both ends. Rates are to rise."""
    size = len(rows)
    # Each of these has an entry for the grade that runs from one edge to another.
    n_rows, weight, found = (part[None, :] - part[:, None] for part in (rows, weights, cases))
    share, rate = weight / weights[-1], found / np.where(weight > 0, weight, 1)
    is_small = (share < _LEAST_SHARE - _ROUNDING) | (n_rows < FEWEST_TO_SHOW)
    cost = np.where(weight > 0, (share - _USUAL_SHARE) ** 2 + _TOO_SMALL * is_small, np.inf)
    for cut in 1 + np.flatnonzero(is_cutoff):
        cost[:cut, cut + 1 :] = np.inf

    least, earlier = np.full((size, size), np.inf), np.zeros((size, size), int)
    least[0] = cost[0]
    for start in range(1, size - 1):
        ways = least[:start, start, None] + _REVERSED * (rate[:start, start, None] >= rate[start])
        earlier[start], least[start] = ways.argmin(axis=0), ways.min(axis=0) + cost[start]
    chosen, start, end = [], int(least[:, -1].argmin()), size - 1
    while start:
        chosen.append(start - 1)
        start, end = int(earlier[start, end]), start
    return chosen[::-1]

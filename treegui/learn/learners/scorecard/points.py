"""Giving a scorecard's leaves their points. They are fitted all together on the real rows, and then made round."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from treegui.base.arrays import Floats, Integers, Mask, totals_by
from treegui.learn import pruning
from treegui.learn.figures import constrained, measured, with_defaults
from treegui.learn.fit import Fit
from treegui.learn.learners.scorecard.newton import Regression
from treegui.learn.problem import Problem
from treegui.model.kinds.scorecard import PointScale, Scorecard, standing
from treegui.model.routing import route
from treegui.model.targets import Target
from treegui.model.targets.classes import POINTS_TO_DOUBLE
from treegui.model.targets.losses import BinaryLogLoss, LogLoss, Loss, SquaredError
from treegui.model.tree import Split, Tree

_POINTS_PER_LOG_ODDS = POINTS_TO_DOUBLE / math.log(2)
_LEAST_RIDGE = 1e-9
_FIRST_RIDGE, _FIRST_TOLERANCE = 0.25, 0.3
_MOST_STEPS, _CLOSE_ENOUGH = 40, 1e-3
# A number's points are rounded to a power of ten within this share of its usual error, or else of its spread.
_SHARE_OF_ERROR, _SHARE_OF_SPREAD = 0.1, 1e-4
_ROWS_FOR_FINE_BANDS = 2000  # From here on, bands are twentieths of the rows, and below, tenths.
_DIGITS_OF_A_CHANCE = 3


@dataclass(frozen=True)
class _Prior:
    """Student's distribution, for a branch's effect. With few degrees of freedom, a large one is hardly shrunk."""

    freedom: int
    usual: float  # In log-odds, or in the target's standard deviations.

    def penalty(self, effects: Floats) -> Floats:
        return (self.freedom + 1) / (self.freedom * self.usual**2 + (effects**2).mean(axis=1, keepdims=True))


@dataclass(frozen=True)
class _Settings:
    """What differs from one loss to another."""

    prior: _Prior
    unit: Callable[[Target, Floats], float]  # Points for one unit of score, given the target and its truth.
    step: float = 1.0  # The share of a Newton step to take.
    are_whole: bool = True
    lowest_is_of_leaf: bool = False  # Whether each leaf's lowest class has no points, and not each tree's lowest leaf.


_SETTINGS: dict[type[Loss], _Settings] = {
    SquaredError: _Settings(_Prior(10, 0.2), lambda target, truth: target.spread(truth), are_whole=False),
    BinaryLogLoss: _Settings(_Prior(4, 0.35), lambda target, _: _POINTS_PER_LOG_ODDS * (1 if target.outcome else -1)),
    # Classes' steps, each taken alone, overshoot.
    LogLoss: _Settings(_Prior(4, 0.8), lambda *_: _POINTS_PER_LOG_ODDS, step=0.5, lowest_is_of_leaf=True),
}


class _Cells:
    """Rows that share a leaf in every tree, taken together. Numbers are standardised."""

    def __init__(self, trees: Sequence[Tree], problem: Problem) -> None:
        routes = [route(tree, problem.columns, problem.rows) for tree in trees]
        self.of_row = np.zeros(len(problem.rows), np.int64)
        for tree, found in zip(trees, routes, strict=True):
            self.of_row = pd.factorize(self.of_row * len(tree) + found.leaves)[0]
        some_row = np.zeros(self.of_row.max() + 1, np.int64)
        some_row[self.of_row] = np.arange(len(self.of_row))
        self.leaves = [found.leaves[some_row] for found in routes]
        self.met_blanks = [found.met_blanks for found in routes]

        self.loss, weights = problem.loss(standardised=True), problem.sample.weights
        answers = self.loss.answers
        self.rows, self.true_weights = totals_by(self.of_row, problem.sizes), totals_by(self.of_row, weights)
        self.weights = self.true_weights * (problem.n_rows / weights.sum())
        totals = np.column_stack([totals_by(self.of_row, weights * column) for column in answers.T])
        self.answers = totals / np.maximum(self.true_weights, np.finfo(float).tiny)[:, None]
        self._variance_within = problem.sample.mean(((answers - self.answers[self.of_row]) ** 2).sum(axis=1))

    def variance_about(self, scores: Floats) -> float:
        """Of a number's rows."""
        return self._variance_within + float(np.average((self.answers - scores)[:, 0] ** 2, weights=self.weights))

    def sums(self, tree: Tree, leaves: Integers, values: Floats) -> Floats:
        """Of a column of `values` or several, at each node."""
        columns = values.reshape(len(leaves), -1).T
        return tree.sum_up(np.column_stack([totals_by(leaves, column, len(tree)) for column in columns]))


def with_points(fit: Fit, problem: Problem) -> Fit:
    """The questions on show get the points and the bands that these rows give them."""
    return _PointFitter(fit, problem).fit()


def with_order(fit: Fit, problem: Problem) -> Fit:
    """As `with_points`, and the slider is laid out afresh, by what each question adds to the others."""
    return _PointFitter(fit, problem).ordered_fit()


def sways(fit: Fit, problem: Problem) -> Floats:
    """For each question of the outline, about twice what the log loss would rise if its branches had equal points."""
    return _PointFitter(fit, problem).sways()


class _PointFitter:
    def __init__(self, fit: Fit, problem: Problem) -> None:
        self._fit, self.problem, self.target = fit, problem, problem.targets[0]
        self.trees = fit.grown.trees
        self.cells = cells = _Cells(self.trees, problem)
        self.settings, truth = _SETTINGS[type(cells.loss)], problem.truth[0][problem.rows]
        self.centre, self.unit = self.target.centre(truth), self.settings.unit(self.target, truth)
        self.is_shown = [self._own_part(fit.grown.outline.visible(fit.collapsed), top) for top in self._tops]
        self.scores = self._fitted_scores()  # For each tree, at each node.
        for place, tree in enumerate(self.trees):
            weight = cells.sums(tree, cells.leaves[place], cells.weights)[:, 0]
            self.scores[place] = self._obeying_directions(tree.having(weight=weight), self.scores[place], place)

    @property
    def _tops(self) -> range:
        return self._fit.grown.outline.children(0)

    def _own_part(self, by_outline_node: Mask, top: int) -> Mask:
        return by_outline_node[self._fit.grown.outline.under(top)]

    def _fitted_scores(self) -> list[Floats]:
        """Every branch on show has a coefficient, so a small leaf is drawn toward its parent."""
        cells = self.cells
        paths = []  # For each tree, which of those branches lead to each node.
        for tree, is_shown in zip(self.trees, self.is_shown, strict=True):
            branches = [tree.under(node) for node in np.flatnonzero(is_shown)[1:].tolist()]
            paths.append(np.array(branches, float).reshape(len(branches), len(tree)).T)
        terms = [path[leaves] for path, leaves in zip(paths, cells.leaves, strict=True)]
        design = np.hstack([np.ones((len(cells.weights), 1)), *terms])

        def ridge(coefficients: Floats) -> Floats:
            """It goes with a number's noise, so an exact effect is not shrunk."""
            noise = cells.loss.dispersion(cells.variance_about(design @ coefficients) / 2)
            penalty = noise * self.settings.prior.penalty(coefficients)
            penalty[0] = 0
            return np.broadcast_to(penalty + _LEAST_RIDGE, coefficients.shape)

        start: Floats = np.zeros((design.shape[1], cells.answers.shape[1]))
        start[0] = cells.loss.start(cells.weights, cells.answers)
        regression = Regression(cells.loss, design, cells.answers, cells.weights)
        tolerance = _CLOSE_ENOUGH if self.settings.are_whole else _LEAST_RIDGE
        # Were it to start at 0, where the prior is steep, the large effect of a few rows would stay there.
        start = regression.fitted(
            start, lambda trial: np.full(trial.shape, _FIRST_RIDGE), _MOST_STEPS, _FIRST_TOLERANCE
        )
        coefficients = regression.fitted(start, ridge, _MOST_STEPS, tolerance)
        by_tree = np.split(coefficients, np.cumsum([1, *(path.shape[1] for path in paths)]))[1:-1]
        return [path @ effects for path, effects in zip(paths, by_tree, strict=True)]

    def _obeying_directions(self, tree: Tree, scores: Floats, place: int) -> Floats:
        """Inner nodes get the mean of their rows' scores. A sum of trees obeys a direction if each of them does."""
        leaves, weight = self.cells.leaves[place], tree["weight"][:, None]
        totals = self.cells.sums(tree, leaves, scores[leaves] * self.cells.weights[:, None])
        is_mixed = (tree.sum_of_children(self.is_shown[place])[:, None] > 0) & (weight > 0)
        means = np.divide(totals, weight, out=scores.copy(), where=is_mixed)
        return constrained(replace(tree, value=means), self.problem.directions).value

    def _sum(self, by_tree: Sequence[Floats]) -> Floats:
        return np.sum([scores[leaves] for scores, leaves in zip(by_tree, self.cells.leaves, strict=True)], axis=0)

    def _start(self, rest: Floats) -> Floats:
        """The constant that best goes with the `rest` of each cell's score."""
        cells = self.cells
        start = cells.loss.start(cells.weights, cells.answers) - np.average(rest, axis=0, weights=cells.weights)
        for _ in range(_MOST_STEPS):
            gradients = cells.loss.gradients(cells.loss.predictions(start + rest), cells.answers)
            step = np.clip((cells.weights @ gradients.errors) / (cells.weights @ gradients.curvature), -1, 1)
            start += self.settings.step * step
            if np.abs(step).max() < _CLOSE_ENOUGH:
                break
        return start

    def _decimals(self) -> int:
        if self.settings.are_whole:
            return 0
        rest = self._sum(self.scores)
        error = math.sqrt(self.cells.variance_about(self._start(rest) + rest))
        return -math.floor(math.log10(self.unit * max(_SHARE_OF_ERROR * error, _SHARE_OF_SPREAD)))

    def fit(self) -> Fit:
        cells, unit, decimals, by_leaf = self.cells, self.unit, self._decimals(), self.settings.lowest_is_of_leaf
        trees = []
        for place, tree in enumerate(self.trees):
            points, leaves = self.scores[place] * unit, cells.leaves[place]
            # No leaf takes points away: a tree's lowest leaf, or a leaf's lowest class, has none.
            points -= points.min(axis=1, keepdims=True) if by_leaf else points[tree.is_leaf].min()
            points = np.round(points, decimals)
            rows, weight = cells.sums(tree, leaves, np.column_stack([cells.rows, cells.true_weights])).T
            tree = replace(tree.having(rows=np.rint(rows), weight=weight), mean=points, value=points)
            trees.append(with_defaults(replace(tree, variance=points[:, :0]), cells.met_blanks[place]))
        added = self._sum([tree.value for tree in trees])
        start = self._start(added / unit) * unit + self.centre
        start = np.round(start - start.min() if by_leaf else start, decimals)
        scale = PointScale(decimals, self._bands(np.round(start + added, decimals)))
        assert isinstance(self._fit.grown, Scorecard)
        model = replace(self._fit.grown, trees=tuple(trees), base=tuple((start + 0.0).tolist()), scale=scale)
        return replace(self._fit, grown=model)

    def _bands(self, totals: Floats) -> Tree:
        """From the top, each edge is the lowest that takes in no more than a whole number of tenths, or twentieths."""
        cells, n_bands = self.cells, 20 if self.problem.n_rows >= _ROWS_FOR_FINE_BANDS else 10
        values = self.target.from_points(totals)
        standings = standing(totals, values, self.target)
        distinct, place = np.unique(standings, return_inverse=True)
        at_or_above = np.cumsum(totals_by(place, cells.weights)[::-1])[::-1] / cells.weights.sum()
        edges = np.searchsorted(-at_or_above, -np.arange(1, n_bands) / n_bands - _LEAST_RIDGE)
        cuts = distinct[np.unique(edges.clip(max=len(distinct) - 1))]
        if totals.shape[1] > 1:
            cuts = np.unique([float(f"{cut:.{_DIGITS_OF_A_CHANCE}g}") for cut in cuts])
        cuts = cuts[(cuts > distinct[0]) & (cuts <= distinct[-1])]
        bands = Tree.stump(Split(0, tuple(cuts.tolist()), blank_branch=0)) if len(cuts) else Tree.of([None])
        nodes = route(bands, [standings], len(standings)).leaves
        bands = measured(bands, replace(self.problem, directions=()), nodes[cells.of_row])
        weight = cells.sums(bands, nodes, cells.weights)
        predicted = cells.sums(bands, nodes, values * cells.weights[:, None])
        return replace(bands, value=np.divide(predicted, weight, out=bands.mean.copy(), where=weight > 0))

    def sways(self) -> Floats:
        return self._gains(share_of_errors=0.0)

    def _gains(self, share_of_errors: float) -> Floats:
        """Of the outline's questions: what their scores do, and with the errors also what more they could do."""
        cells, outline, rest = self.cells, self._fit.grown.outline, self._sum(self.scores)
        gradients = cells.loss.gradients(cells.loss.predictions(self._start(rest) + rest), cells.answers)
        curvatures = gradients.curvature * cells.weights[:, None]
        errors = share_of_errors * gradients.errors * cells.weights[:, None]
        gains = np.zeros(len(outline))
        for top, tree, leaves, scores in zip(self._tops, self.trees, cells.leaves, self.scores, strict=True):
            curvature = cells.sums(tree, leaves, curvatures) + _LEAST_RIDGE
            steps = cells.sums(tree, leaves, errors + curvatures * scores[leaves]) / curvature
            gains[outline.under(top)] = tree.sum_of_children((curvature * (steps - steps[tree.parent]) ** 2).sum(1))
        return gains

    def ordered_fit(self) -> Fit:
        fit, gains = self.fit(), self._gains(share_of_errors=1.0)
        outline = fit.grown.outline
        gains[0] = len(outline) * (gains.sum() + 1)  # So that the root outlasts all.
        by_level = self._fit.collapsed & (outline["strength"] <= self._fit.level)
        strength = pruning.passing_through(outline, gains, by_level)
        return replace(fit.with_tree(outline.having(strength=strength)), level=0.0)

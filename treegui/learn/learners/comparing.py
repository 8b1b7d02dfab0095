"""The learner of a comparison. It grows the best split first, and shows the splits that are more than chance.

In an experiment, the tree follows a teacher's effects. Between periods, it follows the change itself: in the groups'
own figures, and in their shares of the rows.
"""

import heapq
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import singledispatch

import numpy as np

from treegui.base.arrays import TINY, Floats, Integers, Mask, totals_by
from treegui.base.progress import Progress
from treegui.learn import fit, pruning
from treegui.learn.comparing.cuts import Binned, Ways, binned
from treegui.learn.comparing.effects import effects_in
from treegui.learn.comparing.evidence import effective_sizes, log_p_of_mix, log_p_of_rates, side_totals, standard_terms
from treegui.learn.engine.grower import Rules
from treegui.learn.figures import remeasured
from treegui.learn.learners.learner import Implementation, Task
from treegui.learn.options import Options
from treegui.learn.problem import Problem
from treegui.learn.significance import USUAL_LEVEL, effective_weights, squared_weights
from treegui.metrics.sides import split_gains
from treegui.model.kinds import SingleTree
from treegui.model.routing import route
from treegui.model.targets import Experiment, Periods, Target
from treegui.model.tree import Mark, Split, Tree

_OVERGROWTH = 2  # Splits past the budget are there for the slider to offer.
# A split must gain this share of the variance in the teacher's effects; but, in units of the noise, so much at the
# least, and no more than so much. Those two are values of z².
_WORTH_A_SPLIT, _LEAST_GAIN, _BEYOND_DOUBT = 0.04, 0.5, 16.0
_UNSUPPORTED_WORTH = 1e-6  # A split without support keeps a trace of its gain, so that the slider can still offer it.
_LEVEL_OF_EACH_PART = 0.01  # For the mix, and for the rates. Small or weighted tables pass a test a little too often.
_CLEARLY_MISSED = 5  # A category is new or gone if a period would have so many of its rows, and has none.
_WEIGHT, _SUM, _SQUARES, _NOISE, _ROWS, _UNCOMMON = range(6)  # The places of the totals.


@dataclass(frozen=True)
class _Found:
    split: Split
    gain: float  # Times its node's share of the rows.
    is_supported: bool


class _Search(ABC):
    """For the best splits of a problem's rows, by their `values`."""

    fewest_on_a_side = 5  # Rows of a group. The difference between fewer is mostly noise.

    def __init__(self, task: Task, columns: list[Binned], values: Floats) -> None:
        problem = task.problem
        self.task, self.columns, self.side = task, columns, problem.truth[0][problem.rows, 1].astype(np.int32)
        weights = effective_weights(problem)
        squares = squared_weights(problem, weights)
        self.terms = [*standard_terms(values, weights), weights if squares is None else squares]
        self.terms += [problem.sizes, problem.uncommon_rows]
        self.min_leaf, self.whole_weight = _least_leaf(task.root or problem, task.options), weights.sum()

    @abstractmethod
    def judged(self, totals: Floats, log_tries: Floats) -> tuple[Floats, Mask]:
        """Each way's gain for a unit of its node's weight, and whether it has support. See `comparing/evidence.py`."""

    def are_allowed(self, totals: Floats) -> Mask:
        """For each way, whether both branches have enough rows, and no mean on either side gives away an amount."""
        rows, counts = totals[..., _ROWS], totals[..., [_ROWS, _UNCOMMON]]
        is_private = ((counts == 0) | (counts >= self.task.problem.smallest_private_leaf)).all(axis=-1)
        is_large = (rows >= self.fewest_on_a_side) & (rows.sum(axis=-1, keepdims=True) >= self.min_leaf)
        return np.asarray((is_private & is_large).all(axis=(-2, -1)))

    def ways_of(self, column: Binned, by_bin: Floats) -> Ways:
        return column.ways(by_bin[..., _ROWS].sum(axis=1) > 0, [] if column.feature.has_order else _rankings(by_bin))

    def by_column(self, places: Integers) -> list[_Found]:
        """Each column's best split of these rows, best first."""
        self.task.progress.check()
        terms, side, found = [term[places] for term in self.terms], self.side[places], []
        for column in self.columns:
            by_bin = side_totals(2 * column.bins[places].astype(np.int32) + side, column.n_bins, terms)
            sizes = by_bin[..., _ROWS].sum(axis=1)
            ways = self.ways_of(column, by_bin)
            totals = np.stack(
                [np.tensordot(way * 1.0, by_bin, 1) for way in (ways.goes_first, ~ways.goes_first)], axis=1
            )
            allowed = np.flatnonzero(self.are_allowed(totals))
            if len(allowed):
                gains, is_supported = self.judged(
                    totals[allowed], math.log(len(self.columns)) - ways.log_prior[allowed]
                )
                best = int(np.lexsort((-gains, ~is_supported))[0])
                gain = float(gains[best] * terms[_WEIGHT].sum() / self.whole_weight)
                found.append(
                    _Found(column.split(ways.goes_first[allowed[best]], sizes), gain, bool(is_supported[best]))
                )
        return sorted(found, key=lambda one: (not one.is_supported, -one.gain))


def _rankings(by_bin: Floats) -> list[Floats]:
    """Orders in which to try many categories: by their figure, their difference, and the move in their share."""
    weight, sums = by_bin[..., _WEIGHT], by_bin[..., _SUM]
    level = sums.sum(axis=1) / np.maximum(weight.sum(axis=1), TINY)
    moved = np.diff(weight / np.maximum(weight.sum(axis=0), TINY))[:, 0]
    return [level, np.diff(sums / np.maximum(weight, TINY))[:, 0], moved / np.maximum(weight.sum(axis=1), TINY)]


def _as_evidence(totals: Floats) -> Floats:
    """Each side of each branch counts for its own effective size, as one may hold the heavy rows."""
    return totals * (totals[..., _WEIGHT] / np.maximum(totals[..., _NOISE], TINY))[..., None]


def _gains(totals: Floats) -> tuple[Floats, Floats]:
    return split_gains(totals[..., _WEIGHT], totals[..., _SUM] / np.maximum(totals[..., _WEIGHT], TINY))


class _DifferenceSearch(_Search):
    """Where the rows' own difference is uneven."""

    def __init__(self, task: Task, columns: list[Binned]) -> None:
        super().__init__(task, columns, task.problem.truth[0][task.problem.rows, 0])

    def judged(self, totals: Floats, log_tries: Floats) -> tuple[Floats, Mask]:
        return _gains(totals)[1], log_p_of_rates(_as_evidence(totals)) + log_tries <= math.log(USUAL_LEVEL)


class _ChangeSearch(_DifferenceSearch):
    """Where that is uneven, or the mix has moved. Of a split with support, only the part that has it counts."""

    fewest_on_a_side = 0  # A group may be new or gone.

    def ways_of(self, column: Binned, by_bin: Floats) -> Ways:
        """A category that is new or gone is parted from the others, or stays with most of them.

        Otherwise one that came and one that went would pass for a single group whose figure changed.
        """
        ways, rows = super().ways_of(column, by_bin), by_bin[..., _ROWS]
        expected = rows.sum(axis=1, keepdims=True) * rows.sum(axis=0) / rows.sum()
        is_missed = ((rows == 0) & (expected >= _CLEARLY_MISSED)).any(axis=1)
        if column.feature.has_order or not is_missed.any():
            return ways
        is_first_smaller = ways.goes_first @ rows.sum(axis=1) <= rows.sum() / 2
        smaller = ways.goes_first == is_first_smaller[:, None]
        is_one_period = ((smaller @ rows == 0) | (~smaller @ rows == 0)).any(axis=1)
        is_fair = is_one_period | (~(smaller @ is_missed) & (~smaller @ rows.all(axis=1)))
        return Ways(ways.goes_first[is_fair], ways.log_prior[is_fair])

    def judged(self, totals: Floats, log_tries: Floats) -> tuple[Floats, Mask]:
        gains, evidence = np.array(_gains(totals)), _as_evidence(totals)
        sizes = effective_sizes(totals[..., _WEIGHT], totals[..., _NOISE])
        log_p = np.array([log_p_of_mix(evidence, sizes), log_p_of_rates(evidence)])
        is_sure = log_p + log_tries <= math.log(_LEVEL_OF_EACH_PART)
        return (gains * (is_sure | ~is_sure.any(axis=0))).sum(axis=0), np.asarray(is_sure.any(axis=0))


class _TaughtSearch(_Search):
    """Where the teacher's effects are uneven."""

    def __init__(self, task: Task, columns: list[Binned]) -> None:
        effects = effects_in(task.problem, task.progress, columns)
        super().__init__(task, columns, effects.by_row)
        variance = self.terms[_SQUARES].sum() / self.whole_weight
        least_gain = np.clip(_WORTH_A_SPLIT * variance, _LEAST_GAIN * effects.noise, _BEYOND_DOUBT * effects.noise)
        self.least_gain = max(least_gain, 1e-9 * variance) if effects.are_uneven else math.inf

    def judged(self, totals: Floats, log_tries: Floats) -> tuple[Floats, Mask]:
        weight, sums = totals[..., _WEIGHT].sum(axis=-1), totals[..., _SUM].sum(axis=-1)
        removed = np.diff(sums / weight)[:, 0] ** 2 * weight.prod(axis=-1) / weight.sum(axis=-1)
        return removed / weight.sum(axis=-1), removed / self.whole_weight > self.least_gain


@dataclass(frozen=True)
class _Method:
    growing: type[_TaughtSearch | _ChangeSearch]
    offering: type[_DifferenceSearch]  # Splits for the user to choose among.


_METHODS: dict[str, _Method] = {
    Experiment.compare_as: _Method(_TaughtSearch, _DifferenceSearch),
    Periods.compare_as: _Method(_ChangeSearch, _ChangeSearch),
}


def _method(problem: Problem) -> _Method:
    return _METHODS[problem.targets[0].comparison["compare_as"]]


def _grown(search: _Search, rules: Rules) -> Tree:
    """Each split's `strength` is its gain, and is negative where it has no support."""
    problem, kept = search.task.problem, search.task.kept
    tree = Tree.of([None]) if kept is None else kept.having(strength=0.0)
    queue: list[tuple[bool, float, tuple[int, ...], _Found, Integers]] = []

    def consider(branches: tuple[int, ...], places: Integers) -> None:
        can_split = len(branches) < rules.max_depth and problem.sizes[places].sum() >= rules.min_split
        if can_split and (found := search.by_column(places)) and found[0].gain > 0:
            heapq.heappush(queue, (not found[0].is_supported, -found[0].gain, branches, found[0], places))

    leaves = route(tree, problem.columns, problem.rows).leaves
    for leaf in tree.leaves[~tree.marked(Mark.COLLAPSED)[tree.leaves]].tolist():
        consider(tree.branches_to(leaf), np.flatnonzero(leaves == leaf))
    while queue and tree.n_leaves < _OVERGROWTH * rules.max_leaves:
        *_, branches, found, places = heapq.heappop(queue)
        stump = Tree.stump(found.split).having(strength=[found.gain if found.is_supported else -found.gain, 0, 0])
        tree = tree.grafted({tree.follow(branches): stump})
        goes_first = route(stump, problem.columns, problem.rows[places], threads=1).leaves == 1
        consider((*branches, 0), places[goes_first])
        consider((*branches, 1), places[~goes_first])
    return tree


def _fit(task: Task) -> fit.Fit:
    problem, options = task.problem, task.options
    task.progress.report("Sorting", 0)
    search = _method(problem).growing(task, binned(problem))
    rules = fit.rules_for(problem, options, Rules())
    task.progress.report("Growing the tree", 0.8)
    tree = _grown(search, rules)
    # A split stands only below splits that stand. Otherwise a long search would find support by chance.
    is_supported = (tree["strength"] > 0) & (tree.sum_down(tree["strength"] < 0) == 0)
    gains = np.abs(tree["strength"]) * np.where(is_supported, 1, _UNSUPPORTED_WORTH)
    is_shown = (is_supported & ~pruning.best_within(tree, gains, rules.max_leaves)) | pruning.held_open(tree)
    tree = remeasured(tree.having(strength=pruning.passing_through(tree, gains, ~is_shown & ~tree.is_leaf)), problem)[0]
    return fit.Fit(SingleTree(problem.features, problem.targets, (tree,), options.learner.name), level=0.0)


def _candidates(task: Task) -> list[Split]:
    search = _method(task.problem).offering(task, binned(task.problem))
    return [found.split for found in search.by_column(np.arange(len(task.problem.rows)))]


def _least_leaf(problem: Problem, options: Options) -> int:
    return options.min_leaf or int(np.clip(problem.n_rows // 100, 10, 200))


@singledispatch
def _expected(target: Target, tree: Tree, problem: Problem, leaves: Integers) -> Tree:
    return replace(tree, value=tree.mean)


@_expected.register
def _expected_effects(target: Experiment, tree: Tree, problem: Problem, leaves: Integers) -> Tree:
    """The teacher's mean. A group's own difference is far noisier, and the search chose it for standing out."""
    effects, weights = effects_in(problem, Progress()).by_row, problem.sample.weights
    weight, total = (tree.sum_up(totals_by(leaves, weights * part, len(tree))) for part in (1, effects))
    value = total / np.maximum(weight, TINY)
    for node in np.flatnonzero(weight == 0):
        value[node] = value[tree.parent[node]]
    return replace(tree, value=value[:, None])


COMPARING = Implementation(
    _fit,
    _candidates,
    _least_leaf,
    expected=lambda tree, problem, leaves: _expected(problem.targets[0], tree, problem, leaves),
)

"""The learner of a comparison. It grows the best split first, and shows the splits that are more than chance.

In an experiment, the tree follows a teacher's effects. Between periods, it follows the change itself: in the groups'
own figures, and in their shares of the rows.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from treegui.base.arrays import TINY, Floats, Integers, Mask, totals_by
from treegui.base.progress import Progress
from treegui.learn import fit, pruning
from treegui.learn.comparing.cuts import Binned, Ways, binned
from treegui.learn.comparing.effects import effects_in
from treegui.learn.comparing.evidence import effective_sizes, log_p_of_mix, log_p_of_rates, standard_terms
from treegui.learn.comparing.steps import Rows
from treegui.learn.engine.grower import Rules
from treegui.learn.figures import remeasured
from treegui.learn.learners.best_first import Proposal, grown_best_first
from treegui.learn.learners.learner import Implementation, Task
from treegui.learn.options import Options
from treegui.learn.problem import Problem
from treegui.learn.significance import USUAL_LEVEL, expected_totals
from treegui.metrics.sides import split_gains
from treegui.model.kinds import SingleTree
from treegui.model.targets import Experiment, Periods
from treegui.model.tree import Split, Tree

_OVERGROWTH = 2  # Splits past the budget are there for the slider to offer.
_WORTH_A_SPLIT = 0.04  # A split must gain this share of the variance in the teacher's effects, to keep the tree small.
_LEAST_GAIN, _BEYOND_DOUBT = 0.5, 16.0  # But as a z², a gain under the first is noise, and one over the second is real.
_UNSUPPORTED_WORTH = 1e-6  # A split without support keeps a trace of its gain, so that the slider can still offer it.
# For the mix, and for the rates. It is strict, as small or weighted tables pass these tests a little too often.
_LEVEL_OF_EACH_PART = 0.01
_CLEARLY_MISSED = 5  # A category is new or gone if a period should have so many rows of it (chance: under 1%).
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
        rows = Rows.of(problem, values)
        self.terms = [*standard_terms(values, rows.weights), rows.noise_weights, rows.sizes, problem.uncommon_rows]
        self.min_leaf, self.whole_weight = _least_leaf(task.root or problem, task.options), rows.weights.sum()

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
        return column.ways(by_bin[..., _ROWS].sum(axis=1) > 0, [] if column.is_ordered else _rankings(by_bin))

    def by_column(self, places: Integers) -> list[_Found]:
        """Each column's best split of these rows, best first."""
        self.task.progress.check()
        terms, side, found = [term[places] for term in self.terms], self.side[places], []
        for column in self.columns:
            by_bin = column.totals_by_side(side, terms, places)
            ways = self.ways_of(column, by_bin)
            branches = np.stack([ways.goes_first, ~ways.goes_first], axis=1)
            totals = np.tensordot(branches * 1.0, by_bin, 1)
            allowed = np.flatnonzero(self.are_allowed(totals))
            if not len(allowed):
                continue
            gains, is_supported = self.judged(totals[allowed], math.log(len(self.columns)) - ways.log_prior[allowed])
            best = int(np.lexsort((-gains, ~is_supported))[0])
            groups = [np.flatnonzero(branch).tolist() for branch in branches[allowed[best]]]
            gain = float(gains[best] * terms[_WEIGHT].sum() / self.whole_weight)
            found.append(_Found(column.split(groups, by_bin[..., _ROWS].sum(axis=1)), gain, bool(is_supported[best])))
        return sorted(found, key=lambda one: (not one.is_supported, -one.gain))

    def proposal(self, places: Integers) -> Proposal | None:
        """Its strength is its gain, and is negative where it has no support."""
        best = next(iter(self.by_column(places)), None)
        if best is None or best.gain <= 0:
            return None
        strength = best.gain if best.is_supported else -best.gain
        return Proposal((not best.is_supported, -best.gain), lambda _: best.split, strength)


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
    """For splits whose branches differ in the rows' own difference."""

    def __init__(self, task: Task, columns: list[Binned]) -> None:
        super().__init__(task, columns, task.problem.truth[0][task.problem.rows, 0])

    def judged(self, totals: Floats, log_tries: Floats) -> tuple[Floats, Mask]:
        return _gains(totals)[1], log_p_of_rates(_as_evidence(totals)) + log_tries <= math.log(USUAL_LEVEL)


class _ChangeSearch(_DifferenceSearch):
    """For those, and for splits whose mix has moved. If one of these two parts is significant, only its gain counts."""

    fewest_on_a_side = 0  # A group may be new or gone.

    def ways_of(self, column: Binned, by_bin: Floats) -> Ways:
        """A category that is new or gone is parted from the others, or stays with most of them.

        Otherwise one that came and one that went would pass for a single group whose figure changed.
        """
        ways, rows = super().ways_of(column, by_bin), by_bin[..., _ROWS]
        is_missed = ((rows == 0) & (expected_totals(rows) >= _CLEARLY_MISSED)).any(axis=1)
        if column.is_ordered or not is_missed.any():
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
    """For splits whose branches differ in the teacher's effects."""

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


def _expected_effects(tree: Tree, problem: Problem, leaves: Integers) -> Tree:
    """The teacher's mean. A group's own difference is far noisier, and the search chose it for standing out."""
    effects, weights = effects_in(problem, Progress()).by_row, problem.sample.weights
    weight, total = (tree.sum_up(totals_by(leaves, weights * part, len(tree))) for part in (1, effects))
    value = total / np.maximum(weight, TINY)
    for node in np.flatnonzero(weight == 0):
        value[node] = value[tree.parent[node]]
    return replace(tree, value=value[:, None])


@dataclass(frozen=True)
class _Method:
    growing: type[_TaughtSearch | _ChangeSearch]
    offering: type[_DifferenceSearch]  # Splits for the user to choose among.
    expected: Callable[[Tree, Problem, Integers], Tree]


_METHODS: dict[str, _Method] = {
    Experiment.compare_as: _Method(_TaughtSearch, _DifferenceSearch, _expected_effects),
    Periods.compare_as: _Method(_ChangeSearch, _ChangeSearch, lambda tree, *_: replace(tree, value=tree.mean)),
}


def _method(problem: Problem) -> _Method:
    return _METHODS[problem.targets[0].comparison["compare_as"]]


def _fit(task: Task) -> fit.Fit:
    problem, options = task.problem, task.options
    task.progress.report("Sorting", 0)
    search = _method(problem).growing(task, binned(problem))
    rules = fit.rules_for(problem, options, Rules())
    task.progress.report("Growing the tree", 0.8)
    kept = None if task.kept is None else task.kept.having(strength=0.0)
    tree = grown_best_first(problem, kept, replace(rules, max_leaves=_OVERGROWTH * rules.max_leaves), search.proposal)
    # A split has support only if all those above it have. Otherwise a long search would find support by chance.
    is_supported = (tree["strength"] > 0) & (tree.sum_down(tree["strength"] < 0) == 0)
    gains = np.abs(tree["strength"]) * np.where(is_supported, 1, _UNSUPPORTED_WORTH)
    is_shown = (is_supported & ~pruning.best_within(tree, gains, rules.max_leaves)) | pruning.held_open(tree)
    tree = remeasured(tree.having(strength=pruning.passing_through(tree, gains, ~is_shown & ~tree.is_leaf)), problem)[0]
    return fit.Fit(SingleTree(problem.features, problem.targets, (tree,), options.learner.name), level=0.0)


def _candidates(task: Task) -> list[Split]:
    search = _method(task.problem).offering(task, binned(task.problem))
    return [found.split for found in search.by_column(np.arange(len(task.problem.rows)))]


def _least_leaf(problem: Problem, options: Options) -> int:
    """1% of the rows, within bounds. A difference needs more rows than a mean does."""
    return options.min_leaf or int(np.clip(problem.n_rows // 100, 10, 200))


COMPARING = Implementation(
    _fit,
    _candidates,
    _least_leaf,
    expected=lambda tree, problem, leaves: _method(problem).expected(tree, problem, leaves),
)

"""The splits that a node could have: each column's best, the gain of each threshold, and how much is chance."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial, singledispatch

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing.significance import Significance
from treegui.base.arrays import TINY, Floats
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.threads import all_cores, parallel
from treegui.base.words import listing
from treegui.learn.engine.assembly import moment_between, number_between
from treegui.learn.engine.grower import Rules
from treegui.learn.evidence import Evidence, rows_at_splits
from treegui.learn.figures import gains, impurity_between, measured, tally
from treegui.learn.fit import rules_for
from treegui.learn.learners.learner import Task, implementation_of
from treegui.learn.problem import Problem
from treegui.learn.significance import USUAL_LEVEL, AdjustedTest
from treegui.metrics.sides import split_gains
from treegui.model.kinds import SingleTree
from treegui.model.predictor import Predictor
from treegui.model.routing import route
from treegui.model.targets import Periods, Target
from treegui.model.tree import Mark, Split, Tree

RESAMPLES = 50  # A share of wins then has an error of about 7 percentage points.
_BINS = 40  # Of a histogram. More would be a few pixels wide in the side panel.
_LARGEST_WHOLE = 1e15  # Beyond it a float cannot hold the half between two whole numbers.
_RELAXED_SHARE = 0.25  # Of a node's rows: the smallest branch that is tried next, where the smallest leaf allows none.
_FEWEST_ROWS_TO_TEST = 10  # On fewer, the tests' approximations fail.
_MOST_ROWS_TO_SEARCH_AGAIN = 20_000  # More would delay the preview of a cut that is being dragged.
_MOST_ROWS_TO_RESAMPLE = 100_000  # Each resample grows a tree, while the user waits.


@dataclass(frozen=True)
class Candidate:
    """A split, and as `stump` the children that it would give."""

    split: Split
    stump: Predictor
    gain: float
    gain_ratio: float  # The gain, divided by the entropy of the branches' sizes.
    significance: Significance
    undersized: bool  # Whether a branch has fewer rows than the smallest leaf.


@dataclass(frozen=True)
class Thresholds:
    """Every cut of a column, with what it gains and the impurity that it leaves."""

    cuts: Floats
    gain: Floats
    left_over: Floats


@dataclass(frozen=True)
class Distribution:
    """Rows in each bin or category: a column for each class, or one for a number, whose `means` are given too."""

    edges: Floats
    rows: Floats
    means: Floats


@dataclass(frozen=True)
class Stability:
    """The share of resamples that a column wins, and the middle 90% of its threshold in those."""

    feature: int
    wins: float
    low: float
    high: float


class NodeRows:
    """The training rows at one node. A caller that has already found them gives them as `problem`."""

    def __init__(self, analysis: Analysis, node: int, problem: Problem | None = None) -> None:
        self.analysis, self.node = analysis, node
        self.problem = problem or analysis.reaching(node, analysis.problem)
        self.entropy = analysis.options.by_entropy
        self.min_leaf = analysis.min_leaf

    @property
    def measure(self) -> str:
        """The impurity's name, for a reader."""
        of_targets = dict.fromkeys(target.words.impurity for target in self.problem.targets)
        return "entropy" if self.entropy else listing(list(of_targets))

    @cached_property
    def as_branches(self) -> "BranchGains":
        return BranchGains(self, self.problem)

    @cached_property
    def impurity(self) -> float:
        """Of the node's rows. No split can gain more than one that gives each row a branch of its own."""
        return float(self.as_branches.of(self.as_branches.terms).sum()) if len(self.problem.rows) else 0.0

    def share_of(self, gain: float) -> float:
        """A gain, as a share of all that there is to gain here."""
        return gain / self.impurity if self.impurity > 0 else 0.0

    def preview(self, split: Split, may_be_typed: bool = True) -> Candidate:
        problem, stump = self.problem, Tree.stump(split)
        routes = route(stump, problem.columns, problem.rows)
        stump = measured(stump.having(saw_blanks=routes.met_blanks), replace(problem, directions=()), routes.leaves)
        weight, mean = stump["weight"], stump.mean
        if problem.learning_weights is not None:
            learnt = tally(stump, problem, routes.leaves, problem.learning_weights)
            weight, mean = learnt.weight, learnt.mean
        of_means = gains(stump, weight, mean * self.analysis.problem.scale, self.entropy)
        gain = float(problem.targets[0].split_gains(stump, of_means)[0])
        shares = weight[1:][weight[1:] > 0] / (weight[0] or 1)
        information = float(-(shares * np.log2(shares)).sum())
        model = SingleTree(self.analysis.features, problem.targets, (stump,), self.analysis.options.algorithm)
        return Candidate(
            split=stump.split(0),
            stump=model,
            gain=gain,
            gain_ratio=gain / information if information > 0 else 0.0,
            significance=self.significance(split, may_be_typed),
            undersized=bool(((stump["rows"][1:] > 0) & (stump["rows"][1:] < self.min_leaf)).any()),
        )

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.problem)

    def significance(self, split: Split, may_be_typed: bool) -> Significance:
        problem, options = self.problem, self.analysis.options
        if not len(problem.rows) or self._evidence.weights.sum() < _FEWEST_ROWS_TO_TEST - 0.5:
            return Significance("Too few rows to test.")
        if (test := self._evidence.of_split(split)) is None:
            return Significance("Nothing to test: every row takes the same branch.")
        own_test, task = implementation_of(options).test, Task(problem, options, Progress(), root=self.analysis.problem)
        method_test = own_test(task, split) if own_test else None
        log_ways = (method_test or test).log_ways + math.log(len(problem.features))
        adjusted = AdjustedTest(test.log_p, log_ways).log_adjusted
        level = options.in_effect("significance") or USUAL_LEVEL
        is_searched = not may_be_typed or (own_test is None and self._is_offered(split))
        return Significance("", adjusted, test.log_p, method_test, level, is_searched)

    def _is_offered(self, split: Split) -> bool:
        if len(self.problem.rows) > _MOST_ROWS_TO_SEARCH_AGAIN:
            return False
        offered = self._best_splits([split.feature], self.min_leaf, Progress())
        return any((other.keys, other.branches) == (split.keys, split.branches) for other in offered)

    def candidates(self, progress: Progress) -> list[Candidate]:
        """Each column's best split, best first. Last come the columns that can only go under the smallest leaf."""
        splits: list[Split] = []
        relaxed = int(np.clip(_RELAXED_SHARE * self.problem.n_rows, 1, self.min_leaf))
        for min_leaf in dict.fromkeys([self.min_leaf, relaxed, 1]):
            without_split = set(range(len(self.problem.features))) - {split.feature for split in splits}
            splits += self._best_splits(sorted(without_split), min_leaf, progress)
        found = parallel(partial(self.preview, may_be_typed=False), splits)
        if implementation_of(self.analysis.options).test is None:
            found.sort(key=lambda candidate: -float(f"{candidate.gain:.9g}"))  # Rounded, so that ties stay ties.
        return sorted(found, key=lambda candidate: candidate.undersized)

    def _best_splits(self, features: list[int], min_leaf: int, progress: Progress) -> list[Split]:
        options = replace(self.analysis.options, min_leaf=min_leaf)
        search = implementation_of(options).candidates
        if self.problem.n_rows < 2 * min_leaf or not features or search is None:
            return []
        root = self.analysis.problem.with_features(features)
        splits = search(Task(self.problem.with_features(features), options, progress, root=root))
        return [replace(split, feature=features[split.feature]) for split in splits]

    @staticmethod
    def is_same(first: Candidate, second: Candidate) -> bool:
        """Whether two splits divide the rows in the same way."""
        return first.split.feature == second.split.feature and math.isclose(first.gain, second.gain, rel_tol=1e-9)

    def thresholds(self, feature: int) -> Thresholds:
        """Blanks go to whichever side gains more."""
        problem = self.problem
        values = problem.columns[feature][problem.rows]
        order = np.argsort(values)
        known = values[order[: np.count_nonzero(~np.isnan(values))]]
        last = np.flatnonzero(known[:-1] < known[1:])
        if not len(last):
            return Thresholds(cuts=known[:0], gain=known[:0], left_over=known[:0])
        terms, gain_of = _scoring(problem.targets[0], self)
        running = np.cumsum(terms[order], axis=0)
        whole, blanks = running[-1], running[-1] - running[len(known) - 1]
        lefts = [running[last], running[last] + blanks] if len(known) < len(values) else [running[last]]
        gain = np.max([gain_of(left, whole - left) for left in lefts], axis=0)
        between = moment_between if problem.features[feature].counts_seconds else number_between
        return Thresholds(between(known[last], known[last + 1]), gain, self.impurity - gain)

    def distribution(self, feature: int) -> Distribution:
        problem, about, target = self.problem, self.problem.features[feature], self.problem.targets[0]
        values, truth = problem.columns[feature][problem.rows], problem.truth[0][problem.rows]
        known = np.isfinite(values) & (values >= (0 if about.kind == "category" else -np.inf))
        values, truth, weights = values[known], truth[known], problem.sample.weights[known]
        if about.kind == "category" or not len(values):
            edges = np.arange(max(len(about.levels), 1) + 1) - 0.5
        else:
            edges = _bin_edges(values)
        size, width = len(edges) - 1, target.width
        bins = np.clip(np.searchsorted(edges, values, "right") - 1, 0, size - 1)
        labels = target.class_places(truth)
        rows = np.bincount(bins * width + labels, problem.sizes[known], size * width).reshape(size, width).astype(float)
        by_bin = Tree.stump(Split(0, tuple(range(size))))  # Bins as the leaves of a tree.
        weight = by_bin.sum_up(np.bincount(bins + 1, weights, len(by_bin)))
        means = target.node_statistics(by_bin, bins + 1, truth, weights, weight)[0][:, target.outcome]
        return Distribution(edges, rows, np.where(weight > 0, means, np.nan)[1:-1])

    def stability(self, progress: Progress) -> list[Stability]:
        """How the best split varies over resamples of the rows."""
        problem, options = self.problem, self.analysis.options
        if problem.n_rows < 2:
            return []
        # A resample of some of the rows varies more than one of them all would, so the split can only look less stable.
        step = len(problem.rows) // _MOST_ROWS_TO_RESAMPLE + 1
        problem = problem.part(np.arange(0, len(problem.rows), step))
        rules = replace(rules_for(problem, options, Rules()), max_depth=1, max_features=len(problem.features))
        grower, response = problem.grower(all_cores(), progress), problem.response()

        def winner(index: int) -> Split | None:
            progress.report("Resampling", index / RESAMPLES)
            drawn = problem.resample(np.random.default_rng([rules.seed, index]))
            tree = grower.grow(response.portion(drawn), rules).tree
            return tree.split(0) if len(tree) > 1 else None

        winners = [split for split in parallel(winner, range(RESAMPLES)) if split]
        found = []
        for feature in {split.feature for split in winners}:
            won = [split for split in winners if split.feature == feature]
            cuts = [split.keys[0] for split in won if split.keys and split.branches is None]
            low, high = np.quantile(cuts, [0.05, 0.95], method="nearest") if cuts else (math.nan, math.nan)
            found.append(Stability(feature, len(won) / RESAMPLES, float(low), float(high)))
        return sorted(found, key=lambda stability: (-stability.wins, stability.feature))


def split_significances(analysis: Analysis, progress: Progress) -> dict[int, Significance]:
    """For each split of the tree on show, by its node."""
    if not analysis.model.has_leaves:
        raise TreeguiError("Only the splits of a single tree have p-values, and this model is many trees.")
    tree, problem = analysis.model.tree, analysis.problem
    found = {}
    for node, places in rows_at_splits(tree, analysis.leaves[problem.rows]):
        progress.report("Testing the splits", node / len(tree))
        rows = NodeRows(analysis, node, problem.part(places))
        found[node] = rows.significance(tree.split(node), may_be_typed=tree.marked(Mark.EDITED)[node])
    return found


def significance_notes(analysis: Analysis, progress: Progress) -> dict[int, str]:
    """A line to print under each node that is split."""
    features, tree, method = analysis.model.features, analysis.model.trees[0], analysis.options.learner.label
    by_hand = tree.marked(Mark.EDITED)
    return {
        node: f"Split on {features[tree['feature'][node]].name}. {found.text(method, by_hand[node])}"
        for node, found in split_significances(analysis, progress).items()
    }


class BranchGains:
    """What any group of rows would add to a split's gain, as one of its branches. `problem` has rows of the node."""

    def __init__(self, rows: NodeRows, problem: Problem) -> None:
        self.weights = problem.learning_weights_or_ones
        answers = problem.answers * rows.analysis.problem.scale
        mean = np.average(answers, axis=0, weights=self.weights)
        # For each row, its weight and its weighted answers. Subtracting the mean avoids rounding errors in large sums.
        self.terms = np.column_stack([self.weights, (answers - mean) * self.weights[:, None]])
        self._entropy, self._weight = rows.entropy, self.weights.sum()
        self._mean = mean if rows.entropy else np.zeros_like(mean)  # Squared error is the same around any mean.

    def of(self, totals: Floats) -> Floats:
        """For each group, given the totals of its rows' `terms`."""
        weight = np.maximum(totals[:, 0], TINY)
        means = self._mean + totals[:, 1:] / weight[:, None]
        return np.asarray(impurity_between(weight, means, self._mean, self._entropy) / self._weight)


# Terms for each row; and the gain of each cut, given their totals on its left and on its right.
_Scoring = tuple[Floats, Callable[[Floats, Floats], Floats]]


@singledispatch
def _scoring(target: Target, rows: NodeRows) -> _Scoring:
    branches = rows.as_branches
    return branches.terms, lambda left, right: np.maximum(branches.of(left) + branches.of(right), 0)


@_scoring.register
def _scoring_of_periods(target: Periods, rows: NodeRows) -> _Scoring:
    """A cut may show a change in the mix. The terms are each period's weight, and then its weighted values."""
    values, period = rows.problem.truth[0][rows.problem.rows].T
    by_period = rows.as_branches.weights[:, None] * (period[:, None] == [0, 1])

    def gain_of(left: Floats, right: Floats) -> Floats:
        weight, sums = np.split(np.stack([left, right], axis=1), 2, axis=-1)
        return np.asarray(np.sum(split_gains(weight, sums / np.maximum(weight, TINY)), axis=0))

    return np.hstack([by_period, by_period * (values - values.mean())[:, None]]), gain_of


def _bin_edges(values: Floats) -> Floats:
    """Of whole numbers, every bin spans as many as the next. Otherwise some would stand out as false peaks."""
    low, high = values.min(), values.max()
    if max(-low, high) < _LARGEST_WHOLE and not (values % 1).any():
        width = max(round((high - low) / _BINS), 1)
        return np.arange(low - 0.5, high + width, width)
    shares = np.linspace(0, 1, _BINS + 1)
    return np.asarray(low * (1 - shares) + high * shares)

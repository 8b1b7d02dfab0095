"""Growing one tree on presorted columns."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array

from treegui.base.arrays import Array, Floats, Integers, totals_by
from treegui.base.progress import Progress
from treegui.base.threads import parallel
from treegui.learn.engine import kernels
from treegui.learn.engine.assembly import Grown
from treegui.learn.engine.growth import CELLS_WORTH_SHARING, Job
from treegui.learn.engine.presort import presort, select
from treegui.model.features import Feature
from treegui.model.tree import Tree

UNLIMITED = 2**30  # Twice this still fits the 32 bits of a node's number.
_LEFT_OUT = -1  # The tag of a row with no weight.


@dataclass(frozen=True)
class Rules:
    """How to grow. The kernels read these same fields, as a record."""

    max_depth: int = UNLIMITED
    max_leaves: int = UNLIMITED
    max_features: int = UNLIMITED  # How many columns are drawn at each node.
    min_split: int = 2  # The fewest real rows in a node that is split,
    min_leaf: float = 1  # and in a branch.
    min_gain: float = 0.0  # For each unit of the node's weight.
    entropy: bool = False  # Else Gini or squared error.
    by_ratio: bool = False  # Choose the column by gain ratio.
    multiway: bool = False  # A branch for each category.
    quinlan: bool = False  # Treat blanks and thresholds as C4.5 does.
    random_cuts: bool = False  # Try one random threshold in each column.
    ridge: float = 0.0  # Added to each branch's weight, which shrinks its mean.
    exhaustive_levels: int = 10  # Up to so many categories, every grouping can be tried.
    free_levels: int = 10  # For each category past so many, a split's gain is lowered by a charge,
    level_cost: float = 1.0  # which is this many times one row's impurity.
    last_resort: bool = False  # A split whose charge exceeds its gain is still taken where no other gains anything.
    tolerance: float = 1e-10  # Gains closer than this share of the node's impurity are equal.
    n_targets: int = 1
    seed: int = 0
    first_column: int = -1  # If not negative, the only column that the root may split.
    first_balanced: bool = False  # A threshold at the root must part the rows about evenly.


@dataclass(frozen=True, kw_only=True)
class _Facts:
    """What the kernels must know of the rows. They find it in the same record as the rules."""

    labelled: bool  # Each row has a class in its word, and no outputs.
    weighted: bool  # Some row's weight is not 1.
    counted: bool  # Sizes are measured in weight.
    constrained: bool  # Some column has a monotonic direction.


_RULES_AND_FACTS = np.dtype([(field.name, field.type) for field in (*fields(Rules), *fields(_Facts))], align=True)


@dataclass(frozen=True)
class Response:
    """What to learn from each presorted row: a class among `n_classes`, or a row of outputs.

    Rows of weight 0 are left out. Only the first `n_real` count toward the sizes that the rules ask for.
    """

    answers: Array
    n_classes: int = 0
    weights: Floats | None = None
    n_real: int = UNLIMITED
    counted: bool = False  # Whether sizes are measured in weight, as the weights are counts of rows.

    @property
    def width(self) -> int:
        return self.n_classes or self.answers.shape[1]

    def portion(self, shares: Array) -> "Response":
        """With each row's weight multiplied by its share."""
        return replace(self, weights=shares * (1.0 if self.weights is None else self.weights))

    def part(self, places: Integers) -> "Response":
        """Of the rows at these places, which rise."""
        weights = None if self.weights is None else self.weights[places]
        n_real = int(np.searchsorted(places, self.n_real))
        return replace(self, answers=self.answers.take(places, axis=0), weights=weights, n_real=n_real)

    def means(self, tree: Tree, places: Integers, leaves: Integers, weights: Floats) -> tuple[Floats, Floats]:
        """Each node's weight and mean answers, over these rows, which fall in `leaves`."""
        answers, size = self.answers.take(places, axis=0), len(tree)
        totals: Array
        if self.n_classes:
            totals = np.bincount(leaves * self.n_classes + answers, weights, size * self.n_classes).reshape(size, -1)
        else:
            totals = weighted_totals(leaves, weights, answers, size)
        weight = tree.sum_up(np.bincount(leaves, weights, size))
        return weight, tree.sum_up(totals) / np.where(weight > 0, weight, 1)[:, None]


class Grower:
    """Sorts once, then grows any number of trees, from any thread."""

    def __init__(
        self,
        features: Sequence[Feature],
        columns: Sequence[Floats],
        rows: Integers | None,
        directions: Sequence[int],
        threads: int,
        progress: Progress,
    ) -> None:
        self.features, self.columns, self.rows, self.progress = features, columns, rows, progress
        self.directions = np.array(directions, np.int64)
        self.nominal = np.array([feature.kind == "category" and not feature.ordered for feature in features])
        self.most_levels = max(len(feature.levels) for feature in features)
        cells = len(columns) * len(columns[0] if rows is None else rows)
        self.words = presort(columns, rows, threads if cells > CELLS_WORTH_SHARING else 1, progress)

    @cached_property
    def _xlogx(self) -> Floats:
        counts = np.arange(self.words.shape[1] + 1.0)
        return counts * np.log2(np.maximum(counts, 1))

    def part(self, places: Integers) -> "Grower":
        """For the presorted rows at these places, which rise. They need no sorting again."""
        tags = np.full(self.words.shape[1], _LEFT_OUT, np.int16)
        tags[places] = 0
        part = copy(self)
        part.rows = places if self.rows is None else self.rows[places]
        part.words = self._selected(places, tags, threads=1, last=False)
        return part

    def grow(self, response: Response, rules: Rules, threads: int = 1, last: bool = False) -> Grown:
        """With `last`, the sorted columns are used up rather than copied."""
        job = self._job(response, rules, threads, last)
        records = job.grow(threads)
        self.progress.check()
        if self.rows is not None:
            records.keys[:, 1] = self.rows[records.keys[:, 1]]
        return Grown(records.nodes, records.keys, job.work.origin, self.features, self.columns)

    def merits(self, response: Response, rules: Rules) -> Floats:
        """What each column's best split of all the rows would gain."""
        # Gain ratio needs every column's best split, so under it no search stops for being behind another column's.
        return self._job(response, replace(rules, by_ratio=True), threads=1, last=False).root_merits()

    def _job(self, response: Response, rules: Rules, threads: int, last: bool) -> Job:
        n_rows, weights = self.words.shape[1], response.weights
        origin = (np.arange(n_rows) if weights is None else np.flatnonzero(weights > 0)).astype(np.int32)
        kept = slice(None) if len(origin) == n_rows else origin
        weighted = weights is not None and not (weights[kept] == 1).all()
        facts = _Facts(
            labelled=response.n_classes > 0,
            weighted=weighted,
            counted=response.counted and weighted,
            constrained=bool(self.directions.any()),
        )
        has_whole_counts = facts.labelled and not weighted
        work = kernels.Work(
            rules=np.array([(*vars(rules).values(), *vars(facts).values())], _RULES_AND_FACTS),
            words=self._tagged_words(response, origin, threads, last),
            stats=_stats(response, kept, len(origin), facts),
            origin=origin,
            moved_to=np.empty(len(origin), np.int32),
            branch_at=np.empty(len(origin), np.int32),
            nominal=self.nominal,
            direction=self.directions,
            xlogx=self._xlogx if rules.entropy and has_whole_counts else np.zeros(0),
            cancel=self.progress.flag,
        )
        return Job(work, response.width, self.most_levels)

    def _tagged_words(self, response: Response, origin: Integers, threads: int, last: bool) -> Integers:
        """The words of the rows in `origin`, each with its class and whether it is real."""
        n_rows = self.words.shape[1]
        tags = (origin < response.n_real).astype(np.int16) << (kernels.REAL_SHIFT - kernels.CLASS_SHIFT)
        if len(origin) < n_rows:
            tags, kept_tags = np.full(n_rows, _LEFT_OUT, np.int16), tags
            tags[origin] = kept_tags
        if response.n_classes:
            tags |= response.answers.astype(np.int16)  # Every bit of _LEFT_OUT is set already.
        return self._selected(origin, tags, threads, last)

    def _selected(self, origin: Integers, tags: Integers, threads: int, last: bool) -> Integers:
        """The words of the rows in `origin`, numbered by their places there, with their tags added."""
        n_rows, renumbered = self.words.shape[1], np.zeros(0, np.int32)
        if len(origin) < n_rows:
            renumbered = np.zeros(n_rows, np.int32)
            renumbered[origin] = np.arange(len(origin))
        words = self.words if last else np.empty((len(self.words), len(origin)), np.int64)
        at_once = max(CELLS_WORTH_SHARING // max(n_rows, 1), 1)

        def choose_rows(first: int) -> None:
            self.progress.check()
            select(self.words[first : first + at_once], tags, renumbered, words[first : first + at_once])

        parallel(choose_rows, range(0, len(words), at_once), threads)
        return words


def weighted_totals(groups: Integers, weights: Floats, values: Floats, n_groups: int) -> Floats:
    """For each group, the weighted sum of its rows of `values`."""
    if values.shape[1] == 1:
        return totals_by(groups, weights * values[:, 0], n_groups)[:, None]
    return np.asarray(csc_array((weights, groups, np.arange(len(groups) + 1)), (n_groups, len(groups))) @ values)


def _stats(response: Response, kept: slice | Integers, n_kept: int, facts: _Facts) -> Floats:
    """Each kept row's weight, then its outputs. Unweighted rows with classes need neither."""
    if facts.labelled:
        stats = np.ones((n_kept if facts.weighted else 1, 1))
    else:
        stats = np.ones((n_kept, 1 + response.width))
        stats[:, 1:] = response.answers[kept]
    if facts.weighted and response.weights is not None:
        stats[:, 0] = response.weights[kept]
    return stats

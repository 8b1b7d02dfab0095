"""What a search may ask about: the columns that have something to say, and how few rows may answer alike."""

import hashlib
import math
from collections.abc import Collection, Hashable
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from treegui.base.arrays import Floats, Integers, Mask
from treegui.base.words import fold
from treegui.learn.evidence import Evidence, rows_at_splits
from treegui.learn.figures import tally
from treegui.learn.hashing import varies
from treegui.learn.learners.learner import Task
from treegui.learn.options import Options
from treegui.learn.problem import Problem
from treegui.learn.significance import USUAL_LEVEL, AdjustedTest, weights_within_classes
from treegui.learn.teaching.screen import screen
from treegui.model.kernels import UNSEEN
from treegui.model.routing import route
from treegui.model.tree import Split, Tree

FEW_ROWS = 30  # Below this, neither a column nor a teacher can be judged.
_MOST_ROWS_TO_SCREEN, _MOST_CELLS_TO_SCREEN = 20_000, 10_000_000  # A larger table is screened on a sample.
_MAJOR_LEVELS, _FEWEST_ROWS = 12, 10  # A category is minor unless it is among so many commonest, with so many rows.
_LEVEL_TO_TELL_APART = 0.01  # Stricter than usual, since a chance grouping of many categories fills a card with names.
_GLIMPSE = 1000  # Rows that show most columns to differ.


@dataclass(frozen=True, eq=False)
class Selection:
    problem: Problem  # With the chosen features alone, whose minor categories may be pooled.
    places: list[int]  # Of those features, among all.
    # The rest is what the screen found, by the features' names.
    is_hopeless: bool = False  # No column passed. All are then kept, for the slider to offer.
    trusted: frozenset[str] = frozenset()  # Those that passed.
    paired: frozenset[str] = frozenset()  # Those that matter only beside another.

    def narrowed(self, tree: Tree) -> Tree:
        """A tree on all the features, as one on those chosen."""
        return tree.with_splits(lambda split: replace(split, feature=self.places.index(split.feature)))

    def widened(self, tree: Tree) -> Tree:
        return tree.with_splits(lambda split: _unpooled(replace(split, feature=self.places[split.feature])))


def can_be_judged(problem: Problem) -> bool:
    return problem.n_rows >= FEW_ROWS and (problem.groups is None or bool(np.ptp(problem.groups)))


def searchable(problem: Problem, fixed: Collection[int]) -> Selection:
    """Every feature that varies, once. The `fixed` features are chosen, as they are, whatever they say."""
    columns = [
        _pooled(problem, place) if can_be_judged(problem) and place not in fixed else column
        for place, column in enumerate(problem.columns)
    ]
    searched = replace(problem, columns=tuple(columns))
    # In the order of their names, so that no random choice depends on their order in the file.
    places = sorted({*_without_twins(searched), *fixed}, key=lambda place: fold(problem.features[place].name))
    places = [place for place in places if place in fixed or varies(columns[place], problem.rows)] or places
    return Selection(searched.with_features(places), places)


def screened(offered: Selection, task: Task, fixed: Collection[int]) -> Selection:
    """Those that pass the screen, and the `fixed`. A table of counts has too few rows to try a model on."""
    problem = offered.problem
    if not can_be_judged(problem) or problem.counted:
        return offered
    sample = problem.sampled(min(_MOST_ROWS_TO_SCREEN, _MOST_CELLS_TO_SCREEN // len(problem.features)))
    found = screen(sample, task.options.seed, task.threads, task.progress)
    if not found.passed.any():
        return replace(offered, is_hopeless=True)
    kept = np.flatnonzero(found.passed | np.isin(offered.places, list(fixed))).tolist()
    names = [feature.name for feature in problem.features]
    return Selection(
        problem=problem.with_features(kept),
        places=[offered.places[place] for place in kept],
        trusted=frozenset(compress(names, found.passed)),
        paired=frozenset(compress(names, found.paired)),
    )


def _pooled(problem: Problem, place: int) -> Floats:
    """Many categories can be grouped to fit any noise, so the minor ones count as one, unless they clearly differ."""
    feature, column = problem.features[place], problem.columns[place]
    if feature.kind != "category" or feature.ordered or len(feature.levels) <= _MAJOR_LEVELS:
        return column
    values = column[problem.rows]
    known = values >= 0
    rows = np.bincount(values[known].astype(int), problem.sizes[known], len(feature.levels))
    minor = np.flatnonzero(rows <= max(np.sort(rows)[-_MAJOR_LEVELS - 1], _FEWEST_ROWS - 1))
    is_minor = np.isin(values, minor)
    if is_minor.any():
        log_p = Evidence(problem.part(is_minor)).of_groups(values[is_minor].astype(int))
        if log_p <= math.log(_LEVEL_TO_TELL_APART):
            return column
    return np.where(np.isin(column, minor), UNSEEN, column)


def _unpooled(split: Split) -> Split:
    """The pool's branch takes every category that the split does not name."""
    if split.branches is None or UNSEEN not in split.keys:
        return split
    if not any(split.branches):  # The split only parts blanks from the rest.
        return replace(split, keys=(), branches=(), other_branch=0)
    return replace(split, keys=split.keys[1:], branches=split.branches[1:], other_branch=split.branches[0])


def _without_twins(problem: Problem) -> list[int]:
    """Of features that are the same in every row, the first. Synthetic rows would tell them apart, by chance alone."""
    kept: dict[Hashable, list[int]] = {}
    for place, (feature, column) in enumerate(zip(problem.features, problem.columns, strict=True)):
        likeness = feature.kind, feature.ordered, problem.directions[place], column[problem.rows[:_GLIMPSE]].tobytes()
        alike = kept.setdefault(likeness, [])
        first = problem.columns[alike[0]] if alike else None
        if first is None or not np.array_equal(column[problem.rows], first[problem.rows], equal_nan=True):
            alike.append(place)
    return [place for alike in kept.values() for place in alike]


def leaf_sizes(problem: Problem, options: Options) -> tuple[int, int]:
    """The rows that a leaf usually needs, and the fewest that it may have, which a rare class lowers."""
    if options.min_leaf is not None:
        return options.min_leaf, options.min_leaf
    usual = max(min(problem.n_rows // 6, 6), min(problem.n_rows // 400, 50), problem.smallest_private_leaf)
    cases = np.bincount(problem.strata, problem.sizes)
    rarest = cases[cases > 1].min(initial=problem.n_rows)
    return usual, int(min(usual, max(rarest // 3, 2, problem.smallest_private_leaf)))


# A branch is very small if it would hold fewer rows outside its parent's commonest class: luck then decides its rate.
_FEWEST_EXPECTED = 1.5
_ROWS_TO_TRY_FIRST = 10_000  # A split that so many of its rows bear out needs no slower test on all of them.


class SplitTests:
    """Tests splits on parts of a problem's rows. Trees that are much alike share most of those tests."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._done: dict[tuple[Split, bytes], AdjustedTest | None] = {}

    def of(self, split: Split, places: Integers) -> AdjustedTest | None:
        key = split, hashlib.sha256(places.data).digest()
        if key not in self._done:
            self._done[key] = Evidence(self.problem.part(places)).of_split(split) if len(places) else None
        return self._done[key]


def supported(tree: Tree, tests: SplitTests, trusted: Collection[str], usual_leaf: int, n_columns: int) -> Mask:
    """Whether the problem's rows, which come shuffled, bear out each node's split.

    Its plain p-value will do where a teacher chose the split on a `trusted` column, below a split that is borne
    out, and neither branch is very small. Otherwise it allows for a search of `n_columns`.
    """
    problem = tests.problem
    leaves = route(tree, problem.columns, problem.rows).leaves
    makes_small_leaf = tree.sum_of_children(_are_small(tree, problem, leaves, usual_leaf)) > 0
    is_supported = np.zeros(len(tree), bool)
    for node, places in rows_at_splits(tree, leaves):
        split = tree.split(node)
        feature, is_below_idle = problem.features[split.feature], node > 0 and not is_supported[tree.parent[node]]
        is_searched = is_below_idle or makes_small_leaf[node] or feature.name not in trusted
        tries = n_columns if is_searched else 1
        if node and feature.name not in trusted:  # It could as well have been at any other node.
            tries *= len(tree) - tree.n_leaves
        # A teacher has little to say on how to group categories, so the rows chose that.
        allows_for_ways = is_searched or (split.branches is not None and not feature.ordered)
        for some in (places[:_ROWS_TO_TRY_FIRST], places)[: 1 + (len(places) > _ROWS_TO_TRY_FIRST)]:
            test = tests.of(split, some)
            if test and (test.log_adjusted if allows_for_ways else test.log_p) <= math.log(USUAL_LEVEL / tries):
                is_supported[node] = True
                break
    return is_supported


def _are_small(tree: Tree, problem: Problem, leaves: Integers, usual_leaf: int) -> Mask:
    found = tally(tree, problem, leaves, weights_within_classes(problem))
    is_small = found.rows < usual_leaf
    if problem.labels is not None:
        is_small |= found.rows * (1 - found.mean.max(axis=1))[tree.parent] < _FEWEST_EXPECTED
    return np.asarray(is_small)

"""What a search may use: the columns that are linked with the target, and how few rows a leaf may have."""

import math
from collections.abc import Collection, Hashable
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from treegui.base.arrays import Floats
from treegui.base.words import fold
from treegui.learn.evidence import Evidence
from treegui.learn.hashing import varies
from treegui.learn.learners.learner import Task
from treegui.learn.options import Options
from treegui.learn.problem import Problem
from treegui.learn.teaching.screen import screen
from treegui.model.kernels import UNSEEN
from treegui.model.tree import Split, Tree

FEW_ROWS = 30  # Below this, neither a column nor a teacher can be judged.
_MOST_ROWS_TO_SCREEN, _MOST_CELLS_TO_SCREEN = 20_000, 10_000_000  # A larger table is screened on a sample.
_MAJOR_LEVELS, _FEWEST_ROWS = 12, 10  # A category is minor unless it is among so many commonest, with so many rows.
_LEVEL_TO_TELL_APART = 0.01  # Stricter than usual, as a chance grouping of many categories is hard to read.
_FIRST_ROWS = 1000  # Most columns differ within so many, which spares comparing them whole.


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
    """Every feature that varies, once. The `fixed` features are always chosen, and are not pooled."""
    columns = [
        _pooled(problem, place) if can_be_judged(problem) and place not in fixed else column
        for place, column in enumerate(problem.columns)
    ]
    searched = replace(problem, columns=tuple(columns))
    # In the order of their names, so that no random choice depends on their order in the file.
    places = sorted({*_without_copies(searched), *fixed}, key=lambda place: fold(problem.features[place].name))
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


def _without_copies(problem: Problem) -> list[int]:
    """Of features that are the same in every row, the first. Synthetic rows would tell them apart, by chance alone."""
    kept: dict[Hashable, list[int]] = {}
    for place, (feature, column) in enumerate(zip(problem.features, problem.columns, strict=True)):
        likeness = (
            feature.kind,
            feature.ordered,
            problem.directions[place],
            column[problem.rows[:_FIRST_ROWS]].tobytes(),
        )
        alike = kept.setdefault(likeness, [])
        first = problem.columns[alike[0]] if alike else None
        if first is None or not np.array_equal(column[problem.rows], first[problem.rows], equal_nan=True):
            alike.append(place)
    return [place for alike in kept.values() for place in alike]


def leaf_sizes(problem: Problem, options: Options) -> tuple[int, int]:
    """The rows that a leaf usually needs, and the fewest that it may have, which a rare class lowers."""
    if options.min_leaf is not None:
        return options.min_leaf, options.min_leaf
    # Six rows, but fewer in a tiny table, and up to 50 in a large one, where smaller leaves are not worth reading.
    usual = max(min(problem.n_rows // 6, 6), min(problem.n_rows // 400, 50), problem.smallest_private_leaf)
    cases = np.bincount(problem.strata, problem.sizes)
    rarest = cases[cases > 1].min(initial=problem.n_rows)
    return usual, int(min(usual, max(rarest // 3, 2, problem.smallest_private_leaf)))

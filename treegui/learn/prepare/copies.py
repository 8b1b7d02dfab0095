"""Finding copies of a record, which a test must keep on one side, among rows that may merely coincide."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from treegui.base.arrays import Array, Floats, Integers, totals_by
from treegui.learn.prepare.groups import combination_numbers
from treegui.learn.problem import Problem

_LARGEST_SHARE = 0.04  # What fills more of a table than this is a common case, and not one record.
# Matches are put down to chance up to this multiple of those expected, as columns are seldom quite independent,
# and so many standard deviations more.
_SLACK, _DEVIATIONS = 1.25, 4


def groups_of_copies(problem: Problem, columns: Iterable[Floats], hashes: Array) -> Integers | None:
    """A group for each of the problem's places, or None if there are no copies. `hashes` are those of `columns`.

    Rows with the same inputs are copies if they are more than chance would give, and agree on the target too.
    """
    in_order = np.sort(hashes)
    if not problem.counted and (in_order[1:] != in_order[:-1]).all():
        return None
    sizes, total = problem.sizes, problem.n_rows
    pattern = np.unique(hashes, return_inverse=True)[1]
    alike = _sizes_of_own_group(pattern, sizes)
    could_be_copy = (alike > 1) & (alike <= max(_LARGEST_SHARE * total, 2))
    if not could_be_copy.any():
        return None

    pairs = (sizes * (alike - 1)).sum() / 2
    chance_of_a_match = np.prod([_chance_of_a_match(values[problem.rows], sizes) for values in columns])
    pairs_by_chance = total * (total - 1) / 2 * chance_of_a_match
    if pairs <= _SLACK * pairs_by_chance + _DEVIATIONS * np.sqrt(pairs_by_chance):
        return None

    answer = combination_numbers([truth[problem.rows] for truth in problem.truth])
    agreeing = _sizes_of_own_group(combination_numbers([pattern, answer]).astype(int), sizes)
    agreement = np.average((agreeing - 1)[could_be_copy] / (alike - 1)[could_be_copy], weights=sizes[could_be_copy])
    if agreement < (1 + _chance_of_a_match(answer, sizes)) / 2:
        return None
    return np.where(could_be_copy, pattern, len(pattern) + np.arange(len(pattern)))


def _sizes_of_own_group(group: Integers, sizes: Floats) -> Floats:
    return totals_by(group, sizes)[group]


def _chance_of_a_match(values: Array, sizes: Floats) -> float:
    shares = np.bincount(pd.factorize(values, use_na_sentinel=False)[0], sizes) / sizes.sum()
    return float((shares**2).sum())

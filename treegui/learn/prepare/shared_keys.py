"""Rows that took the same columns from another table are tested together, if those could give their outcome away.

A tree can tell one shop from the rest by its size and its age, and then learn each shop's outcome by heart.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegui.base.arrays import Floats, Integers
from treegui.learn.prepare.columns import Columns
from treegui.learn.prepare.holdout import joined
from treegui.learn.prepare.likeness import are_placeholders
from treegui.learn.problem import Problem

_FEWEST_KEYS, _MANY_KEYS = 10, 100
_LEAST_TOLD_APART = 0.1  # The share of the keys that the added columns must tell apart.
# The share of the target's variance that lies between keys. A few keys with many rows each are kinds, which new rows
# will have too, unless each has nearly its own outcome.
_LEAST_AMONG_MANY, _LEAST_AMONG_FEW = 0.02, 0.5


@dataclass(frozen=True, eq=False)
class Grouping:
    names: tuple[str, ...]  # Of the columns that say which group a row is in.
    groups: Integers  # For each of the problem's places.


def with_shared_keys(grouping: Grouping | None, problem: Problem, columns: Columns) -> Grouping | None:
    """Where keys cross, as planes and hours do, they cannot all be kept whole. The one that says most comes first."""
    keys = dict.fromkeys(column.style.key for column in columns.values() if column.style.key)
    truth = problem.truth[0][problem.rows]
    found = [
        risky
        for key in keys
        if all(name in columns for name in key) and (risky := _if_risky(key, problem, columns, truth))
    ]
    if not found:
        return grouping
    best, *others = sorted(filter(None, [grouping, *found]), key=lambda one: -_share_between(one.groups, truth))
    for other in others:
        groups = joined(best.groups, other.groups)
        sizes = np.bincount(pd.factorize(groups)[0])
        if len(sizes) >= _FEWEST_KEYS and sizes.max() <= len(groups) / 4:
            best = Grouping(tuple(dict.fromkeys((*best.names, *other.names))), groups)
    return best


def _if_risky(key: tuple[str, ...], problem: Problem, columns: Columns, truth: Floats) -> Grouping | None:
    frame = pd.DataFrame({name: columns[name].series for name in key}, copy=False).take(problem.rows)
    codes = frame.groupby(list(key), observed=True).ngroup().fillna(-1).to_numpy(np.int64)
    sizes = np.bincount(codes[codes >= 0])
    if len(sizes) < _FEWEST_KEYS or sizes.max() == 1:
        return None
    firsts = problem.rows[np.unique(codes, return_index=True)[1]]
    added = pd.DataFrame({name: one.series.take(firsts) for name, one in columns.items() if one.style.key == key})
    if (~added.duplicated()).sum() < max(_FEWEST_KEYS, _LEAST_TOLD_APART * len(sizes)):
        return None
    is_alone = np.append(are_placeholders(sizes), True)[codes]
    groups = np.where(is_alone, len(sizes) + np.arange(len(codes)), codes)
    are_many = len(sizes) >= min(_MANY_KEYS, 5 * sizes.mean())
    least = _LEAST_AMONG_MANY if are_many else _LEAST_AMONG_FEW
    return Grouping(key, groups) if _share_between(groups, truth) >= least else None


def _share_between(groups: Integers, truth: Floats) -> float:
    """Of the target's variance, beyond what chance would put there."""
    codes = pd.factorize(groups)[0]
    sizes = np.bincount(codes)
    within = ((truth - (np.bincount(codes, truth) / sizes)[codes]) ** 2).sum()
    if len(sizes) == len(truth) or not (whole := truth.var(ddof=1)):
        return 0.0
    return float(1 - within / (len(truth) - len(sizes)) / whole)

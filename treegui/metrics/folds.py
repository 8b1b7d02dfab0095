"""Dividing rows between training and testing. A group's rows always stay together."""

import numpy as np
import pandas as pd

from treegui.base.arrays import Floats, Integers, Mask

_FEWEST_GROUPS_TO_STRATIFY = 30  # Fewer could not be shared out evenly within each class.


def assign_folds(n_rows: int, n_folds: int, strata: Integers, groups: Integers | None, seed: int) -> Integers:
    """Each row's fold. Groups are shuffled and dealt out in turn, a class at a time, so each class is spread evenly."""
    group, strata = _numbered(n_rows, groups, strata)
    order = np.random.default_rng(seed).permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    fold = np.empty(len(order), np.int64)
    fold[order] = np.arange(len(order)) % n_folds
    return fold[group]


def hold_out_first(sizes: Floats, share: float, strata: Integers, groups: Integers | None, seed: int) -> Mask:
    """The first rows of each class, which come shuffled, until they make up `share` of it. Never all of one."""
    group, strata = _numbered(len(sizes), groups, strata)
    if len(strata) < len(sizes):  # Large groups tend to appear early, so they are shuffled again.
        order = np.random.default_rng(seed).permutation(len(strata))
        group, strata = np.argsort(order)[group], strata[order]
    group_sizes = np.bincount(group, sizes)
    # Rounding the running total keeps the whole share exact, whatever is rounded within each class.
    quotas = np.diff(np.floor(np.cumsum(np.bincount(strata, group_sizes)) * share + 0.5), prepend=0)
    held = np.zeros(len(group_sizes), bool)
    for stratum in np.flatnonzero(quotas):
        members = np.flatnonzero(strata == stratum)[:-1]
        held[members] = np.cumsum(group_sizes[members]) - group_sizes[members] / 2 < quotas[stratum]
    if groups is not None and len(held) > 1 and not held.any():
        held[0] = True
    return held[group]


def hold_out_latest(moments: Floats, sizes: Floats, share: float) -> Mask:
    """As near to `share` as can be without parting equal moments. Rows with no date are trained on."""
    distinct, place = np.unique(np.nan_to_num(moments, nan=-np.inf), return_inverse=True)
    if len(distinct) < 2:
        return np.zeros(len(moments), bool)
    later = 1 - np.cumsum(np.bincount(place, sizes)[:-1]) / sizes.sum()
    return np.asarray(place > np.abs(later - share).argmin())


def _numbered(n_rows: int, groups: Integers | None, strata: Integers) -> tuple[Integers, Integers]:
    """Each row's group, numbered as they first appear, and the class of each group's first row."""
    strata = strata.astype(np.int16)
    if groups is None:
        return np.arange(n_rows), strata
    group = pd.factorize(groups)[0]
    first_rows = np.unique(group, return_index=True)[1]
    if len(first_rows) < min(_FEWEST_GROUPS_TO_STRATIFY, n_rows):
        return group, np.zeros(len(first_rows), np.int16)
    return group, strata[first_rows]

"""Synthetic rows: real ones with some cells taken from their neighbours."""

from collections.abc import Sequence

import numpy as np

from treegui.base.arrays import Array, Floats, Integers
from treegui.base.threads import parallel
from treegui.model.features import Feature

_NEIGHBOURS = 8  # With fewer, a row's copies are too alike. With more, they mix rows that are far apart.
_FEWEST_IN_A_LOT = 6  # The nearest of fewer rows would not be near.
_ROWS_AT_ONCE = 128  # Their distances stay in the processor's cache.
_SWAP_CHANCE = 0.5  # For each cell. An even mix is the least like any one real row.
_MOST_DONORS = 2000  # Every row is compared with each of them, so more cost time.
_MOST_LEVELS, _MOST_INDICATORS = 12, 600  # Of one category column, and of all. Each is a coordinate to compare.


def make_rows(
    features: Sequence[Feature], real: Floats, n_synthetic: int, seed: int, threads: int
) -> tuple[Floats, Integers]:
    """`real` has a column for each row, and so has the result. Also which real row each one began as."""
    random = np.random.default_rng(seed)
    n_columns, n_rows = real.shape
    points = coordinates(features, real, n_rows, by_rank=True)
    origins = random.permutation(n_rows)[:n_synthetic]
    neighbours = _neighbours(points, origins, random, threads)
    which = np.arange(n_synthetic) % len(origins)
    begins_as = origins[which]
    synthetic = np.empty((n_columns, n_synthetic))
    for column in range(n_columns):
        donor = neighbours[which, random.integers(neighbours.shape[1], size=n_synthetic)]
        synthetic[column] = real[column, np.where(random.random(n_synthetic) < _SWAP_CHANCE, donor, begins_as)]
    return synthetic, begins_as


def _neighbours(points: Floats, rows: Integers, random: np.random.Generator, threads: int) -> Integers:
    """For each of these rows, the nearest in each of several lots. That is far quicker than finding the nearest few."""
    n_lots = int(np.clip(len(points) // _FEWEST_IN_A_LOT, 1, _NEIGHBOURS))
    lot_size = min(len(points), _MOST_DONORS) // n_lots
    donors = random.permutation(len(points))[: n_lots * lot_size]
    # Whole numbers keep the distances exact, so that neighbours are the same on any number of threads.
    points = np.rint(np.clip(points, -4, 4) * 16).astype(np.float32)
    lengths, others = (points[donors] ** 2).sum(axis=1), np.ascontiguousarray(-2 * points[donors].T)

    def nearest(start: int) -> Integers:
        distances = points[rows[start : start + _ROWS_AT_ONCE]] @ others
        distances += lengths
        return np.asarray(distances.reshape(-1, n_lots, lot_size).argmin(axis=2))

    found = np.concatenate(parallel(nearest, range(0, len(rows), _ROWS_AT_ONCE), threads))
    return donors.reshape(n_lots, lot_size)[np.arange(n_lots), found]


def coordinates(features: Sequence[Feature], block: Floats, n_real: int, by_rank: bool) -> Floats:
    """Rows as points: numbers standardised, and an indicator for each common category and for blanks."""
    parts: list[Array] = []
    most_levels = min(_MOST_LEVELS, _MOST_INDICATORS // len(features))
    for feature, values in zip(features, block, strict=True):
        real = values[:n_real]
        known = np.sort(real[~np.isnan(real)])
        if len(known) < n_real:
            parts.append(np.isnan(values))
        if len(known) and feature.kind == "category" and not feature.ordered:
            levels, times = np.unique(known, return_counts=True)
            parts += [values == level for level in levels[np.argsort(-times, kind="stable")[:most_levels]]]
        elif len(known) and known[0] < known[-1]:
            if by_rank:
                scaled = np.where(
                    np.isnan(values), np.nan, np.searchsorted(known, values) + np.searchsorted(known, values, "right")
                )
            else:
                tail = len(known) // 200
                scaled = np.clip(values, known[tail], known[-1 - tail]) / max(abs(known[0]), abs(known[-1]))
            parts.append(np.nan_to_num((scaled - np.nanmean(scaled[:n_real])) / (np.nanstd(scaled[:n_real]) or 1)))
    return np.array(parts, float).reshape(len(parts), block.shape[1]).T

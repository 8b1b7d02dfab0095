"""Whether codes such as the grades A1 to G5 have an order. Seats and diagnoses look the same, so the rows decide."""

from collections.abc import Iterable

import numpy as np
from scipy.special import chdtrc

from treegui.base.arrays import Floats, Integers
from treegui.learn.prepare.columns import Column
from treegui.learn.problem import Problem
from treegui.table.categories import categories_of

_MOST_CODES = 50  # Exports list all of an ordered column's categories, and more may be people.
_CLEAR_TREND = 3.3  # Standard errors, which chance gives to one column in 1,000. It takes eight codes to reach it.
_DEPARTURE_LEVEL = 0.05  # If it were higher, more true scales would lose their order by chance.


def has_supported_order(column: Column, training: Problem) -> bool:
    """Whether the target rises or falls along the sorted codes, and none departs from that by more than chance.

    A rare code then stays with its neighbours, and does not go wherever its few rows happen to point.
    """
    if column.kind in ("number", "date") or len(training.targets) > 1 or training.targets[0].width > 2:
        return False
    if not _have_digits(column.series.head().dropna()):  # The first rows nearly always settle it.
        return False
    found = categories_of(column.series)
    if len(found.labels) > _MOST_CODES or not _have_digits(found.labels):
        return False
    codes, truth = found.codes[training.rows], training.truth[0][training.rows]
    return _is_monotonic(np.unique(codes[codes >= 0], return_inverse=True)[1], truth[codes >= 0])


def _have_digits(labels: Iterable[object]) -> bool:
    return all(any(map(str.isdigit, str(label))) for label in labels)


def _is_monotonic(codes: Integers, truth: Floats) -> bool:
    sizes = np.bincount(codes)
    means, n_codes = np.bincount(codes, truth) / sizes, len(sizes)
    trend = np.triu(np.sign(means - means[:, None])).sum()  # Kendall's: the pairs that rise, less those that fall.
    if abs(trend) <= _CLEAR_TREND * np.sqrt(n_codes * (n_codes - 1) * (2 * n_codes + 5) / 18):
        return False
    block = _rising_blocks(np.sign(trend) * means, sizes)
    block_sizes = np.bincount(block, sizes)
    fitted = (np.bincount(block[codes], truth) / block_sizes)[block]
    variances = np.bincount(block[codes], (truth - fitted[codes]) ** 2) / block_sizes
    departures = sizes * (means - fitted) ** 2 / np.where(variances > 0, variances, np.inf)[block]
    return bool(n_codes * chdtrc(1, departures.max()) > _DEPARTURE_LEVEL)


def _rising_blocks(means: Floats, sizes: Integers) -> Integers:
    """Isotonic regression: each code's block, after pooling neighbours until the blocks' means never fall."""
    block = np.arange(len(means))
    while (falls := np.diff(np.bincount(block, sizes * means) / np.bincount(block, sizes)) < 0).any():
        block -= block > falls.argmax()
    return block

"""What a column was like in training: enough to notice a new one that is unlike it, too rough to reveal a row."""

import math
from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Floats

Bounds = tuple[float, float]

_SAMPLE = 5000  # Values enough to place a percentile within one round step.
_TYPICAL_PERCENTILES = (10, 90)  # Wider ends would follow the outliers.
_MOST_RANKED = 50  # Categories. No card has room to name more.
_TINY, _HUGE = 1e-300, 1e300  # Beyond these, the next round number may not be a float.


@dataclass(frozen=True)
class Profile:
    """Bounds are rounded outward: numbers to 1, 2 or 5 times a power of ten, and dates to the start of a month."""

    bounds: Bounds | None = None  # Every number or date lay within these.
    typical: Bounds | None = None  # Most numbers were of this size, leaving aside zeros and signs.
    sparse: bool = False  # Most cells were blank.
    zero_or_one: bool = False  # There was no other number, so the column may stand for no and yes.
    commonest: tuple[int, ...] = ()  # The places of the commonest categories, commonest first.


def profile_of(kind: str, values: Floats) -> Profile:
    """From the encoded values of the training rows."""
    is_blank = np.isnan(values)
    known = values[~is_blank] if is_blank.any() else values
    sparse = 2 * len(known) < len(values)
    if kind == "category":
        counts = np.bincount(known[known >= 0].astype(int))
        return Profile(sparse=sparse, commonest=tuple(np.argsort(-counts, kind="stable")[:_MOST_RANKED].tolist()))
    if not len(known):
        return Profile(sparse=sparse)
    low, high = float(known.min()), float(known.max())
    if kind == "date":
        return Profile(bounds=(_month_start(low - 1, later=0), _month_start(high, later=1)), sparse=sparse)
    sizes = sizes_of(known)
    return Profile(
        bounds=_rounded_outward(low, high),
        typical=_rounded_outward(*np.percentile(sizes, _TYPICAL_PERCENTILES)) if len(sizes) else None,
        sparse=sparse,
        zero_or_one=(low, high) == (0, 1) and bool(((known == 0) | (known == 1)).all()),
    )


def sizes_of(values: Floats) -> Floats:
    """An even sample of the absolute values. Zeros are left out, as they are the same on every scale."""
    sample = np.abs(values[:: max(len(values) // _SAMPLE, 1)])
    return sample[np.isfinite(sample) & (sample > 0)]


def _rounded_outward(low: float, high: float) -> Bounds | None:
    if any(end != 0 and not _TINY < abs(end) < _HUGE for end in (low, high)):
        return None
    below = max((step for step in _round_numbers_near(low) if step < low), default=0.0)
    above = min((step for step in _round_numbers_near(high) if step > high), default=0.0)
    return below, above


def _round_numbers_near(value: float) -> list[float]:
    if value == 0:
        return []
    power = math.floor(math.log10(abs(value)))
    sizes = [float(f"{digit}e{exponent}") for exponent in (power - 1, power, power + 1) for digit in (1, 2, 5)]
    return [math.copysign(size, value) for size in sizes]


def _month_start(seconds: float, later: int) -> float:
    month = np.datetime64(math.floor(seconds), "s").astype("datetime64[M]") + np.timedelta64(later, "M")
    return float(month.astype("datetime64[s]").astype(np.int64))

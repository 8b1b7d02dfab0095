"""Whether new numbers are on the scale that a column had in training."""

from decimal import Decimal

import numpy as np
import pandas as pd

from treegui.base.arrays import Floats
from treegui.model.features import Feature
from treegui.model.profile import Bounds, sizes_of

# A change of unit is a factor of 100 or more. The rounded range of typical sizes takes up some of that.
FAR = 5
_LARGEST_FRACTION = 2  # Percentages that are often above this were written as 12, and not as 0.12.


def percent_shift(feature: Feature, values: Floats, unit: str | None) -> int:
    """The power of ten that turns 12 into 12% (-2) or 12% into 12 (2), where that is what was meant; or else 0.

    It is, when just one side has percent signs, the values do not fit as they are, and they do fit once shifted.
    """
    if {feature.unit, unit} != {"%", None}:
        return 0
    profile, sizes = feature.profile, sizes_of(values)
    if not (profile and profile.typical and profile.bounds and len(sizes)):
        return 0
    middle, large = np.percentile(sizes, (50, 90)).tolist()
    times_off = _times_off(middle, profile.typical)
    if unit == "%":
        was_in_points = profile.typical[1] > _LARGEST_FRACTION
        if was_in_points or (times_off > FAR and _times_off(middle * 100, profile.typical) <= FAR):
            return 2
    else:
        are_too_large = times_off > FAR or large > max(map(abs, profile.bounds))
        if are_too_large and _times_off(middle / 100, profile.typical) <= min(times_off, FAR):
            return -2
    return 0


def shifted(values: Floats, power: int) -> Floats:
    """Moving the decimal point gives exactly the number that was meant. Multiplying may just miss a threshold."""
    codes, distinct = pd.factorize(values)
    moved = [float(Decimal(repr(value)).scaleb(power)) for value in distinct.tolist()]
    return np.array([*moved, np.nan])[codes]


def are_off_scale(typical: Bounds, sizes: Floats) -> bool:
    """Whether nearly all the sizes lie to one side of the typical ones, and the middle one far to that side."""
    small, middle, large = np.percentile(sizes, (10, 50, 90)).tolist()
    low, high = typical
    return (small > high or large < low) and _times_off(middle, typical) > FAR


def plausible(bounds: Bounds) -> Bounds:
    """The least and the greatest number that are not far outside the bounds of training."""
    low, high = bounds
    greatest = FAR * max(abs(low), abs(high))
    return low / FAR if low > 0 else -greatest, greatest


def _times_off(size: float, typical: Bounds) -> float:
    """How many times too large or too small a size is; 1 if it is neither."""
    low, high = typical
    return max(size / high, low / size, 1.0)

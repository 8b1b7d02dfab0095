"""Single-precision numbers as the decimals that they stand for. Merely widened, 0.7 would be 0.699999988."""

import numpy as np
import pyarrow as pa

from treegui.base.arrays import Array, Floats

_BLOCK = 1 << 14  # Values, which stay in the processor's cache.
_FRACTION_BITS, _EXPONENT_BIAS, _MOST_EXACT_POWER = 23, 127, 22
# For each binary exponent: the most decimals at which at most one decimal rounds to a given single.
_DECIMALS = np.floor((_FRACTION_BITS + _EXPONENT_BIAS - np.arange(256)) * np.log10(2)).astype(int)
_SCALES = np.array([float(10**places) if 0 <= places < _MOST_EXACT_POWER else np.nan for places in _DECIMALS.tolist()])
_SCALES[0] = 1  # For zeros.


def widened(values: Array) -> Floats:
    """Floats of any size as doubles. A narrower one becomes the shortest decimal that rounds to it."""
    if values.dtype == np.float16:
        distinct, places = np.unique(values, return_inverse=True)
        return distinct.astype(str).astype(float)[places]
    if values.dtype != np.float32:
        return values.astype(float, copy=False)
    doubles = np.empty(len(values))
    for start in range(0, len(values), _BLOCK):
        doubles[start : start + _BLOCK] = _shortest(values[start : start + _BLOCK])
    return doubles


def _shortest(singles: Array) -> Floats:
    """If no decimal on the coarse grid rounds to a single, the nearest on the next does. Text is far slower."""
    scales = _SCALES.take((singles.view(np.uint32) >> _FRACTION_BITS).astype(np.uint8))
    coarse, fine = (np.rint(singles * scale) / scale for scale in (scales, scales * 10))
    doubles = np.where(coarse.astype(np.float32) == singles, coarse, fine)
    if len(missed := np.flatnonzero((doubles.astype(np.float32) != singles) & ~np.isnan(singles))):  # Huge or tiny.
        doubles[missed] = pa.array(singles[missed]).cast(pa.string()).cast(pa.float64()).to_numpy()
    return doubles

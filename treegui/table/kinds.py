"""What a typed column is, and whether a tree should use it."""

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from treegui.base.arrays import Array, Floats
from treegui.base.errors import TreeguiError
from treegui.table.choices import Kind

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


_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")
_DATES = ("date", "datetime", "datetime64")


def with_text_names(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its columns named by distinct strings, and with text for any cells that hold lists."""
    if not isinstance(frame, pd.DataFrame):
        raise TreeguiError(f"Expected a pandas DataFrame, not a {type(frame).__name__}.")
    given = frame.columns.tolist()
    names = [str(name) for name in given]
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise TreeguiError(f"Two columns are named {repeated!r}. Give each its own name.")
    return _with_lists_as_text(frame if names == given else frame.set_axis(names, axis="columns"))


def _with_lists_as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Cells that hold a list, a set or a dictionary cannot be compared or counted as they are."""
    for name in (name for name, dtype in frame.dtypes.items() if types.is_object_dtype(dtype)):
        if types.infer_dtype(frame[name]) in ("mixed", "mixed-integer") and not all(
            map(types.is_hashable, frame[name])
        ):
            frame = frame.copy(deep=False)
            frame[name] = frame[name].map(lambda cell: cell if types.is_hashable(cell) else str(cell))
    return frame


def kind_of(column: pd.Series) -> Kind:
    """`text` is any words that are not stored as categories; a tree may still treat them as such."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype) or types.is_bool_dtype(dtype):
        return "category"
    if types.is_numeric_dtype(dtype) or types.is_timedelta64_dtype(dtype):
        return "number"
    if types.is_datetime64_any_dtype(dtype) or isinstance(dtype, pd.PeriodDtype):
        return "date"
    held = types.infer_dtype(column, skipna=True)
    if held in _NUMBERS:
        return "number"
    if held in _DATES:
        return "date"
    return "category" if held == "boolean" else "text"


def narrow_type(dtype: object) -> type | None:
    """NumPy's type for floats of less than double precision, whether it, pandas or Arrow holds them."""
    held = getattr(dtype, "numpy_dtype", dtype)
    return next((narrow for narrow in (np.float32, np.float16) if held == narrow), None)


def as_floats(column: pd.Series) -> Floats:
    """A column of numbers or dates, with NaN for blanks. Dates are seconds since 1970, in UTC if they have a zone."""
    if column.dtype == np.float64:
        return column.to_numpy()
    if types.is_timedelta64_dtype(column.dtype):
        return column.dt.total_seconds().to_numpy(float)
    if narrow := narrow_type(column.dtype):
        return widened(column.to_numpy(narrow, na_value=np.nan))
    if kind_of(column) != "date":
        return column.to_numpy(float, na_value=np.nan)
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    moments = pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
    return np.where(np.isnat(moments), np.nan, moments.view(np.int64) / 1e6)


def date_text(seconds: float) -> str:
    """A moment in ISO form, without the parts that are zero."""
    text = str(np.datetime64(round(seconds * 1e6), "us")).replace("T", " ")
    return text.removesuffix(".000000").removesuffix(" 00:00:00")

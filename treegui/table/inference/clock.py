"""Durations and times of day: 1:30:00, 2 days 04:00:00, 09:15 and 9:15 PM."""

import re
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treegui.base.arrays import Array, Floats
from treegui.table.cells import Cells, any_match
from treegui.table.inference.reading import Distinct, Reading, could_be
from treegui.table.units import DURATION, SECONDS_IN_A_DAY, TIME_OF_DAY

_CLOCK = re.compile(
    r"(?:(?P<days>-?\d{1,6}) days?,? \+?|(?P<minus>-))?(?:(?P<korean>오전|오후) ?)?"
    r"(?P<hours>\d{1,7}):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?(?: ?(?P<half>[ap])\.?m\.?)?",
    re.IGNORECASE,
)
_CLOCK_LOOK = r"^(-?\d+ days?,? \+?|-|오. ?)?\d+:\d\d"


def clock_seconds(text: str) -> float:
    """NaN if the text is no such thing. Two parts are hours and minutes, as a spreadsheet takes them."""
    match = _CLOCK.fullmatch(text.strip())
    if match is None:
        return np.nan
    hours = int(match["hours"])
    if half := match["half"] or match["korean"]:
        hours %= 12
        if half.lower() in ("p", "오후"):
            hours += 12
    whole = int(match["days"] or 0) * SECONDS_IN_A_DAY + hours * 3600 + int(match["minutes"]) * 60
    seconds = float(whole + Decimal((match["seconds"] or "0").replace(",", ".")))
    return -seconds if match["minus"] else seconds


def as_timedeltas(seconds: Floats) -> Array:
    return np.rint(seconds * 1e6).astype("timedelta64[us]")


def read_clock(cells: Cells, coerce: bool = False) -> Reading | None:
    """The column as lengths of time, or None. With `coerce`, it is enough that no more are plain numbers."""
    is_plausible = pc.any(pc.match_substring(cells.sample, ":")).as_py()
    if not is_plausible or not (coerce or could_be(cells, _CLOCK_LOOK)):
        return None
    distinct = Distinct.of(cells)
    seconds = np.array([clock_seconds(text) for text in distinct.text.to_pylist()])
    readable = ~np.isnan(seconds)
    outnumber_numbers = distinct.counts[readable].sum() > distinct.counts[distinct.matching(r"^[^:]*\d[^:]*$")].sum()
    if not (distinct.mostly(readable) or (coerce and outnumber_numbers)):
        return None
    unit = DURATION if cells.unit == DURATION else _unit(distinct.text.filter(readable), seconds[readable])
    values = as_timedeltas(seconds)[distinct.codes]
    return Reading("number", lambda mark: values, filled=distinct.filled[distinct.codes], unit=unit)


def _unit(text: pa.Array, seconds: Floats) -> str:
    """Times of day lie within a day. Those with seconds are written 09:15:00 or 9:15:00 AM, and not 0:15:00."""
    is_elapsed = any_match(text, r"day|^0:\d\d:\d\d([.,]\d+)?$")
    return DURATION if is_elapsed or seconds.min() < 0 or seconds.max() > SECONDS_IN_A_DAY else TIME_OF_DAY

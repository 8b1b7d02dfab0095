"""Units and time zones in plain terms, for languages that have no patterns and know no zones."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

SUMMER_TIME = 3600  # Seconds. An offset this near to a fixed zone's is its summer or winter time, and is not converted.
_YEARS = ("1970", "2060")  # Before and after these, the nearest offset holds.


def unit_endings(unit: str) -> list[str]:
    """What to take off the end of a cell, in turn, to leave its number: year, years and years. are one unit."""
    stem = unit.removesuffix(".")
    return [".", "s", stem[:-1] if stem[-1] in "sS" else stem] if len(stem) > 2 else [".", stem]


@dataclass(frozen=True)
class Offsets:
    seconds: tuple[int, ...]  # By which the zone's clock is ahead of UTC: at first, and after each change.
    changes: tuple[int, ...]  # In seconds since 1970, in UTC.
    is_fixed: bool  # Whether the zone is known only by its offset.


@cache
def offsets_of(zone: str) -> Offsets:
    moments = pd.date_range(*_YEARS, freq="30min", unit="s")  # Clocks change on the hour or the half hour.
    seconds = (moments.tz_localize("UTC").tz_convert(zone).tz_localize(None) - moments).total_seconds().astype(int)
    changes = np.flatnonzero(np.diff(seconds)) + 1
    return Offsets(
        seconds=tuple(seconds[[0, *changes]].tolist()),
        changes=tuple(moments[changes].astype("int64").tolist()),
        is_fixed=zone.startswith(("+", "-")),
    )

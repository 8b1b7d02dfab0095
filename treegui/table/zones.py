"""Time zones. A table holds each time as the clock of its place showed it, and a column's style has the offsets.

A zone is "UTC", a fixed offset such as "-08:00", or a name such as "America/Los_Angeles".
"""

import base64
import zlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegui.base.arrays import Array, Integers, Mask
from treegui.table.notation import ColumnStyle

UTC = "UTC"
MOMENT = np.dtype("datetime64[us]")
NO_OFFSET = -(2**15)  # For a time that bears none among others that do. It stands as it is, in any zone.
_MINUTE = np.timedelta64(1, "m")
_SUMMER_TIME = 60  # Minutes.
# A place for each of the rules of summer time under which many people live. A file gives only its offsets.
_PLACES = (
    "America/Anchorage", "America/Los_Angeles", "America/Denver", "America/Chicago", "America/New_York",
    "America/Halifax", "America/St_Johns", "America/Santiago", "Europe/London", "Europe/Berlin", "Europe/Athens",
    "Africa/Cairo", "Asia/Jerusalem", "Australia/Adelaide", "Australia/Sydney", "Pacific/Auckland",
)  # fmt: skip


@dataclass(frozen=True)
class Stamps:
    """Times on their own clocks, with the minutes by which each clock is ahead of UTC."""

    clock: Array
    offsets: Integers
    place: str | None = None  # The name of their zone, if the source gives it.

    @classmethod
    def of(cls, column: pd.Series) -> "Stamps":
        """Of a column whose type has a time zone."""
        clock, utc = (moments.to_numpy(MOMENT) for moments in (column.dt.tz_localize(None), column.dt.tz_convert(None)))
        place = getattr(column.dt.tz, "key", None) or getattr(column.dt.tz, "zone", None)  # In zoneinfo and pytz.
        return cls(clock, np.nan_to_num((clock - utc) / _MINUTE).astype(int), place)

    @classmethod
    def unpacked(cls, clock: Array, packed: str) -> "Stamps":
        starts, offsets = np.frombuffer(zlib.decompress(base64.b64decode(packed)), "<i8").reshape(2, -1)
        run = np.searchsorted(starts, clock.view(np.int64), side="right") - 1
        return cls(clock, offsets[run.clip(0)])

    def style(self, notation: str | None = None) -> ColumnStyle:
        known = ~np.isnat(self.clock)
        if not (stamped := known & (self.offsets != NO_OFFSET)).any():
            return ColumnStyle(notation)
        zone = self.place or self._of_rows(stamped)._zone()
        return ColumnStyle(notation, zone=zone, offsets=self._of_rows(known)._packed())

    def _of_rows(self, rows: Mask | slice) -> "Stamps":
        return Stamps(self.clock[rows], self.offsets[rows])

    def _packed(self) -> str:
        """Each time at which the offset changes, and the new offset. These suit any selection of the rows."""
        clock, offsets = self.clock.view(np.int64), self.offsets
        order = np.argsort(clock) if offsets.min() < offsets.max() else np.zeros(1, int)
        starts = order[np.append(True, np.diff(offsets[order]) != 0)]
        runs = np.array([clock[starts], offsets[starts]], "<i8")
        return base64.b64encode(zlib.compress(runs.tobytes(), 1)).decode()

    def _zone(self) -> str | None:
        """The one that all the times are in. None if they are from several places."""
        low, high = int(self.offsets.min()), int(self.offsets.max())
        if low == high:
            return f"{'-' if low < 0 else '+'}{abs(low) // 60:02}:{abs(low) % 60:02}" if low else UTC
        if high - low > _SUMMER_TIME:
            return None
        first = self._of_rows(slice(1))
        return next((place for place in _PLACES if first._are_in(place) and self._are_in(place)), None)

    def _are_in(self, zone: str) -> bool:
        return bool((self._converted(zone) == self.clock).all())

    def in_zone(self, zone: str) -> Array:
        """On that zone's clock. An offset within an hour of a fixed one is its summer or winter time, and stands."""
        converted = np.where(self.offsets == NO_OFFSET, self.clock, self._converted(zone))
        if not zone.startswith(("+", "-")):
            return converted
        is_own = (self.offsets != 0) & (abs(converted - self.clock) <= _SUMMER_TIME * _MINUTE)
        return np.where(is_own, self.clock, converted)

    def _converted(self, zone: str) -> Array:
        utc = pd.DatetimeIndex(self.clock - self.offsets * _MINUTE, tz=UTC)
        return np.asarray(utc.tz_convert(zone).tz_localize(None), MOMENT)

"""How a column was typed in its file. A model keeps this, to read the next file in the same way."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import pandas as pd

from treegui.table.categories import Spellings
from treegui.table.units import CLOCK_UNITS, DURATION

_KEY = "treegui"


@dataclass(frozen=True)
class ColumnStyle:
    notation: str | None = None  # A number's decimal mark, or a date's order of day and month.
    spellings: Spellings = field(default_factory=dict)
    unit: str | None = None  # See `units.py`.
    codes: tuple[float, ...] = ()  # The codes for missing. They are blank in the column: see `blanked.py`.
    kept_codes: tuple[float, ...] = ()  # Those that the user wants as numbers after all.
    code_labels: tuple[tuple[float, str], ...] = ()  # Those that the file itself labels, such as -9 "Refused".
    row_tags: str | None = None  # Of categories: which rows had which code, packed. See `blanked.py`.
    value_labels: tuple[tuple[float, str], ...] = ()  # Of categories held as numbers, or a cap such as "99 or more".
    zone: str | None = None  # The time zone of times with an offset, if they share one. See `zones.py`.
    offsets: str | None = None  # Those offsets, packed.
    blank_words: tuple[str, ...] = ()  # Cells such as NA among amounts with a unit. See `blanked.py`.
    counted: str | None = None  # What a number counts, if the file holds dates as numbers. See `stored_numbers.py`.
    are_months: bool = False  # Whether its dates name no day, as in 2025-03. Each is held as its month's first.
    is_quotient: bool = False  # Whether it was worked out by dividing, as an average is, and so is shown rounded.
    label: str | None = None  # The file's readable name for it: a variable label, or what a survey asked.
    former_names: tuple[str, ...] = ()  # What earlier releases may have called it, where they misread the header.
    is_weight: bool = False  # Whether the file weights its rows by it.
    names_source: bool = False  # Whether it says which of several stacked tables each row is from.
    from_table: str | None = None  # The other table in which it was looked up, or from which it was summarised,
    key: tuple[str, ...] = ()  # and the columns of this one on which the two matched.
    notes: tuple[str, ...] = ()  # What was assumed or left blank in reading it.

    def __post_init__(self) -> None:  # JSON gives lists.
        for name in ("codes", "kept_codes", "blank_words", "former_names", "key", "notes"):
            object.__setattr__(self, name, tuple(getattr(self, name)))
        for name in ("code_labels", "value_labels"):
            object.__setattr__(self, name, tuple(map(tuple, getattr(self, name))))

    def stated(self) -> dict[str, Any]:
        """The fields that are set."""
        return {name: value for name, value in vars(self).items() if value}

    @property
    def has_codes(self) -> bool:
        return bool(self.codes or self.kept_codes)


def attach_styles(frame: pd.DataFrame, styles: Mapping[str, ColumnStyle]) -> None:
    # One string: pandas deep-copies `attrs` at every step, and writes them to Parquet as JSON.
    frame.attrs[_KEY] = json.dumps({name: fields for name, style in styles.items() if (fields := style.stated())})


def styles_of(frame: pd.DataFrame) -> dict[str, ColumnStyle]:
    styles = dict(_parsed(frame.attrs.get(_KEY, "{}")))
    for name, dtype in frame.dtypes.items():
        if dtype.kind == "m":
            styles[str(name)] = _of_timedeltas(styles.get(str(name), ColumnStyle()))
    return styles


def style_of(column: pd.Series) -> ColumnStyle:
    """The style of a column that was taken from a table."""
    style = _parsed(column.attrs.get(_KEY, "{}")).get(str(column.name), ColumnStyle())
    return _of_timedeltas(style) if column.dtype.kind == "m" else style


def source_column(frame: pd.DataFrame) -> str | None:
    """The one that says which of several stacked tables each row is from."""
    return next((name for name, style in styles_of(frame).items() if style.names_source and name in frame), None)


def unit_of(column: pd.Series) -> str | None:
    """The unit of a column that was taken from a table, for `show_value` and `read_value`."""
    return style_of(column).unit


def _of_timedeltas(style: ColumnStyle) -> ColumnStyle:
    """Timedeltas are durations, unless they were read as times of day."""
    return style if style.unit in CLOCK_UNITS else replace(style, unit=DURATION)


@lru_cache(maxsize=4)
def _parsed(stored: str) -> Mapping[str, ColumnStyle]:
    return {name: ColumnStyle(**fields) for name, fields in json.loads(stored).items()}

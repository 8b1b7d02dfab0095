"""Each column at a glance."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from treegui.base.arrays import Floats
from treegui.base.words import count
from treegui.table.choices import Kind
from treegui.table.kinds import as_floats, date_text, kind_of
from treegui.table.notation import unit_of
from treegui.table.units import CLOCK_UNITS, show_roughly

BARS = 16  # As many as a column's header has room for.


@dataclass(frozen=True)
class ColumnSummary:
    """`bars` is a small histogram, and `extent` says in words what it spans."""

    name: str
    kind: Kind
    blanks: int
    bars: tuple[int, ...]
    extent: str
    ordered: bool = False
    unit: str | None = None

    @property
    def kind_name(self) -> str:
        if self.unit in CLOCK_UNITS:
            return self.unit
        return "ordered" if self.ordered else self.kind


def summarise(column: pd.Series) -> ColumnSummary:
    kind = kind_of(column)
    ordered = bool(getattr(column.dtype, "ordered", False))
    bars, extent = [], ""
    if kind == "category":
        counts = column.value_counts(sort=not ordered)
        bars = counts.iloc[:BARS].tolist()
        extent = count(len(counts), "category", "categories")
        if ordered and len(counts):
            extent = f"{extent}, from {counts.index[0]} to {counts.index[-1]}"
    elif kind != "text":
        values = as_floats(column)
        known = values[np.isfinite(values)]
        if len(known):
            spell = date_text if kind == "date" else partial(show_roughly, unit=unit_of(column))
            bars = _histogram(known)
            extent = f"{spell(float(known.min()))} to {spell(float(known.max()))}"
    return ColumnSummary(
        str(column.name),
        kind,
        blanks=int(column.isna().sum()),
        bars=tuple(bars),
        extent=extent,
        ordered=ordered,
        unit=unit_of(column),
    )


def _histogram(values: Floats) -> list[int]:
    low, high = float(values.min()), float(values.max())
    if 0 < high - low < 10 * BARS and (values == np.floor(values)).all():
        numbers_in_a_bar = int(high - low) // BARS + 1  # The same in each, or the bars would be jagged.
        return np.bincount((values - low).astype(int) // numbers_in_a_bar).tolist()
    places = (values / 2 - low / 2) / ((high / 2 - low / 2) or 1)  # Halved, so that no span overflows.
    return np.bincount(np.minimum((places * BARS).astype(int), BARS - 1)).tolist()

"""Each column at a glance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegui.base.words import column_figure, count
from treegui.table.choices import Kind
from treegui.table.kinds import as_floats, date_text, kind_of

_BARS = 16


@dataclass(frozen=True)
class ColumnSummary:
    """`bars` is a small histogram, and `extent` says in words what it spans."""

    name: str
    kind: Kind
    blanks: int
    bars: tuple[int, ...]
    extent: str


def summarise(column: pd.Series) -> ColumnSummary:
    kind = kind_of(column)
    bars, extent = [], ""
    if kind == "category":
        times = column.value_counts(sort=not getattr(column.dtype, "ordered", False))
        bars, extent = times.iloc[:_BARS].tolist(), count(len(times), "category", "categories")
    elif kind != "text" and len(known := (values := as_floats(column))[np.isfinite(values)]):
        low, high = float(known.min()), float(known.max())
        places = (known / 2 - low / 2) / ((high / 2 - low / 2) or 1)  # Halved, so that no span overflows.
        if 0 < high - low < 10 * _BARS and (known == np.floor(known)).all():  # Each bar gets as many whole numbers.
            bars = np.bincount((known - low).astype(int) // (int(high - low) // _BARS + 1)).tolist()
        else:
            bars = np.bincount(np.minimum((places * _BARS).astype(int), _BARS - 1)).tolist()
        spell = date_text if kind == "date" else column_figure
        extent = f"{spell(low)} to {spell(high)}"
    return ColumnSummary(str(column.name), kind, int(column.isna().sum()), tuple(bars), extent)

"""A column of new rows, as a model's own table would have held it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from treegui.table.blanked import codes_restored
from treegui.table.categories import Label
from treegui.table.choices import Kind
from treegui.table.inference.scales import is_non_answer
from treegui.table.kinds import as_floats
from treegui.table.notation import ColumnStyle, style_of
from treegui.table.zones import MOMENT, Stamps


def as_trained(
    column: pd.Series, kind: Kind, codes: Sequence[float] | None, zone: str | None, levels: Sequence[Label] = ()
) -> pd.Series:
    """With the model's `codes` blank and no others, and its times on the clock of `zone`, or on their own if None.

    `codes` is None for a model that was saved before columns had any. Words are left as they are: call this again
    once they are read as numbers or dates. To call it twice does no harm.
    """
    style = style_of(column)
    if column.dtype.kind in "iuf" and (codes or style.codes or style.code_labels):
        return _like(column, _with_blank(as_floats(column), codes, style))
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        stamps = Stamps.of(column)
        return _like(column, stamps.in_zone(zone) if zone else stamps.clock)
    if column.dtype.kind == "M" and style.offsets and zone not in (None, style.zone):
        return _like(column, Stamps.unpacked(column.to_numpy(MOMENT), style.offsets).in_zone(str(zone)))
    return column


def _with_blank(values: np.ndarray, codes: Sequence[float] | None, style: ColumnStyle) -> np.ndarray:
    if codes is None:  # Only those with a label such as "Refused" were blank then.
        codes = [code for code, label in style.code_labels if is_non_answer(label)]
    values = codes_restored(values, style.codes)
    return np.where(np.isin(values, codes), np.nan, values)


def _like(column: pd.Series, values: np.ndarray) -> pd.Series:
    """It has no style, since that no longer describes it."""
    return pd.Series(values, index=column.index, name=column.name, copy=False)

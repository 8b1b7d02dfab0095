"""A column of new rows, as a model's own table would have held it."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from treegui.base.arrays import Array, Floats
from treegui.base.words import fold
from treegui.table.blanked import WORDS_FROM, codes_restored, labels_of, labels_restored, tags_of, without_labels
from treegui.table.categories import Label, label_text
from treegui.table.choices import Kind, Question
from treegui.table.inference.frames import as_kind
from treegui.table.inference.scales import NON_ANSWER
from treegui.table.kinds import as_floats, kind_of
from treegui.table.notation import ColumnStyle, style_of
from treegui.table.respelling import ungarbled
from treegui.table.stored_numbers import stored_numbers
from treegui.table.units import is_measure
from treegui.table.zones import MOMENT, Stamps


def as_trained(
    column: pd.Series, kind: Kind, codes: Sequence[float] | None, zone: str | None, levels: Sequence[Label] = ()
) -> pd.Series:
    """With the model's `codes` blank and no others, and its times on the clock of `zone`, or on their own if None.

    `codes` is None for a model that was saved before columns had any. Words are left as they are: call this again
    once they are read as numbers or dates. To call it twice does no harm.
    """
    column, style = labels_restored(column, style_of(column))
    if kind == "number" and (style.counted or style.value_labels) and kind_of(column) != "number":
        column = _with_values(column, stored_numbers(column, style))
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = without_labels(column, labels_of(codes, style)) if codes and style.value_labels else column
        return _with_known_names(column, style, levels, may_be_garbled=codes is None)
    if column.dtype.kind in "iuf" and (codes or style.codes or style.code_labels):
        column = _with_values(column, _with_blank(as_floats(column), codes, style, levels))
    if kind == "category" and (column.dtype.kind == "M" or is_measure(style.unit) or style.code_labels):
        return _as_levels(column, style, levels)
    if column.dtype.kind != "M":
        return column
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        stamps = Stamps.of(column)
        return _with_values(column, stamps.in_zone(zone) if zone else stamps.clock)
    if style.offsets and zone and zone != style.zone:
        return _with_values(column, Stamps.unpacked(column.to_numpy(MOMENT), style.offsets).in_zone(zone))
    return column


def _with_blank(
    values: Floats, codes: Sequence[float] | None, style: ColumnStyle, levels: Sequence[Label] = ()
) -> Floats:
    if codes is None:  # Only those with a label such as "Refused" were blank then.
        codes = [code for code, label in style.code_labels if NON_ANSWER.fullmatch(fold(label)) and label not in levels]
    values = codes_restored(values, style.codes)
    return np.where(np.isin(values, codes), np.nan, values)


def _with_known_names(
    column: pd.Series, style: ColumnStyle, levels: Sequence[Label], *, may_be_garbled: bool
) -> pd.Series:
    """A labelled number goes by its label or by itself, whichever the model knows."""
    known, found = set(levels), set(column.cat.categories.tolist())
    labelled = (*style.code_labels, *style.value_labels)
    names = {label_text(code): label for code, label in labelled if label in known}
    names |= {label: label_text(code) for code, label in labelled if code in known}
    if may_be_garbled:
        absent, unseen = (sorted(map(str, labels)) for labels in (known - found, found - known))
        names |= {word: garbled for garbled, word in ungarbled(absent, unseen).items()}
    names = {old: new for old, new in names.items() if old in found and old not in known}
    return _with_values(column, column.map(lambda name: names.get(name, name)).to_numpy(object)) if names else column


def _as_levels(column: pd.Series, style: ColumnStyle, levels: Sequence[Label]) -> pd.Series:
    """For a model that holds cells such as "39.1 mm" as categories: those that would be read as these values."""
    words = [level for level in levels if isinstance(level, str)]
    names = {code: label for code, label in style.code_labels if label in words}
    with suppress(Question):
        read = as_kind(pd.Series(words, dtype=object, name=column.name), kind_of(column), style.notation, style.unit)
        names = dict(zip(as_floats(read).tolist(), words, strict=True)) | names if words else names
    values = as_floats(column)
    cells = pd.Series(values).map({value: name for value, name in names.items() if not np.isnan(value)})
    spelt = np.where(cells.isna(), column.to_numpy(object), cells.to_numpy(object))
    for tag, word in enumerate(style.blank_words, WORDS_FROM):
        spelt[tags_of(values) == tag] = word
    return _with_values(column, spelt)


def _with_values(column: pd.Series, values: Array) -> pd.Series:
    """The column with other values. It has no style, since that would no longer describe it."""
    return pd.Series(values, index=column.index, name=column.name, copy=False)

"""Codes for missing among a statistics file's categories, such as "-9. Refused" on a scale.

A blank among categories cannot say which code it was, as one among numbers does. So the column's style keeps a tag for
each of the file's rows: 0 if it is filled, 1 if it was always blank, and from 2 the place of its code.
"""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from treegui.base.arrays import Integers
from treegui.table.categories import label_text
from treegui.table.notation import ColumnStyle

_FIRST_CODE = 2


def labels_of(codes: Sequence[float], style: ColumnStyle) -> list[str]:
    """The category that each code is."""
    labels = dict(style.value_labels)
    return [labels.get(code, "").strip() or label_text(code) for code in codes]


def without_labels(column: pd.Series, labels: Sequence[str]) -> pd.Series:
    return column.cat.remove_categories(column.cat.categories.intersection(list(labels)).tolist())


def labels_blanked(column: pd.Series, style: ColumnStyle) -> tuple[pd.Series, ColumnStyle]:
    """The labels become spellings of a blank, so that a model and its exports take them for one."""
    labels, tags = labels_of(style.codes, style), column.isna().to_numpy(np.uint8)
    for tag, label in enumerate(labels, _FIRST_CODE):
        tags = np.where((column == label).to_numpy(), np.uint8(tag), tags)
    spellings = {**style.spellings, "": [*style.spellings.get("", ()), *labels]}
    packed = b64encode(zlib.compress(tags.tobytes())).decode()
    return without_labels(column, labels), replace(style, spellings=spellings, row_tags=packed)


def labels_restored(column: pd.Series, style: ColumnStyle) -> tuple[pd.Series, ColumnStyle]:
    """Undoes `labels_blanked`. The labels come last."""
    if not style.row_tags or not isinstance(column.dtype, pd.CategoricalDtype):
        return column, style
    labels, tags = labels_of(style.codes, style), _tags_of_rows(column, style.row_tags)
    column = column.cat.add_categories([label for label in dict.fromkeys(labels) if label not in column.cat.categories])
    for tag, label in enumerate(labels, _FIRST_CODE):
        column = column.mask(tags == tag, label)
    blanks = [word for word in style.spellings.get("", ()) if word not in labels]
    spellings = {label: words for label, words in {**style.spellings, "": blanks}.items() if words}
    return column, replace(style, spellings=spellings, row_tags=None)


def _tags_of_rows(column: pd.Series, packed: str) -> Integers:
    """By its index. If that no longer counts the file's rows, a blank is known only where all were alike."""
    tags, is_blank = np.frombuffer(zlib.decompress(b64decode(packed)), np.uint8), column.isna().to_numpy()
    rows = column.index.to_numpy()
    if rows.dtype.kind == "i" and ((rows >= 0) & (rows < len(tags))).all() and ((tags[rows] > 0) == is_blank).all():
        return np.asarray(tags[rows], int)
    of_blanks = np.unique(tags[tags > 0])
    return np.where(is_blank, int(of_blanks[0]) if len(of_blanks) == 1 else 1, 0)

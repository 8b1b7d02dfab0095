"""Codes for missing become blanks that remember which code they were, so that a model can have them back.

A NaN has spare bits. Those of such a blank hold the code's place in its column's style, and travel with the row
however a frame is sorted or filtered.
"""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from treegui.base.arrays import Floats, Integers
from treegui.base.words import count, find_name, listing
from treegui.table.categories import label_text
from treegui.table.inference.missing_codes import codes_in_table
from treegui.table.kinds import as_floats
from treegui.table.notation import ColumnStyle, attach_styles, styles_of
from treegui.table.units import show_value

_FIRST_CODE = 2  # Tag 0 is a filled cell, and 1 is a plain blank.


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
    """Each row's tag, found by its index. With a new index, a blank's code is known only if all had the same one."""
    tags, is_blank = np.frombuffer(zlib.decompress(b64decode(packed)), np.uint8), column.isna().to_numpy()
    rows = column.index.to_numpy()
    if rows.dtype.kind == "i" and ((rows >= 0) & (rows < len(tags))).all() and ((tags[rows] > 0) == is_blank).all():
        return np.asarray(tags[rows], int)
    of_blanks = np.unique(tags[tags > 0])
    return np.where(is_blank, int(of_blanks[0]) if len(of_blanks) == 1 else 1, 0)


_PLAIN_NAN = np.uint64(0x7FF8_0000_0000_0000)
WORDS_FROM = 1 << 16  # Tags below it are those of codes, and from it those of a style's `blank_words`.


def with_codes_blank(frame: pd.DataFrame, keep: Collection[str] | bool = ()) -> tuple[pd.DataFrame, list[str]]:
    """The frame without its codes for missing, and a note for each column. `keep` names those to leave, or is True.

    Codes that the frame's styles already name are still codes, and those that they say were kept are still kept.
    """
    frame, styles, notes = with_codes_restored(frame), styles_of(frame), []
    if isinstance(keep, bool):
        kept = set(frame.columns if keep else ())
    else:
        kept = {find_name(name, frame.columns) for name in keep}
    numbers = {
        str(name): column.to_numpy() if column.dtype == np.int64 else as_floats(column)
        for name, column in frame.items()
        if column.dtype.kind in "iuf"
    }
    found = codes_in_table(numbers)
    for name, dtype in ((str(name), dtype) for name, dtype in frame.dtypes.items()):
        style = styles.get(name, ColumnStyle())
        codes = style.codes or style.kept_codes
        if name in numbers:
            # An added column's codes were found in its own table, where no value was repeated or added up.
            unlabelled = set(() if style.from_table else found[name]).difference(dict(style.value_labels))
            codes = tuple(sorted({*unlabelled, *codes, *(code for code, _ in style.code_labels)}))
            uses = [np.count_nonzero(numbers[name] == code) for code in codes]
        elif codes and isinstance(dtype, pd.CategoricalDtype):
            frame[name], style = labels_restored(frame[name], style)
            uses = [np.count_nonzero(frame[name] == label) for label in labels_of(codes, style)]
        else:
            continue
        if not (cells := {code: int(n_cells) for code, n_cells in zip(codes, uses, strict=True) if n_cells}):
            continue
        listed = _listed(list(cells), style)
        if name in kept or style.kept_codes:
            style = replace(style, codes=(), kept_codes=codes)
            if name in numbers:
                note = f"In {name!r}, what may be a code for missing was kept as a number: {listed}."
            else:
                note = f"In {name!r}, what may be a code for missing was kept as a category: {listed}."
        else:
            style = replace(style, codes=codes)
            if name in numbers:
                frame[name] = _tagged(numbers[name], codes)
            else:
                frame[name], style = labels_blanked(frame[name], style)
            note = f"In {name!r}, {count(sum(cells.values()), 'cell')} with a code for missing became blank: {listed}."
        styles[name] = replace(style, notes=tuple(dict.fromkeys([*style.notes, note])))
        notes.append(note)
    if notes:
        attach_styles(frame, styles)
    return frame, notes


def codes_text(style: ColumnStyle) -> str:
    """A short list of a column's codes for missing, to fit on a button."""
    return listing([show_value(code, None) for code in style.codes or style.kept_codes], most=3)


def with_codes_restored(frame: pd.DataFrame) -> pd.DataFrame:
    """For storing, since a file keeps no more of a blank than that it is one. The styles still name the codes."""
    return _with_each_coded(frame, codes_restored)


def with_known_codes_blank(frame: pd.DataFrame) -> pd.DataFrame:
    """Undoes `with_codes_restored`."""
    return _with_each_coded(frame, _tagged)


def _with_each_coded(frame: pd.DataFrame, change: Callable[[Floats, Sequence[float]], Floats]) -> pd.DataFrame:
    changed = frame.copy(deep=False)
    for name, style in styles_of(frame).items():
        if style.codes and name in frame and frame[name].dtype.kind in "iuf":
            changed[name] = change(as_floats(frame[name]), style.codes)
    return changed


def codes_restored(values: Floats, codes: Sequence[float]) -> Floats:
    """The numbers as the file had them. `codes` are those of the column's style."""
    restored, tags = values.copy(), tags_of(values)
    for tag, code in enumerate(codes, 1):
        restored[tags == tag] = code
    return restored


def tagged_blanks(tags: Integers) -> Floats:
    return (_PLAIN_NAN + np.asarray(tags, np.uint64)).view(float)


def tags_of(values: Floats) -> Integers:
    """The spare bits of each blank. A number gets a tag that is larger than any in use."""
    return np.ascontiguousarray(values, float).view(np.uint64) ^ _PLAIN_NAN


def _tagged(values: Floats, codes: Sequence[float]) -> Floats:
    tagged = values.astype(float)
    for code, blank in zip(codes, tagged_blanks(np.arange(len(codes)) + 1), strict=True):
        tagged[values == code] = blank
    return tagged


def _listed(codes: Sequence[float], style: ColumnStyle) -> str:
    labels = dict(style.code_labels + style.value_labels)
    return listing([show_value(code, None) + (f" ({labels[code]})" if code in labels else "") for code in codes])

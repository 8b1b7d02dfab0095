"""Words as categories, where Yes, yes and YES are one."""

import numbers
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from treegui.base.arrays import Integers
from treegui.base.errors import TreeguiError
from treegui.base.words import exact, fold, listing
from treegui.table.cells import EXCEL_ERRORS, Cells, mask
from treegui.table.kinds import as_floats, narrow_type
from treegui.table.units import DURATION, show_value

Label = str | int | float | bool
Spellings = dict[str, list[str]]
_SAMPLE_RUNS = 100  # Runs, and not single rows, so that repeats in a sorted column show.
_RUN_LENGTH = 1000  # Shorter, and a column of many categories would look like text.
_FEWEST_FOR_TEXT = 10  # Filled cells. Fewer may all differ and still be categories.
_SENTENCE_LENGTH = 30  # Characters. Cells so long are comments, even if many repeat.


@dataclass(frozen=True)
class Categories:
    """Each row's code, -1 for a blank; the labels in order; and the other ways in which each was typed."""

    codes: Integers
    labels: list[Label]
    spellings: Spellings


def label_text(label: Label) -> str:
    return exact(label) if isinstance(label, float) else str(label)


def label_key(label: Label) -> str:
    """Two labels are the same category when their keys are equal."""
    return fold(label_text(label))


def plain_label(value: object) -> Label:
    """A value as a type that JSON keeps."""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real) and np.isfinite(float(value)):
        return float(str(value) if isinstance(value, np.float32 | np.float16) else value)
    if isinstance(value, timedelta):
        return show_value(value.total_seconds(), DURATION)
    return str(value).removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else str(value)


def _natural_order(label: Label) -> tuple[int, float, list[str | int]]:
    """Numbers by size, then words with `item 2` before `item 10`."""
    if not isinstance(label, str):
        return 0, label, []
    parts = re.split(r"([0-9]{1,30})", fold(label))
    return 1, 0, [int(part) if place % 2 else part for place, part in enumerate(parts)] + [-1, label]


def merge(values: Sequence[Label], codes: Integers, keep_order: bool = False) -> Categories:
    """Join the values that differ only in case or spaces, under the commonest spelling. Unused ones are dropped."""
    shifted = np.add(codes, 1, dtype=np.intp)  # Blanks take place 0.
    counts = np.bincount(shifted, minlength=len(values) + 1)[1:].tolist()
    groups: dict[str, list[int]] = {}
    for place, value in enumerate(values):
        if counts[place] and (key := label_key(value)):
            groups.setdefault(key, []).append(place)

    def commonest(group: list[int]) -> Label:
        best = values[min(group, key=lambda place: (-counts[place], label_text(values[place]).strip()))]
        return best.strip() if isinstance(best, str) else best

    named = [(commonest(group), group) for group in groups.values()]
    if not keep_order:
        named.sort(key=lambda pair: _natural_order(pair[0]))
    renumbered = np.full(len(values) + 1, -1, np.int32)
    spellings = {}
    if unseen_spaces := [value for value in values if isinstance(value, str) and value.strip(" ") and not fold(value)]:
        spellings[""] = sorted(unseen_spaces)  # Blanks that SQL and Excel would not trim away.
    for code, (label, group) in enumerate(named):
        renumbered[1:][group] = code
        if others := sorted({label_text(values[place]) for place in group} - {label_text(label)}):
            spellings[label_text(label)] = others
    return Categories(codes=renumbered.take(shifted), labels=[label for label, _ in named], spellings=spellings)


def categories_of(column: pd.Series) -> Categories:
    if isinstance(column.dtype, pd.CategoricalDtype):
        values, codes = column.cat.categories, column.cat.codes.to_numpy(np.int32)
        return merge(_plain_labels(values), codes, column.dtype.ordered is True)
    try:
        found, values = pd.factorize(column)
    except TypeError:
        raise TreeguiError(f"The column {column.name!r} holds lists or other values that are not cells.") from None
    return merge(_plain_labels(values), found)


def _plain_labels(values: pd.Index) -> list[Label]:
    listed = as_floats(pd.Series(values)).tolist() if narrow_type(values.dtype) else values.tolist()
    return [plain_label(value) for value in listed]


def categorical(codes: Integers, labels: Sequence[Label], is_ordered: bool) -> pd.Series:
    """A blank's code is -1."""
    return pd.Series(pd.Categorical.from_codes(codes, dtype=pd.CategoricalDtype(list(labels), is_ordered)))


def looks_like_text(distinct: int, filled: int, mean_length: float) -> bool:
    """Whether words are names, identifiers or sentences, of which a tree could learn nothing."""
    most_distinct = 0.5 if mean_length > _SENTENCE_LENGTH else 0.9
    return filled >= _FEWEST_FOR_TEXT and distinct > most_distinct * filled


def read_words(cells: Cells, kind: str | None, order: Sequence[str] | None) -> tuple[pd.Series, Spellings]:
    """A column of categories, of true and false, or of text."""
    if kind == "text" or (kind is None and order is None and _are_text(_sample(cells))):
        trimmed = pc.utf8_trim_whitespace(cells.text)
        return pd.Series(pc.if_else(_are_empty_or_errors(trimmed), None, trimmed), dtype="str"), {}
    distinct, codes = cells.distinct
    blank = mask(_are_empty_or_errors(pc.utf8_trim_whitespace(distinct)))
    codes = np.where(blank[codes], -1, codes) if blank.any() else codes
    merged = merge(distinct.to_pylist(), codes)
    if order is None and merged.labels and set(map(label_key, merged.labels)) <= {"true", "false"}:
        return _booleans(merged)
    column = pd.Categorical.from_codes(merged.codes, pd.Index(merged.labels, dtype="str"), validate=False)
    if order is not None:
        column = column.reorder_categories(in_order(merged.labels, order), ordered=True)
    return pd.Series(column), merged.spellings


def _booleans(found: Categories) -> tuple[pd.Series, Spellings]:
    meanings = [label_key(label) == "true" for label in found.labels]
    column = pd.Series(np.array(meanings)[found.codes])
    if (is_blank := found.codes < 0).any():
        column = column.astype("boolean").mask(is_blank)
    spellings = {}
    for meaning, label in zip(meanings, map(str, found.labels), strict=True):
        spellings[str(meaning)] = [label, *found.spellings.get(label, [])]
    return column, spellings


def _are_empty_or_errors(trimmed: pa.Array) -> pa.Array:
    return pc.is_in(pc.ascii_lower(trimmed), pa.array(["", *EXCEL_ERRORS], trimmed.type))


def _sample(cells: Cells) -> Cells:
    """Runs of rows from all along a long column. Finding a million distinct cells takes longer than reading them."""
    if len(cells) <= _SAMPLE_RUNS * _RUN_LENGTH:
        return cells
    return Cells(cells.runs_along(_SAMPLE_RUNS, _RUN_LENGTH))


def _are_text(cells: Cells) -> bool:
    distinct, codes = cells.distinct
    trimmed = pc.utf8_trim_whitespace(distinct)
    filled = ~mask(_are_empty_or_errors(trimmed))
    length = pc.mean(pc.utf8_length(trimmed)).as_py() or 0
    return looks_like_text(int(filled.sum()), int(filled[codes].sum()), length)


def in_order(labels: list[Label], order: Sequence[str]) -> list[Label]:
    places = {label_key(label): place for place, label in enumerate(order)}
    if missing := [repr(label) for label in labels if label_key(label) not in places]:
        raise TreeguiError(f"The order {', '.join(map(str, order))} leaves out {listing(missing, most=5)}.")
    return sorted(labels, key=lambda label: places[label_key(label)])

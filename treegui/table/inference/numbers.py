"""Numbers as people type them: 1.234,5 and $1,395 and 12% and (12)."""

import re
from collections import Counter
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from treegui.base.arrays import Array, Floats, Mask
from treegui.table.cells import Cells, any_match, are_blank, mask, matching
from treegui.table.inference.codes import are_band_starts, are_codes
from treegui.table.inference.reading import Distinct, Reading, cast_plain, could_be, likelier_notation
from treegui.table.units import CURRENCY, unit_for

_EXPONENT = r"(?:[eE][+-]?\d+)?"
_SPELLINGS = {
    ".": rf"^[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:,\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:\.\d*)?|\.\d+){_EXPONENT}$",
    ",": rf"^[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:\.\d{{3}})+)(?:,\d+)?|,\d+){_EXPONENT}$",
}
# Patterns and their replacements, applied in turn.
_TIDYING = (
    (rf"^(?:(?:{CURRENCY})\s*-|-\s*(?:{CURRENCY}))$", "0"),  # As Excel's Accounting format shows it.
    (rf"\s*(?:{CURRENCY})\s*", ""),
    (r"(\d)[.,][-–]+$", r"\1"),  # 12,- is a round price.
    (r"^[−–▲△]", "-"),
    (r"^\(\s*(.*\d)\s*\)$", r"-\1"),
    (r"^([\d.,]*\d)-$", r"-\1"),
    (r"^([+-])\s+", r"\1"),
)
_GROUPED = r"^[+-]?\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?$"
_INFINITE = r"(?i)^[+-]?inf(inity)?$"
_NUMERIC_LOOK = rf"^(?!.*\d[-/:]\d)\PL{{0,4}}(?:{CURRENCY})?\PL*\pN\PL*(?:[eE]\PL+)?(?:{CURRENCY})?\PL{{0,2}}$|\p{{Sc}}"
_EITHER = r"^[+-]?(?:\d{1,3}|[1-9]\d{0,2}\.\d{3})$"
_POINT_CURRENCY = re.compile(r"(?<!R)[$£¥₩]\s*-?\d+,|,\d+\s*[円원]")  # These are written with a decimal point.
_SWAP_MARKS = bytes.maketrans(b".,", b",.")
_LARGEST_EXACT = 2**53  # A float holds every whole number up to this.
_UNIT_SAMPLE = 1000  # Distinct cells. Enough to tell which sign most of them bear.
_LONG_COLUMN = 5000  # Rows. In a shorter column, trying the fast path costs more than it saves.
_HEAD = 100  # Cells enough to rule most columns out before all are looked at.


def read_numbers(cells: Cells, coerce: bool = False) -> Reading | None:
    """The column as numbers, or None if it is words or codes. With `coerce`, what cannot be read is blank."""
    if (plain := cast_plain(cells, pa.float64())) is not None:
        return _read_plain(cells, plain, coerce)
    if not coerce and not could_be(cells, _NUMERIC_LOOK):
        return None
    if reading := _read_regular(cells):
        return reading
    distinct = Distinct.of(cells)
    if not coerce and (are_codes(distinct.text, rows=cells.text) or are_band_starts(distinct)):
        return None
    return _read_spelt(cells, distinct, coerce)


def _read_regular(cells: Cells) -> Reading | None:
    """The fast path for a long column in which every cell is written alike, as $1,395.50 or 12,5."""
    if len(cells) < _LONG_COLUMN or cells.native is not None:
        return None
    sample = Cells(cells.sample)
    distinct = Distinct.of(sample)
    trial = _read_spelt(sample, distinct, coerce=False)
    if trial is None or trial.notation is None or trial.ambiguous_cell or trial.unit == "%":
        return None
    mark, numbers = trial.notation, None
    if mark == "," and not trial.unit:
        numbers = cast_plain(Cells(_with_marks_swapped(cells.text)), pa.float64())
    if numbers is None:
        numbers = _without_sign_and_grouping(cells, mark, trial.unit or "")
    if numbers is None:
        return None
    return Reading("number", lambda mark: _whole_if_possible(numbers), notation=mark, unit=trial.unit)


def _with_marks_swapped(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Commas for points and points for commas. Going by bytes is several times as fast as going by cells."""
    chunks = []
    for chunk in text.chunks:
        validity, offsets, data = chunk.buffers()
        swapped = pa.py_buffer(bytes(data or b"").translate(_SWAP_MARKS))
        chunks.append(pa.Array.from_buffers(text.type, len(chunk), [validity, offsets, swapped], offset=chunk.offset))
    return pa.chunked_array(chunks, text.type)


def _without_sign_and_grouping(cells: Cells, mark: str, sign: str) -> Floats | None:
    grouping = "," if mark == "." else "."
    form = rf"^(?:-?{re.escape(sign)}-?(?:\d+|[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+)(?:[{mark}]\d+)?)?$"
    if not all(pc.all(pc.match_substring_regex(text, form)).as_py() for text in (cells.sample, cells.text)):
        return None
    bare = cells.text
    for old, new in ((sign, ""), (grouping, ""), (mark, ".")):
        if old != new:
            bare = pc.replace_substring(bare, old, new)
    return cast_plain(Cells(bare), pa.float64())


def _read_spelt(cells: Cells, distinct: Distinct, coerce: bool) -> Reading | None:
    """Numbers with signs, units or marks between thousands."""
    text, is_percent = _tidy(distinct.text)
    is_infinite = matching(text, _INFINITE)
    fits = {mark: matching(text, form) | is_infinite for mark, form in _SPELLINGS.items()}
    is_typed = np.ones(len(cells), bool) if cells.native is None else ~cells.native
    typed_counts = np.bincount(distinct.codes[is_typed], minlength=len(text))
    notation, decisive_rows = likelier_notation(fits, typed_counts)
    readable = fits[notation or "."] | (fits["."] & (typed_counts == 0))
    if not coerce and not distinct.mostly(readable):
        return None
    has_mark = matching(text, "[.,]")
    ambiguous_cell = distinct.ambiguous_cell(decisive_rows, fits["."] & fits[","] & has_mark & (typed_counts > 0))
    if ambiguous_cell and notation is None and _POINT_CURRENCY.search(ambiguous_cell):
        notation, ambiguous_cell = ".", None

    @cache
    def parsed(mark: str) -> Floats:
        return _parse(text, fits[mark], is_percent, mark)[distinct.codes]

    def values(mark: str) -> Array:
        return _whole_if_possible(parsed(mark) if is_typed.all() else np.where(is_typed, parsed(mark), parsed(".")))

    filled = distinct.filled[distinct.codes]
    return Reading("number", values, notation, ambiguous_cell=ambiguous_cell, filled=filled, unit=_unit(distinct))


def _unit(distinct: Distinct) -> str | None:
    """The percent or currency sign that most of the filled cells bear."""
    places = np.flatnonzero(distinct.filled)
    places = places[:: max(len(places) // _UNIT_SAMPLE, 1)]
    cells = pc.utf8_normalize(distinct.text.take(places), "NFKC")
    found = pc.extract_regex(cells, rf"(?P<sign>%|{CURRENCY})").to_pylist()
    rows: Counter[str | None] = Counter()
    for match, n_rows in zip(found, distinct.counts[places].tolist(), strict=True):
        sign = unit_for(match["sign"]) if match else None
        rows[sign] += n_rows
    return next((sign for sign, n_rows in rows.items() if 2 * n_rows > rows.total()), None)


def _read_plain(cells: Cells, numbers: Floats, coerce: bool) -> Reading | None:
    """Bare numbers, which may yet be codes, or have points between thousands."""
    typed = cells if cells.native is None else cells.pick(np.flatnonzero(~cells.native))
    values = _whole_if_possible(numbers)
    are_whole = _has_no_fraction(values[:_HEAD]) and _has_no_fraction(values)
    if are_whole and not coerce and (are_codes(typed.text) or pd.isna(values).all()):
        return None
    sample = _filled(typed.sample)
    has_points = pc.any(pc.match_substring(sample, ".")).as_py()
    if not has_points and (are_whole or not len(typed)):
        return Reading("number", lambda mark: values)
    if not (_could_be_either(sample) and _could_be_either(_filled(typed.text))):
        return Reading("number", lambda mark: values, notation=".")
    has_point = mask(pc.match_substring(cells.text, ".")) & ~np.isnan(numbers)
    if cells.native is not None:
        has_point &= ~cells.native
    thousands = _whole_if_possible(np.where(has_point, np.rint(numbers * 1000), numbers))
    ambiguous_cell = cells.text[int(has_point.argmax())].as_py() if has_point.any() else None
    return Reading("number", lambda mark: values if mark == "." else thousands, ambiguous_cell=ambiguous_cell)


def _has_no_fraction(numbers: Array) -> bool:
    return numbers.dtype.kind == "i" or not (np.floor(numbers) < numbers).any()


def _could_be_either(text: pa.ChunkedArray) -> bool:
    return bool(pc.all(pc.match_substring_regex(text, _EITHER), min_count=0).as_py())


def _filled(text: pa.ChunkedArray) -> pa.ChunkedArray:
    return text.filter(pc.invert(are_blank(text)))


def _tidy(text: pa.Array) -> tuple[pa.Array, Mask]:
    """Only sign, digits and marks, and which cells were percentages."""
    if not any_match(text, r"[^\d.,+-]|.-$"):
        return text, np.zeros(len(text), bool)
    text = pc.utf8_normalize(text, "NFKC")
    is_percent = matching(text, r"%\)?$")
    text = pc.replace_substring_regex(text, r"\s*%(\)?)$", r"\1")
    for pattern, replacement in _TIDYING:
        text = pc.replace_substring_regex(text, pattern, replacement)
    ungrouped = pc.replace_substring_regex(text, "[ '’]", "")
    return pc.if_else(pc.match_substring_regex(text, _GROUPED), ungrouped, text), is_percent


def _parse(text: pa.Array, fits: Mask, is_percent: Mask, mark: str) -> Floats:
    bare = pc.replace_substring(pc.replace_substring(text, "," if mark == "." else ".", ""), ",", ".")
    if is_percent.any():  # Shifting the exponent gives exactly the number that 0.07 would; dividing does not.
        bare = pc.if_else(is_percent, pc.replace_substring_regex(bare, r"^([^eE]*\d)\.?$", r"\1e-2"), bare)
    return np.asarray(pc.if_else(fits, bare, None).cast(pa.float64()).to_numpy(zero_copy_only=False))


def _whole_if_possible(numbers: Floats) -> Array:
    could_be_whole = len(numbers) and _has_no_fraction(numbers[:_HEAD])
    if not (could_be_whole and numbers.min() >= -_LARGEST_EXACT and numbers.max() <= _LARGEST_EXACT):
        return numbers
    whole = numbers.astype(np.int64)
    return whole if (whole == numbers).all() else numbers

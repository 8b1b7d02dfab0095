"""Cells that could be parsed as numbers, and are not amounts: 00123, 4E1, and the answers 1,3."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from treegui.table.cells import Cells, any_match, matching
from treegui.table.inference.reading import Distinct

_MOST_DIGITS = 15  # A float keeps no more.
_POSTCODE_DIGITS = 5  # Nobody pads an amount to this length by accident.
_SHARE_OF_PADDED_SLIPS = 0.05  # Of the cells. More leading zeros than this are meant.
_MANY_AMOUNTS = 20  # Distinct numbers. Fewer may be a list of codes or bands.
_SHARE_OF_LETTERED = 0.2  # Of the distinct cells. Fewer such as 4E1 may be powers of ten.
_HEAD = 100  # Cells enough to rule most columns out before all are looked at.
_DECIMAL = r"\d[.,]\d"
_CHOICES = r"^[1-9]\d?(, ?[1-9]\d?)*$"


def are_codes(text: pa.Array | pa.ChunkedArray, *, rows: pa.ChunkedArray | None = None) -> bool:
    """Whether a number would lose part of the cells. If `text` has only the distinct ones, `rows` has them all."""
    if any_match(text[:_HEAD], _DECIMAL):
        return False
    length = pc.binary_length(text)
    is_padded = pc.and_(pc.starts_with(text, "0"), pc.greater(length, 1))
    is_long = pc.greater(length, _MOST_DIGITS)
    has_e = pc.match_substring(text, "E")
    if not any(pc.any(flags).as_py() for flags in (is_padded, is_long, has_e)):
        return False
    distinct = Distinct.of(Cells(text if rows is None else rows))
    if distinct.matching(_DECIMAL).any():
        return False
    is_too_long = distinct.matching(rf"^\d{{{_MOST_DIGITS + 1},}}$").any()
    return bool(is_too_long) or _are_padded(distinct) or _are_lettered(distinct)


def _are_padded(distinct: Distinct) -> bool:
    """Whether leading zeros are part of the codes, and not a slip or two among amounts."""
    is_digits, is_padded = distinct.matching(r"^\d+$"), distinct.matching(r"^0\d+$")
    if not is_padded.any():
        return False
    lengths = pc.binary_length(distinct.text).to_numpy()
    width, n_padded = lengths[is_padded].max(), distinct.counts[is_padded].sum()
    if width >= _POSTCODE_DIGITS or n_padded > max(_SHARE_OF_PADDED_SLIPS * distinct.counts[is_digits].sum(), 1):
        return True
    others_are_not_padded = (lengths[is_digits] < width).any()
    is_one_among_many = n_padded == 1 and width <= 3 and np.count_nonzero(is_digits) > _MANY_AMOUNTS
    return not (others_are_not_padded or is_one_among_many)


def _are_lettered(distinct: Distinct) -> bool:
    """Whether the E of 4E1 is a letter. Programs write a power of ten with a sign or a point, as 4E+01."""
    is_lettered = distinct.matching(r"^\d+E\d+$")
    if not is_lettered.any() or distinct.matching(r"\d[eE][+-]\d").any():
        return False
    lengths = pc.binary_length(distinct.text).to_numpy()[distinct.filled]
    are_alike = lengths.min() == lengths.max() or distinct.matching(r"^\d+[A-DF-Z]\d+$").any()
    return bool(are_alike or is_lettered.sum() > _SHARE_OF_LETTERED * distinct.filled.sum())


def are_band_starts(distinct: Distinct) -> bool:
    """Whether the cells are a few such as 50- and 55-, whose dash is no minus sign."""
    n_filled = np.count_nonzero(distinct.filled)
    return bool(1 < n_filled <= _MANY_AMOUNTS and np.count_nonzero(distinct.matching(r"^\d+-$")) == n_filled)


def are_multiple_choices(cells: Cells) -> bool:
    """Whether cells such as 1,3 list the options that were ticked.

    Options are listed in rising order, and most of those after a comma also come first in some other cell.
    Decimals are seldom both.
    """
    if not cells.is_text or not pc.any(pc.match_substring(sample := cells.sample, ",")).as_py():
        return False
    if not _all_list_options(Distinct.of(Cells(sample))) or not _all_list_options(distinct := Distinct.of(cells)):
        return False
    cells_with_options = distinct.text.filter(matching(distinct.text, _CHOICES))
    answers = [[int(option) for option in cell.split(",")] for cell in cells_with_options.to_pylist()]
    if sum(len(options) > 2 for options in answers) > 1:
        return True
    are_rising = all(options == sorted(set(options)) for options in answers)
    first = {options[0] for options in answers}
    later = pd.Index({option for options in answers for option in options[1:]})
    return bool(are_rising and len(later) > 1 and later.isin(first).mean() > 0.5)


def _all_list_options(distinct: Distinct) -> bool:
    """Answers in words, such as "None of these", may stand among them."""
    return bool((distinct.matching(_CHOICES) | ~distinct.matching(r"\d")).all())

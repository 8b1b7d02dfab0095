"""Matching the rows of two tables by their keys. A blank matches nothing."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from treegui.base.arrays import Array, Integers, Mask
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.table.categories import label_text, plain_label
from treegui.table.cells import LARGEST_PLAIN_WHOLE, are_blank, mask
from treegui.table.kinds import as_floats, kind_of
from treegui.table.notation import style_of
from treegui.table.zones import MOMENT, NO_OFFSET, UTC, Stamps

NONE = -1


@dataclass(frozen=True)
class Matched:
    """Rows with the same code have the same key. Codes run from 0, and NONE is for a blank or a key with no match."""

    listed: Integers  # For the rows of the table that lists the keys, such as customers.
    sought: Integers  # For those of the table whose keys are sought there, such as orders.
    n_keys: int
    n_alike: int = 0  # Listed keys that differ from another only in leading zeros.

    @property
    def notes(self) -> list[str]:
        """Only the user can tell whether those are two customers, or one whose zeros a spreadsheet dropped."""
        if not self.n_alike:
            return []
        return [
            "Keys that differ only in leading zeros were kept apart, because one table has both forms. "
            f"If they mean the same, read the key as numbers. Keys affected: {self.n_alike:,}."
        ]


def matched(listing: pd.DataFrame, seeking: pd.DataFrame, pairs: Mapping[str, str], progress: Progress) -> Matched:
    """`pairs` gives, for each column of the key in `listing`, its name in `seeking`."""
    found = None
    for listed_name, sought_name in pairs.items():
        progress.report("Matching keys")
        column = matched_column(listing[listed_name], seeking[sought_name])
        found = column if found is None else matched_on_both(found, column)
    if found is None:
        raise TreeguiError("Name at least one column to match on.")
    return found


def matched_on_both(first: Matched, second: Matched) -> Matched:
    """Rows match only if they match on both keys."""

    def paired(major: Integers, minor: Integers) -> Integers:
        return np.where((major == NONE) | (minor == NONE), NONE, major.astype(np.int64) * second.n_keys + minor)

    listed = paired(first.listed, second.listed)
    keys = pd.Index(pd.unique(listed[listed != NONE]))
    sought = paired(first.sought, second.sought)
    return Matched(_places(listed, keys), _places(sought, keys), len(keys), first.n_alike + second.n_alike)


def matched_column(listed: pd.Series, sought: pd.Series) -> Matched:
    kinds = {kind_of(listed), kind_of(sought)}
    if kinds not in ({"number"}, {"date"}):
        return _matched_as_text(listed, sought)
    if kinds == {"date"}:
        values = moments_in_utc(listed, sought) or (moments(listed), moments(sought, like=listed))
    elif all(column.dtype.kind in "iu" for column in (listed, sought)):  # Long ones would not survive as floats.
        values = listed.array, sought.array
    else:
        values = as_floats(listed), as_floats(sought)
    codes, keys = pd.factorize(values[0])
    return Matched(codes, _places(values[1], pd.Index(keys)), len(keys))


def moments(column: pd.Series, like: pd.Series | None = None) -> Array:
    """Dates on their own clock, or on that of the column that they are `like` if both have a time zone."""
    stamps, other = _stamps(column), None if like is None else _stamps(like.iloc[:1])
    if stamps is None:
        if column.dtype.kind != "M":
            column = column.dt.to_timestamp() if isinstance(column.dtype, pd.PeriodDtype) else pd.to_datetime(column)
        return column.to_numpy(MOMENT, na_value=np.datetime64("NaT", "us"))
    if like is None or other is None:
        return stamps.clock
    zone = style_of(like).zone or other.style().zone
    return stamps.clock if zone is None else stamps.in_zone(zone)


def moments_in_utc(first: pd.Series, second: pd.Series) -> tuple[Array, Array] | None:
    """None unless every time has an offset. Local times differ between places, and repeat an hour in autumn."""
    ours, theirs = _stamps(first), _stamps(second)
    if ours is None or theirs is None or any((one.offsets == NO_OFFSET).any() for one in (ours, theirs)):
        return None
    return ours.in_zone(UTC), theirs.in_zone(UTC)


def _stamps(column: pd.Series) -> Stamps | None:
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return Stamps.of(column)
    offsets = style_of(column).offsets
    return Stamps.unpacked(column.to_numpy(MOMENT), offsets) if offsets else None


def _places(values: Array, keys: pd.Index) -> Integers:
    return keys.get_indexer(pd.Index(values, copy=False))


def _matched_as_text(listed: pd.Series, sought: pd.Series) -> Matched:
    """Keys match despite case and leading zeros, but for those that the listing table tells apart by these alone."""
    (listed_codes, listed_text), (sought_codes, sought_text) = _distinct_text(listed), _distinct_text(sought)
    keys = _without_marks_for_blank(pc.unique(listed_text).drop_null())
    places = _index_in(sought_text, keys)
    if len(left := np.flatnonzero(places == NONE)):
        plain = _plain(keys)
        is_distinct = ~pd.Series(plain, dtype="str").duplicated(keep=False).to_numpy()
        places[left] = _index_in(_plain(sought_text.take(left)), pc.if_else(is_distinct, plain, None))
    listed_places = np.append(_index_in(listed_text, keys), NONE)
    return Matched(listed_places[listed_codes], np.append(places, NONE)[sought_codes], len(keys), _count_alike(keys))


def _count_alike(keys: pa.Array) -> int:
    """Keys of one length cannot differ in leading zeros alone, which spares comparing most lists of keys."""
    if pc.count_distinct(pc.binary_length(keys)).as_py() < 2 or not pc.any(pc.starts_with(keys, "0")).as_py():
        return 0
    return len(keys) - int(pc.count_distinct(pc.ascii_ltrim(keys, "0")).as_py())


def _without_marks_for_blank(keys: pa.Array) -> pa.Array:
    """Without keys such as N/A or NULL. If most keys are words, a mark of letters alone stays: NA is Namibia."""
    is_mark, is_word = mask(are_blank(keys)), mask(pc.utf8_is_alpha(keys))
    if is_mark.any() and is_word[~is_mark].sum() > (~is_mark).sum() / 2:
        is_mark &= ~is_word
    return keys.filter(~is_mark)


def are_blank_keys(column: pd.Series) -> Mask:
    """Which keys are blank or a mark for a blank. Give it only keys that found no match."""
    codes, text = _distinct_text(column)
    return np.asarray(np.append(mask(are_blank(text.fill_null(""))), True)[codes])


def _distinct_text(column: pd.Series) -> tuple[Integers, pa.Array]:
    """Each row's place among the distinct values, and those as trimmed text."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.cat.remove_unused_categories() if len(column) < len(column.cat.categories) else column
        codes, values = column.cat.codes.to_numpy(), column.cat.categories
    else:
        codes, values = pd.factorize(column)
    if values.dtype.kind == "f" and ((values % 1 == 0) & (np.abs(values) < LARGEST_PLAIN_WHOLE)).all():
        values = values.astype(np.int64)
    if values.dtype.kind in "iu" or values.inferred_type == "string":
        text = pa.array(values)
    else:
        text = pa.array([label_text(plain_label(value)) for value in values], pa.string())
    trimmed = pc.utf8_trim_whitespace(pa.chunked_array([text]).combine_chunks().cast(pa.large_string()))
    return codes, pc.if_else(pc.equal(trimmed, ""), None, trimmed)


def _plain(text: pa.Array) -> pa.Array:
    """The text as `fold` gives it. Whole numbers lose their leading zeros and any final .0."""
    if not mask(pc.string_is_ascii(text.drop_null())).all():
        text = pc.utf8_normalize(text, "NFKC")
    text = pc.replace_substring_regex(pc.utf8_lower(text), r"\s\s+", " ")
    return pc.replace_substring_regex(text, r"^0*(\d+?)(?:\.0)?$", r"\1")


def _index_in(text: pa.Array, keys: pa.Array) -> Integers:
    return np.array(pc.index_in(text, keys, skip_nulls=True).fill_null(NONE))

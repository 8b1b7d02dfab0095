"""Rows are shuffled by hashes of their contents, so that no random choice depends on how the file was arranged."""

import zlib
from collections.abc import Mapping, Sequence

import numpy as np

from treegui.base.arrays import Array, Floats, Integers
from treegui.base.compiled import kernel, step
from treegui.base.threads import parallel
from treegui.base.words import fold

_ROWS_AT_ONCE = 65_536  # Their hashes stay in the processor's cache.


def row_hashes(columns: Mapping[str, Floats], rows: Integers) -> Array:
    """Equal rows get equal hashes, whatever the columns' order, and with or without columns that never vary."""
    hashes = np.zeros(len(rows), np.uint64)
    salted = [
        (np.ascontiguousarray(values), text_hash(name)) for name, values in columns.items() if varies(values, rows)
    ]

    def add_columns(start: int) -> None:
        part = slice(start, start + _ROWS_AT_ONCE)
        rows_of_part = rows[part].astype(np.int64)
        for values, salt in salted:
            _add_column(hashes[part], values, rows_of_part, salt)

    parallel(add_columns, range(0, len(rows), _ROWS_AT_ONCE))
    return hashes


def text_hash(text: str) -> int:
    return zlib.crc32(fold(text).encode(errors="replace"))


def varies(values: Floats, rows: Integers) -> bool:
    """A blank counts as a value. The first rows nearly always settle it, and spare a look at the rest."""
    return any(len(np.unique(values[some])) > 1 for some in (rows[:100], rows))


def shuffled(hashes: Array, tie_breakers: Sequence[Array], seed: int) -> Integers:
    """An order of the rows that looks random. Rows with one hash are scattered like any others."""
    keys = hashes.copy()
    in_order = np.sort(hashes)
    is_repeat = np.append(False, in_order[1:] == in_order[:-1])
    occurrence = np.zeros(len(hashes))
    if is_repeat.any():
        places = np.arange(len(hashes))
        run_starts = np.maximum.accumulate(np.where(is_repeat, 0, places))
        occurrence[np.lexsort([*tie_breakers, hashes])] = places - run_starts
    _add_column(keys, occurrence, np.arange(len(hashes)), seed)
    _stir_all(keys)
    return np.argsort(keys)


def _add_column(hashes: Array, values: Floats, rows: Integers, salt: int) -> None:
    bits = np.ascontiguousarray(values).view(np.uint64)
    bits.flags.writeable = False  # One compiled form then serves both pandas' arrays and our own.
    _add_bits(hashes, bits, rows, np.uint64(salt))


_ALL_BUT_SIGN, _INFINITY = np.uint64(2**63 - 1), np.uint64(0x7FF << 52)


@step
def _stirred(bits: np.uint64) -> np.uint64:
    """SplitMix64's finaliser: a change in any bit changes about half of them."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def _add_bits(hashes: Array, bits: Array, rows: Integers, salt: np.uint64) -> None:
    key = _stirred(salt + np.uint64(1))
    for place in range(len(rows)):
        value = bits[rows[place]]
        size = value & _ALL_BUT_SIGN
        if size == 0 or size > _INFINITY:  # Both zeros are one value, and so are all blanks.
            value = min(size, _INFINITY + np.uint64(1))
        hashes[place] += _stirred(value ^ key)


@kernel
def _stir_all(hashes: Array) -> None:
    for place in range(len(hashes)):
        hashes[place] = _stirred(hashes[place])

"""Sorting each column once, into the words that the grower works on."""

from collections.abc import Sequence

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.base.compiled import inlined, kernel, step
from treegui.base.instructions import AHEAD, prefetch
from treegui.base.progress import Progress
from treegui.base.threads import parallel
from treegui.learn.engine.kernels import BLANK_RANK, CACHED_ROWS, CLASS_SHIFT, RANK_SHIFT, ROW_MASK

_BLANK_KEY = 2**63 - 1  # Every bit but the sign.
_INFINITY_BITS = 0x7FF0000000000000  # A float with greater bits is NaN.
_MOST_MOVES_PER_ROW = 8  # Past this, sorting by insertion is slower than starting again.


def presort(columns: Sequence[Floats], rows: Integers | None, threads: int, progress: Progress) -> Integers:
    """A word of rank and row for each cell, in each column's order. Rows are numbered by their place in `rows`."""
    n_rows = len(columns[0]) if rows is None else len(rows)
    words = np.empty((len(columns), n_rows), np.int64)
    row_mask = (1 << n_rows.bit_length()) - 1

    def sort(column: int) -> None:
        progress.check()
        bits = np.ascontiguousarray(columns[column] if rows is None else columns[column][rows]).view(np.int64)
        bits.flags.writeable = False  # One compiled form then serves both pandas' arrays and our own.
        # Sorting words that hold the value's leading bits and the row is several times faster than argsort.
        _pack(bits, row_mask, words[column])
        words[column].sort()
        if not _rank(bits, row_mask, words[column]):
            order = np.argsort(bits.view(np.float64), kind="stable")
            words[column] = order
            _rank(bits, row_mask, words[column])

    parallel(sort, range(len(columns)), threads)
    return words


@step
def _key(bits: int) -> int:
    """An integer in the same order as the float with these bits. Both zeros are one, and blanks come last."""
    size = bits & _BLANK_KEY
    if size > _INFINITY_BITS:
        return _BLANK_KEY
    return -size if bits < 0 else size


@kernel
def _pack(bits: Integers, row_mask: int, words: Integers) -> None:
    for row in range(len(bits)):
        words[row] = (_key(bits[row]) & ~row_mask) | row


@kernel
def _rank(bits: Integers, row_mask: int, words: Integers) -> bool:
    """Order the words whose leading bits tie, then rank them all. Give up if too many are out of order."""
    start, rank, moves_left = 0, 0, _MOST_MOVES_PER_ROW * len(words)
    address = bits.ctypes.data
    while start < len(words):
        end = start + 1
        if start + AHEAD < len(words) and (words[start + AHEAD] ^ words[start + AHEAD - 1]) & ~row_mask == 0:
            prefetch(address, bits.itemsize * (words[start + AHEAD - 1] & row_mask))
            prefetch(address, bits.itemsize * (words[start + AHEAD] & row_mask))
        while end < len(words) and (words[end] ^ words[start]) & ~row_mask == 0:
            word, to = words[end], end
            while to > start and _key(bits[words[to - 1] & row_mask]) > _key(bits[word & row_mask]):
                words[to] = words[to - 1]
                to -= 1
            words[to] = word
            moves_left -= end - to
            if moves_left < 0:
                return False
            end += 1
        if end == start + 1 and words[start] | row_mask != _BLANK_KEY:
            words[start] = (rank << RANK_SHIFT) | (words[start] & row_mask)
        else:
            previous = _key(bits[words[start] & row_mask])
            for at in range(start, end):
                key = _key(bits[words[at] & row_mask])
                rank += key != previous
                words[at] = ((BLANK_RANK if key == _BLANK_KEY else rank) << RANK_SHIFT) | (words[at] & row_mask)
                previous = key
        start, rank = end, rank + 1
    return True


@kernel
def select(words: Integers, tags: Integers, renumbered: Integers, chosen: Integers) -> None:
    """For several columns, as a call from Python takes longer than a short one does."""
    for column in range(len(words)):
        _select(words[column], tags, renumbered, chosen[column])


@inlined
def _select(words: Integers, tags: Integers, renumbered: Integers, chosen: Integers) -> None:
    """Copy the words of the rows whose tag is not negative, with the tag added. May work in place.

    Rows keep their numbers if `renumbered` is empty. Tags are narrow, so that millions of them stay in the cache.
    """
    to, last = np.uint64(0), np.uint64(len(chosen) - 1)
    tags_address, renumbered_address = tags.ctypes.data, renumbered.ctypes.data
    for at in range(len(words)):
        word = words[at]
        row = np.uint64(word & ROW_MASK)
        if len(words) > CACHED_ROWS:
            later = words[min(at + AHEAD, len(words) - 1)] & ROW_MASK
            prefetch(tags_address, tags.itemsize * later)
            prefetch(renumbered_address, renumbered.itemsize * later * (len(renumbered) > 0))
        if len(renumbered):
            word = (word & ~ROW_MASK) | renumbered[row]
        if to > last:
            break
        chosen[to] = word | np.int64(tags[row]) << CLASS_SHIFT
        to += np.uint64(tags[row] >= 0)

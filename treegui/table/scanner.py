"""Compiled passes over a piece of a large delimited file. They find the cells, and read them while they are at hand.

Places in the text are unsigned, which spares each look-up a test for a negative index.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from treegui.base.arrays import Array, Floats, Integers, Mask
from treegui.base.compiled import kernel, step
from treegui.base.instructions import eight_bytes, matches, multiply_add, prefetch

BLOCK, LONGEST_ROW = 64, 2**16 - 1
SEEN = np.dtype(
    [("tail", "u8"), ("front", "u8"), ("start", "i8"), ("length", "u2"), ("column", "i2"), ("row", "i4")], align=True
)
SEEN_BITS = 17
UNREAD = np.inf
_NEWLINE, _RETURN, _QUOTE, _MINUS, _ZERO = b'\n\r"-0'
_NONE, _ONE, _GOLDEN = np.uint64(0), np.uint64(1), np.uint64(0x9E3779B97F4A7C15)
_ZEROS, _PAST_NINE, _HIGH_BITS = (np.uint64(0x0101010101010101 * byte) for byte in (_ZERO, 0x80 - 10, 0x80))
_LAST_BYTES = np.array([2**64 - 2 ** (64 - 8 * count) for count in range(9)], np.uint64)
_EXACT_DIGITS, _LONGEST_NUMBER = 15, 24
# By sign, since a branch on that is a toss-up, and by length from the point on. Powers to the 22nd are exact.
_DIVISORS = np.outer([1, -1], [float(10 ** max(length - 1, 0)) for length in range(_LONGEST_NUMBER)])


@kernel
def count_lines(text: Array) -> int:
    lines = np.int32(0)
    for at in range(len(text)):
        lines = np.int32(lines + (text[at] == _NEWLINE))
    return int(lines)


@step
def _where(text: Array, at: int, byte: int) -> Any:
    """As `matches`, but never past the text's end."""
    base = min(at, len(text) - BLOCK)
    return matches(text, base, byte) >> np.uint64(at - base)


@kernel
def find_cells(text: Array, start: int, stop: int, separator: int, starts: Integers, ends: Integers) -> bool:
    """Where each row `starts`, and where in it each cell `ends`. False unless each line is a row that fits."""
    row, column, line, cell, is_quoted = np.uint64(0), np.uint64(0), start, start, False
    for block in range(start, stop, BLOCK):
        marks = _where(text, block, separator) | _where(text, block, _QUOTE)
        marks |= _where(text, block, _NEWLINE) | _where(text, block, _RETURN)
        marks &= ~np.uint64(0) >> np.uint64(max(block + BLOCK - stop, 0))
        while marks:
            at: Any = block + np.int64(trailing_zeros(marks))
            byte, marks = text[np.uint64(at)], marks & marks - _ONE
            if byte == separator and not is_quoted:
                ends[row, column] = at - line
                column, cell = column + _ONE, at + 1
                if column == np.uint64(ends.shape[1]):
                    return False
            elif byte == _QUOTE and text[cell] == _QUOTE:
                is_quoted, after = not is_quoted, text[at + 1]
                if not (is_quoted or after in (_QUOTE, separator, _NEWLINE, _RETURN)):
                    return False
            elif byte == _NEWLINE:
                if is_quoted or at - line > LONGEST_ROW:
                    return False
                for rest in range(column, np.uint64(ends.shape[1])):
                    ends[row, rest] = at - line - (at > line and text[at - 1] == _RETURN)
                starts[row] = line
                row, column, line, cell = row + _ONE, np.uint64(0), at + 1, at + 1
            elif byte == _RETURN and text[at + 1] != _NEWLINE:
                return False
    return True


@step
def _span(starts: Integers, ends: Integers, row: Any, column: int) -> tuple[Any, Any]:
    """The cells that a short row lacks are empty."""
    end = ends[row, np.uint64(column)]
    start = min(ends[row, np.uint64(column - 1)] + 1, end) if column else 0
    return starts[row] + np.int64(start), starts[row] + np.int64(end)


@step
def _tail(text: Array, start: int, end: int, flip: Any) -> Any:
    """Up to eight bytes before `end`, with the bits of `flip` turned over, and with zeros in front."""
    word = eight_bytes(text, end - 8) if end >= 8 else eight_bytes(text, 0) << np.uint64(-8 * end & 63)
    return (word ^ flip) & _LAST_BYTES[np.uint64(min(end - start, 8))]


@step
def _digits(text: Array, start: int, end: int, point: int) -> tuple[Any, Any, Any]:
    """For up to eight bytes before `end`: their digits as a number, the length from a point on, and if that is all."""
    word = _tail(text, start, end, _ZEROS)
    others = ((word + _PAST_NINE | word) & _HIGH_BITS) >> np.uint64(7)
    fraction, is_plain = np.int64(0), True
    if others:
        fraction = 8 - np.int64(trailing_zeros(others) >> np.uint64(3))
        is_plain = (others & others - _ONE == _NONE) & (text[np.uint64(end - fraction)] == point)
        word = word & _LAST_BYTES[np.uint64(fraction - 1)] | (word & others - _ONE) << np.uint64(8)
    # Neighbouring digits are joined into pairs, pairs into fours, and fours into the whole.
    word = (word * np.uint64(10 << 8 | 1) >> np.uint64(8)) & np.uint64(0x00FF00FF00FF00FF)
    word = (word * np.uint64(100 << 16 | 1) >> np.uint64(16)) & np.uint64(0x0000FFFF0000FFFF)
    return np.int64(word * np.uint64(10_000 << 32 | 1) >> np.uint64(32)), fraction, is_plain


@step
def _long_quotient(digits: int, divisor: float) -> float:
    """The nearest float, for more digits than a float holds. `UNREAD` if two are too nearly tied to tell."""
    rounded, inverse = float(digits), 1 / divisor
    quotient = rounded * inverse
    rest = (multiply_add(-quotient, divisor, rounded) + (digits - np.int64(rounded))) * inverse
    nearest = quotient + rest * (1 - 1e-9)
    return nearest if nearest == quotient + rest * (1 + 1e-9) else UNREAD


@kernel
def read_numbers(text: Array, starts: Integers, ends: Integers, column: int, point: int, numbers: Floats) -> None:
    """Cells such as -12.5, and NaN for empty ones. Others are `UNREAD`, as are codes and numbers of over 18 digits."""
    for row in range(np.uint64(len(numbers))):
        start, end = _span(starts, ends, row, column)
        if end - start > 12:  # So much work for one cell keeps the processor from looking ahead by itself.
            later = min(row + np.uint64(6), np.uint64(len(numbers) - 1))
            prefetch(text, starts[later] + ends[later, np.uint64(column)] - 8)
        is_negative = np.int64(text[np.uint64(start)] == _MINUS)
        start += is_negative
        digits, fraction, is_plain = _digits(text, start, end, point)
        if end - start > 8:
            middle, wider, is_middle_plain = _digits(text, start, end - 8, point)
            front, widest, is_front_plain = _digits(text, start, max(end - 16, start), point)
            points = np.int64(fraction > 0) + np.int64(wider > 0) + np.int64(widest > 0)
            is_plain &= is_middle_plain & is_front_plain & (points < 2)
            is_plain &= (front < 100) & (end - start <= _LONGEST_NUMBER)
            digits += (front * (10**7 if wider else 10**8) + middle) * (10**7 if fraction else 10**8)
            fraction += wider + 8 * (wider > 0) + widest + 16 * (widest > 0)
        most_whole = 1 if text[np.uint64(start)] == _ZERO else _EXACT_DIGITS
        if is_plain and fraction != 1 and np.uint64(end - start - fraction - 1) < np.uint64(most_whole):
            divisor = _DIVISORS[np.uint64(is_negative), np.uint64(fraction)]
            numbers[row] = (
                digits / divisor if end - start <= _EXACT_DIGITS or not digits else _long_quotient(digits, divisor)
            )
        else:
            numbers[row] = UNREAD if end + is_negative > start else np.nan


@kernel
def find_twins(
    text: Array, starts: Integers, ends: Integers, column: int, twins: Integers, first: int, seen: Array
) -> None:
    """For each cell, the row of the last one `seen` with its hash if that is the same, and otherwise its own."""
    for row in range(np.uint64(len(twins))):
        start, end = _span(starts, ends, row, column)
        tail, front = _tail(text, start, end, _NONE), _tail(text, start, max(end - 8, start), _NONE)
        mixed = ((tail + np.uint64(column)) * _GOLDEN + front) * _GOLDEN
        last = seen[(mixed ^ mixed >> np.uint64(32)) * _GOLDEN >> np.uint64(64 - SEEN_BITS)]
        is_same = (last.tail == tail) & (last.front == front) & (last.length == end - start) & (last.column == ~column)
        at = 0
        while is_same and at < end - start - 16:
            is_same, at = eight_bytes(text, start + at) == eight_bytes(text, last.start + at), at + 8
        if not is_same:
            last.tail, last.front, last.start, last.length = tail, front, start, end - start
            last.column, last.row = ~column, first + np.int64(row)
        twins[row] = last.row


@kernel
def mark(rows: Integers, marked: Mask) -> None:
    """`marked[rows] = True`, which in numpy holds the GIL."""
    for row in rows:
        marked[np.uint32(row)] = True


@kernel
def look_up(rows: Integers, table: Array, found: Array) -> None:
    """`table[rows]`, for which numpy would first copy the rows into wider integers."""
    for at in range(len(rows)):
        found[at] = table[np.uint32(rows[at])]


@kernel
def copy_cells(text: Array, starts: Integers, ends: Integers, offsets: Integers, copied: Array) -> None:
    """Put cells end to end, without their quoting, as Arrow keeps text."""
    to = np.uint64(0)
    for cell in range(len(starts)):
        at, end = np.uint64(starts[cell]), np.uint64(ends[cell])
        quoted = np.uint64(at < end and text[at] == _QUOTE)
        at, end = at + quoted, end - quoted
        while at < end:
            copied[to] = text[at]
            at, to = at + _ONE + (quoted & np.uint64(text[at] == _QUOTE)), to + _ONE
        offsets[cell + 1] = to

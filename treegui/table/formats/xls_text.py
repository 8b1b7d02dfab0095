"""The lengths of an xls workbook's shared texts, which calamine does not tell before it has copied them into cells."""

import io
import struct
from collections.abc import Iterator

from olefile import OleFileIO

_SHARED_TEXTS, _CONTINUATION, _END = 0xFC, 0x3C, 0x0A  # Types of record.


def shared_lengths_in_xls(data: bytes) -> list[int]:
    """The lengths in characters. Empty if the file is damaged, which calamine will then say."""
    try:
        with OleFileIO(io.BytesIO(data)) as container:
            return list(_lengths(_shared_records(container.openstream("Workbook").read())))
    except (struct.error, OSError, ValueError, IndexError):
        return []


def _shared_records(stream: bytes) -> list[bytes]:
    """Each record begins with its type and its length."""
    records: list[bytes] = []
    start = 0
    while True:
        kind, length = struct.unpack_from("<HH", stream, start)
        if kind == (_CONTINUATION if records else _SHARED_TEXTS):
            records.append(stream[start + 4 : start + 4 + length])
        elif records or kind == _END:
            return records
        start += 4 + length


def _lengths(records: list[bytes]) -> Iterator[int]:
    """A text that runs on into the next record says there again whether a character has one byte or two."""
    start, characters_left, extra = 8, 0, 0  # After the table's two counts.
    for record in records:
        if characters_left and record:
            width = 1 + (record[0] & 1)
            taken = min(characters_left, (len(record) - 1) // width)
            characters_left -= taken
            start = len(record) if characters_left else 1 + taken * width + extra
        while start + 3 <= len(record):
            length, flags = struct.unpack_from("<HB", record, start)
            yield length
            start, extra, width = start + 3, 0, 1 + (flags & 1)
            for flag, size, each in ((8, 2, 4), (4, 4, 1)):  # The counts of its formats, and of its phonetic bytes.
                if flags & flag:
                    extra += each * int.from_bytes(record[start : start + size], "little")
                    start += size
            taken = min(length, (len(record) - start) // width)
            characters_left = length - taken
            start = len(record) if characters_left else start + length * width + extra
        start = max(start - len(record), 0)

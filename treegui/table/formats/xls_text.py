"""The lengths of an xls workbook's shared texts, which calamine does not tell before it has copied them into cells."""

import struct
from collections.abc import Iterator

import numpy as np

_SHARED_TEXTS, _CONTINUATION, _END = 0xFC, 0x3C, 0x0A  # Types of record.
_ENTRY, _IN_HEADER = 128, 109  # The bytes of a directory's entry, and how many sectors of links the header lists.


def shared_lengths_in_xls(data: bytes) -> list[int]:
    """In characters. Empty if the file is damaged, which calamine will then say."""
    try:
        return list(_lengths(_shared_records(_workbook_stream(data))))
    except (struct.error, ValueError, IndexError):
        return []


def _workbook_stream(data: bytes) -> bytes:
    """The file is a small file system: sectors, a table that links each to the next, and a directory."""
    power, directory, more_tables = struct.unpack_from("<30xH16xi16xi", data)
    size = 1 << min(power, 12)
    most = len(data) // size  # A damaged chain may go round for ever.

    def sector(number: int) -> bytes:
        return data[(number + 1) * size : (number + 2) * size]

    tables = np.frombuffer(data, "<i4", _IN_HEADER, 76).tolist()
    while more_tables >= 0 and len(tables) < most:
        *listed, more_tables = np.frombuffer(sector(more_tables), "<i4").tolist()
        tables += listed
    links = np.frombuffer(b"".join(sector(number) for number in tables if number >= 0), "<i4")

    def chain(number: int) -> bytes:
        sectors: list[bytes] = []
        while number >= 0 and len(sectors) < most:
            sectors.append(sector(number))
            number = int(links[number])
        return b"".join(sectors)

    entries = chain(directory)
    for start in range(0, len(entries), _ENTRY):
        if entries[start : start + 18].lower() == "workbook\0".encode("utf-16-le"):
            return chain(struct.unpack_from("<i", entries, start + 116)[0])
    return b""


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

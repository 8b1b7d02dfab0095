"""A project's zip. No member is unpacked before it is known to be in proportion to the file, and to fit in memory."""

import io
import zipfile
import zlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from treegui.base.arrays import Array
from treegui.base.errors import TreeguiError
from treegui.base.memory import require_memory
from treegui.model.stored.values import require
from treegui.table.limits import check_shape

# What a project may unpack to, in bytes: a fixed amount, and more for each byte of the file. This stops a zip bomb.
_ALWAYS_UNPACKED, _UNPACKED_PER_BYTE = 8e6, 100
# The same for its tables, in memory. Sorted or constant columns pack far better than anything else.
_ALWAYS_IN_TABLES, _IN_TABLES_PER_BYTE = 150e6, 2000
_BYTES_IN_A_CELL = 8  # A double or a pointer.
_SMALL_MEMBER = 100_000  # Bytes: far within what any project may unpack to, however well they pack.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # The others cannot be stopped at the size that they declare.


def npy_bytes(values: Array) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, values, allow_pickle=False)
    return buffer.getvalue()


def within_limit(data: bytes) -> bool:
    """Whether a member may be compressed, and still be opened. Its start shows how well it would pack."""
    start = data[: 10 * _SMALL_MEMBER]
    return len(data) <= _SMALL_MEMBER or len(zlib.compress(start, 1)) * _UNPACKED_PER_BYTE > 2 * len(start)


class Archive:
    def __init__(self, archive: zipfile.ZipFile, name: str, size: int) -> None:
        self._archive, self.name, self._size = archive, name, size
        self._unpacked = self._in_tables = 0

    def __contains__(self, member: str) -> bool:
        return member in self._archive.namelist()

    def read(self, member: str, n_rows: int = 0) -> bytes:
        """A member with a number for each of `n_rows` may take that much, however well it packs."""
        return self._read(self._archive, member, allowed=_BYTES_IN_A_CELL * n_rows)

    def array(self, member: str, n_rows: int) -> Array:
        values = _array(self.read(member, n_rows))
        require(values.shape == (n_rows,) and values.dtype.kind in "iu", "its test rows do not match its table")
        return values

    def arrays(self, member: str) -> dict[str, Array]:
        """Of an .npz, which is a zip itself."""
        data = self.read(member)
        self._unpacked -= len(data)
        with zipfile.ZipFile(io.BytesIO(data)) as inner:
            return {name.removesuffix(".npy"): _array(self._read(inner, name)) for name in inner.namelist()}

    def parquet(self, member: str) -> bytes:
        data = self.read(member)
        about = parquet.read_metadata(pa.BufferReader(data))
        check_shape(about.num_rows, 0)
        groups = [about.row_group(place) for place in range(about.num_row_groups)]
        n_cells = sum(group.column(place).num_values for group in groups for place in range(group.num_columns))
        widest = max((about.schema.column(place).length for place in range(about.num_columns)), default=0)
        self._count_in_tables(
            max(max(_BYTES_IN_A_CELL, widest) * n_cells, sum(group.total_byte_size for group in groups))
        )
        self._count_in_tables(_repeated_text(data))
        return data

    def _read(self, archive: zipfile.ZipFile, member: str, allowed: int = 0) -> bytes:
        entry = archive.getinfo(member)
        self._unpacked += max(entry.file_size - allowed, 0)
        self._require_within(self._unpacked, _ALWAYS_UNPACKED + _UNPACKED_PER_BYTE * self._size)
        require(entry.compress_type in _METHODS, "it is packed in a way that treegui never uses")
        require_memory(entry.file_size, f"Opening {self.name}")
        with archive.open(entry) as opened:
            return opened.read(entry.file_size)

    def _count_in_tables(self, size: int) -> None:
        self._in_tables += size
        self._require_within(self._in_tables, _ALWAYS_IN_TABLES + _IN_TABLES_PER_BYTE * self._size)
        require_memory(2 * size, f"Opening {self.name}")

    def _require_within(self, size: int, limit: float) -> None:
        if size > limit:
            raise TreeguiError(
                f"{self.name} is not opened: it would unpack to at least {size / 1e6:,.0f} MB, "
                f"which is too large for a project of {self._size / 1e3:,.0f} KB."
            )


def _array(data: bytes) -> Array:
    """It is a view of the data, so a header cannot make it larger than that."""
    stream = io.BytesIO(data)
    require(np.lib.format.read_magic(stream) == (1, 0), "an array is in an unknown form")
    shape, is_by_column, dtype = np.lib.format.read_array_header_1_0(stream)
    return np.frombuffer(data, dtype, offset=stream.tell()).reshape(shape, order="F" if is_by_column else "C")


def _repeated_text(data: bytes) -> int:
    """The bytes of the columns of plain text, in which a long cell is stored once however many rows hold it."""
    schema = parquet.read_schema(pa.BufferReader(data))
    is_text = (pa.types.is_string, pa.types.is_large_string, pa.types.is_binary, pa.types.is_large_binary)
    require(not any(pa.types.is_nested(field.type) for field in schema), "a column holds lists")
    names = [field.name for field in schema if any(test(field.type) for test in is_text)]
    file = parquet.ParquetFile(pa.BufferReader(data), read_dictionary=names)
    chunks = (chunk for name in names for chunk in file.read([name]).column(0).chunks)
    return sum(pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0 for chunk in chunks)

"""Rows written as CSV, xlsx or Parquet."""

import codecs
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from treegui.base.errors import TreeguiError
from treegui.base.files import PathLike, replacing
from treegui.base.progress import Progress
from treegui.base.threads import all_cores
from treegui.scoring.cells import EXCEL_COLUMNS, EXCEL_ROWS, delimited
from treegui.scoring.scored.sheet import mixed_cells, write_sheet
from treegui.table.units import DURATION, format_of_unit, sheet_scale, show_value

TABLE_OUTPUTS = (".csv", ".xlsx", ".parquet")
# Cells in a batch. Smaller batches are slower to write, and larger ones make Cancel wait.
_CSV_BATCH, _SHEET_BATCH, _PARQUET_BATCH = 500_000, 50_000, 5_000_000


def check_ending(path: PathLike) -> str:
    if (ending := Path(path).suffix.lower()) not in TABLE_OUTPUTS:
        raise TreeguiError(f"Cannot write rows to {Path(path).name}. Use one of: {', '.join(TABLE_OUTPUTS)}.")
    return ending


def from_frame(frame: pd.DataFrame) -> pa.Table:
    """Its headings may repeat, which Arrow's own conversion refuses."""
    table = pa.Table.from_pandas(frame.set_axis(range(frame.shape[1]), axis=1), preserve_index=False)
    return pa.table([days_if_possible(column) for column in table.columns], names=list(map(str, frame.columns)))


def days_if_possible(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Moments that are all midnights become days."""
    if pa.types.is_timestamp(column.type) and pc.all(pc.equal(pc.floor_temporal(column), column)).as_py():
        return column.cast(pa.date32())
    return column


def _seconds_if_possible(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Excel shows a time that ends in .000000 as minutes and seconds alone."""
    with suppress(pa.ArrowInvalid):
        if pa.types.is_timestamp(column.type):
            return column.cast(pa.timestamp("s", column.type.tz))
        if pa.types.is_time(column.type):
            return column.cast(pa.time32("s"))
    return column


def in_unit(values: pa.Array, unit: str) -> pa.ChunkedArray:
    """A column for a sheet, formatted."""
    return mixed_cells(pa.nulls(len(values)), [pc.divide(values, sheet_scale(unit))], format_of_unit(unit))


def as_clock(seconds: pa.Array, unit: str) -> pa.Array:
    distinct = pc.round(seconds, 3).dictionary_encode()
    spelt = [show_value(value, unit) for value in distinct.dictionary.to_pylist()]
    return pa.array(spelt, pa.string()).take(distinct.indices)


def write_table(table: pa.Table, path: PathLike, progress: Progress, separator: str = ",") -> None:
    ending = check_ending(path)
    with replacing(path) as draft:
        if ending == ".xlsx":
            table = _for_sheet(table)
            write_sheet(draft, table, _batches(table, progress, _SHEET_BATCH))
        elif ending == ".parquet":
            table = _with_durations(table, as_clock)  # Parquet has no such type, and would keep bare microseconds.
            with draft.open("wb") as file, parquet.ParquetWriter(file, table.schema, store_schema=False) as writer:
                for batch in _batches(table, progress, _PARQUET_BATCH):
                    writer.write_table(batch)
        else:
            with draft.open("wb") as file:
                file.write(codecs.BOM_UTF8)  # Without it, Excel reads the system's own encoding.
                file.writelines(lines_of(table, progress, separator, "\r\n"))


def lines_of(table: pa.Table, progress: Progress, separator: str = ",", newline: str = "\n") -> Iterator[memoryview]:
    yield delimited([pa.array([name]) for name in table.column_names], separator, newline)

    def lines(batch: pa.Table) -> memoryview:
        return delimited([column.combine_chunks() for column in batch.columns], separator, newline)

    table = pa.table(list(map(_seconds_if_possible, table.columns)), names=table.column_names)
    batches = _batches(_with_durations(table, as_clock), progress, _CSV_BATCH)
    with ThreadPoolExecutor(all_cores()) as pool:  # Later batches become text while the caller writes this one.
        pending = deque[Future[memoryview]]()
        for batch in batches:
            pending.append(pool.submit(lines, batch))
            if len(pending) > all_cores():
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _with_durations(table: pa.Table, shown: Callable[[pa.Array, str], pa.Array]) -> pa.Table:
    for place, field in enumerate(table.schema):
        if pa.types.is_duration(field.type):
            seconds = pa.array(table[place].to_numpy() / np.timedelta64(1, "s"), from_pandas=True)
            table = table.set_column(place, field.name, shown(seconds, DURATION))
    return table


def for_pasting(frame: pd.DataFrame, progress: Progress) -> str:
    return b"".join(lines_of(from_frame(frame), progress, "\t")).decode()


def _batches(table: pa.Table, progress: Progress, cells: int) -> Iterator[pa.Table]:
    size = max(cells // table.num_columns, 1)
    for start in range(0, len(table), size):
        progress.report("Writing", start / len(table))
        yield table.slice(start, size)


def _for_sheet(table: pa.Table) -> pa.Table:
    if len(table) >= EXCEL_ROWS or table.num_columns > EXCEL_COLUMNS:
        raise TreeguiError(
            f"A sheet holds {EXCEL_ROWS - 1:,} rows of {EXCEL_COLUMNS:,} columns, and this table is larger. "
            "Write it as .csv or .parquet."
        )
    return _with_durations(table, in_unit)

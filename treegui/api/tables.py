"""The public functions that read tables and combine them."""

import os
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Literal, cast

import pandas as pd

from treegui.analysis.combining.planning import Key, look_up_step, short_name, summarise_step
from treegui.analysis.sampled.drawing import drawn_for
from treegui.base.errors import TreeguiError, TreeguiWarning
from treegui.base.files import PathLike
from treegui.base.progress import Progress
from treegui.base.words import find_name
from treegui.present.summaries import sample_line
from treegui.table.choices import Kind, ReadChoices
from treegui.table.combining.combined import beside
from treegui.table.combining.step import CombiningStep
from treegui.table.inference.frames import with_words_typed
from treegui.table.kinds import with_text_names
from treegui.table.read import Table, open_table
from treegui.table.sources.source import Input, Source, source_at
from treegui.table.sources.stack import Stack


def read_table(
    path: PathLike | Sequence[PathLike],
    sheet: str | Sequence[str] | None = None,
    *,
    table: str | None = None,
    query: str | None = None,
    sample: int | None = None,
    target: str | None = None,
    password: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    kinds: Mapping[str, Kind] | None = None,
    orders: Mapping[str, Sequence[str]] | None = None,
    all_rows: bool = False,
    keep_codes: Collection[str] | bool = (),
) -> pd.DataFrame:
    """Read a spreadsheet, another data file or a database as a DataFrame with typed columns.

    Whatever is not given is detected. The result's `attrs["notes"]` lists what was skipped or unreadable.

    Args:
        path: The file. A list of files is stacked by column name, with a column `source` that names each row's file.
            Or a database's address, such as "postgresql://user@host/crm".
        sheet: The name of a workbook's sheet. A list of sheets is stacked too.
        table, query: Of a database: the name of a table or a view, or else one SELECT.
        sample: How many rows the database draws at random, or 0 for all. By default, a table of over 1,000,000 rows
            gives 200,000, with a warning.
        target: The column that will be predicted. If one of its classes is scarce, a sample keeps more of those rows,
            and gains a column `treegui_sample_weight`, by which `train` restores the true rates.
        password: By default, that in the environment variable TREEGUI_PASSWORD, or else in the system's keyring.
        encoding: Of a text file, such as "cp1252".
        separator: Between the cells of a text file: a character, or comma, semicolon, tab, bar or space.
        header_row: The row of column names, counting from 1. 0 means that there is none.
        decimal: The decimal mark, "." or ",".
        date_order: "day-first" or "month-first".
        kinds: For some columns, "number", "category", "date" or "text".
        orders: For some columns, their categories in order, such as {"size": ["S", "M", "L"]}.
        all_rows: Keep rows that look like units, totals or notes.
        keep_codes: The columns in which codes for missing, such as -999, stay numbers. True stands for all.

    Raises:
        TreeguiError: If the file cannot be read, or can be read in two ways. The message says what to give.
    """
    choices = ReadChoices(
        sheet=None if isinstance(sheet, list | tuple) else cast(str | None, sheet),
        encoding=encoding,
        separator=separator,
        header_row=header_row,
        decimal=decimal,
        date_order=date_order,
        kinds=kinds or {},
        orders=orders or {},
        all_rows=all_rows,
        keep_codes=keep_codes,
        may_sample=True,
    )
    sources = sources_at(path, table, query, sample, password)
    sheets = sheet if isinstance(sheet, list | tuple) else [None]
    parts = tuple(Input(source, ReadChoices(name)) for source in sources for name in sheets)
    if not parts:
        raise TreeguiError("Name at least one file and sheet.")
    is_one = isinstance(path, str | os.PathLike) and not isinstance(sheet, list | tuple)
    read = open_table(sources[0] if is_one else Stack(parts), choices)
    if target is not None:
        read = drawn_for(read, [find_name(target, read.frame.columns)], Progress())
    if read.found.sampled_from and sample is None:
        warnings.warn(f"{sample_line(read)} For all of them, give sample=0.", TreeguiWarning, stacklevel=2)
    read.frame.attrs |= {"notes": list(read.notes), "name": short_name(read)}
    return read.frame


def sources_at(
    given: PathLike | Iterable[PathLike],
    table: str | None = None,
    query: str | None = None,
    sample: int | None = None,
    password: str | None = None,
) -> list[Source]:
    paths = list(given) if isinstance(given, list | tuple | Iterator) else [given]
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise TreeguiError(f"Expected the path of a file, not a {type(path).__name__}.")
    return [source_at(cast(PathLike, path), table, query, sample, password) for path in paths]


def look_up(
    frame: pd.DataFrame,
    other: pd.DataFrame,
    on: Key = None,
    *,
    columns: str | Iterable[str] | None = None,
    name: str | None = None,
) -> pd.DataFrame:
    """Add to each row the columns of the row that matches it in another table. The rows stay as they are.

    A blank key matches nothing, and 00123 matches 123. The result's `attrs["notes"]` says how many found no match.

    Args:
        frame: The rows.
        other: The table in which to look them up.
        on: The key: a column's name, a list of names, or {"ours": "theirs"}. By default it is found from the values.
        columns: Those of `other` to add. By default, all but the key.
        name: What to call `other`, in notes and in a column's name that would clash. By default, its file's name.

    Raises:
        TreeguiError: If `other` repeats a key with different values, or no row finds a match.
    """
    ours, table = with_text_names(frame), _other_table(other, name, "other")
    step = look_up_step(ours, table, on, None if columns is None else as_names(columns), Progress())
    return _with_step(frame, step, table)


def summarise(
    frame: pd.DataFrame,
    details: pd.DataFrame,
    on: Key = None,
    *,
    dated: str | Literal[False] | None = None,
    before: str | date | None = None,
    columns: str | Iterable[str] | None = None,
    name: str | None = None,
) -> pd.DataFrame:
    """Add to each row the figures of its details, such as a customer's orders. The rows stay as they are.

    It adds `count`; for numbers `sum of`, `average of`, `least of` and `most of` the column; for categories
    `distinct values of` and `commonest`; and with dates, `days since last`.

    Args:
        frame: The rows.
        details: The table that has any number of rows for each of those.
        on, name: As for `look_up`.
        dated: The column of the details' dates. False counts all the details, whatever their dates.
        before: A column of `frame`, or one date for all. Only the details strictly before it are counted.
        columns: Those of `details` to summarise. By default, all but identifiers, dates and free text.

    Raises:
        TreeguiError: If the details have dates and `before` is not given, since later ones give the outcome away.
    """
    ours, table = with_text_names(frame), _other_table(details, name, "details")
    keys = [*map(str, on.values())] if isinstance(on, Mapping) else as_names(on if isinstance(on, list) else str(on))
    table = replace(table, frame=with_words_typed(table.frame, but=keys)[0])
    wanted = None if columns is None else as_names(columns)
    step = summarise_step(ours, table, on, Progress(), dated=dated, before=before, columns=wanted)
    return _with_step(frame, step, table)


def _other_table(frame: pd.DataFrame, name: str | None, otherwise: str) -> Table:
    return Table(with_text_names(frame), str(name or frame.attrs.get("name") or otherwise))


def _with_step(frame: pd.DataFrame, step: CombiningStep, other: Table) -> pd.DataFrame:
    added = step.added(with_text_names(frame), other, Progress())
    result = beside(frame, added.frame)
    result.attrs["notes"] = [*frame.attrs.get("notes", ()), step.description, *added.notes]
    return result


def as_names(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(map(str, given))

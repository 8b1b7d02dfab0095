"""A file, or pasted cells, becomes a typed table."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from treegui.base.errors import TreeguiError
from treegui.base.files import Stamp, stamp_of
from treegui.base.progress import Progress
from treegui.base.words import find_name, fold
from treegui.table.blanked import with_codes_blank
from treegui.table.choices import Kind, Question, ReadChoices
from treegui.table.formats.registry import read_grid
from treegui.table.inference.columns import type_columns
from treegui.table.inference.scales import natural_order
from treegui.table.layout.sheet import find_table
from treegui.table.renames import MissingColumns, renamed


@dataclass(frozen=True, eq=False)
class Table:
    """A typed table with its origin. `choices` is what the user said, and `found` is what was then used."""

    frame: pd.DataFrame
    name: str = "Table"
    source: Path | bytes | None = None
    choices: ReadChoices = field(default_factory=ReadChoices)
    found: ReadChoices = field(default_factory=ReadChoices)
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    stamp: Stamp | None = None  # Of the source file, when it was read.


def open_table(
    source: Path | bytes,
    choices: ReadChoices | None = None,
    progress: Progress | None = None,
    known: Mapping[str, tuple[Kind, str | None]] | None = None,
) -> Table:
    """`known` gives the kind and notation of columns that an earlier table or a model has met, by folded name."""
    choices, progress = choices or ReadChoices(), progress or Progress()
    name = source.name if isinstance(source, Path) else "Pasted cells"
    stamp = stamp_of(source) if isinstance(source, Path) else None
    with naming(name):
        grid = read_grid(source, choices, progress)
        sheet = find_table(grid, choices.header_row, choices.all_rows)
        sheet = replace(sheet, columns=renamed(sheet.columns, choices.renames))
        met = {column: known[fold(column)] for column in sheet.columns if known and fold(column) in known}
        kinds = {column: kind for column, (kind, _) in met.items()} | dict(choices.kinds)
        notations = {column: notation for column, (_, notation) in met.items()}
        frame, unread = type_columns(sheet, replace(choices, kinds=kinds), progress, grid.separator, notations)
        _order_scales(frame, choices)
        frame, blanked = with_codes_blank(frame, choices.keep_codes)
    found = replace(
        choices, sheet=grid.sheet, encoding=grid.encoding, separator=grid.separator, header_row=sheet.header_row
    )
    notes = (*sheet.notes, *unread, *blanked)
    return Table(
        frame,
        name,
        source=source,
        choices=choices,
        found=found,
        sheets=grid.sheets,
        notes=notes,
        stamp=stamp,
    )


def _order_scales(frame: pd.DataFrame, choices: ReadChoices) -> None:
    """Categories with an order of their own get it, unless the user gave another or asked for plain categories."""
    given = {find_name(name, frame.columns) for name in choices.orders}
    plain = {find_name(name, frame.columns) for name in choices.kinds}
    for name, dtype in frame.dtypes.items():
        if not isinstance(dtype, pd.CategoricalDtype) or name in given:
            continue
        if name in plain:
            frame[name] = frame[name].cat.as_unordered()
        elif not dtype.ordered and (order := natural_order(dtype.categories.tolist())):
            frame[name] = frame[name].cat.reorder_categories(order, ordered=True)


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Say which file an error is about."""
    try:
        yield
    except TreeguiError as error:
        if isinstance(error, Question | MissingColumns) or name in str(error):
            raise
        raise TreeguiError(f"Cannot open {name}. {error}") from None

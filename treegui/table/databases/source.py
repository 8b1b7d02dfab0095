"""A table, a view or a query in a database, as the source of a table."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from treegui.base.errors import TreeguiError
from treegui.base.files import Stamp, stamp_of
from treegui.base.memory import require_memory
from treegui.base.progress import Progress
from treegui.base.words import find_name, fold, listing
from treegui.table.cells import Cells
from treegui.table.choices import ReadChoices
from treegui.table.databases.address import Address
from treegui.table.databases.connection import Connection, Result, using
from treegui.table.databases.sampling import draw
from treegui.table.databases.selection import Selection, find_table_named, one_select
from treegui.table.databases.systems import LARGEST_READ_WHOLE, SAMPLE_WEIGHT, USUAL_SAMPLE
from treegui.table.grid import Grid
from treegui.table.inference.columns import type_columns
from treegui.table.layout.sheet import Sheet, find_table
from treegui.table.limits import check_shape
from treegui.table.sources.source import Found, Source, joint_stamp, naming_in_errors

_BYTES_IN_A_CELL = 40  # As it arrives, and then typed.
_LOGS = ("-wal", ".wal")  # SQLite and DuckDB first write a change to a second file.


@dataclass(frozen=True)
class Database(Source):
    """With neither a `table` nor a `query`, a file's tables are offered as a workbook's sheets are."""

    address: Address
    table: str = ""
    query: str = ""
    sample: int | None = None  # The most rows to learn from. 0 is all, and None leaves it to the table's size.

    def __post_init__(self) -> None:
        if self.table and self.query:
            raise TreeguiError("Give either a table or a query, and not both.")
        if self.sample is not None and (type(self.sample) is not int or self.sample < 0):
            raise TreeguiError("The sample is a number of rows, or 0 for all of them.")

    @property
    def name(self) -> str:
        if self.query:
            return f"Query of {self.address.path.name if self.address.path else self.address.database or 'a database'}"
        return self.table or self.address.label

    @property
    def short_name(self) -> str:
        return "query" if self.query else self.table.rpartition(".")[2] or Path(self.name).stem

    @property
    def paths(self) -> tuple[Path, ...]:
        return (self.address.path,) if self.address.path else ()

    def stamp(self) -> Stamp | None:
        if (path := self.address.path) is None:
            return None
        logs = [log for ending in _LOGS if (log := stamp_of(Path(f"{path}{ending}"))) and log.size]
        return joint_stamp([stamp_of(path), *logs])

    def read(self, choices: ReadChoices, progress: Progress, headings: Collection[str] = ()) -> Found:
        def work(connection: Connection) -> Found:
            with naming_in_errors(self.name):
                selection, sheet, sheets = self._selected(connection, choices.sheet)
                found, n_rows = self._rows(selection, choices)
            return Found(found, replace(choices, sheet=sheet, sampled_from=n_rows), sheets)

        return using(self.address, work, progress)

    def first_rows(self, count: int, progress: Progress) -> pd.DataFrame:
        """For a preview."""
        names, columns = self.with_rows(None, lambda rows: (rows.names, rows.first_rows(count)), progress)
        if not len(columns[0]):
            return pd.DataFrame(columns=names)
        return type_columns(sheet_of(names, columns), ReadChoices(), progress, may_ask=False)

    def with_rows(self, sheet: str | None, work: Callable[[Selection], Result], progress: Progress) -> Result:
        """Connect, and work on its rows where they are."""
        return using(self.address, lambda connection: work(self._selected(connection, sheet)[0]), progress)

    def _selected(self, connection: Connection, sheet: str | None) -> tuple[Selection, str | None, tuple[str, ...]]:
        """Also the name of the table and of all the others, where they are offered as sheets."""
        flavour = connection.flavour
        if self.query:
            return Selection.of(connection, f"({one_select(self.query, flavour)})"), None, ()
        tables = connection.tables()
        if self.table:
            return Selection.of(connection, flavour.name(*find_table_named(self.table, tables, flavour))), None, ()
        if not tables:
            raise TreeguiError("The database has no table that you may read.")
        if sheet is None and not self.address.path:
            names = listing(sorted(tables), "or", most=12)
            raise TreeguiError(f"Name a table with --table (table= in Python), or give a query. There is {names}.")
        quoted = {name: flavour.name(*table) for name, table in tables.items()}
        if sheet is None:
            filled = (name for name in tables if len(Selection.of(connection, quoted[name]).first_rows(1)[0]))
            sheet = next(filled, next(iter(tables)))
        sheet = find_name(sheet, tables, "table or view")
        return Selection.of(connection, quoted[sheet]), sheet, tuple(tables)

    def _rows(self, selection: Selection, choices: ReadChoices) -> tuple[Sheet, int | None]:
        """Also how many rows there are in all, if these are a sample."""
        n_rows, names = selection.count(), selection.names
        if not n_rows:
            raise TreeguiError("The query gives no rows." if self.query else "The table has no rows.")
        size = USUAL_SAMPLE if self.sample is None and n_rows > LARGEST_READ_WHOLE else self.sample
        size = min(size, n_rows) if size and choices.may_sample else n_rows
        check_shape(size, len(names))
        require_memory(_BYTES_IN_A_CELL * size * len(names), f"Reading {size:,} rows")
        if size == n_rows:
            return sheet_of(names, selection.read(selection.select(), n_rows)), None

        outcome = next((name for name in names if choices.scarce and fold(name) == fold(choices.scarce)), None)
        columns = draw(selection, n_rows, size, outcome)
        notes = [f"These are {len(columns[0]):,} rows drawn at random from {n_rows:,}."]
        if outcome:
            names = [*names, SAMPLE_WEIGHT]
            notes.append(
                f"More were drawn of the scarce values of {outcome!r}. The column {SAMPLE_WEIGHT!r} says how many rows "
                "each stands for, so that rates are the true ones."
            )
        return sheet_of(names, columns, notes), n_rows


def sheet_of(names: list[str], columns: list[Cells], notes: Collection[str] = ()) -> Sheet:
    return find_table(Grid(columns, names, notes=tuple(notes)), header_row=None)

"""A source gives a table's cells. Whatever it is, they are then typed in the same way."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from treegui.base.errors import NoRows, TreeguiError
from treegui.base.files import PathLike, Stamp, stamp_of
from treegui.base.progress import Progress
from treegui.base.words import fold
from treegui.table.choices import Question, ReadChoices
from treegui.table.databases import passwords
from treegui.table.databases.address import Address, is_address, parse_address
from treegui.table.databases.systems import system_of_file
from treegui.table.formats.registry import read_grid
from treegui.table.grid import Grid
from treegui.table.layout.rows import HEAD_ROWS
from treegui.table.layout.sheet import Sheet, find_table
from treegui.table.renames import MissingColumns


@dataclass(frozen=True)
class Found:
    """A source's cells. `choices` are the user's, with what was detected where they were silent."""

    sheet: Sheet
    choices: ReadChoices
    sheets: tuple[str, ...] = ()  # All those of a workbook.


class Source(ABC):
    """Each kind is a frozen dataclass that says where the cells are, and has its two cases in `stored.py`."""

    @property
    @abstractmethod
    def name(self) -> str:
        """As users see it."""

    @property
    def short_name(self) -> str:
        """For use within a column's name."""
        return self.name

    @property
    def inner(self) -> list["Source"]:
        """The sources that it is made of."""
        return []

    @property
    def paths(self) -> tuple[Path, ...]:
        """The files that it reads, which no output may overwrite."""
        return tuple(path for source in self.inner for path in source.paths)

    def stamp(self) -> Stamp | None:
        """Differs once the cells may have changed. None if that cannot be told."""
        return joint_stamp([source.stamp() for source in self.inner]) if self.inner else None

    @abstractmethod
    def read(self, choices: ReadChoices, progress: Progress, headings: Collection[str] = ()) -> Found:
        """`headings` are known to be in the header, which saves guessing where that is."""


@dataclass(frozen=True)
class File(Source):
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def short_name(self) -> str:
        return self.path.stem

    @property
    def paths(self) -> tuple[Path, ...]:
        return (self.path,)

    def stamp(self) -> Stamp | None:
        return stamp_of(self.path)

    def read(self, choices: ReadChoices, progress: Progress, headings: Collection[str] = ()) -> Found:
        with naming_in_errors(self.name):
            return _found_in(read_grid(self.path, choices, progress), choices, headings)


@dataclass(frozen=True)
class Pasted(Source):
    """A project keeps the table, but not the pasted text, which may hold more."""

    text: bytes | None = None

    @property
    def name(self) -> str:
        return "Pasted cells"

    def stamp(self) -> Stamp | None:
        return None if self.text is None else Stamp(0, len(self.text))

    def read(self, choices: ReadChoices, progress: Progress, headings: Collection[str] = ()) -> Found:
        if self.text is None:
            raise TreeguiError("These cells were pasted, so there is no file to read again.")
        with naming_in_errors(self.name):
            return _found_in(read_grid(self.text, choices, progress), choices, headings)


SourceLike = Source | Path | bytes


def as_source(given: SourceLike) -> Source:
    if isinstance(given, Source):
        return given
    return Pasted(given) if isinstance(given, bytes) else source_at(given)


def resolved(source: Source) -> Source:
    """Equal for two paths to one file."""
    return File(source.path.resolve()) if isinstance(source, File) else source


def source_at(
    place: PathLike,
    table: str | None = None,
    query: str | None = None,
    sample: int | None = None,
    password: str | None = None,
) -> Source:
    """From what the user gave: a database's address, or the path of any file."""
    if isinstance(place, str) and is_address(place):
        address, in_address = parse_address(place)
        settings = dict(address.settings)
        if named := settings.pop("table", None):  # Where there are several addresses, each needs its own.
            address, table, query = replace(address, settings=tuple(settings.items())), named, None
        passwords.hold(address, password or in_address)
    elif system := system_of_file(Path(place)):
        address = Address.of_file(system, Path(place))
    elif (table or query or sample is not None) and Path(place).exists():
        raise TreeguiError(f"{Path(place).name} is no database, so it takes no table, query or sample.")
    else:
        return File(Path(place))
    from treegui.table.databases.source import Database  # It imports this module, and SQLGlot is slow to load.

    return Database(address, table or "", query or "", sample)


@dataclass(frozen=True)
class Input:
    """A source that is one of several, with its own choices."""

    source: Source
    choices: ReadChoices = field(default_factory=ReadChoices)

    @property
    def name(self) -> str:
        return f"{self.choices.sheet} of {self.source.name}" if self.choices.sheet else self.source.name

    @property
    def short_name(self) -> str:
        return self.choices.sheet or self.source.short_name


def joint_stamp(parts: Collection[Stamp | None]) -> Stamp | None:
    stamps = list(filter(None, parts))
    if len(stamps) < len(parts):
        return None
    return Stamp(sum(stamp.modified for stamp in stamps), sum(stamp.size for stamp in stamps))


def _found_in(grid: Grid, choices: ReadChoices, headings: Collection[str]) -> Found:
    header_row = _row_with(headings, grid) if choices.header_row is None else choices.header_row
    sheet = find_table(grid, header_row, choices.all_rows)
    detected = replace(
        choices, sheet=grid.sheet, encoding=grid.encoding, separator=grid.separator, header_row=sheet.header_row
    )
    return Found(sheet, detected, grid.sheets)


def _row_with(headings: Collection[str], grid: Grid) -> int | None:
    needed = set(map(fold, headings))
    if not needed or grid.names is not None:
        return None
    rows = grid.rows(np.arange(min(grid.height, HEAD_ROWS)))
    return next((grid.number_of(place) for place, row in enumerate(rows) if needed <= set(map(fold, row))), None)


@contextmanager
def naming_in_errors(name: str) -> Iterator[None]:
    """Add the file's name to an error that does not have it."""
    try:
        yield
    except TreeguiError as error:
        if isinstance(error, Question | MissingColumns) or name in str(error):
            raise
        kind = NoRows if isinstance(error, NoRows) else TreeguiError
        raise kind(f"Cannot open {name}. {error}") from None

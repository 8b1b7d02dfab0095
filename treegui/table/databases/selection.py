"""The rows that the user chose, a table or one SELECT, and the statements that read them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import pyarrow as pa
import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, ParseError, SqlglotError
from sqlglot.tokens import TokenType

from treegui.base.errors import TreeguiError
from treegui.base.words import find_name, fold
from treegui.table.cells import Cells
from treegui.table.databases.connection import SINGLE, Connection, TableName
from treegui.table.databases.flavours import Flavour
from treegui.table.limits import check_shape

_ONLY_SELECT = "treegui only reads, so a query must be one SELECT."
_NOT_READING = (exp.DML, exp.DDL, exp.Command, exp.Into, exp.Lock)
_QUOTES = frozenset('"`[')
_STARTS = (TokenType.SELECT, TokenType.WITH, TokenType.L_PAREN, TokenType.FROM)


@dataclass(frozen=True)
class Selection:
    connection: Connection
    rows: str  # As they are written after FROM.
    names: list[str]
    types: list[str]

    @classmethod
    def of(cls, connection: Connection, rows: str) -> "Selection":
        columns = connection.describe(rows)
        names = [name for name, _ in columns]
        check_shape(0, len(names))
        if not names or not all(names):
            raise TreeguiError("Every column needs a name. In a query, give it one with AS.")
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise TreeguiError(f"Two columns are named {repeated!r}. In the query, give each its own name with AS.")
        return cls(connection, rows, names, [kind for _, kind in columns])

    @property
    def flavour(self) -> Flavour:
        return self.connection.flavour

    @cached_property
    def _zone(self) -> str | None:
        with suppress(ZoneInfoNotFoundError, ValueError):
            if self.flavour.session_zone:
                return ZoneInfo(str(self.connection.rows(f"SELECT {self.flavour.session_zone}")[0][0])).key
        return None

    def value(self, name: str) -> str:
        """A column of `t`, in a plain type."""
        conversion = self.flavour.conversions.get(self.types[self.names.index(name)], self.flavour.other_types)
        return conversion.format(f"t.{self.flavour.name(name)}")

    def count(self) -> int:
        self.connection.progress.report("Counting the rows")
        return int(str(self.connection.rows(f"SELECT {self.flavour.count} FROM {self.rows} AS t")[0][0]))

    def sent(self, name: str) -> str:
        """As `value`, but a single-precision float is sent as a double, so that the driver keeps all its digits."""
        return f"{self.value(name)} * 1e0" if self.types[self.names.index(name)] == SINGLE else self.value(name)

    def received(self, place: int, cells: Cells) -> Cells:
        """Undoes `sent`. Times are put on the session's clock, which other tools show and write to a file."""
        if pa.types.is_timestamp(cells.type) and cells.type.tz and self._zone:
            return Cells(cells.values.cast(pa.timestamp(cells.type.unit, self._zone)))
        is_single = self.types[place] == SINGLE and pa.types.is_floating(cells.type)
        return Cells(cells.values.cast(pa.float32())) if is_single else cells

    def select(self, source: str = "", more: Sequence[str] = ()) -> str:
        """All the columns, and `more`. `source` is what follows FROM, if that is not just the rows."""
        listed = ", ".join(f"{value} AS c{place}" for place, value in enumerate([*map(self.sent, self.names), *more]))
        return f"SELECT {listed} FROM {source or f'{self.rows} AS t'}"

    def read(self, select: str, expected_rows: int = 0) -> list[Cells]:
        """The result of a `select`."""
        columns = self.connection.cells(select, expected_rows)
        return [*map(self.received, range(len(self.names)), columns), *columns[len(self.names) :]]

    def first_rows(self, count: int) -> list[Cells]:
        return self.read(self.flavour.first_rows.format(select=self.select(), count=count))


def find_table_named(name: str, tables: dict[str, TableName], flavour: Flavour) -> TableName:
    """By the name in the list, or with its schema. One in another catalog is not listed, and is taken on trust."""
    known = {".".join(parts): parts for parts in tables.values()} | tables
    if fold(name) not in map(fold, known) and not _QUOTES.isdisjoint(name):  # It is written as in a query.
        with suppress(SqlglotError):
            name = ".".join(part.name for part in exp.to_table(name, dialect=flavour.sqlglot_name).parts)
    if fold(name) not in map(fold, known) and name.count(".") == 2:
        return tuple(name.split("."))
    is_full = name not in tables and fold(name) not in map(fold, tables) and fold(name) in map(fold, known)
    return known[find_name(name, known if is_full else tables, "table or view")]


def one_select(query: str, flavour: Flavour) -> str:
    """The query as it was written, but for its comments, which MySQL may run, and its closing semicolon."""
    dialect = sqlglot.Dialect.get_or_raise(flavour.sqlglot_name)
    try:
        tokens = dialect.tokenize(query)
        while tokens and tokens[-1].token_type is TokenType.SEMICOLON:
            tokens.pop()
        if not tokens or tokens[0].token_type not in _STARTS:
            raise TreeguiError(_ONLY_SELECT)
        first, *others = dialect.parser(error_level=ErrorLevel.IMMEDIATE).parse(tokens, query)
    except (SqlglotError, RecursionError) as error:
        place = error.errors[0] if isinstance(error, ParseError) and error.errors else None
        where = f" The trouble is in line {place['line']}, near {place['highlight']!r}." if place else ""
        raise TreeguiError(
            f"treegui cannot follow the query, so it cannot be sure that it only reads.{where} "
            "If the query is right, make a view of it in the database, and open that."
        ) from None
    if others or not isinstance(first, exp.Query) or first.find(*_NOT_READING):
        raise TreeguiError(_ONLY_SELECT)
    parts, end = [], tokens[0].start
    for token in (token for token in tokens if token.token_type is not TokenType.HINT):
        gap = query[end : token.start]
        parts += [" " if gap.strip() else gap, query[max(token.start, end) : token.end + 1]]
        end = token.end + 1
    return "".join(parts)

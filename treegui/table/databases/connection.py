"""What every driver must be able to do, and the one way to use it: read-only, with Cancel, and with plain messages."""

import re
import socket
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from pkgutil import resolve_name
from threading import Thread
from typing import Any, ClassVar, TypeVar

import pyarrow as pa

from treegui.base.errors import TreeguiError
from treegui.base.files import reading
from treegui.base.progress import Progress
from treegui.base.words import shortened
from treegui.table.cells import Cells
from treegui.table.databases.address import Address, without_passwords
from treegui.table.databases.columns import ROWS_IN_A_BATCH, Answer, Batch, joined_cells
from treegui.table.databases.flavours import Flavour
from treegui.table.databases.passwords import PasswordNeeded, note_accepted, note_refused, password_for

Result = TypeVar("Result")
TableName = tuple[str, ...]  # With any schema before it.
SECONDS_TO_CONNECT = 10  # Longer, and a mistyped host looks like a program that hangs.
SINGLE = "single"  # The type of a float that a driver would cut to six digits, or widen with false ones.
_SECONDS_BETWEEN_CHECKS, _TRIES_TO_CANCEL = 0.05, 40  # Cancel waits for two seconds at most.
_LONGEST_REASON = 500  # Characters. A driver's message can hold the whole query.
_PREAMBLE = re.compile(r".*(ERROR|FATAL|fe_sendauth):\s*|^\[\w{5}\] ", re.DOTALL)
_POSTSCRIPT = re.compile(r"\n\n|\nLINE |\n'|Query was:|\(-?\d+\) \(SQL")
_REACHED: set[Address] = set()


class Connection(ABC):
    """Its constructor connects. All but `cancel` is called on one thread.

    `execute` and `close` suit a driver with Python's database interface, whose `connect` sets the two attributes.
    """

    errors: ClassVar[tuple[type[Exception], ...]]  # Those that its driver raises.
    flavour: Flavour
    _connection: Any
    _cursor: Any

    def __init__(self, address: Address, password: str, progress: Progress) -> None:
        self.address, self.progress = address, progress
        self.connect(password)

    @abstractmethod
    def connect(self, password: str) -> None: ...

    def execute(self, statement: str) -> Answer:
        self._cursor.execute(statement)
        return [column[0] for column in self._cursor.description or ()], self._fetched()

    def _fetched(self) -> Iterator[Batch]:
        while self._cursor.description and (rows := self._cursor.fetchmany(ROWS_IN_A_BATCH)):
            yield list(zip(*rows, strict=True))

    @abstractmethod
    def cancel(self) -> None:
        """Stop the statement that is running, on the server too."""

    def close(self) -> None:
        """Whatever was not committed is rolled back."""
        self._connection.close()

    def check_alive(self) -> None:
        """Raises if the connection was lost. It is called after an error."""
        if not self.address.path:  # A file has no connection to lose.
            self.rows("SELECT 1")

    def rows(self, statement: str) -> list[tuple[object, ...]]:
        """A small result, as Python's values."""
        self.progress.check()
        rows: list[tuple[object, ...]] = []
        for batch in self.execute(statement)[1]:
            rows += zip(*(part.to_pylist() if isinstance(part, pa.Array) else part for part in batch), strict=True)
        return rows

    def cells(self, statement: str, expected_rows: int = 0) -> list[Cells]:
        """A result of any size, column by column."""
        self.progress.check()
        names, batches = self.execute(statement)
        return joined_cells(len(names), self._reported(batches, expected_rows))

    def _reported(self, batches: Iterator[Batch], expected_rows: int) -> Iterator[Batch]:
        n_rows = 0
        for batch in batches:
            n_rows += len(batch[0])
            self.progress.report("Reading", min(n_rows / expected_rows, 1) if expected_rows else -1)
            yield batch

    def tables(self) -> dict[str, TableName]:
        """The tables and views, by the names that the user knows them by."""
        assert self.flavour.tables is not None
        return {
            str(name) if is_at_hand else f"{schema}.{name}": (str(schema), str(name))
            for schema, name, is_at_hand in self.rows(self.flavour.tables)
        }

    def describe(self, rows: str) -> list[tuple[str, str]]:
        """Each column's name, and its type as the flavour's `conversions` know it."""
        nothing = f"SELECT * FROM {rows} AS t WHERE 0 = 1"
        names, batches = self.execute(nothing)
        for _ in batches:  # A result must be read to its end before the next.
            pass
        if self.flavour.type_of is None or not names or len(set(names)) < len(names):
            return list(zip(names, self.last_types() or [""] * len(names), strict=True))
        types = ", ".join(self.flavour.type_of.format(f"t.{self.flavour.name(name)}") for name in names)
        (found,) = self.rows(f"SELECT {types} FROM (SELECT 1) AS one LEFT JOIN ({nothing}) AS t ON 1 = 1")
        return list(zip(names, map(str, found), strict=True))

    def last_types(self) -> list[str]:
        """Of the last result, for a database that has no SQL to tell them. Empty if none needs care."""
        return []


def was_reached(address: Address) -> bool:
    """Whether the user has connected to it since treegui was started."""
    return address in _REACHED


def using(address: Address, work: Callable[[Connection], Result], progress: Progress) -> Result:
    """Connect, do the work, and close. That is done on another thread, so that this one can always cancel it."""
    result, opened = Future[Result](), list[Connection]()
    inner = Progress(progress.report)

    def attempt() -> None:
        try:
            result.set_result(_connect_and_work(address, work, inner, opened.append))
        except BaseException as error:
            result.set_exception(error)

    Thread(target=attempt, daemon=True).start()
    try:
        while not wait([result], _SECONDS_BETWEEN_CHECKS).done:
            progress.check()
    except BaseException:  # Cancel, or Ctrl+C.
        inner.cancel()
        # A request that comes just before a statement begins is lost, so it is repeated.
        for _ in range(_TRIES_TO_CANCEL if opened else 0):
            with suppress(Exception):
                opened[0].cancel()
            if wait([result], _SECONDS_BETWEEN_CHECKS).done:
                break
        raise
    return result.result()


def _connect_and_work(
    address: Address, work: Callable[[Connection], Result], progress: Progress, note: Callable[[Connection], object]
) -> Result:
    progress.report("Connecting")
    driver, password = driver_for(address), password_for(address)
    errors = (*driver.errors, pa.ArrowException, OSError)
    if address.path:
        with reading(address.path):
            address.path.open("rb").close()
    try:
        connection = driver(address, password, progress)
    except errors as error:
        raise _refusal(address, _reason(error, password)) from None
    note(connection)
    _REACHED.add(address)
    note_accepted(address)
    try:
        for statement in connection.flavour.read_only:
            connection.rows(statement)
        return work(connection)
    except errors as error:
        progress.check()
        try:
            connection.check_alive()
        except errors:
            raise TreeguiError(f"The connection to {address.label} was lost. Nothing has changed. Try again.") from None
        raise TreeguiError(f"{address.label} answered with an error: {_reason(error, password)}") from None
    finally:
        with suppress(*errors):
            connection.close()


def driver_for(address: Address) -> type[Connection]:
    system = address.system
    try:
        return resolve_name(f"treegui.table.databases.drivers.{system.driver}")
    except ImportError as error:
        raise TreeguiError(
            f"The driver for {system.label} is missing: {str(error).rstrip('.')}. "
            f'Install it with: pip install "treegui[{system.extra}]"'
        ) from None


def _refusal(address: Address, reason: str) -> TreeguiError:
    text = f"Cannot connect to {address.label}: {reason}"
    if address.path:
        return TreeguiError(text)
    if (port := address.port or address.system.port) and address.host and not address.host.startswith("/"):
        try:
            socket.create_connection((address.host, port), SECONDS_TO_CONNECT / 2).close()
        except (OSError, UnicodeError):
            return TreeguiError(
                f"No server answers at {address.host}, port {port}. Check the name, the port and your network."
            )
    note_refused(address)
    return PasswordNeeded(address, text)


def _reason(error: Exception, password: str) -> str:
    """The driver's own words, without the statement or the stack that some add."""
    words = next((part for part in reversed(error.args) if isinstance(part, str)), "") or str(error)
    words = words.replace(password, "***") if password else words
    first = _PREAMBLE.sub("", _POSTSCRIPT.split(words.strip())[0])
    return shortened(" ".join(without_passwords(first).split()), _LONGEST_REASON)

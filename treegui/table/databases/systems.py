"""The kinds of database that treegui opens, and how much it reads. This imports no driver and nothing slow."""

import re
from dataclasses import dataclass
from pathlib import Path

LARGEST_READ_WHOLE, USUAL_SAMPLE = 1_000_000, 200_000  # In rows.
# The column that a sample gains if it keeps more of a scarce outcome. Training always weights its rows by this.
SAMPLE_WEIGHT = "treegui_sample_weight"
_HEAD_BYTES = 16


@dataclass(frozen=True, kw_only=True)
class System:
    schemes: tuple[str, ...]  # With which its addresses begin. The first is the one that treegui writes.
    label: str
    driver: str  # Its `Connection`, as "module:class" within `drivers/`.
    extra: str = "databases"  # That of treegui's extras which installs the driver.
    port: int | None = None
    signature: bytes | None = None  # A pattern for the first bytes, if a database is one file.
    endings: tuple[str, ...] = ()  # For file dialogs only: a file is never judged by its name.
    password_key: str = "password"  # The driver's name for the password,
    password_label: str = "Password"  # and the user's.
    host_label: str = "Server"
    host_hint: str = "Its name, or a whole address"
    has_databases: bool = True  # Whether an address names one of the server's databases.

    @property
    def name(self) -> str:
        return self.schemes[0]

    @property
    def is_file(self) -> bool:
        return self.signature is not None


ODBC = System(
    schemes=("odbc",),
    label="ODBC",
    driver="odbc:Odbc",
    password_key="PWD",
    host_label="Data source",
    host_hint="Its name, or a connection string",
    has_databases=False,
)
SYSTEMS = (
    System(
        schemes=("sqlite",),
        label="SQLite",
        driver="sqlite:Sqlite",
        signature=rb"SQLite format 3\x00",
        endings=(".sqlite", ".sqlite3", ".db"),
    ),
    System(
        schemes=("duckdb",),
        label="DuckDB",
        driver="duckdb:DuckDb",
        signature=rb".{8}DUCK..\x00\x00",
        endings=(".duckdb", ".ddb"),
    ),
    System(schemes=("postgresql", "postgres"), label="PostgreSQL", driver="postgresql:PostgreSql", port=5432),
    System(schemes=("mysql", "mariadb"), label="MySQL or MariaDB", driver="mysql:MySql", port=3306),
    ODBC,
    System(
        schemes=("sc",),
        label="Spark Connect",
        driver="spark:Spark",
        extra="spark",
        port=15002,
        password_key="token",
        password_label="Token",
        has_databases=False,
    ),
)
SERVERS = tuple(system for system in SYSTEMS if not system.is_file)
DATABASE_ENDINGS = tuple(ending for system in SYSTEMS for ending in system.endings)


def system_of_file(path: Path) -> System | None:
    """None if it is no database, or cannot be read."""
    try:
        if not path.is_file():  # A pipe would lose the bytes that are looked at here.
            return None
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError:
        return None
    return next((system for system in SYSTEMS if system.signature and re.match(system.signature, head, re.S)), None)

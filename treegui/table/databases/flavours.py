"""How the SQL that reads and samples a table differs between databases."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlglot import exp

_SCHEMAS = (
    "SELECT table_schema, table_name, table_schema = {current} FROM information_schema.tables "
    "WHERE table_schema NOT IN ('information_schema', 'pg_catalog') AND {more}"
)


@dataclass(frozen=True, kw_only=True)
class Flavour:
    """In each template, `{0}` stands for an expression. The rows that are read are named `t`."""

    sqlglot_name: str  # Whose rules SQLGlot follows in checking a query, and in quoting names and text.
    dialect: str  # That of the exported SQL.
    read_only: tuple[str, ...] = ()  # The statements that begin every session.
    # Each table's schema and name, and whether the name alone finds it. None if the driver lists them.
    tables: str | None = None
    count: str = "COUNT(*)"
    first_rows: str = "{select} LIMIT {count}"
    # A number from 0 to 1, drawn for each row in turn, and the same ones each time after the statements of `seed`.
    random: str | None = None
    seed: tuple[str, ...] = ()
    unmerged: str = "{0}"  # Rows that are all worked out before any is drawn.
    # Without `random`, a row is drawn by this whole number and by its place among the rows that share it.
    row_hash: str = "(SELECT 0)"
    modulo: str = "({0}) % {1}"
    # The name of a column's type, and what makes some types plain: one that Arrow and the exported SQL both know.
    type_of: str | None = None
    conversions: Mapping[str, str] = field(default_factory=dict, hash=False)
    other_types: str = "{0}"
    timestamp: str = "CAST({0} AS TIMESTAMP)"  # From ISO text.
    session_zone: str | None = None  # Its name, where the driver gives times in UTC instead.
    is_text: str | None = None  # Tests one value, where a column of numbers may also hold text.

    def name(self, *parts: str) -> str:
        return ".".join(exp.to_identifier(part, quoted=True).sql(self.sqlglot_name) for part in parts)

    def literal(self, text: str) -> str:
        return exp.Literal.string(text).sql(self.sqlglot_name)

    def cast(self, expression: str, type_name: str) -> str:
        """To a type as SQLGlot names it."""
        before, _, after = exp.cast(exp.Null(), type_name).sql(self.sqlglot_name).partition("NULL")
        return f"{before}{expression}{after}"


_PLAIN_IN_POSTGRESQL = (
    "boolean", "smallint", "integer", "bigint", "real", "double precision", "numeric", "text", "character varying",
)  # fmt: skip
_DATES_IN_POSTGRESQL = ("date", "timestamp without time zone", "timestamp with time zone")
_FINITE_DATE = "CASE WHEN ISFINITE({0}) THEN {0} END"  # 'infinity' is blank.

SQLITE = Flavour(
    sqlglot_name="sqlite",
    dialect="standard",
    read_only=("PRAGMA query_only = ON",),
    tables=(
        "SELECT 'main', name, 1 FROM sqlite_master "
        "WHERE type IN ('table', 'view') AND SUBSTR(name, 1, 7) <> 'sqlite_' ORDER BY type, rowid"
    ),
    timestamp="REPLACE({0}, 'T', ' ')",
    is_text="TYPEOF({0}) = 'text'",
)
DUCKDB = Flavour(
    sqlglot_name="duckdb",
    dialect="standard",
    tables=_SCHEMAS.format(current="CURRENT_SCHEMA()", more="table_catalog = CURRENT_DATABASE() ORDER BY table_type"),
    random="RANDOM()",
    seed=("SET threads = 1", "SELECT SETSEED(0.5)"),
    type_of="TYPEOF({0})",
    conversions={"INTERVAL": "TO_SECONDS(EPOCH({0}))"}
    | dict.fromkeys(("DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE"), _FINITE_DATE),
)
POSTGRESQL = Flavour(
    sqlglot_name="postgres",
    dialect="postgresql",
    # Within one transaction, no query can turn this off, and a count and a sample see the same rows.
    read_only=(
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
        "SET LOCAL standard_conforming_strings = on",
        "SET LOCAL DateStyle = ISO",
        "SET LOCAL IntervalStyle = postgres",
    ),
    tables=(
        "SELECT CAST(nspname AS TEXT), CAST(relname AS TEXT), pg_table_is_visible(c.oid) "
        "FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = relnamespace "
        "WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^(pg_|information_schema$)' "
        "AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')"
    ),
    random="RANDOM()",
    seed=(
        "SET LOCAL max_parallel_workers_per_gather = 0",
        "SET LOCAL synchronize_seqscans = off",
        "SELECT CAST(SETSEED(0.5) AS TEXT)",
    ),
    unmerged="(SELECT * FROM {0} AS t OFFSET 0)",
    type_of="CAST(PG_TYPEOF({0}) AS TEXT)",
    conversions={"money": "CAST({0} AS NUMERIC)", "interval": "EXTRACT(EPOCH FROM {0}) * INTERVAL '1 second'"}
    | dict.fromkeys(_PLAIN_IN_POSTGRESQL, "{0}")
    | dict.fromkeys(_DATES_IN_POSTGRESQL, _FINITE_DATE),
    other_types="CAST({0} AS TEXT)",
    session_zone="CURRENT_SETTING('TimeZone')",
)
MYSQL = Flavour(
    sqlglot_name="mysql",
    dialect="mysql",
    read_only=("SET SESSION TRANSACTION READ ONLY",),
    tables=_SCHEMAS.format(current="DATABASE()", more="table_schema NOT IN ('mysql', 'performance_schema', 'sys')"),
    random="RAND(1)",
    conversions={"bits": "{0} + 0"},
    timestamp="CAST({0} AS DATETIME(6))",
)
SPARK = Flavour(sqlglot_name="spark", dialect="spark", random="RAND(1)", session_zone="CURRENT_TIMEZONE()")
_ANY_OTHER = Flavour(
    sqlglot_name="", dialect="standard", first_rows="{select} FETCH FIRST {count} ROWS ONLY", modulo="MOD({0}, {1})"
)
_BY_PRODUCT = {
    "sqlite": SQLITE,
    "duckdb": DUCKDB,
    "postgresql": POSTGRESQL,
    "mysql": MYSQL,
    "mariadb": MYSQL,
    "spark": SPARK,
    "databricks": SPARK,
    "sql server": Flavour(
        sqlglot_name="tsql",
        dialect="sqlserver",
        count="COUNT_BIG(*)",
        first_rows="SELECT TOP {count} * FROM ({select}) AS t",
        row_hash="BINARY_CHECKSUM(*)",
        timestamp="CAST({0} AS DATETIME2)",
    ),
    "snowflake": Flavour(sqlglot_name="snowflake", dialect="snowflake", row_hash="HASH(t.*)"),
    "bigquery": Flavour(
        sqlglot_name="bigquery",
        dialect="bigquery",
        row_hash="FARM_FINGERPRINT(TO_JSON_STRING(t))",
        modulo="MOD({0}, {1})",
        timestamp="CAST({0} AS DATETIME)",
    ),
}


def flavour_of_product(product: str) -> Flavour:
    """From the name that an ODBC driver gives its database."""
    return next((flavour for name, flavour in _BY_PRODUCT.items() if name in product.lower()), _ANY_OTHER)

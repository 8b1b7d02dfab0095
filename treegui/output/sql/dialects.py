"""The databases that SQL is written for, and all that differs between them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from treegui.base.errors import not_found
from treegui.output.sql.calendar import parts_of_text


def _date_parts(
    part: str, *, weekday: str, days: str, names: str = "YEAR MONTH DAY HOUR MINUTE SECOND"
) -> dict[str, str]:
    """`part` takes one of `names` from a date. The weekday counts from 1 for Monday, and the days from 1970."""
    year, month, day, hour, minute, second = (part.replace("PART", name) for name in names.split())
    seconds = f"{hour} * 3600 + {minute} * 60 + FLOOR({second})"
    return {"year": year, "month": month, "day": day, "weekday": weekday, "days": days, "seconds": seconds}


def _by_rounding(is_double: str, double: str, single: str) -> str:
    """For a database that prints a single with only 6 digits: the shortest rounding that is the same single."""
    number = f"CAST({{0}} AS {double})"
    roundings = [f"ROUND({number}, {digits - 1} - FLOOR(LOG10(ABS({{0}}))))" for digits in (6, 7, 8, 9)]
    branches = " ".join(f"WHEN CAST({value} AS {single}) = {{0}} THEN {value}" for value in roundings)
    return f"CASE WHEN {{0}} = 0 OR {is_double} THEN {number} {branches} END"


# A *single* is a number in single precision. COALESCE gives 0.1 the column's type, and so tells a single from a double
# before any row is read.
_SINGLE_BY_TEXT = (
    "CASE WHEN COALESCE(0.1, {0}) = 0.1e0 THEN CAST({0} AS DOUBLE PRECISION) "
    "ELSE CAST(CAST({0} AS VARCHAR) AS DOUBLE PRECISION) END"
)
# True if no single has this value, or if its text reads back as the same number. The last test is the slowest.
_IS_DOUBLE_IN_MYSQL = (
    "ABS({0}) > 1e38 OR CAST({0} AS FLOAT) <> CAST({0} AS DOUBLE) "
    "OR CAST(CAST({0} AS CHAR) AS DOUBLE) = CAST({0} AS DOUBLE)"
)
_NUMBER_PATTERN = "'^[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[+-]?[0-9]+)?$'"
# Spark prints an interval as INTERVAL '-1 02:30' DAY TO MINUTE, with whichever of the four fields its type has.
_SPARK_INTERVAL = (
    "CASE WHEN TYPEOF({0}) RLIKE '^interval (day|hour|minute|second)' THEN "
    "IF(CAST({0} AS STRING) LIKE '%-%', -1, 1) * AGGREGATE(ZIP_WITH("
    "REGEXP_EXTRACT_ALL(CAST({0} AS STRING), '[0-9.]+', 0), SLICE(ARRAY(86400, 3600, 60, 1), "
    "GREATEST(FIND_IN_SET(SPLIT_PART(TYPEOF({0}), ' ', 2), 'day,hour,minute,second'), 1), 4), "
    "(part, size) -> COALESCE(CAST(part AS DOUBLE) * size, 0)), 0D, (total, part) -> total + part) ELSE {1} END"
)


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """In each template, `{}` or `{0}` stands for an expression."""

    name: str
    label: str
    # Whose rules SQLGlot follows in quoting names and text.
    sqlglot_name: str
    other_names: tuple[str, ...] = ()
    # Any value as Unicode text.
    as_text: str
    # A date in ISO form, with its offset from UTC if it has one.
    date_text: str = "CAST({0} AS VARCHAR)"
    # A number as a double, where single precision's 0.699999988 becomes 0.7. None if there is no single precision.
    as_decimal: str | None = None
    # A double, or NULL for NaN, which would otherwise be above every threshold.
    without_nan: str = "NULLIF({}, 'NaN')"
    # Text as a double, or NULL if it is no number.
    try_number: str = "TRY_CAST({0} AS DOUBLE)"
    # The seconds of the column `{0}` if it is an interval that does not print as a clock does, or else `{1}`.
    interval_or: str = "{1}"
    # Text that equals only the same characters. Left to itself, a server may take Peña for Pena, or 👍 for 👎.
    exact_text: str = "{}"
    # What marks a literal as Unicode, whatever the character set of the database or connection.
    text_prefix: str = ""
    # A date from its text. Plain text can be compared with a DATE, a TIMESTAMP and SQLite's dates alike.
    date: str = "{}"
    # How each part that a formula may need is taken from the date `{0}`.
    date_parts: Mapping[str, str] = field(hash=False)
    ln: str = "LN"
    has_booleans: bool = True
    # A join that works out expressions once for each row. See `steps.py`. Without one, a subquery does it.
    lateral_join: str | None = None
    # How many such joins or subqueries may follow each other.
    most_stages: int = 250
    # Whether the second of two columns of one name is renamed in a subquery or a new table, rather than refused.
    renames_duplicates: bool = False
    # A pattern for the characters that no column's name can hold.
    unfit_in_names: str | None = None
    longest_name: int | None = None
    counts_bytes: bool = False  # In a name's length, rather than characters.
    # What cannot stay text even between quotes.
    unquotable: tuple[str, ...] = ("\0",)


STANDARD = Dialect(
    name="standard",
    label="Standard",
    sqlglot_name="postgres",
    other_names=("sqlite", "duckdb", "ansi"),
    as_text="CAST({} AS VARCHAR)",
    renames_duplicates=True,
    as_decimal=_SINGLE_BY_TEXT,
    try_number=(
        "CASE WHEN RTRIM(LTRIM(LTRIM({0}, '+-'), '0123456789.'), '0123456789') IN ('', 'e', 'e+', 'e-') "
        "AND LTRIM({0}, '+-.e') <> '' THEN CAST({0} AS DOUBLE PRECISION) END"
    ),
    date_parts=parts_of_text("NULLIF(CAST({0} AS VARCHAR), '')"),
)
DIALECTS = (
    STANDARD,
    Dialect(
        name="postgresql",
        label="PostgreSQL",
        sqlglot_name="postgres",
        other_names=("postgres",),
        date_parts=_date_parts(
            "EXTRACT(PART FROM CAST({0} AS TIMESTAMP))",
            weekday="EXTRACT(ISODOW FROM {0})",
            days="CAST({0} AS DATE) - DATE '1970-01-01'",
        ),
        as_text="CAST({} AS VARCHAR)",
        exact_text='{} COLLATE "default"',  # Only a column's own collation can ignore accents.
        date_text='CAST({0} AS VARCHAR) COLLATE "default"',
        as_decimal=_SINGLE_BY_TEXT,
        try_number=f"CASE WHEN {{0}} ~ {_NUMBER_PATTERN} THEN CAST({{0}} AS DOUBLE PRECISION) END",
        lateral_join="CROSS JOIN LATERAL (SELECT {named} OFFSET 0) AS {alias}",  # OFFSET keeps it from being inlined.
        longest_name=63,
        counts_bytes=True,
    ),
    Dialect(
        name="spark",
        label="Spark",
        sqlglot_name="spark",
        date_parts=_date_parts("PART({0})", weekday="WEEKDAY({0}) + 1", days="DATEDIFF({0}, '1970-01-01')"),
        as_text="CAST({} AS STRING)",
        date_text=(
            "IF(TYPEOF({0}) = 'timestamp', DATE_FORMAT({0}, 'yyyy-MM-dd HH:mm:ss.SSSSSSXXX'), CAST({0} AS STRING))"
        ),
        as_decimal="IF(TYPEOF({0}) = 'float', CAST(CAST({0} AS STRING) AS DOUBLE), CAST({0} AS DOUBLE))",
        without_nan="NANVL({}, NULL)",
        interval_or=_SPARK_INTERVAL,
        lateral_join="LATERAL VIEW INLINE(ARRAY(STRUCT({named}))) {alias}",
        most_stages=40,  # Its analyser takes two rounds for each, and gives up after 100.
        unquotable=("\0", "${"),  # Spark fills in ${…} before it looks for quotes.
    ),
    Dialect(
        name="bigquery",
        label="BigQuery",
        sqlglot_name="bigquery",
        date_parts=_date_parts(
            "EXTRACT(PART FROM CAST({0} AS DATETIME))",
            weekday="MOD(EXTRACT(DAYOFWEEK FROM {0}) + 5, 7) + 1",
            days="UNIX_DATE(CAST({0} AS DATE))",
        ),
        as_text="CAST({} AS STRING)",
        exact_text="COLLATE({}, '')",
        date_text="CAST({0} AS STRING)",
        without_nan="IF(IS_NAN({0}), NULL, {0})",
        try_number="SAFE_CAST({0} AS FLOAT64)",
        lateral_join="CROSS JOIN UNNEST([STRUCT({named})]) AS {alias}",
        unfit_in_names=r"[^\p{L}\p{N}\p{M}\p{Pc}\p{Pd}&%=+:'<>#| ]",
        longest_name=300,
    ),
    Dialect(
        name="snowflake",
        label="Snowflake",
        sqlglot_name="snowflake",
        date_parts=_date_parts(
            "EXTRACT(PART FROM CAST({0} AS TIMESTAMP))",
            weekday="DAYOFWEEKISO({0})",
            days="DATEDIFF(DAY, CAST('1970-01-01' AS DATE), {0})",
        ),
        as_text="CAST({} AS VARCHAR)",
        exact_text="COLLATE({}, '')",
        lateral_join=", LATERAL (SELECT {named}) AS {alias}",
        longest_name=255,
    ),
    Dialect(
        name="sqlserver",
        label="SQL Server",
        sqlglot_name="tsql",
        date_parts=_date_parts(
            "DATEPART(PART, CAST({0} AS DATETIME2))",
            weekday="(DATEPART(WEEKDAY, {0}) + @@DATEFIRST + 5) % 7 + 1",
            days="DATEDIFF(DAY, CAST('19700101' AS DATE), {0})",
        ),
        ln="LOG",
        other_names=("tsql", "mssql"),
        as_text="CAST({} AS NVARCHAR(MAX))",  # VARCHAR turns whatever is outside its code page into "?".
        exact_text="{} COLLATE Latin1_General_100_BIN2",
        text_prefix="N",
        date="CAST({} AS DATETIME2)",
        has_booleans=False,
        date_text="CONVERT(VARCHAR(40), {0}, 121)",
        as_decimal=_by_rounding("SQL_VARIANT_PROPERTY({0}, 'BaseType') <> 'real'", "FLOAT", "REAL"),
        without_nan="{}",
        try_number="TRY_CAST(NULLIF({0}, '') AS FLOAT)",
        lateral_join="CROSS APPLY (SELECT {named}) AS {alias}",
        longest_name=128,
    ),
    Dialect(
        name="mysql",
        label="MySQL",
        sqlglot_name="mysql",
        date_parts=_date_parts("PART({0})", weekday="WEEKDAY({0}) + 1", days="DATEDIFF({0}, '1970-01-01')"),
        other_names=("mariadb",),
        as_text="CONVERT({} USING utf8mb4)",
        exact_text="{} COLLATE utf8mb4_bin",
        text_prefix="_utf8mb4",
        date_text="CAST({0} AS CHAR)",
        as_decimal=_by_rounding(_IS_DOUBLE_IN_MYSQL, "DOUBLE", "FLOAT"),
        without_nan="{}",
        try_number=f"CASE WHEN {{0}} REGEXP {_NUMBER_PATTERN} THEN CAST({{0}} AS DOUBLE) END",
        # MariaDB has no LATERAL.
        lateral_join="CROSS JOIN JSON_TABLE(JSON_ARRAY({values}), '$' COLUMNS ({paths})) AS {alias}",
        most_stages=60,  # A query can join 61 tables.
        unfit_in_names=r"[\U00010000-\U0010FFFF]| $",
        longest_name=64,
    ),
)


def find_dialect(name: str) -> Dialect:
    """By its name, its label or another name in common use."""
    wanted = re.sub(r"[\s_-]", "", name.lower())
    for dialect in DIALECTS:
        if wanted == dialect.name or wanted in dialect.other_names:
            return dialect
    raise not_found("SQL dialect", name, [dialect.name for dialect in DIALECTS])

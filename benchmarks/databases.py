"""Reading a million rows from a database, beside its driver alone. This starts PostgreSQL, as the tests do."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial

import treegui
from benchmarks.measuring import Line, costs, in_turns
from tests.databases import servers

_TABLE = """
CREATE TABLE customers AS
WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 1000000)
SELECT id, NULLIF(18 + id % 61, 40) AS age, id % 73 AS tenure, 'plan ' || id % 3 AS plan, 'area ' || id % 47 AS area,
  CAST(id % 7919 / 100.0 AS NUMERIC(8, 2)) AS fee, id % 11 AS calls, CAST(id % 9973 / 7.0 AS REAL) AS used,
  {day} AS joined, CASE WHEN id % 13 = 0 THEN 'yes' ELSE 'no' END AS churned
FROM n
"""


def _line(server: servers.Served, day: str, driver: str, fetch: partial[object]) -> Line:
    server.run(_TABLE.format(day=day))
    ours, theirs = in_turns(partial(treegui.read_table, server.address, table="customers"), fetch, turns=5)
    return costs(f"{server.product}, 1,000,000 × 10", ours, driver, theirs, 2)


def _by_adbc(address: str) -> object:
    from adbc_driver_postgresql import dbapi

    with dbapi.connect(address) as session, session.cursor() as cursor:
        return cursor.execute("SELECT * FROM customers").fetch_arrow_table()


def _by_sqlite3(path: str) -> object:
    with closing(sqlite3.connect(path)) as session:
        return session.execute("SELECT * FROM customers").fetchall()


def postgresql() -> Iterator[Line]:
    with servers.postgresql() as server:
        yield _line(server, "DATE '2020-01-01' + id % 1500", "ADBC, to Arrow", partial(_by_adbc, server.address))


def sqlite() -> Iterator[Line]:
    with servers.sqlite() as file:
        yield _line(file, "DATE(2458850 + id % 1500)", "`sqlite3`, to tuples", partial(_by_sqlite3, file.address))


ALL = [postgresql, sqlite]

"""Each kind of database gives the rows that a file would, only reads, and can be cancelled."""

import re
import threading
import time

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.databases.servers import PASSWORD
from treegui import TreeguiError
from treegui.base.progress import Cancelled, Progress
from treegui.table.databases.connection import using
from treegui.table.notation import styles_of
from treegui.table.read import open_table
from treegui.table.sources.source import source_at

# For each type: its cells in a file, and then how each database writes them.
TYPES = {
    "price": (["1.250", "-2.500", ""], {"*": "CAST({} AS DECIMAL(12, 3))"}),
    "long_code": (
        ["12345678901234567891", "12345678901234567892", ""],
        {"*": "CAST({} AS DECIMAL(20, 0))", "SQLite": "{}"},
    ),
    "money": (["1234.56", "-0.5", ""], {"PostgreSQL": "CAST({} AS MONEY)", "ODBC": "CAST({} AS MONEY)"}),
    "whole": (["3000000001", "-7", ""], {"*": "CAST({} AS BIGINT)", "MariaDB": "CAST({} AS SIGNED)"}),
    "single": (["0.7", "123456.7", ""], {"*": "CAST({} AS REAL)", "MariaDB": "CAST({} AS FLOAT)"}),
    "padded": (["ab", "Peña 👍", ""], {"*": "CAST({} AS CHAR(9))", "Spark": "RPAD({}, 9)"}),
    "day": (["2024-02-29", "1969-12-31", ""], {"*": "CAST({} AS DATE)", "SQLite": "{}"}),
    "zoned": (
        ["2024-07-01 00:30:00+02:00", "2024-01-01 23:30:00+01:00", ""],
        {"PostgreSQL": "CAST({} AS TIMESTAMPTZ)", "Spark": "CAST({} AS TIMESTAMP)", "SQLite": "{}"},
    ),
    "duration": (
        ["26:30:00", "-01:00:30", ""],
        {
            "*": "CAST({} AS INTERVAL)",
            "MariaDB": "CAST({} AS TIME)",
            "SQLite": "{}",
            "Spark": "CAST({} AS INTERVAL HOUR TO SECOND)",
        },
    ),
    "time_of_day": (["09:15:00", "21:00:30", ""], {"*": "CAST({} AS TIME)", "SQLite": "{}", "Spark": "{}"}),
    "uuid": (
        ["a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", ""],
        {"PostgreSQL": "CAST({} AS UUID)", "DuckDB": "CAST({} AS UUID)"},
    ),
}
SLOW = {
    "SQLite": "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT MAX(x) AS x FROM n",
    "Spark": "SELECT MAX(HASH(id)) AS x FROM RANGE(10000000000000)",
    "*": "SELECT SUM(a.fee * b.fee * c.fee) AS x FROM customers AS a, customers AS b, customers AS c",
}
RUNNING = {
    "PostgreSQL": "SELECT pid FROM pg_stat_activity WHERE state = 'active' AND query ~ 'a[.]fee'",
    "MariaDB": "SELECT id FROM information_schema.processlist WHERE info REGEXP 'a[.]fee'",
}
RUNNING["ODBC"] = RUNNING["PostgreSQL"]
KILL = {
    "PostgreSQL": "SELECT pg_terminate_backend({})",
    "ODBC": "SELECT pg_terminate_backend({})",
    "MariaDB": "KILL {}",
}


def test_the_same_rows_give_the_same_tree_as_from_a_file(database, customers, tmp_path):
    customers.to_csv(tmp_path / "customers.csv", index=False)
    frames = treegui.read_table(tmp_path / "customers.csv"), treegui.read_table(database.address, table="CUSTOMERS")
    from_file, from_database = (treegui.train(frame, "spend", algorithm="cart", max_leaves=8) for frame in frames)
    assert from_database.n_leaves == 8
    assert from_database.to_text() == from_file.to_text()


def test_types_arrive_as_they_would_from_a_file(database, tmp_path):
    columns = {
        name: (cells + [""] * (3 - len(cells)), cast)
        for name, (cells, casts) in TYPES.items()
        if (cast := casts.get(database.product, casts.get("*")))
    }
    selects = [
        ", ".join(
            f"{cast.format(repr(cells[row]) if cells[row] else 'NULL')} AS {name}"
            for name, (cells, cast) in columns.items()
        )
        for row in range(3)
    ]
    database.run(f"CREATE TABLE types AS {' UNION ALL '.join(f'SELECT {r} AS n, {s}' for r, s in enumerate(selects))}")
    written = pd.DataFrame({"n": range(3)} | {name: cells for name, (cells, _) in columns.items()})
    written.to_csv(tmp_path / "types.csv", index=False)

    expected = treegui.read_table(tmp_path / "types.csv", decimal=".")
    found = treegui.read_table(database.address, table="types").sort_values("n", ignore_index=True)
    pd.testing.assert_frame_equal(found, expected, check_exact=True)
    units = [
        {name: (style.unit, style.zone) for name, style in styles_of(frame).items() if style.unit or style.zone}
        for frame in (found, expected)
    ]
    assert units[0] == units[1]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM customers",
        "SELECT 1; DELETE FROM customers",
        "SELECT 1) AS t; DELETE FROM customers; SELECT * FROM (SELECT 1",
        "WITH gone AS (DELETE FROM customers RETURNING *) SELECT * FROM gone",
        "SELECT * INTO copy FROM customers",
        "-- SELECT",
    ],
)
def test_a_query_must_be_one_select(database, customers, query):
    with pytest.raises(TreeguiError, match="only reads"):
        treegui.read_table(database.address, query=query)
    assert database.run("SELECT COUNT(*) FROM customers")[0][0] == len(customers)


def test_a_query_keeps_its_text_but_for_comments(database):
    query = "/* a */ WITH c AS (SELECT fee FROM customers) -- ;\nSELECT fee /*! , 2 */, '; -- %s ?' AS x FROM c; -- end"
    frame = treegui.read_table(database.address, query=query)
    assert list(frame) == ["fee", "x"] and set(frame["x"]) == {"; -- %s ?"}


def test_the_session_itself_cannot_write(database):
    if database.product == "Spark":
        pytest.skip("Spark has no read-only session")
    with pytest.raises(TreeguiError, match=r"(?i)read.?only"):
        using(source_at(database.address).address, lambda session: session.rows("DELETE FROM customers"), Progress())


def test_mistakes_are_named(database):
    with pytest.raises(TreeguiError, match="Did you mean 'customers'"):
        treegui.read_table(database.address, table='customer"; --')
    with pytest.raises(TreeguiError, match=r"answered with an error: .*nothing_such") as raised:
        treegui.read_table(database.address, query="SELECT nothing_such FROM customers")
    assert len(str(raised.value)) < 600
    with pytest.raises(TreeguiError, match="gives no rows"):
        treegui.read_table(database.address, query="SELECT fee FROM customers WHERE fee < 0")


def while_slow_query_runs(database, act):
    """The error with which the query ends."""
    progress, errors = Progress(lambda stage, _: stages.append(stage)), []
    stages, source = [], source_at(database.address, query=SLOW.get(database.product, SLOW["*"]))

    def read():
        with pytest.raises((Cancelled, TreeguiError)) as raised:
            open_table(source, progress=progress)
        errors.append(raised.value)

    (reader := threading.Thread(target=read, daemon=True)).start()
    while reader.is_alive() and "Counting the rows" not in stages:
        time.sleep(0.01)
    time.sleep(1.0 if database.product in (*RUNNING, "Spark") else 0.1)
    act(progress)
    reader.join()
    return errors[0]


def test_cancel_stops_the_query_in_the_database(database):
    before = set(threading.enumerate())

    def cancel(progress):
        assert database.product not in RUNNING or database.run(RUNNING[database.product])
        progress.cancel()

    assert isinstance(while_slow_query_runs(database, cancel), Cancelled)
    for thread in set(threading.enumerate()) - before:
        if "attempt" in thread.name:
            thread.join(30)
            assert not thread.is_alive()
    deadline = time.monotonic() + 5  # MariaDB lists a query for a moment after it has said that it was stopped.
    while database.product in RUNNING and database.run(RUNNING[database.product]):
        assert time.monotonic() < deadline
    assert database.run("SELECT MAX(fee) FROM customers")  # On Spark, this waits for the cores that the query held.


def test_a_lost_connection_is_said_to_be_that(database):
    if database.product not in KILL:
        pytest.skip("There is no connection to break")

    def kill(_):
        database.run(KILL[database.product].format(database.run(RUNNING[database.product])[0][0]))

    assert re.search(r"connection to .* was lost", str(while_slow_query_runs(database, kill)))


def test_a_server_that_offers_encryption_gets_it(database):
    queries = {
        "PostgreSQL": "SELECT cipher FROM pg_stat_ssl WHERE pid = pg_backend_pid()",
        "MariaDB": "SELECT variable_value AS cipher FROM information_schema.session_status "
        "WHERE variable_name = 'SSL_CIPHER'",
    }
    if database.product not in queries:
        pytest.skip("treegui does not choose how it is reached")
    assert "SHA" in treegui.read_table(database.address, query=queries[database.product])["cipher"][0]


def test_a_wrong_password_is_not_repeated(database):
    if database.product not in KILL:
        pytest.skip("It takes no password")
    with pytest.raises(TreeguiError, match="Cannot connect") as raised:
        treegui.read_table(database.address, table="customers", password=f"not {PASSWORD}")
    assert "w@rd" not in str(raised.value) and "w%40rd" not in str(raised.value)


def test_a_file_opens_like_a_workbook(crm):
    crm.run("CREATE VIEW young AS SELECT * FROM customers WHERE age < 20")
    table = open_table(source_at(crm.address))
    assert (table.found.sheet, table.sheets[-1]) == ("customers", "young")
    assert treegui.read_table(crm.address, "Young")["age"].max() == 19


def test_stray_words_among_sqlites_numbers_become_blank(crm):
    frame = treegui.read_table(crm.address, query="SELECT IIF(age = 30, 'n/a', fee) AS fee, age FROM customers")
    assert np.array_equal(frame["fee"].isna(), frame["age"] == 30)

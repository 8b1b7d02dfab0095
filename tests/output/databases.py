"""Databases to run the exported SQL on. The servers are started here, in temporary folders, and stopped again."""

import getpass
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pandas as pd

from tests.support import records


@dataclass
class Database:
    """`load` makes a frame the table `data`, and `run` gives a statement's rows as a frame."""

    product: str
    dialect: str
    load: Callable
    run: Callable

    def select_into(self, name, columns):
        """Makes a table of these expressions on `data`, and so of types that no frame has."""
        kind = "TEMPORARY VIEW" if self.dialect == "spark" else "TABLE"
        self.run(f"DROP {kind.split()[-1]} IF EXISTS {name}")
        self.run(f"CREATE {kind} {name} AS SELECT {columns} FROM data")


def values_of(frame):
    return [
        [value.to_pydatetime() if isinstance(value, pd.Timestamp) else value for value in row.values()]
        for row in records(frame)
    ]


def columns_of(frame, quote, **types):
    kinds = {"f": "number", "i": "number", "b": "truth", "M": "date"}
    types = {"number": "double", "truth": "boolean", "date": "timestamp"} | types
    return ", ".join(
        f"{quote}{name.replace(quote, 2 * quote)}{quote} {types[kinds.get(dtype.kind, 'text')]}"
        for name, dtype in frame.dtypes.items()
    )


def runner(cursor):
    def run(statement):
        cursor.execute(statement)
        if cursor.description:
            return pd.DataFrame(list(cursor.fetchall()), columns=[column[0] for column in cursor.description])

    return run


def loader(cursor, quote, **types):
    def load(frame):
        cursor.execute("DROP TABLE IF EXISTS data")
        cursor.execute(f"CREATE TABLE data ({columns_of(frame, quote, **types)})")
        cursor.executemany(f"INSERT INTO data VALUES ({', '.join(['%s'] * frame.shape[1])})", values_of(frame))

    return load


@contextmanager
def sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:

        def load(frame):
            frame.to_sql("data", connection, index=False, if_exists="replace")

        yield Database("SQLite", "standard", load, runner(connection.cursor()))


@contextmanager
def duck():
    with duckdb.connect() as connection:
        yield Database("DuckDB", "standard", lambda frame: connection.register("data", frame), runner(connection))


@contextmanager
def postgresql(dialect="postgresql", text="text COLLATE loose"):
    """Its text columns ignore accents and letter case."""
    import psycopg

    programs = Path(shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))).parent
    with tempfile.TemporaryDirectory() as folder:
        how = {"check": True, "stdout": subprocess.DEVNULL, "cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(folder, how.setdefault("user", "postgres"))
        data = ["-D", Path(folder) / "data"]
        subprocess.run([programs / "initdb", *data, "-U", "test", "-A", "trust", "-E", "UTF8", "--no-locale"], **how)
        subprocess.run([programs / "pg_ctl", *data, "-o", f"-h '' -k {folder}", "-w", "start"], **how)
        try:
            with psycopg.connect(host=folder, user="test", dbname="postgres", autocommit=True) as connection:
                cursor = connection.cursor()
                cursor.execute(
                    "CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
                )
                load = loader(cursor, '"', number="double precision", text=text)
                yield Database("PostgreSQL", dialect, load, runner(cursor))
        finally:
            subprocess.run([programs / "pg_ctl", *data, "-m", "immediate", "stop"], **how)


def postgresql_with_standard_sql():
    return postgresql("standard", text="text")


@contextmanager
def mariadb():
    """Its text columns and its connection ignore accents and letter case, and take all emoji for one."""
    import pymysql

    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder) / "socket"
        options = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
        install = ["mariadb-install-db", *options, "--auth-root-authentication-method=normal"]
        subprocess.run(install, check=True, capture_output=True)
        program = shutil.which("mariadbd") or "/usr/sbin/mariadbd"
        server = subprocess.Popen([program, *options, "--skip-networking", f"--socket={socket}"])
        try:
            while not socket.exists():
                assert server.poll() is None, "MariaDB did not start"
                time.sleep(0.1)
            with pymysql.connect(unix_socket=str(socket), user="root", autocommit=True) as connection:
                cursor = connection.cursor()
                cursor.execute("SET NAMES utf8mb4 COLLATE utf8mb4_unicode_ci")
                cursor.execute("CREATE DATABASE scoring COLLATE utf8mb4_unicode_ci")
                cursor.execute("USE scoring")
                yield Database("MariaDB", "mysql", loader(cursor, "`", date="datetime", text="text"), runner(cursor))
        finally:
            server.kill()
            server.wait()


@contextmanager
def spark():
    """Its text columns ignore accents and letter case."""
    from pyspark.sql import SparkSession

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    with tempfile.TemporaryDirectory() as folder:
        builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
        session = builder.config("spark.sql.warehouse.dir", folder).getOrCreate()

        def load(frame):
            schema = columns_of(frame, "`", text="string COLLATE UNICODE_CI_AI")
            floats = frame.astype(dict.fromkeys(frame.select_dtypes("integer"), float))
            session.createDataFrame(values_of(floats), schema).createOrReplaceTempView("data")

        def run(statement):
            result = session.sql(statement)
            return pd.DataFrame(map(tuple, result.collect()), columns=result.columns)

        try:
            yield Database("Spark", "spark", load, run)
        finally:
            session.stop()

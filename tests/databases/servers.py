"""A database of each kind to read from. The servers are started here, on loopback, with a password and encryption."""

import getpass
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from unittest import mock
from urllib.parse import quote

import duckdb

from tests.output.databases import columns_of, values_of
from treegui.table.databases import connection, passwords
from treegui.table.databases.drivers.sqlite import Sqlite

HOST = "127.0.0.1"
PASSWORD = "pa;ss}w@rd/ö 42"


@dataclass
class Served:
    """`run` carries out a statement with the right to write, and `load` makes a table of a frame."""

    product: str
    address: str
    run: Callable
    load: Callable


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def wait_for(process, port):
    while True:
        assert process.poll() is None, "the server did not start"
        try:
            return socket.create_connection((HOST, port)).close()
        except OSError:
            time.sleep(0.2)


def certificate(folder):
    """Self-signed. Gives its path and its key's."""
    files = [f"{folder}/server.crt", f"{folder}/server.key"]
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([*request, "-out", files[0], "-keyout", files[1]], check=True, capture_output=True)
    return files


def served_by_cursor(product, address, cursor, mark='"', **types):
    def run(statement):
        cursor.execute(statement)
        return cursor.description and cursor.fetchall()

    def load(name, frame):
        run(f"DROP TABLE IF EXISTS {name}")
        run(f"CREATE TABLE {name} ({columns_of(frame, mark, text='text', **types)})")
        cursor.executemany(f"INSERT INTO {name} VALUES ({', '.join(['%s'] * frame.shape[1])})", values_of(frame))

    return Served(product, address, run, load)


@contextmanager
def sqlite():
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/crm #1.sqlite"
        with closing(sqlite3.connect(path, isolation_level=None)) as session:
            session.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF")

            def load(name, frame):
                frame.to_sql(name, session, index=False, if_exists="replace")

            yield Served("SQLite", path, lambda statement: session.execute(statement).fetchall(), load)


@contextmanager
def locked_sqlite():
    """Passes for a PostgreSQL server with a password, so that what is done with passwords is tested without one."""

    class Locked(Sqlite):
        def connect(self, password):
            if password != PASSWORD:
                raise sqlite3.OperationalError(f"The password {password} is wrong.")
            self.address = replace(self.address, database=file.address)
            super().connect(password)

    with (
        sqlite() as file,
        socket.create_server((HOST, 0)) as listener,
        mock.patch.object(connection, "driver_for", lambda _: Locked),
    ):
        yield replace(
            file, address=f"postgresql://ann:{quote(PASSWORD, safe='')}@{HOST}:{listener.getsockname()[1]}/crm"
        )


def as_if_started_again():
    passwords._HELD.clear()
    connection._REACHED.clear()


def leaks(*places):
    """Those texts, files and members of archives that hold the password, in any of its spellings."""
    parts = [part.encode(encoding) for part in ("w@rd", "w%40rd") for encoding in ("utf-8", "utf-16-le")]
    contents = {place: place.encode() for place in places if isinstance(place, str)}
    for path in (path for place in places if isinstance(place, Path) for path in place.rglob("*") if path.is_file()):
        contents[path] = path.read_bytes()
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                contents |= {(path, name): archive.read(name) for name in archive.namelist()}
    assert contents
    return [place for place, data in contents.items() if any(part in data for part in parts)]


class Keyring(dict):
    def set_password(self, service, name, password):
        self[name] = password

    def get_password(self, service, name):
        return self.get(name)


@contextmanager
def duck():
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/crm.duckdb"

        def run(statement, frame=None):
            with duckdb.connect(path) as session:  # A writer keeps all others out.
                return session.execute(statement).fetchall()

        def load(name, frame):
            run(f"CREATE OR REPLACE TABLE {name} AS SELECT * FROM frame", frame)

        yield Served("DuckDB", path, run, load)


@contextmanager
def postgresql():
    import psycopg

    programs = Path(shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))).parent
    with tempfile.TemporaryDirectory() as folder:
        how, port = {"check": True, "stdout": subprocess.DEVNULL, "cwd": folder}, free_port()
        crt, key = certificate(folder)
        Path(folder, "password").write_text(PASSWORD, encoding="utf-8")
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            for path in (folder, *Path(folder).iterdir()):
                shutil.chown(path, how.setdefault("user", "postgres"))
        data, sign_in = ["-D", f"{folder}/data"], ["-U", "ann", "--pwfile=password", "-A", "scram-sha-256"]
        subprocess.run([programs / "initdb", *data, *sign_in, "-E", "UTF8", "--no-locale", "--no-sync"], **how)
        settings = f"-c ssl=on -c ssl_cert_file={crt} -c ssl_key_file={key} -c timezone=Europe/Berlin -c fsync=off"
        subprocess.run(
            [programs / "pg_ctl", *data, "-o", f"-h {HOST} -p {port} -k '' {settings}", "-w", "start"], **how
        )
        try:
            address = f"postgresql://ann:{quote(PASSWORD, safe='')}@{HOST}:{port}/postgres"
            with psycopg.connect(address, autocommit=True) as session:
                yield served_by_cursor("PostgreSQL", address, session.cursor(), number="double precision")
        finally:
            subprocess.run([programs / "pg_ctl", *data, "-m", "immediate", "stop"], **how)


@contextmanager
def mariadb():
    import pymysql

    with tempfile.TemporaryDirectory() as folder:
        options, port = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"], free_port()
        install = ["mariadb-install-db", *options, "--auth-root-authentication-method=normal", "--skip-test-db"]
        subprocess.run(install, check=True, capture_output=True)
        crt, key = certificate(folder)
        options += [f"--bind-address={HOST}", f"--port={port}", f"--socket={folder}/socket"]
        program = shutil.which("mariadbd") or "/usr/sbin/mariadbd"
        server = subprocess.Popen([program, *options, f"--ssl-cert={crt}", f"--ssl-key={key}"])
        try:
            wait_for(server, port)
            with pymysql.connect(unix_socket=f"{folder}/socket", user="root", autocommit=True) as session:
                cursor = session.cursor()
                cursor.execute("CREATE DATABASE crm COLLATE utf8mb4_unicode_ci")
                cursor.execute("GRANT ALL ON *.* TO ann@localhost IDENTIFIED BY %s", [PASSWORD])
                cursor.execute("USE crm")
                address = f"mariadb://ann:{quote(PASSWORD, safe='')}@{HOST}:{port}/crm"
                yield served_by_cursor("MariaDB", address, cursor, "`", date="datetime")
        finally:
            server.kill()
            server.wait()


@contextmanager
def postgresql_through_odbc():
    with postgresql() as server:
        port = server.address.rpartition(":")[2].partition("/")[0]
        where = f"Driver={{PostgreSQL Unicode}};Server={HOST};Port={port};Database=postgres;SSLMode=require"
        yield Served("ODBC", f"odbc:{where};UID=ann;PWD={{{PASSWORD.replace('}', '}}')}}}", server.run, server.load)


@contextmanager
def sqlite_through_odbc():
    """It has no random numbers with a seed, and so is sampled as SQL Server and the warehouses are."""
    with sqlite() as file:
        path = Path(file.address).with_name("link.sqlite")
        path.symlink_to(file.address)
        yield Served("SQLite", f"odbc:Driver=SQLite3;BigInt=1;Database={path}", file.run, file.load)


@contextmanager
def spark():
    import pyspark
    from pyspark.sql.connect.session import SparkSession

    with tempfile.TemporaryDirectory() as folder:
        port = free_port()
        settings = {
            "spark.connect.grpc.binding.address": HOST,
            "spark.connect.grpc.binding.port": port,
            "spark.ui.enabled": "false",
            "spark.sql.shuffle.partitions": 2,
            "spark.sql.session.timeZone": "Europe/Berlin",
        }
        command = [Path(pyspark.__file__).parent / "bin" / "spark-submit", "--master", "local[2]"]
        command += [word for name, value in settings.items() for word in ("--conf", f"{name}={value}")]
        command += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"]
        environment = os.environ | {"SPARK_LOCAL_IP": HOST, "PYSPARK_PYTHON": sys.executable}
        server = subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
        try:
            wait_for(server, port)
            session = SparkSession(f"sc://{HOST}:{port}")

            def load(name, frame):
                schema = columns_of(frame, "`", text="string", date="timestamp_ntz")
                floats = frame.astype(dict.fromkeys(frame.select_dtypes("integer"), float))
                session.createDataFrame(values_of(floats), schema).write.saveAsTable(name, mode="overwrite")

            yield Served("Spark", f"sc://{HOST}:{port}", lambda statement: session.sql(statement).collect(), load)
            session.stop()
        finally:
            server.kill()
            server.wait()

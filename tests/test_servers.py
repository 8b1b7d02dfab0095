"""The SQL on PostgreSQL and Spark, which these tests start themselves. Run them with `pytest -m servers`."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import pytest

from tests.random_models import random_model
from tests.support import records, sql_of

pytestmark = pytest.mark.servers
SEEDS = range(25)


def types_of(rows, number, text):
    return [{"f": number, "b": "boolean", "M": "timestamp"}.get(dtype.kind, text) for dtype in rows.dtypes]


def values_of(rows):
    return [
        [value.to_pydatetime() if isinstance(value, pd.Timestamp) else value for value in row.values()]
        for row in records(rows)
    ]


@pytest.fixture(scope="module")
def postgres():
    import psycopg

    programs = Path(shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))).parent
    with socket.socket() as free, tempfile.TemporaryDirectory() as folder:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
        free.close()
        how = {"check": True, "stdout": subprocess.DEVNULL, "cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(folder, how.setdefault("user", "postgres"))
        data = Path(folder) / "data"
        subprocess.run(
            [programs / "initdb", "-D", data, "-U", "test", "-A", "trust", "-E", "UTF8", "--no-locale"], **how
        )
        options = f"-h 127.0.0.1 -p {port} -k {folder}"
        subprocess.run([programs / "pg_ctl", "-D", data, "-o", options, "-w", "start"], **how)
        try:
            with psycopg.connect(host="127.0.0.1", port=port, user="test", dbname="postgres") as connection:
                yield connection
        finally:
            subprocess.run([programs / "pg_ctl", "-D", data, "-m", "immediate", "stop"], **how)


@pytest.mark.parametrize("seed", SEEDS)
def test_postgresql(postgres, seed, tmp_path):
    from psycopg import sql

    model, rows = random_model(seed)
    kinds = types_of(rows, "double precision", "text")
    columns = ", ".join(f"{sql.Identifier(name).as_string()} {kind}" for name, kind in zip(rows, kinds, strict=True))
    with postgres.transaction(force_rollback=True), postgres.cursor() as cursor:
        cursor.execute(f"CREATE TABLE data ({columns})")
        cursor.executemany(f"INSERT INTO data VALUES ({', '.join(['%s'] * len(kinds))})", values_of(rows))
        found = [row[-1] for row in cursor.execute(sql_of(model, tmp_path, dialect="postgresql"))]
    assert [value if isinstance(value, str) else float(value) for value in found] == model.predict(rows).tolist()


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    from pyspark.sql import SparkSession

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    session = builder.config("spark.sql.warehouse.dir", str(tmp_path_factory.mktemp("spark"))).getOrCreate()
    yield session
    session.stop()


@pytest.mark.parametrize("seed", SEEDS)
def test_spark(spark, seed, tmp_path):
    model, rows = random_model(seed)
    schema = ", ".join(f"`{name}` {kind}" for name, kind in zip(rows, types_of(rows, "double", "string"), strict=True))
    spark.createDataFrame(values_of(rows), schema).createOrReplaceTempView("data")
    found = [row.prediction for row in spark.sql(sql_of(model, tmp_path, dialect="spark")).collect()]
    assert found == model.predict(rows).tolist()

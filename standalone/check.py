"""Try the application that has been built, as a user would: pytest standalone/check.py"""

import io
import os
import socket
import sqlite3
import subprocess
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import pyreadstat
import pytest

import treegui
from treegui.base.files import resource
from treegui.learn.learners.catalogue import LEARNERS
from treegui.output.registry import EXPORT_ENDINGS
from treegui.output.sql.dialects import DIALECTS

PROGRAM = Path(__file__).parents[1] / "dist" / "treegui" / "treegui"
PENGUINS = resource("samples") / "penguins.csv"


def run(folder: Path, *words: str | Path) -> str:
    """What the command prints. It must not have compiled anything."""
    environment = os.environ | {"NUMBA_DEBUG_CACHE": "1"}
    done = subprocess.run([PROGRAM, *words], cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert "[cache] data saved" not in done.stdout
    return "".join(line for line in done.stdout.splitlines(keepends=True) if not line.startswith("[cache]"))


@pytest.fixture(scope="module")
def model(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("model")
    formula = "shape=[bill_length_mm] / [bill_depth_mm]"
    run(folder, "train", PENGUINS, "--target", "species", "--derive", formula, "-o", "model.json")
    return folder / "model.json"


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_each_learner_trains_from_a_new_folder(tmp_path: Path, algorithm: str) -> None:
    assert "test rows" in run(tmp_path, "train", PENGUINS, "--target", "species", "--algorithm", algorithm).lower()


def test_predict_prints_what_the_package_predicts(tmp_path: Path, model: Path) -> None:
    printed = pd.read_csv(io.StringIO(run(tmp_path, "predict", model, PENGUINS)))
    assert list(printed.prediction) == list(treegui.load(model).predict(treegui.read_table(PENGUINS)))


@pytest.mark.parametrize("ending", EXPORT_ENDINGS)
def test_each_export_is_written(tmp_path: Path, model: Path, ending: str) -> None:
    run(tmp_path, "export", model, f"tree{ending}")
    assert (tmp_path / f"tree{ending}").stat().st_size


@pytest.mark.parametrize("dialect", [dialect.name for dialect in DIALECTS])
def test_each_dialect_is_written(tmp_path: Path, model: Path, dialect: str) -> None:
    run(tmp_path, "export", model, "tree.sql", "--dialect", dialect)
    assert "CASE" in (tmp_path / "tree.sql").read_text(encoding="utf-8")


def test_a_project_gives_a_report_and_slides(tmp_path: Path) -> None:
    run(tmp_path, "train", PENGUINS, "--target", "body_mass_g", "-o", "mass.treegui")
    run(tmp_path, "export", "mass.treegui", "report.pdf", "--report")
    run(tmp_path, "export", "mass.treegui", "slides.pptx")
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("ending", [".xlsx", ".parquet"])
def test_scored_files_are_written_and_read(tmp_path: Path, model: Path, ending: str) -> None:
    run(tmp_path, "predict", model, PENGUINS, "-o", f"scored{ending}")
    assert "344 rows" in run(tmp_path, "inspect", f"scored{ending}")


@pytest.mark.parametrize(("ending", "connect"), [(".sqlite", sqlite3.connect), (".duckdb", duckdb.connect)])
def test_database_files_are_read(tmp_path: Path, ending: str, connect: Callable[[str], Any]) -> None:
    with closing(connect(str(tmp_path / f"shop{ending}"))) as database:
        database.execute("CREATE TABLE sales AS SELECT 1 AS amount UNION SELECT 2")
        database.commit()
    assert "2 rows" in run(tmp_path, "inspect", f"shop{ending}", "--table", "sales")


@pytest.mark.parametrize("scheme", ["postgresql", "mysql", "sc"])
def test_each_servers_driver_is_there(scheme: str) -> None:
    """The port is this test's own, and nothing listens on it."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"{scheme}://me@127.0.0.1:{unused.getsockname()[1]}/shop"
        done = subprocess.run([PROGRAM, "inspect", address, "--table", "t"], capture_output=True, encoding="utf-8")
    assert done.returncode == 1 and "No server answers" in done.stderr, done.stderr


def test_the_notices_cover_the_large_libraries_and_nothing_is_under_the_gpl() -> None:
    text = (PROGRAM.parent / "NOTICES.txt").read_text(encoding="utf-8")
    assert all(name in text for name in ("GNU LESSER", "Apache Arrow", "LLVM", "SciPy Developers", "pandas"))
    assert not list(PROGRAM.parent.rglob("*readline*"))


def test_spss_and_old_code_pages_are_read(tmp_path: Path) -> None:
    frame = pd.DataFrame({"店の名前": ["東京都の本店", "大阪府の支店", "京都府の支店"] * 20, "sales": range(60)})
    pyreadstat.write_sav(frame, str(tmp_path / "sales.sav"))
    frame.to_csv(tmp_path / "sales.csv", index=False, encoding="cp932")
    for name in ("sales.sav", "sales.csv"):
        assert "店の名前" in run(tmp_path, "inspect", name)

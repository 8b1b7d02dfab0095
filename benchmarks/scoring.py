"""Scoring files and exporting, through the commands."""

import compileall
import contextlib
import io
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from pyarrow import csv

import treegui
from benchmarks.files import mixed
from benchmarks.measuring import Line, costs, faster, in_turns, table, timed, within
from treegui.cli import main


def _command(*arguments: object) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        assert main([str(argument) for argument in arguments]) == 0


def _running(program: str) -> partial:
    return partial(subprocess.run, [sys.executable, "-c", program], stdout=subprocess.DEVNULL, check=True)


@contextlib.contextmanager
def _model_and_rows(rows: int) -> Iterator[tuple[Path, Path]]:
    with tempfile.TemporaryDirectory() as folder:
        frame, model, source = mixed(rows), Path(folder) / "model.json", Path(folder) / "rows.csv"
        treegui.train(frame[:20_000], "y").save(model)
        frame.to_csv(source, index=False)
        yield model, source


def to_csv() -> Iterator[Line]:
    compileall.compile_dir(Path(treegui.__file__).parent, quiet=1)  # As pip does when it installs a package.
    with _model_and_rows(1_000_000) as (model, source):
        scored, copy = source.with_name("scored.csv"), source.with_name("copy.csv")
        arguments = ["predict", str(model), str(source), "-o", str(scored)]
        ours, process, theirs = in_turns(
            partial(_command, *arguments),
            _running(f"from treegui.cli import main; raise SystemExit(main({arguments!r}))"),
            lambda: csv.write_csv(csv.read_csv(scored), copy),
            turns=3,
        )
        yield costs("scoring 1,000,000 × 20 to CSV", ours, "Arrow reading and writing the result", theirs, 2)
        yield costs("the same, the whole process", process, "Arrow reading and writing the result", theirs, 1.5)


def to_workbook() -> Iterator[Line]:
    with _model_and_rows(50_000) as (model, source):
        ours = timed(partial(_command, "predict", model, source, "-o", source.with_name("scored.xlsx")))[0]
        result = pd.read_excel(source.with_name("scored.xlsx"), engine="calamine")
        theirs = timed(partial(result.to_excel, source.with_name("copy.xlsx"), index=False, engine="xlsxwriter"))[0]
        yield faster("scoring 50,000 × 20 to xlsx", ours, "pandas writing the result with XlsxWriter", theirs, 3)


def large_query() -> Iterator[Line]:
    model = treegui.train(table(100_000), "y", algorithm="cart", prune="none", holdout=0, max_leaves=7000)
    with tempfile.TemporaryDirectory() as folder:
        yield within("SQL of 7,000 leaves", timed(partial(model.export, Path(folder) / "tree.sql"))[0], 5)


def asking_for_help() -> Iterator[Line]:
    for flag in ("--version", "--help"):
        ours, theirs = in_turns(_running(f"from treegui.cli import main; main([{flag!r}])"), _running("import pandas"))
        yield costs(f"`treegui {flag}`", ours, "`import pandas`", theirs, 0.5)


ALL = [to_csv, to_workbook, large_query, asking_for_help]

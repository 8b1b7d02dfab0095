"""Opening files, beside pandas."""

import tempfile
from collections.abc import Iterator
from csv import QUOTE_NONNUMERIC
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import treegui
from benchmarks.measuring import Line, faster, in_turns, table, timed


def mixed(rows: int) -> pd.DataFrame:
    """Twenty columns as a business keeps them: amounts, counts, categories and a date."""
    random, frame = np.random.default_rng(0), table(rows, 10, classes=2)
    frame = (100 * frame.drop(columns="y")).round(2).assign(y=np.where(frame.y, "yes", "no"))
    counts = {f"count{place}": random.poisson(5 ** (place + 1), rows) for place in range(4)}
    words = {f"group{place}": random.choice([f"kind {n}" for n in range(3 + 9 * place)], rows) for place in range(4)}
    return frame.assign(
        **counts, **words, day=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 1500, rows), "D")
    )


def csv() -> Iterator[Line]:
    usual, random = mixed(1_000_000), np.random.default_rng(0)
    for name, frame, style in (
        ("mixed columns", usual, {}),
        ("numbers", table(1_000_000, 19).round(6), {}),
        ("quoted words", usual, {"quoting": QUOTE_NONNUMERIC, "lineterminator": "\r\n"}),
        ("numbers of 17 digits", table(1_000_000, 19), {}),
        ("5% blanks", usual.mask(random.random(usual.shape) < 0.05), {}),
        ("decimal commas", usual, {"sep": ";", "decimal": ","}),
    ):
        with tempfile.TemporaryDirectory() as folder:
            frame.to_csv(path := Path(folder) / "table.csv", index=False, **style)
            told = style if "sep" in style else {}
            ours, theirs = in_turns(partial(treegui.read_table, path), partial(pd.read_csv, path, **told))
        yield faster(f"CSV, 1,000,000 × 20, {name}", ours, "`pandas.read_csv`", theirs, 1)


def workbook() -> Iterator[Line]:
    with tempfile.TemporaryDirectory() as folder:
        mixed(100_000).to_excel(path := Path(folder) / "table.xlsx", index=False)
        ours, theirs = (
            timed(partial(treegui.read_table, path))[0],
            timed(partial(pd.read_excel, path, engine="openpyxl"))[0],
        )
        yield faster("xlsx, 100,000 × 20", ours, "pandas with openpyxl", theirs, 4)


ALL = [csv, workbook]

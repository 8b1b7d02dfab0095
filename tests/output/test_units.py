"""Durations, times of day, money and percentages, from a workbook to every export."""

from datetime import time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest
import sqlglot

import treegui
from tests.output.support import needs, paste, recalculated, svg_texts
from tests.support import FULL, by_duckdb, by_json, by_python, by_sqlite, sql_of
from tests.table.support import read_sheet, sheet_of
from treegui.base.progress import Progress
from treegui.cli import main
from treegui.output.sql.dialects import DIALECTS
from treegui.scoring.scored.tables import from_frame, write_table

RANDOM = np.random.default_rng(3)
WAITS = [timedelta(seconds=seconds) for seconds in RANDOM.integers(0, 60 * 3600, 80).tolist()]
TIMES = [time(*divmod(minutes, 60)) for minutes in RANDOM.integers(0, 1440, 80).tolist()]


@pytest.fixture
def calls(tmp_path):
    rows = [
        [wait, at, 1500.5 if wait.days else 20.25, 0.3 if at.hour < 12 else 0.05, RANDOM.choice(["yes", "no"])]
        for wait, at in zip(WAITS, TIMES, strict=True)
    ]
    sheet = sheet_of([["Wait", "At", "Fee", "Discount", "Left"], *rows])
    for fee, discount in zip(sheet["C"], sheet["D"], strict=True):
        fee.number_format, discount.number_format = '"$"#,##0.00', "0%"
    return read_sheet(sheet, tmp_path)


@pytest.fixture
def noisy(calls):
    """A tree with many thresholds on both columns."""
    return treegui.train(calls, "Left", columns=["Wait", "At"], **FULL)


@pytest.mark.parametrize(
    ("target", "column", "shown"),
    [("Fee", "Wait", ["$1,500", "< 24:00:00"]), ("Discount", "At", ["30%", "< 12:00"]), ("Wait", "Fee", ["< $", ":"])],
)
def test_text_and_pictures_show_the_units(calls, target, column, shown, tmp_path):
    treegui.train(calls, target, columns=[column], max_leaves=2).save(tmp_path / "model.json")
    model = treegui.load(tmp_path / "model.json")
    model.export(tmp_path / "tree.svg")
    for text in (model.to_text(), " ".join(svg_texts(tmp_path / "tree.svg"))):
        assert all(part in text for part in shown), text


def test_programs_score_times_however_they_are_held(calls, noisy, tmp_path):
    expected = noisy.predict(calls).tolist()
    typed = pd.DataFrame({"Wait": WAITS, "At": TIMES})
    in_hours = [f"{wait.days * 24 + wait.seconds // 3600}:{str(wait)[-5:]}" for wait in WAITS]
    spelt = pd.DataFrame({"Wait": in_hours, "At": [f"{at:%H:%M}" for at in TIMES]})
    in_days = pd.DataFrame({"Wait": list(map(str, WAITS)), "At": [f"{at:%I:%M:%S %p}" for at in TIMES]})
    seconds = calls[["Wait", "At"]].apply(lambda column: column.dt.total_seconds())
    for run in (by_json, by_python, by_duckdb):
        assert run(noisy, typed, tmp_path) == expected, run.__name__
    for rows in (spelt, in_days, seconds):
        for run in (by_json, by_python, by_sqlite, by_duckdb):
            assert run(noisy, rows, tmp_path) == expected, run.__name__


def test_negative_and_blank_durations(tmp_path):
    rows = pd.DataFrame({"Late": ["-10:30:00", "-0:45:00", "-0:15:00", "0:15:00.5", "0:15:01", None]})
    model = treegui.train(rows.assign(y=list("abcdef")), "y", **FULL)
    for run in (by_json, by_python, by_sqlite, by_duckdb):
        assert run(model, rows, tmp_path) == list("abcdef"), run.__name__


@pytest.mark.parametrize("dialect", DIALECTS, ids=lambda dialect: dialect.name)
def test_each_dialect_parses(noisy, dialect, tmp_path):
    assert sqlglot.parse_one(sql_of(noisy, tmp_path, dialect=dialect.name), read=dialect.sqlglot_name).is_star


@needs("soffice")
def test_the_workbook_reads_and_predicts_times(calls, noisy, tmp_path):
    of_waits = treegui.train(calls, "Wait", columns=["Fee"])
    (folder := tmp_path / "books").mkdir()
    paste(noisy, pd.DataFrame({"Wait": WAITS, "At": TIMES}), folder / "left.xlsx")
    paste(of_waits, calls[["Fee"]], folder / "wait.xlsx")
    done = recalculated(folder)
    left, wait = (openpyxl.load_workbook(done / name, data_only=True) for name in ("left.xlsx", "wait.xlsx"))
    assert [cell.value for cell in left["Score"]["A"][1:81]] == noisy.predict(calls).tolist()
    assert wait["Score"]["A2"].value.total_seconds() == pytest.approx(of_waits.predict(calls)[0], abs=0.01)


def test_a_scored_file_shows_a_predicted_duration_as_one(calls, tmp_path):
    model = treegui.train(calls, "Wait", columns=["Fee"])
    model.save(tmp_path / "model.json")
    for name in ("scored.csv", "scored.xlsx"):
        main(["predict", *(str(tmp_path / file) for file in ("model.json", "book.xlsx")), "-o", str(tmp_path / name)])
        scored = treegui.read_table(tmp_path / name)
        assert scored["Wait"].equals(calls["Wait"]) and scored["At"].equals(calls["At"])
        np.testing.assert_allclose(scored["prediction"].dt.total_seconds(), model.predict(calls), atol=0.01)
    assert openpyxl.load_workbook(tmp_path / "scored.xlsx").active["C2"].number_format == '"$"#,##0.00'


@pytest.mark.parametrize("name", ["rows.csv", "rows.xlsx", "rows.parquet"])
def test_saved_rows_keep_their_times(calls, name, tmp_path):
    calls.loc[3, "Wait"] = pd.NaT
    write_table(from_frame(calls), tmp_path / name, Progress())
    saved = treegui.read_table(tmp_path / name)
    assert saved["Wait"].equals(calls["Wait"]) and saved["At"].equals(calls["At"])

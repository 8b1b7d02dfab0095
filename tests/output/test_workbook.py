"""The workbook stays right while it is worked in."""

import json
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import treegui
from tests.support import FULL

SYSTEM_PYTHON = "/usr/bin/python3"


def can_drive_libreoffice():
    if not (shutil.which("soffice") and shutil.which(SYSTEM_PYTHON)):
        return False
    return subprocess.run([SYSTEM_PYTHON, "-I", "-c", "import uno"], capture_output=True).returncode == 0


def test_rows_can_be_deleted_inserted_and_sorted_and_errors_are_blanks(tmp_path, monkeypatch):
    if not can_drive_libreoffice():
        pytest.skip("LibreOffice with python3-uno is not installed")
    monkeypatch.setattr("treegui.output.workbook.book.READY_ROWS", 20)
    cases = [(plan, age) for plan in ("a", "b", None) for age in (1.5, 9.5, None)]
    expected = {case: f"class {number}" for number, case in enumerate(cases)}
    frame = pd.DataFrame(cases, columns=["plan", "age"]).assign(y=list(expected.values()))
    treegui.train(pd.concat([frame] * 3), "y", **FULL).export(tmp_path / "m.xlsx")

    book = openpyxl.load_workbook(tmp_path / "m.xlsx")
    sheet = book["Score"]
    columns = {cell.value: cell.column for cell in sheet[1]}
    pasted = [*cases, ("=NA()", 1.5), ("b", "=NA()"), ("=1/0", "=1/0"), ("a", 9.5)]
    for row, (plan, age) in enumerate(pasted, start=2):
        sheet.cell(row, columns["plan"], plan)
        sheet.cell(row, columns["age"], age)
    book.save(tmp_path / "m.xlsx")

    command = [SYSTEM_PYTHON, "-I", Path(__file__).with_name("spreadsheet_user.py"), tmp_path / "m.xlsx"]
    steps = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=120).stdout)
    n_scored = {}
    for step, rows in steps.items():
        for row in rows:
            if row["prediction"] != "" or row["plan"] != "" or row["age"] != "":
                assert row["prediction"] == expected[row["plan"] or None, row["age"] or None], step
        n_scored[step] = sum(row["prediction"] != "" for row in rows)
    # A sort puts the one wholly blank case among the spare rows.
    assert list(n_scored.values()) == [13, 11, 10, 10, 11, 10, 10]


def test_long_lists_of_categories_are_given_whole(tmp_path):
    towns = [f"town {number}" for number in range(200)]
    frame = pd.DataFrame({"town": towns * 3, "y": ["p", "q"] * 300})
    treegui.train(frame, "y", columns=["town"], **FULL).export(tmp_path / "m.xlsx")
    listed = (
        pd.read_excel(tmp_path / "m.xlsx", "Categories", engine="openpyxl")
        .groupby("Group")["Categories"]
        .agg("; ".join)
    )
    assert sorted(text.split("; ") for text in listed) == [towns[::2], towns[1::2]]

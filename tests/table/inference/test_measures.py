"""Amounts with one unit are numbers."""

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.table.support import read, read_column, read_sheet, sheet_of
from treegui.table.as_trained import as_trained
from treegui.table.inference.frames import as_kind
from treegui.table.inference.measures import read_value
from treegui.table.notation import unit_of
from treegui.table.units import show_value

AMOUNTS = [1, 2.5, 39.1, 1248, 7, 7]


@pytest.mark.parametrize("space", ["", " ", "\xa0"])
@pytest.mark.parametrize(
    "unit", ["mm", "CC", "km/h", "°C", "m²", "m2", "sq ft", "µg/L", "g", "kWh", "歳", "lbs.", "L/100km", "€/m²", "‰"]
)
def test_the_unit_is_kept_beside_the_numbers(unit, space, tmp_path):
    column = read_column([f"{amount:,}{space}{unit}" for amount in AMOUNTS], tmp_path)
    assert (column.tolist(), unit_of(column)) == (AMOUNTS, unit)
    assert read_value(show_value(39.1, unit), unit) == 39.1


def test_spellings_blanks_and_decimal_commas(tmp_path):
    assert read_column(["1 year", "2 years", "3 Years", "4"], tmp_path).tolist() == [1, 2, 3, 4]
    frame = read("n;length\n1;39,1 mm\n2;NA\n3;1.040,5 mm\n", tmp_path)
    np.testing.assert_array_equal(frame["length"], [39.1, np.nan, 1040.5])


@pytest.mark.parametrize(
    "cells",
    [
        ["5 kg", "6 kg", "7 kg", "700 g"],
        ["5 mW", "6 mW", "7 MW"],
        ["< 1 year", "2 years", "3 years", "4 years", "10+ years"],
        ["12A", "13A", "14A"],
        ["4th", "5th", "6th"],
        ["5 Jan", "6 Jan", "9 Jan"],
        ["1月", "2月", "3月"],
        ["0012 AB", "0013 AB", "0450 AB"],
    ],
)
def test_other_cells_that_begin_with_a_number_stay_words(cells, tmp_path):
    assert read_column(cells * 4, tmp_path).tolist() == cells * 4


def test_a_workbooks_format_gives_the_unit(tmp_path):
    sheet = sheet_of([["name", "length"], *([f"p{n}", n + 0.5] for n in range(9))])
    for cell in sheet["B"][1:]:
        cell.number_format = '0.0 "mm"'
    assert unit_of(read_sheet(sheet, tmp_path)["length"]) == "mm"


def test_a_tree_shows_the_unit():
    frame = pd.DataFrame({"bill": [f"{n} mm" for n in range(30, 50)] * 3, "y": (["a"] * 10 + ["b"] * 10) * 3})
    assert "bill < 40 mm" in treegui.train(frame, "y").to_text()


def test_a_known_unit_is_read_however_few_cells_bear_it():
    cells = pd.Series(["3", "4", "5 MM", "6", "7 kg"], name="x")
    np.testing.assert_array_equal(as_kind(cells, "number", ".", "mm"), [3, 4, 5, 6, np.nan])


@pytest.mark.parametrize("cells", [["39.10 mm", "NA", "", "40 mm"], ["14FEB2023:09:30:00", "15FEB2023:16:31:00", ""]])
def test_a_model_that_holds_such_cells_as_categories_gets_them_back(cells, tmp_path):
    column = as_trained(read_column(cells * 3, tmp_path), "category", None, None, list(filter(None, cells)))
    assert column.fillna("").tolist() == cells * 3

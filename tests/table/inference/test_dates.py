"""Zones, day numbers, years and centuries; durations and times of day."""

from datetime import datetime, time, timedelta

import pandas as pd
import pytest

from tests.table.support import read_column, read_sheet, sheet_of
from treegui.table.as_trained import as_trained
from treegui.table.notation import unit_of
from treegui.table.units import DURATION, TIME_OF_DAY


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2024/03/15 2:30:00 PM GMT+5:30", "2024-03-15 09:00"),
        ("2024/03/15 2:30:00 pm GMT-4", "2024-03-15 18:30"),
        ("3/15/2024 14:30:00 EST", "2024-03-15 19:30"),
        ("Fri, 15 Mar 2024 14:30:00 +0100", "2024-03-15 13:30"),
    ],
)
def test_a_timestamp_keeps_the_clock_of_its_place_and_knows_its_offset(cell, moment, tmp_path):
    column = read_column([cell] * 3, tmp_path)
    assert column.tolist() == [pd.Timestamp("2024-03-15 14:30")] * 3
    assert as_trained(column, "date", None, "UTC").tolist() == [pd.Timestamp(moment)] * 3


@pytest.mark.parametrize(
    "cell",
    [
        "14FEB2023:21:30:05",
        "14feb23:21:30:05.000",
        "14-FEB-23 09.30.05.000000000 PM",
        "14-FEB-2023 09.30.05 PM -08:00",
        "14-FEB-23 09.30.05.000000 PM AMERICA/NEW_YORK",
        "14.02.23 21:30:05,000000000",
        "2023-02-14-21.30.05.000000",
        "14/Feb/2023:21:30:05 -0800",
        "Feb 14 2023  9:30:05:000PM",
    ],
)
def test_timestamps_as_databases_write_them(cell, tmp_path):
    assert read_column([cell] * 3, tmp_path).tolist() == [pd.Timestamp("2023-02-14 21:30:05")] * 3


def test_day_numbers_among_dates_are_dates(tmp_path):
    days = [pd.Timestamp(2024, 1, day) for day in range(1, 21)]
    cells = [day.to_pydatetime() if day.day % 3 else 45291 + day.day for day in days]
    assert read_sheet(sheet_of([["row", "day"], *enumerate(cells)]), tmp_path)["day"].tolist() == days
    assert read_column([str(cell).removesuffix(" 00:00:00") for cell in cells], tmp_path).tolist() == days


def test_salaries_with_a_stray_date_are_numbers(tmp_path):
    cells = [*range(20_000, 90_000, 1000), datetime(2024, 1, 1)]
    assert read_sheet(sheet_of([["row", "pay"], *enumerate(cells)]), tmp_path)["pay"][0] == 20_000


def test_years_read_as_dates_are_those_years(tmp_path):
    assert read_column([1998, 2024], tmp_path, kinds={"value": "date"}).dt.year.tolist() == [1998, 2024]


@pytest.mark.parametrize(("name", "year"), [("Date of birth", 1949), ("Joined", 1949), ("Matures", 2049)])
def test_only_a_deadline_lies_far_in_the_future(name, year, tmp_path):
    assert read_column(["15/03/49", "20/07/88", "28/11/01"], tmp_path, name).dt.year.tolist() == [year, 1988, 2001]


@pytest.mark.parametrize(
    ("cells", "minutes", "unit"),
    [
        (["0:05:00", "1:30:00"], [5, 90], DURATION),
        (["26:00:00", "03:15:00"], [1560, 195], DURATION),
        (["1 days 02:00:00", "0 days 00:30:00"], [1560, 30], DURATION),
        (["09:15", "17:40"], [555, 1060], TIME_OF_DAY),
        (["12:05 AM", "12:05 PM"], [5, 725], TIME_OF_DAY),
        ([timedelta(hours=26), timedelta(minutes=5)], [1560, 5], DURATION),
        ([time(9, 15), time(0, 5)], [555, 5], TIME_OF_DAY),
    ],
)
def test_durations_and_times_of_day(cells, minutes, unit, tmp_path):
    column = read_sheet(sheet_of([["row", "value"], *enumerate(cells * 3)]), tmp_path)["value"]
    assert (column.tolist(), unit_of(column)) == ([pd.Timedelta(minutes=length) for length in minutes] * 3, unit)


def test_ratios_are_no_times(tmp_path):
    cells = ["16:9", "4:3", "16:10", "3:2"] * 3
    assert read_column(cells, tmp_path).tolist() == cells

"""Conditions are worded as a reader would say them."""

import re

import numpy as np
import pandas as pd
import pytest

import treegui

BANDS = [f"{low}-{low + 4}" for low in range(600, 750, 5)]


def branches(frame, **options):
    lines = treegui.train(frame, "y", algorithm="cart", prune="none", holdout=0, **options).to_text().splitlines()
    return [re.split(r" →| \(", line.strip())[0] for line in lines[2:]]


def ordered(levels, is_yes):
    column = pd.Series(pd.Categorical(levels * 10, levels, ordered=True))
    return pd.DataFrame({"x": column, "y": column.isin(is_yes)})


def test_a_run_of_ordered_bands_is_a_range():
    assert branches(ordered(BANDS, BANDS[8:])) == ["x is 600-604 to 635-639", "x is 640-644 to 745-749"]


def test_a_non_answer_ends_no_range():
    levels = ["1 to 2", "3 to 4", "5 to 6", "7 to 8", "9 to 10", "Don't know"]
    assert branches(ordered(levels, levels[2:])) == [
        "x is 1 to 2 or 3 to 4",
        "x is 5 to 6 through 9 to 10 or Don't know",
    ]


@pytest.mark.parametrize(("values", "expected"), [([0, 1], ["x is 0", "x is 1"]), ([0, 2], ["x < 1", "x ≥ 1"])])
def test_a_column_of_0_and_1_is_one_or_the_other(values, expected):
    assert branches(pd.DataFrame({"x": values * 20, "y": ["a", "b"] * 20})) == expected


@pytest.mark.parametrize("round_thresholds", [False, True])
def test_a_branch_names_the_categories_that_have_rows_there_largest_first(round_thresholds):
    large = ["Ash"] * 10 + ["Birch"] * 30 + ["Cedar"] * 5 + ["Yew"] * 12
    small = ["Ash"] * 90 + ["Fir"] * 90 + ["Birch"] * 3 + ["Yew"] * 3
    size = np.repeat([9, 2], [len(large), len(small)])
    frame = pd.DataFrame({"size": size, "street": large + small})
    frame["y"] = np.where(size == 2, 0.5, np.where(frame.street.isin(["Ash", "Birch"]), 100.5, 120.5))
    found = branches(frame, round_thresholds=round_thresholds, task="regression")
    assert sorted(found[-2:]) == ["street is Birch or Ash", "street is Yew or Cedar"]


def test_a_range_of_dates_needs_no_brackets():
    frame = pd.DataFrame({"day": pd.to_datetime(["2025-01-01", "2025-03-01"] * 20), "x": [0, 0, 2, 2] * 10})
    frame["y"] = (frame.x > 1) & (frame.day > "2025-02-01")
    text = treegui.train(frame, "y", algorithm="cart", prune="none", holdout=0, plain_dates=True).to_text()
    assert "day on or after" in text and "(day" not in text

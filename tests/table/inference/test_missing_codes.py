"""Codes for missing are blank, and ordinary numbers are not."""

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.table.support import notes_of, read
from treegui.table.as_trained import as_trained
from treegui.table.inference.frames import as_if_read
from treegui.table.inference.missing_codes import codes_in, codes_in_table

DRAWS = {
    "ratings": lambda random: random.integers(1, 6, 300),
    "ages": lambda random: random.integers(18, 91, 300),
    "temperatures": lambda random: random.normal(8, 9, 300).round(1),
    "winters": lambda random: random.uniform(-40, 45, 300).round(),
    "incomes": lambda random: random.lognormal(10.5, 0.7, 300).round(),
    "ozone": lambda random: random.gamma(2, 20, 300).round(1),
    "counts": lambda random: random.poisson(1.5, 300),
    "prices": lambda random: random.uniform(200, 700, 300).round(),
    "price list": lambda random: random.choice([9, 19, 29, 39, 49], 300),
    "zeros": lambda random: np.zeros(300),
    "capped": lambda random: random.lognormal(9.5, 1, 300).round().clip(max=99_999),
    "steps": lambda random: random.integers(0, 5, 300),
    "large": lambda random: random.normal(5000, 200, 300).round(),
}


def drawn(kind, extra, seed):
    random = np.random.default_rng(seed)
    return np.append(DRAWS[kind](random), np.repeat(extra, random.integers(2, 60))).astype(float)


@pytest.mark.parametrize(
    ("kind", "codes"),
    [
        *(("ratings", codes) for codes in ([9], [99], [98], [999], [-1], [8, 9], [97, 98, 99], [-9, -8], [-1, 99])),
        ("ages", [999]),
        ("ages", [-1]),
        ("temperatures", [-999]),
        ("temperatures", [-99.9]),
        ("winters", [-99]),
        ("temperatures", [9999.9]),
        ("incomes", [99_999_999]),
        ("incomes", [-9]),
        ("incomes", [99_999_998, 99_999_999]),
        ("ozone", [-200]),
        ("counts", [99]),
    ],
)
def test_codes_are_found(kind, codes):
    assert {codes_in(drawn(kind, codes, seed)) for seed in range(20)} == {tuple(codes)}


@pytest.mark.parametrize(
    ("kind", "extra"),
    [
        ("large", [0]),
        ("prices", [999]),
        ("price list", [99]),
        ("zeros", [999]),
        ("zeros", [-500]),
        ("capped", [99_999]),
        ("ages", [99]),
        ("ages", [500]),
        ("steps", [-1]),
        ("counts", [9]),
        ("ozone", [-0.69]),
        *((kind, []) for kind in DRAWS),
    ],
)
def test_ordinary_numbers_stay(kind, extra):
    assert {codes_in(drawn(kind, extra, seed)) for seed in range(20)} == {()}


def test_two_cells_are_found_in_a_long_column():
    assert codes_in(np.append(np.arange(100_000.0) % 70, [-9, -9, 999, 999])) == (-9, 999)


def test_a_code_must_repeat():
    assert codes_in(np.append(np.arange(50.0), 9999)) == ()


def test_a_number_that_stands_apart_in_several_columns_is_a_code_unless_it_is_zero():
    columns = {"heat": drawn("temperatures", [-200], 0), "ozone": drawn("ozone", [-200], 0)}
    assert codes_in(columns["heat"]) == () and set(codes_in_table(columns).values()) == {(-200,)}
    columns |= {"once": np.append(np.arange(50.0), -200), "wide": np.append(np.arange(5000.0), [-200] * 9)}
    assert set(codes_in_table(columns).values()) == {(-200,)}
    assert set(codes_in_table({str(seed): drawn("large", [0], seed) for seed in range(3)}).values()) == {()}


FRAME = pd.DataFrame({"ozone": np.append(drawn("ozone", [-999], 0), np.nan), "site": "a"})


def test_a_code_is_blank_listed_and_can_be_kept(tmp_path):
    frame = read(FRAME.to_csv(index=False), tmp_path)
    assert frame["ozone"].equals(FRAME["ozone"].replace(-999, np.nan)) and "became blank: -999" in notes_of(frame)
    assert as_if_read(FRAME, but=())[0]["ozone"].equals(frame["ozone"])
    for keep in (True, "Ozone", ["ozone"]):
        kept = treegui.read_table(tmp_path / "table.csv", keep_codes=keep)
        assert kept["ozone"].equals(FRAME["ozone"]) and as_if_read(kept, but=())[0]["ozone"].equals(FRAME["ozone"])


def test_a_model_that_knows_no_code_gets_it_back_from_any_selection_of_rows(tmp_path):
    rows = np.random.default_rng(0).permutation(len(FRAME))[:-5]
    column = read(FRAME.to_csv(index=False), tmp_path).take(rows).reset_index(drop=True)["ozone"]
    np.testing.assert_array_equal(as_trained(column, "number", None, None), FRAME["ozone"].take(rows))


@pytest.mark.parametrize("steps", [[1, 2], [1, 2, 3], [1, 2, 3, 4, 5]])
def test_a_scale_without_a_middle_has_no_codes(steps):
    assert codes_in(np.repeat([*steps, *(-step for step in steps)], 20).astype(float)) == ()

"""Scoring and every export apply a model's codes for missing, its units and its time zone, even to a single cell."""

import runpy

import pandas as pd
import pytest
import sqlglot
from hypothesis import given, settings
from hypothesis import strategies as st

import treegui
from tests.output.support import by_workbooks, needs, scored_file
from tests.random_readings import ZONES, random_reading
from tests.support import FULL, by_duckdb, by_json, by_python, by_sqlite, sql_of
from treegui import TreeguiError
from treegui.output.sql.dialects import DIALECTS


@settings(max_examples=12)
@given(st.integers(0, 2**32 - 1))
def test_files_frames_python_and_sql_agree(tmp_path_factory, seed):
    folder = tmp_path_factory.mktemp("readings")
    model, rows, expected = random_reading(seed, folder)
    for run in (by_json, by_python, by_sqlite, by_duckdb):
        assert run(model, rows, folder) == expected, run.__name__
    assert scored_file(model, rows, folder)["prediction"].tolist() == expected
    assert model.predict(treegui.read_table(folder / "rows.parquet")).tolist() == expected


@pytest.mark.parametrize("seed", range(6))
def test_a_single_row_gets_what_it_gets_among_others(seed, tmp_path):
    model, rows, expected = random_reading(seed, tmp_path)
    for row in range(0, 30, 2):
        alone = rows.iloc[[row]]
        alone.to_csv(tmp_path / "row.csv", index=False)
        assert model.predict(alone).tolist() == [expected[row]]
        assert model.predict(treegui.read_table(tmp_path / "row.csv")).tolist() == [expected[row]]
        assert scored_file(model, alone, tmp_path)["prediction"].tolist() == [expected[row]]


@pytest.mark.parametrize("seed", range(6))
def test_each_database_gives_the_scored_files_prediction_and_flag(database, query, seed, tmp_path):
    model, rows, expected = random_reading(seed, tmp_path)
    database.load(rows)
    found = database.run(query(model))
    assert found["prediction"].tolist() == expected
    assert found["flag"].tolist() == scored_file(model, rows, tmp_path)["flag"].tolist()


@pytest.mark.parametrize("zone", ZONES[::3])
def test_a_databases_own_type_for_moments(database, query, zone):
    types = {"DuckDB": "TIMESTAMPTZ", "PostgreSQL": "TIMESTAMPTZ", "Spark": "TIMESTAMP"}
    if database.product not in types:
        pytest.skip("It has no such type")
    moments = pd.Series(pd.date_range("2024-01-01", periods=120, freq="37h", tz=zone))
    frame = pd.DataFrame({"x": moments, "y": moments.dt.day_of_week.ge(5).map({True: "weekend", False: "week"})})
    model = treegui.train(frame, "y", **FULL)
    database.load(pd.DataFrame({"x": moments.map(pd.Timestamp.isoformat)}))
    database.select_into("typed", f"CAST(x AS {types[database.product]}) AS x")
    assert database.run(query(model, table="typed"))["prediction"].tolist() == frame["y"].tolist()


@needs("soffice")
@pytest.mark.parametrize("locale", ["en-US", "de-DE"])
def test_the_workbook_agrees(locale, tmp_path):
    cases = [random_reading(seed, tmp_path) for seed in range(6)]
    for seed, found in enumerate(by_workbooks([case[:2] for case in cases], tmp_path, locale)):
        assert found["prediction"].tolist() == cases[seed][2], seed


@pytest.mark.parametrize("dialect", DIALECTS, ids=lambda dialect: dialect.name)
def test_each_dialect_parses(dialect, tmp_path):
    sql = sql_of(random_reading(3, tmp_path)[0], tmp_path, dialect=dialect.name)
    assert sqlglot.parse_one(sql, read=dialect.sqlglot_name).is_star


@pytest.fixture
def of_metres(tmp_path):
    lengths = [f"{length / 2} m" for length in range(2, 120)]
    pd.DataFrame({"size": lengths, "y": ["short"] * 70 + ["long"] * 48}).to_csv(tmp_path / "sizes.csv", index=False)
    return treegui.train(treegui.read_table(tmp_path / "sizes.csv"), "y", **FULL)


OTHER_UNITS = pd.DataFrame({"size": ["50 m", "50 mm", "50 cm"]})


def test_another_unit_is_refused_by_python(of_metres, tmp_path):
    with pytest.raises(TreeguiError, match="is in mm, and the model learnt it in m"):
        of_metres.predict(OTHER_UNITS[1:2])
    of_metres.export(tmp_path / "model.py")
    with pytest.raises(ValueError, match="'50 mm' in 'size' is not a number in m"):
        runpy.run_path(str(tmp_path / "model.py"))["predict"]({"size": "50 mm"})


def test_another_unit_is_flagged_by_sql(database, query, of_metres):
    database.load(OTHER_UNITS)
    assert database.run(query(of_metres))["flag"].tolist() == ["", *["unreadable value in size"] * 2]


@needs("soffice")
def test_another_unit_is_flagged_by_the_workbook(of_metres, tmp_path):
    (found,) = by_workbooks([(of_metres, OTHER_UNITS)], tmp_path)
    assert found["flag"].tolist() == ["", *["unreadable value in size"] * 2]

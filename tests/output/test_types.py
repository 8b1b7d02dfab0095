"""A column gives the same result whatever type holds it: single precision, NaN, intervals, and a sheet's values."""

import runpy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.output.support import by_workbooks, needs, scored_file
from tests.support import FULL
from treegui.api import Model

VALUES = pd.Series([0.1, 0.2, 0.6, 0.7, 0.8, 0.9, 1.3, 1.4, 12345.66, 12345.67, -0.3, -0.2, 0.0, None] * 3)
WAYS = {
    "cuts": {},
    "formula": {"derive": {"made": "BANDS([x], -0.2, 0.2, 0.7, 0.9, 1.4, 12345.67)"}, "columns": ["made"]},
}


def telling_apart(way):
    """A model with a threshold on each of several numbers that single precision holds as a little less."""
    frame = pd.DataFrame({"x": VALUES})
    bands = np.searchsorted([-0.2, 0.2, 0.7, 0.9, 1.4, 12345.67], VALUES, side="right")
    frame["y"] = np.where(VALUES.isna(), "blank", np.array(list("abcdefg"))[bands])
    model = treegui.train(frame, "y", **FULL, **WAYS[way])
    if way == "cuts":  # Each moves up from the middle of its gap to the value above it.
        predictor, values = model._predictor, np.unique(VALUES.dropna())
        keys = values[np.searchsorted(values, predictor.tree.keys)]
        model = Model(replace(predictor, trees=(replace(predictor.tree, keys=keys),)))
    assert "0.7" in model.to_text() and model.predict(frame).tolist() == frame["y"].tolist()
    return model, frame


@pytest.mark.parametrize("way", WAYS)
def test_single_precision_in_frames_files_and_python(way, tmp_path):
    model, frame = telling_apart(way)
    expected = frame["y"].tolist()
    for dtype in ("float32", "Float32", "float[pyarrow]"):
        singles = frame.astype({"x": dtype})
        assert model.predict(singles).tolist() == expected
        assert scored_file(model, singles, tmp_path)["prediction"].tolist() == expected
        assert model.predict(treegui.read_table(tmp_path / "rows.parquet")).tolist() == expected
    model.export(tmp_path / "model.py")
    predict = runpy.run_path(str(tmp_path / "model.py"))["predict"]
    assert [predict({"x": value}) for value in frame["x"].to_numpy(np.float32)] == expected


def test_half_precision_in_a_file(tmp_path):
    model, frame = telling_apart("cuts")
    small = frame[frame["x"] < 2].astype({"x": "float16"})
    assert scored_file(model, small, tmp_path)["prediction"].tolist() == small["y"].tolist()


def as_singles(database):
    database.select_into("typed", f"CAST(x AS {'REAL' if database.product == 'PostgreSQL' else 'FLOAT'}) AS x")


@pytest.mark.parametrize("way", WAYS)
def test_single_precision_in_a_database(database, query, way):
    model, frame = telling_apart(way)
    database.load(frame)
    as_singles(database)
    assert database.run(query(model, table="typed"))["prediction"].tolist() == frame["y"].tolist()


def test_single_precision_categories_in_a_database(database, query):
    frame = pd.DataFrame({"x": [0.1, 0.7, 1.1] * 3, "y": list("abc") * 3})
    database.load(frame)
    as_singles(database)
    model = treegui.train(frame.astype({"x": "category"}), "y", **FULL)
    assert database.run(query(model, table="typed"))["prediction"].tolist() == frame["y"].tolist()


def test_a_double_just_under_a_threshold_stays_under_it(database, query):
    model, _ = telling_apart("cuts")
    database.load(pd.DataFrame({"x": [float(np.float32(0.7)), np.nextafter(0.7, 0), 0.7]}))
    assert database.run(query(model))["prediction"].tolist() == ["c", "c", "d"]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"derive": {"made": "[x] * 2"}, "columns": ["made"]},
        {"derive": {"made": "IF(ISBLANK([x]), -5, [x])"}, "columns": ["made"]},
        {"algorithm": "scorecard", "prune": None},
        {"dtype": "category"},
    ],
)
def test_nan_in_a_database_is_blank(database, query, options):
    if database.product in ("SQLite", "MariaDB"):
        pytest.skip("It holds no NaN")
    options = {name: value for name, value in (FULL | options).items() if value is not None}
    frame = pd.DataFrame({"x": [10.0, None, 30.0] * 40, "y": ["low", "low", "high"] * 40})
    model = treegui.train(frame.astype({"x": options.pop("dtype", float)}), "y", **options)
    database.load(frame)
    database.select_into("typed", "COALESCE(x, CAST('NaN' AS FLOAT)) AS x")
    found = database.run(query(model, table="typed"))
    assert found["prediction"].tolist() == frame["y"].tolist() and set(found["flag"]) == {""}


def test_every_part_of_a_date(database, query):
    random = np.random.default_rng(0)
    days = ["1600-02-29", "1899-12-31", "1900-03-01", "1969-12-31", "2000-02-29", "2100-02-28", "2100-03-01"]
    moments = np.array(days, "datetime64[s]") + random.integers(0, 86400, len(days))
    frame = pd.DataFrame({"at": np.append(moments, random.integers(-(10**9), 4 * 10**9, 30).astype("datetime64[s]"))})
    at = frame["at"].dt
    parts = {"YEAR([at])": at.year, "MONTH([at])": at.month, "DAY([at])": at.day, "HOUR([at])": at.hour}
    parts |= {"WEEKDAY([at], 2)": at.day_of_week, "DAYS([at], DATE(2001, 2, 3))": at.date}
    database.load(frame)
    for formula, values in parts.items():
        labelled = frame.assign(y="at " + values.astype(str))
        for rows in (labelled, labelled.assign(at=at.tz_localize("UTC"))):
            options = {"derive": {"made": formula}, "columns": ["made"], "task": "classification"}
            model = treegui.train(pd.concat([rows] * 2), "y", **options, **FULL)
            assert database.run(query(model))["prediction"].tolist() == labelled["y"].tolist(), formula


INTERVALS = {
    "DuckDB": ["TO_SECONDS(x)"],
    "PostgreSQL": ["x * INTERVAL '1 second'", "JUSTIFY_HOURS(x * INTERVAL '1 second')"],
    "MariaDB": ["SEC_TO_TIME(CAST(x AS SIGNED))"],
    "Spark": [
        f"CAST(MAKE_DT_INTERVAL(0, 0, 0, x) AS INTERVAL {fields})"
        for fields in ("DAY TO SECOND", "DAY TO MINUTE", "HOUR TO SECOND", "MINUTE", "SECOND")
    ],
}


def test_an_interval_is_a_duration(database, query):
    seconds = [-93600.0, -1800.0, 60.0, 1200.0, 7200.0, 93600.0, 108000.0, None]
    frame = pd.DataFrame({"x": pd.to_timedelta(seconds, "s"), "y": list("abcdefgh")})
    model = treegui.train(frame, "y", **FULL)
    database.load(pd.DataFrame({"x": seconds}))
    for interval in ["x", *INTERVALS.get(database.product, ())]:
        database.select_into("typed", f"{interval} AS x")
        assert database.run(query(model, table="typed"))["prediction"].tolist() == list("abcdefgh"), interval


@pytest.mark.parametrize("stem", ["Would recommend the service to a friend or a colleague at work, ", "満足" * 12])
def test_long_class_names(database, query, stem):
    frame = pd.DataFrame({"x": [1.5, 2.5, 3.5] * 40, "y": [stem + end for end in ("a", "b", "c")] * 40})
    sql = query(treegui.train(frame, "y", algorithm="scorecard"))
    if (database.product, database.dialect) == ("PostgreSQL", "standard"):
        assert "export it in the dialect postgresql" in sql.partition("SELECT")[0]
        return
    database.load(frame)
    found = database.run(f"SELECT * FROM ({sql}) AS scored")
    assert found["prediction"].tolist() == frame["y"].tolist() and found.columns.is_unique


@needs("soffice")
@pytest.mark.parametrize("locale", ["en-US", "de-DE"])
def test_the_score_sheet_matches_numbers_and_truth_values_in_any_language(locale, tmp_path):
    cases = []
    for trained, pasted in [
        (["1.5", "2.5", "XL"], [1.5, 2.5, "XL"]),
        (["1.50", "0.25", "1000", "XL"], ["1.50", 0.25, 1000, "xl"]),
        ([True, False], [True, False]),
        (["TRUE", "FALSE", "maybe"], [True, False, "maybe"]),
        ([1.25, 1.75, 1500.5], ["1.25", 1.75, "1500.5"]),
    ]:
        frame = pd.DataFrame({"x": trained * 3, "y": list("abcd")[: len(trained)] * 3})
        cases.append((treegui.train(frame, "y", **FULL), pd.DataFrame({"x": pd.Series(pasted, dtype=object)})))
    for (_, rows), found in zip(cases, by_workbooks(cases, tmp_path, locale), strict=True):
        assert found["prediction"].tolist() == list("abcd")[: len(rows)], rows

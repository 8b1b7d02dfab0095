"""A model keeps the filter of its training rows, and every way of scoring flags the rows outside it."""

import json
import runpy
import warnings
from dataclasses import replace

import jsonschema
import numpy as np
import pandas as pd
import pytest

from tests.output.support import by_workbooks, needs, scored_file
from tests.support import analyse, records
from treegui.api import Model
from treegui.base.files import resource
from treegui.cli import main
from treegui.learn.derived.table import prepared
from treegui.learn.prepare.columns import columns_of
from treegui.learn.prepare.encoding import limits_of
from treegui.table.filters import meeting
from treegui.table.read import Table

FILTERS = [
    "region = North",
    "region != north",
    "region in North, East",
    "region not in South, West",
    "region is blank",
    "note contains REFUND",
    "note does not contain refund",
    "size >= medium",
    "member = true",
    "rate <= 0.7",
    "rate > 0.7",
    "rate in 0.1, 0.7",
    "rate != 0.7",
    "rate is not blank",
    "day = 2024-03",
    "day <= 2024-03-15",
    "day > 2024",
    "twice < 1.4",
    "band = high",
    "zone = Outer",
]
RECIPES = {
    "derive": {"twice": "[rate] * 2", "band": 'IF([rate] > 0.5, "high", "low")'},
    "merge": {"zone": {"Outer": ["b", "c"]}},
}


def table(seed):
    random, size = np.random.default_rng(seed), 200
    frame = pd.DataFrame(
        {
            "x": random.integers(1, 9, size) + 0.5,
            "region": random.choice(["North", "NORTH", "South", "East", "West", None], size),
            "note": [f"{word} {seed}{row % 60}" for row, word in enumerate(random.choice(["Refund", "sale"], size))],
            "size": pd.Categorical(
                random.choice(["small", "medium", "large"], size), ["small", "medium", "large"], True
            ),
            "member": random.random(size) < 0.5,
            "rate": random.choice([0.1, 0.6, 0.7, 0.8, np.nan], size),
            "day": pd.Timestamp("2024-02-01") + pd.to_timedelta(random.integers(0, 50, size) * 9 * 25, "h"),
            "zone": random.choice(list("abc"), size),
        }
    )
    return frame.assign(y=np.where(frame["x"] > 5, "yes", "no"))


def case(text):
    """A model, new rows, and the flag that each should get."""
    analysis, rows = analyse(table(1), "y", where=[text], columns=["x"], algorithm="cart", **RECIPES), table(2)
    options = analysis.options
    scope = limits_of(options.where, columns_of(prepared(analysis.table, options)))
    is_inside = meeting(options.where, prepared(Table(rows), options).frame)
    assert 0 < is_inside.sum() < len(rows)
    flags = np.where(is_inside, "", f"outside the training filter: {text}").tolist()
    return Model(replace(analysis.model, scope=scope)), rows, flags


@pytest.mark.parametrize("text", FILTERS)
def test_a_scored_file_and_the_python_module(text, tmp_path):
    model, rows, flags = case(text)
    assert scored_file(model, rows, tmp_path)["flag"].tolist() == flags
    stored = (tmp_path / "model.json").read_text()
    jsonschema.validate(json.loads(stored), json.loads(resource("model.schema.json").read_text()))
    assert "sale" not in stored and f"Trained only on rows where {text}." in model.to_text()

    model.export(tmp_path / "model.py")
    predict = runpy.run_path(str(tmp_path / "model.py"))["predict"]
    for row, flag in zip(records(rows), flags, strict=True):
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            assert predict(row) == row["y"]
        assert [str(own.message) for own in said] == [f"The row is {flag}"] * bool(flag)


@pytest.mark.parametrize("text", FILTERS)
def test_sql(database, query, text):
    model, rows, flags = case(text)
    database.load(rows.astype({"size": str}))
    assert database.run(query(model))["flag"].tolist() == flags


@needs("soffice")
def test_the_workbook(tmp_path):
    cases = list(map(case, FILTERS))
    books = [(model, rows.head(25)) for model, rows, _ in cases] + [(cases[0][0], cases[0][1][["x"]].head(25))]
    *found, without_column = by_workbooks(books, tmp_path)
    for text, (_, _, flags), sheet in zip(FILTERS, cases, found, strict=True):
        assert sheet["flag"].tolist() == flags[:25], text
    assert without_column["prediction"].tolist() == cases[0][1]["y"].tolist()[:25]
    assert set(without_column["flag"]) == {"no column for the training filter: region = North"}


def test_a_table_without_the_filters_column_is_scored_with_a_note(tmp_path, capsys):
    model, rows, _ = case("twice < 1.4")
    assert scored_file(model, rows[["x"]], tmp_path)["prediction"].tolist() == rows["y"].tolist()
    assert "trained only on rows where twice < 1.4. The table has no column 'rate'" in capsys.readouterr().out
    model.export(tmp_path / "model.py")
    with pytest.warns(UserWarning, match="lacks a column of the training filter"):
        assert runpy.run_path(str(tmp_path / "model.py"))["predict"]({"x": 7.5}) == "yes"


def test_the_filters_column_may_have_another_name(tmp_path):
    model, rows, flags = case("region = North")
    model.save(tmp_path / "model.json")
    rows.rename(columns={"region": "area"}).to_csv(tmp_path / "rows.csv", index=False)
    paths = [str(tmp_path / name) for name in ("model.json", "rows.csv", "scored.csv")]
    assert main(["predict", *paths[:2], "--map", "region=area", "-o", paths[2]]) == 0
    assert pd.read_csv(paths[2], keep_default_na=False)["flag"].tolist() == flags

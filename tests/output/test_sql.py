"""The exported SQL, run on real databases. Those that need a server run with `pytest -m servers`."""

import numpy as np
import pandas as pd
import pytest
import sqlglot

import treegui
from tests.output.support import scored_file
from tests.random_models import random_model, random_scorecard
from tests.support import AWKWARD, FULL, sql_of
from treegui import TreeguiError
from treegui.output.sql.dialects import DIALECTS, find_dialect

LOOKALIKES = [("Peña", "Pena"), ("👍", "👎"), ("ハハ", "パパ"), ("はは", "ハハ"), ("straße", "strasse")]


def plans(column="plan"):
    """A model, and the table that it predicts without error."""
    frame = pd.DataFrame({column: ["basic", "plus", "plus"] * 4, "churn": ["yes", "no", "no"] * 4})
    return treegui.train(frame, "churn", **FULL), frame


def assert_like_scored_file(database, query, model, rows, folder, columns):
    scored = scored_file(model, rows, folder)
    database.load(rows)
    found = database.run(query(model))
    predictions = [value if isinstance(value, str) else float(value) for value in found["prediction"]]
    assert predictions == pytest.approx(scored["prediction"].tolist())
    for name in columns:
        assert found[name].tolist() == scored[name].tolist()


@pytest.mark.parametrize("seed", range(12))
def test_random_trees_give_the_scored_files_prediction_leaf_and_flag(database, query, seed, tmp_path):
    assert_like_scored_file(
        database, query, *random_model(seed, with_formulas=seed > 7), tmp_path, columns=("leaf", "flag")
    )


@pytest.mark.parametrize("seed", range(3))
def test_random_scorecards_give_the_scored_files_prediction_and_band(database, query, seed, tmp_path):
    assert_like_scored_file(database, query, *random_scorecard(seed, seed > 1), tmp_path, columns=("band",))


def test_a_negative_number_is_far_outside_positive_ones(database, query, tmp_path):
    model = treegui.train(pd.DataFrame({"x": [20.5, 70.5] * 3, "y": ["p", "q"] * 3}), "y", **FULL)
    assert_like_scored_file(database, query, model, pd.DataFrame({"x": [-50.0, 50.0]}), tmp_path, columns=("flag",))


def test_times_are_read_from_text(database, query):
    rows = pd.DataFrame({"wait": ["-0:30:00", "0:20:00", "2:00:00", "1 day 02:00:00", "30:00:00", None]})
    clock = pd.DataFrame({"at": ["12:05 AM", "9:15 AM", "12:30 PM", "13:00:30", "9:15 PM", None]})
    for table in (rows, clock):
        database.load(table)
        model = treegui.train(table.assign(y=list("abcdef")), "y", **FULL)
        assert "seconds of" in query(model) and database.run(query(model))["prediction"].tolist() == list("abcdef")


def test_a_last_day_that_stands_for_never_is_no_error(database, query):
    days = np.array(["2020-01-05", "9999-12-31"] * 3, "datetime64[s]")
    frame = pd.DataFrame({"ends": days, "y": ["p", "q"] * 3})
    database.load(frame)
    found = database.run(query(treegui.train(frame, "y", **FULL)))
    assert found["prediction"].tolist() == frame["y"].tolist()
    assert set(found["flag"]) == {""}


@pytest.mark.parametrize("pair", LOOKALIKES)
def test_categories_that_a_collation_would_merge_stay_apart(database, query, pair):
    frame = pd.DataFrame({"name": [*pair] * 3, "y": [*pair] * 3})
    sql = query(treegui.train(frame, "y", **FULL))
    database.load(frame)
    assert database.run(sql)["prediction"].tolist() == frame["y"].tolist()
    groups = database.run(f"SELECT prediction FROM ({sql}) AS scored GROUP BY prediction")
    assert sorted(groups["prediction"]) == sorted(pair)


@pytest.mark.filterwarnings("ignore:.*unseen category")
@pytest.mark.parametrize("spelling", ["ＰＬＵＳ", "plus\xa0", "\tbasic", "plús"])
def test_a_spelling_that_sql_cannot_match_is_flagged(database, query, spelling):
    model, _ = plans()
    rows = pd.DataFrame({"plan": ["basic", "plus", spelling]})
    database.load(rows)
    found = database.run(query(model))
    is_right = found["prediction"] == model.predict(rows)
    assert found["flag"].tolist() == ["", "", "unseen category in plan"] or (is_right.all() and spelling != "plús")


def skip_if_names_clash(database):
    if (database.product, database.dialect) == ("PostgreSQL", "standard"):
        pytest.skip("PostgreSQL needs its own dialect, or a prefix, to tell such names apart")


def test_a_table_that_was_scored_before_is_scored_again(database, query):
    skip_if_names_clash(database)
    model, frame = plans()
    database.load(frame.assign(prediction="old", probability_yes=0.5, leaf=99, flag="old"))
    found = database.run(query(model))
    assert found.shape == (12, 10)
    assert found.iloc[:, 0].tolist() == frame["churn"].tolist()

    # Other databases refuse two columns of one name here, so they need the prefix.
    prefix = "" if database.product in ("SQLite", "DuckDB") else "new_"
    sql = query(model, prefix=prefix)
    names = f"{prefix}leaf, {prefix}prediction, {prefix}flag"
    database.run(f"CREATE TABLE again AS {sql}")
    for source in ("again", f"({sql}) AS scored"):
        groups = database.run(f"SELECT {names}, COUNT(*) FROM {source} GROUP BY {names}")
        assert sorted(groups.to_numpy().tolist()) == [[1, "yes", "", 4], [2, "no", "", 8]]


@pytest.mark.parametrize("name", ["prediction", "leaf", "Flag"])
def test_a_tree_may_split_on_a_column_with_a_results_name(database, query, name):
    skip_if_names_clash(database)
    model, frame = plans(name)
    database.load(frame)
    found = database.run(f"SELECT * FROM ({query(model)}) AS scored")
    is_renamed = name == "prediction" and database.dialect != "standard"
    assert found["tree_prediction" if is_renamed else "prediction"].tolist() == frame["churn"].tolist()
    assert found.iloc[:, 4].tolist() == frame[name].tolist()


@pytest.mark.parametrize("text", [*AWKWARD, "a`b]c", "ends\\", "{0}"])
def test_text_stays_itself(database, query, text):
    frame = pd.DataFrame({"x": [text, "plain"] * 3, "y": [text, "other"] * 3})
    database.load(frame)
    assert database.run(query(treegui.train(frame, "y", **FULL)))["prediction"].tolist() == frame["y"].tolist()


@pytest.mark.parametrize("dialect", DIALECTS, ids=lambda dialect: dialect.name)
@pytest.mark.parametrize("text", [*AWKWARD, "a`b]c", "ends\\"])
def test_each_dialect_quotes_names_and_values(dialect, text, tmp_path):
    frame = pd.DataFrame({text: [text, "plain"] * 3, f"{text} y": [text, "other"] * 3})
    sql = sql_of(treegui.train(frame, f"{text} y", **FULL), tmp_path, dialect=dialect.label, table="sales.order")
    (parsed,) = sqlglot.parse(sql, dialect.sqlglot_name)
    if dialect.name != "bigquery":
        assert {column.name for column in parsed.find_all(sqlglot.exp.Column) if column.table == "t"} >= {"*", text}
    assert text in {node.name for node in parsed.find_all(sqlglot.exp.Literal, sqlglot.exp.National)}
    assert ("sales", "order") in [(table.db, table.name) for table in parsed.find_all(sqlglot.exp.Table)]


def test_bigquery_gets_only_names_that_it_allows(tmp_path):
    frame = pd.DataFrame({"price ($)": [1.5, 2.5] * 3, "y": ["1.5/day", "2.5/day"] * 3})
    sql = sql_of(treegui.train(frame, "y", **FULL), tmp_path, dialect="bigquery")
    assert "t.`price ___`" in sql and ".5_day`" not in sql and "_5_day`" in sql

    twins = pd.DataFrame({"a.b": [0.5, 0.5, 1.5, 1.5], "a/b": [0.5, 1.5] * 2, "y": list("pqrs")})
    with pytest.raises(TreeguiError, match="would both be named 'a_b'"):
        sql_of(treegui.train(twins, "y", **FULL), tmp_path, dialect="bigquery")


def test_sql_server_keeps_text_in_unicode(tmp_path):
    frame = pd.DataFrame({"x": ["ハハ", "7"] * 3, "y": ["p", "q"] * 3})
    sql = sql_of(treegui.train(frame, "y", **FULL), tmp_path, dialect="sqlserver")
    assert "CAST(t.[x] AS NVARCHAR(MAX)) COLLATE Latin1_General_100_BIN2" in sql
    assert "N'ハハ'" in sql and " VARCHAR" not in sql


def test_an_unknown_dialect_is_named():
    with pytest.raises(TreeguiError, match="mysql"):
        find_dialect("mysqll")

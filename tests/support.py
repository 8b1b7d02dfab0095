"""What several test files need."""

import runpy
import sqlite3
from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

import treegui
from treegui.analysis import deciding
from treegui.analysis.analysis import Analysis
from treegui.analysis.editing import edits, lines
from treegui.analysis.training import trained
from treegui.base.progress import Progress
from treegui.learn.options import Options
from treegui.model.kinds import Scorecard
from treegui.model.words.wording import node_words
from treegui.table.read import Table

EXAMPLES = Path(__file__).parent / "examples"
FULL = {"algorithm": "cart", "prune": "none", "holdout": 0}
AWKWARD = ["<5", "R&D", "O'Neil", 'a"b', "a\\b", "<b>x</b>", "=1+1", "select", "売上", "매출", "two\nlines"]


def example(name):
    return treegui.read_table(EXAMPLES / f"{name}.csv")


def analyse(frame, target, **options):
    targets = [target] if isinstance(target, str) else target
    return trained(Analysis(Table(frame)), targets, Options(**options), Progress())


def grow(frame, target, **options):
    return analyse(frame, target, **FULL | options)


def conditions(analysis):
    """The test on each branch, in reading order."""
    model = analysis.model
    return [node_words(model, node).condition for node in model.tree.reading_order[1:]]


def leaf_counts(analysis):
    tree = analysis.model.tree
    return [tuple(np.rint(tree.mean[leaf] * tree["rows"][leaf]).astype(int).tolist()) for leaf in tree.leaves]


def records(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def by_python(model, frame, folder):
    model.export(folder / "model.py")
    predict = runpy.run_path(str(folder / "model.py"))["predict"]
    return [predict(row) for row in records(frame)]


def sql_of(model, folder, **how):
    model.export(folder / "model.sql", **how)
    return (folder / "model.sql").read_bytes().decode()


def by_sqlite(model, frame, folder):
    connection = sqlite3.connect(":memory:")
    frame.to_sql("data", connection, index=False)
    predictions = pd.read_sql(sql_of(model, folder), connection)["prediction"].tolist()
    connection.close()
    return predictions


def by_duckdb(model, frame, folder):
    with duckdb.connect() as connection:
        connection.register("data", frame)
        return [row[0] for row in connection.execute(sql_of(model, folder)).fetchall()]


def by_json(model, frame, folder):
    model.save(folder / "model.json")
    return treegui.load(folder / "model.json").predict(frame).tolist()


def assert_exports_agree(model, frame, folder):
    expected = model.predict(frame).tolist()
    for run in (by_json, by_python, by_sqlite, by_duckdb):
        found = run(model, frame, folder)
        if isinstance(expected[0], float):  # SQLite may read the last of 17 digits differently.
            np.testing.assert_allclose(found, expected, rtol=1e-14, err_msg=run.__name__)
        else:
            assert found == expected, run.__name__


def case(name):
    return treegui.read_table(Path(__file__).parent / "cases" / name)


def columns_used(analysis):
    return {analysis.model.features[place].name for place in analysis.model.used_features}


def noise(random, size):
    """Columns of every kind that have nothing to do with anything."""
    columns = {f"gauge {number}": random.normal(size=size) for number in range(3)}
    columns |= {"area": random.choice(list("abcde"), size), "age": random.integers(18, 80, size)}
    return pd.DataFrame(columns)


def yes_or_no(flags):
    return np.where(flags, "yes", "no")


def with_a_name(analysis, name):
    """On a tree's first branch, or a scorecard's first line."""
    if not isinstance(analysis.model, Scorecard):
        return edits.named(analysis, 1, name)
    line = analysis.model.lines[0]
    return replace(lines.with_line(analysis, line, replace(line, name=name)), optimistic=analysis.optimistic)


def with_decision(analysis, node, choice):
    return deciding.with_decision_for_all(analysis, [analysis.model.tree.branches_to(node)], choice)

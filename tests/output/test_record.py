"""The record says how the model was made, on the last page and at the head of exported code."""

import sqlite3
from datetime import date

import pytest

import treegui
from tests.support import analyse
from treegui.analysis.editing import edits
from treegui.present.document import record_comment
from treegui.present.sections.record import Entry, record_of

UNRULY = "x\nraise SystemExit\r*/ SELECT 1; coding: utf-7 \\"


def test_the_record_has_the_data_the_columns_the_formulas_and_the_hand_edits(customers):
    frame = customers[["plan", "calls", "spend", "churn"]].assign(id=[f"C{row}" for row in range(len(customers))])
    options = {"derive": {"load": "[calls] / 10"}, "ignore": ["calls", "spend"], "max_depth": 2, "prune": "none"}
    analysis = analyse(frame, "churn", algorithm="cart", **options)
    assert record_of(analysis)[Entry.HAND_EDITS] == ["None."]
    branch = next(node for node in analysis.model.tree.children(0) if not analysis.model.tree.is_leaf[node])
    pruned = record_of(edits.toggled(analysis, branch))
    assert pruned[Entry.HAND_EDITS][0] == "Pruned by hand: 1 branch."
    record = {entry: " ".join(sentences) for entry, sentences in record_of(analysis).items()}
    assert "600 rows and 5 columns" in record[Entry.DATA] and "150 test rows" in record[Entry.ROWS]
    assert "identifiers: id." in record[Entry.LEFT_OUT] and "by choice: calls and spend." in record[Entry.LEFT_OUT]
    assert record[Entry.FORMULAS].startswith("load = ") and ": 2." in record[Entry.SETTINGS]
    assert record[Entry.MADE] == f"On {date.today()}, with treegui {treegui.__version__}."


def test_a_model_from_python_remembers_its_training_and_one_from_a_file_does_not_pretend_to(customers, tmp_path):
    model = treegui.train(customers, "churn", algorithm="cart", ignore=["spend"])
    model.export(tmp_path / "trained.sql")
    model.save(tmp_path / "model.json")
    treegui.load(tmp_path / "model.json").export(tmp_path / "loaded.sql")
    trained, loaded = ((tmp_path / name).read_text(encoding="utf-8") for name in ("trained.sql", "loaded.sql"))
    assert trained.startswith("-- Made: ") and "by choice: spend." in trained and "the defaults" in trained
    assert loaded.startswith("-- Made: ") and "the defaults" not in loaded


@pytest.mark.parametrize("length", [0, 17, 40])
def test_users_text_stays_in_the_comment(customers, length):
    name = "n" * length + UNRULY
    analysis = analyse(customers.rename(columns={"spend": name}), "churn", algorithm="cart", ignore=[name])
    python, sql = record_comment(analysis, "#"), record_comment(analysis, "--")
    assert "SystemExit" in python and all(line.startswith("#") for line in python.splitlines())
    exec(compile(f"{python}ran = 'é'".encode(), "module", "exec"), names := {})
    assert names["ran"] == "é" and not sql.rstrip().endswith("\\")
    assert sqlite3.connect(":memory:").execute(f"{sql}SELECT 2").fetchall() == [(2,)]

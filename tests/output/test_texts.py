"""Every executable export finds the same options and words as the model."""

import json

import jsonschema
import numpy as np
import pandas as pd
import pytest
import sqlglot
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import treegui
from tests.output.support import by_workbooks, needs
from tests.output.test_agreement import SCHEMA
from tests.random_texts import random_text_model
from tests.support import FULL, assert_exports_agree, sql_of
from treegui.output.sql.dialects import DIALECTS


@settings(max_examples=6, phases=[Phase.generate])
@given(st.integers(0, 2**32 - 1), st.sampled_from(["cart", "cart", "scorecard"]))
def test_json_python_and_sql_agree(tmp_path_factory, seed, algorithm):
    folder = tmp_path_factory.mktemp("exports")
    model, rows = random_text_model(seed, algorithm)
    assert {"Why", "Note"} <= {source.name for source in model._predictor.sources}
    assert_exports_agree(model, rows, folder)
    jsonschema.validate(json.loads((folder / "model.json").read_text(encoding="utf-8")), SCHEMA)


@pytest.mark.parametrize("seed", range(3))
def test_each_database_agrees(database, query, seed):
    model, rows = random_text_model(seed)
    database.load(rows.assign(place=np.arange(len(rows))))
    found = database.run(query(model)).sort_values("place")
    assert found["prediction"].astype(float).tolist() == pytest.approx(model.predict(rows).tolist())


def test_a_capital_that_training_never_met_is_found_by_all(tmp_path):
    frame = pd.DataFrame({"Note": ["Straße", "ｓtraße", "Weg", "Gasse"] * 5, "y": list("aabb") * 5})
    model = treegui.train(frame, "y", derive={"Street": 'CONTAINS([Note], "straße")'}, columns=["Street"], **FULL)
    rows = pd.DataFrame({"Note": ["STRAẞE", "ＳTRAßE", "WEG"]})
    assert model.predict(rows).tolist() == list("aab")
    assert_exports_agree(model, rows, tmp_path)


def test_a_new_category_with_a_colon_is_not_taken_for_a_known_one(tmp_path):
    frame = pd.DataFrame({"How": ["Mail", "Mail", "Phone"] * 5, "y": list("aab") * 5})
    model, rows = treegui.train(frame, "y", **FULL), pd.DataFrame({"How": ["Other: by post", "Mail", "Phone"]})
    assert model.predict(rows).tolist() == list("aab")
    assert_exports_agree(model, rows, tmp_path)


def test_every_dialect_parses(tmp_path):
    model, _ = random_text_model(0)
    for dialect in (dialect for dialect in DIALECTS if dialect.name != "mysql"):  # SQLGlot lacks some of JSON_TABLE.
        assert sqlglot.parse_one(sql_of(model, tmp_path, dialect=dialect.name), read=dialect.sqlglot_name).selects


@needs("soffice")
def test_the_workbook_agrees(tmp_path):
    cases = [*map(random_text_model, range(3)), random_text_model(3, "scorecard")]
    for (model, rows), found in zip(cases, by_workbooks(cases, tmp_path), strict=True):
        is_used = rows.notna().any(axis=1).to_numpy()
        assert found["prediction"][is_used].tolist() == pytest.approx(model.predict(rows)[is_used].tolist())

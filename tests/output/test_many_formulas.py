"""However formulas are built on each other, each is stored and computed once."""

import json

import jsonschema
import numpy as np
import pandas as pd
import pytest

import treegui
from tests.output.support import by_workbooks, needs
from tests.support import FULL, by_json, by_python, sql_of
from treegui import TreeguiError
from treegui.base.files import resource
from treegui.output.sql.dialects import find_dialect

MARK = "0.015625"  # In each formula of a chain.
COLUMNS = [f"c{number}" for number in range(40)]


def chain(length):
    return {"f0": "[c0]"} | {f"f{number}": f"[f{number - 1}] + {MARK}" for number in range(1, length)}


def nested(form, depth):
    text = "[c0]"
    for number in range(1, depth + 1):
        text = form.format(text, f"[c{number}]")
    return {"f": text}


RECIPES = {
    "greatest of 12": {"f": f"MAX({', '.join(f'[{name}]' for name in COLUMNS[:12])})"},
    "least of 40": {"f": f"MIN({', '.join(f'[{name}]' for name in COLUMNS)})"},
    "sum of 40": {"f": " + ".join(f"[{name}]" for name in COLUMNS)},
    "chain of 20": chain(20),
    "chain of 100": chain(100),
    "each from the two before": {"f0": "[c0]", "f1": "[c1]"}
    | {f"f{number}": f"[f{number - 1}] / 2 + [f{number - 2}] * {MARK}" for number in range(2, 30)},
    "63 edges": {"f": f"BANDS([c0] * 2, {', '.join(str(edge * 3) for edge in range(63))})"},
    "nested rounding": nested("ROUND({} + {}, 1)", 12),
    "nested roots": nested("SQRT(ABS({}) + {})", 15),
    "nested tests": nested("IF({0} > 50, {1}, {1} + 1)", 20),
    "a ladder of IFs": nested("IF({1} > 97, {1}, {0})", 39),
    "nested AND": nested("AND(OR({0}, {1} > 90), {1} > 2)", 25),
}


def trained(recipe):
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 1000, (60, 40)) / 10, columns=COLUMNS)
    frame["y"] = np.random.default_rng(1).choice(["yes", "no"], 60)
    frame.loc[0, "c0"] = frame.loc[1, "c1"] = None
    derive = RECIPES[recipe]
    model = treegui.train(frame, "y", derive=derive, columns=list(derive)[-1:], **FULL, max_depth=4)
    assert model.n_leaves > 1
    return model, frame.drop(columns="y")


@pytest.mark.parametrize("recipe", RECIPES)
def test_json_and_python(recipe, tmp_path):
    model, rows = trained(recipe)
    assert by_json(model, rows, tmp_path) == by_python(model, rows, tmp_path) == model.predict(rows).tolist()
    stored, marks = (tmp_path / "model.json").read_text(), str(RECIPES[recipe]).count(MARK)
    query = [line for line in sql_of(model, tmp_path).splitlines() if not line.startswith("--")]
    assert stored.count(MARK) == "".join(query).count(MARK) == marks
    jsonschema.validate(json.loads(stored), json.loads(resource("model.schema.json").read_text()))


@pytest.mark.parametrize("recipe", RECIPES)
def test_sql(database, query, recipe):
    model, rows = trained(recipe)
    if database.dialect in ("mysql", "spark") and recipe == "chain of 100":
        with pytest.raises(TreeguiError, match=r"too many steps for (MySQL|Spark)"):
            query(model)
        return
    sql = query(model)
    assert len(sql) < 60_000
    database.load(rows.assign(place=range(len(rows))))
    found = database.run(f"SELECT prediction FROM ({sql}) AS scored ORDER BY place")
    assert found["prediction"].tolist() == model.predict(rows).tolist()


def test_a_scorecard_with_as_many_stages_as_the_dialect_allows(database, query):
    frame = pd.DataFrame({"c0": np.repeat([1.5, 2.25, 7.5, 9.75], 50), "y": ["no"] * 100 + ["yes"] * 100})
    derive = chain(find_dialect(database.dialect).most_stages - 1)  # One more reads the column.
    model = treegui.train(frame, "y", derive=derive, columns=list(derive)[-1:], algorithm="scorecard")
    database.load(frame)
    found = database.run(f"SELECT prediction FROM ({query(model)}) AS scored ORDER BY c0")
    assert found["prediction"].tolist() == frame["y"].tolist()


@needs("soffice")
def test_the_workbook(tmp_path):
    cases = [(model, rows.head(20)) for model, rows in map(trained, RECIPES)]
    for recipe, (model, rows), found in zip(RECIPES, cases, by_workbooks(cases, tmp_path), strict=True):
        assert found["prediction"].tolist() == model.predict(rows).tolist(), recipe


def test_formulas_that_are_made_from_each_other_are_damage(tmp_path):
    trained("chain of 20")[0].save(path := tmp_path / "model.json")
    document = json.loads(path.read_text())
    for place in (0, 99):
        document["intermediates"][3]["derived"]["inputs"] = [place]
        path.write_text(json.dumps(document))
        with pytest.raises(TreeguiError, match="damaged"):
            treegui.load(path)

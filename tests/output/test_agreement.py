"""Every executable export gives the model's own prediction, and users' text stays text."""

import json
import re
import subprocess
import zipfile
from xml.etree import ElementTree

import jsonschema
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtGui import QImage

import treegui
from tests.output.support import needs, paste, recalculated, svg_texts
from tests.random_models import random_model, random_scorecard
from tests.support import AWKWARD, FULL, assert_exports_agree
from treegui import TreeguiError
from treegui.base.files import resource

SCHEMA = json.loads(resource("model.schema.json").read_text())
VALIDATOR = jsonschema.validators.validator_for(SCHEMA)(SCHEMA)


def test_the_schema_is_itself_valid():
    VALIDATOR.check_schema(SCHEMA)


def awkward_model(text):
    frame = pd.DataFrame({text: [text, "plain"] * 3, f"{text} y": [text, "other"] * 3})
    return treegui.train(frame, f"{text} y", **FULL), frame[[text]]


@settings(max_examples=40)
@given(st.integers(0, 2**32 - 1), st.booleans(), st.sampled_from([None, None, "chaid"]))
def test_json_python_and_sql_agree_with_random_trees(tmp_path_factory, seed, with_formulas, algorithm):
    folder = tmp_path_factory.mktemp("exports")
    assert_exports_agree(*random_model(seed, with_formulas, algorithm), folder)
    VALIDATOR.validate(json.loads((folder / "model.json").read_text(encoding="utf-8")))


@settings(max_examples=18)
@given(st.integers(0, 2**32 - 1), st.booleans())
def test_json_python_and_sql_agree_with_random_scorecards(tmp_path_factory, seed, with_formulas):
    folder = tmp_path_factory.mktemp("exports")
    assert_exports_agree(*random_scorecard(seed, with_formulas), folder)
    VALIDATOR.validate(json.loads((folder / "model.json").read_text(encoding="utf-8")))


@needs("soffice")
def test_the_workbooks_formulas_agree_when_recalculated(tmp_path):
    deep = pd.DataFrame({"x": np.arange(201) / 2, "y": ["a", "b"] * 100 + ["a"]})
    cases = [*map(random_model, range(10)), (treegui.train(deep, "y", **FULL), deep[["x"]])]
    cases += [random_model(seed, with_formulas=True) for seed in range(4)]
    cases += [(treegui.train(deep, "y", max_depth=0), deep[["x"]]), *map(awkward_model, ["=1+1", "two\nlines", "a*"])]
    cases += map(random_scorecard, range(6))
    cases += [random_scorecard(seed, with_formulas=True) for seed in range(3, 6)]
    cases += [random_model(seed, with_formulas=True, algorithm="chaid") for seed in range(3)]
    for number, (model, rows) in enumerate(cases):
        paste(model, rows, tmp_path / f"{number}.xlsx")
    done = recalculated(tmp_path)
    for number, (model, rows) in enumerate(cases):
        sheet = openpyxl.load_workbook(done / f"{number}.xlsx", data_only=True)["Score"]
        found = [cell.value for cell in sheet["A"][1:]]
        assert found[: len(rows)] == pytest.approx(model.predict(rows).tolist()), number
        assert not any(found[len(rows) :])


def test_what_a_format_cannot_hold_is_refused_with_the_reason(customers, tmp_path):
    close = treegui.train(pd.DataFrame({"x": [0.3, 0.30000000000000004], "y": ["a", "b"]}), "y", **FULL)
    forest = treegui.train(customers, "churn", algorithm="forest", trees=2)
    wide = pd.DataFrame(np.eye(120)).assign(y=np.arange(120) % 2)
    for model, name, reason in [
        (close, "m.xlsx", "15 digits"),
        (forest, "m.sql", "single tree"),
        (forest, "m.xlsx", "single tree"),
        (treegui.train(wide.assign(y=2.0 ** -np.arange(120)), "y", **FULL), "m.xlsx", "8,192 characters"),
        (close, "m.doc", "Use one of"),
        (close, "missing/m.png", "does not exist"),
    ]:
        with pytest.raises(TreeguiError, match=reason):
            model.export(tmp_path / name)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("text", [*AWKWARD, "'); DROP TABLE data; --", '"""\nimport os', "<r>x</r>", "x\x01y"])
def test_text_stays_itself_in_every_export(text, tmp_path):
    model, rows = awkward_model(text)
    assert model.predict(rows)[0] == text
    assert_exports_agree(model, rows, tmp_path)
    model.export(tmp_path / "m.svg")
    assert f"is {re.sub(r'[^ -힣]', ' ', text)}".replace(" ", "") in "".join(svg_texts(tmp_path / "m.svg")).replace(
        " ", ""
    )
    if text.isprintable():
        model.export(tmp_path / "m.xlsx")
        book = openpyxl.load_workbook(tmp_path / "m.xlsx")
        cells = [cell for name in ("Rules", "Model") for row in book[name] for cell in row if cell.value == text]
        assert len(cells) >= 3 and {cell.data_type for cell in cells} == {"s"}


@pytest.mark.parametrize("algorithm", ["scorecard", "cart"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_control_characters_leave_every_xml_export_valid(algorithm, n_classes, tmp_path):
    odd = "\x01\x0b\x1b\ufffe\uffff"
    values = [f"a{odd}{number}" for number in range(n_classes)] * 60
    model = treegui.train(pd.DataFrame({f"x{odd}": values, f"y{odd}": values}), f"y{odd}", algorithm=algorithm)
    model.export(tmp_path / "m.svg", title=f"Title{odd}here")
    assert "Title here" in svg_texts(tmp_path / "m.svg")
    for name in ("m.pptx", "m.xlsx"):
        model.export(tmp_path / name)
        with zipfile.ZipFile(tmp_path / name) as archive:
            assert all(ElementTree.XML(archive.read(part)).tag for part in archive.namelist() if part.endswith(".xml"))


@needs("dot")
@pytest.mark.parametrize("text", [*AWKWARD[:-1], "&amp; \\N"])
def test_graphviz_draws_the_text_as_it_is(text, tmp_path):
    awkward_model(text)[0].export(tmp_path / "m.dot")
    subprocess.run(["dot", "-Tsvg", "-O", tmp_path / "m.dot"], check=True)
    assert f"{text} is {text}" in svg_texts(tmp_path / "m.dot.svg")


@pytest.mark.parametrize("options", [{"algorithm": "forest", "trees": 2}, {"algorithm": "boosting", "trees": 2}, {}])
def test_pictures_and_json_of_every_kind_of_model(customers, options, tmp_path):
    model = treegui.train(customers, "churn", max_depth=3, **options)
    model.export(tmp_path / "m.png", size=(1920, 1080))
    image = QImage(str(tmp_path / "m.png"))
    assert (image.width(), image.height(), image.pixelColor(0, 0).name()) == (1920, 1080, "#ffffff")
    assert len({image.pixel(x, y) for x in range(0, 1920, 7) for y in range(0, 1080, 7)}) > 20
    model.save(tmp_path / "m.json")
    VALIDATOR.validate(json.loads((tmp_path / "m.json").read_text(encoding="utf-8")))


@pytest.mark.parametrize("space", ["\xa0", "\u3000"])
def test_a_cell_of_unusual_space_is_blank_in_every_export(space, tmp_path):
    frame = pd.DataFrame({"x": ["a", "a", "a", "b", space, None] * 5, "y": list("pppqrr") * 5})
    assert_exports_agree(treegui.train(frame, "y", **FULL), frame, tmp_path)

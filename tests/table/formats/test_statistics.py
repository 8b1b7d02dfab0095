"""Files of SPSS, Stata and SAS."""

import runpy

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import treegui
from tests.table.support import notes_of, read
from treegui.analysis.columns.survey_names import with_file_defaults
from treegui.table.as_trained import as_trained

CODED = pd.DataFrame({"mood": [3.0, 1, 2, 9, 3, 1], "age": [31.0, 45, 999, 28, 52, 60], "town": list("ababab")})
MOODS = {1: "Glum", 2: "Calm", 3: "Bright", 9: "Skipped"}


def test_spss_labels_orders_and_declared_missing_values(tmp_path):
    pyreadstat.write_sav(
        CODED,
        tmp_path / "survey.sav",
        variable_value_labels={"mood": MOODS},
        missing_ranges={"mood": [9], "age": [{"lo": 900, "hi": 999}]},
        variable_measure={"mood": "ordinal"},
    )
    frame = treegui.read_table(tmp_path / "survey.sav")
    assert frame["mood"].dropna().tolist() == ["Bright", "Glum", "Calm", "Bright", "Glum"]
    assert frame["mood"].cat.ordered and frame["mood"].cat.categories.tolist() == ["Glum", "Calm", "Bright"]
    np.testing.assert_array_equal(frame["age"], [31, 45, np.nan, 28, 52, 60])


def test_stata_labels_and_an_amount_with_a_code_for_no_answer(tmp_path):
    labels = {"mood": MOODS, "age": {999: "Refused"}}
    pyreadstat.write_dta(CODED, tmp_path / "survey.dta", variable_value_labels=labels)
    frame = treegui.read_table(tmp_path / "survey.dta")
    assert frame["mood"].tolist() == [MOODS[code] for code in CODED["mood"]]
    np.testing.assert_array_equal(frame["age"], [31, 45, np.nan, 28, 52, 60])
    assert "999 (Refused)" in notes_of(frame)


def test_a_sas_transport_file(tmp_path):
    pyreadstat.write_xport(CODED, tmp_path / "survey.xpt")
    assert treegui.read_table(tmp_path / "survey.xpt").to_numpy().tolist() == CODED.to_numpy().tolist()


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"$FL2 cut short", "SPSS"),
        (b"<stata_dta><header>", "Stata"),
        (bytes(12) + b"\xc2\xea\x81\x60", "SAS"),
        (b"% Weather\n@RELATION weather\n@attribute a numeric\n@data\n1\n", "ARFF"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(content, name, tmp_path):
    with pytest.raises(treegui.TreeguiError, match=name):
        read(content, tmp_path)


def written(folder, frame, ending=".sav", **about):
    path = folder / f"survey{ending}"
    {".sav": pyreadstat.write_sav, ".dta": pyreadstat.write_dta, ".xpt": pyreadstat.write_xport}[ending](
        pd.DataFrame(frame), path, **about
    )
    return path


def labelled(folder, values, labels, ending=".sav", **about):
    return treegui.read_table(written(folder, {"x": values}, ending, variable_value_labels={"x": labels}, **about))["x"]


def slot_of(content, name):
    """Counts the records of variables, of which text has one for each 8 bytes."""
    at, slot = 176, 1
    while content[at + 24 : at + 32].strip() != name:
        has_label = content[at + 8]
        at, slot = at + 32 + has_label * (4 + -(-content[at + 32] // 4) * 4), slot + 1
    return slot


@pytest.mark.parametrize("width", [1, 8, 9, 255, 256, 504, 600])
def test_the_weight_of_an_spss_file_and_its_labels_are_used(width, tmp_path):
    frame = {"note": "x" * width, "Q1": np.arange(200.0) % 7, "wt": [0.2, 1.8] * 100, "Q9": ["Yes", "No"] * 100}
    path = written(tmp_path, frame, column_labels={"Q9": "Would you buy again?"})
    content = path.read_bytes()
    path.write_bytes(content[:76] + slot_of(content, b"WT").to_bytes(4, "little") + content[80:])
    frame = treegui.read_table(path)
    assert "'wt'" in notes_of(frame)
    assert with_file_defaults({}, frame) == {"weights": "wt", "labels": {"Q9": "Would you buy again?"}}
    given = {"weights": None, "labels": {"q9": "Loyal"}}
    assert with_file_defaults(given, frame) == given and "weights" not in with_file_defaults({}, frame, ["wt"])


def test_the_weight_that_svyset_noted(tmp_path):
    path = written(tmp_path, {"age": [30.0, 40], "wt": [0.5, 1.5]}, ".dta", version=14)
    note = b"_dta".ljust(129, b"\0") + b"_svy_wvar".ljust(129, b"\0") + b"wt\0"
    record = b"<ch>" + len(note).to_bytes(4, "little") + note + b"</ch>"
    content = bytearray(path.read_bytes().replace(b"<characteristics>", b"<characteristics>" + record))
    np.frombuffer(content, "<u8", 14, content.index(b"<map>") + 5)[9:] += len(record)
    assert with_file_defaults({}, read(bytes(content), tmp_path))["weights"] == "wt"


@pytest.mark.parametrize(
    "codes", [{-9: "-9. Refused", -8: "-8. Don't know"}, {999: "Keine Angabe"}, {-1: "Sans objet"}]
)
def test_a_labelled_code_among_amounts_is_blank(codes, tmp_path):
    column = labelled(tmp_path, [*np.arange(0.0, 600, 7), *codes], codes | {0: "None"}, ".dta")
    assert column.isna().sum() == len(codes) and column[0] == 0


@pytest.mark.parametrize("labels", [{0: "Cold", 100: "Warm"}, {999: "999 or more"}])
def test_the_worded_end_of_an_amount_stays(labels, tmp_path):
    assert labelled(tmp_path, [*np.arange(15.0, 90, 5), *labels, *labels], labels).notna().all()


def test_categories_keep_the_order_of_their_codes(tmp_path):
    column = labelled(tmp_path, [3.0, 1, 2], {1: "Primary", 2: "Bachelor", 3: "Doctorate"}, ".dta")
    assert column.cat.categories.tolist() == ["Primary", "Bachelor", "Doctorate"] and not column.cat.ordered


@pytest.mark.parametrize(
    "labels",
    [
        {1: "1. Under $20,000", 2: "2. $20,000-$39,999", 3: "3. $40,000 or more", -9: "-9. Refused"},
        {1: "Agree", 2: "Neutral", 3: "Disagree", 99: "Weiß nicht"},
        {0: "No trust", **{step: str(step) for step in range(1, 10)}, 10: "Full trust", 77: "Refusal"},
        {1: "Links", 2: "2", 3: "3", 4: "Mitte", 5: "5", 6: "6", 7: "Rechts", -9: "Keine Angabe"},
    ],
)
def test_scales_are_ordered_and_their_codes_blank(labels, tmp_path):
    column = labelled(tmp_path, [float(code) for code in labels] * 3, labels)
    *answers, code = labels.values()
    assert column.cat.ordered and column.cat.categories.tolist() == answers and column.isna().sum() == 3
    kept = treegui.read_table(tmp_path / "survey.sav", keep_codes=True)["x"]
    assert kept.cat.categories.tolist() == [*answers, code]


@pytest.mark.parametrize(
    "labels",
    [
        {1: "Bus", 2: "Car", 3: "Rail", 99: "Other"},
        {-2: "Far left", -1: "Left", 1: "Right", 2: "Far right"},
        {-1: "Down", 0: "Same", 1: "Up"},
        {1: "Agree", 2: "Neutral", 3: "Disagree", 4: "Don't know"},
    ],
)
def test_categories_that_are_no_codes_stay(labels, tmp_path):
    assert labelled(tmp_path, [float(code) for code in labels] * 3, labels).tolist() == list(labels.values()) * 3


@pytest.fixture
def trust(tmp_path):
    """Those who gave no answer are like the lowest, and each code tells a little more."""
    labels = {1: "Disagree", 2: "Neutral", 3: "Agree", -9: "Refused", -8: "Weiß nicht"}
    columns = {"x": [1, 2, 3, -9, -8, np.nan] * 40, "y": [0.5, 50.5, 90.5, 2.5, 9.5, 5.5] * 40}
    return written(tmp_path, columns, variable_value_labels={"x": labels})


def test_a_model_takes_the_label_of_a_code_for_a_blank(trust, tmp_path):
    frame, kept = treegui.read_table(trust), treegui.read_table(trust, keep_codes=True)
    assert "-9 (Refused)" in notes_of(frame)
    treegui.train(frame, "y").save(tmp_path / "model.json")
    model = treegui.load(tmp_path / "model.json")
    expected, words = model.predict(frame).tolist(), pd.DataFrame({"x": kept["x"].tolist()})
    assert "Refused" not in model.to_text() and expected[3] == expected[4] == expected[5] < 10
    assert model.predict(kept).tolist() == model.predict(words).tolist() == expected
    model.export(tmp_path / "model.py")
    predict = runpy.run_path(tmp_path / "model.py")["predict"]
    assert [predict({"x": word}) for word in words["x"][:5]] == pytest.approx(expected[:5])


def test_an_order_need_not_name_the_codes(trust):
    order = ["Agree", "Neutral", "Disagree"]
    assert treegui.read_table(trust, orders={"x": order})["x"].cat.categories.tolist() == order


def test_a_model_that_knows_the_labels_of_codes_gets_them_back(trust):
    frame, kept = treegui.read_table(trust), treegui.read_table(trust, keep_codes=True)
    model, rows = treegui.train(kept, "y"), frame.sample(50, random_state=0)
    assert model.predict(rows).tolist() == pytest.approx(rows["y"].tolist())
    assert treegui.train(frame, "y", keep_codes=True).predict(frame).tolist() == pytest.approx(frame["y"].tolist())


def test_nominal_codes_are_categories_and_can_be_read_as_numbers(tmp_path):
    frame = {"region": [10.0, 2, 31] * 5, "rooms": [1.0, 2, 3] * 5}
    about = {
        "variable_measure": {"region": "nominal", "rooms": "scale"},
        "variable_value_labels": {"region": {2: "Sea"}},
    }
    found = treegui.read_table(path := written(tmp_path, frame, **about))
    assert found["region"].cat.categories.tolist() == ["Sea", "10", "31"] and found["rooms"].dtype.kind == "f"
    assert treegui.read_table(path, kinds={"region": "number"})["region"].tolist() == frame["region"]
    assert as_trained(found["region"], "number", None, None).tolist() == frame["region"]


@pytest.mark.parametrize(
    ("ending", "display", "number", "expected"),
    [
        (".dta", "%tdnn/dd/CCYY", 22519, "2021-08-27"),
        (".dta", "%-tdMon_DD", -1, "1959-12-31"),
        (".dta", "%tcDDmonCCYY_HH:MM", 86_460_000, "1960-01-02 00:01"),
        (".dta", "%tm", 733, "2021-02-01"),
        (".dta", "%tq", 245, "2021-04-01"),
        (".dta", "%tw", 53, "1961-01-08"),
        (".sav", "MOYR8", 13_831_516_800, "2021-02-01"),
        (".xpt", "WORDDATE18", 22519, "2021-08-27"),
        (".xpt", "E8601DZ25", 86_460, "1960-01-02 00:01"),
    ],
)
def test_dates_in_any_display_format(ending, display, number, expected, tmp_path):
    path = written(tmp_path, {"x": [number, np.nan]}, ending, variable_format={"x": display})
    column = treegui.read_table(path)["x"]
    assert column.tolist() == [pd.Timestamp(expected), pd.NaT]
    for numbers in (as_trained(column, "number", None, None), treegui.read_table(path, kinds={"x": "number"})["x"]):
        np.testing.assert_array_equal(numbers, [number, np.nan])


def test_an_encoding_error_names_the_way_out(tmp_path):
    content = written(tmp_path, {"x": ["cafe visit"]}).read_bytes().replace(b"cafe", b"caf\xe9")
    with pytest.raises(treegui.TreeguiError, match="--encoding"):
        read(content, tmp_path)
    assert read(content, tmp_path, encoding="cp1252")["x"].tolist() == ["café visit"]

"""Formulas and merges belong to the model, which scores and is judged on raw rows."""

import json

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.support import FULL, analyse, assert_exports_agree, columns_used, yes_or_no
from treegui import TreeguiError
from treegui.analysis.binding import reloaded
from treegui.analysis.editing.typed import typed_case
from treegui.analysis.project import load_project, save_project
from treegui.analysis.rereading import read_like
from treegui.analysis.training import retargeted
from treegui.base.progress import Progress
from treegui.cli import main
from treegui.learn.prepare.inputs import LeftOut
from treegui.table.choices import ReadChoices

RATIO = {"Burden": "[Debt] / [Income]"}
ANSWERS = {"Yes": ["Y", "yep"], "No": ["N"]}


def loans(seed=0, size=400):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"Income": random.integers(20, 200, size), "Debt": random.integers(0, 100, size)})
    frame["Owner"] = random.choice(["Y", "Yes", "yep", "N", "No"], size)
    frame["Note"] = [f"a private remark about customer {number}" for number in range(size)]
    frame["Default"] = yes_or_no((frame.Debt / frame.Income > 0.5) & frame.Owner.isin(["N", "No"]))
    return frame


def test_a_model_scores_raw_rows_in_every_export(tmp_path):
    model = treegui.train(loans(), "Default", derive=RATIO, merge={"Owner": ANSWERS})
    assert model.n_leaves == 3
    assert "Burden = [Debt] / [Income]" in model.to_text() and "Owner is Yes" in model.to_text()
    later = loans(seed=1)
    assert (model.predict(later) == later.Default).mean() > 0.98
    assert_exports_agree(model, later, tmp_path)


def test_the_same_rows_are_held_out_whatever_is_made():
    made = analyse(loans(), "Default", derive=RATIO, merge={"Owner": ANSWERS})
    assert made.setup.held_out.tolist() == analyse(loans(), "Default").setup.held_out.tolist()


@pytest.mark.parametrize("values", [[1, 2, 3, 4], [1.0, 2.0, 3.5, 4.0], [True, False]])
@pytest.mark.parametrize("new", ["low", None])
def test_numbers_and_truths_are_merged_in_every_export(values, new, tmp_path):
    frame = pd.DataFrame({"code": [*values, None] * 5, "y": [*"aabc"[: len(values)], "d"] * 5}).infer_objects()
    merge = {"code": {new or values[1]: values[:1] if new else values[:2]}}
    model = treegui.train(frame, "y", merge=merge, **FULL)
    assert model.predict(frame).tolist() == frame.y.tolist()
    assert_exports_agree(model, frame, tmp_path)


@pytest.mark.parametrize(
    ("target", "options", "classes"),
    [
        ("Owner", {"merge": {"Owner": ANSWERS}}, {"Yes", "No"}),
        ("Owner", {"merge": {"Owner": {"Has": ["Y", "yep", "Yes"], "Lacks": ["N", "No"]}}}, {"Has", "Lacks"}),
        ("Rents", {"merge": {"Owner": ANSWERS}, "derive": {"Rents": '[Owner] = "No"'}}, {True, False}),
    ],
)
def test_a_saved_model_is_judged_on_a_made_target(target, options, classes, tmp_path):
    treegui.train(loans(), target, **options).save(tmp_path / "model.json")
    model, later = treegui.load(tmp_path / "model.json"), loans(seed=1)
    assert set(model.predict(later[["Default", "Income", "Debt"]])) == classes
    scores = model.evaluate(later).scores
    assert scores["rows"] == len(later) and scores["accuracy"] > 0.7


def test_what_a_formula_ties_to_the_target_is_left_out():
    formulas = RATIO | {"Spare": "[Income] - [Debt]", "Heavy": "[Burden] > 1"}
    analysis = analyse(loans(), "Burden", derive=formulas)
    tied = dict.fromkeys(["Income", "Debt", "Spare"], LeftOut.IN_TARGET) | {"Heavy": LeftOut.FROM_TARGET}
    assert tied.items() <= analysis.setup.left_out.items()
    assert "Debt (part of the target)" in " ".join(treegui.train(loans(), "Burden", derive=formulas).notes)

    asked = treegui.train(loans(), "Burden", derive=formulas, columns=["Debt", "Heavy"])
    assert "Heavy (made from the target)" in " ".join(asked.notes) and "Heavy" not in asked.to_text()
    assert "Debt goes into the formula for Burden" in " ".join(asked.cautions)

    chosen = analyse(loans(), "Default", derive=formulas, columns=["Debt", "Owner"])
    assert columns_used(retargeted(chosen, ["Burden"], chosen.options, Progress())) <= {"Owner"}


def test_a_formula_on_free_text_stores_none_of_it(tmp_path):
    frame = loans()
    frame.loc[frame.Default == "yes", "Note"] = None
    model = treegui.train(frame, "Default", derive={"Unnoted": "ISBLANK([Note])"})
    assert_exports_agree(model, frame.assign(Note=frame.Note + "!"), tmp_path)
    assert "Unnoted" in (saved := (tmp_path / "model.json").read_text()) and "private" not in saved


def test_a_typed_case_reaches_a_formula_that_knows_other_categories():
    frame = pd.DataFrame({"Town": [f"town {letter}" for letter in "abcdefghijklmnop"] * 10, "Size": range(160)})
    frame["y"] = np.where(frame.Town == "town p", frame.Size > 80, 5 * (frame.Town < "town d"))
    formulas = {"Large p": 'AND([Town] = "town p", [Size] > 80)'}
    analysis = analyse(frame, "y", derive=formulas, task="regression", **FULL)
    assert columns_used(analysis) == {"Town", "Large p"}
    for town, expected in [("town p", 1), ("town a", 5), ("town k", 0), ("elsewhere", 0)]:
        assert analysis.model.predict(typed_case(analysis.model, {"Town": town, "Size": "99"}), 1)[0][0] == expected


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"derive": {"r": "[Debt] / [Incom]"}}, r"(?s)for 'r'.*Did you mean 'Income'.*\[Debt\] / ▸\[Incom\]◂"),
        ({"derive": {"debt": "[Income]"}}, "already has a column"),
        ({"derive": {"a": "[b]", "b": "[a] + 1"}}, "made from itself"),
        ({"derive": {"r": '[Owner] = "Yess"'}}, "Did you mean 'Yes'"),
        ({"derive": "[Debt]"}, "must be like"),
        ({"derive": RATIO, "monotonic": {"Debt": 1}}, "made from it"),
        ({"merge": {"Ownr": ANSWERS}}, "Did you mean 'Owner'"),
        ({"merge": {"Owner": {"Yes": ["yepp"]}}}, "Did you mean 'yep'"),
        ({"merge": {"Owner": {"Y": ["N"], "N": ["Y"]}}}, "stand for both"),
        ({"labels": {"Dept": "Owed"}}, "Did you mean 'Debt'"),
    ],
)
def test_slips_are_named(options, words):
    with pytest.raises(TreeguiError, match=words):
        treegui.train(loans(), "Default", **options)


def test_a_stored_formula_is_checked_again(tmp_path):
    treegui.train(loans(), "Default", derive=RATIO).save(tmp_path / "model.json")
    document = json.loads((tmp_path / "model.json").read_text())
    next(column for column in document["columns"] if "derived" in column)["derived"]["text"] = "print([Debt])"
    (tmp_path / "model.json").write_text(json.dumps(document))
    with pytest.raises(TreeguiError, match="damaged"):
        treegui.load(tmp_path / "model.json")


def test_a_project_and_a_reload_keep_them(tmp_path):
    options = {"derive": RATIO, "merge": {"Owner": ANSWERS, "Default": {"bad": ["yes"]}}, "labels": {"Owner": "Home"}}
    save_project(analyse(loans(), "Default", **options), tmp_path / "loans.treegui", Progress())
    analysis = load_project(tmp_path / "loans.treegui", Progress())
    assert analysis.frame.columns.tolist() == loans().columns.tolist()

    loans(seed=1).to_csv(tmp_path / "later.csv", index=False)
    later = reloaded(analysis, read_like(analysis, tmp_path / "later.csv", ReadChoices(), Progress()), Progress())
    assert later.held_scores[0].accuracy.value > 0.97
    assert set(later.model.target.classes) == {"bad", "no"} and set(later.prepared.frame.Owner) == {"Yes", "No"}
    assert {later.model.features[place].title for place in later.model.used_features} == {"Home", "Burden"}


def test_the_commands_take_them(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    loans().to_csv("loans.csv", index=False)
    made = ["--derive", "Heavy=[Debt] / [Income] >= 0.505", "--merge", "Owner:Yes=Y, yep", "Owner:No=N"]
    assert main(["train", "loans.csv", "--target", "Default", *made, "--labels", "Owner=Home", "-o", "m.json"]) == 0
    assert "Home is No" in capsys.readouterr().out
    assert main(["predict", "m.json", "loans.csv", "-o", "scored.csv"]) == 0
    scored = pd.read_csv("scored.csv")
    assert (scored.prediction == scored.Default).mean() > 0.99

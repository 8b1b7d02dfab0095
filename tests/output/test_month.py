"""Running a project again on new files."""

import json
from datetime import date

import pandas as pd
import pytest

import treegui
from tests.results.test_drift import month
from treegui.analysis.routine import RememberedExport
from treegui.cli import main


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    month(0).to_csv("january.csv", index=False)
    month(1).to_csv("february.csv", index=False)
    month(2, rates=(0.9, 0.6, 0.3, 0.05)).to_csv("march.csv", index=False)
    assert main(["train", "january.csv", "--target", "left", "--columns", "area", "-o", "p.treegui"]) == 0
    return "p.treegui"


def test_each_month_has_a_dated_folder_and_a_line_beside_the_others(project, tmp_path):
    assert main(["export", project, "rules.sql", "--table", "customers", "--remember"]) == 0
    for name in ("february.csv", "march.csv", "march.csv"):
        assert main(["run", project, name, "-o", "out"]) == 0

    names = [f"{date.today()} {name}" for name in ("february", "march", "march (2)")]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [*names, "months.csv"]
    folder, march = tmp_path / "out" / names[1], pd.read_csv("march.csv")
    assert "customers" in (folder / "rules.sql").read_text(encoding="utf-8")
    scored = pd.read_csv(folder / "scored.csv")
    assert scored.prediction.tolist() == treegui.load(project).predict(march).tolist()
    assert "risen by more than chance" in (folder / "summary.txt").read_text(encoding="utf-8")

    months = pd.read_csv("out/months.csv")
    assert months.Table.tolist() == ["february.csv", "march.csv"] and months.Moved.tolist() == [0, 1]
    assert months["Rate of yes"][1] == pytest.approx((march.left == "yes").mean())
    assert months.Expected[1] == pytest.approx(scored.probability_yes.mean())
    assert months.Accuracy[1] == pytest.approx((scored.prediction == march.left).mean())


@pytest.mark.parametrize("algorithm", ["guided", "forest"])
def test_a_month_whose_outcome_is_not_known_is_still_scored(algorithm, project):
    month(1).drop(columns="left").to_excel("new.xlsx", index=False)
    run = treegui.train(month(0, 300), "left", algorithm=algorithm, columns=["area"]).run("new.xlsx", "out")
    assert len(pd.read_excel(run.folder / "scored.xlsx", engine="openpyxl")) == 2000
    figures = json.loads((run.folder / "figures.json").read_text(encoding="utf-8"))["figures"]
    assert figures["rows"] == 2000 and "observed" not in figures


def test_a_budget_gives_the_list_to_act_on(project):
    run = treegui.train(month(0), "left", outcome="yes", budget=0.3, columns=["area", "noise"]).run("march.csv", "out")
    scored, listed = (pd.read_csv(run.folder / name) for name in ("scored.csv", "list.csv"))
    assert listed["rank"].tolist() == list(range(1, (scored.prediction == "yes").sum() + 1))
    assert pd.read_csv("out/months.csv").Chosen[0] == pytest.approx(len(listed) / len(scored))


def test_a_run_that_fails_leaves_no_folder(project, tmp_path, capsys):
    month(1).drop(columns="area").to_csv("bare.csv", index=False)
    assert main(["run", project, "bare.csv", "-o", "out"]) == 1
    assert "area" in capsys.readouterr().err and not list(tmp_path.glob("out/*"))


@pytest.mark.parametrize("name", ["../../deck.pptx", "C:\\elsewhere\\deck.pptx", "/etc/deck.pptx"])
def test_a_remembered_name_stays_in_the_folder(name):
    assert RememberedExport.from_document({"name": name, "is_report": False, "options": {}}).name == "deck.pptx"

"""A comparison is pruned, edited, saved and exported as any tree is."""

import json
import runpy
import sqlite3
import zipfile
from contextlib import closing

import jsonschema
import numpy as np
import pandas as pd
import pytest

import treegui
from tests.comparing.support import experiment, helps_and_harms, two_years
from tests.support import analyse, assert_exports_agree, records
from treegui.analysis import binding, deciding, training
from treegui.analysis.editing import edits
from treegui.analysis.editing.candidates import NodeRows
from treegui.analysis.project import load_project, save_project
from treegui.base.files import resource
from treegui.base.progress import Progress
from treegui.cli import main
from treegui.model.tree import Split
from treegui.output.options import ExportOptions
from treegui.output.registry import EXPORTS
from treegui.present.headline import picture_title
from treegui.present.summaries import story_account

GOING = Progress()
CASES = {
    "experiment": (experiment(effect=helps_and_harms), "bought", {"compare": "offer", "cost": 1, "worth": 10}),
    "periods": (two_years(west_rise=0.2), "churn", {"compare": "year"}),
}


@pytest.fixture(scope="module", params=CASES)
def case(request):
    return CASES[request.param]


@pytest.fixture(scope="module")
def analysis(case):
    return analyse(case[0], case[1], **case[2])


def assert_cards_match_the_rows(analysis):
    tree, problem = analysis.model.tree, analysis.problem
    truth, leaves = problem.truth[0][problem.rows], analysis.leaves[problem.rows]
    for leaf in tree.leaves:
        sides = [truth[(leaves == leaf) & (truth[:, 1] == side), 0] for side in (0, 1)]
        assert tree.sides[leaf, :, 0].tolist() == list(map(len, sides))
        assert tree.mean[leaf, 0] == pytest.approx(sides[1].mean() - sides[0].mean())
    assert np.isfinite(tree.value).all() and story_account(analysis)


def test_every_edit_keeps_the_figures_true(analysis):
    leaf, age = int(analysis.model.tree.leaves[0]), [feature.name for feature in analysis.features].index("age")
    by_hand = edits.with_split(analysis, leaf, Split(age, (25.0,)), GOING)
    for edited in (
        by_hand,
        edits.collapsed(analysis, 0),
        edits.with_leaves(analysis, 6),
        edits.with_best_split(edits.root_alone(analysis), 0, GOING),
        edits.grown_one_level(analysis, 0, GOING),
        edits.regrown(edits.collapsed(analysis, 0), 0, GOING),
        edits.with_round_thresholds(by_hand, GOING),
        training.retrained(by_hand, by_hand.options.changed(max_leaves=5), GOING),
        binding.refitted(by_hand),
    ):
        assert_cards_match_the_rows(edited)


def test_the_split_panel_ranks_a_shift_in_the_mix_first():
    analysis = analyse(two_years(), "churn", compare="year")
    best, *others = NodeRows(analysis, 0).candidates(GOING)
    assert analysis.features[best.split.feature].name == "contract" and best.significance.p < 0.001
    assert all(other.significance.p > 0.05 for other in others)


def test_a_project_opens_as_it_was(analysis, tmp_path):
    save_project(analysis, tmp_path / "saved.treegui", GOING)
    opened = load_project(tmp_path / "saved.treegui", GOING)
    assert story_account(opened) == story_account(analysis) and opened.model.targets == analysis.model.targets
    assert_cards_match_the_rows(edits.with_leaves(opened, 5))


def test_the_saved_model_and_the_code_agree(case, tmp_path):
    frame, target, options = case
    assert_exports_agree(treegui.train(frame, target, **options), frame.head(200), tmp_path)
    schema = json.loads(resource("model.schema.json").read_text())
    jsonschema.validate(json.loads((tmp_path / "model.json").read_text(encoding="utf-8")), schema)


def test_a_compared_formula_is_saved_with_the_model(tmp_path):
    frame = experiment()
    treegui.train(frame, "bought", derive={"mailed": '[offer] = "sent"'}, compare="mailed").save(
        tmp_path / "model.json"
    )
    segments = treegui.load(tmp_path / "model.json").evaluate(frame).segments
    assert segments.versus_rows.sum() == (frame.offer == "sent").sum()


@pytest.mark.filterwarnings("ignore::treegui.TreeguiWarning")
def test_rows_without_the_two_sides_still_have_their_shares_compared(case):
    frame, target, options = case
    model = treegui.train(frame, target, **options)
    for later in (
        frame.drop(columns=[target, options["compare"]]),
        frame[frame[options["compare"]] == frame[options["compare"]][0]],
    ):
        assert model.evaluate(later).segments.rows.sum() == len(later)


@pytest.mark.usefixtures("qapp")
def test_every_export_is_written_and_the_documents_tell_the_story(analysis, tmp_path):
    for export in EXPORTS:
        export.write(analysis, tmp_path / f"out{export.ending}", ExportOptions(), GOING)
    with zipfile.ZipFile(tmp_path / "out.pptx") as deck:
        slides = " ".join(deck.read(name).decode() for name in deck.namelist() if name.startswith("ppt/slides/slide"))
    lead = picture_title(analysis).split(",")[-1].split(";")[0]
    for text in (slides, *((tmp_path / name).read_text(encoding="utf-8") for name in ("out.html", "out.txt"))):
        assert lead.strip() in text


def test_stopping_and_starting_keep_the_users_split():
    plain = edits.with_split(edits.root_alone(analyse(experiment(), "bought")), 0, Split(0, (30.0,)), GOING)
    compared = training.compared(plain, "bought", {"compare": "offer", "compare_as": "experiment"}, ["spend"], GOING)
    assert compared.model.tree.split(0).keys == (30,) and "spend" in compared.setup.left_out
    assert_cards_match_the_rows(compared)
    priced = deciding.with_rule(compared, cost=1.0, budget=0.1)
    assert training.retrained(priced, priced.options.changed(compare=None), GOING).model.target.classes == ("no", "yes")


def test_the_commands(tmp_path, capsys):
    file, model = str(resource("samples") / "coupon_test.csv"), str(tmp_path / "model.json")
    main(["train", file, "--target", "Bought", "--compare", "Offer", "--baseline", "none", "-o", model])
    assert "is harmed" in capsys.readouterr().out
    main(["decide", model, "--cost", "2", "--worth", "30", "-o", model])
    assert "Treat the 33% of rows" in capsys.readouterr().out
    main(["predict", model, file])
    assert ",Treat," in capsys.readouterr().out


def test_exported_code_names_the_same_actions(tmp_path):
    frame = CASES["experiment"][0]
    model = treegui.train(frame, "bought", compare="offer", budget=0.1)
    model.export(tmp_path / "scorer.py")
    model.export(tmp_path / "query.sql", table="people", dialect="sqlite")
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("people", database, index=False)
        by_sql = pd.read_sql((tmp_path / "query.sql").read_text(encoding="utf-8"), database).action
    by_python = list(map(runpy.run_path(str(tmp_path / "scorer.py"))["action"], records(frame)))
    assert by_python == by_sql.tolist() and set(by_python) == set(model.evaluate(frame).segments.action)
    assert by_sql[frame.age < 30].str.startswith("Treat").any() and set(by_sql[frame.age > 40]) == {"Do not treat"}


def test_sides_whose_names_differ_only_at_their_ends_are_told_apart():
    names = [f"Spring campaign by post, letter {letter}" for letter in "AB"]
    frame = pd.DataFrame({"letter": names * 50, "age": range(100), "bought": ["yes", "no", "no", "no", "yes"] * 20})
    model = analyse(frame, "bought", compare="letter", baseline=names[0]).model
    (levels,) = model.target.node_notes(model.tree, 0)
    assert all(name in levels for name in names)

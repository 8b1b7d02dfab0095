"""Shaping a tree by hand, and keeping the work."""

import json
import zipfile
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treegui
from tests.random_models import random_split, random_table
from tests.support import analyse, conditions, grow
from treegui import TreeguiError
from treegui.analysis.binding import judged_on, refitted
from treegui.analysis.editing import edits
from treegui.analysis.editing.hand_work import hand_work_lost
from treegui.analysis.editing.typed import regrouped, with_cuts
from treegui.analysis.history import History
from treegui.analysis.project import load_project, open_any, save_project
from treegui.analysis.rereading import read_like
from treegui.analysis.training import started_over, trained
from treegui.base.progress import Progress
from treegui.model.stored.json_form import to_document
from treegui.model.tree import Mark, Split
from treegui.model.words.wording import node_words
from treegui.output.code.text import tree_text
from treegui.present.groups import rules_table
from treegui.table.choices import ReadChoices
from treegui.table.read import Table

AGE, CALLS, SPEND, PLAN = range(4)
GOING = Progress()


@pytest.fixture
def analysis(customers):
    return analyse(customers, "churn", algorithm="cart")


def typed(frame, folder):
    frame.to_csv(folder / "source.csv", index=False)
    return open_any(folder / "source.csv", ReadChoices(), GOING)


def reopened(analysis, folder):
    save_project(analysis, folder / "work.treegui", GOING)
    return load_project(folder / "work.treegui", GOING)


def test_collapsing_really_prunes_and_expanding_undoes_it(analysis, customers):
    stump = edits.collapsed(analysis, 0)
    assert set(treegui.Model(stump.model).predict(customers)) == {"no"}
    assert stump.held_scores[0].accuracy.value == stump.held_scores[0].baseline < analysis.held_scores[0].accuracy.value
    assert conditions(edits.expanded(stump, 0)) == conditions(analysis)


def test_expanding_opens_what_pruning_closed(analysis):
    leaf = int(np.flatnonzero(analysis.folded)[0])
    assert edits.expanded(analysis, leaf).model.n_leaves == analysis.model.n_leaves + 1


def test_moving_a_threshold_keeps_what_is_below(customers):
    before = grow(customers, "value", max_depth=3)
    after = edits.with_split(before, 0, with_cuts(before.model.tree.split(0), [75]), GOING)
    changed = {new for old, new in zip(conditions(before), conditions(after), strict=True) if old != new}
    assert changed == {"spend < 75", "spend ≥ 75"}
    assert after.model.tree["rows"][1] == (customers.spend < 75).sum()
    assert after.model.tree.value[1, 0] == pytest.approx(customers.value[customers.spend < 75].mean())


def test_another_column_with_two_cuts_and_blanks_alone_regrows_below(analysis):
    edited = edits.with_split(analysis, 0, Split(AGE, (30.0, 60.0), blank_branch=3), GOING)
    tests = [node_words(edited.model, child).test for child in edited.model.tree.children(0)]
    assert tests == ["< 30", "≥ 30 and < 60", "≥ 60", "is blank"]
    assert edited.model.n_leaves > 4


def test_regrouping_drops_a_branch_that_it_empties():
    split = Split(PLAN, (0.0, 1.0, 2.0), (0, 1, 2), blank_branch=2, other_branch=1)
    assert regrouped(split, [0, 1, 2], 0, 2) == Split(PLAN, (0.0, 1.0, 2.0), (1, 0, 1), 1, 0)


def test_hand_work_survives_the_slider(analysis):
    leaf = int(analysis.model.tree.leaves[0])
    edited = edits.with_split(analysis, leaf, Split(SPEND, (50.0,)), GOING)
    edited = edits.collapsed(edited, 2 if 1 in edited.model.tree.path(leaf) else 1)
    for level in edited.sizes[0]:
        resized = edits.at_level(edited, level)
        assert "spend < 50" in conditions(resized)
        assert resized.model.tree.marked(Mark.COLLAPSED).sum() == 1


@pytest.mark.parametrize("algorithm", ["guided", "cart", "c45"])
def test_hand_work_survives_retraining_until_the_user_starts_over(analysis, algorithm):
    edited = edits.with_split(analysis, 0, Split(SPEND, (50.0,)), GOING)
    edited = edits.collapsed(edits.named(edits.named(edited, 1, "Thrifty"), 5, "Deep"), 1)
    deep = conditions(edited)[edited.model.tree.reading_order.tolist().index(3) - 1]
    options = analysis.options.changed(algorithm=algorithm, ignore=["joined"], seed=3, max_leaves=8)
    kept = trained(edited, ["churn"], options, GOING)
    assert conditions(kept)[0] == "spend < 50" and deep in conditions(kept)
    assert kept.model.tree.names == {1: "Thrifty", 3: "Deep"} and kept.folded[1]
    assert kept.model.n_leaves <= 8 and not hand_work_lost(edited, kept)
    assert "spend < 50" not in conditions(started_over(kept, GOING))
    assert hand_work_lost(edited, trained(edited, ["churn"], options.without("spend"), GOING))


def test_unticking_a_column_that_an_edited_tree_does_not_use_changes_nothing(customers):
    edited = edits.named(edits.with_leaves(analyse(customers, "churn"), 3), 1, "First")
    retrained = trained(edited, ["churn"], edited.options.without("joined"), GOING)
    assert tree_text(retrained.model) == tree_text(edited.model)


def test_regrowing_below_a_node_leaves_the_rest(customers):
    before = analyse(customers, "value", algorithm="cart", max_leaves=4)
    after = edits.regrown(before, int(before.model.tree.leaves[0]), GOING)
    assert after.model.n_leaves > 4
    assert set(conditions(before)) < set(conditions(after))


def test_rules_merge_conditions_into_ranges():
    frame = pd.DataFrame({"x": np.arange(30) + 0.5, "y": np.repeat(["no", "yes", "no"], 10)})
    rule = rules_table(edits.named(grow(frame, "y"), 0, "everyone")).frame().iloc[1]
    assert (rule["Rule"], rule["Rows"], rule["Rate of yes"], rule["Lift"]) == ("x ≥ 10 and < 20", 10, 1, 3)


def test_a_model_opens_alone_and_can_be_given_a_table(analysis, customers, tmp_path):
    treegui.Model(analysis.model).save(tmp_path / "model.json")
    alone = open_any(tmp_path / "model.json", ReadChoices(), Progress())
    assert tree_text(alone.model) == tree_text(analysis.model) == tree_text(reopened(alone, tmp_path).model)
    assert "C000" not in (tmp_path / "model.json").read_text()
    customers.to_csv(tmp_path / "rows.csv", index=False)
    given_rows = judged_on(alone, read_like(alone, tmp_path / "rows.csv", ReadChoices(), GOING), GOING)
    assert tree_text(given_rows.model) == tree_text(analysis.model)
    assert edits.regrown(refitted(given_rows), 0, GOING).model.n_leaves > 1


@pytest.mark.parametrize("options", [{}, {"algorithm": "boosting", "trees": 5}, {"algorithm": "cart", "rotate": True}])
def test_a_project_reopens_identical_without_its_source(customers, options, tmp_path):
    start = typed(customers, tmp_path)
    chosen = start.options.changed(where=["calls < 6"], holdout_by="joined", outcome="no", **options)
    before = trained(start, ["churn"], chosen, GOING)
    before = edits.named(edits.collapsed(before, 1), 1, "Ünï") if before.model.has_leaves else before
    (tmp_path / "source.csv").unlink()
    after = reopened(before, tmp_path)
    pd.testing.assert_frame_equal(after.table.frame, before.table.frame)
    assert after.table.frame.attrs == before.table.frame.attrs
    assert (after.options, after.table.found, after.optimistic) == (
        before.options,
        before.table.found,
        before.optimistic,
    )
    assert after.setup.held_out.tolist() == before.setup.held_out.tolist()
    assert to_document(after.fit.grown, whole=True) == to_document(before.fit.grown, whole=True)
    assert after.held_scores[0].accuracy == before.held_scores[0].accuracy


def test_a_damaged_or_newer_project_is_named_and_left_alone(analysis, tmp_path):
    path = tmp_path / "work.treegui"
    save_project(analysis, path, GOING)
    whole = path.read_bytes()
    for damaged in (b"", whole[:-40], whole[:300] + bytes(200) + whole[500:]):
        path.write_bytes(damaged)
        with pytest.raises(TreeguiError, match=r"work\.treegui is damaged"):
            load_project(path, GOING)
        assert path.read_bytes() == damaged
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("project.json", json.dumps({"format": "treegui-project", "version": 99}))
    with pytest.raises(TreeguiError, match="newer version"):
        load_project(path, GOING)


def test_a_failed_save_leaves_the_old_project(analysis, tmp_path):
    save_project(analysis, tmp_path / "work.treegui", GOING)
    whole = (tmp_path / "work.treegui").read_bytes()
    unwritable = replace(analysis, table=Table(pd.DataFrame({"x": [object()]})))
    with pytest.raises(Exception, match="convert"):
        save_project(unwritable, tmp_path / "work.treegui", GOING)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [whole]


def random_step(analysis, random):
    tree = analysis.model.tree
    node, kind = int(random.integers(len(tree))), random.integers(7)
    if kind < 2 and analysis.reaching(node, analysis.problem).n_rows:
        return edits.with_split(analysis, node, random_split(analysis, random), GOING)
    if kind == 2 and (analysis.folded[node] or not tree.is_leaf[node]):
        return edits.toggled(analysis, node)
    if kind == 3 and not tree.is_leaf[node]:
        return edits.locked(analysis, node, True)
    if kind == 4 and not tree.is_leaf[node] and tree["rows"][node]:
        with suppress(TreeguiError):  # Its branches may have nothing left to tell apart.
            return edits.regrown(analysis, node, GOING)
    if kind == 5:
        return trained(analysis, analysis.targets, replace(analysis.options, seed=int(random.integers(9))), GOING)
    return edits.named(edits.at_level(analysis, random.choice(analysis.sizes[0])), 0, f"name {node}")


@settings(max_examples=20)
@given(st.integers(0, 2**32 - 1))
def test_any_sequence_of_edit_undo_save_and_load(tmp_path_factory, seed):
    random, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("sequence")
    frame = random_table(random, 120)
    frame["y"] = (
        np.where(frame.member ^ (random.random(120) < 0.3), "yes", "no") if seed % 2 else random.normal(size=120)
    )
    start = typed(frame, folder)
    frame = start.table.frame
    history = History(trained(start, ["y"], start.options.changed(algorithm="cart", holdout=0.2, prune="none"), GOING))
    text_of, checked = cache(lambda analysis: tree_text(analysis.model)), set()
    for _ in range(12):
        before, action = history.current, random.integers(6)
        if action == 0:
            history.undo()
        elif action == 1:
            history.add("Reopen", reopened(before, folder))
            assert text_of(history.current) == text_of(before)
        else:
            history.add("Edit", random_step(before, random))
            history.undo()
            assert history.current is before and tree_text(before.bare().model) == text_of(before)
            history.redo()
        if history.current in checked:  # Undo came back to it.
            continue
        checked.add(history.current)
        analysis = history.current
        tree = analysis.model.tree
        assert (tree.sum_of_children(tree["rows"]) == tree["rows"])[~tree.is_leaf].all()
        assert (
            tree.sum_up(np.bincount(analysis.leaves[analysis.problem.rows], minlength=len(tree))) == tree["rows"]
        ).all()
        treegui.Model(analysis.model).save(folder / "model.json")
        shown = analysis.model.node_predictions[0][analysis.leaves]
        assert treegui.load(folder / "model.json").predict(frame).tolist() == shown.tolist()


@pytest.mark.parametrize("tasks", [("regression", "classification"), ("classification", "regression")])
@pytest.mark.parametrize("algorithm", ["guided", "cart"])
def test_work_by_hand_is_kept_when_a_number_becomes_classes_or_back(customers, tasks, algorithm):
    frame = customers[["age", "plan"]].assign(steps=customers.age // 20 + 2 * (customers.plan == "max")).dropna()
    before = edits.toggled(analyse(frame, "steps", task=tasks[0], algorithm=algorithm), 1)
    after = trained(before, ["steps"], before.options.changed(task=tasks[1]), Progress())
    assert after.model.target.task == tasks[1] and np.isfinite(after.model.tree.value).all()
    assert after.model.tree.marked(Mark.COLLAPSED).sum() == 1

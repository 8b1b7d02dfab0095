"""Every change to a scorecard refits its points, and is kept."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.support import analyse
from treegui.analysis import binding
from treegui.analysis.editing import edits
from treegui.analysis.project import load_project, save_project, without_table
from treegui.analysis.training import trained
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.output.code.text import tree_text
from treegui.table.read import Table


@pytest.fixture(scope="module")
def card():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.integers(0, 10, 800) for name in "abcd"})
    frame["y"] = 8.0 * (frame["a"] >= 5) + 4 * (frame["b"] >= 3) + 2 * (frame["c"] >= 7) + random.normal(0, 0.5, 800)
    return analyse(frame, "y", algorithm="scorecard", max_splits=3)


def predictions(analysis):
    return analysis.model.values(analysis.problem.columns, analysis.problem.rows)[:, 0]


def least_squares(analysis, *tests):
    rows = analysis.frame.take(analysis.problem.rows)
    design = np.column_stack([np.ones(len(rows)), *(rows.eval(test) for test in tests)])
    return design @ np.linalg.lstsq(design, rows["y"])[0]


def moved(analysis, top, cut):
    def edit(tree, node, progress):
        return edits.with_split(tree, node, replace(tree.model.tree.split(node), keys=(cut,)), progress)

    return edits.at_node(analysis, top, edit, Progress())


def test_the_trees_stand_most_important_first(card):
    assert [card.model.features[tree["feature"][0]].name for tree in card.model.trees] == ["a", "b", "c"]
    np.testing.assert_allclose(predictions(card), least_squares(card, "a >= 5", "b >= 3", "c >= 7"), atol=0.03)


def test_moving_a_threshold_refits_all_the_points(card):
    after = moved(card, 1, 7.0)
    np.testing.assert_allclose(predictions(after), least_squares(card, "a >= 7", "b >= 3", "c >= 7"), atol=0.3)
    np.testing.assert_array_equal(predictions(moved(card, 1, 4.5)), predictions(card))  # It moves no row.


def test_a_collapsed_tree_stays_in_view_and_can_be_expanded(card):
    after = edits.at_node(card, 2, edits.toggle, Progress())
    assert after.model.n_splits == 2 and after.folded[2]
    np.testing.assert_allclose(predictions(after), least_squares(card, "a >= 5", "c >= 7"), atol=0.15)
    assert tree_text(edits.at_node(after, 2, edits.toggle, Progress()).model) == tree_text(card.model)


def test_the_slider_goes_through_every_size_and_past_the_chosen(card):
    sizes = [edits.at_level(card, level).model.n_splits for level in card.sizes[0]]
    assert sizes == list(range(len(sizes))) and sizes[-1] > 3
    np.testing.assert_allclose(
        predictions(edits.at_level(card, card.sizes[0][1])), least_squares(card, "a >= 5"), atol=0.2
    )


def test_hand_work_outlasts_retraining_and_a_project(card, tmp_path):
    edited = edits.at_node(moved(card, 2, 6.0), 3, lambda tree, node, _: edits.named(tree, node, "Late"), Progress())
    again = trained(edited, ["y"], edited.options.changed(max_splits=5), Progress())
    assert "b < 6" in tree_text(again.model) and "Late" in again.model.outline.names.values()
    assert 3 < again.model.n_splits <= 5
    save_project(again, tmp_path / "p.treegui", Progress())
    opened = load_project(tmp_path / "p.treegui", Progress())
    assert tree_text(opened.model) == tree_text(again.model) and opened.model.outline.names == again.model.outline.names
    np.testing.assert_array_equal(opened.sizes[0], again.sizes[0])


def test_on_another_table_it_stays_as_it_is_until_refitted(card):
    judged = binding.judged_on(card, Table(card.frame.assign(y=card.frame["y"] * 2)), Progress())
    assert tree_text(judged.model) == tree_text(card.model)
    for unfit in (judged, without_table(card.model)):
        with pytest.raises(TreeguiError, match="refitted"):
            edits.at_level(unfit, -1)
    refitted = binding.refitted(judged)
    np.testing.assert_allclose(predictions(refitted), least_squares(refitted, "a >= 5", "b >= 3", "c >= 7"), atol=0.1)


def test_another_outcome_turns_the_points_round(card):
    two = analyse(card.frame.assign(y=np.where(card.frame["y"] > 7, "yes", "no")), "y", algorithm="scorecard")
    turned = edits.with_outcome(two, 0)
    totals = [own.model.totals(two.problem.columns, two.problem.rows) for own in (two, turned)]
    np.testing.assert_allclose(totals[0], -totals[1], atol=len(two.model.trees))

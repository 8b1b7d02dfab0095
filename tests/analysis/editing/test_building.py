"""From the root alone, a node or a level at a time."""

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.analysis.editing.support import AGE, AGE_BANDS, CALLS, GOING, SPEND, in_age_bands, root_alone
from tests.support import analyse, assert_exports_agree, conditions
from treegui.analysis.editing import edits
from treegui.analysis.editing.candidates import NodeRows
from treegui.analysis.project import load_project, save_project
from treegui.analysis.training import started_over, trained
from treegui.model.tree import Mark, Split
from treegui.present.cautions import cautions


def test_the_root_alone_raises_no_caution_and_stays_alone_until_asked(customers):
    root = root_alone(customers, "churn")
    assert root.model.n_leaves == 1 and not cautions(root)
    assert trained(root, ["churn"], root.options.changed(seed=1), GOING).model.n_leaves == 1
    assert edits.with_best_split(root, 0, GOING).model.n_leaves == 2
    assert started_over(root, GOING).model.n_leaves > 2


def test_four_age_bands_have_a_pivot_tables_figures_and_export_alike(customers, tmp_path):
    built = in_age_bands(customers)
    bands = pd.cut(customers.age.fillna(99), [0, 25, 35, 50, np.inf], right=False)
    pivot = (customers.churn == "yes").groupby(bands, observed=True).agg(["size", "mean"])
    assert built.model.tree["rows"][1:].tolist() == pivot["size"].tolist()
    assert built.model.tree.value[1:, 1] == pytest.approx(pivot["mean"].to_numpy())
    assert_exports_agree(treegui.Model(built.model), customers.drop(columns="joined"), tmp_path)


def test_a_saved_project_is_still_built_by_hand(customers, tmp_path):
    save_project(in_age_bands(customers), tmp_path / "work.treegui", GOING)
    opened = load_project(tmp_path / "work.treegui", GOING)
    again = trained(opened, ["churn"], opened.options.changed(min_leaf=5), GOING)
    assert again.model.n_leaves == 4 and again.model.tree.split(0).keys == AGE_BANDS.keys
    assert edits.regrown(again, 0, GOING).model.n_leaves > 4


def test_one_level_is_grown_below_the_node_and_nowhere_else(customers):
    built = in_age_bands(customers)
    assert edits.grown_one_level(built, 4, GOING).model.n_leaves == 5
    tree = edits.grown_one_level(built, 0, GOING).model.tree
    assert tree.depth[tree.leaves].tolist() == [2] * 8


def test_a_level_keeps_to_the_methods_own_smallest_leaf(customers):
    frame = customers.assign(value=customers.value.mask(customers.spend == customers.spend.max(), 5000))
    root = root_alone(frame, "value", algorithm="guided")
    assert edits.grown_one_level(root, 0, GOING).model.tree["rows"].min() >= root.min_leaf > 1


def test_merging_keeps_what_is_below_the_other_branches(customers):
    built = edits.with_split(in_age_bands(customers), 4, Split(CALLS, (1.5,)), GOING)
    merged = edits.merged_with_next(built, 2, GOING)
    assert merged.model.tree.split(0).keys == (25, 50)
    assert conditions(merged)[-2:] == conditions(built)[-2:]


def test_a_split_by_hand_may_go_under_the_smallest_leaf_and_is_marked(customers):
    built = edits.with_split(root_alone(customers, "churn", min_leaf=100), 0, Split(SPEND, (20.0,)), GOING)
    assert built.model.tree["rows"][1] < 100
    assert built.model.tree.marked(Mark.UNDERSIZED).tolist() == [False, True, False]
    relaxed = trained(built, ["churn"], built.options.changed(min_leaf=5), GOING)
    assert not relaxed.model.tree.marked(Mark.UNDERSIZED).any()


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_regrowing_shares_the_leaves_by_rows_whichever_branch_is_first(customers, order):
    built = root_alone(customers, "value", max_leaves=16, prune="none")
    built = edits.with_split(built, 0, Split(SPEND, (customers.spend.quantile(0.25),)), GOING)
    for node in order:
        built = edits.regrown(built, node, GOING)
    assert built.model.tree.leaves_below[1:3].tolist() == [4, 12]


def test_a_chaid_tree_prunes_and_exports_like_any_other(customers, tmp_path):
    whole = analyse(customers, "churn", algorithm="chaid", holdout=0, min_leaf=15, min_split=30)
    pruned = edits.collapsed(whole, 1 + int(np.argmax(whole.model.tree.leaves_below[1:])))
    assert 2 < pruned.model.n_leaves < whole.model.n_leaves
    assert_exports_agree(treegui.Model(pruned.model), customers, tmp_path)


def test_whole_numbers_fall_evenly_into_the_editors_bins():
    frame = pd.DataFrame({"age": np.tile(np.arange(18, 108), 4), "y": np.tile(["a", "b"], 180)})
    rows = NodeRows(root_alone(frame, "y"), 0).distribution(AGE).rows.sum(axis=1)
    assert len(set(rows)) == 1 and rows.sum() == len(frame)

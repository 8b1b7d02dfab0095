"""A change to a formula or a merge takes with it all that speaks of them."""

import numpy as np
import pandas as pd
import pytest

from tests.support import FULL, analyse, columns_used, conditions
from treegui import TreeguiError
from treegui.analysis.columns import changes
from treegui.analysis.editing import edits
from treegui.base.progress import Progress
from treegui.model.tree import Mark, Split

FRAME = pd.DataFrame({"a": np.arange(120) % 10, "b": np.arange(120) % 7, "plan": ["x", "y", "z"] * 40})
FRAME["left"] = np.where(FRAME.a > FRAME.b, "Y", "N")


def test_a_new_formula_is_ticked_and_its_deletion_leaves_no_trace():
    start = analyse(FRAME, "left", columns=["a"], **FULL)
    added = changes.with_formulas(start, {"gap": "[a] - [b]"}, Progress())
    assert columns_used(added) == {"gap"}
    busy = analyse(FRAME, "left", **added.options.given() | {"where": "gap > -5", "labels": {"gap": "Gap"}})
    assert changes.without_formula(busy, "gap", Progress()).options == start.options


def test_what_is_needed_is_not_taken_away():
    formulas = {"gap": "[a] - [b]", "wide": "[gap] > 2", "cheap": '[plan] = "low"'}
    analysis = analyse(FRAME, "wide", derive=formulas, merge={"plan": {"low": ["x", "y"]}}, **FULL)
    with pytest.raises(TreeguiError, match="needed by the formula for 'wide'"):
        changes.without_formula(analysis, "gap", Progress())
    with pytest.raises(TreeguiError, match="is the target"):
        changes.without_formula(analysis, "wide", Progress())
    with pytest.raises(TreeguiError, match="break the formula for 'wide'"):
        changes.with_formulas(analysis, {"gap": "BANDS([a], 3)"}, Progress())
    with pytest.raises(TreeguiError, match="break the formula for 'cheap'"):
        changes.with_merge(analysis, "plan", {}, Progress())


def test_a_column_that_joins_the_targets_formula_leaves_the_inputs():
    analysis = analyse(FRAME, "total", derive={"total": "[a] * 1.5"}, columns=["b", "plan"], **FULL)
    assert "b" not in columns_used(changes.with_formulas(analysis, {"total": "[a] + [b]"}, Progress()))


def test_filters_outcome_and_payoffs_follow_new_names():
    analysis = analyse(FRAME, "left", where="plan != z", outcome="N", payoffs={"Y": {"Y": 2, "N": -1}}, **FULL)
    renamed = changes.with_merge(analysis, "plan", {"top": ("z",)}, Progress())
    for merge in ({"gone": ("Y",), "here": ("N",)}, {"went": ("Y",), "here": ("N",)}):
        renamed = changes.with_merge(renamed, "left", merge, Progress())
    assert renamed.problem.n_rows == analysis.problem.n_rows == 80
    assert renamed.options.outcome == "here" and renamed.options.payoffs == {"went": {"went": 2, "here": -1}}


def test_a_split_made_by_hand_outlasts_renaming():
    analysis = edits.with_split(analyse(FRAME, "left", **FULL), 0, Split(2, (0.0, 1.0, 2.0), (0, 1, 1)), Progress())
    for name in ("basic", "starter"):
        analysis = changes.with_merge(analysis, "plan", {name: ("x",)}, Progress())
    analysis = changes.with_label(analysis, "plan", "Price plan")
    assert analysis.model.tree.marked(Mark.EDITED)[0] and "Price plan is starter" in conditions(analysis)


def test_a_true_share_follows_its_class_to_a_new_name(customers):
    analysis = analyse(customers, "churn", algorithm="cart", max_depth=1, true_share={"yes": 0.05})
    assert changes.with_merge(analysis, "churn", {"Left": ["yes"]}, Progress()).options.true_share == {"Left": 0.05}

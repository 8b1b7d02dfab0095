"""Textbook results."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import treegui
from tests.support import FULL, conditions, example, grow, leaf_counts
from treegui.analysis.editing.candidates import NodeRows
from treegui.base.progress import Progress
from treegui.model.tree import Split

PETALS = ["petal_length", "petal_width"]


def ranking(analysis, node=0):
    found = NodeRows(analysis, node).candidates(Progress())
    return {analysis.model.features[each.split.feature].name: (each.gain, each.gain_ratio) for each in found}


def gini(shares):
    return 1 - (shares**2).sum()


def entropy(shares):
    return -(shares[shares > 0] * np.log2(shares[shares > 0])).sum()


def test_gini_by_hand():
    frame = pd.DataFrame({"even": [0, 0, 1, 1, 0, 1], "useful": [0, 0, 1, 1, 0, 0], "y": list("aaaabb")})
    analysis = grow(frame, "y", max_depth=1)
    assert gini(analysis.model.tree.mean[0]) == approx(0.444, abs=5e-4)
    assert NodeRows(analysis, 0).preview(Split(0, (0.5,))).gain == approx(0)
    assert NodeRows(analysis, 0).preview(Split(1, (0.5,))).gain == approx(0.111, abs=5e-4)
    assert leaf_counts(analysis) == [(2, 2), (2, 0)]


def test_a_node_that_gains_nothing_is_a_leaf_and_predicts_its_majority():
    frame = pd.DataFrame({"even": [0, 0, 1, 1, 0, 1], "y": list("aaaabb")})
    model = treegui.train(frame, "y", **FULL)
    assert model.n_leaves == 1
    assert set(model.predict(frame)) == {"a"}


def test_iris_petals_at_depth_two():
    analysis = grow(example("iris"), "species", columns=PETALS, max_depth=2)
    assert conditions(analysis) == [
        "petal_length < 2.45",
        "petal_length ≥ 2.45",
        "petal_width < 1.75",
        "petal_width ≥ 1.75",
    ]
    assert leaf_counts(analysis) == [(50, 0, 0), (0, 49, 5), (0, 1, 45)]
    tree = analysis.model.tree
    assert [gini(tree.mean[leaf]) for leaf in tree.leaves] == approx([0, 0.168, 0.043], abs=5e-4)
    case = pd.DataFrame({"petal_length": [5], "petal_width": [1.5]})
    assert treegui.Model(analysis.model).predict_proba(case).iloc[0].tolist() == approx([0, 0.907, 0.093], abs=5e-4)


def test_of_tied_columns_the_earlier_wins():
    reordered = example("iris")[[*PETALS[::-1], "species"]]
    assert conditions(grow(reordered, "species", max_depth=1))[0] == "petal_width < 0.8"


def test_iris_cost_complexity_strengths():
    levels, leaves = grow(example("iris"), "species").sizes
    assert leaves[-1] == 9
    assert np.unique(levels[:-1].round(9)) == approx([0.0065, 0.0089, 0.0131, 0.0297, 0.2598, 0.3333], abs=5e-5)


@pytest.mark.parametrize(("strength", "leaves"), [(None, 3), (0.1, 3), (0.3, 2), (0.02, 4)])
def test_pruning_by_contribution(strength, leaves):
    assert grow(example("iris"), "species", prune="contribution", strength=strength).model.n_leaves == leaves


def test_regression():
    frame = example("quadratic")
    model = grow(frame, "y", max_depth=2).model
    tree = model.tree
    assert tree.keys == approx([0.1973, 0.0917, 0.7718], abs=5e-5)
    assert tree.value[tree.leaves, 0] == approx([0.8539, 0.5522, 0.1106, 0.6146], abs=5e-5)
    assert treegui.Model(model).predict(pd.DataFrame({"x": [0.6]}))[0] == approx(0.1106, abs=5e-5)
    assert (tree["rows"][tree.leaves[2]], tree.variance[tree.leaves[2], 0]) == (110, approx(0.0151, abs=5e-5))


def test_id3_on_animals():
    frame = example("animals")
    analysis = grow(frame, frame.columns[-1], algorithm="id3", columns=["birth", "blood", "diet"])
    tree = analysis.model.tree
    assert entropy(tree.mean[0]) == approx(1.522, abs=5e-4)
    gains = {name: gain for name, (gain, _) in ranking(analysis).items()}
    assert gains == approx({"birth": 0.971, "blood": 0.722, "diet": 0.171}, abs=5e-4)
    assert conditions(analysis)[0] == "birth is eggs"
    assert entropy(tree.mean[1]) == approx(0.918, abs=5e-4) == ranking(analysis, 1)["blood"][0]
    assert tree.n_leaves == 3


def test_gains_and_ratios_on_tennis():
    frame = example("tennis").assign(code=[f"day {day}" for day in range(14)])
    analysis = grow(frame, "play", algorithm="id3", columns=[name for name in frame if name != "play"])
    expected = {"code": (0.940, 0.247), "outlook": (0.247, 0.156), "humidity": (0.152, 0.152), "wind": (0.048, 0.049),
                "temperature": (0.029, 0.019)}  # fmt: skip
    found = ranking(analysis)
    assert list(found) == list(expected)
    assert np.array(list(found.values())) == approx(np.array(list(expected.values())), abs=5e-4)
    assert conditions(analysis)[0].startswith("code")
    assert grow(frame, "play", algorithm="id3").setup.left_out["code"] == "identifier"


@pytest.mark.parametrize("algorithm", ["id3", "c45"])
def test_both_learners_find_quinlans_tree(algorithm):
    analysis = grow(example("tennis"), "play", algorithm=algorithm)
    columns = [condition.split()[0] for condition in conditions(analysis)]
    assert columns == ["outlook", "outlook", "wind", "wind", "outlook", "humidity", "humidity"]
    assert conditions(analysis)[1::3] == ["outlook is rainy", "outlook is sunny"]


@pytest.mark.parametrize("min_leaf", [None, 1])
def test_c45_is_not_fooled_by_a_lopsided_cut(min_leaf):
    analysis = grow(example("tennis_numeric"), "play", algorithm="c45", min_leaf=min_leaf)
    temperature = [feature.name for feature in analysis.model.features].index("temperature")
    assert NodeRows(analysis, 0).preview(Split(temperature, (84.0,))).gain_ratio == approx(0.305, abs=5e-4)
    assert conditions(analysis)[0].startswith("outlook")
    assert "humidity < 77.5" in conditions(analysis)
    assert analysis.model.n_leaves == 5


def test_c45_on_iris_matches_j48():
    analysis = grow(example("iris"), "species", algorithm="c45", prune=None)
    assert sorted(map(sum, leaf_counts(analysis))) == [3, 3, 46, 48, 50]
    assert analysis.training_scores[0].accuracy.value == approx(147 / 150)


def test_candidate_thresholds_on_bankruptcy():
    frame = example("bankruptcy")
    analysis = grow(frame, frame.columns[-1], criterion="entropy")
    cuts = NodeRows(analysis, 0).thresholds(0)
    assert cuts.cuts.tolist() == [0.5, 1.5, 2.5, 3.5, 5, 6.5]
    assert cuts.left_over == approx([0.925, 0.629, 0.863, 0.848, 0.743, 0.925], abs=5e-4)
    lefts = [condition for condition in conditions(analysis) if "<" in condition]
    assert lefts[:3] == ["late_payments < 1.5", "expense_ratio < 0.9", "late_payments < 5"]
    assert NodeRows(analysis, 2).thresholds(1).left_over.min() == approx(0.600, abs=5e-4)

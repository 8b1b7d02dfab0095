"""Thresholds are the roundest that serve, and the slider stops at every size."""

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.support import analyse, conditions, yes_or_no
from treegui.analysis.editing import edits
from treegui.base.progress import Progress
from treegui.present.summaries import rounding_cost


@pytest.fixture(scope="module")
def houses():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "year": random.integers(1900, 2020, 1500),
            "fires": random.integers(3, size=1500),
            "area": random.integers(400, 4000, 1500),
        }
    )
    return frame.assign(price=frame.year + 30 * frame.fires + frame.area / 30 + random.normal(0, 25, 1500))


def cuts(analysis, column):
    tree, features = analysis.model.tree, analysis.model.features
    splits = [tree.split(node) for node in np.flatnonzero(~tree.is_leaf)]
    return np.array([split.keys[0] for split in splits if features[split.feature].name == column])


def test_the_default_tree_cuts_at_round_values(houses):
    analysis = analyse(houses, "price")
    for column, step in (("year", 1), ("fires", 1), ("area", 50)):
        assert len(found := cuts(analysis, column)) and not (found % step).any()


def test_an_exact_rule_stays_exact():
    frame = pd.DataFrame({"amount": np.repeat(np.arange(1000, 1500), 2)})
    assert conditions(analyse(frame.assign(y=yes_or_no(frame.amount >= 1222)), "y", holdout=0))[0] == "amount < 1222"


def test_a_cut_keeps_clear_of_the_edges_of_a_wide_gap():
    frame = pd.DataFrame(
        {"length": np.append(np.linspace(1, 1.9, 50), np.linspace(3, 5, 50)), "y": np.repeat(["a", "b"], 50)}
    )
    assert cuts(analyse(frame, "y"), "length").tolist() == [2.5]


def test_textbook_methods_keep_their_midpoints_until_asked(houses):
    plain = analyse(houses, "price", algorithm="cart", max_leaves=12, min_leaf=40)
    assert (cuts(plain, "fires") % 1 == 0.5).all()
    after = edits.with_round_thresholds(plain, Progress())
    assert not (after.model.tree.keys % 1).any() and after.model.tree["rows"].min() >= 40
    assert after.fit.rounding.skill_after == pytest.approx(after.training_scores[0].skill)
    assert plain.training_scores[0].skill - after.training_scores[0].skill < 0.02
    assert "On test rows: off by" in rounding_cost(plain, after)
    model = treegui.train(houses, "price", algorithm="cart", max_leaves=12, min_leaf=40, round_thresholds=True)
    assert model.to_text() == treegui.Model(after.model).to_text() and model.notes[-1].startswith("Rounding")


@pytest.mark.parametrize("algorithm", ["guided", "cart"])
def test_the_slider_goes_past_the_chosen_size_and_stops_at_every_one(houses, algorithm):
    analysis = analyse(houses, "price", algorithm=algorithm)
    levels, sizes = analysis.sizes
    assert sizes.tolist() == list(range(1, len(sizes) + 1)) and len(sizes) > analysis.model.n_leaves
    assert [edits.at_level(analysis, level).model.n_leaves for level in levels[:40]] == sizes[:40].tolist()

"""Options, constraints and ensembles."""

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.support import FULL, analyse, by_json, by_python, conditions, example, grow
from treegui import TreeguiError
from treegui.analysis.editing import edits
from treegui.learn.learners.catalogue import LEARNERS
from treegui.present.cautions import cautions


def few(algorithm):
    return {"algorithm": algorithm} | ({"trees": 30} if algorithm in ("forest", "boosting") else {})


@pytest.mark.parametrize("target", ["churn", "value"])
@pytest.mark.parametrize("algorithm", ["guided", "cart", "forest", "boosting"])
def test_each_learner_finds_the_signal_and_survives_export(customers, algorithm, target, tmp_path):
    analysis = analyse(customers, target, **few(algorithm))
    model = treegui.Model(analysis.model)
    assert analysis.held_scores[0].skill > 0.35
    assert by_json(model, customers, tmp_path) == model.predict(customers).tolist()
    assert by_python(model, customers[:60], tmp_path) == pytest.approx(model.predict(customers[:60]).tolist())


def test_boosting_with_several_classes(tmp_path):
    frame = example("iris")
    model = treegui.train(frame, "species", algorithm="boosting", trees=40)
    assert (model.predict(frame) == frame.species).mean() > 0.95
    assert by_python(model, frame, tmp_path) == model.predict(frame).tolist()


def test_boosting_stops_early_on_noise():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 4)), columns=list("abcy"))
    assert len(analyse(frame, "y", algorithm="boosting").model.trees) < 60


def test_a_weight_of_two_is_a_row_twice(customers):
    weighted = grow(customers.assign(w=1 + (customers.index < 200)), "churn", weights="w", max_depth=4)
    repeated = grow(pd.concat([customers, customers[:200]]), "churn", max_depth=4, ignore=["customer_id"])
    assert conditions(weighted) == conditions(repeated)
    np.testing.assert_allclose(weighted.model.tree.value, repeated.model.tree.value)


@pytest.mark.parametrize("algorithm", ["guided", "forest", "boosting"])
def test_weights_decide_which_rows_are_believed(algorithm):
    x = np.tile(np.linspace(-1, 1, 150), 2)
    frame = pd.DataFrame({"x": x, "y": (x > 0) == (np.arange(300) < 150), "w": np.repeat([20.0, 1], 150)})
    model = treegui.train(frame, "y", weights="w", holdout=0, min_leaf=10, **few(algorithm))
    assert (model.predict(frame[:150]) == frame.y[:150]).mean() > 0.9


@pytest.mark.parametrize("algorithm", ["guided", "cart", "forest", "boosting"])
def test_balance_changes_classes_and_keeps_real_rates(algorithm):
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"x": random.random(3000).round(1)})
    frame["y"] = random.random(3000) < np.where(frame.x > 0.7, 0.15, 0.01)
    plain, balanced = (treegui.train(frame, "y", balance=on, holdout=0, **few(algorithm)) for on in (False, True))
    assert not plain.predict(frame).any()
    assert (balanced.predict(frame) == (frame.x > 0.7)).mean() > 0.9
    assert balanced.predict_proba(frame)[True].mean() == pytest.approx(frame.y.mean(), abs=0.012)


@pytest.mark.parametrize("algorithm", ["guided", "cart", "forest", "boosting"])
@pytest.mark.parametrize("is_number", [True, False])
def test_directions_hold_for_every_input_at_every_size(algorithm, is_number):
    random = np.random.default_rng(2)
    frame = pd.DataFrame(random.uniform(-2, 2, (500, 3)), columns=["up", "down", "free"])
    signal = frame.up + np.sin(4 * frame.up) - frame.down * frame.free - frame.down + random.normal(size=500)
    frame["y"] = signal if is_number else np.where(signal > 0, "yes", "no")
    frame.loc[::9, "up"] = np.nan
    analysis = analyse(frame, "y", monotonic={"up": 1, "down": -1}, prune="none", **few(algorithm))
    cases = pd.DataFrame(random.uniform(-3, 3, (2000, 3)), columns=["up", "down", "free"])
    sizes = [edits.at_level(analysis, level) for level in analysis.sizes[0][3::4]] if analysis.model.has_leaves else []
    for model in (treegui.Model(sized.model) for sized in [analysis, *sizes]):

        def score(rows, model=model):
            return model.predict(rows) if is_number else model.predict_proba(rows)["yes"]

        assert (score(cases.assign(up=cases.up + 0.4)) - score(cases)).min() >= -1e-12
        assert (score(cases.assign(down=cases.down + 0.4)) - score(cases)).max() <= 1e-12
    assert analysis.held_scores[0].skill > 0.1


def test_rotation_finds_a_slanted_boundary_and_scores_raw_rows(tmp_path):
    random = np.random.default_rng(0)
    along, across = random.normal(size=300) * 5, random.choice([-1, 1], 300) * random.uniform(0.4, 1, 300)
    frame = pd.DataFrame({"a": along + across, "b": along - across, "y": across > 0})
    model = treegui.train(frame, "y", rotate=True, **FULL)
    assert model.n_leaves == 2 < treegui.train(frame, "y", **FULL).n_leaves
    assert by_json(model, frame, tmp_path) == frame.y.tolist()
    assert "Component 2 = 0.71 a − 0.71 b" in model.to_text()


@pytest.mark.parametrize("algorithm", ["guided", "cart", "forest"])
def test_several_targets(customers, algorithm, tmp_path):
    analysis = analyse(customers.assign(value=customers.value * 1e6), ["churn", "value"], **few(algorithm))
    assert min(scores.skill for scores in analysis.held_scores) > 0.3
    model = treegui.Model(analysis.model)
    assert model.predict(customers).columns.tolist() == ["churn", "value"]
    assert model.predict_proba(customers).columns.tolist() == [("churn", "no"), ("churn", "yes")]
    assert by_python(model, customers[:9], tmp_path) == model.predict(customers[:9]).to_dict("records")


@pytest.mark.parametrize("algorithm", [name for name, learner in LEARNERS.items() if learner.is_single_tree])
@pytest.mark.parametrize("prune", ["none", "contribution", "cost-complexity", "error-based"])
def test_the_slider_and_collapsing_work_with_each_pruning(customers, algorithm, prune):
    analysis = analyse(customers[:250], "churn", algorithm=algorithm, prune=prune)
    levels, leaves = analysis.sizes
    assert leaves[0] == 1 and (np.diff(leaves) > 0).all()
    assert [edits.at_level(analysis, level).model.n_leaves for level in levels] == leaves.tolist()
    assert edits.collapsed(edits.at_level(analysis, levels[-1]), 0).model.n_leaves == 1


def test_c45_discounts_a_column_for_its_blanks():
    frame = pd.DataFrame({"y": ["a", "b"] * 40})
    frame["patchy"] = frame.y.where(frame.index % 8 < 2)
    frame["whole"] = frame.y.where(frame.index >= 12, "a")
    assert conditions(grow(frame, "y", algorithm="c45"))[0].startswith("whole")


def test_max_features_draws_columns_by_the_seed(customers):
    roots = {conditions(grow(customers, "churn", max_features=1, seed=seed))[0].split()[0] for seed in range(12)}
    assert len(roots) > 2


def test_min_gain_stops_weak_splits():
    assert [grow(example("iris"), "species", min_gain=gain).model.n_leaves for gain in (0.3, 0.34)] == [3, 1]


def test_where_and_ignore(customers):
    analysis = grow(customers, "churn", where=["joined >= 2023", "plan not in max, family"], ignore=["age"])
    wanted = (customers.joined.dt.year >= 2023) & customers.plan.isin(["basic", "plus"])
    assert analysis.problem.rows.tolist() == customers.index[wanted].tolist()
    assert "age" in analysis.setup.left_out


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [
        ("value", {"algorithm": "id3"}, "id3 is for classes"),
        ("value", {"balance": True}, "balance is for classes"),
        ("churn", {"monotonic": {"plan": 1}}, "cannot be monotonic"),
        ("plan", {"monotonic": {"age": 1}}, "two classes"),
        ("churn", {"algorithm": "c45", "monotonic": {"age": 1}}, "does not apply"),
        ("churn", {"trees": 5}, "does not apply"),
        ("churn", {"task": "regression"}, "needs numbers"),
        ("churn", {"max_depht": 3}, "Did you mean 'max_depth'"),
        ("churn", {"max_leaves": 0}, "whole number of 1 or more"),
        ("churn", {"weights": "age"}, "blank, negative or infinite"),
        ("chrun", {}, "Did you mean 'churn'"),
        ("customer_id", {}, "too many to predict"),
        (["churn", "value"], {"algorithm": "boosting"}, "one target at a time"),
    ],
)
def test_what_makes_no_sense_is_a_plain_error(customers, target, options, cause):
    with pytest.raises(TreeguiError, match=cause):
        treegui.train(customers, target, **options)


class TestGuided:
    @pytest.mark.parametrize("seed", range(4))
    def test_noise_gives_next_to_no_tree(self, seed):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.normal(size=(300, 5)), columns=list("abcde"))
        analysis = analyse(frame.assign(y=random.normal(size=300) if seed % 2 else random.random(300) < 0.4), "y")
        assert analysis.model.n_leaves <= 3
        assert "Nothing in these columns predicts y" in cautions(analysis)[0].text

    def test_counts_and_rates_are_those_of_real_rows(self, customers):
        analysis = analyse(customers, "churn")
        tree, rows = analysis.model.tree, analysis.problem.rows
        found = (customers.churn[rows] == "yes").groupby(analysis.leaves[rows]).agg(["size", "mean"])
        assert tree["rows"][found.index].tolist() == found["size"].tolist()
        np.testing.assert_allclose(tree.mean[found.index, 1], found["mean"])
        assert found["size"].min() >= 6
        assert 3 <= len(found) == tree.n_leaves <= 16

    def test_it_beats_cart_on_a_smooth_noisy_signal(self):
        random = np.random.default_rng(0)
        frame = pd.DataFrame(random.normal(size=(3000, 8)), columns=list("abcdefgh"))
        frame["y"] = frame.a + frame.b + 0.5 * frame.c + 1.5 * random.normal(size=3000)
        guided, cart = (
            analyse(frame, "y", algorithm=name, holdout=0.9).held_scores[0].skill for name in ("guided", "cart")
        )
        assert guided > cart + 0.02

    def test_fourteen_rows(self):
        frame = example("bankruptcy")
        assert conditions(analyse(frame, "bankrupt"))[0] == "late_payments < 2"
        clear = pd.DataFrame({"x": np.arange(14) / 2, "y": np.arange(14) > 6})
        assert conditions(analyse(clear, "y")) == ["x < 3.5", "x ≥ 3.5"]

    def test_many_rows_need_no_teacher(self):
        random = np.random.default_rng(0)
        frame = pd.DataFrame(random.normal(size=(40_000, 3)), columns=list("abc"))
        analysis = analyse(frame.assign(y=(frame.a > 0) ^ (frame.b > 1) ^ (random.random(40_000) < 0.1)), "y")
        assert analysis.model.n_leaves in (4, 5, 6)
        assert analysis.held_scores[0].accuracy.value > 0.89

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.support import grow
from treegui.base.progress import Progress
from treegui.learn.engine.binned import BinnedGrower
from treegui.learn.engine.grower import Response, Rules
from treegui.model.routing import route


def mixed_table(random, size):
    frame = pd.DataFrame(
        {
            "amount": random.normal(size=size),
            "count": random.poisson(3, size).astype(float),
            "shop": random.choice([f"s{number}" for number in range(15)], size),
            "grade": pd.Categorical(random.choice(list("abcde"), size), ordered=True),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(700, size=size), "D"),
        }
    )
    blanks = random.random(frame.shape) < random.choice([0, 0.01, 0.3], frame.shape[1])
    y = frame.amount + (frame.shop < "s3") + (frame.grade > "b") + blanks @ random.normal(size=frame.shape[1])
    return frame.mask(blanks).assign(y=y + random.normal(size=size))


@pytest.mark.parametrize("seed", range(8))
def test_bins_send_every_row_where_the_tree_does(seed):
    random = np.random.default_rng(seed)
    problem = grow(mixed_table(random, 1500), "y", max_depth=1).problem
    grower, rows = BinnedGrower(problem.grower(1, Progress()), 1), random.permutation(1500).astype(np.uint32)
    rules, drawn = Rules(max_leaves=80, min_leaf=3, ridge=1.0, level_cost=0.0), rows[:500].copy()
    tree, leaves = grower.grow(np.ones(1500), problem.answers[:, 0].copy(), rows, 500, rules)
    assert tree.n_leaves > 30 and np.bincount(leaves[drawn])[tree.leaves].min() >= 3
    np.testing.assert_array_equal(leaves, route(tree, problem.columns, problem.rows).leaves)


@pytest.mark.parametrize("seed", range(3))
def test_with_a_bin_for_each_value_the_tree_is_the_exact_one(seed):
    random = np.random.default_rng(seed)
    frame = mixed_table(random, 1500).drop(columns=["shop", "day"]).round({"amount": 1})
    problem, rules = grow(frame, "y", max_depth=1).problem, Rules(max_leaves=12, min_leaf=20, ridge=1.0)
    exact, answers = problem.grower(1, Progress()), problem.answers[:, 0].copy()
    _, leaves = BinnedGrower(exact, 1).grow(np.ones(1500), answers, np.arange(1500, dtype=np.uint32), 1500, rules)
    np.testing.assert_array_equal(leaves, exact.grow(Response(problem.answers), rules).leaf_of_each(1500))


def test_many_rows_show_fine_detail_and_keep_a_direction():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(16, size=(30_000, 3)), columns=["a", "b", "up"])
    truth = random.normal(size=(16, 16))[frame.a, frame.b] + frame.up / 8
    frame["y"] = truth + random.normal(size=30_000)
    model = treegui.train(frame, "y", algorithm="boosting", monotonic={"up": 1}, holdout=0)
    cases = frame[:2000]
    assert np.mean((model.predict(cases) - truth[:2000]) ** 2) < 0.05
    assert (model.predict(cases.assign(up=np.minimum(cases.up + 1, 15))) - model.predict(cases)).min() >= 0


@pytest.mark.parametrize("shape", ["long tail", "mostly zero"])
def test_many_rows_tell_apart_the_rare_values_of_a_column(shape):
    random = np.random.default_rng(0)
    amount = random.lognormal(size=21_000)
    if shape == "mostly zero":
        amount = np.where(random.random(21_000) < 0.02, random.uniform(-20, 100, 21_000), 0)
    frame = pd.DataFrame({"amount": amount, "y": amount + random.normal(size=21_000)})
    model = treegui.train(frame, "y", algorithm="boosting", holdout=0)
    cases = frame[frame.amount != 0].sort_values("amount").iloc[np.r_[:50, -80:-10]]
    assert np.abs(model.predict(cases) - cases.amount).mean() < 0.7


def test_a_budget_is_spent_on_new_rows():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(4500, 10))).add_prefix("x")
    frame["y"] = np.where(frame.x0 + frame.x1 * frame.x2 + random.logistic(size=4500) > 1, "yes", "no")
    model = treegui.train(frame[:500], "y", algorithm="boosting", budget=0.1, holdout=0)
    assert (model.predict(frame[500:]) == "yes").mean() == pytest.approx(0.1, abs=0.035)


def test_many_rows_with_a_weak_signal_are_not_overfitted():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(60_000, 8))).add_prefix("x")
    chance = 1 / (1 + np.exp(4.5 - frame.x0 - 0.7 * frame.x1 * frame.x2))
    model = treegui.train(frame.assign(y=random.random(60_000) < chance)[:50_000], "y", algorithm="boosting", holdout=0)
    assert np.mean((model.predict_proba(frame[50_000:])[True] - chance[50_000:]) ** 2) < 0.35 * chance.var()

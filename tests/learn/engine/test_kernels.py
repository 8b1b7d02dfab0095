"""The compiled grower against a brute-force search, and against scikit-learn."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treegui
from tests.support import FULL, grow
from treegui.base.progress import Cancelled, Progress
from treegui.learn import pruning
from treegui.learn.engine.assembly import number_between
from treegui.learn.engine.grower import Rules
from treegui.learn.engine.presort import presort
from treegui.learn.figures import gains
from treegui.learn.learners.registry import learn

SEEDS = st.integers(0, 2**32 - 1)


def impurity(y, weights, criterion):
    if criterion == "squared-error":
        return (weights * (y - np.average(y, weights=weights)) ** 2).sum()
    shares = np.array([weights[y == label].sum() for label in set(y)]) / weights.sum()
    return weights.sum() * (1 - (shares**2).sum() if criterion == "gini" else -(shares * np.log2(shares)).sum())


def every_split(column):
    blank = column.isna().to_numpy()
    values = sorted(column.dropna().unique())
    if column.dtype == float:
        sides = [(column <= value).to_numpy() for value in values]
    else:
        sides = [column.isin(some).to_numpy() for size in range(len(values)) for some in combinations(values, size + 1)]
    return sides + [side | blank for side in sides]


@settings(max_examples=60)
@given(SEEDS, st.sampled_from(["gini", "entropy", "squared-error"]), st.booleans(), st.integers(1, 3))
def test_every_node_takes_the_best_split(seed, criterion, weighted, min_leaf):
    random = np.random.default_rng(seed)
    size = int(random.integers(5, 40))
    frame = pd.DataFrame(
        {"a": random.integers(0, 6, size) / 2, "b": random.normal(size=size), "c": random.choice(list("pqrs"), size)}
    ).mask(random.random((size, 3)) < random.choice([0, 0.2]))
    y = random.normal(size=size) if criterion == "squared-error" else random.integers(0, random.integers(2, 5), size)
    weights = random.uniform(0.2, 3, size) if weighted else np.ones(size)
    task = "regression" if criterion == "squared-error" else "classification"
    options = {"criterion": criterion, "min_leaf": min_leaf, "columns": list("abc"), "task": task}
    analysis = grow(frame.assign(y=y, w=weights), "y", weights="w" if weighted else None, **options)
    tree = analysis.model.tree
    for node in range(len(tree)):
        here = tree.under(node)[analysis.leaves]

        def left_over(*parts):
            return sum(impurity(y[part], weights[part], criterion) for part in parts)

        sides = [side for name in "abc" for side in every_split(frame[name])]
        allowed = [side for side in sides if min((here & side).sum(), (here & ~side).sum()) >= min_leaf]
        best = min([left_over(here), *(left_over(here & side, here & ~side) for side in allowed)])
        taken = left_over(*[tree.under(child)[analysis.leaves] for child in tree.children(node)] or [here])
        assert taken == pytest.approx(best, abs=1e-8)
        assert tree["rows"][node] == here.sum()


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared-error"])
@pytest.mark.parametrize("limits", [{"max_depth": 4}, {"max_leaves": 12}, {"min_leaf": 60}, {"min_split": 300}])
def test_the_same_tree_as_scikit_learn(criterion, limits):
    random = np.random.default_rng(3)
    inputs = random.normal(size=(2000, 5)).astype(np.float32).astype(float)
    signal = inputs[:, 0] * inputs[:, 1] + inputs[:, 2] + random.normal(size=2000)
    weights, is_number = random.uniform(0.5, 2, 2000), criterion == "squared-error"
    y = signal if is_number else np.digitize(signal, [-0.5, 0.5])
    names = {"max_leaves": "max_leaf_nodes", "min_leaf": "min_samples_leaf", "min_split": "min_samples_split"}
    peer = (DecisionTreeRegressor if is_number else DecisionTreeClassifier)(
        criterion=criterion.replace("-", "_"), random_state=0, **{names.get(key, key): limits[key] for key in limits}
    ).fit(inputs, y, weights)
    frame = pd.DataFrame(inputs).assign(y=y, w=weights)
    model = treegui.train(frame, "y", criterion=criterion, weights="w", **FULL, **limits)
    assert model.n_leaves == peer.get_n_leaves()
    ours, theirs = (
        (model.predict(frame), peer.predict(inputs))
        if is_number
        else (model.predict_proba(frame), peer.predict_proba(inputs))
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


@settings(max_examples=25)
@given(SEEDS, st.integers(2, 14))
def test_leaping_over_rows_misses_no_cut(seed, n_classes):
    random = np.random.default_rng(seed)
    inputs = random.normal(size=(4000, 4)).round(random.integers(1, 5))
    y = random.choice(n_classes, 4000, p=random.dirichlet(np.ones(n_classes)))
    y[np.abs(inputs[:, 3] - random.normal()) < random.uniform(0, 0.1)] = 0  # A narrow peak, in the last column.
    y[:n_classes] = range(n_classes)

    def left_over(sides):
        return sum(impurity(y[sides == side], np.ones(np.sum(sides == side)), "gini") for side in set(sides))

    ours = grow(pd.DataFrame(inputs, columns=list("abcd")).assign(y=y), "y", task="classification", max_depth=1)
    theirs = DecisionTreeClassifier(max_depth=1).fit(inputs, y)
    assert left_over(ours.leaves) == pytest.approx(left_over(theirs.apply(inputs)), abs=1e-8)


@settings(max_examples=15)
@given(SEEDS)
def test_cost_complexity_matches_scikit_learn(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=150).astype(np.float32).astype(float)
    y = np.sin(3 * x) + random.normal(size=150)
    theirs = DecisionTreeRegressor().cost_complexity_pruning_path(x[:, None], y).ccp_alphas[1:]
    ours = grow(pd.DataFrame({"x": x, "y": y}), "y").sizes[0][-2::-1]
    ours = ours[np.append(True, np.diff(ours) > 1e-9 * ours[1:])]  # The slider parts equal strengths by a hair.
    np.testing.assert_allclose(ours, theirs, rtol=1e-6, atol=1e-12)


@settings(max_examples=15)
@given(SEEDS, st.integers(1, 7))
def test_the_best_subtree_within_a_budget(seed, budget):
    random = np.random.default_rng(seed)
    tree = grow(pd.DataFrame(random.normal(size=(60, 3)), columns=list("aby")), "y", max_depth=3).model.tree
    earned, inner = gains(tree, tree["weight"], tree.mean, False), np.flatnonzero(~tree.is_leaf)

    def total(collapsed):
        return earned[tree.visible(collapsed) & ~collapsed].sum() if tree.pruned(collapsed).n_leaves <= budget else -1

    masks = (
        np.isin(np.arange(len(tree)), some) for size in range(len(inner) + 1) for some in combinations(inner, size)
    )
    assert total(pruning.best_within(tree, earned, budget)) == pytest.approx(max(map(total, masks)))


@given(st.lists(st.floats(allow_infinity=False), min_size=1, max_size=40))
def test_presorting_ranks_any_floats(values):
    values = np.array(values + [np.nextafter(1, 2 * (step % 2)) + step * 2e-16 for step in range(60)])
    words = presort([values], None, 1, Progress())[0]
    ordered, ranks = values[words & (2**26 - 1)], words >> 37
    np.testing.assert_array_equal(ordered, np.sort(values))
    known = ~np.isnan(ordered)
    assert ((np.diff(ranks[known]) > 0) == (ordered[known][1:] > ordered[known][:-1])).all()


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2, unique=True))
def test_a_threshold_lies_between_its_neighbours(pair):
    low, high = sorted(pair)
    assert low < number_between(np.array([low]), np.array([high]))[0] <= high


def test_dates_split_as_dates():
    frame = pd.DataFrame({"day": pd.to_datetime(["2024-01-01", "2024-01-05"] * 3), "y": ["a", "b"] * 3})
    assert "day before 2024-01-03 → a" in treegui.train(frame, "y", **FULL).to_text()


@pytest.mark.parametrize("algorithm", ["guided", "cart", "forest", "boosting"])
def test_training_stops_when_cancelled(customers, algorithm):
    analysis, stages = grow(customers, "churn"), []
    progress = Progress(lambda stage, _: (stages.append(stage), progress.cancel()))
    with pytest.raises(Cancelled):
        learn(analysis.problem, analysis.options.changed(algorithm=algorithm), progress)
    assert len(stages) <= 2


def test_of_many_classes_the_one_that_parts_the_categories_best_is_tried():
    random = np.random.default_rng(0)
    shop = random.integers(30, size=3000)
    product = np.where((shop % 3 == 0) & (random.random(3000) < 0.8), 27, random.integers(40, size=3000))
    frame = pd.DataFrame({"shop": [f"s{number:02}" for number in shop], "y": [f"p{number:02}" for number in product]})
    assert grow(frame, "y", max_depth=1).model.tree.split(0).branches == (0, 1, 1) * 10


def test_a_part_of_a_grower_grows_as_the_whole_does_on_those_rows(customers):
    problem = grow(customers, "churn").problem
    grower, response, rules = problem.grower(1, Progress()), problem.response(), Rules(max_leaves=12)
    is_used = np.random.default_rng(0).random(len(problem.rows)) < 0.5
    whole = grower.grow(response.portion(is_used), rules).tree
    part = grower.part(np.flatnonzero(is_used)).grow(response.part(np.flatnonzero(is_used)), rules).tree
    assert part.n_leaves > 2
    assert (part.nodes == whole.nodes).all()
    np.testing.assert_array_equal(part.keys, whole.keys)

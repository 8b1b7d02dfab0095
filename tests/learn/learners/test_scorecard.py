"""A scorecard finds what adds up, is not taken in by noise, and runs as it is printed."""

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.support import analyse, columns_used, noise, yes_or_no
from treegui.cli import main
from treegui.present.scorecard import points_table

CARD = {"algorithm": "scorecard", "holdout": 0}


def additive(size, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({f"x{number}": random.integers(0, 10, size) for number in range(6)})
    frame["plan"] = random.choice(["basic", "plus", "pro"], size)
    score = (frame.iloc[:, :6] >= 5).sum(axis=1) + 1.5 * (frame["plan"] == "pro") - 3.5
    return frame.assign(y=yes_or_no(random.random(size) < 1 / (1 + np.exp(-1.5 * score))))


@pytest.fixture(scope="module")
def model():
    return treegui.train(additive(1200), "y", **CARD)


def test_it_beats_one_tree_of_as_many_questions_where_effects_add_up(model):
    fresh, tree = additive(4000, seed=1), treegui.train(additive(1200), "y", holdout=0)
    errors = [((own.predict_proba(fresh)["yes"] - (fresh["y"] == "yes")) ** 2).mean() for own in (model, tree)]
    assert model.n_splits <= 15
    assert errors[0] < 0.85 * errors[1]


@pytest.mark.parametrize("limits", [{"max_splits": 4}, {"max_splits": 0}, {"max_leaves": 6}, {"max_depth": 1}])
def test_limits_hold(limits):
    found = analyse(additive(500), "y", **CARD, **limits).model
    assert found.n_splits <= limits.get("max_splits", 15) and found.n_leaves <= limits.get("max_leaves", 30)
    assert max(tree.depth.max() for tree in found.trees) <= limits.get("max_depth", 15)
    assert (found.n_splits > 0) == (limits.get("max_splits") != 0)


def test_noise_gives_next_to_no_questions():
    sizes = []
    for seed in range(6):
        random = np.random.default_rng(seed)
        frame = noise(random, 300).assign(y=yes_or_no(random.random(300) < 0.4))
        sizes.append(treegui.train(frame, "y", **CARD).n_splits)
    assert sum(sizes) <= 2


def test_noise_beside_a_real_column_is_left_alone():
    random = np.random.default_rng(0)
    frame = noise(random, 400).assign(real=random.normal(size=400))
    frame["y"] = yes_or_no(frame["real"] + random.normal(size=400) > 0)
    assert columns_used(analyse(frame, "y", **CARD)) == {"real"}


@pytest.mark.parametrize("seed", range(3))
def test_an_exact_tariff_is_predicted_exactly(seed):
    random = np.random.default_rng(seed)
    frame = noise(random, 400).assign(plan=random.choice(["basic", "pro"], 400), seats=random.integers(1, 30, 400))
    frame["fee"] = np.where(frame["plan"] == "pro", 499, 99) + 20.5 * (frame["seats"] >= 10)
    found = treegui.train(frame, "fee", task="regression", **CARD)
    assert found.predict(frame).tolist() == frame["fee"].tolist()
    assert found.n_splits == 2


@pytest.mark.parametrize(("size", "cases"), [(300, 6), (300, 5), (60_000, 28)])
def test_a_rare_class_at_the_top_of_one_column_is_found(size, cases):
    frame = pd.DataFrame({"x": np.random.default_rng(0).permutation(size) / 7, "other": np.arange(size) % 5})
    frame["y"] = yes_or_no(frame["x"].rank(ascending=False) <= cases)
    card = treegui.train(frame, "y", **CARD)
    assert (card.predict(frame) != frame["y"]).sum() <= cases // 6
    assert card.n_splits <= 2


def test_the_order_of_rows_and_columns_makes_no_difference():
    frame = additive(400)
    shuffled = frame.sample(frac=1, random_state=1)[frame.columns[::-1]]
    assert treegui.train(frame, "y", **CARD).to_text() == treegui.train(shuffled, "y", **CARD).to_text()


def test_counts_give_the_scorecard_of_the_rows_written_out():
    frame = additive(600)[["x0", "plan", "y"]]
    counted = frame.value_counts().reset_index(name="n")
    by_counts = treegui.train(counted, "y", weights="n", weights_as="counts", **CARD)
    assert by_counts.to_text() == treegui.train(frame, "y", **CARD).to_text()


@pytest.mark.parametrize("outcome", ["yes", "no"])
def test_directions_hold(outcome):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.random(600), "z": random.random(600)})
    frame["y"] = yes_or_no(np.sin(6 * frame["x"]) + 2 * frame["x"] * frame["z"] + random.normal(0, 0.3, 600) > 0.5)
    found = treegui.train(frame, "y", monotonic={"x": 1}, outcome=outcome, **CARD)
    grid = pd.MultiIndex.from_product([np.linspace(0, 1, 11), np.linspace(0, 1, 101)], names=["z", "x"]).to_frame()
    steps = np.diff(found.predict_proba(grid)[outcome].to_numpy().reshape(11, -1))
    assert steps.min() >= 0 and steps.max() > 0


def test_a_blank_that_tells_is_asked_about():
    random = np.random.default_rng(0)
    frame = noise(random, 400).assign(income=np.where(random.random(400) < 0.3, np.nan, random.normal(size=400)))
    frame["y"] = yes_or_no(frame["income"].isna())
    analysis = analyse(frame, "y", **CARD)
    assert points_table(analysis.model)["condition"].texts == ["all rows", "is not blank", "is blank"]


def test_a_budget_takes_the_best_whole_bands():
    frame = additive(1200)
    found = treegui.train(frame, "y", budget=0.2, **CARD)
    is_taken, chances = found.predict(frame) == "yes", found.predict_proba(frame)["yes"]
    assert 0.15 < is_taken.mean() <= 0.2
    assert chances[is_taken].min() > chances[~is_taken].max()
    segments = found.evaluate(frame).segments
    assert segments.loc[segments["prediction"] == "yes", "rows"].sum() == is_taken.sum()


def test_a_scored_file_gives_totals_and_reasons(model, tmp_path):
    rows = additive(50, seed=3)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    model.save(tmp_path / "m.json")
    main(["predict", str(tmp_path / "m.json"), str(tmp_path / "rows.csv"), "-o", str(tmp_path / "out.csv")])
    scored = pd.read_csv(tmp_path / "out.csv")
    np.testing.assert_allclose(scored["probability_yes"], 1 / (1 + 2 ** (-scored["total_points"] / 20)))
    assert set(scored["reason_1"].dropna()) <= set(rows.columns)


@pytest.mark.parametrize("size", [2, 8, 60])
def test_one_sharp_step_is_one_question(size):
    days = np.arange(1, size + 1)
    frame = pd.DataFrame({"day": days, "y": np.where(days > size / 2, "hi", "lo")})
    card = treegui.train(frame, "y", **CARD)
    assert card.n_splits == 1 and card.predict(frame).tolist() == frame["y"].tolist()


def test_a_single_class_has_no_odds():
    card = treegui.train(pd.DataFrame({"x": [0.5, 1.5, 2.5], "y": "a"}), "y", **CARD)
    assert card.to_text().splitlines()[-1] == "Every row is predicted a."


def test_a_short_scale_has_marks_on_both_sides():
    frame = pd.DataFrame({"arm": ["t"] * 30 + ["c"] * 30, "y": ["yes"] * 19 + ["no"] * 33 + ["yes"] * 8})
    assert treegui.train(frame, "y", **CARD).to_text().splitlines()[-1].count("→") > 1


def test_many_categories_are_not_regrouped_to_fit_their_noise():
    """The slope of the true chances on the predicted ones is 1 for a model that is as sure as it should be."""
    slopes = []
    for seed in range(3):
        random = np.random.default_rng(seed)
        codes, x = random.integers(0, 300, 15_000), random.normal(size=15_000)
        chances = 1 / (1 + np.exp(-x - random.normal(size=300)[codes]))
        frame = pd.DataFrame({"product": [f"item {code}" for code in codes], "x": x})
        frame["y"] = yes_or_no(random.random(15_000) < chances)
        card = treegui.train(frame[:4000], "y", **CARD)
        slopes.append(np.polyfit(card.predict_proba(frame[4000:])["yes"], chances[4000:], 1)[0])
    assert np.mean(slopes) > 0.78

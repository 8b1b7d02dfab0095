"""The default tree shows what the real rows support, and nothing else."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import treegui
from tests.support import analyse, case, columns_used, noise, yes_or_no
from treegui.analysis.editing import edits
from treegui.analysis.editing.typed import with_cuts
from treegui.base.progress import Progress
from treegui.present.cautions import cautions


def test_a_fixed_fee_is_predicted_exactly():
    random = np.random.default_rng(0)
    frame = noise(random, 400).assign(
        plan=random.choice(["basic", "plus", "max"], 400), seats=random.integers(1, 30, 400)
    )
    frame["fee"] = frame.plan.map({"basic": 99.5, "plus": 199.5, "max": 499.0}) + 50 * (frame.seats > 20)
    assert treegui.train(frame, "fee").predict(frame).to_numpy() == approx(frame.fee.to_numpy())


def test_moving_a_threshold_past_no_row_changes_no_prediction(customers):
    analysis = analyse(customers, "churn")
    tree, features = analysis.model.tree, analysis.model.features
    node = next(node for node in np.flatnonzero(~tree.is_leaf) if features[tree["feature"][node]].name == "calls")
    split = tree.split(node)
    moved = edits.with_split(analysis, node, with_cuts(split, np.ceil(split.keys)), Progress())
    assert moved.model.tree.value[moved.leaves] == approx(tree.value[analysis.leaves])


@pytest.mark.parametrize("has_classes", [True, False])
def test_noise_is_seldom_split_on(has_classes):
    noisy = 0
    for seed in range(12):
        random = np.random.default_rng(seed)
        frame, signal = noise(random, 400), random.normal(size=400)
        frame["real"] = signal
        frame["y"] = (
            yes_or_no(random.random(400) < 0.2 + 0.4 * (signal > 0))
            if has_classes
            else signal + random.normal(size=400)
        )
        used = columns_used(analyse(frame, "y"))
        assert "real" in used
        noisy += len(used) > 1
    assert noisy <= 2


def test_one_real_column_among_noise():
    assert columns_used(analyse(case("noise_split.csv"), "Left")) == {"Complained"}


def test_columns_that_matter_only_together_pass_the_screen():
    random = np.random.default_rng(0)
    frame = noise(random, 600).assign(left=random.random(600) < 0.5, right=random.random(600) < 0.5)
    frame["y"] = yes_or_no((frame.left ^ frame.right) ^ (random.random(600) < 0.1))
    assert columns_used(analyse(frame, "y")) == {"left", "right"}


@pytest.mark.parametrize(
    ("size", "first", "cases"), [(300, 294, 6), (300, 140, 8), (2000, 0, 10), (28_000, 27_972, 28)]
)
def test_a_rare_class_in_one_pocket_is_found(size, first, cases):
    random = np.random.default_rng(size)
    frame = noise(random, size).assign(amount=np.sort(random.normal(size=size)))
    frame["y"] = yes_or_no((frame.index >= first) & (frame.index < first + cases))
    predicted = treegui.train(frame, "y", holdout=0).predict(frame)
    assert predicted.tolist() == frame.y.tolist()


def test_a_clear_difference_in_a_small_table_is_shown():
    frame = pd.DataFrame({"arm": ["new"] * 30 + ["old"] * 30, "y": ["yes"] * 19 + ["no"] * 33 + ["yes"] * 8})
    for seed in range(4):
        analysis = analyse(frame, "y", seed=seed)
        assert (analysis.model.n_leaves, cautions(analysis)) == (2, [])


def test_the_tree_does_not_depend_on_how_the_table_is_arranged(customers):
    frame = customers.drop(columns="value")
    other = frame.sample(frac=1, random_state=1).iloc[:, ::-1].assign(country="Freedonia").reset_index(drop=True)
    other.insert(0, "row", other.index + 1)
    first, second = analyse(frame, "churn"), analyse(other, "churn")
    assert set(frame.customer_id[first.setup.held_out]) == set(other.customer_id[second.setup.held_out])
    assert treegui.Model(first.model).to_text() == treegui.Model(second.model).to_text()


def test_leaving_a_column_out_does_not_move_the_held_out_rows(customers):
    held = [analyse(customers, "churn", algorithm="cart", ignore=ignore).setup.held_out for ignore in ([], ["age"])]
    assert held[0].tolist() == held[1].tolist()


def test_many_categories_with_nothing_to_say_are_not_listed():
    random = np.random.default_rng(0)
    has_cabin = random.random(900) < 0.25
    frame = pd.DataFrame({"cabin": [f"{'ABC'[number % 3]}{number}" for number in random.integers(150, size=900)]})
    frame = frame.where(pd.Series(has_cabin), axis=0).assign(y=yes_or_no(random.random(900) < 0.3 + 0.4 * has_cabin))
    lines = treegui.train(frame, "y").to_text().splitlines()[2:]
    assert [line.split(" → ")[0].strip() for line in lines] == ["cabin is not blank", "cabin is blank"]
    assert max(map(len, treegui.train(case("many_levels.csv"), "Profit").to_text().splitlines())) <= 200


def test_many_categories_that_matter_are_used_and_summed_up(tmp_path):
    random = np.random.default_rng(0)
    product = random.integers(300, size=2000)
    frame = pd.DataFrame({"product": [f"lamp {number}" for number in product]})
    frame["profit"] = 10 * (product % 2) + random.normal(size=2000)
    model = treegui.train(frame, "profit", holdout=0, max_leaves=2)
    assert "product is one of 150 values, such as lamp " in model.to_text()
    model.export(tmp_path / "rules.txt")
    assert set(frame["product"]) <= {line.strip() for line in (tmp_path / "rules.txt").read_text("utf-8").splitlines()}


def test_a_direction_holds_for_an_ordered_category_that_training_never_saw():
    sizes = pd.CategoricalDtype(["XS", "S", "M", "L", "XL", "XXL"], ordered=True)
    frame = pd.DataFrame({"size": pd.Series(["S"] * 80 + ["M"] * 80 + ["XL"] * 30, dtype=sizes)})
    model = treegui.train(frame.assign(y=(frame["size"] == "XL") * 1.5), "y", monotonic={"size": 1})
    predicted = model.predict(pd.DataFrame({"size": sizes.categories}))
    assert predicted.is_monotonic_increasing and predicted.iloc[-1] == 1.5


def test_of_many_telling_columns_the_useful_ones_are_kept_and_not_just_the_strongest():
    random = np.random.default_rng(0)
    strong, weak = random.normal(size=(2, 800))
    frame = pd.DataFrame({f"copy {number}": strong + random.normal(0, 0.1, 800) for number in range(50)})
    frame = frame.assign(weak=weak, y=2 * strong + weak + random.normal(0, 0.3, 800))
    assert "weak" in columns_used(analyse(frame, "y"))


@pytest.mark.parametrize("algorithm", ["guided", "scorecard"])
def test_one_real_split_seldom_draws_chance_ones_on_the_same_column(algorithm):
    days, extra = pd.date_range("2021-01-01", "2023-12-31"), 0
    for seed in range(6):
        sales = 100 + 50 * (days.month == 12) + np.random.default_rng(seed).normal(0, 10, len(days))
        extra += treegui.train(pd.DataFrame({"day": days, "y": sales}), "y", algorithm=algorithm).n_splits > 1
    assert extra <= 1


@pytest.mark.parametrize("seed", range(4))
def test_a_budget_divides_a_leaf_by_a_column_that_matters(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(3000, 8)).round(2)).add_prefix("x")
    frame["y"] = np.where(frame.x0 + frame.x1 / 2 + random.logistic(size=3000) > 1, "yes", "no")
    assert analyse(frame, "y", budget=0.1, holdout=0).model.tree.used_features.tolist() == [0, 1]

"""Inputs on which other tree tools fail."""

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.support import FULL, analyse, assert_exports_agree, conditions, grow
from treegui import TreeguiError
from treegui.learn.learners.catalogue import LEARNERS
from treegui.present.summaries import columns_account, rows_account

BOTH = pytest.mark.parametrize("algorithm", ["cart", "guided"])


@BOTH
@pytest.mark.parametrize(
    "pair",
    [(16777216, 16777217), (0.3, 0.30000000000000004), (1e308, 1.7e308), (0.001, 0.002), (1000000.1, 1000000.2),
     (-1.7e308, 1.7e308), (-5e-324, 0.0)],
)  # fmt: skip
def test_the_printed_threshold_parts_close_values(pair, algorithm, tmp_path):
    frame = pd.DataFrame({"x": pair * 15, "y": ["a", "b"] * 15})
    analysis = analyse(frame, "y", algorithm=algorithm)
    printed = float(conditions(analysis)[0].removeprefix("x < "))
    assert analysis.model.n_leaves == 2
    assert pair[0] < printed <= pair[1]
    assert treegui.Model(analysis.model).predict(frame).tolist() == frame.y.tolist()
    assert_exports_agree(treegui.Model(analysis.model), frame[["x"]], tmp_path)


def test_a_value_on_the_threshold_goes_right_everywhere(tmp_path):
    model = treegui.train(pd.DataFrame({"x": [2.4, 2.5], "y": ["a", "b"]}), "y", **FULL)
    case = pd.DataFrame({"x": [2.45]})
    assert "x ≥ 2.45 → b" in model.to_text()
    assert model.predict(case)[0] == "b"
    assert_exports_agree(model, case, tmp_path)


@BOTH
@pytest.mark.parametrize("change", [lambda y: y * 1e-9, lambda y: y + 1e8])
def test_a_targets_units_and_origin_change_no_split(customers, change, algorithm):
    before, after = (
        conditions(grow(frame, "value", algorithm=algorithm, max_depth=5))
        for frame in (customers, customers.assign(value=change(customers.value)))
    )
    assert len(before) > 10
    assert before == after


@BOTH
@pytest.mark.parametrize("known", [np.arange(30.0) % 7, list("pqr") * 10])
def test_blankness_is_one_split_that_reads_as_that(known, algorithm):
    frame = pd.DataFrame({"x": [*known, *[None] * 30], "y": ["a"] * 30 + ["b"] * 30})
    assert conditions(analyse(frame, "y", algorithm=algorithm)) == ["x is not blank", "x is blank"]


@pytest.mark.parametrize("algorithm", list(LEARNERS))
def test_row_order_and_threads_change_nothing(customers, algorithm):
    frame = customers.assign(copy=customers.calls)
    options = {"algorithm": algorithm, "holdout": 0} | ({"trees": 10} if algorithm in ("forest", "boosting") else {})
    single = treegui.train(frame, "churn", threads=1, **options)
    other = treegui.train(frame.sample(frac=1, random_state=1), "churn", threads=4, **options)
    assert single.to_text() == other.to_text()
    pd.testing.assert_frame_equal(single.predict_proba(frame), other.predict_proba(frame))
    assert "copy" not in single.to_text() or algorithm in ("forest", "boosting")


def test_threads_change_nothing_on_a_table_large_enough_to_share():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(30_000, 8)).round(2)).assign(group=random.choice(list("abcdef"), 30_000))
    frame["y"] = (frame[0] * frame[1] + (frame.group < "c") + random.normal(size=30_000)) > 0
    for budget in (None, 40):
        single, many = (treegui.train(frame, "y", max_depth=9, max_leaves=budget, threads=n, **FULL) for n in (1, 3))
        assert single.to_text() == many.to_text()
    single, many = (treegui.train(frame, "y", algorithm="boosting", trees=5, threads=n) for n in (1, 4))
    assert single.predict_proba(frame).equals(many.predict_proba(frame))


def test_the_seed_decides_what_is_random(customers):
    held = [analyse(customers, "churn", algorithm="cart", seed=seed).setup.held_out.tolist() for seed in (1, 1, 2)]
    assert held[0] == held[1] != held[2]


@pytest.mark.parametrize("algorithm", list(LEARNERS))
@pytest.mark.parametrize("holdout", [None, 0.5])
def test_no_rare_class_vanishes(algorithm, holdout):
    frame = pd.DataFrame({"x": np.arange(21) / 2, "y": ["a"] * 18 + ["b"] * 2 + ["c"]})
    chances = treegui.train(frame, "y", algorithm=algorithm, holdout=holdout).predict_proba(frame)
    assert chances.columns.tolist() == ["a", "b", "c"]
    assert chances.sum(axis=1).to_numpy() == pytest.approx(1)
    assert (chances.max() > 0).all()


def test_a_few_whole_numbers_are_classes_in_numeric_order(tmp_path):
    frame = pd.DataFrame({"x": np.arange(30) / 2, "y": np.repeat([10, 2, 7], 10)})
    treegui.train(frame, "y", **FULL).save(tmp_path / "model.json")
    model = treegui.load(tmp_path / "model.json")
    assert model.predict_proba(frame).columns.tolist() == [2, 7, 10]
    pd.testing.assert_series_equal(model.predict(frame), frame.y, check_names=False)
    assert treegui.train(frame, "y", task="regression", max_depth=0).predict(frame)[0] == pytest.approx(19 / 3)


def test_words_for_nothing_are_categories_among_other_words(tmp_path):
    (tmp_path / "t.csv").write_text("region,y\nNA,a\nNone,b\nnull,c\nEU,d\n")
    frame = treegui.read_table(tmp_path / "t.csv")
    assert frame.region.tolist() == ["NA", "None", "null", "EU"]
    assert treegui.train(frame, "y", **FULL).predict(frame).tolist() == list("abcd")


def test_identifiers_are_left_out_visibly_and_reversibly(customers):
    frame = customers.assign(row=np.arange(600), remark=[f"a long and rambling remark, number {n}" for n in range(600)])
    analysis = grow(frame, "churn")
    assert columns_account(analysis.required_setup).startswith(
        "Left out: customer_id (identifier), row (identifier) and remark (free text). To use an identifier anyway, tick"
    )
    assert conditions(grow(frame, "churn", columns=["row"]))[0].startswith("row <")


@BOTH
@pytest.mark.parametrize("levels", [100, 5000])
def test_many_categories_do_not_crowd_out_real_signal(levels, algorithm):
    random, size = np.random.default_rng(0), 3 * levels + 1000
    frame = pd.DataFrame({"many": random.integers(levels, size=size).astype(str), "x": random.normal(size=size)})
    frame["y"] = np.digitize(frame.x + 2 * random.normal(size=size), [-1, 1])
    assert conditions(analyse(frame, "y", algorithm=algorithm, max_depth=3))[0].startswith("x <")


def test_a_branch_lists_only_the_categories_that_reach_it():
    frame = pd.DataFrame({"x": list("abcd") * 5, "y": [0.0, 1.5, 10, 11.5] * 5})
    assert conditions(grow(frame, "y")) == ["x is a or b", "x is a", "x is b", "x is c or d", "x is c", "x is d"]


def test_equal_strengths_are_pruned_at_one_strength():
    frame = pd.DataFrame({"x": [1, 2, 3, 4] * 5, "y": [0.1, 0.3, 10.4, 10.6] * 5})
    sizes = {
        grow(frame, "y", prune="cost-complexity", strength=strength).model.n_leaves
        for strength in (0.004999999, 0.005000001)
    }
    assert sizes == {4, 2}


def test_a_tree_1500_deep(tmp_path):
    frame = pd.DataFrame({"x": np.arange(1501) / 2, "y": ["a", "b"] * 750 + ["a"]})
    analysis = grow(frame, "y")
    model = treegui.Model(analysis.model)
    assert analysis.model.tree.depth.max() == 1500
    assert model.predict(frame).tolist() == frame.y.tolist()
    assert_exports_agree(model, frame[["x"]], tmp_path)
    for ending in ("txt", "dot", "svg", "pdf", "xlsx"):
        model.export(tmp_path / f"deep.{ending}")
        assert (tmp_path / f"deep.{ending}").stat().st_size > 10_000
    with pytest.raises(TreeguiError, match="too large to be read in a PNG"):
        model.export(tmp_path / "deep.png")


@pytest.mark.parametrize("algorithm", list(LEARNERS))
@pytest.mark.parametrize("rows", [1, 30])
def test_one_class_or_one_row(algorithm, rows, tmp_path):
    frame = pd.DataFrame({"x": np.arange(rows) / 2, "y": "only"})
    model = treegui.train(frame, "y", algorithm=algorithm)
    assert set(model.predict(frame)) == {"only"}
    if algorithm not in ("forest", "boosting"):
        assert model.n_leaves == 1
        assert_exports_agree(model, frame[["x"]], tmp_path)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [({}, "holds only the target"), ({"name": [f"n{n}" for n in range(20)]}, "'name' is left out"),
     ({"x": [np.inf, *range(19)]}, "'x' has an infinite value in row 1")],
)  # fmt: skip
def test_what_cannot_be_learnt_from_is_named(columns, cause):
    with pytest.raises(TreeguiError, match=cause):
        treegui.train(pd.DataFrame({**columns, "y": ["a", "b"] * 10}), "y")


def test_blank_targets_are_left_out_and_counted(customers):
    analysis = grow(customers.assign(churn=customers.churn.mask(customers.index < 7)), "churn")
    assert analysis.model.tree["rows"][0] == 593
    assert "Left out 7 rows with a blank target." in rows_account(analysis.required_setup)


@pytest.mark.parametrize(("rows", "levels", "classes"), [(400, 50, 10), (1000, 100, 20), (400, 20, 20)])
def test_a_category_that_fixes_one_of_many_classes_is_used(rows, levels, classes):
    level = np.arange(rows) % levels
    frame = pd.DataFrame(
        {"product": [f"p{number}" for number in level], "y": [f"c{number % classes}" for number in level]}
    )
    assert (treegui.train(frame, "y", max_leaves=classes).predict(frame) == frame.y).mean() > 0.9


def test_noise_in_many_categories_and_classes_gives_no_tree():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"code": random.choice(list("abcdefghijklmnopqrst"), 600), "y": random.integers(8, size=600)})
    assert treegui.train(frame, "y").n_leaves <= 3


def test_dates_and_numbers_that_pandas_left_as_words_are_used():
    steps = np.arange(120)
    days = (pd.Timestamp("2024-01-01") + pd.to_timedelta(steps, "D")).strftime("%d/%m/%Y")
    for words in (days, ["?", *(steps[1:] / 4)]):
        frame = pd.DataFrame({"x": words, "name": [f"person {step}" for step in steps], "y": steps >= 60})
        model = treegui.train(frame, "y", **FULL)
        assert (model.n_leaves, model.predict(frame).tolist()) == (2, frame.y.tolist())
        assert model.predict(frame[60:61]).tolist() == [True]  # Alone, 01/03/2024 could be either.
        assert "Left out: name (identifier)." in " ".join(model.notes) and frame.x.dtype.kind == "O"


def test_true_and_false_score_as_one_and_zero():
    model = treegui.train(pd.DataFrame({"x": [0, 1] * 5, "y": ["a", "b"] * 5}), "y", **FULL)
    assert model.predict(pd.DataFrame({"x": [False, True]})).tolist() == ["a", "b"]


def test_a_stray_y_does_not_become_the_outcome():
    frame = pd.DataFrame({"x": np.arange(21) / 2, "won": ["Y", *["Yes", "No"] * 10]})
    target = grow(frame, "won").model.target
    assert target.classes[target.outcome] == "Yes"

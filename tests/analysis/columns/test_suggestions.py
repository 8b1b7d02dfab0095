"""Suggestions find what a tree cannot say in a few splits, and nothing in noise."""

import shlex

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.support import analyse, noise, yes_or_no
from treegui.cli import main


def shops(seed=0, size=500):
    random = np.random.default_rng(seed)
    frame = noise(random, size).assign(rival=random.normal(120, 15, size))
    frame["price"] = frame.rival + random.normal(0, 15, size)
    return frame.assign(sales=frame.rival - frame.price + random.normal(0, 3, size))


def test_a_pair_leads_whose_formula_makes_the_tree_better(tmp_path, capsys):
    best = treegui.suggest_columns(shops(), "sales").iloc[0]
    assert "[price]" in best.formula and "[rival]" in best.formula
    models = [treegui.train(shops(), "sales", derive=derive) for derive in (None, {best["name"]: best.formula})]
    without, with_it = (model.evaluate(shops(seed=1)).scores["r2"] for model in models)
    assert with_it - without == pytest.approx(best.gain, abs=0.06) and best.gain > 0.05
    assert treegui.suggest_columns(shops(), "sales", derive={"mine": best.formula}).empty

    shops().to_csv(tmp_path / "shops.csv", index=False)
    question = [str(tmp_path / "shops.csv"), "--target", "sales"]
    assert main(["suggest", *question]) == 0
    flag = capsys.readouterr().out.splitlines()[1].partition(" with ")[2]
    assert main(["train", *question, *shlex.split(flag)]) == 0
    assert best.formula in capsys.readouterr().out


def test_a_poor_copy_of_a_better_formula_is_not_offered():
    frame = shops(size=1500)
    frame["old rival"] = frame.rival + np.random.default_rng(1).normal(0, 3, len(frame))
    (formula,) = treegui.suggest_columns(frame, "sales").formula
    assert "[price]" in formula and "[rival]" in formula


def test_dates_that_say_nothing_alone_are_paired():
    random = np.random.default_rng(0)
    ordered = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 1500, 600), "D")
    wait = random.integers(0, 20, 600)
    frame = noise(random, 600).assign(ordered=ordered, shipped=ordered + pd.to_timedelta(wait, "D"))
    found = treegui.suggest_columns(frame.assign(returned=yes_or_no(wait + random.normal(0, 3, 600) > 12)), "returned")
    assert found.formula.tolist() == ["DAYS([shipped], [ordered])"]


@pytest.mark.parametrize("seed", range(3))
def test_noise_gets_none(seed):
    random = np.random.default_rng(seed)
    frame = noise(random, 400).assign(y=random.normal(size=400))
    assert treegui.suggest_columns(frame, "y").empty
    steps = frame.assign(y=frame.y + 2 * (frame.age > 40) + 2 * (frame["gauge 0"] > 0))
    assert treegui.suggest_columns(steps, "y").empty


def test_held_out_rows_have_no_say():
    frame = shops()
    changed = frame.copy()
    changed.loc[analyse(frame, "sales", max_depth=0).setup.held_out, "sales"] = 1e6
    pd.testing.assert_frame_equal(treegui.suggest_columns(changed, "sales"), treegui.suggest_columns(frame, "sales"))

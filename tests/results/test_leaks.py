"""A column that gives the target away is named, and a strong honest one is not."""

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.support import noise, yes_or_no


def cautions_about(name, frame):
    return [caution for caution in treegui.train(frame, "y").cautions if name in caution]


@pytest.mark.parametrize(("size", "rate"), [(400, 0.3), (1500, 0.75), (30_000, 0.01)])
@pytest.mark.parametrize("empty", [None, "none", 0])
def test_a_column_that_is_filled_in_for_one_class_alone(size, rate, empty):
    random = np.random.default_rng(0)
    left = random.random(size) < rate
    values = random.integers(10, 500, size) if empty == 0 else random.choice(["price", "moved"], size)
    later = pd.Series(values).where(left & (random.random(size) < 0.6), empty)
    assert cautions_about("later", noise(random, size).assign(later=later, y=yes_or_no(left)))


def test_a_column_that_is_filled_in_where_an_amount_is_not_zero():
    random = np.random.default_rng(0)
    claim = (random.random(1000) < 0.2) * random.lognormal(7, 1, 1000)
    frame = noise(random, 1000).assign(cause=np.where((claim > 0) & (random.random(1000) < 0.7), "fire", None), y=claim)
    assert cautions_about("cause", frame)


@pytest.mark.parametrize("seed", range(3))
def test_a_skewed_copy(seed):
    random = np.random.default_rng(seed)
    frame = noise(random, 800).assign(y=random.lognormal(5, 2, 800).round(2))
    assert cautions_about("tax", frame.assign(tax=(0.2 * frame.y).round(2)))


@pytest.mark.parametrize("formula", ["goods + postage + fees", "goods - postage - fees", "goods * postage * fees"])
def test_parts_that_make_up_the_target(formula):
    random = np.random.default_rng(0)
    frame = noise(random, 600).assign(
        **{name: random.lognormal(3, 0.6, 600).round(2) for name in ("goods", "postage", "fees")}
    )
    frame["y"] = (frame.eval(formula) * np.where(random.random(600) < 0.02, 0.9, 1)).round(2)
    (caution,) = cautions_about("can be worked out", frame)
    assert all(name in caution for name in ("goods", "postage", "fees")) and "noise" not in caution


def test_strong_honest_columns_are_not_named():
    random = np.random.default_rng(0)
    frame = noise(random, 1000).assign(calls=random.poisson(0.5, 1000), size=random.normal(size=1000))
    amount = frame.calls + frame["size"] + random.normal(0, 0.4, 1000)
    assert not treegui.train(frame.assign(y=amount), "y").cautions
    assert not treegui.train(frame.assign(y=yes_or_no(amount > 1)), "y").cautions


@pytest.mark.parametrize("code", [99, -9, 9, 88])
def test_a_code_for_no_answer_in_the_target_is_left_out_and_named(code):
    random = np.random.default_rng(0)
    frame = noise(random, 800).assign(x=random.normal(size=800))
    frame["y"] = np.clip((3 + frame.x).round(), 1, 5).mask(random.random(800) < 0.05, code)
    model = treegui.train(frame, "y")
    assert model.predict(frame).between(1, 5).all() and f"{code}." in " ".join(model.notes).replace("−", "-")


def test_a_few_blanks_hide_no_leak():
    random = np.random.default_rng(0)
    lost, is_blank = random.random(1000) < 0.25, random.random(1000) < 0.08
    recovered = pd.Series(lost * (random.random(1000) < 0.7) * random.integers(10, 500, 1000)).mask(is_blank)
    assert cautions_about("recovered", noise(random, 1000).assign(recovered=recovered, y=yes_or_no(lost)))
    frame = noise(random, 1000).assign(y=random.lognormal(5, 1.5, 1000))
    assert cautions_about("tax", frame.assign(tax=(0.2 * frame.y).mask(is_blank)))


def test_one_status_that_only_leavers_have():
    random = np.random.default_rng(0)
    left = random.random(1000) < 0.3
    status = np.where(left & (random.random(1000) < 0.5), "closed", random.choice(["new", "active", "late"], 1000))
    assert cautions_about("status", noise(random, 1000).assign(status=status, y=yes_or_no(left)))

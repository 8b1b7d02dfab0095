"""Dates bring their month and weekday, and a tree that splits on a date itself is tested on the latest rows."""

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.support import analyse, assert_exports_agree, columns_used, conditions
from treegui.cli import main
from treegui.model.words.card_words import card_words
from treegui.present.cautions import cautions
from treegui.present.spelling import decimal_text
from treegui.results.validation import Basis, bases_for


def sales(effect, start="2021-01-01", end="2023-12-31", seed=0):
    days = pd.date_range(start, end)
    return pd.DataFrame(
        {"Order date": days, "sales": np.random.default_rng(seed).normal(size=len(days)) + effect(days)}
    )


@pytest.mark.filterwarnings("error::treegui.TreeguiWarning")
@pytest.mark.parametrize(
    ("effect", "words"),
    [
        (lambda days: 10 * (days.month >= 11), "Order date is in Nov or Dec"),
        (lambda days: 10 * (days.day_of_week >= 5), "Order date is on Sat or Sun"),
        (lambda days: 10 * (days.day_of_week >= 5), "Order date is on Mon to Fri"),
        (lambda days: 10 * days.month.isin([11, 12, 1, 2]), "Order date is in Nov to Feb"),
        (lambda days: 10 * days.month.isin([3, 4, 12]), "Order date is in Mar, Apr or Dec"),
    ],
)
def test_a_season_carries_over_to_the_next_year(effect, words, tmp_path):
    analysis = analyse(sales(effect), "sales")
    assert words in conditions(analysis) and analysis.model.n_leaves == 2
    assert words in [card_words(analysis.model, node).condition for node in (1, 2)]
    assert cautions(analysis) == []

    model, later = treegui.Model(analysis.model), sales(effect, "2024-01-01", "2024-12-31", seed=1)
    assert model.evaluate(later).scores["r2"] > 0.9
    assert_exports_agree(model, later, tmp_path)


def test_the_calendar_of_an_idle_date_is_not_split_on():
    for seed in range(5):
        frame = sales(lambda days: 0, seed=seed).assign(price=lambda rows: np.arange(len(rows)) * 7919 % 100)
        frame["sales"] += 3 * (frame.price > 50)
        assert columns_used(analyse(frame, "sales")) == {"price"}


@pytest.mark.parametrize(
    ("days", "options", "parts"),
    [
        (pd.date_range("2021-01-01", periods=400), {}, ["Month of day", "Weekday of day"]),
        (pd.date_range("2021-01-01", periods=200), {}, ["Weekday of day"]),
        (pd.date_range("2021-01-01", periods=60, freq="MS"), {}, ["Month of day"]),
        (pd.date_range("2021-01-01", periods=60, freq="W"), {}, ["Month of day"]),
        (pd.date_range("2021-01-01", periods=400), {"monotonic": {"day": 1}}, []),
        (pd.date_range("2021-01-01", periods=400), {"ignore": "day"}, []),
        (pd.date_range("2021-01-01", periods=400), {"plain_dates": True}, []),
    ],
)
def test_only_parts_that_recur_are_added(days, options, parts):
    frame = pd.DataFrame({"day": days, "x": np.arange(len(days)) % 3, "y": np.sin(np.arange(len(days)))})
    features = analyse(frame, "y", algorithm="cart", max_depth=1, holdout=0, **options).problem.features
    assert [feature.name for feature in features if feature.derivation] == parts


def test_a_trend_is_scored_on_the_latest_rows(tmp_path, capsys):
    frame = sales(lambda days: np.arange(len(days)) / 70)
    analysis = analyse(frame, "sales")
    (caution,) = cautions(analysis)
    assert analysis.held_scores[0].r2.value > 0.9 and Basis.LATEST in bases_for(analysis)

    by_date = treegui.train(frame, "sales", **caution.remedy.applied_to(analysis.options).given())
    latest_r2 = by_date.evaluate(frame.tail(274)).scores["r2"]
    assert latest_r2 < 0 and "latest 274" in caution.text and decimal_text(latest_r2) in caution.text
    assert not any("itself" in text for text in by_date.cautions)

    frame.to_csv(tmp_path / "sales.csv", index=False)
    assert main(["train", str(tmp_path / "sales.csv"), "--target", "sales"]) == 0
    printed = capsys.readouterr().out
    assert "On the latest 274 rows by Order date" in printed and '--holdout-by "Order date"' in printed

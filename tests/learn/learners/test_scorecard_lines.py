"""A scorecard's slopes, nested lines, amounts and lender's options, on tables whose truth is known."""

import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.support import analyse, assert_exports_agree, yes_or_no
from treegui import TreeguiError
from treegui.base.progress import Progress
from treegui.learn.learners.learner import Task
from treegui.learn.learners.scorecard import fitting, learner
from treegui.model.lines import Branch, Line, Slope
from treegui.model.tree import Split

CARD = {"algorithm": "scorecard", "holdout": 0}


def normals(seed, size, width=4):
    random = np.random.default_rng(seed)
    return random, pd.DataFrame(random.normal(size=(size, width)).round(3)).add_prefix("x")


def drawn(random, log_odds):
    return yes_or_no(random.random(len(log_odds)) < 1 / (1 + np.exp(-log_odds)))


def rising(seed, size=2000):
    random, frame = normals(seed, size)
    return frame.assign(y=drawn(random, -1.5 + frame @ np.array([0.8, 0.6, 0.4, 0.3])))


@pytest.mark.parametrize(
    ("value", "points"), [(10, 0), (18, 0), (19, 2), (23, 12), (33, 35), (40, 51), (99, 51), (np.nan, 28)]
)
@pytest.mark.parametrize("sign", [1, -1])
def test_a_slope_rounds_as_a_person_does(value, points, sign):
    """At 23 it gives 11.5, and at 33, 34.5."""
    line = Line(slope=Slope(0, 18, 40, blank_as=30), points=(2.3 * sign,))
    assert line.points_of([np.array([value], float)], 1, decimals=0).item() == points * sign


def test_a_tariff_by_the_unit_is_found_exactly(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"seats": random.integers(1, 60, 400), "km": random.integers(0, 900, 400)})
    frame["fee"] = 49 + 12.35 * frame.seats + 0.42 * frame.km
    card = treegui.train(frame, "fee", **CARD)
    assert card.n_splits == 2
    np.testing.assert_allclose(card.predict(frame), frame.fee, rtol=1e-12)
    assert_exports_agree(card, frame, tmp_path)


@pytest.mark.parametrize("seed", range(3))
def test_a_truth_that_only_rises_gets_slopes_that_never_fall(seed):
    model = analyse(rising(seed), "y", **CARD).model
    assert sum(line.slope is not None for line in model.lines) >= 3 and len(model.lines) <= 8
    assert all(line.points[0] > 0 and not line.within for line in model.lines)


@pytest.mark.parametrize("seed", range(4))
def test_the_slopes_of_one_column_do_not_overlap(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"years": random.exponential(7, 5000).round()})
    frame["y"] = np.sqrt(frame.years.clip(upper=10)) + random.normal(0, 0.2, 5000)
    slopes = [line.slope for line in analyse(frame, "y", **CARD).model.lines if line.slope]
    assert len(slopes) > 1 and all(lower.high <= higher.low for lower, higher in pairwise(slopes))


def test_a_real_turn_is_kept():
    random, frame = normals(0, 2000)
    card = treegui.train(frame.assign(y=drawn(random, frame.x0**2 - 1)), "y", **CARD)
    low, middle, high = card.predict_proba(frame[:3].assign(x0=[-2, 0, 2]))["yes"]
    assert middle < 0.35 and min(low, high) > 0.85


def test_a_slope_that_holds_for_some_rows_alone_stands_inside_their_condition():
    random, frame = normals(0, 2000)
    frame["arm"] = random.choice(["t", "c"], 2000)
    model = analyse(frame.assign(y=drawn(random, 1.5 * frame.x0 * (frame.arm == "t"))), "y", **CARD).model
    assert any(
        line.slope and [model.features[at].name for at in line.features] == ["arm", "x0"] for line in model.lines
    )


@pytest.mark.parametrize("seed", range(4))
def test_classes_that_lie_far_apart_keep_each_column_that_parts_them(seed):
    """Their large effects tempt the search to take one line twice."""
    random, frame = normals(seed, 240, width=3)
    labels = random.integers(4, size=240)
    frame = (frame + 5 * np.eye(4)[labels, :3]).assign(y=np.array(list("abcd"))[labels])
    model = analyse(frame, "y", **CARD).model
    assert set(model.lines_by_feature) == {0, 1, 2}
    assert len({tuple(line.splits) for line in model.lines}) == len(model.lines)


def test_a_slope_does_not_run_out_to_a_stray_value():
    frame = rising(0)
    frame.loc[0, "x0"] = 500
    assert max(line.slope.high for line in analyse(frame, "y", **CARD).model.lines if line.slope) < 5


def test_skewed_amounts_beat_their_average_and_keep_their_sign():
    for seed in range(5):
        (random, frame), (_, new) = normals(seed, 500), normals(100 + seed, 3000)
        frame["y"] = random.lognormal(7 + 0.6 * frame.x0 + 0.4 * frame.x1, 1.3).round()
        truth = np.exp(7 + 0.6 * new.x0 + 0.4 * new.x1 + 1.3**2 / 2)
        predicted = treegui.train(frame, "y", **CARD).predict(new)
        assert predicted.min() > 0 and ((predicted - truth) ** 2).mean() < truth.var()


def test_a_few_large_claims_make_no_scorecard_much_worse_than_the_average():
    skills = []
    for seed in range(24):
        random, frame = normals(seed, 500)
        chances = 1 / (1 + np.exp(2.2 - 0.8 * frame.x0))
        claims = (random.random(500) < chances) * random.lognormal(7, 1.5, 500).round()
        truth, card = chances * np.exp(7 + 1.5**2 / 2), treegui.train(frame.assign(y=claims), "y", **CARD)
        skills.append(1 - ((card.predict(frame) - truth) ** 2).sum() / ((claims.mean() - truth) ** 2).sum())
    assert min(skills) > -0.1 and np.mean(skills) > 0.05


def test_no_two_lines_differ_in_just_one_large_amount():
    random, frame = normals(0, 1500)
    frame["y"] = 5 * (frame.x0 > 0) + random.normal(size=1500)
    row = frame.x0.idxmax()
    frame["twin"] = (frame.x0 > 0) & (frame.index != row)
    frame["half"] = frame.x0 > 0
    frame.loc[row, "y"] = 900
    card = treegui.train(frame.drop(columns="x0"), "y", **CARD)
    assert card.predict(frame)[row] < 10


def test_a_classic_card_has_wide_bands_whose_points_go_with_their_rates():
    frame = rising(0).assign(twin=lambda frame: frame.x0 + frame.x1)
    analysis = analyse(frame, "y", classic=True, **CARD)
    model, problem = analysis.model, analysis.problem
    assert all(len(line.splits) == 1 and line.slope is None and line.points[0] > 0 for line in model.lines)
    for points in model.feature_points(problem.columns, problem.rows).values():
        assert np.unique(points, return_counts=True)[1].min() >= 100


def test_a_scale_of_points_is_the_lenders(tmp_path):
    frame = rising(0)
    analysis = analyse(frame, "y", points_scale="600, 50, 20", **CARD)
    found = analysis.model.results(analysis.problem.columns, len(frame))
    good, bad = found.values.T
    np.testing.assert_allclose(found.totals[:, 0], 487.123 + 28.8539 * np.log(good / bad), atol=1e-3)
    np.testing.assert_allclose(bad, treegui.train(frame, "y", **CARD).predict_proba(frame)["yes"], atol=0.04)


@pytest.mark.parametrize(
    ("target", "scale", "complaint"),
    [("y", (600, 50), "three numbers"), ("y", (600, 0, 20), "odds from"), ("x0", (600, 50, 20), "two classes")],
)
def test_an_unsound_scale_is_refused(target, scale, complaint):
    with pytest.raises(TreeguiError, match=complaint):
        treegui.train(rising(0, 200), target, points_scale=scale, **CARD)


def test_weighting_a_class_moves_the_start_alone():
    analysis = analyse(rising(0), "y", **CARD)
    plain, problem = analysis.model, analysis.problem
    problem = replace(problem, weights=np.where(problem.strata == plain.target.outcome, 1.0, 8.0))
    weighted = fitting.refitted(plain, plain.lines, problem).pruned()
    assert {line.points for line in weighted.lines} == {line.points for line in plain.lines}
    assert weighted.base[0] - plain.base[0] == pytest.approx(-60, abs=3)


def test_a_line_by_hand_that_goes_against_a_direction_gets_no_points():
    analysis = analyse(rising(0), "y", monotonic={"x0": -1}, **CARD)
    lines = [Line(slope=Slope(0, -2, 2)), Line(slope=Slope(1, -2, 2))]
    against, free = sorted(
        fitting.refitted(analysis.model, lines, analysis.problem).pruned().lines, key=lambda one: one.feature
    )
    assert against.points == (0,) and free.points[0] > 10


def test_the_search_keeps_the_users_lines_and_leaves_out_those_removed():
    analysis = analyse(rising(0), "y", **CARD)
    own = [Line((Branch(Split(1, (0.25,)), 1),), is_edited=True), Line(slope=Slope(0, -2, 2), is_removed=True)]
    lines = learner.around(own, Task(analysis.problem, analysis.options, Progress())).pruned().lines
    assert [line.splits[0].keys for line in lines if line.is_edited] == [(0.25,)]
    assert {line.slope is None for line in lines if line.feature == 0} == {True}


@pytest.mark.parametrize("flaw", [{"path": []}, {"points": [1, 2]}, {"slope": {"per": 0, "blank_as": 1}}])
def test_a_damaged_line_is_refused(flaw, tmp_path):
    treegui.train(rising(0, 400), "y", **CARD).save(path := tmp_path / "card.json")
    document = json.loads(path.read_bytes())
    document["lines"][0] |= flaw
    path.write_text(json.dumps(document))
    with pytest.raises(TreeguiError, match="damaged"):
        treegui.load(path)

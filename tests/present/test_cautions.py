"""A caution comes where it is due, names the cause, and offers the remedy."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import treegui
from tests.support import analyse, case, noise, yes_or_no
from treegui.analysis.editing import edits
from treegui.analysis.training import trained
from treegui.base.progress import Progress
from treegui.cli import main
from treegui.present.cautions import cautions
from treegui.results import validation
from treegui.table.choices import ReadChoices


def test_an_outlying_target_is_named_and_one_step_leaves_it_out(customers):
    frame = customers.assign(value=customers.value.mask(customers.index == 41, 9999))
    analysis = analyse(frame, "value", holdout=0)
    (caution,) = cautions(analysis)
    assert caution.text.startswith("Row 42 has a value of 9999")
    mended = trained(analysis, ["value"], caution.remedy.applied_to(analysis.options), Progress())
    assert (cautions(mended), mended.problem.n_rows) == ([], 599) and mended.model.n_leaves > 4


@pytest.mark.parametrize("rate", [0.08, 0.3])
def test_a_column_that_nearly_gives_the_target_away_is_named(rate):
    random = np.random.default_rng(0)
    left = random.random(1000) < rate
    cancelled = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(300, size=1000), "D")
    frame = noise(random, 1000).assign(
        cancelled=cancelled.where(left ^ (random.random(1000) < 0.02)), y=yes_or_no(left)
    )
    assert treegui.train(frame, "y").cautions[0].startswith("cancelled alone gives y away")


@pytest.mark.parametrize("algorithm", ["guided", "scorecard"])
@pytest.mark.parametrize("seed", range(4))
def test_a_date_that_is_filled_in_afterwards_is_a_leak_and_no_timeline(algorithm, seed):
    random = np.random.default_rng(seed)
    left = random.random(1500) < 0.25
    closed = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(300, size=1500), "D")
    frame = pd.DataFrame({"closed": closed.where(left ^ (random.random(1500) < 0.02)), "y": yes_or_no(left)})
    (caution,) = treegui.train(frame, "y", algorithm=algorithm).cautions
    assert caution.startswith("closed alone gives y away")


@pytest.mark.parametrize("size", [24, 400])
def test_a_scorecard_says_when_nothing_predicts(size):
    random = np.random.default_rng(1)
    frame = noise(random, size).assign(y=random.normal(size=size))
    assert treegui.train(frame, "y", algorithm="scorecard").cautions[0].startswith("Nothing in these columns")
    assert not treegui.train(frame.assign(x=frame.y + random.normal(0, 0.4, size)), "y", algorithm="scorecard").cautions


def test_the_command_line_names_the_flag(tmp_path, capsys):
    case("near_leak.csv").to_csv(tmp_path / "leak.csv", index=False)
    assert main(["train", str(tmp_path / "leak.csv"), "--target", "Churned"]) == 0
    assert 'add --ignore "Cancel reason".' in capsys.readouterr().out


def test_uneven_survey_weights_are_not_taken_for_drift(customers):
    for seed in range(10):
        frame = customers.assign(w=np.random.default_rng(seed).lognormal(0, 1.3, 600))
        found = cautions(analyse(frame, "churn", algorithm="cart", weights="w", seed=seed, min_leaf=20))
        assert not [caution for caution in found if "in training but" in caution.text]


def test_another_file_is_filtered_and_weighted_alike(customers, tmp_path):
    frame = customers.assign(w=np.random.default_rng(0).lognormal(0, 1, 600))
    analysis = analyse(frame, "churn", algorithm="cart", weights="w", where="calls > 0", holdout=0)
    frame.to_csv(tmp_path / "next.csv", index=False)
    tested = validation.on_file(analysis, tmp_path / "next.csv", ReadChoices(), Progress())
    assert tested.n_rows == (frame.calls > 0).sum()
    assert tested.scores[0].accuracy.low == approx(analysis.training_scores[0].accuracy.low)


def test_held_out_rows_that_were_watched_stay_so_through_retraining(customers):
    edited = edits.collapsed(analyse(customers, "churn", algorithm="cart"), 1)
    assert trained(edited, ["churn"], edited.options.changed(max_depth=3), Progress()).optimistic

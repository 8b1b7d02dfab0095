"""Scores that can be trusted."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics

import treegui
from tests.support import analyse, grow
from treegui.analysis import deciding
from treegui.analysis.binding import refitted
from treegui.analysis.editing import edits
from treegui.analysis.editing.candidates import NodeRows
from treegui.base.progress import Progress
from treegui.learn.importance import importance
from treegui.learn.learners.registry import learn
from treegui.learn.options import Options
from treegui.learn.prepare.setup import set_up
from treegui.metrics.sample import Sample
from treegui.metrics.scores import ClassScores, NumberScores, wilson
from treegui.model.stored.json_form import to_json
from treegui.present.cautions import cautions
from treegui.present.quality import rows_tested
from treegui.results import validation
from treegui.table.choices import ReadChoices
from treegui.table.read import Table


@settings(max_examples=20)
@given(st.integers(0, 2**32 - 1))
def test_metrics_match_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth, weights = np.arange(80) % 3, random.uniform(0.1, 2, 80)
    chances = random.dirichlet([1, 1, 1], 10)[random.integers(10, size=80)]
    predicted, weighted = chances.argmax(axis=1), {"sample_weight": weights}
    scores = ClassScores(truth, predicted, chances, Sample(weights), 1, 0)
    assert scores.confusion == approx(metrics.confusion_matrix(truth, predicted, **weighted))
    assert scores.accuracy.value == approx(metrics.accuracy_score(truth, predicted, **weighted))
    for ours, theirs in ((scores.precision, metrics.precision_score), (scores.recall, metrics.recall_score)):
        expected = theirs(truth, predicted, average=None, zero_division=np.nan, **weighted)
        assert [ours(label).value for label in range(3)] == approx(expected, nan_ok=True)
    assert scores.auc.value == approx(metrics.roc_auc_score(truth == 1, chances[:, 1], **weighted))
    assert np.array(scores.roc) == approx(
        np.array(metrics.roc_curve(truth == 1, chances[:, 1], drop_intermediate=False, **weighted)[:2])
    )
    assert scores.skill == approx(
        metrics.r2_score(np.eye(3)[truth], chances, multioutput="variance_weighted", **weighted)
    )

    actual, guessed = random.normal(size=(2, 80))
    numbers = NumberScores(actual, guessed, Sample(weights), 0, 0)
    assert numbers.r2.value == approx(metrics.r2_score(actual, guessed, **weighted))
    assert numbers.rmse.value == approx(metrics.root_mean_squared_error(actual, guessed, **weighted))
    assert numbers.mae.value == approx(metrics.mean_absolute_error(actual, guessed, **weighted))


def test_intervals():
    assert (wilson(0.8, 100).low, wilson(0.8, 100).high) == approx((0.7112, 0.8666), abs=1e-4)
    random, covered = np.random.default_rng(0), 0
    for _ in range(300):
        signal, noise = random.normal(size=(2, 300))
        r2 = NumberScores(signal + noise, signal, Sample(np.ones(300)), 0, 0).r2
        covered += r2.low < 0.5 < r2.high
    assert 270 <= covered <= 297


@pytest.mark.parametrize(
    "options",
    [{}, {"algorithm": "cart", "rotate": True, "balance": True}, {"algorithm": "c45"},
     {"algorithm": "forest", "trees": 5}, {"algorithm": "boosting", "trees": 20}],
)  # fmt: skip
def test_held_out_rows_reach_nothing(customers, options):
    """They are replaced by rubbish, in every column and the target, and the model is the same to the last digit."""
    held, spoilt = grow(customers, "churn", holdout=0.25).setup.held_out, customers.copy()
    spoilt.loc[held, ["age", "calls", "spend", "value"]] = [np.nan, -7, 1e6, 0.5]
    spoilt.loc[held, ["plan", "customer_id", "churn"]] = ["unheard of", "C00001", "yes"]
    chosen = Options(**options)
    first, other = (
        to_json(
            learn(
                set_up(Table(frame), ["churn"], chosen, Progress(), np.bincount(held, minlength=600)).problem,
                chosen,
                Progress(),
            ).pruned()
        )
        for frame in (customers, spoilt)
    )
    assert first == other


def test_a_quarter_is_held_out_from_200_rows_in_proportion(customers):
    assert len(analyse(customers[:199], "churn", algorithm="cart").setup.held_out) == 0
    held = analyse(customers, "churn", algorithm="cart").setup.held_out
    assert len(held) == 150
    assert (customers.churn[held] == "yes").mean() == approx((customers.churn == "yes").mean(), abs=0.005)


def test_holding_out_by_group_and_by_date(customers):
    frame = customers.assign(household=customers.index // 6)
    analysis = analyse(frame, "churn", algorithm="cart", holdout_by="household")
    assert not set(frame.household[analysis.setup.held_out]) & set(frame.household[analysis.problem.rows])
    for fold in analysis.problem.folds(5, 0):
        rows = analysis.problem.rows
        assert not set(frame.household[rows[fold.learnt]]) & set(frame.household[rows[fold.tested]])
    analysis = analyse(frame, "churn", algorithm="cart", holdout_by="joined")
    assert frame.joined[analysis.setup.held_out].min() > frame.joined[analysis.problem.rows].max()


def test_cross_validation_sees_through_a_tree_that_learnt_noise():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 4)), columns=list("abcy"))
    analysis = grow(frame, "y")
    assert analysis.training_scores[0].skill == approx(1)
    assert validation.cross_validated(analysis, Progress()).scores[0].skill < 0


def test_edits_mark_the_held_out_score_and_refitting_uses_all_rows(customers):
    analysis = analyse(customers, "churn", algorithm="cart")
    assert validation.on_held_out(analysis).optimism is None
    assert "possibly optimistic" in rows_tested(validation.on_held_out(edits.collapsed(analysis, 1)))
    whole = refitted(analysis)
    assert (whole.model.tree["rows"][0], whole.held_scores) == (600, [])
    assert whole.model.tree.keys.tolist() == analysis.model.tree.keys.tolist()


def test_a_second_file(customers, tmp_path):
    analysis = analyse(customers, "churn", algorithm="cart")
    customers.loc[analysis.setup.held_out].rename(columns=str.upper).to_csv(tmp_path / "next.csv", index=False)
    tested = validation.on_file(analysis, tmp_path / "next.csv", ReadChoices(), Progress())
    assert rows_tested(tested) == "150 rows of next.csv"
    assert tested.scores[0].accuracy == analysis.held_scores[0].accuracy


def test_the_cut_off_is_saved_with_the_model(customers, tmp_path):
    treegui.Model(deciding.with_rule(grow(customers, "churn", max_depth=2), cutoff=0.15).model).save(
        tmp_path / "m.json"
    )
    model = treegui.load(tmp_path / "m.json")
    assert ((model.predict(customers) == "yes") == (model.predict_proba(customers)["yes"] >= 0.15)).all()


def test_importance_follows_pruning(customers):
    analysis = grow(customers, "churn")
    assert importance(analysis.model).all()
    stump = edits.collapsed(edits.collapsed(analysis, 1), 2).model
    assert importance(stump)[stump.tree["feature"][0]] == 1


def warned(frame, **options):
    return " ".join(caution.text for caution in cautions(analyse(frame, "churn", algorithm="cart", **options)))


def test_warnings(customers):
    assert warned(customers) == ""
    assert "refund alone gives churn away" in warned(
        customers.assign(refund=(customers.churn == "yes") * customers.spend)
    )
    assert "accuracy means little" in warned(customers.assign(churn=customers.index % 50 == 0))
    changed = customers.assign(churn=customers.churn.mask(customers.joined > "2023-06-01", "no"))
    assert "in training but" in warned(changed, holdout_by="joined", ignore=["joined"])


def test_stability_tells_a_firm_split_from_chance(customers):
    firm = NodeRows(grow(customers, "value", max_depth=1), 0).stability(Progress())
    assert (firm[0].feature, firm[0].wins) == (2, 1.0)
    assert 50 < firm[0].low < firm[0].high < 110
    noise = customers.assign(value=np.random.default_rng(0).normal(size=600))
    assert NodeRows(grow(noise, "value", max_depth=1), 0).stability(Progress())[0].wins < 0.8

"""Which rows, which columns, and what kind of target."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import treegui
from tests.support import analyse, case, noise, yes_or_no
from treegui.base.progress import Progress
from treegui.learn.options import Options
from treegui.learn.prepare.setup import set_up
from treegui.present import summaries
from treegui.results import validation
from treegui.table.read import Table

RANDOM = np.random.default_rng(0)


def setup_of(frame, target, **options):
    return set_up(Table(frame), [target], Options(**options), Progress())


def test_a_repeating_identifier_is_left_out_and_keeps_its_rows_together():
    frame = case("numeric_id.csv").assign(zip=RANDOM.choice([2134, 10001, 94110], 300))
    setup = setup_of(frame, "Quantity")
    assert [(feature.name, feature.kind) for feature in setup.problem.features] == [
        ("Price", "number"),
        ("zip", "category"),
    ]
    assert not set(frame.CustomerID[setup.held_out]) & set(frame.CustomerID[setup.problem.rows])
    assert "Rows with the same CustomerID are tested together." in summaries.rows_account(setup)


@pytest.mark.parametrize("algorithm", ["guided", "cart"])
def test_copies_of_a_record_stay_on_one_side(algorithm):
    random = np.random.default_rng(1)
    records = noise(random, 200).assign(y=yes_or_no(random.random(200) < 0.5))
    frame = pd.concat([records] * 4).reset_index(names="record").assign(id=np.arange(800))
    analysis = analyse(frame.drop(columns="record"), "y", algorithm=algorithm)
    assert not set(frame.record[analysis.setup.held_out]) & set(frame.record[analysis.problem.rows])
    for fold in analysis.problem.folds(5, 0):
        learnt, tested = (set(frame.record[analysis.problem.rows[side]]) for side in (fold.learnt, fold.tested))
        assert not learnt & tested
    accuracy = analysis.held_scores[0].accuracy
    assert accuracy.low < 0.5 < accuracy.high and accuracy.high - accuracy.low > 0.24  # As for 50 rows, not 200.


@pytest.mark.parametrize("flips", [0, 0.2])
def test_rows_that_merely_coincide_are_shared_out(flips):
    random = np.random.default_rng(2)
    frame = pd.DataFrame({"plan": random.choice(list("abcdefg"), 2000), "size": random.integers(6, size=2000)})
    frame["y"] = yes_or_no((frame.plan < "c") ^ (random.random(2000) < flips))
    setup = setup_of(frame, "y")
    assert not setup.has_copies and len(frame.loc[setup.held_out, ["plan", "size"]].drop_duplicates()) == 42


@pytest.fixture
def admissions():
    cells = pd.MultiIndex.from_product([list("ABCD"), ["man", "woman"], ["in", "out"]], names=["dept", "sex", "y"])
    return cells.to_frame(index=False).assign(
        Freq=[300, 100, 60, 10, 200, 150, 20, 15, 90, 210, 150, 350, 10, 200, 15, 280]
    )


@pytest.mark.parametrize("algorithm", ["guided", "cart", "c45"])
def test_counts_give_the_tree_and_scores_of_the_rows_written_out(admissions, algorithm):
    long = admissions.loc[admissions.index.repeat(admissions.Freq)].drop(columns="Freq").reset_index(drop=True)
    counted, written = (
        analyse(admissions, "y", algorithm=algorithm, weights="Freq"),
        analyse(long, "y", algorithm=algorithm),
    )
    assert counted.setup.weights_as == "counts" and counted.model.n_leaves >= 4
    assert treegui.Model(counted.model).to_text() == treegui.Model(written.model).to_text()
    assert counted.held_scores[0].accuracy == written.held_scores[0].accuracy


@pytest.mark.parametrize("algorithm", ["guided", "cart", "forest", "boosting"])
def test_counts_too_large_to_write_out_still_count(admissions, algorithm):
    frame = admissions.assign(Freq=admissions.Freq * 100_000)
    analysis, total = analyse(frame, "y", algorithm=algorithm, weights="Freq"), frame.Freq.sum()
    assert analysis.setup.held.n_rows == approx(total / 4, rel=1e-3)
    rates = frame.Freq / frame.groupby(["dept", "sex"]).Freq.transform("sum")
    assert treegui.Model(analysis.model).predict_proba(frame)["in"][::2].tolist() == approx(
        rates[::2].tolist(), abs=0.01
    )
    accuracy = validation.cross_validated(analysis, Progress()).scores[0].accuracy
    assert 0 < accuracy.high - accuracy.low < 0.001


def test_the_smallest_leaf_is_measured_in_counted_rows(admissions):
    frame = admissions.assign(Freq=admissions.Freq * 1000)
    tree = analyse(frame, "y", algorithm="cart", weights="Freq", min_leaf=100_000, holdout=0).model.tree
    assert tree["rows"][0] == frame.Freq.sum() and tree["rows"].min() >= 100_000 and tree.n_leaves >= 4


def test_whole_numbers_can_be_survey_weights(customers):
    frame = customers.assign(expansion=RANDOM.integers(500, 9000, 600), half=0.5)
    assert setup_of(frame, "churn", weights="expansion").weights_as == "survey"
    assert setup_of(frame, "churn", weights="expansion", weights_as="counts").whole.n_rows == frame.expansion.sum()
    with pytest.raises(treegui.TreeguiError, match="not all whole"):
        setup_of(frame, "churn", weights="half", weights_as="counts")


@pytest.mark.parametrize(
    ("values", "has_classes"),
    [
        (range(10), False),
        (range(1, 11), False),
        (range(1, 6), False),
        ([0, 1], True),
        ([10, 2, 7], True),
        ([1, 2, 3], True),
    ],
)
def test_counts_and_ratings_are_numbers_and_codes_are_classes(values, has_classes):
    frame = pd.DataFrame({"x": np.arange(120) / 7, "y": np.resize(list(values), 120)})
    assert bool(setup_of(frame, "y").problem.targets[0].classes) is has_classes


def test_a_question_mark_does_not_turn_amounts_into_classes():
    frame = pd.DataFrame({"x": np.arange(300) / 7, "y": [str(number // 3) for number in range(299)] + ["?"]})
    assert treegui.train(frame, "y", algorithm="cart").predict(frame).dtype == float


@pytest.mark.parametrize(("common", "rare"), [("yes", "no"), (1, 0), (True, False), ("paid", "default")])
def test_the_outcome_is_the_rare_class_and_no_option_moves_it(common, rare):
    random = np.random.default_rng(0)
    debt = random.random(600)
    frame = pd.DataFrame({"debt": debt, "y": [rare if own > 0.92 else common for own in debt]})
    for options in ({}, {"monotonic": {"debt": 1}}, {"balance": True}, {"where": "debt > 0.88"}):
        model = analyse(frame, "y", **options).model
        assert (model.target.classes[model.target.outcome], model.n_leaves) == (rare, 2)


def test_a_known_target_is_not_guessed_again():
    frame = pd.DataFrame({"x": np.arange(60) % 7, "n": np.arange(60) / 2, "y": ["a", "b"] * 30})
    known = set_up(Table(frame), ["n", "y"], Options(), Progress()).whole.targets
    later = frame.assign(n=np.arange(60) % 2, y=["b"] * 55 + ["new"] * 3 + [None] * 2)
    setup = set_up(Table(later), ["n", "y"], Options(), Progress(), known_targets=known)
    assert setup.whole.targets == known and (setup.whole.truth[1][setup.usable] == 1).all()
    assert (len(setup.usable), setup.omitted.unknown_classes, setup.omitted.blank_targets) == (55, 3, 2)

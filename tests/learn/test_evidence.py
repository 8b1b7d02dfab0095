"""One test of evidence decides what the default tree shows, and its predictions hold on new rows."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import treegui
from tests.support import analyse, columns_used, noise, yes_or_no
from treegui.analysis.editing import edits
from treegui.analysis.editing.candidates import split_significances
from treegui.base.progress import Progress
from treegui.cli import main
from treegui.model.words.card_words import card_words


def logistic(score):
    return 1 / (1 + np.exp(-np.asarray(score)))


def smooth(random, size, start=-1.0):
    """With each row's true chance."""
    frame = pd.DataFrame(random.normal(size=(size, 4)).round(2), columns=list("abcd"))
    chance = logistic(start + 0.8 * frame.a + 0.5 * frame.b)
    return frame.assign(y=yes_or_no(random.random(size) < chance)), chance


@pytest.fixture(scope="module")
def oversampled():
    """Everyone, their chances, and a sample of 300 cases and 300 others."""
    everyone, chance = smooth(np.random.default_rng(0), 20_000, start=-4.4)
    return everyone, chance, everyone.groupby("y").head(300).reset_index(drop=True)


def test_mostly_zero_amounts_are_seldom_split_on_noise():
    split = 0
    for seed in range(15):
        random = np.random.default_rng(seed)
        claims = (random.random(500) < 0.1) * random.lognormal(7, 1.3, 500)
        split += treegui.train(noise(random, 500).assign(y=claims.round()), "y").n_splits > 0
    assert split <= 2


def test_weights_count_within_each_class(oversampled):
    everyone, chance, sample = oversampled
    weight = sample.y.map(everyone.y.value_counts() / sample.y.value_counts())
    analysis = analyse(sample.assign(weight=weight), "y", weights="weight")
    assert split_significances(analysis, Progress())[0].p <= 0.05
    assert treegui.Model(analysis.model).predict_proba(everyone)["yes"].corr(pd.Series(chance), "spearman") > 0.6


@pytest.mark.parametrize("algorithm", ["guided", "scorecard", "cart", "forest", "boosting"])
def test_a_true_share_gives_true_chances(oversampled, algorithm):
    everyone, chance, sample = oversampled
    model = treegui.train(sample, "y", algorithm=algorithm, true_share={"yes": chance.mean()}, holdout=0)
    assert model.predict_proba(everyone)["yes"].mean() == approx(chance.mean(), rel=0.4)


def test_a_true_share_can_be_typed(oversampled, tmp_path, capsys):
    oversampled[2].to_csv(tmp_path / "sample.csv", index=False)
    assert main(["train", str(tmp_path / "sample.csv"), "--target", "y", "--true-share", "Yes=1,5%"]) == 0
    printed = capsys.readouterr().out
    assert "All rows (1.5% yes" in printed and "true shares: Yes=1.5%" in printed


@pytest.mark.parametrize(
    ("shares", "cause"),
    [({"yes": 1.5}, "below 1"), ({"maybe": 0.1}, "maybe"), ({"yes": 0.1, "no": 0.1}, "add up"), ("yes", "yes=1.5%")],
)
def test_a_true_share_that_cannot_be_is_refused(oversampled, shares, cause):
    with pytest.raises(treegui.TreeguiError, match=cause):
        treegui.train(oversampled[2], "y", true_share=shares)


def test_the_best_leaf_holds_on_new_rows_better_than_its_own_rate():
    expected, observed = [], []
    new, chance = smooth(np.random.default_rng(99), 20_000)
    for seed in range(10):
        analysis = analyse(smooth(np.random.default_rng(seed), 700)[0], "y", holdout=0)
        tree, predicted = analysis.model.tree, treegui.Model(analysis.model).predict_proba(new)["yes"]
        best, truth = tree.leaves[tree.value[tree.leaves, 1].argmax()], chance[predicted == predicted.max()].mean()
        expected.append(tree.value[best, 1] - truth)
        observed.append(tree.mean[best, 1] - truth)
    assert abs(np.mean(expected)) < 0.06 < np.mean(observed)


@pytest.mark.parametrize("target", ["churn", "value"])
def test_a_card_shows_its_rows_and_adds_only_an_expectation_that_clearly_differs(customers, target):
    analysis = analyse(customers, target, holdout=0)
    model, tree = analysis.model, analysis.model.tree
    rows = pd.Series(analysis.problem.truth[0]).groupby(analysis.leaves).mean()
    assert tree.mean[rows.index, -1] == approx(rows.to_numpy())
    gaps = np.abs(tree.value[:, -1] - tree.mean[:, -1]) / analysis.problem.truth[0].std()
    assert gaps.max() > 0
    for leaf, mean in rows.items():
        words = card_words(model, leaf)
        assert (f"{mean:.0%}" if target == "churn" else model.target.text(mean)) in words.text
        if not 0.19 < gaps[leaf] < 0.21 and not 0.4 < mean < 0.6:
            assert bool(words.expected) == (gaps[leaf] > 0.2)


def test_a_rule_that_is_exact_for_one_group_stays_exact():
    random = np.random.default_rng(0)
    frame = noise(random, 600).assign(plan=random.choice(["free", "paid"], 600))
    frame["fee"] = np.where(frame.plan == "free", 0, random.normal(20, 8, 600))
    assert set(treegui.train(frame, "fee").predict(frame)[frame.plan == "free"]) == {0}


@pytest.mark.parametrize("algorithm", ["cart", "c45", "chaid"])
def test_textbook_methods_predict_their_rows_rates(customers, algorithm):
    tree = analyse(customers, "churn", algorithm=algorithm).model.tree
    assert len(tree) > 1 and (tree.value == tree.mean).all()


def test_rounding_the_thresholds_keeps_the_expected_rates(customers):
    tree = edits.with_round_thresholds(analyse(customers, "churn"), Progress()).model.tree
    assert np.abs(tree.value - tree.mean).max() > 0.01


@pytest.mark.parametrize("size", [2000, 45_000])
def test_a_crossover_is_found_in_few_rows_and_in_many(size):
    random = np.random.default_rng(size)
    frame = noise(random, size).assign(x=random.normal(size=size))
    frame = frame.assign(arm=random.choice(["new", "old"], size), sex=random.choice(["man", "woman"], size))
    chance = logistic(0.5 * frame.x + np.where((frame.arm == "new") ^ (frame.sex == "man"), 1, -1))
    analysis = analyse(frame.assign(y=yes_or_no(random.random(size) < chance)), "y")
    assert columns_used(analysis) == {"x", "arm", "sex"}
    assert np.corrcoef(treegui.Model(analysis.model).predict_proba(frame)["yes"], chance)[0, 1] > 0.9


def test_a_forest_beats_the_base_rate_on_a_rare_outcome():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(3, size=(12_000, 6)), columns=list("abcdef"))
    frame["y"] = yes_or_no(random.random(12_000) < logistic(-3.5 + 0.6 * frame.a))
    assert treegui.train(frame[:3000], "y", algorithm="forest").evaluate(frame[3000:]).scores["skill"] > 0


@pytest.mark.parametrize("levels", [12, 80])
def test_random_labels_are_not_among_a_forests_drivers(levels):
    random = np.random.default_rng(0)
    frame = smooth(random, 2000)[0].assign(branch=[f"k{number}" for number in random.integers(levels, size=2000)])
    found = treegui.train(frame, "y", algorithm="forest").drivers(frame).set_index("column").importance
    assert found["branch"] < found["b"] / 2


@pytest.mark.parametrize("algorithm", ["cart", "c45", "forest"])
def test_other_methods_still_rank_the_rows_under_a_true_share(oversampled, algorithm):
    everyone, chance, sample = oversampled
    model = treegui.train(sample, "y", algorithm=algorithm, true_share={"yes": chance.mean()})
    assert model.predict_proba(everyone)["yes"].corr(pd.Series(chance), "spearman") > 0.5


def test_a_difference_in_the_size_of_claims_is_found_among_zeros():
    for seed in range(4):
        random = np.random.default_rng(seed)
        frame = noise(random, 2000).assign(x=random.normal(size=2000))
        frame["y"] = (random.random(2000) < 0.25) * random.lognormal(np.where(frame.x > 0, 8.5, 7), 0.6)
        assert "x" in columns_used(analyse(frame, "y"))


def test_noise_is_seldom_split_on_where_weights_follow_a_column():
    split = 0
    for seed in range(12):
        random = np.random.default_rng(seed)
        frame = noise(random, 1000).assign(x=random.normal(size=1000), y=yes_or_no(random.random(1000) < 0.2))
        split += treegui.train(frame.assign(w=np.where(frame.x > 1, 20.5, 1.1)), "y", weights="w").n_splits > 0
    assert split <= 2


def test_noise_is_seldom_split_on_where_some_people_have_many_rows():
    split = 0
    for seed in range(12):
        random = np.random.default_rng(seed)
        people = noise(random, 300).assign(customer=range(300), y=yes_or_no(random.random(300) < 0.5))
        split += treegui.train(people.loc[people.index.repeat(np.minimum(random.zipf(1.8, 300), 80))], "y").n_splits > 0
    assert split <= 2


def test_a_forest_ranks_a_real_flag_above_amounts_that_are_noise():
    random = np.random.default_rng(0)
    frame = noise(random, 1200).assign(flag=random.random(1200) < 0.3)
    frame["y"] = yes_or_no(random.random(1200) < np.where(frame.flag, 0.3, 0.1))
    found = treegui.train(frame, "y", algorithm="forest", min_split=2).drivers(frame).set_index("column").importance
    assert found.idxmax() == "flag"

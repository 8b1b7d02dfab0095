"""A lender's conventions: KS, Gini, weight of evidence, information value and grades."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import ks_2samp, mannwhitneyu

import treegui
from tests.support import FULL
from treegui.learn.learners.scorecard.grades import grades
from treegui.learn.problem import Problem
from treegui.model.targets import ClassTarget


def test_the_worked_figures_of_the_credit_data():
    """The counts are those of Records and Status in `modeldata/credit_data`."""
    counts = {("no", "good"): 2856, ("no", "bad"): 825, ("yes", "good"): 344, ("yes", "bad"): 429}
    frame = pd.DataFrame([row for row, times in counts.items() for _ in range(times)], columns=["Records", "Status"])
    (found,) = treegui.train(frame, "Status", **FULL).drivers(frame).itertuples()
    assert found.information_value == approx(0.3431, abs=5e-5)
    assert found.weight_of_evidence == {"is no": approx(0.3050, abs=5e-5), "is yes": approx(-1.1576, abs=5e-5)}


@pytest.fixture(scope="module")
def loans():
    random, size = np.random.default_rng(0), 2000
    frame = pd.DataFrame({"debt": random.normal(size=size), "income": random.normal(size=size)})
    is_bad = random.random(size) < 1 / (1 + np.exp(1.5 - frame.debt))
    return frame.assign(income=frame.income.mask(random.random(size) < 0.1), y=np.where(is_bad, "bad", "good"))


def test_a_number_is_judged_in_tenths_with_its_blanks_apart(loans):
    found = treegui.train(loans, "y", **FULL, max_depth=1).drivers(loans).set_index("column")
    for name in ("debt", "income"):
        shares = pd.crosstab(pd.qcut(loans[name], 10, labels=False).fillna(10), loans.y, normalize="columns")
        expected = ((shares.good - shares.bad) * np.log(shares.good / shares.bad)).sum()
        assert found.information_value[name] == approx(expected, abs=0.005)
    assert len(found.weight_of_evidence["debt"]) == 10 and "is blank" in found.weight_of_evidence["income"]
    assert "information_value" not in treegui.train(loans, "debt", **FULL, max_depth=1).drivers(loans)


def test_ks_and_gini_agree_with_scipy(loans):
    model = treegui.train(loans[:1000], "y", **FULL, max_depth=3)
    new = loans[1000:]
    scores, chances = model.evaluate(new).scores, model.predict_proba(new)["bad"]
    bad, good = chances[new.y == "bad"], chances[new.y == "good"]
    assert scores["ks"] == approx(ks_2samp(bad, good).statistic)
    assert scores["gini"] == approx(2 * mannwhitneyu(bad, good).statistic / (len(bad) * len(good)) - 1)


@pytest.mark.parametrize("seed", range(12))
def test_grades_run_one_way_and_end_at_the_cutoff(seed):
    random = np.random.default_rng(seed)
    size, way = int(random.choice([400, 3000, 20_000])), random.choice([1, -1])
    totals = random.normal(-40, 30, size).round()
    chances = 1 / (1 + 2 ** (-totals / 20))
    problem = Problem((ClassTarget("y", (0, 1), outcome=1),), ((random.random(size) < chances) * 1.0,), np.arange(size))
    cutoff = way * float(random.integers(-60, 0))
    tree = grades(way * totals, np.column_stack([1 - chances, chances]), problem, [cutoff])
    assert cutoff in tree.keys and 7 <= tree.n_leaves <= 12
    assert (way * np.diff(tree.mean[tree.leaves, 1]) > 0).all() and tree["rows"].min() >= 0.05 * size


def test_rows_that_are_all_alike_have_one_grade():
    problem = Problem((ClassTarget("y", (0, 1), outcome=1),), (np.arange(30) % 2.0,), np.arange(30))
    assert grades(np.zeros(30), np.full((30, 2), 0.5), problem, [1.0]).n_leaves == 1

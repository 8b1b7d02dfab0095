"""By default, no leaf gives away one row's amount."""

import numpy as np
import pandas as pd
import pytest

from tests.support import analyse
from treegui.present.cautions import cautions


@pytest.mark.parametrize("algorithm", ["guided", "cart", "forest", "boosting"])
@pytest.mark.parametrize("size", [14, 300])
def test_no_leaf_rests_on_one_or_two_salaries(algorithm, size):
    random = np.random.default_rng(0)
    grade = random.exponential(size=size)
    frame = pd.DataFrame({"grade": grade, "salary": 30_000 * np.exp(grade) + random.normal(0, 500, size)})
    model = analyse(frame, "salary", algorithm=algorithm, holdout=0).trained.grown
    assert min(tree["rows"].min() for tree in model.trees) > 2
    assert not set(frame.salary) & {value for tree in model.trees for value in tree.value.ravel().tolist()}


@pytest.mark.parametrize("algorithm", ["guided", "cart"])
def test_no_leaf_rests_on_the_payslips_of_one_or_two_people(algorithm):
    random, who = np.random.default_rng(0), np.repeat(np.arange(80), 12)
    grade = random.exponential(size=80).round(2)
    frame = pd.DataFrame({"employee": who, "grade": grade[who], "salary": (30_000 * np.exp(grade)).round()[who]})
    analysis = analyse(frame, "salary", algorithm=algorithm, holdout=0)
    assert frame.employee.groupby(analysis.leaves).nunique().min() > 2


def test_an_outlying_salary_is_shown_to_its_analyst_and_not_to_readers(customers):
    analysis = analyse(customers.assign(value=customers.value.mask(customers.index == 41, 9999)), "value", holdout=0)
    (caution,) = cautions(analysis)
    assert "9999" in caution.text and not any(map(str.isdigit, caution.shared_text))


def rare_claims(seed, size):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": random.normal(size=size), "area": random.choice(list("abcdef"), size)})
    frame["year"] = random.choice([2023, 2024], size)
    has_claim = random.random(size) < np.where((frame.x > 1) & (frame.year == 2024), 0.3, 0.004)
    return frame.assign(claim=has_claim * random.lognormal(7, 1, size).round())


@pytest.mark.parametrize("options", [{"algorithm": "chaid"}, {"compare": "year"}])
def test_no_group_has_just_one_or_two_claims_among_zeros(options):
    n_splits = 0
    for seed in range(6):
        frame = rare_claims(seed, 4000)
        analysis = analyse(frame, "claim", holdout=0, **options)
        groups = [analysis.leaves, frame.year] if "compare" in options else analysis.leaves
        assert not (frame.claim > 0).groupby(groups).sum().isin([1, 2]).any()
        n_splits += analysis.model.n_splits
    assert n_splits > 3


def test_no_node_of_a_forest_shows_that_one_claim_is_its_whole_total():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=500), "y": (random.random(500) < 0.1) * random.lognormal(7, 1, 500)})
    for tree in analyse(frame, "y", algorithm="forest", trees=10, min_split=2).model.trees:
        of_one_claim = tree.mean[:, 0] ** 2 * (tree["weight"] - 1)
        assert len(tree) > 9 and not np.isclose(tree.variance[:, 0], of_one_claim)[tree.mean[:, 0] > 0].any()

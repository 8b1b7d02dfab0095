import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import treegui
from treegui.analysis.analysis import Analysis
from treegui.analysis.editing import edits
from treegui.analysis.training import trained
from treegui.base.files import resource
from treegui.base.progress import Progress
from treegui.learn.bins import Bins
from treegui.learn.learners.chaid.merging import Groups
from treegui.learn.learners.chaid.search import NodeSearch, ranked
from treegui.learn.options import Options
from treegui.learn.significance import ChiSquaredTest
from treegui.model.tree import Split
from treegui.table.read import Table


def chaid(frame, target, **options):
    options = Options.of({"algorithm": "chaid", "holdout": 0} | options)
    return trained(Analysis(Table(frame)), [target], options, Progress())


def titanic(times=1):
    levels = {
        "Survived": ["No", "Yes"],
        "Age": ["Child", "Adult"],
        "Sex": ["Male", "Female"],
        "Class": ["1st", "2nd", "3rd", "Crew"],
    }
    died = [0, 0, 35, 0, 0, 0, 17, 0, 118, 154, 387, 670, 4, 13, 89, 3]
    lived = [5, 11, 13, 0, 1, 13, 14, 0, 57, 14, 75, 192, 140, 80, 76, 20]
    frame = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    return frame.assign(Freq=np.array(died + lived) * times)


def merged(problem, name):
    bins = Bins.of(problem, [feature.name for feature in problem.features].index(name))
    return NodeSearch(problem, 0.05).merged(bins)


def assert_found(found, rows, chi_squared, multiplier, adjusted_p):
    assert sorted(found.groups.sizes) == sorted(rows)
    assert stats.chi2_contingency(found.groups.totals, correction=False).statistic == approx(chi_squared, abs=0.005)
    assert math.exp(found.test.log_ways) == approx(multiplier)
    assert math.exp(found.test.log_adjusted) == approx(adjusted_p, rel=0.005, abs=0)


def column_at(analysis, node):
    return analysis.model.features[analysis.model.tree["feature"][node]].name


def test_the_penguins_flippers():
    frame = treegui.read_table(resource("samples/penguins.csv"))
    flipper = next(name for name in frame if "flipper" in name.lower())
    analysis = chaid(frame, "species", columns=[flipper], min_leaf=1, max_depth=1)
    assert_found(merged(analysis.problem, flipper), [99, 67, 38, 61, 79], 328.51, 714, 2.48e-63)
    split = analysis.model.tree.split(0)
    assert (split.keys, split.blank_branch) == ((190.5, 196.5, 202.5, 214.5), 3)
    # With 50 rows to a child, the band of 38 joins the neighbour that is most like it.
    assert chaid(frame, "species", columns=[flipper], max_depth=1).model.tree["rows"][1:].tolist() == [99, 105, 61, 79]


def test_the_titanic():
    analysis = chaid(titanic(), "Survived", weights="Freq")
    assert_found(merged(analysis.problem, "Sex"), [470, 1731], 456.87, 1, 2.30e-101)
    assert_found(merged(analysis.problem, "Class"), [325, 285, 1591], 190.12, 6, 3.12e-41)
    node = analysis.model.tree["rows"].tolist().index(1731)
    men = analysis.reaching(node, analysis.problem)
    assert_found(merged(men, "Age"), [1667, 64], 23.12, 1, 1.52e-6)
    assert_found(merged(men, "Class"), [180, 689, 862], 28.99, 6, 3.03e-6)
    assert (column_at(analysis, 0), column_at(analysis, node)) == ("Sex", "Age")


def test_large_counts_rank_where_p_values_underflow():
    analysis = chaid(titanic(10_000)[["Age", "Class", "Sex", "Survived", "Freq"]], "Survived", weights="Freq")
    assert analysis.problem.counted
    assert column_at(analysis, 0) == "Sex"
    assert merged(analysis.problem, "Sex").test.log_p == approx(-456.87e4 / 2, rel=1e-4)


def test_survey_weights_count_for_their_effective_size(customers):
    frame = customers.assign(weight=np.random.default_rng(0).uniform(500, 5000, len(customers)))
    found = merged(chaid(frame, "churn", weights="weight").problem, "plan")
    assert found.groups.totals.sum() == approx(frame.weight.sum() ** 2 / (frame.weight**2).sum(), rel=0.005)


def test_a_number_is_tested_by_f(customers):
    found = merged(chaid(customers, "value").problem, "plan")
    is_max = customers.plan == "max"
    assert sorted(found.groups.sizes) == [is_max.sum(), (~is_max).sum()]
    assert found.test.log_p == approx(math.log(stats.f_oneway(customers.value[is_max], customers.value[~is_max])[1]))


@pytest.mark.parametrize("seed", range(5))
def test_merging_agrees_with_testing_every_pair_afresh(seed):
    random = np.random.default_rng(seed)
    table = np.array([random.multinomial(80, random.dirichlet([6, 6, 6])) for _ in range(9)], float)
    groups = Groups(ChiSquaredTest(None, 3, None), table, table.sum(axis=1), ordered=False)
    groups.merge_alike(math.log(0.05))

    def p_value(pair):
        return stats.chi2_contingency([table[group].sum(axis=0) for group in pair], correction=False).pvalue

    expected = [[code] for code in range(9)]
    while len(expected) > 2 and p_value(pair := max(combinations(expected, 2), key=p_value)) > 0.05:
        expected = [group for group in expected if group not in pair] + [pair[0] + pair[1]]
    assert sorted(map(sorted, groups.members)) == sorted(map(sorted, expected))


@pytest.mark.parametrize("levels", [150, 3000])
def test_many_levels_take_at_most_quadratically_many_tests(levels):
    class Counting(ChiSquaredTest):
        pairs = 0

        def log_p(self, totals):
            self.pairs += len(totals)
            return super().log_p(totals)

    random, is_high = np.random.default_rng(0), np.arange(levels) % 2 == 1
    sizes = random.integers(200, 400, levels)
    cases = random.binomial(sizes, np.where(is_high, 0.8, 0.2))
    test = Counting(None, 2, None)
    groups = Groups(test, np.column_stack([cases, sizes - cases]) * 1.0, sizes * 1.0, ordered=False)
    groups.merge_alike(math.log(0.05))
    assert test.pairs <= min(levels, 200) ** 2
    assert sorted(code for group in groups.members for code in group) == list(range(levels))
    assert all(len(set(is_high[group])) == 1 for group in groups.members)


def test_blanks_that_differ_stay_alone_and_an_order_is_kept():
    grade = pd.Categorical(["low", "mid", "high", None] * 100, ["low", "mid", "high"], ordered=True)
    frame = pd.DataFrame({"grade": grade, "kind": ["a", "b", "a", "c"] * 100})
    split = chaid(frame, "kind").model.tree.split(0)
    assert (split.branches, split.blank_branch) == ((0, 1, 2), 3)


@pytest.mark.parametrize("most", [1, 2, 3, 5, 8])
def test_the_leaf_budget_is_used_and_kept(customers, most):
    assert chaid(customers, "value", max_leaves=most, min_leaf=10, min_split=20).model.n_leaves == most


def test_limits_level_and_pruning(customers):
    tree = chaid(customers, "churn").model.tree
    assert tree["rows"].min() >= 50 and tree["rows"][~tree.is_leaf].min() >= 100 and 1 < tree.depth.max() <= 3
    assert chaid(customers, "churn", significance=1e-200).model.n_leaves == 1
    assert chaid(customers, "churn", prune="contribution", strength=0.4).model.n_leaves == 1
    assert chaid(customers, "churn", prune="cost-complexity").model.n_leaves > 1


def test_it_grows_around_a_split_made_by_hand(customers):
    analysis = chaid(customers, "churn")
    age = [feature.name for feature in analysis.model.features].index("age")
    edited = edits.with_split(analysis, 0, Split(age, (25.0, 35.0, 50.0)), Progress())
    again = trained(edited, ["churn"], edited.options.changed(min_leaf=20), Progress())
    assert again.model.tree.split(0).keys == (25, 35, 50)
    assert again.model.n_leaves > 4


@pytest.mark.parametrize("classes", [0, 2, 4])
@pytest.mark.parametrize("level", [0.05, 1.0])
def test_merging_only_the_promising_columns_changes_no_ranking(classes, level):
    random = np.random.default_rng(classes)
    codes = random.integers(random.integers(2, 15, 24), size=(3000, 24))
    y = (codes % 3) @ random.exponential(0.2, 24) + random.normal(size=3000)
    frame = pd.DataFrame(codes / 2).mask(random.random(codes.shape) < np.arange(24) % 3 / 20).add_prefix("x")
    frame = frame.assign(**{name: frame[name].map("k{}".format, na_action="ignore") for name in frame.columns[::2]})
    problem = chaid(frame.assign(y=pd.qcut(y, classes).astype(str) if classes else y), "y", max_depth=1).problem
    search, columns = NodeSearch(problem, level), [Bins.of(problem, place) for place in range(24)]
    every = [found for found in ranked([search.merged(bins) for bins in columns]) if search.is_significant(found)]
    assert len(every) > 1
    significant = search.significant((bins, bins.of_rows(problem)) for bins in columns)
    assert [found.bins for found in significant] == [found.bins for found in every]

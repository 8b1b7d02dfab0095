import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import treegui
from tests.analysis.editing.support import GOING, root_alone
from tests.support import analyse, noise, yes_or_no
from treegui import TreeguiError
from treegui.analysis.editing.candidates import NodeRows, split_significances
from treegui.analysis.editing.significance import p_text
from treegui.model.tree import Split


def test_the_p_value_is_multiplied_by_the_columns_and_the_ways_to_group():
    counts = {("a", "yes"): 60, ("a", "no"): 40, ("b", "yes"): 40, ("b", "no"): 60, ("c", "yes"): 42, ("c", "no"): 58}
    frame = pd.DataFrame([key for key, rows in counts.items() for _ in range(rows)], columns=["shop", "y"])
    frame["other"] = np.arange(300) % 2
    found = NodeRows(root_alone(frame, "y"), 0).preview(Split(0, (0.0, 1.0, 2.0), (0, 1, 1))).significance
    plain = max(stats.chi2_contingency([[60, 40], [82, 118]], False, kind).pvalue for kind in (None, "log-likelihood"))
    assert math.exp(found.log_unadjusted) == pytest.approx(plain)
    assert found.p == pytest.approx(plain * 2 * 3)


@pytest.mark.parametrize("kind", ["classes", "rare", "skewed amounts"])
def test_the_best_split_of_noise_is_seldom_called_significant(kind):
    alarms = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        frame = noise(random, 300)
        chances = random.random(300)
        targets = {"classes": yes_or_no(chances < 0.5), "rare": yes_or_no(chances < 0.04)}
        frame["y"] = targets.get(kind, random.lognormal(0, 2, 300))
        candidates = NodeRows(root_alone(frame, "y", prune="none", max_depth=1), 0).candidates(GOING)
        alarms += any(candidate.significance.p <= 0.05 for candidate in candidates)
    assert alarms <= 4  # Two are expected at the 5% level. Unadjusted, nearly every table would have one.


@pytest.mark.parametrize("algorithm", ["guided", "cart", "id3", "c45", "chaid"])
def test_every_split_of_any_single_tree_is_tested_on_its_own_rows(customers, algorithm):
    analysis = analyse(customers, "churn", algorithm=algorithm, max_depth=3)
    found, tree = split_significances(analysis, GOING), analysis.model.tree
    assert list(found) == np.flatnonzero(~tree.is_leaf).tolist()
    assert found[0].p <= 0.05
    assert (found[0].method_test is not None) == (algorithm == "chaid")
    last = max(found)
    assert found[last].log_p == pytest.approx(NodeRows(analysis, last).preview(tree.split(last)).significance.log_p)


def test_words_stand_in_where_a_number_would_not_help():
    def words(n_rows, cut):
        frame = pd.DataFrame({"x": np.arange(n_rows) % 4, "y": yes_or_no(np.arange(n_rows) % 8 < 4)})
        return NodeRows(root_alone(frame, "y"), 0).preview(Split(0, (cut,))).significance.text("CART")

    assert words(8, 1.5) == "Too few rows to test."
    assert words(80, 9.0) == "Nothing to test: every row takes the same branch."
    assert words(80, 1.5) == "Could be chance."
    assert p_text(-5000 * math.log(10) + math.log(2.5)) == "2.50e-5000"


def test_bands_fixed_beforehand_lead_with_their_plain_p_value():
    age = np.repeat(np.arange(20, 70), 20)
    frame = pd.DataFrame({"age": age, "y": yes_or_no(np.arange(1000) % 20 < np.where(age < 35, 9, 6))})
    found = NodeRows(root_alone(frame, "y"), 0).preview(Split(0, (25.0, 35.0, 50.0))).significance
    assert found.text("CART") == "Could be chance."
    assert found.text("CART", by_hand=True).startswith("Very unlikely to be chance (p < 0.001). If you chose it")


def test_python_prints_them_for_a_single_tree_alone(customers):
    model = treegui.train(customers, "churn", algorithm="chaid", p_values=True)
    assert model.to_text().count("chance") == model.n_splits
    with pytest.raises(TreeguiError, match="single tree"):
        treegui.train(customers, "churn", algorithm="forest", trees=3, p_values=True)

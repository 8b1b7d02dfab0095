import pandas as pd
import pytest

from tests.support import analyse, grow
from treegui.present.cautions import cautions
from treegui.present.findings import findings
from treegui.present.rules_table import rules_table
from treegui.results.groups import groups_of
from treegui.results.policy import cutoff_in_force

# For each band of x: its rows, and how many of them bought. 25% do in all.
BANDS = [(10, 10), (100, 60), (290, 30)]
BUYERS = pd.DataFrame(
    [(x, "yes" if row < bought else "no") for x, (rows, bought) in enumerate(BANDS) for row in range(rows)],
    columns=["x", "bought"],
)


def found(**options):
    analysis = grow(BUYERS, "bought", **options)
    return findings(analysis, groups_of(analysis))


def test_groups_are_told_of_with_their_size_and_rate():
    common, rare = found().values()
    assert [finding.claim for finding in common + rare] == ["100% are “yes”", "60% are “yes”", "10% are “yes”"]
    assert common[1].condition == "where x ≥ 0.5 and < 1.5."
    assert common[1].evidence == "Leaf 2 has 100 rows, 25% of all, and 60% of those that are “yes”."


def test_large_groups_matter_more_than_a_tiny_one_with_a_higher_mean():
    amounts = [0] * 400 + [50] * 40 + [60] * 40 + [70] * 40 + [100] * 2
    analysis = grow(pd.DataFrame({"x": amounts, "y": amounts}), "y", task="regression")
    high = findings(analysis, groups_of(analysis))["Where y is high"]
    assert [finding.claim for finding in high] == [f"The average y is {mean}" for mean in (70, 60, 50)]


def test_a_budget_tells_of_the_groups_that_it_takes():
    (taken,) = found(budget=0.1)["The main groups that the budget takes"]
    assert taken.claim == "100% are “yes”"


def test_payoffs_put_the_most_money_first():
    first, second = found(payoffs={"yes": {"yes": 10, "no": -14}})["The groups with most at stake"]
    assert "earns 100 on those 10 rows" in first.evidence and "earns 40 on those 100 rows" in second.evidence


def test_among_several_classes_a_leaf_has_the_rate_of_its_prediction():
    analysis = grow(pd.DataFrame({"x": [0] * 4 + [1] * 6 + [2] * 2, "y": list("aaabbbbbbbcc")}), "y")
    assert rules_table(analysis).frame["Rate of the prediction"].tolist() == [0.75, 1, 1]
    largest = findings(analysis, groups_of(analysis))["The largest groups"]
    assert [finding.claim for finding in largest] == ["100% are “b”", "75% are “a”", "100% are “c”"]


@pytest.mark.parametrize(
    ("options", "cutoff"),
    [
        ({}, 0.5),
        ({"cutoff": 0.3}, 0.3),
        ({"balance": True}, 0.25),
        ({"payoffs": {"yes": {"yes": 90, "no": -10}}}, 0.1),
        ({"payoffs": {"no": {"yes": -80, "no": 20}}}, 0.2),
        ({"budget": 0.3}, None),
    ],
)
def test_the_cutoff_in_force(options, cutoff):
    assert cutoff_in_force(grow(BUYERS, "bought", **options).model.target) == pytest.approx(cutoff)


def test_payoffs_that_leave_one_decision_are_pointed_out(customers):
    def warned(loss):
        payoffs = {"yes": {"yes": 1, "no": -loss}}
        analysis = analyse(customers.drop(columns="value"), "churn", algorithm="cart", max_leaves=2, payoffs=payoffs)
        return any("every leaf predicts no" in caution.text for caution in cautions(analysis))

    assert warned(1000) and not warned(0.5)

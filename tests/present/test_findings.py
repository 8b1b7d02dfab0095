import numpy as np
import pandas as pd
import pytest

from tests.support import analyse, grow
from treegui.base.progress import Progress
from treegui.model.deciding.payoffs import cutoff_in_force
from treegui.present import applying
from treegui.present.cautions import cautions
from treegui.present.charts import drivers_chart
from treegui.present.document import document
from treegui.present.groups import rules_table
from treegui.present.headline import answer, findings
from treegui.present.quality import confusion_table, scores_table
from treegui.present.targets.wording import WEIGHTED
from treegui.results.validation import on_training

# For each band of x: its rows, and how many of them bought. 25% do in all.
BANDS = [(20, 20), (200, 120), (580, 60)]
BUYERS = pd.DataFrame(
    [(x, "yes" if row < bought else "no") for x, (rows, bought) in enumerate(BANDS) for row in range(rows)],
    columns=["x", "bought"],
)


def by_title(analysis):
    return {block.title: block.groups for block in findings(analysis).lists}


def found(**options):
    return by_title(grow(BUYERS, "bought", **options))


def test_groups_are_told_of_with_their_size_and_rate():
    common, rare = found().values()
    assert [finding.figure for finding in common + rare] == ["100%", "60%", "10%"]
    assert common[1].sentence == "60% are “yes” where x ≥ 0.5 and < 1.5."
    assert common[1].evidence == "Group 2 has 200 rows, 25% of all, and 60% of those that are “yes”."
    assert (common[1].conditions, common[1].bar) == ([("x", "≥ 0.5 and < 1.5")], pytest.approx(0.6))


def test_a_group_with_too_few_rows_is_only_counted():
    analysis = grow(BUYERS[12:], "bought")
    assert [finding.figure for finding in findings(analysis).lists[0].groups] == ["60%"]
    assert findings(analysis).note == "One more group looks high, but has too few rows to rely on."
    assert findings(analysis).title == "bought is “yes” in 24% of 788 training rows, and in 60% of one group"


def test_large_groups_matter_more_than_a_small_one_with_a_higher_mean():
    amounts = [0] * 1000 + [50] * 100 + [60] * 100 + [70] * 100 + [100] * 20
    analysis = grow(pd.DataFrame({"x": amounts, "y": amounts}), "y", task="regression")
    assert [finding.figure for finding in by_title(analysis)["Where y is high"]] == ["70", "60", "50"]


def test_a_budget_tells_of_the_groups_that_it_takes():
    (taken,) = found(budget=0.1)["The main groups that the budget takes"]
    assert taken.figure == "100%"


def test_payoffs_put_the_most_money_first():
    first, second = found(payoffs={"yes": {"yes": 10, "no": -14}})["The groups with most at stake"]
    assert "20 rows has a payoff of 200." in first.evidence and "200 rows has a payoff of 80." in second.evidence


def test_among_several_classes_a_leaf_has_the_rate_of_its_prediction():
    analysis = grow(pd.DataFrame({"x": [0] * 4 + [1] * 6 + [2] * 2, "y": list("aaabbbbbbbcc")}), "y")
    assert rules_table(analysis)["agreement"].values.tolist() == [0.75, 1, 1]
    claims = [finding.sentence.partition(" where")[0] for finding in by_title(analysis)["The largest groups"]]
    assert claims == ["100% are “b”", "75% are “a”", "100% are “c”"]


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
        return any("every group predicts no" in caution.text for caution in cautions(analysis))

    assert warned(1000) and not warned(0.5)


def test_a_forest_tells_of_the_bands_that_differ_by_more_than_chance_however_small():
    rows = pd.DataFrame({"x": range(400), "y": [x**2 + x % 7 for x in range(400)]})
    high, low = findings(analyse(rows, "y", algorithm="forest", trees=10)).lists
    assert high.groups[0].conditions[0][0] == low.groups[0].conditions[0][0] == "predicted y"
    assert high.groups[0].bar > low.groups[0].bar


def test_weighted_figures_do_not_pass_for_counts():
    plain, weighted = grow(BUYERS, "bought"), grow(BUYERS, "bought", true_share={"yes": 0.021})
    assert findings(weighted).title.startswith("bought is “yes” in 2.1% of 800 training rows (weighted)")
    assert WEIGHTED in findings(weighted).note and WEIGHTED in rules_table(weighted).note
    assert "weighted" in confusion_table(on_training(weighted)).note
    assert "weighted" not in findings(plain).title + findings(plain).note + confusion_table(on_training(plain)).note


def test_the_document_has_the_title_that_stands_above_the_tree():
    analysis = grow(BUYERS, "bought")
    assert document(analysis, Progress()).title == answer(analysis, Progress()).title == "x tells most about bought"


def test_the_title_names_the_columns_in_the_order_of_the_drivers():
    rows = [(a, b, 10 * (a ^ b) + a) for a in (0, 1) for b in (0, 1)] * 30
    analysis = grow(pd.DataFrame(rows, columns=["a", "b", "y"]), "y", algorithm="cart", task="regression")
    assert analysis.model.features[analysis.model.tree["feature"][0]].name == "a"
    assert drivers_chart(analysis.model).y.names[0] == "b"
    assert answer(analysis, Progress()).title == "b tells most about y"


def test_no_class_is_singled_out_in_the_scores_unless_it_was_chosen():
    frame = pd.DataFrame({"x": [0] * 40 + [1] * 70, "kind": ["a"] * 40 + ["b"] * 40 + ["c"] * 30})

    def scores(**options):
        table = scores_table([on_training(grow(frame, "kind", algorithm="cart", **options))])
        return dict(zip(table["measure"].texts, table["test_0"].texts, strict=True))

    assert scores()["Average recall"] == "66.7%" and not any("AUC" in name for name in scores())
    assert {"Recall of b", "AUC for b"} <= set(scores(outcome="b"))


def test_a_typed_case_says_what_its_groups_share_is_of():
    conclusion = applying.answer(grow(BUYERS, "bought").model, {"x": "1"}).conclusion
    assert conclusion.endswith("200 rows · 25% of all training rows")


def test_a_model_that_only_ranks_is_not_summed_up_by_its_accuracy():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.integers(0, 2, 6000)})
    frame["y"] = np.where(random.random(6000) < np.where(frame.x, 0.44, 0.24), "yes", "no")
    assert "ranks highest" in answer(analyse(frame, "y"), Progress()).line

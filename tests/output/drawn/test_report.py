import subprocess

import pandas as pd
import pytest

import treegui
from tests.output.drawn.support import staircase
from tests.output.support import needs
from tests.support import analyse, grow
from treegui.base.progress import Progress
from treegui.output.options import ExportOptions
from treegui.output.registry import find_export

pytestmark = needs("pdftotext")


def pages_of(path):
    text = subprocess.run(["pdftotext", "-raw", path, "-"], capture_output=True, check=True).stdout.decode()
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


def report(analysis, folder, **options):
    path = folder / "report.pdf"
    find_export(path, report=True).write(analysis, path, ExportOptions(**options), Progress())
    return pages_of(path)


def test_findings_come_first_and_then_the_tree_the_scores_and_the_rules(customers, tmp_path):
    frame = customers.rename(columns={"plan": "<b>plan</b>"})
    analysis = analyse(frame, "churn", algorithm="cart", where="calls < 9")
    findings, tree, scores, rules = report(analysis, tmp_path, title="Who <i>leaves</i>")
    assert findings.startswith("Who <i>leaves</i>")
    assert all(part in findings for part in ("Where “yes” is common", "calls < 9", "What matters most"))
    assert "All rows" in tree and "<b>plan</b>" in rules and "Test rate" in rules
    missed, found = analysis.held_scores[0].confusion[1]
    assert f"yes {missed:.0f} {found:.0f} " in scores and "Gains" in scores


def test_payoffs_have_their_groups_and_their_curve(customers, tmp_path):
    analysis = analyse(customers, "churn", algorithm="cart", payoffs={"yes": {"yes": 90, "no": -10}})
    findings, _, scores, *others = report(analysis, tmp_path)
    assert "above 10.0%" in findings and "most at stake" in findings
    assert "it earns" in scores and "Payoff" in " ".join([scores, *others])


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("spend", {"max_leaves": 4}),
        ("plan", {"max_leaves": 4, "prune": "none", "holdout": 0}),
        (["churn", "spend"], {"max_leaves": 4}),
        ("churn", {"max_leaves": 1}),
        ("churn", {"algorithm": "forest", "trees": 3}),
    ],
)
def test_every_kind_of_model_has_a_report(customers, tmp_path, target, options):
    analysis = analyse(customers, target, **{"algorithm": "cart"} | options)
    text = " ".join(report(analysis, tmp_path))
    assert all(f"How well it predicts {name}" in text for name in analysis.targets)
    assert "nan" not in text.split() and "Data and settings" in text


@pytest.mark.parametrize("options", [{"algorithm": "cart"}, {"algorithm": "forest", "trees": 3}])
def test_a_model_has_scores_only_from_a_frame_to_test_it_on(customers, tmp_path, options):
    model, path = treegui.train(customers[:400], "churn", **options), tmp_path / "report.pdf"
    model.export(path, report=True)
    assert "Right and wrong predictions" not in " ".join(pages_of(path))
    model.export(path, report=True, tested_on=customers[400:])
    assert "Right and wrong predictions" in pages_of(path)[2] and "On 200 rows" in pages_of(path)[2]


def test_a_large_tree_shows_its_top_levels(tmp_path):
    tree = report(grow(staircase(64), "Sale_Price", task="regression"), tmp_path)[1]
    assert "top levels of a tree of 64" in tree and tree.count(" 40 rows") == 16


def test_categories_that_a_rule_only_counts_are_listed(tmp_path):
    towns = [f"town {number}" for number in range(40)]
    frame = pd.DataFrame({"town": towns * 10, "sold": ["yes", "no"] * 200})
    rules = report(analyse(frame, "sold", algorithm="cart", holdout=0), tmp_path)[-1]
    assert all(town in rules for town in towns)


def test_a_scorecards_report_opens_with_its_weightiest_answer_and_ends_with_its_points(customers, tmp_path):
    payoffs = {"yes": {"yes": 90, "no": -10}}
    analysis = analyse(customers.drop(columns="value"), "churn", algorithm="scorecard", payoffs=payoffs)
    findings, *_, points = report(analysis, tmp_path)
    outline = analysis.model.outline
    assert f"+{outline.value[outline.is_leaf].max():.0f}" in findings
    assert "All other settings are the defaults." in points and "The points Add" in points

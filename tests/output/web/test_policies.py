"""Actions, budgets and each row's own payoffs, in the web page and in the workbook."""

import pytest

import treegui
from tests.output.support import by_workbooks, needs
from tests.output.web.test_predictions import by_page
from tests.present.test_policy import NEW, OLD, WITH_A_FEE

ROWS = NEW[:80].drop(columns="status")


@pytest.fixture(scope="module")
def models():
    rule = {"payoffs": WITH_A_FEE, "budget": 0.2, "actions": {"good": "Approve", "bad": ["Decline", "Refer"]}}
    tree = treegui.train(OLD, "status", **rule)
    commonest = tree.score(ROWS).query("action == 'Decline'").leaf.mode()[0]
    card = treegui.train(OLD, "status", algorithm="scorecard", action_ranges=[(0.2, 0.3, "Refer")], **rule)
    return [tree.decide(leaves={commonest: "Refer"}), card]


def test_the_page_names_each_rows_action(browser, open_page, models):
    for model in models:
        open_page(model)
        actions = model.score(ROWS).action.tolist()
        assert [case["shown"][0].split()[0] for case in by_page(browser, ROWS)] == actions and len(set(actions)) == 3


@needs("soffice")
def test_the_workbook_names_each_rows_action(models, tmp_path):
    for model, found in zip(models, by_workbooks([(model, ROWS) for model in models], tmp_path), strict=True):
        assert (
            found[["prediction", "action"]].values.tolist()
            == model.score(ROWS)[["prediction", "action"]].values.tolist()
        )

import pandas as pd
import pytest

from tests.support import analyse
from treegui.base.progress import Progress
from treegui.output.options import ExportOptions
from treegui.output.registry import find_export


def test_the_rules_have_held_out_figures_and_the_cutoff(customers, tmp_path):
    analysis, path = analyse(customers, "churn", algorithm="cart", cutoff=0.2), tmp_path / "rules.xlsx"
    find_export(path).write(analysis, path, ExportOptions(), Progress())
    sheets = pd.read_excel(path, sheet_name=["Rules", "About"], engine="openpyxl")
    rules, held_out = sheets["Rules"], customers.iloc[analysis.required_setup.held.rows]
    assert rules["Test rows"].sum() == len(held_out)
    assert (rules["Test rows"] * rules["Test rate"]).sum() == pytest.approx((held_out["churn"] == "yes").sum())
    assert set(rules["Cut-off"]) == {0.2}
    assert (rules["Chance of yes"] >= 0.2).tolist() == (rules["Prediction"] == "yes").tolist()
    assert "Predicts yes from a chance of 20%." in sheets["About"]["About"].tolist()

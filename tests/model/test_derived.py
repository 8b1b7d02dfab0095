"""A new derivation needs nothing but its own class: here one from a category and a number to a category."""

from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.output.support import needs, paste, recalculated
from tests.support import assert_exports_agree
from treegui.api import Model
from treegui.formula.operations import COMPARISONS, Input, apply
from treegui.model.derived.derivation import Derivation
from treegui.model.features import Feature
from treegui.model.kinds import SingleTree
from treegui.model.stored.features import DERIVATIONS
from treegui.model.targets import NumberTarget
from treegui.model.tree import Split, Tree


class Above(Derivation):
    """Whether the first input's code is above the second input. Blank if either is."""

    method = "above"

    @property
    def expression(self):
        return apply(COMPARISONS[">"], Input(0), Input(1))

    def describe(self, names, most):
        return " above ".join(names)

    def to_document(self):
        return {}

    @classmethod
    def from_document(cls, document, inputs):
        return cls()


ROWS = pd.DataFrame({"grade": ["a", "b", "B ", None, "new", "new", "b"], "bar": [0, 0, 1, 0, 0, -2, None]})
EXPECTED = [10.0, 20.0, 10.0, 30.0, 10.0, 20.0, 30.0]


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setitem(DERIVATIONS, Above.method, Above)
    inputs = (Feature("grade", "category", levels=("a", "b")), Feature("bar", "number"))
    passes = Feature("passes", "category", levels=("no", "yes"), derivation=Above(), inputs=inputs)
    values = np.array([[20.0], [10.0], [20.0], [30.0]])
    stump = Tree.stump(Split(0, keys=(0.0, 1.0), branches=(0, 1), blank_branch=2, saw_blanks=True))
    tree = replace(stump, mean=values, value=values, variance=np.zeros_like(values))
    return Model(SingleTree((passes,), (NumberTarget("y"),), (tree,), "cart"))


@pytest.mark.filterwarnings("ignore::treegui.TreeguiWarning")
def test_it_is_computed_described_stored_and_exported(model, tmp_path):
    assert model.predict(ROWS).tolist() == EXPECTED
    assert "passes = grade above bar" in model.to_text()
    assert_exports_agree(model, ROWS, tmp_path)


@needs("soffice")
def test_the_workbook_computes_it(model, tmp_path):
    paste(model, ROWS, tmp_path / "tree.xlsx")
    sheet = openpyxl.load_workbook(recalculated(tmp_path) / "tree.xlsx", data_only=True)["Score"]
    assert [cell.value for cell in sheet["A"][1 : len(ROWS) + 1]] == EXPECTED

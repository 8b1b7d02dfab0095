"""Every kind of model answers the same questions, for every kind of target."""

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.support import analyse
from treegui.model.kinds import Boosting, Forest, Scorecard, SingleTree
from treegui.model.stored.json_form import from_document, to_document
from treegui.model.targets import ClassTarget, NumberTarget

random = np.random.default_rng(0)
FRAME = pd.DataFrame({"a": random.integers(0, 10, 150), "b": random.integers(0, 10, 150)})
AMOUNT = 4.0 * (FRAME["a"] >= 5) + 2 * (FRAME["b"] >= 3) + random.normal(0, 0.3, 150)
TRUTH = {NumberTarget: AMOUNT, ClassTarget: np.where(AMOUNT > 3, "yes", "no")}
METHODS = [
    (SingleTree, {"algorithm": "cart"}),
    (SingleTree, {"algorithm": "forest", "trees": 1}),
    (Scorecard, {"algorithm": "scorecard"}),
    (Forest, {"algorithm": "forest", "trees": 3}),
    (Boosting, {"algorithm": "boosting", "trees": 1}),
]


@pytest.mark.parametrize("target_kind", TRUTH)
@pytest.mark.parametrize(("kind", "options"), METHODS)
def test_it_is_stored_as_its_kind_and_explains_a_case(kind, options, target_kind):
    analysis = analyse(FRAME.assign(y=TRUTH[target_kind]), "y", **options)
    model, columns = analysis.model, analysis.problem.columns
    stored = from_document(to_document(model, whole=True))
    assert (type(model), type(stored), type(stored.target)) == (kind, kind, target_kind)
    np.testing.assert_array_equal(stored.values(columns, 150), model.values(columns, 150))

    reached = model.explain(columns).nodes
    assert model.tree.is_leaf[reached].all()
    results = model.results(columns, 1)
    if model.has_leaves:
        np.testing.assert_allclose(model.tree.value[reached], results.values)
    if model.is_readable:
        assert model.banded.tree.is_leaf[results.groups].all()


def test_only_a_single_tree_gives_its_maths():
    frame = pd.DataFrame({"x": list("aaaabbbb"), "y": ["no"] * 4 + ["yes"] * 4})
    model = treegui.train(frame, "y", algorithm="id3")
    assert "gain 1.000 bits" in model.to_text(maths=True) and "gain" not in model.to_text()
    with pytest.raises(treegui.TreeguiError, match="single tree"):
        treegui.train(frame, "y", algorithm="forest", trees=2).to_text(maths=True)

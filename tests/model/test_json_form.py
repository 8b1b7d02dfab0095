import pandas as pd
import pytest

import treegui
from tests.support import FULL
from treegui import TreeguiError


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:200], "not valid JSON"),
        (lambda text: "[1, 2]", "does not say that it is one"),
        (lambda text: text.replace('"version": 3', '"version": 99'), "newer version"),
        (lambda text: text.replace('"children": [1, 2]', '"children": [0, 2]'), "do not form a tree"),
        (lambda text: text.replace('"blank": 0', '"blank": 7').replace('"blank": 1', '"blank": 7'), "damaged"),
        (lambda text: text.replace('"value"', '"worth"'), "'value' is missing"),
    ],
)
def test_a_damaged_model_is_named(customers, spoil, cause, tmp_path):
    treegui.train(customers, "churn", algorithm="cart").save(path := tmp_path / "m.json")
    path.write_text(spoil(path.read_text()))
    with pytest.raises(TreeguiError, match=cause):
        treegui.load(path)


@pytest.mark.parametrize("labels", [[True, False], [1, 2], [0.5, 1.5], ["1", "2"], [1, "two"]])
def test_labels_keep_their_type(labels, tmp_path):
    frame = pd.DataFrame({"x": [0.5, 1.5] * 3, "y": pd.Series(labels * 3, dtype=object)})
    treegui.train(frame, "y", task="classification", **FULL).save(tmp_path / "m.json")
    found = treegui.load(tmp_path / "m.json").predict(frame).tolist()[:2]
    assert [(label, type(label)) for label in found] == [(label, type(label)) for label in labels]

import pickle

import pandas as pd

import treegui
from tests.support import FULL, assert_exports_agree
from treegui.model.kinds import SingleTree
from treegui.model.stored.json_form import read_model
from treegui.model.words.card_words import card_words


def test_every_consumer_follows_the_nodes_decisions(monkeypatch, tmp_path):
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "y": ["low", "low", "high", "high"]})
    treegui.train(frame, "y", **FULL).save(tmp_path / "tree.json")
    contrary = property(lambda model: [1 - model.tree.value.argmax(axis=1)])
    monkeypatch.setattr(SingleTree, "node_decisions", contrary)
    model = treegui.load(tmp_path / "tree.json")

    assert model.predict(frame).tolist() == ["high", "high", "low", "low"]
    assert "x < 2.5 → high" in model.to_text()
    assert_exports_agree(model, frame[["x"]], tmp_path)
    predictor = read_model(tmp_path / "tree.json")
    assert [card_words(predictor, leaf).notes for leaf in (1, 2)] == [("predicts high",), ("predicts low",)]


def test_a_model_with_derived_columns_can_be_pickled(customers):
    options = {"derive": {"ratio": "ROUND([spend] / MAX([age], 1), 1)"}, "where": ["calls < 5"], "max_depth": 5}
    frame = customers.assign(month_end=customers["joined"].dt.month > 9)
    for target, columns in (("value", ["ratio"]), ("month_end", ["joined"])):
        model = treegui.train(frame, target, algorithm="cart", columns=columns, **options)
        assert any(feature.derivation for feature in model._predictor.all_needed)
        rows = frame[frame["calls"] < 5]
        assert pickle.loads(pickle.dumps(model)).predict(rows).equals(model.predict(rows))

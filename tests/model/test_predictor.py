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

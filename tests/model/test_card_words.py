import json

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.support import FULL, grow
from treegui.model.stored.json_form import read_model
from treegui.model.words.card_words import card_words


def towns(counts, high):
    town = np.repeat(list(counts), list(counts.values()))
    return pd.DataFrame({"town": town, "y": np.where(np.isin(town, high), "yes", "no")})


def conditions_under_the_root(model):
    return {card_words(model, child).condition for child in model.tree.children(0)}


def test_categories_come_commonest_first_and_not_is_used_where_it_is_shorter():
    frame = towns({"Ayr": 10, "Bath": 30, "Cork": 50, "Derby": 40, "Ely": 45}, high=["Ayr", "Bath"])
    assert conditions_under_the_root(grow(frame, "y").model) == {"town is Bath or Ayr", "town is not Bath or Ayr"}


def test_not_is_never_said_of_a_branch_that_an_unseen_category_does_not_take():
    frame = towns({"Ayr": 200, "Bath": 10, "Cork": 30, "Derby": 20}, high=["Ayr"])
    assert treegui.train(frame, "y", **FULL).predict(pd.DataFrame({"town": ["York"]})).tolist() == ["yes"]
    assert conditions_under_the_root(grow(frame, "y").model) == {"town is Ayr", "town is Cork, Derby or Bath"}


def test_the_order_is_saved_and_a_model_without_it_keeps_its_own(tmp_path):
    path = tmp_path / "model.json"
    treegui.train(towns({"Ayr": 200, "Bath": 10, "Cork": 30}, high=["Ayr"]), "y", **FULL).save(path)
    assert "town is Cork or Bath" in conditions_under_the_root(read_model(path))
    document = json.loads(path.read_text())
    del document["columns"][0]["profile"]
    for node in document["trees"][0]:
        node.pop("categories", None)
    path.write_text(json.dumps(document))
    assert "town is Bath or Cork" in conditions_under_the_root(read_model(path))


def test_only_a_long_list_is_summed_up():
    counts = {f"Town number {number:02}": 10 + number for number in range(30)}
    conditions = conditions_under_the_root(grow(towns(counts, high=list(counts)[::2]), "y").model)
    assert "town is Town number 28, Town number 26, Town number 24, Town number 22 or 11 more" in conditions


@pytest.mark.parametrize(
    ("values", "expected"),
    [([1950, 1960, 1980, 2010], "x < 1970"), ([10, 1940, 2000, 90_000], "x < 1,970"), ([0, 0, 1, 1], "x is 0")],
)
def test_amounts_have_thousands_marks_and_years_do_not(values, expected):
    model = grow(pd.DataFrame({"x": values, "y": list("aabb")}), "y").model
    assert card_words(model, 1).condition == expected


def test_a_card_has_the_rate_of_its_rows_and_a_prediction_only_where_that_would_surprise():
    frame = pd.DataFrame({"x": [0] * 10 + [1] * 4, "y": ["no"] * 9 + ["yes"] * 4 + ["no"]})
    model = grow(frame, "y").model
    assert [card_words(model, node).text for node in range(3)] == [
        "All rows, 29% yes, of 14",
        "x is 0, 10% yes, of 10",
        "x is 1, 75% yes, of 4",
    ]
    assert card_words(grow(frame, "y", cutoff=0.05).model, 1).notes == ("predicts yes",)

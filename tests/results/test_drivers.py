"""Columns that stand in for each other."""

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.support import FULL, noise
from treegui.cli import main


@pytest.fixture(scope="module")
def houses():
    """The district all but tells the age, and the garden matters in its own right. The street is noise."""
    random, size = np.random.default_rng(3), 1500
    is_new = random.random(size) < 0.5
    seems_new = is_new ^ (random.random(size) < 0.05)
    frame = noise(random, size).assign(
        built=np.where(is_new, 2000, 1950) + random.integers(0, 20, size),
        district=np.where(seems_new, random.choice(["east", "west"], size), random.choice(["north", "south"], size)),
        garden=random.choice(["yes", "no"], size),
        street=random.choice([f"street {letter}{other}" for letter in "abcdefgh" for other in "abcdefgh"], size),
    )
    return frame.assign(price=100 * is_new + 50 * (frame.garden == "yes") + random.normal(0, 20, size))


def explained(values, groups):
    return 1 - (values - values.groupby(groups).transform("mean")).var() / values.var()


def test_a_column_that_the_tree_passed_over_gets_its_due(houses):
    found = treegui.train(houses, "price", **FULL, max_depth=2).drivers(houses).set_index("column")
    assert found.index[:3].tolist() == ["built", "district", "garden"] and found.importance["district"] == 0
    for name in ("district", "garden"):
        assert found.alone[name] == pytest.approx(explained(houses.price, houses[name]), abs=0.01)
    likeness = explained((houses.built >= 2000) * 1.0, houses.district)
    assert found.stand_ins["built"] == {"district": pytest.approx(likeness, abs=0.01)}
    assert found.stand_ins["garden"] == {} and found.alone[3:].between(0, 0.01).all()


@pytest.mark.parametrize(
    "options", [{"algorithm": "boosting", "trees": 8}, {"algorithm": "id3", "max_depth": 1}, {"balance": True}]
)
def test_classes_and_other_methods(houses, options):
    frame = houses.assign(price=houses.price > 75).drop(columns="street")
    found = treegui.train(frame, "price", **options).drivers(frame).set_index("column")
    assert found.alone["district"] == pytest.approx(explained(frame.price * 1.0, frame.district), abs=0.02)
    assert list(found.stand_ins["built"]) == ["district"]


def test_counts_are_read_as_that_many_rows(houses):
    counts = houses.assign(dear=houses.price > 75).groupby(["district", "garden", "dear"]).size().mul(1000)
    table = counts.reset_index(name="n")
    found = treegui.train(table, "dear", **FULL, weights="n").drivers(table).set_index("column")
    assert found.alone["district"] == pytest.approx(explained((houses.price > 75) * 1.0, houses.district), abs=0.01)


def test_the_command_and_a_tiny_table(tmp_path, capsys):
    pd.DataFrame({"x": [1, 2, 3], "y": list("aab")}).to_csv(tmp_path / "tiny.csv", index=False)
    assert main(["train", str(tmp_path / "tiny.csv"), "--target", "y", "--drivers"]) == 0
    assert "Could be replaced by\nx " in capsys.readouterr().out

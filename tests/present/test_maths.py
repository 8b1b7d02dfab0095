"""The figures that textbooks print."""

import pytest

from tests.support import FULL, analyse, example
from treegui.base.progress import Progress
from treegui.present.nodes.maths import maths_text, node_maths


def test_tennis_has_quinlans_entropy_gains_and_ratios():
    analysis = analyse(example("tennis"), "play", algorithm="id3", holdout=0)
    root = dict(node_maths(analysis.model, 0))
    assert (root["yes"], root["no"], root["Entropy"]) == ("9", "5", "0.940 bits")
    assert (root["Entropy gain"], root["Split information"], root["Gain ratio"]) == (
        "0.247 bits",
        "1.577 bits",
        "0.156",
    )
    rivals = [line.split()[-3:] for line in maths_text(analysis, Progress()).splitlines()[4:8]]
    assert [gain for gain, _, _ in rivals] == ["0.247", "0.152", "0.048", "0.029"]
    assert [ratio for _, _, ratio in rivals] == ["0.156", "0.152", "0.049", "0.019"]


def test_iris_has_the_gini_of_each_leaf():
    model = analyse(example("iris"), "species", **FULL, max_depth=2).model
    assert [dict(node_maths(model, leaf))["Gini"] for leaf in model.tree.leaves] == ["0.000", "0.168", "0.043"]


def test_a_number_has_its_mean_squared_error():
    model = analyse(example("quadratic"), "y", **FULL, max_depth=2).model
    figures = dict(node_maths(model, model.tree.leaves[2]))
    assert figures["Rows"] == "110" and float(figures["Mean squared error"]) == pytest.approx(0.0151, abs=5e-4)

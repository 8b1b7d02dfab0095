from itertools import pairwise

import numpy as np
import pytest

from tests.support import grow
from treegui.analysis.editing.candidates import NodeRows
from treegui.gui.widgets.plot import PlotView


def shown(qtbot, drawing):
    qtbot.addWidget(chart := PlotView("A chart"))
    chart.resize(500, 300)
    chart.show_drawing(drawing)
    chart.show()
    qtbot.waitExposed(chart)
    return chart


@pytest.mark.parametrize("side", ["left", "bottom"])
@pytest.mark.parametrize("many", [12, 200])
def test_names_on_an_axis_never_overlap(qtbot, side, many):
    names = [f"A long category {place}" for place in range(many)]
    chart = shown(qtbot, lambda plot: plot.axis(side, "x", (-0.5, many - 0.5), names=names))
    axis = chart.plot.getAxis(side)
    length = axis.size().height() if side == "left" else axis.size().width()
    ticks = axis._slanted if side == "bottom" else axis._tickLevels[0]
    assert len(ticks) >= 12
    assert all((second[0] - first[0]) * length / many >= 11 for first, second in pairwise(ticks))


def test_gain_is_the_share_of_the_variation_that_a_split_explains(customers):
    analysis = grow(customers, "value", max_depth=1)
    rows, truth = NodeRows(analysis, 0), customers["value"]
    explained = 1 - np.var(truth - analysis.model.node_decisions[0][analysis.leaves]) / np.var(truth)
    assert rows.share_of(rows.preview(analysis.model.tree.split(0)).gain) == pytest.approx(explained)

"""The group panel's plots: each draws its data on a plot that is handed to it."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from treegui.analysis.editing.candidates import Distribution, Thresholds
from treegui.base.arrays import Array
from treegui.base.words import brief
from treegui.gui.widgets.charts import Plot, share_tick
from treegui.model.features import Feature
from treegui.model.targets import Target
from treegui.output.pictures.shading import mixed
from treegui.present.blocks import BELOW, class_colours
from treegui.present.targets.one_group import Histogram

MOST_POINTS = 600
_DIAMOND = 13


def thinned(*series: Array, most: int = MOST_POINTS) -> list[Array]:
    """Evenly spaced points, with both ends."""
    places = np.linspace(0, len(series[0]) - 1, min(len(series[0]), most)).astype(int)
    return [values[places] for values in series]


def movable_line(
    plot: Plot, angle: int, colour: str, span: tuple[float, float] = (0, 1), width: float = 2
) -> pg.InfiniteLine:
    """Its diamond shows that it can be dragged."""
    pens = {"pen": pg.mkPen(colour, width=width), "hoverPen": pg.mkPen(plot.theme.accent, width=4)}
    line = pg.InfiniteLine(angle=angle, movable=True, span=span, markers=[("<|>", 0.5, _DIAMOND)], **pens)
    line.setCursor(Qt.CursorShape.SplitHCursor if angle else Qt.CursorShape.SplitVCursor)
    line.setZValue(10)
    plot.addItem(line, ignoreBounds=True)
    return line


def along_column(feature: Feature, target: Target, rows: Distribution, cuts: Thresholds, plot: Plot) -> None:
    """The rows by class as bars, and the gain of each threshold as a line."""
    edges = np.clip(rows.edges, -1e150, 1e150)
    impurity = cuts.gain + cuts.left_over
    shares = cuts.gain / np.where(impurity > 0, impurity, 1)
    top = float(shares.max(initial=0)) or 1.0
    heights = rows.rows * top / (rows.rows.sum(axis=1).max() or 1)
    colours = class_colours(target)
    below = np.zeros(len(heights))
    for label in sorted(np.flatnonzero(heights.any(axis=0)).tolist(), key=lambda label: label != target.outcome):
        boxes = zip(edges[:-1], below, np.diff(edges), heights[:, label], strict=True)
        plot.bars(boxes, mixed(colours[label], plot.theme.ground, 0.6))
        below = below + heights[:, label]
    x, gain = thinned(np.clip(cuts.cuts, -1e150, 1e150), shares)
    plot.line(x, gain, plot.theme.ink, 1.5)
    plot.feature_axis("bottom", feature, (edges[0], edges[-1]), named=False)
    plot.axis("left", "Gain", (0, top * 1.05), share_tick)


def histogram(found: Histogram, plot: Plot) -> None:
    """The node's rows as bars, and all rows as an outline of the same area."""
    edges = found.edges
    boxes = zip(edges[:-1], np.zeros(len(found.shares)), np.diff(edges), found.shares, strict=True)
    plot.bars(boxes, mixed(BELOW, plot.theme.ground, 0.7))
    plot.line(np.repeat(edges, 2)[1:-1], np.repeat(found.overall, 2), plot.theme.muted, 1)
    if found.unit:
        plot.unit_axis("bottom", "", (edges[0], edges[-1]), found.unit)
    else:
        plot.axis("bottom", "", (edges[0], edges[-1]), brief)
    plot.axis("left", "", (0, 1.05 * float(max(found.shares.max(), found.overall.max()))))
    plot.hideAxis("left")

"""The group panel's plots: each draws its data on a plot that is handed to it."""

import numpy as np

from treegui.analysis.editing.candidates import Distribution, Thresholds
from treegui.base.words import brief
from treegui.gui.widgets.plot import Plot
from treegui.model.features import Feature
from treegui.model.targets import Target
from treegui.output.pictures.shading import mixed
from treegui.present.blocks import BELOW, class_colours
from treegui.present.targets.one_group import Histogram

_MOST_POINTS = 600  # Of a line. The plot has fewer pixels across.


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
    shown = np.linspace(0, len(shares) - 1, min(len(shares), _MOST_POINTS)).astype(int)
    plot.line(np.clip(cuts.cuts[shown], -1e150, 1e150), shares[shown], plot.theme.ink, 1.5)
    plot.feature_axis("bottom", feature, (edges[0], edges[-1]), named=False)
    plot.axis("left", "Gain", (0, top * 1.05), lambda share: f"{100 * share:.4g}%")


def histogram(found: Histogram, plot: Plot) -> None:
    """The node's rows as bars, and all rows as an outline of the same area."""
    edges = found.edges
    boxes = zip(edges[:-1], np.zeros(len(found.shares)), np.diff(edges), found.shares, strict=True)
    plot.bars(boxes, mixed(BELOW, plot.theme.ground, 0.7))
    plot.line(np.repeat(edges, 2)[1:-1], np.repeat(found.overall, 2), plot.theme.muted, 1)
    if found.unit:
        plot.feature_axis("bottom", Feature("", "number", unit=found.unit), (edges[0], edges[-1]))
    else:
        plot.axis("bottom", "", (edges[0], edges[-1]), brief)
    plot.axis("left", "", (0, 1.05 * float(max(found.shares.max(), found.overall.max()))))
    plot.hideAxis("left")

"""The small plots: each draws its data on a plot that is handed to it."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from treegui.analysis.editing.candidates import Distribution, Thresholds
from treegui.base.arrays import Array, Floats
from treegui.base.words import percent
from treegui.gui.widgets.charts import Plot, share_tick
from treegui.learn.fit import Curve
from treegui.model.features import Feature
from treegui.model.targets import Target
from treegui.output.pictures.shading import mixed
from treegui.present.colours import class_colours
from treegui.results.drivers import Driver

MOST_POINTS = 600
BLUE, ORANGE = "#0072B2", "#E07B00"


def thinned(*series: Array, most: int = MOST_POINTS) -> list[Array]:
    """Evenly spaced points, with both ends."""
    places = np.linspace(0, len(series[0]) - 1, min(len(series[0]), most)).astype(int)
    return [values[places] for values in series]


def movable_line(plot: Plot, angle: int, colour: str, span: tuple[float, float] = (0, 1)) -> pg.InfiniteLine:
    pens = {"pen": pg.mkPen(colour, width=2), "hoverPen": pg.mkPen(plot.theme.accent, width=5)}
    line = pg.InfiniteLine(angle=angle, movable=True, span=span, **pens)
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
    colours = class_colours(target) if target.classes else [BLUE]
    below = np.zeros(len(heights))
    for label in sorted(np.flatnonzero(heights.any(axis=0)).tolist(), key=lambda label: label != target.outcome):
        boxes = zip(edges[:-1], below, np.diff(edges), heights[:, label], strict=True)
        plot.bars(boxes, mixed(colours[label], plot.theme.ground, 0.6))
        below = below + heights[:, label]
    x, gain = thinned(np.clip(cuts.cuts, -1e150, 1e150), shares)
    plot.line(x, gain, plot.theme.ink, 1.5)
    plot.feature_axis("bottom", feature, (edges[0], edges[-1]), named=False)
    plot.axis("left", "Gain", (0, top * 1.05), share_tick)


def rising_curve(curve: Sequence[Floats], names: tuple[str, str], plot: Plot) -> None:
    """ROC or cumulative gains, beside what chance would give."""
    plot.line([0, 1], [0, 1], plot.theme.muted, 1, dashed=True)
    plot.line(curve[0], curve[1], ORANGE)
    plot.share_axis("bottom", names[0])
    plot.share_axis("left", names[1])


def predicted_against_actual(actual: Floats, predicted: Floats, target: Target, on: str, plot: Plot) -> None:
    low, high = min(actual.min(), predicted.min()), max(actual.max(), predicted.max())
    margin = 0.04 * (high - low) or 0.5 + 1e-6 * abs(low)
    plot.line([low, high], [low, high], plot.theme.muted, 1, dashed=True)
    plot.dots(actual, predicted, QColor(f"#99{BLUE[1:]}"), 5)
    span = (low - margin, high + margin)
    plot.unit_axis("bottom", f"Actual {target.title}, on {on}", span, target.unit)
    plot.unit_axis("left", "Predicted", span, target.unit)


def pruning_curve(curve: Curve, leaves: int, plot: Plot) -> None:
    """Leaves run on a logarithmic scale, in powers of two."""
    x, training, validated = thinned(np.log2(curve.leaves), curve.training, curve.validated, most=2000)
    top = float(max(training.max(), validated.max(), 1)) * 1.05
    plot.line(np.full(2, np.log2(leaves)), [0, top], plot.theme.muted, 1, dashed=True)
    for errors, colour in ((training, BLUE), (validated, ORANGE)):
        plot.line(x, errors, colour)
        if len(x) < 60:
            plot.dots(x, errors, colour, 5)
    plot.dots([np.log2(curve.leaves[curve.best])], [curve.validated[curve.best]], plot.theme.ink, 11)
    right = max(float(x.max()), np.log2(leaves), 1)
    plot.axis(
        "bottom", "Leaves", (-0.03 * right, 1.03 * right), names=[f"{2**power:,}" for power in range(int(right) + 1)]
    )
    plot.axis("left", "Error left", (0, top), percent)
    plot.legend_of([("Training", BLUE), ("Cross-validated", ORANGE), ("Best size", plot.theme.ink)])


def importance(found: Sequence[Driver], plot: Plot) -> None:
    """The first at the top, each with a bar for the model above one for the column alone."""
    upwards = found[::-1]
    plot.bars(((0, place, driver.importance, 0.38) for place, driver in enumerate(upwards)), BLUE)
    plot.bars(((0, place - 0.38, driver.alone, 0.38) for place, driver in enumerate(upwards)), ORANGE)
    longest = max(max(driver.importance, driver.alone) for driver in found) or 1
    plot.axis("bottom", "", (0, longest * 1.05), percent)
    plot.axis("left", "", (-0.6, len(found) - 0.4), names=[driver.title for driver in upwards])
    plot.legend_of([("In this model", BLUE), ("Alone", ORANGE)])

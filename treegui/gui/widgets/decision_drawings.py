"""The plots of money, and of a number within one node."""

import numpy as np

from treegui.base.arrays import Floats
from treegui.base.words import brief
from treegui.gui.widgets.charts import Plot
from treegui.gui.widgets.drawings import BLUE, ORANGE, thinned
from treegui.output.pictures.shading import mixed
from treegui.present.node_figures import Histogram
from treegui.results.payoff_curves import PayoffByShare, PayoffBySize


def _span(values: Floats) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    margin = 0.08 * (high - low) or 0.1 * abs(high) or 1
    return low - margin, high + margin


def payoff_against_share(curve: PayoffByShare, name: str, plot: Plot) -> None:
    plot.line([0, 1], [curve.baseline] * 2, plot.theme.muted, 1, dashed=True)
    shares, payoffs = thinned(curve.shares, curve.payoffs)
    plot.line(shares, payoffs, ORANGE)
    plot.dots([curve.share_now], [curve.payoff_now], plot.theme.ink, 10)
    plot.share_axis("bottom", f"Rows given {name}, best first")
    plot.axis("left", "Payoff", _span(np.append(curve.payoffs, [curve.payoff_now, curve.baseline])), brief)
    plot.legend_of([("Your decisions", plot.theme.ink), ("Other shares", ORANGE), ("Everyone alike", plot.theme.muted)])


def payoff_against_size(curve: PayoffBySize, leaves: int, plot: Plot) -> None:
    """Leaves run on a logarithmic scale, in powers of two."""
    lines = [("Training", BLUE, curve.training)]
    if curve.held_out is not None:
        lines.append((curve.rows.heading, ORANGE, curve.held_out))
    x, span = np.log2(curve.leaves), _span(np.concatenate([payoffs for _, _, payoffs in lines]))
    plot.line(np.full(2, np.log2(leaves)), span, plot.theme.muted, 1, dashed=True)
    for _, colour, payoffs in lines:
        plot.line(x, payoffs, colour)
        plot.dots(x, payoffs, colour, 5)
    right = max(float(x.max()), np.log2(leaves), 1)
    powers = [f"{2**power:,}" for power in range(int(right) + 1)]
    plot.axis("bottom", "Leaves", (-0.03 * right, 1.03 * right), names=powers)
    plot.axis("left", "Payoff a row", span, brief)
    plot.legend_of([(name, colour) for name, colour, _ in lines])


def histogram(found: Histogram, plot: Plot) -> None:
    """The node's rows as bars, and all rows as an outline of the same area."""
    edges = found.edges
    boxes = zip(edges[:-1], np.zeros(len(found.shares)), np.diff(edges), found.shares, strict=True)
    plot.bars(boxes, mixed(BLUE, plot.theme.ground, 0.7))
    plot.line(np.repeat(edges, 2)[1:-1], np.repeat(found.overall, 2), plot.theme.muted, 1)
    if found.unit:
        plot.unit_axis("bottom", "", (edges[0], edges[-1]), found.unit)
    else:
        plot.axis("bottom", "", (edges[0], edges[-1]), brief)
    plot.axis("left", "", (0, 1.05 * float(max(found.shares.max(), found.overall.max()))))
    plot.hideAxis("left")

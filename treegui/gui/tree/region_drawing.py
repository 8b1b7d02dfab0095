"""Decision regions on a plot, shaded as the tree's leaves are, with the rows on top."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainterPath, QPen, QPolygonF

from treegui.analysis.analysis import Analysis
from treegui.analysis.regions.axes import Axis
from treegui.analysis.regions.patches import Patch
from treegui.analysis.regions.plane import Raster, Regions
from treegui.base.arrays import Floats, Integers, Mask
from treegui.base.words import count
from treegui.gui.widgets.plot import Key, Plot
from treegui.output.pictures.shading import Shade, Shading, Span, mixed

_MOST_IN_LEGEND = 10  # More colours cannot be told apart.
_MANY_POINTS = 800  # From here, dots are smaller, so that they hide less of each other.


@dataclass(frozen=True, eq=False)
class RegionDrawing:
    """Made on a worker, so that drawing only has to add the items. The arrays have an entry for each point."""

    analysis: Analysis
    regions: Regions
    x: Floats
    y: Floats
    y_span: tuple[float, float]
    truth: Floats
    is_test: Mask
    is_step_line: bool  # Whether a number is drawn upward, against one column.
    point_colours: Integers  # Places among the shading's colours.
    shading: Shading  # Of each patch, or each cell of the raster.
    picked: Mask | None = None  # The points of a selected node. The others are then drawn faintly.

    @classmethod
    def of(cls, analysis: Analysis, regions: Regions) -> "RegionDrawing":
        target, truth = analysis.model.target, analysis.problem.truth[0][regions.rows]
        if regions.raster is None:
            painted = np.array([patch.values for patch in regions.patches]).reshape(-1, target.width)
        else:
            painted = regions.raster.values.reshape(-1, target.width)
        shading = Shading(analysis.model, painted, _scale_span(analysis, regions))
        is_step_line = regions.y is None and target.has_row_amounts
        if regions.y:
            y, y_span = regions.places[1], (regions.y.low, regions.y.high)
        elif not is_step_line:
            y, y_span = np.random.default_rng(1).uniform(0.04, 0.96, len(truth)), (0.0, 1.0)
        else:
            both = np.append(truth, regions.predicted) if len(truth) else painted
            low, high = float(both.min()), float(both.max())
            margin = 0.04 * (high - low) or 0.5 + 1e-6 * abs(low)
            y, y_span = truth, (low - margin, high + margin)
        return cls(
            analysis=analysis,
            regions=regions,
            x=regions.places[0],
            y=y,
            y_span=y_span,
            truth=truth,
            is_step_line=is_step_line,
            is_test=np.isin(regions.rows, analysis.required_setup.held_out),
            point_colours=_point_colours(shading, truth),
            shading=shading,
        )

    def outline(self, patch: Patch) -> QPolygonF:
        """With one column, a patch runs the whole height of the plot."""
        corners = [*patch.outline, patch.outline[0]]
        if self.regions.y is None:
            low, high = self.y_span
            corners = [(x, low + y * (high - low)) for x, y in corners]
        return QPolygonF([QPointF(x, y) for x, y in corners])

    def path(self, patches: list[Patch]) -> QPainterPath:
        path = QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)
        for patch in patches:
            path.addPolygon(self.outline(patch))
        return path

    def patch_at(self, at: QPointF) -> Patch | None:
        holding = (
            patch for patch in self.regions.patches if self.outline(patch).containsPoint(at, Qt.FillRule.OddEvenFill)
        )
        return next(holding, None)

    def text_at(self, at: QPointF) -> str:
        """What is predicted at a place, and what the rows there show."""
        if (raster := self.regions.raster) is not None:
            x, (bottom, top) = self.regions.x, self.y_span
            shares = np.array([(at.x() - x.low) / (x.high - x.low), (at.y() - bottom) / (top - bottom)])
            cell = tuple(np.clip(shares * raster.cover.shape, 0, np.subtract(raster.cover.shape, 1)).astype(int))
            values = raster.values[cell]
            return f"Predicted: {self._figure(values, values)}" if raster.cover[cell] > 0.5 else ""
        patch, target = self.patch_at(at), self.analysis.model.target
        if patch is None or not len(patch.points):
            return ""
        observed = target.answers(self.truth[patch.points]).mean(axis=0)
        actual, predicted = self._figure(observed, patch.values), self._figure(patch.values, patch.values)
        return f"{count(len(patch.points), 'point')} here: {actual}. Predicted: {predicted}."

    def _figure(self, values: Floats, predicted: Floats) -> str:
        target = self.analysis.model.target
        label = target.outcome if target.has_one_figure else int(predicted.argmax())
        return " ".join([target.figure_text(values[label]), *target.class_names[label : label + 1]])

    def __call__(self, plot: Plot) -> None:
        regions, target = self.regions, self.analysis.model.target
        if regions.raster is None:
            self._draw_patches(plot)
        else:
            self._draw_raster(plot, regions.raster)
        self._draw_points(plot)
        self._draw_own_split(plot)
        plot.badges(self._numbers())
        if self.is_step_line:
            plot.line(*self._steps(), plot.theme.ink, 2.5)
        _draw_axis(plot, "bottom", regions.x)
        if regions.y:
            _draw_axis(plot, "left", regions.y)
        else:
            plot.feature_axis("left", target.as_feature, self.y_span)
            plot.showAxis("left", self.is_step_line)
        self._draw_legend(plot)

    def _draw_patches(self, plot: Plot) -> None:
        by_shade: dict[Shade, list[Patch]] = {}
        for place, patch in enumerate(self.regions.patches):
            by_shade.setdefault(self.shading.shade(place), []).append(patch)
        outline = QPen(mixed(plot.theme.muted, plot.theme.ground, 0.7), 1)
        for shade, patches in by_shade.items():
            plot.path(self.path(patches), shade.on(plot.theme), outline)

    def _draw_raster(self, plot: Plot, raster: Raster) -> None:
        x, shading = self.regions.x, self.shading
        hues = np.array([QColor(colour).getRgb() for colour in shading.colours], np.uint8)
        pixels = hues[shading.hue].reshape(*raster.cover.shape, 4)
        pixels[..., 3] = 255 * shading.strength.reshape(raster.cover.shape) * raster.cover
        image = pg.ImageItem(pixels, levels=(0, 255))
        image.setRect(QRectF(x.low, self.y_span[0], x.high - x.low, self.y_span[1] - self.y_span[0]))
        plot.addItem(image, ignoreBounds=True)

    def _draw_points(self, plot: Plot) -> None:
        solid = [QColor(colour) for colour in self.shading.colours]
        faint = [QColor(colour.red(), colour.green(), colour.blue(), 50) for colour in solid]
        picked = np.ones(len(self.x), bool) if self.picked is None else self.picked
        colours = [
            solid[colour] if is_picked else faint[colour]
            for colour, is_picked in zip(self.point_colours.tolist(), picked.tolist(), strict=True)
        ]
        plot.dots(self.x, self.y, colours, self.is_test.tolist(), size=6.5 if len(self.x) < _MANY_POINTS else 4.5)

    def _draw_own_split(self, plot: Plot) -> None:
        """The line that this node draws stands out from those that are drawn below it."""
        for edge in self.regions.edges:
            if edge.node == self.regions.node:
                span = edge.span if self.regions.y else self.y_span
                x, y = (span, (edge.value, edge.value)) if edge.axis else ((edge.value, edge.value), span)
                plot.line(x, y, plot.theme.ink, 2.5)

    def _numbers(self) -> list[tuple[QRectF, str]]:
        """Each group's number, in its largest region. Where other columns part a region, it has a range of them."""
        boxes: dict[str, QRectF] = {}
        for patch in (patch for patch in self.regions.patches if len(patch.points)):
            numbers = self.analysis.model.tree.leaf_number[self.analysis.leaves[self.regions.rows[patch.points]]]
            text = "–".join(map(str, dict.fromkeys([numbers.min(), numbers.max()])))
            box = _box_within(self.outline(patch))
            boxes[text] = max(boxes.get(text, box), box, key=lambda box: box.width() * box.height())
        return [(box, text) for text, box in boxes.items()]

    def _draw_legend(self, plot: Plot) -> None:
        """Among several classes, the shades are the colours of the points."""
        target, shading = self.analysis.model.target, self.shading
        names = target.words.point_names if shading.is_scale else target.class_names
        plot.keys += map(Key, names[:_MOST_IN_LEGEND], shading.colours)
        if shading.is_scale and plot.is_for_file:  # In the window, the tree's key stands beside it.
            plot.keys += [Key(text, shade.on(plot.theme).name(), True) for shade, text in shading.keys[::2] if shade]

    def _steps(self) -> tuple[Floats, Floats]:
        regions = self.regions
        if regions.raster is not None:
            edges = np.linspace(regions.x.low, regions.x.high, len(regions.raster.values) + 1)
            is_covered = np.repeat(regions.raster.cover[:, 0] > 0.5, 2)
            return np.repeat(edges, 2)[1:-1][is_covered], np.repeat(regions.raster.values[:, 0, 0], 2)[is_covered]
        steps = np.array(
            sorted((min(patch.outline)[0], max(patch.outline)[0], patch.values[0]) for patch in regions.patches)
        )
        return steps[:, :2].ravel(), np.repeat(steps[:, 2], 2)


def _box_within(outline: QPolygonF) -> QRectF:
    """A slanting region does not fill its bounds, so it gets a small box about its middle."""
    box, corners = outline.boundingRect(), outline.toList()[:-1]
    if (
        all(corner.x() in (box.left(), box.right()) or corner.y() in (box.top(), box.bottom()) for corner in corners)
        and len(corners) == 4
    ):
        return box
    box.setSize(box.size() / 4)
    box.moveCenter(sum(corners, QPointF()) / len(corners))
    return box


def _point_colours(shading: Shading, truth: Floats) -> Integers:
    """On a scale, a row has the outcome or not, or is above the average or not."""
    target = shading.model.target
    if not shading.is_scale:
        return truth.astype(int)
    return np.greater(target.row_figures(truth), shading.span.usual).astype(int)


def _scale_span(analysis: Analysis, regions: Regions) -> Span | None:
    """Without leaves to set the ends of the scale, the predictions do."""
    if regions.raster is None:
        return None
    target = analysis.model.target
    predicted = regions.predicted[:, target.outcome]
    if not len(predicted):
        return Span(0.0, 0.5, 1.0)
    return Span(float(predicted.min()), float(predicted.mean()), float(predicted.max()))


def _draw_axis(plot: Plot, side: str, axis: Axis) -> None:
    plot.feature_axis(side, axis.feature, (axis.low, axis.high), levels=axis.levels, is_whole=axis.is_discrete)

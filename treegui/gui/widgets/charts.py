"""Plots. A drawing is a function of a plot and a theme, so the one on screen can be drawn again on white for a file."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QPainter, QPainterPath, QPen, QTransform
from PySide6.QtWidgets import QFrame

from treegui.base.words import column_figure, one_line, shortened
from treegui.gui import style
from treegui.gui.widgets.chart_axis import Axis
from treegui.gui.widgets.chart_marks import Badges, Dots, ScreenDots, Shape
from treegui.model.features import Feature
from treegui.output.pictures.theme import LIGHT, Theme, font
from treegui.table.kinds import date_text
from treegui.table.units import CLOCK_UNITS, show_roughly

Drawing = Callable[["Plot"], object]
_KEYS_IN_A_ROW = 4
_PICTURE_SIZE = QSizeF(800, 450)

pg.setConfigOptions(antialias=True, exitCleanup=False)


@dataclass(frozen=True)
class Reading:
    """What a chart says of the place under the pointer, and where it puts a marker, in the plot's own units."""

    text: str
    marker: tuple[float, float] | None = None


def share_tick(share: float) -> str:
    return f"{100 * share:.4g}%"


@dataclass(frozen=True)
class _Key:
    """A line of a legend. A heading has no colour."""

    name: str
    colour: str | None = None
    is_swatch: bool = False


class Plot(pg.PlotItem):
    def __init__(self, theme: Theme, is_for_file: bool = False) -> None:
        super().__init__(axisItems={side: Axis(side) for side in ("left", "bottom")}, enableMenu=False)
        self.theme, self.is_for_file = theme, is_for_file
        self.key = pg.LegendItem(verSpacing=-3, colCount=_KEYS_IN_A_ROW, labelTextSize="11px")
        self.key.setFlag(self.key.GraphicsItemFlag.ItemIgnoresTransformations, False)
        self.key.mouseDragEvent = lambda event: event.ignore()
        self.layout.addItem(self.key, 4, 0, 1, 2)
        self.layout.setAlignment(self.key, Qt.AlignmentFlag.AlignHCenter)
        self.layout.setContentsMargins(4, 6, 10, 6)
        self._dots: dict[object, pg.GraphicsObject] = {}
        self._legend: object = None
        self.hideButtons()
        self.setMouseEnabled(False, False)
        self.disableAutoRange()

    def draw(self, drawing: Drawing, theme: Theme) -> None:
        self.theme = theme
        self._dots, self._spare_dots = {}, self._dots  # An edit moves no point, and they are slow to make.
        self.clear()
        self._wanted_legend: list[_Key] = []
        for side in ("left", "bottom"):
            self.showAxis(side)
            self.getAxis(side).setPen(theme.line)
            self.getAxis(side).setTextPen(theme.muted)
        drawing(self)
        if self._legend != (theme, self._wanted_legend):
            self._legend = (theme, self._wanted_legend)
            self._fill_legend()

    def axis(
        self,
        side: str,
        name: str,
        span: tuple[float, float],
        spell: Callable[[float], str] | None = None,
        names: Sequence[str] = (),
    ) -> None:
        """`names` label the whole numbers from 0."""
        axis = self.getAxis(side)
        axis.spell, axis.is_time = spell or (lambda value: column_figure(value, 7)), spell is date_text
        axis.is_clock = False
        axis.names, axis.is_whole = names, False
        axis.fit_names()
        axis.entitle(one_line(name), self.theme.ink)
        if side == "left":
            axis.setWidth(None)
            self.setYRange(*span, padding=0)
        else:
            self.setXRange(*span, padding=0)

    def feature_axis(
        self,
        side: str,
        feature: Feature,
        span: tuple[float, float],
        *,
        named: bool = True,
        levels: Sequence[int] = (),
        is_whole: bool = False,
    ) -> None:
        """`levels` are the categories to show, if not all in their own order."""
        names = [feature.text(level) for level in levels or range(len(feature.levels))]
        spell = date_text if feature.kind == "date" else partial(show_roughly, unit=feature.unit, digits=7)
        self.axis(side, feature.title if named else "", span, spell, names)
        self.getAxis(side).is_whole = is_whole
        self.getAxis(side).is_clock = feature.unit in CLOCK_UNITS

    def unit_axis(self, side: str, name: str, span: tuple[float, float], unit: str | None) -> None:
        self.feature_axis(side, Feature(name, "number", unit=unit), span)

    def path(self, path: QPainterPath, fill: QColor | str | None, outline: QPen | None = None) -> None:
        self.addItem(Shape(lambda to_scene: to_scene.map(path), fill, outline), ignoreBounds=True)

    def line(self, x: Any, y: Any, colour: str, width: float = 2, dashed: bool = False) -> None:
        pen = QPen(QColor(colour), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
        self.path(pg.arrayToQPath(np.asarray(x, float), np.asarray(y, float)), None, pen)

    def bars(self, boxes: Iterable[tuple[float, float, float, float]], colour: QColor | str) -> None:
        """Each is left, bottom, width and height."""
        path = QPainterPath()
        for box in boxes:
            path.addRect(*box)
        self.path(path, colour)

    def dots(self, x: Any, y: Any, colour: QColor | str | None, size: float = 6, outline: str | None = None) -> None:
        x, y, pen = np.asarray(x, float), np.asarray(y, float), QPen(QColor(outline), 1.5) if outline else None

        def circles(to_scene: QTransform) -> QPainterPath:
            path = QPainterPath()
            path.setFillRule(Qt.FillRule.WindingFill)
            for point in map(QPointF, x.tolist(), y.tolist()):
                path.addEllipse(to_scene.map(point), size / 2, size / 2)
            return path

        if self.is_for_file:
            self.addItem(Shape(circles, colour, pen), ignoreBounds=True)
        else:
            key = (x.tobytes(), y.tobytes(), colour and QColor(colour).rgba(), size, outline)
            self._dots[key] = self._spare_dots.get(key) or pg.ScatterPlotItem(
                x=x, y=y, brush=colour, pen=pen, size=size
            )
            self.addItem(self._dots[key], ignoreBounds=True)

    def mixed_dots(self, x: Any, y: Any, colours: Sequence[QColor], hollow: Sequence[bool], size: float) -> None:
        """Each has its own colour, and they are drawn in the order given."""
        key = (x.tobytes(), y.tobytes(), tuple(map(QColor.rgba, colours)), tuple(hollow), size)
        kind = Dots if self.is_for_file else ScreenDots
        self._dots[key] = self._spare_dots.get(key) or kind(
            list(map(QPointF, x.tolist(), y.tolist())), colours, hollow, size
        )
        self.addItem(self._dots[key], ignoreBounds=True)

    def badges(self, texts: Sequence[tuple[QRectF, str]]) -> None:
        self.addItem(Badges(texts, self.theme), ignoreBounds=True)

    def add_swatches(self, entries: Iterable[tuple[str, str]]) -> None:
        """Under the legend's dots, the names of shades."""
        self._wanted_legend += [_Key(name, colour, is_swatch=True) for name, colour in entries]

    def legend_of(self, entries: Iterable[tuple[str, str]], heading: str = "") -> None:
        """Names and their colours, under the plot, where they cover nothing."""
        self._wanted_legend = [_Key(heading)] if heading else []
        self._wanted_legend += [_Key(name, colour) for name, colour in entries]

    def _fill_legend(self) -> None:
        self.key.clear()
        self.key.setLabelTextColor(self.theme.ink)
        for key in self._wanted_legend:
            text = escape(shortened(key.name, 22))
            if key.is_swatch:
                sample = pg.ScatterPlotItem(brush=key.colour, pen=self.theme.line, size=13, symbol="s")
            else:
                sample = pg.ScatterPlotItem(brush=key.colour, pen=None, size=9)
            self.key.addItem(sample, text if key.colour else f"<b>{text}</b>")
        for sample, _ in self.key.items:
            sample.mouseClickEvent = lambda event: event.ignore()
        self.key.setMinimumWidth(1)  # Or it would push a narrow plot out of sight.
        self.key.setMaximumSize(self.key.layout.preferredSize() if self.key.items else QSizeF(0, 0))


class PlotView(pg.GraphicsView):
    clicked = Signal(QPointF)  # In the plot's own units.

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumSize(120, 110)
        self.plot = Plot(style.theme())
        self.drawing: Drawing | None = None
        self.caption = ""  # What the window says beside the plot, for its picture to carry.
        self.read_at: Callable[[QPointF], Reading | None] | None = None  # Is given a place in the plot's own units.
        self.reading: Reading | None = None
        self._pointer = QPointF()
        self.setCentralItem(self.plot)
        self.scene().sigMouseMoved.connect(self._read)
        self.scene().sigMouseClicked.connect(self._clicked)

    def picture(self) -> "PlotPicture | None":
        return PlotPicture(self.drawing, self.caption) if self.drawing else None

    def show_drawing(self, drawing: Drawing) -> None:
        self.drawing, self.reading = drawing, None
        self.setBackground(style.theme().ground)
        self.plot.draw(drawing, style.theme())

    def _read(self, pointer: QPointF) -> None:
        if self.read_at is not None:
            is_inside = self.plot.vb.sceneBoundingRect().contains(pointer)
            self.reading = self.read_at(self.plot.vb.mapSceneToView(pointer)) if is_inside else None
            self._pointer = pointer
            self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.reading = None
        self.viewport().update()

    def drawForeground(self, painter: QPainter, _: object) -> None:
        if self.reading is None:
            return
        theme, area = self.plot.theme, self.plot.vb.sceneBoundingRect().adjusted(10, 8, -10, -8)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.reading.marker is not None:
            painter.setPen(QPen(QColor(theme.ink), 2))
            painter.drawEllipse(self.plot.vb.mapViewToScene(QPointF(*self.reading.marker)), 5, 5)
        painter.setFont(font(12))
        box = painter.boundingRect(area, Qt.TextFlag.TextWordWrap, self.reading.text)
        if self._pointer.y() < area.center().y():  # It keeps out of the pointer's way.
            box.moveBottom(area.bottom())
        painter.setPen(QColor(theme.line))
        painter.setBrush(QColor(theme.card))
        painter.drawRoundedRect(box.adjusted(-6, -3, 6, 3), 4, 4)
        painter.setPen(QColor(theme.ink))
        painter.drawText(box.adjusted(0, 0, 1, 0), Qt.TextFlag.TextWordWrap, self.reading.text)

    def _clicked(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.plot.vb.sceneBoundingRect().contains(event.scenePos()):
            self.clicked.emit(self.plot.vb.mapSceneToView(event.scenePos()))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        event.ignore()  # The workspace offers to save or copy the picture.


class PlotPicture:
    """A drawing at a fixed size and on white. It paints only on the window's thread."""

    def __init__(self, drawing: Drawing, caption: str) -> None:
        self.size, self._view, self._plot = (
            _PICTURE_SIZE,
            pg.GraphicsView(background=LIGHT.ground),
            Plot(LIGHT, is_for_file=True),
        )
        self._view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self._view.setCentralItem(self._plot)
        self._view.resize(self.size.toSize())
        self._plot.draw(drawing, LIGHT)
        self._caption = one_line(caption)
        self._plot.layout.setContentsMargins(16, 16, 20, 46 if caption else 12)
        self._view.show()
        for _ in range(2):  # An axis learns how wide its text is by painting it.
            self._view.grab()
            self._plot.layout.activate()
        self._view.hide()

    def paint(self, painter: QPainter) -> None:
        area = QRectF(QPointF(), self.size)
        self._view.scene().render(painter, area, area)
        painter.setFont(font(11))
        painter.setPen(QColor(LIGHT.muted))
        painter.drawText(area.adjusted(20, area.height() - 40, -20, 0), Qt.TextFlag.TextWordWrap, self._caption)

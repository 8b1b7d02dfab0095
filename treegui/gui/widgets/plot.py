"""Plots. A drawing is a function of a plot and a theme, so the one on screen can be drawn again on white for a file."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from html import escape
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QFrame

from treegui.base.words import column_figure, one_line, shortened
from treegui.gui import style
from treegui.gui.widgets.chart_view import paint_reading
from treegui.gui.widgets.plot_axis import Axis
from treegui.gui.widgets.plot_marks import Badges, Dots, ScreenDots, Shape
from treegui.model.features import Feature
from treegui.output.pictures.theme import LIGHT, Theme, font
from treegui.table.kinds import date_text
from treegui.table.units import CLOCK_UNITS, show_roughly

Drawing = Callable[["Plot"], object]
_KEYS_IN_A_ROW, _LONGEST_KEY, _DIAMOND = 4, 22, 13
_PICTURE_SIZE = QSizeF(800, 450)

pg.setConfigOptions(antialias=True, exitCleanup=False)


@dataclass(frozen=True)
class Reading:
    """What a chart says of the place under the pointer, and where it puts a marker, in the plot's own units."""

    text: str
    marker: tuple[float, float] | None = None


class Key(NamedTuple):
    """An entry of a legend: a dot, or a square of a region's shade."""

    name: str
    colour: str
    is_swatch: bool = False


class Plot(pg.PlotItem):
    def __init__(self, theme: Theme, is_for_file: bool = False) -> None:
        super().__init__(axisItems={side: Axis(side) for side in ("left", "bottom")}, enableMenu=False)
        self.theme, self.is_for_file = theme, is_for_file
        self.legend_box = pg.LegendItem(verSpacing=-3, colCount=_KEYS_IN_A_ROW, labelTextSize="11px")
        self.legend_box.setFlag(self.legend_box.GraphicsItemFlag.ItemIgnoresTransformations, False)
        self.legend_box.mouseDragEvent = lambda event: event.ignore()
        self.layout.addItem(self.legend_box, 4, 0, 1, 2)
        self.layout.setAlignment(self.legend_box, Qt.AlignmentFlag.AlignHCenter)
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
        self.keys: list[Key] = []  # A drawing adds those of its legend.
        for side in ("left", "bottom"):
            self.showAxis(side)
            self.getAxis(side).setPen(theme.line)
            self.getAxis(side).setTextPen(theme.muted)
        drawing(self)
        if self._legend != (theme, self.keys):
            self._legend = (theme, self.keys)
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
        axis.set_title(one_line(name), self.theme.ink)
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

    def path(self, path: QPainterPath, fill: QColor | str | None, outline: QPen | None = None) -> None:
        self.addItem(Shape(path, fill, outline), ignoreBounds=True)

    def line(self, x: Any, y: Any, colour: str, width: float = 2, dashed: bool = False) -> None:
        pen = QPen(QColor(colour), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
        self.path(pg.arrayToQPath(np.asarray(x, float), np.asarray(y, float)), None, pen)

    def bars(self, boxes: Iterable[tuple[float, float, float, float]], colour: QColor | str) -> None:
        """Each is left, bottom, width and height."""
        path = QPainterPath()
        for box in boxes:
            path.addRect(*box)
        self.path(path, colour)

    def dots(self, x: Any, y: Any, colours: Sequence[QColor], hollow: Sequence[bool], size: float) -> None:
        """They are drawn in the order given."""
        key = (x.tobytes(), y.tobytes(), tuple(map(QColor.rgba, colours)), tuple(hollow), size)
        kind = Dots if self.is_for_file else ScreenDots
        self._dots[key] = self._spare_dots.get(key) or kind(x, y, colours, hollow, size)
        self.addItem(self._dots[key], ignoreBounds=True)

    def movable_line(
        self, angle: int, colour: str, span: tuple[float, float] = (0, 1), width: float = 2
    ) -> pg.InfiniteLine:
        """Its diamond shows that it can be dragged."""
        pens = {"pen": pg.mkPen(colour, width=width), "hoverPen": pg.mkPen(self.theme.accent, width=4)}
        line = pg.InfiniteLine(angle=angle, movable=True, span=span, markers=[("<|>", 0.5, _DIAMOND)], **pens)
        line.setCursor(Qt.CursorShape.SplitHCursor if angle else Qt.CursorShape.SplitVCursor)
        line.setZValue(10)
        self.addItem(line, ignoreBounds=True)
        return line

    def badges(self, texts: Sequence[tuple[QRectF, str]]) -> None:
        self.addItem(Badges(texts, self.theme), ignoreBounds=True)

    def _fill_legend(self) -> None:
        self.legend_box.clear()
        self.legend_box.setLabelTextColor(self.theme.ink)
        for key in self.keys:
            if key.is_swatch:
                sample = pg.ScatterPlotItem(brush=key.colour, pen=self.theme.line, size=13, symbol="s")
            else:
                sample = pg.ScatterPlotItem(brush=key.colour, pen=None, size=9)
            self.legend_box.addItem(sample, escape(shortened(key.name, _LONGEST_KEY)))
        for sample, _ in self.legend_box.items:
            sample.mouseClickEvent = lambda event: event.ignore()
        self.legend_box.setMinimumWidth(1)  # Or it would push a narrow plot out of sight.
        self.legend_box.setMaximumSize(
            self.legend_box.layout.preferredSize() if self.legend_box.items else QSizeF(0, 0)
        )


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
        self.destroyed.connect(self.plot.ctrlMenu.deleteLater)  # pyqtgraph always makes it, with no parent.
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
        marker = self.reading.marker and self.plot.vb.mapViewToScene(QPointF(*self.reading.marker))
        paint_reading(painter, self.plot.vb.sceneBoundingRect(), self.reading.text, self._pointer, marker)

    def _clicked(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.plot.vb.sceneBoundingRect().contains(event.scenePos()):
            self.clicked.emit(self.plot.vb.mapSceneToView(event.scenePos()))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        event.ignore()  # The workspace offers to save or copy the picture.


class PlotPicture:
    """A drawing at a fixed size and on white. It paints only on the window's thread."""

    def __init__(self, drawing: Drawing, caption: str) -> None:
        self.size, self._plot = _PICTURE_SIZE, Plot(LIGHT, is_for_file=True)
        self._view = pg.GraphicsView(background=LIGHT.ground)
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

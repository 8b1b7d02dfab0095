"""Bars and plots for paper. One unit is one point."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from treegui.base.arrays import Floats
from treegui.base.words import one_line
from treegui.output.pictures.fonts import font
from treegui.output.pictures.theme import LIGHT

_TITLE_POINTS, _TEXT_POINTS = 11, 8
_LINE, _GAP = 13.0, 5.0
_HEADING = 2 * _LINE + _GAP  # A title, and a note under it.
_BAR_PITCH, _BAR_THICKNESS, _DOT_RADIUS = 15.0, 10.0, 2.2
_WIDEST_LABELS = 0.45  # As a share of the chart's width.
_PLOT_HEIGHT, _TICKS_WIDTH, _MOST_TICKS = 245.0, 46.0, 6
_FAINT_POINT = 0.45
_LEFT, _RIGHT, _CENTRE = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight, Qt.AlignmentFlag.AlignHCenter


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    text: str
    colour: QColor
    dot: float = math.nan  # A second value, to compare.


@dataclass(frozen=True, kw_only=True)
class BarChart:
    title: str
    note: str
    bars: Sequence[Bar]
    reference: float = math.nan  # Where a dashed line crosses the bars.

    @property
    def height(self) -> float:
        return _HEADING + len(self.bars) * _BAR_PITCH

    def paint(self, painter: QPainter, area: QRectF) -> None:
        area = _paint_heading(painter, area, self.title, self.note)
        width_of = painter.fontMetrics().horizontalAdvance
        labels = min(max(width_of(bar.label) for bar in self.bars) + _GAP, _WIDEST_LABELS * area.width())
        figures = max(width_of(bar.text) for bar in self.bars) + _GAP
        values = [0, *(bar.value for bar in self.bars), *(bar.dot for bar in self.bars)]
        span, ends = (np.nanmin(values), np.nanmax(values)), (area.left() + labels + figures + _GAP, area.right())

        def across(value: float) -> float:
            return float(np.interp(value, span, ends))

        for place, bar in enumerate(self.bars):
            top = area.top() + place * _BAR_PITCH
            middle = top + _BAR_PITCH / 2
            _write(painter, QRectF(area.left(), top, labels, _BAR_PITCH), bar.label, _LEFT)
            _write(painter, QRectF(area.left() + labels, top, figures, _BAR_PITCH), bar.text, _RIGHT)
            box = QRectF(across(0), middle - _BAR_THICKNESS / 2, across(bar.value) - across(0), _BAR_THICKNESS)
            painter.fillRect(box.normalized(), bar.colour)
            if not math.isnan(bar.dot):
                _paint_dot(painter, QPointF(across(bar.dot), middle), QColor(LIGHT.ink))
        if not math.isnan(self.reference):
            painter.setPen(_dashed())
            painter.drawLine(QLineF(across(self.reference), area.top(), across(self.reference), area.bottom()))


@dataclass(frozen=True)
class Axis:
    name: str
    values: Floats
    spell: Callable[[float], str]


@dataclass(frozen=True, kw_only=True)
class Plot:
    title: str
    note: str
    x: Axis
    y: Axis
    colour: str
    reference: QLineF  # A dashed line, in the axes' own units.
    mark: QPointF | None = None
    is_joined: bool = True
    height: float = _PLOT_HEIGHT

    def paint(self, painter: QPainter, area: QRectF) -> None:
        area = _paint_heading(painter, area, self.title, self.note)
        frame = area.adjusted(_TICKS_WIDTH + _LINE, _GAP, -_LINE, -2 * _LINE - _GAP)
        ends = [self.reference.p1(), self.reference.p2(), *([] if self.mark is None else [self.mark])]
        x_ticks = ticks(np.append(self.x.values, [end.x() for end in ends]))
        y_ticks = ticks(np.append(self.y.values, [end.y() for end in ends]))

        def at(x: float, y: float) -> QPointF:
            return QPointF(
                float(np.interp(x, x_ticks[[0, -1]], (frame.left(), frame.right()))),
                float(np.interp(y, y_ticks[[0, -1]], (frame.bottom(), frame.top()))),
            )

        for tick in x_ticks.tolist():
            left = at(tick, 0).x()
            _paint_grid_line(painter, QLineF(left, frame.top(), left, frame.bottom()))
            box = QRectF(left - _TICKS_WIDTH / 2, frame.bottom() + 2, _TICKS_WIDTH, _LINE)
            _write(painter, box, self.x.spell(tick), _CENTRE, LIGHT.muted)
        for tick in y_ticks.tolist():
            top = at(0, tick).y()
            _paint_grid_line(painter, QLineF(frame.left(), top, frame.right(), top))
            box = QRectF(frame.left() - _TICKS_WIDTH - 3, top - _LINE / 2, _TICKS_WIDTH, _LINE)
            _write(painter, box, self.y.spell(tick), _RIGHT, LIGHT.muted)
        self._paint_axis_names(painter, area, frame)
        painter.setPen(_dashed())
        painter.drawLine(at(self.reference.x1(), self.reference.y1()), at(self.reference.x2(), self.reference.y2()))
        self._paint_points(painter, [at(x, y) for x, y in zip(self.x.values, self.y.values, strict=True)])
        if self.mark is not None:
            _paint_dot(painter, at(self.mark.x(), self.mark.y()), QColor(LIGHT.ink), 1.5 * _DOT_RADIUS)

    def _paint_axis_names(self, painter: QPainter, area: QRectF, frame: QRectF) -> None:
        _write(painter, QRectF(frame.left(), area.bottom() - _LINE, frame.width(), _LINE), self.x.name, _CENTRE)
        painter.save()
        painter.translate(area.left(), frame.bottom())
        painter.rotate(-90)
        _write(painter, QRectF(0, 0, frame.height(), _LINE), self.y.name, _CENTRE)
        painter.restore()

    def _paint_points(self, painter: QPainter, points: list[QPointF]) -> None:
        colour = QColor(self.colour)
        if self.is_joined:
            painter.setPen(QPen(colour, 1.8))
            painter.drawPolyline(points)
            return
        colour.setAlphaF(_FAINT_POINT)
        for point in points:
            _paint_dot(painter, point, colour, _DOT_RADIUS / 1.5)


Chart = BarChart | Plot


def ticks(values: Floats) -> Floats:
    """Round numbers, evenly spaced, from under the least value to over the greatest."""
    low, high = float(values.min()), float(values.max())
    if math.isclose(low, high):
        low, high = low - (abs(low) or 1), high + (abs(high) or 1)
    least_step = (high - low) / _MOST_TICKS
    power = 10.0 ** math.floor(math.log10(least_step))
    step = next(power * digit for digit in (1, 2, 5, 10) if power * digit >= least_step)
    return np.arange(math.floor(round(low / step, 9)), math.ceil(round(high / step, 9)) + 1) * step


def _paint_heading(painter: QPainter, area: QRectF, title: str, note: str) -> QRectF:
    """Gives the room that is left, and leaves the painter with the font for it."""
    line = QRectF(area.left(), area.top(), area.width(), _LINE)
    painter.setFont(font(_TITLE_POINTS, bold=True))
    _write(painter, line, title, _LEFT)
    painter.setFont(font(_TEXT_POINTS))
    _write(painter, line.translated(0, _LINE + 1), note, _LEFT, LIGHT.muted)
    return area.adjusted(0, _HEADING, 0, 0)


def _write(painter: QPainter, box: QRectF, text: str, side: Qt.AlignmentFlag, colour: str = LIGHT.ink) -> None:
    painter.setPen(QColor(colour))
    fitting = painter.fontMetrics().elidedText(one_line(text), Qt.TextElideMode.ElideRight, math.ceil(box.width()))
    painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, fitting)


def _paint_dot(painter: QPainter, centre: QPointF, colour: QColor, radius: float = _DOT_RADIUS) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawEllipse(centre, radius, radius)


def _paint_grid_line(painter: QPainter, line: QLineF) -> None:
    painter.setPen(QPen(QColor(LIGHT.line), 0.3))
    painter.drawLine(line)


def _dashed() -> QPen:
    return QPen(QColor(LIGHT.muted), 0.7, Qt.PenStyle.DashLine)

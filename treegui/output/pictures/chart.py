"""The one painter of charts, for the window and for every export. Its lengths are in proportion to the text's size."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from treegui.base.arrays import Floats
from treegui.base.words import one_line
from treegui.output.pictures.shading import mixed
from treegui.output.pictures.theme import LIGHT, Theme, font, text_width
from treegui.present.blocks import INK, MUTED, Axis, Chart, Mark, Series
from treegui.table.units import CLOCK_STEPS, CLOCK_UNITS

# In text sizes.
_LINE, _GAP, _BAR, _BAR_PITCH, _PLOT_HEIGHT = 1.45, 0.6, 0.95, 2.0, 18
_TICK_PITCH_ACROSS, _TICK_PITCH_UP = 5.5, 2.2  # Ticks that stand closer would have labels that touch.
_MOST_TICKS = 10  # More make a large chart look crowded.
_RADII = {Mark.DOTS: 0.2, Mark.MARKER: 0.36}
_WIDEST_NAMES, _NARROWEST_BARS = 0.5, 0.25  # As shares of the width.
_MOST_LINES_OF_A_NAME = 3  # Every bar gets the room of the tallest name, so a longer one is cut.
_MOST_SOLID_DOTS = 100  # More dots are drawn faint, so that crowded places show.
_LEFT, _RIGHT, _CENTRE = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight, Qt.AlignmentFlag.AlignHCenter


@dataclass(frozen=True)
class _Scale:
    """Where the values of an axis fall in the picture."""

    span: tuple[float, float]
    ticks: list[float]
    is_log: bool = False
    ends: tuple[float, float] = (0, 1)

    def at(self, values: Floats | float) -> Floats:
        if self.is_log:
            return np.asarray(np.interp(np.log(np.maximum(values, self.span[0])), np.log(self.span), self.ends))
        return np.asarray(np.interp(values, self.span, self.ends))


def _scale(axis: Axis, values: Floats, most_ticks: float) -> _Scale:
    values, most_ticks = values[np.isfinite(values)], min(max(most_ticks, 2), _MOST_TICKS)
    low, high = axis.span or ((float(values.min()), float(values.max())) if len(values) else (1, 2))
    if axis.is_log:
        low, high = max(low, 1e-9), max(high, 2 * low)
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        ticks = [tick for power in powers for digit in (1, 2, 5) if low <= (tick := digit * 10.0**power) <= high]
        return _Scale((low, high), ticks if len(ticks) <= most_ticks + 1 else ticks[::3], is_log=True)
    if math.isclose(low, high):
        low, high = low - (abs(low) or 1), high + (abs(high) or 1)
    step = _round_step((high - low) / most_ticks, axis.unit)
    first, last = round(low / step, 2), round(high / step, 2)  # A value just past a tick needs no further one.
    if axis.span:
        return _Scale((low, high), [step * place for place in range(math.ceil(first), math.floor(last) + 1)])
    ticks = [step * place for place in range(math.floor(first), math.ceil(last) + 1)]
    return _Scale((ticks[0], ticks[-1]), ticks)


def _round_step(least: float, unit: str | None) -> float:
    """The smallest round distance between ticks that is no less than `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    on_the_clock = CLOCK_STEPS if unit in CLOCK_UNITS and least >= 1 else ()
    steps: list[float] = [step for step in on_the_clock if step >= least]
    return min(steps or (power * digit for digit in (1, 2, 5, 10, 20) if power * digit >= least))


class ChartPicture:
    """A chart laid out at one size. Without a height, it takes the one that suits it."""

    def __init__(
        self,
        chart: Chart,
        size: QSizeF,
        theme: Theme = LIGHT,
        text_size: int = 12,
        headed: bool = True,
        is_filling: bool = False,
    ) -> None:
        """With `is_filling`, few bars grow thick to fill the height, as on a slide."""
        self._most_spread, self._least_thickness = (6.0, 0.55) if is_filling else (1.4, 0.0)
        self.chart, self.theme, self.em = chart, theme, text_size
        self._width, self._line, self._gap = size.width(), _LINE * text_size, _GAP * text_size
        self._bars = [series for series in chart.series if series.mark is Mark.BARS]
        self._has_marks = len(self._bars) < len(chart.series)
        self._title = QRectF(0, 0, self._width, 1.3 * self._line if headed and chart.title else 0)
        note_height = self._wrapped_height(chart.note, self._width) if headed else 0
        self._note = QRectF(0, self._title.bottom(), self._width, note_height)
        self._key, top = self._laid_out_key(self._note.bottom() + (self._gap if headed else 0))
        natural = len(chart.y.names) * self._pitch if chart.y.names else _PLOT_HEIGHT * text_size
        self.size = QSizeF(self._width, size.height() if size.height() > 0 else top + natural)
        area = QRectF(0, top, self._width, self.size.height() - top)
        self.frame, x, y = self._framed_bars(area) if chart.y.names else self._framed_plot(area)
        self.x = replace(x, ends=(self.frame.left(), self.frame.right()))
        ends = (self.frame.top(), self.frame.bottom())
        self.y = replace(y, ends=ends if chart.y.names else (ends[1], ends[0]))

    # Layout

    def _font(self, is_title: bool = False) -> QFont:
        return font(round(1.2 * self.em), bold=True) if is_title else font(self.em)

    def _widest(self, texts: list[str]) -> float:
        return max((text_width(one_line(text), self.em) + 1 for text in texts), default=0)

    def _wrapped_height(self, text: str, width: float) -> float:
        room = QRectF(0, 0, width, 1e4)
        return QFontMetricsF(self._font()).boundingRect(room, Qt.TextFlag.TextWordWrap, text).height() if text else 0

    def _laid_out_key(self, top: float) -> tuple[list[tuple[Series, QRectF]], float]:
        """Its entries, which wrap, and the height at which they end."""
        entries, left = [], 0.0
        for series in {series.name: series for series in self.chart.series if series.name}.values():
            width = min(self._widest([series.name]) + 1.6 * self.em, self._width)
            if left + width > self._width:
                left, top = 0, top + self._line
            entries.append((series, QRectF(left, top, width, self._line)))
            left += width + self.em
        return entries, top + (self._line + self._gap if entries else 0)

    def _bars_at(self, place: float) -> list[Series]:
        return [series for series in self._bars if place in series.y]

    @cached_property
    def _most_bars_at_a_name(self) -> int:
        return max(1, *(len(self._bars_at(place)) for place in range(len(self.chart.y.names))))

    @cached_property
    def _pitch(self) -> float:
        """From one name to the next. It leaves room for a name's bars, and for its lines."""
        tallest = max(self._wrapped_height(one_line(name), _WIDEST_NAMES * self._width) for name in self.chart.y.names)
        for_bars = _BAR_PITCH * self.em + (self._most_bars_at_a_name - 1) * self._line
        return max(for_bars, min(tallest, _MOST_LINES_OF_A_NAME * self._line) + self._gap)

    def _values(self, side: str) -> Floats:
        return np.concatenate([[], *(getattr(series, side) for series in self.chart.series)])

    def _framed_bars(self, area: QRectF) -> tuple[QRectF, _Scale, _Scale]:
        """Bars carry their own figures, so they have no ticks."""
        names, values = list(self.chart.y.names), np.append(self._values("x"), 0)
        beside = [" ".join(filter(None, pair)) for series in self._bars for pair in _beside(series)]
        left = min(self._widest(names), _WIDEST_NAMES * self._width) + 2 * self._gap
        right = min(self._widest(beside) + 2.5 * self._gap, (1 - _NARROWEST_BARS) * self._width - left)
        right = max(right, self._widest([text for series in self._bars for text in series.texts]) + 2 * self._gap)
        frame = area.adjusted(left + right, 0, -self._gap, 0) if self._has_marks else area.adjusted(left, 0, -right, 0)
        self._names_width = left - 2 * self._gap
        frame.setHeight(min(frame.height(), self._most_spread * len(names) * self._pitch))
        low, high = self.chart.x.span or (float(np.nanmin(values)), float(np.nanmax(values)))
        return frame, _Scale((low, high if high > low else low + 1), []), _Scale((-0.5, len(names) - 0.5), [])

    def _framed_plot(self, area: QRectF) -> tuple[QRectF, _Scale, _Scale]:
        """The title of the upright axis lies above it, where it is easier to read."""
        above = (self._line if self.chart.y.title else 0) + self._line / 2
        frame = area.adjusted(0, above, 0, -self._line * (2 if self.chart.x.title else 1) - self._gap / 2)
        y = _scale(self.chart.y, self._values("y"), frame.height() / (_TICK_PITCH_UP * self.em))
        frame.setLeft(self._widest(list(map(self.chart.y.spell, y.ticks))) + self._gap)
        x = _scale(self.chart.x, self._values("x"), frame.width() / (_TICK_PITCH_ACROSS * self.em))
        tick_width = self._widest(list(map(self.chart.x.spell, x.ticks)))
        frame.setLeft(max(frame.left(), tick_width / 2))
        frame.setRight(frame.right() - max(tick_width / 2, self._gap))
        every = math.ceil((tick_width + self._gap) * (len(x.ticks) - 1) / max(frame.width(), 1)) or 1
        return frame, replace(x, ticks=x.ticks[::every]), y

    def points(self, series: Series) -> list[QPointF]:
        return list(map(QPointF, self.x.at(series.x).tolist(), self.y.at(series.y).tolist()))

    def nearest(self, to: QPointF, x: list[float], y: list[float]) -> int:
        """The place of the point that is drawn nearest to a position."""
        distances = np.hypot(self.x.at(np.array(x)) - to.x(), self.y.at(np.array(y)) - to.y())
        return int(np.nan_to_num(distances, nan=np.inf).argmin())

    def band(self, place: int) -> QRectF:
        """The strip that holds one name and its bars."""
        top, bottom = self.y.at(np.array([place - 0.5, place + 0.5])).tolist()
        return QRectF(0, top, self._width, bottom - top)

    # Painting

    def paint(self, painter: QPainter) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self._font(is_title=True))
        self._write(painter, self._title, self.chart.title)
        painter.setFont(self._font())
        painter.setPen(QColor(self.theme.muted))
        if self._note.height():
            painter.drawText(self._note.adjusted(0, 0, 0, 1), Qt.TextFlag.TextWordWrap, self.chart.note)
        self._paint_key(painter)
        self._paint_axes(painter)
        for series in self.chart.series:
            if series.mark is Mark.BARS:
                self._paint_bars(painter, series)
                self._paint_figures(painter, series)
            else:
                is_known = np.isfinite(series.x) & np.isfinite(series.y)
                known = replace(series, x=series.x[is_known], y=series.y[is_known])
                self._paint_marks(painter, series, self.points(known))
        painter.restore()

    def _colour(self, series: Series) -> QColor:
        return QColor({INK: self.theme.ink, MUTED: self.theme.muted}.get(series.colour, series.colour))

    def _write(
        self, painter: QPainter, box: QRectF, text: str, side: Qt.AlignmentFlag = _LEFT, is_muted: bool = False
    ) -> None:
        if box.height() > 0:
            painter.setPen(QColor(self.theme.muted if is_muted else self.theme.ink))
            fitting = QFontMetricsF(painter.font()).elidedText(one_line(text), Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, fitting)

    def _write_name(self, painter: QPainter, box: QRectF, name: str) -> None:
        """On several lines, if that shows it whole."""
        flags = _LEFT | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
        needed = QFontMetricsF(painter.font()).boundingRect(box, flags, one_line(name))
        if self._widest([name]) > box.width() + 1 and box.contains(needed):
            painter.setPen(QColor(self.theme.ink))
            painter.drawText(box, flags, one_line(name))
        else:
            self._write(painter, box, name)

    def _paint_key(self, painter: QPainter) -> None:
        for series, box in self._key:
            sample = QRectF(box.left(), box.center().y() - 0.35 * self.em, 1.15 * self.em, 0.7 * self.em)
            if series.mark is Mark.BARS:
                self._paint_bar(painter, series, sample)
            elif series.mark in _RADII:
                self._paint_marks(painter, series, [sample.center()])
            else:
                self._paint_marks(painter, series, [QPointF(x, box.center().y()) for x in (box.left(), sample.right())])
            self._write(painter, box.adjusted(1.6 * self.em, 0, 1, 0), series.name, is_muted=True)

    def _paint_axes(self, painter: QPainter) -> None:
        frame, chart, line = self.frame, self.chart, self._line
        grid = QPen(mixed(self.theme.line, self.theme.ground, 0.45), self.em / 12)
        for place, name in enumerate(chart.y.names):
            self._write_name(painter, self.band(place).adjusted(0, 0, self._names_width - self._width, 0), name)
        if chart.y.names:
            return
        for tick, top in zip(self.y.ticks, self.y.at(np.array(self.y.ticks)).tolist(), strict=True):
            painter.setPen(grid)
            painter.drawLine(QLineF(frame.left(), top, frame.right(), top))
            box = QRectF(0, top - line / 2, frame.left() - self._gap, line)
            self._write(painter, box.adjusted(-1, 0, 0, 0), chart.y.spell(tick), _RIGHT, is_muted=True)
        for tick, left in zip(self.x.ticks, self.x.at(np.array(self.x.ticks)).tolist(), strict=True):
            painter.setPen(grid)
            painter.drawLine(QLineF(left, frame.top(), left, frame.bottom()))
            box = QRectF(left - self._width / 2, frame.bottom() + self._gap / 2, self._width, line)
            self._write(painter, box, chart.x.spell(tick), _CENTRE, is_muted=True)
        self._write(painter, QRectF(0, frame.top() - 1.6 * line, self._width, line), chart.y.title)
        self._write(painter, QRectF(0, self.size.height() - line, self._width, line), chart.x.title, _CENTRE)

    def _paint_marks(self, painter: QPainter, series: Series, points: list[QPointF]) -> None:
        colour = self._colour(series)
        if series.mark in _RADII:
            is_faint = series.mark is Mark.DOTS and len(points) > _MOST_SOLID_DOTS
            colour.setAlphaF(0.45 if is_faint else 1)
            rim = QPen(QColor(self.theme.ground), self.em / 12) if series.mark is Mark.MARKER else Qt.PenStyle.NoPen
            painter.setPen(rim)
            painter.setBrush(colour)
            for point in points:
                painter.drawEllipse(point, radius := _RADII[series.mark] * self.em, radius)
        elif series.mark is Mark.DASHED:
            painter.setPen(QPen(colour, self.em / 11, Qt.PenStyle.DashLine))
            painter.drawPolyline(points)
        else:
            painter.setPen(QPen(colour, self.em / 5.5, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
            painter.drawPolyline(points)

    def _middle_of_bar(self, series: Series, place: float) -> float:
        """Bars that share a place stand one above another."""
        sharing = self._bars_at(place)
        return float(self.y.at(place)) + (sharing.index(series) - (len(sharing) - 1) / 2) * 0.9 * self._line

    def _paint_bar(self, painter: QPainter, series: Series, box: QRectF) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self._colour(series))
        painter.drawRoundedRect(box.normalized(), self.em / 6, self.em / 6)

    def _paint_bars(self, painter: QPainter, series: Series) -> None:
        thickness = min(_BAR * self.em, 0.8 * self.band(0).height())
        if self._most_bars_at_a_name == 1:
            thickness = max(thickness, min(self._least_thickness * self.band(0).height(), 4 * self.em))
        starts, ends = (self.x.at(np.nan_to_num(part)).tolist() for part in (_starts(series), series.x))
        for start, end, place in zip(starts, ends, series.y.tolist(), strict=True):
            top = self._middle_of_bar(series, place) - thickness / 2
            self._paint_bar(painter, series, QRectF(start, top, end - start, thickness))

    def _paint_figures(self, painter: QPainter, series: Series) -> None:
        """Each figure follows its bar. In a chart with other marks it comes first, or it would seem to be a mark's."""
        for far_end, place, (text, aside) in zip(
            np.fmax(series.x, _starts(series)), series.y, _beside(series), strict=False
        ):
            top = self._middle_of_bar(series, place) - self._line / 2
            left, right = float(self.x.at(far_end)) + self._gap, self._width
            if self._has_marks:
                left, right = self._names_width + 2 * self._gap, self.frame.left() - self._gap
            box = QRectF(left, top, right - left, self._line)
            self._write(painter, box, text)
            box.setLeft(left + self._widest([text]) + self._gap)
            if self._widest([aside]) <= box.width() + self._gap:  # It is shown whole, or not at all.
                self._write(painter, box.adjusted(0, 0, self._gap, 0), aside, is_muted=True)


def _starts(bars: Series) -> Floats:
    return np.zeros(len(bars.x)) if bars.starts is None else bars.starts


def _beside(series: Series) -> list[tuple[str, str]]:
    return list(zip(series.texts, series.asides or [""] * len(series.texts), strict=True))


@lru_cache(maxsize=128)  # Qt asks hundreds of times while it lays a page out.
def chart_height(chart: Chart, width: float, text_size: int = 12, headed: bool = True) -> float:
    return ChartPicture(chart, QSizeF(width, 0), LIGHT, text_size, headed).size.height()

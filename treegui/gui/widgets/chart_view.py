"""The one widget for a chart's record. The pointer or the arrow keys read out its points."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from treegui.gui import style
from treegui.gui.style import GRID
from treegui.gui.widgets.basic import tip
from treegui.output.pictures.chart import ChartPicture, chart_height
from treegui.present.blocks import Chart, Mark, Series

_SAVED_WIDTH, _SAVED_TEXT, _SAVED_MARGIN = 720, 15, 24
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}
_MOST_KEY_STEPS = 50  # From one end of a curve to the other.


@dataclass(frozen=True)
class Reading:
    """One point of a chart, in the data's units, and what is said of it."""

    x: float
    y: float
    text: str


class ChartView(QWidget):
    picked = Signal(Reading)

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.reading: Reading | None = None
        self.lit: Collection[int] = ()  # The places of the bars that are selected.
        self.footnotes: list[str] = []  # What a saved picture must say besides the chart's note.
        self.least_height: int | None = None  # If it may be lower than usual, to spare its page a scroll bar.
        self._readings: list[Reading] = []
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def show_chart(self, chart: Chart | None) -> None:
        self.chart, self.reading = chart, None
        self._readings = _readings(chart) if chart else []
        self.setVisible(chart is not None)
        self.setAccessibleName(chart.title if chart else "")
        self.setAccessibleDescription(chart.note if chart else "")
        self.updateGeometry()
        self.update()

    def picture(self) -> "_Saved | None":
        if self.chart is None:
            return None
        return _Saved(replace(self.chart, note=" ".join([self.chart.note, *self.footnotes]).strip()))

    def laid_out(self) -> ChartPicture:
        assert self.chart is not None
        return ChartPicture(self.chart, QSizeF(self.size()), style.theme(), style.px(style.SMALL), headed=False)

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        if self.least_height:
            return style.px(self.least_height)
        return round(chart_height(self.chart, width, style.px(style.SMALL), headed=False)) if self.chart else 0

    def sizeHint(self) -> QSize:
        return QSize(width := style.px(240), self.heightForWidth(width))

    def paintEvent(self, _: object) -> None:
        if self.chart is None:
            return
        picture = self.laid_out()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place in self.lit:
                painter.fillRect(picture.band(place), QColor(style.surfaces().chosen))
            if self.reading and self.chart.y.names:
                painter.fillRect(picture.band(round(self.reading.y)), QColor(style.surfaces().chip))
            picture.paint(painter)
            if self.reading and not self.chart.y.names:
                at = QPointF(float(picture.x.at(self.reading.x)), float(picture.y.at(self.reading.y)))
                paint_reading(painter, QRectF(self.rect()), self.reading.text, at, at)

    def _read(self, reading: Reading | None) -> None:
        if reading is not self.reading:
            self.reading = reading
            self.setAccessibleDescription(reading.text if reading else self.chart.note if self.chart else "")
            self.setToolTip(tip(reading.text) if reading and self.chart and self.chart.y.names else "")
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.chart and self._readings:
            x, y = [reading.x for reading in self._readings], [reading.y for reading in self._readings]
            self._read(self._readings[self.laid_out().nearest(event.position(), x, y)])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and self.reading:
            self.picked.emit(self.reading)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (step := _STEPS.get(Qt.Key(event.key()))) and self.reading:
            place = self._readings.index(self.reading) + step * max(len(self._readings) // _MOST_KEY_STEPS, 1)
            self._read(self._readings[min(max(place, 0), len(self._readings) - 1)])
        elif step and self._readings:
            self._read(self._readings[0])
        elif event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return) and self.reading:
            self.picked.emit(self.reading)
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, _: object) -> None:
        self._read(next(iter(self._readings), None))

    def focusOutEvent(self, _: object) -> None:
        self._read(None)

    def leaveEvent(self, _: object) -> None:
        self._read(None)


def paint_reading(painter: QPainter, area: QRectF, text: str, near: QPointF, ring: QPointF | None) -> None:
    """A box of text within the area, above or below a place, and perhaps a ring around the point that it is about."""
    theme, room = style.theme(), area.adjusted(GRID, GRID, -GRID, -GRID)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if ring is not None:
        painter.setPen(QPen(QColor(theme.ink), 2))
        painter.drawEllipse(ring, 5, 5)
    painter.setFont(style.text_font(style.SMALL))
    box = painter.boundingRect(room, Qt.TextFlag.TextWordWrap, text)
    box.moveLeft(min(max(near.x() - box.width() / 2, room.left()), room.right() - box.width()))
    box.moveTop(near.y() + 3 * GRID if near.y() < room.center().y() else near.y() - 2 * GRID - box.height())
    painter.setPen(QColor(theme.line))
    painter.setBrush(QColor(theme.card))
    painter.drawRoundedRect(box.adjusted(-6, -4, 6, 4), 6, 6)
    painter.setPen(QColor(theme.ink))
    painter.drawText(box.adjusted(0, 0, 1, 0), Qt.TextFlag.TextWordWrap, text)


def _readings(chart: Chart) -> list[Reading]:
    """In the order in which the keys go through them. A reference line has none."""
    if chart.y.names:
        bars = [series for series in chart.series if series.mark is Mark.BARS]
        texts = {y: text for series in bars for y, text in zip(series.y.tolist(), series.texts, strict=False)}
        return [Reading(0, place, f"{name}: {texts.get(place, '')}") for place, name in enumerate(chart.y.names)]
    worded = [series for series in chart.series if series.texts]
    shown = worded or [series for series in chart.series if series.mark is not Mark.DASHED]
    return sorted((reading for series in shown for reading in _points(chart, series)), key=lambda reading: reading.x)


def _points(chart: Chart, series: Series) -> list[Reading]:
    xs, ys = series.x.tolist(), series.y.tolist()
    texts = series.texts or [
        f"{chart.x.title}: {chart.x.spell(x)}\n{chart.y.title}: {chart.y.spell(y)}" for x, y in zip(xs, ys, strict=True)
    ]
    return list(map(Reading, xs, ys, texts))


class _Saved:
    """A chart for a file: on white, with its title and a margin."""

    def __init__(self, chart: Chart) -> None:
        self._picture = ChartPicture(chart, QSizeF(_SAVED_WIDTH, 0), text_size=_SAVED_TEXT)
        self.size = self._picture.size + QSizeF(2 * _SAVED_MARGIN, 2 * _SAVED_MARGIN)

    def paint(self, painter: QPainter) -> None:
        painter.translate(_SAVED_MARGIN, _SAVED_MARGIN)
        self._picture.paint(painter)

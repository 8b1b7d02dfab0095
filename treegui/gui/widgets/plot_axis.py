"""An axis whose ticks are round and whose names never overlap."""

import math
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from treegui.base.words import figure, shortened
from treegui.output.pictures.theme import font
from treegui.table.units import CLOCK_STEPS

_NAME_PITCH = 17  # The pixels that a category's name takes along its axis, if it does not lie along it.
_LONGEST_SLANTED = 110
_SLANT = 45


class Axis(pg.AxisItem):
    """`spell` words the ticks. With `is_time`, they fall on round dates; with `is_clock`, on round times."""

    title = ""
    names: Sequence[str] = ()  # Of the whole numbers from 0.
    _slanted: Sequence[tuple[int, str]] = ()
    labelStyle: dict[str, str]
    _fitted: str | None = ""

    def __init__(self, side: str) -> None:
        super().__init__(side)
        self.spell: Callable[[float], str] = figure
        self.is_time = self.is_clock = self.is_whole = False
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=font(11), tickLength=4, maxTickLevel=0)

    def set_title(self, title: str, colour: str) -> None:
        if (title, colour) != (self.title, self.labelStyle.get("color")):
            self.title, self._fitted = title, None
            self.labelStyle = {"color": colour, "font-size": "12px"}
            self.resizeEvent()

    def resizeEvent(self, event: object = None) -> None:
        """The title is cut to the length of the axis."""
        room = self.size().width() if self.orientation == "bottom" else self.size().height()
        fitted = QFontMetricsF(font(12)).elidedText(self.title, Qt.TextElideMode.ElideMiddle, room)
        if self.label is not None and fitted != self._fitted:
            self._fitted = fitted
            self.setLabel(escape(fitted), **self.labelStyle)
        super().resizeEvent(event)
        if self.names:
            self.fit_names()

    def fit_names(self) -> None:
        """Names never overlap. Along the bottom they slant if they must, and only then are some passed over."""
        is_bottom, metrics = self.orientation == "bottom", QFontMetricsF(font(11))
        length = self.size().width() if is_bottom else self.size().height()
        slot = max(length, 1) / max(len(self.names), 1)
        pitch = _NAME_PITCH if is_bottom else metrics.height() - 2
        step = math.ceil(pitch / slot)
        ticks = [(place, shortened(self.names[place], 32)) for place in range(0, len(self.names), step)]
        widest = max((metrics.horizontalAdvance(name) for _, name in ticks), default=0)
        self._slanted = ticks if is_bottom and widest + 6 > slot * step else ()
        if self._slanted:
            ticks = [(place, "") for place, _ in ticks]
        self.setTicks([ticks] if ticks else None)
        if is_bottom:
            drop = min(widest, _LONGEST_SLANTED) * math.sin(math.radians(_SLANT))
            self.setHeight(drop + 2 * _NAME_PITCH if self._slanted else None)

    def boundingRect(self) -> QRectF:
        area: QRectF = super().boundingRect()
        return area.adjusted(-self.pos().x(), 0, 0, 0) if self._slanted else area

    def tickValues(self, low: float, high: float, size: float) -> Any:
        if self.is_whole and high - low < 8:
            return [(1.0, list(range(math.ceil(low), math.floor(high) + 1)))]
        most = max(size / (110 if self.orientation == "bottom" else 40), 2)
        if self.is_clock and (steps := [step for step in CLOCK_STEPS if high - low <= step * (most + 1)]):
            first, last = math.ceil(low / steps[-1]), math.floor(high / steps[-1])
            return [(1.0, [steps[-1] * place for place in range(first, last + 1)])]
        if not self.is_time:
            return super().tickValues(low, high, size)
        ends = np.clip([low, high], -6e10, 2.5e11).astype("datetime64[s]")
        for unit in "YMDhms":
            first, last = ends.astype(f"datetime64[{unit}]")
            if (n_steps := int((last - first).astype(int))) >= 2 or unit == "s":
                steps_on = np.arange(1, n_steps + 1, max(int(np.ceil(n_steps / most)), 1))
                ticks = first + steps_on.astype(f"timedelta64[{unit}]")
                return [(1.0, ticks.astype("datetime64[s]").astype(float).tolist())]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [self.spell(round(value / spacing) * spacing + 0.0) for value in values]

    def paint(self, painter: QPainter, *_: object) -> None:
        """Directly: pyqtgraph's recording of an axis is replayed at the wrong size in a PDF."""
        painter.setFont(self.style["tickFont"])
        if specs := self.generateDrawSpecs(painter):
            self.drawPicture(painter, *specs)
        low, high = self.range
        painter.setPen(self.textPen())
        for place, name in self._slanted:
            x = (place - low) / (high - low) * self.size().width()
            room = min(_LONGEST_SLANTED, (self.pos().x() + x) / math.cos(math.radians(_SLANT)))
            name = QFontMetricsF(painter.font()).elidedText(name, Qt.TextElideMode.ElideMiddle, room)
            painter.save()
            painter.translate(x, 6)
            painter.rotate(-_SLANT)
            painter.drawText(QRectF(-room, -7, room, _NAME_PITCH), Qt.AlignmentFlag.AlignRight, name)
            painter.restore()

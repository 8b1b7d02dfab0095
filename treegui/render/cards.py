"""A node's card: its condition, prediction, rate, rows and class bar."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from treegui.base.words import one_line
from treegui.render.fonts import Type
from treegui.render.theme import SHADES, Theme, colours_of, node_colours, shades, value_span
from treegui.tree.predictor import Predictor
from treegui.tree.tree import Mark
from treegui.tree.wording import FEW_ROWS, node_words

_PAD, _NARROWEST, _WIDEST = 9, 124, 270
_LISTS_WITHIN = 165
_MEASURED_NODES = 150


@dataclass(frozen=True)
class _Line:
    text: str
    font: QFont
    at: QPointF
    muted: bool


def mixed(colour: str, ground: str, share: float) -> QColor:
    own, base = QColor(colour), QColor(ground)
    channels = ((own.redF(), base.redF()), (own.greenF(), base.greenF()), (own.blueF(), base.blueF()))
    red, green, blue = (share * one + (1 - share) * other for one, other in channels)
    return QColor.fromRgbF(red, green, blue)


class Cards:
    """All are one size. Seen from afar, a card says less, in larger type."""

    def __init__(self, model: Predictor) -> None:
        self.model, self.type = model, Type()
        self.colours, self.colour = colours_of(model.target), node_colours(model)
        self._texts: dict[int, list[tuple[str, str]]] = {}
        self._lines: dict[tuple[int, bool], list[_Line]] = {}
        self.has_recipes = any(model.features[place].terms for place in model.tree.used_features)
        measured = range(min(len(model.tree), _MEASURED_NODES))
        self.has_rates = bool(model.target.classes) or model.tree.mean is not model.tree.value
        self.width = float(np.clip(max(map(self._natural_width, measured)) + 2 * _PAD + 1, _NARROWEST, _WIDEST))
        self.height = 82.0 + 15 * self.has_rates + 14 * self.has_recipes

    def texts(self, node: int) -> list[tuple[str, str]]:
        """Left and right of each line: column, test, recipe, prediction, rate, size."""
        if node not in self._texts:
            model, tree = self.model, self.model.tree
            shortened = (node_words(model, node, most) for most in (6, 3, 2))
            words = next((one for one in shortened if self.type.width(one.test, 13, True) <= _LISTS_WITHIN), None)
            words = words or node_words(model, node, 1)
            recipe = model.features[tree["feature"][tree.parent[node]]].recipe(2) if node else ""
            headline = words.prediction + (f" · {tree.names[node]}" if node in tree.names else "")
            lines = [(words.column, ""), (words.test, ""), (recipe, ""), (headline, "")]
            lines += [(words.observed, words.predicted), (words.size, "")]
            self._texts[node] = [(one_line(left), one_line(right)) for left, right in lines]
        return self._texts[node]

    def _natural_width(self, node: int) -> float:
        styles = ((11, False), (13, True), (10, False), (14, True), (11, False), (11, False))
        widths = [
            self.type.width("  ".join(filter(None, pair)), *style)
            for pair, style in zip(self.texts(node), styles, strict=True)
        ]
        widths[3] += 15
        return max(widths)

    def _line(self, text: str, x: float, y: float, pixels: int, bold: bool = False, muted: bool = False) -> _Line:
        """Shrunk to fit, and only then cut short. A negative `x` aligns to the right."""
        room = self.width - abs(x) - _PAD + 2
        pixels = int(np.clip(pixels * room / max(self.type.width(text, pixels, bold), 1), min(pixels, 11), pixels))
        font, metrics = self.type.of(pixels, bold)
        text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room + 2)
        return _Line(text, font, QPointF(x if x >= 0 else self.width + x - metrics.horizontalAdvance(text), y), muted)

    def lines(self, node: int, from_afar: bool) -> list[_Line]:
        if (node, from_afar) not in self._lines:
            (column, _), (test, _), (recipe, _), (headline, _), (rate, own), (size, _) = self.texts(node)
            if from_afar:
                step = (self.height - 14) / (3 + self.has_rates)
                lines = [self._line(column, 5, step - 2, 18, muted=True), self._line(test, 5, 2 * step - 1, 20, True)]
                lines += [self._line(headline, _PAD + 15, 3 * step, 19, True), self._line(rate, 5, 4 * step, 18)]
            else:
                below = 14 * self.has_recipes
                lines = [
                    self._line(column, _PAD, 16, 11, muted=True),
                    self._line(test, _PAD, 32 if node else 26, 13, True),
                    self._line(recipe, _PAD, 45, 10, muted=True),
                    self._line(headline, _PAD + 15, 53 + below, 14, True),
                    self._line(rate, _PAD, 68 + below, 11),
                    self._line(own, -_PAD, 68 + below, 11, muted=True),
                    self._line(size, _PAD, self.height - 14, 11, muted=True),
                ]
            self._lines[node, from_afar] = [line for line in lines if line.text]
        return self._lines[node, from_afar]

    def paint(self, painter: QPainter, node: int, theme: Theme, from_afar: bool) -> None:
        """With the card's corner at the painter's origin."""
        tree, colour = self.model.tree, self.colours[self.colour[node]]
        box, is_leaf = QRectF(0, 0, self.width, self.height), bool(tree.is_leaf[node])
        marks, is_tiny = Mark(int(tree["marks"][node])), tree["rows"][node] < min(FEW_ROWS, tree["rows"][0] / 10)
        pen = QPen(QColor(colour if is_leaf else theme.line), 1.3)
        painter.setPen(pen)
        painter.setBrush(mixed(colour, theme.card, 0.13 if is_leaf else 0))
        if Mark.COLLAPSED in marks:
            painter.drawRoundedRect(box.translated(4, 4), 7, 7)
        pen.setStyle(Qt.PenStyle.DashLine if is_tiny else Qt.PenStyle.SolidLine)
        painter.setPen(pen)
        painter.drawRoundedRect(box, 7, 7)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        dot = 3 * (self.height - 14) / (3 + self.has_rates) - 6.5 if from_afar else 48 + 14 * self.has_recipes
        painter.drawEllipse(QPointF(_PAD + 5, dot), 5, 5)
        self._paint_bar(painter, node, theme)
        for line in self.lines(node, from_afar):
            painter.setFont(line.font)
            painter.setPen(QColor(theme.muted if line.muted else theme.ink))
            painter.drawText(line.at, line.text)
        names = {Mark.COLLAPSED: "collapsed", Mark.EDITED: "edited", Mark.LOCKED: "locked"}
        if badges := [name for mark, name in names.items() if mark in marks] + ["few rows"] * bool(is_tiny):
            self._paint_badge(painter, " · ".join(badges), theme)

    def _paint_bar(self, painter: QPainter, node: int, theme: Theme) -> None:
        """The classes' shares of the real rows, or where the mean lies on the colour scale."""
        model, room, top = self.model, self.width - 2 * _PAD, self.height - 9.5
        painter.fillRect(QRectF(_PAD, top, room, 4.5), mixed(theme.line, theme.card, 0.6))
        if model.target.classes:
            shares = model.tree.mean[node, model.outputs[0]].tolist() if model.tree["rows"][node] else []
            parts = sorted(
                enumerate(shares), key=lambda part: model.target.width == 2 and part[0] != model.target.outcome
            )
        else:
            parts = [(self.colour[node], (shades(model.tree.value[node, :1], value_span(model))[0] + 1) / SHADES)]
        start = float(_PAD)
        for label, share in parts:
            if share:
                painter.fillRect(QRectF(start, top, room * share, 4.5), QColor(self.colours[label]))
                start += room * share

    def _paint_badge(self, painter: QPainter, text: str, theme: Theme) -> None:
        width = self.type.width(text, 9, True) + 10
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.muted))
        painter.drawRoundedRect(QRectF(self.width - width - 5, -8, width, 13), 6.5, 6.5)
        painter.setFont(self.type.of(9, True)[0])
        painter.setPen(QColor(theme.ground))
        painter.drawText(QPointF(self.width - width, 2), text)

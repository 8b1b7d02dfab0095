"""Paints a page, for the report and for the previews."""

from functools import singledispatch

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from treegui.output.pages.items import (
    CELL_MARGIN,
    LINE_SPACING,
    Anchor,
    Fill,
    Grid,
    Item,
    Key,
    Page,
    Paragraph,
    PlacedChart,
    PlacedModel,
    Words,
    text_height,
)
from treegui.output.pictures.chart import ChartPicture
from treegui.output.pictures.pictures import paint_within
from treegui.output.pictures.text import TEXT_PIXELS, Line, TextPainter
from treegui.output.pictures.theme import LIGHT, font

_BASELINE = 0.96  # Below the top of its line, in text sizes.
_SINKING = {Anchor.TOP: 0.0, Anchor.MIDDLE: 0.5, Anchor.BOTTOM: 1.0}


def paint_page(painter: QPainter, page: Page) -> None:
    for item in page:
        _paint(item, painter)


def chart_picture(placed: PlacedChart) -> ChartPicture:
    return ChartPicture(placed.chart, placed.box.size(), text_size=placed.points, headed=False, is_filling=True)


@singledispatch
def _paint(item: Item, painter: QPainter) -> None:
    raise NotImplementedError


@_paint.register
def _(fill: Fill, painter: QPainter) -> None:
    painter.fillRect(fill.box, QColor(fill.colour))


@_paint.register
def _(words: Words, painter: QPainter) -> None:
    box = words.box
    top = box.top() + _SINKING[words.anchor] * (box.height() - text_height(words.paragraphs, box.width()))
    for place, part in enumerate(words.paragraphs):
        top += part.space_above if place else 0
        painter.setFont(font(part.points, part.bold))
        painter.setPen(QColor(part.colour))
        for line in part.lines(box.width()):
            spare = box.width() - Paragraph(line, part.points, bold=part.bold).own_width if words.is_to_the_right else 0
            painter.drawText(QPointF(box.left() + spare, top + _BASELINE * part.points), line)
            top += LINE_SPACING * part.points


@_paint.register
def _(grid: Grid, painter: QPainter) -> None:
    top = grid.box.top()
    for row, height in zip(grid.rows, grid.heights, strict=True):
        left = grid.box.left()
        for cell, width in zip(row.cells, row.widths(grid.widths), strict=True):
            box = QRectF(left, top, width, height)
            if cell.ground:
                painter.fillRect(box, QColor(cell.ground))
            inner = box.adjusted(CELL_MARGIN, 0, -CELL_MARGIN, 0)
            _paint(Words(inner, cell.paragraphs, Anchor.MIDDLE, cell.is_to_the_right), painter)
            left += width
        top += height
        painter.setPen(QPen(QColor(row.rule[0]), row.rule[1]))
        painter.drawLine(QLineF(grid.box.left(), top, grid.box.right(), top))


@_paint.register
def _(key: Key, painter: QPainter) -> None:
    line = Line.of(key.phrases)
    scale = min(key.points / TEXT_PIXELS, key.box.width() / (line.width or 1))
    painter.save()
    painter.translate(key.box.topLeft())
    painter.scale(scale, scale)
    TextPainter(painter, LIGHT).paint([line], 0, 0)
    painter.restore()


@_paint.register
def _(placed: PlacedChart, painter: QPainter) -> None:
    paint_within(painter, chart_picture(placed), placed.box)


@_paint.register
def _(placed: PlacedModel, painter: QPainter) -> None:
    paint_within(painter, placed.picture, placed.box)

"""The document as a PDF, on A4 on its side. The window's previews paint their pages in the same way."""

from PySide6.QtCore import QBuffer, QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter, QPen

from treegui.output.pages.items import (
    CELL_MARGIN,
    LINE_SPACING,
    Anchor,
    Fill,
    Grid,
    Key,
    Page,
    Paragraph,
    PlacedChart,
    PlacedModel,
    Words,
    text_height,
)
from treegui.output.pages.layout import A4, laid_out
from treegui.output.pictures.pictures import paint_within, painting, pdf_writer, write_buffer
from treegui.output.pictures.text import TEXT_PIXELS, Line, TextPainter
from treegui.output.pictures.theme import LIGHT, font
from treegui.output.request import ExportRequest

_PRINTED = QSizeF(842, 595)  # Points.
_BASELINE = 0.96  # Below the top of its line, in text sizes.


def write(request: ExportRequest) -> None:
    request.progress.report("Writing the report")
    document, pages = laid_out(request, A4)
    writer = pdf_writer(buffer := QBuffer(), _PRINTED)
    writer.setTitle(document.title)
    with painting(writer) as painter:
        painter.scale(scale := _PRINTED.width() / A4.size.width(), scale)
        for place, page in enumerate(pages):
            request.progress.check()
            if place:
                writer.newPage()
            paint_page(painter, page)
    write_buffer(buffer, request.path)


def paint_page(painter: QPainter, page: Page) -> None:
    for item in page:
        match item:
            case Fill():
                painter.fillRect(item.box, QColor(item.colour))
            case Words():
                _paint_words(painter, item)
            case Grid():
                _paint_grid(painter, item)
            case Key():
                line = Line.of(item.phrases)
                scale = min(item.points / TEXT_PIXELS, item.box.width() / (line.width or 1))
                TextPainter(painter, LIGHT).paint_scaled([line], item.box.left(), item.box.top(), scale)
            case PlacedChart() | PlacedModel():
                paint_within(painter, item.picture, item.box)


def _paint_words(painter: QPainter, words: Words) -> None:
    box = words.box
    top = box.top() + words.anchor.value * (box.height() - text_height(words.paragraphs, box.width()))
    for place, part in enumerate(words.paragraphs):
        top += part.space_above if place else 0
        painter.setFont(font(part.points, part.bold))
        painter.setPen(QColor(part.colour))
        for line in part.lines(box.width()):
            spare = box.width() - Paragraph(line, part.points, bold=part.bold).own_width if words.is_to_the_right else 0
            painter.drawText(QPointF(box.left() + spare, top + _BASELINE * part.points), line)
            top += LINE_SPACING * part.points


def _paint_grid(painter: QPainter, grid: Grid) -> None:
    top = grid.box.top()
    for row, height in zip(grid.rows, grid.heights, strict=True):
        left = grid.box.left()
        for cell, width in zip(row.cells, row.widths(grid.widths), strict=True):
            box = QRectF(left, top, width, height)
            if cell.ground:
                painter.fillRect(box, QColor(cell.ground))
            inner = box.adjusted(CELL_MARGIN, 0, -CELL_MARGIN, 0)
            _paint_words(painter, Words(inner, cell.paragraphs, Anchor.MIDDLE, cell.is_to_the_right))
            left += width
        top += height
        painter.setPen(QPen(QColor(row.rule[0]), row.rule[1]))
        painter.drawLine(QLineF(grid.box.left(), top, grid.box.right(), top))

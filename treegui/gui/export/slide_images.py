"""The first slides of a deck, drawn from its file. It knows only the shapes that treegui writes."""

from itertools import islice
from pathlib import Path
from typing import Any

import pptx
from pptx.enum.dml import MSO_FILL
from pptx.enum.shapes import MSO_SHAPE_TYPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFont,
    QImage,
    QPainter,
    QPen,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)

from treegui.output.pictures.pictures import painting

_UNIT = 1270  # EMU. Shapes are drawn in tenths of a point, since a font's size in pixels is a whole number.


def slide_images(path: Path, most: int, width: int) -> list[QImage]:
    deck: Any = pptx.Presentation(str(path))
    images = []
    for slide in islice(deck.slides, most):
        image = QImage(width, width * deck.slide_height // deck.slide_width, QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with painting(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.scale(scale := width * _UNIT / deck.slide_width, scale)
            for shape in slide.shapes:
                _paint(painter, shape)
        images.append(image)
    return images


def _paint(painter: QPainter, shape: Any) -> None:
    box = QRectF(*(length / _UNIT for length in (shape.left, shape.top, shape.width, shape.height)))
    match shape.shape_type:
        case MSO_SHAPE_TYPE.GROUP:
            for part in shape.shapes:
                _paint(painter, part)
        case MSO_SHAPE_TYPE.PICTURE:
            painter.drawImage(box, QImage.fromData(shape.image.blob))
        case MSO_SHAPE_TYPE.TABLE:
            _paint_table(painter, shape.table, box.topLeft())
        case MSO_SHAPE_TYPE.LINE:
            _paint_elbow(painter, shape, box)
        case MSO_SHAPE_TYPE.AUTO_SHAPE:
            radius = min(box.width(), box.height()) * next(iter(shape.adjustments), 0)
            painter.setPen(QPen(_brush(shape.line.fill), shape.line.width / _UNIT))
            painter.setBrush(_brush(shape.fill))
            painter.drawRoundedRect(box, radius, radius)
    if shape.has_text_frame:
        _paint_text(painter, shape.text_frame, shape.text_frame, box)


def _brush(fill: Any) -> QBrush:
    if fill.type not in (MSO_FILL.SOLID, MSO_FILL.PATTERNED):
        return QBrush()
    pattern = Qt.BrushStyle.SolidPattern if fill.type == MSO_FILL.SOLID else Qt.BrushStyle.BDiagPattern
    return QBrush(QColor(f"#{fill.fore_color.rgb}"), pattern)


def _paint_elbow(painter: QPainter, connector: Any, box: QRectF) -> None:
    (frame,) = connector.element.xpath(".//a:xfrm")
    formulas = connector.element.xpath(".//a:gd/@fmla")
    turn = (int(formulas[0].split()[1]) / 100_000 - 0.5) * box.width() if formulas else 0
    across, down = box.width() / 2, box.height() / 2
    painter.save()
    painter.translate(box.center())
    painter.rotate(frame.rot)
    painter.scale(-1 if frame.flipH else 1, -1 if frame.flipV else 1)
    painter.setPen(QPen(_brush(connector.line.fill), connector.line.width / _UNIT))
    painter.drawPolyline([QPointF(-across, -down), QPointF(turn, -down), QPointF(turn, down), QPointF(across, down)])
    painter.restore()


def _paint_table(painter: QPainter, table: Any, corner: QPointF) -> None:
    top = corner.y()
    for line in table.rows:
        left = corner.x()
        for column, cell in zip(table.columns, line.cells, strict=True):
            painter.fillRect(box := QRectF(left, top, column.width / _UNIT, line.height / _UNIT), _brush(cell.fill))
            _paint_text(painter, cell.text_frame, cell, box)
            left = box.right()
        top += line.height / _UNIT


def _paint_text(painter: QPainter, frame: Any, holder: Any, box: QRectF) -> None:
    """The `holder` has the margins and the anchor: a table's cell, or else the frame itself."""
    document = QTextDocument(documentMargin=0, useDesignMetrics=True)
    cursor = QTextCursor(document)
    for place, paragraph in enumerate(frame.paragraphs):
        block = QTextBlockFormat()
        block.setTopMargin((paragraph.space_before or 0) / _UNIT)
        if paragraph.alignment == PP_ALIGN.RIGHT:
            block.setAlignment(Qt.AlignmentFlag.AlignRight)
        if paragraph.line_spacing:
            block.setLineHeight(paragraph.line_spacing / _UNIT, QTextBlockFormat.LineHeightTypes.FixedHeight.value)
        (cursor.insertBlock if place else cursor.setBlockFormat)(block)
        for run in paragraph.runs:
            font, look = QFont(run.font.name), QTextCharFormat()
            font.setPixelSize(round(run.font.size / _UNIT))
            font.setBold(bool(run.font.bold))
            look.setFont(font)
            look.setForeground(_brush(run.font.fill))
            cursor.insertText(run.text, look)
    room = box.adjusted(
        holder.margin_left / _UNIT,
        holder.margin_top / _UNIT,
        -holder.margin_right / _UNIT,
        -holder.margin_bottom / _UNIT,
    )
    document.setTextWidth(room.width())
    sinking = {MSO_ANCHOR.MIDDLE: 0.5, MSO_ANCHOR.BOTTOM: 1}.get(holder.vertical_anchor, 0)
    painter.save()
    painter.translate(room.left(), room.top() + sinking * (room.height() - document.size().height()))
    document.drawContents(painter)
    painter.restore()

"""The document as a PDF: pages of A4 on its side, on which text runs on, with the charts beside it."""

import re
from collections.abc import Callable, Sequence
from functools import singledispatch
from html import escape

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QAbstractTextDocumentLayout, QColor, QPainter, QPalette, QTextDocument

from treegui.base.words import one_line, shortened
from treegui.output.pictures.chart import ChartPicture, stacked
from treegui.output.pictures.fonts import font
from treegui.output.pictures.pictures import Picture, paint_within, painting, pdf_writer, write_buffer
from treegui.output.pictures.shading import tint
from treegui.output.pictures.theme import LIGHT
from treegui.output.pictures.tree_file import headed_picture
from treegui.output.request import ExportRequest
from treegui.present.blocks import Block, Chart, Column, Findings, Table, Text, TreeDrawing

# Lengths are in points.
PAGE, _MARGIN = QSizeF(842, 595), 38
_BODY = QRectF(QPointF(), PAGE).marginsRemoved(QMarginsF(_MARGIN, _MARGIN, _MARGIN, _MARGIN))
_PICTURE_AREA = _BODY.adjusted(-18, -18, 18, 10)  # A picture brings a border of its own.
_CHARTS_WIDTH, _BETWEEN = 320, 24
_MOST_SQUEEZE = 1.3  # Three plots then share a page, and the names of bars still do not touch.
_TEXT_POINTS, _SMALL_POINTS = 10, 8
_LONGEST_TITLE, _LONGEST_FOOT = 200, 80  # Characters.
_MOST_NODES = 50  # More cannot be read on a page.
_TEXT_SCALES = (1.0, 0.88)  # The smaller is used where it saves a page.
_STYLE = f"""
p {{ margin-top: 4px; margin-bottom: 0px; }}
.title {{ font-size: 19px; font-weight: bold; margin-top: 0px; }}
.heading {{ font-size: 12px; font-weight: bold; margin-top: 12px; }}
.lead {{ font-size: 12px; }}
.aside {{ color: {LIGHT.muted}; font-size: 9px; margin-top: 1px; }}
.caution {{ color: {LIGHT.caution}; }}
.finding {{ margin-top: 8px; }}
.figure {{ white-space: nowrap; }}
table {{ border-collapse: collapse; margin-top: 4px; }}
th {{ color: {LIGHT.muted}; vertical-align: bottom; }}
td, th {{ font-size: 9px; padding: 3px 5px; border-bottom: 0.5px solid {LIGHT.line}; }}
"""


def write(request: ExportRequest) -> None:
    request.progress.report("Writing the report")
    writer = pdf_writer(buffer := QBuffer(), PAGE)
    with painting(writer) as painter:
        paint(request, painter, writer.newPage)
    write_buffer(buffer, request.path)


def paint(request: ExportRequest, painter: QPainter, new_page: Callable[[], object]) -> None:
    """For the file, and for its preview."""
    document = request.document()
    pages = _Pages(painter, new_page, document.title)
    parts = [_paragraph(shortened(document.title, _LONGEST_TITLE), "title")]
    charts: list[Chart] = []
    for section in document.sections:
        request.progress.check()
        # The first section follows the title, and one of sentences alone follows whatever is before it.
        runs_on = section is document.sections[0] or section.blocks_of(Text) == list(section.blocks)
        if parts and not runs_on:
            pages.add_text(parts, charts)
            parts, charts = [], []
        if section.blocks_of(TreeDrawing):  # The picture has the title, the caption and the cautions.
            size = int(_PICTURE_AREA.width()), int(_PICTURE_AREA.height())
            pages.add_picture(headed_picture(request, size, most_nodes=_MOST_NODES))
        else:
            parts.append(_paragraph(section.title, "heading" if parts else "title"))
            parts += [_html(block, section.title) for block in section.blocks]
            charts += section.blocks_of(Chart)
    if parts:
        pages.add_text(parts, charts)


def _plain(text: str) -> str:
    """Users' text stays text, and no line ends between a sign and its threshold."""
    return escape(re.sub(" ([<≥]) ", "\xa0\\1\xa0", one_line(text)))


def _paragraph(text: str, style: str) -> str:
    """Headings are paragraphs too, since Qt keeps its own sizes for heading tags, whatever the style says."""
    return f'<p class="{style}">{_plain(text)}</p>' if text else ""


@singledispatch
def _html(block: Block, section_title: str) -> str:
    """Nothing, for a block that is painted."""
    return ""


@_html.register
def _(text: Text, section_title: str) -> str:
    return _paragraph(text.text, text.role.name.lower())


@_html.register
def _(findings: Findings, section_title: str) -> str:
    groups = [_paragraph(group.sentence, "finding") + _paragraph(group.evidence, "aside") for group in findings.groups]
    return _paragraph(findings.title, "heading") + "".join(groups)


@_html.register
def _(table: Table, section_title: str) -> str:
    def side(column: Column) -> str:
        return 'align="right"' if column.is_figure else 'align="left"'

    def cell(column: Column, row: int) -> str:
        ground = "" if column.tints is None else f' bgcolor="{tint(column.tints[row]).on(LIGHT).name()}"'
        return f'<td {side(column)} class="{"figure" * column.is_figure}"{ground}>{_plain(column.text(row))}</td>'

    head = "".join(f"<th {side(column)}>{_plain(column.heading)}</th>" for column in table.columns)
    rows = "".join(f"<tr>{''.join(cell(column, row) for column in table.columns)}</tr>" for row in range(len(table)))
    heading = "" if table.title == section_title else _paragraph(table.title, "heading")
    return f'{heading}{_paragraph(table.note, "aside")}<table width="100%"><thead><tr>{head}</tr></thead>{rows}</table>'


def _laid_out(parts: Sequence[str], size: QSizeF) -> QTextDocument:
    document = QTextDocument()
    document.setDefaultFont(font(_TEXT_POINTS))
    document.setDefaultStyleSheet(_STYLE)
    document.setDocumentMargin(0)
    document.setUseDesignMetrics(True)
    document.setHtml("".join(parts))
    document.setPageSize(size)
    return document


class _Pages:
    def __init__(self, painter: QPainter, new_page: Callable[[], object], title: str) -> None:
        self.painter, self.new_page, self.title = painter, new_page, title
        self.number = 0

    def add_picture(self, picture: Picture) -> None:
        self._turn()
        paint_within(self.painter, picture, _PICTURE_AREA)

    def add_text(self, parts: Sequence[str], charts: Sequence[Chart]) -> None:
        """It starts a page, and takes as many as it needs. Charts that outlast the text have pages to themselves."""
        area = _BODY.adjusted(0, 0, -_CHARTS_WIDTH - _BETWEEN, 0) if charts else _BODY
        documents = {scale: _laid_out(parts, area.size() / scale) for scale in _TEXT_SCALES}
        scale = min(documents, key=lambda scale: documents[scale].pageCount())
        columns = stacked(charts, QSizeF(_CHARTS_WIDTH, _BODY.height()), _SMALL_POINTS, _BETWEEN, _MOST_SQUEEZE)
        right = _BODY.right() - _CHARTS_WIDTH
        for page in range(documents[scale].pageCount()):
            self._turn()
            self._paint_text(documents[scale], page, scale)
            self._paint_charts(columns.pop(0) if columns else [], right)
        for place, column in enumerate(columns):
            if place % 2 == 0:
                self._turn()
            self._paint_charts(column, right if place % 2 else _BODY.left())

    def _turn(self) -> None:
        if self.number:
            self.new_page()
        self.number += 1
        self.painter.setFont(font(_SMALL_POINTS))
        self.painter.setPen(QColor(LIGHT.muted))
        foot = QRectF(_BODY.left(), _BODY.bottom(), _BODY.width(), _MARGIN)
        text = f"{shortened(self.title, _LONGEST_FOOT)} · {self.number}"
        self.painter.drawText(foot, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text)

    def _paint_text(self, document: QTextDocument, page: int, scale: float) -> None:
        context = QAbstractTextDocumentLayout.PaintContext()
        context.clip = QRectF(QPointF(0, page * document.pageSize().height()), document.pageSize())
        context.palette.setColor(QPalette.ColorRole.Text, QColor(LIGHT.ink))
        self.painter.save()
        self.painter.translate(_BODY.topLeft())
        self.painter.scale(scale, scale)
        self.painter.translate(-context.clip.topLeft())
        self.painter.setClipRect(context.clip)
        document.documentLayout().draw(self.painter, context)
        self.painter.restore()

    def _paint_charts(self, column: Sequence[tuple[ChartPicture, float]], left: float) -> None:
        for picture, top in column:
            paint_within(self.painter, picture, QRectF(QPointF(left, _BODY.top() + top), picture.size))

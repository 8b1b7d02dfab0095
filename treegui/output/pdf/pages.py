"""Pages of A4 on its side, on which text runs on, with any charts beside it."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QAbstractTextDocumentLayout, QColor, QPainter, QPalette, QPdfWriter, QTextDocument

from treegui.base.words import one_line, shortened
from treegui.output.pdf.charts import Chart
from treegui.output.pictures.fonts import font
from treegui.output.pictures.pictures import Picture, paint_within
from treegui.output.pictures.theme import LIGHT

PAGE, _MARGIN = QSizeF(842, 595), 38
BODY = QRectF(QPointF(), PAGE).marginsRemoved(QMarginsF(_MARGIN, _MARGIN, _MARGIN, _MARGIN))
PICTURE_AREA = BODY.adjusted(-18, -18, 18, 10)  # A picture brings a border of its own.
_CHARTS_WIDTH, _BETWEEN = 320, 24
_TEXT_POINTS, _FOOT_POINTS, _LONGEST_FOOT = 10, 8, 80
_TEXT_SCALES = (1.0, 0.88)  # The smaller is used where it saves a page.
_STYLE = f"""
p {{ margin-top: 4px; margin-bottom: 0px; }} th {{ color: {LIGHT.muted}; vertical-align: bottom; }}
.aside {{ color: {LIGHT.muted}; font-size: 9px; margin-top: 1px; }}
.explanation {{ color: {LIGHT.muted}; font-size: 8px; }}
.caution {{ color: {LIGHT.caution}; }}
.finding {{ margin-top: 8px; }} .figure {{ white-space: nowrap; }}
table {{ border-collapse: collapse; margin-top: 4px; }}
td, th {{ font-size: 9px; padding: 3px 5px; border-bottom: 0.5px solid {LIGHT.line}; }}
"""


def plain(text: str) -> str:
    """Users' text stays text, and no line ends between a sign and its threshold."""
    return escape(re.sub(" ([<≥]) ", "\xa0\\1\xa0", one_line(text)))


def heading(text: str, is_main: bool = False) -> str:
    """Qt keeps its own sizes for heading tags, whatever the style says."""
    points, above = (19, 0) if is_main else (12, 12)
    return f'<p style="font-size: {points}px; font-weight: bold; margin-top: {above}px">{plain(text)}</p>'


def paragraphs(texts: Iterable[str], style: str = "") -> list[str]:
    return [f'<p class="{style}">{plain(text)}</p>' for text in texts if text]


def cell(text: str, *, is_figure: bool = False, ground: QColor | None = None, is_heading: bool = False) -> str:
    tag, attributes = "th" if is_heading else "td", f'align="{"right" if is_figure else "left"}"'
    if ground is not None:
        attributes += f' bgcolor="{ground.name()}"'
    if is_figure and not is_heading:
        attributes += ' class="figure"'
    return f"<{tag} {attributes}>{plain(text)}</{tag}>"


def explained_cell(text: str, explanation: str) -> str:
    return f'<td>{plain(text)}<br><span class="explanation">{plain(explanation)}</span></td>'


def table(head: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """From cells."""
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return f'<table width="100%"><thead><tr>{"".join(head)}</tr></thead>{body}</table>'


def _document(parts: Sequence[str], size: QSizeF) -> QTextDocument:
    document = QTextDocument()
    document.setDefaultFont(font(_TEXT_POINTS))
    document.setDefaultStyleSheet(_STYLE)
    document.setDocumentMargin(0)
    document.setUseDesignMetrics(True)
    document.setHtml("".join(parts))
    document.setPageSize(size)
    return document


class Pages:
    def __init__(self, painter: QPainter, writer: QPdfWriter, title: str) -> None:
        self.painter, self.writer, self.title = painter, writer, title
        self.number = 0

    def add_picture(self, picture: Picture) -> None:
        self._turn()
        paint_within(self.painter, picture, PICTURE_AREA)

    def add_text(self, parts: Sequence[str], charts: Sequence[Chart] = ()) -> None:
        """It starts a page, and takes as many as it needs."""
        column = BODY.adjusted(0, 0, -_CHARTS_WIDTH - _BETWEEN, 0) if charts else BODY
        documents = {scale: _document(parts, column.size() / scale) for scale in _TEXT_SCALES}
        scale = min(documents, key=lambda scale: documents[scale].pageCount())
        document = documents[scale]
        for page in range(document.pageCount()):
            self._turn()
            self._paint_page(document, page, column.topLeft(), scale)
            if page == 0:
                self._paint_charts(charts)

    def _turn(self) -> None:
        if self.number:
            self.writer.newPage()
        self.number += 1
        self.painter.setFont(font(_FOOT_POINTS))
        self.painter.setPen(QColor(LIGHT.muted))
        foot = QRectF(BODY.left(), BODY.bottom(), BODY.width(), _MARGIN)
        text = f"{shortened(self.title, _LONGEST_FOOT)} · {self.number}"
        self.painter.drawText(foot, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text)

    def _paint_page(self, document: QTextDocument, page: int, corner: QPointF, scale: float) -> None:
        context = QAbstractTextDocumentLayout.PaintContext()
        context.clip = QRectF(QPointF(0, page * document.pageSize().height()), document.pageSize())
        context.palette.setColor(QPalette.ColorRole.Text, QColor(LIGHT.ink))
        self.painter.save()
        self.painter.translate(corner)
        self.painter.scale(scale, scale)
        self.painter.translate(-context.clip.topLeft())
        self.painter.setClipRect(context.clip)
        document.documentLayout().draw(self.painter, context)
        self.painter.restore()

    def _paint_charts(self, charts: Sequence[Chart]) -> None:
        top = BODY.top()
        for chart in charts:
            chart.paint(self.painter, QRectF(BODY.right() - _CHARTS_WIDTH, top, _CHARTS_WIDTH, chart.height))
            top += chart.height + _BETWEEN

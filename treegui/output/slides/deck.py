"""The document as a PowerPoint deck. Every slide of a section bears that section's cautions."""

import io
from dataclasses import replace

from pptx.presentation import Presentation
from pptx.slide import Slide
from PySide6.QtCore import QBuffer, QPointF, QRectF

from treegui.base.files import replacing
from treegui.base.words import one_line
from treegui.output.pictures.chart import ChartPicture, stacked
from treegui.output.pictures.pictures import to_image
from treegui.output.request import ExportRequest
from treegui.output.slides.page import Heading, Paragraph, add_paragraphs, new_deck, paged, placement
from treegui.output.slides.tables import SlideTable
from treegui.output.slides.tree_slides import add_tree
from treegui.present.blocks import Chart, Findings, Role, Section, Table, Text, TreeDrawing

_MOST_ROWS = 60  # About five slides of a table.
_BETWEEN = 32  # Points, between the two halves of a slide.
_POINTS = {Role.LEAD: 20, Role.BODY: 14, Role.ASIDE: 11}
_CHART_POINTS, _CHART_DENSITY = 12, 3  # The pixels for each point keep a chart sharp on a large screen.


def write(request: ExportRequest) -> None:
    request.progress.report("Making the slides")
    document = request.document(most_rows=_MOST_ROWS)
    deck = new_deck(document.title)
    for section in document.sections:
        request.progress.check()
        texts = [text for text in section.blocks_of(Text) if text.role is not Role.CAUTION]
        cautions = tuple(text.text for text in section.blocks_of(Text) if text.role is Role.CAUTION)
        is_titled = section is document.sections[0] or section.blocks_of(TreeDrawing)
        heading = Heading(
            document.title if is_titled else section.title, " ".join(text.text for text in texts), cautions
        )
        if section.blocks_of(TreeDrawing):
            add_tree(deck, request, replace(heading, caption=request.caption))
            continue
        tables = section.blocks_of(Table)
        if section.blocks_of(Chart) or not tables:
            heading = replace(heading, caption="")
            _add_prose_and_charts(deck, heading, section)
        for table in tables:
            SlideTable(table, replace(heading, title=table.title, caption=f"{heading.caption} {table.note}")).add_to(
                deck
            )
            heading = replace(heading, caption="")
    with replacing(request.path) as draft:
        deck.save(str(draft))


def _prose(section: Section) -> list[list[Paragraph]]:
    """In passages, each of which stays on one slide if it can."""
    passages = []
    for block in section.blocks:
        if isinstance(block, Findings):
            passages.append([Paragraph(block.title, _POINTS[Role.BODY] + 2, bold=True)])
            for group in block.groups:
                passages[-1].append(Paragraph(group.sentence, _POINTS[Role.BODY]))
                passages[-1].append(Paragraph(group.evidence, _POINTS[Role.ASIDE], Role.ASIDE))
        elif isinstance(block, Text) and block.role is not Role.CAUTION:
            passages.append([Paragraph(block.text, _POINTS[block.role], block.role)])
    return passages


def _add_prose_and_charts(deck: Presentation, heading: Heading, section: Section) -> None:
    """Prose takes the left of each slide and charts the right. The charts that are left over take both halves."""
    body = heading.body
    left = QRectF(body.left(), body.top(), (body.width() - _BETWEEN) / 2, body.height())
    right = left.translated(left.width() + _BETWEEN, 0)
    columns = stacked(section.blocks_of(Chart), left.size(), _CHART_POINTS, _BETWEEN)
    area = left if columns else body
    pages = paged(_prose(section), area)
    while pages or columns:
        slide, halves = heading.add_to(deck), [left, right]
        if pages:
            add_paragraphs(slide, pages.pop(0), area)
            halves = [right]
        for half in halves[: len(columns)]:
            for picture, top in columns.pop(0):
                _add_chart(slide, picture, half.topLeft() + QPointF(0, top))


def _add_chart(slide: Slide, picture: ChartPicture, corner: QPointF) -> None:
    chart, pixels, buffer = picture.chart, (picture.size * _CHART_DENSITY).toSize(), QBuffer()
    to_image(picture, (pixels.width(), pixels.height())).save(buffer, "PNG")  # type: ignore[call-overload]
    shape = slide.shapes.add_picture(io.BytesIO(buffer.data().data()), *placement(QRectF(corner, picture.size)))
    shape.name = one_line(chart.title)
    shape.element.xpath(".//p:cNvPr")[0].set("descr", one_line(f"{chart.title}. {chart.note}"))

"""The document as a PowerPoint deck. Every slide of a section bears that section's cautions."""

import io
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from pptx.presentation import Presentation
from pptx.slide import Slide
from PySide6.QtCore import QBuffer, QRectF, QSizeF

from treegui.base.files import replacing
from treegui.base.words import one_line
from treegui.output.pictures.chart import ChartPicture, chart_height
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
            _add_prose_and_charts(deck, heading, _prose(section, texts), section.blocks_of(Chart))
        for table in tables:
            SlideTable(table, replace(heading, title=table.title, caption=f"{heading.caption} {table.note}")).add_to(
                deck
            )
            heading = replace(heading, caption="")
    with replacing(request.path) as draft:
        deck.save(str(draft))


def _prose(section: Section, texts: Sequence[Text]) -> list[list[Paragraph]]:
    """In passages, each of which stays on one slide if it can."""
    passages = [[Paragraph(text.text, _POINTS[text.role], text.role)] for text in texts]
    for findings in section.blocks_of(Findings):
        passages.append([Paragraph(findings.title, _POINTS[Role.BODY] + 2, bold=True)])
        for group in findings.groups:
            passages[-1].append(Paragraph(group.sentence, _POINTS[Role.BODY]))
            passages[-1].append(Paragraph(group.evidence, _POINTS[Role.ASIDE], Role.ASIDE))
    return passages


def _add_prose_and_charts(
    deck: Presentation, heading: Heading, passages: list[list[Paragraph]], charts: Sequence[Chart]
) -> None:
    """Prose takes the left of each slide and a chart the right. The charts that are left over go two to a slide."""
    body = heading.body
    left = QRectF(body.left(), body.top(), (body.width() - _BETWEEN) / 2, body.height())
    right = left.translated(left.width() + _BETWEEN, 0)
    area = left if charts else body
    pages = paged(passages, area)
    for paragraphs, chart in zip_longest(pages, charts[: len(pages)]):
        slide = heading.add_to(deck)
        add_paragraphs(slide, paragraphs, area)
        if chart:
            _add_chart(slide, chart, right)
    for first in range(len(pages), len(charts), 2):
        slide = heading.add_to(deck)
        for chart, half in zip(charts[first : first + 2], (left, right), strict=False):
            _add_chart(slide, chart, half)


def _add_chart(slide: Slide, chart: Chart, area: QRectF) -> None:
    natural = chart_height(chart, area.width(), _CHART_POINTS)
    size = QSizeF(area.width(), min(1.3 * natural, area.height()))
    pixels, buffer = (size * _CHART_DENSITY).toSize(), QBuffer()
    image = to_image(ChartPicture(chart, size, text_size=_CHART_POINTS), (pixels.width(), pixels.height()))
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    picture = slide.shapes.add_picture(io.BytesIO(buffer.data().data()), *placement(QRectF(area.topLeft(), size)))
    picture.name = one_line(chart.title)
    picture.element.xpath(".//p:cNvPr")[0].set("descr", one_line(f"{chart.title}. {chart.note}"))

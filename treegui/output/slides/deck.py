"""The document as a PowerPoint deck, in which all is PowerPoint's own: text, tables, charts and shapes."""

from typing import Any

from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR
from pptx.slide import Slide
from pptx.text.text import TextFrame
from pptx.util import Pt

from treegui.base.files import replacing
from treegui.output.pages.items import (
    CELL_MARGIN,
    Anchor,
    Cell,
    Fill,
    Grid,
    Item,
    Key,
    PageNumber,
    PlacedChart,
    PlacedModel,
    Title,
    Words,
)
from treegui.output.pages.layout import SLIDE, laid_out
from treegui.output.pictures.scorecard import ScorecardPicture
from treegui.output.pictures.tree_picture import TreePicture
from treegui.output.request import ExportRequest
from treegui.output.slides import shapes
from treegui.output.slides.charts import add_chart
from treegui.output.slides.scorecard import ScorecardOnSlide
from treegui.output.slides.template import add_slide, new_deck, set_languages
from treegui.output.slides.tree import TreeOnSlide

_ANCHORS = {Anchor.TOP: MSO_ANCHOR.TOP, Anchor.MIDDLE: MSO_ANCHOR.MIDDLE, Anchor.BOTTOM: MSO_ANCHOR.BOTTOM}
_DRAWINGS: dict[type, Any] = {TreePicture: TreeOnSlide, ScorecardPicture: ScorecardOnSlide}
_NUMBER_FIELD = "{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}"  # Any identifier will do.


def write(request: ExportRequest) -> None:
    request.progress.report("Making the slides")
    document, pages = laid_out(request, SLIDE)
    deck = new_deck(document.title, SLIDE.size)
    for page in pages:
        request.progress.check()
        slide = add_slide(deck)
        for item in page:
            _add(slide, item)
    set_languages(deck)
    with replacing(request.path) as draft:
        deck.save(str(draft))


def _add(slide: Slide, item: Item) -> None:
    match item:
        case Title():
            _add_title(slide, item)
        case PageNumber():
            _add_page_number(slide, item)
        case Words():
            _fill_frame(shapes.add_text_box(slide, item.box), item)
        case Key():
            shapes.write_phrases(shapes.add_text_box(slide, item.box).paragraphs[0], item.phrases, item.points)
        case Fill():
            _add_fill(slide, item)
        case Grid():
            _add_grid(slide, item)
        case PlacedChart():
            add_chart(slide, item)
        case PlacedModel():
            _DRAWINGS[type(item.picture)](slide, item.picture, item.box).add()


def _add_title(slide: Slide, title: Title) -> None:
    shape: Any = slide.shapes.title
    shape.left, shape.top, shape.width, shape.height = shapes.placement(title.box)
    _fill_frame(shapes.plain(shape.text_frame), title)
    slide.shapes.element.append(shape.element)  # Over any ground that was laid before it.


def _add_page_number(slide: Slide, number: PageNumber) -> None:
    shape = slide.shapes.add_textbox(*shapes.placement(number.box))
    _fill_frame(shapes.plain(shape.text_frame), number)
    (run,) = shape.element.xpath(".//a:r")
    field = shapes.element(f'<a:fld id="{_NUMBER_FIELD}" type="slidenum"/>')
    field.extend(list(run))
    run.getparent().replace(run, field)


def _add_fill(slide: Slide, fill: Fill) -> None:
    shape = slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *shapes.placement(fill.box))
    shapes.drop_style(shape)
    shapes.fill_with(shape.fill, fill.colour)
    shapes.mark_as_decoration(shape)


def _add_grid(slide: Slide, grid: Grid) -> None:
    table = shapes.add_table(slide, grid.box, grid.widths, grid.heights, grid.description)
    table.first_row = grid.rows[0].is_heading
    for line, row in zip(table.rows, grid.rows, strict=True):
        cells = list(line.cells)
        if len(row.cells) < len(cells):
            cells[0].merge(cells[-1])
        for place, cell in enumerate(cells):
            content = row.cells[place] if place < len(row.cells) else Cell([])
            cell.margin_left = cell.margin_right = Pt(CELL_MARGIN)
            cell.margin_top = cell.margin_bottom = Pt(0)
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            shapes.style_cell(cell, row.rule, content.ground)
            _fill_paragraphs(cell.text_frame, content)


def _fill_frame(frame: TextFrame, words: Words) -> None:
    frame.vertical_anchor = _ANCHORS[words.anchor]
    _fill_paragraphs(frame, words)


def _fill_paragraphs(frame: TextFrame, content: Words | Cell) -> None:
    for place, part in enumerate(content.paragraphs):
        paragraph = shapes.paragraph_in(frame, place, content.is_to_the_right)
        paragraph.space_before = Pt(part.space_above if place else 0)
        # An empty cell would take the template's larger size, and stretch its row.
        shapes.write(paragraph, part.shown or " ", part.points, part.colour, bold=part.bold)

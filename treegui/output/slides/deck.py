"""The document as a PowerPoint deck, in which all is PowerPoint's own: text, tables, charts and shapes."""

from collections.abc import Callable
from functools import singledispatch
from typing import Any

from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.slide import Slide
from pptx.table import _Cell
from pptx.text.text import TextFrame
from PySide6.QtCore import QRectF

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
    Row,
    Title,
    Words,
)
from treegui.output.pages.layout import SLIDE, laid_out
from treegui.output.pictures.scorecard import ScorecardPicture
from treegui.output.pictures.tree_picture import TreePicture
from treegui.output.request import ExportRequest
from treegui.output.slides.charts import add_chart
from treegui.output.slides.page import (
    add_table,
    add_text_box,
    drop_style,
    element,
    length,
    mark_as_decoration,
    placement,
    plain,
    rgb,
    underline,
    write_phrases,
)
from treegui.output.slides.page import write as write_run
from treegui.output.slides.scorecard import add_scorecard
from treegui.output.slides.template import add_slide, new_deck, set_languages
from treegui.output.slides.tree_slides import add_tree

_ANCHORS = {Anchor.TOP: MSO_ANCHOR.TOP, Anchor.MIDDLE: MSO_ANCHOR.MIDDLE, Anchor.BOTTOM: MSO_ANCHOR.BOTTOM}
_DRAWINGS: dict[type, Callable[[Any, Slide, QRectF], None]] = {TreePicture: add_tree, ScorecardPicture: add_scorecard}
_NUMBER_FIELD = "{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}"  # Any identifier will do.


def write(request: ExportRequest) -> None:
    request.progress.report("Making the slides")
    document, pages = laid_out(request, SLIDE)
    deck = new_deck(document.title, SLIDE.size)
    for page in pages:
        request.progress.check()
        slide = add_slide(deck)
        for item in page:
            _add(item, slide)
    set_languages(deck)
    with replacing(request.path) as draft:
        deck.save(str(draft))


@singledispatch
def _add(item: Item, slide: Slide) -> None:
    raise NotImplementedError


@_add.register
def _(words: Words, slide: Slide) -> None:
    _fill_frame(slide.shapes.add_textbox(*placement(words.box)).text_frame, words)


@_add.register
def _(title: Title, slide: Slide) -> None:
    shape: Any = slide.shapes.title
    shape.left, shape.top, shape.width, shape.height = placement(title.box)
    _fill_frame(shape.text_frame, title)
    slide.shapes.element.append(shape.element)  # Over any ground that was laid before it.


@_add.register
def _(number: PageNumber, slide: Slide) -> None:
    shape = slide.shapes.add_textbox(*placement(number.box))
    _fill_frame(shape.text_frame, number)
    (run,) = shape.element.xpath(".//a:r")
    field = element(f'<a:fld id="{_NUMBER_FIELD}" type="slidenum"/>')
    field.extend(list(run))
    run.getparent().replace(run, field)


@_add.register
def _(key: Key, slide: Slide) -> None:
    write_phrases(add_text_box(slide, key.box), key.phrases, key.points)


@_add.register
def _(fill: Fill, slide: Slide) -> None:
    shape = slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *placement(fill.box))
    drop_style(shape)
    shape.fill.solid()
    shape.fill.fore_color.rgb = rgb(fill.colour)
    mark_as_decoration(shape)


@_add.register
def _(placed: PlacedChart, slide: Slide) -> None:
    add_chart(slide, placed)


@_add.register
def _(placed: PlacedModel, slide: Slide) -> None:
    _DRAWINGS[type(placed.picture)](placed.picture, slide, placed.box)


@_add.register
def _(grid: Grid, slide: Slide) -> None:
    table = add_table(slide, grid.box, len(grid.rows), len(grid.widths), grid.description)
    table.first_row = grid.rows[0].is_heading
    for place, width in enumerate(grid.widths):
        table.columns[place].width = length(width)
    for line, row, height in zip(table.rows, grid.rows, grid.heights, strict=True):
        line.height, cells = length(height), list(line.cells)
        if len(row.cells) < len(cells):
            cells[0].merge(cells[-1])
        for place, cell in enumerate(cells):
            _fill_cell(cell, row.cells[place] if place < len(row.cells) else Cell([]), row)


def _fill_frame(frame: TextFrame, words: Words) -> None:
    plain(frame)
    frame.vertical_anchor = _ANCHORS[words.anchor]
    _fill_paragraphs(frame, words)


def _fill_paragraphs(frame: TextFrame, content: Words | Cell) -> None:
    for place, part in enumerate(content.paragraphs):
        paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
        paragraph.alignment = PP_ALIGN.RIGHT if content.is_to_the_right else PP_ALIGN.LEFT
        paragraph.space_before = length(part.space_above if place else 0)
        # An empty cell would take the template's larger size, and stretch its row.
        write_run(paragraph, part.shown or " ", part.points, part.colour, bold=part.bold)


def _fill_cell(cell: _Cell, content: Cell, row: Row) -> None:
    cell.margin_left = cell.margin_right = length(CELL_MARGIN)
    cell.margin_top = cell.margin_bottom = length(0)
    cell.vertical_anchor = MSO_ANCHOR.MIDDLE
    underline(cell, *row.rule)
    if content.ground:
        cell.fill.solid()
        cell.fill.fore_color.rgb = rgb(content.ground)
    _fill_paragraphs(cell.text_frame, content)

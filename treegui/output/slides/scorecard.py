"""A scorecard's picture as PowerPoint's own table, with each column's effect drawn over its cell."""

from collections.abc import Sequence

from pptx.enum.dml import MSO_LINE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.shapes.autoshape import Shape
from pptx.slide import Slide
from pptx.table import _Cell
from pptx.text.text import TextFrame
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTransform

from treegui.base.words import one_line
from treegui.output.pictures.scorecard import (
    PADDING_ACROSS,
    PADDING_DOWN,
    Cell,
    Part,
    PlacedBlock,
    ScorecardPicture,
    area_colour,
    cell_colour,
    curve_colour,
)
from treegui.output.pictures.text import LINE_HEIGHT, TEXT_PIXELS, Line, Phrase
from treegui.output.pictures.theme import LIGHT
from treegui.output.slides.page import (
    add_table,
    describe,
    drop_style,
    length,
    placement,
    plain,
    rgb,
    underline,
    write_phrases,
)


def add_scorecard(picture: ScorecardPicture, slide: Slide, area: QRectF) -> None:
    _Shapes(slide, picture, area).add()


class _Shapes:
    def __init__(self, slide: Slide, picture: ScorecardPicture, area: QRectF) -> None:
        self.slide, self.picture = slide, picture
        self.scale = area.width() / picture.size.width()
        self.points = round(self.scale * TEXT_PIXELS, 1)
        self.to_slide = QTransform.fromTranslate(area.left(), area.top()).scale(self.scale, self.scale)

    def add(self) -> None:
        for part in self.picture.parts:
            self._add_table(part)
            for placed in part.blocks:
                self._add_effect(placed)
        notes = self.picture.notes
        box = self.to_slide.mapRect(notes.box.adjusted(PADDING_ACROSS, PADDING_DOWN, 0, 0))
        frame = self.slide.shapes.add_textbox(*placement(box)).text_frame
        plain(frame)
        self._write_lines(frame, notes)

    def _add_table(self, part: Part) -> None:
        rows = [part.headings, *(cells for placed in part.blocks for cells in placed.rows)]
        box = part.headings[0].box.united(part.blocks[-1].box)
        about = "The scorecard's lines, with their rows, rates and points"
        grid = add_table(self.slide, self.to_slide.mapRect(box), len(rows), len(part.headings), about)
        for place, width in enumerate(self.picture.widths):
            grid.columns[place].width = length(self.scale * width)
            self._write(grid.cell(0, place), part.headings[place], rule=LIGHT.muted)
        for row, cells in enumerate(rows):
            grid.rows[row].height = length(self.scale * cells[0].box.height())
        top = 1
        for placed in part.blocks:
            bottom, nothing = top + len(placed.rows) - 1, Cell(QRectF(), [])
            for row, cells in enumerate(placed.rows, top):
                title, span = (placed.title, placed.span) if row == top else (nothing, nothing)
                for place, cell in enumerate([title, *cells, span]):
                    is_merged = place in (0, len(cells) + 1)
                    self._write(grid.cell(row, place), cell, LIGHT.line if row == bottom or is_merged else None)
            for place in (0, len(part.headings) - 1) if bottom > top else ():
                for row in range(top + 1, bottom + 1):  # Merging would move their text into the first cell.
                    grid.cell(row, place).text = ""
                grid.cell(top, place).merge(grid.cell(bottom, place))
                for row in range(top + 1, bottom + 1):
                    self._write_lines(grid.cell(row, place).text_frame, nothing)
            top = bottom + 1

    def _write(self, target: _Cell, cell: Cell, rule: str | None) -> None:
        """Its lines are already wrapped, so the far margin is left for a typeface that runs wider."""
        near, far = length(self.scale * PADDING_ACROSS), length(0)
        target.margin_left, target.margin_right = (far, near) if cell.is_figure else (near, far)
        target.margin_top, target.margin_bottom = length(self.scale * (PADDING_DOWN - 1)), length(0)
        target.vertical_anchor = MSO_ANCHOR.TOP
        if rule:
            underline(target, rule, 0.6)
        if colour := cell_colour(cell, LIGHT):
            target.fill.solid()
            target.fill.fore_color.rgb = rgb(colour)
        self._write_lines(target.text_frame, cell)

    def _write_lines(self, frame: TextFrame, cell: Cell) -> None:
        """An empty cell would take the template's larger size, and stretch its row."""
        for place, line in enumerate(cell.lines or [Line.of([Phrase(" ")])]):
            paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
            paragraph.alignment = PP_ALIGN.RIGHT if cell.is_figure else PP_ALIGN.LEFT
            paragraph.line_spacing = length(self.scale * LINE_HEIGHT)
            write_phrases(paragraph, line.phrases, self.points)

    def _add_effect(self, placed: PlacedBlock) -> None:
        if (effect := placed.block.effect) is None:
            return
        area = self._add_path(placed.on_chart(effect.area), is_closed=True)
        area.fill.solid()
        area.fill.fore_color.rgb = rgb(area_colour(LIGHT))
        shapes = [area]
        for curve in effect.curves:
            shapes.append(shape := self._add_path(placed.on_chart(curve.points), is_closed=False))
            shape.line.color.rgb, shape.line.width = rgb(curve_colour(curve, LIGHT)), length(1.2 * self.scale)
            shape.line.dash_style = MSO_LINE.SQUARE_DOT if curve.is_dashed else MSO_LINE.SOLID
        group = self.slide.shapes.add_group_shape(shapes)
        group.name = one_line(f"Effect of {placed.block.title}")
        describe(group, f"{group.name}: {effect.span}" if effect.span else group.name)

    def _add_path(self, points: Sequence[QPointF], is_closed: bool) -> Shape:
        first, *others = ((length(at.x()), length(at.y())) for at in map(self.to_slide.map, points))
        shape = self.slide.shapes.build_freeform(*first).add_line_segments(others, close=is_closed).convert_to_shape()
        drop_style(shape)
        return shape

"""A scorecard's picture as PowerPoint's own table, with each column's effect drawn over its cell."""

from collections.abc import Sequence

from pptx.enum.dml import MSO_LINE
from pptx.enum.text import MSO_ANCHOR
from pptx.shapes.autoshape import Shape
from pptx.slide import Slide
from pptx.table import _Cell
from pptx.util import Pt
from PySide6.QtCore import QPointF, QRectF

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
from treegui.output.pictures.text import Line, Phrase
from treegui.output.pictures.theme import LIGHT
from treegui.output.slides.shapes import (
    PictureOnSlide,
    add_table,
    add_text_box,
    describe,
    drop_style,
    fill_with,
    rgb,
    style_cell,
)

_RULE = 0.6  # Points: the thickness of the line under a block.


class ScorecardOnSlide(PictureOnSlide):
    def __init__(self, slide: Slide, picture: ScorecardPicture, box: QRectF) -> None:
        super().__init__(slide, picture.size, box)
        self.picture = picture

    def add(self) -> None:
        for part in self.picture.parts:
            self._add_table(part)
            for placed in part.blocks:
                self._add_effect(placed)
        notes = self.picture.notes
        box = self.to_slide.mapRect(notes.box.adjusted(PADDING_ACROSS, PADDING_DOWN, 0, 0))
        self.write_lines(add_text_box(self.slide, box), notes.lines)

    def _add_table(self, part: Part) -> None:
        rows = [part.headings, *(cells for placed in part.blocks for cells in placed.rows)]
        box = part.headings[0].box.united(part.blocks[-1].box)
        about = "The scorecard's lines, with their rows, rates and points"
        widths = [self.scale * width for width in self.picture.widths]
        heights = [self.scale * cells[0].box.height() for cells in rows]
        table = add_table(self.slide, self.to_slide.mapRect(box), widths, heights, about)
        for place, heading in enumerate(part.headings):
            self._write(table.cell(0, place), heading, rule=LIGHT.muted)
        top, last, nothing = 1, len(widths) - 1, Cell(QRectF(), [])
        for placed in part.blocks:
            bottom = top + len(placed.rows) - 1
            for place in (0, last) if bottom > top else ():  # Before they have text, which merging would move.
                table.cell(top, place).merge(table.cell(bottom, place))
            for row, cells in enumerate(placed.rows, top):
                title, span = (placed.title, placed.span) if row == top else (nothing, nothing)
                for place, cell in enumerate([title, *cells, span]):
                    is_ruled = row == bottom or place in (0, last)
                    self._write(table.cell(row, place), cell, LIGHT.line if is_ruled else None)
            top = bottom + 1

    def _write(self, target: _Cell, cell: Cell, rule: str | None) -> None:
        """Its lines are already wrapped, so the far margin is left for a typeface that runs wider."""
        near, far = Pt(self.scale * PADDING_ACROSS), Pt(0)
        target.margin_left, target.margin_right = (far, near) if cell.is_figure else (near, far)
        target.margin_top, target.margin_bottom = Pt(self.scale * (PADDING_DOWN - 1)), Pt(0)
        target.vertical_anchor = MSO_ANCHOR.TOP
        style_cell(target, (rule, _RULE) if rule else None, cell_colour(cell, LIGHT))
        # An empty cell would take the template's larger size, and stretch its row.
        self.write_lines(target.text_frame, cell.lines or [Line.of([Phrase(" ")])], cell.is_figure)

    def _add_effect(self, placed: PlacedBlock) -> None:
        if (effect := placed.block.effect) is None:
            return
        area = self._add_path(placed.on_chart(effect.area), is_closed=True)
        fill_with(area.fill, area_colour(LIGHT))
        shapes = [area]
        for curve in effect.curves:
            shapes.append(shape := self._add_path(placed.on_chart(curve.points), is_closed=False))
            shape.line.color.rgb, shape.line.width = rgb(curve_colour(curve, LIGHT)), Pt(1.2 * self.scale)
            shape.line.dash_style = MSO_LINE.SQUARE_DOT if curve.is_dashed else MSO_LINE.SOLID
        group = self.slide.shapes.add_group_shape(shapes)
        group.name = one_line(f"Effect of {placed.block.title}")
        describe(group, f"{group.name}: {effect.span}" if effect.span else group.name)

    def _add_path(self, points: Sequence[QPointF], is_closed: bool) -> Shape:
        first, *others = ((Pt(at.x()), Pt(at.y())) for at in map(self.to_slide.map, points))
        shape = self.slide.shapes.build_freeform(*first).add_line_segments(others, close=is_closed).convert_to_shape()
        drop_style(shape)
        return shape

"""A table over as many slides as it needs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.presentation import Presentation
from pptx.slide import Slide
from pptx.table import _Cell

from treegui.base.words import shortened
from treegui.output.pictures.shading import tint
from treegui.output.pictures.text import Phrase
from treegui.output.pictures.theme import LIGHT
from treegui.output.slides.page import Heading, length, placement, rgb, text_height, write
from treegui.present.blocks import Column, Holds, Table

_POINTS, _POINTS_IF_SMALL, _SMALL_TABLE = 12, 15, 40  # A table of up to so many cells has room for the larger text.
_LONGEST_CELL = 900  # Characters. More would not fit a slide.
_MARGIN_ACROSS, _MARGIN_DOWN = 6, 4
_MOST_PADDING = 1.6  # Times the text's size. Rows share the height that is left over.
_SLACK = 1.12  # The slide's typeface has wider digits than the one that is measured.
_STRIPE = "#F3F5F8"
_WIDEST_SHARE = 0.7  # Of the slide, for all the columns but those that wrap.


class SlideTable:
    def __init__(self, table: Table, heading: Heading) -> None:
        self.table, self.heading, self.area = table, heading, heading.body
        self.rows = [[shortened(text, _LONGEST_CELL) for text in row] for row in table.rows]
        self.points = _POINTS_IF_SMALL if len(table) * len(table.columns) <= _SMALL_TABLE else _POINTS
        self.widths = self._widths()

    def add_to(self, deck: Presentation) -> None:
        pages = self._pages()
        for number, rows in enumerate(pages, start=1):
            title = f"{self.heading.title} ({number} of {len(pages)})" if len(pages) > 1 else self.heading.title
            self._fill(replace(self.heading, title=title).add_to(deck), rows)

    def _widths(self) -> list[float]:
        """Headings may wrap between their words. Columns of prose share the width that is left, if there are any."""
        widths = np.zeros(len(self.table.columns))
        is_prose = np.array([column.holds is Holds.PROSE for column in self.table.columns])
        for place in np.flatnonzero(~is_prose).tolist():
            phrases = [Phrase(word, bold=True, pixels=self.points) for word in self.table.headings[place].split()]
            phrases += [Phrase(row[place], pixels=self.points) for row in self.rows]
            widths[place] = _SLACK * max((phrase.width for phrase in phrases), default=0) + 2 * _MARGIN_ACROSS
        if not is_prose.any():
            return (widths * self.area.width() / widths.sum()).tolist()
        widths *= min(1, _WIDEST_SHARE * self.area.width() / (widths.sum() or 1))
        widths[is_prose] = (self.area.width() - widths.sum()) / is_prose.sum()
        return widths.tolist()

    def _height(self, cells: Sequence[str], bold: bool = False) -> float:
        sized = zip(cells, self.widths, strict=True)
        return (
            max(text_height(text, self.points, width - 2 * _MARGIN_ACROSS, bold) for text, width in sized)
            + 2 * _MARGIN_DOWN
        )

    def _pages(self) -> list[list[int]]:
        """The rows of each slide, shared out so that the last is not left nearly empty."""
        heights = list(map(self._height, self.rows))
        room = self.area.height() - self._height(self.table.headings, bold=True)
        fair_share = sum(heights) / (sum(heights) // room + 1)
        pages: list[list[int]] = []
        used = 0.0
        for row, height in enumerate(heights):
            if not pages or used + height > room or used >= fair_share:
                pages.append([])
                used = 0.0
            pages[-1].append(row)
            used += height
        return pages

    def _fill(self, slide: Slide, rows: list[int]) -> None:
        grid = slide.shapes.add_table(len(rows) + 1, len(self.widths), *placement(self.area)).table
        heights = [self._height(self.table.headings, bold=True), *(self._height(self.rows[row]) for row in rows)]
        padding = min(max(self.area.height() - sum(heights), 0) / len(heights), _MOST_PADDING * self.points)
        for line, height in enumerate(heights):
            grid.rows[line].height = length(height + padding)
        for place, column in enumerate(self.table.columns):
            grid.columns[place].width = length(self.widths[place])
            self._write(grid.cell(0, place), column, column.heading, LIGHT.ink, is_heading=True)
            for line, row in enumerate(rows, start=1):
                ground = (_STRIPE, LIGHT.ground)[line % 2]
                if column.tints is not None:
                    ground = tint(column.tints[row]).on(LIGHT).name()
                self._write(grid.cell(line, place), column, self.rows[row][place], ground)

    def _write(self, cell: _Cell, column: Column, text: str, ground: str, is_heading: bool = False) -> None:
        cell.margin_left = cell.margin_right = length(_MARGIN_ACROSS)
        cell.margin_top = cell.margin_bottom = length(_MARGIN_DOWN)
        cell.vertical_anchor = MSO_ANCHOR.MIDDLE
        cell.fill.solid()
        cell.fill.fore_color.rgb = rgb(ground)
        paragraph = cell.text_frame.paragraphs[0]
        paragraph.alignment = PP_ALIGN.RIGHT if column.is_figure else PP_ALIGN.LEFT
        # An empty cell would take the template's larger size, and stretch its row.
        write(paragraph, text or " ", self.points, LIGHT.ground if is_heading else LIGHT.ink, bold=is_heading)

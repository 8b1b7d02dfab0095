"""A table over as many slides as it needs."""

from collections.abc import Sequence
from dataclasses import dataclass

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.presentation import Presentation
from pptx.slide import Slide
from pptx.table import _Cell
from PySide6.QtGui import QColor

from treegui.base.words import one_line
from treegui.output.pictures.text import Phrase, wrapped
from treegui.output.pictures.theme import LIGHT
from treegui.output.slides.page import BODY, add_slide, length, placement, rgb, write

_LINE_SPACING = 1.2
_MARGIN_ACROSS, _MARGIN_DOWN = 6, 4
_MOST_PADDING = 1.6  # Times the text's size. Rows share the height that is left over.
_SLACK = 1.12  # The slide's typeface has wider digits than the one that is measured.
_STRIPE = "#F3F5F8"
_WIDEST_SHARE = 0.7  # Of the slide, for all the columns but the one that wraps.


@dataclass(frozen=True, kw_only=True)
class SlideTable:
    title: str
    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    points: int  # The size of its text.
    long_column: int  # The one that takes the width that is left.
    figure_columns: Sequence[int]  # These are set to the right.
    marks: Sequence[QColor] = ()  # A colour for each row's first cell.

    def add_to(self, deck: Presentation) -> None:
        if not self.rows:
            return
        widths = self._widths()
        pages = self._pages(widths)
        for number, rows in enumerate(pages, start=1):
            title = f"{self.title} ({number} of {len(pages)})" if len(pages) > 1 else self.title
            self._fill(add_slide(deck, title, self.caption), rows, widths)

    def _phrase(self, text: str, bold: bool = False) -> Phrase:
        return Phrase(one_line(text), bold=bold, pixels=self.points)

    def _widths(self) -> list[float]:
        """Headings may wrap between their words."""
        widths = []
        for place, heading in enumerate(self.headings):
            phrases = [self._phrase(word, bold=True) for word in heading.split()]
            phrases += [self._phrase(row[place]) for row in self.rows]
            widths.append(_SLACK * max(phrase.width for phrase in phrases) + 2 * _MARGIN_ACROSS)
        widths[self.long_column] = 0
        squeeze = min(1, _WIDEST_SHARE * BODY.width() / sum(widths))
        widths = [width * squeeze for width in widths]
        widths[self.long_column] = BODY.width() - sum(widths)
        return widths

    def _height(self, cells: Sequence[str], widths: list[float], bold: bool = False) -> float:
        lines = max(
            len(wrapped([self._phrase(text, bold)], width - 2 * _MARGIN_ACROSS))
            for text, width in zip(cells, widths, strict=True)
        )
        return max(lines, 1) * self.points * _LINE_SPACING + 2 * _MARGIN_DOWN

    def _pages(self, widths: list[float]) -> list[list[int]]:
        """The rows of each slide, shared out so that the last is not left nearly empty."""
        heights = [self._height(row, widths) for row in self.rows]
        room = BODY.height() - self._height(self.headings, widths, bold=True)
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

    def _fill(self, slide: Slide, rows: list[int], widths: list[float]) -> None:
        table = slide.shapes.add_table(len(rows) + 1, len(widths), *placement(BODY)).table
        for place, width in enumerate(widths):
            table.columns[place].width = length(width)
        lines = [self.headings, *(self.rows[row] for row in rows)]
        heights = [self._height(cells, widths, bold=cells is self.headings) for cells in lines]
        padding = min(max(BODY.height() - sum(heights), 0) / len(lines), _MOST_PADDING * self.points)
        for line, cells in enumerate(lines):
            is_heading = line == 0
            table.rows[line].height = length(heights[line] + padding)
            for place, text in enumerate(cells):
                cell = table.cell(line, place)
                _prepare(cell, LIGHT.ink if is_heading else (_STRIPE, LIGHT.ground)[line % 2])
                if self.marks and place == 0 and not is_heading:
                    cell.fill.fore_color.rgb = rgb(self.marks[rows[line - 1]])
                paragraph = cell.text_frame.paragraphs[0]
                paragraph.alignment = PP_ALIGN.RIGHT if place in self.figure_columns else PP_ALIGN.LEFT
                # An empty cell would take the template's larger size, and stretch its row.
                write(paragraph, text or " ", self.points, LIGHT.ground if is_heading else LIGHT.ink, bold=is_heading)


def _prepare(cell: _Cell, ground: str) -> None:
    cell.margin_left = cell.margin_right = length(_MARGIN_ACROSS)
    cell.margin_top = cell.margin_bottom = length(_MARGIN_DOWN)
    cell.vertical_anchor = MSO_ANCHOR.MIDDLE
    cell.fill.solid()
    cell.fill.fore_color.rgb = rgb(ground)

"""A chart, a table or some findings, fitted to an area: in the largest type that fits, and on more pages if need be."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from PySide6.QtCore import QRectF

from treegui.base.arrays import Floats
from treegui.base.words import shortened
from treegui.output.pages.items import (
    CELL_MARGIN,
    Cell,
    Grid,
    Page,
    Paragraph,
    PlacedChart,
    Row,
    Words,
    text_height,
)
from treegui.output.pictures.shading import tint
from treegui.output.pictures.theme import LIGHT
from treegui.present.blocks import Block, Chart, Column, Finding, Findings, Holds, Table

# Lengths are in points, except where they are in text sizes.
_TITLE_POINTS, _NOTE_POINTS, _UNDER_HEADING = 14, 11, 8
_TABLE_POINTS = (15, 14, 13, 12, 11)  # A table has the largest that takes no more pages than the last.
_SIZES_IF_LONG = 3  # One that takes several pages keeps to the smallest few.
_CHART_POINTS, _SMALLEST_CHART_POINTS = 13, 9
_LOWEST_PLOT, _NARROWEST_CHART = 190, 260  # In less room, the labels would leave little for the data.
_BAR_PITCH, _KEY_HEIGHT = 1.6, 26  # The pitch, from one bar to the next, is in text sizes.
_LEAST_PADDING, _EASY_PADDING, _MOST_PADDING = 0.6, 1.0, 2.2  # In text sizes. Rows share the height that is left over.
_MOST_EMPTY = 0.65  # A table of few rows may be padded more, by up to this share of its room in all.
_WIDEST_LABEL, _NARROWEST_PROSE = 16, 15  # In text sizes. A longer label wraps. Narrower prose is hard to read.
_LONGEST_TITLE, _LONGEST_TEXT = 200, 900  # Characters. More would not fit a page.


class Panel(ABC):
    breadth = 1.0  # The width that suits it, against that of a chart.

    def __init__(self, title: str, note: str) -> None:
        parts = [
            Paragraph(shortened(title, _LONGEST_TITLE), _TITLE_POINTS, bold=True),
            Paragraph(shortened(note, _LONGEST_TEXT), _NOTE_POINTS, LIGHT.muted, space_above=2),
        ]
        self.heading = [part for part in parts if part.text]

    def heading_height(self, width: float) -> float:
        return text_height(self.heading, width) + _UNDER_HEADING if self.heading else 0

    def _headed(self, area: QRectF) -> tuple[Page, QRectF]:
        """Its heading, and the room under that."""
        height = self.heading_height(area.width())
        words = Words(QRectF(area.left(), area.top(), area.width(), height), self.heading)
        return [words] if self.heading else [], area.adjusted(0, height, 0, 0)

    @abstractmethod
    def least_height(self, width: float) -> float:
        """At which it can be read whole. Infinite if it cannot be at this width."""

    @abstractmethod
    def pages(self, first: QRectF, later: QRectF) -> list[Page]:
        """What does not fit the `first` area goes on to pages that have the `later` one."""


class ChartPanel(Panel):
    def __init__(self, chart: Chart) -> None:
        super().__init__(chart.title, chart.note)
        self.chart = chart

    def least_height(self, width: float) -> float:
        names = self.chart.y.names
        height = len(names) * _BAR_PITCH * _SMALLEST_CHART_POINTS + _KEY_HEIGHT if names else _LOWEST_PLOT
        return self.heading_height(width) + height if width >= _NARROWEST_CHART else math.inf

    def pages(self, first: QRectF, later: QRectF) -> list[Page]:
        page, area = self._headed(first)
        points = _CHART_POINTS - (area.width() < 1.5 * _NARROWEST_CHART)
        if names := self.chart.y.names:
            fitting = int((area.height() - _KEY_HEIGHT) / (len(names) * _BAR_PITCH))
            points = max(min(points, fitting), _SMALLEST_CHART_POINTS)
        return [[*page, PlacedChart(area, self.chart, points)]]


class _GridPanel(Panel):
    description: str
    n_rows: int
    has_headings = False  # Whether the first row is repeated on every page.

    @abstractmethod
    def _rows(self, points: int) -> list[Row]: ...

    @abstractmethod
    def _widths(self, points: int, width: float) -> list[float]:
        """They come to more than `width` if it is too narrow."""

    def _heights(self, points: int, widths: Sequence[float]) -> list[float]:
        def height(row: Row) -> float:
            sized = zip(row.cells, row.widths(widths), strict=True)
            return max(text_height(cell.paragraphs, width - 2 * CELL_MARGIN) for cell, width in sized)

        return [height(row) + _LEAST_PADDING * points for row in self._rows(points)]

    def _height(self, points: int, width: float) -> float:
        widths = self._widths(points, width)
        return sum(self._heights(points, widths)) if sum(widths) <= width + 1 else math.inf

    def least_height(self, width: float) -> float:
        return self.heading_height(width) + self._height(_TABLE_POINTS[-1], width)

    def pages(self, first: QRectF, later: QRectF) -> list[Page]:
        area, later_height = self._headed(first)[1], self._headed(later)[1].height()

        def fitted(points: int) -> tuple[Floats, Floats, list[list[int]]]:
            widths = np.array(self._widths(points, area.width()))
            widths *= area.width() / widths.sum()
            heights = np.array(self._heights(points, widths.tolist()))
            return widths, heights, self._shared_out(heights, area.height(), later_height)

        def is_as_good(points: int) -> bool:
            height = self._height(points, area.width()) + (_EASY_PADDING - _LEAST_PADDING) * points * self.n_rows
            return height <= fewest * area.height() and len(fitted(points)[2]) <= fewest

        fewest = len(fitted(_TABLE_POINTS[-1])[2])
        sizes = _TABLE_POINTS if fewest == 1 else _TABLE_POINTS[-_SIZES_IF_LONG:]
        points = next(filter(is_as_good, sizes[:-1]), sizes[-1])
        (widths, heights, parts), rows, pages = fitted(points), self._rows(points), list[Page]()
        for places in parts:
            page, room = self._headed(later if pages else first)
            is_padded = np.array([not rows[place].is_heading for place in places])
            spare = max(room.height() - heights[places].sum(), 0) / max(is_padded.sum(), 1)
            padded = heights[places] + is_padded * min(
                spare, max(_MOST_PADDING * points, _MOST_EMPTY * room.height() / max(self.n_rows, 2))
            )
            room.setHeight(padded.sum())
            grid = Grid(room, widths.tolist(), padded.tolist(), [rows[place] for place in places], self.description)
            pages.append([*page, grid])
        return pages

    def _shared_out(self, heights: Floats, first_room: float, later_room: float) -> list[list[int]]:
        """The rows of each page, shared out so that the last is not left nearly empty."""
        repeated = [0] if self.has_headings else []

        def filled(share: float) -> list[list[int]]:
            pages, used = [list(repeated)], heights[repeated].sum()
            for place in range(len(repeated), len(heights)):
                room = later_room if len(pages) > 1 else first_room
                if used + heights[place] > share * room and pages[-1] != repeated:
                    pages.append(list(repeated))
                    used = heights[repeated].sum()
                pages[-1].append(place)
                used += heights[place]
            return pages

        fewest = len(filled(1))
        return next(pages for share in np.linspace(0.5, 1, 26) if len(pages := filled(share)) <= fewest)


class TablePanel(_GridPanel):
    def __init__(self, table: Table, shows_title: bool) -> None:
        super().__init__(table.title if shows_title else "", table.note)
        self.table, self.n_rows, self.has_headings = table, len(table), any(table.headings)
        self.description = f"{table.title}. {table.note}".strip()
        self.texts = {column: [shortened(text, _LONGEST_TEXT) for text in column.texts] for column in table.columns}

    def _rows(self, points: int) -> list[Row]:
        def heading(column: Column) -> Cell:
            return Cell([Paragraph(column.heading, self._heading_points(points), LIGHT.muted, True)], column.is_figure)

        def cell(column: Column, row: int) -> Cell:
            shade = None if column.tints is None else tint(column.tints[row])
            ground = shade.on(LIGHT).name() if shade and shade.strength else None
            is_heading = not self.has_headings and column is self.table.columns[0]
            return Cell([Paragraph(self.texts[column][row], points, bold=is_heading)], column.is_figure, ground)

        rows = [Row([cell(column, row) for column in self.table.columns]) for row in range(self.n_rows)]
        return [Row(list(map(heading, self.table.columns)), is_heading=True), *rows] if self.has_headings else rows

    def _heading_points(self, points: int) -> int:
        return max(points - 2, _TABLE_POINTS[-1] - 1)

    def _widths(self, points: int, width: float) -> list[float]:
        """Each column has what it needs. What is left goes to those that would wrap, and then to all."""
        needs, wishes = [], []
        for column, texts in self.texts.items():
            whole = max(Paragraph(text, points, bold=not self.has_headings).width for text in texts)
            words = [column.heading, *column.heading.split()]
            heading, *parts = (Paragraph(word, self._heading_points(points), bold=True).width for word in words)
            most = {Holds.PROSE: _NARROWEST_PROSE, Holds.LABELS: _WIDEST_LABEL}.get(column.holds, math.inf) * points
            needs.append(max(min(whole, most), min(max(parts, default=0), _WIDEST_LABEL * points), heading / 3))
            wishes.append(max(needs[-1], whole, 0.6 * heading))
        least, best = (np.array(widths) + 2 * CELL_MARGIN + 2 for widths in (needs, wishes))
        if best.sum() <= width:
            return list(best * width / best.sum())
        return list(least + (best - least) * max(width - least.sum(), 0) / ((best - least).sum() or 1))


class FindingsPanel(_GridPanel):
    """Each group's figure in large type, beside its conditions and its evidence."""

    breadth = 1.3

    def __init__(self, findings: Sequence[Findings]) -> None:
        super().__init__("", "")
        self.findings, self.groups = findings, [group for part in findings for group in part.groups]
        self.n_rows, self.description = len(self.groups), " ".join(f"{part.title}." for part in findings)

    def _figure(self, group: Finding, points: int) -> list[Paragraph]:
        return [Paragraph(group.figure, points + 8, group.colour, bold=True), Paragraph(group.size, 10, LIGHT.muted)]

    def _rows(self, points: int) -> list[Row]:
        rows = []
        for part in self.findings:
            rows.append(Row([Cell([Paragraph(part.title, _TITLE_POINTS, bold=True)])], is_heading=True))
            for group in part.groups:
                conditions = shortened("  ·  ".join(map(" ".join, group.conditions)), _LONGEST_TEXT)
                evidence = Paragraph(group.evidence, max(points - 3, 10), LIGHT.muted, space_above=2)
                figure = Cell(self._figure(group, points), is_to_the_right=True)
                rows.append(Row([figure, Cell([Paragraph(conditions, points), evidence])]))
        return rows

    def _widths(self, points: int, width: float) -> list[float]:
        widest = max(part.width for group in self.groups for part in self._figure(group, points))
        figures = min(widest, _WIDEST_LABEL * points / 1.5) + 2 * CELL_MARGIN + 4
        return [figures, max(width - figures, _NARROWEST_PROSE * points)]


def panels_of(blocks: Sequence[Block]) -> list[Panel]:
    """Findings that follow each other share one. A table that stands alone needs no title but the page's."""
    panels: list[Panel] = []
    has_company = sum(isinstance(block, Chart | Table | Findings) for block in blocks) > 1
    for _, run in groupby(blocks, type):
        alike = list(run)
        panels += [ChartPanel(block) for block in alike if isinstance(block, Chart)]
        panels += [TablePanel(block, shows_title=has_company) for block in alike if isinstance(block, Table)]
        if findings := [block for block in alike if isinstance(block, Findings) and block.groups]:
            panels.append(FindingsPanel(findings))
    return panels

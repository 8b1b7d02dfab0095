"""A scorecard's table, laid out in its room. The window, the pictures, the PDF and the slides all show this layout."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from treegui.model.kinds import Scorecard
from treegui.output.pictures.layout import SLIDE_ROOM, Room
from treegui.output.pictures.shading import Shade, mixed, tint
from treegui.output.pictures.text import LINE_HEIGHT, Line, Phrase, TextPainter, height_of, wrapped
from treegui.output.pictures.theme import LIGHT, Theme
from treegui.present.blocks import INK
from treegui.present.effects import Bars, Curve, Effect, Point
from treegui.present.scorecard import CardBlock, CardLine, PointsCard, points_card

# Lengths are in pixels.
PADDING_ACROSS, PADDING_DOWN = 6.0, 3.5
_CHART_WIDTH, _TALLEST_CHART = 56.0, 40.0
_WIDEST_TITLE, _NARROWEST_TITLE, _NARROWEST_CONDITION, _WIDEST_FIGURE = 210.0, 90.0, 130.0, 230.0
_BETWEEN_PARTS, _ABOVE_NOTES = 20.0, 8.0
_SCALES = (1.3, 1.2, 1.1, 1.0, 0.92, 0.85, 0.78, 0.72, 0.66, 0.58, 0.5)  # Tried in turn, until the table fits.
_LEGIBLE_SCALE = 0.66  # On a slide, that gives text of 8 points.
_MOST_PARTS = 2  # Side by side. A third would leave the conditions too narrow.
_WRAPPED_SHARE = 0.65  # Of a heading's width, in which it takes about two lines.
_AREA_STRENGTH = 0.16  # Pale, so that the curves show on it.


@dataclass(frozen=True)
class Cell:
    box: QRectF
    lines: Sequence[Line]
    is_figure: bool = False  # It is then set to the right.
    pull: float = 0.0  # From -1 to 1: how strongly its points count against the outcome, or toward it.


@dataclass(frozen=True)
class PlacedBlock:
    block: CardBlock
    box: QRectF
    title: Cell
    rows: Sequence[Sequence[Cell]]  # For each of its lines: the condition, and the figures.
    span: Cell  # Of the effect, which has its chart to the left of it.
    chart: QRectF

    def on_chart(self, points: Sequence[Point]) -> list[QPointF]:
        box = self.chart
        return [QPointF(box.left() + x * box.width(), box.bottom() - y * box.height()) for x, y in points]


@dataclass(frozen=True)
class Part:
    """Blocks that stand one under another, below their headings."""

    headings: Sequence[Cell]
    blocks: Sequence[PlacedBlock]


def _phrases(card: PointsCard, line: CardLine) -> list[Phrase]:
    n_others = len(line.figures) - card.n_points_columns
    figures = [Phrase(text, muted=at < n_others, bold=at >= n_others) for at, text in enumerate(line.figures)]
    return [Phrase(line.condition), *figures]


def _headings(card: PointsCard) -> list[list[Phrase]]:
    """Word by word, so that even a short one can wrap. A class's has the key to its curves."""
    headings = [[Phrase(word, bold=True, muted=True) for word in text.split() or [""]] for text in card.headings]
    for words, colour in zip(headings[-1 - len(card.class_colours) :], card.class_colours, strict=False):
        words[:1] = Phrase(" ", swatch=Shade(colour, 1)), replace(words[0], gap=0)  # The name may wrap below it.
    return headings


def _span_width(card: PointsCard) -> float:
    """Of the words beside the charts, with the gap before them."""
    spans = [block.effect.span for block in card.blocks if block.effect and block.effect.span]
    return max((Phrase(span).width + PADDING_ACROSS for span in spans), default=0)


def _widths(card: PointsCard, room: float) -> list[float]:
    """Of the columns. Where there is too little room, long conditions wrap, and then headings, titles and the rest."""
    title = max(Phrase(block.title, bold=True).width for block in card.blocks)
    condition, *figures = np.max([[phrase.width for phrase in _phrases(card, line)] for line in card.lines], axis=0)
    effect = _CHART_WIDTH + _span_width(card)
    wanted = np.array([min(title, _WIDEST_TITLE), condition, *np.minimum(figures, _WIDEST_FIGURE), effect])
    headings, padding = _headings(card), 2 * PADDING_ACROSS + 1
    words = [max(_WRAPPED_SHARE * Line.of(text).width, *(word.width for word in text)) for text in headings]
    widths = np.maximum(wanted, [Line.of(heading).width for heading in headings]) + padding
    unwrapped = list(enumerate(np.maximum(wanted, words) + padding))[2:]
    for place, least in [(1, 2 * _NARROWEST_CONDITION), *unwrapped, (0, _NARROWEST_TITLE), (1, _NARROWEST_CONDITION)]:
        widths[place] -= np.clip(widths.sum() - room, 0, max(widths[place] - least, 0))
    return list((widths * max(room / widths.sum(), 1)).tolist())


class ScorecardPicture:
    """In pixels, with no heading. It holds no Qt fonts, so any thread may make it or paint it."""

    margin = PADDING_ACROSS  # Empty, on its left and right.
    legend: Sequence[Phrase] = ()  # Its own headings and notes explain it.

    def __init__(self, card: PointsCard, width: float, n_parts: int = 1) -> None:
        """It is wider than `width` only if it must be. The blocks are shared among `n_parts`, side by side."""
        self.card = card
        self.widths = _widths(card, (width - (n_parts - 1) * _BETWEEN_PARTS) / n_parts)
        pitch, heights = sum(self.widths) + _BETWEEN_PARTS, [self._placed(at, 0, 0).box.height() for at in card.blocks]
        runs = _even_runs(heights, n_parts)
        self.parts = [self._part(card.blocks[run], place * pitch) for place, run in enumerate(runs)]
        width = len(runs) * pitch - _BETWEEN_PARTS
        top = max(part.blocks[-1].box.bottom() for part in self.parts) + _ABOVE_NOTES
        notes = wrapped([Phrase(note, muted=True) for note in card.notes], width - 2 * PADDING_ACROSS)
        self.notes = Cell(QRectF(0, top, width, height_of(notes) + 2 * PADDING_DOWN), notes)
        self.size = QSizeF(width, self.notes.box.bottom())

    def _cells(self, texts: Sequence[Sequence[Phrase]], first: int, left: float, top: float) -> list[Cell]:
        """Neighbours in one row, from the column in place `first`."""
        lefts, cells = list(accumulate(self.widths, initial=left)), []
        for place, phrases in enumerate(texts, first):
            lines = wrapped(phrases, self.widths[place] - 2 * PADDING_ACROSS)
            box = QRectF(lefts[place], top, self.widths[place], max(height_of(lines), LINE_HEIGHT) + 2 * PADDING_DOWN)
            cells.append(Cell(box, lines, is_figure=2 <= place < len(self.widths) - 1))
        return _stretched(cells, max(cell.box.bottom() for cell in cells))

    def _placed(self, block: CardBlock, left: float, top: float) -> PlacedBlock:
        (title,) = self._cells([[Phrase(block.title, bold=True)]], 0, left, top)
        rows, bottom = [], top
        for line in block.lines:
            *others, points = self._cells([[phrase] for phrase in _phrases(self.card, line)], 1, left, bottom)
            rows.append([*others, replace(points, pull=line.pull)])
            bottom = points.box.bottom()
        bottom = max(bottom, title.box.bottom())
        rows[-1] = _stretched(rows[-1], bottom)
        box = QRectF(left, top, sum(self.widths), bottom - top)
        effect = box.adjusted(box.width() - self.widths[-1], 0, 0, 0)
        lines = wrapped([Phrase(block.effect.span if block.effect else "", muted=True)], math.inf)
        width = effect.width() - _span_width(self.card) - 3 * PADDING_ACROSS
        height = min(
            box.height() - 2 * PADDING_DOWN - 1, math.inf if isinstance(block.effect, Bars) else _TALLEST_CHART
        )
        chart = QRectF(effect.left() + 2 * PADDING_ACROSS, top + PADDING_DOWN + 0.5, width, height)
        return PlacedBlock(block, box, _stretched([title], bottom)[0], rows, Cell(effect, lines, is_figure=True), chart)

    def _part(self, blocks: Sequence[CardBlock], left: float) -> Part:
        *headings, last = self._cells(_headings(self.card), 0, left, 0)
        placed, top = [], last.box.bottom()
        for block in blocks:
            placed.append(self._placed(block, left, top))
            top = placed[-1].box.bottom()
        return Part([*headings, replace(last, is_figure=True)], placed)

    def scale_in(self, room: Room) -> float:
        return min(room[0] / self.size.width(), room[1] / self.size.height())

    def line_boxes(self) -> Iterator[tuple[CardLine, QRectF]]:
        for placed in (placed for part in self.parts for placed in part.blocks):
            for line, cells in zip(placed.block.lines, placed.rows, strict=True):
                yield line, cells[0].box.united(cells[-1].box)

    def paint(self, painter: QPainter, theme: Theme = LIGHT) -> None:
        text = TextPainter(painter, theme)
        for part in self.parts:
            for cell in part.headings:
                _paint_cell(painter, text, cell)
            for placed in part.blocks:
                for cell in (placed.title, placed.span, *(cell for cells in placed.rows for cell in cells)):
                    _paint_cell(painter, text, cell)
                if placed.block.effect:
                    _paint_effect(painter, placed, placed.block.effect, theme)
                painter.setPen(QPen(QColor(theme.line), 0.8))
                painter.drawLine(QLineF(placed.box.bottomLeft(), placed.box.bottomRight()))
            painter.setPen(QPen(QColor(theme.muted), 1))
            painter.drawLine(QLineF(part.blocks[0].box.topLeft(), part.blocks[0].box.topRight()))
        _paint_cell(painter, text, self.notes)


def _stretched(cells: Sequence[Cell], bottom: float) -> list[Cell]:
    return [replace(cell, box=cell.box.adjusted(0, 0, 0, bottom - cell.box.bottom())) for cell in cells]


def _even_runs(heights: Sequence[float], n_runs: int) -> list[slice]:
    """Neighbours in at most so many runs, of about equal height."""
    ends = np.cumsum(heights)
    cuts = {int(np.abs(ends - ends[-1] * run / n_runs).argmin()) + 1 for run in range(1, n_runs + 1)}
    return [slice(start, end) for start, end in pairwise([0, *sorted(cuts)])]


def cell_colour(cell: Cell, theme: Theme) -> QColor | None:
    return tint(-cell.pull).on(theme) if cell.pull else None


def curve_colour(curve: Curve, theme: Theme) -> QColor:
    return QColor(theme.ink if curve.colour == INK else curve.colour)


def area_colour(theme: Theme) -> QColor:
    return mixed(theme.muted, theme.ground, _AREA_STRENGTH)


def _paint_cell(painter: QPainter, text: TextPainter, cell: Cell) -> None:
    if colour := cell_colour(cell, text.theme):
        painter.fillRect(cell.box.adjusted(0, 0.5, 0, -0.5), colour)
    top = cell.box.top() + PADDING_DOWN
    for line in cell.lines:
        left = cell.box.right() - PADDING_ACROSS - line.width if cell.is_figure else cell.box.left() + PADDING_ACROSS
        text.paint([line], left, top)
        top += line.height


def _paint_effect(painter: QPainter, placed: PlacedBlock, effect: Effect, theme: Theme) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(area_colour(theme))
    painter.drawPolygon(QPolygonF(placed.on_chart(effect.area)))
    for curve in effect.curves:
        style = Qt.PenStyle.DotLine if curve.is_dashed else Qt.PenStyle.SolidLine
        painter.setPen(QPen(curve_colour(curve, theme), 1.2, style, j=Qt.PenJoinStyle.RoundJoin))
        painter.drawPolyline(QPolygonF(placed.on_chart(curve.points)))


def fitted(card: PointsCard, room: Room = SLIDE_ROOM) -> ScorecardPicture:
    """The layout that can be shown largest in the room."""
    pictures = []
    for scale in _SCALES:
        for n_parts in range(1, _MOST_PARTS + 1):
            pictures.append(ScorecardPicture(card, room[0] / scale, n_parts))
            if pictures[-1].scale_in(room) >= scale - 1e-6:
                return pictures[-1]
    return max(pictures, key=lambda picture: picture.scale_in(room))


def scorecard_pages(model: Scorecard, room: Room) -> list[ScorecardPicture]:
    """One picture, unless its text would then be too small to read."""
    card = points_card(model)
    heights = [len(block.lines) for block in card.blocks]
    pages = [fitted(card, room)]
    while (scale := min(page.scale_in(room) for page in pages)) < _LEGIBLE_SCALE - 1e-6:
        runs = _even_runs(heights, max(len(pages) + 1, math.ceil(len(pages) * _LEGIBLE_SCALE / scale)))
        if len(runs) <= len(pages):
            break
        pages = [fitted(replace(card, blocks=card.blocks[run]), room) for run in runs]
    return pages

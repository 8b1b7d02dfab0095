"""What stands on a page, as plain records. Lengths are in points, from the page's top left corner."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

import regex
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QTextLayout, QTextOption

from treegui.base.words import one_line
from treegui.output.pictures.chart import ChartPicture
from treegui.output.pictures.pictures import Picture
from treegui.output.pictures.text import UNSPACED, Phrase
from treegui.output.pictures.theme import LIGHT, font, text_width
from treegui.present.blocks import Chart

LINE_SPACING = 1.2
CELL_MARGIN = 7  # On a cell's left and right.
_CHANGE_OF_SCRIPT = regex.compile(rf"[{UNSPACED}](?=[^{UNSPACED}])|[^{UNSPACED}](?=[{UNSPACED}])")
_ADDED_SPACE = 0.4  # In text sizes. Office programs add it at each change of script.
_BREAK = "\N{ZERO WIDTH SPACE}"
WASH, HAIRLINE = "#F2F5F9", "#DDE2EA"


@dataclass(frozen=True)
class Paper:
    size: QSizeF
    most_rows: int  # In a list of groups. An audience follows fewer than a reader does.
    pointer: str  # To where a branch of the tree goes on. With {groups} and {number}.


@dataclass(frozen=True)
class Paragraph:
    text: str
    points: int
    colour: str = LIGHT.ink
    bold: bool = False
    space_above: float = 0  # Unless it comes first.

    @property
    def shown(self) -> str:
        """No line ends between a sign and its threshold."""
        return regex.sub(" ([<≥]) (?=[^a-z])", "\xa0\\1\xa0", one_line(self.text))

    @property
    def width(self) -> float:
        """On one line, with the space that Office programs add between Japanese or Chinese and other text."""
        return self.own_width + _ADDED_SPACE * self.points * len(_CHANGE_OF_SCRIPT.findall(self.shown))

    @property
    def own_width(self) -> float:
        return text_width(self.shown, self.points, self.bold)

    def lines(self, width: float) -> Sequence[str]:
        """In the bundled typeface. That of the slides is a little narrower, so what fits here fits there."""
        if (whole := self.width) <= max(width, 0):
            return [self.shown]
        return _wrapped(self.shown, self.points, self.bold, width * self.own_width / whole)

    def first_lines(self, width: float, most: int) -> Sequence[str]:
        """With … at the end, if it has more."""
        lines = self.lines(width)
        return lines if len(lines) <= most else [*lines[: most - 1], f"{lines[most - 1]}…"]


@lru_cache(maxsize=4096)
def _wrapped(text: str, points: int, bold: bool, width: float) -> tuple[str, ...]:
    """A name that is too long for a line, such as total_day_calls, breaks after an underscore if it can."""
    for word in set(text.split()):
        if text_width(word, points, bold) > width:
            text = text.replace(word, word.replace("_", f"_{_BREAK}"))
    layout, option = QTextLayout(text, font(points, bold)), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setUseDesignMetrics(True)
    layout.setTextOption(option)
    units, lines = text.encode("utf-16-le"), []  # Qt counts a line's start and length in these.
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        lines.append(units[2 * line.textStart() : 2 * (line.textStart() + line.textLength())].decode("utf-16-le"))
    layout.endLayout()
    return tuple(line.replace(_BREAK, "").rstrip() for line in lines)


def text_height(paragraphs: Sequence[Paragraph], width: float) -> float:
    spaces = sum(part.space_above for part in paragraphs[1:])
    return spaces + sum(len(part.lines(width)) * part.points * LINE_SPACING for part in paragraphs)


class Anchor(Enum):
    """Where text stands in its box. The value is the share of the spare height that is above it."""

    TOP = 0.0
    MIDDLE = 0.5
    BOTTOM = 1.0


@dataclass(frozen=True)
class Words:
    box: QRectF
    paragraphs: Sequence[Paragraph]
    anchor: Anchor = Anchor.TOP
    is_to_the_right: bool = False


class Title(Words):
    """Each page has one."""


class PageNumber(Words):
    """On a slide, it follows when slides are moved."""


@dataclass(frozen=True)
class Key:
    """One line that says what a drawing's colours mean."""

    box: QRectF
    phrases: Sequence[Phrase]
    points: int


@dataclass(frozen=True)
class Fill:
    """A rectangle of colour, which says nothing that the text does not."""

    box: QRectF
    colour: str


@dataclass(frozen=True)
class Cell:
    paragraphs: Sequence[Paragraph]
    is_to_the_right: bool = False
    ground: str | None = None


@dataclass(frozen=True)
class Row:
    """Its cells are one for each column, or a single one that spans them all."""

    cells: Sequence[Cell]
    is_heading: bool = False

    def widths(self, columns: Sequence[float]) -> Sequence[float]:
        return columns if len(self.cells) == len(columns) else [sum(columns)]

    @property
    def rule(self) -> tuple[str, float]:
        """The colour and the thickness of the line under it."""
        return (LIGHT.ink, 1.0) if self.is_heading else (HAIRLINE, 0.75)


@dataclass(frozen=True)
class Grid:
    box: QRectF
    widths: Sequence[float]
    heights: Sequence[float]
    rows: Sequence[Row]
    description: str


@dataclass(frozen=True)
class PlacedChart:
    """Without its title and note."""

    box: QRectF
    chart: Chart
    points: int

    @property
    def picture(self) -> ChartPicture:
        return ChartPicture(self.chart, self.box.size(), text_size=self.points, headed=False, is_filling=True)


@dataclass(frozen=True)
class PlacedModel:
    box: QRectF
    picture: Picture


Item = Words | Key | Fill | Grid | PlacedChart | PlacedModel
Page = list[Item]  # Later items lie over earlier ones.

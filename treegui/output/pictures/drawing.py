"""A tree's drawing as plain records, in pixels from its top left corner and with colours as #rrggbb.

The painter, the slides and the web page all draw these, so they cannot differ.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from treegui.output.pictures.text import BASELINE, Line

Point = tuple[float, float]


@dataclass(frozen=True)
class Box:
    """A rounded rectangle. A square one whose radius is half its width is a dot."""

    left: float
    top: float
    width: float
    height: float
    radius: float
    fill: str
    outline: str | None = None
    is_dashed: bool = False  # Its outline.
    is_hatched: bool = False  # Whether `fill` is the colour of diagonal stripes.


@dataclass(frozen=True)
class Text:
    """Lines that are already wrapped, one under another."""

    left: float
    top: float
    lines: tuple[Line, ...]
    scale: float = 1.0  # Below 1 only in a huge tree, whose cards are all one size.

    def baselines(self) -> Iterator[tuple[Line, float]]:
        """Each line, and the height at which its letters stand."""
        top = self.top
        for line in self.lines:
            yield line, top + BASELINE * line.height * self.scale
            top += line.height * self.scale


@dataclass(frozen=True)
class Connector:
    """An elbow of four points, from the middle of the parent's side to the middle of the child's."""

    points: tuple[Point, Point, Point, Point]
    width: float
    colour: str


@dataclass(frozen=True)
class NodeDrawing:
    node: int
    parent: int  # The root is its own parent.
    description: str  # Plain text, for a screen reader or a tooltip.
    connector: Connector | None  # From the parent.
    card: Box
    text: Text  # On the card.
    figure: Text | None  # A leaf's figure, where it stands beside the card.
    marks: tuple[Box, ...]  # A leaf's bar, in a part for each class if there are several, and then its test rows' dot.

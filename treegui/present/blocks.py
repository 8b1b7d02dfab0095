"""The records that every surface shows. They say what to show; the window and the exports only lay them out."""

import colorsys
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from treegui.base.arrays import Array, Floats, Integers, Mask
from treegui.base.words import aligned, figure, one_line
from treegui.metrics.scores import Estimate
from treegui.model.targets import Target
from treegui.model.words.attributes import Attribute
from treegui.present.spelling import NO_FIGURE, share_text
from treegui.table.inference.scales import is_non_answer, natural_order

Values = Array | Sequence[Any]


class Role(Enum):
    LEAD = auto()  # The main point of its section.
    BODY = auto()
    ASIDE = auto()
    CAUTION = auto()


@dataclass(frozen=True)
class Text:
    """Whole sentences, in plain text."""

    text: str
    role: Role = Role.BODY


class Holds(Enum):
    """What a column of a table holds, by which a surface aligns it and a spreadsheet formats it."""

    LABELS = auto()
    PROSE = auto()  # Long text, which takes the spare width and wraps.
    COUNTS = auto()
    SHARES = auto()
    NUMBERS = auto()


@dataclass(frozen=True, eq=False)
class Column:
    key: str  # Code finds a column by this, and never by its heading.
    heading: str
    values: Array  # Unrounded: what is sorted by, copied and written to a spreadsheet.
    text: Callable[[int], str]  # What is shown in a row.
    holds: Holds = Holds.LABELS
    unit: str | None = None
    help: str = ""
    tints: Floats | None = None  # From -1 to 1: how strongly each cell is marked as bad or as good.
    bounds: tuple[Floats, Floats] | None = None  # The ends of each value's 95% interval.

    @classmethod
    def of(
        cls,
        key: str,
        heading: str,
        values: Values,
        spell: Callable[[Any], str] = str,
        holds: Holds = Holds.LABELS,
        **more: Any,
    ) -> "Column":
        """A column whose cells are its values, each written in the same way."""
        array = values if isinstance(values, np.ndarray) else pd.Series(values).to_numpy()
        return cls(key, heading, array, lambda row: spell(array[row]), holds, **more)

    @classmethod
    def counts(cls, key: str, heading: str, values: Values, **more: Any) -> "Column":
        return cls.of(key, heading, values, _count_text, Holds.COUNTS, **more)

    @classmethod
    def shares(cls, key: str, heading: str, values: Values, **more: Any) -> "Column":
        return cls.of(key, heading, values, share_text, Holds.SHARES, **more)

    @classmethod
    def numbers(cls, key: str, heading: str, values: Values, spell: Callable[[float], str], **more: Any) -> "Column":
        return cls.of(key, heading, values, spell, Holds.NUMBERS, **more)

    @classmethod
    def estimates(
        cls,
        key: str,
        heading: str,
        estimates: Sequence[Estimate],
        spell: Callable[[Estimate], str],
        holds: Holds = Holds.NUMBERS,
        unit: str | None = None,
        help: str = "In brackets is the 95% interval.",
    ) -> "Column":
        values, lows, highs = np.array([(found.value, found.low, found.high) for found in estimates]).T
        return cls(key, heading, values, lambda row: spell(estimates[row]), holds, unit, help, bounds=(lows, highs))

    @property
    def is_figure(self) -> bool:
        return self.holds not in (Holds.LABELS, Holds.PROSE)

    @property
    def texts(self) -> list[str]:
        return [self.text(row) for row in range(len(self.values))]

    def named(self, name: str, low: str = "{}_low", high: str = "{}_high") -> dict[str, Array]:
        """Its unrounded values under this name, and the ends of any intervals under names made from it."""
        if self.bounds is None:
            return {name: self.values}
        return {name: self.values, low.format(name): self.bounds[0], high.format(name): self.bounds[1]}

    def take(self, rows: Integers) -> "Column":
        tints = None if self.tints is None else self.tints[rows]
        bounds = self.bounds and (self.bounds[0][rows], self.bounds[1][rows])
        values = self.values[rows]
        return replace(self, values=values, text=lambda row: self.text(int(rows[row])), tints=tints, bounds=bounds)

    def without(self, is_withheld: Mask) -> "Column":
        """With no figure in these rows."""
        kept = np.where(is_withheld, math.nan, 1)
        return replace(
            self,
            values=self.values * kept,
            text=lambda row: NO_FIGURE if is_withheld[row] else self.text(row),
            bounds=self.bounds and (self.bounds[0] * kept, self.bounds[1] * kept),
        )


def _count_text(number: float) -> str:
    return NO_FIGURE if math.isnan(number) else f"{number:,.0f}"


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    columns: Sequence[Column]
    note: str = ""
    nodes: Integers | None = None  # Where each row is a node of the model's outline.

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def __getitem__(self, key: str) -> Column:
        return {column.key: column for column in self.columns}[key]

    @property
    def keys(self) -> list[str]:
        return [column.key for column in self.columns]

    @property
    def headings(self) -> list[str]:
        return [column.heading for column in self.columns]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.texts for column in self.columns), strict=True))

    def order(self, key: str, is_rising: bool) -> Integers:
        """The rows, sorted by a column."""
        return pd.Series(self[key].values).sort_values(ascending=is_rising, kind="stable").index.to_numpy()

    def take(self, rows: Integers) -> "Table":
        nodes = None if self.nodes is None else self.nodes[rows]
        return replace(self, columns=[column.take(rows) for column in self.columns], nodes=nodes)

    def only(self, *keys: str) -> "Table":
        """With those of these columns that it has, in this order."""
        return replace(self, columns=[self[key] for key in keys if key in self.keys])

    def replacing(self, *columns: Column) -> "Table":
        """With these in place of any columns that have their keys."""
        by_key = {column.key: column for column in columns}
        return replace(self, columns=[by_key.get(column.key, column) for column in self.columns])

    def frame(self) -> pd.DataFrame:
        """Unrounded, under the headings, for a spreadsheet."""
        parts = [column.named(column.heading, "{}, at least", "{}, at most") for column in self.columns]
        return pd.concat([pd.Series(values, name=name) for part in parts for name, values in part.items()], axis=1)

    def as_text(self) -> str:
        """For a terminal, with its note. Prose comes last, as it is too long to line up."""
        short = [[column.heading, *column.texts] for column in self.columns if column.holds is not Holds.PROSE]
        prose = [[column.heading, *column.texts] for column in self.columns if column.holds is Holds.PROSE]
        lines = aligned(list(zip(*short, strict=True))).split("\n")
        width = max(map(len, lines))
        rows = zip(lines, *prose, strict=True)
        lines = ["  ".join([line.ljust(width), *map(one_line, rest)]).rstrip() for line, *rest in rows]
        return "\n".join([*lines, self.note]).rstrip()


class Mark(Enum):
    """How a series is drawn."""

    LINE = auto()
    DASHED = auto()  # A reference, such as what guessing would give.
    DOTS = auto()  # Small and many. They may be single rows, so the document leaves them out.
    MARKER = auto()  # Large and few.
    BARS = auto()  # Lying across: `x` has their lengths, and `y` their places among the names of the y axis.


INK, MUTED = "ink", "muted"  # As the colour of a series, these stand for the theme's own.


@dataclass(frozen=True, eq=False)
class Series:
    mark: Mark
    x: Floats
    y: Floats
    colour: str
    name: str = ""  # A series that has one is in the key.
    texts: Sequence[str] = ()  # For each point: what stands beside a bar, or is read out for any other point.
    asides: Sequence[str] = ()  # Muted, after a bar's text.
    starts: Floats | None = None  # Where bars begin, if not at 0. They end at `x`.


def bars(
    lengths: Values,
    colours: str | Values,
    texts: Sequence[str],
    asides: Sequence[str] = (),
    key: Mapping[str, str] | None = None,
    starts: Floats | None = None,
) -> list[Series]:
    """A bar on each line, as a series for each colour. The `key` names those colours that have a meaning."""
    ends, colour_of_line, key = np.asarray(lengths, float), np.broadcast_to(colours, len(lengths)), key or {}
    series = []
    for colour in dict.fromkeys([*key, *colour_of_line.tolist()]):
        if len(lines := np.flatnonzero(colour_of_line == colour)):
            words = [texts[at] for at in lines.tolist()], [asides[at] for at in lines.tolist()] if asides else ()
            begins = None if starts is None else starts[lines]
            series.append(Series(Mark.BARS, ends[lines], 1.0 * lines, colour, key.get(colour, ""), *words, begins))
    return series


@dataclass(frozen=True)
class Axis:
    title: str = ""
    spell: Callable[[float], str] = figure
    span: tuple[float, float] | None = None  # Without one, the axis spans the data.
    names: Sequence[str] = ()  # Of the places 0, 1, 2 and so on, from the top down.
    is_log: bool = False
    unit: str | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    """It holds its data and fixes its axes. Series are drawn in order."""

    title: str
    note: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    nodes: Integers | None = None  # Where each name on the y axis is a leaf.


def against_chart(
    title: str,
    note: str,
    names: Sequence[str],
    figures: Values,
    spell: Callable[[float], str],
    asides: Sequence[str] = (),
) -> Chart:
    """The first bar stands out, and the others are what it is measured against."""
    series = bars(figures, [ABOVE, *[MUTED] * (len(names) - 1)], list(map(spell, figures)), asides)
    return Chart(title, note, Axis(spell=spell), Axis(names=names), series)


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One group that matters. `sentence` and `evidence` say in full what the other fields say in brief."""

    sentence: str
    evidence: str
    name: str
    node: int | None  # A band of predictions has none.
    attribute: Attribute | None = None  # Where it is a line of a scorecard's table.
    conditions: Sequence[tuple[str, str]]  # Each is a column and its test, such as ("Age", "< 30").
    figure: str  # Such as "80%".
    size: str  # Such as "of 20".
    bar: float  # The figure, as a share of the scale that it has in common with like findings.
    colour: str
    detail: str = ""  # A line under its conditions.
    test_text: str = ""  # Such as "88% in test rows".
    test_bar: float = math.nan


@dataclass(frozen=True)
class Findings:
    title: str
    groups: Sequence[Finding]


@dataclass(frozen=True)
class KeyFigure:
    text: str  # Such as "58%".
    meaning: str  # Such as "of rows are approved".


@dataclass(frozen=True)
class KeyFigures:
    """Two to four figures, in large type."""

    figures: Sequence[KeyFigure]


@dataclass(frozen=True)
class TreeDrawing:
    """Where the picture of the model goes."""


Block = Text | Table | Chart | Findings | KeyFigures | TreeDrawing
OneKind = TypeVar("OneKind", bound=Block)


@dataclass(frozen=True, eq=False)
class Section:
    """One point, which should fit one slide: a little text, and one or two tables or charts."""

    key: str
    topic: str  # A word or two, such as "Drivers".
    title: str  # Its finding, as a sentence with no full stop.
    blocks: Sequence[Block]

    def blocks_of(self, kind: type[OneKind]) -> list[OneKind]:
        return [block for block in self.blocks if isinstance(block, kind)]


@dataclass(frozen=True, eq=False)
class Document:
    title: str
    sections: Sequence[Section]
    source: str  # Its table and its date.


# Okabe and Ito's palette, whose colours differ for colour-blind readers too.
_CLASSES = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#B8A900", "#7F7F7F")
_SCALE = ((8, 81, 156), (86, 180, 233), (150, 150, 150), (240, 176, 64), (200, 82, 0))  # Blue, grey and orange.
_MOST_STEPS = 7  # The colours of a longer scale could not be told apart.
_NON_ANSWERS = ("#CC79A7", "#009E73")
ABOVE, BELOW = "#E07B00", "#0072B2"  # Above and below the figure of all rows. Also the outcome and the other class.
PLAIN = "#4F6A92"  # Of bars whose colour means nothing.


def class_colours(target: Target) -> list[str]:
    """Those of a scale run from blue for the lowest step to orange for the highest."""
    labels, steps = range(target.width), scale_of(target)
    if target.width == 2:
        return [ABOVE if label == target.outcome else BELOW for label in labels]
    non_answers = [label for label in labels if label not in steps]
    if not 0 < len(steps) <= _MOST_STEPS or len(non_answers) > len(_NON_ANSWERS):
        return [_CLASSES[label] if label < len(_CLASSES) else _spare_colour(label) for label in labels]
    colours = dict(zip(non_answers, _NON_ANSWERS, strict=False))
    for label, place in zip(steps, np.linspace(0, len(_SCALE) - 1, len(steps)), strict=True):
        parts = (np.interp(place, range(len(_SCALE)), channel) for channel in zip(*_SCALE, strict=True))
        colours[label] = "#" + "".join(f"{round(part):02X}" for part in parts)
    return [colours[label] for label in labels]


def scale_of(target: Target) -> list[int]:
    """Its classes from lowest to highest, without any such as "Don't know". Empty unless they are a scale."""
    return list(_steps(tuple(target.class_names)))


@lru_cache(maxsize=32)
def _steps(names: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(names.index(name) for name in natural_order(names) or () if not is_non_answer(name))


def _spare_colour(label: int) -> str:
    """Steps of the golden angle keep any number of hues apart."""
    parts = colorsys.hls_to_rgb(label * 0.381966 % 1, 0.35 + 0.12 * (label % 3), 0.55)
    return "#" + "".join(f"{round(255 * part):02X}" for part in parts)

"""The small chart beside each block of a scorecard: how a column's points vary with its values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from treegui.base.arrays import Floats
from treegui.model.features import Feature
from treegui.model.kinds import Scorecard
from treegui.model.lines import Branch, Line
from treegui.model.words.attributes import Attribute, is_classic
from treegui.model.words.scorecard import number_text
from treegui.present.blocks import INK, class_colours

_MOST_CURVES = 10  # More could not be told apart.
_BEYOND_THE_ENDS = 0.15  # Of a chart's span, so that the level parts show.
_BAR_WIDTH = 0.7  # Of each bar's room, so that bars do not touch.
_LEVELS, _SKETCH_LENGTH = "▁▂▃▄▅▆▇█", 8

Point = tuple[float, float]


@dataclass(frozen=True)
class Curve:
    """In the unit square, from its bottom left corner."""

    points: Sequence[Point]
    colour: str = INK
    is_dashed: bool = False  # It holds only under a condition on another column.


@dataclass(frozen=True)
class Effect:
    """A column's points along its values. The area between the main curve and `zero` is shaded."""

    curves: Sequence[Curve]
    zero: float
    span: str  # Its least points and its most, unless the lines show those as they stand.

    @property
    def main(self) -> Curve:
        """The one that varies most, and one that always holds if there is any."""
        return max(self.curves, key=lambda curve: (not curve.is_dashed, np.ptp([y for _, y in curve.points])))

    @property
    def area(self) -> list[Point]:
        points = self.main.points
        return [(points[0][0], self.zero), *points, (points[-1][0], self.zero)]

    @property
    def sketches(self) -> list[str]:
        """In characters, where nothing can be drawn: one for each of the block's first lines."""
        across, heights = np.transpose(self.main.points)
        sampled = np.interp((np.arange(_SKETCH_LENGTH) + 0.5) / _SKETCH_LENGTH, across, heights)
        return ["".join(_LEVELS[round(height * (len(_LEVELS) - 1))] for height in sampled.tolist())]


@dataclass(frozen=True)
class Bars(Effect):
    """Values that have no order make no curve. Each line has a bar beside it, from an upright axis at `zero`."""

    lengths: Sequence[float]  # From -1 to 1, against the card's strongest line.

    @classmethod
    def of(cls, lengths: Sequence[float]) -> "Bars":
        down, reach = _as_bars(np.array(lengths)[:, None])
        outline = list(zip((0.5 + reach[:, 0] / 2).tolist(), (1 - down).tolist(), strict=True))
        return cls([Curve(outline)], 0.5, "", lengths)

    @property
    def area(self) -> list[Point]:
        return list(self.main.points)

    @property
    def sketches(self) -> list[str]:
        return [_LEVELS[-1] * math.ceil(abs(length) * _SKETCH_LENGTH) for length in self.lengths]


def effect_of(model: Scorecard, places: list[int], lines: list[Attribute], strongest: float) -> Effect:
    """For the features of one column, and their lines. `strongest` is the greatest reach of any line on the card."""
    if len(model.base) == 1 and (len(places) > 1 or not _has_curve(model.features[places[0]], lines)):
        return Bars.of([reach_of(model, line) * model.scale.toward_outcome / strongest for line in lines])
    if len(places) > 1:
        return _scaled(model, *_as_bars(np.array([line.points for line in lines])), n_solid=len(model.base))
    return _curves(model, places[0])


def reach_of(model: Scorecard, line: Attribute) -> float:
    """The most points that it can give, as a positive number if they count toward the outcome."""
    units = (line.slope.high - line.slope.low) / line.slope.per if line.slope else 1.0
    return max(line.points, key=abs) * units * model.scale.toward_outcome


def _has_curve(feature: Feature, lines: list[Attribute]) -> bool:
    """Whether its lines tell apart values that lie along a scale."""
    if feature.kind == "category":
        return (feature.ordered or feature.is_date_part) and len(feature.levels) > 2
    if any(line.slope for line in lines):
        return True
    conditions = [line.rule[line.feature] for line in lines]
    return any(test.bounds and not test.only_blank and test.only_value(feature) is None for test in conditions)


def _curves(model: Scorecard, place: int) -> Effect:
    """A curve for each total, and for each further condition that some of the column's lines stand in."""
    feature = model.features[place]
    by_condition: dict[tuple[Branch, ...], list[Line]] = {(): []}
    for line in (model.lines[at] for at in model.lines_by_feature[place]):
        on_column = tuple(branch for branch in line.branches if branch.split.feature == place)
        condition = tuple(branch for branch in line.branches if branch not in on_column)
        by_condition.setdefault(condition, []).append(replace(line, branches=on_column))
    values = _values_along(feature, [line for lines in by_condition.values() for line in lines])

    def points_of(lines: list[Line]) -> Floats:
        given = [line.points_of({place: values}, len(values), model.scale.decimals) for line in lines]
        return np.sum([np.zeros((len(values), len(model.base))), *given], axis=0)

    plain = by_condition.pop(())
    layers = [points_of(plain)] * bool(plain) + [points_of(plain + lines) for lines in by_condition.values()]
    heights = np.hstack(layers)
    if feature.kind == "category" or len(values) <= 2:
        is_ordered = feature.ordered or feature.is_date_part
        heights = heights[:-1] if is_ordered else np.unique(heights, axis=0)
        across, heights = _as_bars(heights[np.append(True, np.diff(heights, axis=0).any(axis=1))])
    else:
        # Blanks are left out: at the end of a curve, their points would look like a turn in it.
        across, heights = (values[:-1] - values[0]) / (values[-2] - values[0]), heights[:-1]
    return _scaled(model, across, heights, n_solid=len(model.base) * bool(plain))


def _scaled(model: Scorecard, across: Floats, heights: Floats, n_solid: int) -> Effect:
    low, high = min(float(heights.min()), 0.0), max(float(heights.max()), 0.0)
    colours, size = class_colours(model.target) if len(model.base) > 1 else [INK], high - low or 1
    curves = [
        Curve(list(zip(across.tolist(), curve, strict=True)), colours[at % len(colours)], is_dashed=at >= n_solid)
        for at, curve in enumerate(((heights.T[:_MOST_CURVES] - low) / size).tolist())
    ]
    span = f"{number_text(model, low, '+')} to {number_text(model, high, '+')}"
    return Effect(curves, -low / size, "" if is_classic(model) else span)


def _values_along(feature: Feature, lines: list[Line]) -> Floats:
    """Each category, or both sides of every cut, and last a blank."""
    if feature.kind == "category":
        return np.append(np.arange(len(feature.levels)), [-1.0] * feature.is_partial + [math.nan])
    keys = np.unique([key for line in lines for split in line.splits for key in split.keys])
    if not len(keys):
        return np.array([0.0, math.nan])
    margin = _BEYOND_THE_ENDS * np.ptp(keys) or abs(keys[0]) or 1
    return np.sort([keys[0] - margin, *np.nextafter(keys, -math.inf), *keys, keys[-1] + margin, math.nan])


def _as_bars(heights: Floats) -> tuple[Floats, Floats]:
    """The outline of a bar for each row of heights."""
    gap = (1 - _BAR_WIDTH) / 2
    across = (np.arange(len(heights))[:, None] + [0, gap, gap, 1 - gap, 1 - gap, 1]) / len(heights)
    return across.ravel(), np.repeat(heights, 6, axis=0) * np.tile([0, 0, 1, 1, 0, 0], len(heights))[:, None]

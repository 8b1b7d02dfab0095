"""A scorecard's attributes: what its table lists under each column.

Several steps on one column all count, as the model stores them. A reader expects bands that do not overlap, and
gets those wherever the lines' stored figures settle those of the bands.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from treegui.base.arrays import Floats, Mask
from treegui.model.features import Feature
from treegui.model.kernels import UNSEEN
from treegui.model.kinds import Scorecard
from treegui.model.lines import Line, Slope
from treegui.model.words.conditions import Condition, Rule, rule_text, threshold_text


@dataclass(frozen=True, kw_only=True)
class Attribute:
    """It holds for a row that passes all the `passing` lines and none of the `failing`. Both are places in `lines`."""

    line: int  # The one that a change to it is made to.
    passing: tuple[int, ...]
    failing: tuple[int, ...] = ()
    feature: int
    rule: Rule
    slope: Slope | None = None
    points: tuple[float, ...]
    rows: int
    observed: tuple[float, ...]  # As a line's.

    def test(self, features: Sequence[Feature], most: int | None = None) -> str:
        """In words, without its own column's name. Lists of categories are cut to about `most`."""
        feature, tests = features[self.feature], []
        if slope := self.slope:
            low, high, blank = (threshold_text(feature, value) for value in (slope.low, slope.high, slope.blank_as))
            tests.append(f"from {low} to {high}")
            if slope.saw_blanks:
                tests.append(f"blank counts as {blank}")
        if self.feature in self.rule:
            tests.append(self.rule[self.feature].test(feature, most))
        if others := {place: condition for place, condition in self.rule.items() if place != self.feature}:
            tests.append(f"only where {rule_text(others, features, most)}")
        return "; ".join(tests)

    def per(self, features: Sequence[Feature]) -> str:
        """What a slope's points are given for, such as "per 100". A step has nothing."""
        if self.slope is None:
            return ""
        unit = threshold_text(features[self.feature], self.slope.per)
        return "per unit" if unit == "1" else f"per {unit}"


def is_classic(model: Scorecard) -> bool:
    """Whether it has steps alone, each on one column."""
    return all(map(is_plain_step, model.lines))


def is_plain_step(line: Line) -> bool:
    return line.slope is None and len(line.features) == 1


def overall_figures(model: Scorecard) -> Floats:
    """What a line's `observed` is for all the training rows."""
    means = model.scale.bands.mean[0]
    return means if len(model.base) > 1 else means[[model.target.outcome]]


def attributes(model: Scorecard) -> dict[int, list[Attribute]]:
    """By column. A classic card also lists each column's band that has no points."""
    found, lists_all = {}, is_classic(model)
    for feature, places in model.lines_by_feature.items():
        steps = [place for place in places if is_plain_step(model.lines[place])]
        bands = _bands(model, feature, steps) if steps else []
        others = [_of_line(model, place) for place in places if not bands or place not in steps]
        listed = [band for band in bands if band.passing or (lists_all and not model.features[feature].is_text_part)]
        slopes = [other for other in others if other.slope and not other.rule]
        found[feature] = [*slopes, *listed, *(other for other in others if other not in slopes)]
    return found


def _of_line(model: Scorecard, place: int) -> Attribute:
    line = model.lines[place]
    return Attribute(
        line=place,
        passing=(place,),
        feature=line.feature,
        rule=line.rule(model.features),
        slope=line.slope,
        points=line.points,
        rows=line.rows,
        observed=line.observed,
    )


def _bands(model: Scorecard, place: int, steps: list[int]) -> list[Attribute]:
    """Values that pass the same steps form a band. There are none if the steps overlap in a less orderly way."""
    feature, lines = model.features[place], [model.lines[step] for step in steps]
    splits = [split for line in lines for split in line.splits]
    edges = [-math.inf, *sorted({key for split in splits for key in split.keys}), math.inf]
    if feature.kind == "category":
        values = [*range(len(feature.levels)), UNSEEN, math.nan]
    else:
        values = [float(np.nextafter(edge, -math.inf)) for edge in edges[1:]] + [math.nan]
    passes = np.column_stack([line.passes({place: np.array(values, float)}, len(values)) for line in lines])
    saw_blanks = any(split.saw_blanks for split in splits)
    has_rows = np.ones(len(values), bool)
    has_rows[-1] = saw_blanks
    has_rows[-2] = feature.kind != "category" or feature.is_partial
    patterns = np.array(list(dict.fromkeys(map(tuple, passes[has_rows].tolist()))))

    # A line's rows are those of the bands that pass it, and all the bands together hold every row.
    sums, everyone = np.vstack([patterns.T, np.ones(len(patterns))]), model.scale.bands
    if np.linalg.matrix_rank(sums) < len(patterns):
        return []
    known = [(line.rows, line.weight, *np.multiply(line.weight, line.observed)) for line in lines]
    whole = (everyone["rows"][0], everyone["weight"][0], *(everyone["weight"][0] * overall_figures(model)))
    figures = np.linalg.lstsq(sums, np.array([*known, whole[: len(known[0])]]))[0]

    bands = []
    for pattern, (rows, weight, *totals) in zip(patterns, figures.tolist(), strict=True):
        is_in = (passes == pattern).all(axis=1)
        condition = _categories(is_in) if feature.kind == "category" else _range(edges, is_in)
        if condition is None:
            return []
        passing, failing = np.array(steps)[pattern].tolist(), np.array(steps)[~pattern].tolist()
        points = np.array([line.points for line in lines])[pattern].sum(axis=0)
        by_size = sorted(passing or failing, key=lambda step: model.lines[step].rows)
        band = Attribute(
            line=by_size[0 if passing else -1],
            passing=tuple(passing),
            failing=tuple(failing),
            feature=place,
            rule={place: replace(condition, blank=bool(is_in[-1]), saw_blanks=saw_blanks)},
            points=tuple(np.round(points, model.scale.decimals).tolist()),
            rows=round(rows),
            observed=tuple(round(total / weight, 9) + 0.0 for total in totals) if round(rows) else (),
        )
        bands.append(band)
    if not feature.has_order:
        bands.sort(key=lambda band: (band.rule[place].only_blank, band.points))
    return bands


def _range(edges: list[float], is_in: Mask) -> Condition | None:
    """None unless its intervals are neighbours."""
    places = np.flatnonzero(is_in[:-1]).tolist()
    if any(after - before > 1 for before, after in pairwise(places)):
        return None
    return Condition(edges[places[0]], edges[places[-1] + 1]) if places else Condition(math.inf, math.inf)


def _categories(is_in: Mask) -> Condition:
    return Condition(levels=frozenset(np.flatnonzero(is_in[:-2]).tolist()), unseen=bool(is_in[-2]))

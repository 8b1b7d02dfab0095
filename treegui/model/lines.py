"""The lines of a scorecard. Each gives points to the rows that meet its conditions: at once, or for each unit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from treegui.base.arrays import Floats, Mask
from treegui.model.features import Feature
from treegui.model.routing import Columns, Rows, at_rows, n_rows_in, route
from treegui.model.tree import Split, Tree
from treegui.model.words.conditions import Condition, Rule

# Added before rounding down. The last digit makes 2.5 go up even where binary arithmetic gives 2.4999999.
HALF = 0.500001


@dataclass(frozen=True)
class Branch:
    """One answer to a question."""

    split: Split
    branch: int
    met: tuple[int, ...] = field(default=(), compare=False)  # Its categories that have rows, the largest first.

    def passes(self, columns: Columns, rows: Rows) -> Mask:
        return np.equal(route(Tree.stump(self.split), columns, rows).leaves, 1 + self.branch)


@dataclass(frozen=True)
class Slope:
    """Counts how far a number lies above `low`, up to `high`, in units of `per`."""

    feature: int
    low: float
    high: float
    per: float = 1.0
    blank_as: float = math.nan  # The value that a blank counts as. Fitting the points chooses one if there is none.
    saw_blanks: bool = False

    @property
    def split(self) -> Split:
        """Its branches are below, between and above the ends, and blank."""
        return Split(self.feature, (self.low, self.high), blank_branch=3, saw_blanks=self.saw_blanks)

    def distances(self, values: Floats) -> Floats:
        return np.clip(np.where(np.isnan(values), self.blank_as, values), self.low, self.high) - self.low


def can_slope(feature: Feature) -> bool:
    return feature.kind == "number" and not feature.counts_seconds


@dataclass(frozen=True)
class Line:
    """A step has one branch, and a slope has none. Any branches before those are the conditions that it stands in.

    `points`, `observed` and `average` have an entry for each of the scorecard's totals.
    """

    branches: tuple[Branch, ...] = ()
    slope: Slope | None = None
    points: tuple[float, ...] = ()  # For a slope, those of each unit.
    # Of the training rows that pass its branches, and lie above the low end of its slope.
    rows: int = 0
    weight: float = 0.0
    observed: tuple[float, ...] = ()  # The outcome's rate, each class's rate, or the mean. Older scorecards have none.
    halves: tuple[float, ...] = ()  # For a slope and one total, the same below its middle and from there up.
    average: tuple[float, ...] = ()  # The mean of what it gives to all the training rows.
    importance: float = 0.0  # Its part of the variance of its column's points.
    name: str = ""
    is_edited: bool = False
    is_removed: bool = False  # By the user. It stays in the grown scorecard, and is never on show.

    @property
    def splits(self) -> list[Split]:
        return [branch.split for branch in self.branches] + ([self.slope.split] if self.slope else [])

    @property
    def feature(self) -> int:
        """The column that it is listed under."""
        return self.splits[-1].feature

    @property
    def features(self) -> list[int]:
        return list(dict.fromkeys(split.feature for split in self.splits))

    @property
    def within(self) -> tuple[Branch, ...]:
        return self.branches if self.slope else self.branches[:-1]

    def rule(self, features: Sequence[Feature]) -> Rule:
        """Of its branches."""
        rule: Rule = {}
        for step in self.branches:
            place = step.split.feature
            rule[place] = rule.get(place, Condition()).narrowed(step.split, step.branch, features[place], step.met)
        return rule

    def passes(self, columns: Columns, rows: Rows) -> Mask:
        passing = np.ones(n_rows_in(rows), bool)
        for branch in self.branches:
            passing &= branch.passes(columns, rows)
        return passing

    def units(self, columns: Columns, rows: Rows) -> Floats:
        """How many times each row gets the points."""
        if self.slope is None:
            return self.passes(columns, rows).astype(float)
        return self._distances(self.slope, columns, rows) / self.slope.per

    def points_of(self, columns: Columns, rows: Rows, decimals: int) -> Floats:
        """What it gives to each row, for each total."""
        if self.slope is None:
            return np.outer(self.passes(columns, rows), self.points)
        return self.points_along(self._distances(self.slope, columns, rows), decimals)

    def points_along(self, distances: Floats, decimals: int) -> Floats:
        """What a slope gives so far above its low end, rounded as a person would: a half goes away from zero."""
        rates = self.rates(decimals)
        ticks = np.sign(rates) * np.floor(np.outer(distances, np.abs(rates)) + HALF)
        return (ticks / 10.0**decimals if decimals > 0 else ticks * 10.0**-decimals) + 0.0

    def rates(self, decimals: int) -> Floats:
        """A slope's ticks for each 1 of its column. A tick is the least step of a total, such as 1 or 0.1."""
        assert self.slope is not None
        return np.array([float(f"{points * 10.0**decimals / self.slope.per:.12g}") for points in self.points])

    def _distances(self, slope: Slope, columns: Columns, rows: Rows) -> Floats:
        distances = slope.distances(at_rows(columns[slope.feature], rows))
        return distances * self.passes(columns, rows) if self.branches else distances

"""From a scorecard's lines to its totals, chances, band and decision, as expressions that suit both SQL and Excel.

Arguments that are text are expressions too: the name of a column, or a cell.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from treegui.model.kinds import Scorecard
from treegui.model.lines import HALF, Line
from treegui.model.words.scorecard import pass_marks


@dataclass(frozen=True, kw_only=True)
class Language:
    """What differs between the two."""

    number: Callable[[float], str]
    real: Callable[[float], str]  # A number with which arithmetic is in floating point.
    floor: Callable[[str], str]
    all_of: Callable[[Sequence[str]], str]
    any_of: Callable[[Sequence[str]], str]
    first_met: Callable[[Sequence[tuple[str, str]], str], str]  # Of pairs of a test and a value, or else the other.


@dataclass(frozen=True)
class Reading:
    """What one line reads of a row."""

    passes: str = ""  # The test of its branches, if it has any.
    value: str = ""  # That of its slope's column,
    is_blank: str = ""  # and the test of whether there is none.


def points_names(model: Scorecard) -> dict[int, str]:
    """The results that show each column's points. There would be too many where each class has a total."""
    shown = model.lines_by_feature if len(model.base) == 1 else ()
    return {feature: f"points_{model.features[feature].name}" for feature in shown}


@dataclass(frozen=True)
class Arithmetic:
    model: Scorecard
    language: Language

    def feature_points(self, readings: Sequence[Reading], total: int) -> dict[int, str]:
        """What each column adds to one of the totals, given a reading for each line."""
        lines = self.model.lines
        ticks = {
            feature: [self._ticks(lines[place], readings[place], total) for place in places]
            for feature, places in self.model.lines_by_feature.items()
        }
        return {feature: self._from_ticks(" + ".join(terms)) for feature, terms in ticks.items()}

    def _ticks(self, line: Line, reading: Reading, total: int) -> str:
        """Whole ticks are added, so that no rounding error creeps in."""
        decimals, number = self.model.scale.decimals, self.language.number
        if not line.points[total]:
            return "0"
        if (slope := line.slope) is None:
            ticks = number(float(round(line.points[total] * 10.0**decimals)))
        else:
            ends = line.points_along(slope.distances(np.array([slope.high, np.nan])), decimals)
            most, if_blank = map(number, np.rint(ends[:, total] * 10.0**decimals).tolist())
            rate, distance = float(line.rates(decimals)[total]), self._less(reading.value, slope.low)
            rising = self.language.floor(f"{distance} * {number(abs(rate))} + {number(HALF)}")
            cases = [
                (reading.is_blank, if_blank),
                (f"{reading.value} <= {number(slope.low)}", "0"),
                (f"{reading.value} >= {number(slope.high)}", most),
            ]
            ticks = self.language.first_met(cases, rising if rate > 0 else f"-{rising}")
        return self.language.first_met([(reading.passes, ticks)], "0") if reading.passes else ticks

    def _from_ticks(self, ticks: str) -> str:
        decimals = self.model.scale.decimals
        scaled = f"({ticks}) {'/' if decimals > 0 else '*'} {self.language.real(10.0 ** abs(decimals))}"
        return scaled if decimals else ticks

    def _less(self, value: str, amount: float) -> str:
        return f"({value} {'-' if amount > 0 else '+'} {self.language.number(abs(amount))})" if amount else value

    def total(self, start: float, points: Sequence[str]) -> str:
        language, scale = self.language, self.model.scale
        total = " + ".join([language.number(start), *points])
        if scale.decimals > 0:
            total = self._from_ticks(language.floor(f"({total}) * {language.real(10.0**scale.decimals)} + 0.5"))
        limits = [
            (sign, language.number(end)) for sign, end in zip("<>", scale.limits, strict=True) if math.isfinite(end)
        ]
        return language.first_met([(f"{total} {sign} {end}", end) for sign, end in limits], total)

    def chances(self, totals: Sequence[str]) -> list[str]:
        """Of each class."""
        target, scale, real = self.model.target, self.model.scale, self.language.real
        odds = [f"POWER({real(2)}, {self._less(total, scale.even)} / {real(scale.to_double)})" for total in totals]
        if len(totals) < target.width:  # Two classes share one total.
            odds = [odds[0] if label == target.outcome else "1" for label in range(2)]
        return [f"{odds[label]} / ({' + '.join(odds)})" for label in range(len(target.classes))]

    def band(self, totals: Sequence[str], chances: Sequence[str]) -> str:
        scale = self.model.scale
        standing, edges = totals[0], scale.bands.keys
        if len(totals) > 1:
            standing = chances[self.model.target.outcome]
        return self._by_steps(standing, edges.tolist(), [str(number) for number in range(1, len(edges) + 2)])

    def _by_steps(self, value: str, cuts: Sequence[float], results: Sequence[str]) -> str:
        tests = [f"{value} < {self.language.number(cut)}" for cut in cuts]
        return self.language.first_met(list(zip(tests, results, strict=False)), results[-1])

    def decision(self, totals: Sequence[str], chances: Sequence[str], band: str, labels: Sequence[str]) -> str:
        """It gives one of the `labels`, as `Scorecard.results_of_totals` would."""
        target, language = self.model.target, self.language
        if len(totals) < target.width:
            marks = pass_marks(self.model)
            return self._by_steps(totals[0], marks.cuts, [labels[label] for label in marks.labels])
        rule, rivals, branches = target.decision, list(range(target.width)), []
        if rule.budget is not None:
            scale = self.model.scale
            bands = range(1, scale.bands.n_leaves + 1)
            if taken := [
                f"{band} = {number}" for number in compress(bands, scale.is_taken(target)[scale.bands.leaves])
            ]:
                branches.append((language.any_of(taken), labels[target.outcome]))
            rivals = [label for label in rivals if label != target.outcome] or rivals
        elif rule.cutoff is not None and not rule.payoffs and len(rivals) > 1:
            branches.append((f"{chances[target.outcome]} >= {language.number(rule.cutoff)}", labels[target.outcome]))
            rivals.remove(target.outcome)
        for place, label in enumerate(rivals[:-1]):
            tests = [self._is_no_worse(label, other, totals, chances) for other in rivals[place + 1 :]]
            branches.append((language.all_of(tests), labels[label]))
        return language.first_met(branches, labels[rivals[-1]])

    def _is_no_worse(self, label: int, other: int, totals: Sequence[str], chances: Sequence[str]) -> str:
        rule, language = self.model.target.decision, self.language
        is_as_likely = f"{totals[label]} >= {totals[other]}"
        if not rule.payoffs and not rule.class_weights:
            return is_as_likely

        def merit(predicted: int) -> str:
            if not rule.payoffs:
                return f"{chances[predicted]} * {language.number(rule.class_weights[predicted])}"
            amounts = zip(chances, rule.payoffs[predicted], strict=True)
            return " + ".join(f"{chance} * {language.number(amount)}" for chance, amount in amounts if amount) or "0"

        if not rule.payoffs:
            return f"{merit(label)} >= {merit(other)}"
        is_tied = language.all_of([f"{merit(label)} = {merit(other)}", is_as_likely])
        return language.any_of([f"{merit(label)} > {merit(other)}", is_tied])

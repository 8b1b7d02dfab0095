"""From a scorecard's lines to its totals, chances, band and decision, as expressions that suit both SQL and Excel.

Arguments that are text are expressions too: the name of a column, or a cell. A *tick* is one unit of the last digit
that the points have.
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
    """What differs between SQL and Excel."""

    number: Callable[[float], str]
    real: Callable[[float], str]  # A number with which arithmetic is in floating point.
    floor: Callable[[str], str]
    all_of: Callable[[Sequence[str]], str]
    any_of: Callable[[Sequence[str]], str]
    # Given pairs of a test and a value, the value of the first test that holds, or else the second argument.
    first_met: Callable[[Sequence[tuple[str, str]], str], str]


@dataclass(frozen=True)
class Reading:
    """What one line reads of a row."""

    passes: str = ""  # The test of its branches, if it has any.
    value: str = ""  # The value of its slope's column.
    is_blank: str = ""  # The test of whether that column is blank.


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
            rate, distance = float(line.rates(decimals)[total]), self._minus(reading.value, slope.low)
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

    def _minus(self, value: str, amount: float) -> str:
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
        odds = [f"POWER({real(2)}, {self._minus(total, scale.even)} / {real(scale.to_double)})" for total in totals]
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

    def decision(
        self,
        totals: Sequence[str],
        chances: Sequence[str],
        band: str,
        labels: Sequence[str],
        amounts: Sequence[Reading] = (),
    ) -> str:
        """It gives one of the `labels`, as `Scorecard.results_of_totals` would. `amounts` read its payoffs.

        There is a label for each class. Any other actions may have their own, after those.
        """
        target, language = self.model.target, self.language
        chance, by_hand = chances[target.outcome], []
        for span in target.decision.ranges:
            tests = [f"{chance} >= {language.number(span.low)}", f"{chance} < {language.number(span.above)}"]
            place = span.choice if span.choice < len(labels) else target.action_classes[span.choice]
            by_hand.append((language.all_of(tests), labels[place]))
        return language.first_met(by_hand, self._by_rule(totals, chances, band, labels, amounts))

    def _by_rule(
        self,
        totals: Sequence[str],
        chances: Sequence[str],
        band: str,
        labels: Sequence[str],
        amounts: Sequence[Reading],
    ) -> str:
        target, language, rule = self.model.target, self.language, self.model.target.decision
        if len(totals) < target.width and not amounts:
            marks = pass_marks(self.model)
            return self._by_steps(totals[0], marks.cuts, [labels[label] for label in marks.labels])
        merits, rivals, branches = self._merits(chances, amounts), list(range(target.width)), []
        likelihoods = totals if len(totals) == target.width else chances

        def beats(label: int, other: int) -> str:
            """Of classes that are alike in everything, the first wins."""
            sign = ">=" if label < other else ">"
            is_likelier = f"{likelihoods[label]} {sign} {likelihoods[other]}"
            if not rule.payoffs:
                return f"{merits[label]} {sign} {merits[other]}" if rule.class_weights else is_likelier
            is_tied = language.all_of([f"{merits[label]} = {merits[other]}", is_likelier])
            return language.any_of([f"{merits[label]} > {merits[other]}", is_tied])

        has_cutoff = rule.cutoff is not None and not rule.payoffs and len(rivals) > 1
        chance, cutoff = chances[target.outcome], language.number(rule.cutoff or 0)
        if rule.budget is not None and len(rivals) > 1:
            rivals.remove(chosen := target.acted_on)
            tests = self._within_budget(chances, band, [f"{merits[chosen]} - ({merits[other]})" for other in rivals])
            if rule.budget_cut is not None and rule.payoffs:
                tests += [beats(chosen, other) for other in rivals]
            elif rule.budget_cut is not None and has_cutoff and chosen == target.outcome:
                tests.append(f"{chance} >= {cutoff}")
            elif rule.budget_cut is not None and has_cutoff:
                tests += [
                    f"{chance} < {cutoff}",
                    *(beats(chosen, other) for other in rivals if other != target.outcome),
                ]
            branches += [(language.all_of(tests), labels[chosen])] if tests else []
        elif has_cutoff:
            branches.append((f"{chance} >= {cutoff}", labels[target.outcome]))
            rivals.remove(target.outcome)
        for place, label in enumerate(rivals[:-1]):
            branches.append((language.all_of([beats(label, other) for other in rivals[place + 1 :]]), labels[label]))
        return language.first_met(branches, labels[rivals[-1]])

    def _within_budget(self, chances: Sequence[str], band: str, gains: Sequence[str]) -> list[str]:
        """The tests that a row must pass. There are none where the budget takes no band."""
        model, rule = self.model, self.model.target.decision
        if rule.budget_cut is not None:
            priorities = gains if model.payoff_features else [chances[model.target.acted_on]]
            return [f"{priority} >= {self.language.number(rule.budget_cut)}" for priority in priorities]
        is_taken = model.scale.is_taken(model.target)[model.scale.bands.leaves]
        taken = [f"{band} = {number}" for number in compress(range(1, len(is_taken) + 1), is_taken)]
        return [self.language.any_of(taken)] if taken else []

    def _merits(self, chances: Sequence[str], amounts: Sequence[Reading]) -> list[str]:
        """What predicting each class is worth: its payoff, or else its weighted chance."""
        rule, number = self.model.target.decision, self.language.number
        if not rule.payoffs:
            weights = rule.class_weights or [1.0] * len(chances)
            return [f"{chance} * {number(weight)}" for chance, weight in zip(chances, weights, strict=True)]
        payoffs = [[number(amount) if amount else "" for amount in row] for row in rule.payoffs]
        for formula, amount in zip(rule.formulas, amounts, strict=False):
            average = number(rule.payoffs[formula.predicted][formula.actual])
            of_row = self.language.first_met([(amount.is_blank, average)], amount.value)
            payoffs[formula.predicted][formula.actual] = of_row
        terms = (
            [f"{chance} * {amount}" for chance, amount in zip(chances, row, strict=True) if amount] for row in payoffs
        )
        return [" + ".join(parts) or "0" for parts in terms]

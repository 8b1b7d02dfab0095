"""From a scorecard's totals to its chances, band and decision, as expressions that suit both SQL and Excel.

Arguments that are text are expressions too: the name of a column, or a cell.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress

from treegui.model.kinds import Scorecard
from treegui.model.targets.classes import POINTS_TO_DOUBLE
from treegui.model.words.scorecard import pass_marks


@dataclass(frozen=True, kw_only=True)
class Language:
    """What differs between the two."""

    number: Callable[[float], str]
    real: Callable[[int], str]  # A whole number, with which arithmetic is in floating point.
    all_of: Callable[[Sequence[str]], str]
    any_of: Callable[[Sequence[str]], str]
    first_met: Callable[[Sequence[tuple[str, str]], str], str]  # Of pairs of a test and a value, or else the other.


@dataclass(frozen=True)
class Arithmetic:
    model: Scorecard
    language: Language

    def chances(self, totals: Sequence[str]) -> list[str]:
        """Of each class."""
        target, real = self.model.target, self.language.real
        odds = [f"POWER({real(2)}, {total} / {real(POINTS_TO_DOUBLE)})" for total in totals]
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

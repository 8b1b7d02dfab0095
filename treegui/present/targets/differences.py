"""The words that an experiment and a comparison of periods share: tables, cards and the picked group."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Array, Floats, Integers
from treegui.base.words import count, shortened, shortened_unalike
from treegui.metrics.scores import Estimate
from treegui.metrics.sides import DifferenceScores, Sides
from treegui.model.predictor import Predictor
from treegui.model.targets import DifferenceTarget
from treegui.model.words.card_words import CardWords, card_words
from treegui.model.words.conditions import Rule, rule_of, rule_text
from treegui.present.blocks import Column, Findings, Holds
from treegui.present.spelling import joined
from treegui.present.targets.wording import Conclusions, Measure, Wording, with_bounds
from treegui.results.segments import Segments
from treegui.results.sides import fairest_sides, segment_sides, shown_estimate, tested_sides, trained_sides

_LONGEST_SIDE, _LONGEST_RULE, _MOST_CATEGORIES = 20, 120, 3  # So that each fits in a heading or a sentence.
_KEYS = ("baseline", "versus")


@dataclass(frozen=True)
class DifferenceWording(Wording[DifferenceScores]):
    target: DifferenceTarget

    def rate_text(self, rate: Estimate) -> str:
        return self.target.estimate_text(rate)

    @property
    def sides(self) -> list[str]:
        """Their names, for headings."""
        return shortened_unalike(self.target.side_labels, _LONGEST_SIDE)

    @property
    def subject(self) -> str:
        """Such as: Churn (“yes”); average Price."""
        target = self.target
        return f"{target.title} ({target.plain.words.subject})" if target.are_rates else f"average {target.title}"

    @property
    def figure_word(self) -> str:
        return "rate" if self.target.are_rates else "average"

    def level_heading(self, side: str) -> str:
        return f"{self.figure_word.capitalize()}, {side}"

    def levels_sentence(self, means: Floats) -> str:
        (baseline, versus), (old, new) = self.sides, map(self.target.level_text, means.tolist())
        return f"The {self.figure_word} is {old} for “{baseline}”, and {new} for “{versus}”."

    # The story

    @abstractmethod
    def story_lines(self, analysis: Analysis) -> list[str]:
        """The sentences that follow `what_matters`."""

    @abstractmethod
    def readers_note(self, analysis: Analysis) -> str:
        """On what may be concluded, for those who are handed the results and cannot change the model."""

    def analysts_note(self, analysis: Analysis) -> str:
        """The same for those who can."""
        return self.readers_note(analysis)

    def findings(self, analysis: Analysis) -> list[Findings]:
        return []

    def conclusions(self, analysis: Analysis) -> Conclusions:
        lead = joined(*self.story_lines(analysis))
        return Conclusions(self.what_matters(analysis), self.findings(analysis), self.analysts_note(analysis), lead)

    def story(self, analysis: Analysis) -> list[str]:
        return [f"{self.what_matters(analysis)}.", *self.story_lines(analysis), self.analysts_note(analysis)]

    def method_note(self) -> str:
        sentence = "It compares the rows where {compare} is {versus} with those where it is {baseline}."
        return sentence.format(**self.target.comparison)

    def lacks_signal(self, analysis: Analysis) -> bool:
        """That all groups are alike is itself a finding."""
        return False

    # Scores

    def measures(self, scores: DifferenceScores, first: DifferenceScores) -> list[Measure]:
        target, whole = self.target, scores.whole
        levels = [
            Measure(f"{self.figure_word.capitalize()} for {name}", target.level_text(mean), capitalised(target.measure))
            for name, mean in zip(self.sides, whole.mean[0].tolist(), strict=True)
        ]
        return [*levels, Measure("Difference", self.rate_text(whole.estimate()), "The second minus the first")]

    def named_scores(self, scores: DifferenceScores) -> dict[str, float]:
        named = {name: float(values[0]) for name, values in self._named_sides(scores.whole).items()}
        return named | with_bounds(difference=scores.whole.estimate())

    # The table of groups

    def _named_sides(self, sides: Sides) -> dict[str, Array]:
        named: dict[str, Array] = {}
        for side, key in enumerate(_KEYS):
            named |= {f"{key}_rows": sides.rows[:, side], f"{key}_{self.target.plain.figure_key}": sides.mean[:, side]}
        return named

    def named_figures(self, analysis: Analysis, segments: Segments) -> dict[str, Array]:
        if not segments.has_outcome:
            return {}
        sides = segment_sides(segments)
        values, lows, highs = np.array([(found.value, found.low, found.high) for found in sides.estimates]).T
        named = self._named_sides(sides) | {"difference": values, "difference_low": lows, "difference_high": highs}
        return named | {column.key: column.values for column in self.last_columns(analysis, segments)}

    def figure_columns(self, analysis: Analysis, segments: Segments, beside: list[Column]) -> list[Column]:
        sides, target = segment_sides(segments), self.target
        holds, unit = Holds.SHARES if target.are_rates else Holds.NUMBERS, target.plain.unit
        levels = [
            Column.of(f"{key}_rate", self.level_heading(name), means, target.level_text, holds, unit=unit)
            for key, name, means in zip(_KEYS, self.sides, sides.mean.T, strict=True)
        ]
        differences = [self.rates_column("rate", "Difference", sides.difference, sides.estimates)]
        if not segments.is_test and (tested := tested_sides(analysis)) is not None and segments.nodes is not None:
            # The interval of the training rows is not to be relied on, as they chose the groups.
            found, heading = [shown_estimate(tested, node) for node in segments.nodes], f"In {analysis.rows.nouns[1]}"
            differences = [
                self.rates_column("rate", "Difference", sides.difference),
                Column.estimates("tested_difference", heading, found, self.rate_text, unit=target.unit),
            ]
        return [*levels, *differences, *self.last_columns(analysis, segments)]

    @abstractmethod
    def last_columns(self, analysis: Analysis, segments: Segments) -> list[Column]:
        """Those of this kind of comparison. Their keys are their public names."""

    def selection_figures(self, segments: Segments, places: Integers) -> str:
        pooled = segment_sides(segments)[places].pooled()
        return f"{self.target.levels_text(pooled.mean[0])} · {self.rate_text(pooled.estimate())}"

    # One group

    def card_changes(self, analysis: Analysis) -> Callable[[int, CardWords], CardWords]:
        """Each card gains its interval: that of the test rows, if there are any."""
        sides, tested, target = fairest_sides(analysis), analysis.rows.tested, self.target

        def changed(node: int, words: CardWords) -> CardWords:
            found = shown_estimate(sides, node)
            ends = f"{target.signed_text(found.low)} to {target.signed_text(found.high)}"
            note = f"95%: {ends}"
            if tested:
                note = f"{analysis.rows.heading.lower()}: {target.signed_text(found.value)} ({ends})"
            return replace(
                words,
                figure=card_words(analysis.model, node).figure,
                details=words.details if math.isnan(found.low) else (*words.details, note),
                test_value=found.value if tested and not math.isnan(found.value) else None,
            )

        return changed

    def group_meaning(self, analysis: Analysis, node: int) -> tuple[str, list[str]]:
        trained, tested, target = trained_sides(analysis), tested_sides(analysis), self.target
        sides = zip(self.sides, trained.mean[node].tolist(), trained.rows[node].tolist(), strict=True)
        counts = [
            f"{name}: {target.level_text(mean)} in {count(rows, 'row')}." if rows else f"{name}: no rows."
            for name, mean, rows in sides
        ]
        if tested is not None and not math.isnan((found := shown_estimate(tested, node)).value):
            counts.append(f"In {count(int(tested.rows[node].sum()), *analysis.rows.nouns)}, {self.rate_text(found)}.")
        return f"in {self.subject}", counts

    def figures_of_group(self, analysis: Analysis, node: int, is_held_out: bool) -> dict[str, str]:
        sides = tested_sides(analysis) if is_held_out else trained_sides(analysis)
        if sides is None:
            return {}
        figures: dict[str, str] = {}
        for name, rows, mean in zip(self.sides, sides.rows[node].tolist(), sides.mean[node].tolist(), strict=True):
            figures |= {f"Rows, {name}": f"{rows:,}", self.level_heading(name): self.target.level_text(mean)}
        return figures | {"Difference": self.target.text(sides.difference[node])}


def rule_in_words(model: Predictor, node: int) -> str:
    return short_rule(model, rule_of(model.tree, node, model.features))


def short_rule(model: Predictor, rule: Rule) -> str:
    return shortened(rule_text(rule, model.features, _MOST_CATEGORIES), _LONGEST_RULE)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]

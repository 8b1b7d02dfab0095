"""The words that an experiment and a comparison of periods share: tables, cards and the picked group."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Array, Floats, Integers
from treegui.base.words import count, percent, shortened
from treegui.metrics.scores import Estimate
from treegui.metrics.sides import DifferenceScores, Sides
from treegui.model.predictor import Predictor
from treegui.model.targets import DifferenceTarget
from treegui.model.words.card_words import CardWords, card_words
from treegui.model.words.conditions import rule_of, rule_text
from treegui.present.blocks import Column, Finding, Holds
from treegui.present.targets.numbers import NumberWording
from treegui.present.targets.story import Story
from treegui.present.targets.wording import Measure, estimates_column, share_text, with_bounds
from treegui.results.segments import Segments, View
from treegui.results.sides import fairest_sides, segment_sides, shown_estimate, tested_sides, trained_sides

_LONGEST_SIDE, _LONGEST_RULE, _MOST_CATEGORIES = 20, 120, 3  # So that each fits in a heading or a sentence.
_KEYS = ("baseline", "versus")


@dataclass(frozen=True)
class DifferenceWording(NumberWording, Story):
    target: DifferenceTarget

    phrases = replace(
        NumberWording.phrases,
        other_rate_heading="{rows} difference",
        rate_before_heading="Difference before",
        rate_now_heading="Difference now",
        drifted_node="The difference is {before} in training but {now} on {rows} for: {rule}.",
        rates_moved="The difference in {groups} changed by more than chance.",
    )

    def name(self, label: int | None = None) -> str:
        return self.target.words.figure

    def rate_text(self, rate: Estimate) -> str:
        return self.target.estimate_text(rate)

    @property
    def sides(self) -> list[str]:
        """Their names, for headings."""
        return [shortened(name, _LONGEST_SIDE) for name in self.target.side_labels]

    @property
    def subject(self) -> str:
        """Such as: Churn (“yes”); average Price."""
        target = self.target
        return f"{target.title} ({target.plain.words.subject})" if target.are_rates else f"average {target.title}"

    @property
    def figure_word(self) -> str:
        return "rate" if self.target.are_rates else "average"

    def levels_sentence(self, means: Floats) -> str:
        (baseline, versus), (old, new) = self.sides, map(self.target.level_text, means.tolist())
        return f"The {self.figure_word} is {old} for “{baseline}”, and {new} for “{versus}”."

    # The story

    @abstractmethod
    def story_lines(self, analysis: Analysis) -> list[str]:
        """The sentences that follow `what_matters`."""

    def readers_note(self, analysis: Analysis) -> str:
        """The `findings_note` for those who are handed the results, and cannot change the model."""
        return self.findings_note(analysis)

    def findings_title(self, analysis: Analysis) -> str:
        return self.what_matters(analysis)

    def findings_lead(self, analysis: Analysis) -> str:
        return " ".join(self.story_lines(analysis))

    def story(self, analysis: Analysis) -> list[str]:
        return [f"{self.what_matters(analysis)}.", *self.story_lines(analysis), self.findings_note(analysis)]

    def lacks_signal(self, analysis: Analysis) -> bool:
        """That all groups are alike is itself a finding."""
        return False

    # Scores

    def measures(self, scores: DifferenceScores, first: DifferenceScores) -> list[Measure]:  # type: ignore[override]
        target, whole = self.target, scores.whole
        levels = [
            Measure(f"{self.figure_word.capitalize()} for {name}", target.level_text(mean), capitalised(target.measure))
            for name, mean in zip(self.sides, whole.mean[0].tolist(), strict=True)
        ]
        return [*levels, Measure("Difference", self.rate_text(whole.estimate()), "The second minus the first")]

    def named_scores(self, scores: DifferenceScores) -> dict[str, float]:  # type: ignore[override]
        named = {name: float(values[0]) for name, values in self._named_sides(scores.whole).items()}
        return named | with_bounds(difference=scores.whole.estimate())

    # The table of groups

    def _named_sides(self, sides: Sides) -> dict[str, Array]:
        named: dict[str, Array] = {}
        for side, key in enumerate(_KEYS):
            named |= {f"{key}_rows": sides.rows[:, side], f"{key}_{self.target.plain.figure_key}": sides.mean[:, side]}
        return named

    def named_figures(self, analysis: Analysis, segments: Segments) -> dict[str, Array]:
        return self.named_differences(analysis, segments) if segments.has_outcome else {}

    def named_differences(self, analysis: Analysis, segments: Segments) -> dict[str, Array]:
        sides = segment_sides(segments)
        values, lows, highs = np.array([(found.value, found.low, found.high) for found in sides.estimates]).T
        return self._named_sides(sides) | {"difference": values, "difference_low": lows, "difference_high": highs}

    def figure_columns(self, analysis: Analysis, segments: Segments, view: View) -> list[Column]:
        if not segments.has_outcome:
            return [Column.of("share", "% of rows", segments.counts.share, share_text, Holds.SHARES)]
        return self.difference_columns(analysis, segments, view is View.TRAINING)

    def difference_columns(self, analysis: Analysis, segments: Segments, is_training: bool) -> list[Column]:
        sides, target = segment_sides(segments), self.target
        heading, holds = self.figure_word.capitalize(), Holds.SHARES if target.are_rates else Holds.NUMBERS
        levels = [
            Column.of(f"{key}_rate", f"{heading}, {name}", means, target.level_text, holds, unit=target.plain.unit)
            for key, name, means in zip(_KEYS, self.sides, sides.mean.T, strict=True)
        ]
        columns = [*levels, self._differences("rate", "Difference", sides.estimates)]
        if is_training and (tested := tested_sides(analysis)) is not None and segments.nodes is not None:
            found = [shown_estimate(tested, node) for node in segments.nodes.tolist()]
            # The interval of the training rows is not to be relied on, as they chose the groups.
            columns[-1] = self._differences("rate", "Difference", list(map(Estimate, sides.difference.tolist())))
            columns.append(self._differences("tested_difference", f"In {analysis.rows.nouns[1]}", found))
        return columns

    def _differences(self, key: str, heading: str, found: list[Estimate]) -> Column:
        column = estimates_column(
            key, heading, found, self.rate_text, Holds.NUMBERS, "In brackets is the 95% interval."
        )
        return replace(column, unit=self.target.unit)

    def selection_figures(self, segments: Segments, places: Integers) -> str:
        pooled = segment_sides(segments)[places].pooled()
        return f"{self.target.levels_text(pooled.mean[0])} · {self.rate_text(pooled.estimate())}"

    # One group

    def card_changes(self, analysis: Analysis) -> Callable[[int, CardWords], CardWords]:
        """Each card gains its interval: that of the test rows, if there are any."""
        sides, tested, target = fairest_sides(analysis), analysis.rows.tested, self.target

        def changed(node: int, words: CardWords) -> CardWords:
            found = shown_estimate(sides, node)
            note = f"95%: {target.signed_text(found.low)} to {target.signed_text(found.high)}"
            if tested:
                ends = f"({target.signed_text(found.low)} to {target.signed_text(found.high)})"
                note = f"{analysis.rows.heading.lower()}: {target.signed_text(found.value)} {ends}"
            return replace(
                words,
                figure=card_words(analysis.model, node).figure,
                details=words.details if math.isnan(found.low) else (*words.details, note),
                test_value=found.value if tested and not math.isnan(found.value) else None,
            )

        return changed

    def group_meaning(self, analysis: Analysis, node: int) -> tuple[str, list[str]]:
        trained, tested, target = trained_sides(analysis), tested_sides(analysis), self.target
        counts = [
            f"{name}: {target.level_text(mean)} in {count(rows, 'row')}." if rows else f"{name}: no rows."
            for name, mean, rows in zip(
                self.sides, trained.mean[node].tolist(), trained.rows[node].tolist(), strict=True
            )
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
            figures |= {
                f"Rows, {name}": f"{rows:,}",
                f"{self.figure_word.capitalize()}, {name}": self.target.level_text(mean),
            }
        return figures | {"Difference": self.target.text(sides.difference[node])}

    def finding(self, analysis: Analysis, node: int, colour: str, longest: float) -> Finding:
        """`longest` is the difference that fills the bar."""
        model, trained, tested = analysis.model, trained_sides(analysis), tested_sides(analysis)
        tree, target, rule = model.tree, self.target, rule_of(model.tree, node, model.features)
        figure, rows = (
            target.node_text(tree, node, target.text(tree.mean[node, 0])),
            count(int(tree["rows"][node]), "row"),
        )
        found = Estimate(math.nan) if tested is None else shown_estimate(tested, node)
        share, way = percent(tree["weight"][node] / tree["weight"][0]), math.copysign(1, tree.mean[node, 0])
        levels, test_rows = self.levels_sentence(trained.mean[node]), analysis.rows.nouns[1]
        evidence = [] if math.isnan(found.value) else [f"In {test_rows}, it is {self.rate_text(found)}."]
        return Finding(
            sentence=f"The difference is {figure} where {rule_in_words(model, node)}.",
            evidence=" ".join([f"{group_name(model, node)} has {rows}, {share} of all. {levels}", *evidence]),
            name=group_name(model, node),
            node=node,
            conditions=[(model.features[at].subject, test.test(model.features[at])) for at, test in rule.items()],
            detail=" ".join([f"{capitalised(rows)}. {levels}", *evidence]),
            figure=figure,
            size="",
            bar=abs(float(tree.mean[node, 0])) / (longest or 1),
            colour=colour,
            test_text=f"{target.signed_text(found.value)} in {test_rows}" if evidence else "",
            test_bar=float(np.clip(way * found.value / (longest or 1), 0, 1)),
        )


def rule_in_words(model: Predictor, node: int) -> str:
    rule = rule_of(model.tree, node, model.features)
    return shortened(rule_text(rule, model.features, _MOST_CATEGORIES), _LONGEST_RULE)


def group_name(model: Predictor, leaf: int) -> str:
    tree = model.tree
    return f"Group {tree.leaf_number[leaf]:,}" + (f" (“{tree.names[leaf]}”)" if leaf in tree.names else "")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]

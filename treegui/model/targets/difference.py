"""A target that is a difference: in a rate or an average, between the two sides of an experiment, or two periods."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from treegui.base.arrays import TINY, Array, Floats, Integers, totals_by
from treegui.base.words import percent, shortened_unalike
from treegui.metrics.change import Metric
from treegui.metrics.gains import Gains, gains_of
from treegui.metrics.sample import Sample
from treegui.metrics.scores import Estimate, Scores
from treegui.metrics.sides import SIDE_FIGURES, DifferenceScores, Sides, row_differences, split_gains
from treegui.model.features import Feature
from treegui.model.stored.values import Json, filled, require
from treegui.model.targets.interface.deciding import Predicted
from treegui.model.targets.interface.words import TargetWords
from treegui.model.targets.number import NumberTarget
from treegui.model.targets.target import Target, read_target, target_document
from treegui.model.tree import Tree
from treegui.table.units import PERCENT

LONGEST_SIDE = 24  # Characters of a side's name. Two such names and their figures must fit on a card.
_FINE = 0.001  # A smaller difference in a rate needs two decimals of a point.
_ROUNDING = 1e-9  # A smaller one is 0, but for the error of adding floats.

COMPARISONS: dict[str, type["DifferenceTarget"]] = {}  # By `compare_as`. Defining a kind adds it.


@dataclass(frozen=True, kw_only=True)
class DifferenceTarget(NumberTarget):
    """It predicts a number, the second side's figure less the baseline's. Its truth is as `metrics/sides.py` says."""

    task, figure_key, total_key = "comparison", "difference", "total_difference"
    compare_as: ClassVar[str]

    plain: Target  # The column as it would be predicted without a comparison.
    side_names: tuple[str, str]
    decimals: int | None = field(default=None, compare=False)  # The most that a difference in an amount is shown with.

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        COMPARISONS[cls.compare_as] = cls

    @classmethod
    def of(cls, plain: Target, side_names: tuple[str, str], tests: tuple[Feature, ...]) -> Self:
        shared = {name: getattr(plain, name) for name in ("notation", "label", "spellings", "codes", "formula")}
        unit = plain.unit_of_difference
        return cls(plain.name, unit=unit, plain=plain, side_names=side_names, tests=tests, **shared)

    def shown_as_finely_as(self, truth: Floats) -> Self:
        """With two decimals, or as many more as show the spread of these rows to three digits."""
        spread = np.clip(self.plain.spread(truth), TINY, 1)
        return replace(self, decimals=2 - math.floor(math.log10(spread)))

    # Its columns.

    @property
    def measured(self) -> Target:
        return replace(self.plain, label=self.label)

    @property
    def compared(self) -> Feature:
        return self.tests[0].inputs[0]

    @property
    def comparison(self) -> dict[str, Any]:
        baseline, versus = self.side_names
        return {"compare": self.compared.name, "baseline": baseline, "versus": versus, "compare_as": self.compare_as}

    @property
    def are_rates(self) -> bool:
        return not self.plain.has_amounts

    @property
    def as_feature(self) -> Feature:
        return self.measured.as_feature

    def encode(self, frame: pd.DataFrame) -> Floats:
        """The first column is 1 for the outcome and 0 for any other class. A row of neither side is blank."""
        values, (is_baseline, is_versus) = self.plain.encode(frame), (test.encode(frame) == 1 for test in self.tests)
        truth = np.column_stack([self.plain.row_figures(values), is_versus]).astype(float)
        truth[np.isnan(values) | ~(is_baseline | is_versus)] = np.nan
        return truth

    def measured_truth(self, truth: Floats) -> Floats:
        if not self.are_rates:
            return truth[:, 0]
        outcome = self.plain.outcome
        return np.where(np.isnan(truth[:, 0]), np.nan, np.where(truth[:, 0] == 1, outcome, int(outcome == 0)))

    # Its values.

    def answers(self, truth: Floats, weights: Floats | None = None) -> Array:
        return row_differences(truth, weights)[:, None]

    def node_statistics(
        self, tree: Tree, leaves: Integers, truth: Floats, weights: Floats | None, node_weights: Floats
    ) -> tuple[Floats, Floats]:
        """The variance is that of the difference, times the node's rows. Where a side is missing, both are 0."""
        weights = np.ones(len(truth)) if weights is None else weights
        by_side = []
        for is_on_side in (truth[:, 1] == 0, truth[:, 1] == 1):
            places, side_weights = leaves[is_on_side], weights[is_on_side]
            weight = tree.sum_up(totals_by(places, side_weights, len(tree)))
            mean, variance = super().node_statistics(tree, places, truth[is_on_side, 0], side_weights, weight)
            by_side.append((weight, mean, variance * (node_weights / np.where(weight > 0, weight, 1))[:, None]))
        (old_weight, old_mean, old_variance), (new_weight, new_mean, new_variance) = by_side
        has_both = ((old_weight > 0) & (new_weight > 0))[:, None]
        return np.where(has_both, new_mean - old_mean, 0), np.where(has_both, old_variance + new_variance, 0)

    def node_sides(self, tree: Tree, leaves: Integers, truth: Floats, sample: Sample) -> Floats:
        numbers = tree.leaf_number[leaves]
        order = np.argsort(numbers, kind="stable")  # A node's leaves have consecutive numbers.
        starts, ends = np.searchsorted(numbers[order], [tree.leaf_number, tree.leaf_number + tree.leaves_below])
        groups: list[Integers] = [order[start:end] for start, end in zip(starts, ends, strict=True)]
        return Sides.of(truth, sample, groups, self.are_rates).figures

    def sides_in(self, tree: Tree) -> Sides:
        """Of each node's training rows."""
        assert tree.sides is not None
        return Sides(tree.sides, self.are_rates)

    def is_sound_in(self, tree: Tree) -> bool:
        is_shaped = tree.sides is not None and tree.sides.shape == (len(tree), 2, len(SIDE_FIGURES))
        return is_shaped and bool(np.isfinite(self.sides_in(tree).figures).all())

    def scores(self, rows: Predicted) -> DifferenceScores:  # type: ignore[override]
        return DifferenceScores(rows.truth, rows.decisions, rows.sample, self.are_rates, self.direction)

    def figure_estimate(self, truth: Floats, sample: Sample, output: int) -> Estimate:
        return Sides.of(truth, sample, [np.arange(len(truth))], self.are_rates).estimate()

    def gains(self, scores: Scores, segment: Integers, n_segments: int) -> Gains:
        """A segment's total is its difference, times its rows."""
        assert isinstance(scores, DifferenceScores)
        gains = gains_of(scores, segment, n_segments)
        sides = scores.sides_of([np.flatnonzero(segment == place) for place in range(n_segments)])
        return replace(gains, cases=gains.size * sides.difference, sides=sides.figures)

    @property
    def direction(self) -> float:
        """1 where a rise is wanted, and -1 where a fall is."""
        return 1.0

    @property
    def metrics(self) -> list[Metric]:
        return [Metric.QINI]

    # Its words.

    @property
    def side_labels(self) -> tuple[str, str]:
        """For a reader."""
        return self.side_names

    @property
    def measure(self) -> str:
        """Such as: the rate of “yes”; the average Price."""
        return f"the rate of {self.plain.words.subject}" if self.are_rates else f"the average {self.title}"

    @property
    def words(self) -> TargetWords:
        return replace(
            super().words,
            question=f"difference in {self.title} ({self.side_labels[1]} minus {self.side_labels[0]})",
            subject="difference",
            figure=f"difference in {self.measure}",
            figure_heading="Difference",
            short_figure_heading="Difference",
            card_heading=f"{self.side_names[1]} minus {self.side_names[0]}",
            estimate=f"expected difference in {self.measure}",
            high_groups="Where the difference is highest",
            low_groups="Where the difference is lowest",
            point_names=("Row lowers the difference", "Row raises it"),
        )

    @property
    def is_in_points(self) -> bool:
        return self.are_rates or self.unit == PERCENT

    def error_text(self, value: float, digits: int = 4) -> str:
        return super().error_text(value if self.decimals is None else round(value, self.decimals), digits)

    def size_text(self, value: float) -> str:
        """Without a sign. That of a rate or a percentage is in points."""
        return f"{self._size(abs(value))} points" if self.is_in_points else self._size(abs(value))

    def _size(self, size: float) -> str:
        decimals = 2 if _ROUNDING < size < _FINE else 1
        return f"{100 * size:.{decimals}f}" if self.is_in_points else self.error_text(size, 3)

    def signed_text(self, value: float) -> str:
        """With no word for points, as at the ends of an interval."""
        return "–" if math.isnan(value) else f"{'-' if value < 0 else '+'}{self._size(abs(value))}"

    def text(self, value: float, digits: int = 4) -> str:
        return "–" if math.isnan(value) else f"{'-' if value < 0 else '+'}{self.size_text(value)}"

    def estimate_text(self, difference: Estimate) -> str:
        value, ends = self.text(difference.value), map(self.signed_text, (difference.low, difference.high))
        return value if math.isnan(difference.low) else f"{value} ({' to '.join(ends)})"

    def level_text(self, mean: float) -> str:
        """One side's rate or average."""
        return "–" if math.isnan(mean) else self.plain.figure_text(mean)

    def levels_text(self, means: Floats) -> str:
        named = zip(shortened_unalike(self.side_labels, LONGEST_SIDE), means.tolist(), strict=True)
        return " → ".join(f"{name}: {self.level_text(mean)}" for name, mean in named)

    def node_text(self, tree: Tree, node: int, figure: str) -> str:
        rows = self.sides_in(tree).rows[node]
        if rows.all() or not rows.any():
            return figure
        return f"only {shortened_unalike(self.side_names, LONGEST_SIDE)[int(rows.argmax())]}"

    def node_notes(self, tree: Tree, node: int) -> list[str]:
        """Only the root names the two sides."""
        means = self.sides_in(tree).mean[node]
        return [" → ".join(map(self.level_text, means.tolist())) if node else self.levels_text(means)]

    # Its stored form.

    def to_document(self) -> Json:
        plain = filled(unit=self.plain.unit, focused=self.plain.focused, decimals=self.decimals)
        plain |= target_document(self.plain)
        return {"comparison": {"as": self.compare_as, "sides": list(self.side_names), "of": plain}}

    @classmethod
    def from_document(cls, document: Json, **fields: Any) -> Self:
        about, tests = document["comparison"], fields.pop("tests")
        require(about["as"] in COMPARISONS, "its comparison is of no known kind")
        are_tests = len(tests) == len(about["sides"]) == 2 and all(len(test.inputs) == 1 for test in tests)
        require(are_tests and isinstance(about["of"].get("unit"), str | None), "its comparison does not have two sides")
        fields |= {"unit": about["of"].get("unit"), "focused": bool(about["of"].get("focused"))}
        plain = read_target(about["of"], **fields)
        target = COMPARISONS[about["as"]].of(plain, (str(about["sides"][0]), str(about["sides"][1])), tests)
        decimals = about["of"].get("decimals")
        require(isinstance(decimals, int | None), "its number of decimals is not a whole number")
        return replace(target, decimals=decimals).with_document(about)  # type: ignore[return-value]

    def with_document(self, about: Json) -> Self:
        return self


@dataclass(frozen=True, kw_only=True)
class Periods(DifferenceTarget):
    """The baseline is the earlier period. A node predicts its rows' change, or 0 if it has rows in only one period."""

    compare_as = "periods"
    why_no_errors = why_no_tests = (
        "A comparison of periods accounts for the rows that it has, and predicts no others, so it has nothing to test."
    )

    def split_gains(self, tree: Tree, of_means: Floats) -> Floats:
        """A split may show a change in the mix, though the difference is the same in all its branches."""
        sides, gains = self.sides_in(tree), np.zeros(len(tree))
        for node in np.flatnonzero(~tree.is_leaf).tolist():
            branches = sides[list(tree.children(node))]
            gains[node] = np.sum(split_gains(branches.weight, np.nan_to_num(branches.mean)))
        return np.asarray(gains * tree["weight"] / (tree["weight"][0] or 1))

    def node_text(self, tree: Tree, node: int, figure: str) -> str:
        before, after = self.sides_in(tree).rows[node]
        return figure if bool(before) == bool(after) else "gone" if before else "new"

    def node_notes(self, tree: Tree, node: int) -> list[str]:
        weight = self.sides_in(tree).weight
        before, after = map(percent, (weight[node] / np.maximum(weight[0], TINY)).tolist())
        return [*super().node_notes(tree, node), *([f"{before} → {after} of rows"] if node else [])]

"""A target that is a number."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from treegui.base.arrays import Array, Floats, Integers
from treegui.metrics.change import Metric, chance_of_means
from treegui.metrics.sample import Sample
from treegui.metrics.scores import NumberScores
from treegui.model.deciding.rule import DecisionRule
from treegui.model.features import Feature
from treegui.model.stored.values import Json
from treegui.model.targets.losses import Loss, SquaredError
from treegui.model.targets.target import Target, TargetWords
from treegui.model.tree import Tree

_ROUNDING = 1e-9  # Means that differ by this share of their size were only added up in another order.


@dataclass(frozen=True)
class NumberTarget(Target):
    task, figure_key, total_key, has_amounts = "regression", "mean", "total", True

    @property
    def as_feature(self) -> Feature:
        return Feature(self.name, "number", self.notation, unit=self.unit, label=self.label, codes=self.codes)

    def answers(self, truth: Floats, weights: Floats | None = None) -> Array:
        return truth[:, None]

    def row_figures(self, truth: Floats) -> Array:
        return truth

    def class_places(self, truth: Floats) -> Integers:
        return np.zeros(len(truth), np.int64)

    def spread(self, truth: Floats) -> float:
        return float(truth.std()) if np.ptp(truth) else 1.0

    def centre(self, truth: Floats) -> float:
        return float(truth.mean())

    def loss(self, answers: Floats, is_alone: bool) -> Loss:
        return SquaredError(answers)

    def node_statistics(
        self, tree: Tree, leaves: Integers, truth: Floats, weights: Floats | None, node_weights: Floats
    ) -> tuple[Floats, Floats]:
        def leaf_totals(values: Floats) -> Array:
            return np.bincount(leaves, values if weights is None else values * weights, len(tree))

        divisor = np.where(node_weights > 0, node_weights, 1)
        mean = tree.sum_up(leaf_totals(truth)) / divisor
        within = leaf_totals((truth - mean.take(leaves)) ** 2)
        between = tree.sum_of_children(node_weights * (mean - mean[tree.parent]) ** 2)
        return mean[:, None], (tree.sum_up(within + between) / divisor)[:, None]

    def figure_variance(self, tree: Tree) -> Floats:
        return tree.variance[:, 0] if tree.variance.size else np.zeros(len(tree))

    def from_scores(self, scores: Floats) -> Floats:
        return scores

    def from_points(self, totals: Floats) -> Floats:
        return totals

    def decide(self, values: Floats) -> Array:
        return values[:, 0]

    def predictions(self, decisions: Array) -> pd.Series:
        return pd.Series(decisions, name=self.name)

    def scores(
        self, truth: Floats, sample: Sample, values: Floats, decisions: Array, training: tuple[Floats, Sample]
    ) -> NumberScores:
        known, weighted = training
        return NumberScores(truth, decisions, sample, weighted.mean(known), weighted.median(known))

    @property
    def metrics(self) -> list[Metric]:
        return [Metric.R2, Metric.MAE]

    def chance_of_change(self, before: Floats, now: Floats, sizes: tuple[Floats, Floats], variance: Floats) -> Floats:
        difference = np.where(np.isclose(now, before, rtol=_ROUNDING, atol=0), 0, now - before)
        return chance_of_means(difference, variance, *sizes)

    @property
    def words(self) -> TargetWords:
        return TargetWords(
            subject=self.title,
            figure=f"mean {self.title}",
            figure_heading="Mean",
            short_figure_heading="Mean",
            estimate=f"predicted {self.title}",
            skill="R²",
            high_groups=f"Where {self.title} is high",
            low_groups=f"Where {self.title} is low",
        )

    def figure_text(self, figure: float, overall: float | None = None) -> str:
        return self.text(figure)

    def decision_text(self, decision: float) -> str:
        return self.text(decision)

    @classmethod
    def from_document(cls, document: Json, **fields: Any) -> Self:
        return cls(decision=DecisionRule.from_document(document, n_classes=0, outcome=0), **fields)

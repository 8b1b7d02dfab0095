"""A target that is one of several classes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from treegui.base.arrays import TINY, Array, Floats, Integers
from treegui.base.words import percent
from treegui.metrics.change import Metric, chance_of_rates
from treegui.metrics.sample import Sample
from treegui.metrics.scores import ClassScores
from treegui.model.deciding.rule import DecisionRule
from treegui.model.features import Feature
from treegui.model.kernels import UNSEEN
from treegui.model.stored.values import Json, filled, labels
from treegui.model.targets.losses import BinaryLogLoss, LogLoss, Loss
from treegui.model.targets.target import Target, TargetWords
from treegui.model.tree import Tree
from treegui.table.categories import label_text

RARE = 0.05  # Below this rate, whole percents hide the differences between groups.
POINTS_TO_DOUBLE = 20  # So many of a scorecard's points double the odds, as is usual in credit scoring.
_MOST_DOUBLINGS = 1000  # Any more would overflow.


@dataclass(frozen=True)
class ClassTarget(Target):
    task, figure_key, total_key, has_amounts = "classification", "rate", "cases", False

    @property
    def as_feature(self) -> Feature:
        return Feature(
            self.name, "category", levels=self.classes, spellings=self.spellings, label=self.label, codes=self.codes
        )

    def encode(self, frame: pd.DataFrame) -> Floats:
        """A class that the model does not know is blank."""
        truth = super().encode(frame)
        return np.where(truth == UNSEEN, np.nan, truth)

    @property
    def width(self) -> int:
        return len(self.classes)

    def answers(self, truth: Floats, weights: Floats | None = None) -> Array:
        return np.equal(truth[:, None], np.arange(self.width))

    def row_figures(self, truth: Floats) -> Array:
        return np.equal(truth, self.outcome)

    def class_places(self, truth: Floats) -> Integers:
        return truth.astype(np.int64)

    def spread(self, truth: Floats) -> float:
        return 1.0

    def loss(self, answers: Floats, is_alone: bool) -> Loss:
        return BinaryLogLoss(answers[:, 1:]) if self.is_binary and is_alone else LogLoss(answers)

    def reweighted(self, values: Floats, root: Floats) -> Floats:
        values = values * (root / np.maximum(values[0], TINY))
        return np.asarray(values / values.sum(axis=1, keepdims=True))

    def node_statistics(
        self, tree: Tree, leaves: Integers, truth: Floats, weights: Floats | None, node_weights: Floats
    ) -> tuple[Floats, Floats]:
        counts = np.bincount(leaves * self.width + truth.astype(int), weights, len(tree) * self.width)
        rates = tree.sum_up(counts.reshape(len(tree), -1)) / np.where(node_weights > 0, node_weights, 1)[:, None]
        return rates, rates * (1 - rates)

    def figure_variance(self, tree: Tree) -> Floats:
        return tree.mean[:, self.outcome] * (1 - tree.mean[:, self.outcome])

    def from_scores(self, scores: Floats) -> Floats:
        """Scores are log-odds. A single one is that of the second of two classes."""
        if self.is_binary and scores.shape[1] == 1:
            second = 0.5 + 0.5 * np.tanh(scores / 2)
            return np.hstack([1 - second, second])
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def from_points(self, totals: Floats) -> Floats:
        """With two classes, the outcome's odds are even at a total of 0. With more, each class has a total."""
        odds = np.exp2(np.clip(totals / POINTS_TO_DOUBLE, -_MOST_DOUBLINGS, _MOST_DOUBLINGS))
        if self.is_binary:
            odds = np.where(np.arange(2) == self.outcome, odds, 1.0)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def decide(self, values: Floats) -> Array:
        return self.decision.decide(values, self.outcome)

    def predictions(self, decisions: Array) -> pd.Series:
        is_mixed = len({type(label) for label in self.classes}) > 1
        classes = pd.Series(self.classes, dtype=object if is_mixed else None, name=self.name)
        return classes.take(decisions).reset_index(drop=True)

    def restated(self, other: Target, values: Floats, decisions: Array) -> tuple[Floats, Array]:
        places = np.array([int(other.as_feature.code_of(label)) for label in self.classes])
        chances = np.zeros((len(values), other.width))
        chances[:, places] = values
        return chances, places[decisions]

    def scores(
        self, truth: Floats, sample: Sample, values: Floats, decisions: Array, training: tuple[Floats, Sample]
    ) -> ClassScores:
        commonest = int(np.bincount(training[0].astype(int), training[1].weights).argmax())
        return ClassScores(truth.astype(int), decisions, values, sample, self.outcome, commonest, self.decision.payoffs)

    @property
    def metrics(self) -> list[Metric]:
        if self.decision.payoffs:
            return [Metric.PAYOFF, Metric.SKILL]
        return [Metric.ACCURACY if self.decision.budget is None else Metric.RECALL, Metric.SKILL]

    def chance_of_change(self, before: Floats, now: Floats, sizes: tuple[Floats, Floats], variance: Floats) -> Floats:
        return chance_of_rates(before, sizes[0], now, sizes[1])

    @property
    def words(self) -> TargetWords:
        outcome = self.decision_text(self.outcome)
        return TargetWords(
            subject=f"“{outcome}”",
            figure=f"rate of {outcome}",
            figure_heading=f"Rate of {outcome}",
            short_figure_heading="Rate",
            estimate=f"chance of {outcome}",
            skill="Brier skill",
            high_groups=f"Where “{outcome}” is common",
            low_groups=f"Where “{outcome}” is rare",
        )

    def figure_text(self, figure: float, overall: float | None = None) -> str:
        return percent(figure, 1 if overall is None or overall <= RARE else 0)

    def decision_text(self, decision: float) -> str:
        return label_text(self.classes[int(decision)])

    def to_document(self) -> Json:
        rule = filled(**self.decision.to_document(self.outcome))
        return {"classes": list(self.classes), "outcome": self.classes[self.outcome], **rule}

    @classmethod
    def from_document(cls, document: Json, **fields: Any) -> Self | None:
        if not (classes := labels(document.get("classes", []))):
            return None
        outcome = classes.index(document["outcome"])
        rule = DecisionRule.from_document(document, len(classes), outcome)
        return cls(classes=classes, outcome=outcome, decision=rule, **fields)

"""A target that is one of several classes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from treegui.base.arrays import Array, Floats, Integers
from treegui.base.errors import TreeguiError
from treegui.base.words import percent
from treegui.metrics.change import Metric, p_value_of_rates
from treegui.metrics.sample import Sample
from treegui.metrics.scores import ClassScores, Estimate, share_of
from treegui.model.deciding.actions import actions_by_class, place_of_choice
from treegui.model.deciding.payoffs import cells_in, cells_of, payoff_matrix, place_of_class
from treegui.model.deciding.rule import ActionRange, DecisionRule
from treegui.model.kernels import UNSEEN
from treegui.model.stored.values import Json, filled, labels
from treegui.model.targets.interface.column import ColumnToPredict, Reading
from treegui.model.targets.interface.deciding import Predicted
from treegui.model.targets.interface.words import TargetWords
from treegui.model.targets.losses import BinaryLogLoss, LogLoss, Loss
from treegui.model.targets.target import Target
from treegui.model.tree import Tree
from treegui.table.categories import categories_of, label_text, looks_like_text

MAX_CLASSES = 250  # Every node holds a chance for each, so more would be slow as well as unreadable.
RARE = 0.05  # Below this rate, whole percents hide the differences between groups.
POINTS_TO_DOUBLE = 20  # So many of a scorecard's points double the odds, as is usual in credit scoring.
_MOST_DOUBLINGS = 1000  # Any more would overflow.


@dataclass(frozen=True)
class ClassTarget(Target):
    task, task_label = "classification", "Classes"
    figure_key, total_key, has_amounts = "rate", "cases", False
    usual_criterion = "gini"

    @classmethod
    def from_column(cls, column: ColumnToPredict) -> Self:
        if column.kind == "date":
            raise TreeguiError(f"{column.name!r} holds dates. A tree predicts classes or numbers.")
        classes = tuple(categories_of(column.cells).labels)
        if len(classes) > MAX_CLASSES or (column.task is None and looks_like_text(len(classes), column.n_rows, 0)):
            raise TreeguiError(
                f"{column.name!r} has {len(classes):,} different values in {column.n_rows:,} rows: too many to predict "
                f"as classes (the limit is {MAX_CLASSES}, and they must repeat). Choose another column."
            )
        merged = column.style.spellings if column.is_merged else {}
        spellings = {text: merged[text] for text in map(label_text, classes) if text in merged}
        return cls(column.name, classes, spellings=spellings)

    def encode(self, frame: pd.DataFrame) -> Floats:
        """A class that the model does not know is blank."""
        truth = super().encode(frame)
        return np.where(truth == UNSEEN, np.nan, truth)

    def answers(self, truth: Floats, weights: Floats | None = None) -> Array:
        return np.equal(truth[:, None], np.arange(self.width))

    def row_figures(self, truth: Floats) -> Array:
        return np.equal(truth, self.outcome)

    def class_places(self, truth: Floats) -> Integers:
        return truth.astype(np.int64)

    def loss(self, answers: Floats, is_alone: bool) -> Loss:
        return BinaryLogLoss(answers[:, 1:]) if self.is_binary and is_alone else LogLoss(answers)

    def reweighted(self, values: Floats, root: Floats) -> Floats:
        values = root * np.divide(values, values[0], out=np.ones_like(values), where=values[0] > 0)
        values = np.where(values.any(axis=1, keepdims=True), values, root)  # Its only classes may have none of `root`.
        return np.asarray(values / values.sum(axis=1, keepdims=True))

    def node_statistics(
        self, tree: Tree, leaves: Integers, truth: Floats, weights: Floats | None, node_weights: Floats
    ) -> tuple[Floats, Floats]:
        counts = np.bincount(leaves * self.width + truth.astype(int), weights, len(tree) * self.width)
        rates = tree.sum_up(counts.reshape(len(tree), -1)) / np.where(node_weights > 0, node_weights, 1)[:, None]
        return rates, rates * (1 - rates)

    def figure_variance(self, tree: Tree) -> Floats:
        return tree.mean[:, self.outcome] * (1 - tree.mean[:, self.outcome])

    def from_points(self, totals: Floats) -> Floats:
        """With two classes, the outcome's odds are even at a total of 0. With more, each class has a total."""
        odds = np.exp2(np.clip(totals / POINTS_TO_DOUBLE, -_MOST_DOUBLINGS, _MOST_DOUBLINGS))
        if self.is_binary:
            odds = np.where(np.arange(2) == self.outcome, odds, 1.0)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def decide(self, values: Floats, amounts: Floats | None = None) -> Array:
        return self.decision.decide(values, self.outcome, amounts)

    def require_decision_rule(self) -> None:
        pass

    def with_rule(self, options: Mapping[str, Any]) -> Self:
        """Formulas that are new have yet to be worked out on the rows: see `learn/deciding/payoff_formulas.py`."""
        target, act_on = self, options.get("act_on")
        if (cells := cells_of(options.get("payoffs"), self)) != cells_in(self.decision):
            target = self.with_decision(payoffs=payoff_matrix(cells, self.width), formulas=(), by_row=False)
        target = target.with_decision(
            cutoff=options.get("cutoff"),
            budget=options.get("budget"),
            acted_on=None if act_on is None else place_of_class(act_on, self),
            actions=actions_by_class(options.get("actions"), self),
        )
        named = options.get("action_ranges", ())
        ranges = (ActionRange(low, high, place_of_choice(name, target)) for low, high, name in named)
        return replace(target.with_decision(ranges=tuple(ranges)), currency=options.get("currency"))

    def predictions(self, decisions: Array) -> pd.Series:
        is_mixed = len({type(label) for label in self.classes}) > 1
        classes = pd.Series(self.classes, dtype=object if is_mixed else None, name=self.name)
        return classes.take(decisions).reset_index(drop=True)

    def restated(self, other: Reading, values: Floats, decisions: Array) -> tuple[Floats, Array]:
        places = np.array([int(other.as_feature.code_of(label)) for label in self.classes])
        chances = np.zeros((len(values), other.width))
        chances[:, places] = values
        return chances, places[decisions]

    def scores(self, rows: Predicted) -> ClassScores:
        commonest = int(np.bincount(rows.training_truth.astype(int), rows.training_sample.weights).argmax())
        truth, rule = rows.truth.astype(int), self.decision
        scores = ClassScores(truth, rows.decisions, rows.values, rows.sample, self.outcome, commonest, rule.payoffs)
        if not rule.formulas:
            return replace(scores, worth=np.transpose(rule.payoffs)[truth]) if rule.payoffs else scores
        worth = rule.expected_payoffs(self.answers(rows.truth), rows.amounts)
        return replace(scores, amounts=rows.amounts, worth=worth)

    @property
    def metrics(self) -> list[Metric]:
        if self.decision.payoffs:
            return [Metric.PAYOFF, Metric.SKILL]
        return [Metric.ACCURACY if self.decision.budget is None else Metric.RECALL, Metric.SKILL]

    def figure_estimate(self, truth: Floats, sample: Sample, output: int) -> Estimate:
        return share_of(truth == output, sample)

    def p_value_of_change(self, before: Floats, now: Floats, sizes: tuple[Floats, Floats], variance: Floats) -> Floats:
        return p_value_of_rates(before, sizes[0], now, sizes[1])

    @property
    def words(self) -> TargetWords:
        outcome = self.decision_text(self.outcome)
        others = [name for label, name in enumerate(self.class_names) if label != self.outcome]
        beside_figure = class_name(self, self.outcome)
        return TargetWords(
            question=self.title,
            subject=f"“{outcome}”",
            figure=f"rate of {outcome}",
            figure_heading=f"Rate of {outcome}",
            short_figure_heading="Rate",
            card_heading=f"Share of {beside_figure}" if self.has_one_figure else "Share of each class",
            estimate=f"chance of {outcome}",
            skill="Brier skill",
            impurity="Gini",
            high_groups=f"Where “{outcome}” is common",
            low_groups=f"Where “{outcome}” is rare",
            point_names=(others[0] if len(others) == 1 else "Any other", outcome),
        )

    def figure_text(self, figure: float, overall: float | None = None) -> str:
        """A rate has one decimal. Given the `overall` rate, it has none unless that is rare."""
        return percent(figure, 1 if overall is None or overall <= RARE else 0)

    def decision_text(self, decision: float) -> str:
        return label_text(self.classes[int(decision)])

    def to_document(self) -> Json:
        rule = filled(**self.decision.to_document(self.outcome))
        return {"classes": list(self.classes), "outcome": self.classes[self.outcome], **rule}

    @classmethod
    def from_document(cls, document: Json, **fields: Any) -> Self:
        classes = labels(document["classes"])
        outcome = classes.index(document["outcome"])
        rule = DecisionRule.from_document(document, len(classes), outcome)
        return cls(classes=classes, outcome=outcome, decision=rule, **fields)


def class_name(target: Reading, label: int) -> str:
    """For use beside a figure, from which a class such as 1 must stand apart."""
    name = target.class_names[label]
    return f"“{name}”" if name[:1].isdigit() else name

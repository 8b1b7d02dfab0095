"""A target that is a number."""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from treegui.base.arrays import Array, Floats, Integers
from treegui.base.errors import TreeguiError
from treegui.metrics.change import Metric, p_value_of_means
from treegui.metrics.sample import Sample
from treegui.metrics.scores import Estimate, NumberScores, Scores, mean_of
from treegui.model.deciding.rule import DecisionRule
from treegui.model.stored.values import Json
from treegui.model.targets.interface.column import ColumnToPredict
from treegui.model.targets.interface.deciding import Predicted
from treegui.model.targets.interface.words import TargetWords
from treegui.model.targets.losses import Loss, SquaredError
from treegui.model.targets.target import Target
from treegui.model.tree import Tree
from treegui.table.units import CLOCK_UNITS

_ROUNDING = 1e-9  # Means that differ by this share of their size were only added up in another order.
_FEW_WHOLE_NUMBERS = 10  # As many as there are digits. More different values are taken for amounts.
_ALWAYS_CODES = 3  # So few different values are codes, even in a table too short for them to repeat.
_QUICK_LOOK = 1000  # Rows. They settle most columns without sorting them whole, and never change the answer.
_SHORTEST_SCALE = 5  # A rating usually has five steps or more. Fewer values are taken for codes.
_CLASS_NAME = re.compile(r"(?i)(class|label|category|type|code|cluster|segment|group|species|digit)$")


@dataclass(frozen=True)
class NumberTarget(Target):
    task, task_label = "regression", "A number"
    figure_key, total_key, has_amounts = "mean", "total", True
    usual_criterion = "squared-error"

    @classmethod
    def suits(cls, column: ColumnToPredict) -> bool:
        if not len(column.numbers):
            return False
        return column.style.unit in CLOCK_UNITS or not are_classes(column.name, column.numbers, column.n_rows)

    @classmethod
    def from_column(cls, column: ColumnToPredict) -> Self:
        if column.kind == "date":
            raise TreeguiError(f"{column.name!r} holds dates. A tree predicts classes or numbers.")
        if column.kind != "number":
            raise TreeguiError(f"Regression needs numbers to predict, and {column.name!r} holds categories.")
        return cls(column.name, notation=column.style.notation or ".", unit=column.style.unit)

    def answers(self, truth: Floats, weights: Floats | None = None) -> Array:
        return truth[:, None]

    def class_places(self, truth: Floats) -> Integers:
        return np.zeros(len(truth), np.int64)

    def centre(self, truth: Floats) -> float:
        return float(self.row_figures(truth).mean())

    def spread(self, truth: Floats) -> float:
        figures = self.row_figures(truth)
        return float(figures.std()) if np.ptp(figures) else 1.0

    def spread_in(self, tree: Tree, output: int) -> float:
        return float(np.sqrt(tree.variance[0, output])) or 1.0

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

    def decide(self, values: Floats, amounts: Floats | None = None) -> Array:
        return values[:, 0]

    def predictions(self, decisions: Array) -> pd.Series:
        return pd.Series(decisions, name=self.name)

    def scores(self, rows: Predicted) -> Scores:
        known, sample = rows.training_truth, rows.training_sample
        return NumberScores(rows.truth, rows.decisions, rows.sample, sample.mean(known), sample.quantile(known, 0.5))

    @property
    def metrics(self) -> list[Metric]:
        return [Metric.R2, Metric.MAE]

    def figure_estimate(self, truth: Floats, sample: Sample, output: int) -> Estimate:
        return mean_of(truth, sample)

    def p_value_of_change(self, before: Floats, now: Floats, sizes: tuple[Floats, Floats], variance: Floats) -> Floats:
        difference = np.where(np.isclose(now, before, rtol=_ROUNDING, atol=0), 0, now - before)
        return p_value_of_means(difference, variance, *sizes)

    @property
    def words(self) -> TargetWords:
        return TargetWords(
            question=self.title,
            subject=self.title,
            figure=f"average {self.title}",
            figure_heading="Mean",
            short_figure_heading="Mean",
            card_heading=f"Average {self.title}",
            estimate=f"predicted {self.title}",
            skill="R²",
            impurity="squared error",
            high_groups=f"Where {self.title} is high",
            low_groups=f"Where {self.title} is low",
            point_names=("Below average", "Above average"),
            less="Lower {}",
            more="Higher {}",
        )

    @classmethod
    def from_document(cls, document: Json, **fields: Any) -> Self:
        return cls(decision=DecisionRule.from_document(document, n_classes=0, outcome=0), **fields)


def are_classes(name: str, numbers: Floats, n_rows: int) -> bool:
    """A few whole numbers are codes. Five or more that are mostly consecutive are counts or ratings."""
    early = np.unique(numbers[:_QUICK_LOOK])
    if len(early) > _FEW_WHOLE_NUMBERS:
        return False
    distinct = np.union1d(early, numbers[np.isin(numbers, early, invert=True)])
    do_repeat = len(distinct) <= max(_ALWAYS_CODES, n_rows / 2)
    if (distinct % 1).any() or len(distinct) > _FEW_WHOLE_NUMBERS or not do_repeat:
        return False
    is_scale = len(distinct) >= _SHORTEST_SCALE and np.mean(np.diff(distinct) == 1) > 0.5
    return not is_scale or _CLASS_NAME.search(name) is not None

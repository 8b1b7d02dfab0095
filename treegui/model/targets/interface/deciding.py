"""How a target's values become decisions and actions, and how good those are."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from treegui.base.arrays import Array, Floats, Integers
from treegui.base.errors import TreeguiError
from treegui.metrics.change import Metric
from treegui.metrics.gains import Gains, gains_of
from treegui.metrics.sample import Sample
from treegui.metrics.scores import Estimate, Scores
from treegui.model.deciding.rule import DecisionRule
from treegui.model.targets.interface.column import Reading
from treegui.model.tree import Tree
from treegui.table.units import show_money


@dataclass(frozen=True, eq=False)
class Predicted:
    """Some rows, and what a model says of them for one target."""

    truth: Floats
    sample: Sample
    values: Floats
    decisions: Array
    amounts: Floats | None  # Of any formulas among the payoffs.
    # The training rows, which give the guess that the model must beat.
    training_truth: Floats
    training_sample: Sample


@dataclass(frozen=True)
class Deciding(Reading):
    """A *decision* is what is finally predicted: the place of a class, or the number."""

    decision: DecisionRule = field(default_factory=DecisionRule)
    currency: str | None = None  # The sign that payoffs and costs are shown with.

    @abstractmethod
    def decide(self, values: Floats, amounts: Floats | None = None) -> Array:
        """For each row of values. What a single tree decides is in `Predictor.node_decisions`."""

    @abstractmethod
    def predictions(self, decisions: Array) -> pd.Series:
        """Decisions as a column of a table."""

    def restated(self, other: Reading, values: Floats, decisions: Array) -> tuple[Floats, Array]:
        """Its values and decisions as those of `other`: the same column, which may have more classes."""
        return values, decisions

    def require_decision_rule(self) -> None:
        """Raises `TreeguiError` unless the user can change how it decides."""
        raise TreeguiError(f"Decisions are between classes, and the target {self.name!r} is a number.")

    def with_decision(self, **changes: Any) -> Self:
        return replace(self, decision=replace(self.decision, **changes))

    def with_rule(self, options: Mapping[str, Any]) -> Self:
        """Deciding as these options say. One that is not given is at its default."""
        return self

    @property
    def rule_options(self) -> dict[str, Any]:
        """The options that would set its rule again, where that is not a `DecisionRule`."""
        return {}

    def money_text(self, value: float) -> str:
        """A payoff or a cost."""
        return show_money(value, self.currency)

    # Which rows to act on.

    @property
    def acted_on(self) -> int:
        """The class whose rows are approved, mailed or called. A budget limits it."""
        return self.decision.class_acted_on(self.outcome)

    @property
    def budget(self) -> float | None:
        """The share of the rows that can be acted on."""
        return self.decision.budget

    def merit(self, values: Floats, amounts: Floats | None = None) -> Floats:
        """For each row of values, what the list to act on is ranked by."""
        return self.decision.merit(values, self.acted_on, amounts)

    def treated_shares(self, tree: Tree) -> Floats:
        """Where there are no classes to choose between, the share of each node's rows to act on."""
        return np.ones(len(tree))

    # What the actions are called.

    @property
    def has_actions(self) -> bool:
        """Whether scored rows and exports name an action beside each prediction."""
        return bool(self.decision.actions)

    @property
    def action_names(self) -> list[str]:
        """What is done with each class, which is the class's own name unless the user gave one. Then any others."""
        usual = [names[0] for names in self.decision.actions] or [""] * len(self.classes)
        others = [name for name, _ in self.decision.other_actions]
        return [action or name for action, name in zip(usual, self.class_names, strict=True)] + others

    @property
    def action_classes(self) -> list[int]:
        """For each of `action_names`, the class that it counts as."""
        return [*range(len(self.classes)), *(label for _, label in self.decision.other_actions)]

    def node_actions(self, tree: Tree, choices: Array) -> list[str]:
        """Given each node's place among `action_names`."""
        return [self.action_names[choice] for choice in choices.tolist()]


class Testing(Reading):
    """What the scores of a model ask of its target."""

    # Where it is so, why single rows have no error to measure, and why no rows can test the model.
    why_no_errors: ClassVar[str] = ""
    why_no_tests: ClassVar[str] = ""

    @property
    def has_row_amounts(self) -> bool:
        """Whether each row has an amount to set beside its prediction. No row has a difference of its own."""
        return self.has_amounts and not self.why_no_errors

    def require_row_errors(self, refusal: str) -> None:
        if self.why_no_errors:
            raise TreeguiError(f"{refusal} {self.why_no_errors}")

    @abstractmethod
    def scores(self, rows: Predicted) -> Scores: ...

    @property
    @abstractmethod
    def metrics(self) -> list[Metric]:
        """The scores by which models are compared: what the model is for, and then how good its estimates are."""

    @abstractmethod
    def figure_estimate(self, truth: Floats, sample: Sample, output: int) -> Estimate:
        """What some rows give for one of its values."""

    def gains(self, scores: Scores, segment: Integers, n_segments: int) -> Gains:
        return gains_of(scores, segment, n_segments)

    @abstractmethod
    def p_value_of_change(self, before: Floats, now: Floats, sizes: tuple[Floats, Floats], variance: Floats) -> Floats:
        """For each group, the p-value of the change in its figure between two samples of these effective sizes."""

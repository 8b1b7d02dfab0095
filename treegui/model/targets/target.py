"""What every kind of target must be able to do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from treegui.base.arrays import Array, Floats, Integers
from treegui.base.errors import TreeguiError
from treegui.metrics.change import Metric
from treegui.metrics.gains import Gains, gains_of
from treegui.metrics.sample import Sample
from treegui.metrics.scores import Estimate, Scores, mean_of
from treegui.model.deciding.rule import DecisionRule
from treegui.model.features import Feature
from treegui.model.stored.values import Json
from treegui.model.targets.losses import Loss
from treegui.model.tree import Tree
from treegui.table.categories import Label, label_text
from treegui.table.units import DURATION, TIME_OF_DAY, show_value


@dataclass(frozen=True)
class TargetWords:
    """What a reader is told of a target. The examples are for the class "yes", and for the number "Price"."""

    subject: str  # “yes”; Price
    figure: str  # rate of yes; mean Price
    figure_heading: str  # Rate of yes; Mean
    short_figure_heading: str  # Rate; Mean
    estimate: str  # chance of yes; predicted Price
    skill: str  # Brier skill; R²
    high_groups: str  # Where “yes” is common; Where Price is high
    low_groups: str
    less: str = "Less {}"  # In the key of the shades, with the subject.
    more: str = "More {}"


@dataclass(frozen=True)
class Target(ABC):
    """The column that a model predicts.

    A row's *truth* is one float: a number, or the place of a class. A node or a row has `width` *values*: each class's
    chance, or the number. The *figure* of some rows is the one value that sums them up: the rate of the outcome, or
    the mean. A *decision* is what is finally predicted: the place of a class, or the number.
    """

    # As the option `task` spells it.
    task: ClassVar[str]
    # The keys of a group's figure and of its total, in tables for programs.
    figure_key: ClassVar[str]
    total_key: ClassVar[str]
    # Whether its values are amounts: they have a unit and a variance, and the mean of a few rows gives them away.
    has_amounts: ClassVar[bool]
    # Where it is so, why single rows have no error to measure, and why no rows can test the model.
    why_no_errors: ClassVar[str] = ""
    why_no_tests: ClassVar[str] = ""

    name: str
    classes: tuple[Label, ...] = ()
    outcome: int = 0  # The place of the figure among the values: that of the class of interest.
    decision: DecisionRule = field(default_factory=DecisionRule)
    notation: str | None = None
    focused: bool = False  # Whether the user chose the outcome.
    unit: str | None = None  # See `table/units.py`.
    label: str | None = None  # A readable name.
    spellings: Mapping[str, list[str]] = field(default_factory=dict, hash=False)  # Of classes that were merged.
    codes: tuple[float, ...] | None = ()  # The numbers that stand for a blank. See `Feature`.
    formula: Feature | None = field(default=None, compare=False)  # What makes its column, if no file has that.

    # Its column.

    @property
    @abstractmethod
    def as_feature(self) -> Feature: ...

    @property
    def sources(self) -> list[Feature]:
        """The table's columns that its truth comes from."""
        return self.formula.sources if self.formula else [self.as_feature]

    def encode(self, frame: pd.DataFrame) -> Floats:
        """The truth, given any formula's column."""
        return self.as_feature.encode(frame)

    @property
    def measured(self) -> "Target":
        """What each row itself shows. For a comparison, that is the column whose figures are compared."""
        return self

    def measured_truth(self, truth: Floats) -> Floats:
        return truth

    @property
    def tests(self) -> tuple[Feature, ...]:
        """The conditions on other columns that its truth is also made from."""
        return ()

    def has_rows_in(self, frame: pd.DataFrame) -> bool:
        """Whether a table has the rows that those need."""
        return True

    @property
    def comparison(self) -> dict[str, Any]:
        """The options that would make this same comparison, if it is one."""
        return {}

    # Its values.

    @property
    def width(self) -> int:
        return 1

    @property
    def has_row_amounts(self) -> bool:
        """Whether each row has an amount to set beside its prediction. No row has a difference of its own."""
        return self.has_amounts and not self.why_no_errors

    def require_row_errors(self, refusal: str) -> None:
        if self.why_no_errors:
            raise TreeguiError(f"{refusal} {self.why_no_errors}")

    @property
    def n_scores(self) -> int:
        """How many sums boosting or a scorecard keeps for a row. Two classes need only one."""
        return self.width if self.width > 2 else 1

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2

    @property
    def outcome_places(self) -> list[int]:
        """The classes whose chance is given beside a prediction: the outcome, or none for a number."""
        return [self.outcome] if self.classes else []

    @property
    def has_outcome(self) -> bool:
        """Whether one class is singled out: by the user, or by being one of two."""
        return self.is_binary or (self.can_decide and self.focused)

    @property
    def has_one_figure(self) -> bool:
        """If not, as among several classes with none singled out, each node shows the rate of its own prediction."""
        return self.has_outcome or not self.can_decide

    @property
    def can_decide(self) -> bool:
        """Whether there is a choice of classes, for payoffs, a budget, a cut-off or the user to make."""
        return len(self.classes) > 1

    @abstractmethod
    def answers(self, truth: Floats, weights: Floats | None = None) -> Array:
        """For each row, the values that a perfect model would give."""

    @abstractmethod
    def row_figures(self, truth: Floats) -> Array:
        """For each row, that whose mean over a group is the group's figure."""

    @abstractmethod
    def class_places(self, truth: Floats) -> Integers:
        """For each row, the place of the value that it counts toward."""

    @abstractmethod
    def spread(self, truth: Floats) -> float:
        """What its values are divided by, to be comparable with another target's."""

    def centre(self, truth: Floats) -> float:
        """What is taken from its truth to standardise it, before that is divided by its `spread`."""
        return 0.0

    @abstractmethod
    def loss(self, answers: Floats, is_alone: bool) -> Loss:
        """`is_alone` says that the model has no other target."""

    def reweighted(self, values: Floats, root: Floats) -> Floats:
        """Values that were found with the classes in other proportions, moved so that the first row is `root`."""
        return values

    @abstractmethod
    def node_statistics(
        self, tree: Tree, leaves: Integers, truth: Floats, weights: Floats | None, node_weights: Floats
    ) -> tuple[Floats, Floats]:
        """The mean and the variance of the answers at each node, for rows that fall in `leaves`."""

    def node_sides(self, tree: Tree, leaves: Integers, truth: Floats, sample: Sample) -> Floats | None:
        """A tree's `sides`, for those rows."""
        return None

    def is_sound_in(self, tree: Tree) -> bool:
        """Whether a tree that was read from a file has the further figures that it needs."""
        return True

    @property
    def budget(self) -> float | None:
        """The share of the rows that can be acted on."""
        return self.decision.budget

    def split_gains(self, tree: Tree, of_means: Floats) -> Floats:
        """What each split contributes, given what it does by the nodes' means alone."""
        return of_means

    @abstractmethod
    def figure_variance(self, tree: Tree) -> Floats:
        """The variance of `row_figures` at each node, where this is the tree's first target."""

    @abstractmethod
    def from_scores(self, scores: Floats) -> Floats:
        """Boosting's sums as values."""

    @abstractmethod
    def from_points(self, totals: Floats) -> Floats:
        """A scorecard's totals as values."""

    # Its decisions, and how good they are.

    @abstractmethod
    def decide(self, values: Floats) -> Array:
        """For each row of values. What a single tree decides is in `SingleTree.node_decisions`."""

    @property
    def acted_on(self) -> int:
        """The class whose rows are approved, mailed or called. A budget limits it."""
        return self.decision.class_acted_on(self.outcome)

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

    def action_text(self, choice: int) -> str:
        return self.action_names[choice]

    @property
    def has_actions(self) -> bool:
        return bool(self.decision.actions)

    def node_actions(self, tree: Tree, choices: Array) -> list[str]:
        """Given each node's place among `action_names`."""
        return [self.action_names[choice] for choice in choices.tolist()]

    def treated_shares(self, tree: Tree) -> Floats:
        """Where there are no classes to choose between, the share of each node's rows to act on."""
        return np.ones(len(tree))

    def merit(self, values: Floats, amounts: Floats | None = None) -> Floats:
        """For each row of values, what the list to act on is ranked by."""
        return self.decision.merit(values, self.acted_on, amounts)

    @abstractmethod
    def predictions(self, decisions: Array) -> pd.Series:
        """Decisions as a column of a table."""

    def restated(self, other: "Target", values: Floats, decisions: Array) -> tuple[Floats, Array]:
        """Its values and decisions as those of `other`: the same column, which may have more classes."""
        return values, decisions

    def with_options(self, **options: Any) -> Self:
        """With any rule of its own for deciding, which is not a `DecisionRule`, set from the options."""
        return self

    @property
    def rule_options(self) -> dict[str, Any]:
        """The options that would set that rule again."""
        return {}

    def with_decision(self, **changes: Any) -> Self:
        return replace(self, decision=replace(self.decision, **changes))

    @abstractmethod
    def scores(
        self, truth: Floats, sample: Sample, values: Floats, decisions: Array, training: tuple[Floats, Sample]
    ) -> Scores:
        """On some rows. The truth and the sample of the `training` rows give the guess to compare with."""

    def figure_estimate(self, truth: Floats, sample: Sample) -> Estimate:
        return mean_of(self.row_figures(truth), sample)

    def gains(self, scores: Scores, segment: Integers, n_segments: int) -> Gains:
        return gains_of(scores, segment, n_segments)

    @property
    @abstractmethod
    def metrics(self) -> list[Metric]:
        """The scores by which models are compared: what the model is for, and then how good its estimates are."""

    @abstractmethod
    def chance_of_change(self, before: Floats, now: Floats, sizes: tuple[Floats, Floats], variance: Floats) -> Floats:
        """For each group, the p-value of the change in its figure between two samples of these effective sizes."""

    # Its words.

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def class_names(self) -> list[str]:
        return [label_text(label) for label in self.classes]

    @property
    @abstractmethod
    def words(self) -> TargetWords: ...

    @abstractmethod
    def figure_text(self, figure: float, overall: float | None = None) -> str:
        """A rate has one decimal. Given the `overall` figure of all rows, it has none unless that is rare."""

    @abstractmethod
    def decision_text(self, decision: float) -> str: ...

    def text(self, value: float, digits: int = 4) -> str:
        """A number in its unit."""
        return show_value(value, self.unit, digits)

    @property
    def question(self) -> str:
        """What a model of it predicts, within a sentence."""
        return self.title

    @property
    def card_heading(self) -> str:
        """What the cards' figures are, where they are amounts."""
        return f"Average {self.title}"

    @property
    def point_names(self) -> tuple[str, str]:
        """Where the figures are amounts: what a row is that lies below the figure of all rows, and above it."""
        return "Below average", "Above average"

    def node_text(self, tree: Tree, node: int, figure: str) -> str:
        """What stands on a node's card, given its figure."""
        return figure

    def node_notes(self, tree: Tree, node: int) -> list[str]:
        """Short phrases that follow a node's figure."""
        return []

    @property
    def is_in_points(self) -> bool:
        """Whether a value is shown in percentage points."""
        return False

    def error_text(self, value: float, digits: int = 4) -> str:
        """A difference between two numbers. That between two times of day is a duration."""
        return show_value(value, DURATION if self.unit == TIME_OF_DAY else self.unit, digits)

    # Its stored form, beyond the fields that all kinds have.

    def to_document(self) -> Json:
        return {}

    @classmethod
    @abstractmethod
    def from_document(cls, document: Json, **fields: Any) -> Self | None:
        """None if the document is of another kind. Raises `ValueError` if it is unsound."""


def outputs(targets: Sequence[Target]) -> list[slice]:
    """Each target's columns among a node's values."""
    ends = np.cumsum([target.width for target in targets]).tolist()
    return [slice(end - target.width, end) for target, end in zip(targets, ends, strict=True)]

"""What every kind of model must be able to do. The kinds are in `kinds/`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from treegui.base.arrays import Array, Floats, Integers, Mask
from treegui.base.progress import Progress
from treegui.model.deciding.nodes import UNSET, decisions_in_force, node_classes, with_choices_recoded
from treegui.model.inputs import ModelInputs
from treegui.model.routing import Columns, Rows
from treegui.model.stored.values import Json
from treegui.model.targets import Target, outputs
from treegui.model.tree import Split, Tree


@dataclass(frozen=True, eq=False)
class Results:
    """What a model says of some rows."""

    values: Floats  # Probabilities and numbers.
    decisions: list[Array]  # For each target, the place of a class or a number.
    leaves: Integers | None = None  # Only a single tree has these.
    totals: Floats | None = None  # Only a scorecard has these,
    bands: Integers | None = None  # and the node of each row's score band.
    amounts: Floats | None = None  # Of the payoffs' formulas, where each row is decided by its own.

    @property
    def groups(self) -> Integers | None:
        """Each row's leaf in the model's `banded` tree. A forest or boosting has none."""
        return self.bands if self.leaves is None else self.leaves


@dataclass(frozen=True)
class Explanation:
    """Why one case gets its prediction."""

    steps: list[str]
    conclusion: str
    nodes: list[int]  # The leaf that it reached, if the model is one tree.


@dataclass(frozen=True, eq=False)
class Predictor(ModelInputs, ABC):
    """A finished model: compact trees, with all that is needed to score raw rows."""

    # Whether a person can read it whole. It can then be drawn and edited, and its groups are stored with it.
    is_readable: ClassVar[bool] = True
    # What one of its splits would gain on pure noise, in rows' worth of variance. Only more counts as importance.
    gain_by_chance: ClassVar[float] = 0.0

    algorithm: str
    base: tuple[float, ...] = ()  # The scores that its trees add to, if they add up.
    weights: str | None = None  # The column that weighted the training rows,
    weights_as: str | None = None  # and what it was read as. Rows that test the model are weighted likewise.

    @cached_property
    def outputs(self) -> list[slice]:
        return outputs(self.targets)

    @cached_property
    def n_leaves(self) -> int:
        return sum(tree.n_leaves for tree in self.trees)

    @cached_property
    def n_splits(self) -> int:
        return sum(len(tree) - tree.n_leaves for tree in self.trees)

    # Predicting.

    @abstractmethod
    def values(self, columns: Columns, rows: Rows, progress: Progress | None = None) -> Floats:
        """Probabilities and numbers."""

    def decide(self, values: Floats, amounts: Floats | None = None) -> list[Array]:
        """For each target, what its rule makes of each row of values, and of any `row_amounts`."""
        return [
            target.decide(values[:, part], amounts) for target, part in zip(self.targets, self.outputs, strict=True)
        ]

    def results(self, columns: Columns, rows: Rows, progress: Progress | None = None) -> Results:
        values, amounts = self.values(columns, rows, progress), self.row_amounts(columns, rows)
        return Results(values, self.decide(values, amounts), amounts=amounts)

    def predictions(self, decisions: Sequence[Array]) -> list[pd.Series]:
        return [target.predictions(decided) for target, decided in zip(self.targets, decisions, strict=True)]

    def predict(self, columns: Columns, rows: int) -> list[pd.Series]:
        return self.predictions(self.results(columns, rows).decisions)

    @cached_property
    def node_decisions(self) -> list[Array]:
        """For each target, what every node decides, where the model `has_leaves`.

        Every prediction, export, card and score of a single tree comes from here.
        """
        decisions = self.decide(self.tree.value)
        if self.target.can_decide:  # The budget and the decisions that were set by hand are for the first target.
            decisions[0] = node_classes(self.tree, self.target)
        return decisions

    @cached_property
    def node_predictions(self) -> list[pd.Series]:
        return self.predictions(self.node_decisions)

    @cached_property
    def node_actions(self) -> list[str]:
        """What is done with the rows of every node, where the model `has_leaves`."""
        by_hand = decisions_in_force(self.tree)
        return self.target.node_actions(self.tree, np.where(by_hand == UNSET, self.node_decisions[0], by_hand))

    def row_actions(self, results: Results) -> tuple[Integers, list[str]]:
        """Each row's place in a list of actions, and that list."""
        if results.leaves is None:
            chances = results.values[:, self.target.outcome]
            return self.target.decision.overruled(results.decisions[0], chances), self.target.action_names
        return results.leaves, self.node_actions

    def with_target(self, target: Target) -> Self:
        """With another first target. Decisions that were set by hand keep their meaning among its actions."""
        recoded = self.with_readable_trees(lambda tree: with_choices_recoded(tree, self.target, target))
        return replace(recoded, targets=(target, *self.targets[1:]))

    # Reading and pruning.

    @cached_property
    def joined_tree(self) -> Tree:
        """The tree that pruning works on. A scorecard joins the trees of its lines into one."""
        return self.tree

    def with_tree(self, tree: Tree) -> Self:
        assert self.has_leaves
        return replace(self, trees=(tree,))

    def with_readable_trees(self, changed: Callable[[Tree], Tree]) -> Self:
        """With each tree changed, unless they are too many for anyone to read."""
        return replace(self, trees=tuple(map(changed, self.trees)))

    def split_at(self, node: int) -> Split | None:
        """The split that sorts all the rows that reach a node, if there is one. In a sum of trees there is none."""
        return None

    def shown(self, collapsed: Mask) -> Mask:
        """The nodes of the `joined_tree` that remain when these are collapsed."""
        return self.joined_tree.visible(collapsed)

    def can_be_pruned(self, has_training_rows: bool) -> bool:
        return False

    def pruned(self, collapsed: Mask) -> Self:
        """With just the nodes that are `shown`."""
        return self

    @cached_property
    def banded(self) -> "Predictor":
        """A single tree whose leaves are the model's groups, where it `is_readable`."""
        return self

    @property
    def group_decisions(self) -> Array | None:
        """For each node of `banded`, the first target's decision. None if the rows of one group may differ in it."""
        return None

    def member(self, index: int) -> "Predictor":
        """What is drawn of it: one of its trees, or the whole where it `is_readable`."""
        return self

    @property
    @abstractmethod
    def size_text(self) -> str: ...

    @abstractmethod
    def explain(self, case: Columns) -> Explanation:
        """For one encoded row."""

    # Its stored form, beyond the fields that all kinds have.

    @property
    def node_width(self) -> int:
        """How many values each node of its trees has."""
        return sum(target.width for target in self.targets)

    def upgraded(self, collapsed: Mask | None = None) -> Self:
        """In today's form, if it was stored in an older one. A project knows which nodes were `collapsed`."""
        return self

    def to_document(self) -> Json:
        return {"base": list(self.base)} if self.base else {}

    def with_document(self, document: Json) -> Self:
        """With what `to_document` stored, given the trees. Raises `ValueError` if that is unsound."""
        return self

"""What the rows of the open table are to the model: there are none, they are its own, or they are another table's,
with or without the outcome. In every state, `training` remembers the rows that the model was trained on.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from treegui.analysis.overlap import NEW, same_records
from treegui.base.arrays import Integers, Mask
from treegui.base.errors import TreeguiError
from treegui.learn.prepare.rows import Setup
from treegui.learn.problem import Problem
from treegui.model.targets import Target
from treegui.table.read import Table

_NO_OUTCOME = "This needs the outcome, which this table does not have. The Decide page can compare its shares."


def are_same_rows(first: Table, second: Table) -> bool:
    """Whether two tables are one, though some columns may have been added or read in other ways."""
    if first.frame is second.frame:
        return True
    if first.cells and second.cells and first.cells.lines is second.cells.lines:
        return True
    origins = [
        (table.source, table.stamp, table.found.sheet, table.found.scarce, len(table.frame))
        for table in (first, second)
    ]
    return first.stamp is not None and origins[0] == origins[1]


@dataclass(frozen=True, eq=False)
class Training:
    """The table that a model was trained on, and how many times each row trained it or was held out.

    That is 0 or 1, unless the weights are counts, so that one row stands for many.
    """

    table: Table
    times_trained: Integers
    times_held: Integers
    weights_as: str | None = None
    earlier: tuple["Training", ...] = ()  # Other rows that shaped splits which the model still has.

    @classmethod
    def of(cls, table: Table, setup: Setup) -> "Training":
        trained, held = (part.times_used for part in (setup.problem, setup.held))
        small = np.min_scalar_type(max(trained.max(), held.max()))
        return cls(table, trained.astype(small), held.astype(small), setup.weights_as)

    @property
    def with_earlier(self) -> tuple["Training", ...]:
        return (self, *self.earlier)

    def places_of(self, table: Table, answers: Collection[str]) -> Integers:
        """For each row of `table`, its place in the training table, or NEW."""
        if are_same_rows(self.table, table):
            return np.arange(len(table.frame))
        return same_records(self.table, table, answers)

    def times_unseen(self, table: Table, times: Integers, answers: Collection[str]) -> Integers:
        """`times` for each row of `table`, less all that trained the model. Only these may test it."""
        for training in self.with_earlier:
            places = training.places_of(table, answers)
            is_seen = (places != NEW) & (training.times_trained[places] > 0)
            times = np.where(is_seen, np.minimum(times, training.times_held[places]), times)
        return times

    def following(self, before: "Training | None", answers: Collection[str]) -> "Training":
        """For a model that keeps splits from `before`. It remembers those rows, unless they all trained it again."""

        def is_included(old: Training) -> bool:
            places = old.places_of(self.table, answers)[self.times_trained > 0]
            is_found: Mask = np.bincount(places[places != NEW], minlength=len(old.times_trained)) > 0
            return bool(is_found[old.times_trained > 0].all())

        earlier = [old for old in (before.with_earlier if before else ()) if not is_included(old)]
        return replace(self, earlier=tuple(replace(old, earlier=()) for old in earlier))


@dataclass(frozen=True, eq=False)
class Rows:
    """There are no rows for the model. The other two states are subclasses."""

    training: Training | None = None  # None for a model that came in a file of its own.
    setup: Setup | None = None  # The rows whose outcome is known.

    exist: ClassVar[bool] = False
    are_own: ClassVar[bool] = False
    are_other: ClassVar[bool] = False
    heading: ClassVar[str] = "Test rows"  # Over the figures that are shown beside those of training.
    adjective: ClassVar[str] = "Test"  # Before "rows" or "rate", in a heading.
    nouns: ClassVar[tuple[str, str]] = ("test row", "test rows")  # For the rows that test the model.

    @property
    def have_outcome(self) -> bool:
        return self.setup is not None

    @property
    def lack(self) -> str:
        """Why work that needs rows and their outcomes cannot be done. Empty if it can."""
        if not self.exist:
            return "This model has no table. Give it one on the Apply page."
        return "" if self.have_outcome else _NO_OUTCOME

    @property
    def problem(self) -> Problem:
        """The rows that explain the model: those that it was trained on, or failing that, all there are."""
        raise TreeguiError(self.lack)

    @property
    def counted(self) -> Problem:
        """The rows that cards and segments count. On another table, those with a blank outcome are among them."""
        return self.problem

    @property
    def tested(self) -> Problem | None:
        """The rows that test the model, if there are any. None of them trained it."""
        return self.setup.held if self.setup is not None and len(self.setup.held_out) else None

    @property
    def compared(self) -> Problem | None:
        """The rows whose rates are compared with those of training, group by group."""
        return self.tested

    def with_targets(self, targets: tuple[Target, ...]) -> "Rows":
        """The same classes, with another outcome or decision rule."""
        if self.setup is None:
            return self
        return replace(self, setup=replace(self.setup, whole=replace(self.setup.whole, targets=targets)))

    def bare(self) -> "Rows":
        """A copy with empty caches."""
        return self.with_targets(self.setup.whole.targets) if self.setup else self


@dataclass(frozen=True, eq=False, kw_only=True)
class OwnRows(Rows):
    """The model's figures rest on rows of the open table."""

    setup: Setup

    exist = are_own = True

    @property
    def problem(self) -> Problem:
        return self.setup.problem


@dataclass(frozen=True, eq=False, kw_only=True)
class OtherRows(Rows):
    """The model is as it was trained. The setup holds out all the rows but those that are known to have trained it.

    There is no setup while the table lacks the outcome.
    """

    everyone: Problem  # With the rows whose outcome is blank, or is no class that the model knows.

    exist = are_other = True
    heading, adjective = "This table", "New"
    nouns = ("row of this table", "rows of this table")

    @property
    def problem(self) -> Problem:
        return self.compared or self.everyone

    @property
    def counted(self) -> Problem:
        return self.everyone

    @property
    def compared(self) -> Problem | None:
        return self.setup.whole if self.setup else None

"""The column that a target stands for, and how its cells become the truth."""

from abc import ABC
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import pandas as pd

from treegui.base.arrays import Floats
from treegui.model.features import Feature
from treegui.table.categories import Label, label_text
from treegui.table.notation import ColumnStyle


@dataclass(frozen=True, eq=False)
class ColumnToPredict:
    """What a kind of target is shown of a column, to make a target of it."""

    name: str
    kind: str  # As `table/kinds.py` gives it.
    cells: pd.Series  # Of the rows that are used.
    numbers: Floats  # Those cells that are not blank, if the column holds numbers.
    n_rows: int  # How many rows the cells stand for.
    style: ColumnStyle
    is_merged: bool  # Whether the user merged some of its categories.
    task: str | None  # The kind that the user asked for, if any.


@dataclass(frozen=True)
class Reading(ABC):
    """A row's *truth* is one float: a number, or the place of a class. A node or a row has `width` *values*: each
    class's chance, or the number.
    """

    # Whether its values are amounts: they have a unit and a variance, and the mean of a few rows gives them away.
    has_amounts: ClassVar[bool]

    name: str
    classes: tuple[Label, ...] = ()
    outcome: int = 0  # The place of the class of interest among the values. For a number it is 0.
    notation: str | None = None
    focused: bool = False  # Whether the user chose the outcome.
    unit: str | None = None  # See `table/units.py`.
    label: str | None = None  # A readable name.
    spellings: Mapping[str, list[str]] = field(default_factory=dict, hash=False)  # Of classes that were merged.
    codes: tuple[float, ...] | None = ()  # The numbers that stand for a blank. See `Feature`.
    formula: Feature | None = field(default=None, compare=False)  # What makes its column, if no file has that.
    # The conditions on other columns that its truth is also made from. In a comparison, each is 1 in one side's rows.
    tests: tuple[Feature, ...] = field(default=(), compare=False)

    @property
    def as_feature(self) -> Feature:
        """How its column is read."""
        kind: Literal["category", "number"] = "category" if self.classes else "number"
        shared = {name: getattr(self, name) for name in ("notation", "unit", "label", "spellings", "codes")}
        return Feature(self.name, kind, levels=self.classes, **shared)

    def encode(self, frame: pd.DataFrame) -> Floats:
        """Each row's truth, which is NaN where it is not known. The frame must have any formula's column."""
        return self.as_feature.encode(frame)

    @property
    def sources(self) -> list[Feature]:
        """The table's columns that its truth comes from."""
        own = self.formula.sources if self.formula else [self.as_feature]
        return own + [source for test in self.tests[:1] for source in test.sources]  # All test the same column.

    @property
    def comparison(self) -> dict[str, Any]:
        """The options that would make this same comparison, if it is one."""
        return {}

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def width(self) -> int:
        return len(self.classes) or 1

    @property
    def class_names(self) -> list[str]:
        return [label_text(label) for label in self.classes]

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2

    @property
    def can_decide(self) -> bool:
        """Whether there is a choice of classes, for payoffs, a budget, a cut-off or the user to make."""
        return len(self.classes) > 1

    @property
    def has_outcome(self) -> bool:
        """Whether one class is singled out: by the user, or by being one of two."""
        return self.is_binary or (self.can_decide and self.focused)

    @property
    def has_one_figure(self) -> bool:
        """If not, as among several classes with none singled out, each node shows the rate of its own prediction."""
        return self.has_outcome or not self.can_decide

    @property
    def outcome_places(self) -> list[int]:
        """The classes whose chance is given beside a prediction: the outcome, or none for a number."""
        return [self.outcome] if self.classes else []

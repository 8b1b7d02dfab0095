"""What a model predicts, and how its figures become a class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from treegui.base.arrays import Array, Floats
from treegui.model.decision_rule import DecisionRule
from treegui.model.features import Feature
from treegui.model.kernels import UNSEEN
from treegui.table.categories import Label, label_text
from treegui.table.units import DURATION, TIME_OF_DAY, show_value


@dataclass(frozen=True)
class Target:
    """A number, or one of `classes`.

    `outcome` is the class of interest, and `focused` says that the user chose it.
    """

    name: str
    classes: tuple[Label, ...] = ()
    outcome: int = 0
    decision: DecisionRule = field(default_factory=DecisionRule)
    notation: str | None = None
    focused: bool = False
    unit: str | None = None  # A number's. See `table/units.py`.
    label: str | None = None  # A readable name.
    spellings: Mapping[str, list[str]] = field(default_factory=dict, hash=False)  # Of classes that were merged.
    codes: tuple[float, ...] | None = ()  # The numbers that stand for a blank. See `Feature`.
    formula: Feature | None = field(default=None, compare=False)  # What makes its column, if no file has that.

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def sources(self) -> list[Feature]:
        """The table's columns that its true values come from."""
        return self.formula.sources if self.formula else [self.as_feature]

    def text(self, value: float, digits: int = 4) -> str:
        """A predicted or observed number, in its unit."""
        return show_value(value, self.unit, digits)

    def error_text(self, value: float, digits: int = 4) -> str:
        """A difference between two of its values. That between two times of day is a duration."""
        return show_value(value, DURATION if self.unit == TIME_OF_DAY else self.unit, digits)

    @property
    def width(self) -> int:
        return len(self.classes) or 1

    @property
    def class_names(self) -> list[str]:
        return [label_text(label) for label in self.classes]

    @property
    def as_feature(self) -> Feature:
        return Feature(
            self.name,
            "category" if self.classes else "number",
            self.notation,
            self.classes,
            spellings=self.spellings,
            unit=self.unit,
            label=self.label,
            codes=self.codes,
        )

    def encode(self, frame: pd.DataFrame) -> Floats:
        """The true values, given any formula's column. A class that the model does not know is blank."""
        values = self.as_feature.encode(frame)
        return np.where(values == UNSEEN, np.nan, values) if self.classes else values

    def with_decision(self, **changes: Any) -> "Target":
        return replace(self, decision=replace(self.decision, **changes))

    def decide(self, values: Floats) -> Array:
        """For each row of this target's values, the place of a class or a number.

        What a single tree decides is in `Predictor.node_decisions`.
        """
        return self.decision.decide(values, self.outcome) if self.classes else values[:, 0]

    def predictions(self, decisions: Array) -> pd.Series:
        """With the classes' own labels in place of their places."""
        if not self.classes:
            return pd.Series(decisions, name=self.name)
        mixed = len({type(label) for label in self.classes}) > 1
        labels = pd.Series(self.classes, dtype=object if mixed else None, name=self.name)
        return labels.take(decisions).reset_index(drop=True)


def outputs(targets: Sequence[Target]) -> list[slice]:
    """Each target's columns in a node's figures."""
    ends = np.cumsum([target.width for target in targets]).tolist()
    return [slice(end - target.width, end) for target, end in zip(targets, ends, strict=True)]

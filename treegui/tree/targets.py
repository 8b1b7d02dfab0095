"""What a model predicts, and how its figures become a class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegui.base.arrays import Floats, Integers
from treegui.table.categories import Label, label_text
from treegui.tree.features import Feature
from treegui.tree.kernels import UNSEEN


@dataclass(frozen=True)
class Target:
    """A number, or one of `classes`.

    The class predicted is the likeliest once scaled by `class_weights`. With a `cutoff`, it is the `outcome` of
    interest whenever that is at least so likely, and otherwise the best of the rest.
    `focused` says that the user chose the outcome.
    """

    name: str
    classes: tuple[Label, ...] = ()
    class_weights: tuple[float, ...] = ()
    outcome: int = 0
    cutoff: float | None = None
    notation: str | None = None
    focused: bool = False

    @property
    def width(self) -> int:
        return len(self.classes) or 1

    @property
    def class_names(self) -> list[str]:
        return [label_text(label) for label in self.classes]

    @property
    def as_feature(self) -> Feature:
        return Feature(self.name, "category" if self.classes else "number", self.notation, self.classes)

    def encode(self, frame: pd.DataFrame) -> Floats:
        """The true values. A class that the model does not know is blank."""
        values = self.as_feature.encode(frame)
        return np.where(values == UNSEEN, np.nan, values) if self.classes else values

    def decide(self, probabilities: Floats) -> Integers:
        scores = probabilities * (self.class_weights or 1.0)
        if self.cutoff is not None and len(self.classes) > 1:
            scores[:, self.outcome] = np.where(probabilities[:, self.outcome] >= self.cutoff, np.inf, -1)
        return np.asarray(scores.argmax(axis=1))

    def predictions(self, values: Floats) -> pd.Series:
        """A class or a number for each row of this target's values."""
        if not self.classes:
            return pd.Series(values[:, 0], name=self.name)
        mixed = len({type(label) for label in self.classes}) > 1
        labels = pd.Series(self.classes, dtype=object if mixed else None, name=self.name)
        return labels.take(self.decide(values)).reset_index(drop=True)


def outputs(targets: Sequence[Target]) -> list[slice]:
    """Each target's columns in a node's figures."""
    ends = np.cumsum([target.width for target in targets]).tolist()
    return [slice(end - target.width, end) for target, end in zip(targets, ends, strict=True)]

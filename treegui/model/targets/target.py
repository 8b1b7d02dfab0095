"""The kinds of target: how one is declared, chosen for a column, and stored."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from treegui.base.arrays import Floats
from treegui.model.stored.values import Json, require
from treegui.model.targets.interface.column import ColumnToPredict
from treegui.model.targets.interface.deciding import Deciding, Testing
from treegui.model.targets.interface.learning import Learning
from treegui.model.targets.interface.words import Describing
from treegui.model.tree import Tree

# Defining a kind adds it to these. The keys are its `task`.
KINDS: dict[str, type["Target"]] = {}
TASK_LABELS: dict[str, str] = {}  # The choices of the option `task`.


@dataclass(frozen=True)
class Target(Deciding, Learning, Testing, Describing):
    """What a model predicts. To add a kind, see `__init__.py`."""

    task: ClassVar[str]  # The kind's name, in the option `task` and in a stored model.
    task_label: ClassVar[str]  # Its name in the window. A kind that has none cannot be asked for.

    def __init_subclass__(cls) -> None:
        if "task" in vars(cls):
            KINDS[cls.task] = cls
        if "task_label" in vars(cls):
            TASK_LABELS[cls.task] = cls.task_label

    @classmethod
    def suits(cls, column: ColumnToPredict) -> bool:
        """Whether it takes the column without being asked for. Of several that would, the first defined does."""
        return False

    @classmethod
    @abstractmethod
    def from_column(cls, column: ColumnToPredict) -> Self:
        """Raises `TreeguiError` if it cannot predict this column."""

    def to_document(self) -> Json:
        """What it stores beyond the fields that all kinds have. A new kind puts that under the key "details"."""
        return {}

    @classmethod
    @abstractmethod
    def from_document(cls, document: Json, **fields: Any) -> Self:
        """Given the `fields` that all kinds have. Raises `ValueError` if the document is unsound."""

    def is_sound_in(self, tree: Tree) -> bool:
        """Whether a tree that was read from a file has the further figures that it needs."""
        return True

    @property
    def measured(self) -> "Target":
        """What each row itself shows. For a comparison, that is the column whose figures are compared."""
        return self

    def measured_truth(self, truth: Floats) -> Floats:
        return truth

    def private_amounts(self, truth: Floats) -> list[Floats]:
        """The amounts, if it has any, that the mean of a few rows would give away."""
        return [self.measured_truth(truth)] if self.measured.has_amounts else []


def target_document(target: Target) -> Json:
    """What its kind stores. That names the kind too, unless its other entries show it."""
    document = target.to_document()
    return document if _implied_task(document) == target.task else {"task": target.task, **document}


def read_target(document: Json, **fields: Any) -> Target:
    task = document.get("task", _implied_task(document))
    require(task in KINDS, f"{task!r} is no kind of target")
    return KINDS[task].from_document(document, **fields)


def _implied_task(document: Json) -> str:
    """The format began with these three kinds, and did not name them."""
    return "comparison" if "comparison" in document else "classification" if document.get("classes") else "regression"


def outputs(targets: Sequence[Target]) -> list[slice]:
    """Each target's columns among a node's values."""
    ends = np.cumsum([target.width for target in targets]).tolist()
    return [slice(end - target.width, end) for target, end in zip(targets, ends, strict=True)]

"""The kinds of target. A new kind is a subclass of `Target` in a file of its own, and an entry in `TARGET_KINDS`."""

from treegui.model.targets.classes import ClassTarget
from treegui.model.targets.difference import COMPARISONS, DifferenceTarget, Experiment, Periods
from treegui.model.targets.number import NumberTarget
from treegui.model.targets.target import Target, outputs

__all__ = [
    "COMPARISONS",
    "TARGET_KINDS",
    "ClassTarget",
    "DifferenceTarget",
    "Experiment",
    "NumberTarget",
    "Periods",
    "Target",
    "outputs",
]

# A stored target is of the first kind that recognises it.
TARGET_KINDS: tuple[type[Target], ...] = (DifferenceTarget, ClassTarget, NumberTarget)

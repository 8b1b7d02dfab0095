"""The kinds of target. A new kind is a subclass of `Target` in a file of its own, and an entry in `TARGET_KINDS`."""

from treegui.model.targets.classes import ClassTarget
from treegui.model.targets.number import NumberTarget
from treegui.model.targets.target import Target, outputs

__all__ = ["TARGET_KINDS", "ClassTarget", "NumberTarget", "Target", "outputs"]

# A stored target is of the first kind that recognises it.
TARGET_KINDS: tuple[type[Target], ...] = (ClassTarget, NumberTarget)

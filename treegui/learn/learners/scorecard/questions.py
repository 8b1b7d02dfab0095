"""A scorecard as the search holds it: questions about bins, each of which hangs on an answer to another, or on none."""

from dataclasses import dataclass

from treegui.base.arrays import Array, Floats, Integers, Mask
from treegui.model.targets.losses import Loss


@dataclass(frozen=True, eq=False)
class Question:
    parent: "Question | None"  # None at the top of a tree.
    side: bool  # Which of its parent's answers leads to it.
    column: int
    goes_right: Mask  # For each bin. It changes in place, as the threshold is moved.

    @property
    def depth(self) -> int:
        return 0 if self.parent is None else self.parent.depth + 1

    @property
    def top(self) -> "Question":
        return self if self.parent is None else self.parent.top

    @property
    def place(self) -> "Branch":
        return self.parent, self.side


Branch = tuple[Question | None, bool]  # A question and one of its answers.
TOP: Branch = (None, False)  # Where a new tree begins.


@dataclass(frozen=True, eq=False)
class Rows:
    """What is learnt from."""

    bins: Array  # A row for each row, and a column for each feature.
    answers: Floats
    weights: Floats
    sizes: Floats  # How many real rows each stands for: none, if it is made.
    given: Floats  # Terms that every model has, a row for each: a constant, and the branches of the user's own trees.
    loss: Loss
    is_nominal: Mask  # For each feature, whether its bins are in no order,
    directions: Integers  # and the way that it must move the score, or 0.

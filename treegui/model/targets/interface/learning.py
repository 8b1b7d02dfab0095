"""What the learners ask of a target."""

from abc import abstractmethod
from typing import ClassVar

from treegui.base.arrays import Array, Floats, Integers
from treegui.metrics.sample import Sample
from treegui.model.targets.interface.column import Reading
from treegui.model.targets.losses import Loss
from treegui.model.tree import Tree


class Learning(Reading):
    """The *figure* of some rows is the one value that sums them up: the rate of the outcome, or the mean."""

    usual_criterion: ClassVar[str]  # What splits are compared by, as the option `criterion` spells it.

    # For each row.

    @abstractmethod
    def answers(self, truth: Floats, weights: Floats | None = None) -> Array:
        """The values that a perfect model would give."""

    def row_figures(self, truth: Floats) -> Array:
        """The numbers whose mean over a group is the group's figure."""
        return self.answers(truth)[:, self.outcome]

    @abstractmethod
    def class_places(self, truth: Floats) -> Integers:
        """The place of the value that the row counts toward."""

    # What standardises its answers, so that they are comparable with another target's.

    def centre(self, truth: Floats) -> float:
        return 0.0

    def spread(self, truth: Floats) -> float:
        return 1.0

    def spread_in(self, tree: Tree, output: int) -> float:
        """The same, from the figures of a tree's root. `output` is the place of its first value among them."""
        return 1.0

    # For each node.

    @abstractmethod
    def node_statistics(
        self, tree: Tree, leaves: Integers, truth: Floats, weights: Floats | None, node_weights: Floats
    ) -> tuple[Floats, Floats]:
        """The mean and the variance of the answers, for rows that fall in `leaves`."""

    def node_sides(self, tree: Tree, leaves: Integers, truth: Floats, sample: Sample) -> Floats | None:
        """A tree's `sides`, for those rows."""
        return None

    @abstractmethod
    def figure_variance(self, tree: Tree) -> Floats:
        """The variance of `row_figures`, where this is the tree's first target."""

    def split_gains(self, tree: Tree, of_means: Floats) -> Floats:
        """What each split gains, given what it gains by the nodes' means alone."""
        return of_means

    def reweighted(self, values: Floats, root: Floats) -> Floats:
        """Values that were found with the classes in other proportions, moved so that the first row is `root`."""
        return values

    # For boosting and scorecards, which add up scores.

    @property
    def n_scores(self) -> int:
        """How many sums they keep for a row. Two classes need only one."""
        return self.width if self.width > 2 else 1

    @abstractmethod
    def loss(self, answers: Floats, is_alone: bool) -> Loss:
        """`is_alone` says that the model has no other target."""

    def from_points(self, totals: Floats) -> Floats:
        """A scorecard's totals as values."""
        return totals

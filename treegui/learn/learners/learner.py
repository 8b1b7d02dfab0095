"""What every learner is given, and what each declares about itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from treegui.base.progress import Progress
from treegui.base.threads import all_cores
from treegui.learn.fit import Fit, given_level
from treegui.learn.options import Options
from treegui.learn.problem import Problem
from treegui.learn.significance import AdjustedTest
from treegui.model.tree import Split, Tree

SINGLE_TREE_OPTIONS = frozenset({"prune", "strength", "round_thresholds", "budget", "first_splits"})
GAIN_OPTIONS = frozenset({"criterion", "min_gain"})


@dataclass(frozen=True, eq=False)
class Task:
    problem: Problem
    options: Options
    progress: Progress
    kept: Tree | None = None  # Splits that a single tree must begin with.
    wants_curve: bool = False  # Whether the user is to see how each size of a single tree does in validation.
    root: Problem | None = None  # All the tree's training rows, where `problem` has only those of one node.

    @property
    def validate(self) -> bool:
        """For a learner that takes the size that does best in cross-validation."""
        return self.wants_curve or given_level(self.options) is None

    @property
    def threads(self) -> int:
        return self.options.threads or all_cores()


@dataclass(frozen=True, eq=False)
class Learner:
    name: str  # As the option `algorithm` spells it.
    label: str
    fit: Callable[[Task], Fit]
    # Each column's best split of the task's rows, for the user to choose among. Only a single tree has them.
    candidates: Callable[[Task], list[Split]] | None = None
    # For a learner that chooses splits by a test, that test of a split. It is None for one that the learner could not
    # have made. Such a learner gives its candidates best first; those of others are ranked by gain.
    own_test: Callable[[Task, Split], AdjustedTest | None] | None = None
    own_min_leaf: Callable[[Problem, Options], int] | None = None  # Where its smallest leaf depends on the rows.
    own_options: frozenset[str] = frozenset()  # Which it takes, of the options that not every learner does.
    defaults: Mapping[str, Any] = field(default_factory=dict)  # Read through `Options.in_effect`.
    predicts_numbers: bool = True
    predicts_several: bool = True
    looks_ahead: bool = False  # Whether it may pass over the split that gains most at once.
    shrinks: bool = False  # Whether a node predicts what is expected of new rows, and not what its own rows show.
    is_rival: bool = False  # Whether "What does simplicity cost?" trains it,
    is_slow: bool = False  # and then only once the others are done.

    @property
    def is_single_tree(self) -> bool:
        return self.candidates is not None

    def min_leaf(self, problem: Problem, options: Options) -> int:
        """The fewest rows that it would leave in a leaf, given all of a tree's training rows."""
        if self.own_min_leaf:
            return self.own_min_leaf(problem, options)
        return int(options.in_effect("min_leaf") or 1)

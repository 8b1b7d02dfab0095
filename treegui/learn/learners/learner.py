"""What every learner is given, and what its code provides."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name

from treegui.base.arrays import Floats, Integers
from treegui.base.progress import Progress
from treegui.base.threads import all_cores
from treegui.learn.engine.grower import UNLIMITED, Rules
from treegui.learn.expected import with_expected_values
from treegui.learn.fit import Fit, given_level
from treegui.learn.learners.catalogue import ALL_LEARNERS, Learner
from treegui.learn.option_specs import Affects
from treegui.learn.options import Options, affecting
from treegui.learn.problem import Problem
from treegui.learn.significance import AdjustedTest
from treegui.model.predictor import Predictor
from treegui.model.routing import route
from treegui.model.tree import Split, Tree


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


def _stated_min_leaf(problem: Problem, options: Options) -> int:
    return int(options.in_effect("min_leaf") or 1)


@dataclass(frozen=True, eq=False)
class Implementation:
    """A learner's code. What it takes and can do is declared in `catalogue.py`."""

    fit: Callable[[Task], Fit]
    # Each column's best split of the task's rows, for the user to choose among. A forest or boosting has none.
    candidates: Callable[[Task], list[Split]] | None = None
    # The fewest rows that it would leave in a leaf, given all of a tree's training rows.
    min_leaf: Callable[[Problem, Options], int] = _stated_min_leaf
    # For a learner that chooses splits by a test, that test of a split. It is None for one that the learner could not
    # have made. Such a learner gives its candidates best first; those of others are ranked by gain.
    test: Callable[[Task, Split], AdjustedTest | None] | None = None
    # By option, the values that it chose for itself in training this model on these rows.
    chosen: Callable[[Problem, Options, Predictor], dict[str, object]] | None = None
    # For a learner that `shrinks`: a tree that was just measured, with its predictions, given the rows' leaves.
    expected: Callable[[Tree, Problem, Integers], Tree] = with_expected_values
    # For a model that knows its training rows too well: some of them, and what it would say of them were they new.
    as_if_new: Callable[[Problem, Options, Predictor], tuple[Problem, Floats]] | None = None


def limits_of(rules: Rules) -> dict[str, object]:
    """By option. None is no limit."""
    limits = {name: getattr(rules, name) for name in affecting(Affects.GROWTH)}
    return {name: None if limit == UNLIMITED else limit for name, limit in limits.items()}


def implementation_of(options: Options) -> Implementation:
    return code_of(options.learner)


def code_of(learner: Learner) -> Implementation:
    found: Implementation = resolve_name(f"treegui.learn.learners.{learner.implementation}")
    return found


def with_predictions(tree: Tree, problem: Problem, algorithm: str) -> Tree:
    """A single tree that was just measured on the problem's rows, with the values that its method predicts."""
    if algorithm not in ALL_LEARNERS or not ALL_LEARNERS[algorithm].shrinks:
        return tree
    return code_of(ALL_LEARNERS[algorithm]).expected(tree, problem, route(tree, problem.columns, problem.rows).leaves)

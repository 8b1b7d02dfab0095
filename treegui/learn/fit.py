"""What a learner returns, and the rules and validation that learners share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from treegui.base.arrays import Array, Floats, Integers, Mask
from treegui.base.progress import Progress
from treegui.learn import pruning
from treegui.learn.engine.grower import Grower, Response, Rules
from treegui.learn.figures import gains, tally
from treegui.learn.option_specs import Affects
from treegui.learn.options import Options, affecting
from treegui.learn.problem import Fold, Problem
from treegui.learn.rounding import Rounding, rounded
from treegui.model.kinds import SingleTree
from treegui.model.predictor import Predictor
from treegui.model.routing import route
from treegui.model.tree import Mark, Tree

FEWEST_ROWS_TO_VALIDATE = 10  # Two for each of five folds.
_MANY_ROWS = 8000  # Above this, three folds judge a size as well as five.
USUAL_CONFIDENCE = 0.25  # The default of C4.5.
_USUAL_CONTRIBUTION = 0.1  # Of impurity. A higher value keeps only the top splits, and a lower one keeps noise.
# A size is judged at no less than a third of the strength that ends it. One that begins near a strength of 0 would
# otherwise be judged by the folds' unpruned trees.
_WIDEST_STEP = 3
_ROUNDING = 1e-9  # Errors that differ by this share are equal, and the smaller tree is taken.


@dataclass(frozen=True)
class Curve:
    """Squared error at each step of pruning, as a share of what one leaf makes on the training rows."""

    levels: Floats
    leaves: Integers
    training: Floats
    validated: Floats
    best: int


@dataclass(frozen=True, eq=False)
class Fit:
    """A model as grown, and the level to prune it at."""

    grown: Predictor
    level: float = pruning.UNPRUNED
    curve: Curve | None = None
    rounding: Rounding | None = None
    is_grown_for_payoffs: bool = False  # For its present payoffs and budget.

    def with_tree(self, tree: Tree, **changes: Any) -> "Fit":
        """With another single tree, and any other `changes` to the model."""
        return replace(self, grown=replace(self.grown.with_tree(tree), **changes))

    def with_round_thresholds(self, problem: Problem, min_leaf: float, fixed: Mark, progress: Progress) -> "Fit":
        """Splits with a `fixed` mark stay as they are."""
        tree = self.grown.tree
        collapsed = pruning.collapsed_at(tree, self.level)
        tree, rounding = rounded(tree, problem, collapsed, tree.marked(fixed), min_leaf, progress)
        return replace(self.with_tree(tree), rounding=rounding)

    def with_collapsed_noted(self, tree: Tree) -> Tree:
        """One of its grown trees, with a strength of 0 where the level collapses it and 1 elsewhere."""
        return tree.having(strength=tree["strength"] > self.level)

    def with_undersized_marked(self, min_leaf: int) -> "Fit":
        """On the branches of hand-made splits that have fewer rows than this, and on no others."""
        tree = self.grown.tree
        is_undersized = tree.marked(Mark.EDITED)[tree.parent] & (tree["rows"] > 0) & (tree["rows"] < min_leaf)
        is_undersized[0] = False
        others = tree["marks"] & ~np.uint8(Mark.UNDERSIZED)
        return self.with_tree(tree.having(marks=np.where(is_undersized, others | np.uint8(Mark.UNDERSIZED), others)))

    @cached_property
    def collapsed(self) -> Mask:
        """For each node of the grown model's `joined_tree`."""
        return pruning.collapsed_at(self.grown.joined_tree, self.level)

    @cached_property
    def is_shown(self) -> Mask:
        return self.grown.shown(self.collapsed)

    def pruned(self) -> Predictor:
        return self.grown.pruned(self.collapsed)


def rules_for(problem: Problem, options: Options, usual: Rules) -> Rules:
    """The learner's `usual` rules, with the user's in their place where given."""
    return replace(
        usual,
        **{name: value for name in affecting(Affects.GROWTH) if (value := options.in_effect(name)) is not None},
        entropy=options.by_entropy,
        by_ratio=options.in_effect("criterion") == "gain-ratio",
        tolerance=problem.tolerance,
        n_targets=len(problem.targets),
        seed=options.seed,
    )


def folds_for(problem: Problem, options: Options, many_rows: int = _MANY_ROWS) -> list[Fold]:
    if problem.n_rows < FEWEST_ROWS_TO_VALIDATE:
        return []
    return problem.folds(3 if problem.n_rows > many_rows else 5, options.seed)


def grow_around(
    kept: Tree | None, grower: Grower, response: Response, rules: Rules, threads: int, last: bool = False
) -> tuple[Tree, Integers]:
    """A tree that begins with the `kept` splits, and the leaf of each presorted row that has weight."""
    n_rows = grower.words.shape[1]
    if kept is None:
        grown = grower.grow(response, rules, threads, last)
        return grown.tree, grown.leaf_of_each(n_rows)
    rows = n_rows if grower.rows is None else grower.rows
    starts = route(kept, grower.columns, rows).leaves
    branches = {}
    for leaf in kept.leaves.tolist():
        reaching = response.portion(starts == leaf)
        if reaching.weights is not None and reaching.weights.any() and not kept.marked(Mark.COLLAPSED)[leaf]:
            below = replace(rules, max_depth=max(rules.max_depth - int(kept.depth[leaf]), 0))
            branches[leaf] = grower.grow(reaching, below, threads).tree
    tree = kept.grafted(branches)
    return tree, route(tree, grower.columns, rows).leaves


def with_strengths(
    tree: Tree, problem: Problem, leaves: Integers, options: Options, split_gains: Floats | None = None
) -> Tree:
    """Give each node its strength by the chosen pruning method. `split_gains` replaces the rows' own gains."""
    weight, mean = tree["weight"], tree.mean
    if problem.learning_weights is not None:
        learnt = tally(tree, problem, leaves, problem.learning_weights)
        weight, mean = learnt.weight, learnt.mean
    if split_gains is None or options.pruning == "contribution" or options.strength is not None:
        split_gains = gains(tree, weight, mean * problem.scale, options.by_entropy)
    if options.pruning == "contribution":
        return tree.having(strength=pruning.contribution(tree, split_gains))
    if options.pruning != "error-based":
        return tree.having(strength=pruning.cost_complexity(tree, split_gains))
    errors = np.column_stack([weight * (1 - mean[:, part].max(axis=1)) for part in problem.outputs])
    collapsed = pruning.error_based(tree, weight, errors, options.strength or USUAL_CONFIDENCE)
    return tree.having(strength=pruning.passing_through(tree, split_gains, collapsed))


def given_level(options: Options) -> float | None:
    """The level that the options fix, or None where validation must choose it."""
    if options.pruning == "contribution":
        return float(np.nextafter(_USUAL_CONTRIBUTION if options.strength is None else options.strength, -1))
    return {"none": pruning.UNPRUNED, "error-based": 0.0}.get(options.pruning, options.strength)


def node_errors(tree: Tree, problem: Problem, shares: Array) -> Floats:
    """Each node's squared error as a leaf, on these shares of the problem's rows."""
    places = np.flatnonzero(shares)
    places = places[np.argsort(problem.rows[places])]  # In the table's order, its memory is read straight through.
    tested, weights = problem.part(places), problem.learning_weights
    leaves = route(tree, problem.columns, tested.rows).leaves
    value = tree.value.copy()
    for target, part in zip(problem.targets, problem.outputs, strict=True):
        if target.decision.class_weights:  # Judged as the balanced rows that it is meant for.
            value[:, part] *= target.decision.class_weights
            value[:, part] /= value[:, part].sum(axis=1, keepdims=True)
    return tally(tree, tested, leaves, None if weights is None else (weights * shares)[places]).error(
        value, problem.scale
    )


def curve_of(tree: Tree, problem: Problem, folds: Sequence[tuple[Tree, Floats]]) -> Curve:
    """`folds` has each fold's tree with its nodes' errors on the rows that it did not see."""
    levels, leaves = pruning.steps(tree)
    # Each size is judged at the geometric mean of the strengths that begin and end it.
    typical = np.append(np.sqrt(np.maximum(levels[:-1], 0)) * np.sqrt(np.maximum(levels[1:], 0)), np.inf)
    typical[:-1] = np.maximum(typical[:-1], levels[1:] / _WIDEST_STEP)
    typical = np.where(levels > 0, typical, np.where(leaves == leaves[-1], np.inf, levels))
    validated = np.sum([pruning.errors_along(*fold, typical) for fold in folds], axis=0)
    errors = node_errors(tree, problem, np.ones(len(problem.rows), bool))
    best = int(np.flatnonzero(validated <= validated.min() + _ROUNDING * abs(validated[-1]))[-1])
    whole = errors[0] or 1.0
    return Curve(levels, leaves, pruning.errors_along(tree, errors, levels) / whole, validated / whole, best)


def finished(tree: Tree, problem: Problem, options: Options, curve: Curve | None) -> Fit:
    level = given_level(options)
    if level is None:
        level = float(curve.levels[curve.best]) if curve else pruning.UNPRUNED
    return at_level(tree, problem, options, level, curve)


def at_level(tree: Tree, problem: Problem, options: Options, level: float, curve: Curve | None) -> Fit:
    tree = tree.having(strength=pruning.one_by_one(tree, level))
    return Fit(SingleTree(problem.features, problem.targets, (tree,), options.algorithm), level, curve)

"""Changing a tree by hand. Nodes are those of the model as shown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from treegui.analysis.analysis import Analysis, Optimism
from treegui.analysis.editing import bands
from treegui.analysis.editing.candidates import NodeRows
from treegui.analysis.editing.editor import Branches, editor_of, exposing_splits, fewest_private_rows
from treegui.analysis.editing.hand_work import fit_of_splits, is_hand_built
from treegui.analysis.editing.obstacles import NO_ROWS, next_split, why_no_candidates, why_not_regrown
from treegui.base.arrays import Mask
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.learn import pruning
from treegui.learn.figures import constrained, remeasured, tree_gains
from treegui.learn.learners.learner import with_predictions
from treegui.learn.learners.registry import learn
from treegui.learn.options import Options
from treegui.learn.prepare import outcome as prepared_outcome
from treegui.model.deciding.nodes import with_decisions_of
from treegui.model.targets import Target
from treegui.model.tree import Mark, Split, Tree

NodeEdit = Callable[[Analysis, int, Progress], Analysis]


def collapsed(analysis: Analysis, node: int) -> Analysis:
    return marked_optimistic(_marked(analysis, node, Mark.COLLAPSED, Mark.EXPANDED))


def expanded(analysis: Analysis, node: int) -> Analysis:
    opened = _marked(analysis, node, Mark(0), Mark.COLLAPSED)
    still_closed = pruning.collapsed_at(opened.grown, opened.trained.level)[analysis.shown[node]]
    return marked_optimistic(_marked(analysis, node, Mark.EXPANDED, Mark.COLLAPSED) if still_closed else opened)


def toggled(analysis: Analysis, node: int) -> Analysis:
    return expanded(analysis, node) if analysis.folded[node] else collapsed(analysis, node)


def at_level(analysis: Analysis, level: float) -> Analysis:
    fit = replace(analysis.trained, level=float(level))
    return marked_optimistic(editor_of(analysis).brought_up_to_date(replace(analysis, fit=fit)))


def size_steps(analysis: Analysis) -> tuple[int, int]:
    """The slider's step that the model is at, counting from the smallest, and its last step."""
    if not analysis.can_be_pruned:
        return 0, 0
    levels, _ = editor_of(analysis).with_single_steps(analysis).sizes
    return int(np.count_nonzero(levels > analysis.trained.level)), len(levels) - 1


def at_step(analysis: Analysis, step: int) -> Analysis:
    analysis = editor_of(analysis).with_single_steps(analysis)
    return at_level(analysis, float(analysis.sizes[0].take(step, mode="clip")))


def with_leaves(analysis: Analysis, leaves: int) -> Analysis:
    """At the step of the slider that comes nearest to so many leaves."""
    levels, sizes = analysis.sizes
    return at_level(analysis, levels[np.abs(sizes - leaves).argmin()])


def with_round_thresholds(analysis: Analysis, progress: Progress) -> Analysis:
    """All but the locked ones. Retraining will round too."""
    _require_training_rows(analysis)
    fit = analysis.trained.with_round_thresholds(analysis.problem, analysis.min_leaf, Mark.LOCKED, progress)
    fit = fit.with_tree(with_predictions(fit.grown.tree, analysis.problem, analysis.options.learner.name))
    return replace(analysis, fit=fit, options=replace(analysis.options, round_thresholds=True))


def locked(analysis: Analysis, node: int, lock: bool) -> Analysis:
    return _marked(analysis, node, Mark.LOCKED, Mark(0)) if lock else _marked(analysis, node, Mark(0), Mark.LOCKED)


def named(analysis: Analysis, node: int, name: str) -> Analysis:
    names = {**analysis.grown.names, int(analysis.shown[node]): name.strip()}
    return _with_tree(analysis, replace(analysis.grown, names={key: text for key, text in names.items() if text}))


def with_outcome(analysis: Analysis, chosen: int | None) -> Analysis:
    """With None, no class is singled out.

    A cut-off, a budget or a range was for the old outcome, so it is removed. Directions keep their meaning.
    """
    target, options = analysis.model.target, analysis.options
    outcome, name = (target.outcome, None) if chosen is None else (chosen, target.class_names[chosen])
    if chosen is None and (setup := analysis.rows.setup):  # The groups are ranked as if none had ever been chosen.
        outcome = prepared_outcome.with_outcome(target, setup.whole.truth[0], None, Options()).outcome
    flipped = options.monotonic and outcome != target.outcome
    monotonic = {name: -way for name, way in (options.monotonic or {}).items()} if flipped else options.monotonic
    options = replace(options, outcome=name, cutoff=None, budget=None, monotonic=monotonic)
    options = replace(options, action_ranges=())
    target = replace(target, outcome=outcome, focused=chosen is not None).with_rule(options.given())
    return editor_of(analysis).brought_up_to_date(with_target(analysis, options, target))


def root_alone(analysis: Analysis) -> Analysis:
    """A tree of one leaf, which from now on grows only where the user asks."""
    _require_training_rows(analysis)
    root = Tree.of([None]).having(marks=Mark.HAND_BUILT)
    fit = fit_of_splits(root, analysis.problem, analysis.options.learner.name, level=0.0)
    return replace(analysis, fit=fit, options=replace(analysis.options, first_splits=()))


def with_split(analysis: Analysis, node: int, split: Split, progress: Progress) -> Analysis:
    """Branches that are moved, merged or divided keep what is below them. Where another split replaces a whole
    branch, that is grown again, unless the tree is built by hand or is one of several.
    """
    _require_training_rows(analysis)
    tree, by_hand = analysis.model.tree, is_hand_built(analysis.grown)
    regrows = analysis.options.learner.is_single_tree and not by_hand
    branch = _hand_made(analysis, node, split)
    below = None
    if not tree.is_leaf[node]:
        old = analysis.trained.with_collapsed_noted(analysis.grown).subtree(int(analysis.shown[node]))
        below = bands.inherited(old, split, analysis.reaching(node, analysis.problem), always=by_hand)
    if below is not None:
        branch = branch.grafted({1 + place: part for place, part in below.items()})
        branch = replace(branch, value=branch.value[:, :0])
    elif regrows and tree["rows"][node] and not tree.is_leaf[tree.children(node)].all():
        branch = _grown_below(analysis, node, branch, int(tree.leaves_below[node]), progress)
    return _with_branches(analysis, {node: _without_exposing_splits(analysis, node, branch)})


def with_best_split(analysis: Analysis, node: int, progress: Progress) -> Analysis:
    """Whatever the options' limits, as the user has asked for this very node."""
    rows = NodeRows(analysis, node)
    if not (candidates := rows.candidates(progress)):
        raise TreeguiError(why_no_candidates(rows))
    return with_split(analysis, node, candidates[0].split, progress)


def merged_with_next(analysis: Analysis, node: int, progress: Progress) -> Analysis:
    """A node and its next sibling become one."""
    tree = analysis.model.tree
    parent = int(tree.parent[node])
    return with_split(analysis, parent, bands.merged(tree.split(parent), tree.branches_to(node)[-1]), progress)


def grown_one_level(analysis: Analysis, node: int, progress: Progress) -> Analysis:
    """Each leaf at or below the node takes its best split, where the options allow one."""
    _require_training_rows(analysis)
    leaves, branches, obstacles = _leaves_under(analysis.model.tree, node), {}, []
    for done, leaf in enumerate(leaves):
        progress.report("Growing one level", done / len(leaves))
        rows = NodeRows(analysis, leaf)
        if isinstance(found := next_split(rows, rows.candidates(progress)), str):
            obstacles.append(found)
        else:
            branches[leaf] = _hand_made(analysis, leaf, found.split)
    if not branches:
        raise _cannot_grow(obstacles[0], len(leaves))
    return _with_branches(analysis, branches)


def regrown(analysis: Analysis, node: int, progress: Progress) -> Analysis:
    """Learn again from this node's rows alone. Its own split stays, and so do those that are locked.

    After regrowing at the root, the tree no longer counts as built by hand.
    """
    _require_training_rows(analysis)
    if not analysis.options.learner.is_single_tree:
        raise TreeguiError("This tree is one of several, so it cannot be grown alone. Train the whole model again.")
    tree = analysis.model.tree.subtree(node)
    keeps = pruning.held_open(tree, Mark.LOCKED) | (np.arange(len(tree)) == 0)
    kept = tree.pruned(~keeps)
    kept = replace(kept.having(marks=kept["marks"] & np.uint8(Mark.EDITED | Mark.LOCKED)), value=kept.value[:, :0])
    leaves = max(_fair_share(analysis, node), tree.n_leaves, kept.n_leaves + 1)
    branch = _grown_below(analysis, node, kept if len(kept) > 1 else None, leaves, progress)
    after = _with_branches(analysis, {node: with_decisions_of(branch, kept)})
    if after.model.n_leaves == analysis.model.n_leaves and len(kept) == len(tree):
        largest = _leaves_under(analysis.model.tree, node)[0]
        raise _cannot_grow(why_not_regrown(analysis, node, largest, progress), tree.n_leaves)
    return after if node else _marked(after, 0, Mark(0), Mark.HAND_BUILT)


def _fair_share(analysis: Analysis, node: int) -> int:
    """A node's part of `max_leaves`, in proportion to its rows, however many leaves other branches have."""
    weight = analysis.model.tree["weight"]
    return round((analysis.options.in_effect("max_leaves") or 0) * float(weight[node] / weight[0]))


def _leaves_under(tree: Tree, node: int) -> list[int]:
    """Largest first."""
    return sorted(np.flatnonzero(tree.under(node) & tree.is_leaf).tolist(), key=lambda leaf: -tree["rows"][leaf])


def _cannot_grow(obstacle: str, n_leaves: int) -> TreeguiError:
    if n_leaves == 1:
        return TreeguiError(f"Nothing can be grown here. {obstacle}")
    return TreeguiError(f"None of these {n_leaves:,} leaves can be grown. The largest shows why. {obstacle}")


def _hand_made(analysis: Analysis, node: int, split: Split) -> Tree:
    lock = Mark(int(analysis.model.tree["marks"][node])) & Mark.LOCKED
    return Tree.stump(split).having(marks=[Mark.EDITED | lock, *[0] * split.n_children])


def _without_exposing_splits(analysis: Analysis, node: int, branch: Tree) -> Tree:
    """A very small group gives away its rows' amounts. As in training, only the smallest leaf's setting allows one.

    A split that the method made is dropped if it now leaves such a group, and one by hand is refused.
    """
    if (fewest := fewest_private_rows(analysis)) <= 1:
        return branch
    is_dropped = exposing_splits(remeasured(branch, analysis.reaching(node, analysis.problem))[0], fewest)
    if (is_dropped & branch.marked(Mark.EDITED)).any():
        raise TreeguiError(
            f"This split would leave a group of under {fewest} rows, whose average would give away their own amounts "
            "in every export. To allow that, set Smallest group to 1."
        )
    return branch.pruned(is_dropped)


def _require_training_rows(analysis: Analysis) -> None:
    if analysis.rows.are_other:
        raise TreeguiError(
            "This tree's figures come from other rows. To change its splits, show those rows or refit it."
        )


def _grown_below(analysis: Analysis, node: int, kept: Tree | None, leaves: int, progress: Progress) -> Tree:
    """A branch whose strengths are 0 where it is to be collapsed. Its first split always shows.

    It has at most so many `leaves`, if `max_leaves` limits the whole tree.
    """
    options, problem = replace(analysis.options, first_splits=()), analysis.reaching(node, analysis.problem)
    if not len(problem.rows):
        raise _cannot_grow(NO_ROWS, n_leaves=1)
    if options.in_effect("max_leaves") is not None:
        options = replace(options, max_leaves=leaves)
    if (max_depth := options.in_effect("max_depth")) is not None:
        options = replace(options, max_depth=max(max_depth - int(analysis.model.tree.depth[node]), 1))
    fit = learn(problem, options, progress, kept, root=analysis.problem)
    is_open = ~pruning.collapsed_at(fit.grown.tree, fit.level)
    is_open[0] = True
    return fit.grown.tree.having(strength=is_open * 1.0)


def _with_branches(analysis: Analysis, branches: Mapping[int, Tree]) -> Analysis:
    """With each branch in place of its node. New nodes get the method's predictions, and the slider new steps."""
    problem, grown = analysis.problem, analysis.grown
    grafts = {}
    for node, branch in branches.items():
        at = int(analysis.shown[node])
        name = {0: grown.names[at]} if at in grown.names else {}
        strength, marks, decision = (branch[field].copy() for field in ("strength", "marks", "decision"))
        strength[0], decision[0] = 1.0, grown["decision"][at]
        marks[0] |= grown["marks"][at] & np.uint8(Mark.HAND_BUILT)
        branch = branch.having(strength=strength, marks=marks, decision=decision)
        grafts[at] = replace(branch, names={**branch.names, **name})
    grafted = analysis.trained.with_collapsed_noted(analysis.grown).grafted(grafts)
    tree = with_predictions(remeasured(grafted, problem)[0], problem, analysis.options.learner.name)
    value = np.where(np.isnan(grafted.value), tree.value, grafted.value)
    for at in grafts:
        value[tree.follow(grown.branches_to(at))] = grown.value[at]
    tree = constrained(replace(tree, value=value), problem.directions)
    closed: Mask = (tree["strength"] == 0) & ~tree.is_leaf & ~pruning.held_open(tree)
    gains = tree_gains(tree, problem, analysis.options.by_entropy)
    fit = analysis.trained.with_tree(tree.having(strength=pruning.passing_through(tree, gains, closed)))
    return at_level(replace(analysis, fit=fit.with_undersized_marked(analysis.min_leaf)), 0.0)


def _marked(analysis: Analysis, node: int, add: Mark, remove: Mark) -> Analysis:
    marks, at = analysis.grown["marks"].copy(), analysis.shown[node]
    marks[at] = Mark(int(marks[at])) & ~remove | add
    return _with_tree(analysis, analysis.grown.having(marks=marks))


def _with_tree(analysis: Analysis, tree: Tree) -> Analysis:
    return replace(analysis, fit=analysis.trained.with_tree(tree))


def with_target(analysis: Analysis, options: Options, target: Target) -> Analysis:
    """With another outcome or decision rule for the first target, and the options that would give it."""
    fit = replace(analysis.trained, grown=analysis.trained.grown.with_target(target))
    return replace(analysis, options=options, rows=analysis.rows.with_targets(fit.grown.targets), fit=fit)


def marked_optimistic(analysis: Analysis) -> Analysis:
    """Notes that the user changed the model with its test score in view, which makes that score optimistic."""
    if analysis.optimistic or not analysis.rows.tested:
        return analysis
    return replace(analysis, optimistic=Optimism.WATCHED)


@dataclass(frozen=True, eq=False)
class Picked:
    """The node of a single tree that the user has picked."""

    analysis: Analysis
    node: int

    @classmethod
    def of(cls, analysis: Analysis, branches: Branches | None) -> "Picked | None":
        node = None if branches is None else editor_of(analysis).node_at(analysis, branches)
        return None if node is None else cls(analysis, node)

    @property
    def branches(self) -> Branches:
        return self.analysis.model.tree.branches_to(self.node)

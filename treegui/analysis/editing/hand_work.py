"""Edits, locks, collapses, names and set decisions are kept in retraining, as far as their columns are still in use."""

from dataclasses import dataclass, replace

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Mask
from treegui.base.words import fold
from treegui.learn import pruning
from treegui.learn.figures import remeasured
from treegui.learn.fit import Fit
from treegui.learn.learners.learner import with_predictions
from treegui.learn.problem import Problem
from treegui.model.deciding.nodes import (
    UNSET,
    decisions_in_force,
    is_decided,
    with_choices_recoded,
    with_decisions_of,
)
from treegui.model.features import Feature, encode_all
from treegui.model.kernels import UNSEEN
from treegui.model.kinds import SingleTree
from treegui.model.tree import Mark, Split, Tree

_BY_HAND = Mark.EDITED | Mark.LOCKED | Mark.COLLAPSED | Mark.HAND_BUILT


def has_hand_work(analysis: Analysis) -> bool:
    trees = analysis.fit.grown.trees if analysis.fit else ()
    return any(tree.marked(~Mark.BUDGET).any() or tree.names or is_decided(tree).any() for tree in trees)


def is_hand_built(tree: Tree) -> bool:
    """Whether the user began it from the root alone."""
    return bool(tree.marked(Mark.HAND_BUILT)[0])


def _is_annotated(tree: Tree) -> Mask:
    """The nodes that the user collapsed, decided or named."""
    return tree.marked(Mark.COLLAPSED) | is_decided(tree) | np.isin(np.arange(len(tree)), list(tree.names))


def hand_work_lost(before: Analysis, after: Analysis) -> bool:
    def amount(analysis: Analysis) -> int:
        if analysis.fit is None:
            return 0
        tree = analysis.grown
        return int(tree.marked(_BY_HAND).sum() + is_decided(tree).sum()) + len(tree.names)

    # Expanded branches are not counted, as retraining marks some itself. They matter if all the work is gone.
    return amount(after) < amount(before) or (has_hand_work(before) and not has_hand_work(after))


@dataclass(frozen=True)
class Moves:
    """Counts of training rows."""

    moved: int  # Into or out of a node that the user made, named, collapsed or decided.
    decided_before: int  # Under a decision that was set by hand.
    decided_now: int


def moves(before: Analysis, after: Analysis) -> Moves:
    """Between two single trees that are both on their own rows, which are the same."""
    old, new, problem = before.model.tree, after.model.tree, after.problem
    pairs, places = np.unique(
        before.leaves[problem.rows] * np.int64(len(new)) + after.leaves[problem.rows], return_inverse=True
    )
    (old_leaves, new_leaves), sizes = np.divmod(pairs, len(new)), np.bincount(places, problem.sizes)
    is_special = old.marked(Mark.EDITED | Mark.LOCKED)[old.parent] | _is_annotated(old)
    has_moved = np.zeros(len(pairs), bool)
    for node in np.flatnonzero(is_special).tolist():
        has_moved |= old.under(node)[old_leaves] != new.under(new.follow(old.branches_to(node)))[new_leaves]
    was_decided, is_now = decisions_in_force(old)[old_leaves] != UNSET, decisions_in_force(new)[new_leaves] != UNSET
    return Moves(*(round(sizes[counted].sum()) for counted in (has_moved, was_decided, is_now)))


def translated(analysis: Analysis, tree: Tree, problem: Problem) -> tuple[Tree, Problem]:
    """A tree of the model in a new problem's features. A split on a column that is not in use is pruned."""
    old = analysis.trained.grown.features
    problem = _with_text_parts(problem, [old[place] for place in tree.used_features], analysis)
    features, columns = list(problem.features), list(problem.columns)
    places = {fold(feature.name): place for place, feature in enumerate(features)}
    sources = {fold(source.name) for feature in features for source in feature.sources}

    def is_usable(feature: Feature) -> bool:
        place = places.get(fold(feature.name))
        is_there = all(fold(source.name) in sources for source in feature.sources)
        return place is not None and features[place].kind == feature.kind and is_there

    is_lost = np.array([not is_usable(feature) for feature in old])
    tree = tree.pruned(is_lost[tree["feature"]] & ~tree.is_leaf)
    if tree.value.shape[1] != problem.width:  # The target has other classes now, or has become a number.
        tree = tree.unmeasured()
    for feature in (old[place] for place in tree.used_features):
        if feature.derivation and feature.derivation.is_fitted:  # New rows would fit it differently.
            place = places[fold(feature.name)]
            features[place], columns[place] = feature, feature.encode(analysis.frame)

    def moved(split: Split) -> Split:
        place = places[fold(old[split.feature].name)]
        return _recoded(replace(split, feature=place), old[split.feature], features[place])

    tree = with_choices_recoded(tree, analysis.model.target, problem.targets[0])
    marks = np.where(
        tree.is_leaf, tree["marks"] & np.uint8(Mark.HAND_BUILT), tree["marks"] & ~np.uint8(Mark.UNDERSIZED)
    )
    problem = replace(problem, features=tuple(features), columns=tuple(columns))
    return tree.with_splits(moved).having(marks=marks), problem


def _with_text_parts(problem: Problem, used: list[Feature], analysis: Analysis) -> Problem:
    """A word or an option that was not chosen this time stays, while its column is still asked about. So do a list's
    whole cells as categories, which is how an earlier release read them."""
    names = {fold(feature.name) for feature in problem.features}
    asked = {(fold(part.column.name), part.column.is_list) for part in problem.features if part.is_text_part}

    def is_still_asked(feature: Feature) -> bool:
        if feature.is_text_part:
            return (fold(feature.column.name), feature.column.is_list) in asked
        return feature.kind == "category" and (fold(feature.name), True) in asked

    kept = [feature for feature in used if fold(feature.name) not in names and is_still_asked(feature)]
    return replace(
        problem,
        features=(*problem.features, *kept),
        columns=(*problem.columns, *encode_all(kept, analysis.frame)),
        directions=(*problem.directions, *[0] * len(kept)),
    )


def fit_of_splits(tree: Tree, problem: Problem, algorithm: str, level: float) -> Fit:
    """The same splits, with the figures of the problem's rows."""
    tree = with_predictions(remeasured(tree, problem)[0], problem, algorithm)
    return Fit(SingleTree(problem.features, problem.targets, (tree,), algorithm), level)


def _recoded(split: Split, old: Feature, new: Feature) -> Split:
    if split.branches is None:
        return split
    recoded = {new.code_of(text): branch for key, branch in split.branch_of.items() for text in old.spelt(int(key))}
    return split.with_branches({code: branch for code, branch in recoded.items() if code != UNSEEN})


def splits_to_keep(tree: Tree, level: float) -> Tree:
    """The user's own splits, and those that lead to them or to a node that the user named, decided or collapsed."""
    is_collapsed = tree.marked(Mark.COLLAPSED)
    is_shown = tree.visible(pruning.collapsed_at(tree, level))
    leads_to_special = tree.sum_of_children(is_shown & _is_annotated(tree)) > 0
    marks = np.where(leads_to_special & (tree["marks"] == 0), int(Mark.EXPANDED), tree["marks"])
    tree = tree.having(marks=marks)
    tree = tree.pruned(~pruning.held_open(tree) | is_collapsed)
    return tree.unmeasured()


def with_hand_work(tree: Tree, kept: Tree, old: Tree, problem: Problem) -> Tree:
    """A tree that was grown from the splits `kept` gets back its names, decisions and collapsed branches."""
    hidden = {}
    for node in np.flatnonzero(kept.marked(Mark.COLLAPSED)).tolist():
        branches = kept.branches_to(node)
        hidden[tree.follow(branches)] = old.subtree(old.follow(branches))
    if hidden:
        tree, _ = remeasured(tree.grafted(hidden), problem)
    names = {tree.follow(kept.branches_to(node)): name for node, name in kept.names.items()}
    return replace(with_decisions_of(tree, kept), names={**tree.names, **names})

"""Dividing a leaf by a further split, so that a budget can take its better part, and making it whole again.

The split has the mark `BUDGET`. Any branch that was pruned at the leaf is kept, still pruned, under one of its parts.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.learn import pruning
from treegui.learn.figures import constrained, remeasured
from treegui.learn.fit import Fit
from treegui.learn.learners.learner import with_predictions
from treegui.learn.problem import Problem
from treegui.learn.rounding import roundest_between
from treegui.model.tree import Mark, Split, Tree

_ANOTHER_SPLIT = 0.1  # Of its merit, the cost of a part that needs another split. So one condition beats two.
_ROWS_TO_SHRINK_BY_HALF = 30  # A category's merit is shrunk toward the mean, as the best of many looks too good.
_ROWS_TO_CHOOSE = 20_000  # So many choose the column, to save time. All the rows then place the cut.


def divided(fit: Fit, leaf: int, split: Split, problem: Problem) -> Fit | None:
    """At a leaf of the tree on show. None if the user pruned it by hand, which outranks the budget."""
    tree, node = fit.grown.tree, int(np.flatnonzero(fit.is_shown)[leaf])
    if tree.marked(Mark.COLLAPSED)[node]:
        return None
    folded = _as_root(tree.subtree(node), name=None, marks=0, decision=0)
    branch = Tree.stump(split).grafted({split.n_children: folded})
    marks = int(tree["marks"][node]) | Mark.BUDGET
    branch = _as_root(branch, tree.names.get(node), marks=marks, strength=tree["strength"][node])
    fit = _with_branches(fit, {node: branch}, problem)
    return _with_parts_valued(fit, fit.pruned().tree.follow(tree.branches_to(node)), problem)


def _with_parts_valued(fit: Fit, node: int, problem: Problem) -> Fit:
    """The children of a node on show get the method's predictions, moved to agree with what the node predicts."""
    shown, grown = fit.pruned().tree, fit.grown.tree
    family = [node, *shown.children(node)]
    stepped = with_predictions(replace(shown, value=shown.mean), problem, fit.grown.algorithm).value[family]
    for target, part in zip(problem.targets, problem.outputs, strict=True):
        if not np.array_equal(stepped[0, part], shown.value[node, part]):
            stepped[:, part] = target.reweighted(stepped[:, part], shown.value[node, part])
    value = grown.value.copy()
    value[np.flatnonzero(fit.is_shown)[family[1:]]] = stepped[1:]
    return fit.with_tree(constrained(replace(grown, value=value), problem.directions))


def undivided(fit: Fit, problem: Problem) -> Fit:
    """Without the budget's splits. One whose parts the user has worked on stays, as the user's own."""
    tree = fit.grown.tree
    if not (is_division := tree.marked(Mark.BUDGET)).any():
        return fit
    is_worked_on = tree.marked(Mark.COLLAPSED) & ~is_division
    is_worked_on[list(tree.names)] = True
    is_users = is_division & (pruning.held_open(tree) | (tree.sum_of_children(is_worked_on) > 0))
    marks = tree["marks"] & ~np.uint8(Mark.BUDGET)
    tree = tree.having(marks=np.where(is_users, marks | np.uint8(Mark.EXPANDED), marks))
    is_division &= ~pruning.held_open(tree) & ~tree.is_leaf
    branches = {}
    for node in np.flatnonzero(is_division & tree.visible(is_division)).tolist():
        parts = np.flatnonzero(tree.under(node) & is_division[tree.parent] & ~is_division)
        folded = tree.subtree(int(parts[tree.leaves_below[parts].argmax()]))
        own_marks = tree["marks"][node] if len(folded) > 1 else tree["marks"][node] & np.uint8(Mark.HAND_BUILT)
        branches[node] = _as_root(folded, tree.names.get(node), marks=own_marks, decision=tree["decision"][node])
    return _with_branches(fit.with_tree(tree), branches, problem)


def _as_root(branch: Tree, name: str | None, **fields: float) -> Tree:
    """With this name and these fields on its first node."""
    names = {node: text for node, text in branch.names.items() if node} | ({0: name} if name else {})
    changed = {field: np.append(value, branch[field][1:]) for field, value in fields.items()}
    return replace(branch.having(**changed), names=names)


def _with_branches(fit: Fit, branches: dict[int, Tree], problem: Problem) -> Fit:
    """With the rows counted again. No prediction changes: a branch's root takes that of the node it replaces."""
    old = fit.grown.tree
    grafted = old.grafted(branches)
    tree = remeasured(grafted, problem)[0]
    value = np.where(np.isnan(grafted.value), tree.value, grafted.value)
    for node in branches:
        value[tree.follow(old.branches_to(node))] = old.value[node]
    return fit.with_tree(replace(tree, value=value))


@dataclass(frozen=True, eq=False)
class _Ordering:
    """The values of one column in the order in which a part takes them in, and its running totals after each."""

    feature: int
    values: Floats
    takes_blanks: bool
    rows: Floats
    weight: Floats
    merit: Floats


def best_part(
    problem: Problem, merits: Floats, used: Collection[int], room: float, min_leaf: float, slack: float, must_fit: bool
) -> Split | None:
    """The split that sets apart the rows with most merit, up to a weight of `room`.

    A part that comes within `slack` of that fills it. Unless it `must_fit`, a larger part may be the better start.
    A feature that the tree has not `used` must do better than those by more than the best of many would by chance.
    """
    some = np.linspace(0, len(merits) - 1, min(len(merits), _ROWS_TO_CHOOSE)).astype(int)
    features = list(range(len(problem.features)))
    if len(some) < len(merits):
        share = problem.sample.weights[some].sum() / problem.sample.weights.sum()
        limits = (room * share, min_leaf * share, slack * share, must_fit)
        trial = best_part(problem.part(some), merits[some], used, *limits)
        features = [trial.feature] if trial else features
    whole = float(problem.sample.weights.sum()), float(problem.sample.weights @ merits)
    standard_error = merits.std() * np.sqrt(room * max(whole[0] - room, 0) / problem.n_rows)
    by_chance = standard_error * np.sqrt(2 * np.log(2 * len(problem.features)))  # Each is tried from both ends.
    best: tuple[float, _Ordering, int] | None = None
    for ordering in (ordering for feature in features for ordering in _orderings(problem, merits, feature)):
        merits_within = _merits_within(ordering, *whole, room, slack, must_fit)
        merits_within -= 0.0 if ordering.feature in used else by_chance
        merits_within[(ordering.rows < min_leaf) | (problem.n_rows - ordering.rows < min_leaf)] = -np.inf
        end = int(merits_within.argmax())
        if np.isfinite(merits_within[end]) and (best is None or merits_within[end] > best[0] + 1e-9 * abs(best[0])):
            best = float(merits_within[end]), ordering, end
    return None if best is None else _split_after(problem, best[1], best[2], min_leaf, slack / 2)


def _merits_within(order: _Ordering, weight: float, merit: float, room: float, slack: float, must_fit: bool) -> Floats:
    """For each end of a part, the merit that the room would hold: the part's rows first, and then the others."""
    mean = order.merit / order.weight
    mean_of_rest = (merit - order.merit) / np.maximum(weight - order.weight, 1e-12 * weight)
    fits = order.weight <= room * (1 + 1e-9)
    held = np.where(fits, order.merit, -np.inf)
    if not must_fit:
        in_steps = np.minimum(order.weight, room) * mean + np.maximum(room - order.weight, 0) * mean_of_rest
        held = np.where(fits & (order.weight >= room - slack), held, in_steps - _ANOTHER_SPLIT * np.abs(in_steps))
    is_better_part = mean >= merit / weight - 1e-9 * abs(merit / weight)
    return np.where(is_better_part, held, -np.inf)


def _orderings(problem: Problem, merits: Floats, place: int) -> Iterator[_Ordering]:
    """Numbers and ordered categories from either end, as far as a direction allows. Other categories best first."""
    feature, column, weights = problem.features[place], problem.columns[place][problem.rows], problem.sample.weights
    is_blank = np.isnan(column)
    is_known = column >= 0 if feature.kind == "category" else ~is_blank
    values, value = np.unique(column[is_known], return_inverse=True)
    if len(values) < 2:
        return
    by_row = (problem.sizes, weights, weights * merits)
    rows, weight, merit = (np.bincount(value, amounts[is_known]) for amounts in by_row)
    mean, blanks = problem.sample.mean(merits), [float(amounts[is_blank].sum()) for amounts in by_row]
    takes_blanks = blanks[2] > mean * blanks[1]
    orders: list[Integers] = [np.arange(len(values)), np.arange(len(values))[::-1]]
    if not feature.has_order:
        merit = weight * mean + (merit - weight * mean) * rows / (rows + _ROWS_TO_SHRINK_BY_HALF)
        orders = [np.argsort(-merit / weight, kind="stable")]
    elif direction := problem.directions[place]:
        target = problem.targets[0]
        orders = [orders[int((direction > 0) == (target.acted_on == target.width - 1))]]
    for order in orders:
        totals = [
            np.cumsum(part[order[:-1]]) + takes_blanks * blank
            for part, blank in zip((rows, weight, merit), blanks, strict=True)
        ]
        yield _Ordering(place, values[order], bool(takes_blanks), *totals)


def _split_after(problem: Problem, ordering: _Ordering, end: int, min_leaf: float, slack: float) -> Split:
    """A threshold is the roundest that gives up no more than `slack` of the part's weight."""
    feature, values = problem.features[ordering.feature], ordering.values
    is_scale = feature.has_order
    part = int(is_scale and values[0] > values[-1])  # The part's branch.
    split = Split(ordering.feature, blank_branch=part if ordering.takes_blanks else 1 - part)
    if feature.kind != "category":
        start = int(np.argmax((ordering.weight >= ordering.weight[end] - slack) & (ordering.rows >= min_leaf)))
        return replace(split, keys=(roundest_between(feature, *sorted((values[start], values[end + 1]))),))
    if is_scale:
        levels = np.arange(len(feature.levels))
        branches = levels > (values[end] + values[end + 1]) / 2
    else:
        levels = np.sort(values)
        branches = ~np.isin(levels, values[: end + 1])
    keys = tuple(map(float, levels))
    return replace(split, keys=keys, branches=tuple(map(int, branches)), other_branch=1 - part)

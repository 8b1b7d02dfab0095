"""A small tree: grown past its budget, and improved by looking ahead."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.base.threads import parallel
from treegui.learn import pruning
from treegui.learn.engine.grower import UNLIMITED, Grower, Response, Rules
from treegui.learn.figures import gains
from treegui.learn.fit import grow_around, rules_for
from treegui.learn.options import Options
from treegui.learn.problem import Problem
from treegui.model.routing import route
from treegui.model.tree import Tree

_MOST_LEAVES_TO_LOOK_AHEAD = 128  # The time grows with their square.
_GROWN_PAST_BUDGET = 3  # Times the budget. With less, a weak split would not get to show the strong ones below it.
_RIVAL_COLUMNS = 6  # Each costs a whole branch, and columns that rank lower seldom win.
_DEEPEST_LOOKAHEAD = 5  # Deeper branches have too few leaves to gain by it.
_LEAST_LEAF_COST = 1e-4  # Of all that the tree gains. Of two exact trees, the smaller then wins.


def guided_rules(problem: Problem, options: Options, min_leaf: int) -> Rules:
    """Synthetic rows repeat what real ones show by chance, so grouping categories is charged for from the third."""
    return rules_for(problem, options, Rules(min_leaf=min_leaf, free_levels=2, exhaustive_levels=6))


@dataclass(frozen=True, eq=False)
class Draft:
    """A tree with the weighted error that each split removes, and the leaf of each presorted row."""

    tree: Tree
    gains: Floats
    leaves: Integers

    def worth(self, leaf_cost: float) -> tuple[float, int]:
        return _best_subtree(self.tree["n_children"], self.gains, leaf_cost)


def _best_subtree(n_children: Integers, gains: Floats, leaf_cost: float) -> tuple[float, int]:
    """What a tree in level order gains at its best size, when each split costs so much, and its leaves then."""
    worth, leaves, end = (gains - leaf_cost).tolist(), [1] * len(gains), len(gains)
    for node, count in reversed(list(enumerate(n_children.tolist()))):
        children, end = slice(end - count, end), end - count
        worth[node] = max(worth[node] + sum(worth[children]), 0.0) if count else 0.0
        if worth[node]:
            leaves[node] = sum(leaves[children])
    return worth[0], leaves[0]


class _Branch(NamedTuple):
    """One whose first split is yet to be compared with others."""

    branches: tuple[int, ...]  # The way to it from the root.
    parent: "Student"  # Of its parent's rows.
    places: Integers  # Of its own rows, among those.
    draft: Draft  # On its own rows.


class Student:
    """`rules.max_leaves` is the budget."""

    def __init__(self, grower: Grower, response: Response, rules: Rules, threads: int) -> None:
        self.grower, self.response, self.rules, self.threads = grower, response, rules, threads
        self.n_rows = grower.words.shape[1]
        self.weights = np.ones(self.n_rows) if response.weights is None else response.weights
        self.rows = self.n_rows if grower.rows is None else grower.rows

    def grown(self, kept: Tree | None) -> Draft:
        overgrown = replace(self.rules, max_leaves=min(_GROWN_PAST_BUDGET * self.rules.max_leaves, UNLIMITED))
        return self._draft(*grow_around(kept, self.grower, self.response, overgrown, self.threads))

    def _part(self, places: Integers) -> "Student":
        return Student(self.grower.part(places), self.response.part(places), self.rules, self.threads)

    def _draft(self, tree: Tree, leaves: Integers) -> Draft:
        used = np.flatnonzero(self.weights)
        weight, mean = self.response.means(tree, used, leaves[used], self.weights[used])
        return Draft(tree, gains(tree, weight, mean, self.rules.entropy) * weight[0], leaves)

    def grown_looking_ahead(self, kept: Tree | None, paired: Sequence[int] = ()) -> Draft:
        """From the top down, try other first splits for each branch, and keep the one whose whole branch gains most.

        The `paired` columns gain nothing at once, so they are always tried.
        """
        draft = self.grown(kept)
        if len(draft.tree) == 1 or kept is not None or self.rules.max_leaves > _MOST_LEAVES_TO_LOOK_AHEAD:
            return draft
        tree, cost = draft.tree, self._leaf_cost(draft)
        margin = 100 * self.rules.tolerance  # The rounding errors of a whole branch's splits add up.
        queue = deque([_Branch((), self, np.arange(self.n_rows), draft)])
        while queue:
            branches, parent, places, best = queue.popleft()
            self.grower.progress.check()
            most, leaves = best.worth(cost)
            if leaves < 2 or len(branches) > _DEEPEST_LOOKAHEAD:
                continue
            rules = replace(self.rules, max_leaves=2 * leaves + 2, max_depth=self.rules.max_depth - len(branches))
            student = parent._part(places) if branches else parent
            rivals = student._rivals(rules, int(best.tree["feature"][0]), paired)
            winner = None
            for rival in parallel(partial(student.grower.grow, student.response), rivals, self.threads):
                if (worth := _best_subtree(rival.n_children, rival.gains, cost)[0]) > most * (1 + margin):
                    most, winner = worth, rival
            if winner:
                best = student._draft(winner.tree, winner.leaf_of_each(student.n_rows))
            tree = tree.grafted({tree.follow(branches): best.tree})
            for branch, child in enumerate(best.tree.children(0)):
                under = best.tree.under(child)
                places = np.flatnonzero(under[best.leaves])
                below = Draft(best.tree.subtree(child), best.gains[under], (np.cumsum(under) - 1)[best.leaves[places]])
                queue.append(_Branch((*branches, branch), student, places, below))
        return self.draft_of(tree)

    def draft_of(self, tree: Tree) -> Draft:
        return self._draft(tree, route(tree, self.grower.columns, self.rows, self.threads).leaves)

    def _leaf_cost(self, draft: Draft) -> float:
        """What one more leaf is worth, near the budget."""
        sizes, totals = [], []
        for budget in (self.rules.max_leaves + 1, max(self.rules.max_leaves - 2, 1)):
            collapsed = pruning.best_within(draft.tree, draft.gains, budget)
            kept = draft.tree.visible(collapsed) & ~collapsed
            sizes.append(int(kept.sum()))
            totals.append(float(draft.gains[kept].sum()))
        return max(
            (totals[0] - totals[1]) / max(sizes[0] - sizes[1], 1), _LEAST_LEAF_COST * totals[0], self._noise(draft)
        )

    def _noise(self, draft: Draft) -> float:
        """About what the best split of the real rows' noise would gain. No leaf is worth less."""
        response, real = self.response, np.flatnonzero(self.weights[: self.response.n_real])
        weights, answers = self.weights[real], response.answers[real]
        means = response.means(draft.tree, real, draft.leaves[real], weights)[1][draft.leaves[real]]
        errors = (
            1 - means[np.arange(len(real)), answers] if response.n_classes else ((answers - means) ** 2).sum(axis=1)
        )
        per_row = 0.5 / np.log(2) if self.rules.entropy else errors.mean() / max(response.width - 1, 1)
        return float(2 * np.log(len(real)) * per_row * weights.mean() * weights.sum() / self.weights.sum())

    def _rivals(self, rules: Rules, current: int, paired: Sequence[int]) -> list[Rules]:
        """The best few other columns first, or the best or a paired column cut near its middle."""
        merits = self.grower.merits(self.response, rules)
        ranked = np.argsort(-np.round(merits / (merits.max() or 1), 6), kind="stable")[:_RIVAL_COLUMNS]
        ranked = ranked[merits[ranked] > 0].tolist()
        rivals = [replace(rules, first_column=column) for column in ranked if column != current]
        halved = [column for column in ranked[:1] if not self.grower.nominal[column]] + list(paired)
        return rivals + [replace(rules, first_column=column, first_balanced=True) for column in dict.fromkeys(halved)]

"""Growing a tree with the best split first, for the learners that search in Python: CHAID and comparisons."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from treegui.base.arrays import Integers
from treegui.learn.engine.grower import Rules
from treegui.learn.problem import Problem
from treegui.model.routing import route
from treegui.model.tree import Mark, Split, Tree


@dataclass(frozen=True)
class Proposal:
    """The best way to split one node."""

    rank: tuple[float, ...]  # The lowest is carried out first.
    split: Callable[[int], Split | None]  # With at most so many branches, if it can.
    strength: float = 0.0


@dataclass
class _Node:
    places: Integers  # Its rows, among the problem's.
    depth: int
    split: Split | None = None
    strength: float = 0.0
    children: list["_Node"] = field(default_factory=list)

    def tree(self) -> Tree:
        in_level_order = [self]
        for node in in_level_order:
            in_level_order += node.children
        tree = Tree.of([node.split for node in in_level_order])
        return tree.having(strength=[node.strength for node in in_level_order])


def grown_best_first(
    problem: Problem, kept: Tree | None, rules: Rules, propose: Callable[[Integers], Proposal | None]
) -> Tree:
    """Below the `kept` splits. `propose` is given the places of a node's rows."""
    kept = kept or Tree.of([None])
    waiting: list[tuple[tuple[float, ...], int, _Node, Proposal]] = []  # A heap, by rank and then by age.
    ages = count()

    def examined(places: Integers, depth: int) -> _Node:
        node = _Node(places, depth)
        if depth < rules.max_depth and problem.sizes[places].sum() >= rules.min_split and (found := propose(places)):
            heapq.heappush(waiting, (found.rank, next(ages), node, found))
        return node

    leaves = route(kept, problem.columns, problem.rows).leaves
    open_leaves = kept.leaves[~kept.marked(Mark.COLLAPSED)[kept.leaves]].tolist()
    starts = {leaf: examined(np.flatnonzero(leaves == leaf), int(kept.depth[leaf])) for leaf in open_leaves}
    spare_leaves = rules.max_leaves - kept.n_leaves
    while waiting and spare_leaves > 0:
        _, _, node, proposal = heapq.heappop(waiting)
        if split := proposal.split(spare_leaves + 1):
            branches = route(Tree.stump(split), problem.columns, problem.rows[node.places]).leaves - 1
            node.split, node.strength = split, proposal.strength
            node.children = [examined(node.places[branches == at], node.depth + 1) for at in range(split.n_children)]
            spare_leaves -= split.n_children - 1
    return kept.grafted({leaf: node.tree() for leaf, node in starts.items() if node.split})

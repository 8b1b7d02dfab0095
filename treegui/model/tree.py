"""The one tree type: immutable flat arrays, with nodes in level order and any number of children."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntFlag
from functools import cached_property
from typing import Any

import numpy as np

from treegui.base.arrays import Array, Floats, Integers, Mask, runs
from treegui.model import kernels

LEAF = -1


class Mark(IntFlag):
    """What the user, or the user's budget, did to a node."""

    EDITED = 1
    LOCKED = 2
    COLLAPSED = 4
    EXPANDED = 8
    UNDERSIZED = 16  # A split by hand left it fewer rows than the smallest leaf.
    HAND_BUILT = 32  # On the root of a tree that was begun from it alone. Retraining grows nothing in such a tree.
    BUDGET = 64  # It is a leaf but for the split with which the budget divides it. See `learn/deciding/dividing.py`.


NODE = np.dtype(
    [
        ("feature", np.int32),  # That of its split, or LEAF. The next six describe the split too; see `Split`.
        ("n_children", np.int32),
        ("n_keys", np.int32),
        ("blank_branch", np.int32),
        ("other_branch", np.int32),
        ("by_category", np.bool_),
        ("saw_blanks", np.bool_),
        ("marks", np.uint8),  # The bits of `Mark`.
        ("decision", np.int16),  # 0, unless the user set its class. See `deciding/nodes.py`.
        ("rows", np.int64),  # How many real rows reach it,
        ("weight", np.float64),  # and their total weight.
        ("strength", np.float64),  # The weakest pruning that collapses it.
    ],
    align=True,
)
_NODE_FIELDS = NODE.names or ()
_SPLIT_FIELDS = ("n_children", "n_keys", "blank_branch", "other_branch", "by_category", "saw_blanks")


@dataclass(frozen=True)
class Split:
    """One node's test.

    On numbers and dates, `keys` are rising cuts, and `x < cut` goes before the cut. On categories they are rising
    codes, each with its entry in `branches`, and any other category takes `other_branch`. With no keys, the
    test is whether the value is blank.
    """

    feature: int
    keys: tuple[float, ...] = ()
    branches: tuple[int, ...] | None = None
    blank_branch: int = 1
    other_branch: int = 0
    saw_blanks: bool = False

    @property
    def n_children(self) -> int:
        return max(*(self.branches or [len(self.keys)]), self.blank_branch) + 1

    @property
    def branch_of(self) -> dict[float, int]:
        """In a split on categories, the branch of each that it lists, by code."""
        return dict(zip(self.keys, self.branches or (), strict=True))

    def with_branches(self, branch_of: Mapping[float, int]) -> "Split":
        keys = tuple(sorted(branch_of))
        return replace(self, keys=keys, branches=tuple(branch_of[key] for key in keys))


@dataclass(frozen=True, eq=False)
class Tree:
    """Every node, inner ones too, has figures: `mean` and `variance` of its rows, and the `value` that it predicts.

    Those have a column for each class, or one for a number. `keys` holds all splits' keys, in node order.
    A node is collapsed by any pruning at least as strong as its `strength`.
    """

    nodes: Array
    keys: Floats
    key_branch: Integers
    mean: Floats
    variance: Floats
    value: Floats
    names: Mapping[int, str]
    # For the branches of splits on categories: those that have rows there, the largest first. Only words use them.
    categories: Mapping[int, tuple[int, ...]] = dataclasses.field(default_factory=dict)
    sides: Floats | None = None  # In a comparison, each node's figures on each side. See `metrics/sides.py`.
    # For a single tree whose payoffs have formulas: what each of those comes to at each node.
    amounts: Floats | None = None

    @classmethod
    def bare(cls, nodes: Array, keys: Floats, key_branch: Integers) -> "Tree":
        """Splits that have yet to be measured on rows."""
        nothing = np.zeros((len(nodes), 0))
        return cls(nodes, keys, key_branch, nothing, nothing, nothing, {})

    @classmethod
    def of(cls, splits: Sequence[Split | None]) -> "Tree":
        """From each node's split in level order, with None for a leaf."""
        nodes = np.zeros(len(splits), NODE)
        nodes["feature"] = LEAF
        inner = [split for split in splits if split]
        is_inner = np.array([split is not None for split in splits], bool)
        for name in ("feature", "n_children", "blank_branch", "other_branch", "saw_blanks"):
            nodes[name][is_inner] = [getattr(split, name) for split in inner]
        nodes["n_keys"][is_inner] = [len(split.keys) for split in inner]
        nodes["by_category"][is_inner] = [split.branches is not None for split in inner]
        keys = [key for split in inner for key in split.keys]
        branches = [branch for split in inner for branch in split.branches or [0] * len(split.keys)]
        return cls.bare(nodes, np.array(keys, float), np.array(branches, np.int32))

    @classmethod
    def stump(cls, split: Split) -> "Tree":
        return cls.of([split, *[None] * split.n_children])

    def __len__(self) -> int:
        return len(self.nodes)

    def __getitem__(self, field: str) -> Array:
        return self.nodes[field]

    def unmeasured(self) -> "Tree":
        """Its splits, marks and names, without its figures."""
        return replace(Tree.bare(self.nodes, self.keys, self.key_branch), names=self.names)

    def having(self, **fields: Any) -> "Tree":
        """A copy with new values in these node fields."""
        nodes = self.nodes.copy()
        for field, values in fields.items():
            nodes[field] = values
        return replace(self, nodes=nodes)

    @cached_property
    def is_leaf(self) -> Mask:
        return np.equal(self["n_children"], 0)

    @cached_property
    def n_leaves(self) -> int:
        return int(self.is_leaf.sum())

    @cached_property
    def first_child(self) -> Integers:
        return 1 + np.cumsum(self["n_children"]) - self["n_children"]

    @cached_property
    def first_key(self) -> Integers:
        return np.cumsum(self["n_keys"]) - self["n_keys"]

    @cached_property
    def parent(self) -> Integers:
        """The root is its own parent."""
        return np.concatenate([[0], np.repeat(np.arange(len(self)), self["n_children"])])

    @cached_property
    def depth(self) -> Integers:
        return self.sum_down(np.ones(len(self))).astype(int) - 1

    @cached_property
    def levels(self) -> list[Integers]:
        """The nodes at each depth, from the root down."""
        return np.split(np.arange(len(self)), np.flatnonzero(np.diff(self.depth)) + 1)

    @cached_property
    def leaves_below(self) -> Integers:
        return self.sum_up(self.is_leaf).astype(int)

    @cached_property
    def leaf_number(self) -> Integers:
        """Leaves count from 1 in reading order. An inner node has the number of its first leaf."""
        before = np.cumsum(self.leaves_below) - self.leaves_below
        among_siblings = before - before[np.minimum(self.first_child[self.parent], len(self) - 1)]
        among_siblings[0] = 1
        return self.sum_down(among_siblings).astype(int)

    @cached_property
    def reading_order(self) -> Integers:
        """Each node, then all that is below it."""
        return np.lexsort((self.depth, self.leaf_number))

    @cached_property
    def leaves(self) -> Integers:
        return self.reading_order[self.is_leaf[self.reading_order]]

    @cached_property
    def used_features(self) -> Integers:
        return np.flatnonzero(np.bincount(self["feature"][~self.is_leaf]))

    def sum_up(self, values: Array) -> Floats:
        """Each node's value plus those of all nodes below it."""
        totals = np.array(values, float, order="C")
        kernels.add_upward(self.parent, totals.reshape(len(self), -1))
        return totals

    def sum_down(self, values: Array) -> Floats:
        """Each node's value plus those of all nodes above it."""
        totals = np.array(values, float)
        kernels.add_downward(self.parent, totals)
        return totals

    def sum_of_children(self, values: Array) -> Floats:
        return np.bincount(self.parent[1:], values[1:], len(self)).astype(float)

    def children(self, node: int) -> range:
        return range(self.first_child[node], self.first_child[node] + self["n_children"][node])

    def path(self, node: int) -> list[int]:
        """The nodes from the root down to this one."""
        path = [int(node)]
        while path[-1]:
            path.append(int(self.parent[path[-1]]))
        return path[::-1]

    def branches_to(self, node: int) -> tuple[int, ...]:
        """Where a node is, in a form that stays valid after edits elsewhere in the tree."""
        return tuple(int(step - self.first_child[self.parent[step]]) for step in self.path(node)[1:])

    def follow(self, branches: Sequence[int]) -> int:
        """The node at the end of these branches, or the last that exists on the way."""
        node = 0
        for branch in branches:
            if branch >= self["n_children"][node]:
                break
            node = int(self.first_child[node]) + branch
        return node

    def under(self, node: int) -> Mask:
        """The node and all below it."""
        return self.sum_down(np.arange(len(self)) == node) > 0

    def amounts_at(self, nodes: Integers) -> Floats | None:
        return None if self.amounts is None else self.amounts[nodes]

    def marked(self, marks: Mark) -> Mask:
        return np.not_equal(self["marks"] & int(marks), 0)

    def split(self, node: int) -> Split:
        """The test at an inner node."""
        fields = dict(zip(_NODE_FIELDS, self.nodes[node].item(), strict=True))
        keys = slice(self.first_key[node], self.first_key[node] + fields["n_keys"])
        return Split(
            fields["feature"],
            tuple(self.keys[keys].tolist()),
            branches=tuple(self.key_branch[keys].tolist()) if fields["by_category"] else None,
            blank_branch=fields["blank_branch"],
            other_branch=fields["other_branch"],
            saw_blanks=fields["saw_blanks"],
        )

    def visible(self, collapsed: Mask) -> Mask:
        return np.equal(self.sum_down(collapsed) - collapsed, 0)

    def pruned(self, collapsed: Mask) -> "Tree":
        """The compact tree in which these nodes are leaves. Its nodes are the `visible` ones, in the same order."""
        if not (collapsed & ~self.is_leaf).any():
            return self
        return self._reordered(np.flatnonzero(self.visible(collapsed)), collapsed)

    def grafted(self, branches: Mapping[int, "Tree"]) -> "Tree":
        """With each of these nodes, and all below it, replaced by another tree, and ready to be measured.

        Nodes keep what they predicted; those of a bare tree have NaN.
        """
        parts = [self, *branches.values()]
        offsets = np.cumsum([0, *map(len, parts)])
        stands_for = np.arange(offsets[-1])
        stands_for[list(branches)] = offsets[1:-1]
        first_child = np.concatenate([part.first_child + at for part, at in zip(parts, offsets, strict=False)])
        placed = list(zip(parts, offsets.tolist(), strict=False))
        names = {node + at: name for part, at in placed for node, name in part.names.items()}
        categories = {node + at: levels for part, at in placed for node, levels in part.categories.items()}
        keys, key_branch = (np.concatenate([getattr(part, name) for part in parts]) for name in ("keys", "key_branch"))
        width = max(part.value.shape[1] for part in parts)
        value = np.concatenate(
            [part.value if part.value.size else np.full((len(part), width), np.nan) for part in parts]
        )
        pool = Tree.bare(np.concatenate([part.nodes for part in parts]), keys, key_branch)
        pool = replace(pool, value=value, names=names, categories=categories)
        order = stands_for[level_order(first_child[stands_for], pool["n_children"][stands_for])]
        return pool._reordered(order, pool.is_leaf)

    def with_splits(self, changed: Callable[[Split], Split]) -> "Tree":
        """With each split replaced by one of as many branches. Figures, marks and names stay."""
        new = Tree.of([None if self.is_leaf[node] else changed(self.split(node)) for node in range(len(self))])
        fields = {field: new[field] for field in ("feature", *_SPLIT_FIELDS) if field != "n_children"}
        return replace(self.having(**fields), keys=new.keys, key_branch=new.key_branch, categories={})

    def subtree(self, node: int) -> "Tree":
        return self._reordered(np.flatnonzero(self.under(node)), self.is_leaf)

    def _reordered(self, order: Integers, collapsed: Mask) -> "Tree":
        nodes, ends = self.nodes[order], collapsed[order]
        nodes["feature"][ends] = LEAF
        for field in _SPLIT_FIELDS:
            nodes[field][ends] = 0
        keys = runs(self.first_key[order], nodes["n_keys"])
        names, categories = _renumbered(self.names, order), _renumbered(self.categories, order)
        value = self.value[order]
        mean = value if self.mean is self.value else self.mean[order]
        figures, sides = (mean, self.variance[order], value), None if self.sides is None else self.sides[order]
        splits = nodes, self.keys[keys], self.key_branch[keys]
        return Tree(*splits, *figures, names, categories, sides, self.amounts_at(order))


def _renumbered(by_node: Mapping[int, Any], order: Integers) -> dict[int, Any]:
    kept = np.flatnonzero(np.isin(order, list(by_node))).tolist() if by_node else []
    return {node: by_node[order[node]] for node in kept}


def level_order(first_child: Integers, n_children: Integers) -> Integers:
    order = np.empty(len(first_child), np.int64)
    return order[: kernels.list_by_level(first_child.astype(np.int64), n_children.astype(np.int64), order)]

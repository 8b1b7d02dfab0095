"""Compiled walks over a tree. Routing is defined here, and nowhere else."""

from typing import Any

import numpy as np

from treegui.base.arrays import Array, Floats, Integers, Mask
from treegui.base.compiled import kernel, small_step

UNSEEN = -1.0
LAST_BIT = 63
ROUTE = np.dtype(
    [
        # A `plain` split has two branches. Values from `cut` up take the second,
        ("cut", np.float64),
        ("exceptions", np.int64),  # but each category whose bit is set here takes the opposite one.
        ("column", np.int32),
        ("first_child", np.int32),
        ("first_key", np.int32),
        ("n_keys", np.int32),
        ("blank_branch", np.int32),
        ("other_branch", np.int32),
        ("by_category", np.bool_),
        ("plain", np.bool_),
        ("saw_blanks", np.bool_),
    ],
    align=True,
)


@small_step
def _keyed_branch(node: Any, keys: Floats, key_branch: Integers, value: float) -> Any:
    """Negative for a category that the split does not list."""
    if not node.n_keys:
        return -1 if node.by_category else 0
    at, count = np.uint32(node.first_key), np.uint32(node.n_keys)
    while count > 1:  # A binary search for the last key that is not above the value, with no branch to mispredict.
        half = np.uint32(count >> 1)
        at = np.uint32(at + half * (keys[np.uint32(at + half)] <= value))
        count = np.uint32(count - half)
    if not node.by_category:
        return np.int64(at) - node.first_key + (keys[at] <= value)
    return key_branch[at] if keys[at] == value else -1


@kernel
def route(
    nodes: Array,
    keys: Floats,
    key_branch: Integers,
    has_categories: bool,
    block: Floats,
    found: Integers,
    met: Mask,
    moving: Integers,
) -> None:
    """Send each row of `block` (a column of it, as it is stored) to its leaf.

    `found` begins as zeros, and gets each row's leaf and its surprise: `node + 1` for an unexpected blank there and
    `-node - 1` for an unseen category. `met` marks the nodes that a blank reached. As many rows as `moving` holds
    go down a level at a time, so that none waits for the memory or the branches of another.
    """
    leaves, surprises = found[0], found[1]
    for start in range(0, block.shape[1] if nodes[0].column >= 0 else 0, len(moving)):
        count = min(len(moving), block.shape[1] - start)
        for place in range(count):
            moving[place] = start + place
        while count:
            still = 0
            for place in range(count):
                row = np.uint32(moving[np.uint32(place)])
                at = np.uint32(leaves[row])
                node = nodes[at]
                value = block[np.uint32(node.column), row]
                branch = np.int64(value >= node.cut)
                is_plain = node.plain
                if has_categories:  # The same steps for every node, so that the processor need not guess its kind.
                    branch ^= (node.exceptions >> np.int64(value if 0 <= value < LAST_BIT else LAST_BIT)) & 1
                    is_plain &= not (node.by_category & (value == UNSEEN))
                if np.isnan(value):
                    branch = node.blank_branch
                    met[at] = True
                    if not (node.saw_blanks or surprises[row]):
                        surprises[row] = at + 1
                elif not is_plain:
                    branch = _keyed_branch(node, keys, key_branch, value)
                    branch = node.other_branch if branch < 0 else branch
                    if node.by_category and value == UNSEEN and not surprises[row]:
                        surprises[row] = -np.int64(at) - 1
                leaves[row] = child = node.first_child + branch
                moving[np.uint32(still)] = row
                still += nodes[np.uint32(child)].column >= 0
            count = still


@kernel
def add_upward(parent: Integers, values: Floats) -> None:
    for node in range(len(parent) - 1, 0, -1):
        for column in range(values.shape[1]):
            values[parent[node], column] += values[node, column]


@kernel
def add_downward(parent: Integers, values: Floats) -> None:
    for node in range(1, len(parent)):
        values[node] += values[parent[node]]


@kernel
def list_by_level(first_child: Integers, n_children: Integers, order: Integers) -> int:
    """Fill `order` with the nodes that node 0 leads to, level by level, and count them."""
    order[0], done, listed = 0, 0, 1
    while done < listed:
        node = order[done]
        for branch in range(n_children[node]):
            order[listed] = first_child[node] + branch
            listed += 1
        done += 1
    return listed

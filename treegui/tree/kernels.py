"""Compiled walks over a tree. Routing is defined here, and nowhere else."""

import numpy as np

from treegui.base.arrays import Array, Floats, Integers, Mask
from treegui.base.compiled import kernel

UNSEEN = -1.0
ROUTE = np.dtype(
    [
        ("cut", np.float64),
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


@kernel
def route(
    nodes: Array, keys: Floats, key_branch: Integers, block: Floats, leaves: Integers, surprises: Integers, met: Mask
) -> None:
    """Send each row of `block` (a column of it, as it is stored) to its leaf.

    A row's surprise is `node + 1` for an unexpected blank there and `-node - 1` for an unseen category.
    `met` marks the nodes that a blank reached.
    """
    for row in range(block.shape[1]):
        at, surprise = 0, 0
        while nodes[at].column >= 0:
            node = nodes[at]
            value = block[np.uint32(node.column), row]
            if np.isnan(value):
                branch = node.blank_branch
                met[at] = True
                if not (node.saw_blanks or surprise):
                    surprise = at + 1
            elif node.plain:
                branch = np.int32(value >= node.cut)
            else:
                low, high = node.first_key, node.first_key + node.n_keys
                while low < high:
                    middle = (low + high) >> 1
                    if keys[middle] <= value:
                        low = middle + 1
                    else:
                        high = middle
                if not node.by_category:
                    branch = low - node.first_key
                elif low > node.first_key and keys[low - 1] == value:
                    branch = key_branch[low - 1]
                else:
                    branch = node.other_branch
                    if value == UNSEEN and not surprise:
                        surprise = -at - 1
            at = node.first_child + branch
        leaves[row], surprises[row] = at, surprise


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

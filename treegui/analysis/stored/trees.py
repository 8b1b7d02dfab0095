"""A project keeps its trees as arrays. A forest's JSON would be many times the size, and far slower to write."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from treegui.base.arrays import Array
from treegui.model.predictor import Predictor
from treegui.model.stored.values import require
from treegui.model.tree import LEAF, NODE, Tree

_FIGURES = ("mean", "variance", "value")
_OF_A_SINGLE_TREE = ("sides", "amounts")  # Figures that only a comparison has, or a tree with formulas for payoffs.
_NODE_FIELDS = NODE.names or ()
_ByNode = Sequence[tuple[int, Any]]


def pack(trees: Sequence[Tree]) -> bytes:
    """All the trees end to end, in NumPy's own format. The nodes' names are not included."""
    arrays = {field: np.concatenate([tree[field] for tree in trees]) for field in _NODE_FIELDS}
    for name in (*_FIGURES, "keys", "key_branch"):
        arrays[name] = np.concatenate([getattr(tree, name) for tree in trees])
    arrays |= {name: values for name in _OF_A_SINGLE_TREE if (values := getattr(trees[0], name)) is not None}
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, sizes=[len(tree) for tree in trees], **arrays)
    return buffer.getvalue()


def unpack(arrays: Mapping[str, Array], names: Sequence[_ByNode], categories: Sequence[_ByNode]) -> tuple[Tree, ...]:
    """`names` and `categories` have each tree's, as far as any has some."""
    n_nodes = arrays["sizes"].sum()
    require(all(len(arrays[name]) == n_nodes for name in (*_NODE_FIELDS, *_FIGURES)), "its trees are cut short")
    require((arrays["sizes"] > 0).all(), "a tree has no nodes")
    nodes = np.zeros(n_nodes, NODE)
    for field in _NODE_FIELDS:
        nodes[field] = arrays[field]
    ends = np.cumsum(arrays["sizes"])
    key_ends = np.cumsum(nodes["n_keys"])[ends - 1]
    require(key_ends[-1] == len(arrays["keys"]) == len(arrays["key_branch"]), "its splits are cut short")
    figures = [name for name in (*_FIGURES, *_OF_A_SINGLE_TREE) if name in arrays]
    trees: list[Tree] = []
    for end, size, key_start, key_end in zip(ends, arrays["sizes"], [0, *key_ends], key_ends, strict=False):
        part, keys = slice(end - size, end), slice(key_start, key_end)
        trees.append(
            Tree(
                nodes=nodes[part],
                keys=arrays["keys"][keys].astype(float),
                key_branch=arrays["key_branch"][keys].astype(np.int32),
                names={int(node): str(name) for node, name in _of_tree(names, len(trees))},
                categories={int(node): tuple(map(int, levels)) for node, levels in _of_tree(categories, len(trees))},
                **{name: arrays[name][part].astype(float) for name in figures},
            )
        )
    return tuple(trees)


def _of_tree(stored: Sequence[_ByNode], place: int) -> _ByNode:
    return stored[place] if place < len(stored) else ()


def check_sound(model: Predictor) -> None:
    """The compiled routing checks no bounds, so nothing may point outside its tree."""
    width = model.node_width
    for tree in model.trees:
        children, inner = tree["n_children"], ~tree.is_leaf
        require(children.min() >= 0 and children.sum() == len(tree) - 1, "its nodes do not form a tree")
        require((tree.parent[1:] < np.arange(1, len(tree))).all(), "its nodes do not form a tree")
        has_column = (tree["feature"] >= 0) & (tree["feature"] < len(model.features))
        require(np.where(inner, has_column, tree["feature"] == LEAF).all(), "a split has no column")
        cuts = np.where(tree["by_category"], 0, tree["n_keys"])
        for branches in (tree["blank_branch"], tree["other_branch"], cuts):
            require(((branches >= 0) & (branches < children))[inner].all(), "a branch is missing")
        most = np.repeat(children, tree["n_keys"])
        require(((tree.key_branch >= 0) & (tree.key_branch < most)).all(), "a branch is missing")
        require(tree.value.shape == tree.mean.shape == (len(tree), width), "its values do not match its target")

"""Sending rows down trees, a block at a time so that the table is never copied whole."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Array, Floats, Integers, Mask
from treegui.base.threads import parallel
from treegui.model import kernels
from treegui.model.tree import Tree

Columns = Sequence[Floats] | Mapping[int, Floats]
Rows = int | Integers  # The first so many rows of some columns, or the rows at these places.

_BLOCK_CELLS = 1 << 18  # 2 MB, which stays in the processor's cache.
_FEWEST_BLOCK_ROWS, _MOST_BLOCK_ROWS = 2048, 32768  # Enough to repay a call, and few enough to share among threads.
_ROWS_IN_STEP = 512  # How many go down the tree together.


@dataclass(frozen=True)
class Routes:
    """Each row's leaf and first surprise, as `kernels.route` gives them, and the nodes that blanks reached."""

    leaves: Integers
    surprises: Integers
    met_blanks: Mask


class Router:
    """A tree in the form that the kernel walks. Blocks hold the columns of `features`, in that order."""

    def __init__(self, tree: Tree, features: Integers) -> None:
        self.tree = tree
        self._nodes: Array = np.zeros(len(tree), kernels.ROUTE)
        for field in ("n_keys", "blank_branch", "other_branch", "by_category", "saw_blanks"):
            self._nodes[field] = tree[field]
        self._nodes["column"] = np.where(tree.is_leaf, -1, np.searchsorted(features, tree["feature"]))
        self._nodes["first_child"], self._nodes["first_key"] = tree.first_child, tree.first_key
        self._nodes["plain"] = plain = (tree["n_keys"] == 1) & ~tree["by_category"]
        self._nodes["cut"][plain] = tree.keys[tree.first_key[plain]]
        self._has_categories = bool(tree["by_category"].any())
        if self._has_categories:
            self._make_groupings_plain()

    def _make_groupings_plain(self) -> None:
        """Two groups of the first few categories can be told apart by one bit each, which is quicker than a search."""
        tree, nodes = self.tree, self._nodes
        node_of_key = np.repeat(np.arange(len(tree)), tree["n_keys"])
        is_plain = tree["by_category"] & (tree["n_children"] == 2)
        is_plain[node_of_key[tree.keys >= kernels.LAST_BIT]] = False
        is_exception = is_plain[node_of_key] & (tree.key_branch != tree["other_branch"][node_of_key]) & (tree.keys >= 0)
        np.add.at(nodes["exceptions"], node_of_key[is_exception], 1 << tree.keys[is_exception].astype(np.int64))
        nodes["cut"][is_plain] = np.where(tree["other_branch"][is_plain], -np.inf, np.inf)
        nodes["plain"] |= is_plain

    def route(self, block: Floats) -> Routes:
        found, met = np.zeros((2, block.shape[1]), np.int32), np.zeros(len(self.tree), bool)
        moving = np.empty(_ROWS_IN_STEP, np.int32)
        kernels.route(
            self._nodes, self.tree.keys, self.tree.key_branch, self._has_categories, block, found, met, moving
        )
        return Routes(found[0], found[1], met)


def n_rows_in(rows: Rows) -> int:
    return rows if isinstance(rows, int) else len(rows)


def at_rows(values: Floats, rows: Rows) -> Floats:
    return values[:rows] if isinstance(rows, int) else values[rows]


def in_blocks(rows: Rows, n_features: int = 1) -> Iterator[slice | Integers]:
    size, n_rows = min(max(_BLOCK_CELLS // max(n_features, 1), _FEWEST_BLOCK_ROWS), _MOST_BLOCK_ROWS), n_rows_in(rows)
    for start in range(0, max(n_rows, 1), size):
        yield slice(start, min(start + size, n_rows)) if isinstance(rows, int) else rows[start : start + size]


def block_of(columns: Columns, features: Integers, rows: slice | Integers) -> Floats:
    block = np.empty((len(features), rows.stop - rows.start if isinstance(rows, slice) else len(rows)))
    for place, feature in enumerate(features.tolist()):
        block[place] = columns[feature][rows]
    return block


def route(tree: Tree, columns: Columns, rows: Rows, threads: int | None = None) -> Routes:
    features = tree.used_features
    router = Router(tree, features)
    blocks = in_blocks(rows, len(features))
    parts = parallel(lambda part: router.route(block_of(columns, features, part)), blocks, threads)
    return Routes(
        np.concatenate([part.leaves for part in parts]),
        np.concatenate([part.surprises for part in parts]),
        np.any([part.met_blanks for part in parts], axis=0),
    )

"""Running the compiled growth loop. Large nodes share out their columns among threads; small ones go whole to one."""

from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Array, Floats, Integers
from treegui.base.threads import parallel
from treegui.learn.engine import kernels
from treegui.learn.engine.kernels import Growth, Space, Work
from treegui.learn.engine.records import CANDIDATE, NO_CHILD, NO_COLUMN, NODE, STATE

# With fewer, starting threads costs more than they save.
CELLS_WORTH_SHARING = 200_000
# With this many subtrees for each thread, none is left working alone for long.
_SUBTREES_PER_THREAD = 4
# A split of numbers has three runs of rows: below the cut, above it, and blank.
_SPARE_LEVELS = 3
# Room for so many at first. Splits with many categories make it grow.
_KEYS_PER_NODE = 4
# Deeper than this, the number of rows limits a tree before its depth does.
_DEPTH_WITHOUT_LIMIT = 30


@dataclass(frozen=True)
class Records:
    """A tree as the kernels leave it. Each key is a branch and one of its rows."""

    nodes: Array
    keys: Integers


@dataclass(frozen=True)
class Job:
    """One tree to be grown. A row has `width` classes or outputs, and no column has more than `most_levels`."""

    work: Work
    width: int
    most_levels: int

    def grow(self, threads: int) -> Records:
        n_columns, n_rows = self.work.words.shape
        if threads == 1 or n_rows * n_columns <= CELLS_WORTH_SHARING:
            return self._grow_from(_root(n_rows))
        defer_up_to = 0  # Under a leaf budget, no subtree can be grown without regard to the others.
        if self.work.rules["max_leaves"][0] >= n_rows:
            defer_up_to = max(n_rows // (_SUBTREES_PER_THREAD * threads), CELLS_WORTH_SHARING // n_columns)
        top = self._grow_from(_root(n_rows), min(threads, n_columns), defer_up_to)
        sizes = top.nodes["end"] - top.nodes["start"]
        deferred = sorted(np.flatnonzero(sizes <= defer_up_to).tolist(), key=lambda node: -sizes[node])
        subtrees = parallel(lambda node: self._grow_from(top.nodes[node]), deferred, threads)
        return _joined(top, dict(zip(deferred, subtrees, strict=True)))

    def root_merits(self) -> Floats:
        n_rows = len(self.work.origin)
        space = self._space(n_rows)
        kernels.run(self.work, space, _start(_root(n_rows), most_nodes=1), 0, 1)
        return space.candidates["merit"]

    def _grow_from(self, root: np.void, threads: int = 1, defer_up_to: int = 0) -> Records:
        n_rows = int(root["end"] - root["start"])
        spaces = [self._space(n_rows) for _ in range(threads)]
        growth = _start(root, self._most_nodes(n_rows))
        state = growth.state[0]
        state["task"], state["defer_up_to"] = kernels.NOTHING, defer_up_to
        # The threads are already awake, so half as much is worth sharing.
        state["share_above"] = n_rows if threads == 1 else CELLS_WORTH_SHARING // (2 * len(self.work.words))
        while True:
            kernels.run(self.work, spaces[0], growth, 0, kernels.UNSHARED)
            if state["task"] == kernels.FINISHED:
                return Records(growth.nodes[: state["n_nodes"]].copy(), growth.keys[: state["n_keys"]])
            if state["task"] == kernels.ENLARGE_KEYS:
                growth = growth._replace(keys=np.concatenate([growth.keys, growth.keys]))
            else:
                self._share_task(growth, spaces)

    def _share_task(self, growth: Growth, spaces: list[Space]) -> None:
        """Each thread takes some of the columns. All the candidates end in the first one's space."""
        shares = len(spaces)
        parallel(lambda share: kernels.run(self.work, spaces[share], growth, share, shares), range(shares))
        if growth.state["task"][0] == kernels.EXAMINE:
            for space in spaces[1:]:
                np.copyto(spaces[0].candidates, space.candidates, where=space.candidates["gain"] > 0)

    def _space(self, n_rows: int) -> Space:
        n_columns, stats = len(self.work.words), self.work.stats
        n_levels = min(self.most_levels, n_rows) + _SPARE_LEVELS
        return Space(
            sums=np.zeros((kernels.LEVEL + n_levels, kernels.FIRST + self.width)),
            levels=np.zeros((kernels.CURSOR + 1, n_levels), np.int64),
            level_figures=np.zeros(n_levels),
            candidates=np.zeros(n_columns, CANDIDATE),
            columns=np.zeros(n_columns, np.int64),
            words=np.empty(n_rows, np.int64),
            stats=np.empty((min(n_rows, len(stats)), stats.shape[1])),
        )

    def _most_nodes(self, n_rows: int) -> int:
        rules = self.work.rules[0]
        most_leaves = min(n_rows, int(rules["max_leaves"]))
        if not rules["multiway"]:
            most_leaves = min(most_leaves, 2 ** min(int(rules["max_depth"]), _DEPTH_WITHOUT_LIMIT))
        return 2 * most_leaves


def _root(n_rows: int) -> np.void:
    root: np.void = np.zeros(1, NODE)[0]
    root["end"], root["first_child"], root["column"] = n_rows, NO_CHILD, NO_COLUMN
    root["lower"], root["upper"] = -np.inf, np.inf
    return root


def _start(root: np.void, most_nodes: int) -> Growth:
    """A tree of one node, whose task is to examine it."""
    nodes = np.empty(most_nodes, NODE)
    nodes[0] = root
    state = np.zeros(1, STATE)
    state["task"], state["n_nodes"], state["n_leaves"] = kernels.EXAMINE, 1, 1
    keys, waiting = np.empty((_KEYS_PER_NODE * most_nodes, 2), np.int32), np.empty(most_nodes, np.int32)
    return Growth(nodes=nodes, keys=keys, waiting=waiting, state=state)


def _joined(top: Records, subtrees: dict[int, Records]) -> Records:
    """Each subtree's root takes the place of the node that it was grown from."""
    n_nodes, n_keys = len(top.nodes), len(top.keys)
    for node, subtree in subtrees.items():
        subtree.nodes["first_child"][subtree.nodes["first_child"] != NO_CHILD] += n_nodes
        subtree.nodes["first_key"] += n_keys
        top.nodes[node] = subtree.nodes[0]
        n_nodes += len(subtree.nodes)
        n_keys += len(subtree.keys)
    parts = [top, *subtrees.values()]
    return Records(np.concatenate([part.nodes for part in parts]), np.concatenate([part.keys for part in parts]))

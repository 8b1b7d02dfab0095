"""Growing many trees on binned columns, which is several times quicker than on sorted ones and nearly as exact."""

from dataclasses import fields

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.base.memory import require_memory
from treegui.base.threads import parallel
from treegui.learn.engine import histograms
from treegui.learn.engine.assembly import Grown
from treegui.learn.engine.grower import Grower, Rules
from treegui.learn.engine.kernels import BLANK_RANK, RANK_SHIFT, ROW_MASK
from treegui.learn.engine.records import NODE
from treegui.model.tree import Tree

_USUAL_BINS = 255  # As in LightGBM. More cost time at every node.
_RULES = np.dtype([(field.name, field.type) for field in fields(Rules)], align=True)


class BinnedGrower:
    """Bins a grower's sorted columns once, then grows any number of trees, from any thread."""

    def __init__(self, grower: Grower, threads: int) -> None:
        self.features, self.columns = grower.features, grower.columns
        n_columns, n_rows = grower.words.shape
        by_column = np.empty((n_columns, n_rows), np.promote_types(np.min_scalar_type(grower.most_levels + 1), "u2"))

        def make_bins(column: int) -> Integers:
            grower.progress.check()
            words = grower.words[column]
            rows = words & ROW_MASK
            ends = _bin_ends(words >> RANK_SHIFT, n_rows if grower.nominal[column] else _USUAL_BINS)
            sizes = np.diff(ends, prepend=0)
            by_column[column][rows] = np.repeat(np.arange(len(ends), dtype=by_column.dtype), sizes)
            edges = rows.take(np.column_stack([ends - sizes, ends - 1]), mode="clip")
            return edges if grower.rows is None else grower.rows[edges]

        edge_rows = parallel(make_bins, range(n_columns), threads)
        self._bins = histograms.Bins(
            by_row=by_column.T.copy(),
            by_column=by_column,
            first=np.cumsum([0, *map(len, edge_rows)]),
            edge_rows=np.concatenate(edge_rows),
            nominal=grower.nominal,
            direction=grower.directions,
        )
        self._most_bins = max(map(len, edge_rows))

    def grow(
        self, weights: Floats, totals: Floats, rows: Integers, n_drawn: int, rules: Rules
    ) -> tuple[Tree, Integers]:
        """A tree without figures, and each row's leaf. A row's total is its weight times its answer.

        `rows` has them all, and is used up. The first `n_drawn` choose the splits.
        """
        most_leaves = int(np.clip(n_drawn // rules.min_leaf, 1, rules.max_leaves))
        most_nodes, n_columns, shape = 2 * most_leaves - 1, len(self.features), (most_leaves, self._bins.first[-1], 3)
        require_memory(8.0 * np.prod(shape), "Boosting on this table")
        offered = np.tile(np.arange(n_columns) < rules.max_features, (most_nodes, 1))
        if rules.max_features < n_columns:
            offered = np.random.default_rng(rules.seed).permuted(offered, axis=1)
        growth = histograms.Growth(
            rules=np.array([tuple(vars(rules).values())], _RULES),
            weights=weights,
            totals=totals,
            noise=float(totals @ totals / weights.sum()),
            offered=offered,
            rows=rows,
            spare_rows=np.empty_like(rows),
            nodes=np.zeros(most_nodes, NODE),
            keys=np.empty((most_leaves * self._most_bins, 2), np.int64),
            histograms=np.empty(shape),
            histogram_of=np.zeros(most_nodes, np.int64),
            goes_right=np.empty(self._most_bins, bool),
        )
        n_nodes = histograms.grow(self._bins, growth, n_drawn)
        grown = Grown(growth.nodes[:n_nodes], growth.keys, rows, self.features, self.columns)
        return grown.tree, grown.leaf_of_each(len(rows))


def _bin_ends(ranks: Integers, n_bins: int) -> Integers:
    """Where each bin ends in a sorted column. Equal values share one, and the last has the blanks, if any."""
    n_known = int(np.searchsorted(ranks, BLANK_RANK))
    ends = np.append(np.flatnonzero(ranks[1:n_known] != ranks[:n_known][:-1]) + 1, n_known)
    if len(ends) > n_bins:
        # A common value, such as 0, gets a bin of its own, and leaves the other bins to the rest.
        sizes, even_size = np.diff(ends, prepend=0), n_known // n_bins
        is_common, running = sizes > even_size, np.cumsum(np.minimum(sizes, even_size))
        is_end = is_common | np.roll(is_common, -1)
        # Bins narrow toward both ends, where a few rows may lie far apart.
        shares = (1 - np.cos(np.linspace(0, np.pi, n_bins + 1)[1:])) / 2
        is_end[np.searchsorted(running, shares * running[-1])] = True
        ends = ends[is_end]
    return np.append(ends, len(ranks))

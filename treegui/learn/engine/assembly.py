"""The kernels' records become a tree, with real thresholds and categories in place of ranks."""

from collections.abc import Sequence

import numpy as np

from treegui.base.arrays import Array, Floats, Integers, Mask, runs, totals_by
from treegui.base.compiled import kernel
from treegui.base.threads import lazy
from treegui.learn.engine.records import NO_CHILD
from treegui.model.features import Feature
from treegui.model.tree import LEAF, NODE, Tree, level_order

_FEWEST_DIGITS = 4  # With fewer, a threshold could lie far from the middle of its gap.
_POWERS = np.array([float(10**power) for power in range(23)])  # The powers of ten that a float holds exactly.
_MOST_EXACT_DIGITS = 15  # A float holds any decimal of so many.
_SMALLEST_USUAL, _LARGEST_USUAL = 1e-7, 1e8  # Rounding a number of this size needs only those powers.
_CLOCK_UNITS = (1.0, 60.0, 3600.0, 86400.0)  # In seconds.


def number_between(low: Floats, high: Floats) -> Floats:
    """The midpoints, to the fewest significant digits that keep them above `low` and not above `high`."""
    low, high, found = np.array(low, float), np.array(high, float), np.empty(len(low))
    _round_usual_midpoints(low, high, found)
    for at in np.flatnonzero(np.isnan(found)):  # Text rounds any number rightly, but slowly.
        roundings = (float(f"{low[at] / 2 + high[at] / 2:.{digits}g}") for digits in range(_FEWEST_DIGITS, 18))
        found[at] = next((rounded for rounded in roundings if low[at] < rounded <= high[at]), high[at])
    return found


@kernel
def _round_usual_midpoints(low: Floats, high: Floats, found: Floats) -> None:
    """The others are left as NaN."""
    for at in range(len(found)):
        middle, found[at] = low[at] / 2 + high[at] / 2, np.nan
        if not _SMALLEST_USUAL <= abs(middle) < _LARGEST_USUAL:
            continue
        magnitude = int(np.floor(np.log10(abs(middle))))
        for decimals in range(_FEWEST_DIGITS - 1 - magnitude, _MOST_EXACT_DIGITS - magnitude):
            scale = _POWERS[abs(decimals)]
            rounded = np.rint(middle / scale) * scale if decimals < 0 else np.rint(middle * scale) / scale
            if low[at] < rounded <= high[at]:
                found[at] = rounded
                break


def moment_between(low: Floats, high: Floats) -> Floats:
    """A midnight near the middle if there is one between, or else a whole hour, minute or second."""
    found = high.copy()
    for unit in _CLOCK_UNITS:
        rounded = np.floor((low + high) / 2 / unit + 0.5) * unit
        found = np.where((low < rounded) & (rounded <= high), rounded, found)
    return found


class Grown:
    """A tree as the kernels leave it. Its thresholds are worked out only if it is asked for."""

    def __init__(
        self, nodes: Array, key_rows: Integers, rows: Integers, features: Sequence[Feature], columns: Sequence[Floats]
    ) -> None:
        nodes["n_children"][nodes["first_child"] == NO_CHILD] = 0
        self._nodes = nodes.take(level_order(nodes["first_child"], nodes["n_children"]))
        self._is_inner = self._nodes["first_child"] != NO_CHILD
        self._key_rows, self._features, self._columns = key_rows, features, columns
        self.rows = rows  # The presorted rows that it was grown on.

    @property
    def n_children(self) -> Integers:
        return self._nodes["n_children"]

    @property
    def gains(self) -> Floats:
        """The weighted impurity that each node's split removes."""
        return np.where(self._is_inner, self._nodes["gain"], 0.0)

    def merits(self) -> Floats:
        """For each feature, the merit of all the splits on it."""
        inner = self._nodes[self._is_inner]
        return totals_by(inner["column"], inner["merit"], len(self._features))

    @lazy
    def leaves(self) -> Integers:
        """Of each of its `rows`."""
        leaves = np.flatnonzero(~self._is_inner)
        leaves = leaves[np.argsort(self._nodes["start"][leaves])]
        return np.repeat(leaves, self._nodes["end"][leaves] - self._nodes["start"][leaves])

    def leaf_of_each(self, n_rows: int) -> Integers:
        """For all the presorted rows, in their order. Those that it was not grown on have 0."""
        leaves = np.zeros(n_rows, np.int64)
        leaves[self.rows.astype(np.int64)] = self.leaves  # NumPy is twice as slow with narrower indexes.
        return leaves

    @lazy
    def tree(self) -> Tree:
        """Without figures."""
        records, is_inner, features = self._nodes, self._is_inner, self._features
        inner = records.compress(is_inner)
        is_category = np.array([feature.kind == "category" for feature in features])[inner["column"]]
        keys = _stored_keys(_found_keys(inner, self._key_rows, self._columns), inner["column"], is_category, features)

        nodes = np.zeros(len(records), NODE)
        nodes["feature"], nodes["n_children"] = np.where(is_inner, records["column"], LEAF), records["n_children"]
        nodes["n_keys"][is_inner], nodes["by_category"][is_inner] = keys.counts, is_category
        nodes["blank_branch"][is_inner], nodes["saw_blanks"][is_inner] = inner["blank_branch"], inner["saw_blanks"]
        tree = Tree.bare(nodes, keys.values, keys.branches)
        # Where the test is only whether a value is blank, a new category goes with the values.
        parts_categories = (nodes["n_keys"] > 0) & nodes["by_category"]
        parts_categories[parts_categories] = np.maximum.reduceat(keys.branches, tree.first_key[parts_categories]) > 0
        nodes["other_branch"] = np.where(parts_categories, records["other_branch"], 0)
        return tree


class _Keys:
    """Those of all the splits, end to end."""

    def __init__(self, counts: Integers) -> None:
        self.counts, self.firsts = counts, np.cumsum(counts) - counts  # For each split.
        self.values = np.empty(int(counts.sum()))
        self.branches = np.zeros(len(self.values), np.int32)

    def places(self, splits: Mask) -> Integers:
        return runs(self.firsts[splits], self.counts[splits])


def _found_keys(inner: Array, key_rows: Integers, columns: Sequence[Floats]) -> _Keys:
    """The values on either side of each threshold, or each category. The kernel names a row that has each."""
    found = _Keys(inner["n_keys"])
    found.branches[:], rows = key_rows.take(runs(inner["first_key"], inner["n_keys"]), axis=0).T
    feature_of_key = np.repeat(inner["column"], inner["n_keys"])
    by_feature = np.argsort(feature_of_key.astype(np.uint16), kind="stable")
    counts = np.bincount(feature_of_key)
    ends = np.cumsum(counts).tolist()
    for feature in np.flatnonzero(counts).tolist():
        keys = by_feature[ends[feature] - counts[feature] : ends[feature]]
        found.values[keys] = columns[feature][rows[keys]]
    return found


def _stored_keys(found: _Keys, tested: Integers, is_category: Mask, features: Sequence[Feature]) -> _Keys:
    """As a tree has them: a threshold, or categories with their branches. `tested` has each split's feature."""
    is_date = np.array([feature.counts_seconds for feature in features])[tested]
    scale_length = np.array([len(feature.levels) if feature.ordered else 0 for feature in features])[tested]
    is_cut, is_scale = ~is_category & (found.counts > 0), (scale_length > 0) & (found.counts > 0)
    stored = _Keys(np.where(is_cut, 1, np.where(is_scale, scale_length, found.counts)))

    def either_side(splits: Mask) -> tuple[Floats, Floats]:
        return found.values[found.firsts[splits]], found.values[found.firsts[splits] + 1]

    for splits, between in ((is_cut & ~is_date, number_between), (is_cut & is_date, moment_between)):
        if splits.any():
            stored.values[stored.firsts[splits]] = between(*either_side(splits))
    if (is_grouping := is_category & ~is_scale).any():
        to, source = stored.places(is_grouping), found.places(is_grouping)
        stored.values[to], stored.branches[to] = found.values[source], found.branches[source]
    if is_scale.any():  # A cut in an ordered category is stored as the two groups that it makes.
        to, (below, above) = stored.places(is_scale), either_side(is_scale)
        stored.values[to] = to - np.repeat(stored.firsts[is_scale], scale_length[is_scale])
        stored.branches[to] = stored.values[to] > np.repeat((below + above) / 2, scale_length[is_scale])
    return stored

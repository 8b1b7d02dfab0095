"""The compiled grower for boosting: two-way splits between bins, for one output. Its kernels share this file.

A node's *histogram* has the sums of its rows in each bin of each column. Only the smaller child's is added up from
rows: the larger child's is its parent's less that one. No column is kept in order, so a split moves only row numbers.
"""

# The casts to np.int64 and np.uint64 are for numba, to which they are all integers.
# mypy: disable-error-code="arg-type, assignment"

from typing import Any, NamedTuple

import numpy as np

from treegui.base.arrays import Array, Floats, Integers, Mask
from treegui.base.compiled import kernel, small_step, step
from treegui.learn.engine.records import NO_CHILD, NO_COLUMN

# The sums of a bin.
WEIGHT, TOTAL, ROWS = range(3)
_GROUPING_STEPS = 3  # Categories seldom change sides after so many.


class Bins(NamedTuple):
    """Each column's bins rise with its values, and the last is for blanks. All columns' bins lie end to end."""

    by_row: Integers  # Each cell's bin within its column, as histograms read them,
    by_column: Integers  # and the same transposed, as splits read them.
    first: Integers  # For each column, and one more: where its bins begin.
    edge_rows: Integers  # For each bin, a row with its lowest value and a row with its highest.
    nominal: Mask  # For each column, whether it holds categories with no order.
    direction: Integers  # For each column, 1 or -1 if predictions may only rise or fall with it.


class Growth(NamedTuple):
    """A tree being grown."""

    rules: Array  # One record, with the fields of `grower.Rules`.
    weights: Floats  # For each row.
    totals: Floats  # For each row, its weight times its answer.
    noise: float  # What a split gains on average by chance.
    offered: Mask  # For each node, the columns that it may split.
    rows: Integers  # Each node owns a range. Those that choose its split come first, and the rest only follow.
    spare_rows: Integers
    nodes: Array  # NODE records, which begin as zeros.
    keys: Integers  # Pairs of a branch and one of its rows, as the exact grower leaves them.
    histograms: Floats  # One for each leaf.
    histogram_of: Integers  # For each node.
    goes_right: Mask  # For each bin of the column that is being split.


class _Sums(NamedTuple):
    weight: float
    total: float
    rows: float


@small_step
def _plus(sums: _Sums, histogram: Floats, at: int) -> _Sums:
    return _Sums(
        sums.weight + histogram[at, WEIGHT], sums.total + histogram[at, TOTAL], sums.rows + histogram[at, ROWS]
    )


@small_step
def _purity(rules: Any, left: _Sums, whole: _Sums, direction: int, bar: float) -> float:
    """That of the two branches, if the split is allowed and its purity is above `bar`. Otherwise 0."""
    near, far, rest = left.weight + rules.ridge, whole.weight - left.weight + rules.ridge, whole.total - left.total
    scaled = left.total * left.total * far + rest * rest * near
    if scaled <= bar * near * far or min(left.rows, whole.rows - left.rows) < rules.min_leaf:
        return 0.0
    return scaled / (near * far) if direction * (rest * near - left.total * far) >= 0 else 0.0


@step
def _sums_of(histogram: Floats) -> _Sums:
    sums = _Sums(0.0, 0.0, 0.0)
    for at in range(len(histogram)):
        sums = _plus(sums, histogram, at)
    return sums


@step
def _fill(histogram: Floats, bins: Bins, growth: Growth, rows: Integers) -> None:
    histogram[:] = 0.0
    for row in rows:
        weight, total = growth.weights[row], growth.totals[row]
        for column in range(np.uint64(bins.by_row.shape[1])):
            at = np.uint64(bins.first[column]) + bins.by_row[row, column]
            histogram[at, WEIGHT] += weight
            histogram[at, TOTAL] += total
            histogram[at, ROWS] += 1.0


@step
def _best_cut(rules: Any, histogram: Floats, whole: _Sums, direction: int, bar: float) -> Any:
    """The purity of the best cut that clears the bar, the first bin to its right, and the branch of blanks."""
    blank = len(histogram) - 1
    best, cut, blank_branch = 0.0, 0, 1
    for branch in range(1, -1 if histogram[blank, ROWS] else 0, -1):
        left = _Sums(0.0, 0.0, 0.0)
        if branch == 0:
            left = _plus(left, histogram, blank)
        for at in range(np.uint64(blank)):
            left = _plus(left, histogram, at)
            purity = _purity(rules, left, whole, direction, bar)
            if purity > 0:
                best, cut, blank_branch, bar = purity, np.int64(at) + 1, branch, purity * (1 + rules.tolerance)
    return best, cut, blank_branch


@step
def _group(histogram: Floats, whole: _Sums, goes_right: Mask) -> Any:
    """Part the categories by their means, as k-means does. Gives the sums on the left, and how many have rows."""
    middle, left, n_levels = whole.total / whole.weight, whole, 0
    for _ in range(_GROUPING_STEPS):
        left, n_levels = _Sums(0.0, 0.0, 0.0), 0
        for at in range(len(histogram)):
            n_levels += histogram[at, ROWS] > 0
            goes_right[at] = histogram[at, TOTAL] > middle * histogram[at, WEIGHT]
            if not goes_right[at]:
                left = _plus(left, histogram, at)
        if not 0 < left.rows < whole.rows:
            break
        middle = (left.total / left.weight + (whole.total - left.total) / (whole.weight - left.weight)) / 2
    return left, n_levels


@step
def _search(bins: Bins, growth: Growth, place: int) -> None:
    """Give a node its best split, if any gains. Of equals, the earlier column wins."""
    rules, node, histogram = growth.rules[0], growth.nodes[place], growth.histograms[growth.histogram_of[place]]
    whole = _sums_of(histogram[: bins.first[1]])
    if node.depth >= rules.max_depth or whole.rows < max(rules.min_split, 2 * rules.min_leaf):
        return
    unsplit = whole.total * whole.total / (whole.weight + rules.ridge)
    bar = unsplit + rules.tolerance * (unsplit + growth.noise)
    for column in range(len(bins.nominal)):
        if not growth.offered[place, column]:
            continue
        of_column = histogram[bins.first[column] : bins.first[column + 1]]
        if bins.nominal[column]:
            left, n_levels = _group(of_column, whole, growth.goes_right)
            # Many categories can be grouped to fit any noise, so they must gain more than noise would.
            charge = rules.level_cost * max(n_levels - rules.free_levels, 0) * growth.noise
            purity, cut, blank_branch = _purity(rules, left, whole, 0, bar + charge) - charge, 0, 0
        else:
            purity, cut, blank_branch = _best_cut(rules, of_column, whole, bins.direction[column], bar)
        if purity > bar:
            node.column, node.merit, node.cut, node.blank_branch = column, purity - unsplit, cut, blank_branch
            bar = purity * (1 + rules.tolerance)


@step
def _choose_branches(histogram: Floats, is_nominal: bool, node: Any, goes_right: Mask) -> int:
    """Set the branch of every bin of the node's column, and count the rows on the left that chose the split."""
    blank, whole = len(histogram) - 1, _sums_of(histogram)
    if is_nominal:
        _group(histogram, whole, goes_right)
        first = 0
        while not histogram[first, ROWS]:
            first += 1
        is_flipped = goes_right[first]  # The first category goes first, so that blanks alone are always on the right.
        for at in range(len(histogram)):
            goes_right[at] ^= is_flipped
    else:
        above = node.cut
        while above < blank and not histogram[above, ROWS]:
            above += 1
        node.cut = blank if above == blank else (node.cut + above) // 2  # The middle of any gap.
        for at in range(blank):
            goes_right[at] = at >= node.cut
        goes_right[blank] = node.blank_branch
    n_left = n_known_right = 0
    for at in range(len(histogram)):
        n_left += np.int64(histogram[at, ROWS]) * (not goes_right[at])
        n_known_right += np.int64(histogram[at, ROWS]) * (goes_right[at] and at < blank)
    node.other_branch, node.saw_blanks = 2 * n_left < whole.rows, histogram[blank, ROWS] > 0
    for at in range(0 if is_nominal else blank, len(histogram)):
        if not histogram[at, ROWS]:
            goes_right[at] = node.other_branch and n_known_right > 0
    node.blank_branch = goes_right[blank]
    return n_left


@step
def _write_keys(histogram: Floats, edge_rows: Integers, is_nominal: bool, node: Any, growth: Growth) -> None:
    """The rows on either side of a threshold, or one for each category."""
    blank, key = len(histogram) - 1, node.first_key
    for at in range(blank):
        if histogram[at, ROWS] > 0 if is_nominal else node.cut < blank and node.cut - 1 <= at <= node.cut:
            growth.keys[key, 0], growth.keys[key, 1] = growth.goes_right[at], edge_rows[at, np.int64(at < node.cut)]
            key += 1
    node.n_keys = key - node.first_key


@step
def _partition(rows: Integers, spare: Integers, bin_of_row: Integers, goes_right: Mask) -> Any:
    """Move the rows that go left to the front, and count them. Each side keeps its order."""
    left, right = np.uint64(0), np.uint64(0)
    for at in range(len(rows)):  # Each row is written to both sides, so there is no branch to mispredict.
        rows[left] = spare[right] = row = rows[at]
        is_right = np.uint64(goes_right[bin_of_row[row]])
        left += np.uint64(1) - is_right
        right += is_right
    for at in range(right):
        rows[left + at] = spare[at]
    return np.int64(left)


@step
def _best_leaf(nodes: Array) -> int:
    best, most = NO_CHILD, 0.0
    for place in range(len(nodes)):
        if nodes[place].first_child == NO_CHILD and nodes[place].merit > most:
            best, most = place, nodes[place].merit
    return best


@step
def _begin(node: Any, start: int, end: int, depth: int) -> None:
    node.start, node.end, node.depth = start, end, depth
    node.first_child, node.column = NO_CHILD, NO_COLUMN


@kernel
def grow(bins: Bins, growth: Growth, n_drawn: int) -> int:
    """Grow the tree, best split first, and count its nodes. The first `n_drawn` rows choose the splits."""
    nodes, rows, histograms, histogram_of = growth.nodes, growth.rows, growth.histograms, growth.histogram_of
    _begin(nodes[0], 0, len(rows), 0)
    n_nodes, n_keys, smaller, parent = 1, 0, 0, NO_CHILD
    while n_nodes < len(nodes):
        histogram_of[smaller] = n_nodes // 2
        new, start = histograms[n_nodes // 2], nodes[smaller].start
        _fill(new, bins, growth, rows[start : start + n_drawn])
        if parent != NO_CHILD:
            old = histograms[histogram_of[parent]]
            for at in range(len(old)):
                for k in range(3):
                    old[at, k] -= new[at, k]
        for place in range(max(n_nodes - 2, 0), n_nodes):
            _search(bins, growth, place)
        parent = _best_leaf(nodes[:n_nodes])
        if parent == NO_CHILD:
            break
        node = nodes[parent]
        column, own_bins = node.column, slice(bins.first[node.column], bins.first[node.column + 1])
        of_column = histograms[histogram_of[parent]][own_bins]
        n_left = _choose_branches(of_column, bins.nominal[column], node, growth.goes_right)
        node.first_child, node.n_children, node.first_key = n_nodes, 2, n_keys
        _write_keys(of_column, bins.edge_rows[own_bins], bins.nominal[column], node, growth)
        middle = node.start + _partition(
            rows[node.start : node.end], growth.spare_rows, bins.by_column[column], growth.goes_right
        )
        _begin(nodes[n_nodes], np.int64(node.start), middle, node.depth + 1)
        _begin(nodes[n_nodes + 1], middle, np.int64(node.end), node.depth + 1)
        histogram_of[n_nodes + node.other_branch], smaller = histogram_of[parent], n_nodes + 1 - node.other_branch
        n_drawn = min(n_left, np.int64(_sums_of(of_column).rows) - n_left)
        n_nodes, n_keys = n_nodes + 2, n_keys + node.n_keys
    return n_nodes

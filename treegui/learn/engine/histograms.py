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


@small_step
def _is_above(histogram: Floats, at: int, mean: float) -> Any:
    return histogram[at, TOTAL] > mean * histogram[at, WEIGHT]


@step
def _best_grouping(rules: Any, histogram: Floats, whole: _Sums, bar: float) -> Any:
    """The purity of the best grouping of categories that clears the bar, and the mean that parts its two groups.

    As in k-means, each mean to try is halfway between those of the last two groups. That needs no sorting.
    """
    best, chosen, middle = 0.0, 0.0, whole.total / whole.weight
    for _ in range(_GROUPING_STEPS):
        left = _Sums(0.0, 0.0, 0.0)
        for at in range(len(histogram)):
            if not _is_above(histogram, at, middle):
                left = _plus(left, histogram, at)
        purity = _purity(rules, left, whole, 0, max(bar, best))
        if purity > 0:
            best, chosen = purity, middle
        middle = (left.total / left.weight + (whole.total - left.total) / (whole.weight - left.weight)) / 2
    return best, chosen


@step
def _search(bins: Bins, growth: Growth, place: int) -> None:
    """Give a node its best split, if any gains. Of equals, the earlier column wins."""
    rules, node, histogram = growth.rules[0], growth.nodes[place], growth.histograms[growth.histogram_of[place]]
    whole = _Sums(0.0, 0.0, 0.0)
    for at in range(bins.first[1]):  # The bins of any one column have all the rows.
        whole = _plus(whole, histogram, at)
    if node.depth >= rules.max_depth or whole.rows < max(rules.min_split, 2 * rules.min_leaf):
        return
    unsplit = whole.total * whole.total / (whole.weight + rules.ridge)
    bar = unsplit + rules.tolerance * (unsplit + growth.noise)
    for column in range(len(bins.nominal)):
        if not growth.offered[place, column]:
            continue
        of_column = histogram[bins.first[column] : bins.first[column + 1]]
        cut, blank_branch, middle = 0, 0, 0.0
        if bins.nominal[column]:
            n_levels = 0
            for at in range(len(of_column)):
                n_levels += of_column[at, ROWS] > 0
            # Many categories can be grouped to fit any noise, so they must gain more than noise would.
            charge = rules.level_cost * max(n_levels - rules.free_levels, 0) * growth.noise
            purity, middle = _best_grouping(rules, of_column, whole, bar + charge)
            purity -= charge
        else:
            purity, cut, blank_branch = _best_cut(rules, of_column, whole, bins.direction[column], bar)
        if purity > bar:
            node.column, node.merit, bar = column, purity - unsplit, purity * (1 + rules.tolerance)
            node.cut, node.blank_branch, node.middle = cut, blank_branch, middle


@step
def _branches_of_categories(histogram: Floats, node: Any, goes_right: Mask) -> None:
    """The first category that has rows goes left, so that blanks alone are always on the right."""
    first = 0
    while not histogram[first, ROWS]:
        first += 1
    for at in range(len(histogram)):
        goes_right[at] = _is_above(histogram, at, node.middle) != _is_above(histogram, first, node.middle)


@step
def _branches_of_numbers(histogram: Floats, node: Any, goes_right: Mask) -> None:
    """The cut moves to the middle of any empty bins above it, or past them all if only blanks go right."""
    blank, above = len(histogram) - 1, node.cut
    while above < blank and not histogram[above, ROWS]:
        above += 1
    node.cut = blank if above == blank else (node.cut + above) // 2
    for at in range(blank):
        goes_right[at] = at >= node.cut
    goes_right[blank] = node.blank_branch


@step
def _set_branches(histogram: Floats, is_nominal: bool, node: Any, goes_right: Mask) -> int:
    """For every bin of the node's column. Also count the smaller branch's rows, of those that chose the split."""
    if is_nominal:
        _branches_of_categories(histogram, node, goes_right)
    else:
        _branches_of_numbers(histogram, node, goes_right)
    blank, left, right = len(histogram) - 1, 0.0, 0.0
    for at in range(len(histogram)):
        left += histogram[at, ROWS] * (not goes_right[at])
        right += histogram[at, ROWS] * goes_right[at]
    node.other_branch, node.saw_blanks = right > left, histogram[blank, ROWS] > 0
    tests_for_blank = goes_right[blank] and right == histogram[blank, ROWS]
    # Blanks and categories that no row shows take the larger branch, unless that one is for blanks alone.
    for at in range(0 if is_nominal else blank, len(histogram)):
        if not histogram[at, ROWS]:
            goes_right[at] = node.other_branch and not tests_for_blank
    node.blank_branch = goes_right[blank]
    return int(min(left, right))


@step
def _write_keys(histogram: Floats, edge_rows: Integers, is_nominal: bool, node: Any, growth: Growth) -> None:
    """A row for each category, or the rows on either side of a threshold."""
    blank, keys = len(histogram) - 1, growth.keys[node.first_key :]
    if is_nominal:
        for at in range(blank):
            if histogram[at, ROWS]:
                keys[node.n_keys, 0], keys[node.n_keys, 1] = growth.goes_right[at], edge_rows[at, 0]
                node.n_keys += 1
    elif node.cut < blank:
        keys[0, 0], keys[0, 1] = 0, edge_rows[node.cut - 1, 1]
        keys[1, 0], keys[1, 1] = 1, edge_rows[node.cut, 0]
        node.n_keys = 2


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
        histogram_of[smaller] = n_nodes // 2  # The first that is free. The larger child takes over its parent's.
        new, start = histograms[histogram_of[smaller]], nodes[smaller].start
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
        n_drawn = _set_branches(of_column, bins.nominal[column], node, growth.goes_right)
        node.first_child, node.n_children, node.first_key = n_nodes, 2, n_keys
        _write_keys(of_column, bins.edge_rows[own_bins], bins.nominal[column], node, growth)
        middle = node.start + _partition(
            rows[node.start : node.end], growth.spare_rows, bins.by_column[column], growth.goes_right
        )
        _begin(nodes[n_nodes], np.int64(node.start), middle, node.depth + 1)
        _begin(nodes[n_nodes + 1], middle, np.int64(node.end), node.depth + 1)
        histogram_of[n_nodes + node.other_branch], smaller = histogram_of[parent], n_nodes + 1 - node.other_branch
        n_nodes, n_keys = n_nodes + 2, n_keys + node.n_keys
    return n_nodes

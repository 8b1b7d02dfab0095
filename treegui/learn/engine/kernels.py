"""The compiled grower: exact splits over presorted columns. These kernels call each other, so they share a file.

Each column is an array of 64-bit words, one for each row, in the column's order:

    rank of the value (26 bits) | counts as a real row (1) | class (10) | row (26)

A node owns the same range in every column. Splitting it partitions each column stably, and renumbers the rows so
that a child's weights and targets lie together: the deeper the node, the more of its work stays in the cache.

One criterion serves all learners. Gini is squared error on class indicators, and a boosting step is squared error
with the second derivative as weight. A group of rows is described by its *sums*: weight, real rows, then the
weighted total of each class or output. A row is *real* unless it is one of the guided tree's synthetic rows.

The *bar* is the purity that a cut must exceed to be the best so far.

Hot loops index with unsigned integers, which spares numba the test for a negative index.
"""

# The casts to np.int64 and np.uint64 are for numba, to which they are all integers.
# mypy: disable-error-code="arg-type, assignment"

from typing import Any, NamedTuple

import numpy as np

from treegui.base.arrays import Array, Floats, Integers
from treegui.base.compiled import inlined, kernel, small_step, step
from treegui.base.instructions import AHEAD, prefetch
from treegui.learn.engine.records import NO_CHILD, NO_COLUMN

# The parts of a word.
CLASS_SHIFT, REAL_SHIFT, RANK_SHIFT = 26, 36, 37
ROW_MASK, CLASS_MASK = (1 << CLASS_SHIFT) - 1, (1 << (REAL_SHIFT - CLASS_SHIFT)) - 1
BLANK_RANK = ROW_MASK  # Above the rank of any value.

# The columns of `Space.sums`. Those from FIRST are the classes or outputs.
WEIGHT, REAL, FIRST = range(3)
# Its rows.
TOTAL = 0  # All the node's rows.
KNOWN = 1  # Those with a value in the column being searched,
BLANKS = 2  # and those without.
LEFT = 3  # The first branch of the split being tried.
CENTRE = 4  # Not sums, but what has been taken from each output.
FIGURES = 5  # Not sums, but the three below.
SPREAD = 6  # Not sums, but how much the categories differ in each output, or _TO_ORDER_BY.
LEVEL = 7  # From here, a row for each category.
NO_GROUP = NO_CUT = -1
# The node's impurity, the gain within which splits are equal, and the most that one row can add to a gain.
IMPURITY, SLACK, PER_ROW = range(3)

# The rows of `Space.levels`.
LEVEL_END = 0  # Where each category's rows end in the column.
LEVEL_ORDER = 1  # The categories, in the order being tried.
LEVEL_BRANCH = 2  # The branch of each category.
CURSOR = 3  # For each branch, where its next row goes.

# The tasks of the growth loop.
NOTHING = 0
EXAMINE = 1  # Search a new node's columns.
DIVIDE = 2  # Carry out a node's split. Categories are first searched again, since their branches were not kept.
PARTITION = 3  # Divide a split node's other columns among its children.
ENLARGE_KEYS = 4  # This and the next are for Python.
FINISHED = 5
UNSHARED = 0  # As the number of shares: one thread does the whole of each task.

# The ways in which a threshold can treat blanks.
_BLANKS_RIGHT, _BLANKS_ALONE, _BLANKS_LEFT = range(3)

CACHED_ROWS = 200_000  # What is looked up for so few rows stays in the cache, and needs no prefetching.
_ROUNDING = 1e-12  # A share of a sum that may be only its rounding error.
_BALANCED_SHARE = 0.4  # Of the rows, on each side of a balanced split. At a half, tied values would often forbid it.
_LAST_RESORT_SHARE = 1e-5  # A last resort has this share of its gain as its merit, so that other splits come first.
# C4.5 wants a tenth of the mean class's rows on each side of a threshold, but never asks for more than 25.
_C45_BRANCH_SHARE, _C45_BRANCH_ROWS = 0.1, 25.0
_MOST_ORDERS = 10  # Categories are ordered by so many classes at most. By all, the time would grow with their square.
_TO_ORDER_BY = -np.inf  # In the row SPREAD, it marks those classes.
_COUNTER_BITS, _MOST_COUNTERS = 62, 12  # The bits of one integer, and the most classes that can usefully share them.
_FEWEST_ROWS_TO_LEAP, _SHORTEST_LEAP, _ROWS_BETWEEN_LEAPS = 200, 8, 16  # With fewer, a leap costs more than it saves.
_SHELL_GAP_RATIO = 2.2  # Gonnet and Baeza-Yates's.
_SEED_STRIDE = 1_000_003  # A prime above any number of columns, so that seeds share no draws.
_SPLITMIX_STEP, _SPLITMIX_FACTOR = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9


class Work(NamedTuple):
    """What all threads share."""

    rules: Array  # One record, with the fields of `grower.Rules` and `grower._Facts`.
    words: Integers  # A row of them for each column.
    stats: Floats  # Each row's weight and, unless its class is in the words, its outputs.
    origin: Integers  # The number that each row had at first.
    moved_to: Integers  # Each row's new number, between dividing a node and partitioning it.
    branch_at: Integers  # By its new number, each row's branch, in a split of more than two.
    nominal: Array  # For each column, whether it holds categories with no order.
    direction: Integers  # For each column, 1 or -1 if predictions may only rise or fall with it.
    xlogx: Floats  # x log x for each whole count. Empty if sums need not be whole.
    cancel: Array  # One byte, set from outside to stop the work.


class Space(NamedTuple):
    """One thread's scratch."""

    sums: Floats  # See TOTAL and the rows after it.
    levels: Integers  # See LEVEL_END and the rows after it.
    level_figures: Floats  # A mean for each category, or a weight for each branch.
    candidates: Array  # A CANDIDATE for each column.
    columns: Integers  # The order in which columns are drawn.
    words: Integers  # Words on their way to new places,
    stats: Floats  # and stats likewise.


class Growth(NamedTuple):
    """A tree being grown."""

    nodes: Array  # NODE records.
    keys: Integers  # Pairs of a branch and one of its rows. See `_write_keys`.
    waiting: Integers  # The nodes to be split. The next is last.
    state: Array  # One STATE record.


class _Column(NamedTuple):
    """The part of `Work` that searching one column needs."""

    place: int
    words: Integers
    stats: Floats
    xlogx: Floats
    direction: int


class _Sweep(NamedTuple):
    """The cuts that `_scan` is to try."""

    whole: int  # The group being split: TOTAL or KNOWN.
    start: int  # The first row to move left,
    end: int  # and the one after the last.
    least: float  # The fewest real rows in a branch.
    bar: float  # The purity to beat.


# Scoring a split


@small_step
def _xlogx(table: Floats, x: float) -> Any:
    if len(table):
        return table[np.uint64(np.int64(x))]
    return x * np.log2(x) if x > 0 else 0.0


@small_step
def _purity(rules: Any, table: Floats, sums: Floats, group: int, without: int) -> Any:
    """Higher is purer, and a split gains its children's purity less its own. `without` is a part to take away."""
    sign, part = (0.0, TOTAL) if without == NO_GROUP else (1.0, without)
    weight, total = sums[group, WEIGHT] - sign * sums[part, WEIGHT], 0.0
    for k in range(FIRST, sums.shape[1]):
        amount = sums[group, k] - sign * sums[part, k]
        total += _xlogx(table, amount) if rules.entropy else amount * amount
    return total - rules.n_targets * _xlogx(table, weight) if rules.entropy else total / (weight + rules.ridge)


@small_step
def _judge(rules: Any, table: Floats, sums: Floats, whole: int, node: Any, direction: int, least: float) -> Any:
    """The children's purity, if LEFT may be split off from `whole`, else minus infinity; and their midpoint."""
    left, right = sums[LEFT, WEIGHT], sums[whole, WEIGHT] - sums[LEFT, WEIGHT]
    if min(sums[LEFT, REAL], sums[whole, REAL] - sums[LEFT, REAL]) < least or right <= _ROUNDING * left:
        return -np.inf, 0.0
    middle = 0.0
    if rules.constrained:
        last = sums.shape[1] - 1
        low = sums[LEFT, last] / (left + rules.ridge) + sums[CENTRE, last]
        high = (sums[whole, last] - sums[LEFT, last]) / (right + rules.ridge) + sums[CENTRE, last]
        if direction * (high - low) < 0 or min(low, high) < node.lower or max(low, high) > node.upper:
            return -np.inf, 0.0
        middle = (low + high) / 2
    return _purity(rules, table, sums, LEFT, NO_GROUP) + _purity(rules, table, sums, whole, LEFT), middle


@small_step
def _clear(sums: Floats, group: int) -> None:
    for k in range(sums.shape[1]):
        sums[group, k] = 0.0


@small_step
def _add_group(sums: Floats, into: int, group: int, sign: float) -> None:
    for k in range(sums.shape[1]):
        sums[into, k] += sign * sums[group, k]


@step
def _add_rows(rules: Any, words: Integers, stats: Floats, start: int, end: int, sums: Floats, into: int) -> None:
    weight, real, first = 0.0, 0, 0.0
    labelled, weighted, outputs, centre = rules.labelled, rules.weighted, stats.shape[1] - 1, sums[CENTRE, FIRST]
    for at in range(np.uint64(start), np.uint64(end)):
        word = words[at]
        row = np.uint64(word & ROW_MASK)
        amount = stats[row, 0] if weighted else 1.0
        weight += amount
        real += (word >> REAL_SHIFT) & 1
        if labelled:
            sums[into, np.uint64(FIRST + ((word >> CLASS_SHIFT) & CLASS_MASK))] += amount
        else:
            first += amount * (stats[row, 1] - centre)
            for k in range(1, outputs):
                sums[into, FIRST + k] += amount * (stats[row, 1 + k] - sums[CENTRE, FIRST + k])
    sums[into, WEIGHT] += weight
    sums[into, REAL] += weight if rules.counted else real
    sums[into, FIRST] += first


@step
def _describe(rules: Any, words: Integers, stats: Floats, table: Floats, sums: Floats, node: Any) -> Any:
    """Total a node's rows, and say whether any split could gain."""
    _clear(sums, TOTAL)
    _clear(sums, CENTRE)
    squares, widest, varies = 0.0, 0.0, rules.labelled
    if not rules.labelled:
        for k in range(1, stats.shape[1]):
            first, weight, total, square = stats[node.start, k], 0.0, 0.0, 0.0
            for row in range(np.uint64(node.start), np.uint64(node.end)):
                offset = stats[row, k] - first
                weight += stats[row, 0]
                total += stats[row, 0] * offset
                square += stats[row, 0] * offset * offset
            varies |= square > 0
            squares += square - total * total / weight
            widest = max(widest, square - total * total / weight)
            if not rules.entropy and rules.ridge == 0:  # Sums of offsets from the mean lose fewer digits.
                sums[CENTRE, FIRST + k - 1] = first + total / weight
    _add_rows(rules, words, stats, np.int64(node.start), np.int64(node.end), sums, TOTAL)
    impurity, slack = squares, 0.0
    if rules.labelled or rules.entropy:
        impurity = (0.0 if rules.entropy else sums[TOTAL, WEIGHT]) - _purity(rules, table, sums, TOTAL, NO_GROUP)
        slack = _ROUNDING * sums[TOTAL, WEIGHT]
    sums[FIGURES, IMPURITY], sums[FIGURES, SLACK] = impurity, rules.tolerance * impurity + slack
    if rules.labelled:
        for k in range(FIRST, sums.shape[1]):
            widest = max(widest, sums[TOTAL, k] * (1 - sums[TOTAL, k] / sums[TOTAL, WEIGHT]))
    # With many classes, two branches can remove only a part of the impurity, so chance gains less too.
    most = impurity
    if not rules.multiway:
        most = rules.n_targets * (sums[TOTAL, WEIGHT] if rules.entropy else 2 * widest)
    sums[FIGURES, PER_ROW] = min(impurity, most) / max(sums[TOTAL, REAL], 1.0)
    return varies and impurity > slack and sums[TOTAL, REAL] >= max(rules.min_split, 2 * rules.min_leaf)


# Searching a column


@small_step
def _same_rank(word: int, other: int) -> bool:
    return (word ^ other) >> RANK_SHIFT == 0


@small_step
def _ends_a_value(words: Integers, at: int) -> bool:
    return not _same_rank(words[at], words[at + np.uint64(1)])


# The next three move rows into LEFT one by one, and test each cut from running sums, without dividing. They stop at the
# first that may clear the bar. They return it or NO_CUT, LEFT's weight, and how many real rows they moved.
# Each kind of row has its own loop, since one loop for all is half as fast.


@small_step
def _move_classes(rules: Any, column: _Column, sums: Floats, sweep: _Sweep) -> Any:
    words, stats, table, whole = column.words, column.stats, column.xlogx, sweep.whole
    weighted, entropy = rules.weighted, rules.entropy
    weight, all_weight, real = sums[LEFT, WEIGHT], sums[whole, WEIGHT], 0
    left, right = 0.0, 0.0
    for k in range(FIRST, sums.shape[1]):
        here, there = sums[LEFT, k], sums[whole, k] - sums[LEFT, k]
        left += _xlogx(table, here) if entropy else here * here
        right += _xlogx(table, there) if entropy else there * there
    for at in range(np.uint64(sweep.start), np.uint64(sweep.end)):
        word = words[at]
        amount = stats[np.uint64(word & ROW_MASK), 0] if weighted else 1.0
        weight += amount
        real += (word >> REAL_SHIFT) & 1
        label = np.uint64(FIRST + ((word >> CLASS_SHIFT) & CLASS_MASK))
        here = sums[LEFT, label]
        there = sums[whole, label] - here
        sums[LEFT, label] = here + amount
        far = all_weight - weight
        if entropy:
            left += _xlogx(table, here + amount) - _xlogx(table, here)
            right += _xlogx(table, there - amount) - _xlogx(table, there)
            passes = left + right - _xlogx(table, weight) - _xlogx(table, far) > sweep.bar
        else:
            left += amount * (here + here + amount)
            right += amount * (amount - there - there)
            passes = left * far + right * weight > sweep.bar * weight * far
        if passes and _ends_a_value(words, at):
            return np.int64(at) + 1, weight, real
    return NO_CUT, weight, real


@small_step
def _move_numbers(rules: Any, column: _Column, sums: Floats, sweep: _Sweep) -> Any:
    """For one output, under squared error."""
    words, stats, real, cut = column.words, column.stats, 0, NO_CUT
    near, total, centre = sums[LEFT, WEIGHT] + rules.ridge, sums[LEFT, FIRST], sums[CENTRE, FIRST]
    both, all_total = sums[sweep.whole, WEIGHT] + 2 * rules.ridge, sums[sweep.whole, FIRST]
    for at in range(np.uint64(sweep.start), np.uint64(sweep.end)):
        word = words[at]
        row = np.uint64(word & ROW_MASK)
        near += stats[row, 0]
        total += stats[row, 0] * (stats[row, 1] - centre)
        real += (word >> REAL_SHIFT) & 1
        far, rest = both - near, all_total - total
        if total * total * far > (sweep.bar * far - rest * rest) * near and _ends_a_value(words, at):
            cut = np.int64(at) + 1
            break
    sums[LEFT, FIRST] = total
    return cut, near - rules.ridge, real


@small_step
def _move_outputs(rules: Any, column: _Column, sums: Floats, sweep: _Sweep) -> Any:
    """Under entropy every cut may clear the bar, as testing one costs as much as judging it."""
    words, stats, whole = column.words, column.stats, sweep.whole
    weight, real, entropy = sums[LEFT, WEIGHT], 0, rules.entropy
    for at in range(np.uint64(sweep.start), np.uint64(sweep.end)):
        word = words[at]
        row = np.uint64(word & ROW_MASK)
        amount, left, right = stats[row, 0], 0.0, 0.0
        weight += amount
        real += (word >> REAL_SHIFT) & 1
        for k in range(np.uint64(FIRST), np.uint64(sums.shape[1])):
            here = sums[LEFT, k] + amount * (stats[row, k - np.uint64(1)] - sums[CENTRE, k])
            there = sums[whole, k] - here
            sums[LEFT, k] = here
            left += here * here
            right += there * there
        near, far = weight + rules.ridge, sums[whole, WEIGHT] - weight + rules.ridge
        if (entropy or left * far + right * near > sweep.bar * near * far) and _ends_a_value(words, at):
            return np.int64(at) + 1, weight, real
    return NO_CUT, weight, real


@step
def _leap(words: Integers, sums: Floats, sweep: _Sweep) -> int:
    """Move into LEFT, without tests, the rows that cannot bring a cut up to the bar. For Gini on rows of weight 1.

    A cut gains distance² × rows / (left × right), where the distance is that of LEFT's class counts from their even
    shares. One row adds at most `reach` to that distance.
    """
    whole, at, rows = sweep.whole, sweep.start, sums[sweep.whole, WEIGHT]
    squares, rarest = 0.0, rows
    for k in range(FIRST, sums.shape[1]):
        squares, rarest = squares + sums[whole, k] * sums[whole, k], min(rarest, sums[whole, k])
    gain, reach = max(sweep.bar - squares / rows, 0.0), np.sqrt(1 + (squares / rows - 2 * rarest) / rows)
    bits = _COUNTER_BITS // (sums.shape[1] - FIRST)
    most = (1 << bits) - 1
    while True:
        left, right, distance = sums[LEFT, WEIGHT], rows - sums[LEFT, WEIGHT], 0.0
        for k in range(FIRST, sums.shape[1]):
            excess = sums[LEFT, k] - sums[whole, k] * (left / rows)
            distance += excess * excess
        needed = np.sqrt(gain * left * right / rows)  # It falls by no more than its share for each row that moves.
        length = min(np.int64((needed - np.sqrt(distance)) / (reach + needed / right)), most, sweep.end - at)
        if length < _SHORTEST_LEAP:
            return at
        counts, real = 0, 0  # One integer holds the counts of all the classes, so many rows are added at a time.
        for place in range(np.uint64(at), np.uint64(at + length)):
            counts += 1 << (bits * ((words[place] >> CLASS_SHIFT) & CLASS_MASK))
            real += (words[place] >> REAL_SHIFT) & 1
        for k in range(FIRST, sums.shape[1]):
            sums[LEFT, k] += (counts >> (bits * (k - FIRST))) & most
        sums[LEFT, WEIGHT] += length
        sums[LEFT, REAL] += real
        at += length


@inlined
def _scan(rules: Any, column: _Column, sums: Floats, node: Any, sweep: _Sweep) -> Any:
    """Find the cut whose purity clears the bar by most. Only one that may clear it is judged in full."""
    whole, at, bar = sweep.whole, sweep.start, sweep.bar
    best, middle, slack = NO_CUT, 0.0, sums[FIGURES, SLACK]
    can_leap = rules.labelled and not (rules.weighted or rules.entropy) and sums.shape[1] - FIRST <= _MOST_COUNTERS
    leap_from = at + _ROWS_BETWEEN_LEAPS if can_leap and sweep.end - at > _FEWEST_ROWS_TO_LEAP else sweep.end
    while at < sweep.end:
        if at == leap_from:
            at = _leap(column.words, sums, _Sweep(whole, at, sweep.end, sweep.least, bar))
            leap_from = min(at + _ROWS_BETWEEN_LEAPS, sweep.end)
        part = _Sweep(whole, at, leap_from, sweep.least, bar)
        if rules.labelled:
            cut, weight, real = _move_classes(rules, column, sums, part)
        elif sums.shape[1] == FIRST + 1 and not rules.entropy:
            cut, weight, real = _move_numbers(rules, column, sums, part)
        else:
            cut, weight, real = _move_outputs(rules, column, sums, part)
        sums[LEFT, WEIGHT], sums[LEFT, REAL] = weight, weight if rules.counted else sums[LEFT, REAL] + real
        at = part.end if cut == NO_CUT else cut
        if cut != NO_CUT:
            direction = column.direction if column.words[cut] >> RANK_SHIFT != BLANK_RANK else 0
            purity, between = _judge(rules, column.xlogx, sums, whole, node, direction, sweep.least)
            if purity > bar:
                bar, best, middle = purity + slack, cut, between
    return bar - slack, best, middle


@small_step
def _first_blank(words: Integers, start: int, end: int) -> int:
    while end > start and words[end - 1] >> RANK_SHIFT == BLANK_RANK:
        end -= 1
    return end


@step
def _random(seed: int, node: Any, salt: int) -> Any:
    """A number that depends on the node alone, and not on which thread comes to it, or when. After SplitMix64."""
    place = (node.start << (CLASS_SHIFT + 1)) + node.end
    mixed = np.uint64(seed * _SEED_STRIDE + salt) * np.uint64(_SPLITMIX_STEP) + np.uint64(place)
    for _ in range(2):
        mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(_SPLITMIX_FACTOR)
    return np.int64(mixed >> np.uint64(33))  # The top 31 bits are the best mixed.


@step
def _search_numbers(rules: Any, column: _Column, sums: Floats, node: Any, floor: float, best: Any) -> None:
    """Find the best threshold, if it gains more than `floor`. Blanks sort last."""
    words, stats, table = column.words, column.stats, column.xlogx
    start, end = np.int64(node.start), np.int64(node.end)
    known = _first_blank(words, start, end)
    has_blanks, least = known < end, rules.min_leaf
    if has_blanks or rules.quinlan:
        _clear(sums, BLANKS)
        _add_rows(rules, words, stats, known, end, sums, BLANKS)
        for k in range(sums.shape[1]):
            sums[KNOWN, k] = sums[TOTAL, k] - sums[BLANKS, k]
    low, high, cost = start, known - 1, 0.0
    if rules.random_cuts and high > low:
        low += _random(rules.seed, node, -1 - column.place) % (high - low)
        while low < high - 1 and _same_rank(words[low], words[low + 1]):
            low += 1
        while low > start and _same_rank(words[low], words[low + 1]):
            low -= 1
        high = low + 1
    if rules.first_balanced and node.depth == 0:
        least = max(least, _BALANCED_SHARE * sums[TOTAL, REAL])
    if rules.quinlan:  # C4.5 wants larger branches of a threshold, and charges for having chosen among many.
        least = max(least, min(_C45_BRANCH_ROWS, _C45_BRANCH_SHARE * sums[KNOWN, REAL] / (sums.shape[1] - FIRST)))
        margin, n_cuts = np.int64(np.ceil(least)), 0
        for at in range(start + margin - 1, known - margin):
            n_cuts += not _same_rank(words[at], words[at + 1])
        if rules.entropy and n_cuts:
            cost = np.log2(n_cuts) * sums[TOTAL, WEIGHT] / sums[TOTAL, REAL]

    last_way = _BLANKS_RIGHT
    if has_blanks:
        last_way = _BLANKS_ALONE if rules.quinlan else _BLANKS_LEFT
    for way in range(last_way + 1):
        whole, first, beyond, charge = KNOWN if rules.quinlan else TOTAL, low, high, cost
        if way == _BLANKS_ALONE:
            whole, first, beyond, charge = TOTAL, known - 1, known, 0.0
        _clear(sums, LEFT)
        if way == _BLANKS_LEFT:
            _add_group(sums, LEFT, BLANKS, 1.0)
        if first > start:
            _add_rows(rules, words, stats, start, first, sums, LEFT)
        base = _purity(rules, table, sums, whole, NO_GROUP) + charge
        sweep = _Sweep(whole, first, beyond, least, base + floor + sums[FIGURES, SLACK])
        purity, cut, middle = _scan(rules, column, sums, node, sweep)
        if cut != NO_CUT:
            floor = best.gain = best.merit = purity - base
            best.cut, best.middle, best.n_children = cut, middle, 2
            joins_larger_left = whole == KNOWN and cut - start >= known - cut
            best.blank_branch = 0 if way == _BLANKS_LEFT or joins_larger_left else 1

    if rules.by_ratio and best.gain > 0:
        _clear(sums, LEFT)
        _add_rows(rules, words, stats, start, best.cut, sums, LEFT)
        left, apart = sums[LEFT, WEIGHT], 0.0
        if rules.quinlan:  # C4.5 counts blanks as a branch of their own.
            apart = sums[BLANKS, WEIGHT]
        elif has_blanks and best.blank_branch == 0:
            left += sums[BLANKS, WEIGHT]
        best.information = _xlogx(table, sums[TOTAL, WEIGHT]) - _xlogx(table, left) - _xlogx(table, apart)
        best.information -= _xlogx(table, sums[TOTAL, WEIGHT] - left - apart)


@step
def _total_levels(rules: Any, words: Integers, stats: Floats, sums: Floats, levels: Integers, node: Any) -> int:
    """The sums of each category in the node, blank last, and how many there are."""
    at, count = np.int64(node.start), 0
    while at < node.end:
        end, beyond, rank = at + 1, np.int64(node.end), words[at] >> RANK_SHIFT
        while end < beyond:
            half = (end + beyond) >> 1
            if words[half] >> RANK_SHIFT == rank:
                end = half + 1
            else:
                beyond = half
        _clear(sums, LEVEL + count)
        _add_rows(rules, words, stats, at, end, sums, LEVEL + count)
        levels[LEVEL_END, count] = at = end
        count += 1
    return count


@step
def _sort_levels(order: Integers, keys: Floats, count: int) -> None:
    """A Shell sort, which needs no memory of its own."""
    gap = count
    while gap > 1:
        gap = max(np.int64(gap / _SHELL_GAP_RATIO), 1)
        for at in range(gap, count):
            level, to = order[at], at
            while to >= gap and (keys[order[to - gap]], order[to - gap]) > (keys[level], level):
                order[to] = order[to - gap]
                to -= gap
            order[to] = level


@step
def _choose_orders(sums: Floats, count: int) -> None:
    """Mark the outputs in which the categories differ most."""
    for k in range(FIRST, sums.shape[1]):
        between = -sums[TOTAL, k] * sums[TOTAL, k] / sums[TOTAL, WEIGHT]
        for level in range(LEVEL, LEVEL + count):
            between += sums[level, k] * sums[level, k] / sums[level, WEIGHT]
        sums[SPREAD, k] = max(between, 0.0)
    for _ in range(_MOST_ORDERS):
        widest = sums.shape[1] - 1
        for k in range(FIRST, sums.shape[1]):
            if sums[SPREAD, k] > sums[SPREAD, widest] + sums[FIGURES, SLACK]:
                widest = k
        sums[SPREAD, widest] = _TO_ORDER_BY


@step
def _group_in_two(rules: Any, table: Floats, space: Space, node: Any, count: int, best: Any) -> None:
    """Try every grouping of a few categories. Of many, try the cuts in their order by an output's mean.

    With one number or two classes, the best grouping is always such a cut.
    """
    sums, means, order, branch = space.sums, space.level_figures, space.levels[LEVEL_ORDER], space.levels[LEVEL_BRANCH]
    base, slack = _purity(rules, table, sums, TOTAL, NO_GROUP), sums[FIGURES, SLACK]
    last = sums.shape[1] - 1
    first = last if rules.labelled and last == FIRST + 1 else FIRST
    exhaustive = count <= rules.exhaustive_levels and (first < last or rules.min_leaf > 1 or rules.constrained)
    has_many_outputs = not exhaustive and last + 1 - FIRST > _MOST_ORDERS
    if has_many_outputs:
        _choose_orders(sums, count)
    for k in range(last if exhaustive else first, last + 1):
        if has_many_outputs and sums[SPREAD, k] != _TO_ORDER_BY:
            continue
        for level in range(count):
            order[level], means[level] = level, sums[LEVEL + level, k] / sums[LEVEL + level, WEIGHT]
        if not exhaustive:
            _sort_levels(order, means, count)
        _clear(sums, LEFT)
        chosen = 0
        for move in range(1, 1 << (count - 1) if exhaustive else count):
            if exhaustive:  # In Gray code, each grouping differs from the last by one category.
                level = 0
                while not (move >> level) & 1:
                    level += 1
                goes_left = ((move ^ (move >> 1)) >> level) & 1
                _add_group(sums, LEFT, LEVEL + level, 1.0 if goes_left else -1.0)
            else:
                _add_group(sums, LEFT, LEVEL + order[move - 1], 1.0)
            purity, _ = _judge(rules, table, sums, TOTAL, node, 0, rules.min_leaf)
            if purity - base > best.gain + slack:
                best.gain, best.n_children, chosen = purity - base, 2, move
        if chosen:
            for place in range(count):
                goes_left = ((chosen ^ (chosen >> 1)) >> place) & 1 if exhaustive else np.int64(place < chosen)
                branch[order[place]] = 1 - goes_left
    flip = branch[0]  # The first category goes first, so that blanks alone are always on the right.
    for level in range(count):
        branch[level] ^= flip


@step
def _branch_for_each(
    rules: Any, table: Floats, sums: Floats, branch: Integers, count: int, has_blanks: bool, best: Any
) -> None:
    """A branch for each category. One that is too small joins the largest, as C4.5's blanks do."""
    judged = count - 1 if rules.quinlan and has_blanks and count > 2 else count
    largest, branches, purity = 0, 0, 0.0
    for level in range(judged):
        if sums[LEVEL + level, REAL] > sums[LEVEL + largest, REAL]:
            largest = level
    _clear(sums, KNOWN)
    _clear(sums, LEFT)
    for level in range(count):
        alone = level < judged and sums[LEVEL + level, REAL] >= rules.min_leaf
        branch[level] = branches if alone else -1
        branches += alone
        if level < judged:
            _add_group(sums, KNOWN, LEVEL + level, 1.0)
            if alone and level != largest:
                purity += _purity(rules, table, sums, LEVEL + level, NO_GROUP)
            else:
                _add_group(sums, LEFT, LEVEL + level, 1.0)
    for level in range(count):
        if branch[level] < 0:
            branch[level] = branch[largest]
    gain = purity + _purity(rules, table, sums, LEFT, NO_GROUP) - _purity(rules, table, sums, KNOWN, NO_GROUP)
    if branches > 1 and gain > sums[FIGURES, SLACK]:
        best.gain, best.n_children = gain, branches


@inlined
def _search_categories(rules: Any, column: _Column, space: Space, node: Any, best: Any) -> None:
    words, stats, table = column.words, column.stats, column.xlogx
    sums, levels, weights = space.sums, space.levels, space.level_figures
    branch = levels[LEVEL_BRANCH]
    count = _total_levels(rules, words, stats, sums, levels, node)
    has_blanks = words[node.end - 1] >> RANK_SHIFT == BLANK_RANK
    if rules.multiway:
        _branch_for_each(rules, table, sums, branch, count, has_blanks, best)
    else:
        _group_in_two(rules, table, space, node, count, best)
    if best.gain > 0:
        # Many categories can be grouped to fit any noise, so they must gain more than noise would.
        best.merit = best.gain - rules.level_cost * max(count - rules.free_levels, 0) * sums[FIGURES, PER_ROW]
        best.merit = max(best.merit, _LAST_RESORT_SHARE * best.gain if rules.last_resort else 0.0)
        best.blank_branch = branch[count - 1]
        for child in range(best.n_children + 1):
            weights[child] = 0.0
        for level in range(count):
            apart = rules.quinlan and has_blanks and level == count - 1
            weights[best.n_children if apart else branch[level]] += sums[LEVEL + level, WEIGHT]
        best.information = _xlogx(table, sums[TOTAL, WEIGHT])
        for child in range(best.n_children + 1):
            best.information -= _xlogx(table, weights[child])


@inlined
def _search(work: Work, space: Space, node: Any, share: int, shares: int) -> None:
    """Find the candidates that could win, in this thread's share of the columns, or in the node's own if it has one."""
    rules, columns = work.rules[0], space.columns
    for column in range(len(columns)):
        columns[column] = column
        space.candidates[column].gain = space.candidates[column].merit = 0.0
    if node.depth >= rules.max_depth or not _describe(rules, work.words[0], work.stats, work.xlogx, space.sums, node):
        return
    floor, tried = 0.0, 0
    for place in range(len(columns)):
        if tried >= rules.max_features or work.cancel[0]:
            break
        if rules.max_features < len(columns):
            drawn = place + _random(rules.seed, node, place) % (len(columns) - place)
            columns[place], columns[drawn] = columns[drawn], columns[place]
        column = columns[place]
        is_constant = _same_rank(work.words[column, node.start], work.words[column, node.end - 1])
        if is_constant or (node.column != NO_COLUMN and node.column != column):
            continue
        tried += 1
        is_barred = node.depth == 0 and rules.first_column >= 0 and rules.first_column != column
        if is_barred or (shares != UNSHARED and tried % shares != share):
            continue
        best = space.candidates[column]
        searched = _Column(column, work.words[column], work.stats, work.xlogx, work.direction[column])
        if work.nominal[column]:
            _search_categories(rules, searched, space, node, best)
        else:
            _search_numbers(rules, searched, space.sums, node, floor, best)
        if not rules.by_ratio:  # Ties are let through, for `_choose` to settle.
            floor = max(floor, best.merit - 2 * space.sums[FIGURES, SLACK])


@step
def _choose(rules: Any, candidates: Array, sums: Floats, node: Any) -> bool:
    """Give the node its best candidate, if it has one. Of equals, the earlier column wins."""
    slack, least_gain, least_merit = sums[FIGURES, SLACK], rules.min_gain * sums[TOTAL, WEIGHT], 0.0
    if rules.by_ratio:  # A lopsided split has a fine ratio and little gain, so the gain must be at least the average.
        total, n_gaining = 0.0, 0
        for column in range(len(candidates)):
            if candidates[column].merit > 0:
                total += candidates[column].merit
                n_gaining += 1
        least_merit = total / max(n_gaining, 1) - slack
    top = 0.0
    for column in range(len(candidates)):
        split = candidates[column]
        if split.merit > 0 and split.merit >= least_merit and split.gain + slack >= least_gain:
            scale = split.information if rules.by_ratio else 1.0
            if split.merit / scale > top:
                top = (split.merit + slack) / scale
                node.column, node.gain, node.merit, node.middle = column, split.gain, split.merit, split.middle
                node.cut, node.blank_branch, node.n_children = split.cut, split.blank_branch, split.n_children
    return top > 0


# Carrying out a split


@step
def _find_runs(words: Integers, levels: Integers, node: Any, is_nominal: bool) -> int:
    """Count the runs of the column's rows that go one way, and leave their ends and branches in `levels`.

    Those of categories are there already, from searching the column again.
    """
    known = _first_blank(words, np.int64(node.start), np.int64(node.end))
    node.saw_blanks = known < node.end
    if is_nominal:
        n_runs = 1
        while levels[LEVEL_END, n_runs - 1] < node.end:
            n_runs += 1
        node.n_keys = n_runs - node.saw_blanks
        return n_runs
    levels[LEVEL_END, 0], levels[LEVEL_BRANCH, 0] = node.cut, 0
    levels[LEVEL_END, 1], levels[LEVEL_BRANCH, 1] = known, 1
    levels[LEVEL_END, 2], levels[LEVEL_BRANCH, 2] = node.end, node.blank_branch
    node.n_keys = 2 if node.cut < known else 0
    return 3


@step
def _write_keys(
    words: Integers, origin: Integers, levels: Integers, keys: Integers, node: Any, is_nominal: bool
) -> None:
    """A key is a branch and one of its rows: the rows on either side of a threshold, or one for each category."""
    for key in range(node.n_keys):
        at = levels[LEVEL_END, key] - 1 if is_nominal else node.cut - 1 + key
        keys[node.first_key + key, 0] = levels[LEVEL_BRANCH, key]
        keys[node.first_key + key, 1] = origin[words[at] & ROW_MASK]


@step
def _make_children(nodes: Array, levels: Integers, node: Any, n_runs: int, direction: int) -> None:
    """Leave each branch's cursor at its child's first row."""
    for branch in range(node.n_children):
        levels[CURSOR, branch] = 0
    at = np.int64(node.start)
    for run in range(n_runs):
        levels[CURSOR, levels[LEVEL_BRANCH, run]] += levels[LEVEL_END, run] - at
        at = levels[LEVEL_END, run]
    at, largest = np.int64(node.start), 0
    for branch in range(node.n_children):
        child, size = nodes[node.first_child + branch], levels[CURSOR, branch]
        child.start, child.end, child.depth = at, at + size, node.depth + 1
        child.first_child, child.column = NO_CHILD, NO_COLUMN
        side = direction if branch else -direction  # Positive for the child whose predictions must be the higher.
        child.lower = node.middle if side > 0 else node.lower
        child.upper = node.middle if side < 0 else node.upper
        if size > largest:
            node.other_branch, largest = branch, size
        levels[CURSOR, branch] = at
        at += size
    if not node.saw_blanks:
        node.blank_branch = node.other_branch


@step
def _renumber_rows(work: Work, space: Space, node: Any, n_runs: int) -> None:
    """Give each row a number in its child's range, and move its origin and stats there."""
    rules, words, origin, stats = work.rules[0], work.words[node.column], work.origin, work.stats
    moved_to, branch_at = work.moved_to, work.branch_at
    levels, spare_origin, spare_stats = space.levels, space.words, space.stats
    moved_to_address, origin_address = moved_to.ctypes.data, origin.ctypes.data
    n_stats = stats.shape[1] if rules.weighted or not rules.labelled else 0
    start, at = np.uint64(node.start), np.int64(node.start)
    for run in range(n_runs):
        branch, stop = levels[LEVEL_BRANCH, run], levels[LEVEL_END, run]
        to = np.uint64(levels[CURSOR, branch])
        for place in range(np.uint64(at), np.uint64(stop)):
            later = words[min(np.int64(place) + AHEAD, node.end - 1)] & ROW_MASK
            prefetch(moved_to_address, moved_to.itemsize * later)
            prefetch(origin_address, origin.itemsize * later)
            row = np.uint64(words[place] & ROW_MASK)
            moved_to[row], spare_origin[to - start] = to, origin[row]
            if node.n_children > 2:
                branch_at[to] = branch
            for k in range(n_stats):
                spare_stats[to - start, k] = stats[row, k]
            to += np.uint64(1)
        levels[CURSOR, branch], at = to, stop
    for row in range(start, np.uint64(node.end)):
        origin[row] = spare_origin[row - start]
        for k in range(n_stats):
            stats[row, k] = spare_stats[row - start, k]


@inlined
def _divide(work: Work, space: Space, growth: Growth, node: Any) -> None:
    """Carry out a node's split in its own column. `_partition` does the others."""
    state, words, is_nominal = growth.state[0], work.words[node.column], work.nominal[node.column]
    node.first_child, node.first_key = state.n_nodes, state.n_keys
    n_runs = _find_runs(words, space.levels, node, is_nominal)
    _write_keys(words, work.origin, space.levels, growth.keys, node, is_nominal)
    _make_children(growth.nodes, space.levels, node, n_runs, work.direction[node.column] if node.n_keys else 0)
    _renumber_rows(work, space, node, n_runs)
    state.n_nodes += node.n_children
    state.n_leaves += node.n_children - 1
    state.n_keys += node.n_keys


@step
def _partition_in_two(words: Integers, moved_to: Integers, spare: Integers, node: Any, middle: int) -> None:
    start, end, address = np.uint64(node.start), np.uint64(node.end), moved_to.ctypes.data
    left, right = start, np.uint64(0)
    for at in range(start, end):  # Each word is written to both sides, so there is no branch to mispredict.
        if end - start > CACHED_ROWS:
            prefetch(address, moved_to.itemsize * (words[min(at + np.uint64(AHEAD), end - np.uint64(1))] & ROW_MASK))
        to = np.int64(moved_to[np.uint64(words[at] & ROW_MASK)])
        words[left] = spare[right] = (words[at] & ~ROW_MASK) | to
        left += np.uint64(to < middle)
        right += np.uint64(to >= middle)
    for at in range(right):
        words[left + at] = spare[at]


@step
def _partition(work: Work, space: Space, nodes: Array, node: Any, share: int, shares: int) -> None:
    """Divide this thread's share of the columns among the node's children, each still in order."""
    moved_to, branch_at, spare, levels = work.moved_to, work.branch_at, space.words, space.levels
    for column in range(share, len(work.words), max(shares, 1)):
        if work.cancel[0]:
            break
        words = work.words[column]
        if column and _same_rank(words[node.start], words[node.end - 1]):
            continue  # No node below will search it. The first column is always kept up, as `_describe` reads it.
        if node.n_children == 2:
            _partition_in_two(words, moved_to, spare, node, np.int64(nodes[node.first_child].end))
            continue
        for branch in range(node.n_children):
            levels[CURSOR, branch] = nodes[node.first_child + branch].start - node.start
        for at in range(node.start, node.end):
            to = moved_to[words[at] & ROW_MASK]
            spare[levels[CURSOR, branch_at[to]]] = (words[at] & ~ROW_MASK) | to
            levels[CURSOR, branch_at[to]] += 1
        for at in range(node.start, node.end):
            words[at] = spare[at - node.start]


# The growth loop


@step
def _enqueue(nodes: Array, waiting: Integers, state: Any, best_first: bool) -> None:
    place = state.n_waiting
    while best_first and place and nodes[waiting[place - 1]].merit >= nodes[state.node].merit:
        waiting[place] = waiting[place - 1]
        place -= 1
    waiting[place] = state.node
    state.n_waiting += 1


@step
def _pick_task(nodes: Array, waiting: Integers, state: Any, max_leaves: int, has_room_for_keys: bool) -> int:
    """Examine every new node, and then split the next that waits. `state.node` is set to that node."""
    while state.n_leaves < max_leaves and state.n_examined < state.n_nodes:
        state.node = state.n_examined
        state.n_examined += 1
        if nodes[state.node].end - nodes[state.node].start > state.defer_up_to:
            return EXAMINE
    while state.n_leaves < max_leaves and state.n_waiting:
        if not has_room_for_keys:
            return ENLARGE_KEYS
        state.n_waiting -= 1
        state.node = waiting[state.n_waiting]
        if state.n_leaves + nodes[state.node].n_children - 1 <= max_leaves:
            return DIVIDE
    return FINISHED


@inlined
def _advance(work: Work, space: Space, growth: Growth) -> None:
    """Act on the task that has just been done, and set the next."""
    rules, state = work.rules[0], growth.state[0]
    node = growth.nodes[state.node]
    if state.task == EXAMINE and _choose(rules, space.candidates, space.sums, node):
        _enqueue(growth.nodes, growth.waiting, state, rules.max_leaves < len(work.origin))
    if state.task == DIVIDE:
        _divide(work, space, growth, node)
    if state.task == DIVIDE and state.n_leaves < rules.max_leaves and node.depth + 1 < rules.max_depth:
        state.task = PARTITION
    elif work.cancel[0]:
        state.task = FINISHED
    else:
        has_room_for_keys = state.n_keys + len(space.level_figures) <= len(growth.keys)
        state.task = _pick_task(growth.nodes, growth.waiting, state, rules.max_leaves, has_room_for_keys)


@kernel
def run(work: Work, space: Space, growth: Growth, share: int, shares: int) -> None:
    """Grow the tree: best split first under a leaf budget, and otherwise depth first.

    With UNSHARED, it goes on from the last task until it meets one for Python, or one large enough for threads to
    share. Otherwise it does one share of the task in hand. A second kernel for that would compile every step again.
    """
    state = growth.state[0]
    while True:
        if shares == UNSHARED:
            _advance(work, space, growth)
        task, node = state.task, growth.nodes[state.node]
        is_large = task != DIVIDE and node.end - node.start > state.share_above
        if shares == UNSHARED and (is_large or task in (ENLARGE_KEYS, FINISHED)):
            break
        if task == PARTITION:
            _partition(work, space, growth.nodes, node, share, shares)
        elif task == EXAMINE or work.nominal[node.column]:
            _search(work, space, node, share, shares)
        if shares != UNSHARED:
            break

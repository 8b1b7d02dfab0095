"""Which rows of one table are records of another, as in a cumulative extract or a file that was sorted or corrected.

Equal values alone prove nothing: in a table of few columns, most new rows equal some old one. Rows are paired only on
evidence that chance would not give. That is a long run in the same order, one table lying almost whole within the
other, or many more equal rows than are to be expected.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy.special import gammaln

from treegui.base.arrays import Array, Integers, Mask
from treegui.base.words import fold
from treegui.learn.hashing import text_hash
from treegui.learn.prepare.columns import Column, columns_of
from treegui.table.read import Table

NEW = -1
_FALSE_ALARM = 1e-4  # The chance that one kind of evidence pairs rows of two unrelated tables.
# A run is counted in stretches of equal rows. Even with only two kinds of row, a stretch agrees by chance about 1 time
# in 3. A shorter run would pair rows by chance, and a longer one would be broken by a few edited rows.
_LONGEST_RUN, _SHORTEST_RUN = 32, 10
_SLACK = 2  # The pairs expected by chance are multiplied by this, as columns are seldom independent.
_DEVIATIONS = 4  # Above that number, in standard deviations. Chance goes so far about as seldom as `_FALSE_ALARM`.
_MOST_CORRECTED = 0.1  # Where more of the rows differ in several cells, they are new observations and not corrections.
_SAMPLE = 20_000  # Rows from which a chance is estimated. More take longer, and hardly change it.
_DEPENDENCE_ROWS, _DEPENDENCE_COLUMNS = 5000, 30  # Where dependence is looked for. Each column costs a sort.

_FOUND: WeakKeyDictionary[Table, WeakKeyDictionary[Table, dict[frozenset[str], Integers]]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class _SharedColumn:
    """A column that both tables have, as a hash of each cell."""

    name: str
    old: Array
    new: Array
    chance: float  # That an old and a new cell are equal by chance, once those of the columns before it are.
    is_key: bool  # Whether no two old rows have the same value.


def same_records(old: Table, new: Table, answers: Collection[str]) -> Integers:
    """For each new row, the old row that is the same record, or NEW.

    One column may differ throughout, as a row number does. But where the columns named in `answers` agree little
    better than chance, the same subjects were observed again, and every row is new.
    """
    known, folded = _FOUND.setdefault(old, WeakKeyDictionary()).setdefault(new, {}), frozenset(map(fold, answers))
    if folded not in known:
        known[folded] = _matched(_shared_columns(old, new), len(new.frame), folded)
    return known[folded]


def _matched(columns: list[_SharedColumn], n_new: int, answers: Collection[str]) -> Integers:
    match = np.full(n_new, NEW)
    if not columns or not n_new:
        return match
    all_old, all_new = sum(column.old for column in columns), sum(column.new for column in columns)
    assert isinstance(all_old, np.ndarray) and isinstance(all_new, np.ndarray)
    for ignored in (None, *columns):
        compared = [column for column in columns if column is not ignored]
        old, new = (all_old, all_new) if ignored is None else (all_old - ignored.old, all_new - ignored.new)
        for find in (_in_runs, _as_a_whole, _one_by_one) if ignored is None else (_in_runs, _one_by_one):
            old_rows, new_rows = np.flatnonzero(~_is_taken(match, len(old))), np.flatnonzero(match == NEW)
            rest = _Unpaired(old[old_rows], new[new_rows], old_rows, new_rows, compared)
            if not compared or not len(old_rows) or not len(new_rows) or (ignored and not rest.has_equal_rows()):
                break
            found = find(rest)
            match[new_rows] = np.where(found == NEW, NEW, old_rows[found])
    match = _with_corrected_rows(match, columns)
    if any(_has_other_answers(match, column) for column in columns if column.name in answers):
        return np.full(n_new, NEW)
    if _is_beyond_chance(columns, len(all_old), n_new):  # Then even a second copy of an old row is that row.
        match = np.where(match == NEW, _places_among(all_old, all_new, _is_taken(match, len(all_old))), match)
    return match


@dataclass(frozen=True, eq=False)
class _Unpaired:
    """The hashes of the rows that are not paired yet, and where those rows are in their tables."""

    old: Array
    new: Array
    old_rows: Integers
    new_rows: Integers
    columns: list[_SharedColumn]

    def has_equal_rows(self) -> bool:
        fewer, more = sorted((self.old, self.new), key=len)
        return bool(pd.Series(more).isin(_sample(fewer)).any())

    def counts(self) -> tuple[Integers, Integers]:
        """How often each distinct row comes among the old, and among the new."""
        codes, distinct = pd.factorize(np.concatenate([self.old, self.new]))
        old, new = np.split(codes, [len(self.old)])
        return np.bincount(old, minlength=len(distinct)), np.bincount(new, minlength=len(distinct))

    def paired(self) -> Integers:
        """The first copy of a row with the first, the second with the second, and so on."""
        old, new = (
            _hashed(hashes) + pd.Series(hashes).groupby(hashes).cumcount().to_numpy(np.uint64)
            for hashes in (self.old, self.new)
        )
        return pd.Index(old).get_indexer(pd.Index(new))


# The three kinds of evidence


def _in_runs(rest: _Unpaired) -> Integers:
    """A stretch of equal rows counts as one, with its length, so that two sorted tables do not agree by chance."""
    old_starts, new_starts = (np.flatnonzero(np.append(True, rows[1:] != rows[:-1])) for rows in (rest.old, rest.new))
    length = _run_length(rest, len(old_starts), len(new_starts))
    if length is None:
        return np.full(len(rest.new), NEW)
    old_runs, new_runs = _run_hashes(rest.old, old_starts, length), _run_hashes(rest.new, new_starts, length)
    found = _places_among(old_runs, new_runs, ~pd.Index(old_runs).duplicated(keep=False))
    match = np.full(len(rest.new), NEW)
    match[new_starts[: len(found)]] = np.where(found == NEW, NEW, old_starts[found])
    match = _continued(match, rest.old, rest.new)
    backwards = _continued(_reversed(match, len(rest.old)), rest.old[::-1], rest.new[::-1])
    return _reversed(backwards, len(rest.old))


def _run_length(rest: _Unpaired, n_old_stretches: int, n_new_stretches: int) -> int | None:
    """How many stretches in a row chance would not give. None if a table is too short to show that."""

    def enough(chance: float) -> int:
        """`chance` is that of one more stretch agreeing."""
        return math.ceil(math.log(_FALSE_ALARM / len(rest.old) / len(rest.new), min(chance, 1 - _FALSE_ALARM)))

    of_neighbours = 1 - n_old_stretches / len(rest.old)  # In a sorted table, they are far more alike than others.
    length = max(min(enough(max(_chance_of_equal(rest.old, rest.new), of_neighbours)), _LONGEST_RUN), _SHORTEST_RUN)
    room, needed = min(n_old_stretches, n_new_stretches) - 2, _SHORTEST_RUN
    if rest.columns[0].is_key:  # Row numbers agree in any two tables, so only the other columns are evidence.
        needed = max(needed, enough(max(math.prod(column.chance for column in rest.columns[1:]), _FALSE_ALARM)))
    return None if room < needed else max(min(length, room), needed)


def _run_hashes(rows: Array, starts: Integers, length: int) -> Array:
    """Of the `length` stretches from each one on."""
    hashes, covered = _hashed(rows[starts]) + np.diff(starts, append=len(rows)).astype(np.uint64), 1
    while covered < length:
        step = min(covered, length - covered)
        hashes, covered = _hashed(hashes[:-step]) + hashes[step:], covered + step
    return hashes


def _continued(match: Integers, old: Array, new: Array) -> Integers:
    """Each pair is followed down both tables for as long as the rows are equal."""
    last, expected = _following(match)
    is_equal = (last >= 0) & (expected < len(old)) & (old[np.minimum(expected, len(old) - 1)] == new)
    differences = np.cumsum(~is_equal)
    return np.where(is_equal & (differences == differences[last]), expected, match)


def _as_a_whole(rest: _Unpaired) -> Integers:
    """Whether the larger table is the smaller and more rows, or was drawn afresh, by the ratio of their likelihoods.

    A few of the smaller table's rows may have been deleted or corrected.
    """
    fewer, more = sorted(rest.counts(), key=np.sum)
    gone, added = np.maximum(fewer - more, 0), np.maximum(more - fewer, 0)
    if gone.sum() <= _MOST_CORRECTED * fewer.sum():
        log_ratio = _log_chance_of_losing(gone, fewer) + _log_chance(added, fewer) - _log_chance(more, fewer)
        if log_ratio > -math.log(_FALSE_ALARM):
            return rest.paired()
    return np.full(len(rest.new), NEW)


def _log_chance_of_losing(gone: Integers, counts: Integers) -> float:
    """Of losing just these rows: the hypergeometric, times 1 / ((k + 1)(k + 2)) for losing k, which sums to 1."""

    def log_ways(total: Integers, chosen: Integers) -> float:
        return float(np.sum(gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1)))

    n_gone = gone.sum()
    return log_ways(counts, gone) - log_ways(counts.sum(), n_gone) - math.log((n_gone + 1) * (n_gone + 2))


def _log_chance(counts: Integers, seen: Integers) -> float:
    """Of drawing these counts of each distinct row, given those seen before: the Dirichlet-multinomial."""
    prior = seen + 0.5
    of_all = gammaln(counts.sum() + 1) + gammaln(prior.sum()) - gammaln(prior.sum() + counts.sum())
    return float(of_all + (gammaln(prior + counts) - gammaln(prior) - gammaln(counts + 1)).sum())


def _one_by_one(rest: _Unpaired) -> Integers:
    """How many rows that came once come again by chance follows from how many came twice (Good and Turing)."""
    old, new = rest.counts()
    again, twice = int(((old == 1) & (new > 0)).sum()), int((old == 2).sum())
    n_old, n_new = len(rest.old), len(rest.new)
    if not again:
        return np.full(n_new, NEW)
    if twice or not _is_beyond_chance(rest.columns, n_old, n_new):
        by_repeats = 2 * (twice + 1 + 2 * math.sqrt(twice)) * n_new / n_old
        by_columns = n_new * (old == 1).sum() * math.prod(column.chance for column in rest.columns)
        expected = _SLACK * max(by_repeats, by_columns)
        if again <= expected + _DEVIATIONS * math.sqrt(expected):
            return np.full(n_new, NEW)
    found = rest.paired()
    for key in (column for column in rest.columns if column.is_key):
        is_reused = pd.Series(key.old[rest.old_rows]).isin(key.new[rest.new_rows])
        if 2 * is_reused.sum() > max(min(n_old, n_new), 4 * (found != NEW).sum()):
            return np.full(n_new, NEW)  # The same row numbers or customers, and mostly with other values.
    return found


def _is_beyond_chance(columns: list[_SharedColumn], n_old: int, n_new: int) -> bool:
    """Whether the columns tell rows apart so well that not even one pair would be equal by chance."""
    return n_old * n_new * math.prod(column.chance for column in columns) < _FALSE_ALARM


# What is left


def _with_corrected_rows(match: Integers, columns: list[_SharedColumn]) -> Integers:
    """A row that stands in an old row's place, between the same neighbours, and agrees with it in most cells."""
    n_old = len(columns[0].old)
    is_free = ~_is_taken(match, n_old)
    if is_free.mean() > _MOST_CORRECTED:
        return match
    from_above, from_below = _following(match)[1], n_old - 1 - _following(_reversed(match, n_old))[1][::-1]
    rows = np.flatnonzero((match == NEW) & (from_above == from_below))
    places = from_above[rows]
    agreement = np.mean([column.old[places] == column.new[rows] for column in columns], axis=0)
    corrected = match.copy()
    corrected[rows] = np.where(is_free[places] & (agreement >= 0.5), places, NEW)
    return corrected


def _has_other_answers(match: Integers, answer: _SharedColumn) -> bool:
    """Whether the paired rows' agreement is nearer to that of chance than to all."""
    rows = np.flatnonzero(match != NEW)
    old, new = answer.old[match[rows]], answer.new[rows]
    is_known = (old != 0) & (new != 0)
    old, new = old[is_known], new[is_known]
    return bool(len(old)) and (old == new).mean() < (1 + min(_chance_of_equal(old, new), 1)) / 2


def _following(match: Integers) -> tuple[Integers, Integers]:
    """For each new row: the last paired row at or above it, and the old row that is as far below that one's pair."""
    rows = np.arange(len(match))
    last = np.maximum.accumulate(np.where(match == NEW, -1, rows))
    return last, np.where(last >= 0, match[last] + rows - last, rows)


def _reversed(match: Integers, n_old: int) -> Integers:
    """The same pairs, with both tables upside down."""
    return np.where(match == NEW, NEW, n_old - 1 - match)[::-1]


def _is_taken(match: Integers, n_old: int) -> Mask:
    return np.bincount(match[match != NEW], minlength=n_old) > 0


def _places_among(old: Array, new: Array, is_offered: Mask) -> Integers:
    """Where each new value first comes among the old ones that are offered."""
    places = np.flatnonzero(is_offered)
    places = places[~pd.Index(old[places]).duplicated()]
    return np.append(places, NEW)[pd.Index(old[places]).get_indexer(pd.Index(new))]


# Cells as hashes


def _shared_columns(old: Table, new: Table) -> list[_SharedColumn]:
    """A column that is the same in every old row, such as the date of an extract, identifies no row and is left out.

    So is one from another table, which changes from month to month while the record stays the same.
    """
    others, shared = {fold(name): column for name, column in columns_of(new).items()}, []
    for name, column in columns_of(old).items():
        if (other := others.get(fold(name))) is None or column.style.from_table:
            continue
        as_numbers = "number" in (column.kind, other.kind)
        before, now = _cell_hashes(column, as_numbers), _cell_hashes(other, as_numbers)
        if (before != before[:1]).any():
            is_key = pd.Index(_sample(before)).is_unique
            shared.append(_SharedColumn(fold(name), before, now, _chance_of_equal(before, now), is_key))
    return _with_dependence(shared)


def _with_dependence(columns: list[_SharedColumn]) -> list[_SharedColumn]:
    """The most distinctive first. A column that mostly follows from an earlier one, as a total does, adds little."""
    columns = sorted(columns, key=lambda column: column.chance)
    if not columns:
        return []
    cells = np.array([_sample(column.old)[:_DEPENDENCE_ROWS] for column in columns])
    chances = np.array([column.chance for column in columns])
    for place in range(min(len(columns), _DEPENDENCE_COLUMNS)):
        in_order = cells[place:, np.argsort(cells[place])]
        are_equal = in_order[:, 1:] == in_order[:, :-1]
        if are_equal[0].any():
            chances[place + 1 :] = np.maximum(chances[place + 1 :], are_equal[1:, are_equal[0]].mean(axis=1))
    return [replace(column, chance=chance) for column, chance in zip(columns, chances.tolist(), strict=True)]


def _cell_hashes(column: Column, as_numbers: bool) -> Array:
    """0 for a blank. Neither the case of words nor the precision that a format keeps makes a difference."""
    if column.kind in ("number", "date"):
        hashes, is_blank = _number_hashes(column.numbers), np.isnan(column.numbers)
    else:
        codes, labels = pd.factorize(column.series)
        words = pd.Index(np.asarray(labels)).astype(str).str.strip().str.lower()
        if as_numbers:
            by_label = _number_hashes(pd.to_numeric(words, errors="coerce").to_numpy(float, na_value=np.nan))
        else:
            by_label = pd.util.hash_array(words.to_numpy(object), categorize=False)
        hashes, is_blank = np.append(by_label, np.uint64(0))[codes], codes < 0
    return np.where(is_blank, np.uint64(0), _hashed(hashes + np.uint64(1 + text_hash(column.name))))


def _number_hashes(values: Array) -> Array:
    with np.errstate(over="ignore"):
        return _hashed(np.where(values == np.rint(values), values, values.astype(np.float32)) + 0.0)


def _hashed(values: Array) -> Array:
    return pd.util.hash_array(np.ascontiguousarray(values))


def _sample(values: Array) -> Array:
    if len(values) <= _SAMPLE:
        return values
    return values[np.random.default_rng(len(values)).choice(len(values), _SAMPLE, replace=False)]


def _chance_of_equal(old: Array, new: Array) -> float:
    """One equal pair is added to those that the samples show, so that it is never 0."""
    old, new = _sample(old), _sample(new[::-1])
    pairs = pd.Series(old).value_counts().mul(pd.Series(new).value_counts()).sum()
    return float((pairs + 1) / max(len(old) * len(new), 1))

"""Which details count for which row, without ever pairing each row with each of its details.

The rows of one key are put in order of their dates, and each distinct date ends a *span*. A detail belongs to the first
span that ends after it. A row's figure is then that of its own span and the earlier spans of its key.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from treegui.base.arrays import Array, Floats, Integers
from treegui.base.progress import Progress
from treegui.table.combining.keys import NONE, Matched


@dataclass(frozen=True, eq=False)
class Spans:
    """Each method gives a figure for each span, and a last one for rows that have no details: index it by `of_rows`."""

    keys: Integers  # Of each span. They are in order.
    of_rows: Integers
    of_details: Integers  # `len(keys)` for a detail that counts for no row.

    @classmethod
    def without_dates(cls, keys: Matched) -> "Spans":
        return cls(np.arange(keys.n_keys), keys.listed, np.where(keys.sought == NONE, keys.n_keys, keys.sought))

    @classmethod
    def before(cls, keys: Matched, ends: Array, dates: Array, progress: Progress) -> "Spans":
        """`ends` are the rows' dates, and `dates` are the details'."""
        rows = np.flatnonzero((keys.listed != NONE) & ~np.isnat(ends))
        ranks, distinct_ends = pd.factorize(ends[rows], sort=True)
        pairs = keys.listed[rows].astype(np.int64) * len(distinct_ends) + ranks
        spans, places = np.unique(pairs, return_inverse=True)
        span_keys, span_ranks = np.divmod(spans, max(len(distinct_ends), 1))
        of_rows = np.full(len(ends), NONE)
        of_rows[rows] = places

        # A binary search for all the details at once, each among the spans of its own key.
        span_ends = np.append(distinct_ends[span_ranks], np.datetime64("NaT", "us"))
        sizes = np.bincount(span_keys, minlength=keys.n_keys + 1)
        after = np.cumsum(sizes)
        found, last = (after - sizes)[keys.sought], after[keys.sought]
        for power in reversed(range(int(sizes.max()).bit_length())):
            progress.check()
            tried = np.minimum(found + (1 << power), last)
            found = np.where(dates < span_ends[tried - 1], found, tried)
        return cls(span_keys, of_rows, np.where(found < last, found, len(spans)))

    @property
    def n_unused(self) -> int:
        return int(self._counts[-1])

    @cached_property
    def _counts(self) -> Integers:
        return np.bincount(self.of_details, minlength=len(self.keys) + 1)

    @cached_property
    def _is_one_each(self) -> bool:
        return bool((np.diff(self.keys) > 0).all())

    def _running(self, figures: Array, how: Literal["cumsum", "cummax"], of_none: float) -> Array:
        """From each span's own figure to that of all its key's spans so far."""
        by_span = figures[:-1]
        return np.append(
            by_span if self._is_one_each else pd.Series(by_span).groupby(self.keys).transform(how), of_none
        )

    def count(self, is_blank: Array | None = None) -> Integers:
        counts = self._counts
        if is_blank is not None and is_blank.any():
            counts = counts - np.bincount(self.of_details[is_blank], minlength=len(counts))
        return self._running(counts, "cumsum", 0)

    def sum(self, values: Floats) -> Floats:
        known = np.where(is_blank, 0, values) if (is_blank := np.isnan(values)).any() else values
        return self._running(np.bincount(self.of_details, known, len(self.keys) + 1), "cumsum", 0)

    def most(self, values: Floats) -> Floats:
        most = np.full(len(self.keys) + 1, -np.inf)
        np.maximum.at(most, self.of_details, np.where(np.isnan(values), -np.inf, values))
        most = self._running(most, "cummax", -np.inf)
        return np.where(most == -np.inf, np.nan, most)

    def tally(self, codes: Integers) -> "Tally":
        """`codes` are the details' values, from 0, with NONE for a blank."""
        n_spans = len(self.keys) + 1
        pairs = np.sort((codes.astype(np.int64) * n_spans + self.of_details)[(codes != NONE) & self._is_used])
        starts = np.flatnonzero(np.diff(pairs, prepend=NONE))
        values, spans = np.divmod(pairs[starts], n_spans)
        is_first = (np.diff(values, prepend=NONE) != 0) | (np.diff(self.keys[spans], prepend=NONE) != 0)
        so_far = np.append(starts[1:], len(pairs))[: len(starts)] - np.maximum.accumulate(starts * is_first)
        return Tally(spans, values, so_far, is_first)

    @cached_property
    def _is_used(self) -> Array:
        return self.of_details < len(self.keys)

    def distinct(self, tally: "Tally") -> Integers:
        return self._running(np.bincount(tally.spans[tally.is_first], minlength=len(self.keys) + 1), "cumsum", 0)

    def commonest(self, tally: "Tally") -> Integers:
        """Its code, or NONE. Of those that are equally common, the lowest."""
        n_values = int(tally.values.max(initial=0)) + 1
        best = np.zeros(len(self.keys) + 1, np.int64)
        np.maximum.at(best, tally.spans, tally.so_far * n_values + (n_values - 1 - tally.values))
        best = self._running(best, "cummax", 0)
        return np.where(best > 0, n_values - 1 - best % n_values, NONE)


@dataclass(frozen=True, eq=False)
class Tally:
    """An entry for each value in each span."""

    spans: Integers
    values: Integers
    so_far: Integers  # The details of the span's key that have the value, up to the span's end.
    is_first: Array  # Whether no earlier span of its key has it.

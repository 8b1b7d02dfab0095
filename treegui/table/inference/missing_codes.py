"""Numbers that stand for "not known", such as -999 among temperatures or 99 among ratings of 1 to 5."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.base.threads import parallel, threads_for
from treegui.base.words import exact

_NINES = re.compile(r"-?(9+(\.9+)?|9+[678])")  # Beside 99, surveys use 96 to 98 for other reasons not to answer.
_REPEATED_DIGIT = re.compile(r"([5-8])\1+")  # And 55 to 88, beside a short scale.
_LONGEST_SCALE = 11  # From 0 to 10.
_MOST_CODES = 9  # At one end of a column, as in -9 to -1.
_FEWEST_VARIED = 5  # Fewer distinct values are varied only if they run on by one, as a scale does.
_SAMPLE = 20_000  # Rows. With fewer, a long tail often looks like codes, and the whole column is then sorted.
_TAIL_SHARE, _TAIL_STEPS = 0.1, 5  # The rows and the distinct values that show how a column thins out at its end.


def codes_in(values: Floats) -> tuple[float, ...]:
    """The codes for missing among one column's numbers, rising. Blanks are NaN."""
    return codes_in_table({"": values})[""]


def codes_in_table(columns: Mapping[str, Floats]) -> dict[str, tuple[float, ...]]:
    """As `codes_in`. A number that stands far apart in several columns is a code, whatever its digits."""
    threads = threads_for(max(map(len, columns.values()), default=0))
    suspects = list(compress(columns, parallel(_may_hold_codes, columns.values(), threads)))
    ends = dict(zip(suspects, parallel(lambda name: _ends(columns[name]), suspects, threads), strict=True))
    outlying = Counter(end.outermost for both in ends.values() for end in both if end.stands_apart(1))
    shared = {value for value, n_columns in outlying.items() if n_columns > 1 and value != 0 and value.is_integer()}
    return {
        name: tuple(sorted(code for end in ends.get(name, ()) for code in replace(end, shared=shared).codes()))
        for name in columns
    }


def _may_hold_codes(values: Floats) -> bool:
    """A quick look at the extremes, beside a sample of the rest, which spares sorting most columns."""
    if not len(values):
        return False
    extremes = [float(np.fmin.reduce(values)), float(np.fmax.reduce(values))]
    if not any(value not in (0, 1) and (value.is_integer() or _is_nines(value)) for value in extremes):
        return False
    if len(values) <= _SAMPLE:
        return True
    ends = _ends(np.append(values[_sampled_rows(len(values))], extremes * 3))
    return not ends or any(end.stands_apart(n) for end in ends for n in end.group_sizes)


@lru_cache(maxsize=1)
def _sampled_rows(n_rows: int) -> Integers:
    return np.sort(np.random.default_rng(0).integers(n_rows, size=_SAMPLE))


def _is_nines(value: float) -> bool:
    return bool(_NINES.fullmatch(exact(value)))


def _ends(values: Floats) -> list["_End"]:
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    distinct = distinct.astype(float)
    return [_End(distinct, counts), _End(distinct[::-1], counts[::-1])] if len(distinct) > 2 else []


@dataclass(frozen=True)
class _End:
    """A column's distinct values from its lowest or its highest inwards, and the rows that hold each.

    A method that takes `n` judges the first `n` values against the others.
    """

    values: Floats
    counts: Integers
    shared: Collection[float] = ()  # The numbers that stand apart in several columns.

    @property
    def outermost(self) -> float:
        return float(self.values[0])

    @property
    def group_sizes(self) -> range:
        return range(1, min(_MOST_CODES, len(self.values) - 2) + 1)

    def codes(self) -> list[float]:
        return self.values[: max(self._sizes_of_groups(), default=0)].tolist()

    def _sizes_of_groups(self) -> Iterator[int]:
        for n in self.group_sizes:
            group = self.values[:n].tolist()
            is_beside_scale = len(self.values) - n <= _LONGEST_SCALE and np.ptp(self.values[n:]) < _LONGEST_SCALE
            look_like_codes = group == [9, 8] or all(
                _is_nines(value)
                or value in self.shared
                or (is_beside_scale and _REPEATED_DIGIT.fullmatch(exact(value)))
                for value in group
            )
            may_go_by_sign = look_like_codes or n == 1 or all(-9 <= value < 0 for value in group)
            is_by_digits = look_like_codes and self._are_far(n) and not self._are_prices(n)
            if is_by_digits or (may_go_by_sign and self._have_own_sign(n)):
                yield n

    def stands_apart(self, n: int) -> bool:
        return self._are_far(n) or self._have_own_sign(n)

    def _are_far(self, n: int) -> bool:
        """Further from the others than those are from each other, and than a long tail or a capped one would reach."""
        gap, others = self._gap(n), self.values[n:]
        is_beyond_range = gap + n - 1 >= abs(others[-1] - others[0])
        is_no_price = self.outermost < 0 and _is_nines(self.outermost)
        if not ((is_beyond_range or is_no_price) and self._repeat_among_varied(n)):
            return False
        largest_step = np.abs(np.diff(others[: _TAIL_STEPS + 1])).max()
        return bool(gap >= 2 * self._tail_width(n) and gap >= 3 * largest_step)

    def _have_own_sign(self, n: int) -> bool:
        """Whether they alone have their sign, and are not steps of a scale such as -1, 0, 1 or -2, -1, 1, 2."""
        group, others, gap = self.values[:n], self.values[n:], self._gap(n)
        sign = np.sign(group[0])
        if (np.sign(group) != sign).any() or sign in (0, np.sign(others[0]), np.sign(others[-1])):
            return False
        step = abs(others[1] - others[0])
        is_mirrored = np.array_equal(-group, others[::-1])
        if gap <= 1 or gap == step or is_mirrored or not self._repeat_among_varied(n):
            return False
        if not all(value.is_integer() or _is_nines(value) for value in group.tolist()):
            return False  # As a logarithm or a z-score of 0 would be.
        if group[-1] in self.shared or (sign < 0 and (group[-1] == -1 or _is_nines(group[0]))):
            return True
        is_clear = self.counts[:n].sum() > 2 and (n == 1 or group[-1] < -2)
        return bool(is_clear and gap >= 2 * max(self._tail_width(n), step))

    def _are_prices(self, n: int) -> bool:
        """Among 19, 29 and 39, even 99 is ordinary."""
        others = self.values[n : n + 20].tolist()
        is_near = abs(self.values[n - 1]) < 20 * abs(others[0])
        return bool(self.values[0] > 0 and is_near and all(exact(value).endswith("9") for value in others))

    def _gap(self, n: int) -> float:
        return float(abs(self.values[n] - self.values[n - 1]))

    def _tail_width(self, n: int) -> float:
        rows = np.cumsum(self.counts[n:])
        return float(abs(self.values[n + np.searchsorted(rows, _TAIL_SHARE * rows[-1])] - self.values[n]))

    def _repeat_among_varied(self, n: int) -> bool:
        """Whether these values repeat, and the others are varied enough to show that these lie apart."""
        others = self.values[n:]
        are_varied = len(others) >= _FEWEST_VARIED or (np.abs(np.diff(others)) == 1).all()
        return bool((self.counts[:n].max() > 1 or self.outermost in self.shared) and are_varied)

"""Suggesting the key on which two tables match, from their values. Names only add to that evidence."""

import math
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from treegui.base.progress import Progress
from treegui.base.words import fold
from treegui.table.combining.keys import NONE, Matched, matched_column, matched_on_both
from treegui.table.kinds import as_floats, kind_of
from treegui.table.notation import styles_of

_SOUGHT_ROWS = 20_000  # Enough to tell what share of the keys have a match.
_MOST_UNNAMED_PAIRS = 200  # Of columns whose names differ. The likeliest are tried.
_LEAST_SHARE = 0.05  # Of rows that find a match, in columns of one name.
_LEAST_SHARE_UNNAMED = 0.5  # Where the names differ, fewer matches may be chance.
_LEAST_GAIN = 1.05  # A column joins the key only if it raises the merit by this factor.
_LEAST_SHARE_DISTINCT = 0.01  # Below this share of distinct keys, a key says little about which row is meant.


@dataclass(frozen=True, eq=False)
class _Key:
    pairs: dict[str, str]  # For each column of the listing table, the seeking table's.
    matched: Matched
    trust: float  # That the values do not agree by chance.
    parts: tuple["_Key", ...] = ()  # Its single columns, if it has several.

    @cached_property
    def share_found(self) -> float:
        return float(np.mean(self.matched.sought != NONE))

    @cached_property
    def share_distinct(self) -> float:
        return self.matched.n_keys / max(int(np.sum(self.matched.listed != NONE)), 1)

    @cached_property
    def merit(self) -> float:
        """Best if each row that seeks finds just one. A column that agrees by chance loses as much as it gains.

        Where the listing table has only some of the months, losing the rows of the others is no fault of the key.
        """
        parts = self.parts or (self,)
        of_possible = min(self.share_found / math.prod(part.share_found for part in parts), 1)
        finest = max(parts, key=lambda part: part.matched.n_keys)
        return self.trust * self.share_distinct * of_possible * finest.share_found

    def and_also(self, column: "_Key") -> "_Key":
        matched, parts = matched_on_both(self.matched, column.matched), (*(self.parts or (self,)), column)
        return _Key(self.pairs | column.pairs, matched, min(self.trust, column.trust), parts)


def suggested_key(listing: pd.DataFrame, seeking: pd.DataFrame, progress: Progress) -> dict[str, str]:
    """For each column of the key in `listing`, such as customers, its name in `seeking`, such as orders, if any."""
    if len(seeking) > _SOUGHT_ROWS:
        seeking = seeking.take(np.random.default_rng(0).choice(len(seeking), _SOUGHT_ROWS, replace=False))
    singles = _single_keys(listing, seeking, progress) if len(listing) and len(seeking) else []
    if not singles:
        return {}
    best = _grown(singles, progress)
    for doubted in best.parts:  # A column that agrees by chance can look good while the key is still short.
        other = _grown([one for one in singles if one is not doubted], progress)
        best = max(best, other, key=lambda key: key.merit)
    if best.share_distinct < _LEAST_SHARE_DISTINCT:
        return {}
    pairs = dict(best.pairs)
    if len(pairs) > 1 and all(kind_of(listing[name]) != "date" for name in pairs):
        # A year that is the same throughout belongs with the month and the day, as next year's rows will show.
        for key in singles:
            if key.matched.n_keys == 1 and key.share_found == 1 and key.trust == 1:
                pairs |= key.pairs
    return {name: pairs[name] for name in listing.columns if name in pairs}


def _grown(singles: list[_Key], progress: Progress) -> _Key:
    """From the best column, adding the best of the others for as long as that helps."""
    key = max(singles, key=lambda one: one.merit)
    while key.share_distinct * _LEAST_GAIN < 1:
        progress.check()
        longer = (key.and_also(one) for one in singles if _is_apart(one, key))
        best = max(longer, key=lambda other: other.merit, default=key)
        if best.merit < _LEAST_GAIN * key.merit:
            break
        key = best
    return key


def _is_apart(first: _Key, second: _Key) -> bool:
    return first.pairs.keys().isdisjoint(second.pairs) and set(first.pairs.values()).isdisjoint(second.pairs.values())


def _single_keys(listing: pd.DataFrame, seeking: pd.DataFrame, progress: Progress) -> list[_Key]:
    keys, pairs = [], _pairs_to_try(listing, seeking)
    for place, (listed, sought) in enumerate(pairs):
        progress.report("Looking for the key", place / len(pairs))
        key = _Key({listed: sought}, matched_column(listing[listed], seeking[sought]), 1.0)
        if _words(listed) == _words(sought):
            if key.share_found >= _LEAST_SHARE:
                keys.append(key)
        elif key.share_found >= _LEAST_SHARE_UNNAMED:
            keys.append(_Key(key.pairs, key.matched, _trust(key, listing[listed], seeking[sought])))
    return [key for key in keys if key.trust > 0]


def _trust(key: _Key, listed: pd.Series, sought: pd.Series) -> float:
    """From 0 to 1. Words seldom agree by chance, but numbers do: every age is also a row number.

    So numbers are trusted only if their matches are spread over the whole list of keys.
    """
    if kind_of(listed) == kind_of(sought) == "number":
        found = key.matched.sought[key.matched.sought != NONE]
        reach = np.ptp(found) / key.matched.n_keys if len(found) else 0
        expected = key.matched.n_keys * -np.expm1(-len(found) / key.matched.n_keys)
        shares_a_word = not set(_words(str(listed.name))).isdisjoint(_words(str(sought.name)))
        spread = min(reach, len(np.unique(found)) / expected * 2, 1)
        is_likely = spread >= 0.5 and (shares_a_word or key.share_distinct >= _LEAST_SHARE)
        return spread * (0.8 if shares_a_word else 0.5) if is_likely else 0.0
    return 0.9 if key.matched.n_keys > 2 else 0.0


def _pairs_to_try(listing: pd.DataFrame, seeking: pd.DataFrame) -> list[tuple[str, str]]:
    """Columns of one name, and others in which a sample shows a value in common."""
    listed, sought = _possible_keys(listing), _possible_keys(seeking)
    named = [(first, second) for first in listed for second in sought if _words(first) == _words(second)]
    head = listing.take(np.linspace(0, len(listing) - 1, min(len(listing), _SOUGHT_ROWS)).astype(int))
    ours, theirs = ({name: _texts(rows[name]) for name in names} for rows, names in ((head, listed), (seeking, sought)))
    shared = {
        (first, second): len(ours[first] & theirs[second]) / len(ours[first] | theirs[second])
        for first in listed
        for second in sought
        if not ours[first].isdisjoint(theirs[second]) and (first, second) not in named
    }
    most = min(_MOST_UNNAMED_PAIRS, max(10, 10_000_000 // len(listing)))
    return named + sorted(shared, key=lambda pair: -shared[pair])[:most]


def _possible_keys(frame: pd.DataFrame) -> list[str]:
    """All columns but amounts with fractions, and the one that names each row's stacked file."""
    styles = styles_of(frame)
    return [
        str(name)
        for name, column in frame.head(_SOUGHT_ROWS).items()
        if not (name in styles and styles[str(name)].names_source)
        and not (kind_of(column) == "number" and (as_floats(column) % 1 > 0).any())
    ]


def _texts(column: pd.Series) -> set[str]:
    return {str(value).strip().lower().removesuffix(".0").lstrip("0") for value in column.dropna().unique().tolist()}


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))

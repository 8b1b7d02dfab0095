"""Looking up columns in another table. The rows never multiply."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegui.base.arrays import Integers
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import count, listing, percent, unused_name
from treegui.table.categories import label_text, plain_label
from treegui.table.combining.keys import NONE, Matched, are_blank_keys, matched
from treegui.table.combining.step import Added, CombiningStep
from treegui.table.notation import ColumnStyle, attach_styles, styles_of

_EXAMPLES, _KEYS_SHOWN = 3, 100  # Repeated keys to name in a message, and to show.


class RepeatedKeys(TreeguiError):
    """The other table gives some keys more than one value. `rows` are its rows for the first of those keys."""

    def __init__(self, text: str, rows: pd.DataFrame) -> None:
        super().__init__(f"{text}\nAdd a column to the key, or summarise the table instead.")
        self.text, self.rows = text, rows


@dataclass(frozen=True, kw_only=True)
class LookUp(CombiningStep):
    kind, title_template = "look up", "Look up {table}"

    columns: Mapping[str, str]  # For each column of the other table that is added, its name in ours.

    @property
    def names(self) -> list[str]:
        return list(self.columns.values())

    @property
    def theirs(self) -> list[str]:
        return list(dict.fromkeys([*self.on.values(), *self.columns]))

    @property
    def description(self) -> str:
        return f"Looked up in {self.table}, by {self.key_text}: {listing(self.names, most=8)}."

    def _added(self, frame: pd.DataFrame, other: pd.DataFrame, progress: Progress) -> Added:
        keys = matched(other, frame, {theirs: ours for ours, theirs in self.on.items()}, progress)
        first_rows = np.full(keys.n_keys + 1, NONE)  # The last place is for NONE itself.
        first_rows[keys.listed[::-1]] = np.arange(len(other))[::-1]
        first_rows[NONE] = NONE
        self._require_one_value_each(other, keys, first_rows)
        rows, columns = first_rows[keys.sought], {}
        for place, (theirs, name) in enumerate(self.columns.items()):
            progress.report("Looking up", place / len(self.columns))
            columns[name] = take_or_blank(other[theirs], rows)
        added, styles = pd.DataFrame(columns, copy=False), styles_of(other)
        attach_styles(added, {new: self._marked(styles.get(old, ColumnStyle())) for old, new in self.columns.items()})
        return Added(added, [self._matches_note(frame, rows), *keys.notes])

    def _require_one_value_each(self, other: pd.DataFrame, keys: Matched, first_rows: Integers) -> None:
        """A row that only repeats an earlier one does no harm."""
        later = np.flatnonzero((keys.listed != NONE) & (first_rows[keys.listed] != np.arange(len(other))))
        first, differing = first_rows[keys.listed[later]], {}
        for name in self.columns if len(later) else ():
            codes = pd.factorize(other[name])[0]
            if len(rows := later[codes[later] != codes[first]]):
                differing[name] = keys.listed[rows]
        if not differing:
            return
        repeated = pd.unique(np.concatenate(list(differing.values())))
        shown = np.flatnonzero(np.isin(keys.listed, repeated[:_KEYS_SHOWN]))
        examples = _key_texts(other[list(self.on.values())].take(first_rows[repeated[:_EXAMPLES]]))
        text = (
            f"{self.table} repeats {count(len(repeated), 'key')} of {listing(list(self.on.values()))} with different "
            f"values of {listing(list(differing), most=_EXAMPLES)}, such as {listing(examples)}."
        )
        raise RepeatedKeys(text, other[self.theirs].take(shown[np.argsort(keys.listed[shown], kind="stable")]))

    def _matches_note(self, frame: pd.DataFrame, rows: Integers) -> str:
        unmatched = frame[self.ours].take(np.flatnonzero(rows == NONE))
        n_rows, n_matched = len(frame), len(frame) - len(unmatched)
        if n_matched == n_rows:
            return "Every row found a match."
        is_blank = np.any([are_blank_keys(column) for _, column in unmatched.items()], axis=0)
        if not n_matched and not is_blank.all():
            raise TreeguiError(
                f"No row finds a match in {self.table} by {self.key_text}. "
                f"It has no key such as {listing(_key_texts(unmatched[~is_blank].head(_EXAMPLES)), 'or')}."
            )
        note = (
            f"{n_matched:,} of {count(n_rows, 'row')} ({percent(n_matched / n_rows)}) found a match, "
            f"and {len(unmatched):,} found no match."
        )
        return f"{note} The key is blank in {is_blank.sum():,} of those." if is_blank.any() else note


def names_for(wanted: Iterable[str], taken_names: Iterable[str], table: str) -> list[str]:
    """An added column never takes another's name: where they would clash, it gains its table's."""
    wanted, ours = list(wanted), list(taken_names)
    names: list[str] = []
    for place, name in enumerate(wanted):
        if unused_name(name, [*ours, *names]) != name:
            name = unused_name(f"{name} ({table})", [*ours, *names, *wanted[place + 1 :]])
        names.append(name)
    return names


def take_or_blank(column: pd.Series, rows: Integers) -> pd.Series:
    """The column's values in these rows, with a blank where a row is NONE."""
    if column.dtype == bool and (rows == NONE).any():
        column = column.astype("boolean")
    return pd.Series(column.array.take(rows, allow_fill=True), copy=False)


def _key_texts(keys: pd.DataFrame) -> list[str]:
    texts = [", ".join(label_text(plain_label(value)) for value in key) for key in keys.itertuples(index=False)]
    return list(dict.fromkeys(f"({text})" if keys.shape[1] > 1 else text for text in texts))

"""Telling measurements from labels: the number of a customer, a row or a place is not an amount.

A column's values decide. Its name breaks ties: values alone cannot tell 300 products from 300 patients.
"""

from collections import Counter
from enum import Enum, auto

import numpy as np
import pandas as pd

from treegui.base.arrays import Floats, Integers
from treegui.learn.derived.names import is_like_a_name, points_to_a_person
from treegui.learn.derived.vocabulary import are_sentences
from treegui.learn.prepare.likeness import Likeness, TableSample
from treegui.learn.prepare.name_hints import Hint, hint_in, is_headed_as_people
from treegui.model.targets import Target
from treegui.table.categories import looks_like_text
from treegui.table.kinds import as_floats, kind_of


class Role(Enum):
    ORDINARY = auto()
    CODE = auto()  # Numbers that name places or kinds of thing, to be used as categories.
    LIST = auto()  # Ticked options. See `learn/derived/lists.py`.
    IDENTIFIER = auto()
    REPEATING_IDENTIFIER = auto()  # Its rows belong together.
    FREE_TEXT = auto()


_FEWEST_ROWS = 10  # Fewer are likely to be all different by chance.
_MANY_ROWS_EACH = 10  # A value with fewer rows says too little about itself to be a useful category.
# The more rows each value has, the more values it takes to be many: so many for each row, within these bounds.
_A_FEW_DOZEN, _A_GREAT_MANY, _VALUES_PER_ROW = 25, 100, 5
# So many values may be people, if the heading says so or if it does not. With fewer, plain categories would be lost.
_FEWEST_PEOPLE, _FEWEST_WITHOUT_A_HINT = 5, 15
_NEARLY_ALL = 0.8  # Some names have a word in lower case. Of towns, far fewer have two words.
_LONGEST_SCALE = 60  # More categories than this are in order only because they were sorted.
_FEWEST_CODES = 10  # The order of fewer numbers shows nothing.
_SELDOM_NEW = 0.05  # The share of rows with a value of their own is the share of new rows that will have a new one.
_COLLISIONS_EXPECTED = 10  # Among so many values in so narrow a range, a measurement would surely repeat.
_IDENTIFYING = (Hint.PERSON, Hint.KEY, Hint.NUMBER)


def role_of(column: pd.Series, table: TableSample, times: Integers | None = None) -> Role:
    """`times` says how many rows each stands for, in a table of counts."""
    kind = kind_of(column)
    if kind == "date" or (getattr(column.dtype, "ordered", False) and len(column.cat.categories) <= _LONGEST_SCALE):
        return Role.ORDINARY
    hint = hint_in(str(column.name), holds_numbers=kind == "number")
    if kind == "number" and (hint is Hint.MEASURE or not _are_whole(as_floats(column))):
        return Role.ORDINARY
    codes, values = pd.factorize(column)
    counts = np.bincount(codes[codes >= 0], None if times is None else times[codes >= 0])
    if counts.sum() < _FEWEST_ROWS:
        return Role.ORDINARY
    spread = _Values(counts[counts > 0], len(column) if times is None else times.sum(), hint)
    # A table of counts lists each combination once, so its rows show nothing of what goes together.
    likeness = Likeness(column, table, None if times is None else [str(column.name)])
    examples = [str(value) for value in values[:200]]
    if kind == "number":
        role = _role_of_numbers(spread, likeness, np.asarray(values, float))
    else:
        role = _role_of_words(spread, likeness, examples)
    are_labels = role is (Role.CODE if kind == "number" else Role.ORDINARY)
    if are_labels and hint is not Hint.THING and _are_people(str(column.name), examples):
        # Unless a tree could know them again by other columns, their rows need not be held out together.
        return spread.identifier if spread.could_be_people and likeness.columns_fixed() else Role.IDENTIFIER
    return role


def _are_people(heading: str, labels: list[str]) -> bool:
    """Whether the heading or the spelling says so, however many rows each has. Of only a few labels, both must."""
    signs = is_headed_as_people(heading), _are_written_as_names(labels)
    return any(signs) if len(labels) >= _FEWEST_PEOPLE else all(signs)


def _are_written_as_names(labels: list[str]) -> bool:
    """A word that most of them share, as in North Branch and South Branch, names a kind of thing."""
    uses = Counter(word for label in labels for word in set(label.split()))
    have_a_common_word = 2 * max(uses.values(), default=0) > len(labels)
    n_names = sum(points_to_a_person(label) or (is_like_a_name(label) and not have_a_common_word) for label in labels)
    return n_names >= max(2, min(len(labels) - 1, _NEARLY_ALL * len(labels)))  # One may be "Unassigned".


def gives_each_its_outcome(column: pd.Series, table: TableSample, target: Target) -> bool:
    """Whether labels that could be people each have one outcome. A tree on them would be a list of who has which."""
    holds_numbers = kind_of(column) == "number"
    if kind_of(column) == "date" or getattr(column.dtype, "ordered", False):
        return False
    if hint_in(str(column.name), holds_numbers) in (Hint.THING, Hint.MEASURE):
        return False
    if holds_numbers and not _are_whole(table.values(column)):
        return False
    likeness = Likeness(column, table, [target.name])
    if holds_numbers and likeness.describes_classes(target.width):
        return False
    has_few_rows_each = table.n_rows < _MANY_ROWS_EACH * likeness.n_values
    enough = _FEWEST_WITHOUT_A_HINT if has_few_rows_each else 2 * _A_FEW_DOZEN
    return likeness.n_values >= enough and likeness.columns_fixed() > 0


def are_codes(column: pd.Series, table: TableSample, target: str) -> bool:
    """Whether whole numbers name kinds of thing: the target jumps up and down from one to the next."""
    if hint_in(str(column.name), holds_numbers=True) is Hint.MEASURE or not _are_whole(table.values(column)):
        return False
    likeness = Likeness(column, table, [target])
    return _FEWEST_CODES <= likeness.n_values <= len(table.rows) / _MANY_ROWS_EACH and likeness.jumps_about


def _are_whole(values: Floats) -> bool:
    """The first rows nearly always settle it."""
    return all(not (np.floor(some) < some).any() for some in (values[:200], values))


class _Values:
    """How a column's rows are spread over its values."""

    def __init__(self, counts: Floats | Integers, n_rows: float, hint: Hint) -> None:
        self.hint, self.distinct, self.filled = hint, len(counts), int(counts.sum())
        rows_each = self.filled / self.distinct
        self.have_many_rows = rows_each >= _MANY_ROWS_EACH
        enough = min(_VALUES_PER_ROW * rows_each, max(_A_GREAT_MANY, rows_each))
        self.are_many = self.distinct >= (enough if self.have_many_rows else _A_FEW_DOZEN)
        self.could_be_people = self.distinct >= (
            _FEWEST_WITHOUT_A_HINT if rows_each < 2 * _MANY_ROWS_EACH else 2 * _A_FEW_DOZEN
        )
        self.are_mostly_rare = self.distinct >= _A_GREAT_MANY and 2 * counts[counts < _MANY_ROWS_EACH].sum() >= n_rows
        self.are_often_new = (counts == 1).sum() >= _SELDOM_NEW * self.filled
        self.are_nearly_unique = looks_like_text(self.distinct, self.filled, 0)

    @property
    def identifier(self) -> Role:
        return Role.IDENTIFIER if self.distinct == self.filled else Role.REPEATING_IDENTIFIER

    def name_individuals(self, likeness: Likeness) -> bool:
        """Whether each value stands for one person, order or the like. The values are labels, with no order."""
        if self.hint is Hint.THING:
            return self.are_nearly_unique or (self.are_mostly_rare and self.are_often_new)
        if self.are_many and (self.hint in _IDENTIFYING or self.are_mostly_rare or likeness.columns_fixed()):
            return True
        if self.hint is Hint.PERSON and self.distinct >= _FEWEST_PEOPLE:
            return not self.have_many_rows or likeness.columns_fixed() > 0
        if self.could_be_people and likeness.columns_fixed() > 1:
            return True
        return self.hint is Hint.KEY and self.distinct >= _FEWEST_CODES and not self.have_many_rows


def _role_of_words(values: _Values, likeness: Likeness, examples: list[str]) -> Role:
    length = float(np.mean([len(text) for text in examples]))
    if looks_like_text(values.distinct, values.filled, length) and values.hint not in _IDENTIFYING:
        return Role.FREE_TEXT if are_sentences(examples) else Role.IDENTIFIER
    return values.identifier if values.name_individuals(likeness) else Role.ORDINARY


def _role_of_numbers(values: _Values, likeness: Likeness, distinct: Floats) -> Role:
    """For whole numbers. Customers who are numbered in turn resemble their neighbours, so a clear heading decides."""
    if values.hint in (Hint.PERSON, Hint.KEY, Hint.THING):
        return values.identifier if values.name_individuals(likeness) else Role.CODE
    if values.distinct == values.filled:
        if values.hint in (Hint.NUMBER, Hint.CODE, Hint.ROW_NUMBER):
            return Role.IDENTIFIER
        if not _could_number_rows(distinct):
            return Role.ORDINARY
        runs_down_the_table = (np.diff(distinct) > 0).all()
        is_a_scale = likeness.follows_a_trend if runs_down_the_table else likeness.neighbours_are_alike
        return Role.ORDINARY if is_a_scale else Role.IDENTIFIER
    if values.hint is Hint.NUMBER and (values.are_nearly_unique or (values.are_many and likeness.columns_fixed())):
        return values.identifier
    is_suspect = values.hint in (Hint.NUMBER, Hint.CODE) or (values.are_many and likeness.columns_fixed() > 0)
    if not is_suspect or likeness.neighbours_are_alike:
        return Role.ORDINARY
    if values.name_individuals(likeness):
        return values.identifier
    return Role.CODE if values.hint is Hint.CODE else Role.ORDINARY


def _could_number_rows(distinct: Floats) -> bool:
    """Whether whole numbers that are all different are too closely packed to be so by chance."""
    low, high, size = distinct.min(), distinct.max(), len(distinct)
    span, are_years = high - low + 1, low >= 1700 and high <= 2200
    if low in (0, 1) and span == size:
        return size >= 20
    return bool(size >= 50 and size**2 / (2 * span) >= _COLLISIONS_EXPECTED and not are_years)

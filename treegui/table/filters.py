"""Conditions that rows must meet, such as `year >= 2024` or `plan not in test, demo`."""

import csv
import io
import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegui.base.arrays import Mask
from treegui.base.errors import TreeguiError, not_found
from treegui.base.words import find_name, fold
from treegui.table.categories import categories_of, label_key, label_text, plain_label
from treegui.table.choices import Kind
from treegui.table.inference.frames import as_kind
from treegui.table.inference.measures import read_value
from treegui.table.kinds import as_floats, kind_of
from treegui.table.notation import ColumnStyle, styles_of
from treegui.table.units import SECONDS_IN_A_DAY

Comparison = tuple[str, float]  # A sign, and the encoded value to compare with.

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SIGNS = {"=": operator.eq, **_COMPARISONS}
NEGATIONS = {"!=": "=", "not in": "in", "is not blank": "is blank", "does not contain": "contains"}
TESTS = ("=", "in", "contains", "is blank", *NEGATIONS, *_COMPARISONS)
_COLUMN = r'\s*(?:"(?P<quoted>(?:[^"]|"")+)"|(?P<column>[^"]+?))'
# Symbols are tried first, so that `days in stock > 5` is about the column `days in stock`.
_FORMS = (
    re.compile(rf"{_COLUMN}\s*(?P<test><=|>=|!=|==|=|<|>)\s*(?P<rest>.*?)\s*", re.DOTALL),
    re.compile(rf"{_COLUMN}\s+(?P<test>is not blank|is blank)(?P<rest>)\s*", re.DOTALL),
    re.compile(rf"{_COLUMN}\s+(?P<test>does not contain|contains|not in|in)\s+(?P<rest>.*?)\s*", re.DOTALL),
)
_YEAR_OR_MONTH = re.compile(r"[12]\d{3}(-(0[1-9]|1[0-2]))?")
_SECOND_CONDITION = re.compile(r"(?i)\s(and|or)\s.*([<>=]|\s(in|contains|is)\s)")


@dataclass(frozen=True)
class Filter:
    column: str
    test: str
    values: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.column} {self.test} {', '.join(self.values)}".rstrip()

    def holds(self, frame: pd.DataFrame) -> Mask:
        """A blank meets only `is blank` and the negative tests."""
        name = find_name(self.column, frame.columns)
        test = NEGATIONS.get(self.test, self.test)
        if kind_of(frame[name]) in ("number", "date"):
            met = self._on_scale(frame[name], test, styles_of(frame).get(name, ColumnStyle()))
        else:
            met = self._on_words(frame[name], test)
        return ~met if self.test in NEGATIONS else met

    def _on_scale(self, column: pd.Series, test: str, style: ColumnStyle) -> Mask:
        kind, values = kind_of(column), as_floats(column)
        if test == "is blank":
            return np.isnan(values)
        if test == "contains":
            raise TreeguiError(f"The filter {self} needs words, but {column.name!r} holds {kind}s.")
        met = np.zeros(len(values), bool)
        for text in self.values:
            met |= np.all([_SIGNS[sign](values, edge) for sign, edge in self.comparisons(text, kind, style)], axis=0)
        return met

    def comparisons(self, text: str, kind: Kind, style: ColumnStyle) -> tuple[Comparison, ...]:
        """Those that a number or a date must pass, before any negation. `text` may be a whole year, month or day."""
        sign = self.test if self.test in _COMPARISONS else "="
        if kind == "date" and _YEAR_OR_MONTH.fullmatch(text):
            first = np.datetime64(text)
            after = first + np.timedelta64(1, "M" if "-" in text else "Y")
            return _with_period(sign, _seconds(first), _seconds(after))
        if kind == "number":
            low = read_value(text, style.unit)
        else:
            low = float(as_floats(as_kind(pd.Series([text], name=self.column), kind, style.notation))[0])
        if np.isnan(low):
            raise TreeguiError(f"In the filter {self}, {text!r} is not a {kind}.")
        if kind == "date" and ":" not in text:
            return _with_period(sign, low, low + SECONDS_IN_A_DAY)
        return ((sign, low),)

    def _on_words(self, column: pd.Series, test: str) -> Mask:
        found = categories_of(column)
        keys, wanted = [label_key(label) for label in found.labels], [fold(value) for value in self.values]
        if test in _COMPARISONS:
            if not getattr(column.dtype, "ordered", False):
                raise TreeguiError(
                    f"The filter {self} needs an order, but the categories of {column.name!r} have none."
                )
            place = keys.index(find_name(wanted[0], keys, "category"))
            met = [_COMPARISONS[test](code, place) for code in range(len(keys))]
        elif test == "contains":
            met = [wanted[0] in key for key in keys]
        else:
            met = [key in wanted for key in keys]
        return np.array([*met, test == "is blank"], bool)[found.codes]


def _with_period(sign: str, start: float, after: float) -> tuple[Comparison, ...]:
    """For the moments from `start` up to, but not including, `after`."""
    by_sign = {"<": (("<", start),), "<=": (("<", after),), ">": ((">=", after),), ">=": ((">=", start),)}
    return by_sign.get(sign, ((">=", start), ("<", after)))


def _seconds(moment: np.datetime64) -> float:
    return float(moment.astype("datetime64[s]").astype(np.int64))


@dataclass(frozen=True)
class Unmatched:
    """A value that a filter names and no row has. `categories` are those that its column does have."""

    filter: Filter
    value: str
    categories: tuple[str, ...]

    def __str__(self) -> str:
        return f"The filter {self.filter} names {self.value!r}, which no row has."


def meeting(filters: Iterable[Filter], frame: pd.DataFrame) -> Mask:
    """A category that no row has just matches nothing, as a saved filter's may in a later file."""
    met = np.ones(len(frame), bool)
    for condition in filters:
        met &= condition.holds(frame)
    return met


def unmatched(filters: Iterable[Filter], frame: pd.DataFrame) -> list[Unmatched]:
    found = []
    for condition in filters:
        column = frame[find_name(condition.column, frame.columns)]
        if not condition.values or kind_of(column) in ("number", "date"):
            continue
        categories = tuple(map(label_text, categories_of(column).labels))
        keys = set(map(fold, categories))
        is_partial = NEGATIONS.get(condition.test, condition.test) == "contains"
        for value in condition.values:
            wanted = fold(value)
            if not (any(wanted in key for key in keys) if is_partial else wanted in keys):
                found.append(Unmatched(condition, value, categories))
    return found


def require_matches(filters: Iterable[Filter], frame: pd.DataFrame) -> None:
    """In a filter that the user has just written, a category that no row has is a slip."""
    for slip in unmatched(filters, frame):
        advice = not_found("category", slip.value, slip.categories)
        raise TreeguiError(f"Cannot apply the filter {slip.filter}. {advice}")


def parse_filter(given: object) -> Filter:
    """From text such as `age >= 18`, or from `(column, test, value)`."""
    if isinstance(given, Filter):
        return given
    if isinstance(given, str) and (match := next(filter(None, (form.fullmatch(given) for form in _FORMS)), None)):
        column = match["column"] or match["quoted"].replace('""', '"')
        test = match["test"]
        if _SECOND_CONDITION.search(re.sub('".*?"', "", match["rest"])):
            raise TreeguiError(f"The filter {given!r} holds two conditions. Give each on its own; all must hold.")
        values = _split_values(match["rest"], is_list=test in ("in", "not in"))
    elif isinstance(given, tuple | list) and len(given) in (2, 3):
        column, test, *rest = given
        listed = rest[0] if rest and isinstance(rest[0], list | tuple | set) else rest
        values = [label_text(plain_label(value)) for value in listed]
    else:
        raise TreeguiError(f"Cannot understand the filter {given!r}. Write it like 'year >= 2024' or 'plan != test'.")
    if test == "==":
        test = "="
    needs_values = test not in ("is blank", "is not blank")
    if test not in TESTS or bool(values) != needs_values:
        raise TreeguiError(f"Cannot understand the filter {given!r}. It needs a value, and one of: {', '.join(TESTS)}.")
    return Filter(str(column), test, tuple(values))


def _split_values(text: str, *, is_list: bool) -> list[str]:
    """Values may be in quotation marks, and a list in brackets, as in SQL."""
    if is_list and re.fullmatch(r"\([^()]*\)|\[[^][]*\]", text):
        text = text[1:-1]
    cells = [text]
    if is_list or text.startswith('"'):
        cells = next(csv.reader(io.StringIO(text, newline=""), skipinitialspace=True), [])
    return [cell[1:-1] if re.fullmatch("'.*'", cell) else cell for cell in cells if cell]

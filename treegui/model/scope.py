"""The filters that a model's training rows met. A row outside them is scored, and flagged."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from treegui.base.arrays import Mask
from treegui.base.words import fold
from treegui.model.derived.filter import Comparison, MeetsFilter
from treegui.model.features import Feature
from treegui.model.profile import Profile
from treegui.table.categories import label_text
from treegui.table.filters import NEGATIONS, Filter
from treegui.table.notation import ColumnStyle


@dataclass(frozen=True)
class Limit:
    """One filter. Its `test` is a derived feature, and so is stored, computed and exported as any other is."""

    test: Feature

    @classmethod
    def of(cls, condition: Filter, column: Feature) -> "Limit":
        """`column` has all its categories. The limit keeps only those that the filter speaks of."""
        test = NEGATIONS.get(condition.test, condition.test)
        ways: list[tuple[Comparison, ...]]
        if column.kind == "category":
            column, codes = _matching_categories(replace(condition, test=test), column)
            ways = [(("=", code),) for code in codes]
        else:
            ways = [_comparisons(condition, test, text, column) for text in condition.values]
        if column.derivation is None:
            column = replace(column, profile=Profile())
        is_negated, is_date = condition.test in NEGATIONS, column.kind == "date"
        meets = MeetsFilter(
            replace(condition, column=column.name), tuple(ways), test == "is blank", is_negated, is_date
        )
        return cls(Feature(str(meets.filter), "number", derivation=meets, inputs=(column,)))

    @property
    def filter(self) -> Filter:
        assert isinstance(self.test.derivation, MeetsFilter)
        return self.test.derivation.filter

    def __str__(self) -> str:
        return self.test.name

    def holds(self, frame: pd.DataFrame) -> Mask:
        return self.test.encode(frame) == 1

    def lacking_in(self, columns: Iterable[str], renames: Mapping[str, str]) -> list[str]:
        """The columns that it is read from, and that are not among a table's."""
        present = {*map(fold, columns), *map(fold, renames)}
        return [source.name for source in self.test.sources if fold(source.name) not in present]


def scope_sentences(scope: Iterable[Limit]) -> list[str]:
    return [f"Trained only on rows where {limit}." for limit in scope]


def _comparisons(condition: Filter, test: str, text: str, column: Feature) -> tuple[Comparison, ...]:
    low, high = condition.span(text, column.kind, ColumnStyle(column.notation, unit=column.unit))
    if high == math.nextafter(low, math.inf):
        return (("=" if test == "in" else test, low),)
    by_test = {"<": (("<", low),), "<=": (("<", high),), ">": ((">=", high),), ">=": ((">=", low),)}
    return by_test.get(test, ((">=", low), ("<", high)))


def _matching_categories(condition: Filter, column: Feature) -> tuple[Feature, list[float]]:
    """The feature to read the column by, and its codes that match."""
    is_merged = any(fold(old) != fold(new) for new, olds in column.spellings.items() for old in olds)
    if condition.test == "contains" and column.derivation is None and not is_merged:
        return replace(column.with_only([]), levels=condition.values[:1], matches_part=True), [0.0]
    categories = pd.Categorical(column.levels, pd.Index(column.levels, dtype=object), column.ordered)
    matches = condition.holds(pd.DataFrame({column.name: categories}))
    codes = [code for code, is_match in enumerate(matches) if is_match]
    if column.derivation is not None:
        return column, list(map(float, codes))
    column = column.with_only(codes)
    if condition.test in ("=", "in"):  # A category that no training row had may yet come.
        known = {fold(label_text(level)) for level in column.levels}
        absent = {fold(text): text for text in condition.values if fold(text) not in known}
        column = replace(column, levels=(*column.levels, *absent.values()))
    return column, list(map(float, range(len(column.levels))))

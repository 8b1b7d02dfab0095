"""The filters that a model's training rows met. A row outside them is scored, and flagged."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from treegui.base.arrays import Mask
from treegui.base.words import fold
from treegui.formula import compounds
from treegui.formula import operations as op
from treegui.formula.operations import COMPARISONS, Constant, Expression, Input, apply, folded
from treegui.formula.values import Operand
from treegui.model.derived.derivation import Derivation
from treegui.model.derived.search import FOUND, Search
from treegui.model.features import Feature
from treegui.model.profile import Profile
from treegui.model.stored.values import finite, require
from treegui.table.categories import label_text
from treegui.table.filters import NEGATIONS, TESTS, Comparison, Filter
from treegui.table.notation import ColumnStyle


@dataclass(frozen=True)
class MeetsFilter(Derivation):
    """As 1 or 0. The input matches if it passes all the comparisons of any of the `ways`, or is blank with `blank`."""

    method = "filter"
    can_be_blank = False

    filter: Filter
    ways: tuple[tuple[Comparison, ...], ...]
    blank: bool
    is_negated: bool
    is_date: bool

    @cached_property
    def expression(self) -> Expression:
        column = Input(0, is_date=self.is_date)
        value = compounds.whole_seconds(column) if self.is_date else column
        ways = [folded(op.AND, [apply(COMPARISONS[sign], value, edge) for sign, edge in way]) for way in self.ways]
        matches = apply(op.IF, apply(op.IS_BLANK, column), self.blank, folded(op.OR, ways) if ways else Constant(0.0))
        return apply(op.SUBTRACT, 1, matches) if self.is_negated else matches

    def to_document(self) -> dict[str, Any]:
        return {
            "test": self.filter.test,
            "values": list(self.filter.values),
            "ways": [[list(comparison) for comparison in way] for way in self.ways],
            "blank": self.blank,
            "negated": self.is_negated,
        }

    @classmethod
    def from_document(cls, document: Mapping[str, Any], inputs: Sequence[Operand]) -> Self:
        ways = tuple(tuple((sign, finite(edge)) for sign, edge in way) for way in document["ways"])
        are_known = all(way and all(sign in COMPARISONS for sign, _ in way) for way in ways)
        require(are_known and len(inputs) == 1 and document["test"] in TESTS, "a filter is unsound")
        written = Filter(inputs[0].name, document["test"], tuple(map(str, document["values"])))
        return cls(written, ways, bool(document["blank"]), bool(document["negated"]), inputs[0].kind == "date")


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
            style = ColumnStyle(column.notation, unit=column.unit)
            ways = [condition.comparisons(text, column.kind, style) for text in condition.values]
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


def _matching_categories(condition: Filter, column: Feature) -> tuple[Feature, list[float]]:
    """The feature to read the column by, and its codes that match."""
    is_merged = any(fold(old) != fold(new) for new, olds in column.spellings.items() for old in olds)
    if condition.test == "contains" and column.derivation is None and not is_merged:
        terms = (" ".join(condition.values[0].split()),)
        spellings = (text for level in range(len(column.levels)) for text in column.spelt(level))
        search = Search.for_parts(terms, set("".join(spellings)))
        return replace(column.with_only([]), levels=terms, search=search), [FOUND]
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

"""A rule's conditions as SQL that is true for the rows of `t` that meet them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from treegui.base.words import exact
from treegui.model.derived.calendar import CalendarPart
from treegui.model.derived.search import Search
from treegui.model.features import Feature
from treegui.model.kernels import UNSEEN
from treegui.model.predictor import Predictor
from treegui.model.profile import Bounds
from treegui.model.words.conditions import Condition, Rule
from treegui.output.sql.syntax import Syntax
from treegui.output.sql.values import Values
from treegui.scoring.scale import FAR

_NEVER = "0 = 1"
# The years 1 to 9999, in seconds since 1970. Many databases refuse any other date.
_FIRST_DATE, _LAST_DATE = -62135596800, 253402300799
_LARGEST_EXACT = 2**53  # Of whole numbers, in a double.
_SWAPS_IN_A_STEP = 14  # Older SQLite takes about 20 calls within each other.
_TEXT_TYPE = "LONGTEXT CHARACTER SET utf8mb4"  # Only MySQL asks for a step's type.


@dataclass(frozen=True)
class _CategoryKey:
    """What is compared to tell a column's categories apart, and the literals that it may equal."""

    expression: str
    by_level: list[list[str]]
    # Empty where the categories are numbers, whose only blank is NULL.
    blanks: list[str]


class Predicates:
    def __init__(self, model: Predictor, syntax: Syntax) -> None:
        self.features = model.features
        self.values = Values(model, syntax, self._place_among_levels)
        self._syntax = syntax
        # The leaves of a large tree share most of their conditions.
        self._meets = cache(self._write_condition)
        self._key = cache(self._write_key)
        self._tidied = cache(self._write_tidied)

    def of_rule(self, rule: Rule) -> list[str]:
        return [self._meets(self.features[place], condition) for place, condition in rule.items()]

    def is_blank(self, feature: Feature) -> str:
        if isinstance(feature.derivation, CalendarPart):  # Far quicker than to work the part out.
            return self.is_blank(feature.inputs[0])
        if feature.kind == "category":
            return self._meets(feature, Condition(levels=frozenset(), blank=True, unseen=False))
        return f"{self.values.of(feature)} IS NULL"

    def is_unseen(self, feature: Feature) -> str:
        return self._meets(feature, Condition(levels=frozenset(), blank=False, unseen=True))

    def is_far_outside(self, feature: Feature, training_range: Bounds) -> str:
        low, high = training_range
        too_large = f"ABS({self.values.of(feature)}) > {self._syntax.literal(FAR * max(abs(low), abs(high)))}"
        if low <= 0:
            return too_large
        return f"{too_large} OR {self.values.of(feature)} < {self._syntax.literal(low / FAR)}"

    def is_date_outside(self, feature: Feature, training_range: Bounds) -> str:
        first, after = training_range
        tests = []
        if first > _FIRST_DATE:
            tests.append(f"{self.values.of(feature)} < {self._edge(feature, first)}")
        if after <= _LAST_DATE:
            tests.append(f"{self.values.of(feature)} >= {self._edge(feature, after)}")
        return " OR ".join(tests) or _NEVER

    def _place_among_levels(self, feature: Feature) -> str:
        branches = [f"WHEN {self.is_blank(feature)} THEN NULL"]
        for level in range(len(feature.levels)):
            is_level = Condition(levels=frozenset([level]), blank=False, unseen=False)
            branches.append(f"WHEN {self._meets(feature, is_level)} THEN {level}")
        return f"CASE {' '.join(branches)} ELSE {UNSEEN:.0f} END"

    def _write_condition(self, feature: Feature, condition: Condition) -> str:
        if feature.is_text_part and len(condition.levels or ()) == 1:  # Far shorter than to compare its value.
            column = feature.column
            test = self._has_term(column) if column.levels else self._is_empty(column)
            return test if 1 in (condition.levels or ()) else f"NOT ({test})"
        if condition.levels is not None:
            return self._in_categories(feature, condition, condition.levels)
        value = self.values.of(feature)
        takes_blanks = condition.blank and feature.can_be_blank
        if condition.only_blank:
            return f"{value} IS NULL" if takes_blanks else _NEVER
        bounds = []
        if math.isfinite(condition.low):
            bounds.append(f"{value} >= {self._edge(feature, condition.low)}")
        if math.isfinite(condition.high):
            bounds.append(f"{value} < {self._edge(feature, condition.high)}")
        in_range = " AND ".join(bounds) or f"{value} IS NOT NULL"
        return f"({in_range} OR {value} IS NULL)" if takes_blanks else in_range

    def _edge(self, feature: Feature, edge: float) -> str:
        if feature.kind == "date" and feature.zone is None:
            return self._syntax.dialect.date.format(self._syntax.literal(feature.text(edge)))
        return self._syntax.literal(edge)

    def _in_categories(self, feature: Feature, condition: Condition, levels: frozenset[int]) -> str:
        """Where unseen categories pass, those that do not are listed instead."""
        key = self._key(feature)
        listed = set(range(len(feature.levels))) - levels if condition.unseen else levels
        literals = [literal for level in sorted(listed) for literal in key.by_level[level]]
        if condition.blank != condition.unseen:
            literals += key.blanks
        if literals:
            operator = "NOT IN" if condition.unseen else "IN"
            passes = f"{key.expression} {operator} ({', '.join(literals)})"
        else:
            passes = f"{key.expression} IS NOT NULL" if condition.unseen else _NEVER
        if condition.blank and not key.blanks:
            return f"({passes} OR {key.expression} IS NULL)"
        return passes

    def _write_key(self, feature: Feature) -> _CategoryKey:
        syntax = self._syntax
        if feature.derivation is not None:
            codes = [[str(level)] for level in range(len(feature.levels))]
            return _CategoryKey(expression=f"COALESCE({self.values.of(feature)}, -1)", by_level=codes, blanks=["-1"])
        if feature.search:
            found = f"WHEN {self._has_term(feature)} THEN 0 " if feature.levels else ""
            place = f"CASE {found}WHEN NOT ({self._is_empty(feature)}) THEN -1 END"
            return _CategoryKey(expression=place, by_level=[["0"]], blanks=[])
        are_numbers = all(type(level) in (int, float) for level in feature.levels)
        if feature.levels and are_numbers and not feature.spellings:
            numbers = [[syntax.literal(level)] for level in feature.levels]
            are_exact = all(abs(float(level)) < _LARGEST_EXACT for level in feature.levels)
            number = self.values.number(feature) if are_exact else syntax.column(feature.name)
            return _CategoryKey(expression=number, by_level=numbers, blanks=[])

        spellings = [feature.spelt(level) for level in range(len(feature.levels))]
        if all(isinstance(level, bool) for level in feature.levels):  # Many databases keep these as 1 and 0.
            spellings = [[*texts, str(int(level))] for texts, level in zip(spellings, feature.levels, strict=True)]
        text = syntax.column_text(feature.name)
        blanks = ["", *feature.spellings.get("", ()), *map(exact, feature.codes or ())]
        if all(_lowers_alike(spelling) for texts in [*spellings, blanks] for spelling in texts):
            text = f"LOWER({text})"
            spellings = [[spelling.lower() for spelling in texts] for texts in spellings]
            blanks = [spelling.lower() for spelling in blanks]
        if feature.levels and all(feature.code_by_number(level) is not None for level in feature.levels):
            blanks += ["nan", "NaN"]  # The column may be one of numbers.
        return _CategoryKey(
            expression=f"COALESCE({text}, {syntax.literal('')})",
            by_level=[self._trimmed_literals(texts) for texts in spellings],
            blanks=self._trimmed_literals(blanks),
        )

    def _trimmed_literals(self, texts: Iterable[str]) -> list[str]:
        return [self._syntax.literal(text) for text in dict.fromkeys(text.strip(" ") for text in texts)]

    # Lists and free text are searched as in `model/derived/search.py`. These tests are never NULL.

    def _has_term(self, column: Feature) -> str:
        assert column.search is not None
        text, needle = self._tidied(column.name, column.search), column.search.needle(column.levels) or ""
        return f"{self._replaced(text, needle, '')} <> {text}"

    def _is_empty(self, column: Feature) -> str:
        assert column.search is not None
        text, separator = self._tidied(column.name, column.search), column.search.separator.strip(" ")
        return f"TRIM({self._replaced(text, separator, '') if separator else text}) = {self._syntax.literal('')}"

    def _write_tidied(self, name: str, search: Search) -> str:
        syntax = self._syntax
        text = f"LOWER(COALESCE({syntax.column_text(name)}, {syntax.literal('')}))"
        if search.separator:
            text = syntax.portable(
                "the_end || the_text || the_end", the_end=syntax.literal(search.separator), the_text=text
            )
        for start in range(0, len(search.swaps), _SWAPS_IN_A_STEP):
            for old, new in search.swaps[start : start + _SWAPS_IN_A_STEP]:
                text = self._replaced(text, old, new)
            text = syntax.dialect.exact_text.format(self.values.steps.add(text, f"tidied {name}", _TEXT_TYPE))
        return text

    def _replaced(self, text: str, old: str, new: str) -> str:
        return f"REPLACE({text}, {self._syntax.literal(old)}, {self._syntax.literal(new)})"


def _lowers_alike(text: str) -> bool:
    """Databases agree on the lower case of ASCII letters alone."""
    return all(character.isascii() or character.lower() == character for character in text)

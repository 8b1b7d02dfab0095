"""Searching lists and free text, as `model/derived/search.py` does, with only what every database has."""

from functools import cache

from treegui.model.derived.search import Search
from treegui.model.features import Feature
from treegui.output.sql.steps import Steps
from treegui.output.sql.syntax import Syntax

_SWAPS_IN_A_STEP = 14  # Older SQLite takes about 20 calls within each other.
_TEXT_TYPE = "LONGTEXT CHARACTER SET utf8mb4"  # Only MySQL asks for a step's type.


class Texts:
    """Each test is of a feature that has a search, and is never NULL."""

    def __init__(self, syntax: Syntax, steps: Steps) -> None:
        self._syntax, self._steps = syntax, steps
        self._tidied = cache(self._write_tidied)

    def has_term(self, column: Feature) -> str:
        assert column.search is not None
        text, needle = self._tidied(column.name, column.search), column.search.needle(column.levels) or ""
        return f"{self._replaced(text, needle, '')} <> {text}"

    def is_blank(self, column: Feature) -> str:
        assert column.search is not None
        text, separator = self._tidied(column.name, column.search), column.search.separator.strip(" ")
        return f"TRIM({self._replaced(text, separator, '') if separator else text}) = {self._syntax.literal('')}"

    def _write_tidied(self, name: str, search: Search) -> str:
        syntax = self._syntax
        text = f"LOWER(COALESCE({syntax.trimmed_text(name)}, {syntax.literal('')}))"
        if search.separator:
            text = syntax.portable(
                "the_end || the_text || the_end", the_end=syntax.literal(search.separator), the_text=text
            )
        for start in range(0, len(search.swaps), _SWAPS_IN_A_STEP):
            for old, new in search.swaps[start : start + _SWAPS_IN_A_STEP]:
                text = self._replaced(text, old, new)
            text = syntax.dialect.exact_text.format(self._steps.add(text, f"tidied {name}", _TEXT_TYPE))
        return text

    def _replaced(self, text: str, old: str, new: str) -> str:
        return f"REPLACE({text}, {self._syntax.literal(old)}, {self._syntax.literal(new)})"

"""Finding the columns that a model needs in a table that may call them something else.

`renames` always maps the model's name for a column to the table's.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import TypeVar

from treegui.base.errors import TreeguiError
from treegui.base.words import find_name, fold, giving_way, listing
from treegui.table.notation import ColumnStyle
from treegui.table.respelling import ungarbled

Column = TypeVar("Column")

_ALIKE = 0.6  # The similarity from which difflib itself calls two words close.
_SHORTEST_PART = 3  # Fewer letters turn up inside other names by chance.


class MissingColumns(TreeguiError):
    """`suggestions` has each missing column, with the likeliest of the table's `spare` columns if any is like it."""

    def __init__(
        self,
        missing: Sequence[str],
        spare: Sequence[str],
        tables: Mapping[str, str] | None = None,
        lacking: str = "the table",
    ) -> None:
        """`tables` gives, for each column that came from another table, that table's name."""
        self.suggestions, self.spare = suggested_names(missing, spare), list(spare)
        names = listing([repr(name) for name in missing], most=8)
        if len(missing) > 1:
            self.text = f"The model needs the columns {names}, which {lacking} does not have."
        else:
            self.text = f"The model needs the column {names}, which {lacking} does not have."
        by_table: dict[str, list[str]] = {}
        for name in missing:
            if tables and name in tables:
                by_table.setdefault(tables[name], []).append(repr(name))
        self.are_from_other_tables = bool(by_table)
        if by_table:
            came = [f"{listing(added, most=8)} came from {table}." for table, added in by_table.items()]
            are_all_named = sum(map(len, by_table.values())) == len(missing)
            lack = "The table lacks columns that the model needs." if are_all_named else self.text
            self.text = " ".join([lack, *came])
            advice = "Look up or summarise them first, or use the model's project, which repeats those steps."
        else:
            name = next((name for name in missing if self.suggestions[name]), missing[0])
            likeliest = self.suggestions[name]
            question = f"Is {name!r} now {likeliest!r}?" if likeliest else "Was it renamed?"
            advice = f'{question} Say so with --map "{name}={likeliest or "FILE COLUMN"}" (columns= in Python).'
        super().__init__(f"{self.text}\n{advice}")


def match_columns(
    needed: Iterable[str],
    present: Iterable[str],
    renames: Mapping[str, str],
    *,
    may_ungarble: bool = True,
    styles: Mapping[str, ColumnStyle] | None = None,
    tables: Mapping[str, str] | None = None,
) -> dict[str, str]:
    """The table's name for each needed column. Raises `MissingColumns` if there is none for some.

    For a model of an earlier release, give the columns' `styles`, which know their former names.
    """
    names = list(present)
    exact, folded = set(names), set(map(fold, names))
    mapped = {fold(name): in_file for name, in_file in renames.items()}
    matches, missing = {}, []
    for name in dict.fromkeys(needed):
        wanted = mapped.get(fold(name), name)
        if wanted in exact:
            matches[name] = wanted
        elif fold(wanted) in folded:
            matches[name] = find_name(wanted, names)
        else:
            missing.append(name)
    taken = set(matches.values())
    spare = [name for name in names if name not in taken]
    recoded = ungarbled(missing, spare) if may_ungarble else {}
    formerly = {
        name: in_file for in_file in spare if styles and in_file in styles for name in styles[in_file].former_names
    }
    found = {name: formerly[name] for name in missing if name in formerly} | recoded
    if len(found) < len(missing):
        raise MissingColumns(missing, spare, tables)
    return matches | found


def renamed(columns: Mapping[str, Column], renames: Mapping[str, str]) -> dict[str, Column]:
    """All of a table's columns, under the model's names. One whose name is thereby taken gets ` (file)` added."""
    new_names: dict[str, list[str]] = {}
    for name, in_file in match_columns(renames, columns, renames).items():
        new_names.setdefault(in_file, []).append(name)
    others = [in_file for in_file in columns if in_file not in new_names]
    for in_file, name in zip(others, giving_way(others, renames, " (file)"), strict=True):
        new_names[in_file] = [name]
    return {name: column for in_file, column in columns.items() for name in new_names[in_file]}


def suggested_names(missing: Sequence[str], spare: Sequence[str]) -> dict[str, str | None]:
    """The most alike are paired first, and no column is suggested twice."""
    pairs = [(_similarity(name, other), name, other) for name in missing for other in spare]
    suggestions: dict[str, str | None] = {**dict.fromkeys(missing), **ungarbled(missing, spare)}
    for similarity, name, other in sorted(pairs, key=lambda pair: -pair[0]):
        if similarity >= _ALIKE and suggestions[name] is None and other not in suggestions.values():
            suggestions[name] = other
    return suggestions


def _similarity(first: str, second: str) -> float:
    """From 0 to 1. A name within another, as `fee` is within `Monthly fee`, counts as alike."""
    shorter, longer = sorted((re.sub(r"[\W_]+", "", fold(name)) for name in (first, second)), key=len)
    similarity = SequenceMatcher(None, shorter, longer).ratio()
    if len(shorter) >= _SHORTEST_PART and shorter in longer:
        return _ALIKE + (1 - _ALIKE) * similarity
    return similarity

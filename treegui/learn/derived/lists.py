"""Recognising a column of ticked options, such as "Price; Delivery; App", and finding its options.

In a list, a few parts come again and again, in any company and at any place. In "Smith, Ann" and "Portland, OR" each
part keeps to its place, and two surnames or two states never meet.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, pairwise
from statistics import median
from typing import TypeVar

import pandas as pd

from treegui.base.arrays import Integers
from treegui.base.words import fold
from treegui.learn.derived.names import (
    has_typed_answers,
    is_like_a_name,
    points_to_a_person,
    seems_typed,
    typed_under_a_label,
)
from treegui.learn.prepare.name_hints import speaks_of_people
from treegui.metrics.sample import FEWEST_TO_SHOW
from treegui.model.derived.search import SPACES, Search, letter_swaps

Cells = Mapping[str, int]  # Each text, and how many rows have it.
_Lists = Counter[tuple[str, ...]]  # The parts of each cell, and how many rows have it.
Item = TypeVar("Item")

_COMMAS = ",，、،"
_USUAL_SEPARATORS = f";；|\n{_COMMAS}\t•"  # The first that makes a list of the column is taken.
_DOUBTFUL_SEPARATORS = "/+&・ "  # These are more often within a category's name.
_WRAPPING = "[]{}\"'"  # As a database or a program writes a list.
_FEWEST_CELLS, _MOST_CELLS = 20, 2000  # To judge a column by. Fewer show no pattern, and more would be slow.
_FEWEST_OPTIONS = 3  # Two options make only three categories.
_COMPARED = 8  # Of the commonest options. Rarer ones meet too seldom to show anything.
_REPEATED, _LEAST_REPEATED = 3, 0.7  # This share of the parts come so many times. The others were typed under "Other".
_FEW = 0.05  # A share of the rows that may be typing errors.
_NEARLY_ALL = 0.9  # Of the options of a list of people. Some names have one word, or start in lower case.
# Of the pairs of options that chance would bring together. Some exclude each other. Where no option ever stands alone,
# as no line of an address does, more must meet.
_LEAST_MET, _LEAST_MET_IF_NEVER_ALONE = 0.7, 0.9
_FEWEST_TO_SHOW_ORDER = 12  # Pairs that come again. By chance, each would be the other way round half the time.


@dataclass(frozen=True)
class ListForm:
    separator: str
    wrapping: str = ""

    def options(self, cells: Cells) -> dict[str, int]:
        """Each in its commonest spelling, with the rows that have it. The commonest is first."""
        spellings = defaultdict[str, Counter[str]](Counter)
        lists = self.lists(cells)
        for part, rows in _tally(lists, list).items():
            spellings[_key(part)][part] = rows
        rows_of = {key: spelt.total() for key, spelt in spellings.items()}

        def is_option(key: str) -> bool:
            """It must be common, and not just commoner options with another separator between them."""
            inner = [part for part in re.split(f"[{re.escape(_USUAL_SEPARATORS)}]", key) if part]
            return rows_of[key] >= FEWEST_TO_SHOW and (
                inner == [key] or any(rows_of.get(part, 0) < rows_of[key] for part in inner)
            )

        keys = sorted(
            set(filter(is_option, rows_of)) - typed_under_a_label(rows_of), key=lambda key: (-rows_of[key], key)
        )
        spelt = {key: max(sorted(spellings[key]), key=spellings[key].__getitem__) for key in keys}
        found = {" ".join(spelt[key].split()): rows_of[key] for key in keys}
        names = _typed_names(found, lists, has_typing=1 in rows_of.values())
        return {
            option: rows for option, rows in found.items() if option not in names and not points_to_a_person(option)
        }

    def search(self, options: Sequence[str], characters: Iterable[str]) -> Search:
        """Spaces do not count, and any usual separator will do, unless an option holds it."""
        separator, held = self.separator, fold("".join(options))
        swaps = letter_swaps(options, characters)
        swaps += [(other, separator) for other in _USUAL_SEPARATORS if not fold(other) or fold(other) not in held]
        swaps += [
            (space, separator if separator == " " else "") for space in f" {SPACES}" if space not in _USUAL_SEPARATORS
        ]
        swaps = [(old, new) for old, new in (*swaps, *((mark, "") for mark in self.wrapping)) if old != separator]
        needles = list(map(Search(separator, tuple(swaps)).tidy, options))
        for needle in sorted(needles, key=len, reverse=True):
            if any(other in needle and other != needle for other in needles):  # "Price, in general" is not Price.
                swaps.append((needle, f"{separator}{needle.replace(separator, '')}{separator}"))
        return Search(separator, tuple(swaps), is_list=True)

    def lists(self, cells: Cells) -> _Lists:
        """Each cell's parts. An option that holds the separator is put together again."""
        separator = re.escape(self.separator)
        # Where a space follows the commas between options, the comma in $1,000 is not a separator.
        n_spaced, n_commas = (sum(comma in text for text in cells) for comma in (", ", ","))
        has_thousands = self.separator == "," and 2 * n_spaced > n_commas
        thousands = r"(?<=\d),(?=\d{3})|" if has_thousands else ""
        whole_parts = re.compile(rf"(?:\([^()]*\)|（[^（）]*）|{thousands}[^{separator}])+")
        lists = _Lists()
        for text, rows in cells.items():
            is_plain = not has_thousands and "(" not in text and "（" not in text
            parts = text.split(self.separator) if is_plain else whole_parts.findall(text)
            lists[tuple(part for part in parts if self._bare(part))] += rows
        tails, joined = _tails(lists, self.separator) if not self.wrapping else set(), _Lists()
        for listed, rows in lists.items():
            whole: list[str] = []
            for part in listed:
                whole.append(whole.pop() + self.separator + part if tails and _key(part) in tails else part)
            joined[tuple(map(self._bare, whole))] += rows
        return joined

    def _bare(self, part: str) -> str:
        return part.strip(f" {SPACES}{self.wrapping}")


def _key(part: str) -> str:
    return (part.lower() if part.isascii() else fold(part)).replace(" ", "").strip()


def _typed_names(options: Mapping[str, int], lists: _Lists, has_typing: bool) -> set[str]:
    """Several people may type the same name under "Other", so it always comes last.

    It is in lower case where the form's options are not. Or it is written as a name, and is scarcer than they are.
    """
    followed = set(map(_key, {part for parts in lists for part in parts[:-1]}))
    offered = {option: rows for option, rows in options.items() if _key(option) in followed}
    if not offered:
        return set()
    form_has_capitals = not any(map(str.islower, offered))
    scarce = median(offered.values()) / 2 if has_typing else 0
    return {
        option
        for option in options.keys() - offered.keys()
        if (form_has_capitals and option.islower()) or (options[option] < scarce and is_like_a_name(option))
    }


def _tails(lists: _Lists, separator: str) -> set[str]:
    """The parts that only continue an option. One never comes first. Either it is never seen apart from the part before
    it, or it follows a comma after only one or two, and starts in lower case where options do not."""
    key = cache(_key)
    rows = _tally(lists, lambda parts: map(key, parts))
    pairs = _tally(lists, lambda parts: pairwise(map(key, parts)))
    capitalised = {key(part) for parts in lists for part in parts if not part.lstrip()[:1].islower()}
    firsts = {key(parts[0]) for parts in lists if parts}
    tails = {
        after for (before, after), times in pairs.items() if rows[before] == rows[after] == times >= FEWEST_TO_SHOW
    }
    if separator in _COMMAS and len(firsts & capitalised) > len(firsts - capitalised):
        n_before = Counter(after for _, after in pairs)
        tails |= {part for part in set(rows) - capitalised if rows[part] >= FEWEST_TO_SHOW and n_before[part] <= 2}
    return tails - firsts


def cells_at(column: pd.Series, rows: Integers, most: int = 20_000) -> Cells:
    """About so many of those that are filled, evenly spaced."""
    filled = column.take(rows).dropna()
    return Counter(map(str, filled.iloc[:: len(filled) // most + 1].tolist()))


def list_form(column: pd.Series, rows: Integers) -> ListForm | None:
    """How a column of words lists its options, if it does. It is judged by these rows."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        few = dtype.categories.tolist() if len(dtype.categories) <= _MOST_CELLS else None
        if dtype.ordered or (few is not None and not _separators_in(list(map(str, few)))):
            return None
    cells = cells_at(column, rows, _MOST_CELLS)
    if sum(cells.values()) < _FEWEST_CELLS:
        return None
    wrapping = _WRAPPING if all(text[:1] + text[-1:] in ("[]", "{}") for text in cells) else ""
    forms = (ListForm(separator, wrapping) for separator in _separators_in(list(cells)))
    return next((form for form in forms if _could_be_list(cells, form) and _is_list(cells, form)), None)


def open_form(column: pd.Series) -> ListForm | None:
    """For categories among which some were typed under "Other". Read as a list, they give only the common options."""
    counts = column.value_counts(sort=False)
    rows_of_each = counts.to_numpy()
    if getattr(column.dtype, "ordered", False) or 1 not in rows_of_each or (rows_of_each > 0).sum() > _MOST_CELLS:
        return None
    counts = counts[rows_of_each > 0].sort_values(ascending=False, kind="stable")
    cells = dict(zip(map(str, counts.index), counts.tolist(), strict=True))
    if not any(rows == 1 and seems_typed(text) for text, rows in cells.items()):
        return None
    parts = {form: _tally(form.lists(cells), set) for form in map(ListForm, _USUAL_SEPARATORS)}
    form = min(parts, key=lambda form: len(parts[form]))
    return form if has_typed_answers(parts[form]) else None


def _tally(lists: _Lists, items_of: Callable[[tuple[str, ...]], Iterable[Item]]) -> Counter[Item]:
    """How often each item comes in all the rows, given the items of one cell's parts."""
    found = Counter[Item]()
    for parts, times in lists.items():
        for item in items_of(parts):
            found[item] += times
    return found


def _separators_in(texts: Sequence[str]) -> list[str]:
    """Those that enough different texts hold."""
    if len(texts) <= _FEWEST_OPTIONS:
        return []
    content = "".join(texts)
    return [mark for mark in _USUAL_SEPARATORS + _DOUBTFUL_SEPARATORS if content.count(mark) >= _FEWEST_OPTIONS]


def _could_be_list(cells: Cells, form: ListForm) -> bool:
    """A quick look, which spares most columns the full test."""
    share = sum(rows for text, rows in cells.items() if form.separator in text) / sum(cells.values())
    if share < _FEW or (form.separator in _DOUBTFUL_SEPARATORS and share == 1):
        return False
    parts = form.separator.join(cells).lower().split(form.separator)
    return len(set(map(str.strip, parts))) <= 0.6 * len(parts)


def _is_list(cells: Cells, form: ListForm) -> bool:
    key = cache(_key)
    lists = _tally(form.lists(cells), lambda parts: [tuple(map(key, parts))])
    rows = _tally(lists, list)
    options = {part for part, times in rows.items() if times >= _REPEATED}
    several = _Lists({parts: times for parts, times in lists.items() if len(parts) > 1})
    in_company = {part for parts in several for part in parts}
    commonest = sorted(options & in_company, key=lambda part: (-rows[part], part))[:_COMPARED]
    if len(commonest) < _FEWEST_OPTIONS or sum(rows[part] for part in options) < _LEAST_REPEATED * rows.total():
        return False
    n_combinations = len({frozenset(parts) & options for parts in lists})
    n_repeating = sum(times for parts, times in several.items() if len(set(parts)) < len(parts))
    if n_combinations < 1.5 * min(len(options), _COMPARED) or n_repeating > 4 * _FEW * several.total():
        return False

    # Each pair is in the order in which it is listed.
    pairs = _tally(several, lambda parts: combinations([part for part in parts if part in commonest], 2))
    least_met = _LEAST_MET if any((option,) in lists for option in commonest) else _LEAST_MET_IF_NEVER_ALONE
    return (
        _suits_separator(form.separator, commonest, pairs, lists)
        and sum(_changes_place(part, several) for part in commonest) >= max(len(commonest) // 4, 1)
        and _meet_freely(commonest, pairs, several, least_met)
    )


def _suits_separator(separator: str, options: Sequence[str], pairs: Counter[tuple[str, str]], lists: _Lists) -> bool:
    """A separator that also stands between names or words needs more signs of a list."""
    is_tested = pairs.total() - len(pairs) >= _FEWEST_TO_SHOW_ORDER
    keeps_order = is_tested and not any((second, first) in pairs for first, second in pairs)  # As a form's boxes do.
    if separator in _DOUBTFUL_SEPARATORS:
        stand_alone = 2 * sum((option,) in lists for option in options) >= len(options)
        return stand_alone and (keeps_order or separator != " ")
    are_pairs = sum(times for parts, times in lists.items() if len(parts) == 2) > 0.8 * lists.total()
    return keeps_order or not are_pairs or separator not in _COMMAS  # "Lee, James" and "James, Lee" are two people.


def _changes_place(option: str, lists: _Lists) -> bool:
    """Whether it stands at various places in the lists, counted from either end."""
    lists = _Lists({parts: times for parts, times in lists.items() if option in parts})
    from_start = _tally(lists, lambda parts: [parts.index(option)])
    from_end = _tally(lists, lambda parts: [len(parts) - parts.index(option)])
    return max(*from_start.values(), *from_end.values()) < (1 - _FEW) * from_start.total()


def _meet_freely(options: Sequence[str], pairs: Counter[tuple[str, str]], lists: _Lists, least: float) -> bool:
    """Whether about as many pairs of them share a cell as would if all the parts were dealt out at random."""
    companions = Counter[str]()
    for parts, times in lists.items():
        for part in parts:
            companions[part] += times * (len(parts) - 1)
    total, met, expected = companions.total(), 0, 0.0
    for first, second in combinations(options, 2):
        met += (first, second) in pairs or (second, first) in pairs
        expected += 1 - math.exp(-companions[first] * companions[second] / total)
    return met >= least * expected


def lists_people(column: pd.Series, form: ListForm, rows: Integers) -> bool:
    """Whether its heading says so, or nearly all its options are written as names are. One of them may be "Other"."""
    options = form.options(cells_at(column, rows, _MOST_CELLS))
    enough = max(_FEWEST_OPTIONS, min(len(options) - 1, _NEARLY_ALL * len(options)))
    return speaks_of_people(str(column.name)) or sum(map(is_like_a_name, options)) >= enough

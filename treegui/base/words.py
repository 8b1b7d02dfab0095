"""Numbers and lists as a reader expects them, and names compared as a reader would."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

from treegui.base.errors import not_found

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]+")
_PUNCTUATION = re.compile(r"[?!]|[.,:;](\s|$)")
_MOST_PLAIN_WORDS = 5  # A longer name reads as a clause of its own.


def fold(text: str) -> str:
    """What is left of a name when letter case, full-width forms and stray spaces are set aside."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).lower()


def find_name(name: object, known: Iterable[str], what: str = "column") -> str:
    """The known name that `name` means: itself, or the only one that differs in case or spaces alone."""
    names = list(known)
    if str(name) in names:
        return str(name)
    alike = [known for known in names if fold(known) == fold(str(name))]
    if len(alike) != 1:
        raise not_found(what, name, names)
    return alike[0]


def unused_name(name: str, taken: Iterable[str]) -> str:
    """Itself, or else with the first number that sets it apart: `name (2)`."""
    folded = set(map(fold, taken))
    free, number = name, 1
    while fold(free) in folded:
        number += 1
        free = f"{name} ({number})"
    return free


def giving_way(names: Iterable[str], taken: Iterable[str], suffix: str) -> list[str]:
    """The names, each with the suffix added until it differs from those that are taken and those before it."""
    folded, free = set(map(fold, taken)), dict[str, None]()
    for name in names:
        while fold(name) in folded or name in free:
            name += suffix
        free[name] = None
    return list(free)


def one_line(text: str) -> str:
    return _CONTROL.sub(" ", text)


def shortened(text: str, most: int) -> str:
    return one_line(text if len(text) <= most else f"{text[: most - 1]}…")


def shortened_unalike(names: Sequence[str], most: int) -> list[str]:
    """They stay whole if shortening would make two of them the same."""
    short = [shortened(name, most) for name in names]
    return short if len(set(short)) == len(short) else list(map(one_line, names))


def set_apart(name: str) -> str:
    """For use within a sentence: in quotes if it reads as one itself, as a survey's question does."""
    return f"“{name}”" if _PUNCTUATION.search(name) or len(name.split()) > _MOST_PLAIN_WORDS else name


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float, decimals: int = 0) -> str:
    """A share that is never rounded to none or to all."""
    if math.isnan(share):
        return "–"
    while decimals < 4 and 1e-9 < share < 1 - 1e-9 and round(share * 100, decimals) in (0, 100):
        decimals += 1
    return f"{share:.{decimals}%}"


def figure(value: float, digits: int = 4) -> str:
    """A measured number, rounded for reading."""
    if not math.isfinite(value):
        return "–"
    if 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value:,.{digits}g}"


def amount(value: float) -> str:
    """A sum of money, in whatever currency the user has in mind."""
    if not math.isfinite(value) or 0 < abs(value) < 1:
        return figure(value, 3)
    return f"{value:z,.0f}" if abs(value) >= 100 else f"{value:z,.2f}".removesuffix(".00")


def brief(value: float) -> str:
    """Three digits in little room, as for a gain in squared dollars: 580M."""
    for size, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if size <= abs(value) < 1e15:
            return figure(value / size, 3) + letter
    return figure(value, 3)


def column_figure(value: float, digits: int = 4) -> str:
    """As `figure`, for a column's own values, which may be years."""
    return figure(value, digits).replace(",", "") if abs(value) < 10_000 else figure(value, digits)


def exact(value: float) -> str:
    """The shortest text that reads back as this very number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def listing(words: Sequence[str], joiner: str = "and", most: int | None = None) -> str:
    """`a, b and c`, cut to `a, b and 7 more` where there are over `most`."""
    if most is not None and len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}" if len(words) > 1 else "".join(words)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """A table for a terminal, with its first column to the left and the others to the right."""
    cells = [list(map(one_line, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [[row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in cells]
    return "\n".join("  ".join(line).rstrip() for line in lines)

"""The functions that a formula may call, as a user meets them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from treegui.base.words import fold
from treegui.formula.syntax import bracketed

_MANY = 64  # Arguments. More would make the exported SQL and formulas too long.


@dataclass(frozen=True)
class Function:
    name: str
    arguments: str
    about: str
    fewest: int = 1
    most: int = 1

    @property
    def usage(self) -> str:
        return f"{self.name}({self.arguments})"


_ALL = (
    Function("IF", "test, then, otherwise", "One value where the test is true, and another where it is false.", 2, 3),
    Function("AND", "test, test, …", "True where every test is.", most=_MANY),
    Function("OR", "test, test, …", "True where any test is.", most=_MANY),
    Function("NOT", "test", "True where the test is false."),
    Function("ISBLANK", "value", "True where the value is blank."),
    Function("CONTAINS", "column, text", "True where the column holds the text, in capitals or not.", 2, 2),
    Function("ABS", "number", "The number without its sign."),
    Function("LN", "number", "The natural logarithm. Blank for 0 or less."),
    Function("SQRT", "number", "The square root. Blank below 0."),
    Function("ROUND", "number, decimals", "The number rounded, with halves away from 0.", most=2),
    Function("MIN", "number, number, …", "The least of the values in the row.", 2, _MANY),
    Function("MAX", "number, number, …", "The greatest of the values in the row.", 2, _MANY),
    Function("BANDS", "number, edge, edge, …", "The band that the number is in. Each edge starts one.", 2, _MANY),
    Function("YEAR", "date", "The year."),
    Function("MONTH", "date", "The month, from 1 to 12."),
    Function("DAY", "date", "The day of the month."),
    Function("WEEKDAY", "date, start", "From 1 for Sunday to 7. With a start of 2, from 1 for Monday.", most=2),
    Function("HOUR", "date", "The hour, from 0 to 23."),
    Function("DAYS", "end, start", "The calendar days from one date to another.", 2, 2),
    Function("DATE", "year, month, day", "A fixed date.", 3, 3),
)
FUNCTIONS = {function.name: function for function in _ALL}

# For the functions that a spreadsheet's user is likeliest to try.
INSTEAD = {
    "SUM": "Add columns with +, like [Rent] + [Bills].",
    "AVERAGE": "Write an average like ([Rent] + [Bills]) / 2.",
    "POWER": "Write a power like [Height] ^ 2.",
    **dict.fromkeys(("LOG", "LOG10"), "Write a logarithm like LN([Income]), or to base 10, LN([Income]) / LN(10)."),
    "IFERROR": "What cannot be computed is blank. Fill it like IF(ISBLANK([Debt]), 0, [Debt]).",
    **dict.fromkeys(("SEARCH", "FIND", "ISNUMBER", "COUNTIF"), 'Look for text like CONTAINS([Comment], "refund").'),
    "DATEDIF": "Count the days between dates like DAYS([End], [Start]).",
    **dict.fromkeys(("TODAY", "NOW"), "Give a fixed date like DATE(2025, 4, 3), so that a row's result never changes."),
}


# Finished names and texts are matched too, so that nothing within them is taken for the start of another.
_PIECES = re.compile(r'\[(?:[^\]]|\]\])*\]|"[^"]*"?|\[(?P<column>[^\]]*)\Z|(?<![\w.])(?P<word>[^\W\d]\w*)\Z')


@dataclass(frozen=True)
class Completions:
    """Any of `texts` can take the place of the characters from `start` to `end`."""

    start: int
    end: int
    texts: list[str]


def completions(formula: str, cursor: int, columns: Sequence[str]) -> Completions:
    pieces = [piece for piece in _PIECES.finditer(formula[:cursor]) if piece.lastgroup]
    if not pieces:
        return Completions(cursor, cursor, [])
    piece = pieces[-1]
    is_column = piece.lastgroup == "column"
    typed = fold(piece["column"] if is_column else piece["word"])
    names = sorted((name for name in columns if typed in fold(name)), key=lambda name: not fold(name).startswith(typed))
    texts = list(map(bracketed, names))
    if is_column:
        rest = re.match(r"[^\[\]]*\]", formula[cursor:])
        return Completions(piece.start(), cursor + (rest.end() if rest else 0), texts)
    return Completions(
        piece.start(), cursor, [f"{name}(" for name in FUNCTIONS if name.startswith(typed.upper())] + texts
    )

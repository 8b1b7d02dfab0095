"""The parts of a date by arithmetic that every database has. In each template, `{0}` stands for the date.

Years are counted from March, so that a leap day comes last.
"""

from treegui.table.units import SECONDS_IN_A_DAY

_DAY_OF_1970 = 719468  # Counting 1 March of the year 0 as day 0.
_DAYS_BEFORE_MONTH = "306337000031061092122153184214245275"  # Three digits for each, from January.


def _digits(text: str, start: int | str, length: int) -> str:
    return f"CAST(SUBSTR({text}, {start}, {length}) AS INTEGER)"


def parts_of_text(text: str) -> dict[str, str]:
    """Of a date in ISO form. SQLite, DuckDB and PostgreSQL share no other way to take one apart."""
    month, day = _digits(text, 6, 2), _digits(text, 9, 2)
    from_march = f"(CAST(REPLACE(SUBSTR({text}, 1, 7), '-', '') AS INTEGER) - 3)"  # As 202411 for November 2024.
    years = f"FLOOR(FLOOR({from_march} / 100e0) * 365.25e0) - FLOOR((FLOOR({from_march} / 10000e0) + 1) * 0.75e0)"
    days = f"{years} + {_digits(repr(_DAYS_BEFORE_MONTH), f'{month} * 3 - 2', 3)} + {day}"
    hour, minute, second = (_digits(f"{text} || ' 00:00:00'", start, 2) for start in (12, 15, 18))
    return {
        "year": _digits(text, 1, 4),
        "month": month,
        "day": day,
        "weekday": f"({days} + 1) % 7 + 1",
        "days": f"{days} - {_DAY_OF_1970 + 1}",
        "seconds": f"{hour} * 3600 + {minute} * 60 + {second}",
    }


_DAYS = f"FLOOR({{0}} / {SECONDS_IN_A_DAY}e0)"
_CENTURY = f"FLOOR(({_DAYS} + {_DAY_OF_1970}.75e0) / 36524.25e0)"
# From seconds since 1970: the number that the day would have if every fourth year were a leap year.
JULIAN_DAY = f"{_DAYS} + {_DAY_OF_1970} + FLOOR(({_CENTURY} + 1) * 0.75e0)"
_YEAR = "FLOOR(({0} + 0.75e0) / 365.25e0)"
_DAY_OF_YEAR = f"({{0}} - FLOOR({_YEAR} * 365.25e0))"
_MONTH = f"FLOOR(({_DAY_OF_YEAR} * 5 + 2) / 153e0)"
PARTS_OF_JULIAN_DAY = {
    "year": f"{_YEAR} + FLOOR({_DAY_OF_YEAR} / 306e0)",
    "month": f"{_MONTH} + 3 - 12 * FLOOR({_DAY_OF_YEAR} / 306e0)",
    "day": f"{_DAY_OF_YEAR} - FLOOR(({_MONTH} * 153 + 2) / 5e0) + 1",
}
PARTS_OF_SECONDS = {
    "weekday": f"{_DAYS} + 4 - 7 * FLOOR(({_DAYS} + 3) / 7e0)",
    "days": _DAYS,
    "seconds": f"FLOOR({{0}}) - {_DAYS} * {SECONDS_IN_A_DAY}",
}

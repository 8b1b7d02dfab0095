"""Durations and times of day as seconds, from text, TIME, INTERVAL or a number of seconds."""

from treegui.model.features import Feature
from treegui.output.sql.dialects import STANDARD
from treegui.output.sql.syntax import Syntax
from treegui.table.units import DURATION, SECONDS_IN_A_DAY

_TEXT = "the_text"  # Stands for the column until the expression is in its dialect.
_COLON, _DAY = "the_colon", "the_day"  # The places in it of the first colon, and of " DAY".
_BEFORE_COLON_AND_DAY = ("0123456789+-, DAYS", "0123456789+-")


def seconds_name(column: Feature, syntax: Syntax) -> str:
    """The column that the query adds, so as to work the seconds out once."""
    return syntax.name(syntax.column_name(f"seconds of {column.name}"))


def seconds_of(column: Feature, syntax: Syntax) -> str:
    clock = _duration() if column.unit == DURATION else _time_of_day()
    plain = _number(f"NULLIF({_TEXT}, '')")
    seconds = f"CASE WHEN {_TEXT} LIKE '%:%' THEN {clock} WHEN {_TEXT} LIKE '% DAY%' THEN {_days()} ELSE {plain} END"
    if syntax.dialect is STANDARD:  # PostgreSQL has no INSTR, and SQLite no POSITION.
        colon, day = (f"(LENGTH({_TEXT}) - LENGTH(LTRIM({_TEXT}, '{marks}')) + 1)" for marks in _BEFORE_COLON_AND_DAY)
    else:
        colon, day = f"INSTR({_TEXT}, ':')", f"INSTR({_TEXT}, ' DAY')"
    text = f"UPPER({syntax.column_text(column.name)})"
    seconds = syntax.portable(seconds.replace(_COLON, colon).replace(_DAY, day), the_text=text)
    return syntax.dialect.interval_or.format(syntax.column(column.name), seconds)


def _duration() -> str:
    """As 26:00:00, -0:30 or 1 day 02:00:00."""
    has_days = f"{_TEXT} LIKE '% DAY%'"
    hours = f"CASE WHEN {has_days} THEN {_part(f'{_COLON} - 2', '2')} ELSE ABS({_hours()}) END"
    is_negative = f"{_TEXT} LIKE '%-__:%' OR ({_TEXT} LIKE '-%' AND NOT {has_days})"
    sign = f"CASE WHEN {is_negative} THEN -1 ELSE 1 END"
    return f"CASE WHEN {has_days} THEN {_days()} ELSE 0 END + {sign} * ({hours} * 3600 + {_past_the_hour(_TEXT)})"


def _time_of_day() -> str:
    """As 21:15:00 or 9:15 PM."""
    is_afternoon = f"{_TEXT} LIKE '%PM' AND NOT {_TEXT} LIKE '12:%'"
    shift = f"CASE WHEN {_TEXT} LIKE '12:%AM' THEN -12 WHEN {is_afternoon} THEN 12 ELSE 0 END"
    bare = f"TRIM(REPLACE(REPLACE({_TEXT}, 'AM', ''), 'PM', ''))"
    return f"({_hours()} + {shift}) * 3600 + {_past_the_hour(bare)}"


def _days() -> str:
    length = f"{_DAY} - 1"
    return f"{_part('1', length)} * {SECONDS_IN_A_DAY}"


def _hours() -> str:
    return _part("1", f"{_COLON} - 1")


def _past_the_hour(text: str) -> str:
    minutes, seconds = _part(f"{_COLON} + 1", "2"), _part(f"{_COLON} + 4", "12", text)
    return f"{minutes} * 60 + CASE WHEN {_TEXT} LIKE '%:%:%' THEN {seconds} ELSE 0 END"


def _part(start: str, length: str, text: str = _TEXT) -> str:
    return _number(f"SUBSTR({text}, {start}, {length})")


def _number(text: str) -> str:
    return f"CAST({text} AS DOUBLE PRECISION)"

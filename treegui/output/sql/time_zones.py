"""A date, which may bear an offset from UTC, as seconds since 1970 on the clock of the model's time zone."""

from treegui.model.features import Feature
from treegui.output.readings import SUMMER_TIME, offsets_of
from treegui.output.sql.calendar import parts_of_text
from treegui.output.sql.steps import Steps
from treegui.output.sql.syntax import Syntax
from treegui.table.units import SECONDS_IN_A_DAY

_TAIL = "REPLACE(SUBSTR(the_text, 17, 30), ':', '')"  # After the minutes: any seconds, and then any offset.


def local_seconds(column: Feature, syntax: Syntax, steps: Steps) -> str:
    """Databases differ in their types and functions for time zones, and agree on the text of a date."""
    assert column.zone is not None
    text = syntax.dialect.date_text.format(syntax.column(column.name))
    clock, offset = (syntax.portable(sql, the_text=text) for sql in (_clock(), _offset()))
    name, zone = f"local time of {column.name}", offsets_of(column.zone)
    if zone.seconds == (0,) and not zone.is_fixed:
        return steps.add(f"{clock} - COALESCE({offset}, 0)", name)
    clock, offset = steps.add(clock, f"clock of {column.name}"), steps.add(offset, f"offset of {column.name}")
    is_local = f"{offset} IS NULL"
    if zone.is_fixed:
        is_local += f" OR ({offset} <> 0 AND ABS({offset} - ({zone.seconds[0]})) <= {SUMMER_TIME})"
    utc, ahead = f"{clock} - {offset}", str(zone.seconds[-1])
    if zone.changes:
        earlier = zip(zone.changes, zone.seconds, strict=False)
        branches = " ".join(f"WHEN {utc} < {change} THEN {seconds}" for change, seconds in earlier)
        ahead = f"CASE {branches} ELSE {ahead} END"
    return steps.add(f"CASE WHEN {is_local} THEN {clock} ELSE {utc} + ({ahead}) END", name)


def _clock() -> str:
    hours, minutes = (_number(f"SUBSTR(the_text, {start}, 2)") for start in (12, 15))
    length = f"CASE WHEN {_ends_in('____')} THEN 5 WHEN {_ends_in('__')} THEN 3 ELSE 0 END"
    seconds = _number(f"REPLACE(REPLACE(SUBSTR({_TAIL}, 1, LENGTH({_TAIL}) - {length}), 'Z', ''), 'UTC', '')")
    days = f"CAST({parts_of_text('the_text')['days']} AS DOUBLE PRECISION)"
    total = f"{days} * {SECONDS_IN_A_DAY} + {hours} * 3600 + {minutes} * 60 + {seconds}"
    return f"CASE WHEN the_text LIKE '____-__-__%' THEN {total} END"


def _offset() -> str:
    """In seconds, from Z, UTC, +01, +0100 or +01:00. NULL if there is none."""

    def last(back: int) -> str:
        return _number(f"SUBSTR({_TAIL}, LENGTH({_TAIL}) - {back}, 2)")

    size = (
        f"CASE WHEN {_ends_in('____')} THEN {last(3)} * 3600 + {last(1)} * 60 "
        f"WHEN {_ends_in('__')} THEN {last(1)} * 3600 "
        "WHEN the_text LIKE '%Z' OR the_text LIKE '%UTC' THEN 0 END"
    )
    return f"{size} * CASE WHEN {_TAIL} LIKE '%-%' THEN -1 ELSE 1 END"


def _ends_in(digits: str) -> str:
    return f"REPLACE({_TAIL}, '-', '+') LIKE '%+{digits}'"


def _number(text: str) -> str:
    return f"COALESCE(CAST(NULLIF(TRIM({text}), '') AS DOUBLE PRECISION), 0)"

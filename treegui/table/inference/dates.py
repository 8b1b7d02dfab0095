"""Dates as people type them: ISO, day-first, month-first and spelt out, with or without a time."""

import re
from collections.abc import Callable, Sequence
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from treegui.base.arrays import Array, Mask
from treegui.table.cells import Cells, any_match, mask
from treegui.table.choices import DATE_ORDERS
from treegui.table.inference.clock import as_timedeltas, clock_seconds
from treegui.table.inference.reading import Distinct, Reading, cast_plain, could_be, likelier_notation
from treegui.table.units import SECONDS_IN_A_DAY
from treegui.table.zones import MOMENT, NO_OFFSET

_BIRTH = re.compile(r"(?i)birth|born|(\b|_)dob(\b|_)|geburt|geboren|naissance|nacimiento|nascita|生年月日|생년월일")
_DUE = re.compile(r"(?i)expir|matur|renew|until|deadline|retire|(\b|_)(due|ends?)(\b|_)")
_NEAR = np.timedelta64(3653, "D")  # Ten years.
_EXCEL_EPOCH = np.datetime64("1899-12-30", "us")
_TRIAL = 200  # So many cells are tried first, to see whether a long column is worth reading as dates.
MONTH_NAMES = (
    "january januar janvier janv enero ene gennaio janeiro januari jan",
    "february februar février févr febrero febbraio fevereiro februari feb fev",
    "march märz mrz mär mars marzo março maart mar",
    "april avril avr abril abr aprile apr",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho jun",
    "july juli juillet juil julio luglio julho jul",
    "august août agosto ago augustus aug",
    "september septembre septiembre settembre setembro sept sep",
    "october oktober octobre octubre ottobre outubro oct okt",
    "november novembre noviembre novembro nov",
    "december dezember décembre diciembre dicembre dezembro dec dez déc dic",
)
_MONTHS = {name: month for month, names in enumerate(MONTH_NAMES, 1) for name in names.split()}
_FILLER = re.compile(r"(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?|st|nd|rd|th|of|de|at|er|[年月日년월일]")
_DATE_LOOK = r"\d[-/.] ?\d+[-/.] ?\d|^\d{4}[-/]\d\d?$|^\d\d?/\d{4}$|\pL{3}.*\d\d|\d[年년]"
# Hours ahead of UTC. CST is taken as America's, IST as India's and BST as Britain's.
_ZONES = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2,
    "EEST": 3, "MSK": 3, "SAST": 2, "IST": 5.5, "SGT": 8, "HKT": 8, "AWST": 8, "JST": 9, "KST": 9, "ACST": 9.5,
    "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "AST": -4, "ADT": -3, "EST": -5, "EDT": -4,
    "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10,
}  # fmt: skip
ZONE = rf"(?:GMT|UTC)? ?[+-]\d\d?(?::?\d\d)?|{'|'.join(_ZONES)}"
_DAY_NUMBER = r"^\d{5}(\.\d+)?$"  # As Excel counts the days from 1927 to 2173.
_TIME = r"(?:(?:오전|오후) ?)?\d\d?(?::\d\d(?::\d\d(?:[.,:]\d+)?)?|\.\d\d\.\d\d(?:[.,]\d+)?)(?: ?[ap]\.?m\.?)?"
# SAS puts a colon before the time. Oracle writes it with points, and may name a place; DB2 joins it with a dash.
_PARTS = (
    rf"(?is)^(?P<day>.*?)(?:(?:[T:]|,?\s+)(?P<time>{_TIME}) ?(?P<zone>{ZONE})?(?: \([\w ]+\)| [a-z]+/[\w/]+)?"
    r"|-(?P<dashed>\d\d\.\d\d\.\d\d(?:\.\d+)?))?$"
)
_PUNCTUATED = re.compile(r"(\d+)(?=\.|:\d+:\d+:)[.:](\d\d)[.:](\d\d)(?:[.,:](\d+))?")  # 9.30.00 or 9:30:00:000.
_NUMERIC = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})\.?")


def read_dates(cells: Cells, coerce: bool = False, name: str = "") -> Reading | None:
    """The column as dates, or None if it is something else. With `coerce`, what cannot be read is blank."""
    if not coerce and not could_be(cells, _DATE_LOOK):
        return None
    if (plain := cast_plain(cells, pa.timestamp("us"))) is not None and not np.isnat(plain).all():
        return Reading("date", lambda order: plain)
    distinct = Distinct.of(cells)
    if not coerce and _are_seasons(distinct.text.filter(distinct.filled)):
        return None
    parts = pc.extract_regex(pc.replace_substring(distinct.text, "\u202f", " "), _PARTS)  # A narrow space before AM.
    days, day_codes = Cells(parts.field("day")).distinct
    spelt = days.to_pylist()
    if not coerce and _are_many_and_unreadable(spelt):
        return None
    clock = _each(parts.field("time"), _time_of_day) + _each(parts.field("dashed"), _time_of_day)
    offsets = None
    if (is_stamped := mask(pc.not_equal(parts.field("zone"), ""))).any():
        minutes = _each(parts.field("zone"), _zone_offset) // np.timedelta64(1, "m")
        offsets = np.where(is_stamped, minutes, NO_OFFSET)[distinct.codes]
    has_short_year = np.array([not re.search(r"\d{4}", text) for text in spelt], bool)
    moments, note = {}, None
    for order in DATE_ORDERS:
        read = np.array([_day(text, order, coerce) for text in spelt], MOMENT)
        if (is_late := _are_a_century_too_late(read, has_short_year, name)).any():
            read[is_late] = pd.DatetimeIndex(read[is_late]) - pd.DateOffset(years=100)
            note = f"In {name!r}, years of two digits that would be in the future were read as in the 1900s."
        moments[order] = read[day_codes] + clock
    fits = {order: ~np.isnat(moments[order]) for order in DATE_ORDERS}
    notation, decisive_rows = likelier_notation(fits, distinct.counts)
    if not coerce and not distinct.mostly(fits[notation or "day-first"]):
        return None
    is_ambiguous = fits["day-first"] & fits["month-first"] & (moments["day-first"] != moments["month-first"])
    ambiguous_cell = distinct.ambiguous_cell(decisive_rows, is_ambiguous)
    if ambiguous_cell and "." in ambiguous_cell[:3]:  # Nobody who puts the month first writes dots.
        notation, ambiguous_cell = "day-first", None
    return Reading(
        "date",
        lambda order: moments[order][distinct.codes],
        notation=notation,
        ambiguous_cell=ambiguous_cell,
        filled=distinct.filled[distinct.codes],
        note=note,
        offsets=offsets,
        are_months=_are_months(spelt),
    )


def _are_a_century_too_late(days: Array, has_short_year: Mask, name: str) -> Mask:
    """Of days read as from 1950 to 2049, those that belong before 1950.

    Nobody is born in the future. Other days far ahead stand if they are deadlines, or run on from the present.
    """
    today = np.datetime64(date.today())
    is_ahead = has_short_year & (days > today)
    if _BIRTH.search(name):
        return is_ahead
    is_far_ahead = is_ahead & (days > today + _NEAR)
    run_on_from_now = (abs(days - today) <= _NEAR).any() and not (days < np.datetime64("2000")).any()
    if _DUE.search(name) or run_on_from_now or not is_far_ahead.any():
        return np.zeros(len(days), bool)
    return is_ahead


def _are_months(spelt: list[str]) -> bool:
    """Whether the dates have two parts, as 2025-03 and March 2025 do. Cells without a digit are no dates."""
    return {len(re.findall(r"\d+|[^\W\d]{3,}", text)) for text in spelt if re.search(r"\d", text)} == {2}


def read_dates_among_day_numbers(cells: Cells, name: str) -> Reading | None:
    """A column of dates in which some have lost their format, and show as 45292."""
    sample = cells.sample
    if not all(any_match(sample, look) for look in (r"\d[-/.]\w+[-/.]\d", _DAY_NUMBER)):
        return None
    distinct, reading = Distinct.of(cells), read_dates(cells, coerce=True, name=name)
    if reading is None:
        return None
    moments = reading.likeliest_values()
    is_day_number = distinct.matching(_DAY_NUMBER)[distinct.codes]
    is_date: Mask = ~np.isnat(moments) & ~distinct.matching(r"^\d+(\.\d+)?$")[distinct.codes]
    readable = np.bincount(distinct.codes[is_date | is_day_number], minlength=len(distinct.text)) > 0
    if not is_date.any() or not distinct.mostly(readable):
        return None
    # Salaries have five digits too, but they do not keep so close to a stray date.
    numbered, dates = moments[is_day_number], moments[is_date]
    is_near = (numbered >= dates.min() - _NEAR) & (numbered <= dates.max() + _NEAR)
    return reading if is_near.mean() >= 0.9 else None


def _are_many_and_unreadable(days: list[str]) -> bool:
    """Spares trying each of a long column's codes as a date."""
    if len(days) <= 5 * _TRIAL:
        return False
    return sum(_day(text, "day-first", coerce=False) is None for text in days[:_TRIAL]) > 0.95 * _TRIAL


def _are_seasons(text: pa.Array) -> bool:
    """Whether the cells are spans of two years, such as 2009-10 and 2010-11. Each alone could be a month."""
    spans = (re.fullmatch(r"\d\d(\d\d)[-/](\d\d)", cell.as_py()) for cell in text)
    return len(text) > 1 and all(span and (int(span[1]) + 1) % 100 == int(span[2]) for span in spans)


def _each(text: pa.Array, read: Callable[[str], float]) -> Array:
    """Lengths of time, reading each distinct text once."""
    cells, codes = Cells(text).distinct
    seconds = np.array([read(cell) if cell else 0.0 for cell in cells.to_pylist()])
    return as_timedeltas(seconds)[codes]


def _time_of_day(text: str) -> float:
    text = _PUNCTUATED.sub(lambda time: f"{time[1]}:{time[2]}:{time[3]}.{time[4] or 0}", text)
    seconds = clock_seconds(re.sub(r"(:\d\d):60", r"\1:59", text))  # A leap second.
    return seconds if seconds < SECONDS_IN_A_DAY + 3600 else np.nan


def _zone_offset(text: str) -> float:
    offset = re.search(r"([+-])(\d\d??):?(\d\d)?$", text)
    if offset is None:
        return _ZONES[text.upper()] * 3600
    seconds = int(offset[2]) * 3600 + int(offset[3] or 0) * 60
    return -seconds if offset[1] == "-" else seconds


def _day(text: str, order: str, coerce: bool) -> date | np.datetime64 | None:
    if coerce and re.fullmatch(r"(1[5-9]|2[01])\d\d", text):  # A year, and not a day number in 1905.
        return date(int(text), 1, 1)
    if coerce and re.fullmatch(r"\d{1,5}(\.\d+)?", text):
        return _EXCEL_EPOCH + np.timedelta64(round(float(text) * SECONDS_IN_A_DAY), "s")
    if coerce and re.fullmatch(r"\d{8}", text):
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    fields = _year_month_day(text.lower(), order)
    if fields is None or len(fields[0]) not in (2, 4):
        return None
    year, month, day = map(int, fields)
    if len(fields[0]) == 2:
        year += 2000 if year < 50 else 1900
    try:
        return date(year, month, day) if year >= 1000 else None
    except (ValueError, OverflowError):
        return None


def _year_month_day(text: str, order: str) -> Sequence[str] | None:
    if numeric := _NUMERIC.fullmatch(text):
        first, _, second, third = numeric.groups()
        if len(first) == 4:
            return first, second, third
        return (third, second, first) if order == "day-first" else (third, first, second)
    if month := re.fullmatch(r"((?:19|20)\d\d)[-/](\d\d?)", text):
        return month[1], month[2], "1"
    if month := re.fullmatch(r"(\d\d?)/((?:19|20)\d\d)", text):
        return month[2], month[1], "1"
    numbers = re.findall(r"\d+", text)
    words = [word for word in re.findall(r"[^\W\d_]+", text) if not _FILLER.fullmatch(word)]
    if not words and re.match(r"\d{4} ?[年년]", text) and len(numbers) in (2, 3):
        return (*numbers, "1")[:3]
    if len(words) != 1 or words[0] not in _MONTHS:
        return None
    if len(numbers) == 1 and (len(numbers[0]) == 4 or re.fullmatch(r"\w+\.?(-| ?['’])\d\d", text)):
        return numbers[0], str(_MONTHS[words[0]]), "1"
    if len(numbers) != 2:
        return None
    year, day = numbers if len(numbers[0]) == 4 else numbers[::-1]
    return year, str(_MONTHS[words[0]]), day

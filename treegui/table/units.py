"""What a column's numbers are measured in, and how a value is shown in that unit.

A unit is "%" (12% is 0.12), a currency's sign, `DURATION` (seconds), `TIME_OF_DAY` (seconds since midnight), or a
measure such as "mm".
"""

import math
import unicodedata
from decimal import Decimal

import regex

from treegui.base.words import amount, column_figure, exact, figure

PERCENT = "%"
DURATION = "duration"
TIME_OF_DAY = "time of day"
CLOCK_UNITS = (DURATION, TIME_OF_DAY)
SECONDS_IN_A_DAY = 86400
EXCEL_DAY_OF_1970 = 25569  # Excel's number for 1 January 1970.
CLOCK_STEPS = (SECONDS_IN_A_DAY, 43200, 21600, 10800, 3600, 1800, 900, 300, 60, 30, 10, 5, 1)  # Round times.

CURRENCY = r"(?:US|AU|CA|NZ|HK|[ACRS])?\p{Sc}|USD|EUR|GBP|JPY|KRW|CHF|kr\.?|zł|円|원"
_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "円": "¥", "KRW": "₩", "원": "₩", "kr.": "kr"}
_SMALLEST_IN_FULL, _LARGEST_IN_FULL = 1e-9, 1e15  # Beyond these, digits in full are too long to read.


def is_measure(unit: str | None) -> bool:
    """Whether it is written after the number and changes nothing, as "mm" is."""
    return unit not in (None, PERCENT, *CLOCK_UNITS) and not regex.fullmatch(CURRENCY, str(unit))


def unit_key(unit: str) -> str:
    """Equal for the spellings of one measure: cc and CC, year and years. But mW is not MW, nor ms m."""
    unit = unicodedata.normalize("NFKC", unit).removesuffix(".")
    if len(unit) > 2:
        return unit.lower().removesuffix("s")
    return unit if unit[:1] in "mM" and unit[1:] not in ("m", "M", "l", "L") else unit.lower()


def unit_for(sign: str) -> str:
    """One unit for all the spellings of a currency."""
    return _SIGNS.get(sign, sign)


def currency_in(text: str) -> str | None:
    """The first that is written in it."""
    return unit_for(sign[0]) if (sign := regex.search(CURRENCY, text)) else None


def show_value(value: float, unit: str | None, digits: int | None = None) -> str:
    """Such as $1,395, 12%, 1:30:00 or 09:15. Unless rounded to `digits`, `read_value` gives this very number back."""
    value = float(value)
    is_writable = value == 0 or _SMALLEST_IN_FULL <= abs(value) < _LARGEST_IN_FULL
    if unit is None or not is_writable:
        return exact(value) if digits is None else figure(value, digits)
    size = Decimal(exact(abs(value) if digits is None else _rounded(abs(value), unit, digits)))
    sign = "-" if value < 0 and size else ""
    if unit in CLOCK_UNITS:
        return sign + _clock_text(size, unit)
    if unit == PERCENT:
        return f"{sign}{size.scaleb(2):f}%"
    if is_measure(unit):
        return f"{sign}{size:f} {unit}" if digits is None else f"{sign}{size:,f} {unit}"
    money = f"{size:,f}"
    if len(money.partition(".")[2]) == 1:
        money += "0"
    return f"{sign}{money} {unit}" if unit.isalpha() else f"{sign}{unit}{money}"


def show_total(value: float, unit: str | None) -> str:
    """A sum of values. That of times of day is no time of day."""
    if unit is None:
        return amount(value)
    return show_value(value, DURATION if unit == TIME_OF_DAY else unit, digits=3)


def show_money(value: float, currency: str | None) -> str:
    """Rounded as `amount` rounds it, with the currency's sign if there is one."""
    return show_value(value, currency, digits=4 if 1 <= abs(value) < 100 else 3) if currency else amount(value)


def show_roughly(value: float, unit: str | None, digits: int = 4) -> str:
    """As `show_value`, for a column's own values, which may be years if they have no unit."""
    return show_value(value, unit, digits) if unit else column_figure(value, digits)


def _rounded(size: float, unit: str, digits: int) -> float:
    if size == 0:
        return size
    if unit == TIME_OF_DAY:
        return round(size / 60) * 60
    decimals = max(digits - 1 - math.floor(math.log10(size)), 0)
    if size >= 1 and unit != PERCENT and not is_measure(unit):
        decimals = 0 if unit == DURATION else min(decimals, 2)
    return round(size, decimals)


def _clock_text(size: Decimal, unit: str) -> str:
    minutes, seconds = divmod(int(size), 60)
    hours, minutes = divmod(minutes, 60)
    fraction = f"{size % 1:f}".removeprefix("0")
    if unit == DURATION:
        return f"{hours}:{minutes:02}:{seconds:02}{fraction}"
    if seconds or fraction:
        return f"{hours:02}:{minutes:02}:{seconds:02}{fraction}"
    return f"{hours:02}:{minutes:02}"


def unit_of_format(number_format: str) -> str | None:
    """The unit that a workbook's number format shows."""
    positive = number_format.split(";")[0]
    # Brackets hold a colour, a condition, a locale with or without its currency, or an elapsed part of a time.
    shown = regex.sub(r"\[\$([^]-]*)[^]]*\]|\[(?![hms]+\])[^]]*\]|[_*].", r"\1", positive)
    codes = regex.sub(r'"[^"]*"|\\.', "", shown)
    if "%" in codes:
        return PERCENT
    if currency := currency_in(shown.replace("\\", "")):
        return currency
    if regex.search(r"(?i)\[[hms]+\]|^mm?:ss", codes):
        return DURATION
    measure = regex.search(r'(?:[0#]|General)(?:\\? )?" ?(\pL[^"]{0,11})"$', positive)
    return measure[1].strip() if measure else None


def format_of_unit(unit: str) -> str:
    """A workbook's number format for a measured value."""
    if is_measure(unit):
        return f'General" {unit}"'
    formats = {PERCENT: "0.0%", DURATION: "[h]:mm:ss", TIME_OF_DAY: "hh:mm:ss"}
    return formats.get(unit, f'"{unit}"#,##0.00')


def sheet_scale(unit: str | None) -> int:
    """What a value is divided by for a sheet, which holds a time as a part of a day."""
    return SECONDS_IN_A_DAY if unit in CLOCK_UNITS else 1

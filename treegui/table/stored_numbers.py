"""What the statistics packages hold as numbers: categories, and dates as a count of days or other steps."""

import re

import numpy as np
import pandas as pd

from treegui.base.arrays import Array, Floats
from treegui.base.words import fold
from treegui.table.notation import ColumnStyle

_START = np.datetime64("1960-01-01", "us")
_MICROSECONDS = {"days": 86_400e6, "seconds": 1e6, "milliseconds": 1e3, "spss": 1e6}
_MONTHS = {"months": 1, "quarters": 3, "halves": 6}
_SPSS_START = -11_903_760_000  # 14 October 1582, in seconds from 1960.
_WEEKS_IN_A_YEAR = 52  # For Stata, the last is longer.
_FURTHEST = 3000 * 366 * 86_400e6  # 3,000 years, in microseconds.
# By package, the display formats of each count.
_FORMATS = {
    "Stata": {
        "days": r"%-?t?d.*", "milliseconds": r"%-?t[cC].*", "weeks": r"%-?tw.*", "months": r"%-?tm.*",
        "quarters": r"%-?tq.*", "halves": r"%-?th.*",
    },
    "SPSS": {"spss": r"([AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR)[\d.]*"},
    "SAS": {
        "seconds": r"(DATETIME|DATEAMPM|MDYAMPM|DT[A-Z]+|NLDATM[A-Z]*|(E|B|IS)8601[DL][TNZX]|EURDFDT)[\d.]*",
        "days": (
            r"(DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|(WEEK|WORD)DAT[EX]|JULIAN|WEEK[UVW]"
            r"|NLDATE[A-Z]*|EURDF[A-Z]+|(E|B|IS)8601DA|YEAR|QTRR?|MONTH|MONNAME|DOWNAME|WEEKDAY|DAY)[\d.]*"
        ),
    },
}  # fmt: skip


def stored_numbers(column: pd.Series, style: ColumnStyle) -> Floats:
    """Of a column whose style has `counted` or `value_labels`. A label that is itself a number stands for that."""
    if style.counted:
        return _as_counts(column.to_numpy(_START.dtype), style.counted)
    places, labels = pd.factorize(column)
    codes = {fold(label): code for code, label in style.value_labels}
    spelt = pd.to_numeric(pd.Series(labels, dtype=object), errors="coerce").to_numpy(float)
    numbers = np.where(np.isnan(spelt), [codes.get(fold(str(label)), np.nan) for label in labels], spelt)
    return np.append(numbers, np.nan)[places]


def count_of_format(package: str, display_format: str) -> str | None:
    """What a number in this format counts, if it is a date."""
    return next((name for name, form in _FORMATS[package].items() if re.fullmatch(form, display_format)), None)


def as_dates(numbers: Floats, counted: str) -> Array:
    """A number that no calendar reaches is blank."""
    if counted in _MICROSECONDS:
        elapsed = (numbers + (_SPSS_START if counted == "spss" else 0)) * _MICROSECONDS[counted]
        return _START + np.rint(np.where(abs(elapsed) < _FURTHEST, elapsed, np.nan)).astype("timedelta64[us]")
    numbers = np.where(abs(numbers) < 3000 * (_WEEKS_IN_A_YEAR if counted == "weeks" else 2), numbers, np.nan)
    if counted == "weeks":
        months, days = 12 * (numbers // _WEEKS_IN_A_YEAR), 7 * (numbers % _WEEKS_IN_A_YEAR)
    else:
        months, days = numbers * _MONTHS[counted], 0 * numbers
    month = _START.astype("datetime64[M]") + months.astype("timedelta64[M]")
    return month.astype(_START.dtype) + days.astype("timedelta64[D]")


def _as_counts(dates: Array, counted: str) -> Floats:
    """Undoes `as_dates`."""
    if counted in _MICROSECONDS:
        steps = (dates - _START) / np.timedelta64(int(_MICROSECONDS[counted]), "us")
        return np.asarray(steps - (_SPSS_START if counted == "spss" else 0))
    months = (dates.astype("datetime64[M]") - _START.astype("datetime64[M]")) / np.timedelta64(1, "M")
    if counted in _MONTHS:
        return np.asarray(months / _MONTHS[counted])
    days = (dates - dates.astype("datetime64[Y]")) / np.timedelta64(1, "D")
    return np.asarray(months // 12 * _WEEKS_IN_A_YEAR + days // 7)

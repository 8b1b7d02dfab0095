"""Calculations on which languages differ, or that some lack, built from the operations that all of them share."""

import math
from collections.abc import Callable

from treegui.formula import operations as op
from treegui.formula.operations import COMPARISONS, Constant, Expression, Input, apply

_LARGEST_LOGARITHM = 700  # A power beyond this overflows, which stops some databases.
_LARGEST_PLAIN_EXPONENT = 4  # Up to this, no measurement overflows.


def nearest_whole(value: Expression) -> Expression:
    return apply(op.FLOOR, apply(op.ADD, value, 0.5))


def power(base: Expression, exponent: Expression) -> Expression:
    """Blank wherever there is no real answer that a number can hold, on which languages differ."""
    if isinstance(exponent, Constant) and 0 < abs(exponent.value) <= _LARGEST_PLAIN_EXPONENT:
        if exponent.value % 1:
            base = apply(op.IF, apply(COMPARISONS[">="], base, 0), base, math.nan)
        power = apply(op.POWER, base, abs(exponent.value))
        return power if exponent.value > 0 else apply(op.DIVIDE, 1, power)
    above, equal = COMPARISONS[">"], COMPARISONS["="]
    is_real = apply(op.OR, apply(above, base, 0), apply(equal, exponent, apply(op.FLOOR, exponent)))
    logarithm = apply(op.ABS, apply(op.MULTIPLY, exponent, apply(op.LN, apply(op.ABS, base))))
    is_zero = apply(op.AND, apply(equal, base, 0), apply(above, exponent, 0))
    has_answer = apply(op.OR, is_zero, apply(op.AND, is_real, apply(above, _LARGEST_LOGARITHM, logarithm)))
    return apply(op.POWER, apply(op.IF, has_answer, base, math.nan), exponent)


def rounded(value: Expression, places: int, settle: Callable[[Expression], Expression]) -> Expression:
    """With halves away from 0. `settle` removes the error of arithmetic, which would make 267.5 slightly less."""
    scale = 10.0 ** abs(places)
    there, back = (op.MULTIPLY, op.DIVIDE) if places >= 0 else (op.DIVIDE, op.MULTIPLY)
    size = settle(apply(there, apply(op.ABS, value), scale))
    return apply(op.MULTIPLY, apply(back, nearest_whole(size), scale), apply(op.SIGN, value))


def days_with_fraction(date: Input) -> Expression:
    time_of_day = apply(op.DIVIDE, apply(op.SECOND_OF_DAY, date), op.SECONDS_IN_A_DAY)
    return apply(op.ADD, apply(op.DAYS_SINCE_1970, date), time_of_day)


def whole_seconds(date: Input) -> Expression:
    midnight = apply(op.MULTIPLY, apply(op.DAYS_SINCE_1970, date), op.SECONDS_IN_A_DAY)
    return apply(op.ADD, midnight, apply(op.SECOND_OF_DAY, date))


def hour(date: Input) -> Expression:
    return apply(op.FLOOR, apply(op.DIVIDE, apply(op.SECOND_OF_DAY, date), 3600))


def weekday_from_sunday(date: Input) -> Expression:
    from_monday = apply(op.WEEKDAY_FROM_MONDAY, date)
    return apply(op.IF, apply(COMPARISONS["="], from_monday, 7), 1, apply(op.ADD, from_monday, 1))

"""The few operations that every formula comes down to, and how each language does them.

Every value is a number or a blank. True and false are 1 and 0, a category is its code, and a date is seconds since
1970. A blank is NaN in NumPy and JavaScript, None in Python, NULL in SQL, and an error value in Excel.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, reduce

import numpy as np

from treegui.base.arrays import Array, Floats
from treegui.base.words import exact
from treegui.table.units import EXCEL_DAY_OF_1970, SECONDS_IN_A_DAY

SUM, PRODUCT, WHOLE = 1, 2, 3


@dataclass(frozen=True, kw_only=True)
class Operation:
    """In each template, `{0}` and so on stand for the operands."""

    compute: Callable[..., Array]
    python: str
    javascript: str
    sql: str = ""  # Besides the operands, it may name the dialect's `{ln}` and `{double}`.
    excel: str
    is_test: bool = False  # Whether its SQL is a condition, and not a number.
    takes_tests: bool = False  # Whether its SQL needs conditions as operands.
    sees_blanks: bool = False  # Otherwise, any blank operand gives a blank.
    binding: int = WHOLE  # How tightly its SQL holds together. Older SQLite takes few nested parentheses.
    date_part: str = ""  # Of a date, the part that each dialect has its own SQL for.


@dataclass(frozen=True, eq=False)
class Input:
    place: int
    is_date: bool = False


@dataclass(frozen=True, eq=False)
class Constant:
    value: float  # NaN for a blank.


@dataclass(frozen=True, eq=False)
class Applied:
    operation: Operation
    operands: tuple["Expression", ...]


Expression = Input | Constant | Applied


def apply(operation: Operation, *operands: Expression | float) -> Applied:
    return Applied(
        operation, tuple(value if isinstance(value, Expression) else Constant(float(value)) for value in operands)
    )


def folded(operation: Operation, operands: list[Expression]) -> Expression:
    """An operation on two, carried on through many: by halves, since SQL and Excel may repeat each operand."""
    if len(operands) <= 2:
        return reduce(lambda left, right: apply(operation, left, right), operands)
    half = len(operands) // 2
    return apply(operation, folded(operation, operands[:half]), folded(operation, operands[half:]))


def evaluate(expression: Expression, inputs: Sequence[Floats]) -> Floats:
    """Its value in every row. What is too large to hold is blank."""

    @cache
    def value(node: Expression) -> Array:
        if isinstance(node, Input):
            return inputs[node.place]
        if isinstance(node, Constant):
            return np.array(node.value)
        operands = [value(operand) for operand in node.operands]
        result = np.asarray(node.operation.compute(*operands), float)
        if not node.operation.sees_blanks:
            for operand in operands:
                result = np.where(np.isnan(operand), np.nan, result)
        return result

    with np.errstate(all="ignore"):
        values = np.broadcast_to(value(expression), len(inputs[0]))
    value.cache_clear()
    return np.where(np.isfinite(values), values + 0.0, np.nan)  # Adding 0 turns −0 into 0.


# Arithmetic


def _arithmetic(compute: Callable[..., Array], sign: str, binding: int) -> Operation:
    infix = f"{{0}} {sign} {{1}}"
    return Operation(
        compute=compute, python=infix, javascript=infix, sql=infix, excel=f"({{0}}{sign}{{1}})", binding=binding
    )


ADD = _arithmetic(operator.add, "+", SUM)
SUBTRACT = _arithmetic(operator.sub, "-", SUM)
MULTIPLY = _arithmetic(operator.mul, "*", PRODUCT)
DIVIDE = Operation(
    compute=lambda above, below: above / np.where(below == 0, np.nan, below),
    python="{0} / {1} if {1} else None",
    javascript="{1} ? {0} / {1} : NaN",
    sql="{0} / {1}",
    binding=PRODUCT,
    excel="({0}/{1})",
)
POWER = Operation(
    compute=np.power,
    python="math.pow({0}, {1})",
    javascript="Math.pow({0}, {1})",
    sql="POWER({0}, {1})",
    excel="POWER({0},{1})",
)
ABS = Operation(compute=np.abs, python="abs({0})", javascript="Math.abs({0})", sql="ABS({0})", excel="ABS({0})")
SIGN = Operation(
    compute=np.sign, python="({0} > 0) - ({0} < 0)", javascript="Math.sign({0})", sql="SIGN({0})", excel="SIGN({0})"
)
FLOOR = Operation(
    compute=np.floor,
    python="{0} // 1",
    javascript="Math.floor({0})",
    sql="CAST(FLOOR({0}) AS {double})",
    excel="INT({0})",
)
LN = Operation(
    compute=lambda values: np.log(np.where(values > 0, values, np.nan)),
    python="math.log({0}) if {0} > 0 else None",
    javascript="{0} > 0 ? Math.log({0}) : NaN",
    sql="{ln}(CASE WHEN {0} > 0e0 THEN {0} END)",
    excel="LN({0})",
)
SQRT = Operation(
    compute=np.sqrt,
    python="math.sqrt({0}) if {0} >= 0 else None",
    javascript="Math.sqrt({0})",
    sql="SQRT(CASE WHEN {0} >= 0e0 THEN {0} END)",
    excel="SQRT({0})",
)
MIN = Operation(
    compute=np.minimum,
    python="min({0}, {1})",
    javascript="Math.min({0}, {1})",
    sql="CASE WHEN {0} <= {1} THEN {0} WHEN {0} > {1} THEN {1} END",
    excel="MIN({0},{1})",
)
MAX = Operation(
    compute=np.maximum,
    python="max({0}, {1})",
    javascript="Math.max({0}, {1})",
    sql="CASE WHEN {0} >= {1} THEN {0} WHEN {0} < {1} THEN {1} END",
    excel="MAX({0},{1})",
)

# Tests. As in SQL, a blank is an unknown answer, which AND and OR may not need.


def _comparison(compute: Callable[..., Array], sign: str, python_sign: str = "") -> Operation:
    return Operation(
        compute=compute,
        python=f"float({{0}} {python_sign or sign} {{1}})",
        javascript=f"Number({{0}} {python_sign or sign} {{1}})",
        sql=f"({{0}} {sign} {{1}})",
        excel=f"(({{0}}{sign}{{1}})*1)",
        is_test=True,
    )


COMPARISONS = {
    "=": _comparison(operator.eq, "=", "=="),
    "<>": _comparison(operator.ne, "<>", "!="),
    "<": _comparison(operator.lt, "<"),
    "<=": _comparison(operator.le, "<="),
    ">": _comparison(operator.gt, ">"),
    ">=": _comparison(operator.ge, ">="),
}
AND = Operation(
    compute=lambda first, second: np.where((first == 0) | (second == 0), 0.0, first * second),
    python="0.0 if 0 in ({0}, {1}) else None if None in ({0}, {1}) else 1.0",
    javascript="{0} === 0 || {1} === 0 ? 0 : {0} * {1}",
    sql="({0} AND {1})",
    excel="IF(IFERROR({0},1)*IFERROR({1},1)=0,0,{0}*{1})",
    is_test=True,
    takes_tests=True,
    sees_blanks=True,
)
OR = Operation(
    compute=lambda first, second: np.where((first == 1) | (second == 1), 1.0, first + second),
    python="1.0 if 1 in ({0}, {1}) else None if None in ({0}, {1}) else 0.0",
    javascript="{0} === 1 || {1} === 1 ? 1 : {0} + {1}",
    sql="({0} OR {1})",
    excel="IF(IFERROR({0},0)+IFERROR({1},0)>0,1,{0}+{1})",
    is_test=True,
    takes_tests=True,
    sees_blanks=True,
)
NOT = Operation(
    compute=lambda test: 1 - test,
    python="1 - {0}",
    javascript="1 - {0}",
    sql="(NOT {0})",
    excel="(1-{0})",
    is_test=True,
    takes_tests=True,
)
IS_BLANK = Operation(
    compute=np.isnan,
    python="float({0} is None)",
    javascript="Number(Number.isNaN({0}))",
    sql="({0} IS NULL)",
    excel="(ISERROR({0})*1)",
    is_test=True,
    sees_blanks=True,
)
IF = Operation(
    compute=lambda test, then, otherwise: np.where(test == 1, then, np.where(test == 0, otherwise, np.nan)),
    python="None if {0} is None else {1} if {0} else {2}",
    javascript="Number.isNaN({0}) ? NaN : {0} ? {1} : {2}",
    sql="",  # A chain of these is one CASE. See `writing.py`.
    excel="IF({0}=1,{1},{2})",
    sees_blanks=True,
)


def banding(edges: Sequence[float], results: Sequence[float]) -> Operation:
    """Gives the result for the band that a number is in. Each edge starts a band, so there is one result more."""
    lower = "".join(
        f"WHEN {{0}} < {double(edge)} THEN {double(value)} " for edge, value in zip(edges, results, strict=False)
    )
    starts, looked_up = (",".join(exact(value).upper() for value in numbers) for numbers in (edges, results))
    return Operation(
        compute=lambda values: np.take(results, np.searchsorted(edges, values, side="right")),
        python=f"{list(results)!r}[sum(edge <= {{0}} for edge in {list(edges)!r})]",
        javascript=f"{list(results)!r}[{list(edges)!r}.filter((edge) => edge <= {{0}}).length]",
        sql=f"CASE {lower}WHEN {{0}} IS NOT NULL THEN {double(results[-1])} END",
        excel="INDEX({{" + looked_up + "}},1,1+SUMPRODUCT(({0}>={{" + starts + "}})*1))",
    )


def double(value: float) -> str:
    """In SQL. Without an exponent, a database would read a whole number or a decimal."""
    digits = exact(value)
    return digits if "e" in digits else f"{digits}e0"


# The parts of a date

_THURSDAY = 3  # 1 January 1970, counting from Monday as 0.
_EXCEL_DATE = f"INT({{0}}/{SECONDS_IN_A_DAY})+{EXCEL_DAY_OF_1970}"
_PYTHON_DATE = f"(datetime.date(1970, 1, 1) + datetime.timedelta({{0}} // {SECONDS_IN_A_DAY}))"
_JAVASCRIPT_DATE = "new Date(Math.floor({0}) * 1000)"


def _days(seconds: Floats) -> Floats:
    return np.floor(seconds / SECONDS_IN_A_DAY)


def _months(seconds: Floats) -> Array:
    return np.nan_to_num(_days(seconds)).astype(np.int64).astype("datetime64[D]").astype("datetime64[M]")


YEAR = Operation(
    date_part="year",
    compute=lambda at: _months(at).astype(np.int64) // 12 + 1970,
    python=f"{_PYTHON_DATE}.year",
    javascript=f"{_JAVASCRIPT_DATE}.getUTCFullYear()",
    excel=f"YEAR({_EXCEL_DATE})",
)
MONTH = Operation(
    date_part="month",
    compute=lambda at: _months(at).astype(np.int64) % 12 + 1,
    python=f"{_PYTHON_DATE}.month",
    javascript=f"{_JAVASCRIPT_DATE}.getUTCMonth() + 1",
    excel=f"MONTH({_EXCEL_DATE})",
)
DAY = Operation(
    date_part="day",
    compute=lambda at: _days(at) - _months(at).astype("datetime64[D]").astype(np.int64) + 1,
    python=f"{_PYTHON_DATE}.day",
    javascript=f"{_JAVASCRIPT_DATE}.getUTCDate()",
    excel=f"DAY({_EXCEL_DATE})",
)
WEEKDAY_FROM_MONDAY = Operation(
    date_part="weekday",
    compute=lambda at: (_days(at) + _THURSDAY) % 7 + 1,
    python=f"{_PYTHON_DATE}.isoweekday()",
    javascript=f"{_JAVASCRIPT_DATE}.getUTCDay() || 7",
    excel=f"WEEKDAY({_EXCEL_DATE},2)",
)
DAYS_SINCE_1970 = Operation(
    date_part="days",
    compute=_days,
    python=f"{{0}} // {SECONDS_IN_A_DAY}",
    javascript=f"Math.floor({{0}} / {SECONDS_IN_A_DAY})",
    excel=f"INT({{0}}/{SECONDS_IN_A_DAY})",
)
SECOND_OF_DAY = Operation(
    date_part="seconds",
    compute=lambda at: np.floor(at) % SECONDS_IN_A_DAY,
    python=f"{{0}} // 1 % {SECONDS_IN_A_DAY}",
    javascript=f"Math.floor({{0}}) - Math.floor({{0}} / {SECONDS_IN_A_DAY}) * {SECONDS_IN_A_DAY}",
    excel=f"MOD(INT({{0}}),{SECONDS_IN_A_DAY})",
)

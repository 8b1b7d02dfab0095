"""An expression in Python, JavaScript, SQL and Excel. It holds only numbers, and none of a user's text."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate
from typing import Protocol

from treegui.base.words import exact
from treegui.formula.operations import DIVIDE, IF, WHOLE, Applied, Constant, Expression, Input, Operation, double

# Has an expression worked out once, in a column or cell of its own, and gives what to call it by.
Step = Callable[[str], str]

# SQL and Excel have no variables. A part becomes a step if writing it out again would add so many characters,
_MOST_REPEATED = 400
# or if it nests so deep. SQL Server allows 10 CASEs within each other, older SQLite about 20 calls, and Excel 64.
_DEEPEST_IN_SQL, _DEEPEST_IN_EXCEL = 9, 40
_LONGEST_IN_EXCEL = 2000  # A cell holds 8,192 characters, and so three operands of this length.
_NESTING = re.compile(r"(\(|\bCASE\b)|\)|\bEND\b")


class SqlWords(Protocol):
    """What differs between databases."""

    double_type: str
    ln: str

    def date_part(self, part: str, date: str) -> str: ...
    def step(self, expression: str) -> str: ...


def nesting(text: str) -> int:
    return max(accumulate(1 if found[1] else -1 for found in _NESTING.finditer(text)), default=0)


def _times_written(expression: Expression, repeats: Callable[[Applied, int], int]) -> Counter[Expression]:
    """Of each part, by those that it is an operand of. `repeats` says how often one writes its operand in a place."""
    times, pending = Counter([expression]), [expression]
    while pending:
        node = pending.pop()
        if isinstance(node, Applied):
            for place, operand in enumerate(node.operands):
                if operand not in times:
                    pending.append(operand)
                times[operand] += repeats(node, place)
    return times


def _steps(expression: Expression, blank: str, write: Callable[[Operation, list[str]], str]) -> tuple[list[str], str]:
    """An assignment for each part, after those of its operands, and the name of the whole."""
    lines: list[str] = []

    @cache
    def name_of(part: Expression) -> str:
        if isinstance(part, Input):
            return f"inputs[{part.place}]"
        if isinstance(part, Constant):
            value = blank if math.isnan(part.value) else repr(part.value)
        else:
            value = write(part.operation, [name_of(operand) for operand in part.operands])
        lines.append(f"step_{len(lines)} = {value}")
        return f"step_{len(lines) - 1}"

    return lines, name_of(expression)


def to_python(expression: Expression) -> list[str]:
    """The body of a function of the list `inputs`, with a line for each step."""

    def write(operation: Operation, operands: list[str]) -> str:
        value = operation.python.format(*operands)
        return value if operation.sees_blanks else f"None if None in [{', '.join(operands)}] else {value}"

    lines, result = _steps(expression, "None", write)
    return [*lines, f"return {result} if {result} is not None and math.isfinite({result}) else None"]


def to_javascript(expression: Expression) -> list[str]:
    """The body of a function of the array `inputs`, with a line for each step."""

    def write(operation: Operation, operands: list[str]) -> str:
        value = operation.javascript.format(*operands)
        return value if operation.sees_blanks else f"[{', '.join(operands)}].some(Number.isNaN) ? NaN : {value}"

    lines, result = _steps(expression, "NaN", write)
    return [*(f"const {line};" for line in lines), f"return Number.isFinite({result}) ? {result} : NaN;"]


def to_excel(expression: Expression, inputs: Sequence[str], step: Step) -> str:
    """A blank is the empty text. An input that is an error, as a missing column is, gives an error."""
    times = _times_written(expression, lambda node, place: node.operation.excel.count(f"{{{place}}}"))

    @cache
    def value(node: Expression) -> str:
        if isinstance(node, Input):
            return f'IF({inputs[node.place]}="",NA(),{inputs[node.place]})'
        if isinstance(node, Constant):
            return "NA()" if math.isnan(node.value) else _signed(exact(node.value).upper())
        text = node.operation.excel.format(*map(value, node.operands))
        is_unwieldy = len(text) > _LONGEST_IN_EXCEL or nesting(text) > _DEEPEST_IN_EXCEL
        return step(text) if is_unwieldy or len(text) * (times[node] - 1) > _MOST_REPEATED else text

    return f'IF(LEN({"&".join(inputs)})>=0,IFERROR({value(expression)},""))'


def to_sql(expression: Expression, inputs: Sequence[str], words: SqlWords) -> str:
    return _Sql(expression, inputs, words).number(expression)


def _repeats_in_sql(node: Applied, place: int) -> int:
    """A test is written twice where a number is needed, and in a CASE, to tell false from blank."""
    times = node.operation.sql.count(f"{{{place}}}") or 1
    return times * 2 if _is_test(node.operands[place]) and not node.operation.takes_tests else times


class _Sql:
    def __init__(self, whole: Expression, inputs: Sequence[str], words: SqlWords) -> None:
        self._whole, self._inputs, self._words = whole, inputs, words
        self._times = _times_written(whole, _repeats_in_sql)
        self._written = cache(self._write)
        self._step = cache(self._step_if_needed)

    def number(self, node: Expression) -> str:
        return self._step(node) or self._as_number(node)

    def test(self, node: Expression) -> str:
        return self._written(node) if _is_test(node) and not self._step(node) else f"({self.number(node)} = 1e0)"

    def _as_number(self, node: Expression) -> str:
        text = self._written(node)
        return f"CASE WHEN {text} THEN 1e0 WHEN NOT {text} THEN 0e0 END" if _is_test(node) else text

    def _step_if_needed(self, node: Expression) -> str | None:
        if node is self._whole or (isinstance(node, Input) and node.is_date):
            return None
        text = self._written(node)
        is_needed = len(text) * (self._times[node] - 1) > _MOST_REPEATED or nesting(text) > _DEEPEST_IN_SQL
        return self._words.step(self._as_number(node)) if is_needed else None

    def _write(self, node: Expression) -> str:
        """Every number is a double, as some databases drop the remainder in dividing integers. Inputs must be too."""
        if isinstance(node, Input):
            return self._inputs[node.place]
        if isinstance(node, Constant):
            return self._double("NULL") if math.isnan(node.value) else _signed(double(node.value))
        operation = node.operation
        if operation is IF:
            return self._case(node)
        if operation.binding < WHOLE:
            return self._arithmetic(node)
        operands = map(self.test if operation.takes_tests else self.number, node.operands)
        if operation.date_part:
            return self._double(self._words.date_part(operation.date_part, *operands))
        return operation.sql.format(*operands, ln=self._words.ln, double=self._words.double_type)

    def _arithmetic(self, node: Applied) -> str:
        left, right = node.operands
        first, second = self.number(left), self.number(right)
        if _binding(left) < node.operation.binding:
            first = f"({first})"
        if node.operation is DIVIDE and not (isinstance(right, Constant) and right.value):
            second = f"NULLIF({second}, 0e0)"
        elif _binding(right) <= node.operation.binding:
            second = f"({second})"
        return node.operation.sql.format(first, second)

    def _case(self, node: Expression) -> str:
        """An IF in the last place of another joins its CASE, since few can be nested."""
        branches = []
        while isinstance(node, Applied) and node.operation is IF:
            test, then, node = node.operands
            branches.append(f"WHEN {self.test(test)} THEN {self.number(then)}")
            if isinstance(node, Constant) and math.isnan(node.value):
                return f"CASE {' '.join(branches)} END"
            branches.append(f"WHEN CASE WHEN NOT {self.test(test)} THEN 0 END IS NULL THEN {self._double('NULL')}")
        return f"CASE {' '.join(branches)} ELSE {self.number(node)} END"

    def _double(self, text: str) -> str:
        return f"CAST({text} AS {self._words.double_type})"


def _binding(node: Expression) -> int:
    return node.operation.binding if isinstance(node, Applied) else WHOLE


def _is_test(node: Expression) -> bool:
    return isinstance(node, Applied) and node.operation.is_test


def _signed(digits: str) -> str:
    return f"({digits})" if digits.startswith("-") else digits

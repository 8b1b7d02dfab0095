"""A parsed formula is checked against its columns, and becomes an expression of `operations`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from treegui.base.errors import TreeguiError, not_found
from treegui.base.words import exact, find_name, fold
from treegui.formula import compounds
from treegui.formula import operations as op
from treegui.formula.functions import FUNCTIONS, INSTEAD
from treegui.formula.operations import COMPARISONS, Constant, Expression, Input, apply, folded
from treegui.formula.syntax import Form, Part, bracketed
from treegui.formula.values import Holds, Operand, Value, as_number, fixed_date, fixed_number, shared_kind, typed_date
from treegui.table.categories import Label

_ARITHMETIC = {"+": op.ADD, "-": op.SUBTRACT, "*": op.MULTIPLY, "/": op.DIVIDE}
_TRUTHS = {"TRUE": 1.0, "FALSE": 0.0}
_MOST_DECIMALS = 15  # A float keeps no more.


@dataclass(frozen=True)
class Checked:
    expression: Expression
    levels: tuple[Label, ...]  # The categories that it gives. None if it gives numbers.
    is_ordered: bool


def check(formula: Part, columns: Sequence[Operand], decimals_for: Callable[[Expression], int]) -> Checked:
    """Arithmetic is rounded before it is compared or given out, so that 0.1 + 0.2 is 0.3 in every language.

    `decimals_for` says how finely, and is asked in the same order whenever the same formula is checked.
    """
    checker = _Checker(columns, decimals_for)
    if not columns:
        for part in formula.walk():
            if part.form is Form.WORD:  # Most likely a column without its brackets, which has an error of its own.
                checker.value(part)
        raise formula.error("A formula needs at least one column, like [Income].")
    result = checker.value(formula)
    if result.holds is Holds.DATE:
        raise formula.error("This gives a date. Subtract another date from it to get a number of days.")
    if result.holds is Holds.CATEGORY:
        raise formula.error('Compare this column with a category, like [Region] = "North".')
    levels = {Holds.TEST: (False, True), Holds.TEXT: tuple(checker.texts)}.get(result.holds, ())
    is_ordered = formula.form is Form.CALL and formula.text.upper() == "BANDS"
    return Checked(checker.settled(result), levels, is_ordered)


class _Checker:
    def __init__(self, columns: Sequence[Operand], decimals_for: Callable[[Expression], int]) -> None:
        self.columns, self.decimals_for = columns, decimals_for
        self.texts: list[str] = []

    def value(self, part: Part) -> Value:
        match part.form:
            case Form.NUMBER:
                return Value(Constant(fixed_number(part)), Holds.NUMBER)
            case Form.TEXT:
                return self._text(part.text)
            case Form.COLUMN:
                return self._column(part)
            case Form.WORD:
                return self._word(part)
            case Form.SIGN:
                signed = self.number(part.parts[0])
                if part.text == "+":
                    return signed
                if isinstance(signed.expression, Constant):
                    return replace(signed, expression=Constant(-signed.expression.value))
                return replace(signed, expression=apply(op.SUBTRACT, 0, signed.expression))
            case Form.OPERATOR:
                return self._comparison(part) if part.text in COMPARISONS else self._arithmetic(part)
            case Form.CALL:
                return self._call(part)

    def settled(self, value: Value) -> Expression:
        return value.expression if value.is_exact else self._settle(value.expression)

    def _settle(self, expression: Expression) -> Expression:
        scale = float(f"1e{self.decimals_for(expression)}")
        return apply(op.DIVIDE, compounds.nearest_whole(apply(op.MULTIPLY, expression, scale)), scale)

    # Values of one kind

    def number(self, part: Part) -> Value:
        return as_number(self.value(part), part)

    def test(self, part: Part) -> Expression:
        """As in a spreadsheet, any number but 0 is true."""
        value = self.value(part)
        if value.holds is Holds.TEST:
            return value.expression
        if value.holds is not Holds.NUMBER:
            raise part.error(f"A test such as [Age] > 30 is needed here, and this holds {value.holds}.")
        return apply(COMPARISONS["<>"], self.settled(value), 0)

    def date(self, part: Part) -> Expression:
        value = typed_date(part) if part.form is Form.TEXT else self.value(part)
        if value.holds is not Holds.DATE:
            raise part.error(f"A date is needed here, and this holds {value.holds}.")
        return value.expression

    def date_column(self, part: Part) -> Input:
        if part.form is not Form.COLUMN or self.columns[self._place(part)].kind != "date":
            raise part.error("A column of dates is needed here.")
        return Input(self._place(part), is_date=True)

    # Single words

    def _place(self, part: Part) -> int:
        places = {column.name: place for place, column in enumerate(self.columns) if not column.is_searched}
        try:
            return places[find_name(part.text, places)]
        except TreeguiError as error:
            raise part.error(str(error)) from None

    def _column(self, part: Part) -> Value:
        place = self._place(part)
        column = self.columns[place]
        if column.kind == "date":
            return Value(compounds.days_with_fraction(self.date_column(part)), Holds.DATE)
        if column.kind == "number":
            return Value(Input(place), Holds.NUMBER)
        if column.levels and all(isinstance(level, bool) for level in column.levels):
            return Value(apply(COMPARISONS["="], Input(place), column.code_of(True)), Holds.TEST)
        return Value(Input(place), Holds.CATEGORY)

    def _text(self, text: str) -> Value:
        if not fold(text):
            return Value(Constant(math.nan), Holds.BLANK)
        return Value(Constant(self._code_of(text)), Holds.TEXT)

    def _code_of(self, text: str) -> float:
        if fold(text) not in map(fold, self.texts):
            self.texts.append(text.strip())
        return float(list(map(fold, self.texts)).index(fold(text)))

    def _word(self, part: Part) -> Value:
        word = part.text.upper()
        if word in _TRUTHS:
            return Value(Constant(_TRUTHS[word]), Holds.TEST)
        if word in FUNCTIONS:
            raise part.error(f"Write it like {FUNCTIONS[word].usage}.")
        raise part.error(f'Write a column as {bracketed(part.text)}, and text as "{part.text}".')

    # Operators

    def _arithmetic(self, part: Part) -> Value:
        left, right = map(self.value, part.parts)
        holds = Holds.NUMBER
        if part.text not in "+-" or left.holds is not Holds.DATE:
            left, right = as_number(left, part.parts[0]), as_number(right, part.parts[1])
        elif part.text == "+" or right.holds is not Holds.DATE:  # One date less another is a number of days.
            right, holds = as_number(right, part.parts[1]), Holds.DATE
        if part.text == "^":
            return Value(compounds.power(self.settled(left), self.settled(right)), holds, is_exact=False)
        # What should be 0 may be a tiny number, and dividing by that would give a huge number and not a blank.
        second = self.settled(right) if part.text == "/" else right.expression
        return Value(apply(_ARITHMETIC[part.text], left.expression, second), holds, is_exact=False)

    def _comparison(self, part: Part) -> Value:
        first, second = part.parts
        if Form.TEXT in (first.form, second.form):
            return Value(self._against_text(part), Holds.TEST)
        left, right = self.value(first), self.value(second)
        if Holds.CATEGORY in (left.holds, right.holds):
            raise part.error('Categories can only be compared with text in quotes, like [Region] = "North".')
        if shared_kind([left, right], part) is Holds.TEXT:
            _require_equality(part)
        return Value(apply(COMPARISONS[part.text], *self._settled_alike(left, right)), Holds.TEST)

    def _settled_alike(self, left: Value, right: Value) -> tuple[Expression, Expression | float]:
        """Two sides that were rounded apart could differ where they should not, so their difference is rounded."""
        if left.is_exact and right.is_exact:
            return left.expression, right.expression
        difference = apply(op.SUBTRACT, left.expression, right.expression)
        scale = float(f"1e{self.decimals_for(right.expression if left.is_exact else left.expression)}")
        return compounds.nearest_whole(apply(op.MULTIPLY, difference, scale)), 0

    def _against_text(self, part: Part) -> Expression:
        is_text_last = part.parts[1].form is Form.TEXT
        other, text = part.parts if is_text_last else part.parts[::-1]
        if not fold(text.text):  # A spreadsheet's way to ask for a blank.
            _require_equality(part)
            is_blank = self._is_blank(other)
            return is_blank if part.text == "=" else apply(op.NOT, is_blank)
        value = self.value(other)
        if value.holds is Holds.DATE:
            sides = (value, typed_date(text))
            return apply(COMPARISONS[part.text], *self._settled_alike(*(sides if is_text_last else sides[::-1])))
        _require_equality(part)
        if other.form is Form.COLUMN and (column := self.columns[self._place(other)]).kind == "category":
            if column.code_of(text.text) < 0:
                raise text.error(str(not_found(f"category of {column.name!r}", text.text, column.levels)))
            return apply(COMPARISONS[part.text], Input(self._place(other)), column.code_of(text.text))
        if value.holds is not Holds.TEXT:
            raise part.error(f"This compares {value.holds} with text. Leave out the quotation marks.")
        return apply(COMPARISONS[part.text], value.expression, self._text(text.text).expression)

    def _is_blank(self, part: Part) -> Expression:
        if part.form is Form.COLUMN:
            place = self._place(part)
            return apply(op.IS_BLANK, Input(place, is_date=self.columns[place].kind == "date"))
        return apply(op.IS_BLANK, self.value(part).expression)

    # Functions

    def _call(self, part: Part) -> Value:
        name, arguments = part.text.upper(), part.parts
        if name not in FUNCTIONS:
            problem = INSTEAD.get(name) or str(not_found("function", name, FUNCTIONS))
            raise replace(part, end=part.start + len(part.text)).error(problem)
        if not FUNCTIONS[name].fewest <= len(arguments) <= FUNCTIONS[name].most:
            raise part.error(f"Write it like {FUNCTIONS[name].usage}.")
        first = arguments[0]
        match name:
            case "IF":
                return self._if(part)
            case "AND" | "OR":
                return Value(folded(op.AND if name == "AND" else op.OR, list(map(self.test, arguments))), Holds.TEST)
            case "NOT":
                return Value(apply(op.NOT, self.test(first)), Holds.TEST)
            case "ISBLANK":
                return Value(self._is_blank(first), Holds.TEST)
            case "CONTAINS":
                return self._contains(part)
            case "ABS":
                number = self.number(first)
                return replace(number, expression=apply(op.ABS, number.expression))
            case "LN" | "SQRT":
                result = apply(op.LN if name == "LN" else op.SQRT, self.settled(self.number(first)))
                return Value(result, Holds.NUMBER, is_exact=False)
            case "ROUND":
                return self._round(*arguments)
            case "MIN" | "MAX":
                return self._extreme(op.MIN if name == "MIN" else op.MAX, part)
            case "BANDS":
                return self._bands(first, arguments[1:])
            case "DATE":
                return fixed_date(part)
            case _:
                return Value(self._from_calendar(name, arguments), Holds.NUMBER)

    def _if(self, part: Part) -> Value:
        test, values = self.test(part.parts[0]), list(map(self.value, part.parts[1:]))
        if len(values) == 1:
            values.append(self._text(""))
        expression = apply(op.IF, test, *(value.expression for value in values))
        return Value(expression, shared_kind(values, part), all(value.is_exact for value in values))

    def _contains(self, part: Part) -> Value:
        """Each text that is sought has an input of its own, whose one category stands for the cells that hold it."""
        name, text = sought_by(part)
        for place, column in enumerate(self.columns):
            if column.is_searched and (fold(column.name), column.levels) == (fold(name.text), (text,)):
                return Value(apply(COMPARISONS["="], Input(place), 0), Holds.TEST)
        raise name.error("A column of text is needed here.")

    def _extreme(self, operation: op.Operation, part: Part) -> Value:
        values = list(map(self.value, part.parts))
        if not all(value.holds is Holds.DATE for value in values):
            values = list(map(as_number, values, part.parts))
        expression = folded(operation, [value.expression for value in values])
        return Value(expression, values[0].holds, all(value.is_exact for value in values))

    def _round(self, number: Part, decimals: Part | None = None) -> Value:
        places = 0 if decimals is None else fixed_number(decimals)
        if decimals is not None and (places % 1 or abs(places) > _MOST_DECIMALS):
            raise decimals.error(f"Give a whole number of decimals, up to {_MOST_DECIMALS}.")
        return Value(compounds.rounded(self.number(number).expression, int(places), self._settle), Holds.NUMBER)

    def _bands(self, number: Part, edge_parts: Sequence[Part]) -> Value:
        value, edges = self.settled(self.number(number)), list(map(fixed_number, edge_parts))
        for (low, high), part in zip(pairwise(edges), edge_parts[1:], strict=True):
            if high <= low:
                raise part.error("Each edge must be above the one before it.")
        between = [f"{exact(low)} to under {exact(high)}" for low, high in pairwise(edges)]
        names = [f"under {exact(edges[0])}", *between, f"{exact(edges[-1])} and up"]
        return Value(apply(op.banding(edges, list(map(self._code_of, names))), value), Holds.TEXT)

    def _from_calendar(self, name: str, arguments: Sequence[Part]) -> Expression:
        if name == "DAYS":
            return apply(op.SUBTRACT, *map(self._whole_days, arguments))
        date = self.date_column(arguments[0])
        if name == "HOUR":
            return compounds.hour(date)
        if name != "WEEKDAY":
            return apply({"YEAR": op.YEAR, "MONTH": op.MONTH, "DAY": op.DAY}[name], date)
        start = fixed_number(arguments[1]) if arguments[1:] else 1
        if start not in (1, 2):
            raise arguments[1].error("Give 1 to count from Sunday, or 2 to count from Monday.")
        return compounds.weekday_from_sunday(date) if start == 1 else apply(op.WEEKDAY_FROM_MONDAY, date)

    def _whole_days(self, part: Part) -> Expression:
        date = self.date(part)
        return apply(op.DAYS_SINCE_1970, self.date_column(part)) if part.form is Form.COLUMN else apply(op.FLOOR, date)


def is_search(part: Part) -> bool:
    return part.form is Form.CALL and part.text.upper() == "CONTAINS"


def sought_by(call: Part) -> tuple[Part, str]:
    """The column and the text of a CONTAINS."""
    if [part.form for part in call.parts] != [Form.COLUMN, Form.TEXT] or not fold(call.parts[1].text):
        raise call.error('Give a column and some text, like CONTAINS([Comment], "refund").')
    return call.parts[0], " ".join(call.parts[1].text.split())


def _require_equality(part: Part) -> None:
    if part.text not in ("=", "<>"):
        raise part.error("Text can only be compared with = or <>.")

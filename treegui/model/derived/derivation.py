"""What every way of computing a feature from others must be able to do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self

from treegui.base.arrays import Floats
from treegui.formula import writing
from treegui.formula.operations import Expression, evaluate
from treegui.formula.values import Operand
from treegui.table.categories import Label


class SqlSyntax(writing.SqlWords, Protocol):
    """What a derivation may ask of a dialect."""

    def literal(self, value: Label) -> str: ...


@dataclass(frozen=True)
class LinearTerm:
    """`(input - centre) * weight`, or nothing where the input is blank."""

    centre: float
    weight: float
    loading: float  # The weight that the input would have if it were standardised.


class Derivation(ABC):
    """Turns the values of a feature's `inputs` into its own. Each method takes the inputs in that order.

    A subclass gives its `expression`, which is then computed and written in every language.

    Values are encoded, both ways and in every language: a date is seconds since 1970, a category is its place among
    the feature's levels, and an unseen category is -1. In SQL every number is a double, and the dialect takes
    dates apart.
    """

    # Its name in a stored model.
    method: ClassVar[str]
    # Whether any row can come out blank.
    can_be_blank: ClassVar[bool] = True
    # Whether it was fitted to the training rows, so that other rows would give another.
    is_fitted: ClassVar[bool] = False
    # Whether a reader takes it for a column in its own right, and so would plot it rather than its inputs.
    is_column: ClassVar[bool] = True
    # Whether it is a repeating part of one date, such as its month. It is blank just where the date is, and a reader
    # takes it for the date itself.
    is_date_part: ClassVar[bool] = False
    # Whether it is a question about one list or text, with the answers no and yes. Its importance is that column's.
    is_text_part: ClassVar[bool] = False
    # How many like it were compared with the target to find it. A test of its splits allows for them.
    n_tried: int = 1
    # The word before a date part's categories, as in "Order date is in Dec".
    preposition: str = ""

    @property
    def expression(self) -> Expression:
        raise NotImplementedError

    def compute(self, inputs: Sequence[Floats]) -> Floats:
        """A blank is NaN."""
        return evaluate(self.expression, inputs)

    def describe(self, names: Sequence[str], most: int | None) -> str:
        """For a reader: in full, or cut to about `most` parts. Empty where the feature's name says it all."""
        return ""

    @abstractmethod
    def to_document(self) -> dict[str, Any]:
        """Its settings as JSON. The inputs are stored for it."""

    @classmethod
    @abstractmethod
    def from_document(cls, document: Mapping[str, Any], inputs: Sequence[Operand]) -> Self:
        """Raises `ValueError` if the settings are unsound."""

    def to_python(self) -> list[str]:
        """The lines of a function's body, whose argument is the list `inputs`. A blank is None."""
        return writing.to_python(self.expression)

    def to_javascript(self) -> list[str]:
        """The lines of a function's body, whose argument is the array `inputs`. A blank is NaN."""
        return writing.to_javascript(self.expression)

    def to_sql(self, inputs: Sequence[str], syntax: SqlSyntax) -> str:
        """An expression that binds more tightly than a comparison. A blank is NULL."""
        return writing.to_sql(self.expression, inputs, syntax)

    def to_excel(self, inputs: Sequence[str], step: writing.Step) -> str:
        """A formula without its equals sign. A blank is the empty text."""
        return writing.to_excel(self.expression, inputs, step)

    def linear_terms(self) -> Sequence[LinearTerm] | None:
        """If it is a sum with a term for each input, those terms. Its regions then have exact, straight edges."""
        return None

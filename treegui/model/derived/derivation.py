"""What every way of computing a feature from others must be able to do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self

from treegui.base.arrays import Floats
from treegui.formula.values import Operand
from treegui.formula.writing import SqlWords, Step
from treegui.table.categories import Label


class SqlSyntax(SqlWords, Protocol):
    """What a derivation may ask of a dialect."""

    def literal(self, value: Label) -> str: ...


@dataclass(frozen=True)
class LinearTerm:
    """`(input - centre) * weight`, or nothing where the input is blank."""

    centre: float
    weight: float


class Derivation(ABC):
    """Turns the values of a feature's `inputs` into its own. Each method takes the inputs in that order.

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
    is_column: ClassVar[bool] = False
    # Whether it is a repeating part of one date, such as its month. It is blank just where the date is, and a reader
    # takes it for the date itself.
    is_date_part: ClassVar[bool] = False
    # Whether it is a question about one list or text, with the answers no and yes. Its importance is that column's.
    is_text_part: ClassVar[bool] = False

    @abstractmethod
    def compute(self, inputs: Sequence[Floats]) -> Floats:
        """A blank is NaN."""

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

    @abstractmethod
    def to_python(self) -> list[str]:
        """The lines of a function's body, whose argument is the list `inputs`. A blank is None."""

    @abstractmethod
    def to_javascript(self) -> list[str]:
        """The lines of a function's body, whose argument is the array `inputs`. A blank is NaN."""

    @abstractmethod
    def to_sql(self, inputs: Sequence[str], syntax: SqlSyntax) -> str:
        """An expression that binds more tightly than a comparison. A blank is NULL."""

    @abstractmethod
    def to_excel(self, inputs: Sequence[str], step: Step) -> str:
        """A formula without its equals sign. A blank is the empty text."""

    @property
    def preposition(self) -> str:
        """For words alone: that before a date part's categories, as in "Order date is in Dec"."""
        return ""

    def answer(self, level: int) -> tuple[str, str]:
        """Of a text part, the verb and the term that say one of its answers, as in "does not include Delivery"."""
        raise NotImplementedError

    @property
    def n_tried(self) -> int:
        """How many like it were compared with the target to find it. A test of its splits allows for them."""
        return 1

    def linear_terms(self) -> Sequence[LinearTerm] | None:
        """If it is a sum with a term for each input, those terms. Its regions then have exact, straight edges."""
        return None

    def input_shares(self, n_inputs: int) -> Sequence[float]:
        """How the feature's importance is shared among its inputs."""
        return [1 / n_inputs] * n_inputs

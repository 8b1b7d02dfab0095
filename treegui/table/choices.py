"""What a user can tell the reader, and what the reader may have to ask."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from treegui.base.errors import TreeguiError, not_found

Kind = Literal["number", "category", "date", "text"]
KINDS: tuple[Kind, ...] = get_args(Kind)
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("day-first", "month-first")


@dataclass(frozen=True)
class ReadChoices:
    """Overrides for what the reader would detect. `header_row` counts from 1; 0 means that there is none."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    decimal: str | None = None
    date_order: str | None = None
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    orders: Mapping[str, Sequence[str]] = field(default_factory=dict)
    all_rows: bool = False  # Even those that look like units, totals or notes.
    keep_codes: Collection[str] | bool = ()  # The columns whose codes for missing stay numbers, or True for all.
    renames: Mapping[str, str] = field(default_factory=dict)  # From a model's name for a column to the file's.
    accepted: Sequence[str] = ()  # Columns to use although they are unlike those that a model learnt from.
    # By target, its classes in a model's words.
    meanings: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    may_sample: bool = False  # Whether a database may give a sample: to learn from or test on, and never to score.
    scarce: str | None = None  # The column of whose scarce values a sample keeps more.
    sampled_from: int | None = None  # Only ever found: the rows of the whole table, where these are a sample.

    def __post_init__(self) -> None:
        object.__setattr__(self, "accepted", tuple(self.accepted))  # A project stores it as a list.
        if not isinstance(self.keep_codes, bool):
            names = [self.keep_codes] if isinstance(self.keep_codes, str) else self.keep_codes
            object.__setattr__(self, "keep_codes", tuple(map(str, names or ())))
        if self.separator is not None:
            separator = {**SEPARATORS, "\\t": "\t"}.get(self.separator, self.separator)
            if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
                raise TreeguiError(f"The separator must be one character, or one of: {', '.join(SEPARATORS)}.")
            object.__setattr__(self, "separator", separator)
        if self.decimal not in (None, *DECIMAL_MARKS):
            raise TreeguiError("The decimal mark must be '.' or ','.")
        if self.date_order not in (None, *DATE_ORDERS):
            raise not_found("date order", self.date_order, DATE_ORDERS)
        if self.header_row is not None and (not isinstance(self.header_row, int) or self.header_row < 0):
            raise TreeguiError("The header row is a row number from 1 up, or 0 where there is no header.")
        for kind in self.kinds.values():
            if kind not in KINDS:
                raise not_found("kind of column", kind, KINDS)

    def with_answers_of(self, other: "ReadChoices") -> "ReadChoices":
        """With the other's decimal mark and date order, where it has none. Each is asked for only once."""
        return replace(self, decimal=self.decimal or other.decimal, date_order=self.date_order or other.date_order)

    def with_column_as(self, name: str, how: Kind | list[str] | bool) -> "ReadChoices":
        """With a kind, or else an order of its categories. True keeps its codes for missing, and False does not."""
        if isinstance(how, bool):
            others = [] if isinstance(self.keep_codes, bool) else [other for other in self.keep_codes if other != name]
            return replace(self, keep_codes=[*others, name] if how else others)
        kinds = {other: kind for other, kind in self.kinds.items() if other != name}
        orders = {other: order for other, order in self.orders.items() if other != name}
        if isinstance(how, list):
            orders[name] = how
        else:
            kinds[name] = how
        return replace(self, kinds=kinds, orders=orders)


class Question(TreeguiError):
    """The file can be read in two ways. `answers` maps each value of the choice to what it would mean."""

    def __init__(self, text: str, choice: str, answers: Mapping[str, str]) -> None:
        flags = " or ".join(f"--{choice.replace('_', '-')} '{answer}'" for answer in answers)
        super().__init__(f"{text}\nSay which with {flags} ({choice}= in Python).")
        self.text, self.choice, self.answers = text, choice, answers

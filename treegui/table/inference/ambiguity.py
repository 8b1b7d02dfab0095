"""Which decimal mark or date order a column is in, where its own cells do not say."""

from collections.abc import Iterable, Mapping

import pandas as pd

from treegui.base.words import exact
from treegui.table.cells import Cells
from treegui.table.choices import DATE_ORDERS, DECIMAL_MARKS, Question, ReadChoices
from treegui.table.inference.dates import read_dates
from treegui.table.inference.numbers import read_numbers
from treegui.table.inference.reading import Reading


def settle_notations(
    readings: Mapping[str, Reading], choices: ReadChoices, expected: Mapping[str, str | None]
) -> dict[str, str | None]:
    """Each column's notation. Other columns outrank the `expected` one only where they show that it has changed."""
    certain = {name: reading for name, reading in readings.items() if reading.notation and not reading.ambiguous_cell}
    notations = {name: reading.notation for name, reading in certain.items()}
    for kind, chosen in (("number", choices.decimal), ("date", choices.date_order)):
        shown = {name: reading.notation for name, reading in certain.items() if reading.kind == kind}
        changed = _agreed(notation for name, notation in shown.items() if expected.get(name) not in (None, notation))
        common = _agreed(shown.values())
        for name, reading in readings.items():
            if reading.kind == kind and name not in certain:
                last_resort = _from_separator(reading, choices.separator) if kind == "number" else reading.notation
                notations[name] = chosen or changed or expected.get(name) or common or last_resort
    return notations


def _agreed(notations: Iterable[str | None]) -> str | None:
    distinct = set(notations)
    return distinct.pop() if len(distinct) == 1 else None


def _from_separator(reading: Reading, separator: str | None) -> str | None:
    """Commas between cells go with a decimal point. Semicolons are no proof of the reverse: many use them with both."""
    if separator == ";" and "," in (reading.ambiguous_cell or ""):
        return ","
    return "." if separator == "," else None


def question_about(name: str, reading: Reading) -> Question:
    cell = Cells.of([reading.ambiguous_cell])
    if reading.kind == "number":
        numbers = read_numbers(cell, coerce=True) or reading
        choice = "decimal"
        answers = {mark: exact(numbers.values(mark)[0]) for mark in DECIMAL_MARKS}
    else:
        dates = read_dates(cell, coerce=True) or reading
        days = {order: pd.Timestamp(dates.values(order)[0]) for order in DATE_ORDERS}
        choice = "date_order"
        answers = {order: f"{day.day} {day:%B %Y}" for order, day in days.items()}
    meanings = " or ".join(answers.values())
    text = f"In the column {name!r}, {reading.ambiguous_cell} is ambiguous: it could be {meanings}."
    return Question(text, choice, answers)

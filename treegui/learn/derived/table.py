"""A table as a model sees it: with its categories merged, and then its formulas' columns added.

The old names of merged categories become spellings of the new, which every scorer and export knows.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby
from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np

from treegui.base.errors import TreeguiError, not_found
from treegui.base.words import find_name, fold, one_line
from treegui.formula.syntax import Form, FormulaError, parse
from treegui.learn.derived.choices import Merge, becomes
from treegui.learn.derived.formulas import formula_column, require_categories
from treegui.learn.options import Options
from treegui.learn.prepare.columns import Column, Columns, columns_of, table_of
from treegui.learn.teaching.recent import Recent
from treegui.table.categories import Label, categorical, categories_of, label_key, label_text
from treegui.table.notation import ColumnStyle
from treegui.table.read import Table


def merged_column(column: Column, merge: Merge) -> Column:
    if column.kind == "date":
        raise TreeguiError(f"{column.name!r} holds dates, which cannot be merged. Make a formula from it.")
    found = categories_of(column.series)
    renamed = _renamed(found.labels, merge)
    labels = list(dict.fromkeys(renamed))
    # An order survives if only neighbours are merged.
    is_ordered = bool(getattr(column.series.dtype, "ordered", False)) and len(list(groupby(renamed))) == len(labels)
    places = {label: place for place, label in enumerate(labels)}
    codes = np.array([*(places[label] for label in renamed), -1])[found.codes]
    series = categorical(codes, labels, is_ordered).set_axis(column.series.index)

    spellings = {label_text(label): set[str]() for label in labels}
    for old, new in zip(found.labels, renamed, strict=True):
        text = label_text(old)
        spellings[label_text(new)] |= {*_as_text(old), *found.spellings.get(text, ())}
        spellings[label_text(new)] |= set(column.style.spellings.get(text, ()))
    by_key = {fold(text): spelt for text, spelt in spellings.items()}
    for new, olds in merge.items():  # A later file may hold those that this one lacks.
        by_key.get(fold(new), set()).update(olds)
    spellings[""] = {*found.spellings.get("", ()), *column.style.spellings.get("", ())}
    style = ColumnStyle(spellings={text: sorted(spelt - {text}) for text, spelt in spellings.items() if spelt - {text}})
    return Column(series.rename(column.name), style, table=column.table, is_merged=True)


def _renamed(labels: list[Label], merge: Merge) -> list[Label]:
    """Numbers, and true and false, keep their type unless a new name is of another."""
    new_names = becomes(merge)
    texts = [new_names.get(label_key(label), label_text(label)) for label in labels]
    typed = {label_text(label): label for label in labels if not isinstance(label, str)}
    return [typed[text] for text in texts] if set(texts) <= set(typed) else list(texts)


def _as_text(label: Label) -> list[str]:
    """As databases turn it into text."""
    if isinstance(label, bool):
        return [str(label), str(int(label))]
    return [label] if isinstance(label, str) else [label_text(label), repr(float(label))]


_KEPT = 4  # For each table, so that undo seldom computes them again.
_SHOWN_AROUND = 50  # Characters of a formula on each side of a fault.


@dataclass(frozen=True)
class _Prepared:
    table: Table
    faults: Mapping[str, TreeguiError] = field(default_factory=dict)  # Why a formula has no column here.


_PREPARED: WeakKeyDictionary[Table, Recent[_Prepared]] = WeakKeyDictionary()
_LOCK = Lock()


def prepared(table: Table, options: Options) -> Table:
    """Merges and formulas on columns that this table lacks are skipped."""
    return _prepared(table, options).table


def formula_notes(table: Table, options: Options) -> list[str]:
    faults = _prepared(table, options).faults
    return [f"The formula for {name!r} is not computed. {fault}" for name, fault in faults.items()]


def require_sound(table: Table, options: Options) -> None:
    """In merges and formulas that the user has just written, what the table lacks is a mistake."""
    raw, formulas = columns_of(table), options.derive or {}
    for name, merge in (options.merge or {}).items():
        if fold(name) in map(fold, formulas):
            raise TreeguiError(f"{name!r} is made by a formula. Give it other categories there.")
        _require_old_categories(raw, find_name(name, raw), merge)
    for name, text in formulas.items():
        try:
            require_formula(table, options, name)
        except FormulaError as error:
            raise TreeguiError(f"In the formula for {name!r}: {error}\n  {_pointed(text, error)}") from None


def require_formula(table: Table, options: Options, name: str) -> None:
    """Raises a `FormulaError` for a fault in its text."""
    if fold(name) in map(fold, columns_of(table)):
        raise TreeguiError(f"The table already has a column named {name!r}. Give the formula another name.")
    made = _prepared(table, options)
    if name in made.faults:
        raise made.faults[name]
    require_categories((options.derive or {})[name], columns_of(made.table))


def _require_old_categories(columns: Columns, name: str, merge: Merge) -> None:
    merged_column(columns[name], merge)
    labels = categories_of(columns[name].series).labels
    present = set(map(label_key, labels))
    for olds in merge.values():
        if olds and present.isdisjoint(map(fold, olds)):
            raise not_found(f"category of {name!r}", olds[0], map(label_text, labels))


def _pointed(text: str, error: FormulaError) -> str:
    before, after = text[: error.start][-_SHOWN_AROUND:], text[error.end :][:_SHOWN_AROUND]
    return one_line(f"{before}▸{text[error.start : error.end][:_SHOWN_AROUND]}◂{after}")


def _prepared(table: Table, options: Options) -> _Prepared:
    if not options.derive and not options.merge:
        return _Prepared(table)
    with _LOCK:
        recent = _PREPARED.setdefault(table, Recent(_KEPT))
    return recent.get(repr((options.merge, options.derive)), lambda: _prepare(table, options))


def _prepare(table: Table, options: Options) -> _Prepared:
    formulas = options.derive or {}
    # A formula replaces a column of the same name, which a later file may have.
    columns = {name: column for name, column in columns_of(table).items() if fold(name) not in map(fold, formulas)}
    merges = {fold(name): merge for name, merge in (options.merge or {}).items()}
    for name, column in columns.items():
        if fold(name) in merges and column.kind != "date":
            columns[name] = merged_column(column, merges[fold(name)])
    faults = _add_formulas(columns, formulas)
    made_last = [name for name in columns if name not in formulas] + [name for name in formulas if name in columns]
    return _Prepared(table_of({name: columns[name] for name in made_last}, like=table), faults)


def _add_formulas(columns: Columns, formulas: Mapping[str, str]) -> dict[str, TreeguiError]:
    """Each is made after the formulas that it reads. Gives the faults, the first cause of any before its effects."""
    names = {fold(name): name for name in formulas}
    faults: dict[str, TreeguiError] = {}

    def add(name: str, waiting: tuple[str, ...]) -> None:
        try:
            for part in parse(formulas[name]).walk():
                needed = names.get(fold(part.text)) if part.form is Form.COLUMN else None
                if needed in waiting:
                    raise part.error("A formula cannot be made from itself.")
                if needed and needed not in columns and needed not in faults:
                    add(needed, (*waiting, needed))
                if needed in faults:
                    raise part.error(f"It needs {needed!r}, which cannot be computed. {faults[needed]}")
            columns[name] = formula_column(name, formulas[name], columns)
        except FormulaError as error:
            faults[name] = FormulaError(str(error), error.start, error.end)  # Its traceback would hold the table.

    for name in formulas:
        if name not in columns and name not in faults:
            add(name, (name,))
    return faults

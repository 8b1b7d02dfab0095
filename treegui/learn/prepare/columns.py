"""A table's columns, each typed and encoded once, however many models are trained on it."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
import pandas as pd

from treegui.base.arrays import Floats
from treegui.learn.derived.lists import ListForm, list_form, lists_people, open_form
from treegui.learn.hashing import text_hash
from treegui.learn.prepare.identifiers import Role, role_of
from treegui.learn.prepare.likeness import TableSample
from treegui.model.features import Feature
from treegui.table.categories import categories_of, label_text
from treegui.table.kinds import as_floats, kind_of
from treegui.table.notation import ColumnStyle, attach_styles, styles_of
from treegui.table.read import Table


class Column:
    def __init__(
        self,
        series: pd.Series,
        style: ColumnStyle,
        *,
        table: TableSample | None = None,
        formula: Feature | None = None,
        is_merged: bool = False,
    ) -> None:
        self.series, self.style = series, style
        self.table = table or TableSample(series.to_frame())  # The other columns help to show what this one is.
        self.formula, self.is_merged = formula, is_merged
        self.name, self.kind = str(series.name), kind_of(series)
        self._encodings: WeakValueDictionary[Hashable, Floats] = WeakValueDictionary()

    @cached_property
    def role(self) -> Role:
        if self.list_form:
            return Role.IDENTIFIER if lists_people(self.series, self.list_form, self.table.rows) else Role.LIST
        return Role.ORDINARY if self.formula else role_of(self.series, self.table)

    @cached_property
    def list_form(self) -> ListForm | None:
        """How it lists ticked options, if it does. Merged categories stay categories."""
        if self.kind not in ("category", "text") or self.formula or self.is_merged:
            return None
        if form := list_form(self.series, self.table.rows):
            return form
        form = open_form(self.series)
        return form if form and role_of(self.series, self.table) is Role.ORDINARY else None

    def shared(self, key: Hashable, encode: Callable[[], Floats]) -> Floats:
        """One array for each way of encoding the column, for as long as any model's rows need it."""
        values = self._encodings.get(key)
        return self._encodings.setdefault(key, encode()) if values is None else values

    @property
    def numbers(self) -> Floats:
        """Of a column of numbers or dates."""
        return self.shared("numbers", lambda: as_floats(self.series))

    @property
    def formula_values(self) -> Floats:
        """As its formula's feature encodes them."""
        if self.kind == "number":
            return self.numbers
        return self.shared("codes", lambda: as_floats(self.series.cat.codes.where(self.series.notna())))

    @property
    def comparable(self) -> Floats:
        """Numbers that are equal where the cells are, however the column is stored or its categories are ordered."""
        if self.kind in ("number", "date"):
            return self.numbers
        found = categories_of(self.series)
        return np.array([*(text_hash(label_text(label)) for label in found.labels), np.nan])[found.codes]


Columns = dict[str, Column]
_COLUMNS: WeakKeyDictionary[Table, Columns] = WeakKeyDictionary()


def columns_of(table: Table) -> Columns:
    if table not in _COLUMNS:
        styles, sample = styles_of(table.frame), TableSample(table.frame)
        _COLUMNS[table] = {
            str(name): Column(series, styles.get(str(name), ColumnStyle()), table=sample)
            for name, series in table.frame.items()
        }
    return _COLUMNS[table]


def table_of(columns: Columns, like: Table) -> Table:
    """A table of these very columns, with all that is already known of them."""
    frame = pd.DataFrame({name: column.series for name, column in columns.items()}, copy=False)
    attach_styles(frame, {name: column.style for name, column in columns.items()})
    table = replace(like, frame=frame)
    _COLUMNS[table] = columns
    return table

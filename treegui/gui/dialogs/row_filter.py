"""One condition on the rows, by point and click."""

from functools import partial

import pandas as pd
from PySide6.QtWidgets import QWidget

from treegui.base.jobs import Jobs
from treegui.gui.dialogs.dialog import PreviewDialog
from treegui.gui.widgets.basic import column, label, row
from treegui.gui.widgets.fields import Choice, TickList, text_field
from treegui.table.categories import categories_of, label_text
from treegui.table.filters import Filter
from treegui.table.kinds import kind_of

_BLANKS = {"is blank": "is blank", "is not blank": "is not blank"}
_WORDS = {"contains": "contains", "does not contain": "does not contain"}
_TESTS = {
    "number": {"is at least": ">=", "is above": ">", "is at most": "<=", "is below": "<", "is": "=", "is not": "!="},
    "date": {"is in": "=", "is not in": "!=", "is from": ">=", "is after": ">", "is up to": "<=", "is before": "<"},
    "category": {"is one of": "in", "is none of": "not in", **_WORDS},
    "text": {**_WORDS, "is": "=", "is not": "!="},
}
_EXAMPLES = {"number": "a number", "date": "2024, 2024-03 or 2024-03-15"}
_MOST_LISTED = 5000  # Categories. A longer list would be slow to fill, and "contains" finds any of them.


class FilterDialog(PreviewDialog):
    def __init__(self, parent: QWidget, frame: pd.DataFrame, jobs: Jobs, first: str | None = None) -> None:
        super().__init__(parent, jobs, "Filter rows")
        self.frame = frame
        self.filter: Filter | None = None
        self.column, self.test = Choice("Column", self._choose_column), Choice("Test", lambda _: self._try())
        self.column.offer_names(frame.columns, first or frame.columns[0])
        self.value, self.result_line = text_field("Value"), label(role="muted")
        self.value.textChanged.connect(lambda _: self._try())
        self.categories = TickList[str]("Categories", self._try)
        values = column(self.value, self.categories, grows=self.categories)
        values.addStretch(0)
        parts = (label("Use only the rows where"), row(self.column, self.test), values, self.result_line, self.fault)
        self.lay_out(*parts, grows=values, width=440, height=380)
        self._choose_column(str(self.column.value))
        (self.test if first else self.column).setFocus()

    def _choose_column(self, name: str) -> None:
        values = self.frame[name]
        tests = _TESTS[kind := kind_of(values)] | _BLANKS
        self.test.offer(tests.items(), next(iter(tests.values())))
        self.value.setPlaceholderText(_EXAMPLES.get(kind, "some words"))
        self.jobs.drop(self.categories)
        self._list([])
        if kind == "category":
            self.jobs.run(self.categories, lambda _: list(map(label_text, categories_of(values).labels)), self._list)

    def _list(self, labels: list[str]) -> None:
        self.categories.offer({text: text for text in labels[:_MOST_LISTED]})
        self._try()

    def _try(self) -> None:
        test, typed = str(self.test.value), self.value.text().strip()
        is_listed, needs_none = test in ("in", "not in"), test in _BLANKS
        self.categories.setVisible(is_listed)
        self.value.setVisible(not is_listed and not needs_none)
        values = self.categories.ticked if is_listed else [typed] if typed and not needs_none else []
        self.jobs.drop(self)
        self.filter = None
        self.result_line.clear()
        self.allow(False)
        if values or needs_none:
            wanted = Filter(str(self.column.value), test, tuple(values))
            self.run(lambda _: int(wanted.holds(self.frame).sum()), partial(self._show_count, wanted))

    def _show_count(self, wanted: Filter, n_rows: int) -> None:
        self.filter = wanted if n_rows else None
        self.result_line.setText(f"Keeps {n_rows:,} of {len(self.frame):,} rows.")
        self.allow(n_rows > 0)

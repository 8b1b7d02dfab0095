"""One condition on the rows, by point and click."""

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QWidget

from treegui.base.jobs import Jobs
from treegui.base.words import one_line
from treegui.gui.widgets.basic import Choice, OkCancel, column, label, row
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


class FilterDialog(QDialog):
    def __init__(self, parent: QWidget, frame: pd.DataFrame, jobs: Jobs, first: str | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Filter rows")
        self.frame, self.jobs = frame, jobs
        self.filter: Filter | None = None
        self._labels: list[str] = []
        self.column, self.test = (
            Choice("Column", lambda _: self._choose_column()),
            Choice("Test", lambda _: self._try()),
        )
        self.column.offer([(name, name) for name in frame.columns], first or frame.columns[0])
        self.value, self.categories, self.result_line = QLineEdit(), QListWidget(), label(role="muted")
        self.value.setAccessibleName("Value")
        self.categories.setAccessibleName("Categories")
        self.buttons = OkCancel(self)
        self.value.textChanged.connect(lambda _: self._try())
        self.categories.itemChanged.connect(lambda _: self._try())
        self.finished.connect(lambda _: jobs.drop(self))
        self.finished.connect(lambda _: jobs.drop(self.categories))
        parts = (label("Use only the rows where"), row(self.column, self.test), self.value, self.categories)
        self.setLayout(layout := column(*parts, self.result_line, self.buttons, grows=self.categories, margin=16))
        layout.insertStretch(len(parts), 0)
        self.resize(440, 340)
        self._choose_column()
        (self.test if first else self.column).setFocus()

    def _choose_column(self) -> None:
        values = self.frame[self.column.value]
        tests = _TESTS[kind := kind_of(values)] | _BLANKS
        self.test.offer(tests.items(), next(iter(tests.values())))
        self.value.setPlaceholderText(_EXAMPLES.get(kind, "some words"))
        self._list([])
        if kind == "category":
            self.jobs.run(self.categories, lambda _: list(map(label_text, categories_of(values).labels)), self._list)

    def _list(self, labels: list[str]) -> None:
        self._labels = labels[:5000]
        self.categories.blockSignals(True)
        self.categories.clear()
        self.categories.addItems(list(map(one_line, self._labels)))
        for place in range(len(self._labels)):
            self.categories.item(place).setCheckState(Qt.CheckState.Unchecked)
        self.categories.blockSignals(False)
        self._try()

    def _try(self) -> None:
        test = str(self.test.value)
        is_listed, needs_none = test in ("in", "not in"), test in _BLANKS
        self.categories.setVisible(is_listed)
        self.value.setVisible(not is_listed and not needs_none)
        ticked = (
            text
            for place, text in enumerate(self._labels)
            if self.categories.item(place).checkState() == Qt.CheckState.Checked
        )
        values = () if needs_none else tuple(ticked) if is_listed else tuple(filter(None, [self.value.text().strip()]))
        self.jobs.drop(self)
        self._report(None, "")
        if values or needs_none:
            wanted = Filter(str(self.column.value), test, values)

            def counted(rows: int) -> None:
                self._report(wanted if rows else None, f"Keeps {rows:,} of {len(self.frame):,} rows.")

            failed = self.jobs.explaining(lambda error: self._report(None, str(error)))
            self.jobs.run(self, lambda _: int(wanted.holds(self.frame).sum()), counted, failed=failed)

    def _report(self, found: Filter | None, text: str) -> None:
        self.filter = found
        self.result_line.setText(text)
        self.buttons.ok.setEnabled(found is not None)

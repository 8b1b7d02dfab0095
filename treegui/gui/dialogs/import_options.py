"""How a file was read, with every choice open to change."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QSpinBox, QWidget

from treegui.base.errors import TreeguiError
from treegui.base.jobs import Jobs
from treegui.base.progress import Progress
from treegui.base.words import count
from treegui.gui.dialogs.column_kind import ColumnKind, kind_name
from treegui.gui.dialogs.dialog import PreviewDialog
from treegui.gui.style import GRID, px
from treegui.gui.widgets.basic import STRETCH, column, form, having, holding, row, scrolling
from treegui.gui.widgets.fields import Choice
from treegui.gui.widgets.tables import Content, Table, frame_content
from treegui.table import read
from treegui.table.choices import SEPARATORS, Kind, Question, ReadChoices
from treegui.table.formats.encoding import ENCODINGS
from treegui.table.sources.source import SourceLike


@dataclass(frozen=True)
class _Setting:
    """A field of `ReadChoices` that is picked from a list."""

    title: str
    values: Mapping[str, str]  # The words for each.
    unset: str = "Automatic"
    is_for_text_only: bool = False


_SEPARATOR_NAMES = {mark: name.capitalize() for name, mark in SEPARATORS.items()}
_BY_COLUMN = "As each column shows"
_SETTINGS = {
    "encoding": _Setting("Encoding", ENCODINGS, is_for_text_only=True),
    "separator": _Setting("Separator", _SEPARATOR_NAMES, is_for_text_only=True),
    "decimal": _Setting("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}, _BY_COLUMN),
    "date_order": _Setting("Dates", {"day-first": "Day first: 31/12", "month-first": "Month first: 12/31"}, _BY_COLUMN),
}
_MAY_RENAME_COLUMNS = ("encoding", "separator", "header_row")


class ImportDialog(PreviewDialog):
    """`table` is the result of the choices, once they have given one.

    With no `source`, as when the file has changed or gone, the table's own cells are typed again.
    """

    def __init__(
        self, parent: QWidget, jobs: Jobs, source: SourceLike | None, choices: ReadChoices, table: read.Table | None
    ) -> None:
        super().__init__(parent, jobs, "How it was read")
        self.source, self.choices, self.table = source, choices, table
        self._first_table = table
        self._add_file_settings()
        self.columns = ColumnKind(self.form, self._read_column_as)

        self.preview = Table("Preview")
        self.preview.picked.connect(lambda _, place: self.columns.pick(place))
        self.notes = having(QPlainTextEdit(readOnly=True, tabChangesFocus=True), accessibleName="What was skipped")
        self.notes.setFixedHeight(110)
        left = scrolling(holding(column(self.form, self.columns.ordering, STRETCH)))
        left.setFixedWidth(px(340))
        right = column(self.preview, self.notes, grows=self.preview)
        body = row(left, right, grows=right, spacing=2 * GRID)
        self.lay_out(body, grows=body, width=980, height=560)

        if table:
            self._draw(table)
        else:
            self._show_choices(choices, sheets=())
            self._read(choices)

    def _add_file_settings(self) -> None:
        self.sheet = Choice("Sheet", lambda sheet: self._read(ReadChoices(sheet=sheet)))
        self.form = form(("Sheet", self.sheet))
        self.fields = {name: Choice(setting.title, partial(self._choose, name)) for name, setting in _SETTINGS.items()}
        for name, setting in _SETTINGS.items():
            self.form.addRow(setting.title, self.fields[name])
        self.header = having(QSpinBox(), minimum=0, maximum=10_000, specialValueText="None", keyboardTracking=False)
        self.header.setAccessibleName("Header row")
        self.header.valueChanged.connect(partial(self._choose, "header_row"))
        self.form.addRow("Header row", self.header)
        self.all_rows = QCheckBox("Keep units, totals, notes and other tables")
        self.all_rows.clicked.connect(lambda is_kept: self._choose("all_rows", is_kept))
        self.form.addRow(self.all_rows)
        for widget in (self.sheet, self.fields["encoding"], self.fields["separator"], self.header, self.all_rows):
            widget.setEnabled(self.source is not None)

    def _choose(self, name: str, value: Any) -> None:
        choices = replace(self.choices, **{name: value})
        if name in _MAY_RENAME_COLUMNS:  # They refer to columns by name.
            choices = replace(choices, kinds={}, orders={}, keep_codes=())
        self._read(choices)

    def _read_column_as(self, name: str, how: Kind | list[str] | bool) -> None:
        self._read(self.choices.with_column_as(name, how))

    def _read(self, choices: ReadChoices) -> None:
        self.choices, self.table = choices, None
        self.notes.setPlainText("Reading…")
        self.run(partial(self._table_for, choices), self._draw)

    def _table_for(self, choices: ReadChoices, progress: Progress) -> read.Table:
        if self.source is not None:
            return read.open_table(self.source, replace(choices, may_sample=True), progress)
        assert self._first_table is not None
        return read.retyped(self._first_table, choices, progress)

    def fail(self, error: BaseException) -> None:
        self.preview.fill(Content())
        if isinstance(error, Question):
            self.notes.setPlainText(f"{error.text} Choose on the left.")
        elif isinstance(error, TreeguiError):
            self.notes.setPlainText(str(error))
        else:
            self.jobs.report(error)

    def _draw(self, table: read.Table) -> None:
        self.table, frame = table, table.frame
        self._show_choices(table.found, table.sheets)
        self.columns.show_table(table)
        headings = [f"{name} ({kind_name(values)})" for name, values in frame.items()]
        self.preview.fill(replace(frame_content(frame), headings=headings))
        shape = f"{count(len(frame), 'row')} and {count(len(headings), 'column')}."
        self.notes.setPlainText("\n".join([shape, *(table.notes or ["Nothing was skipped."])]))
        self.ok.setEnabled(True)

    def _show_choices(self, found: ReadChoices, sheets: tuple[str, ...]) -> None:
        self.sheet.offer_names(sheets, found.sheet)
        self.form.setRowVisible(self.sheet, bool(sheets))
        for name, setting in _SETTINGS.items():
            value = getattr(found, name)
            entries = [(setting.unset, None), *((words, key) for key, words in setting.values.items())]
            if value is not None and value not in setting.values:
                entries.append((value, value))
            self.fields[name].offer(entries, value)
            self.form.setRowVisible(self.fields[name], not (sheets and setting.is_for_text_only))
        self.all_rows.setChecked(found.all_rows)
        with QSignalBlocker(self.header):
            self.header.setValue(1 if found.header_row is None else found.header_row)

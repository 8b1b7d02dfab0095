"""Connect to a database, and pick a table or a view, or write a query, with a preview."""

from functools import partial

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QKeyEvent, QShortcut
from PySide6.QtWidgets import QLabel, QListWidget, QPlainTextEdit, QTabWidget, QWidget

from treegui.base.errors import TreeguiError
from treegui.base.jobs import Jobs
from treegui.base.words import count, fold
from treegui.gui.databases.connection_form import ConnectionForm, remember_address
from treegui.gui.dialogs import prompts
from treegui.gui.dialogs.dialog import PreviewDialog
from treegui.gui.style import GRID, px
from treegui.gui.widgets.basic import (
    STRETCH,
    button,
    column,
    having,
    holding,
    label,
    pause_timer,
    row,
    set_role,
    show_text,
)
from treegui.gui.widgets.fields import Choice, search_field
from treegui.gui.widgets.tables import Content, Table, frame_content
from treegui.table.databases.address import Address
from treegui.table.databases.connection import using
from treegui.table.databases.passwords import PasswordNeeded
from treegui.table.databases.source import Database
from treegui.table.databases.systems import LARGEST_READ_WHOLE, USUAL_SAMPLE

_PREVIEW_ROWS = 100
_SETTLING_MS = 200  # Arrow keys may run down the list without a query for each table.
_SAMPLES = (50_000, USUAL_SAMPLE, LARGEST_READ_WHOLE)
_NOT_CONNECTED = "Fill in the form, and connect. treegui only reads, and changes nothing in the database."
_LAST_QUERIES: dict[Address, str] = {}  # So that one can be improved. They are forgotten when treegui ends.


def choose_database(parent: QWidget, jobs: Jobs, may_sample: bool = False) -> Database | None:
    dialog = DatabaseDialog(parent, jobs, may_sample)
    return dialog.source if prompts.accepted(dialog) else None


class DatabaseDialog(PreviewDialog):
    """`source` is the table or the query that is chosen, once there is one."""

    def __init__(self, parent: QWidget, jobs: Jobs, may_sample: bool) -> None:
        super().__init__(parent, jobs, "Open a database", "Open")
        self.address: Address | None = None  # Once it has answered.
        self.source: Database | None = None
        self.form = ConnectionForm(jobs, self._connect)
        self.connect_button, self.state = button("Connect", self._connect), label(_NOT_CONNECTED, "muted")
        self.state.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

        self.search = search_field("Find a table or view")
        self.tables = having(QListWidget(), accessibleName="Tables and views", uniformItemSizes=True, spacing=2)
        self.query = having(
            QPlainTextEdit(tabChangesFocus=True), placeholderText="SELECT … FROM …", accessibleName="Query"
        )
        self.query.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.try_query = button("Preview", self._preview, "Show the query's first rows (Ctrl+Enter)")
        self.ways = having(QTabWidget(), enabled=False)
        self.ways.addTab(holding(column(self.search, self.tables, grows=self.tables, margin=GRID)), "Table or view")
        self.ways.addTab(holding(column(self.query, row(STRETCH, self.try_query), margin=GRID)), "Query")
        self.preview, self.about = Table("Preview"), label(" ", "muted")
        self.about.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.sample = Choice("Rows to read")
        usual = f"All, or a random {USUAL_SAMPLE:,} if there are over {LARGEST_READ_WHOLE:,}"
        self.sample.offer([(usual, None), *((f"A random {size:,}", size) for size in _SAMPLES), ("All", 0)])
        self._lay_out(may_sample)

        self._settling = pause_timer(self, _SETTLING_MS, self._preview)
        self.search.textChanged.connect(self._narrow)
        self.tables.currentRowChanged.connect(lambda _: self._choice_changed(previews=True))
        self.tables.itemDoubleClicked.connect(lambda _: self.accept())
        self.query.textChanged.connect(lambda: self._choice_changed(previews=False))
        self.ways.currentChanged.connect(lambda place: self._choice_changed(previews=not place))
        self.sample.activated.connect(lambda _: self._note_choice())
        QShortcut("Ctrl+Return", self, self._preview)
        self.form.focus_on_first_gap()
        self.finished.connect(lambda _: self._finish())
        self._note_choice()

    def _lay_out(self, may_sample: bool) -> None:
        left = holding(column(self.form, row(STRETCH, self.connect_button), self.state, STRETCH))
        left.setFixedWidth(px(340))
        self.ways.setMaximumHeight(px(240))
        right = column(self.ways, self.preview, self.about, grows=self.preview)
        rows_to_read = holding(row(label("Rows to read", wrap=False), self.sample, grows=self.sample))
        rows_to_read.setMinimumWidth(px(500))
        body = row(left, right, grows=right, spacing=2 * GRID)
        self.button_row.insertWidget(0, rows_to_read)
        self.lay_out(body, grows=body, width=1000, height=600)
        rows_to_read.setVisible(may_sample)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """In the form, Enter connects, and must not also open what was chosen before."""
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (is_enter and self.form.isAncestorOf(self.focusWidget())):
            super().keyPressEvent(event)

    def accept(self) -> None:
        """A query is tried first, without its rows, so that a mistake can be put right here."""
        if self.source is None or not self.source.query:
            super().accept()
            return
        _say(self.about, "Checking the query…")
        close = super().accept
        work = partial(self.source.with_rows, None, lambda _: None)
        self.jobs.run(self, work, lambda _: close(), failed=partial(self._say_why, self.about))

    def _finish(self) -> None:
        if self.source and self.source.query:
            _LAST_QUERIES[self.source.address] = self.source.query
        self._settling.stop()
        self.form.password.text.clear()

    def _connect(self) -> None:
        self.address = None
        self.tables.clear()
        self.ways.setEnabled(False)
        self._choice_changed(previews=False)
        try:
            address = self.form.address()
        except TreeguiError as error:
            self._say_why(self.state, error)
            return
        _say(self.state, "Connecting…")
        work = partial(using, address, lambda connection: sorted(connection.tables(), key=_own_schema_first))
        self.jobs.run(self, work, partial(self._connected, address), failed=partial(self._say_why, self.state))

    def _say_why(self, line: QLabel, error: BaseException) -> None:
        if isinstance(error, TreeguiError):
            _say(line, error.text if isinstance(error, PasswordNeeded) else str(error), "caution")
        else:
            _say(line, " ")
            self.jobs.report(error)

    def _connected(self, address: Address, tables: list[str]) -> None:
        self.address = address
        remember_address(address)
        found = count(len(tables), "table or view", "tables and views")
        _say(self.state, f"Connected to {address.label}. It has {found}.")
        if not self.query.toPlainText():
            self.query.setPlainText(_LAST_QUERIES.get(address, ""))
        self.tables.addItems(tables)
        self.ways.setEnabled(True)
        self._narrow(self.search.text())
        self._note_choice()
        (self.query if self.ways.currentIndex() else self.search).setFocus()

    def _narrow(self, text: str) -> None:
        items, words = [self.tables.item(place) for place in range(self.tables.count())], fold(text).split()
        for item in items:
            item.setHidden(not all(word in fold(item.text()) for word in words))
        if words and (not (current := self.tables.currentItem()) or current.isHidden()):
            self.tables.setCurrentRow(next((place for place, item in enumerate(items) if not item.isHidden()), -1))

    def _choice_changed(self, previews: bool) -> None:
        self.jobs.drop(self)
        self.preview.fill(Content())
        _say(self.about, " ")
        self._note_choice()
        if previews:
            self._settling.start()

    def _note_choice(self) -> None:
        item, sample, is_query = self.tables.currentItem(), self.sample.value, bool(self.ways.currentIndex())
        table = item.text() if item and not is_query else ""
        query = self.query.toPlainText().strip() if is_query else ""
        self.source = None
        if self.address and (table or query):
            self.source = Database(self.address, table, query, sample if isinstance(sample, int) else None)
        self.ok.setEnabled(self.source is not None)

    def _preview(self) -> None:
        self._settling.stop()
        if source := self.source:
            _say(self.about, "Reading the first rows…")
            work = partial(source.first_rows, _PREVIEW_ROWS)
            self.jobs.run(self, work, self._show_preview, failed=partial(self._say_why, self.about))

    def _show_preview(self, frame: pd.DataFrame) -> None:
        self.preview.fill(frame_content(frame))
        rows = f"The first {_PREVIEW_ROWS} rows" if len(frame) == _PREVIEW_ROWS else count(len(frame), "row")
        self.about.setText(f"{rows}, with {count(frame.shape[1], 'column')}.")


def _say(line: QLabel, text: str, role: str = "muted") -> None:
    show_text(line, text)
    set_role(line, role)


def _own_schema_first(name: str) -> tuple[bool, str]:
    return "." in name, fold(name)

"""What the user should know of the rows in use: their sheet, notes from reading, codes made blank, and filters."""

from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QWidget

from treegui.analysis.session import Session
from treegui.base.words import count, one_line, shortened
from treegui.gui.shell.table_actions import TableActions
from treegui.gui.widgets.basic import (
    STRETCH,
    OneLine,
    button,
    column,
    empty,
    holding,
    label,
    pop_up,
    row,
    show_text,
    unmnemonic,
)
from treegui.gui.widgets.cards import Flow
from treegui.gui.widgets.fields import Choice
from treegui.table.blanked import codes_text
from treegui.table.filters import Filter
from treegui.table.notation import ColumnStyle, styles_of

_LONGEST_NAME, _LONGEST_FILTER = 22, 36  # Characters. More would not fit the side panel.


class TableNotes(QWidget):
    """Hidden while it has nothing to say."""

    def __init__(self, session: Session, tables: TableActions) -> None:
        super().__init__()
        self.session, self.tables = session, tables
        self.sheet, self.reading = Choice("Sheet", tables.open_sheet), OneLine("caution")
        self.sheet.setMinimumWidth(160)
        self.codes, self.filters = CodesLine(session, tables), Flow(spacing=4)
        self._sheet_line = holding(row(label("Sheet", wrap=False), self.sheet, STRETCH))
        self._filter_line = holding(self.filters)
        self._filters: tuple[Filter, ...] = ()
        self._lines = (self._sheet_line, self.reading, self.codes, self._filter_line)
        self.setLayout(column(*self._lines, spacing=4))
        self.hide()
        session.asked.connect(self._refresh)

    def _refresh(self) -> None:
        table, filters = self.session.analysis.table, self.session.options.where
        notes = table.notes if table else ()
        self.reading.say("\n".join(notes))
        self.reading.setVisible(bool(notes))
        self.sheet.offer_names(table.sheets if table else (), table and table.found.sheet)
        self._sheet_line.setVisible(self.sheet.count() > 1)
        self.codes.refresh()
        if filters != self._filters:
            self._filters = filters
            empty(self.filters)
            for condition in filters:
                text = unmnemonic(shortened(f"Only {condition}", _LONGEST_FILTER))
                remove = partial(self.tables.remove_filter, condition)
                chip = button(text, remove, f"Remove the filter {condition}", role="filter", icon="close")
                chip.setAccessibleName(f"Remove the filter {condition}")
                self.filters.addWidget(chip)
        self._filter_line.setVisible(bool(filters))
        self.setVisible(not all(line.isHidden() for line in self._lines))


class CodesLine(QWidget):
    """Names the codes for missing that became blank, with a button that brings them back."""

    def __init__(self, session: Session, tables: TableActions) -> None:
        super().__init__()
        self.session, self.tables = session, tables
        self.coded: dict[str, ColumnStyle] = {}
        self.text = label(role="muted", wrap=False)
        self.text.setMinimumWidth(40)
        self.restore = button("Restore", self._restore, "Read these codes as the numbers that they are", "link")
        self.setLayout(row(self.text, self.restore, STRETCH))

    def refresh(self) -> None:
        analysis = self.session.analysis
        styles = styles_of(analysis.opened.frame) if analysis.can_train else {}
        self.coded = {name: style for name, style in styles.items() if style.codes}
        self.setVisible(bool(self.coded))
        if len(self.coded) == 1:
            show_text(self.text, f"Read as blank: {self._entries()[0]}")
        else:
            show_text(self.text, f"Codes are blank in {count(len(self.coded), 'column')}")
        self.restore.setText("Restore" if len(self.coded) == 1 else "Restore…")

    def menu(self) -> QMenu:
        menu = QMenu(self)
        for name, entry in zip(self.coded, self._entries(), strict=True):
            menu.addAction(unmnemonic(entry), partial(self.tables.read_as, name, True))
        return menu

    def _entries(self) -> list[str]:
        return [
            f"{codes_text(style)} in {shortened(one_line(name), _LONGEST_NAME)}" for name, style in self.coded.items()
        ]

    def _restore(self) -> None:
        if len(self.coded) == 1:
            self.tables.read_as(next(iter(self.coded)), True)
        else:
            pop_up(self.menu(), self.restore.mapToGlobal(QPoint(0, self.restore.height())))

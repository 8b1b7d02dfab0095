"""The Data page: the table at full height, with search, filters, new columns and other tables."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QMenu

from treegui.analysis.columns.listing import Added, Listing
from treegui.analysis.switching import hidden_table
from treegui.base.words import count, listing, shortened
from treegui.gui.combining.actions import CombiningActions
from treegui.gui.data.column_actions import ColumnActions
from treegui.gui.data.header import ColumnHeader
from treegui.gui.data.notes import TableNotes
from treegui.gui.data.rows import RowList
from treegui.gui.data.ticks import ColumnTicks
from treegui.gui.shell.context import Context
from treegui.gui.shell.table_actions import train_here_step, turn_over_step
from treegui.gui.style import GRID, px
from treegui.gui.widgets import icons
from treegui.gui.widgets.basic import (
    button,
    changing_menu,
    column,
    having,
    holding,
    label,
    menu_button,
    pause_timer,
    pop_up,
    row,
    unmnemonic,
)
from treegui.gui.widgets.cards import Columns, divider
from treegui.gui.widgets.fields import search_field

_TYPING_PAUSE = 200  # Milliseconds, after which a search begins.
_LONGEST_NAME = 50


class DataPage(RowList):
    def __init__(self, context: Context, ticks: ColumnTicks, actions: ColumnActions) -> None:
        header = ColumnHeader(ticks)
        super().__init__(context.session, context.exports, "Data", header)
        self.header, self.ticks, self.column_actions, self.tables = header, ticks, actions, context.tables
        self.shape, self.notes = label(role="heading", wrap=False), TableNotes(self.session, self.tables)
        self.only = having(QCheckBox("Only these"), checked=True)
        self.search = search_field("Find a value or column")
        self.search.addAction(icons.icon("search", "muted"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.setMinimumWidth(100)
        self.typing = pause_timer(self, _TYPING_PAUSE, self._find)
        self.add_filter = button("Filter", self.tables.ask_for_filter, "Use only some of the rows", icon="filter")
        self.add_column = menu_button("Column", actions.adding, "Make a column from others", icon="plus")
        self.others = changing_menu(self, self._offer_tables)
        self.other_table = menu_button(
            "Another table", self.others, "Add its rows or columns, or test on it", icon="swap"
        )
        reading = button("How it was read", self.tables.import_options, "See it, and change it", role="link")
        summary = holding(row(self.shape, reading, self.about, self.only, grows=self.about))
        tools = row(self.search, self.add_filter, self.add_column, self.other_table, self.output, grows=self.search)
        bar = Columns(summary, holding(tools), stretches=(1, 1), narrowest=1080)
        bar.box.setSpacing(GRID)
        top = column(bar, self.notes, margin=(2 * GRID, GRID + 2, GRID, GRID + 2))
        self.set_content(column(top, divider(), self.table, grows=self.table, spacing=0))

        self.search.textChanged.connect(lambda _: self.typing.start())
        self.search.returnPressed.connect(self._find)
        self.only.toggled.connect(self._narrow)
        header.menu_asked.connect(lambda section, at: pop_up(self.menu_for(section), at))
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._show_cell_menu)
        ticks.listed.connect(self.table.fit_columns)
        ticks.marked.connect(lambda: self.about.say(self.account(self.listed) if self.listed else ""))
        self.session.opened.connect(self._start_afresh)

    def _start_afresh(self) -> None:
        self.search.clear()
        self.typing.stop()
        self.sought = ""

    def _narrow(self, is_narrowed: bool) -> None:
        self.is_narrowed = is_narrowed
        self.invalidate()

    def _find(self) -> None:
        self.typing.stop()
        self.sought = self.search.text().strip()
        self.invalidate()

    def draw(self, listed: Listing) -> None:
        analysis = listed.analysis
        self.header.names = [None if isinstance(shown, Added) else shown for shown in listed.columns]
        self.header.notes = [listed.added[shown].note if isinstance(shown, Added) else "" for shown in listed.columns]
        super().draw(listed)
        n_rows, n_columns = analysis.prepared.frame.shape
        self.shape.setText(f"{count(n_rows, 'row')}, {count(n_columns, 'column')}")
        self.only.setVisible(listed.n_selected is not None)
        for control in (self.add_filter, self.add_column):
            control.setEnabled(analysis.can_train)
        if listed.found_column is not None:
            position = self.header.sectionPosition(listed.columns.index(listed.found_column))
            self.table.horizontalScrollBar().setValue(position - px(100))

    def account(self, listed: Listing) -> str:
        if listed.found_column is not None:
            return f"No row holds “{self.sought}”, but a column's name does."
        if self.sought or listed.n_selected is not None or listed.analysis.options.where:
            return super().account(listed)
        left_out = [state.title for state in self.ticks.states.values() if state.is_ticked is False]
        return f"Left out: {listing(left_out, most=3)}" if left_out else ""

    def menu_for(self, section: int) -> QMenu:
        menu, state = QMenu(self), self.header.column_state(section)
        orders = {"Sort Lowest First": Qt.SortOrder.AscendingOrder, "Sort Highest First": Qt.SortOrder.DescendingOrder}
        for text, order in orders.items():
            menu.addAction(text, partial(self.header.setSortIndicator, section, order))
        if state:
            self.column_actions.offer(menu, state)
        return menu

    def _show_cell_menu(self, at: QPoint) -> None:
        """The menu key leads here too."""
        if (section := self.table.currentIndex().column()) >= 0:
            pop_up(self.menu_for(section), self.table.viewport().mapToGlobal(at))

    def _offer_tables(self, menu: QMenu) -> None:
        session, analysis = self.session, self.session.analysis
        CombiningActions(self, session).offer(menu)
        menu.addAction("Switch to Another Table…", self.tables.switch).setEnabled(analysis.fit is not None)
        if hidden := hidden_table(analysis):
            name = unmnemonic(shortened(hidden.name, _LONGEST_NAME))
            menu.addAction(f"Show {name}", partial(session.do, turn_over_step()))
        if analysis.rows.are_other and analysis.rows.have_outcome:
            menu.addAction("Train on These Rows", partial(session.do, train_here_step()))
        menu.addAction("Read the Table Again", self.tables.reload)

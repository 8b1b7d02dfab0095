"""The pages, put together around one session."""

import gc
from collections.abc import Callable

from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QStackedWidget, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.session import Session
from treegui.analysis.training import warm_up
from treegui.base.jobs import Jobs
from treegui.gui.data.column_actions import ColumnActions
from treegui.gui.data.page import DataPage
from treegui.gui.data.ticks import ColumnTicks
from treegui.gui.export.sheet import ExportSheet
from treegui.gui.node.actions import NodeActions
from treegui.gui.node.panel import NodePanel
from treegui.gui.pages.apply import ApplyPage
from treegui.gui.pages.decide import DecidePage
from treegui.gui.pages.findings import FindingsPage
from treegui.gui.pages.quality import QualityPage
from treegui.gui.scorecard.panel import LinePanel
from treegui.gui.settings.panel import Settings, SidePanel
from treegui.gui.shell.bars import Rail, TopBar
from treegui.gui.shell.context import Context, PageName
from treegui.gui.shell.exports import Exports
from treegui.gui.shell.files import Files
from treegui.gui.shell.manual import Manual
from treegui.gui.shell.status import WARM_UP
from treegui.gui.shell.table_actions import TableActions
from treegui.gui.style import px
from treegui.gui.tree.panel import TreePanel
from treegui.gui.widgets.basic import column, holding, pop_up, row
from treegui.gui.widgets.chart_view import ChartView
from treegui.gui.widgets.plot import PlotView

_SIDE_WIDTH = 320
_ROOM_FOR_THREE = 1700  # In a narrower window, the side panel makes way for what stands beside the tree.
_MOST_FOR_THE_SIDE = 0.35  # Of the window's width, however large the text.


class Workspace(QWidget):
    def __init__(self, window: QMainWindow, jobs: Jobs, say: Callable[[str], None]) -> None:
        super().__init__(window)
        session = self.session = Session(jobs, say)
        self.files, self.exports = Files(window, session), Exports(window, session)
        self.table_actions = TableActions(window, session)
        context = Context(session, self.exports, self.table_actions, self.go_to, self.show_export)
        ticks, column_actions = ColumnTicks(self, session), ColumnActions(self, session, self.table_actions)
        self.top, self.rail = TopBar(context, ticks), Rail(self._turn_by_hand)
        self.data, self.settings = DataPage(context, ticks, column_actions), Settings(context, ticks, column_actions)

        self.node_actions = NodeActions(window, session, self.exports)
        self.tree, self.node = TreePanel(context, self.node_actions, ticks), NodePanel(session, self.node_actions)
        self.line = LinePanel(session)
        self.side = SidePanel(session, self.settings, self.node, self.line)
        tree_page = holding(row(self.tree, self.side, grows=self.tree, spacing=0))
        self.node.rows_asked.connect(lambda: self.tree.beside.show_panel(self.tree.rows))
        self.tree.tree_drawn.connect(lambda: self.side.use_editor(self.node, "Group"))
        self.tree.card_drawn.connect(lambda: self.side.use_editor(self.line, "Line"))
        self.tree.side_toggled.connect(self.toggle_side_panel)
        self.tree.beside.changed.connect(self._share_width)

        self.decide, self.quality, self.apply = DecidePage(context), QualityPage(context), ApplyPage(context)
        self.findings = FindingsPage(context, self.quality.compare)

        self.pages: dict[PageName, QWidget] = {
            PageName.DATA: self.data,
            PageName.TREE: tree_page,
            PageName.FINDINGS: self.findings,
            PageName.DECIDE: self.decide,
            PageName.QUALITY: self.quality,
            PageName.APPLY: self.apply,
        }
        self.page, self.stack = PageName.TREE, QStackedWidget()
        for page in self.pages.values():
            self.stack.addWidget(page)
        body = row(self.rail, self.stack, grows=self.stack, spacing=0)
        self.setLayout(column(self.top, body, grows=body, spacing=0))
        self.manual: Manual | None = None
        self._targets: tuple[str, ...] | None = None
        self._compared: str | None = None
        session.opened.connect(self._start_afresh)
        session.changed.connect(self._follow_analysis)
        session.saved.connect(self._set_title)
        session.selected.connect(self._show_selected_rows)
        jobs.run(WARM_UP, warm_up, lambda _: gc.freeze())

    def _turn_by_hand(self, page: PageName) -> None:
        """The last message was about the page that the user is leaving."""
        self.session.say("")
        self.go_to(page)

    def go_to(self, page: PageName) -> None:
        self.page = page
        self.rail.buttons[page].setChecked(True)
        self.stack.setCurrentWidget(self.pages[page])
        if not any(button.hasFocus() for button in self.rail.buttons.values()):  # Arrow keys go on along the rail.
            self._focus_on_page()

    def _focus_on_page(self) -> None:
        if self.page is PageName.TREE:
            (self.tree.view if self.session.analysis.fit else self.tree.preview).setFocus()
        else:
            (self.data.table if self.page is PageName.DATA else self.pages[self.page]).setFocus()

    def _start_afresh(self) -> None:
        self._targets = None
        self.go_to(PageName.TREE)

    def _follow_analysis(self) -> None:
        self._set_title()
        self._fit_text()
        before, self._compared = self._compared, self.session.analysis.options.compare
        if self._compared not in (None, before) and self.page is PageName.DATA:  # It is asked for in a column's menu.
            self.go_to(PageName.TREE)
        if self.session.analysis.targets != self._targets:
            self._targets = self.session.analysis.targets
            self._focus_on_page()

    def _set_title(self) -> None:
        session, table = self.session, self.session.analysis.table
        name = table.name if table else "Model"
        if session.file:
            name = session.file.path.name
        self.window().setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – treegui")
        self.window().setWindowModified(session.is_modified)

    def _fit_text(self) -> None:
        self.rail.fit_text()
        self.side.setFixedWidth(min(px(_SIDE_WIDTH), max(int(self.width() * _MOST_FOR_THE_SIDE), _SIDE_WIDTH)))

    def resizeEvent(self, _: object) -> None:
        self._fit_text()

    def _show_selected_rows(self) -> None:
        if self.session.selection.rows is not None:
            self.go_to(PageName.DATA)

    def _share_width(self) -> None:
        self.side.setVisible(self.tree.beside.shown is None or self.width() >= px(_ROOM_FOR_THREE))

    def toggle_side_panel(self) -> None:
        self.go_to(PageName.TREE)
        self.side.setVisible(self.side.isHidden())

    def show_export(self, ending: str = "") -> None:
        """With no `ending`, at the format that was last used."""

        def show(analysis: Analysis) -> None:
            if analysis.fit:
                ExportSheet(self, self.exports, self.tree.export_options(), self.tree.focus, ending).open()

        self.session.when_settled(show)

    def show_help(self) -> None:
        """At what the manual says of the page on show."""
        self.manual = self.manual or Manual(self.window())
        self.manual.show_topic(self.page.help_topic if self.isVisible() else "tour.md")

    def copy_tree(self) -> None:
        self.exports.copy_tree(self.tree.export_options(), self.tree.focus)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Any picture can be saved or copied from a right click."""
        under, menu = self.childAt(event.pos()), QMenu(self)
        charts = [part for part in (under, under and under.parentWidget()) if isinstance(part, PlotView | ChartView)]
        if under in (self.tree.view, self.tree.points.table):
            menu.addAction("Save Picture…", lambda: self.show_export(".png"))
            menu.addAction("Copy Picture", self.copy_tree)
            menu.addAction("Change the Title…", self.tree.retitle)
        elif charts:
            menu.addAction("Save Picture…", lambda: self.exports.save_chart(charts[0]))
            menu.addAction("Copy Picture", lambda: self.exports.copy_chart(charts[0]))
        pop_up(menu, event.globalPos())

"""The menu bar, with its shortcuts. What belongs to one page is offered on that page."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QObject, QSettings
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QApplication, QMainWindow, QMenu, QWidget

from treegui import __version__
from treegui.analysis.analysis import Analysis
from treegui.analysis.editing import edits
from treegui.analysis.editing.hand_work import has_hand_work
from treegui.analysis.session import Selection, Step
from treegui.analysis.training import started_over
from treegui.base.files import resource
from treegui.base.words import shortened
from treegui.gui import style
from treegui.gui.dialogs import prompts
from treegui.gui.shell import kept_trees
from treegui.gui.shell.context import PageName
from treegui.gui.shell.table_actions import refit_step
from treegui.gui.shell.welcome import SAMPLES, recent_files
from treegui.gui.shell.workspace import Workspace
from treegui.gui.widgets.basic import add_tick, changing_menu, having, tip, unmnemonic
from treegui.gui.widgets.panel import lacking
from treegui.present.summaries import rounding_cost

Keys = QKeySequence.StandardKey
Need = Callable[[Analysis], object]  # What must be open for an entry to be offered.
_LONGEST_NAME = 50


def _anything(analysis: Analysis) -> object:
    return analysis.table or analysis.fit


def _a_model(analysis: Analysis) -> object:
    return analysis.fit


def _a_tree_with_rows(analysis: Analysis) -> object:
    return analysis.rows.are_own and not lacking(analysis, one_tree=True)


class Menus(QObject):
    def __init__(self, window: QMainWindow, workspace: Workspace) -> None:
        super().__init__(window)
        self.window, self.workspace, self.session = window, workspace, workspace.session
        self._needs: dict[QAction, Need] = {}
        bar = window.menuBar()
        bar.clear()
        self._file(file := bar.addMenu("&File"))
        self._edit(bar.addMenu("&Edit"))
        self._tree(bar.addMenu("&Tree"))
        self._view(bar.addMenu("&View"))
        helping = bar.addMenu("&Help")
        manual = self._add(helping, "&Help with This Page", workspace.show_help, "F1")
        self._add(helping, "&About treegui", self._show_about)
        self._add(window, "Cancel the Job", workspace.files.cancel, "Esc")
        window.addActions(workspace.node_actions.menu.actions())  # So that their shortcuts work with the menu shut.
        workspace.top.file.setMenu(file)
        for action, icon in ((self.undo, "undo"), (self.redo, "redo"), (self.save, "save"), (manual, "help")):
            workspace.top.add_tool(action, icon)
        self.session.changed.connect(self._refresh)
        self._refresh()

    def _add(
        self, to: QWidget, text: str, act: Callable[[], object], keys: str | Keys = "", need: Need | None = None
    ) -> QAction:
        action = having(to.addAction(text), shortcut=QKeySequence(keys))
        action.triggered.connect(lambda: act())
        if need:
            self._needs[action] = need
        return action

    def _refresh(self) -> None:
        analysis, history = self.session.analysis, self.session.history
        self.reload.setText(f"Re&load {_named(analysis.table.name) if analysis.table else 'the Table'}")
        for action, need in self._needs.items():
            action.setEnabled(bool(need(analysis)))
        for action, verb, name in ((self.undo, "Undo", history.undo_name), (self.redo, "Redo", history.redo_name)):
            action.setText(f"&{verb} {_named(name)}".strip())
            action.setToolTip(tip(f"{verb} {name}"))
            action.setEnabled(bool(name))

    def _file(self, menu: QMenu) -> None:
        workspace, add = self.workspace, partial(self._add, menu)
        files, tables = workspace.files, workspace.table_actions
        add("&Open…", files.browse, Keys.Open)
        add("Open with Import Op&tions…", files.browse_with_options)
        databases = menu.addMenu("&Database")
        self._add(databases, "&Open a Table or Query…", files.browse_database, "Ctrl+D")
        self._add(databases, "S&witch to a Table or Query…", tables.switch_to_database, need=_a_model)
        self._add(databases, "S&core a Table or Query…", workspace.apply.choose_database, need=_a_model)
        menu.addMenu(changing_menu(menu, self._list_recent, "Open &Recent"))
        samples = menu.addMenu("Open Sa&mple")
        for sample in SAMPLES:
            self._add(samples, sample.name, partial(files.open, sample.path))
        menu.addSeparator()
        self.reload = add("", tables.reload, "F5", lambda analysis: analysis.table)
        add("S&witch to Another Table…", tables.switch, need=_a_model)
        add("S&core a File…", workspace.apply.choose_file, "Ctrl+Shift+O", _a_model)
        menu.addSeparator()
        self.save = add("&Save Project", files.save, Keys.Save, _anything)
        add("Save Project &As…", partial(files.save, anew=True), "Ctrl+Shift+S", _anything)
        add("&Export…", workspace.show_export, "Ctrl+P", _a_model)
        menu.addSeparator()
        add("&Quit", self.window.close, "Ctrl+Q")

    def _list_recent(self, menu: QMenu) -> None:
        for path in recent_files():
            self._add(menu, unmnemonic(path.name), partial(self.workspace.files.open, path))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    def _edit(self, menu: QMenu) -> None:
        session, add = self.session, partial(self._add, menu)
        self.undo, self.redo = add("Undo", session.undo, Keys.Undo), add("Redo", session.redo)
        self.redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        menu.addSeparator()
        add("&Copy the Tree's Picture", self.workspace.copy_tree, "Ctrl+Shift+C", _a_model)
        add("&Paste a Table", self.workspace.files.paste, Keys.Paste)
        add("&Find", self._find, Keys.Find, _anything)

    def _find(self) -> None:
        workspace = self.workspace
        if workspace.page is PageName.TREE and self.session.analysis.fit:
            workspace.tree.start_search()
        else:
            workspace.go_to(PageName.DATA)
            workspace.data.search.setFocus()

    def _tree(self, menu: QMenu) -> None:
        session, add = self.session, partial(self._add, menu)
        retrain = partial(session.change_options, "Retrain", lambda options: options)
        add("Re&train", retrain, "Ctrl+R", lambda analysis: analysis.rows.training)
        start_over = partial(session.do, Step("Start over", started_over, "Training", rebuilds=True))
        add("&Start Over, Without Your Edits", start_over, need=lambda it: it.rows.training and has_hand_work(it))
        add("&Build by Hand, from All Rows", self._build_by_hand, need=_a_tree_with_rows)
        menu.addSeparator()
        rounding = Step("Round the thresholds", edits.with_round_thresholds, account=rounding_cost)
        add("R&ound the Thresholds", partial(session.do, rounding), need=_a_tree_with_rows)
        add("Refit on &All Rows", partial(session.do, refit_step()), need=lambda analysis: analysis.can_be_refitted)
        add("&Keep This Tree…", partial(kept_trees.keep, self.window, session), "Ctrl+K", _a_model)

    def _build_by_hand(self) -> None:
        self.session.do(Step("Build by hand", lambda analysis, _: edits.root_alone(analysis), rebuilds=True))
        self.session.select(Selection(branches=()))
        self.workspace.go_to(PageName.TREE)

    def _view(self, menu: QMenu) -> None:
        workspace, tree, add = self.workspace, self.workspace.tree, partial(self._add, menu)
        add("Zoom &In", partial(tree.view.zoom, 1.25), need=_a_model).setShortcuts(
            [QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")]
        )
        add("Zoom &Out", partial(tree.view.zoom, 0.8), "Ctrl+-", _a_model)
        add("&Fit the Tree", tree.view.fit, "Ctrl+0", _a_model)
        add("T&urn the Tree", tree.turn_tree, "Ctrl+U", _a_model)
        add("Regions Beside the &Tree", partial(tree.beside.toggle, tree.regions), "F8", _a_model)
        add("Hide or Show the Side &Panel", workspace.toggle_side_panel, "F11", _anything)
        menu.addSeparator()
        self._offer(menu.addMenu("&Look"), "look", {look: look for look in style.LOOKS}, style.chosen_look())
        sizes = {f"{size}%": size for size in style.TEXT_SIZES}
        self._offer(menu.addMenu("Text &Size"), "text size", sizes, style.text_size())
        QApplication.styleHints().colorSchemeChanged.connect(self._restyle)

    def _offer(self, menu: QMenu, setting: str, values: Mapping[str, object], chosen: object) -> None:
        def choose(value: object) -> None:
            QSettings().setValue(setting, value)
            self._restyle()

        group = QActionGroup(self)
        for text, value in values.items():
            group.addAction(add_tick(menu, text, partial(choose, value), value == chosen))

    def _restyle(self) -> None:
        old_size = style.text_size()
        if isinstance(application := QApplication.instance(), QApplication):
            style.apply(application)
        for control in self.window.findChildren(QAbstractButton):
            control.setIconSize(control.iconSize() * (style.text_size() / old_size))
        self.session.asked.emit()
        self.session.changed.emit()

    def _show_about(self) -> None:
        prompts.show_page(self.window, f"About treegui {__version__}", resource("about.txt").read_text("utf-8"))


def _named(name: str) -> str:
    return unmnemonic(shortened(name, _LONGEST_NAME))

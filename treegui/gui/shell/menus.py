"""The menu bar, with its shortcuts."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QObject, QSettings
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu

from treegui import __version__
from treegui.analysis.editing import edits
from treegui.analysis.editing.hand_work import has_hand_work
from treegui.analysis.session import Selection, Step
from treegui.analysis.switching import other_side
from treegui.analysis.training import started_over
from treegui.base.files import resource
from treegui.gui import style
from treegui.gui.dialogs import prompts
from treegui.gui.shell import kept_trees
from treegui.gui.shell.table_actions import refit_step, train_here_step, turn_over_step
from treegui.gui.shell.welcome import SAMPLES, recent_files, sample
from treegui.gui.shell.workspace import Workspace
from treegui.gui.tabs.regions import Placing
from treegui.gui.widgets.basic import unmnemonic
from treegui.output.registry import EXPORTS, Export
from treegui.present.summaries import rounding_cost

Keys = QKeySequence.StandardKey


class Needs(Enum):
    """What must be open for an entry to be offered."""

    ANYTHING = auto()
    TABLE = auto()
    MODEL = auto()
    TREE = auto()
    ROWS = auto()  # A model, and a table that it is bound to.
    TRAINING_ROWS = auto()  # On show or not.
    OTHER_ROWS = auto()
    TWO_TABLES = auto()
    TREE_WITH_ROWS = auto()
    ROWS_TO_REFIT_ON = auto()
    HAND_WORK = auto()


class Menus(QObject):
    def __init__(self, window: QMainWindow, workspace: Workspace) -> None:
        super().__init__(window)
        self.window, self.workspace, self.session = window, workspace, workspace.session
        self._needs: dict[QAction, Needs] = {}
        bar = window.menuBar()
        bar.clear()
        self._file(bar.addMenu("&File"))
        self._edit(bar.addMenu("&Edit"))
        bar.addMenu(workspace.node_actions.menu)
        self._view(bar.addMenu("&View"))
        self._export(bar.addMenu("E&xport"))
        helping = bar.addMenu("&Help")
        self._add(helping, "&Quick Guide", lambda: self._read("Quick guide", "guide.txt"), Keys.HelpContents)
        self._add(helping, "&About treegui", lambda: self._read(f"About treegui {__version__}", "about.txt"))
        self.session.changed.connect(self._refresh)
        self._refresh()

    def _add(
        self, menu: QMenu, text: str, act: Callable[[], object], keys: str | Keys = "", needs: Needs | None = None
    ) -> QAction:
        action = menu.addAction(text)
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(lambda: act())
        if needs:
            self._needs[action] = needs
        return action

    def _refresh(self) -> None:
        analysis, history, rows = self.session.analysis, self.session.history, self.session.analysis.rows
        is_open = {
            Needs.ANYTHING: analysis.table or analysis.fit,
            Needs.TABLE: analysis.table,
            Needs.MODEL: analysis.fit,
            Needs.TREE: analysis.is_readable,
            Needs.ROWS: rows.have_outcome,
            Needs.TRAINING_ROWS: rows.training,
            Needs.TWO_TABLES: other_side(analysis),
            Needs.OTHER_ROWS: rows.are_other and rows.have_outcome,
            Needs.TREE_WITH_ROWS: analysis.has_tree and rows.are_own,
            Needs.ROWS_TO_REFIT_ON: analysis.can_be_refitted,
            Needs.HAND_WORK: rows.training and has_hand_work(analysis),
        }
        self.reload.setText(f"Re&load {unmnemonic(analysis.table.name[:50]) if analysis.table else 'the Table'}")
        waiting = analysis.other_table
        self.turn_over.setText(f"S&how {unmnemonic(waiting.name[:50]) if waiting else 'the Training Rows'}")
        for action, needs in self._needs.items():
            action.setEnabled(bool(is_open[needs]))
        for action, verb, name in ((self.undo, "&Undo", history.undo_name), (self.redo, "&Redo", history.redo_name)):
            action.setText(f"{verb} {unmnemonic(name[:50])}".strip())
            action.setEnabled(bool(name))

    def _file(self, menu: QMenu) -> None:
        files, tables, add = self.workspace.files, self.workspace.table_actions, partial(self._add, menu)
        add("&Open…", files.browse, Keys.Open)
        add("Open with Import Op&tions…", files.browse_with_options)
        recent = menu.addMenu("Open &Recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        samples = menu.addMenu("Open Sa&mple")
        for name, about in SAMPLES.items():
            self._add(samples, about, partial(files.open, sample(name)))
        menu.addSeparator()
        add("&Import Options…", tables.import_options, "Ctrl+I", Needs.TABLE)
        self.reload = add("", tables.reload, "F5", Needs.TABLE)
        add("S&witch to Another Table…", tables.switch, needs=Needs.MODEL)
        self.turn_over = add("", partial(self.session.do, turn_over_step()), needs=Needs.TWO_TABLES)
        add("Trai&n on These Rows", partial(self.session.do, train_here_step()), needs=Needs.OTHER_ROWS)
        menu.addSeparator()
        add("&Save Project", files.save, Keys.Save, Needs.ANYTHING)
        add("Save Project &As…", partial(files.save, anew=True), "Ctrl+Shift+S", Needs.ANYTHING)
        add("S&core a File…", self.workspace.exports.score, "Ctrl+Shift+O", Needs.MODEL)
        menu.addSeparator()
        add("&Quit", self.window.close, "Ctrl+Q")

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in recent_files():
            self._add(menu, unmnemonic(path.name), partial(self.workspace.files.open, path))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    def _edit(self, menu: QMenu) -> None:
        session, workspace, add = self.session, self.workspace, partial(self._add, menu)
        self.undo, self.redo = add("", session.undo, Keys.Undo), add("", session.redo)
        self.redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        menu.addSeparator()
        add("&Paste a Table", workspace.files.paste, Keys.Paste)
        add("F&ilter Rows…", workspace.sidebar.ask_for_filter, needs=Needs.TABLE)
        menu.addMenu(workspace.sidebar.making.adding)
        add("&Find in Tree", workspace.tree.search.setFocus, Keys.Find, Needs.MODEL)
        menu.addSeparator()
        add("&Keep This Tree…", partial(kept_trees.keep, self.window, session), "Ctrl+K", Needs.MODEL)
        kept = menu.addMenu("K&ept Trees")
        kept.aboutToShow.connect(partial(self._list_kept, kept))
        menu.addSeparator()
        add(
            "Re&train",
            partial(session.change_options, "Retrain", lambda options: options),
            "Ctrl+R",
            Needs.TRAINING_ROWS,
        )
        start_over = Step("Start over", started_over, "Training", rebuilds=True)
        add("&Start Over, Without Your Edits", partial(session.do, start_over), needs=Needs.HAND_WORK)
        from_root = Step("Start from the root alone", lambda analysis, _: edits.root_alone(analysis), rebuilds=True)
        add(
            "Start from the Root Alone, to &Build by Hand",
            partial(self._build_by_hand, from_root),
            needs=Needs.TREE_WITH_ROWS,
        )
        rounding = Step("Round the thresholds", edits.with_round_thresholds, account=rounding_cost)
        add("R&ound the Thresholds", partial(session.do, rounding), needs=Needs.TREE_WITH_ROWS)
        add("Refit on &All Rows", partial(session.do, refit_step()), needs=Needs.ROWS_TO_REFIT_ON)
        add("&Cancel the Job", workspace.files.cancel, "Esc")

    def _build_by_hand(self, from_root: Step) -> None:
        self.workspace.session.do(from_root)
        self.workspace.session.select(Selection(branches=()))

    def _list_kept(self, menu: QMenu) -> None:
        kept_trees.offer_kept(menu, self.session)
        menu.addSeparator()
        self._add(menu, "&Compare Them", self.workspace.show_comparison)

    def _view(self, menu: QMenu) -> None:
        workspace, tree, add = self.workspace, self.workspace.tree, partial(self._add, menu)
        add("Zoom &In", partial(tree.view.zoom, 1.25), needs=Needs.MODEL).setShortcuts(
            [QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")]
        )
        add("Zoom &Out", partial(tree.view.zoom, 0.8), "Ctrl+-", Needs.MODEL)
        add("&Fit the Tree", tree.view.fit, "Ctrl+0", Needs.MODEL)
        add("T&urn the Tree", tree.turn_tree, "Ctrl+U", Needs.MODEL)
        add(
            "Focus on the Selected &Branch",
            lambda: tree.focus_on(self.session.selection.branches or ()),
            "Ctrl+B",
            Needs.TREE,
        )
        add("Show the Wh&ole Tree", lambda: tree.focus_on(()), "Ctrl+Shift+B", Needs.TREE)
        add("Tree &Alone", workspace.toggle_tree_alone, "F11", Needs.ANYTHING)
        add("Regions Beside the &Tree", partial(workspace.toggle_regions, Placing.BESIDE), "F8", Needs.MODEL)
        add("&Regions Alone", partial(workspace.toggle_regions, Placing.ALONE), "F9", Needs.MODEL)
        menu.addSeparator()
        for place in range(workspace.tabs.count()):
            add(workspace.tabs.tabText(place), partial(workspace.show_tab, place), f"Ctrl+{place + 1}", Needs.ANYTHING)
        menu.addSeparator()
        looks, group = menu.addMenu("&Look"), QActionGroup(self)
        for look in style.LOOKS:
            action = group.addAction(self._add(looks, look, partial(self._choose_look, look)))
            action.setCheckable(True)
            action.setChecked(look == style.chosen_look())
        QApplication.styleHints().colorSchemeChanged.connect(self._restyle)

    def _choose_look(self, look: str) -> None:
        QSettings().setValue("look", look)
        self._restyle()

    def _restyle(self) -> None:
        if isinstance(application := QApplication.instance(), QApplication):
            style.apply(application)
        self.session.changed.emit()

    def _export(self, menu: QMenu) -> None:
        exports, tree, add = self.workspace.exports, self.workspace.tree, partial(self._add, menu)
        add("&Picture of the Tree…", self.workspace.save_tree, "Ctrl+P", Needs.MODEL)
        add("&Copy the Tree's Picture", self.workspace.copy_tree, "Ctrl+Shift+C", Needs.MODEL)
        add("Change the &Title…", tree.retitle, needs=Needs.MODEL)
        add("Picture of the P&lot on Show…", self.workspace.save_visible_chart, needs=Needs.ROWS)
        menu.addSeparator()

        def save(export: Export) -> None:
            exports.save(export, tree.export_options())

        for export in EXPORTS:
            if not export.is_picture:
                add(
                    f"{export.label}…",
                    partial(save, export),
                    needs=Needs.TREE if export.needs_readable_model else Needs.MODEL,
                )
        menu.addSeparator()
        add("&Score a File…", exports.score, needs=Needs.MODEL)

    def _read(self, title: str, name: str) -> None:
        prompts.show_page(self.window, title, resource(name).read_text(encoding="utf-8"))

"""What can be done to the picked group, offered alike in the menu bar, on a right click and beside the tree."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from treegui.analysis.editing import edits
from treegui.analysis.session import Branches, Session
from treegui.gui.dialogs import prompts
from treegui.gui.node.decision_menu import offer_decisions
from treegui.gui.shell.exports import Exports
from treegui.gui.widgets.basic import changing_menu, having
from treegui.model.tree import Mark


class NodeActions(QObject):
    def __init__(self, parent: QWidget, session: Session, exports: Exports) -> None:
        super().__init__(parent)
        self.session, self.widget, self.menu = session, parent, QMenu("&Group", parent)

        def edit(name: str, work: edits.NodeEdit) -> Callable[[Branches], None]:
            return partial(session.edit, name, work=work)

        self.fold = self._add("Prune Here", "Ctrl+E", self.toggle)
        self.split = self._add("Split This Group", "Ctrl+T", edit("Split a group", edits.with_best_split))
        self._add("Grow One Level", "Ctrl+Shift+T", edit("Grow one level", edits.grown_one_level))
        self.merge = self._add("Merge with the Next Branch", "Ctrl+M", edit("Merge", edits.merged_with_next))
        self._add("Regrow Below", "Ctrl+G", edit("Regrow", edits.regrown))
        self.lock = self._add("Lock Split", "Ctrl+L", self._lock)
        self.name = self._add("Name…", "F2", self._name)
        self.decisions = changing_menu(self.menu, self._offer_decisions, "Set the Decision")
        self.menu.addMenu(self.decisions)
        self.menu.addSeparator()
        self.copy_rows = self._add("Copy Its Rows", "", lambda _: exports.copy_rows(exports.node_rows))
        self.save_rows = self._add("Save Its Rows…", "", lambda _: exports.save_rows(exports.node_rows))
        session.changed.connect(self._refresh)
        session.selected.connect(self._refresh)
        self._refresh()

    def _add(self, text: str, keys: str, act: Callable[[Branches], object]) -> QAction:
        def on_selection() -> None:
            if picked := self.session.picked:
                act(picked.branches)

        return having(self.menu.addAction(text, on_selection), shortcut=QKeySequence(keys))

    def _refresh(self) -> None:
        analysis, picked = self.session.analysis, self.session.picked
        for action in self.menu.actions():
            offered = [self.name, self.copy_rows, self.save_rows] if analysis.rows.exist else [self.name]
            action.setEnabled(picked is not None and (analysis.rows.have_outcome or action in offered))
        if picked:
            tree, node = analysis.model.tree, picked.node
            folded = bool(analysis.folded[node])
            self.fold.setText("Expand" if folded else "Prune Here")
            self.fold.setEnabled(folded or not tree.is_leaf[node])
            self.split.setEnabled(self.split.isEnabled() and bool(tree.is_leaf[node]))
            siblings = tree.children(int(tree.parent[node]))
            is_branch = node in siblings[:-1] and node > 0
            self.merge.setEnabled(self.merge.isEnabled() and len(siblings) > 2 and is_branch)
            self.lock.setText("Unlock Split" if tree.marked(Mark.LOCKED)[node] else "Lock Split")
            self.lock.setEnabled(not tree.is_leaf[node])
            self.decisions.menuAction().setEnabled(self.session.node is not None and analysis.model.target.can_decide)

    def _offer_decisions(self, menu: QMenu) -> None:
        if (node := self.session.node) is not None:
            offer_decisions(menu, self.session, [self.session.analysis.model.tree.branches_to(node)])

    def toggle(self, branches: Branches) -> None:
        if picked := edits.Picked.of(self.session.analysis, branches):
            name = "Expand" if picked.analysis.folded[picked.node] else "Prune"
            self.session.edit(name, branches, lambda analysis, node, _: edits.toggled(analysis, node))

    def _lock(self, branches: Branches) -> None:
        tree = self.session.analysis.model.tree
        lock = not tree.marked(Mark.LOCKED)[tree.follow(branches)]
        name = "Lock a split" if lock else "Unlock a split"
        self.session.edit(name, branches, lambda analysis, node, _: edits.locked(analysis, node, lock))

    def _name(self, branches: Branches) -> None:
        tree = self.session.analysis.model.tree
        old = tree.names.get(tree.follow(branches), "")
        if (name := prompts.line_of_text(self.widget, "Name", "A name for this group of rows:", old)) is not None:
            self.session.edit("Name a group", branches, lambda analysis, node, _: edits.named(analysis, node, name))

"""The gains table: each leaf with its figures and its rule, best first."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.column_totals import ColumnTotal, summable_columns
from treegui.analysis.session import Selection, Session
from treegui.base.arrays import Integers
from treegui.gui.dialogs.payoffs import payoffs_button
from treegui.gui.node.decision_menu import offer_decisions
from treegui.gui.shell.exports import Exports, Rows
from treegui.gui.tabs.budget_box import BudgetBox
from treegui.gui.widgets.basic import STRETCH, Choice, button, column, label, pop_up, row, tip, unmnemonic
from treegui.gui.widgets.panel import NO_TABLE, Panel, lacking
from treegui.gui.widgets.tables import Content, Table
from treegui.present.gains_table import RULE, GainsTable, View, gains_table, rows_of, selection_account, views_of

_NARROWEST_RULE = 220
_HOW_TO_READ = "Highest first, as the model ranks them. Rates have 95% intervals. Select several to total them."


@dataclass(frozen=True)
class _Listed:
    analysis: Analysis
    gains: GainsTable
    order: Integers  # The place of the segment on each line.


class RulesTab(Panel):
    def __init__(self, session: Session, exports: Exports) -> None:
        super().__init__(session)
        self.exports = exports
        self.listed: _Listed | None = None
        self._chosen: tuple[object, View] | None = None  # The user's choice, and the table that it was made for.
        self.table, self.about = Table("Rules", sortable=True, many=True), label(role="muted")
        self.rows = Choice("Rows to count", self._choose_rows)
        self.rows.setMinimumWidth(130)
        self.rows.setToolTip(tip("The order is the same for both, so the held-out running shares are a fair test."))
        self.payoffs, self.budget = payoffs_button(session), BudgetBox(session)
        self.add = button("Add column", self._offer_totals, "Show a column's total or average for each node")
        self.save = button(
            "Save rows…", self._save_rows, "Save the rows of the selected leaves, all that meet the filter"
        )
        copy = button("Copy", lambda: exports.copy_rows(self._all_lines), "Copy this table, for a spreadsheet")
        tools = row(self.rows, self.payoffs, self.budget, STRETCH, self.add, self.save, copy)
        self.set_content(
            column(column(tools, self.about, margin=4, spacing=3), self.table, grows=self.table, spacing=0)
        )

        self.table.picked.connect(self._pick)
        self.table.sort_asked.connect(self.invalidate)
        self.table.copy_asked.connect(lambda: exports.copy_rows(self._selected_lines))
        self.table.selectionModel().selectionChanged.connect(lambda: self._total_selection())
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._show_menu)
        session.selected.connect(self._fill)
        session.opened.connect(self._start_afresh)

    def _start_afresh(self) -> None:
        self._chosen, self.listed = None, None
        self.table.forget_sorting()

    def _choose_rows(self, view: View) -> None:
        self._chosen = (self.session.analysis.table, view)
        self.invalidate()

    def refresh(self) -> None:
        analysis = self.session.analysis
        if self.explain(lacking(analysis, rows=False)):
            return
        if not (offered := views_of(analysis)):
            self.explain(NO_TABLE)
            return
        view = next((view for view in offered if self._chosen == (analysis.table, view)), offered[0])
        names = {
            View.CHANGE: "Before and now",
            View.TRAINING: "Training rows",
            View.HELD_OUT: "This table" if analysis.rows.are_other else "Held-out rows",
        }
        self.rows.offer([(names[own], own) for own in offered], view)
        sorted_by = self.table.sorted_by

        def work(_: object) -> _Listed:
            gains = gains_table(analysis, view)
            order: Integers = np.arange(len(gains.segmented.segments))
            if sorted_by and sorted_by[0] < len(gains.columns):
                order = gains.order(*sorted_by)
            return _Listed(analysis, gains, order)

        self.present(work, self._draw)

    def _draw(self, listed: _Listed) -> None:
        before, self.listed = self.listed, listed
        self.add.setVisible(listed.analysis.rows.exist)
        self._fill(keep_place=before is not None and _has_same_lines(before, listed))

    def _fill(self, keep_place: bool = False) -> None:
        """The leaves under the selected node are lit."""
        if self.listed is None:
            return
        gains, order, selection = self.listed.gains, self.listed.order, self.session.selection
        lit, nodes = np.zeros(len(order), bool), gains.segmented.segments.nodes
        if nodes is not None and selection.branches:
            tree = self.listed.analysis.model.tree
            lit = tree.under(tree.follow(selection.branches))[nodes[order]]
        content = Content(
            headings=gains.headings,
            n_rows=len(order),
            text=lambda line, place: gains.columns[place].text(order[line]),
            figures={place for place, own in enumerate(gains.columns) if own.is_figure},
            tint=lambda line, _: 0.5 if lit[line] else 0,
        )
        is_own_pick = selection.sender is self and len(order) == self.table.content.n_rows
        keep_place = (keep_place or is_own_pick) and gains.headings == list(self.table.content.headings)
        self.table.wrapped = gains.headings.index(RULE)
        self.table.fill(content, keep_place)
        self._fit_columns()
        self._total_selection()
        if lit.any() and not keep_place:
            self.table.scrollTo(self.table.source.index(int(lit.argmax()), 0))

    def _fit_columns(self) -> None:
        if (rule := self.table.wrapped) is not None:
            self.table.fit_columns()
            self.table.give_spare_width(rule, _NARROWEST_RULE)

    def resizeEvent(self, _: object) -> None:
        self._fit_columns()

    # The selected lines

    def _selected(self) -> Integers:
        """The places of their segments, in the order shown."""
        assert self.listed is not None
        is_selected = np.zeros(len(self.listed.order), bool)
        for span in self.table.selected_spans():
            is_selected[span] = True
        return self.listed.order[is_selected]

    def _pick(self, line: int, _: int) -> None:
        if self.listed and (nodes := self.listed.gains.segmented.segments.nodes) is not None:
            branches = self.listed.analysis.model.tree.branches_to(nodes[self.listed.order[line]])
            self.session.select(Selection(branches, sender=self))

    def _total_selection(self) -> None:
        if self.listed is None:
            return
        places = self._selected()
        self.save.setEnabled(len(places) > 0 and self.listed.analysis.rows.exist)
        if len(places) > 1:
            self.about.setText(selection_account(self.listed.gains.segmented, places))
        else:
            self.about.setText(self.listed.gains.account or _HOW_TO_READ)

    def _all_lines(self) -> Rows:
        assert self.listed is not None
        return partial(self.listed.gains.frame, self.listed.order)

    def _selected_lines(self) -> Rows:
        assert self.listed is not None
        places = self._selected()
        return partial(self.listed.gains.frame, places if len(places) else self.listed.order)

    def _selected_rows(self) -> Rows:
        assert self.listed is not None
        return partial(rows_of, self.listed.analysis, self.listed.gains.segmented, self._selected())

    def _save_rows(self) -> None:
        rows = self._selected_rows()
        self.exports.save_rows(lambda: rows)

    def _show_menu(self, at: QPoint) -> None:
        if self.listed is None or not len(places := self._selected()):
            return
        menu, analysis, nodes = QMenu(self), self.listed.analysis, self.listed.gains.segmented.segments.nodes
        if nodes is not None and analysis.model.target.classes:
            leaves = [analysis.model.tree.branches_to(leaf) for leaf in nodes[places]]
            offer_decisions(menu.addMenu("Set the Decision"), self.session, leaves)
        if analysis.rows.exist:
            menu.addAction("Copy Their Rows", partial(self.exports.copy_rows, self._selected_rows))
            menu.addAction("Save Their Rows…", self._save_rows)
        pop_up(menu, self.table.viewport().mapToGlobal(at))

    # Totals

    def totals_menu(self) -> QMenu:
        menu, analysis = QMenu(self), self.session.analysis
        for title, is_average in (("Total of", False), ("Average of", True)):
            part = menu.addMenu(title)
            part.setStyleSheet("menu-scrollable: 1")
            for name in summable_columns(analysis.prepared):
                total = ColumnTotal(name, is_average)
                action = part.addAction(unmnemonic(name), partial(self._toggle_total, total))
                action.setCheckable(True)
                action.setChecked(total in analysis.totals)
            part.setEnabled(not part.isEmpty())
        for total in analysis.totals:
            menu.addAction(unmnemonic(f"Remove “{total.heading}”"), partial(self._toggle_total, total))
        return menu

    def _offer_totals(self) -> None:
        pop_up(self.totals_menu(), self.add.mapToGlobal(self.add.rect().bottomLeft()))

    def _toggle_total(self, total: ColumnTotal) -> None:
        is_added = total not in self.session.analysis.totals

        def work(analysis: Analysis, _: object) -> Analysis:
            others = tuple(other for other in analysis.totals if other != total)
            return replace(analysis, totals=(*others, total) if is_added else others)

        self.session.change(f"{'Add' if is_added else 'Remove'} “{total.heading}”", work)


def _has_same_lines(before: _Listed, after: _Listed) -> bool:
    old, new = (listed.gains.segmented.segments.rules for listed in (before, after))
    return old == new and np.array_equal(before.order, after.order)

"""The columns, each with a tick, its kind, its blanks and a small histogram."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QStyledItemDelegate, QStyleOptionViewItem

from treegui.analysis.columns.changes import label_of
from treegui.analysis.columns.column_choice import ColumnChoice, Survey, survey
from treegui.analysis.columns.usefulness import column_usefulness
from treegui.analysis.session import Session
from treegui.analysis.training import conflict
from treegui.base.words import count, fold, one_line
from treegui.gui import style
from treegui.gui.shell.column_actions import ColumnActions
from treegui.gui.widgets.basic import pop_up, tip
from treegui.gui.widgets.tables import Index
from treegui.learn.options import Options
from treegui.learn.prepare.columns import Column, columns_of
from treegui.learn.prepare.inputs import LeftOut, tied_to_targets
from treegui.output.pictures.fonts import font
from treegui.output.pictures.shading import mixed
from treegui.table.blanked import codes_text
from treegui.table.choices import KINDS, Kind
from treegui.table.read import Table
from treegui.table.summary import ColumnSummary

_BARS_WIDTH, _TEXT_FROM = 44, 26
_FEW_COLUMNS = 12
_PAUSE = 900  # Milliseconds after the last tick in a long list, before the tree regrows.
_FIXED = (LeftOut.TARGET, LeftOut.WEIGHTS, LeftOut.FROM_TARGET)
_ARROWS = {1: "↑", -1: "↓"}


class ColumnList(QListWidget):
    listed = Signal()

    def __init__(self, session: Session, read_as: Callable[[str, Kind | bool], None], making: ColumnActions) -> None:
        super().__init__()
        self.session, self.read_as, self.making = session, read_as, making
        self.survey = self._in_file_order = Survey()
        self._sought, self._is_sorted = "", False
        self._sorted_for: tuple[object, ...] = ()
        self._usefulness: dict[str, float] = {}
        self._formulas: set[str] = set()
        self._ticks: dict[str, bool] = {}  # Those that the session has yet to hear of.
        self.pause = QTimer(self, singleShot=True, interval=_PAUSE)
        self.pause.timeout.connect(self._send_ticks)
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.remarks: list[str] = []
        self._table: Table | None = None
        self._marked_for: tuple[object, ...] = ()
        self.setAccessibleName("Columns that the tree may use")
        self.setItemDelegate(_Row(self))
        self.setUniformItemSizes(True)
        self.setMinimumHeight(110)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._show_menu)
        self.itemChanged.connect(self._ticked)
        session.asked.connect(self.refresh)

    @property
    def is_long(self) -> bool:
        return len(self.survey.summaries) > _FEW_COLUMNS

    def refresh(self) -> None:
        analysis = self.session.analysis
        table = analysis.prepared if analysis.table else None
        if table is not self._table:
            self._table, self.survey, self._ticks = table, Survey(), {}
            self.session.jobs.drop(self)
            self.clear()
            if table:
                self.session.jobs.run(self, partial(survey, table), self._list)
            else:
                self.listed.emit()
        elif self._marked_for != self._state():
            self._mark()
        self._measure_usefulness()

    def _list(self, found: Survey) -> None:
        self._in_file_order = found
        if self._usefulness:
            ranked = sorted(found.summaries, key=lambda summary: -self._usefulness.get(summary.name, 0))
            targets_first = sorted(ranked, key=lambda summary: summary.name not in self.session.targets)
            found = replace(found, summaries=targets_first)
        self.clear()
        self.survey, self.remarks = found, [""] * len(found.summaries)
        self.addItems(self.remarks)
        self._mark()
        self.listed.emit()
        self.show_only(self._sought)
        self._point_at_new_column()

    def _point_at_new_column(self) -> None:
        formulas, before = set(self.session.analysis.options.derive or ()), self._formulas
        self._formulas = formulas
        for place, summary in enumerate(self.survey.summaries):
            if formulas - before == {summary.name}:
                self.scrollToItem(self.item(place))

    # Finding and sorting

    def show_only(self, sought: str) -> None:
        self._sought = sought
        for place, summary in enumerate(self.survey.summaries):
            self.setRowHidden(place, fold(sought) not in fold(f"{summary.name} {self.title_of(summary.name)}"))

    def title_of(self, name: str) -> str:
        return label_of(self.session.options, name)

    def sort_by_usefulness(self, is_wanted: bool) -> None:
        self._is_sorted, self._sorted_for = is_wanted, ()
        self.session.jobs.drop(self.viewport())
        if not is_wanted:
            self._sort({})
        elif not self.session.analysis.rows.have_outcome:
            self.session.say("The columns will be sorted once there is one to predict.")
        self._measure_usefulness()

    def _measure_usefulness(self) -> None:
        """Not again for every tick, which would move the columns from under the pointer."""
        analysis = self.session.analysis
        question = (self._table, analysis.targets, analysis.options.where)
        if self._is_sorted and analysis.rows.have_outcome and question != self._sorted_for:
            self._sorted_for = question
            self.session.jobs.run(self.viewport(), partial(column_usefulness, analysis), self._sort, "Sorting")

    def _sort(self, usefulness: dict[str, float]) -> None:
        self._usefulness = usefulness
        if self.survey.summaries:
            self._list(self._in_file_order)

    # Ticks

    def _choice(self) -> ColumnChoice:
        analysis, unfit = self.session.analysis, dict(self.survey.unfit)
        if analysis.setup and analysis.targets == self.session.targets and analysis.options.columns is None:
            # Training has the last word, on all but the columns that it was told to ignore.
            ignored = {name: why for name, why in unfit.items() if name in analysis.options.ignore}
            unfit = ignored | {name: why for name, why in analysis.setup.left_out.items() if why.is_unasked}
        if self._table:
            unfit |= tied_to_targets(columns_of(self._table), self.session.targets)
        return ColumnChoice([summary.name for summary in self.survey.summaries], self.session.targets, unfit)

    def _state(self) -> tuple[object, ...]:
        return self.session.options, self.session.targets, self.session.analysis.setup

    def _mark(self) -> None:
        self._marked_for = self._state()
        if self._table is None:
            return
        self.blockSignals(True)
        choice, columns = self._choice(), columns_of(self._table)
        options = choice.with_ticks(self._ticks, self.session.options)
        for place, summary in enumerate(self.survey.summaries):
            name, item = summary.name, self.item(place)
            why, column = choice.why_unused(name, options), columns[name]
            self.remarks[place] = _remark(summary, column, why, (options.monotonic or {}).get(name))
            state = Qt.CheckState.Unchecked if why else Qt.CheckState.Checked
            item.setData(Qt.ItemDataRole.CheckStateRole, None if why in _FIXED else state)
            item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{self.title_of(name)}, {self.remarks[place]}")
            heading = f"{name} = {column.formula.recipe()}" if column.formula else name
            if self.title_of(name) != name:
                heading = f"{self.title_of(name)}\n{heading}"
            item.setToolTip(tip(f"{heading}\n{summary.kind_name}: {summary.extent}\nRight-click for more."))
        self.blockSignals(False)
        self.viewport().update()

    def _ticked(self, item: QListWidgetItem) -> None:
        """A tick within the selection goes for all of it."""
        is_ticked, places = item.checkState() == Qt.CheckState.Checked, {self.row(item)}
        others = {index.row() for index in self.selectedIndexes()} if item.isSelected() else set()
        self._tick([*places, *self._in_bulk(others - places, is_ticked)], is_ticked)

    def tick_listed(self, is_ticked: bool) -> None:
        self._tick(self._in_bulk(range(self.count()), is_ticked), is_ticked)

    def _in_bulk(self, places: Iterable[int], is_ticked: bool) -> list[int]:
        """An identifier, or a part of the target, comes back only by a tick of its own."""
        unfit = self._choice().unfit if is_ticked else {}
        listed = [place for place in sorted(places) if not self.isRowHidden(place)]
        tickable = [place for place in listed if self.item(place).data(Qt.ItemDataRole.CheckStateRole) is not None]
        return [place for place in tickable if self.survey.summaries[place].name not in unfit]

    def _tick(self, places: list[int], is_ticked: bool) -> None:
        self._ticks |= {self.survey.summaries[place].name: is_ticked for place in places}
        self._mark()
        if self.is_long:
            self.pause.start()
        else:
            self._send_ticks()

    def _send_ticks(self) -> None:
        """They wait while no column is ticked, as after None."""
        choice, options = self._choice(), self.session.options
        ticks = {name: now for name, now in self._ticks.items() if now == bool(choice.why_unused(name, options))}
        if ticks and self.session.targets and not choice.leaves_a_column(choice.with_ticks(ticks, options)):
            self.session.say("Tick at least one column. Until then, the tree stays as it is.")
            return
        self._ticks = {}
        if ticks:
            self.session.change_options(_step_name(ticks), partial(choice.with_ticks, ticks))

    # The menu

    def _show_menu(self, at: QPoint) -> None:
        if 0 <= (place := self.indexAt(at).row()) < len(self.survey.summaries):
            pop_up(self.menu_for(self.survey.summaries[place]), self.viewport().mapToGlobal(at))

    def menu_for(self, summary: ColumnSummary) -> QMenu:
        menu, session, name = QMenu(self), self.session, summary.name
        targets = list(session.targets)
        menu.setToolTipsVisible(True)
        menu.addAction("Predict This Column", lambda: session.predict([name])).setEnabled(targets != [name])
        if name in targets and len(targets) > 1:
            menu.addAction("Stop Predicting It", lambda: session.predict([other for other in targets if other != name]))
        elif targets and name not in targets:
            menu.addAction("Predict It Too", lambda: session.predict([*targets, name]))
        column = columns_of(session.analysis.prepared)[name]
        self.making.offer(menu, column)
        kinds = menu.addMenu("Read As")
        kinds.setEnabled(column.formula is None)
        for kind in KINDS:
            action = kinds.addAction(kind.capitalize(), partial(self.read_as, name, kind))
            action.setCheckable(True)
            action.setChecked(kind == summary.kind and not summary.ordered)
        if column.style.has_codes:
            is_kept = bool(column.style.kept_codes)
            action = menu.addAction(
                f"Keep {codes_text(column.style)} as Written", partial(self.read_as, name, not is_kept)
            )
            action.setCheckable(True)
            action.setChecked(is_kept)
            action.setToolTip(tip("A code for missing is read as a blank, unless you keep it."))
        menu.addSeparator()
        for text, way in (("Higher May Only Raise the Prediction", 1), ("Higher May Only Lower the Prediction", -1)):
            is_set = (session.options.monotonic or {}).get(name) == way
            action = menu.addAction(text, partial(self._direct, name, None if is_set else way))
            why = conflict(session.analysis, session.options, monotonic={name: way})
            action.setCheckable(True)
            action.setChecked(is_set)
            action.setEnabled(is_set or not why)
            action.setToolTip(tip(why))
        return menu

    def _direct(self, name: str, way: int | None) -> None:
        def directed(options: Options) -> Options:
            others = {other: own for other, own in (options.monotonic or {}).items() if other != name}
            return replace(options, monotonic=others if way is None else others | {name: way})

        self.session.change_options("Set a direction", directed)


def _step_name(ticks: Mapping[str, bool]) -> str:
    if len(ticks) > 1:
        return "Choose the columns"
    ((name, is_ticked),) = ticks.items()
    return f"Use {name}" if is_ticked else f"Leave out {name}"


def _remark(summary: ColumnSummary, column: Column, why_unused: LeftOut | None, direction: int | None) -> str:
    remark = summary.kind_name
    if column.formula:
        remark = f"= {column.formula.recipe()}"
    elif column.is_merged:
        remark += ", merged"
    if why_unused in _FIXED:
        remark = str(why_unused)
    elif why_unused and why_unused.is_unasked:
        remark = f"left out: {why_unused}"
    if direction:
        remark += f" {_ARROWS[direction]}"
    if column.style.codes:
        return f"{remark} · {count(summary.blanks, 'blank')} ({codes_text(column.style)})"
    return f"{remark} · {count(summary.blanks, 'blank')}" if summary.blanks else remark


class _Row(QStyledItemDelegate):
    def __init__(self, columns: ColumnList) -> None:
        super().__init__(columns)
        self.columns = columns

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 33)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        summary, theme, box = self.columns.survey.summaries[index.row()], style.theme(), QRect(option.rect)
        room = box.width() - _TEXT_FROM - _BARS_WIDTH - 10
        painter.save()
        is_target = summary.name in self.columns.session.targets
        lines = (
            (self.columns.title_of(summary.name), font(12, is_target), theme.ink, 14),
            (self.columns.remarks[index.row()], font(11), theme.muted, 28),
        )
        for text, face, colour, base in lines:
            painter.setFont(face)
            painter.setPen(QColor(colour))
            text = painter.fontMetrics().elidedText(one_line(text), Qt.TextElideMode.ElideMiddle, room)
            painter.drawText(box.x() + _TEXT_FROM, box.y() + base, text)
        width = _BARS_WIDTH / max(len(summary.bars), 4)
        for place, rows in enumerate(summary.bars):
            height = max(20 * rows / max(summary.bars), 1) if rows else 0
            bar = QRectF(box.right() - _BARS_WIDTH - 4 + place * width, box.bottom() - 6 - height, width - 0.7, height)
            painter.fillRect(bar, mixed(theme.muted, theme.ground, 0.55))
        painter.restore()

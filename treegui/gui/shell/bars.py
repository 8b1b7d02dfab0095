"""The bar along the top, and the rail of pages at the left."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QButtonGroup, QFrame, QSizePolicy, QToolButton, QWidget

from treegui.analysis.columns.changes import label_of
from treegui.analysis.editing import edits
from treegui.base.words import count, one_line, shortened, shortened_unalike
from treegui.gui.data.ticks import ColumnTicks
from treegui.gui.dialogs.comparing import ask_to_compare
from treegui.gui.shell.context import Context, PageName
from treegui.gui.style import GRID, px
from treegui.gui.widgets import icons
from treegui.gui.widgets.basic import STRETCH, button, column, having, icon_button, label, row, tip, unmnemonic
from treegui.gui.widgets.fields import Choice
from treegui.learn.options import SPECS

_BAR_HEIGHT, _RAIL_WIDTH, _PAGE_HEIGHT = 44, 68, 60
_WIDEST_NAME, _LONGEST_SIDE = 220, 14
_ROOM_FOR_ALL = 900  # In a narrower bar, names need the room of the count of columns.


class _NameChoice(Choice):
    """As wide as the name that it shows, within limits."""

    def sizeHint(self) -> QSize:
        width = self.fontMetrics().horizontalAdvance(self.currentText() or self.placeholderText()) + px(40)
        return QSize(min(width, _WIDEST_NAME), super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(px(80), px(_BAR_HEIGHT)))


class TopBar(QFrame):
    def __init__(self, context: Context, ticks: ColumnTicks) -> None:
        super().__init__()
        self.setProperty("role", "top")
        session = self.session = context.session
        self.ticks, self.file_name = ticks, ""
        self.file = button("", lambda: None, role="picker", icon="folder")
        self.file.setAccessibleName("File")
        self.target = _NameChoice("Column to predict", lambda name: session.predict([name]), "Choose a column…")
        self.target.setProperty("role", "strong")
        self.target.setToolTip(tip("What the tree should predict. To predict several, use a column's menu in Data."))
        self.outcome = _NameChoice("Outcome of interest", self._choose_outcome)
        self.is_ = label("is", "muted", wrap=False)
        self.outcome.setToolTip(tip(SPECS["outcome"].help))
        self.sources = button("", partial(context.go_to, PageName.DATA), "Choose the columns in Data", "aside")
        self.sides = button("", self._change_sides, "Choose what is compared, or stop comparing", "picker")
        self.export = button(
            "Export", partial(context.show_export, ""), "Slides, a report, pictures or code", "main", "export"
        )
        self.tools = row(spacing=2)
        asking = (label("Predict", "muted", wrap=False), self.target, self.is_, self.outcome, self.sides, self.sources)
        self.setLayout(parts := row(self.file, *asking, STRETCH, self.tools, self.export, margin=(12, 0, 12, 4)))
        parts.insertSpacing(1, GRID)
        self.setFixedHeight(px(_BAR_HEIGHT))
        for event in (session.asked, session.saved):
            event.connect(self._refresh)
        ticks.marked.connect(self._count_sources)

    def add_tool(self, action: QAction, icon: str) -> None:
        action.setIcon(icons.icon(icon, "muted"))
        action.setIconVisibleInMenu(False)
        tool = icon_button(icon, action.iconText(), lambda: None)
        tool.setDefaultAction(action)
        self.tools.addWidget(tool)
        QWidget.setTabOrder(self.export.previousInFocusChain() or self.file, tool)

    def _refresh(self) -> None:
        session, analysis = self.session, self.session.analysis
        table = analysis.table
        self.setFixedHeight(px(_BAR_HEIGHT))
        self.file_name = table.label if table else "A model, without a table"
        self.resizeEvent(None)
        self.target.setEnabled(analysis.can_train)
        self.export.setEnabled(analysis.fit is not None)
        names = dict.fromkeys([*(analysis.prepared.frame.columns.tolist() if table else ()), *session.targets])
        self.target.offer(
            [(label_of(session.options, name), name) for name in names], next(iter(session.targets), None)
        )
        target = analysis.model.target if analysis.fit and analysis.targets == session.targets else None
        self._show_sides(target.comparison if target else {})
        target = target and target.measured
        classes: list[tuple[str, int | None]] = (
            list(zip(target.class_names, range(target.width), strict=False)) if target else []
        )
        if len(classes) > 2 and not session.options.compare:
            classes.insert(0, ("any class", None))
        self.outcome.offer(classes, target.outcome if target and target.has_outcome else None)
        for part in (self.is_, self.outcome):
            part.setVisible(self.outcome.count() > 1)
        for choice in (self.target, self.outcome):
            choice.updateGeometry()

    def _show_sides(self, comparison: Mapping[str, str]) -> None:
        name = self.session.options.compare
        sides = shortened_unalike([comparison[side] for side in ("versus", "baseline") if comparison], _LONGEST_SIDE)
        self.sides.setText(unmnemonic(" against ".join(sides) or f"comparing {shortened(name or '', _LONGEST_SIDE)}"))
        self.sides.setVisible(name is not None)
        self.sides.setEnabled(self.session.analysis.can_train)

    def _change_sides(self) -> None:
        if name := self.session.options.compare:
            ask_to_compare(self, self.session, name)

    def _fit_file_name(self) -> None:
        room = min(_WIDEST_NAME, self.width() // 7)
        name = self.file.fontMetrics().elidedText(one_line(self.file_name), Qt.TextElideMode.ElideMiddle, room)
        self.file.setText(f" {unmnemonic(name)}")  # Qt leaves no gap after the icon of a button with a menu.
        self.file.setToolTip(tip(self.file_name))

    def _count_sources(self) -> None:
        n_more, sources = len(self.session.targets) - 1, count(self.ticks.n_used, "column")
        self.sources.setText(f"and {n_more} more, from {sources}" if n_more > 0 else f"from {sources}")
        has_room = self.width() >= px(_ROOM_FOR_ALL)
        self.sources.setVisible(has_room and bool(self.session.targets and self.ticks.states))

    def resizeEvent(self, _: object) -> None:
        self._fit_file_name()
        self._count_sources()

    def _choose_outcome(self, outcome: int | None) -> None:
        if outcome is not None and self.session.options.compare:  # The tree is about the outcome, so it grows again.
            name = self.session.analysis.model.target.measured.class_names[outcome]
            self.session.change_options("Choose the outcome", lambda options: options.changed(outcome=name, worth=None))
            return
        self.session.change("Choose the outcome", lambda analysis, _: edits.with_outcome(analysis, outcome))


class Rail(QFrame):
    def __init__(self, go_to: Callable[[PageName], None]) -> None:
        super().__init__()
        self.setProperty("role", "rail")
        self.setAccessibleName("Pages")
        self.buttons: dict[PageName, QToolButton] = {}
        group = QButtonGroup(self)
        for number, page in enumerate(PageName, 1):
            made = self.buttons[page] = icon_button(page.icon, page.label, partial(go_to, page))
            having(made, role="page", text=page.label, checkable=True)
            made.setShortcut(keys := QKeySequence(f"Ctrl+{number}"))
            made.setToolTip(tip(f"{page.purpose} ({keys.toString(QKeySequence.SequenceFormat.NativeText)})"))
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            made.setIconSize(icons.size(22))
            group.addButton(made)
        self.setLayout(parts := column(spacing=0))
        for made in self.buttons.values():
            parts.addWidget(made, stretch=1)
        parts.addStretch(0)
        self.fit_text()

    def fit_text(self) -> None:
        self.setFixedWidth(px(_RAIL_WIDTH))
        for made in self.buttons.values():
            made.setMaximumHeight(px(_PAGE_HEIGHT))

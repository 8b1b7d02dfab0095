"""The side panel of the Tree page: Settings, or the picked group or line."""

from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from treegui.analysis.session import Session
from treegui.gui.data.column_actions import ColumnActions
from treegui.gui.data.notes import TableNotes
from treegui.gui.data.ticks import ColumnTicks
from treegui.gui.settings.column_list import ColumnList, ColumnTools
from treegui.gui.settings.options_panel import OptionsPanel
from treegui.gui.shell.context import Context
from treegui.gui.style import GRID, SIDE_MARGIN
from treegui.gui.widgets import icons
from treegui.gui.widgets.basic import column, holding, label, scrolling, show_text
from treegui.gui.widgets.cards import Section, SegmentedButtons
from treegui.present.summaries import table_account


class Settings(QWidget):
    def __init__(self, context: Context, ticks: ColumnTicks, actions: ColumnActions) -> None:
        super().__init__()
        self.session, self.ticks = context.session, ticks
        self.options, self.account = OptionsPanel(self.session), label(role="note")
        self.notes, self.columns = TableNotes(self.session, context.tables), ColumnList(ticks, actions)
        self.column_tools = ColumnTools(self.columns)
        listed = column(self.column_tools, self.columns, grows=self.columns, margin=(0, 0, 0, GRID))
        self.column_section = Section("Columns", holding(listed), is_open=True)
        self.more = Section("More settings", self.options.rare)
        sections = column(self.more, self.column_section, grows=self.column_section, spacing=2)
        self.setLayout(column(self.notes, self.options, self.account, sections, grows=sections, margin=SIDE_MARGIN))
        sections.addStretch(0)
        self.column_section.toggled.connect(lambda is_open: sections.setStretch(1, int(is_open)))
        self.session.asked.connect(self._refresh)
        ticks.marked.connect(self._count_columns)

    def _refresh(self) -> None:
        analysis = self.session.analysis
        for part in (self.options, self.options.rare):
            part.setEnabled(analysis.can_train)
        show_text(self.account, table_account(analysis))

    def _count_columns(self) -> None:
        offered = sum(state.is_ticked is not None for state in self.ticks.states.values())
        self.column_section.header.setText(f"Columns: {self.ticks.n_used:,} of {offered:,}" if offered else "Columns")


class SidePanel(QFrame):
    """Its width never changes with what it shows, so picking a group does not move the tree."""

    def __init__(self, session: Session, settings: Settings, node: QWidget, line: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "side")
        self.session, self.settings, self._part_name = session, scrolling(settings), "Group"
        group = self.group = QStackedWidget()
        group.addWidget(node)
        group.addWidget(line)
        self.switch = SegmentedButtons("Side panel", [("Settings", self.settings), ("Group", group)], self.turn_to)
        self.switch.buttons[self.settings].setIcon(icons.icon("sliders", gap=True))
        self.switch.buttons[self.settings].setIconSize(icons.size(gap=True))
        self.stack = QStackedWidget()
        for page in (self.settings, group):
            self.stack.addWidget(page)
        top, clear_of_border = column(self.switch, margin=(2 * GRID, 12, 2 * GRID, 12)), (1, 0, 0, 0)
        self.setLayout(column(top, self.stack, grows=self.stack, spacing=0, margin=clear_of_border))
        session.selected.connect(lambda: self.turn_to(group if self._has_pick else self.settings))
        session.changed.connect(lambda: None if self._has_pick else self.turn_to(self.settings))
        for event in (session.selected, session.changed):
            event.connect(self._name_group)

    @property
    def _has_pick(self) -> bool:
        return bool(self.session.picked or self.session.selection.attribute)

    def turn_to(self, page: QWidget) -> None:
        self.switch.set_value(page)
        self.stack.setCurrentWidget(page)

    def use_editor(self, editor: QWidget, part_name: str) -> None:
        """That for the parts of the model that is drawn."""
        self.group.setCurrentWidget(editor)
        self._part_name = part_name
        self._name_group()

    def _name_group(self) -> None:
        name, node = self._part_name, self.session.node
        if node is not None and (tree := self.session.analysis.model.tree).is_leaf[node]:
            name = f"Group {tree.leaf_number[node]}"
        self.switch.buttons[self.group].setText(name)

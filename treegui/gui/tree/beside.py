"""What can stand beside the tree, and the buttons that put it there."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QSplitter, QStackedWidget, QWidget

from treegui.gui.style import GRID
from treegui.gui.widgets.basic import button, having, holding, label, row

_TREE_SHARE = 0.58  # Of the width, until the user drags the divider.
_NARROWEST = 200


class Beside(QSplitter):
    """The tree, and at its right one of some panels or none. The divider can be dragged until the tree is gone."""

    changed = Signal()

    def __init__(self, tree: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, handleWidth=1)
        self.panels, self.caption = QStackedWidget(), label("Beside it", "muted", wrap=False)
        self.buttons: dict[QWidget, QPushButton] = {}
        self.button_row = row(self.caption, spacing=GRID // 2, margin=(GRID, 0, 0, 0))
        self._holder = holding(row(self.panels, margin=(GRID + 4, GRID // 2, 2 * GRID, 0)))
        self._holder.setMinimumWidth(_NARROWEST)
        self.addWidget(tree)
        self.addWidget(self._holder)
        self.setCollapsible(1, False)
        self._holder.hide()

    def add(self, panel: QWidget, name: str, icon: str, about: str) -> None:
        self.panels.addWidget(panel)
        self.buttons[panel] = having(button(name, partial(self.toggle, panel), about, icon=icon), checkable=True)
        self.buttons[panel].setAccessibleName(name)
        self.button_row.addWidget(self.buttons[panel])

    @property
    def shown(self) -> QWidget | None:
        return None if self._holder.isHidden() else self.panels.currentWidget()

    def toggle(self, panel: QWidget) -> None:
        self.show_panel(None if panel is self.shown else panel)

    def show_panel(self, panel: QWidget | None, is_alone: bool = False) -> None:
        keeps_widths = self.shown is not None and panel is not None and self.sizes()[0] > 0 and not is_alone
        if panel is not None:
            self.panels.setCurrentWidget(panel)
        self._holder.setVisible(panel is not None)
        for other, control in self.buttons.items():
            control.setChecked(other is panel)
        if not keeps_widths:
            share = 0 if is_alone else _TREE_SHARE
            self.setSizes([round(share * self.width()), round((1 - share) * self.width())])
        self.changed.emit()

    def show_names(self, are_shown: bool) -> None:
        """In a narrow window the buttons have room only for their icons."""
        self.caption.setVisible(are_shown)
        for control in self.buttons.values():
            control.setText(control.accessibleName() if are_shown else "")

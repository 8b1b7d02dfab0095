"""What pages are built from: headings, cards, folding sections, chips, and layouts that follow the width."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from html import escape

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QButtonGroup, QFrame, QLabel, QLayout, QLayoutItem, QPushButton, QWidget

from treegui.base.words import one_line
from treegui.gui import style
from treegui.gui.style import GRID
from treegui.gui.widgets import icons
from treegui.gui.widgets.basic import (
    Part,
    button,
    column,
    empty,
    having,
    label,
    row,
    show_text,
    signs_attached,
    unmnemonic,
)


def divider() -> QFrame:
    return having(QFrame(), role="divider", minimumHeight=1, maximumHeight=1)


class PageHeading(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.line = label(role="title"), label(role="muted")
        self.setLayout(column(self.title, self.line, spacing=GRID // 2))

    def say(self, title: str, line: str = "") -> None:
        self.title.setText(title)
        show_text(self.line, line)


class Card(QFrame):
    def __init__(self, title: str, *parts: Part, grows: Part = None) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.heading = label(title, "heading")
        self.body = column(self.heading, *parts, grows=grows, margin=2 * GRID)
        self.setLayout(self.body)
        if not title:
            self.heading.hide()


class Section(QWidget):
    """Content that folds away under its title."""

    toggled = Signal(bool)

    def __init__(self, title: str, content: QWidget, is_open: bool = False) -> None:
        super().__init__()
        self.content, self.is_open = content, is_open
        self.header = button(unmnemonic(title), lambda: self.set_open(not self.is_open), role="section", icon="right")
        self.setLayout(column(divider(), self.header, content, grows=content, spacing=2))
        self._show_state()

    def set_open(self, is_open: bool) -> None:
        if is_open != self.is_open:
            self.is_open = is_open
            self._show_state()
            self.toggled.emit(is_open)

    def _show_state(self) -> None:
        self.header.setIcon(icons.icon("down" if self.is_open else "right", gap=True))
        self.header.setAccessibleDescription("Open" if self.is_open else "Folded")
        self.content.setVisible(self.is_open)


class SegmentedButtons(QWidget):
    """A row of buttons, of which one is down. `chosen` is called only when the user picks one."""

    def __init__(self, name: str, entries: Iterable[tuple[str, Hashable]], chosen: Callable[..., object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.buttons: dict[Hashable, QPushButton] = {}
        group = QButtonGroup(self)
        for text, value in entries:
            self.buttons[value] = having(button(text, lambda: chosen(self.value)), checkable=True)
            group.addButton(self.buttons[value])
        self.setLayout(row(*self.buttons.values(), spacing=GRID // 2))
        self.set_value(next(iter(self.buttons)))

    @property
    def value(self) -> Hashable:
        return next(value for value, choice in self.buttons.items() if choice.isChecked())

    def set_value(self, value: Hashable) -> None:
        self.buttons[value].setChecked(True)


class Flow(QLayout):
    """Left to right, and on to another line where the width runs out."""

    def __init__(self, *widgets: QWidget, spacing: int = GRID) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self.setContentsMargins(0, 0, 0, 0)
        self.setSpacing(spacing)
        for widget in widgets:
            self.addWidget(widget)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def expandingDirections(self) -> Qt.Orientation:
        return Qt.Orientation(0)

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((box.bottom() + 1 for _, box in self._placed(width)), default=0)

    def sizeHint(self) -> QSize:
        sizes = [item.sizeHint() for item in self._items if not item.isEmpty()]
        width = sum(size.width() + self.spacing() for size in sizes)
        return QSize(max(width - self.spacing(), 0), max((size.height() for size in sizes), default=0))

    def minimumSize(self) -> QSize:
        return QSize(0, self.sizeHint().height())

    def setGeometry(self, rect: QRect) -> None:
        super().setGeometry(rect)
        for item, box in self._placed(rect.width()):
            item.setGeometry(box.translated(rect.topLeft()))

    def _placed(self, width: int) -> list[tuple[QLayoutItem, QRect]]:
        placed, corner, bottom = [], QPoint(), 0
        for item in self._items:
            if item.isEmpty():
                continue
            size = item.sizeHint()
            if size.width() > width:
                size = QSize(width, max(item.heightForWidth(width), size.height()))
            if corner.x() and corner.x() + size.width() > width:
                corner = QPoint(0, bottom + self.spacing())
            placed.append((item, QRect(corner, size)))
            bottom = max(bottom, corner.y() + size.height())
            corner = corner + QPoint(size.width() + self.spacing(), 0)
        return placed


class _Chip(QLabel):
    def __init__(self, plain: str, bold: str) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, indent=0)
        self.setProperty("role", "chip")
        self.setText(f"{escape(one_line(plain))} <b>{escape(signs_attached(one_line(bold)))}</b>")
        self.setAccessibleName(f"{plain} {bold}".strip())
        self.ensurePolished()
        self._on_one_line = super().sizeHint()
        self.setWordWrap(True)
        self.setMinimumWidth(GRID)

    def sizeHint(self) -> QSize:
        """Qt would rather wrap a label to a squarer shape."""
        return self._on_one_line


class Chips(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.flow = Flow(spacing=GRID // 2)
        self.setLayout(self.flow)

    def show_chips(self, conditions: Iterable[tuple[str, str]]) -> None:
        """Each is a column's name, and its test in bold."""
        empty(self.flow)
        for name, test in conditions:
            self.flow.addWidget(_Chip(name, test))


class Columns(QWidget):
    """Side by side, or one above another where there is less width than `narrowest`."""

    def __init__(self, *widgets: QWidget, stretches: Sequence[int] = (), narrowest: int = 760) -> None:
        super().__init__()
        self.stretches, self.narrowest = stretches or [1] * len(widgets), narrowest
        self.box = column(*widgets, spacing=2 * GRID)
        self.box.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(self.box)

    def minimumSizeHint(self) -> QSize:
        """As narrow as one column, or it could never shrink to the width at which it stacks."""
        return QSize(0, super().minimumSizeHint().height())

    def resizeEvent(self, _: object) -> None:
        is_wide = self.width() >= style.px(self.narrowest)
        self.box.setDirection(QBoxLayout.Direction.LeftToRight if is_wide else QBoxLayout.Direction.TopToBottom)
        for place, stretch in enumerate(self.stretches):
            self.box.setStretch(place, stretch if is_wide else 0)

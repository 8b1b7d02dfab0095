"""Small widgets, made so that users' text stays text."""

from collections.abc import Callable, Iterable
from html import escape
from typing import TypeVar

from PySide6.QtCore import QLocale, QModelIndex, QPersistentModelIndex, QPoint, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPaintEvent, QValidator, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStyleOptionViewItem,
    QStylePainter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from treegui.base.words import one_line
from treegui.gui.style import GRID
from treegui.gui.widgets import icons

STRETCH = None
Part = QWidget | QLayout | None


Widget = TypeVar("Widget", bound=QWidget)


def having(widget: Widget, **properties: object) -> Widget:
    for name, value in properties.items():
        widget.setProperty(name, value)
    return widget


def tip(text: str) -> str:
    """A tooltip that wraps, and shows any markup as it was typed."""
    return f"<qt>{escape(text[:1500]).replace(chr(10), '<br>')}</qt>" if text else ""


def unmnemonic(text: str) -> str:
    """For a menu or a button, which would swallow an ampersand."""
    return one_line(text).replace("&", "&&")


def breakable(text: str) -> str:
    """A line may end after an underscore, so that a column's long name wraps between its words."""
    return text.replace("_", "_\N{ZERO WIDTH SPACE}")


def signs_attached(text: str) -> str:
    """No line ends between a condition's sign and its number."""
    return text.replace("< ", "<\N{NO-BREAK SPACE}").replace("≥ ", "≥\N{NO-BREAK SPACE}")


def label(text: str = "", role: str = "", wrap: bool = True) -> QLabel:
    made = QLabel(text, wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    made.setProperty("role", role)
    if wrap:
        made.setMinimumWidth(40)  # Or one long word would widen its panel.
    if role == "hint":
        made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return made


def show_text(target: QLabel, text: str) -> None:
    target.setText(text)
    target.setVisible(bool(text))


def button(text: str, action: Callable[[], object], about: str = "", role: str = "", icon: str = "") -> QPushButton:
    """The `role` is main (filled), quiet (no border) or link."""
    made = QPushButton(text, autoDefault=False)
    made.setToolTip(tip(about))
    made.setProperty("role", role)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the keys with the tree or the table.
    if icon:
        made.setIcon(icons.icon(icon, {"main": "ground", "link": "accent"}.get(role, "ink"), gap=bool(text)))
        made.setIconSize(icons.size(gap=bool(text)))
    if role == "link":
        made.setCursor(Qt.CursorShape.PointingHandCursor)
    made.clicked.connect(lambda: action())
    return made


def icon_button(icon: str, name: str, action: Callable[[], object]) -> QToolButton:
    made = having(QToolButton(), role="quiet", accessibleName=name, toolTip=tip(name))
    made.setIcon(icons.icon(icon, "muted"))
    made.setIconSize(icons.size(18))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: action())
    return made


def menu_button(text: str, menu: QMenu, about: str = "", icon: str = "", role: str = "menu") -> QPushButton:
    made = button(text, lambda: None, about, role, icon)
    made.setMenu(menu)
    return made


class _Entry(QStyledItemDelegate):
    """An entry of a drop-down, with room around its text."""

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return super().sizeHint(option, index) + QSize(GRID, GRID)


class Choice(QComboBox):
    """A drop-down of values. `chosen` hears only of the user's own picks."""

    def __init__(self, name: str, chosen: Callable[..., object] | None = None) -> None:
        super().__init__(maxVisibleItems=20, minimumContentsLength=8)
        self.setAccessibleName(name)
        self.setItemDelegate(_Entry(self))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.entries: list[tuple[str, object]] = []
        if chosen:
            self.activated.connect(lambda _: chosen(self.value))

    @property
    def value(self) -> object:
        return self.entries[self.currentIndex()][1] if self.currentIndex() >= 0 else None

    def offer(self, entries: Iterable[tuple[str, object]], current: object = None) -> None:
        if (entries := list(entries)) != self.entries:
            self.entries = entries
            self.clear()
            self.addItems([one_line(text) for text, _ in entries])
        self.setCurrentIndex(next((place for place, (_, value) in enumerate(entries) if value == current), -1))

    def shown_text(self) -> str:
        """The current entry, cut short if it does not fit."""
        self.initStyleOption(option := QStyleOptionComboBox())
        field = QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(QStyle.ComplexControl.CC_ComboBox, option, field, self).width()
        return self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideRight, room)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (text := self.shown_text()) == self.currentText():
            super().paintEvent(event)
            return
        self.initStyleOption(option := QStyleOptionComboBox())
        option.currentText = text
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 40, 500))
        super().showPopup()
        if self.currentIndex() < 0:
            self.view().setCurrentIndex(self.model().index(0, 0))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """An arrow opens the list, since stepping through it would act on every entry on the way."""
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.showPopup()
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling a panel must not change a setting on the way."""
        event.ignore()


class PercentBox(QDoubleSpinBox):
    """Takes either decimal mark, whatever the system's. Qt would drop the other, and read 6.5 as 65."""

    def __init__(self) -> None:
        super().__init__(suffix="%", minimum=0, maximum=100, decimals=4, value=50)
        self.setKeyboardTracking(False)
        self.setLocale(QLocale.c())

    @property
    def share(self) -> float:
        return round(self.value() / 100, 6)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return super().validate(text.replace(",", "."), position)

    def textFromValue(self, value: float) -> str:
        return f"{value:g}"


class OkCancel(QDialogButtonBox):
    def __init__(self, dialog: QDialog) -> None:
        super().__init__(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.ok = self.button(QDialogButtonBox.StandardButton.Ok)
        self.accepted.connect(dialog.accept)
        self.rejected.connect(dialog.reject)


class OneLine(QLabel):
    """Text that is cut short to fit, and is whole in its tooltip."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.whole = ""

    def say(self, text: str) -> None:
        self.whole = text
        self.setToolTip(tip(text))
        self.resizeEvent(None)

    def resizeEvent(self, _: object) -> None:
        self.setText(self.fontMetrics().elidedText(one_line(self.whole), Qt.TextElideMode.ElideRight, self.width()))

    def minimumSizeHint(self) -> QSize:
        return QSize(20, super().minimumSizeHint().height())


def _filled(layout: QBoxLayout, parts: Iterable[Part], grows: Part, margin: int, spacing: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part is grows))
        else:
            layout.addWidget(part, int(part is grows))


def row(*parts: Part, grows: Part = None, margin: int = 0, spacing: int = GRID) -> QHBoxLayout:
    _filled(layout := QHBoxLayout(), parts, grows, margin, spacing)
    return layout


def column(*parts: Part, grows: Part = None, margin: int = 0, spacing: int = GRID) -> QVBoxLayout:
    _filled(layout := QVBoxLayout(), parts, grows, margin, spacing)
    return layout


def holding(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def pop_up(menu: QMenu, at: QPoint) -> None:
    """Show a menu that is made for this one use."""
    if not menu.isEmpty():
        menu.exec(at)
    menu.deleteLater()


def empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()

"""Small widgets, made so that users' text stays text."""

from collections.abc import Callable, Iterable
from html import escape
from typing import TypeVar

from PySide6.QtCore import QMargins, QObject, QPoint, QSize, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from treegui.base.words import one_line
from treegui.gui.style import GRID
from treegui.gui.widgets import icons

STRETCH = None
Part = QWidget | QLayout | None
Margin = int | tuple[int, int, int, int]  # All round, or left, top, right and bottom.
Object = TypeVar("Object", bound=QObject)


def having(made: Object, **properties: object) -> Object:
    for name, value in properties.items():
        made.setProperty(name, value)
    return made


def set_role(widget: QWidget, role: str) -> None:
    """The role picks a widget's look in the style sheet, which Qt does not read again unasked."""
    widget.setProperty("role", role)
    widget.style().polish(widget)


def pause_timer(parent: QObject, milliseconds: int, then: Callable[[], object]) -> QTimer:
    """It calls `then` once it has not been started again for so long."""
    timer = QTimer(parent, singleShot=True, interval=milliseconds)
    timer.timeout.connect(then)
    return timer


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
    made = having(QLabel(text, wordWrap=wrap, textFormat=Qt.TextFormat.PlainText), role=role)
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
    made = having(QPushButton(text, autoDefault=False), role=role, toolTip=tip(about))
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


def _filled(layout: QBoxLayout, parts: Iterable[Part], grows: Part, margin: Margin, spacing: int) -> None:
    layout.setContentsMargins(QMargins(*margin) if isinstance(margin, tuple) else QMargins() + margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part is grows))
        else:
            layout.addWidget(part, int(part is grows))


def row(*parts: Part, grows: Part = None, margin: Margin = 0, spacing: int = GRID) -> QHBoxLayout:
    _filled(layout := QHBoxLayout(), parts, grows, margin, spacing)
    return layout


def column(*parts: Part, grows: Part = None, margin: Margin = 0, spacing: int = GRID) -> QVBoxLayout:
    _filled(layout := QVBoxLayout(), parts, grows, margin, spacing)
    return layout


def form(*rows: tuple[str | QLabel, QWidget | QLayout], spacing: int = GRID) -> QFormLayout:
    """Each field beside its label."""
    layout = QFormLayout(verticalSpacing=spacing)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, field in rows:
        layout.addRow(label(name, wrap=False) if isinstance(name, str) else name, field)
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


def changing_menu(parent: QWidget, fill: Callable[[QMenu], object], title: str = "") -> QMenu:
    """Its entries are made again each time that it opens."""
    menu = QMenu(title, parent)

    def refill() -> None:
        menu.clear()
        for submenu in menu.findChildren(QMenu):
            submenu.deleteLater()
        fill(menu)

    menu.aboutToShow.connect(refill)
    return menu


def add_tick(menu: QMenu, text: str, act: Callable[[], object], is_ticked: bool, about: str = "") -> QAction:
    """An entry of a menu that is on or off. Its text may be the user's."""
    return having(menu.addAction(unmnemonic(text), act), checkable=True, checked=is_ticked, toolTip=tip(about))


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

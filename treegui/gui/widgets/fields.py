"""What the user types in, picks from and ticks."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from typing import Generic, TypeVar

from PySide6.QtCore import QLocale, QModelIndex, QPersistentModelIndex, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPaintEvent, QValidator, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QLineEdit,
    QListWidget,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStyleOptionViewItem,
    QStylePainter,
    QWidget,
)

from treegui.base.words import one_line
from treegui.gui.style import GRID, px
from treegui.gui.widgets.basic import STRETCH, button, column, having, label, row

Item = TypeVar("Item", bound=Hashable)


def text_field(name: str, text: str = "", hint: str = "") -> QLineEdit:
    """A screen reader says its `name`. The `hint` shows while it is empty."""
    return having(QLineEdit(text, placeholderText=hint), accessibleName=name)


def search_field(name: str) -> QLineEdit:
    return having(text_field(name, hint=name), clearButtonEnabled=True)


class _Entry(QStyledItemDelegate):
    """An entry of a drop-down, with room around its text."""

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return super().sizeHint(option, index) + QSize(GRID, GRID)


class Choice(QComboBox):
    """A drop-down of values. `chosen` is called only when the user picks one."""

    def __init__(self, name: str, chosen: Callable[..., object] | None = None, hint: str = "") -> None:
        """The `hint` shows while nothing is picked."""
        super().__init__(maxVisibleItems=20, minimumContentsLength=8, placeholderText=hint)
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

    def offer_names(self, names: Iterable[str], current: object = None) -> None:
        """Each is its own value."""
        self.offer([(name, name) for name in names], current)

    def pick(self, value: object) -> None:
        self.offer(self.entries, value)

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

    def __init__(self, name: str, share: float) -> None:
        super().__init__(suffix="%", minimum=0, maximum=100, decimals=4, value=100 * share)
        self.setAccessibleName(name)
        self.setKeyboardTracking(False)
        self.setLocale(QLocale.c())

    @property
    def share(self) -> float:
        return round(self.value() / 100, 6)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return super().validate(text.replace(",", "."), position)

    def textFromValue(self, value: float) -> str:
        return f"{value:g}"


class TickList(QWidget, Generic[Item]):
    """Under a heading, with links to tick all or none. `changed` is called only when the user ticks."""

    def __init__(self, heading: str, changed: Callable[[], object] = lambda: None) -> None:
        super().__init__()
        self.items: list[Item] = []
        self._changed = changed
        self.list = having(QListWidget(), accessibleName=heading, minimumHeight=px(90))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.list.itemChanged.connect(lambda _: changed())
        every = button("All", lambda: self._tick_by_link(set(self.items)), role="link")
        none = button("None", lambda: self._tick_by_link(()), role="link")
        top = row(label(heading, role="strong", wrap=False), STRETCH, every, none)
        self.setLayout(column(top, self.list, grows=self.list, spacing=4))

    @property
    def ticked(self) -> list[Item]:
        states = (self.list.item(place).checkState() for place in range(len(self.items)))
        return [item for item, state in zip(self.items, states, strict=True) if state == Qt.CheckState.Checked]

    def offer(self, names: Mapping[Item, str], ticked: Collection[Item] = ()) -> None:
        self.items = list(names)
        self.list.clear()
        self.list.addItems(list(map(one_line, names.values())))
        self._tick(ticked)

    def offer_again(self, names: Mapping[Item, str], usual: Iterable[Item]) -> None:
        """What was on offer before keeps its tick. Of the rest, the `usual` are ticked."""
        self.offer(names, {*self.ticked, *(set(usual) - set(self.items))})

    def _tick_by_link(self, ticked: Collection[Item]) -> None:
        self._tick(ticked)
        self._changed()

    def _tick(self, ticked: Collection[Item]) -> None:
        with QSignalBlocker(self.list):
            for place, item in enumerate(self.items):
                state = Qt.CheckState.Checked if item in ticked else Qt.CheckState.Unchecked
                self.list.item(place).setCheckState(state)

"""The key on which two tables match, and the ticked list of what to add."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QSizePolicy, QWidget

from treegui.base.words import one_line
from treegui.gui.style import px
from treegui.gui.widgets.basic import STRETCH, Choice, button, column, empty, holding, icon_button, label, row

Item = TypeVar("Item", bound=Hashable)


class KeyEditor(QWidget):
    """A line for each column of the key: ours, and the other table's."""

    def __init__(self, ours: Sequence[str], changed: Callable[[], object]) -> None:
        super().__init__()
        self._ours, self._theirs, self._changed = ours, list[str](), changed
        self.lines: list[tuple[Choice, Choice]] = []
        self._box = column(spacing=4)
        more = button("Add a column to the key", lambda: self._add_line(None, None), role="link")
        self.setLayout(column(label("Match on", role="strong"), self._box, row(more, STRETCH), spacing=4))

    @property
    def pairs(self) -> dict[str, str]:
        """Of the lines that are filled in."""
        return {str(ours.value): str(theirs.value) for ours, theirs in self.lines if ours.value and theirs.value}

    def offer(self, theirs: Sequence[str], pairs: Mapping[str, str]) -> None:
        self._theirs, self.lines = list(theirs), []
        empty(self._box)
        for pair in pairs.items() or [(None, None)]:
            self._add_line(*pair)

    def _add_line(self, our_name: str | None, their_name: str | None) -> None:
        theirs = Choice("The other table's column", lambda _: self._changed())
        ours = Choice("This table's column", partial(self._choose_ours, theirs))
        for choice, names, name in ((ours, self._ours, our_name), (theirs, self._theirs, their_name)):
            choice.setPlaceholderText("This table's" if choice is ours else "The other's")
            choice.offer([(one, one) for one in names], name)
        remove = icon_button("close", "Remove this column from the key", lambda: self._remove(line, (ours, theirs)))
        parts = row(ours, label("=", wrap=False), theirs, remove, spacing=4)
        for choice in (ours, theirs):
            parts.setStretchFactor(choice, 1)
        self._box.addWidget(line := holding(parts))
        self.lines.append((ours, theirs))

    def _choose_ours(self, theirs: Choice, name: str) -> None:
        if name in self._theirs:
            theirs.offer(theirs.entries, name)
        self._changed()

    def _remove(self, line: QWidget, choices: tuple[Choice, Choice]) -> None:
        self.lines.remove(choices)
        line.hide()
        line.deleteLater()
        self._changed()


class TickList(QWidget, Generic[Item]):
    def __init__(self, heading: str, changed: Callable[[], object]) -> None:
        super().__init__()
        self._items: list[Item] = []
        self._changed = changed
        self.list = QListWidget()
        self.list.setAccessibleName(heading)
        self.list.setMinimumHeight(px(90))
        self.list.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.list.itemChanged.connect(lambda _: changed())
        every, none = (button(text, partial(self._tick_all, text == "All"), role="link") for text in ("All", "None"))
        top = row(label(heading, role="strong", wrap=False), STRETCH, every, none)
        self.setLayout(column(top, self.list, grows=self.list, spacing=4))

    @property
    def ticked(self) -> list[Item]:
        states = (self.list.item(place).checkState() for place in range(len(self._items)))
        return [item for item, state in zip(self._items, states, strict=True) if state == Qt.CheckState.Checked]

    def offer(self, names: Mapping[Item, str], usual: Collection[Item]) -> None:
        """What was on offer before keeps its tick."""
        ticked = {*self.ticked, *(item for item in usual if item not in self._items)}
        self._items = list(names)
        self.list.clear()
        self.list.addItems(list(map(one_line, names.values())))
        self._tick(ticked)

    def _tick_all(self, is_ticked: bool) -> None:
        self._tick(self._items if is_ticked else ())
        self._changed()

    def _tick(self, ticked: Collection[Item]) -> None:
        with QSignalBlocker(self.list):
            for place, item in enumerate(self._items):
                self.list.item(place).setCheckState(
                    Qt.CheckState.Checked if item in ticked else Qt.CheckState.Unchecked
                )

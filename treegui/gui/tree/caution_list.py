"""The cautions above the tree, each with a button where one click mends it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from treegui.analysis.session import Session
from treegui.gui.widgets.basic import OneLine, button, column, empty, holding, row
from treegui.present.cautions import Caution, Remedy

_MOST_LINES = 2  # More would crowd the tree. The last line holds the rest.


class CautionList(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.shown: Sequence[Caution] = []
        self._lines = column(spacing=2)
        self.setLayout(self._lines)
        self.hide()

    def show_cautions(self, cautions: Sequence[Caution]) -> None:
        if cautions == self.shown:
            return
        self.shown = cautions
        empty(self._lines)
        for place, caution in enumerate(cautions[:_MOST_LINES]):
            on_this_line = cautions[place:] if place == _MOST_LINES - 1 else [caution]
            text = OneLine("caution")
            text.say("\n".join(f"⚠ {each.text}" for each in on_this_line))
            line = row(text, grows=text)
            if remedy := caution.remedy:
                line.addWidget(button(remedy.purpose.capitalize(), partial(self._apply, remedy)))
            self._lines.addWidget(holding(line))
        self.setVisible(bool(cautions))

    def _apply(self, remedy: Remedy) -> None:
        self.session.change_options(remedy.purpose.capitalize(), remedy.applied_to)

"""A line that names the codes for missing that became blank, with a button that brings them back."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QWidget

from treegui.analysis.session import Session
from treegui.base.words import count, one_line, shortened
from treegui.gui.widgets.basic import button, label, pop_up, row, show_text, unmnemonic
from treegui.table.blanked import codes_text
from treegui.table.notation import ColumnStyle, styles_of

_LONGEST_NAME = 22  # A longer word would widen the sidebar.


class CodesLine(QWidget):
    """Hidden while no code is blank. `keep` takes a column's name and True."""

    def __init__(self, session: Session, keep: Callable[[str, bool], None]) -> None:
        super().__init__()
        self.session, self.keep = session, keep
        self.coded: dict[str, ColumnStyle] = {}
        self.text = label(role="muted")
        self.restore = button("Restore", self._restore, "Read these codes as the numbers that they are")
        self.setLayout(row(self.text, self.restore, grows=self.text))
        self.hide()
        session.asked.connect(self.refresh)

    def refresh(self) -> None:
        analysis = self.session.analysis
        styles = styles_of(analysis.opened.frame) if analysis.can_train else {}
        self.coded = {name: style for name, style in styles.items() if style.codes}
        self.setVisible(bool(self.coded))
        if len(self.coded) == 1:
            show_text(self.text, f"Read as blank: {self._entries()[0]}")
        else:
            show_text(self.text, f"Codes are blank in {count(len(self.coded), 'column')}")
        self.restore.setText("Restore" if len(self.coded) == 1 else "Restore…")

    def menu(self) -> QMenu:
        menu = QMenu(self)
        for name, entry in zip(self.coded, self._entries(), strict=True):
            menu.addAction(unmnemonic(entry), partial(self.keep, name, True))
        return menu

    def _entries(self) -> list[str]:
        return [
            f"{codes_text(style)} in {shortened(one_line(name), _LONGEST_NAME)}" for name, style in self.coded.items()
        ]

    def _restore(self) -> None:
        if len(self.coded) == 1:
            self.keep(next(iter(self.coded)), True)
        else:
            pop_up(self.menu(), self.restore.mapToGlobal(QPoint(0, self.restore.height())))

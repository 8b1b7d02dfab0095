"""A panel works out what to show on a worker, then draws it. One that is out of sight waits until it is seen."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QLayout, QStackedLayout, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.rows import Rows
from treegui.analysis.session import Session
from treegui.base.progress import Progress
from treegui.gui.widgets.basic import holding, label

Data = TypeVar("Data")
NO_TARGET = "Choose the column to predict, at the top of the window."
GROWING = "Growing the tree…"
NO_TABLE = Rows().lack
_NOT_ONE_TREE = "This is for a single tree, and this model has several. Settings, beside the tree, has other methods."


def lacking(analysis: Analysis, rows: bool = True, one_tree: bool = False) -> str:
    """Why a panel has nothing to show, if it has not. It says whether it needs `rows`, and `one_tree`."""
    if analysis.fit is None:
        return NO_TARGET
    if one_tree and not analysis.model.has_leaves:
        return _NOT_ONE_TREE
    return analysis.rows.lack if rows else ""


class Panel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.hint, self._is_stale = session, label(role="hint"), True
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.hint)
        session.changed.connect(self.invalidate)

    def set_content(self, layout: QLayout) -> None:
        self._pages.addWidget(holding(layout))

    def refresh(self) -> None:
        """Call `explain` or `present`."""
        raise NotImplementedError

    def invalidate(self) -> None:
        self.session.jobs.drop(self)
        self._is_stale = not self.isVisible()
        if not self._is_stale:
            self.refresh()

    def showEvent(self, _: object) -> None:
        if self._is_stale:
            self.invalidate()

    def explain(self, hint: str) -> bool:
        """Show a hint in place of the content, if there is one."""
        if hint:
            self.hint.setText(hint)
            self._pages.setCurrentIndex(0)
        return bool(hint)

    def show_content(self) -> None:
        self._pages.setCurrentIndex(1)

    def present(self, work: Callable[[Progress], Data], draw: Callable[[Data], object], title: str = "") -> None:
        """Work that has a `title` shows its progress, and can be cancelled."""

        def done(data: Data) -> None:
            self.show_content()
            draw(data)

        def failed(error: BaseException) -> None:
            if title:
                self._is_stale = self.explain("This was stopped. Open it again to run it.")
            self.session.jobs.report(error)

        self.session.jobs.run(self, work, done, title, failed)

"""The control that says how long the list to act on is, and saves it."""

from collections.abc import Callable

from PySide6.QtWidgets import QSpinBox, QWidget

from treegui.analysis.session import Session
from treegui.gui.style import px
from treegui.gui.widgets.basic import STRETCH, button, having, row
from treegui.gui.widgets.fields import Choice, PercentBox
from treegui.results.policy import has_policy
from treegui.scoring.ranking import Top

_CHOSEN, _SHARE, _COUNT = "chosen", "share", "count"
_USUAL_SHARE, _USUAL_COUNT, _MOST_ROWS = 0.2, 100, 2**31 - 1
_COUNT_WIDTH = 96  # Qt would make room for the ten digits of the largest count.
_ABOUT = "The best rows in order, each with its rank, its group and its chance"


class RankedList(QWidget):
    """Until the user picks a length, it follows the model: the rows that a policy acts on, or else a fifth."""

    def __init__(self, session: Session, save: Callable[[Top], object]) -> None:
        super().__init__()
        self.session, self._picked = session, ""
        self.length = Choice("Rows to list", self._pick)
        self.length.setMinimumContentsLength(15)
        self.percent = having(PercentBox("Share of rows to list", _USUAL_SHARE), minimum=0.01)
        self.count = having(QSpinBox(), minimum=1, maximum=_MOST_ROWS, accessibleName="Number of rows to list")
        self.count.setValue(_USUAL_COUNT)
        self.count.setFixedWidth(px(_COUNT_WIDTH))
        self.save = button("Save the list…", lambda: save(self.top), _ABOUT, icon="download")
        self.setLayout(row(self.save, self.length, self.percent, self.count, STRETCH))
        session.changed.connect(self._refresh)
        session.opened.connect(lambda: self._pick(""))

    @property
    def top(self) -> Top:
        self.percent.interpretText()  # A click on the button leaves the keys, and any typing, in the box.
        self.count.interpretText()
        tops: dict[object, Top] = {_SHARE: Top(share=self.percent.share), _COUNT: Top(rows=self.count.value())}
        return tops.get(self.length.value, Top())

    def _pick(self, length: str) -> None:
        self._picked = length
        self._refresh()

    def _refresh(self) -> None:
        if (analysis := self.session.analysis).fit is None:
            return
        lengths = {_CHOSEN: "of the rows to act on", _SHARE: "of the best share", _COUNT: "of the best number"}
        has_actions = analysis.model.target.has_actions
        if not analysis.model.target.can_decide and not has_actions:
            del lengths[_CHOSEN]
        usual = _CHOSEN if has_actions or has_policy(analysis.model) else _SHARE
        length = self._picked if self._picked in lengths else usual
        self.length.offer([(text, key) for key, text in lengths.items()], length)
        self.percent.setVisible(length == _SHARE)
        self.count.setVisible(length == _COUNT)

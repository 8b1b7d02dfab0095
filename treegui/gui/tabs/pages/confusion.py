"""The confusion matrix, and the cut-off."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QCheckBox

from treegui.analysis import deciding
from treegui.analysis.analysis import Analysis
from treegui.analysis.session import Selection, Session
from treegui.base.arrays import TINY
from treegui.base.words import figure
from treegui.gui.dialogs.payoffs import payoffs_button
from treegui.gui.tabs.pages.tested import Draw, TestedPage
from treegui.gui.widgets.basic import STRETCH, OneLine, PercentBox, column, row, tip, unmnemonic
from treegui.gui.widgets.tables import Content, Table
from treegui.metrics.scores import ClassScores
from treegui.model.words.wording import class_name
from treegui.results import measures
from treegui.results.validation import Tested


class ClassesPage(TestedPage):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.matrix, self.on = session, Table("Confusion matrix"), OneLine("muted")
        self.matrix.setSelectionBehavior(Table.SelectionBehavior.SelectItems)
        self.matrix.picks_on_move = False
        self.uses_cutoff, self.cutoff = QCheckBox(), PercentBox()
        self.cutoff.setAccessibleName("Cut-off")
        self.cutoff.setToolTip(
            tip("A lower cut-off finds more of the outcome, with more false alarms. It is saved with the model.")
        )
        controls = row(self.uses_cutoff, self.cutoff, STRETCH, payoffs_button(session))
        self.setLayout(column(self.on, self.matrix, controls, grows=self.matrix, margin=6))
        self._select: Callable[[int, int], None] = lambda actual, predicted: None
        self.matrix.picked.connect(lambda actual, place: self._select(actual, place - 1))
        self.uses_cutoff.clicked.connect(self._set_cutoff)
        self.cutoff.valueChanged.connect(lambda _: self._set_cutoff(True))

    def _set_cutoff(self, is_used: bool) -> None:
        cutoff = self.cutoff.share if is_used else None
        self.session.change(
            "Set the cut-off", lambda analysis, _: deciding.with_rule(analysis, cutoff=cutoff), joins=True
        )

    def prepare(self, analysis: Analysis, tested: Tested, place: int) -> Draw:
        scores, target = tested.scores[place], analysis.model.targets[place]
        assert isinstance(scores, ClassScores)
        names, counts, width = target.class_names, scores.confusion, target.width
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), TINY)

        def text(actual: int, which: int) -> str:
            if which > width:
                return measures.with_interval((scores.recall, scores.precision)[which - width - 1](actual))
            return figure(counts[actual, which - 1], 7) if which else names[actual]

        def select(actual: int, predicted: int) -> None:
            if tested.rows is not None and 0 <= predicted < width:
                rows = np.unique(tested.rows[(scores.truth == actual) & (scores.predicted == predicted)])
                self.session.select(
                    Selection(rows=rows, about=f"actually {names[actual]}, predicted {names[predicted]}")
                )

        def draw() -> None:
            headings = ["Actually", *(f"Predicted {name}" for name in names), "Recall", "Precision"]
            self.matrix.fill(
                Content(
                    headings,
                    width,
                    text,
                    range(1, width + 3),
                    lambda at, which: shares[at, which - 1] if 0 < which <= width else 0,
                )
            )
            about = f"On {measures.rows_tested(tested)}."
            self.on.say(about if tested.rows is None else f"{about} Click a count to see its rows.")
            self._select = select
            self.uses_cutoff.setText(
                unmnemonic(f"Predict {class_name(target, target.outcome)[:30]} when its probability is at least")
            )
            self.uses_cutoff.setChecked(target.decision.cutoff is not None)
            for control in (self.uses_cutoff, self.cutoff):
                control.setVisible(place == 0 and width > 1 and not target.decision.payoffs)  # Those outrank it.
            if not self.session.is_busy:
                self.cutoff.blockSignals(True)
                self.cutoff.setValue(50 if target.decision.cutoff is None else 100 * target.decision.cutoff)
                self.cutoff.blockSignals(False)

        return draw

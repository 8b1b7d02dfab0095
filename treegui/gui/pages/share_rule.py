"""The two rules for deciding that are a percentage: the budget and the cut-off."""

from PySide6.QtWidgets import QCheckBox, QWidget

from treegui.analysis import deciding
from treegui.analysis.session import Session
from treegui.gui.widgets.basic import STRETCH, Choice, PercentBox, column, label, row, tip
from treegui.learn.options import SPECS
from treegui.model.targets import Target


class ShareRule(QWidget):
    """A box to tick, and its percentage. It shows only where the rule can apply."""

    option: str
    usual: float
    step_name: str
    sentence: str

    def __init__(self, session: Session) -> None:
        super().__init__()
        spec = SPECS[self.option]
        self.session, self.is_used, self.percent = session, QCheckBox(spec.label), PercentBox()
        self.meaning = label(role="note")
        self.percent.setAccessibleName(spec.label)
        self.percent.setValue(100 * self.usual)
        self.setToolTip(tip(spec.help))
        self.line = row(self.is_used, self.percent, STRETCH)
        self.setLayout(column(self.line, self.meaning, spacing=4))
        self.is_used.clicked.connect(self._set)
        self.percent.valueChanged.connect(lambda _: self._set(True))
        session.changed.connect(self._refresh)

    def applies(self) -> bool:
        return self.session.analysis.options.applies(self.option)

    def _explain(self, target: Target) -> None:
        self.meaning.setText(self.sentence.format(outcome=target.words.subject))

    def _set(self, is_used: bool) -> None:
        change = {self.option: self.percent.share if is_used else None}
        self.session.change(self.step_name, lambda analysis, _: deciding.with_rule(analysis, **change), joins=True)

    def _refresh(self) -> None:
        analysis = self.session.analysis
        applies = analysis.fit is not None and analysis.model.target.can_decide and self.applies()
        self.setVisible(applies)
        if not applies or self.session.is_busy:
            return
        target = analysis.model.target
        share = getattr(target.decision, self.option)
        self._explain(target)
        self.is_used.setChecked(share is not None)
        if share is not None:
            self.percent.blockSignals(True)
            self.percent.setValue(100 * share)
            self.percent.blockSignals(False)


class Budget(ShareRule):
    option, usual, step_name = "budget", 0.2, "Set the budget"
    sentence = "At most this share of the rows, best first."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.action = Choice("The action that the budget limits", self._limit)
        self.line.insertWidget(2, label("for", wrap=False))
        self.line.insertWidget(3, self.action, 100)

    def _explain(self, target: Target) -> None:
        super()._explain(target)
        self.action.offer(
            zip(target.action_names, target.class_names, strict=False), target.class_names[target.acted_on]
        )

    def _limit(self, name: str) -> None:
        self.session.change("Choose the action", lambda analysis, _: deciding.with_rule(analysis, act_on=name))


class Cutoff(ShareRule):
    option, usual, step_name = "cutoff", 0.5, "Set the cut-off"
    sentence = "Predict {outcome} where its chance is at least this."

    def applies(self) -> bool:
        """Payoffs outrank a cut-off."""
        return not self.session.analysis.model.target.decision.payoffs

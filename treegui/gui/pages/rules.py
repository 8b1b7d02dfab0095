"""The rules for deciding that are set beside the groups: a budget, a cut-off, and what an offer costs and is worth."""

import math
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from treegui.analysis import deciding
from treegui.analysis.session import Session
from treegui.base.errors import TreeguiError
from treegui.gui.widgets.basic import STRETCH, column, form, label, row, show_text, tip
from treegui.gui.widgets.fields import Choice, PercentBox, text_field
from treegui.learn.options import SPECS
from treegui.model.targets import Target
from treegui.table.inference.measures import read_value
from treegui.table.units import currency_in, show_value

_USUAL_BUDGET, _USUAL_CUTOFF = 0.2, 0.5  # Shown in the box until the user sets one.
_WORTH = "The worth is that of one more {result}. Make it negative if you want fewer."


def _set_rule(session: Session, step_name: str, option: str, value: object) -> None:
    session.change(step_name, lambda analysis, _: deciding.with_rule(analysis, **{option: value}), joins=True)


class _ShareRule(QWidget):
    """An option that is a share: a box to tick, its percentage, and a line on what it means."""

    def __init__(self, session: Session, option: str, usual: float, step_name: str) -> None:
        super().__init__()
        self.session, self._set = session, partial(_set_rule, session, step_name, option)
        self.is_used, self.percent = QCheckBox(SPECS[option].label), PercentBox(SPECS[option].label, usual)
        self.meaning, self.line = label(role="note"), row(self.is_used, self.percent, STRETCH)
        self.setToolTip(tip(SPECS[option].help))
        self.setLayout(column(self.line, self.meaning, spacing=4))
        self.is_used.clicked.connect(lambda is_used: self._set(self.percent.share if is_used else None))
        self.percent.valueChanged.connect(lambda _: self._set(self.percent.share))

    def show_share(self, share: float | None, meaning: str) -> None:
        show_text(self.meaning, meaning)
        if self.session.is_busy:  # The box is then ahead of the model.
            return
        self.is_used.setChecked(share is not None)
        if share is not None:
            with QSignalBlocker(self.percent):
                self.percent.setValue(100 * share)


class Budget(_ShareRule):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "budget", _USUAL_BUDGET, "Set the budget")
        self.action = Choice(
            "The action that the budget limits", partial(_set_rule, session, "Choose the action", "act_on")
        )
        self.line.insertWidget(2, label("for", wrap=False))
        self.line.insertWidget(3, self.action, 100)

    def show_rule(self, target: Target) -> None:
        self.setVisible(self.session.analysis.options.applies("budget"))
        self.show_share(target.budget, "At most this share of the rows, best first.")
        actions = zip(target.action_names, target.class_names, strict=False)
        self.action.offer(actions, target.class_names[target.acted_on])


class Cutoff(_ShareRule):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "cutoff", _USUAL_CUTOFF, "Set the cut-off")

    def show_rule(self, target: Target) -> None:
        self.setHidden(bool(target.decision.payoffs))  # They outrank a cut-off.
        self.show_share(target.decision.cutoff, f"Predict {target.words.subject} where its chance is at least this.")


class OfferRule(QWidget):
    """In an experiment, what decides whom to treat."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.meaning = session, label(role="note")
        self.amounts = {name: text_field(SPECS[name].label, hint=SPECS[name].unset) for name in ("cost", "worth")}
        for name, field in self.amounts.items():
            field.setToolTip(tip(SPECS[name].help))
            field.editingFinished.connect(partial(self._typed, name))
        self.budget = _ShareRule(session, "budget", _USUAL_BUDGET, "Set the budget")
        self.budget.is_used.setText("Treat at most")
        amounts = form(*((SPECS[name].label, field) for name, field in self.amounts.items()))
        self.setLayout(column(amounts, self.meaning, self.budget))

    def _typed(self, name: str) -> None:
        field, title = self.amounts[name], SPECS[name].label
        if not field.isModified():
            return
        field.setModified(False)
        text = field.text().strip()
        value = read_value(text, None) if text else None
        if value is not None and math.isnan(value):
            self.session.jobs.report(TreeguiError(f"{title} must be a number, such as 2.5."))
            self.show_rule(self.session.analysis.model.target)
        else:
            currency = currency_in(" ".join([text, *map(QLineEdit.text, self.amounts.values())]))
            changes = {name: value, "currency": currency}
            self.session.change(
                f"Change “{title}”", lambda analysis, _: deciding.with_rule(analysis, **changes), joins=True
            )

    def show_rule(self, target: Target) -> None:
        rule, measured = target.rule_options, target.measured
        result = measured.words.subject if measured.class_names else f"unit of {measured.title}"
        self.meaning.setText(_WORTH.format(result=result))
        self.budget.show_share(rule["budget"], "")
        for name, field in self.amounts.items():
            if not field.isModified() and not self.session.is_busy:
                field.setText("" if rule[name] is None else show_value(rule[name], target.currency))

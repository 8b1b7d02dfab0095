"""In an experiment, what decides whom to treat: the cost of an offer, the worth of a result, and a budget."""

import math
from functools import partial

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from treegui.analysis import deciding
from treegui.analysis.session import Session
from treegui.base.errors import TreeguiError
from treegui.base.words import exact
from treegui.gui.widgets.basic import STRETCH, PercentBox, column, label, row, tip
from treegui.learn.options import SPECS
from treegui.table.inference.measures import read_value

_AMOUNTS = ("cost", "worth")
_USUAL_BUDGET = 20  # Percent.
_MEANING = "The worth is that of one more {result}. Make it negative if you want fewer."


class OfferRule(QWidget):
    """It shows only where the target has such a rule."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, form = session, QFormLayout(verticalSpacing=6)
        self.amounts = {name: QLineEdit(placeholderText=SPECS[name].unset) for name in _AMOUNTS}
        for name, field in self.amounts.items():
            field.setAccessibleName(SPECS[name].label)
            field.setToolTip(tip(SPECS[name].help))
            field.editingFinished.connect(partial(self._typed, name))
            form.addRow(label(SPECS[name].label, wrap=False), field)
        self.has_budget, self.budget, self.meaning = QCheckBox("Treat at most"), PercentBox(), label(role="note")
        self.budget.setAccessibleName("Share that can be treated")
        self.budget.setValue(_USUAL_BUDGET)
        self.has_budget.clicked.connect(self._set_budget)
        self.budget.valueChanged.connect(lambda _: self._set_budget(True))
        form.setContentsMargins(0, 0, 0, 0)
        self.setLayout(column(form, self.meaning, row(self.has_budget, self.budget, STRETCH)))
        session.changed.connect(self._refresh)

    def _set(self, name: str, value: float | None) -> None:
        step = f"Set the {SPECS[name].label.lower()}"
        self.session.change(step, lambda analysis, _: deciding.with_rule(analysis, **{name: value}), joins=True)

    def _set_budget(self, is_used: bool) -> None:
        self._set("budget", self.budget.share if is_used else None)

    def _typed(self, name: str) -> None:
        field = self.amounts[name]
        if not field.isModified():
            return
        field.setModified(False)
        text = field.text().strip()
        value = read_value(text, None) if text else None
        if value is not None and math.isnan(value):
            self.session.jobs.report(TreeguiError(f"{SPECS[name].label} must be a number, such as 2.5."))
            self._refresh()
        else:
            self._set(name, value)

    def _refresh(self) -> None:
        analysis = self.session.analysis
        rule = analysis.model.target.rule_options if analysis.fit else {}
        self.setVisible(bool(rule))
        if not rule or self.session.is_busy:
            return
        measured = analysis.model.target.measured
        result = measured.words.subject if measured.class_names else f"unit of {measured.title}"
        self.meaning.setText(_MEANING.format(result=result))
        for name, field in self.amounts.items():
            if not field.isModified():
                field.setText("" if rule[name] is None else exact(rule[name]))
        self.has_budget.setChecked(rule["budget"] is not None)
        if rule["budget"] is not None:
            self.budget.blockSignals(True)
            self.budget.setValue(100 * rule["budget"])
            self.budget.blockSignals(False)

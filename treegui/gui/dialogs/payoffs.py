"""What each result is worth: in plain sentences for two classes, and otherwise in a matrix."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from treegui.analysis import deciding
from treegui.analysis.editing.typed import typed_value
from treegui.analysis.session import Session
from treegui.base.errors import TreeguiError
from treegui.base.words import exact, shortened
from treegui.gui.dialogs import prompts
from treegui.gui.widgets.basic import Choice, button, column, holding, label
from treegui.learn.options import SPECS
from treegui.model.deciding.payoffs import TwoClassPayoffs, checked_payoffs, named_payoffs, two_class_payoffs
from treegui.model.deciding.rule import Payoffs
from treegui.model.features import Feature
from treegui.model.targets import Target
from treegui.present.decisions import payoffs_account

_LONGEST_NAME = 24
_QUESTIONS = {
    "earned": "One that really is {acted_on} earns",
    "lost": "One that turns out {other} loses",
    "cost": "Acting on a row costs, besides",
    "missed": "Each {acted_on} that is left alone loses",
}


def payoffs_button(session: Session) -> QPushButton:
    """It shows only while there are classes to decide between."""
    made = button("Payoffs…", lambda: ask_for_payoffs(made.window(), session), SPECS["payoffs"].help)
    session.changed.connect(lambda: made.setVisible(has_classes(session)))
    return made


def has_classes(session: Session) -> bool:
    return session.analysis.fit is not None and session.analysis.model.target.width > 1


def ask_for_payoffs(parent: QWidget, session: Session) -> None:
    dialog = PayoffsDialog(parent, target := session.analysis.model.target)
    if prompts.accepted(dialog) and dialog.payoffs != target.decision.payoffs:
        payoffs = named_payoffs(dialog.payoffs, target)
        name = "Set the payoffs" if payoffs else "Remove the payoffs"
        session.change(name, lambda analysis, _: deciding.with_rule(analysis, payoffs=payoffs))


class PayoffsDialog(QDialog):
    def __init__(self, parent: QWidget, target: Target) -> None:
        super().__init__(parent)
        self.setWindowTitle("What is each result worth?")
        self.target, self.payoffs = target, target.decision.payoffs
        self.sentences, self.matrix = _Sentences(target), _Matrix(target)
        self.uses_matrix, self.meaning = QCheckBox("Give every combination, in a table"), label(role="muted")
        self.meaning.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        if self.payoffs:
            self.buttons.addButton(button("Remove payoffs", self._remove), QDialogButtonBox.ButtonRole.ResetRole)
        about = label("What one row brings, in any currency. Write a loss with a minus sign.")
        self.table = holding(column(about, self.matrix))
        parts = (self.sentences, self.table, self.uses_matrix, self.meaning, self.buttons)
        self.setLayout(column(*parts, grows=self.table, margin=12, spacing=8))
        self.setMinimumWidth(480)
        self.uses_matrix.setVisible(target.width == 2)

        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.uses_matrix.clicked.connect(self._show_form)
        self._show_form(in_matrix=False)
        self.matrix.itemChanged.connect(lambda _: self._read())
        self.sentences.acted_on.activated.connect(lambda _: self._read())
        for field in self.sentences.fields.values():
            field.textChanged.connect(lambda _: self._read())

    def _show_form(self, in_matrix: bool) -> None:
        payoffs = self.payoffs
        terms = None if in_matrix else two_class_payoffs(self.target.with_decision(payoffs=payoffs))
        self.uses_matrix.setChecked(terms is None)
        self.sentences.setVisible(terms is not None)
        self.table.setVisible(terms is None)
        if terms is None:
            self.matrix.show_payoffs(payoffs)
        else:
            self.sentences.show_terms(terms)
        self._read()
        self.adjustSize()

    def _read(self) -> None:
        ok = self.buttons.button(QDialogButtonBox.StandardButton.Ok)
        try:
            payoffs = self.matrix.payoffs() if self.uses_matrix.isChecked() else self.sentences.terms().payoffs
            is_at_stake = checked_payoffs(named_payoffs(payoffs, self.target) or {}) is not None
        except TreeguiError as error:
            self.meaning.setText(str(error))
            ok.setEnabled(False)
            return
        self.payoffs = payoffs if is_at_stake else ()
        meaning = payoffs_account(self.target.with_decision(payoffs=self.payoffs))
        self.meaning.setText(meaning or "Each group will take the decision that pays best.")
        ok.setEnabled(True)

    def _remove(self) -> None:
        self.payoffs = ()
        self.accept()


class _Sentences(QWidget):
    def __init__(self, target: Target) -> None:
        super().__init__()
        self.names = _quoted_names(target)
        self.acted_on = Choice("The class that is acted on", lambda _: self._word_questions())
        self.fields = {name: QLineEdit(placeholderText="0") for name in _QUESTIONS}
        self.questions = {name: label(wrap=False) for name in _QUESTIONS}
        form = QFormLayout()
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow(label("You approve, mail or call the rows predicted", wrap=False), self.acted_on)
        for name, field in self.fields.items():
            field.setAlignment(Qt.AlignmentFlag.AlignRight)
            form.addRow(self.questions[name], field)
        self.setLayout(form)

    def show_terms(self, terms: TwoClassPayoffs) -> None:
        self.acted_on.offer([(name, place) for place, name in enumerate(self.names)], terms.label)
        self._word_questions()
        for name, field in self.fields.items():
            field.setText(_text(getattr(terms, name)))

    def _word_questions(self) -> None:
        place = self.acted_on.currentIndex()
        for name, question in _QUESTIONS.items():
            text = question.format(acted_on=self.names[place], other=self.names[1 - place])
            self.questions[name].setText(text)
            self.fields[name].setAccessibleName(text)

    def terms(self) -> TwoClassPayoffs:
        amounts = {name: _amount(field.text()) for name, field in self.fields.items()}
        for name in ("lost", "cost", "missed"):
            if amounts[name] < 0:  # Taken as it stands, a loss of -5,000 would be a gain.
                raise TreeguiError("Write a loss or a cost without a minus sign.")
        return TwoClassPayoffs(label=self.acted_on.currentIndex(), **amounts)


class _Matrix(QTableWidget):
    def __init__(self, target: Target) -> None:
        super().__init__(target.width, target.width)
        self.setAccessibleName("Payoffs")
        self.setVerticalHeaderLabels([f"Predicted {name}" for name in _quoted_names(target)])
        self.setHorizontalHeaderLabels([f"Really\n{name}" for name in _quoted_names(target)])
        self.setSizeAdjustPolicy(QTableWidget.SizeAdjustPolicy.AdjustToContents)
        self.resizeColumnsToContents()

    def show_payoffs(self, payoffs: Payoffs) -> None:
        self.blockSignals(True)
        self.clearContents()
        for predicted, amounts in enumerate(payoffs):
            for actual, amount in enumerate(amounts):
                self.setItem(predicted, actual, QTableWidgetItem(_text(amount)))
        self.blockSignals(False)

    def payoffs(self) -> Payoffs:
        places = range(self.rowCount())
        return tuple(tuple(map(partial(self._amount_at, predicted), places)) for predicted in places)

    def _amount_at(self, predicted: int, actual: int) -> float:
        item = self.item(predicted, actual)
        return _amount(item.text()) if item else 0.0


def _quoted_names(target: Target) -> list[str]:
    return [f"“{shortened(name, _LONGEST_NAME)}”" for name in target.class_names]


def _text(amount: float) -> str:
    return exact(amount) if amount else ""


def _amount(text: str) -> float:
    return typed_value(Feature("The amount", "number"), text) if text.strip() else 0.0

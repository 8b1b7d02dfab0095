"""What each result is worth: in plain sentences for two classes, and otherwise in a matrix."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QMenu, QTableWidget, QTableWidgetItem, QWidget

from treegui.analysis import deciding
from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.column_totals import summable_columns
from treegui.analysis.editing.typed import typed_value
from treegui.analysis.session import Session
from treegui.analysis.steps import Step
from treegui.base.errors import TreeguiError
from treegui.base.words import find_name
from treegui.formula.syntax import Form, bracketed, parse
from treegui.gui.dialogs import prompts
from treegui.gui.dialogs.actions import MOST_FIELDS, ActionsForm, quoted_names
from treegui.gui.dialogs.dialog import Dialog
from treegui.gui.widgets.basic import STRETCH, column, holding, label, menu_button, row, unmnemonic
from treegui.model.deciding.payoffs import (
    Amount,
    Cells,
    TwoClassPayoffs,
    cells_in,
    checked_payoffs,
    has_formulas,
    named_payoffs,
    payoff_matrix,
    two_class_payoffs,
)
from treegui.model.features import Feature
from treegui.model.targets import Target
from treegui.present.decisions import payoffs_account
from treegui.table.units import currency_in, show_value

_QUESTIONS = {
    "earned": "One that really is {acted_on} earns",
    "lost": "One that turns out {other} loses",
    "cost": "Acting on a row costs, besides",
    "missed": "Each {acted_on} that is left alone loses",
}
_CHOOSE_A_SIDE = (
    "First choose the rows that you act on. A lender approves those who will repay, "
    "and a mailing goes to those who will buy."
)


def ask_for_payoffs(parent: QWidget, session: Session) -> None:
    dialog = PayoffsDialog(parent, session.analysis)
    if not prompts.accepted(dialog):
        return
    payoffs = named_payoffs(dialog.cells, dialog.target)
    changes = {"payoffs": payoffs, "currency": dialog.currency, **dialog.actions_form.changes()}
    if not payoffs:
        changes = {"payoffs": None, "currency": None}
    if payoffs or dialog.target.decision.payoffs:
        name = "Set the payoffs" if payoffs else "Remove the payoffs"
        session.do(Step(name, lambda analysis, _: deciding.with_rule(analysis, **changes)))


class PayoffsDialog(Dialog):
    def __init__(self, parent: QWidget, analysis: Analysis) -> None:
        super().__init__(parent, "What is each result worth?")
        self.target = target = analysis.model.target
        self.cells, self.currency = cells_in(target.decision), target.currency
        self.columns = analysis.prepared.frame.columns.tolist() if analysis.can_train else []
        self.actions_form, self.matrix = ActionsForm(target, with_names=target.width <= MOST_FIELDS), _Matrix(target)
        self.fields = {name: QLineEdit(placeholderText="0") for name in _QUESTIONS}
        self.questions = {name: label(wrap=False) for name in _QUESTIONS}
        for name, field in self.fields.items():
            field.setAlignment(Qt.AlignmentFlag.AlignRight)
            field.textChanged.connect(lambda _: self._read())
            self.actions_form.form.addRow(self.questions[name], field)
        self.uses_matrix, self.meaning = QCheckBox("Give every combination, in a table"), label(role="strong")
        self.meaning.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        if self.cells:
            self.add_other_button("Remove payoffs", self._remove)
        about = label("What one row brings, in any currency. Write a loss with a minus sign.")
        self.table = holding(column(about, self.matrix))
        self.formulas = self._formula_help(summable_columns(analysis.prepared) if self.columns else [])
        self.lay_out(self.actions_form, self.table, self.formulas, self.uses_matrix, self.meaning, grows=self.table)
        self.uses_matrix.setVisible(target.is_binary)

        self.uses_matrix.clicked.connect(self._show_form)
        self._show_form(in_matrix=self.uses_matrix.isHidden())
        self.matrix.itemChanged.connect(lambda _: self._read())
        self.actions_form.changed.connect(self._read)
        if self.actions_form.has_side and not self.uses_matrix.isChecked():
            self.fields["earned"].setFocus()

    def _formula_help(self, columns: Sequence[str]) -> QWidget:
        menu = QMenu(self)
        for name in columns:
            menu.addAction(unmnemonic(name), partial(self._insert, bracketed(name)))
        about = label("An amount can depend on a column, such as 0.1 * [Amount].", "note", wrap=False)
        made = holding(row(about, STRETCH, menu_button("Insert a column", menu)))
        if not columns:
            made.hide()
        return made

    def _insert(self, text: str) -> None:
        if not self.uses_matrix.isChecked():
            focused = self.focusWidget()
            next((field for field in self.fields.values() if field is focused), self.fields["earned"]).insert(text)
        elif (place := self.matrix.currentIndex()).isValid():
            self.matrix.setItem(place.row(), place.column(), QTableWidgetItem(f"{place.data() or ''}{text}"))

    def _show_form(self, in_matrix: bool) -> None:
        terms = None if in_matrix else two_class_payoffs(self.cells, max(self.actions_form.acted_on.currentIndex(), 0))
        self.uses_matrix.setChecked(terms is None)
        self.table.setVisible(terms is None)
        with QSignalBlocker(self.matrix):
            self.matrix.show_cells(self.cells, self.currency)
        for name, field in self.fields.items():
            self.actions_form.form.setRowVisible(field, terms is not None)
            with QSignalBlocker(field):
                field.setText(_text(getattr(terms, name, 0), self.currency))
        self._read()
        self.actions_form.adjustSize()  # Or it keeps the room of the rows that were hidden.
        self.actions_form.updateGeometry()
        self.adjustSize()

    def _read(self) -> None:
        self._word_questions()
        for part in (*self.fields.values(), self.matrix, self.formulas, self.ok):
            part.setEnabled(self.actions_form.has_side)
        if not self.actions_form.has_side:
            self.meaning.setText(_CHOOSE_A_SIDE)
            return
        try:
            cells, currency = self._typed_cells(), self._typed_currency()
            checked_payoffs(named_payoffs(cells, self.target) or {})
            target = self.actions_form.named_target()
        except TreeguiError as error:
            self.meaning.setText(str(error))
            self.ok.setEnabled(False)
            return
        self.cells, self.currency = cells, currency
        meaning = payoffs_account(target.with_decision(payoffs=payoff_matrix(cells, target.width), formulas=()))
        if has_formulas(cells):
            meaning = "Each result will be valued by its row's own amounts."
        self.meaning.setText(meaning or "Each group will take the decision that pays best.")

    def _word_questions(self) -> None:
        names, place = quoted_names(self.target), self.actions_form.acted_on.currentIndex()
        for name, question in _QUESTIONS.items():
            acted_on, other = (names[place], names[place == 0]) if self.actions_form.has_side else ("…", "…")
            text = question.format(acted_on=acted_on, other=other)
            self.questions[name].setText(text)
            self.fields[name].setAccessibleName(text)

    def _typed_cells(self) -> Cells:
        if self.uses_matrix.isChecked():
            return {place: amount for place, text in self.matrix.texts().items() if (amount := self._amount(text))}
        amounts = {name: self._amount(field.text()) for name, field in self.fields.items()}
        # Taken as it stands, a loss of -5,000 would be a gain.
        if any(_text(amounts[name]).startswith(("-", "−")) for name in ("lost", "cost", "missed")):
            raise TreeguiError("Write a loss or a cost without a minus sign.")
        return TwoClassPayoffs(label=self.actions_form.acted_on.currentIndex(), **amounts).cells

    def _typed_currency(self) -> str | None:
        texts = (
            self.matrix.texts().values() if self.uses_matrix.isChecked() else map(QLineEdit.text, self.fields.values())
        )
        signs = {currency_in(text) for text in texts if "[" not in text} - {None}
        if len(signs) > 1:
            raise TreeguiError("Write all the amounts in one currency.")
        return next(iter(signs), None)

    def _amount(self, text: str) -> Amount:
        if "[" not in text:
            return typed_value(Feature("The amount", "number"), text) if text.strip() else 0.0
        for part in parse(text).walk():
            if part.form is Form.COLUMN and self.columns:
                find_name(part.text, self.columns)
        return text.strip().removeprefix("=").strip()

    def _remove(self) -> None:
        self.cells = {}
        self.accept()


class _Matrix(QTableWidget):
    def __init__(self, target: Target) -> None:
        super().__init__(target.width, target.width)
        self.setAccessibleName("Payoffs")
        self.setVerticalHeaderLabels([f"Predicted {name}" for name in quoted_names(target)])
        self.setHorizontalHeaderLabels([f"Really\n{name}" for name in quoted_names(target)])
        self.setSizeAdjustPolicy(QTableWidget.SizeAdjustPolicy.AdjustToContents)
        self.resizeColumnsToContents()
        self.horizontalHeader().setMinimumSectionSize(max(map(self.columnWidth, range(target.width))))
        self.horizontalHeader().setSectionResizeMode(self.horizontalHeader().ResizeMode.Stretch)

    def show_cells(self, cells: Cells, currency: str | None) -> None:
        self.clearContents()
        for place, amount in cells.items():
            self.setItem(*place, QTableWidgetItem(_text(amount, currency)))

    def texts(self) -> dict[tuple[int, int], str]:
        places = [(predicted, actual) for predicted in range(self.rowCount()) for actual in range(self.rowCount())]
        return {place: item.text() for place in places if (item := self.item(*place))}


def _text(amount: Amount, currency: str | None = None) -> str:
    return amount if isinstance(amount, str) else show_value(amount, currency) if amount else ""

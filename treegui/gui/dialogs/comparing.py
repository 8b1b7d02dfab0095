"""Comparing two values of a column: which they are, what to compare between them, and what was known beforehand."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QListWidget, QListWidgetItem, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.changes import label_of
from treegui.analysis.columns.comparing import Choices, choices_for
from treegui.analysis.session import Session, Step
from treegui.analysis.training import compared
from treegui.base.progress import Progress
from treegui.base.words import one_line
from treegui.gui.dialogs import prompts
from treegui.gui.style import GRID, px
from treegui.gui.widgets.basic import STRETCH, Choice, OkCancel, column, holding, label, row
from treegui.learn.options import SPECS
from treegui.model.targets import Experiment, Periods

# What each kind finds, and the names of its two sides.
_KINDS = {
    Experiment.compare_as: ("The tree finds whom an offer or a treatment persuades.", "Control group", "Treated group"),
    Periods.compare_as: ("The tree finds where a change came from.", "Earlier period", "Later period"),
}
_AFTERWARDS = "Was any of these measured after the offer? Untick it, or it will distort the effect."
_WIDTH, _LIST_HEIGHT = 460, 160


class CompareDialog(QDialog):
    def __init__(self, parent: QWidget, analysis: Analysis, name: str, choices: Choices) -> None:
        super().__init__(parent)
        self.name, self.choices, self.stops = name, choices, False
        title = partial(label_of, analysis.options)
        self.setWindowTitle(f"Compare the values of {one_line(title(name))}")
        self.kind, self.baseline, self.versus, self.outcome = (
            Choice(about, lambda _: self._refresh())
            for about in (SPECS["compare_as"].label, "Baseline", "Versus", SPECS["outcome"].label)
        )
        self.target = Choice("What to compare", lambda _: self._offer_outcomes())
        self.kind.offer([(text, key) for key, text in SPECS["compare_as"].choices.items()], choices.compare_as)
        for choice, side in zip((self.baseline, self.versus), choices.sides, strict=True):
            choice.offer([(value, value) for value in choices.values], side)
        self.target.offer([(title(target), target) for target in choices.targets], choices.target)
        self.about, self.fault, self.is_ = label(role="muted"), label(role="caution"), label("is", wrap=False)
        self.side_names = [label(wrap=False), label(wrap=False)]

        self.inputs = QListWidget()
        self.inputs.setAccessibleName("Columns that were known before the offer")
        for other in choices.inputs:
            item = QListWidgetItem(one_line(title(other)), self.inputs)
            item.setCheckState(Qt.CheckState.Checked)
        self.inputs.setMaximumHeight(px(_LIST_HEIGHT))
        self.beforehand = holding(column(label(_AFTERWARDS), self.inputs))

        form = QFormLayout(verticalSpacing=GRID)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.addRow(label("These are", wrap=False), self.kind)
        form.addRow(self.side_names[0], self.baseline)
        form.addRow(self.side_names[1], self.versus)
        form.addRow(label("Compare", wrap=False), row(self.target, self.is_, self.outcome, grows=self.target))
        self.buttons = OkCancel(self)
        self.buttons.ok.setText("Compare")
        if analysis.options.compare is not None:
            self.buttons.addButton("Stop comparing", QDialogButtonBox.ButtonRole.ResetRole).clicked.connect(self._stop)
        parts = (self.about, form, self.beforehand, self.fault, STRETCH, self.buttons)
        self.setLayout(column(*parts, margin=12, spacing=12))
        self.setMinimumWidth(px(_WIDTH))
        self._offer_outcomes()

    def _stop(self) -> None:
        self.stops = True
        self.accept()

    def _offer_outcomes(self) -> None:
        measurable = self.choices.targets[str(self.target.value)]
        self.outcome.offer([(name, name) for name in measurable.classes], measurable.outcome)
        for part in (self.is_, self.outcome):
            part.setVisible(bool(measurable.classes))
        for place, name in enumerate(self.choices.inputs):
            self.inputs.setRowHidden(place, name == self.target.value)
        self._refresh()

    def _refresh(self) -> None:
        about, *names = _KINDS[str(self.kind.value)]
        self.about.setText(about)
        for side, name in zip(self.side_names, names, strict=True):
            side.setText(name)
        self.beforehand.setVisible(self.kind.value == Experiment.compare_as)
        are_same = self.baseline.value == self.versus.value
        self.fault.setText("Choose two different values.")
        self.fault.setVisible(are_same)
        self.buttons.ok.setEnabled(not are_same)
        self.adjustSize()

    @property
    def changes(self) -> dict[str, Any]:
        """To the options."""
        sides = {"baseline": self.baseline.value, "versus": self.versus.value}
        outcome = self.outcome.value if self.outcome.count() else None
        return {"compare": self.name, "compare_as": self.kind.value, "outcome": outcome, **sides}

    @property
    def unticked(self) -> list[str]:
        items = zip(self.choices.inputs, map(self.inputs.item, range(self.inputs.count())), strict=True)
        is_asked = self.kind.value == Experiment.compare_as
        return [name for name, item in items if is_asked and item.checkState() != Qt.CheckState.Checked]


def ask_to_compare(parent: QWidget, session: Session, name: str) -> None:
    """Once the steps under way are done."""

    def look(analysis: Analysis) -> None:
        if analysis.can_train and name in analysis.prepared.frame:
            session.jobs.run(CompareDialog, partial(choices_for, analysis, name), partial(ask, analysis), "Looking")

    def ask(analysis: Analysis, choices: Choices) -> None:
        dialog = CompareDialog(parent, analysis, name, choices)
        if not prompts.accepted(dialog):
            return
        if dialog.stops:
            stop_comparing(session)
            return
        target, changes, unticked = str(dialog.target.value), dialog.changes, dialog.unticked

        def work(now: Analysis, progress: Progress) -> Analysis:
            return compared(now, target, changes, unticked, progress)

        session.do(Step(f"Compare the values of {name}", work, "Training", rebuilds=True, targets=(target,)))

    session.when_settled(look)


def stop_comparing(session: Session) -> None:
    session.change_options("Stop comparing", lambda options: options.changed(compare=None))

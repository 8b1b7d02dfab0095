"""Comparing two values of a column: which they are, what to compare between them, and what was known beforehand."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.changes import label_of
from treegui.analysis.columns.comparing import Choices, choices_for
from treegui.analysis.session import Session, Step
from treegui.analysis.training import compared
from treegui.base.progress import Progress
from treegui.gui.dialogs import prompts
from treegui.gui.dialogs.dialog import Dialog
from treegui.gui.style import px
from treegui.gui.widgets.basic import STRETCH, column, form, holding, label, row
from treegui.gui.widgets.fields import Choice, TickList
from treegui.learn.options import SPECS
from treegui.model.targets import Experiment, Periods

# What each kind finds, and the names of its two sides.
_KINDS = {
    Experiment.compare_as: ("The tree finds whom an offer or a treatment persuades.", "Control group", "Treated group"),
    Periods.compare_as: ("The tree finds where a change came from.", "Earlier period", "Later period"),
}
_AFTERWARDS = "Was any of these measured after the offer? Untick it, or it will distort the effect."
_LIST_HEIGHT = 140


class CompareDialog(Dialog):
    def __init__(self, parent: QWidget, analysis: Analysis, name: str, choices: Choices) -> None:
        self.title_of = partial(label_of, analysis.options)
        super().__init__(parent, f"Compare the values of {self.title_of(name)}", "Compare")
        self.name, self.choices, self.sides, self.stops = name, choices, choices.sides, False
        self.kind, self.baseline, self.versus, self.outcome = (
            Choice(about, lambda _: self._refresh())
            for about in (SPECS["compare_as"].label, "Baseline", "Versus", SPECS["outcome"].label)
        )
        self.target = Choice("What to compare", lambda _: self._offer_outcomes())
        self.kind.offer([(text, key) for key, text in SPECS["compare_as"].choices.items()], choices.compare_as)
        self._show_sides()
        self.target.offer([(self.title_of(target), target) for target in choices.targets], choices.target)
        self.about, self.is_ = label(role="muted"), label("is", wrap=False)
        self.side_names = [label(wrap=False), label(wrap=False)]
        self.inputs = TickList[str]("Known before the offer")
        self.inputs.list.setFixedHeight(px(_LIST_HEIGHT))
        self.beforehand = holding(column(self.inputs, label(_AFTERWARDS, "note")))
        fields = form(
            ("These are", self.kind),
            (self.side_names[0], self.baseline),
            (self.side_names[1], self.versus),
            ("Compare", row(self.target, self.is_, self.outcome, grows=self.target)),
        )
        if analysis.options.compare is not None:
            self.add_other_button("Stop comparing", self._stop)
        self.lay_out(self.about, fields, self.beforehand, STRETCH)
        self._offer_outcomes()

    def _stop(self) -> None:
        self.stops = True
        self.accept()

    def _show_sides(self) -> None:
        for choice, side in zip((self.baseline, self.versus), self.sides, strict=True):
            choice.offer_names(self.choices.values, side)

    def _offer_outcomes(self) -> None:
        measurable = self.choices.targets[str(self.target.value)]
        self.outcome.offer_names(measurable.classes, measurable.outcome)
        for part in (self.is_, self.outcome):
            part.setVisible(self.outcome.count() > 0)
        inputs = {name: self.title_of(name) for name in self.choices.inputs if name != self.target.value}
        self.inputs.offer_again(inputs, usual=inputs)
        self._refresh()

    def _refresh(self) -> None:
        about, *names = _KINDS[str(self.kind.value)]
        self.about.setText(about)
        for side, name in zip(self.side_names, names, strict=True):
            side.setText(name)
        self.beforehand.setVisible(self.kind.value == Experiment.compare_as)
        picked = str(self.baseline.value), str(self.versus.value)
        self.sides = self.sides[::-1] if picked[0] == picked[1] else picked  # To pick the other's value swaps them.
        self._show_sides()
        self.adjustSize()

    @property
    def changes(self) -> dict[str, Any]:
        """To the options."""
        sides = {"baseline": self.baseline.value, "versus": self.versus.value}
        outcome = self.outcome.value if self.outcome.count() else None
        return {"compare": self.name, "compare_as": self.kind.value, "outcome": outcome, **sides}

    @property
    def unticked(self) -> list[str]:
        ticked = set(self.inputs.ticked)
        return [] if self.beforehand.isHidden() else [name for name in self.inputs.items if name not in ticked]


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

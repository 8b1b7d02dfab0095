"""The formulas that validation supports, for the user to choose among."""

from functools import partial

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.suggestions import NOTHING_FOUND, Suggestion, skill_name, suggestions
from treegui.base.jobs import Jobs
from treegui.gui.dialogs.dialog import PreviewDialog
from treegui.gui.widgets.basic import label
from treegui.gui.widgets.fields import TickList

_FOUND = (
    "Each of these made a small tree better in cross-validation, without any test row. "
    "Tick those that mean something in your work."
)


class SuggestionsDialog(PreviewDialog):
    def __init__(self, parent: QWidget, analysis: Analysis, jobs: Jobs) -> None:
        super().__init__(parent, jobs, "Suggested columns", "Add the ticked columns")
        self.skill = skill_name(analysis.problem)
        self.about = label("Trying ratios, differences and the like on the training rows…")
        self.found = TickList[Suggestion]("Columns to add", lambda: self.allow(bool(self.chosen)))
        self.found.list.setWordWrap(True)
        self.lay_out(self.about, self.found, self.fault, grows=self.found, width=640, height=300)
        self.found.list.setFocus()
        names = analysis.prepared.frame.columns.tolist()
        self.run(partial(suggestions, analysis.problem, analysis.options, names), self._show, "Trying columns")

    @property
    def chosen(self) -> dict[str, str]:
        return {suggestion.name: suggestion.formula for suggestion in self.found.ticked}

    def _show(self, found: list[Suggestion]) -> None:
        self.about.setText(_FOUND if found else NOTHING_FOUND)
        self.found.offer({suggestion: self._text(suggestion) for suggestion in found})
        if not found:
            self.found.hide()
            self.buttons.setStandardButtons(QDialogButtonBox.StandardButton.Close)
            self.resize(self.width(), self.heightForWidth(self.width()))

    def _text(self, found: Suggestion) -> str:
        change = f"{found.skill_without:.2f} → {found.skill_with:.2f} ({found.gain:+.2f})"
        return f"{found.name} = {found.formula}. {self.skill}: {change}"

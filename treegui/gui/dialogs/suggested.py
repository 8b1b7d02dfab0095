"""The formulas that validation supports, for the user to choose among."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QProgressBar,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.suggestions import NOTHING_FOUND, Suggestion, skill_name, suggestions
from treegui.base.jobs import Jobs
from treegui.base.words import one_line
from treegui.gui.widgets.basic import column, having, label, tip

_MESSAGE_HEIGHT = 110


class SuggestionsDialog(QDialog):
    def __init__(self, parent: QWidget, analysis: Analysis, jobs: Jobs) -> None:
        super().__init__(parent)
        self.setWindowTitle("Suggested columns")
        self.found: list[Suggestion] = []
        self.about = label("Trying ratios, differences and the like on the training rows…")
        self.busy = QProgressBar(minimum=0, maximum=0, textVisible=False)
        self.list = having(QTreeWidget(), rootIsDecorated=False, alternatingRowColors=True)
        self.list.setAccessibleName("Suggested columns")
        self.list.setHeaderLabels(["Column", "Formula", skill_name(analysis.problem), "Adds"])
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        for place in (0, 1):
            self.list.header().setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.add = self.buttons.addButton("Add the ticked columns", QDialogButtonBox.ButtonRole.AcceptRole)
        self.add.setEnabled(False)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.list.itemChanged.connect(lambda: self.add.setEnabled(bool(self.chosen)))
        self.setLayout(column(self.about, self.busy, self.list, self.buttons, grows=self.list, margin=12))
        self.resize(640, 280)
        self.finished.connect(lambda _: jobs.drop(self))

        def failed(error: BaseException) -> None:
            self.reject()
            jobs.report(error)

        names = analysis.prepared.frame.columns.tolist()
        jobs.run(
            self,
            lambda progress: suggestions(analysis.problem, analysis.options, names, progress),
            self._show,
            failed=failed,
        )

    @property
    def chosen(self) -> dict[str, str]:
        items = map(self.list.topLevelItem, range(len(self.found)))
        are_ticked = [item is not None and item.checkState(0) == Qt.CheckState.Checked for item in items]
        return {
            suggestion.name: suggestion.formula
            for suggestion, is_ticked in zip(self.found, are_ticked, strict=True)
            if is_ticked
        }

    def _show(self, found: list[Suggestion]) -> None:
        self.found = found
        self.busy.hide()
        self.about.setText(
            "Each of these made a small tree better in cross-validation, without any test row. "
            "Tick those that mean something in your work."
            if found
            else NOTHING_FOUND
        )
        if not found:
            self.list.hide()
            self.add.hide()
            self.buttons.setStandardButtons(QDialogButtonBox.StandardButton.Close)
            self.resize(self.width(), _MESSAGE_HEIGHT)
        for suggestion in found:
            change = f"{suggestion.skill_without:.2f} → {suggestion.skill_with:.2f}"
            item = QTreeWidgetItem(
                [one_line(suggestion.name), one_line(suggestion.formula), change, f"{suggestion.gain:+.2f}"]
            )
            item.setCheckState(0, Qt.CheckState.Unchecked)
            item.setToolTip(0, tip(suggestion.name))
            item.setToolTip(1, tip(suggestion.formula))
            self.list.addTopLevelItem(item)

"""Putting the rows of other files or sheets under our own."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from treegui.analysis.combining.planning import stacked_under
from treegui.base.jobs import Jobs
from treegui.base.progress import Progress
from treegui.base.words import count
from treegui.gui.combining.dialog import CombiningDialog, Preview
from treegui.gui.dialogs.questions import answered
from treegui.table.choices import Question
from treegui.table.notation import source_column
from treegui.table.read import Table

_ROWS_OF_EACH = 3


class StackDialog(CombiningDialog):
    def __init__(self, parent: QWidget, jobs: Jobs, ours: Table) -> None:
        purpose = "Choose files or sheets that have more rows of the same kind, such as other months."
        super().__init__(parent, jobs, ours, "Stack more rows", purpose, "Stack them")
        self.lay_out("Add the rows of")
        self._choices = ours.choices

    def use_other(self, other: Table | None) -> None:
        if other is not None:
            self.run(partial(_stacked, replace(self.ours, choices=self._choices), other), self.draw)

    def failed(self, error: BaseException) -> None:
        if isinstance(error, Question) and (again := answered(self, self.jobs, error, self._choices)):
            self._choices = again
            self.use_other(self.other.table)
        else:
            super().failed(error)


def _stacked(ours: Table, other: Table, progress: Progress) -> Preview:
    table = stacked_under(ours, other, progress)
    frame = table.frame
    source = str(source_column(frame))
    shown = frame.groupby(source, observed=True).head(_ROWS_OF_EACH)[[source, *frame.columns.drop([source])]]
    size = f"{count(len(frame), 'row')} from {count(frame[source].nunique(), 'table')}. These are the first of each."
    return Preview(table, f"Stack {other.name}", shown, [size, *table.notes])

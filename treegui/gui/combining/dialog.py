"""What the dialogs that combine tables share: choices on the left, and on the right the table that they would give."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd
from PySide6.QtWidgets import QWidget

from treegui.base.jobs import Jobs
from treegui.base.progress import Progress
from treegui.gui.combining.other_table import OtherTable
from treegui.gui.dialogs.dialog import PreviewDialog, Result
from treegui.gui.style import GRID, px
from treegui.gui.widgets import tables
from treegui.gui.widgets.basic import column, holding, label, row, scrolling, show_text
from treegui.table.read import Table

_MOST_NOTES = 6  # More would push the rows out of sight.


@dataclass(frozen=True)
class Preview:
    table: Table  # Ours, as it would be.
    step_name: str
    shown: pd.DataFrame
    notes: Sequence[str]


class CombiningDialog(PreviewDialog):
    """`preview` is the result of the choices, once they have given one."""

    def __init__(self, parent: QWidget, jobs: Jobs, ours: Table, title: str, purpose: str, action: str) -> None:
        super().__init__(parent, jobs, title, action)
        self.ours, self._purpose = ours, purpose
        self.preview: Preview | None = None
        self.other = OtherTable(jobs, self._take_other)
        self.rows, self.notes, self.invitation = tables.Table("Preview"), label(), label(purpose, role="hint")

    def lay_out_sides(self, heading: str, choices: QWidget | None = None, *under_fault: QWidget) -> None:
        side = column(label(heading, role="strong"), self.other)
        if choices:
            side.addWidget(choices, 1)
            choices.hide()
        side.addStretch(0)
        left = scrolling(holding(side))
        left.setFixedWidth(px(380))
        shown = column(self.invitation, self.rows)
        right = column(self.notes, self.fault, *under_fault, shown, grows=shown)
        body = row(left, right, grows=right, spacing=2 * GRID)
        self.lay_out(body, grows=body, width=1080, height=620)
        self.ask_for(self._purpose)

    def use_other(self, other: Table | None) -> None:
        raise NotImplementedError

    def _take_other(self, other: Table | None) -> None:
        self.ask_for(self._purpose)
        self.use_other(other)

    def ask_for(self, wanted: str) -> None:
        """There is nothing to show until the user has chosen more."""
        self.jobs.drop(self)
        self.invitation.setText(wanted)
        self.show_rows(None)

    def try_out(self, work: Callable[[Progress], Result], done: Callable[[Result], object]) -> None:
        self.preview = None
        self.rows.setEnabled(False)
        self.run(work, done, "Working")

    def draw(self, preview: Preview) -> None:
        self.show_rows(preview.shown, preview.notes)
        self.preview = preview
        self.allow(True)

    def fail(self, error: BaseException) -> None:
        self.invitation.clear()
        self.show_rows(None)
        super().fail(error)

    def show_rows(self, frame: pd.DataFrame | None, notes: Sequence[str] = (), fault: str = "") -> None:
        self.preview = None
        self.allow(False, fault)
        more = [f"There are {len(notes) - _MOST_NOTES:,} more notes."] if len(notes) > _MOST_NOTES + 1 else []
        show_text(self.notes, "\n".join([*notes[:_MOST_NOTES], *more] if more else notes))
        self.invitation.setVisible(frame is None)
        self.rows.setVisible(frame is not None)
        self.rows.setEnabled(True)
        self.rows.fill(tables.Content() if frame is None else tables.frame_content(frame))

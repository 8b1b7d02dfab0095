"""The frame that the three verbs share: choices on the left, and on the right the table that they would give."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import pandas as pd
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from treegui.base.errors import TreeguiError
from treegui.base.jobs import Jobs
from treegui.base.progress import Cancelled, Progress
from treegui.gui.combining.other_table import OtherTable
from treegui.gui.style import GRID, px
from treegui.gui.widgets import tables
from treegui.gui.widgets.basic import OkCancel, OneLine, column, holding, label, row, scrolling, show_text
from treegui.table.read import Table

Result = TypeVar("Result")
_MOST_NOTES = 6


@dataclass(frozen=True)
class Preview:
    table: Table  # Ours, as it would be.
    step_name: str
    shown: pd.DataFrame
    notes: Sequence[str]


class CombiningDialog(QDialog):
    """`preview` is the result of the choices, once they have given one."""

    def __init__(self, parent: QWidget, jobs: Jobs, ours: Table, title: str, purpose: str, action: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.jobs, self.ours, self._purpose = jobs, ours, purpose
        self.preview: Preview | None = None
        self.other = OtherTable(jobs, self._take_other)
        self.rows, self.notes, self.problem = tables.Table("Preview"), label(), label(role="caution")
        self.invitation = label(purpose, role="hint")
        self.stage, self.bar = OneLine("note"), QProgressBar(textVisible=False)
        self.bar.setFixedSize(120, 6)
        self.bar.setAccessibleName("Progress")
        self.buttons = OkCancel(self)
        self.buttons.ok.setText(action)
        self.finished.connect(lambda _: jobs.drop(self))
        self.finished.connect(lambda _: jobs.drop(self.other))
        timer = QTimer(self, interval=100)
        timer.timeout.connect(self._follow)
        timer.start()

    def lay_out(self, heading: str, choices: Sequence[QWidget] = (), beneath_problem: Sequence[QWidget] = ()) -> None:
        side = column(label(heading, role="strong"), self.other)
        for part in choices:
            side.addWidget(part, 1)
        side.addStretch(0)
        left = scrolling(holding(side))
        left.setFixedWidth(px(380))
        right = column(self.notes, self.problem, *beneath_problem)
        for part in (self.invitation, self.rows):
            right.addWidget(part, 1)
        body = row(left, right, grows=right, spacing=2 * GRID)
        self.setLayout(column(body, row(self.bar, self.stage, self.buttons, grows=self.stage), grows=body, margin=12))
        self.resize(1080, 620)
        self.ask_for(self._purpose)
        self._follow()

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

    def run(self, work: Callable[[Progress], Result], done: Callable[[Result], object]) -> None:
        self.preview = None
        self.buttons.ok.setEnabled(False)
        self.rows.setEnabled(False)
        self.jobs.run(self, work, done, "Working", self.failed)

    def draw(self, preview: Preview) -> None:
        self.show_rows(preview.shown, preview.notes)
        self.preview = preview
        self.buttons.ok.setEnabled(True)

    def failed(self, error: BaseException) -> None:
        self.invitation.clear()
        self.show_rows(None, problem=str(error) if isinstance(error, TreeguiError) else "")
        if not isinstance(error, TreeguiError | Cancelled):
            self.jobs.report(error)

    def show_rows(self, frame: pd.DataFrame | None, notes: Sequence[str] = (), problem: str = "") -> None:
        self.preview = None
        self.buttons.ok.setEnabled(False)
        more = [f"There are {len(notes) - _MOST_NOTES:,} more notes."] if len(notes) > _MOST_NOTES + 1 else []
        show_text(self.notes, "\n".join([*notes[:_MOST_NOTES], *more] if more else notes))
        show_text(self.problem, problem)
        self.invitation.setVisible(frame is None)
        self.rows.setVisible(frame is not None)
        self.rows.setEnabled(True)
        self.rows.fill(tables.Content() if frame is None else tables.frame_content(frame))

    def _follow(self) -> None:
        job = self.jobs.live.get(self) or self.jobs.live.get(self.other)
        self.bar.setVisible(job is not None)
        self.stage.say(f"{job.stage or job.title}…" if job else "")
        if job:
            self.bar.setRange(0, 100 if job.share >= 0 else 0)
            self.bar.setValue(int(100 * job.share))

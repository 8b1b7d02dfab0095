"""What every dialog shares: its title, its margins, its buttons, and a line that says what is wrong."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from treegui.base.errors import TreeguiError
from treegui.base.jobs import Job, Jobs
from treegui.base.progress import Progress
from treegui.base.words import one_line
from treegui.gui.shell.status import JobProgress
from treegui.gui.style import GRID, px
from treegui.gui.widgets.basic import Part, button, column, having, label, row, show_text

Result = TypeVar("Result")


class Dialog(QDialog):
    def __init__(self, parent: QWidget | None, title: str, action: str = "OK") -> None:
        """`action` is the text of the button that accepts it."""
        super().__init__(parent)
        self.setWindowTitle(one_line(title))
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.ok = having(self.buttons.button(QDialogButtonBox.StandardButton.Ok), text=action, role="main")
        self.fault, self.button_row = label(role="caution"), row(self.buttons)
        self.fault.hide()

    def lay_out(self, *parts: Part, grows: Part = None, width: int = 520, height: int = 0) -> None:
        """The parts go above the buttons. With no `height`, it is as tall as they need."""
        self.setLayout(column(*parts, self.button_row, grows=grows, margin=2 * GRID, spacing=GRID + 2))
        if height:
            self.resize(px(width), px(height))
        else:
            self.setMinimumWidth(width)

    def add_other_button(self, text: str, act: Callable[[], object]) -> None:
        self.buttons.addButton(button(text, act), QDialogButtonBox.ButtonRole.ResetRole)

    def allow(self, is_ready: bool, fault: str = "") -> None:
        """Whether it can be accepted as it is filled in. `fault` shows where a subclass has placed that label."""
        self.ok.setEnabled(is_ready)
        show_text(self.fault, fault)

    @contextmanager
    def checking(self) -> Iterator[None]:
        """A mistake that is raised within is shown, and stops the dialog from being accepted."""
        try:
            yield
        except TreeguiError as error:
            self.allow(False, str(error))


class PreviewDialog(Dialog):
    """It tries the user's choices on a worker. Its jobs, and those of its widgets, end when it closes."""

    def __init__(self, parent: QWidget, jobs: Jobs, title: str, action: str = "OK") -> None:
        super().__init__(parent, title, action)
        self.jobs, self.progress = jobs, JobProgress(self._follow)
        self.button_row.insertWidget(0, self.progress, 1)
        self.finished.connect(self._drop_jobs)

    def run(self, work: Callable[[Progress], Result], done: Callable[[Result], object], title: str = "") -> None:
        """It cannot be accepted until `done` allows it. Work that has a `title` shows its progress."""
        self.ok.setEnabled(False)
        self.jobs.run(self, work, done, title, self.fail)

    def fail(self, error: BaseException) -> None:
        if isinstance(error, TreeguiError):
            self.allow(False, str(error))
        else:
            self.jobs.report(error)

    def _own_jobs(self) -> list[Job]:
        channels = [self, *self.findChildren(QWidget)]
        return [job for job in self.jobs.live.values() if job.channel in channels]

    def _follow(self) -> None:
        self.progress.show_job(next((job for job in self._own_jobs() if job.title), None))

    def _drop_jobs(self) -> None:
        for job in self._own_jobs():
            self.jobs.drop(job.channel)

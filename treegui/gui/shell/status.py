"""The last message, and the job that the user is waiting for."""

import time
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from treegui.base.jobs import Job, Jobs
from treegui.gui.style import GRID, px
from treegui.gui.widgets.basic import OneLine, button, having, holding, row

_ROOM_FOR_MENUS = 260
_EVERY_MS = 50  # Often enough for a bar to seem to move smoothly.
_SHOWN_AFTER = 0.15  # Seconds. A bar for less would only flicker.
_COMPILING_AFTER = 1.5  # Seconds. Loading what was compiled before takes less.
WARM_UP = "warm-up"  # The channel of the job that compiles the learners.
FIRST_RUN = "Compiling the learners for this computer. This happens once, and takes about 15 seconds."


class JobProgress(QWidget):
    """The stage of a job, and its bar. It asks `follow` again and again to say which job, through `show_job`."""

    def __init__(self, follow: Callable[[], object]) -> None:
        super().__init__()
        self.stage, self.bar = OneLine("note"), having(QProgressBar(textVisible=False), accessibleName="Progress")
        self.stage.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.bar.setFixedSize(120, 6)
        self.setLayout(row(self.stage, self.bar, grows=self.stage))
        self.show_job(None)
        timer = QTimer(self, interval=_EVERY_MS)
        timer.timeout.connect(follow)
        timer.start()

    def show_job(self, job: Job | None, otherwise: str = "") -> None:
        self.bar.setVisible(job is not None)
        self.stage.say(f"{job.stage or job.title}…" if job else otherwise)
        if job:
            self.bar.setRange(0, 100 if job.share >= 0 else 0)  # With no range, it only shows that work goes on.
            self.bar.setValue(int(100 * job.share))


class Status(QWidget):
    def __init__(self, jobs: Jobs, cancel: Callable[[], object]) -> None:
        super().__init__()
        self.jobs, self.message, self.progress = jobs, OneLine("note"), JobProgress(self._follow)
        self.cancel = button("Cancel", cancel, "Stop, and keep what was open (Esc)", "link")
        self.waiting = holding(row(self.progress, self.cancel, grows=self.progress))
        self.message.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(row(self.message, self.waiting, margin=(GRID, 0, 12, 0)))
        self.waiting.hide()

    def stand_beside(self, menus: QWidget) -> None:
        self.setParent(menus)
        menus.installEventFilter(self)

    def eventFilter(self, menus: QObject, event: QEvent) -> bool:
        if isinstance(event, QResizeEvent):
            self.setGeometry(QRect(QPoint(), event.size()).adjusted(px(_ROOM_FOR_MENUS), 0, 0, 0))
        return False

    def _follow(self) -> None:
        now, warming = time.monotonic(), self.jobs.live.get(WARM_UP)
        job = next((job for job in self.jobs.live.values() if job.title and now - job.began > _SHOWN_AFTER), None)
        compiling = warming is not None and now - warming.began > _COMPILING_AFTER
        self.waiting.setVisible(job is not None or compiling)
        self.message.setVisible(self.waiting.isHidden())
        self.cancel.setVisible(job is not None)
        self.progress.show_job(None if compiling else job, FIRST_RUN)  # The bar's animation would slow the compiler.

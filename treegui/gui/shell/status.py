"""The last thing said, and the job that the user is waiting for."""

import time
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from treegui.base.jobs import Jobs
from treegui.gui.style import GRID, px
from treegui.gui.widgets.basic import OneLine, button, holding, row

_ROOM_FOR_MENUS = 260
_SHOWN_AFTER = 0.15  # Seconds. A bar for less would only flicker.
_COMPILING_AFTER = 1.5  # Seconds. Loading what was compiled before takes less.
WARM_UP = "warm-up"  # The channel of the job that compiles the learners.
FIRST_RUN = "Compiling the learners for this computer. This happens once, and takes about 15 seconds."


class Status(QWidget):
    def __init__(self, jobs: Jobs, cancel: Callable[[], object]) -> None:
        super().__init__()
        self.jobs, self.message, self.stage = jobs, OneLine("note"), OneLine("note")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedSize(120, 6)
        self.bar.setAccessibleName("Progress")
        self.cancel = button("Cancel", cancel, "Stop, and keep what was open (Esc)", "link")
        self.waiting = holding(row(self.stage, self.bar, self.cancel, grows=self.stage))
        for text in (self.message, self.stage):
            text.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(row(self.message, self.waiting))
        self.setContentsMargins(GRID, 0, 12, 0)
        self.waiting.hide()
        timer = QTimer(self, interval=50)
        timer.timeout.connect(self._follow)
        timer.start()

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
        if job or compiling:
            share = job.share if job and not compiling else 0
            self.bar.setVisible(not compiling)  # Its animation would slow the compiler.
            self.stage.say(f"{job.stage or job.title}…" if job and not compiling else FIRST_RUN)
            self.bar.setRange(0, 100 if share >= 0 else 0)  # With no range, it only shows that work goes on.
            self.bar.setValue(int(100 * share))

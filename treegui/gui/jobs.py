"""Slow work, off the window's thread. On each channel a newer job cancels the older, whose result is dropped."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from treegui.base.progress import Cancelled, Progress

Result = TypeVar("Result")


@dataclass(eq=False)
class Job:
    """One with a `title` shows in the status bar, where it can be cancelled."""

    channel: object
    done: Callable[[Any], object]
    failed: Callable[[BaseException], object]
    title: str
    stage: str = ""
    share: float = -1.0
    began: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        self.progress = Progress(self._note)

    def _note(self, stage: str, share: float) -> None:
        self.stage, self.share = stage, share


class Jobs(QObject):
    failed = Signal(object)
    _ended = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.live: dict[object, Job] = {}
        self._threads: list[threading.Thread] = []
        self._results: list[tuple[Job, object, BaseException | None]] = []
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        channel: object,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
        title: str = "",
        failed: Callable[[BaseException], object] | None = None,
    ) -> None:
        """`done` or `failed` is called on the window's thread."""
        self.drop(channel)
        job = self.live[channel] = Job(channel, done, failed or self.report, title)

        def attempt() -> None:
            try:
                self._results.append((job, work(job.progress), None))
            except BaseException as error:
                self._results.append((job, None, error))
            self._ended.emit()

        self._threads = [thread for thread in self._threads if thread.is_alive()]
        self._threads.append(threading.Thread(target=attempt, name=f"job {channel}", daemon=True))
        self._threads[-1].start()

    def report(self, error: BaseException) -> None:
        if not isinstance(error, Cancelled):
            self.failed.emit(error)

    def _deliver(self) -> None:
        job, result, error = self._results.pop(0)
        if self.live.get(job.channel) is job:
            del self.live[job.channel]
            if error is None:
                job.done(result)
            else:
                job.failed(error)

    def drop(self, channel: object) -> Job | None:
        if job := self.live.pop(channel, None):
            job.progress.cancel()
        return job

    def cancel(self) -> None:
        """Stop what the user is waiting for."""
        for job in [job for job in self.live.values() if job.title]:
            self.drop(job.channel)
            job.failed(Cancelled())

    def stop(self, patience: float = 3.0) -> bool:
        """Cancel everything, and say whether it all ended in time."""
        for channel in list(self.live):
            self.drop(channel)
        deadline = time.monotonic() + patience
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
        return not any(thread.is_alive() for thread in self._threads)

"""Slow work on other threads. On each channel a newer job cancels the older, whose result is dropped."""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from treegui.base.errors import TreeguiError
from treegui.base.progress import Cancelled, Progress

Result = TypeVar("Result")
OnFailure = Callable[[BaseException], object]


@dataclass(eq=False)
class Job:
    channel: Hashable
    done: Callable[[Any], object]
    failed: OnFailure
    title: str  # A job that has one is shown to the user, who can cancel it.
    writes: bool  # Whether it makes a file that the user asked for, and so must not be dropped unasked.
    stage: str = ""
    share: float = -1.0
    began: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        self.progress = Progress(self._note)

    def _note(self, stage: str, share: float) -> None:
        self.stage, self.share = stage, share


class Jobs:
    """A job's thread calls `wake` as it ends, which must lead to a call of `deliver` on the owner's thread."""

    def __init__(self, wake: Callable[[], object], show_error: OnFailure) -> None:
        self._wake, self._show_error = wake, show_error
        self.live: dict[Hashable, Job] = {}
        self._threads: dict[threading.Thread, Job] = {}
        self._ended: deque[tuple[Job, object, BaseException | None]] = deque()
        self._awaited: list[tuple[set[Job], Callable[[], object]]] = []

    def run(
        self,
        channel: Hashable,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
        title: str = "",
        failed: OnFailure | None = None,
        *,
        writes: bool = False,
    ) -> None:
        """`done` or `failed` is called on the owner's thread."""
        self.drop(channel)
        job = self.live[channel] = Job(channel, done, failed or self.report, title, writes)

        def attempt() -> None:
            try:
                self._ended.append((job, work(job.progress), None))
            except BaseException as error:
                self._ended.append((job, None, error))
            self._wake()

        thread = threading.Thread(target=attempt, daemon=True)
        self._threads = {other: running for other, running in self._threads.items() if other.is_alive()} | {thread: job}
        thread.start()

    def report(self, error: BaseException) -> None:
        if not isinstance(error, Cancelled):
            self._show_error(error)

    def explaining(self, explain: Callable[[TreeguiError], object]) -> OnFailure:
        """For `failed`: a mistake that the user can mend is explained in place, and any other error is reported."""
        return lambda error: explain(error) if isinstance(error, TreeguiError) else self.report(error)

    def deliver(self) -> None:
        while self._ended:
            job, result, error = self._ended.popleft()
            if self.live.get(job.channel) is not job:
                continue
            del self.live[job.channel]
            if error is None:
                job.done(result)
            else:
                job.failed(error)
        for waiting in list(self._awaited):
            if waiting in self._awaited and waiting[0].isdisjoint(self.live.values()):
                self._awaited.remove(waiting)
                waiting[1]()

    def after(self, jobs: list[Job], then: Callable[[], object]) -> None:
        """Call `then` once these have ended, however they end."""
        if jobs:
            self._awaited.append((set(jobs), then))
        else:
            then()

    @property
    def writing(self) -> list[Job]:
        return [job for job in self.live.values() if job.writes]

    @property
    def is_idle(self) -> bool:
        """Whether no thread is at work, not even one that has been dropped and has yet to notice."""
        return not any(thread.is_alive() for thread in self._threads)

    def drop(self, channel: Hashable) -> None:
        if job := self.live.pop(channel, None):
            job.progress.cancel()

    def cancel(self) -> None:
        """Stop what the user is waiting for."""
        for job in [job for job in self.live.values() if job.title]:
            self.drop(job.channel)
            job.failed(Cancelled())

    def stop(self, patience: float = 3.0) -> bool:
        """Cancel everything, and say whether it all ended in time. A writer is always given time to clear up."""
        self._awaited.clear()
        for channel in list(self.live):
            self.drop(channel)
        deadline = time.monotonic() + patience
        for thread, job in self._threads.items():
            thread.join(None if job.writes else max(deadline - time.monotonic(), 0))
        return self.is_idle

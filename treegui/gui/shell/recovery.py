"""Unsaved work is copied aside now and then, and offered back after a crash."""

import json
import uuid
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from treegui.analysis.analysis import Analysis
from treegui.analysis.project import PROJECT_ENDING, ProjectFile, save_project
from treegui.analysis.session import Session
from treegui.base.files import Stamp, write_text
from treegui.base.progress import Progress

_EVERY_MS = 20_000  # A crash loses at most so much work. Each copy writes the whole table again.


def folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)) / "recovery"


@dataclass(frozen=True)
class Copy:
    """A project in the recovery folder. Beside it is a note of the file that it is a copy of."""

    path: Path

    @property
    def _note(self) -> Path:
        return self.path.with_suffix(".json")

    @property
    def made(self) -> datetime:
        return datetime.fromtimestamp(self.path.stat().st_mtime)

    @property
    def original(self) -> ProjectFile | None:
        """None for work that was never saved."""
        with suppress(OSError, ValueError, TypeError):
            path, stamp = json.loads(self._note.read_bytes())
            return ProjectFile(Path(path), stamp and Stamp(*stamp))
        return None

    def lock(self) -> QLockFile:
        """Held while the window that owns the copy runs, and stale only once its process has gone."""
        lock = QLockFile(str(self.path.with_suffix(".lock")))
        lock.setStaleLockTime(0)
        return lock

    def note_original(self, original: ProjectFile | None) -> None:
        write_text(self._note, json.dumps(original and [str(original.path), original.stamp]))

    def delete(self) -> None:
        for path in (self.path, self._note):
            path.unlink(missing_ok=True)


def abandoned() -> list[Copy]:
    """Newest first."""
    copies = map(Copy, folder().glob(f"[!.]*{PROJECT_ENDING}"))
    return sorted((copy for copy in copies if copy.lock().tryLock(0)), key=lambda copy: copy.made, reverse=True)


class Recovery(QObject):
    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self.session, self.copy = session, Copy(folder() / f"{uuid.uuid4().hex}{PROJECT_ENDING}")
        self._lock = self.copy.lock()
        self._copied: Analysis | None = None
        timer = QTimer(self, interval=_EVERY_MS)
        timer.timeout.connect(self.save)
        timer.start()
        session.saved.connect(self.save)
        session.opened.connect(self.save)

    def save(self) -> None:
        session, step, original = self.session, self.session.history.current, self.session.file
        if not session.is_modified:
            self.discard()
            return

        def write(progress: Progress) -> None:
            self._own_folder()
            save_project(step, self.copy.path, progress)
            self.copy.note_original(original)

        def done(_: None) -> None:
            self._copied = step

        def failed(error: BaseException) -> None:
            session.say(f"No recovery copy could be kept, and it will be tried again. {error}")

        if step is not self._copied and self not in session.jobs.live:
            session.jobs.run(self, write, done, failed=failed)

    def _own_folder(self) -> None:
        self.copy.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # The copy holds the user's rows.
        if not self._lock.isLocked():
            self._lock.tryLock(0)

    def adopt(self, found: Copy) -> None:
        """A recovered copy becomes this window's own, so that there is no moment without one."""
        self.discard()
        self.copy, self._lock = found, found.lock()
        self._own_folder()

    def discard(self) -> None:
        self.session.jobs.drop(self)
        self._copied = None
        self.copy.delete()
        self._lock.unlock()

"""Starting the application: the window shows first, and the heavy libraries load behind it."""

import gc
import importlib
import os
import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QMessageLogContext, QSettings, QTimer, QtMsgType, Signal, qInstallMessageHandler
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from treegui.base.files import resource
from treegui.base.jobs import Jobs
from treegui.gui import style
from treegui.gui.shell.status import WARM_UP
from treegui.gui.shell.window import Window

_COLLECT_EVERY_MS, _ROUNDS_BEFORE_A_FULL_COLLECTION = 2000, 30  # So the window stalls at most once a minute.


class Application(QApplication):
    """Finder and the Dock name a file in an event, and not on the command line."""

    file_offered = Signal(Path)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_offered.emit(Path(event.file()))
            return True
        return super().event(event)


def launch(path: Path | None, advice: str) -> int:
    """`advice` is printed if Qt cannot reach the display."""
    _explain_failure_to_start(advice)
    # macOS also offers each word of the command line as a file to open, unless Qt has been given it.
    application = Application(["treegui", *sys.argv])
    qInstallMessageHandler(None)
    application.setOrganizationName("treegui")
    application.setApplicationName("treegui")
    application.setWindowIcon(QIcon(str(resource("icon.svg"))))
    prepare(application)
    window = Window()
    application.file_offered.connect(window.open)
    collect_garbage_for(window)
    sys.excepthook = lambda kind, error, trace: window.unexpected(error)
    window.show()
    application.processEvents()
    if path:
        window.open(path)
    window.jobs.run("load", lambda _: importlib.import_module("treegui.api"), lambda _: window.finish_loading())
    code = application.exec()
    if not window.jobs.stop():  # A first compile cannot be interrupted, and is not worth waiting for.
        QSettings().sync()
        os._exit(code)
    return code


def prepare(application: QApplication) -> None:
    style.apply(application)
    sys.setswitchinterval(0.001)  # So that a worker's Python code holds up the window for no longer.


def collect_garbage_for(window: Window) -> None:
    """Garbage is collected on the window's thread alone: a worker that frees a Qt object crashes the program."""
    gc.disable()
    timer = QTimer(window, interval=_COLLECT_EVERY_MS)
    timer.timeout.connect(partial(_collect, window.jobs))
    timer.start()


def _collect(jobs: Jobs) -> None:
    """A full collection stalls the window, so it waits for a time when there is much to free and no job."""
    if WARM_UP in jobs.live:  # The compiler makes millions of objects, which are frozen when it is done.
        return
    if not jobs.is_idle:
        gc.collect(0)
    else:
        gc.collect(2 if gc.get_count()[2] >= _ROUNDS_BEFORE_A_FULL_COLLECTION else 1)


def _explain_failure_to_start(advice: str) -> None:
    said: list[str] = []

    def handle(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
        said.append(message.splitlines()[0])
        if kind == QtMsgType.QtFatalMsg:
            print(
                f"treegui: Qt cannot open a window on this display ({said[0]}).\n{advice}", file=sys.stderr, flush=True
            )
            os._exit(1)

    qInstallMessageHandler(handle)

"""The frame. It is light enough to show at once; the workspace joins it when the libraries have loaded."""

import gc
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from treegui.base.errors import TreeguiError
from treegui.base.jobs import Jobs
from treegui.gui import style
from treegui.gui.dialogs import prompts
from treegui.gui.shell.status import Status
from treegui.gui.shell.welcome import Welcome

if TYPE_CHECKING:
    from treegui.gui.shell.files import Files
    from treegui.gui.shell.workspace import Workspace

_SMALLEST = (860, 420)  # Within what a 1366×768 screen has at 150%, beside its task bar.


class Window(QMainWindow):
    _job_ended = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.jobs = Jobs(wake=self._job_ended.emit, show_error=self.report)
        self._job_ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self.workspace: Workspace | None = None
        # What the user asked for before the workspace had loaded.
        self._wanted: tuple[Path, ...] = ()
        self._wanted_dialog: Callable[[Files], object] | None = None
        self.status = Status(self.jobs, self._cancel)
        self.welcome = Welcome(
            self.open,
            lambda: self._ask(lambda files: files.browse()),
            lambda: self._ask(lambda files: files.browse_database()),
        )
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.setCentralWidget(self.pages)
        self.menuBar().addMenu("&File")  # Holds the place of the menus, so that nothing jumps when they come.
        if self.menuBar().isNativeMenuBar():
            self.statusBar().addWidget(self.status, 1)
        else:  # The rest of the menus' line is free, and height is scarce.
            self.status.stand_beside(self.menuBar())
        self.setMinimumSize(*_SMALLEST)
        self.setAcceptDrops(True)
        self.setWindowTitle("treegui[*]")
        geometry = QSettings().value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableSize()
            self.resize(min(room.width(), 1600), min(room.height() - 30, 1000))

    def _deliver(self) -> None:
        self.jobs.deliver()

    def finish_loading(self) -> "Workspace":
        from treegui.gui.shell.menus import Menus
        from treegui.gui.shell.workspace import Workspace

        with style.without_style_sheet():
            workspace = self.workspace = Workspace(self, self.jobs, self.status.message.say)
            Menus(self, workspace)
            self.pages.addWidget(workspace)
        workspace.session.opened.connect(lambda: self._show_workspace(workspace))
        gc.freeze()  # The libraries' objects need never be looked at again.
        QTimer.singleShot(0, self, lambda: self._begin(workspace))
        return workspace

    def _show_workspace(self, workspace: "Workspace") -> None:
        if self.pages.currentWidget() is not workspace:
            self.pages.setCurrentWidget(workspace)
            self.pages.removeWidget(self.welcome)  # Or its size would still count.

    def _begin(self, workspace: "Workspace") -> None:
        workspace.files.begin(self._wanted)
        if self._wanted_dialog:
            self._wanted_dialog(workspace.files)

    def _ask(self, show_dialog: Callable[["Files"], object]) -> None:
        if self.workspace:
            show_dialog(self.workspace.files)
        else:
            self._wanted_dialog = show_dialog
            self.status.message.say("Starting…")

    def open(self, *paths: Path) -> None:
        if self.workspace:
            self.workspace.files.open_all(paths)
        else:
            self._wanted = paths
            self.status.message.say("Starting…")

    def _cancel(self) -> None:
        if self.workspace:
            self.workspace.files.cancel()

    def report(self, error: BaseException) -> None:
        if isinstance(error, MemoryError):
            prompts.tell(
                self, "There is not enough memory for that. Your work is still open. Use fewer rows or columns."
            )
        elif isinstance(error, TreeguiError):
            prompts.tell(self, str(error))
        else:
            self.unexpected(error)

    def unexpected(self, error: BaseException) -> None:
        prompts.tell_unexpected(self, error)
        if self.workspace:
            self.workspace.files.recovery.save()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        QTimer.singleShot(0, self, lambda: self.open(*paths))  # So that a question does not hold up the drag's source.

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.workspace and not self.workspace.files.may_quit(self.close):
            event.ignore()
            return
        QSettings().setValue("geometry", self.saveGeometry())
        self.hide()
        self.jobs.stop(patience=1.0)
        if self.workspace:
            self.workspace.files.recovery.discard()
        event.accept()

"""One sheet for every export: pick a format, see it, save it, and open it."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.session import Branches
from treegui.gui.dialogs.export_options import SizeFields, SqlFields
from treegui.gui.export.preview import Preview, PreviewView, preview
from treegui.gui.shell.exports import Exports
from treegui.gui.style import GRID, px
from treegui.gui.widgets import icons
from treegui.gui.widgets.basic import OneLine, button, column, form, having, label, pause_timer, row, tip
from treegui.gui.widgets.fields import text_field
from treegui.output.options import ExportOptions
from treegui.output.registry import EXPORTS, Export
from treegui.present.headline import picture_title

_TYPING_PAUSE = 300  # Milliseconds, after which the preview is drawn again.


class ExportSheet(QDialog):
    """`view` says how the tree is being shown, and `focus` which branch of it."""

    def __init__(self, parent: QWidget, exports: Exports, view: ExportOptions, focus: Branches, ending: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self.exports, self.jobs, self.view, self.focus = exports, exports.jobs, view, focus
        self.analysis: Analysis = exports.session.analysis
        self.saved: Path | None = None
        self.typing = pause_timer(self, _TYPING_PAUSE, self._draw_preview)
        self.formats = having(QListWidget(), role="plain", accessibleName="Formats", iconSize=icons.size(gap=True))
        self.formats.setFixedWidth(px(184))
        self.formats.ensurePolished()  # Or its entries are measured without the style sheet's padding.
        for export in EXPORTS:
            item = QListWidgetItem(icons.icon(export.icon, "muted", gap=True), export.label, self.formats)
            item.setToolTip(tip(export.purpose))
        self.heading, self.purpose, self.preview = label(role="title"), label(role="muted"), PreviewView()
        self.title = text_field("Title", hint=picture_title(self.analysis))
        self.title.textEdited.connect(lambda _: self.typing.start())
        self.picture_size, self.sql = SizeFields(self.typing.start), SqlFields(self.typing.start)
        self.form = form(("Title", self.title), ("Size", self.picture_size))
        self.form.addRow(self.sql)
        self.outcome = OneLine()
        self.open_file = button("Open", lambda: self._reveal(self.saved), "Open it in its usual program", "main")
        self.open_folder = button("Show in Folder", lambda: self._reveal(self.saved and self.saved.parent))
        self.save = button("Save…", self._save, role="main", icon="export")
        self.leave = button("Close", self.reject)
        about = column(self.heading, self.purpose, spacing=2)
        right = column(about, self.preview, self.form, grows=self.preview, spacing=12)
        body = row(self.formats, right, grows=right, spacing=2 * GRID)
        buttons = row(self.outcome, self.open_file, self.open_folder, self.leave, self.save, grows=self.outcome)
        self.setLayout(column(body, buttons, grows=body, margin=2 * GRID, spacing=12))
        self.resize(min(px(1000), parent.window().width() - 32), min(px(660), parent.window().height() - 24))

        self.formats.currentRowChanged.connect(lambda _: self._turn_to_format())
        self.finished.connect(self._close)
        last = QSettings().value("export")
        wanted = [export.ending == ending if ending else export.label == last for export in EXPORTS]
        self.formats.setCurrentRow(wanted.index(True) if any(wanted) else 0)

    @property
    def export(self) -> Export:
        return EXPORTS[self.formats.currentRow()]

    @property
    def options(self) -> ExportOptions:
        size = self.picture_size.pixels if self.form.isRowVisible(self.picture_size) else None
        return replace(self.view, title=self.title.text().strip(), size=size, **self.sql.choices)

    def _turn_to_format(self) -> None:
        export = self.export
        self.heading.setText(export.label)
        self.purpose.setText(export.purpose)
        self.form.setRowVisible(self.title, "title" in export.options)
        self.form.setRowVisible(self.picture_size, export.ending == ".png")
        self.form.setRowVisible(self.sql, "dialect" in export.options)
        self.preview.show_preview(Preview(message="Drawing the preview…"))
        self._draw_preview()

    def _draw_preview(self) -> None:
        self._show_saved(None)
        self.save.setEnabled(True)
        self.jobs.drop(self.preview)
        work = partial(preview, self.export, self.analysis, self.options, self.focus)
        self.jobs.run(self.preview, work, self._show_preview, failed=self.jobs.explaining(self._show_refusal))

    def _show_refusal(self, error: Exception) -> None:
        self.save.setEnabled(False)
        self.preview.show_preview(Preview(message=str(error)))

    def _show_preview(self, made: Preview) -> None:
        self.preview.show_preview(made)
        if made.natural_size and self.picture_size.suit(made.natural_size):
            self._draw_preview()

    def _save(self) -> None:
        QSettings().setValue("export", self.export.label)
        self.typing.stop()
        self.exports.save(self, self.export, self.options, self.focus, self._show_saved)

    def _show_saved(self, path: Path | None) -> None:
        self.saved = path
        self.outcome.say(f"Saved {path.name} in {path.parent}" if path else "")
        for control in (self.open_file, self.open_folder):
            control.setVisible(path is not None)
        self.save.setVisible(path is None)
        (self.open_file if path else self.save).setDefault(True)
        if path:
            self.open_file.setFocus()

    def _reveal(self, path: Path | None) -> None:
        if path and not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self.outcome.say(f"This computer has no program to open {path.name}.")

    def _close(self) -> None:
        """A file that is being written is finished, and reports to this sheet, before the sheet goes."""
        self.typing.stop()
        self.jobs.drop(self.preview)
        self.jobs.after(self.jobs.writing, self.deleteLater)

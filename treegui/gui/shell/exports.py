"""Everything that leaves the window: pictures, models, reports, rows and scored files.

Each waits until every change that was asked for before it is on the screen.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np
import pandas as pd
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.session import Branches, Session
from treegui.analysis.steps import Step
from treegui.base.errors import TreeguiError
from treegui.base.files import same_file
from treegui.base.progress import Progress
from treegui.base.words import count
from treegui.gui.dialogs import prompts
from treegui.gui.dialogs.export_options import SizeDialog
from treegui.output.month import Run, write_month
from treegui.output.options import ExportOptions
from treegui.output.pictures.headed import headed_picture
from treegui.output.pictures.pictures import Picture, prepared, to_image
from treegui.output.registry import EXPORTS, Export, Shows
from treegui.output.request import ExportRequest
from treegui.scoring.scored.tables import for_pasting, from_frame, write_table

Rows = Callable[[], pd.DataFrame]  # A worker calls it.
RowsAndNotes = Callable[[], tuple[pd.DataFrame, list[str]]]
_PICTURES = {export.ending: export.label for export in EXPORTS if export.preview is Shows.PICTURE}
ROW_FORMATS = {".xlsx": "Excel workbook", ".csv": "CSV", ".parquet": "Parquet"}
_ONLY_A_SAMPLE = (
    "Only a sample of {sample:,} of the {whole:,} rows is here, so most rows would be missing. "
    "For all of them, choose File ▸ Database ▸ Score, or export the SQL and run it in the database."
)
_MOST_CELLS_TO_COPY = 2_000_000  # The clipboard is filled on the window's thread, which more would hold up.


class PictureSource(Protocol):
    """A chart in the window."""

    def picture(self) -> Picture | None: ...

    def accessibleName(self) -> str: ...


def tree_picture(analysis: Analysis, options: ExportOptions, focus: Branches) -> Picture:
    return headed_picture(ExportRequest(analysis, Path(), options, Progress(), focus))


class Exports:
    def __init__(self, parent: QWidget, session: Session) -> None:
        self.parent, self.session, self.jobs = parent, session, session.jobs

    def when_drawn(self, action: Callable[[], object]) -> None:
        """For what is taken from a panel, which draws a change a moment after it is made."""

        def await_panels(_: Analysis) -> None:
            self.jobs.after([job for job in self.jobs.live.values() if isinstance(job.channel, QWidget)], action)

        self.session.when_settled(await_panels)

    def destination(
        self, parent: QWidget, title: str, name: str, kinds: dict[str, str], also_read: Sequence[Path] = ()
    ) -> Path | None:
        """Asks where to write, and asks again before it lets a table that was read be replaced."""
        path = prompts.file_to_write(parent, title, name, kinds)
        if path and any(same_file(path, source) for source in (*self.session.analysis.paths, *also_read)):
            question = f"This replaces {path.name}, the file that your rows came from."
            return path if prompts.ask(parent, question, ["Replace it"], cautious=True) else None
        return path

    def _file_name(self, what: str) -> str:
        return f"{self.session.targets[0] if self.session.targets else 'table'} {what}"

    def _write(self, path: Path, work: Callable[[Progress], object], then: Callable[[], object] = lambda: None) -> None:
        def done(_: object) -> None:
            self.session.say(f"Saved {path}.")
            then()

        self.jobs.run(path, work, done, "Saving", writes=True)

    def save(
        self, parent: QWidget, export: Export, options: ExportOptions, focus: Branches, then: Callable[[Path], object]
    ) -> None:
        """A picture is of the branch in `focus`. `then` is given the file once it is written."""

        def write(path: Path, analysis: Analysis) -> None:
            self._write(
                path, lambda progress: export.write(analysis, path, options, progress, focus), partial(done, path)
            )

        def done(path: Path) -> None:
            self.session.remember(export.remembered(path, options))
            then(path)

        name = self._file_name("report" if export.is_report else "tree")
        if path := self.destination(parent, "Export", name, {export.ending: export.label}):
            self.session.when_settled(partial(write, path))

    def save_month(self) -> None:
        """For the other table that is on show."""

        def write(parent: Path, analysis: Analysis) -> None:
            analysis = replace(analysis, exports=self.session.history.current.exports)
            self.jobs.run(parent, partial(write_month, analysis, parent), done, "Saving", writes=True)

        def done(run: Run) -> None:
            def keep_figures(analysis: Analysis, _: Progress) -> Analysis:
                return replace(analysis, months=run.months)

            saved = f"Saved in {run.folder}."
            self.session.do(Step("Keep this month's figures", keep_figures, account=lambda *_: saved))

        if parent := prompts.folder_to_write(self.parent, "Choose the folder that holds all the months"):
            self.session.when_settled(partial(write, parent))

    # Pictures

    def copy_tree(self, view: ExportOptions, focus: Branches) -> None:
        def copy(analysis: Analysis) -> None:
            self.jobs.run("copy", lambda _: to_image(tree_picture(analysis, view, focus)), self._copy_image, "Copying")

        self.session.when_settled(copy)

    def _copy_image(self, image: QImage) -> None:
        QApplication.clipboard().setImage(image)
        self.session.say("Copied the picture.")

    def save_chart(self, chart: PictureSource) -> None:
        self.when_drawn(partial(self._save_chart, chart))

    def _save_chart(self, chart: PictureSource) -> None:
        picture, name = chart.picture(), self._file_name(chart.accessibleName().lower())
        path = picture and self.destination(self.parent, "Save a picture", name, _PICTURES)
        if not picture or not path:
            return
        size = None
        if path.suffix.lower() == ".png":
            if not prompts.accepted(dialog := SizeDialog(self.parent, picture.size)):
                return
            size = dialog.fields.pixels
        try:
            write = prepared(picture, path, size)
        except TreeguiError as error:
            self.jobs.report(error)
        else:
            self._write(path, lambda _: write())

    def copy_chart(self, chart: PictureSource) -> None:
        def copy() -> None:
            if picture := chart.picture():
                self._copy_image(to_image(picture))

        self.when_drawn(copy)

    # Rows

    def node_rows(self) -> Rows:
        """Those of the selected node, as a worker will fetch them."""
        analysis, node = self.session.analysis, self.session.node

        def fetch() -> pd.DataFrame:
            is_reached = analysis.model.tree.under(node)[analysis.leaves] if node else True
            return analysis.rows_as_read(np.flatnonzero(analysis.is_in_filter & is_reached))

        return fetch

    def copy_rows(self, shown: Callable[[], Rows]) -> None:
        """`shown` is asked for the rows once the panel that lists them is up to date."""

        def work(fetch: Rows, progress: Progress) -> tuple[str, int]:
            if (frame := fetch()).size > _MOST_CELLS_TO_COPY:
                raise TreeguiError(f"The clipboard takes up to {_MOST_CELLS_TO_COPY:,} cells. Save these rows instead.")
            return for_pasting(frame, progress), len(frame)

        def done(copied: tuple[str, int]) -> None:
            QApplication.clipboard().setText(copied[0])
            self.session.say(f"Copied {count(copied[1], 'row')}.")

        self.when_drawn(lambda: self.jobs.run("copy", partial(work, shown()), done, "Copying"))

    def save_rows(self, shown: Callable[[], Rows]) -> None:
        def with_notes() -> RowsAndNotes:
            fetch, is_filtered = shown(), self.session.analysis.options.where
            return lambda: (fetch(), ["Rows that the filter excludes are left out."] if is_filtered else [])

        self.save_table("Save rows", "rows", with_notes)

    def save_table(self, title: str, what: str, shown: Callable[[], RowsAndNotes]) -> None:
        """`what` ends the name that is offered for the file."""

        def work(path: Path, fetch: RowsAndNotes, progress: Progress) -> str:
            frame, notes = fetch()
            write_table(from_frame(frame), path, progress)
            return " ".join([f"Saved {count(len(frame), 'row')} as {path}.", *notes])

        def write(path: Path) -> None:
            self.jobs.run(path, partial(work, path, shown()), self.session.say, "Saving", writes=True)

        table = self.session.analysis.table
        if table and (n_rows := table.found.sampled_from) is not None:
            warning = _ONLY_A_SAMPLE.format(sample=len(table.frame), whole=n_rows)
            if not prompts.ask(self.parent, warning, ["Save the sample's rows"], cautious=True):
                return
        if path := self.destination(self.parent, title, self._file_name(what), ROW_FORMATS):
            self.when_drawn(partial(write, path))

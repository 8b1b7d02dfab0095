"""Everything that leaves the window: pictures, models, reports, rows and scored files.

Each waits until every change that was asked for before it is on the screen.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtCore import QSizeF
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.session import Branches, Session
from treegui.base.errors import TreeguiError
from treegui.base.files import same_file
from treegui.base.progress import Progress
from treegui.base.words import count
from treegui.gui.dialogs import prompts
from treegui.gui.dialogs.export_options import SizeDialog, SqlDialog
from treegui.gui.dialogs.questions import answered
from treegui.gui.widgets.charts import Chart, ChartPicture
from treegui.output.options import ExportOptions
from treegui.output.pictures.heading import HeadedPicture
from treegui.output.pictures.pictures import prepared, save_picture, to_image
from treegui.output.pictures.tree_file import headed_picture
from treegui.output.registry import EXPORTS, Export
from treegui.output.request import ExportRequest
from treegui.scoring.scored.files import write_scored
from treegui.scoring.scored.scoring import Scored, score_file
from treegui.scoring.scored.tables import for_pasting, from_frame, write_table
from treegui.table.choices import ReadChoices
from treegui.table.formats.registry import TABLE_ENDINGS

Rows = Callable[[], pd.DataFrame]
PictureMaker = Callable[[tuple[int, int] | None], HeadedPicture]
_PICTURES = {export.ending: export.label for export in EXPORTS if export.is_picture}
_ROWS = {".xlsx": "Excel workbook", ".csv": "CSV", ".parquet": "Parquet"}
_MOST_CELLS_TO_COPY = 2_000_000
_MOST_SUMMARY_LINES = 15


class Exports:
    def __init__(self, parent: QWidget, session: Session) -> None:
        self.parent, self.session, self.jobs = parent, session, session.jobs

    def when_drawn(self, action: Callable[[], object]) -> None:
        """For what is taken from a panel, which draws a change a moment after it is made."""

        def await_panels(_: Analysis) -> None:
            self.jobs.after([job for job in self.jobs.live.values() if isinstance(job.channel, QWidget)], action)

        self.session.when_settled(await_panels)

    def _destination(self, title: str, what: str, kinds: dict[str, str]) -> Path | None:
        subject = self.session.targets[0] if self.session.targets else "table"
        path = prompts.file_to_write(self.parent, title, f"{subject} {what}", kinds)
        sources = [table.source for table in self.session.analysis.tables if isinstance(table.source, Path)]
        if path and any(same_file(path, source) for source in sources):
            question = f"This replaces {path.name}, the file that your rows came from."
            return path if prompts.ask(self.parent, question, ["Replace it"], cautious=True) else None
        return path

    def _write(self, path: Path, work: Callable[[Progress], object]) -> None:
        self.jobs.run(path, work, lambda _: self.session.say(f"Saved {path}."), "Saving", writes=True)

    # Pictures

    def _picture_file(self, natural: QSizeF, what: str) -> tuple[Path, tuple[int, int] | None] | None:
        path = self._destination("Save a picture", what, _PICTURES)
        if path is None or path.suffix.lower() != ".png":
            return (path, None) if path else None
        dialog = SizeDialog(self.parent, natural)
        return (path, dialog.pixels) if prompts.accepted(dialog) else None

    def _tree_picture(self, view: ExportOptions, focus: Branches) -> PictureMaker:
        """What a worker calls to lay the tree out for a page of some size."""
        analysis = self.session.analysis

        def make(size: tuple[int, int] | None) -> HeadedPicture:
            request = ExportRequest(analysis, Path(), view, Progress())
            return headed_picture(request, size, root=request.member.outline.follow(focus))

        return make

    def save_tree(self, view: ExportOptions, focus: Branches) -> None:
        """`view` says how the tree is being shown, and `focus` which branch of it."""

        def measure(_: Analysis) -> None:
            make = self._tree_picture(view, focus)
            self.jobs.run("picture", lambda _: make(None).size, partial(save, make), "Drawing")

        def save(make: PictureMaker, natural: QSizeF) -> None:
            if file := self._picture_file(natural, "tree"):
                path, size = file
                self._write(path, lambda _: save_picture(make(size), path, size))

        self.session.when_settled(measure)

    def copy_tree(self, view: ExportOptions, focus: Branches) -> None:
        def copy(_: Analysis) -> None:
            make = self._tree_picture(view, focus)
            self.jobs.run("copy", lambda _: to_image(make(None)), self._copy_image, "Copying")

        self.session.when_settled(copy)

    def _copy_image(self, image: QImage) -> None:
        QApplication.clipboard().setImage(image)
        self.session.say("Copied the picture.")

    def save_chart(self, chart: Chart) -> None:
        self.when_drawn(partial(self._save_chart, chart))

    def _save_chart(self, chart: Chart) -> None:
        if chart.drawing is None:
            return
        picture = ChartPicture(chart.drawing, chart.caption)
        if file := self._picture_file(picture.size, chart.accessibleName().lower()):
            try:
                write = prepared(picture, *file)
            except TreeguiError as error:
                self.jobs.report(error)
            else:
                self._write(file[0], lambda _: write())

    def copy_chart(self, chart: Chart) -> None:
        def copy() -> None:
            if chart.drawing:
                self._copy_image(to_image(ChartPicture(chart.drawing, chart.caption)))

        self.when_drawn(copy)

    # The model

    def save(self, export: Export, view: ExportOptions) -> None:
        """`view` says how the tree is being shown."""
        options = view
        if "dialect" in export.options:
            if not prompts.accepted(dialog := SqlDialog(self.parent)):
                return
            options = ExportOptions(**dialog.choices)
        what = "report" if export.is_report else "tree"
        if path := self._destination("Export", what, {export.ending: export.label}):
            self.session.when_settled(
                lambda analysis: self._write(path, partial(export.write, analysis, path, options))
            )

    # Rows

    def node_rows(self) -> Rows:
        """Those of the selected node, as a worker will fetch them."""
        whole, picked = self.session.analysis, self.session.picked

        def fetch() -> pd.DataFrame:
            analysis, node = (picked.analysis, picked.node) if picked else (whole, 0)
            is_reached = analysis.model.tree.under(node)[analysis.leaves] if node else True
            return whole.rows_as_read(np.flatnonzero(whole.is_in_filter & is_reached))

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
        def write(path: Path, fetch: Rows) -> None:
            def work(progress: Progress) -> int:
                write_table(from_frame(frame := fetch()), path, progress)
                return len(frame)

            def done(n_rows: int) -> None:
                self.session.say(f"Saved {count(n_rows, 'row')} as {path}. {left_out}".strip())

            left_out = "Rows that the filter excludes are left out." if self.session.analysis.options.where else ""
            self.jobs.run(path, work, done, "Saving", writes=True)

        if path := self._destination("Save rows", "rows", _ROWS):
            self.when_drawn(lambda: write(path, shown()))

    # Scoring

    def score(self) -> None:
        if source := prompts.file_to_open(self.parent, "Score a file", TABLE_ENDINGS):
            self._score(source, ReadChoices())

    def _score(self, source: Path, choices: ReadChoices) -> None:
        def failed(error: BaseException) -> None:
            if again := answered(self.parent, self.jobs, error, choices):
                self._score(source, again)

        def run(analysis: Analysis) -> None:
            work = partial(score_file, analysis.model, source, choices)
            self.jobs.run(source, work, partial(self._save_scored, source), "Scoring", failed)

        self.session.when_settled(run)

    def _save_scored(self, source: Path, scored: Scored) -> None:
        own_kind = {ending: name for ending, name in _ROWS.items() if ending == source.suffix.lower()}
        path = prompts.file_to_write(self.parent, "Save the scored rows", f"{source.stem} scored", own_kind | _ROWS)
        question = f"This replaces {source.name}, the file being scored, with the scored rows alone."
        if path is None or (same_file(path, source) and not prompts.ask(self.parent, question, ["Replace it"])):
            return

        def done(_: None) -> None:
            summary = "\n".join([f"Saved {path.name}.", *scored.summary[:_MOST_SUMMARY_LINES]])
            prompts.tell(self.parent, summary, QMessageBox.Icon.Information)

        self.jobs.run(path, partial(write_scored, scored, path), done, "Saving", writes=True)

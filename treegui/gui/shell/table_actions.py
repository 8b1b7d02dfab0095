"""Giving the open analysis other rows, or reading its own in another way."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from treegui.analysis import rereading, switching
from treegui.analysis.analysis import Analysis
from treegui.analysis.binding import judged_on, refitted, reloaded
from treegui.analysis.combining.replaying import NewFiles
from treegui.analysis.session import Session, Step
from treegui.analysis.training import trained_on_these_rows
from treegui.base.progress import Progress
from treegui.gui.combining.actions import ask_for_new_database, ask_for_new_files, new_table_step
from treegui.gui.dialogs import prompts
from treegui.gui.dialogs.import_options import ImportDialog
from treegui.gui.dialogs.questions import answered
from treegui.gui.dialogs.row_filter import FilterDialog
from treegui.learn.options import Options
from treegui.present.summaries import refit_account
from treegui.table.choices import Kind, ReadChoices
from treegui.table.filters import Filter
from treegui.table.sources.source import Pasted, Source

Reading = Callable[[Analysis, ReadChoices, Progress], Analysis]


def refit_step(name: str = "Refit on all rows") -> Step:
    def work(analysis: Analysis, _: Progress) -> Analysis:
        return refitted(analysis)

    return Step(name, work, rebuilds=True, picks_rows=True, account=refit_account)


def train_here_step() -> Step:
    return Step("Train on these rows", trained_on_these_rows, "Training", rebuilds=True, picks_rows=True)


def turn_over_step() -> Step:
    return Step("Show the other table", switching.with_hidden_table_shown, "Preparing", rebuilds=True, picks_rows=True)


def _reloaded(source: Source, analysis: Analysis, choices: ReadChoices, progress: Progress) -> Analysis:
    return reloaded(analysis, rereading.read_like(analysis, source, choices, progress), progress)


class TableActions:
    def __init__(self, parent: QWidget, session: Session) -> None:
        self.parent, self.session = parent, session

    def import_options(self) -> None:
        self.session.when_settled(self._show_import_options)

    def _show_import_options(self, analysis: Analysis) -> None:
        table = analysis.opened
        if (source := rereading.unchanged_source(table)) is None:
            self.session.say("The source may have changed, so only the kinds of these rows' columns can be changed.")
        dialog = ImportDialog(self.parent, self.session.jobs, source, table.choices, table)
        if prompts.accepted(dialog) and (new := dialog.table) and new is not table:
            self.session.do(new_table_step("Change the import options", new))

    def read_as(self, name: str, how: Kind | bool) -> None:
        """As a kind. True keeps the column's codes for missing, and False makes them blank again."""

        def read(analysis: Analysis, answers: ReadChoices, progress: Progress) -> Analysis:
            return switching.with_column_as(analysis, name, how, answers, progress)

        of_codes = {True: f"Keep the codes in {name}", False: f"Blank the codes in {name}"}
        step_name = of_codes[how] if isinstance(how, bool) else f"Read {name} as {how}"
        self.session.do(self._step(step_name, read, ReadChoices()))

    def ask_for_filter(self, name: str | None = None) -> None:
        """`name` is the column to begin with."""
        if self.session.analysis.can_train:
            dialog = FilterDialog(self.parent, self.session.analysis.prepared.frame, self.session.jobs, name)
            if prompts.accepted(dialog) and (added := dialog.filter):
                self.session.change_options(
                    "Filter rows", lambda options: replace(options, where=(*options.where, added))
                )

    def remove_filter(self, condition: Filter) -> None:
        def without(options: Options) -> Options:
            return replace(options, where=tuple(other for other in options.where if other != condition))

        self.session.change_options("Remove a filter", without)

    def open_sheet(self, sheet: str) -> None:
        self.session.do(
            self._step(f"Open the sheet {sheet}", switching.with_sheet, ReadChoices(sheet), picks_rows=True)
        )

    def reload(self) -> None:
        def queue(analysis: Analysis) -> None:
            table = analysis.opened
            if table.source is not None and not isinstance(table.source, Pasted):
                self._take(f"Reload {table.name}", partial(_reloaded, table.source), table.choices)
            else:
                prompts.tell(self.parent, "These cells were pasted, so there is no file to read again.")

        self.session.when_settled(queue)

    def switch(self) -> None:
        if files := ask_for_new_files(self.parent, "Switch to another table", self.session.analysis):
            self.switch_to(files)

    def switch_to_database(self) -> None:
        if new := ask_for_new_database(self.parent, self.session, may_sample=True):
            self.switch_to(new)

    def switch_to(self, files: NewFiles) -> None:
        def read(analysis: Analysis, choices: ReadChoices, progress: Progress) -> Analysis:
            new = replace(files, choices=choices).replayed(analysis, progress)
            return judged_on(analysis, new.read_like(analysis, progress), progress)

        self._take(f"Switch to {files.source.name}", read, files.choices)

    def _take(self, name: str, read: Reading, choices: ReadChoices) -> None:
        self.session.do(self._step(name, read, choices, picks_rows=True, account=refit_account))

    def _step(self, name: str, read: Reading, choices: ReadChoices, **more: Any) -> Step:
        """Where reading has a question, it is asked, and the step is tried again with the answer."""

        def ask(error: BaseException) -> Step | None:
            again = answered(self.parent, self.session.jobs, error, choices)
            return self._step(name, read, again, **more) if again else None

        def work(analysis: Analysis, progress: Progress) -> Analysis:
            return read(analysis, choices, progress)

        return Step(name, work, "Reading", rebuilds=True, on_error=ask, **more)

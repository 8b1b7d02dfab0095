"""Opening and saving, without ever losing what is open unasked."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.survey_names import newly_opened
from treegui.analysis.project import PROJECT_ENDING, ProjectFile, is_project, load_project, open_any, save_project
from treegui.analysis.session import Session
from treegui.base.progress import Progress
from treegui.gui.databases.dialog import choose_database
from treegui.gui.dialogs import prompts
from treegui.gui.dialogs.import_options import ImportDialog
from treegui.gui.dialogs.questions import answered
from treegui.gui.shell import recovery
from treegui.gui.shell.welcome import SAMPLES, remember_file
from treegui.table.choices import ReadChoices
from treegui.table.formats.registry import TABLE_ENDINGS
from treegui.table.sources.source import SourceLike, as_source
from treegui.table.sources.stack import one_or_stack

Action = Callable[[], object]
_SAVE, _DISCARD = "Save", "Don't save"
_REPLACE, _SAVE_AS = "Replace it", "Save under another name…"
_RECOVER, _DISCARD_COPY = "Recover it", "Discard it"
_WAIT, _ABANDON = "Finish, then quit", "Quit without it"


class Files:
    def __init__(self, parent: QWidget, session: Session) -> None:
        self.parent, self.session, self.jobs = parent, session, session.jobs
        self.recovery = recovery.Recovery(parent, session)

    def browse(self) -> None:
        if paths := prompts.files_to_open(self.parent, "Open", (*TABLE_ENDINGS, PROJECT_ENDING, ".json")):
            self.open_all(paths)

    def open_all(self, paths: Sequence[Path]) -> None:
        """Several are stacked."""
        self.open(paths[0] if len(paths) == 1 else one_or_stack(paths))

    def browse_with_options(self) -> None:
        if path := prompts.file_to_open(self.parent, "Open with import options", TABLE_ENDINGS):
            dialog = ImportDialog(self.parent, self.jobs, path, ReadChoices(), None)
            if prompts.accepted(dialog) and dialog.table:
                self._start(path, (newly_opened(dialog.table), None))

    def browse_database(self) -> None:
        if database := choose_database(self.parent, self.jobs, may_sample=True):
            self.open(database)

    def paste(self) -> None:
        clipboard, text = QApplication.clipboard().mimeData(), QApplication.clipboard().text()
        if clipboard and (files := [url.toLocalFile() for url in clipboard.urls() if url.isLocalFile()]):
            self.open_all(list(map(Path, files)))
        elif "\n" in text.strip():
            choices = ReadChoices(encoding="utf_8", separator="\t" if "\t" in text else None)
            self.open(text.encode(errors="replace"), choices)
        else:
            prompts.tell(
                self.parent, "The clipboard holds no table. Copy some cells, with their headings, and paste again."
            )

    def open(self, source: SourceLike, choices: ReadChoices | None = None) -> None:
        """The file is read first, so that a bad one costs nothing."""
        wanted = choices or ReadChoices()

        def read(progress: Progress) -> tuple[Analysis, ProjectFile | None]:
            file = ProjectFile.as_it_stands(source) if isinstance(source, Path) and is_project(source) else None
            analysis = open_any(source, wanted, progress)
            if sample := next((sample for sample in SAMPLES if sample.path == source), None):
                options = analysis.options.changed(algorithm=sample.algorithm, compare=sample.compare)
                analysis = replace(analysis, options=options)
            return analysis, file

        def failed(error: BaseException) -> None:
            if again := answered(self.parent, self.jobs, error, wanted):
                self.open(source, again)

        self.jobs.run("open", read, partial(self._start, source), "Opening", failed)

    def _start(self, source: SourceLike, opened: tuple[Analysis, ProjectFile | None]) -> None:
        def start() -> None:
            if isinstance(source, Path):
                remember_file(source)
            self.session.start(*opened)
            is_pasted = isinstance(source, bytes)
            self.session.say("Opened the pasted cells." if is_pasted else f"Opened {as_source(source).name}.")

        self._after_output(partial(self._leave_for, start))

    def _after_output(self, then: Action) -> None:
        if self.session.owes_output:
            self.session.when_settled(lambda _: self.jobs.after(self.jobs.writing, then))
        else:
            then()

    def _leave_for(self, action: Action) -> None:
        if self._may_leave(action):
            action()

    def may_quit(self, quit_later: Action) -> bool:
        """Whether the window can close now. If something is to be written first, `quit_later` is called after."""
        if self.session.owes_output:
            answer = prompts.ask(self.parent, "A file is still being written.", [_WAIT, _ABANDON])
            if answer == _WAIT:
                self._after_output(quit_later)
            if answer != _ABANDON:
                return False
        return self._may_leave(quit_later)

    def _may_leave(self, then: Action) -> bool:
        """Whether the open work can go now. If it is saved first, the answer is no, and `then` is called after."""
        if not self.session.is_modified:
            return True
        file = self.session.file
        question = f"Save your changes to {file.path.name} first?" if file else "Save your changes in a project first?"
        answer = prompts.ask(self.parent, f"{question} Otherwise they are lost.", [_SAVE, _DISCARD])
        if answer == _SAVE:
            self.save(then)
        return answer == _DISCARD

    def cancel(self) -> None:
        """Stop what the user is waiting for."""
        question = "A file is still being written. If you stop now, it is not made."
        if not self.session.owes_output or prompts.ask(self.parent, question, ["Stop"], "Go on"):
            self.jobs.cancel()

    def save(self, then: Action | None = None, anew: bool = False) -> None:
        def write(_: Analysis) -> None:
            step, path = self.session.history.current, self._path_to_save(anew)
            if path is None:
                return

            def work(progress: Progress) -> ProjectFile:
                save_project(step, path, progress)
                return ProjectFile.as_it_stands(path)

            def done(file: ProjectFile) -> None:
                self.session.note_saved(step, file)
                remember_file(path)
                self.session.say(f"Saved {path}.")
                if then:
                    then()

            self.jobs.run("save", work, done, "Saving", writes=True)

        # An earlier save must end first, or its file would look like another window's.
        earlier = [self.jobs.live["save"]] if "save" in self.jobs.live else []
        self.jobs.after(earlier, partial(self.session.when_settled, write))

    def _path_to_save(self, anew: bool) -> Path | None:
        file, table = self.session.file, self.session.analysis.table
        if file and not anew:
            if not file.has_changed_elsewhere:
                return file.path
            question = f"{file.path.name} has been saved from elsewhere since it was opened here."
            answer = prompts.ask(self.parent, question, [_SAVE_AS, _REPLACE])
            if answer != _SAVE_AS:
                return file.path if answer == _REPLACE else None
        stem = Path(table.name).stem if table else "model"
        return prompts.file_to_write(self.parent, "Save the project", stem, {PROJECT_ENDING: "treegui project"})

    def begin(self, wanted: Sequence[Path]) -> None:
        """At start-up, offer work that a crash left behind. Unless that is taken, open the `wanted` files."""
        copies = recovery.abandoned()
        of_wanted = [copy for copy in copies if copy.original and copy.original.path in map(Path.resolve, wanted)]
        for copy in (of_wanted or copies)[:1]:
            when = f"{copy.made:%d %B, %H:%M}"
            text = f"treegui closed unexpectedly, with unsaved work from {when}."
            if copy.original:
                text = f"treegui closed unexpectedly, with unsaved changes to {copy.original.path.name} from {when}."
            answer = prompts.ask(self.parent, text, [_RECOVER, _DISCARD_COPY], "Decide later")
            if answer == _RECOVER:
                self.jobs.run("open", partial(load_project, copy.path), partial(self._recover, copy), "Recovering")
                return
            if answer == _DISCARD_COPY:
                copy.delete()
        if wanted:
            self.open_all(wanted)

    def _recover(self, copy: recovery.Copy, analysis: Analysis) -> None:
        def start() -> None:
            self.recovery.adopt(copy)
            self.session.start(analysis, copy.original, is_safe=False)
            self.session.say("Recovered your work. It is not saved yet.")

        self._leave_for(start)

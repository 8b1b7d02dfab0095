"""The entries of the Data page's menu that combine tables, and the choice of next month's files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.combining.planning import iso_date, stacked_under
from treegui.analysis.combining.replaying import NewFiles, steps_to_replay
from treegui.analysis.session import Session, Step
from treegui.analysis.switching import with_table_as
from treegui.base.errors import TreeguiError
from treegui.base.jobs import Jobs
from treegui.base.progress import Progress
from treegui.base.words import count, listing, shortened
from treegui.gui.combining.adding import LookUpDialog, SummariseDialog
from treegui.gui.combining.dialog import CombiningDialog, Preview
from treegui.gui.databases.dialog import choose_database
from treegui.gui.dialogs import prompts
from treegui.gui.dialogs.questions import answered
from treegui.gui.widgets.basic import unmnemonic
from treegui.table.choices import Question
from treegui.table.combining.combined import base_and_steps, without_step
from treegui.table.combining.step import CombiningStep
from treegui.table.combining.summarise import Summarise
from treegui.table.formats.registry import TABLE_ENDINGS
from treegui.table.notation import source_column
from treegui.table.read import Table
from treegui.table.sources.source import SourceLike

_ROWS_OF_EACH = 3  # Few enough that the preview shows several tables at once.
_LONGEST_NAME = 50


class StackDialog(CombiningDialog):
    def __init__(self, parent: QWidget, jobs: Jobs, ours: Table) -> None:
        purpose = "Choose files or sheets that have more rows of the same kind, such as other months."
        super().__init__(parent, jobs, ours, "Stack more rows", purpose, "Stack them")
        self.lay_out_sides("Add the rows of")
        self._choices = ours.choices

    def use_other(self, other: Table | None) -> None:
        if other is not None:
            self.try_out(partial(_stacked, replace(self.ours, choices=self._choices), other), self.draw)

    def fail(self, error: BaseException) -> None:
        if isinstance(error, Question) and (again := answered(self, self.jobs, error, self._choices)):
            self._choices = again
            self.use_other(self.other.table)
        else:
            super().fail(error)


def _stacked(ours: Table, other: Table, progress: Progress) -> Preview:
    table = stacked_under(ours, other, progress)
    frame = table.frame
    source = str(source_column(frame))
    shown = frame.groupby(source, observed=True).head(_ROWS_OF_EACH)[[source, *frame.columns.drop([source])]]
    size = f"{count(len(frame), 'row')} from {count(frame[source].nunique(), 'table')}. These are the first of each."
    return Preview(table, f"Stack {other.name}", shown, [size, *table.notes])


def new_table_step(name: str, table: Table) -> Step:
    def work(analysis: Analysis, progress: Progress) -> Analysis:
        return with_table_as(analysis, table, progress)

    return Step(name, work, "Training", rebuilds=True, picks_rows=True)


class CombiningActions:
    def __init__(self, parent: QWidget, session: Session) -> None:
        self.parent, self.session = parent, session

    def offer(self, menu: QMenu) -> None:
        """Columns are added to the training rows, so that next month's get them too."""
        analysis = self.session.analysis
        can_add = analysis.table is not None and not analysis.rows.are_other
        verbs = (
            ("Stack More Rows…", StackDialog, analysis.table is not None),
            ("Look Up Columns…", LookUpDialog, can_add),
            ("Summarise Details…", SummariseDialog, can_add),
        )
        for text, kind, is_possible in verbs:
            menu.addAction(text, partial(self.session.when_settled, partial(self._ask, kind))).setEnabled(is_possible)
        for step in base_and_steps(analysis.opened.source)[1] if can_add else ():
            text = f"Remove “{shortened(step.title, _LONGEST_NAME)}”, by {shortened(step.key_text, _LONGEST_NAME)}"
            menu.addAction(unmnemonic(text), partial(self._remove, step))
        menu.addSeparator()

    def _ask(self, kind: type[StackDialog | LookUpDialog | SummariseDialog], analysis: Analysis) -> None:
        dialog = kind(self.parent, self.session.jobs, analysis.opened)
        dialog.other.begin_beside(analysis.opened)
        self._carry_out(dialog)

    def _carry_out(self, dialog: CombiningDialog) -> None:
        if prompts.accepted(dialog) and (preview := dialog.preview):
            self.session.do(new_table_step(preview.step_name, preview.table))
        elif isinstance(dialog, LookUpDialog) and dialog.wants_summary:
            summarising = SummariseDialog(self.parent, self.session.jobs, dialog.ours)
            summarising.instead_of(dialog)
            self._carry_out(summarising)

    def _remove(self, step: CombiningStep) -> None:
        def work(analysis: Analysis, progress: Progress) -> Analysis:
            return with_table_as(analysis, without_step(analysis.opened, step), progress)

        self.session.do(Step(f"Remove the columns of {step.table}", work, "Training", rebuilds=True))


def ask_for_new_files(parent: QWidget, title: str, analysis: Analysis) -> NewFiles | None:
    if others := list(dict.fromkeys(step.table for step in steps_to_replay(analysis))):
        title = f"{title}, together with any new files of {listing(others, 'or')}"
    paths = prompts.files_to_open(parent, title, TABLE_ENDINGS)
    return _with_date_asked(parent, analysis, paths) if paths else None


def ask_for_new_database(parent: QWidget, session: Session, may_sample: bool = False) -> NewFiles | None:
    database = choose_database(parent, session.jobs, may_sample)
    return _with_date_asked(parent, session.analysis, [database]) if database else None


def _with_date_asked(parent: QWidget, analysis: Analysis, files: Sequence[SourceLike]) -> NewFiles | None:
    """With the new date, if details were summarised up to one date for all."""
    step = next((step for step in steps_to_replay(analysis) if isinstance(step, Summarise) and step.date), None)
    if step is None:
        return NewFiles(files)
    question, typed = f"Last time, only {step.table} before {step.date} were counted. Which date now?", step.date
    while (typed := prompts.line_of_text(parent, step.title, question, typed or "")) is not None:
        try:
            return NewFiles(files, before=iso_date(typed))
        except TreeguiError as error:
            question = str(error)
    return None

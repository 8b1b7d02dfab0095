"""What reading a file may have to ask. Each answer goes into the choices with which it is read again."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

from treegui.analysis.rereading import NoOutcome, UnknownClasses
from treegui.base.jobs import Jobs
from treegui.base.words import listing, shortened
from treegui.gui.databases.connection_form import asked_for_password
from treegui.gui.dialogs import prompts
from treegui.gui.dialogs.dialog import Dialog
from treegui.gui.widgets.basic import form, holding, label, scrolling
from treegui.gui.widgets.fields import Choice
from treegui.scoring.conforming import UnlikeColumn
from treegui.table.choices import Question, ReadChoices
from treegui.table.databases.passwords import PasswordNeeded
from treegui.table.renames import MissingColumns

_LONGEST_NAME = 40


class MappingDialog(Dialog):
    def __init__(self, parent: QWidget, missing: MissingColumns) -> None:
        super().__init__(parent, "Match columns")
        self.fields = {name: Choice(name, lambda _: self._check(), "Choose a column") for name in missing.suggestions}
        for name, suggestion in missing.suggestions.items():
            self.fields[name].offer_names(missing.spare, suggestion)
        headings = label("In the model", "heading", wrap=False), label("In this table", "heading", wrap=False)
        pairs = form(headings, *((shortened(name, _LONGEST_NAME), field) for name, field in self.fields.items()))
        pairs.setHorizontalSpacing(24)
        about = label("This table lacks columns that the model needs. If they were renamed, say which is which.")
        self.lay_out(about, fields := scrolling(holding(pairs)), grows=fields)
        self._check()

    @property
    def renames(self) -> dict[str, str]:
        return {name: str(field.value) for name, field in self.fields.items() if field.value is not None}

    def _check(self) -> None:
        """Each needs a column of its own."""
        self.allow(len(set(self.renames.values())) == len(self.fields))


def answered(parent: QWidget, jobs: Jobs, error: BaseException, choices: ReadChoices) -> ReadChoices | None:
    """The choices to read with again, or None if the user gives up. Any other error is reported."""
    if isinstance(error, Question):
        return _with_reading(parent, error, choices)
    if isinstance(error, NoOutcome):
        return _with_outcome_explained(parent, error, choices)
    if isinstance(error, MissingColumns):
        return _with_renames(parent, error, choices)
    if isinstance(error, UnlikeColumn):
        return _with_acceptance(parent, error, choices)
    if isinstance(error, UnknownClasses):
        return _with_meanings(parent, error, choices)
    if isinstance(error, PasswordNeeded):
        return choices if asked_for_password(parent, jobs, error) else None
    jobs.report(error)
    return None


def _with_reading(parent: QWidget, question: Question, choices: ReadChoices) -> ReadChoices | None:
    values = {meaning: value for value, meaning in question.answers.items()}
    meant = prompts.ask(parent, f"{question.text} Which is meant?", list(values))
    if meant is None:
        return None
    answer: dict[str, Any] = {question.choice: values[meant]}
    return replace(choices, **answer)


def _with_outcome_explained(parent: QWidget, error: NoOutcome, choices: ReadChoices) -> ReadChoices | None:
    names = listing([f"“{name}”" for name in error.targets], "or")
    text = f"This table has no column {names}. Without it, each group's share of the rows can still be compared."
    unknown, renamed = "It is not known yet", "It has another name"
    answer = prompts.ask(parent, text, [unknown, renamed])
    if answer == renamed:
        return _with_renames(parent, error.missing, choices)
    return replace(choices, accepted=(*choices.accepted, *error.targets)) if answer == unknown else None


def _with_renames(parent: QWidget, missing: MissingColumns, choices: ReadChoices) -> ReadChoices | None:
    if missing.are_from_other_tables:
        prompts.tell(parent, str(missing))
        return None
    if len(missing.spare) < len(missing.suggestions):
        prompts.tell(parent, missing.text)
        return None
    dialog = MappingDialog(parent, missing)
    if not prompts.accepted(dialog) or not dialog.renames:
        return None
    return replace(choices, renames={**choices.renames, **dialog.renames})


def _with_meanings(parent: QWidget, unknown: UnknownClasses, choices: ReadChoices) -> ReadChoices | None:
    first = prompts.ask(parent, f"{unknown} Which means {unknown.known[0]}?", unknown.found, cautious=True)
    if first is None:
        return None
    meanings = {text: unknown.known[0 if text == first else 1] for text in unknown.found}
    return replace(choices, meanings={**choices.meanings, unknown.column: meanings})


def _with_acceptance(parent: QWidget, unlike: UnlikeColumn, choices: ReadChoices) -> ReadChoices | None:
    text = f"{unlike.text}\n\nPredictions that rest on this column are likely to be wrong."
    if prompts.ask(parent, text, ["Go on regardless"], cautious=True) is None:
        return None
    return replace(choices, accepted=(*choices.accepted, unlike.column))

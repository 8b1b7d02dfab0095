"""Adding columns from another table, by looking them up or by summarising details."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import partial
from typing import Any

import pandas as pd
from PySide6.QtWidgets import QWidget

from treegui.analysis.combining import planning
from treegui.base.jobs import Jobs
from treegui.base.progress import Progress
from treegui.gui.combining.dialog import CombiningDialog, Preview
from treegui.gui.widgets.basic import STRETCH, button, column, empty, form, holding, icon_button, label, row
from treegui.gui.widgets.fields import Choice, TickList, text_field
from treegui.table.combining.combined import with_step
from treegui.table.combining.look_up import RepeatedKeys
from treegui.table.combining.step import CombiningStep
from treegui.table.combining.suggesting import suggested_key
from treegui.table.combining.summarise import Figure, Statistic
from treegui.table.read import Table

_NO_KEY = "Choose the columns that say which rows belong together."
_ONE_DATE = object()


def _previewed(ours: Table, other: Table, plan: Callable[[Progress], CombiningStep], progress: Progress) -> Preview:
    step = plan(progress)
    table = with_step(ours, step, other, progress)
    notes = [note.removeprefix(step.note_start) for note in table.notes[len(ours.notes) :]]
    return Preview(table, step.title, table.frame[[*step.ours, *step.names]], notes)


def _typed_date(text: str) -> date | None:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        return None


class KeyEditor(QWidget):
    """A line for each column of the key: ours, and the other table's."""

    def __init__(self, ours: Sequence[str], changed: Callable[[], object]) -> None:
        super().__init__()
        self._ours, self._theirs, self._changed = ours, list[str](), changed
        self.lines: list[tuple[Choice, Choice]] = []
        self._box = column(spacing=4)
        more = button("Add a column to the key", lambda: self._add_line(None, None), role="link")
        self.setLayout(column(label("Match on", role="strong"), self._box, row(more, STRETCH), spacing=4))

    @property
    def pairs(self) -> dict[str, str]:
        """Of the lines that are filled in."""
        return {str(ours.value): str(theirs.value) for ours, theirs in self.lines if ours.value and theirs.value}

    def offer(self, theirs: Sequence[str], pairs: Mapping[str, str]) -> None:
        self._theirs, self.lines = list(theirs), []
        empty(self._box)
        for pair in pairs.items() or [(None, None)]:
            self._add_line(*pair)

    def _add_line(self, our_name: str | None, their_name: str | None) -> None:
        theirs = Choice("The other table's column", lambda _: self._changed(), "The other's")
        ours = Choice("This table's column", partial(self._choose_ours, theirs), "This table's")
        ours.offer_names(self._ours, our_name)
        theirs.offer_names(self._theirs, their_name)
        remove = icon_button("close", "Remove this column from the key", lambda: self._remove(line, (ours, theirs)))
        parts = row(ours, label("=", wrap=False), theirs, remove, spacing=4)
        for choice in (ours, theirs):
            parts.setStretchFactor(choice, 1)
        self._box.addWidget(line := holding(parts))
        self.lines.append((ours, theirs))

    def _choose_ours(self, theirs: Choice, name: str) -> None:
        if name in self._theirs:
            theirs.pick(name)
        self._changed()

    def _remove(self, line: QWidget, choices: tuple[Choice, Choice]) -> None:
        self.lines.remove(choices)
        line.hide()
        line.deleteLater()
        self._changed()


class LookUpDialog(CombiningDialog):
    """It is rejected with `wants_summary` if the user would rather summarise the same table."""

    def __init__(self, parent: QWidget, jobs: Jobs, ours: Table) -> None:
        purpose = "Choose a table that has one row for each customer, product or the like. Its columns join yours."
        super().__init__(parent, jobs, ours, "Look up columns", purpose, "Add the columns")
        self.wants_summary = False
        self.key = KeyEditor(ours.frame.columns.tolist(), self._list_columns)
        self.columns = TickList[str]("Columns to add", self._try)
        self.offer = holding(row(button("Summarise it instead…", self._summarise), STRETCH))
        self.choices = holding(column(self.key, self.columns, grows=self.columns, spacing=12))
        self.lay_out_sides("Look up in", self.choices, self.offer)

    def use_other(self, other: Table | None) -> None:
        def suggest(pairs: Mapping[str, str]) -> None:
            assert other is not None
            self.key.offer(planning.own_columns(other.frame), pairs)
            self.choices.show()
            self._list_columns()

        self.choices.hide()
        self.columns.offer({})
        if other is not None:
            self.try_out(partial(planning.key_to_look_up, self.ours.frame, other.frame), suggest)

    def _list_columns(self) -> None:
        if other := self.other.table:
            names = planning.columns_to_look_up(other.frame, self.key.pairs)
            self.columns.offer_again({name: name for name in names}, names)
            self._try()

    def _try(self) -> None:
        other, pairs, names = self.other.table, self.key.pairs, self.columns.ticked
        if other is None or not pairs or not names:
            self.ask_for("Tick the columns to add." if pairs else _NO_KEY)
            return
        plan = partial(planning.look_up_step, self.ours.frame, other, pairs, names)
        self.try_out(partial(_previewed, self.ours, other, plan), self.draw)

    def show_rows(self, frame: pd.DataFrame | None, notes: Sequence[str] = (), fault: str = "") -> None:
        super().show_rows(frame, notes, fault)
        self.offer.setVisible(frame is not None and bool(fault))

    def fail(self, error: BaseException) -> None:
        if isinstance(error, RepeatedKeys):
            self.show_rows(error.rows, fault=str(error))
        else:
            super().fail(error)

    def _summarise(self) -> None:
        self.wants_summary = True
        self.reject()


class SummariseDialog(CombiningDialog):
    def __init__(self, parent: QWidget, jobs: Jobs, ours: Table) -> None:
        purpose = (
            "Choose a table that has many rows for each of yours, such as orders. Their figures join your columns."
        )
        super().__init__(parent, jobs, ours, "Summarise details", purpose, "Add the columns")
        self.key = KeyEditor(ours.frame.columns.tolist(), self._list_figures)
        self.dated = Choice("The details' dates", lambda _: self._list_figures())
        self.before = Choice("Before", lambda _: self._try(), "Choose…")
        self.date = text_field("The date for all", hint="Such as 2025-03-31")
        self.date.textChanged.connect(lambda _: self._try())
        self.form = form(("Dated by", self.dated), ("Before", self.before), ("Date", self.date))
        self.dates = holding(column(label("Details that count", role="strong"), self.form, spacing=4))
        self.figures = TickList[Figure]("Columns to add", self._try)
        self.choices = holding(column(self.key, self.dates, self.figures, grows=self.figures, spacing=12))
        self._instead: tuple[Mapping[str, str], list[str]] | None = None  # The key and columns of a look-up.
        self.lay_out_sides("Summarise", self.choices)

    def instead_of(self, look_up: LookUpDialog) -> None:
        """Each column that was to be looked up gets one figure: its average, or its commonest value."""
        self._instead = look_up.key.pairs, look_up.columns.ticked
        self.other.continue_from(look_up.other)

    def use_other(self, other: Table | None) -> None:
        self.choices.hide()
        self.figures.offer({})
        if other is None:
            self._instead = None
        elif self._instead:
            self._suggest(other, self._instead[0])
        else:
            self.try_out(partial(suggested_key, self.ours.frame, other.frame), partial(self._suggest, other))

    def _suggest(self, other: Table, pairs: Mapping[str, str]) -> None:
        self.key.offer(planning.own_columns(other.frame), pairs)
        dated = planning.date_columns(other.frame)
        is_in_key = any(name in pairs.values() for name in dated)
        entries = [*((name, name) for name in dated), ("No date: count them all", False)]
        self.dated.offer(entries, dated[0] if dated and not is_in_key else False)
        own_dates = [(f"Each row's {name}", name) for name in planning.date_columns(self.ours.frame)]
        self.before.offer([*own_dates, ("One date for all", _ONE_DATE)])
        self.dates.setVisible(bool(dated))
        self.choices.show()
        self._list_figures()

    def _list_figures(self) -> None:
        if (other := self.other.table) is None:
            return
        pairs, dated = self.key.pairs, str(self.dated.value) if self.dated.value else None

        def offer(usual: list[Figure]) -> None:
            if self._instead:
                typical = (Statistic.AVERAGE, Statistic.COMMONEST)
                usual = [
                    figure for figure in usual if figure.statistic in typical and figure.column in self._instead[1]
                ]
            possible = planning.possible_figures(other.frame, pairs, dated)
            self.figures.offer_again({figure: figure.name for figure in (*usual, *possible)}, usual)
            self._try()

        self.try_out(lambda _: planning.usual_figures(other.frame, pairs, dated), offer)

    def _try(self) -> None:
        other, pairs, figures, dated = self.other.table, self.key.pairs, self.figures.ticked, self.dated.value
        is_one_date = self.before.value is _ONE_DATE
        before = _typed_date(self.date.text()) if is_one_date else self.before.value
        self.form.setRowVisible(self.before, bool(dated))
        self.form.setRowVisible(self.date, bool(dated) and is_one_date)
        if other is None or not pairs or not figures:
            self.ask_for("Tick the columns to add." if pairs else _NO_KEY)
        elif dated and is_one_date and before is None and self.date.text().strip():
            self.ask_for("Write the date as year, month and day, such as 2025-03-31.")
        elif dated and before is None:
            self.ask_for(
                "Up to when do the details count? Give the day on which you would have made the prediction. "
                "Details from that day on would give the outcome away."
            )
        else:
            dates: dict[str, Any] = {"dated": str(dated), "before": before} if dated else {"dated": False}
            plan = partial(planning.summarise_step, self.ours.frame, other, pairs, figures=figures, **dates)
            self.try_out(partial(_previewed, self.ours, other, plan), self.draw)

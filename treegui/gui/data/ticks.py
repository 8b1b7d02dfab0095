"""Each column's summary and tick, which the data table's header and the list in Settings both show."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from treegui.analysis.columns.changes import label_of
from treegui.analysis.columns.column_choice import ColumnChoice, Overview, asks_words, overview_of
from treegui.analysis.session import Session
from treegui.base.words import count
from treegui.gui.widgets.basic import pause_timer
from treegui.learn.prepare.columns import Column, columns_of
from treegui.learn.prepare.inputs import LeftOut, tied_to_targets
from treegui.table.blanked import codes_text
from treegui.table.read import Table
from treegui.table.summary import ColumnSummary

_FEW_COLUMNS = 12  # With more, people tick several in a row.
_PAUSE = 900  # Milliseconds after the last of those ticks, before the tree regrows.
_FIXED = (LeftOut.TARGET, LeftOut.WEIGHTS, LeftOut.COMPARED, LeftOut.FROM_TARGET)
_ARROWS = {1: "↑", -1: "↓"}


@dataclass(frozen=True)
class ColumnState:
    summary: ColumnSummary
    column: Column
    title: str
    why_unused: LeftOut | None
    direction: int | None
    has_words: bool  # Whether they are switched on.

    @property
    def is_target(self) -> bool:
        return self.why_unused is LeftOut.TARGET

    @property
    def is_ticked(self) -> bool | None:
        """None for a column that has no tick to change."""
        return None if self.why_unused in _FIXED else self.why_unused is None

    @property
    def remark(self) -> str:
        remark = self.summary.kind_name
        if self.column.formula:
            remark = f"= {self.column.formula.recipe()}"
        elif self.column.is_merged:
            remark += ", merged"
        elif self.has_words:
            remark = "words"
        elif self.column.list_form:
            remark = "ticked options"
        if self.column.style.from_table:
            remark += f", from {self.column.style.from_table}"
        if self.why_unused in _FIXED:
            remark = str(self.why_unused)
        elif self.why_unused and self.why_unused.is_unasked:
            remark = f"left out: {self.why_unused}"
        if self.direction:
            remark += f" {_ARROWS[self.direction]}"
        return " · ".join(filter(None, [remark, self.blanks]))

    @property
    def blanks(self) -> str:
        blanks = count(self.summary.blanks, "blank")
        if self.column.style.codes:
            return f"{blanks} ({codes_text(self.column.style)})"
        return blanks if self.summary.blanks else ""

    @property
    def extent(self) -> str:
        """Its range or its number of categories, and its blanks."""
        return " · ".join(filter(None, [self.summary.extent or self.summary.kind_name, self.blanks]))

    @property
    def description(self) -> str:
        name, formula = self.summary.name, self.column.formula
        names = dict.fromkeys([self.title, name])
        recipe = f" = {formula.recipe()}" if formula else ""
        return "\n".join(filter(None, ["\n".join(names) + recipe, self.summary.extent, self.remark]))


class ColumnTicks(QObject):
    listed = Signal()  # There are other columns.
    marked = Signal()  # Their ticks or remarks have changed.

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self.session, self.overview = session, Overview()
        self.states: dict[str, ColumnState] = {}  # By name, in the file's order.
        self.table: Table | None = None
        self._waiting: dict[str, bool] = {}  # Ticks that have not been sent to the session yet.
        self._marked_for: tuple[object, ...] = ()
        self.pause = pause_timer(self, _PAUSE, self._send)
        session.asked.connect(self._refresh)

    @property
    def are_many(self) -> bool:
        return len(self.states) > _FEW_COLUMNS

    @property
    def n_used(self) -> int:
        return sum(state.why_unused is None for state in self.states.values())

    def _refresh(self) -> None:
        analysis = self.session.analysis
        table = analysis.prepared if analysis.table else None
        if table is not self.table:
            self.table, self._waiting = table, {}
            self.session.jobs.drop(self)
            self._list(Overview())
            if table:
                self.session.jobs.run(self, partial(overview_of, table), self._list)
        elif self._marked_for != self._inputs():
            self._mark()
            self.marked.emit()

    def _list(self, found: Overview) -> None:
        self.overview = found
        self._mark()
        self.listed.emit()
        self.marked.emit()

    def _inputs(self) -> tuple[object, ...]:
        return self.session.options, self.session.targets, self.session.analysis.setup

    def _choice(self) -> ColumnChoice:
        analysis, unfit = self.session.analysis, dict(self.overview.unfit)
        if analysis.setup and analysis.targets == self.session.targets and analysis.options.columns is None:
            # Training's reasons replace those of the overview, except for columns that are ignored or give words.
            told = (*analysis.options.ignore, *analysis.options.words)
            ignored = {name: why for name, why in unfit.items() if name in told}
            left_out = analysis.setup.left_out.items()
            unfit = ignored | {name: why for name, why in left_out if why.is_unasked or why is LeftOut.COMPARED}
        if self.table:
            unfit |= tied_to_targets(columns_of(self.table), self.session.targets)
        return ColumnChoice([summary.name for summary in self.overview.summaries], self.session.targets, unfit)

    def _mark(self) -> None:
        self._marked_for, self.states = self._inputs(), {}
        if self.table is None:
            return
        choice, columns = self._choice(), columns_of(self.table)
        options = choice.with_ticks(self._waiting, self.session.options)
        for summary in self.overview.summaries:
            name = summary.name
            why, direction = choice.why_unused(name, options), (options.monotonic or {}).get(name)
            title, has_words = label_of(options, name), asks_words(options, name)
            self.states[name] = ColumnState(summary, columns[name], title, why, direction, has_words)

    def for_bulk(self, names: Iterable[str], is_ticked: bool) -> list[str]:
        """An identifier, or a part of the target, comes back only by a tick of its own."""
        unfit = self._choice().unfit if is_ticked else {}
        return [name for name in names if self.states[name].is_ticked is not None and name not in unfit]

    def tick(self, names: Iterable[str], is_ticked: bool) -> None:
        if self.session.analysis.can_train:
            self._waiting |= dict.fromkeys(names, is_ticked)
        self._mark()
        self.marked.emit()
        if self.are_many:
            self.pause.start()
        else:
            self._send()

    def _send(self) -> None:
        """Ticks are not sent while no column is ticked, as after a click on None."""
        choice, options = self._choice(), self.session.options
        ticks = {name: now for name, now in self._waiting.items() if now == bool(choice.why_unused(name, options))}
        if ticks and self.session.targets and not choice.leaves_a_column(choice.with_ticks(ticks, options)):
            self.session.say("Tick at least one column. Until then, the tree stays as it is.")
            return
        self._waiting = {}
        if ticks:
            self.session.change_options(_step_name(ticks), partial(choice.with_ticks, ticks))


def _step_name(ticks: Mapping[str, bool]) -> str:
    if len(ticks) > 1:
        return "Choose the columns"
    ((name, is_ticked),) = ticks.items()
    return f"Use {name}" if is_ticked else f"Leave out {name}"

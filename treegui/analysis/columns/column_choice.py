"""Which columns are ticked, and what ticking them does to the options."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from treegui.base.progress import Progress
from treegui.base.words import count, fold
from treegui.learn.derived.lists import cells_at
from treegui.learn.options import Options
from treegui.learn.prepare.columns import Column, columns_of
from treegui.learn.prepare.inputs import LeftOut, left_out_for
from treegui.table.databases.systems import SAMPLE_WEIGHT
from treegui.table.read import Table
from treegui.table.summary import BARS, ColumnSummary, summarise


@dataclass(frozen=True)
class Overview:
    summaries: Sequence[ColumnSummary] = ()
    unfit: Mapping[str, LeftOut] = field(default_factory=dict)  # The columns that are left out unless asked for.


def overview_of(table: Table, progress: Progress) -> Overview:
    summaries, unfit = [], {}
    for name, column in columns_of(table).items():
        progress.check()
        summaries.append(_summary(column))
        if reason := LeftOut.SOURCE if column.style.names_source else left_out_for(column.role):
            unfit[name] = reason
    return Overview(summaries, unfit)


def _summary(column: Column) -> ColumnSummary:
    """A list is summed up by its options, and not by their combinations."""
    summary = summarise(column.series)
    if column.list_form is None:
        return summary
    rows = list(column.list_form.options(cells_at(column.series, column.table.rows)).values())
    return replace(summary, bars=tuple(rows[:BARS]), extent=count(len(rows), "ticked option"))


@dataclass(frozen=True)
class ColumnChoice:
    names: Sequence[str]
    targets: Sequence[str]
    unfit: Mapping[str, LeftOut]

    def why_unused(self, name: str, options: Options) -> LeftOut | None:
        if name in self.targets:
            return LeftOut.TARGET
        if name in (options.weights, SAMPLE_WEIGHT):
            return LeftOut.WEIGHTS
        if name == options.compare or (options.compare and self.unfit.get(name) is LeftOut.COMPARED):
            return LeftOut.COMPARED
        if self.unfit.get(name) is LeftOut.FROM_TARGET:
            return LeftOut.FROM_TARGET
        if _is_among(name, options.words) and not _is_among(name, options.ignore):
            return None
        if _is_among(name, options.ignore) or (options.columns is not None and not _is_among(name, options.columns)):
            return LeftOut.NOT_CHOSEN
        return self.unfit.get(name) if options.columns is None else None

    def leaves_a_column(self, options: Options) -> bool:
        return any(self.why_unused(name, options) is None for name in self.names)

    def with_ticks(self, ticks: Mapping[str, bool], options: Options) -> Options:
        """Unticked columns are named in `ignore`, so that they stay unticked through a table that lacks them."""
        added = [name for name, is_ticked in ticks.items() if is_ticked]
        options = replace(options, ignore=tuple(name for name in options.ignore if not _is_among(name, added)))
        texts = [name for name in added if self.unfit.get(name) is LeftOut.FREE_TEXT and self.why_unused(name, options)]
        options = replace(options, words=(*options.words, *texts))
        if missing := [name for name in added if self.why_unused(name, options)]:
            # Only a list of columns can bring an identifier back.
            usual = [name for name in self.names if name not in self.unfit or name in self.targets]
            usual = [name for name in usual if not _is_among(name, options.words)]
            options = replace(options, columns=(*(usual if options.columns is None else options.columns), *missing))
        for name, is_ticked in ticks.items():
            if not is_ticked and not self.why_unused(name, options):
                options = options.without(name)
        return options


def asks_words(options: Options, name: str) -> bool:
    return _is_among(name, options.words)


def with_words(options: Options, column: Column, is_on: bool) -> Options:
    """Switched on, the column is ticked too. Switched off, one that may name people is left out again."""

    def others(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(name for name in names if fold(name) != fold(column.name))

    if is_on:
        return replace(options, words=(*others(options.words), column.name), ignore=others(options.ignore))
    columns = options.columns
    if columns is not None:
        columns = others(columns) if left_out_for(column.role) else (*others(columns), column.name)
    return replace(options, words=others(options.words), columns=columns)


def _is_among(name: str, names: Collection[str]) -> bool:
    return name in names or fold(name) in map(fold, names)

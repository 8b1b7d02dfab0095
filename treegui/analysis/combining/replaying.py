"""The steps that made an analysis's table, with new files in place of the old ones."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from difflib import SequenceMatcher

from treegui.analysis.analysis import Analysis
from treegui.analysis.combining.newer_files import as_one_input, with_newer_parts
from treegui.analysis.combining.planning import iso_date, own_columns
from treegui.analysis.rereading import outcome_optional, read_like
from treegui.base.errors import NoRows, TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import fold, listing
from treegui.scoring.scored.scoring import Scored, score_file
from treegui.table.choices import ReadChoices
from treegui.table.combining.combined import base_and_steps, combined
from treegui.table.combining.step import CombiningStep
from treegui.table.combining.summarise import Summarise
from treegui.table.notation import style_of
from treegui.table.read import Table
from treegui.table.renames import MissingColumns, renamed
from treegui.table.sources.source import Found, Input, Source, SourceLike, as_source
from treegui.table.sources.stack import no_rows_note, one_or_stack, parts_of

_LEAST_ALIKE = 0.5  # Of the shorter list of columns. With less in common, two tables may share only their keys.


@dataclass(frozen=True)
class Replay:
    """The steps, with the new files in them, as a source that is ready to be read."""

    source: Source
    choices: ReadChoices
    account: list[str]  # Which file was taken for which table.

    def read_like(self, analysis: Analysis, progress: Progress) -> Table:
        table = read_like(analysis, self.source, self.choices, progress)
        return replace(table, notes=(*self.account, *table.notes))

    def scored(self, analysis: Analysis, progress: Progress, may_sample: bool = False) -> Scored:
        scored = score_file(analysis.model, self.source, self.choices, progress, may_sample)
        return replace(scored, notes=[*self.account, *scored.notes])


@dataclass(frozen=True)
class NewFiles:
    """As the user gave them, with the answers to any questions."""

    files: Sequence[SourceLike]
    choices: ReadChoices = field(default_factory=ReadChoices)
    before: str | date | None = None  # The date up to which every summary now counts.
    latest: Source | None = None  # What an earlier replay read. Its files are built on, if it had the same steps.

    @property
    def source(self) -> Source:
        """All of them, for their name and their paths."""
        return one_or_stack(self.files)

    def replayed(self, analysis: Analysis, progress: Progress) -> Replay:
        """Each file stands for the table whose columns it has. A table that gets no new file is read where it was."""
        table = _with_latest_steps(analysis)
        if table is None or not base_and_steps(table.source)[1]:
            return Replay(self.source, self.choices, [])
        return _replayed(table, self, progress)

    def read(self, analysis: Analysis, progress: Progress) -> Table:
        """As the model reads them, with or without the outcome."""
        new = self.replayed(analysis, progress)
        return replace(new, choices=outcome_optional(analysis, new.choices)).read_like(analysis, progress)

    def scored(self, analysis: Analysis, progress: Progress) -> Scored:
        return self.replayed(analysis, progress).scored(analysis, progress)


@dataclass(frozen=True, eq=False)
class _OldTable:
    """One of the tables that were combined."""

    name: str
    given: Input
    columns: frozenset[str]  # Folded.


def _replayed(table: Table, new: NewFiles, progress: Progress) -> Replay:
    (base, steps), choices = base_and_steps(table.source), new.choices
    if new.latest is not None and _without_files(base_and_steps(new.latest)[1]) == _without_files(steps):
        base, last_steps = base_and_steps(new.latest)
        steps = tuple(replace(step, other=last.other) for step, last in zip(steps, last_steps, strict=True))
    added = {name for step in steps for name in step.names}
    our_table = _OldTable(base.short_name, Input(base, table.choices), _folded(set(own_columns(table.frame)) - added))
    others = [_OldTable(step.table, step.other, _folded(step.other_columns)) for step in steps if step.other]
    new_parts, columns, empty = _matched_to_tables([our_table, *others], new.files, choices, progress)

    account, replayed, new_rows = [no_rows_note(empty)] if empty else [], [], new_parts[our_table]
    for step, known in zip(steps, others, strict=True):
        if new_rows and all(_folded(step.names) <= _folded(columns[part.name]) for part in new_rows):
            replayed.append(step)  # The new rows came with these columns.
            continue
        for part in new_parts[known]:
            _require_columns(step, part, columns[part.name], choices)
        if new_parts[known]:
            other, sentence = with_newer_parts(step, new_parts[known], choices, progress)
            step = replace(step, other=other)
        else:
            sentence = f"For {step.table}, {known.given.name} was read again."
        account.append(sentence)
        if isinstance(step, Summarise) and step.dated:
            if new.before is not None:
                step = replace(step, before=None, date=iso_date(new.before))
            elif step.date:  # One date for all cannot be assumed to suit the new files.
                raise TreeguiError(
                    f"Last time, only {step.table} before {step.date} were counted.\n"
                    "Give the date for these files with --before (before= in Python)."
                )
            elif not new_rows:
                account.append(f"Only {step.table} before each row's {step.before} count, as they did last time.")
        replayed.append(step)

    if new_rows:
        main = as_one_input(new_rows, choices)
        account.insert(0, f"The rows are those of {main.name}.")
    else:
        main = _with_answers(our_table.given, choices)
        account.insert(0, f"The rows are those of {main.name}, read again.")
    choices = replace(main.choices, date_order=main.choices.date_order or _date_order(table, steps))
    return Replay(combined(main.source, replayed), choices, list(dict.fromkeys(account)))


def steps_to_replay(analysis: Analysis) -> tuple[CombiningStep, ...]:
    table = _with_latest_steps(analysis)
    return base_and_steps(table.source)[1] if table else ()


def _with_latest_steps(analysis: Analysis) -> Table | None:
    """The table on show may have next month's files already. It is passed over if it lacks a step of the model's."""
    training = analysis.rows.training
    if training is None or analysis.table is None:
        return analysis.table
    shown, trained = (_without_files(base_and_steps(table.source)[1]) for table in (analysis.table, training.table))
    return analysis.table if shown == trained else training.table


def _without_files(steps: Sequence[CombiningStep]) -> list[CombiningStep]:
    """Without what changes from month to month."""
    undated = [replace(step, before=None, date=None) if isinstance(step, Summarise) else step for step in steps]
    return [replace(step, other=None) for step in undated]


def _require_columns(step: CombiningStep, part: Input, present: list[str], choices: ReadChoices) -> None:
    """Stacked with the others, a month that lacked a column would only lower the sums."""
    needed = [name for name in step.theirs if fold(name) not in _folded(choices.accepted)]
    if missing := [name for name in needed if fold(name) not in _folded(present)]:
        raise MissingColumns(missing, [name for name in present if name not in needed], lacking=part.name)


def _with_answers(old: Input, choices: ReadChoices) -> Input:
    """To be read again as it was, but for what the user has just chosen."""
    answers = {name: value for name, value in vars(choices).items() if value and name not in ("sheet", "renames")}
    return Input(old.source, replace(old.choices, **answers))


def _date_order(table: Table, steps: Sequence[CombiningStep]) -> str | None:
    """A column that holds one date throughout, such as 01/02/2025, is read as it was before."""
    names = [name for step in steps for name in step.ours if table.frame[name].dtype.kind == "M"]
    return next(filter(None, (style_of(table.frame[name]).notation for name in names)), None)


def _folded(names: Sequence[str] | set[str]) -> frozenset[str]:
    return frozenset(map(fold, names))


def _matched_to_tables(
    tables: list[_OldTable], files: Sequence[SourceLike], choices: ReadChoices, progress: Progress
) -> tuple[dict[_OldTable, list[Input]], dict[str, list[str]], list[str]]:
    """The new parts of each table, each part's columns by its name, and the names of the files that have no rows."""
    matched: dict[_OldTable, list[Input]] = {known: [] for known in tables}
    columns_by_name, empty = {}, []
    for source in map(as_source, files):
        found: dict[_OldTable, list[Input]] = {}
        try:
            sheets = _sheets_of(source, choices, progress)
        except NoRows:
            empty.append(source.name)
            continue
        for part, columns in sheets:
            columns_by_name[part.name] = columns
            for known in _tables_like(part, _folded(columns), tables):
                found.setdefault(known, []).append(part)
        if not found:
            names = listing(list(dict.fromkeys(known.name for known in tables)), "or")
            raise TreeguiError(f"{source.name} does not have the columns of {names}.")
        for known, parts in found.items():
            matched[known] += _sheets_for(known, parts)
    if empty and not columns_by_name:
        raise NoRows(no_rows_note(empty))
    return matched, columns_by_name, empty


def _sheets_of(source: Source, choices: ReadChoices, progress: Progress) -> list[tuple[Input, list[str]]]:
    """Each with its columns, under the names that the steps know. One workbook may hold several of the tables."""
    first = source.read(choices, progress)
    found = [first]
    for sheet in first.sheets if choices.sheet is None else ():
        if sheet != first.choices.sheet:
            with suppress(TreeguiError):  # It holds no table.
                found.append(source.read(replace(choices, sheet=sheet), progress))
    return [_as_part(source, one, choices) for one in found]


def _as_part(source: Source, found: Found, choices: ReadChoices) -> tuple[Input, list[str]]:
    present = _folded(list(found.sheet.columns))
    of_file = ReadChoices(
        sheet=found.choices.sheet if len(found.sheets) > 1 else None,
        encoding=choices.encoding,
        separator=choices.separator,
        header_row=choices.header_row,
        renames={name: in_file for name, in_file in choices.renames.items() if fold(in_file) in present},
    )
    return Input(source, of_file), list(renamed(found.sheet.columns, of_file.renames))


def _tables_like(part: Input, columns: frozenset[str], tables: list[_OldTable]) -> list[_OldTable]:
    """Several, if two steps read the same table. Between tables of the same columns, the names decide."""

    def likeness(known: _OldTable) -> tuple[float, float]:
        names = SequenceMatcher(None, fold(part.name), fold(parts_of(known.given)[-1].name))
        return len(columns & known.columns) / len(columns | known.columns), names.ratio()

    def is_alike(known: _OldTable) -> bool:
        shared, fewer = len(columns & known.columns), min(len(columns), len(known.columns))
        return shared >= min(2, fewer) and shared >= _LEAST_ALIKE * fewer

    alike = list(filter(is_alike, tables))
    best = max(map(likeness, alike), default=None)
    chosen = [known for known in alike if likeness(known) == best]
    if len({(known.given.source.name, known.given.choices.sheet) for known in chosen}) > 1:
        names = listing([known.name for known in chosen], "or")
        raise TreeguiError(f"{part.name} could stand for {names}. Give the file the name of its table.")
    return chosen


def _sheets_for(known: _OldTable, sheets: list[Input]) -> list[Input]:
    """Of one file's that have the table's columns: all if it was made of several, or else the one of the same name."""
    old = parts_of(known.given)
    if len({part.source.name for part in old}) < len(old):
        return sheets
    return [next((sheet for sheet in sheets if sheet.choices.sheet == old[-1].choices.sheet), sheets[0])]

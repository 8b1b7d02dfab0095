"""The commands that work on tables alone: `inspect` shows how one is read, and `combine` joins several."""

import json
from argparse import Namespace
from dataclasses import dataclass, field

from treegui.analysis.columns.survey_names import newly_opened
from treegui.analysis.combining.planning import look_up_step, summarise_step
from treegui.analysis.project import is_project, save_project
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import count, fold, one_line
from treegui.cli.values import expanded, listed, read_choices, refuse_overwriting, source_of, table_of
from treegui.scoring.scored.tables import check_ending, from_frame, write_table
from treegui.table.choices import ReadChoices
from treegui.table.combining.combined import with_step
from treegui.table.combining.step import CombiningStep
from treegui.table.read import Table, open_table
from treegui.table.sources.source import Source, source_at
from treegui.table.sources.stack import one_or_stack
from treegui.table.summary import summarise

_VERBS = ("look_up", "summarise")
_ONLY_FOR_SUMMARIES = ("dated", "before", "undated")


def inspect(given: Namespace) -> None:
    table = table_of(given)
    columns = [summarise(column) for _, column in table.frame.items()]
    if given.json:
        about = [{"name": column.name, "kind": column.kind, "blanks": column.blanks} for column in columns]
        print(json.dumps({"rows": len(table.frame), "columns": about}))
        return
    how = {name: getattr(table.found, name) for name in ("sheet", "encoding", "separator", "header_row")}
    print(f"{table.name}: {count(len(table.frame), 'row')}, {count(len(columns), 'column')}")
    print(", ".join(f"{name.replace('_', ' ')} {value!r}" for name, value in how.items() if value is not None))
    if len(table.sheets) > 1:
        print(f"sheets: {', '.join(map(repr, table.sheets))}")
    width = max(len(column.name) for column in columns)
    for column in columns:
        blanks = count(column.blanks, "blank")
        print(f"  {one_line(column.name):<{width}}  {column.kind_name:<11}  {blanks:>14}  {column.extent}".rstrip())
    for note in table.notes:
        print(note)


@dataclass
class _Request:
    """One --look-up or --summarise, with the flags that belong to it."""

    verb: str
    source: Source
    flags: dict[str, list[str]] = field(default_factory=dict)

    def last(self, flag: str) -> str | None:
        return self.flags[flag][-1] if flag in self.flags else None


def combine(given: Namespace) -> None:
    if not is_project(given.output):
        check_ending(given.output)
    progress, choices, steps = Progress(), read_choices(given), _steps_in(given.steps or [])
    for source in (source_of(given), *(asked.source for asked in steps)):
        refuse_overwriting(source.paths, given.output)
    table, account = open_table(source_of(given), choices, progress), list[str]()
    for asked in steps:
        answers = ReadChoices(asked.last("from_sheet"), decimal=choices.decimal, date_order=choices.date_order)
        other = open_table(asked.source, answers, progress)
        step = _planned(asked, table, other, progress)
        table = with_step(table, step, other, progress)
        account.append(step.description)
    if is_project(given.output):
        save_project(newly_opened(table), given.output, progress)
    else:
        write_table(from_frame(table.frame), given.output, progress)
    shape = f"Saved {count(len(table.frame), 'row')} and {count(table.frame.shape[1], 'column')} in {given.output}."
    print(*account, *table.notes, shape, sep="\n")


def _steps_in(flags: list[tuple[str, list[str]]]) -> list[_Request]:
    """A flag belongs to the step that it follows. Those that come before any belong to the first."""
    steps = [
        _Request(flag, one_or_stack([*map(source_at, expanded(words))])) for flag, words in flags if flag in _VERBS
    ]
    place = -1
    for flag, words in flags:
        if flag in _VERBS:
            place += 1
        elif flag in _ONLY_FOR_SUMMARIES and (not steps or steps[max(place, 0)].verb != "summarise"):
            raise TreeguiError(f"--{flag} goes after --summarise.")
        elif not steps:
            raise TreeguiError(f"--{flag.replace('_', '-')} goes after --look-up or --summarise.")
        else:
            steps[max(place, 0)].flags.setdefault(flag, []).extend(words)
    return steps


def _planned(asked: _Request, table: Table, other: Table, progress: Progress) -> CombiningStep:
    ours = table.frame.columns.tolist()
    on = dict(_pair(word, ours) for word in listed(asked.flags.get("on", []), ours)) or None
    columns = listed(asked.flags["columns"], other.frame.columns) if "columns" in asked.flags else None
    if asked.verb == "look_up":
        return look_up_step(table.frame, other, on, columns, progress)
    dated = False if "undated" in asked.flags else asked.last("dated")
    return summarise_step(table.frame, other, on, progress, dated=dated, before=asked.last("before"), columns=columns)


def _pair(word: str, ours: list[str]) -> tuple[str, str]:
    """From `name`, or `ours=theirs`."""
    if fold(word) in map(fold, ours) or "=" not in word:
        return word, word
    first, _, second = word.rpartition("=")
    return first, second

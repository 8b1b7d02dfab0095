"""A source with columns from other tables. It records the steps, so that reading it again replays them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import fold, giving_way, listing
from treegui.table.choices import Question, ReadChoices
from treegui.table.combining.step import Added, CombiningStep
from treegui.table.layout.sheet import Sheet
from treegui.table.notation import attach_styles, styles_of
from treegui.table.read import Table, for_columns, open_table, typed
from treegui.table.renames import MissingColumns, match_columns, renamed
from treegui.table.sources.saved_cells import cells_by_name, sheet_of_frame
from treegui.table.sources.source import Found, Pasted, Source, joint_stamp


@dataclass(frozen=True)
class Combined(Source):
    base: Source
    steps: tuple[CombiningStep, ...]

    @property
    def name(self) -> str:
        return self.base.name

    @property
    def short_name(self) -> str:
        return self.base.short_name

    @property
    def inner(self) -> list[Source]:
        return [self.base, *(step.other.source for step in self.steps if step.other)]

    def read(self, choices: ReadChoices, progress: Progress, headings: Collection[str] = ()) -> Found:
        """A table that already has all of a step's columns, as one that was combined and saved does, keeps its own."""
        added_names = {fold(name) for step in self.steps for name in step.names}
        found = self.base.read(choices, progress, [name for name in headings if fold(name) not in added_names])
        sheet = found.sheet
        for step in self.steps:
            if set(map(fold, step.names)) <= set(map(fold, sheet.columns)):
                continue
            names = match_columns(step.ours, sheet.columns, choices.renames)
            ours = _typed_columns(sheet, names, found.choices, progress)
            sheet = _sheet_with(sheet, step.added(ours, _other_table(step, choices, progress), progress))
        return replace(found, sheet=sheet)


def base_and_steps(source: Source | None) -> tuple[Source, tuple[CombiningStep, ...]]:
    return (source.base, source.steps) if isinstance(source, Combined) else (source or Pasted(), ())


def combined(base: Source, steps: Collection[CombiningStep]) -> Source:
    return Combined(base, tuple(steps)) if steps else base


def with_step(table: Table, step: CombiningStep, other: Table, progress: Progress) -> Table:
    """As reading it again with the step would give, but from the rows that are open."""
    added = step.added(table.frame, other, progress)
    sheet = _sheet_with(table.cells or sheet_of_frame(table.frame, table.found.separator), added)
    new = typed(sheet.only(step.names), ReadChoices(), progress)
    base, steps = base_and_steps(table.source)
    return replace(
        table,
        frame=beside(table.frame, new),
        source=Combined(base, (*steps, step)),
        notes=(*table.notes, *added.notes),
        stamp=joint_stamp([table.stamp, other.stamp]),
        cells=sheet.without_caches(),
    )


def without_step(table: Table, step: CombiningStep) -> Table:
    base, steps = base_and_steps(table.source)
    others = [other for other in steps if other.names != step.names]
    if later := next((other for other in others if set(other.ours) & set(step.names)), None):
        raise TreeguiError(f"“{later.title}” needs a column of {step.table}. Remove that step first.")
    source, names = combined(base, others), [name for name in table.frame.columns if name not in step.names]
    frame = table.frame[names]
    attach_styles(frame, {name: style for name, style in styles_of(frame).items() if name in names})
    is_unchanged = table.source is not None and table.source.stamp() == table.stamp
    return replace(
        table,
        frame=frame,
        source=source,
        choices=for_columns(table.choices, names),
        notes=tuple(note for note in table.notes if not note.startswith(step.note_start)),
        stamp=source.stamp() if is_unchanged else table.stamp,
        cells=table.cells and table.cells.only(name for name in table.cells.columns if name not in step.names),
    )


def beside(frame: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    both = pd.concat([frame.reset_index(drop=True), added], axis="columns").set_axis(frame.index)
    both.attrs = dict(frame.attrs)
    attach_styles(both, styles_of(frame) | styles_of(added))
    return both


def _sheet_with(sheet: Sheet, added: Added) -> Sheet:
    """If the file now has a column with an added column's name, the file's is renamed."""
    columns = cells_by_name(added.frame)
    of_file = dict(zip(giving_way(sheet.columns, columns, " (file)"), sheet.columns.values(), strict=True))
    described = sheet.described | styles_of(added.frame)
    return replace(sheet, columns=of_file | columns, notes=[*sheet.notes, *added.notes], described=described)


def _other_table(step: CombiningStep, of_base: ReadChoices, progress: Progress) -> Table:
    """An answer about decimal marks or dates is given once, so it holds here too."""
    assert step.other is not None
    table = open_table(step.other.source, step.other.choices.with_answers_of(of_base), progress, known={})
    try:
        names = match_columns(step.theirs, table.frame.columns, {})
    except MissingColumns as missing:
        lacking = listing([repr(name) for name in missing.suggestions], "or", most=8)
        raise TreeguiError(f"{step.other.name} has no column {lacking}, which “{step.title}” needs.") from None
    columns = renamed({str(name): column for name, column in table.frame.items()}, names)
    frame, styles = pd.DataFrame(columns, copy=False), styles_of(table.frame)
    attach_styles(frame, styles | {name: styles[in_file] for name, in_file in names.items() if in_file in styles})
    return replace(table, frame=frame, cells=None)


def _typed_columns(sheet: Sheet, names: Mapping[str, str], choices: ReadChoices, progress: Progress) -> pd.DataFrame:
    """`names` gives the sheet's name for each column that is wanted. The others may show how these are written."""
    columns = {name: sheet.columns[in_sheet] for name, in_sheet in names.items()}
    described = {name: sheet.described[in_sheet] for name, in_sheet in names.items() if in_sheet in sheet.described}
    try:
        return typed(replace(sheet, columns=columns, described=described), for_columns(choices, columns), progress)
    except Question:
        columns = {name: cells for name, cells in sheet.columns.items() if name not in names.values()} | columns
        return typed(replace(sheet, columns=columns, described=described), for_columns(choices, columns), progress)

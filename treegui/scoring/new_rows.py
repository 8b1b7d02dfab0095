"""Reading a new file the way that a model read its training table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from treegui.base.progress import Progress
from treegui.model.features import Feature
from treegui.model.scope import Limit
from treegui.scoring.conforming import Conformed, conform, headings_for
from treegui.scoring.flags import Flag, Oddity
from treegui.table.choices import Kind, ReadChoices
from treegui.table.inference.columns import type_columns, unread_note
from treegui.table.layout.sheet import Sheet
from treegui.table.notation import ColumnStyle
from treegui.table.renames import match_columns
from treegui.table.sources.source import Found, SourceLike, as_source


@dataclass(frozen=True)
class NewRows:
    sheet: Sheet  # All the cells, as they came.
    as_read: pd.DataFrame  # The columns that were asked for, typed, under the file's names.
    conformed: Conformed  # The same under the model's names, in its spellings and on its scales.


def read_for(
    features: Sequence[Feature],
    source: SourceLike | Found,
    choices: ReadChoices,
    progress: Progress,
    scope: Sequence[Limit] = (),
    may_sample: bool = False,
) -> NewRows:
    """Raises what the user can answer: a `Question`, `MissingColumns` or `UnlikeColumn`."""
    names = [feature.name for feature in features]
    choices = replace(choices, may_sample=may_sample)  # Those of a table that is open would allow it.
    headings = [choices.renames.get(name, name) for name in names]
    found = source if isinstance(source, Found) else as_source(source).read(choices, progress, headings)
    sheet = found.sheet
    matches = headings_for(features, sheet.columns, choices.renames, sheet.described)
    needed = {matches[feature.name]: feature for feature in features}
    tested = [
        source
        for limit in scope
        if not limit.lacking_in(sheet.columns, choices.renames)
        for source in limit.test.sources
    ]
    matches |= match_columns((feature.name for feature in tested), sheet.columns, choices.renames)
    read = {matches[feature.name]: feature for feature in tested} | needed
    as_read = _typed(sheet, read, choices, progress)
    new = conform(features, as_read, renames=matches, accepted=choices.accepted, cells=sheet.columns, scope=scope)
    unread = [
        unread_note(sheet, name, feature.kind, new.flags[flag])
        for name, feature in needed.items()
        if (flag := Flag(Oddity.UNREADABLE, feature.name)) in new.flags
    ]
    return NewRows(sheet, as_read, replace(new, notes=[*new.notes, *sheet.notes, *unread]))


def _typed(sheet: Sheet, needed: dict[str, Feature], choices: ReadChoices, progress: Progress) -> pd.DataFrame:
    if not needed:
        return pd.DataFrame(index=range(len(sheet.lines)))
    kinds: dict[str, Kind] = {name: "text" if feature.search else feature.kind for name, feature in needed.items()}
    earlier = {name: ColumnStyle(feature.notation, unit=feature.unit) for name, feature in needed.items()}
    return type_columns(sheet.only(needed), replace(choices, kinds=kinds, orders={}), progress, earlier)

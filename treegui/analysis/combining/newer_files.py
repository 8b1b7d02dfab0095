"""Whether a new file of another table takes the place of the old ones, or is added to them, as a new month is."""

from dataclasses import replace

import numpy as np
import pandas as pd

from treegui.base.arrays import Integers
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import count, find_name, fold, listing
from treegui.table.choices import ReadChoices
from treegui.table.combining.step import CombiningStep
from treegui.table.combining.summarise import Summarise
from treegui.table.kinds import as_floats, kind_of
from treegui.table.notation import source_column
from treegui.table.read import for_columns, typed
from treegui.table.sources.source import Input, resolved
from treegui.table.sources.stack import Stack, for_all_parts, parts_of

_NEARLY_ALL = 0.9  # Of the rows. A few may be entered late or corrected, so requiring all would be too strict.


def with_newer_parts(
    step: CombiningStep, new: list[Input], answers: ReadChoices, progress: Progress
) -> tuple[Input, str]:
    """The other table as it now is, and a sentence that says so."""
    assert step.other is not None
    old, choices = parts_of(step.other), for_all_parts(step.other.choices).with_answers_of(answers)
    kept = _still_needed(step, [part for part in old if not _is_given_again(part, new)], new, choices, progress)
    names = listing([part.name for part in new], most=3)
    if kept:
        sentence = f"For {step.table}, {count(len(kept), 'earlier table')} and {names} were stacked."
    else:
        sentence = f"For {step.table}, these were read: {names}." if new[1:] else f"For {step.table}, {names} was read."
    return as_one_input([*kept, *new], choices), sentence


def as_one_input(parts: list[Input], choices: ReadChoices) -> Input:
    """Several are stacked. Each keeps its own sheet and renamed columns."""
    if len(parts) > 1:
        return Input(Stack(tuple(parts)), for_all_parts(choices))
    return Input(parts[0].source, replace(choices, sheet=parts[0].choices.sheet, renames=parts[0].choices.renames))


def _is_given_again(part: Input, new: list[Input]) -> bool:
    """The same file, or one of its name if it has moved."""
    has_gone = any(not path.exists() for path in part.source.paths)
    return any(
        one.name == part.name if has_gone else (resolved(one.source), one.name) == (resolved(part.source), part.name)
        for one in new
    )


def _still_needed(
    step: CombiningStep, old: list[Input], new: list[Input], choices: ReadChoices, progress: Progress
) -> list[Input]:
    """The old files to stack with the new. None stays if the new ones hold its rows again.

    A single old file stays only if the new rows are later. One of several stays unless a new one has its name.
    """
    assert step.other is not None
    dated, was_stacked = step.dated if isinstance(step, Summarise) else None, isinstance(step.other.source, Stack)
    if not old or not (was_stacked or dated):
        return []
    if gone := [part.name for part in old if not all(path.exists() for path in part.source.paths)]:
        raise TreeguiError(
            f"Cannot find {listing(gone, most=3)}, which “{step.title}” read before. Give all its files again."
        )
    frame, origins = _stacked(Stack((*old, *new)), choices, progress)
    is_new, rows = origins >= len(old), _row_hashes(frame, origins)
    dates = as_floats(frame[find_name(dated, frame.columns)]) if dated else np.full(len(frame), np.nan)
    recurs, kept = rows.isin(rows[is_new]).to_numpy(), []
    for place, part in enumerate(old):
        is_own = origins == place
        is_followed = np.mean(dates[is_new] >= np.fmax.reduce(dates[is_own], initial=-np.inf)) >= _NEARLY_ALL
        is_renewed = not was_stacked or fold(part.name) in [fold(one.name) for one in new]
        if (is_followed or not is_renewed) and recurs[is_own].sum() < _NEARLY_ALL * is_own.sum():
            kept.append(part)
    return kept


def _stacked(stack: Stack, choices: ReadChoices, progress: Progress) -> tuple[pd.DataFrame, Integers]:
    """The rows, and the place in the stack of each one's part."""
    found = stack.read(choices, progress)
    frame = typed(found.sheet, for_columns(found.choices, found.sheet.columns), progress)
    return frame, frame.pop(str(source_column(frame))).cat.set_categories(stack.labels).cat.codes.to_numpy()


def _row_hashes(frame: pd.DataFrame, origins: Integers) -> pd.Series:
    """By the columns that every part fills."""
    shared = frame.loc[:, frame.notna().groupby(origins).any().all().to_numpy()]
    plain = {name: as_floats(column) if kind_of(column) == "number" else column for name, column in shared.items()}
    return pd.util.hash_pandas_object(pd.DataFrame(plain, copy=False), index=False)

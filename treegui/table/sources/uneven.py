"""Columns that only some of the stacked tables fill: those that were added, dropped or renamed along the way."""

from dataclasses import replace

import pandas as pd

from treegui.table.kinds import kind_of
from treegui.table.notation import source_column
from treegui.table.renames import suggested_names
from treegui.table.sources.stack import Stack


def rare_columns(frame: pd.DataFrame) -> list[str]:
    """Those that fewer than half of the tables fill. Next month's is unlikely to have them."""
    return [str(name) for name, share in _filled(frame).mean().items() if share < 0.5]


def likely_renames(frame: pd.DataFrame) -> dict[str, str]:
    """For a column that some tables lack, one of its kind that they have instead. Only the user can say."""
    filled = _filled(frame)
    uneven = filled.loc[:, filled.any() & ~filled.all()]
    spare = uneven.sum().sort_values(ascending=False, kind="stable").index.tolist()
    renames = {}
    while spare:
        name = spare.pop(0)
        apart = [
            other
            for other in spare
            if not (filled[name] & filled[other]).any() and _is_same_kind(frame[name], frame[other])
        ]
        instead = [other for other in apart if (filled[name] | filled[other]).all()]
        if found := suggested_names([name], apart)[name] or (instead[0] if len(instead) == 1 else None):
            renames[name] = found
            spare.remove(found)
    return renames


def with_rename(stack: Stack, frame: pd.DataFrame, name: str, in_file: str) -> Stack:
    """Each part that fills the column `in_file` of the stack's `frame` gives it as `name`."""
    holders = _filled(frame)[in_file]
    return Stack(
        tuple(
            replace(part, choices=replace(part.choices, renames={**part.choices.renames, name: in_file}))
            if holders.get(label)
            else part
            for label, part in zip(stack.labels, stack.parts, strict=True)
        )
    )


def _filled(frame: pd.DataFrame) -> pd.DataFrame:
    """For each stacked table, whether it has any value in each column."""
    if (source := source_column(frame)) is None:
        return pd.DataFrame()
    return frame.notna().groupby(frame[source], observed=True).any()


def _is_same_kind(first: pd.Series, second: pd.Series) -> bool:
    kinds = {kind_of(first), kind_of(second)}
    return len(kinds) == 1 or kinds == {"category", "text"}

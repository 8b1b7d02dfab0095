"""From what the user asks for, a step with everything settled: its key, its columns and their names."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import pandas as pd

from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import find_name, fold, listing
from treegui.learn.prepare.identifiers import Role, role_of
from treegui.learn.prepare.likeness import TableSample
from treegui.table.choices import Question
from treegui.table.combining.combined import base_and_steps, combined
from treegui.table.combining.look_up import LookUp, names_for
from treegui.table.combining.suggesting import suggested_key
from treegui.table.combining.summarise import OF_CATEGORIES, OF_NUMBERS, Figure, Statistic, Summarise
from treegui.table.inference.frames import as_kind
from treegui.table.kinds import as_floats, date_text, kind_of
from treegui.table.notation import source_column
from treegui.table.read import Table, open_table
from treegui.table.sources.source import Input
from treegui.table.sources.stack import Stack, for_all_parts, parts_of
from treegui.table.sources.uneven import rare_columns

Key = Hashable | Sequence[Hashable] | Mapping[Any, Any] | None
_ROWS_THAT_SHOW_A_ROLE = 20_000  # A column's first rows are enough, and the user waits.


def look_up_step(
    frame: pd.DataFrame, other: Table, on: Key, columns: Collection[str] | None, progress: Progress
) -> LookUp:
    """Without `on`, the key is found from the values. Without `columns`, all but the key are added."""
    pairs = _pairs(key_to_look_up(frame, other.frame, progress) if on is None else on, frame, other)
    if columns is None:
        columns = columns_to_look_up(other.frame, pairs)
    wanted = list(dict.fromkeys(_name_in(other, name) for name in columns))
    if not wanted:
        raise TreeguiError(f"There is no column of {short_name(other)} to add.")
    names = names_for(wanted, frame.columns, short_name(other))
    return LookUp(**_common_fields(other, pairs), columns=dict(zip(wanted, names, strict=True)))


def summarise_step(
    frame: pd.DataFrame,
    details: Table,
    on: Key,
    progress: Progress,
    *,
    dated: str | bool | None = None,
    before: str | date | None = None,
    columns: Collection[str] | None = None,
    figures: Collection[Figure] | None = None,
) -> Summarise:
    """`before` is a column of `frame`, or one date for all. False for `dated` counts details whatever their dates.

    Without `figures`, the usual ones are added: for the details' `columns`, or else for all that are worth it.
    """
    pairs = _pairs(suggested_key(frame, details.frame, progress) if on is None else on, frame, details)
    dated_name = _column_of_dates(details, pairs, dated, before)
    is_column = isinstance(before, str) and fold(before) in map(fold, frame.columns)
    if figures is None:
        wanted = None if columns is None else [_name_in(details, name) for name in columns]
        figures = usual_figures(details.frame, pairs, dated_name, wanted)
    if not figures:
        raise TreeguiError("Choose at least one figure to add.")
    names = names_for([figure.name for figure in figures], frame.columns, short_name(details))
    return Summarise(
        **_common_fields(details, pairs),
        figures=dict(zip(names, figures, strict=True)),
        dated=dated_name,
        before=find_name(before, frame.columns) if is_column else None,
        date=None if before is None or is_column else iso_date(before, "a column of the table or a date"),
    )


def _common_fields(other: Table, pairs: dict[str, str]) -> dict[str, Any]:
    """The fields that every kind of step has."""
    names = own_columns(other.frame)
    return {"table": short_name(other), "on": pairs, "other": input_of(other), "other_columns": names}


def stacked_under(table: Table, other: Table, progress: Progress) -> Table:
    """Both are read again, as one. The new rows also get any columns that were added from other tables."""
    (base, steps), ours, theirs = base_and_steps(table.source), input_of(table), input_of(other)
    parts = [*parts_of(Input(base, ours.choices if ours else table.choices)), *(parts_of(theirs) if theirs else ())]
    return open_table(combined(Stack(tuple(parts)), steps), for_all_parts(table.choices), progress, known={})


def key_to_look_up(frame: pd.DataFrame, other: pd.DataFrame, progress: Progress) -> dict[str, str]:
    return {ours: theirs for theirs, ours in suggested_key(other, frame, progress).items()}


def columns_to_look_up(other: pd.DataFrame, pairs: Mapping[str, str]) -> list[str]:
    return [name for name in own_columns(other) if name not in pairs.values()]


def own_columns(frame: pd.DataFrame) -> tuple[str, ...]:
    """Without the one that stacking added."""
    source = source_column(frame)
    return tuple(name for name in frame.columns if name != source)


def date_columns(frame: pd.DataFrame) -> list[str]:
    return [str(name) for name, column in frame.items() if kind_of(column) == "date" or _are_packed_dates(column)]


def _are_packed_dates(column: pd.Series) -> bool:
    """Numbers such as 20250331."""
    if kind_of(column) != "number":
        return False
    numbers = pd.Series(as_floats(column.head(_ROWS_THAT_SHOW_A_ROLE))).dropna().drop_duplicates()
    if numbers.empty or not numbers.between(1900_01_01, 2100_12_31).all() or (numbers % 1).any():
        return False
    return bool(pd.to_datetime(numbers.astype(int).astype(str), format="%Y%m%d", errors="coerce").notna().all())


def possible_figures(details: pd.DataFrame, pairs: Mapping[str, str], dated: str | None) -> list[Figure]:
    figures = [Figure(Statistic.COUNT), *([Figure(Statistic.DAYS_SINCE, dated)] if dated else [])]
    dates = date_columns(details)
    for name in columns_to_look_up(details, pairs):
        statistics = {"number": OF_NUMBERS + OF_CATEGORIES, "date": (Statistic.DISTINCT,)}
        kind = "date" if name in dates else kind_of(details[name])
        figures += [Figure(one, name) for one in statistics.get(kind, OF_CATEGORIES)]
    return figures


def usual_figures(
    details: pd.DataFrame, pairs: Mapping[str, str], dated: str | None, wanted: Collection[str] | None = None
) -> list[Figure]:
    """Amounts are added up, and categories and codes are counted. An order's number or a remark tells nothing."""
    source, rare = source_column(details), rare_columns(details)
    # Serial numbers show as such within one file, and not across files that overlap or are out of order.
    head = (details[details[source] == details[source].mode()[0]] if source else details).head(_ROWS_THAT_SHOW_A_ROLE)
    dates, sample, usual = date_columns(head), TableSample(head), dict[str | None, Collection[Statistic]]()
    for name in columns_to_look_up(details, pairs) if wanted is None else wanted:
        role, kind = role_of(head[name], sample) if wanted is None else Role.ORDINARY, kind_of(head[name])
        if (name in (*dates, *rare) and wanted is None) or role in (Role.IDENTIFIER, Role.FREE_TEXT):
            usual[name] = ()
        elif role is Role.REPEATING_IDENTIFIER:
            usual[name] = (Statistic.DISTINCT,)
        else:
            usual[name] = OF_NUMBERS if kind == "number" and role is Role.ORDINARY else OF_CATEGORIES
    always = (Statistic.COUNT, Statistic.DAYS_SINCE)
    possible = possible_figures(details, pairs, dated)
    return [figure for figure in possible if figure.statistic in (*always, *usual.get(figure.column, ()))]


def iso_date(given: object, expected: str = "a date") -> str:
    try:
        column = pd.Series([given], name="date")
        seconds = as_floats(column if kind_of(column) == "date" else as_kind(column.astype(str), "date", None))[0]
    except Question:
        raise TreeguiError(f"{given} could be read in two ways. Write it like 2025-03-31.") from None
    if pd.isna(seconds):
        raise TreeguiError(f"{given!r} is not {expected}, such as 2025-03-31.")
    return date_text(seconds)


def short_name(table: Table) -> str:
    given = input_of(table)
    return given.short_name if given else table.name


def input_of(table: Table) -> Input | None:
    """With the sheet that was found, where there was a choice."""
    sheet = table.found.sheet if len(table.sheets) > 1 else table.choices.sheet
    return Input(table.source, replace(table.choices, sheet=sheet)) if table.source else None


def _pairs(on: Key, frame: pd.DataFrame, other: Table) -> dict[str, str]:
    if not isinstance(on, Mapping):
        on = {name: name for name in (on if isinstance(on, list | tuple | pd.Index) else [on])}
    pairs = {find_name(ours, frame.columns): _name_in(other, theirs) for ours, theirs in on.items()}
    if not pairs:
        raise TreeguiError(f"No column seems to match one of {short_name(other)}. Name it with --on (on= in Python).")
    if len(set(pairs.values())) < len(pairs):
        raise TreeguiError(f"A column of {short_name(other)} is in the key twice.")
    return pairs


def _name_in(table: Table, name: object) -> str:
    return find_name(name, table.frame.columns, f"column of {short_name(table)}")


def _column_of_dates(details: Table, pairs: Mapping[str, str], dated: str | bool | None, before: object) -> str | None:
    """Details that came after a row's date would give its outcome away, so dates are never passed over unasked."""
    if dated is False:
        if before is not None:
            raise TreeguiError("To count only the details before a date, name the column of their own dates.")
        return None
    found = [_name_in(details, dated)] if isinstance(dated, str) else date_columns(details.frame)
    if not isinstance(dated, str) and any(name in pairs.values() for name in found) and before is None:
        return None  # Each row is matched with the details of its own date.
    names = listing([repr(name) for name in found], most=3)
    if found and before is None:
        raise TreeguiError(
            f"The details have dates, in {names}, and those that came later may give the outcome away.\n"
            "Say up to when they count with --before, and a column or a date (before= in Python). "
            "To count them all, use --undated (dated=False)."
        )
    if before is not None and len(found) != 1:
        choice = f" Choose from {names}." if found else ""
        raise TreeguiError(f"Name the column of the details' dates with --dated (dated= in Python).{choice}")
    return found[0] if found else None

"""The cells of a source become a typed table."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from treegui.base.files import Stamp
from treegui.base.progress import Progress
from treegui.base.words import find_name, fold
from treegui.table.blanked import with_codes_blank
from treegui.table.choices import Kind, ReadChoices
from treegui.table.inference.columns import type_columns
from treegui.table.inference.scales import natural_order
from treegui.table.layout.sheet import Sheet
from treegui.table.notation import ColumnStyle, attach_styles, style_of, styles_of
from treegui.table.renames import renamed
from treegui.table.sources.repeats import overlap_notes
from treegui.table.sources.saved_cells import sheet_of_frame
from treegui.table.sources.source import Source, SourceLike, as_source, naming_in_errors


@dataclass(frozen=True, eq=False)
class Table:
    """A typed table with its origin. `choices` is what the user said, and `found` is what was then used."""

    frame: pd.DataFrame
    name: str = "Table"
    source: Source | None = None
    choices: ReadChoices = field(default_factory=ReadChoices)
    found: ReadChoices = field(default_factory=ReadChoices)
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    stamp: Stamp | None = None  # Of the source, when it was read.
    cells: Sheet | None = None  # A DataFrame has none, nor has a project of version 1 or 2.

    @property
    def label(self) -> str:
        """Its name beside figures, which must not be taken for those of a whole table if this is a sample."""
        return self.name if self.found.sampled_from is None else f"{self.name} (sample)"


def open_table(
    source: SourceLike,
    choices: ReadChoices | None = None,
    progress: Progress | None = None,
    known: Mapping[str, tuple[Kind, ColumnStyle]] | None = None,
) -> Table:
    """`known` gives the kind, notation and unit of columns that an earlier table or a model has met, by folded name."""
    choices, progress = choices or ReadChoices(), progress or Progress()
    source = as_source(source)
    stamp, found = source.stamp(), source.read(choices, progress)
    with naming_in_errors(source.name):
        sheet = replace(found.sheet, columns=renamed(found.sheet.columns, choices.renames))
        met = {column: known[fold(column)] for column in sheet.columns if known and fold(column) in known}
        asked = choices if known is None else for_columns(choices, sheet.columns)
        kinds = {column: kind for column, (kind, _) in met.items()} | dict(asked.kinds)
        earlier = {column: style for column, (_, style) in met.items()}
        frame = type_columns(sheet, replace(asked, kinds=kinds), progress, earlier)
        frame = _finished(frame, asked)
    notes = (*overlap_notes(frame), *sheet.notes, *_notes_on(frame, frame.columns))
    return Table(
        frame,
        source.name,
        source=source,
        choices=choices,
        found=found.choices,
        sheets=found.sheets,
        notes=notes,
        stamp=stamp,
        cells=sheet.without_caches(),
    )


def typed(sheet: Sheet, choices: ReadChoices, progress: Progress) -> pd.DataFrame:
    """Some of a table's columns, as `open_table` would give them."""
    return _finished(type_columns(sheet, choices, progress), choices)


def retyped(table: Table, choices: ReadChoices, progress: Progress) -> Table:
    """From its own cells, with other kinds, orders, codes or notations. The other columns stay as they are."""
    cells, old = table.cells or sheet_of_frame(table.frame, table.found.separator), table.choices
    names = [name for name in table.frame.columns.tolist() if name in cells.columns]
    styles, before, after = styles_of(table.frame), for_columns(old, names), for_columns(choices, names)
    is_new_notation = (old.decimal, old.date_order) != (choices.decimal, choices.date_order)
    notations = {name: ColumnStyle(style.notation) for name, style in styles.items()}
    with naming_in_errors(table.name):
        fresh = _finished(type_columns(cells, after, progress, notations), after)
    changed = [
        name
        for name in names
        if _choices_for(name, before) != _choices_for(name, after)
        or (is_new_notation and style_of(table.frame[name]).notation != style_of(fresh[name]).notation)
    ]
    frame = table.frame.copy(deep=False)
    for name in changed:
        frame[name], styles[name] = fresh[name].set_axis(frame.index), style_of(fresh[name])
    attach_styles(frame, styles)
    outdated = _notes_on(table.frame, changed)
    notes = (*(note for note in table.notes if note not in outdated), *_notes_on(frame, changed))
    typing = {name: getattr(choices, name) for name in ("kinds", "orders", "keep_codes", "decimal", "date_order")}
    choices, found = replace(old, **typing), replace(table.found, **typing)
    return replace(table, frame=frame, choices=choices, found=found, notes=notes, cells=cells)


def for_columns(choices: ReadChoices, names: Collection[str]) -> ReadChoices:
    """The choices without those for other columns, which a later file may lack."""
    present = set(map(fold, names))
    kept = choices.keep_codes
    if not isinstance(kept, bool):
        kept = [find_name(name, names) for name in kept if fold(name) in present]
    return replace(
        choices,
        kinds={find_name(name, names): kind for name, kind in choices.kinds.items() if fold(name) in present},
        orders={find_name(name, names): order for name, order in choices.orders.items() if fold(name) in present},
        keep_codes=kept,
    )


def _choices_for(name: str, choices: ReadChoices) -> tuple[object, ...]:
    kept = choices.keep_codes
    return choices.kinds.get(name), list(choices.orders.get(name, ())), kept if isinstance(kept, bool) else name in kept


def _finished(frame: pd.DataFrame, choices: ReadChoices) -> pd.DataFrame:
    _order_scales(frame, choices)
    return with_codes_blank(frame, choices.keep_codes)[0]


def _notes_on(frame: pd.DataFrame, names: Iterable[str]) -> list[str]:
    styles = styles_of(frame)
    return [note for name in names if name in styles for note in styles[name].notes]


def _order_scales(frame: pd.DataFrame, choices: ReadChoices) -> None:
    """Categories with an order of their own get it, unless the user gave another or asked for plain categories."""
    given = {find_name(name, frame.columns) for name in choices.orders}
    plain = {find_name(name, frame.columns) for name in choices.kinds}
    for name, dtype in frame.dtypes.items():
        if not isinstance(dtype, pd.CategoricalDtype) or name in given:
            continue
        if name in plain:
            frame[name] = frame[name].cat.as_unordered()
        elif not dtype.ordered and (order := natural_order(dtype.categories.tolist())):
            frame[name] = frame[name].cat.reorder_categories(order, ordered=True)

"""Reading rows for an analysis that is already open: its own in another way, or a file's in the model's way."""

from dataclasses import replace

import numpy as np
import pandas as pd

from treegui.analysis.analysis import Analysis
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import count, find_name, fold, listing
from treegui.learn.prepare.columns import columns_of
from treegui.model.features import Feature, require_columns
from treegui.model.kernels import UNSEEN
from treegui.model.predictor import Predictor
from treegui.scoring.conforming import conform, respelt
from treegui.scoring.flags import Oddity
from treegui.table.categories import categories_of, label_text
from treegui.table.choices import ReadChoices
from treegui.table.kinds import as_floats, kind_of, with_text_names
from treegui.table.notation import ColumnStyle, attach_styles, styles_of
from treegui.table.read import Table, open_table, retyped
from treegui.table.renames import MissingColumns, renamed
from treegui.table.sources.source import Found, Source, SourceLike


class UnknownClasses(TreeguiError):
    """A table spells two classes in a way that only the user can match to the model's."""

    def __init__(self, column: str, found: list[str], known: list[str]) -> None:
        super().__init__(f"{column!r} now holds {listing(found)}, and the model knows {listing(known)}.")
        self.column, self.found, self.known = column, found, known


class NoOutcome(TreeguiError):
    """A table lacks a target. The user can name its column, or go on without it and compare only the groups' shares."""

    def __init__(self, targets: list[str], missing: MissingColumns) -> None:
        super().__init__(str(missing))
        self.targets, self.missing = targets, missing


def outcome_optional(analysis: Analysis, choices: ReadChoices) -> ReadChoices:
    return replace(choices, accepted=(*choices.accepted, *analysis.targets))


def unchanged_source(table: Table) -> Source | None:
    """What the table was read from, if reading that again would give the same rows."""
    if table.source is None or table.stamp is None or table.source.stamp() != table.stamp:
        return None
    return table.source


def cells_to_score(table: Table) -> Found | Source:
    """Its own cells, unless those are a sample or were renamed: a scored file has every row, under the file's names."""
    source = table.source
    # A server cannot say whether its rows have changed, so they are taken to be the same.
    is_on_a_server = source is not None and source.stamp() is None and all(path.exists() for path in source.paths)
    if source is None or not (is_on_a_server or unchanged_source(table)):
        raise TreeguiError(f"{table.name} has changed or gone. Reload it first.")
    if table.cells is None or table.found.sampled_from is not None or table.choices.renames:
        return source
    return Found(table.cells, table.found)


def read_again(table: Table, choices: ReadChoices, progress: Progress) -> Table:
    """With other kinds, orders or codes, from its own cells. An old project has those only in its source."""
    if table.cells is None and (source := unchanged_source(table)) is not None:
        again = open_table(source, table.choices, progress)
        if again.frame.columns.equals(table.frame.columns) and len(again.frame) == len(table.frame):
            table = replace(table, cells=again.cells)
    return retyped(table, choices, progress)


def read_like(analysis: Analysis, source: SourceLike, choices: ReadChoices, progress: Progress) -> Table:
    """A table whose columns have the kinds, notations, spellings and scales that the model knows."""
    choices = replace(choices, may_sample=True)
    known = {fold(name): (kind, ColumnStyle()) for name, kind in choices.kinds.items()}
    columns = _known_columns(analysis)
    # A column of 0 and 1 may now say yes and no, which reading it as numbers would lose.
    typed = [column for column in columns if not (column.profile and column.profile.zero_or_one)]
    expected = known | {
        fold(column.name): (column.kind, ColumnStyle(column.notation, unit=column.unit)) for column in typed
    }
    # Lists and free text are read as the table on show has them, and never as numbers.
    shown = {} if analysis.table is None else columns_of(analysis.table)
    for name in {column.name for column in columns if column.search}:
        is_category = name in shown and shown[name].kind == "category"
        expected[fold(name)] = ("category" if is_category else "text", ColumnStyle())
    # A choice that names a column which has since gone is kept for when it is back.
    table = replace(open_table(source, replace(choices, kinds={}), progress, expected), choices=choices)
    return table if analysis.fit is None else _conformed(analysis, table)


def frame_like(analysis: Analysis, frame: pd.DataFrame, choices: ReadChoices) -> Table:
    """As `read_like`, for rows that are already in a DataFrame."""
    styles = styles_of(frame)
    frame = with_text_names(frame).reset_index(drop=True)
    frame = pd.DataFrame(renamed({str(name): column for name, column in frame.items()}, choices.renames))
    attach_styles(frame, styles | {name: styles[given] for name, given in choices.renames.items() if given in styles})
    return _conformed(analysis, Table(frame, "the table", choices=choices))


def conformed_again(analysis: Analysis, table: Table) -> Table:
    """A table that was read for one model, for another, which may use other columns or predict one that it lacks."""
    optional = replace(table, choices=outcome_optional(analysis, table.choices))
    again = replace(_conformed(analysis, optional), choices=table.choices)
    return table if again.frame.equals(table.frame) else again


def _known_columns(analysis: Analysis) -> list[Feature]:
    if analysis.fit is None:
        return []
    model = analysis.fit.grown
    columns = [source for feature in model.features for source in feature.sources]
    columns += [source for target in model.targets if target.formula for source in target.sources]
    # Classes such as 0 and 1 would become text if their column were read as categories.
    return columns + [
        target.as_feature for target in model.targets if all(isinstance(label, str) for label in target.classes)
    ]


def _conformed(analysis: Analysis, table: Table) -> Table:
    model, frame = analysis.model, table.frame.copy(deep=False)
    _require_columns_of(model, table)
    scope = () if analysis.options.where else model.scope  # A project's filter leaves the other rows out.
    checked, styles = conform(model.sources, frame, accepted=table.choices.accepted, scope=scope), styles_of(frame)
    notes = [*checked.notes, *table.notes]
    outside = [
        f"{count(int(rows.sum()), 'row')}: {flag}."
        for flag, rows in checked.flags.items()
        if flag.oddity is Oddity.OUT_OF_SCOPE
    ]
    for source in model.sources:
        name = find_name(source.name, frame.columns)
        if source.kind != "category" and not _has_values(frame[name], values := checked.frame[source.name]):
            style = styles.get(name, ColumnStyle())
            frame[name], styles[name] = values, _converted_style(style, source)
            if set(style.codes) - set(source.codes or ()):  # Its notes say that these became blank.
                notes = [note for note in notes if note not in style.notes]
    attach_styles(frame, styles)
    present = set(map(fold, frame.columns))
    for column in _known_columns(analysis):
        if column.kind == "category" and not column.search and fold(column.name) in present:
            name = find_name(column.name, frame.columns)
            frame[name] = _respelt_for(column, frame[name])
    for column in (target.as_feature for target in model.targets if not target.formula):
        if column.kind == "category" and fold(column.name) in present:
            name = find_name(column.name, frame.columns)
            frame[name] = _with_known_classes(frame[name], column, table.choices)
    return replace(table, frame=frame, notes=tuple(dict.fromkeys([*outside, *notes])))


def _require_columns_of(model: Predictor, table: Table) -> None:
    accepted = set(map(fold, table.choices.accepted))
    targets = [target for target in model.targets if fold(target.name) not in accepted]
    of_targets = [source for target in targets for source in target.sources]
    try:
        require_columns([*model.sources, *of_targets], table.frame.columns.tolist())
    except MissingColumns as missing:
        lacking = missing.suggestions.keys()
        if absent := [target.name for target in targets if any(source.name in lacking for source in target.sources)]:
            raise NoOutcome(absent, missing) from None
        raise


def _respelt_for(feature: Feature, column: pd.Series) -> pd.Series:
    """In the feature's spellings. Those that it knows stay, as a merge may have changed what they mean."""
    is_known = all(feature.code_of(label) != UNSEEN for label in categories_of(column).labels)
    return column if is_known else respelt(column, feature.levels)


def _converted_style(style: ColumnStyle, source: Feature) -> ColumnStyle:
    """Of a column that now holds the model's values, so that they are not converted a second time."""
    return ColumnStyle(
        source.notation,
        unit=source.unit,
        codes=source.codes or (),
        kept_codes=() if source.codes else style.codes,
        zone=source.zone if style.offsets else None,
        label=style.label,
        is_weight=style.is_weight,
    )


def _has_values(column: pd.Series, values: pd.Series) -> bool:
    """Whether the model takes the column for the numbers or dates that it was read as."""
    return kind_of(column) == kind_of(values) and np.array_equal(as_floats(column), as_floats(values), equal_nan=True)


def _with_known_classes(column: pd.Series, target: Feature, choices: ReadChoices) -> pd.Series:
    """Where the model knows none of the column's spellings, the user says what each means."""
    column = _respelt_for(target, column)
    found = categories_of(column)
    if not found.labels or any(target.code_of(label) != UNSEEN for label in found.labels):
        return column
    spelt, known = list(map(label_text, found.labels)), {label_text(label): label for label in target.levels}
    meanings = choices.meanings.get(target.name, {})
    if set(meanings) == set(spelt):
        classes = [known[meanings[text]] for text in spelt]
        return pd.Series(found.codes).map(dict(enumerate(classes))).astype("category")
    if len(spelt) == len(known) == 2:
        raise UnknownClasses(target.name, spelt, list(known))
    return column

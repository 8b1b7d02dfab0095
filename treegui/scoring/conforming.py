"""New columns are brought into line with the model's where that is certain, and refused where they are unlike."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from treegui.base.arrays import Floats, Mask
from treegui.base.errors import TreeguiError
from treegui.base.threads import parallel, threads_for
from treegui.base.words import fold, listing, shortened
from treegui.model.derived.search import FOUND, Search
from treegui.model.features import Feature, other_tables
from treegui.model.kernels import UNSEEN
from treegui.model.profile import Profile, sizes_of
from treegui.model.scope import Limit
from treegui.scoring import scale
from treegui.scoring.flags import Flag, Oddity
from treegui.table.categories import Categories, Label, categories_of, label_text
from treegui.table.cells import Cells, matching
from treegui.table.inference.frames import read_as
from treegui.table.inference.reading import unread_among
from treegui.table.kinds import as_floats, kind_of, with_text_names
from treegui.table.notation import ColumnStyle, style_of, styles_of
from treegui.table.renames import match_columns
from treegui.table.respelling import respellings
from treegui.table.units import CLOCK_UNITS, is_measure, show_roughly, show_value, unit_key

_ENOUGH_CELLS = 10  # Fewer can all be odd by chance, so their rows are only flagged.
_ENOUGH_LISTS = 100  # An option that none of so many includes may have been renamed.
_NEARLY_ALL = 0.9  # Of the filled cells. With fewer odd ones, the column is right and only those rows are flagged.
_ENDS_IN_A_UNIT = r"[^\d\s.,)]\.?\s*$"


class UnlikeColumn(TreeguiError):
    """As a whole, `column` is unlike the one that the model learnt from."""

    def __init__(self, column: str, text: str) -> None:
        super().__init__(f'{text}\nMend it, or go on regardless with --accept "{column}" (accept= in Python).')
        self.column, self.text = column, text


@dataclass(frozen=True)
class Conformed:
    """`frame` has the model's columns, under its names. `notes` says what was matched."""

    frame: pd.DataFrame
    flags: dict[Flag, Mask]
    notes: list[str]


def conform(
    features: Sequence[Feature],
    frame: pd.DataFrame,
    *,
    renames: Mapping[str, str] | None = None,
    accepted: Collection[str] = (),
    cells: Mapping[str, Cells] | None = None,
    scope: Sequence[Limit] = (),
) -> Conformed:
    """Raises `MissingColumns`, or `UnlikeColumn` for one that is not `accepted`.

    `cells` are those from which the frame's columns were read, if they are at hand. A feature with no profile, as in
    a model of version 1, is neither matched nor refused. Rows outside the `scope` are flagged.
    """
    frame = with_text_names(frame)
    styles, trusted = styles_of(frame), set(map(fold, accepted))
    matches = headings_for(features, frame.columns.tolist(), renames or {}, styles)

    def checked(feature: Feature) -> tuple[pd.Series, _Check]:
        heading = matches[feature.name]
        check = _Check(feature, is_accepted=bool({fold(feature.name), fold(heading)} & trusted))
        if feature.search:
            return check.texts(frame[heading], feature.search), check
        if feature.kind == "category":
            return check.categories(frame[heading]), check
        return check.amounts(frame[heading], styles.get(heading, ColumnStyle()), (cells or {}).get(heading)), check

    columns, flags, notes = {}, {}, []
    for column, check in parallel(checked, features, threads_for(len(frame))):
        columns[check.feature.name] = column
        flags.update(check.flags)
        notes += check.notes
    for limit in scope:
        if lacking := limit.lacking_in(frame.columns, renames or {}):
            notes.append(
                f"The model was trained only on rows where {limit}. The table has no column {lacking[0]!r}, "
                "so any other rows could not be flagged."
            )
        elif (is_outside := _outside(limit, frame, renames)).any():
            flags[Flag(Oddity.OUT_OF_SCOPE, str(limit))] = is_outside
    return Conformed(pd.DataFrame(columns, index=pd.RangeIndex(len(frame)), copy=False), flags, notes)


def headings_for(
    features: Sequence[Feature], headings: Iterable[str], renames: Mapping[str, str], styles: Mapping[str, ColumnStyle]
) -> dict[str, str]:
    """The table's name for each feature. A model of an earlier release may know a column by a former name."""
    is_earlier = any(feature.codes is None for feature in features)
    names = [feature.name for feature in features]
    return match_columns(names, headings, renames, styles=styles if is_earlier else None, tables=other_tables(features))


def _outside(limit: Limit, frame: pd.DataFrame, renames: Mapping[str, str] | None) -> Mask:
    sources = limit.test.sources
    return ~limit.holds(conform(sources, frame, renames=renames, accepted=[source.name for source in sources]).frame)


def respelt(column: pd.Series, known: Sequence[Label]) -> pd.Series:
    """The column with yes and no spelt as in `known`, such as a target's classes; or itself, if nothing changes."""
    found = categories_of(column)
    if meanings := respellings(found.labels, known):
        return pd.Series(_relabelled(found, meanings).array, index=column.index, name=column.name)
    return column


@dataclass
class _Check:
    """Works on one column, and gathers what is to be said of it."""

    feature: Feature
    is_accepted: bool
    flags: dict[Flag, Mask] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def categories(self, column: pd.Series) -> pd.Series:
        feature, found = self.feature, categories_of(self.feature.as_trained(column))
        if feature.profile is None:
            return _relabelled(found, {})
        unseen = [label for label in found.labels if feature.code_of(label) == UNSEEN]
        meanings = respellings(found.labels, feature.levels) if unseen else {}
        self._note_meanings(meanings)
        unknown = [label for label in unseen if label not in meanings]
        is_filled = found.codes >= 0
        self._check_blanks(feature.profile, is_filled)
        if unknown and not feature.is_partial and _nearly_all(_rows_with(unknown, found), is_filled):
            self._refuse(
                f"The column {feature.name!r} holds categories that the model never saw, such as "
                f"{_examples(unknown)}. It knows {_examples(feature.levels)}."
            )
        return _relabelled(found, meanings)

    def texts(self, column: pd.Series, search: Search) -> pd.Series:
        """Lists or free text, in which the feature's levels are sought."""
        feature, column = self.feature, _bare(self.feature.as_trained(column))
        if feature.profile is None:
            return column
        is_filled = column.notna().to_numpy()
        self._check_blanks(feature.profile, is_filled)
        if search.is_list and is_filled.sum() >= _ENOUGH_LISTS:
            tidied = search.tidied(column)
            if absent := [option for option in feature.levels if FOUND not in tidied.encoded([option])]:
                self.notes.append(f"In {feature.name!r}, no row includes these options: {_examples(absent)}.")
        return column

    def amounts(self, column: pd.Series, style: ColumnStyle, cells: Cells | None) -> pd.Series:
        """Numbers or dates."""
        feature = self.feature
        typed = feature.as_trained(column)
        if not feature.can_take(typed):
            cells = Cells.of_column(typed)
            column = read_as(cells, feature.name, feature.kind, ColumnStyle(feature.notation, unit=feature.unit))
            typed, style = feature.as_trained(column), style_of(column)
        values = as_floats(typed)
        is_code = np.isnan(values) & column.notna().to_numpy() if feature.codes else np.zeros(len(values), bool)
        if is_measure(style.unit) and not is_measure(feature.unit):  # To a model of plain numbers, 120k is not 120.
            cells = _spelt(values, style.unit) if cells is None else cells
            values = np.where(matching(cells.text, _ENDS_IN_A_UNIT), np.nan, values)
            style = replace(style, unit=None)
        is_blank = np.isnan(values)
        is_unread = np.zeros(len(values), bool) if cells is None else unread_among(cells, is_blank & ~is_code)
        if profile := feature.profile:
            is_filled = ~is_blank | is_unread
            self._check_blanks(profile, is_filled)
            if cells is not None and is_unread.any():
                if profile.zero_or_one:
                    values = self._read_answers(values, cells)
                    is_unread &= np.isnan(values)
                self._check_unread(cells, is_unread, is_filled)
            if feature.kind != "date":
                values = self._on_scale(profile, values, style.unit)
            elif profile.bounds:
                first, after = profile.bounds
                self._flag(Oddity.DATE_OUTSIDE, (values < first) | (values >= after))
        self._flag(Oddity.UNREADABLE, is_unread)
        return _bare(typed) if kind_of(typed) == "date" else pd.Series(values, copy=False)

    def _check_blanks(self, profile: Profile, is_filled: Mask) -> None:
        if len(is_filled) < _ENOUGH_CELLS or is_filled.any():
            return
        if not profile.sparse:
            self._refuse(f"The column {self.feature.name!r} is blank in every row. In training, it was mostly filled.")
        self._flag(Oddity.EMPTY_COLUMN, ~is_filled)

    def _read_answers(self, values: Floats, cells: Cells) -> Floats:
        """Yes and no, in a column that held 1 and 0."""
        found = categories_of(cells.text.to_pandas())
        meanings = respellings(found.labels, (0, 1))
        self._note_meanings(meanings)
        answers = np.array([*(meanings.get(label, np.nan) for label in found.labels), np.nan], float)[found.codes]
        return np.where(np.isnan(values), answers, values)

    def _check_unread(self, cells: Cells, is_unread: Mask, is_filled: Mask) -> None:
        if _nearly_all(is_unread, is_filled):
            examples = list(dict.fromkeys(cells.text_at(np.flatnonzero(is_unread)[:3]).to_pylist()))
            self._refuse(
                f"The column {self.feature.name!r} must hold {self.feature.kind}s, "
                f"but holds cells such as {_examples(examples)}."
            )

    def _on_scale(self, profile: Profile, values: Floats, unit: str | None) -> Floats:
        name, learnt = self.feature.name, self.feature.unit
        if unit in CLOCK_UNITS and learnt not in CLOCK_UNITS:
            self._refuse_scale(
                values, f"The column {name!r} holds times such as 1:30, and the model learnt it as plain numbers."
            )
        elif unit and learnt and unit_key(unit) != unit_key(learnt) and unit not in CLOCK_UNITS:
            self._refuse_scale(values, f"The column {name!r} is in {unit}, and the model learnt it in {learnt}.")
        if power := scale.percent_shift(self.feature, values, unit):
            values = scale.shifted(values, power)
            written, meant = ("12%", "12") if unit else ("12", "12%")
            self.notes.append(f"In {name!r}, a number such as {written} was read as {meant}, to match training.")
        if profile.bounds:
            least, greatest = scale.plausible(profile.bounds)
            self._flag(Oddity.FAR_OUTSIDE, (values < least) | (values > greatest))
        sizes = sizes_of(values)
        if profile.typical and len(sizes) >= _ENOUGH_CELLS and scale.are_off_scale(profile.typical, sizes):
            low, high = (show_roughly(size, learnt) for size in profile.typical)
            self._refuse_scale(
                values,
                f"The column {name!r} seems to be on another scale. Its numbers are around "
                f"{show_roughly(float(np.median(sizes)), learnt, 2)}, and in training most were from {low} to {high}.",
            )
        return values

    def _refuse_scale(self, values: Floats, text: str) -> None:
        self._refuse(text)
        self._flag(Oddity.OTHER_SCALE, ~np.isnan(values))

    def _note_meanings(self, meanings: Mapping[Label, Label]) -> None:
        pairs = [f"{label_text(found)!r} as {label_text(known)!r}" for found, known in meanings.items()]
        if pairs:
            self.notes.append(f"In {self.feature.name!r}, read {listing(pairs)}.")

    def _flag(self, oddity: Oddity, rows: Mask) -> None:
        if rows.any():
            self.flags[Flag(oddity, self.feature.name)] = rows

    def _refuse(self, text: str) -> None:
        if not self.is_accepted:
            raise UnlikeColumn(self.feature.name, text)


def _spelt(values: Floats, unit: str | None) -> Cells:
    return Cells.of(["" if np.isnan(value) else show_value(value, unit) for value in values.tolist()])


def _bare(column: pd.Series) -> pd.Series:
    """Without its index and its style."""
    return pd.Series(column.array, copy=False)


def _nearly_all(is_odd: Mask, is_filled: Mask) -> bool:
    return bool(is_odd.sum() >= max(_ENOUGH_CELLS, _NEARLY_ALL * is_filled.sum()))


def _rows_with(labels: Sequence[Label], found: Categories) -> Mask:
    wanted = set(labels)
    return np.array([*(label in wanted for label in found.labels), False])[found.codes]


def _relabelled(found: Categories, meanings: Mapping[Label, Label]) -> pd.Series:
    codes, labels = pd.factorize(pd.Index([meanings.get(label, label) for label in found.labels], dtype=object))
    return pd.Series(pd.Categorical.from_codes(np.append(codes, -1)[found.codes], labels, validate=False))


def _examples(labels: Sequence[Label]) -> str:
    return listing([repr(shortened(label_text(label), 30)) for label in labels], most=3)

"""Why a row's prediction deserves a second look."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from functools import singledispatch

import numpy as np

from treegui.base.arrays import Floats, Integers, Mask
from treegui.base.words import count
from treegui.model.kernels import UNSEEN
from treegui.model.kinds import SingleTree
from treegui.model.predictor import Predictor
from treegui.model.routing import route
from treegui.model.stored.sharing import open_ended


class Oddity(Enum):
    """Most serious first. A row that has several shows the first."""

    OUT_OF_SCOPE = "outside the training filter"
    UNREADABLE = "unreadable value"
    OTHER_SCALE = "another scale"
    FAR_OUTSIDE = "number far outside the training range"
    UNSEEN = "unseen category"
    BLANK = "unexpected blank"
    DATE_OUTSIDE = "date outside the training range"
    EMPTY_COLUMN = "no values at all"


@dataclass(frozen=True)
class Flag:
    oddity: Oddity
    column: str  # Or the filter that the row does not meet.

    def __str__(self) -> str:
        if self.oddity is Oddity.OUT_OF_SCOPE:
            return f"{self.oddity.value}: {self.column}"
        return f"{self.oddity.value} in {self.column}"


@dataclass(frozen=True)
class RowFlags:
    """Each row's code is 0, or the place of its flag in `flags`, counting from 1."""

    flags: list[Flag]
    codes: Integers

    @property
    def n_flagged(self) -> int:
        return int(np.count_nonzero(self.codes))

    def summary(self) -> list[str]:
        """A sentence for each flag, commonest first."""
        times = np.bincount(self.codes, minlength=len(self.flags) + 1)[1:].tolist()
        counted = sorted(zip(times, self.flags, strict=True), key=lambda pair: -pair[0])
        return [f"{count(rows, 'row')}: {flag}." for rows, flag in counted if rows]


def flag_rows(model: Predictor, columns: Mapping[int, Floats], n_rows: int, noticed: Mapping[Flag, Mask]) -> RowFlags:
    """What was `noticed` in reading the columns, with the blanks and categories that the model did not expect."""
    columns = {**columns}
    for place in open_ended(model):  # Any other category is taken for one that is known, but that no split names.
        columns[place] = np.where(columns[place] == UNSEEN, len(model.features[place].levels), columns[place])
    rows_of: dict[Flag, Mask | Integers] = {**noticed}
    rows_of.update(_surprises(model, columns, n_rows))
    flags = sorted(rows_of, key=lambda flag: list(Oddity).index(flag.oddity), reverse=True)
    codes = np.zeros(n_rows, np.int32)
    for code, flag in enumerate(flags, 1):  # The more serious come last, and overwrite the others.
        codes[rows_of[flag]] = code
    return RowFlags(flags, codes)


def expecting_blanks(model: Predictor) -> set[int]:
    """The features in which some split met blanks in training."""
    return {place for tree in model.trees for place in tree["feature"][tree["saw_blanks"]].tolist()}


@singledispatch
def _surprises(model: Predictor, columns: Mapping[int, Floats], n_rows: int) -> dict[Flag, Integers]:
    """The rows with an unexpected blank or category. Among several trees, nearly every column is used for every row."""
    expects_blanks = expecting_blanks(model)
    found: dict[Flag, Integers] = {}
    for place, values in columns.items():
        feature = model.features[place]
        if place not in expects_blanks:
            found[Flag(Oddity.BLANK, feature.name)] = np.flatnonzero(np.isnan(values))
        if feature.kind == "category":
            found[Flag(Oddity.UNSEEN, feature.name)] = np.flatnonzero(values == UNSEEN)
    return found


@_surprises.register
def _surprises_on_path(model: SingleTree, columns: Mapping[int, Floats], n_rows: int) -> dict[Flag, Integers]:
    """In a single tree, only the columns on a row's own path matter."""
    could_surprise = np.zeros(n_rows, bool)
    for place, values in columns.items():
        could_surprise |= np.isnan(values)
        if model.features[place].kind == "category":
            could_surprise |= values == UNSEEN
    rows = np.flatnonzero(could_surprise)
    if not len(rows):
        return {}
    surprises = route(model.tree, columns, rows).surprises  # Node + 1 for a blank; its negative for a category.
    asked_about = model.tree["feature"][np.abs(surprises) - 1]
    found = {}
    for oddity, met in ((Oddity.BLANK, surprises > 0), (Oddity.UNSEEN, surprises < 0)):
        for place in np.unique(asked_about[met]).tolist():
            found[Flag(oddity, model.features[place].name)] = rows[met & (asked_about == place)]
    return found

"""Who is affected: a model's decisions, rates and scores for each value of a column, whether it uses that or not.

No cell has fewer than `FEWEST_TO_SHOW` rows, and the cells hold all the rows, so that none can be found by subtraction.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.changes import label_of
from treegui.base.arrays import Floats, Integers, totals_by
from treegui.base.errors import TreeguiError
from treegui.base.words import find_name, fold
from treegui.learn.derived.table import prepared
from treegui.learn.prepare.columns import Columns, columns_of
from treegui.learn.prepare.encoding import encode_input
from treegui.learn.prepare.identifiers import Role
from treegui.learn.prepare.inputs import left_out_for
from treegui.learn.problem import Problem
from treegui.learn.rounding import round_edges
from treegui.metrics.gains import Gains, gains_of, rows_in, shares_alone
from treegui.metrics.sample import FEWEST_TO_SHOW, Sample
from treegui.metrics.scores import Scores
from treegui.model.features import Feature
from treegui.model.words.conditions import threshold_text
from treegui.table.read import Table

MOST_VALUES = 50  # More categories than this may be people's names.
FEWEST_TO_QUOTE = 30  # Rows. The figure of fewer is too unsure to stand in a title.
_BANDS = 6  # Of numbers or dates. They are of about equal size, and their ends are round.
_MOST_NUMBERS = 10  # A column with so few different numbers has a cell for each.
_SLACK = 0.45  # Round edges matter more here than even bands. From 0.5, two edges could pass each other.


@dataclass(frozen=True, eq=False)
class Cells:
    """Some rows, sorted by their value of one column."""

    names: list[str]
    places: Integers  # The cell of each row.
    pool: int | None = None  # The cell that small ones share.

    def __len__(self) -> int:
        return len(self.names)


@dataclass(frozen=True, eq=False)
class Breakdown:
    """Each array has an entry for each cell."""

    title: str  # The column's readable name.
    values: list[str]
    gains: Gains  # Its rates are NaN where the rows have no outcome.
    predicted: Floats  # The mean chance of the outcome, or the mean predicted number.
    share_chosen: Floats | None  # None for a target that has no choice to make.
    scores: list[Scores]  # Empty where the rows have no outcome.

    @property
    def ratio(self) -> Floats | None:
        """Each share chosen, to that of the value that is chosen most."""
        return None if self.share_chosen is None else self.share_chosen / (self.share_chosen.max() or np.nan)


def can_name_individuals(name: str, columns: Columns) -> bool:
    column = columns[name]
    sources = [find_name(source.name, columns) for source in column.formula.sources] if column.formula else [name]
    is_words = column.kind not in ("number", "date")
    return (is_words or not column.formula) and any(left_out_for(columns[source].role) for source in sources)


def breakdown_columns(table: Table) -> list[str]:
    columns = columns_of(table)
    return [name for name in columns if not can_name_individuals(name, columns)]


def broken_down_by(analysis: Analysis, table: Table | None, names: Sequence[object]) -> Analysis:
    """By the columns of this table that the user has just named, if any, in place of those that it keeps."""
    if not names:
        return analysis
    if table is None:
        raise TreeguiError("Figures by a column need rows. Use a project, or give rows to test the model on.")
    columns = columns_of(prepared(table, analysis.options))
    found = tuple(dict.fromkeys(find_name(name, columns) for name in names))
    for name in found:
        if can_name_individuals(name, columns):
            raise TreeguiError(
                f"{name!r} holds identifiers or free text, so its figures could be those of individuals. "
                "Choose another column, or make one that groups its values."
            )
    return replace(analysis, by=found)


def rows_broken_down(analysis: Analysis) -> Problem:
    """The test rows, if there are any."""
    return analysis.rows.tested or analysis.rows.problem


def breakdowns(analysis: Analysis, most: int = MOST_VALUES) -> list[Breakdown]:
    """For each column that the user chose. One that this table lacks is passed over, and so are too few rows."""
    if not analysis.by or not analysis.rows.exist or rows_broken_down(analysis).n_rows < FEWEST_TO_SHOW:
        return []
    columns = columns_of(analysis.prepared)
    chosen = [name for wanted in analysis.by for name in columns if fold(name) == fold(wanted)]
    return [_breakdown(analysis, name, most) for name in chosen if not can_name_individuals(name, columns)]


def _breakdown(analysis: Analysis, name: str, most: int) -> Breakdown:
    problem, model, column = rows_broken_down(analysis), analysis.model, columns_of(analysis.prepared)[name]
    sample, target = problem.sample, model.target
    feature, values = encode_input(column, problem.rows, is_code=column.role is Role.CODE)
    cells = cells_of(feature, values[problem.rows], sample, most)
    found, sizes = model.results(problem.columns, problem.rows), totals_by(cells.places, sample.sizes, len(cells))

    def means(values: Floats) -> Floats:
        return totals_by(cells.places, sample.sizes * values, len(cells)) / sizes

    gains, scores = shares_alone(sample, cells.places, len(cells)), []
    if analysis.rows.have_outcome:
        of_all = analysis.held_scores if analysis.rows.tested else analysis.training_scores
        gains = gains_of(of_all[0], cells.places, len(cells))
        scores = [analysis.scores_on(problem.part(cells.places == place))[0] for place in range(len(cells))]
    return Breakdown(
        title=label_of(analysis.options, name),
        values=cells.names,
        gains=gains,
        predicted=means(found.values[:, target.outcome]),
        share_chosen=means(found.decisions[0] == target.acted_on) if target.can_decide else None,
        scores=scores,
    )


def cells_of(
    feature: Feature,
    values: Floats,
    sample: Sample,
    most: int,
    fewest: int = FEWEST_TO_SHOW,
    cuts: Sequence[float] = (),
) -> Cells:
    """At most `most` categories have a cell of their own. The others share one. Bands end at the first `cuts`."""
    is_known = ~np.isnan(values)
    known: Integers
    if feature.kind == "category":
        names, known = [feature.text(level) for level in range(len(feature.levels))], values[is_known].astype(np.int64)
    else:
        names, known = _bands(feature, values[is_known], sample.part(is_known), fewest, cuts[: _BANDS - 1])
    places = np.full(len(values), len(names))
    places[is_known] = known
    return _without_small_cells(
        Cells([*names, "Blank"], places), sample, most if feature.kind == "category" else MOST_VALUES, fewest
    )


def _without_small_cells(cells: Cells, sample: Sample, most: int, fewest: int) -> Cells:
    """They are pooled. If even the pool is small, it joins the smallest of the others."""
    rows = rows_in(sample, cells.places, len(cells))
    largest = np.argsort(-rows, kind="stable")[:most]
    shown = np.sort(largest[rows[largest] >= fewest])
    names, n_pooled = [cells.names[place] for place in shown], int(rows.sum() - rows[shown].sum())
    moved = np.full(len(cells), len(shown))
    if not names:
        names = ["All values"]
    elif n_pooled >= FEWEST_TO_SHOW:
        n_values = np.count_nonzero(rows) - len(shown)
        names.append(
            f"{n_values:,} other values" if n_values > 1 else cells.names[np.setdiff1d(rows.nonzero(), shown)[0]]
        )
    elif n_pooled:
        moved[:] = smallest = int(rows[shown].argmin())
        names[smallest] = f"{names[smallest]} or a rare value"
    moved[shown] = np.arange(len(shown))
    return Cells(names, moved[cells.places], len(shown) if len(names) > len(shown) else None)


def _bands(
    feature: Feature, values: Floats, sample: Sample, fewest: int, cuts: Sequence[float]
) -> tuple[list[str], Integers]:
    """Their names, and each value's band. The outer ones are open, as the least and the greatest are single rows'."""
    distinct, places = np.unique(values, return_inverse=True)
    if not len(distinct):
        return [], places
    rows = rows_in(sample, places, len(distinct))
    below = np.append(0, np.cumsum(rows))
    wanted = distinct[1:]
    if len(distinct) > _MOST_NUMBERS:
        wanted = np.array(round_edges(feature, distinct, rows * 1.0, _BANDS, _SLACK))
        # A round edge gives way to a cut that is within half a band of it.
        gaps = np.abs(below[distinct.searchsorted(wanted), None] - below[distinct.searchsorted(cuts)])
        wanted = np.union1d(wanted[(gaps >= max(below[-1] / _BANDS / 2, fewest)).all(axis=1)], cuts)
    edges, starts = list[float](), [0]
    for edge, (start, end) in zip(wanted, pairwise([*distinct.searchsorted(wanted), len(distinct)]), strict=True):
        if min(below[start] - below[starts[-1]], below[end] - below[start]) >= fewest:
            edges.append(float(edge))
            starts.append(start)
    is_whole = feature.kind == "number" and not feature.unit and bool((distinct % 1 == 0).all())
    bands = zip(pairwise([None, *edges, None]), pairwise([*starts, len(distinct)]), strict=True)
    names = [
        threshold_text(feature, distinct[start]) if end - start == 1 else _band_name(feature, low, high, is_whole)
        for (low, high), (start, end) in bands
    ]
    return names, np.searchsorted(edges, values, side="right")


def _band_name(feature: Feature, low: float | None, high: float | None, is_whole: bool) -> str:
    is_date, spell = feature.kind == "date", partial(threshold_text, feature)
    if low is None:
        return "Any value" if high is None else ("Before {}" if is_date else "Under {}").format(spell(high))
    if high is None:
        return ("From {}" if is_date else "{} or more").format(spell(low))
    if is_whole:
        return f"{spell(np.ceil(low))} to {spell(np.ceil(high) - 1)}"
    return ("{} to before {}" if is_date else "{} to under {}").format(spell(low), spell(high))


def profile_of(analysis: Analysis, place: int, most: int, cuts: Sequence[float] = ()) -> tuple[Cells, Gains] | None:
    """The outcome for each value of one of the model's features, on the rows that explain the model."""
    feature, problem, columns = analysis.features[place], analysis.problem, columns_of(analysis.prepared)
    sources = {fold(source.name) for source in feature.sources}
    if any(can_name_individuals(name, columns) for name in columns if fold(name) in sources):
        return None
    values = problem.columns[place][problem.rows]
    if feature.kind == "category":
        values = np.where(values < 0, np.nan, values)
    fewest = max(min(problem.n_rows // 20, FEWEST_TO_QUOTE), FEWEST_TO_SHOW)
    cells = cells_of(feature, values, problem.sample, most, fewest, cuts)
    return (cells, gains_of(analysis.training_scores[0], cells.places, len(cells))) if len(cells) > 1 else None

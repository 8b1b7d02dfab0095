"""The database counts all of a table's rows: the exported SQL finds each row's leaf, and one GROUP BY adds them up."""

from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np
import pandas as pd

from treegui.analysis.analysis import Analysis
from treegui.analysis.binding import refitted
from treegui.analysis.deciding import with_policy_updated
from treegui.analysis.sampled.counts import Counts, fingerprints
from treegui.analysis.sampled.drawing import sampled_database
from treegui.analysis.sampled.whole_table import on_whole_table, refitted_on_whole_table
from treegui.base.arrays import Floats, Integers
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.learn.prepare.rows import Omitted
from treegui.learn.prepare.weights import COUNTS
from treegui.output.sql.clauses import by_leaf
from treegui.output.sql.counted_rows import CountedRows, Uncountable, as_numbers
from treegui.table.databases.selection import Selection

_BANDS_IN_A_STEP = 16  # Of errors, each time that they grow by the factor e.
_ERRORS_IN_A_DEVIATION = 8  # Below this part of the outcome's standard deviation, the bands are of equal width.


def why_not_countable(analysis: Analysis) -> str:
    """Empty if the whole table can be counted."""
    if analysis.fit is None or sampled_database(analysis.table) is None:
        return "Only a tree on a sample from a database has other rows to count."
    model = analysis.model
    if not model.has_leaves or len(model.targets) > 1 or model.target.tests:
        return "The database can count all the rows only for a single tree that predicts one column."
    return ""


def counted(analysis: Analysis, progress: Progress) -> Analysis:
    """With the `counts` of all the rows that its table is a sample of."""
    database = sampled_database(analysis.table)
    if reason := why_not_countable(analysis):
        raise Uncountable(reason)
    assert database is not None
    counts = database.with_rows(analysis.opened.found.sheet, partial(_counts, analysis), progress)
    return replace(analysis, counts=counts)


def counted_if_possible(analysis: Analysis, progress: Progress) -> Analysis:
    """A table that was read whole needs no count. Where a sample must do, its notes say why."""
    if sampled_database(analysis.table) is None or on_whole_table(analysis):
        return analysis
    try:
        return counted(analysis, progress)
    except Uncountable as error:
        notes = (*analysis.opened.notes, f"The figures are those of the sample. {error}")
        return replace(analysis, table=replace(analysis.opened, notes=notes))


def refitted_on_all_rows(analysis: Analysis, progress: Progress) -> Analysis:
    """Of the table on show, or of the one that it is a sample of."""
    if sampled_database(analysis.table) is not None:
        return with_policy_updated(analysis, refitted_on_whole_table(counted(analysis, progress)), progress)
    return refitted(analysis)


def _counts(analysis: Analysis, selection: Selection) -> Counts:
    rows, connection = CountedRows(analysis, selection), selection.connection
    connection.progress.report("Checking the SQL")
    rows.check()
    connection.progress.report(f"Counting all {analysis.opened.found.sampled_from:,} rows")
    query = _query_for(rows, analysis)
    found = dict(zip(query.names, map(as_numbers, connection.cells(query.text)), strict=True))
    return _from_groups(pd.DataFrame(found), query)


@dataclass(frozen=True)
class _Query:
    """It groups the rows by their leaf, and by a *band* of their outcome. Each value, such as a class, is a band."""

    # Whether a row's leaf is asked for several times, and so must not be looked for again each time.
    repeats_leaf: ClassVar[bool] = False

    rows: CountedRows
    analysis: Analysis

    def _band(self) -> dict[str, str]:
        """A row's band, and whatever else of its outcome is added up."""
        return {"band": "t.truth"}

    def cells(self, groups: pd.DataFrame, leaves: Integers) -> tuple[Integers, Floats, Floats]:
        """For each cell of the counts: its group, its share of that group's rows, and its truth."""
        return np.arange(len(groups)), np.ones(len(groups)), self.rows.truth_of(groups["band"].to_numpy())

    @property
    def _by_row(self) -> dict[str, str]:
        """What is worked out for each row of `t`, before the rows are grouped."""
        rows = self.rows
        values = {name: f"t.{name}" for name in rows.values}
        for place in range(len(rows.totals)):
            values[f"has_{place}"] = f"CASE WHEN t.total_{place} IS NULL THEN 0 ELSE 1 END"
        return values | self._band()

    @property
    def _keys(self) -> list[str]:
        return ["leaf", "state", "band", *(f"has_{place}" for place in range(len(self.rows.totals)))]

    @property
    def _sums(self) -> dict[str, str]:
        sums = {"rows": self.rows.selection.flavour.count, "weight": "SUM(t.weight)"}
        for place, name in enumerate(self.rows.totals):
            sums[f"total_{place}"] = f"SUM(t.weight * t.total_{place})"
            if name in self.rows.payoff_formulas:
                sums[f"squares_{place}"] = f"SUM(t.weight * t.total_{place} * t.total_{place})"
        return sums

    @property
    def names(self) -> list[str]:
        return [*self._keys, *self._sums]

    @property
    def text(self) -> str:
        keys = [f"t.{key}" for key in self._keys]
        by_row = ", ".join(f"{value} AS {name}" for name, value in self._by_row.items())
        opening, rows = self.rows.query(is_unmerged=self.repeats_leaf)
        results = ", ".join(f"{value} AS c{place}" for place, value in enumerate([*keys, *self._sums.values()]))
        return f"{opening}SELECT {results} FROM (SELECT {by_row} FROM {rows} AS t) AS t GROUP BY {', '.join(keys)}"


class _AmountQuery(_Query):
    """Amounts are added up within narrow bands of their error, so that its average is exact."""

    repeats_leaf = True

    def _band(self) -> dict[str, str]:
        rows, model = self.rows, self.analysis.model
        predicted = by_leaf("t.leaf", model.tree.value[model.tree.leaves, 0].tolist(), rows.syntax)
        error = f"(t.truth - {predicted})"
        deviation = float(np.sqrt(model.target.figure_variance(model.tree)[0])) or 1.0
        size = f"1 + ABS({error}) / {rows.syntax.literal(deviation / _ERRORS_IN_A_DEVIATION)}"
        band = f"SIGN({error}) * (1 + FLOOR({_BANDS_IN_A_STEP} * {rows.syntax.dialect.ln}({size})))"
        return {"error": error, "band": band}

    @property
    def _sums(self) -> dict[str, str]:
        ends = {"least": "MIN(t.error)", "most": "MAX(t.error)"}
        moments = {"errors": "SUM(t.weight * t.error)", "squares": "SUM(t.weight * t.error * t.error)"}
        return super()._sums | ends | moments

    def cells(self, groups: pd.DataFrame, leaves: Integers) -> tuple[Integers, Floats, Floats]:
        cells, shares, errors = _spread(groups)
        return cells, shares, self.analysis.model.tree.value[leaves[cells], 0] + errors


def _query_for(rows: CountedRows, analysis: Analysis) -> _Query:
    """The database can work out a row's error only where its truth is the number in the column, as it stands."""
    target, numbers = analysis.model.target, analysis.model.tree.value[:, 0]
    are_amounts = target.as_feature.kind == "number" and np.array_equal(rows.truth_of(numbers), numbers)
    return (_AmountQuery if are_amounts else _Query)(rows, analysis)


def _from_groups(groups: pd.DataFrame, query: _Query) -> Counts:
    rows, analysis, model = query.rows, query.analysis, query.analysis.model
    left_out = {
        state: int(groups["rows"][groups["state"] == state].sum()) for state in (rows.FILTERED, rows.WEIGHTLESS)
    }
    groups = groups[groups["state"] == rows.COUNTED].sort_values(groups.columns.tolist())
    if groups.empty:
        raise TreeguiError("No row of the table meets the filter and has a weight.")
    if np.isinf(groups.to_numpy()).any():
        raise TreeguiError("The table has an infinite value in a column that is added up. Leave it out with a query.")
    leaves = model.tree.leaves[groups["leaf"].to_numpy(np.int64) - 1]
    are_counts = rows.weights_as == COUNTS
    sizes, weights = (groups[name].to_numpy() for name in ("weight" if are_counts else "rows", "weight"))
    cells, shares, truth = query.cells(groups, leaves)
    means = {name: (groups[f"total_{at}"].to_numpy() / weights)[cells] for at, name in enumerate(rows.totals)}
    if rows.payoff_formulas:
        # A payoff's interval needs the spread of its amounts. So each cell is halved, and its two halves lie one
        # standard deviation below and above its mean.
        sides = np.tile([-1, 1], len(cells))
        cells, shares, truth = np.repeat(cells, 2), np.repeat(shares / 2, 2), np.repeat(truth, 2)
        means = {name: np.repeat(mean, 2) for name, mean in means.items()}
        for name in rows.payoff_formulas:
            squares = (groups[f"squares_{rows.totals.index(name)}"].to_numpy() / weights)[cells]
            means[name] += sides * np.sqrt(np.maximum(squares - means[name] ** 2, 0))
    is_blank = np.isnan(groups["band"].to_numpy())
    blank = round(sizes[is_blank].sum())
    unknown = round((sizes[cells] * shares)[np.isnan(truth)].sum()) - blank
    return Counts(
        sample=analysis.opened,
        nodes=fingerprints(model, analysis.options),
        parents=model.tree.parent,
        leaves=leaves[cells],
        rows=sizes[cells] * shares,
        weights=weights[cells] * shares * (sizes.sum() / weights.sum()),
        truth=truth,
        means=means,
        omitted=Omitted(
            filtered_out=left_out[rows.FILTERED],
            weightless=left_out[rows.WEIGHTLESS],
            blank_targets=blank,
            unknown_classes=unknown,
        ),
    )


def _spread(groups: pd.DataFrame) -> tuple[Integers, Floats, Floats]:
    """Each band becomes up to three cells, at its ends and at its mean, which keep its mean and its variance.

    Gives each cell's band, its share of that band's rows, and its error.
    """
    weight, least, most = (groups[name].to_numpy() for name in ("weight", "least", "most"))
    mean = np.clip(groups["errors"].to_numpy() / weight, least, most)
    below, above = mean - least, most - mean
    variance = np.clip(groups["squares"].to_numpy() / weight - mean**2, 0, below * above)
    at_least, at_most = (
        np.divide(variance, reach * (most - least), out=np.zeros(len(groups)), where=variance > 0)
        for reach in (below, above)
    )
    shares, errors = np.concatenate([at_least, 1 - at_least - at_most, at_most]), np.concatenate([least, mean, most])
    return np.tile(np.arange(len(groups)), 3)[shares > 0], shares[shares > 0], errors[shares > 0]

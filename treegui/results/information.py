"""Weight of evidence and information value, by which a lender judges a column alone. The outcome is the bad class."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from treegui.base.arrays import Floats, Integers, totals_by
from treegui.learn.problem import Problem
from treegui.model.features import Feature
from treegui.model.words.conditions import Condition

_BANDS = 10  # Of a number, each with a tenth of the rows.
_MOST_ROWS_FOR_EDGES = 20_000  # More would hardly move a tenth's edge.
_FEWEST_EXPECTED = 5  # Rows of the scarcer class. Categories that are too small to expect so many share one band.
_IN_AN_EMPTY_CELL = 0.5  # Rows added to both classes of a band that lacks one, whose weight would be infinite.


@dataclass(frozen=True)
class Information:
    value: float
    weights_of_evidence: dict[str, float]  # By each band's test, such as "is no".


def information(problem: Problem, place: int) -> Information | None:
    """Of one feature. None unless the target has two classes, and the rows have both."""
    target, sizes = problem.targets[0], problem.sample.sizes
    if not target.is_binary:
        return None
    is_bad = target.row_figures(problem.truth[0][problem.rows])
    n_goods, n_bads = float(sizes @ ~is_bad), float(sizes @ is_bad)
    if not n_goods or not n_bads:
        return None
    feature, values = problem.features[place], problem.columns[place][problem.rows]
    if feature.kind == "category" and not (feature.ordered and len(feature.levels) > _BANDS):
        fewest = _FEWEST_EXPECTED * (n_goods + n_bads) / min(n_goods, n_bads)
        bands, tests = _by_category(feature, values, sizes, fewest)
    else:
        bands, tests = _by_range(feature, values, sizes)
    bands, tests = np.where(np.isnan(values), len(tests), bands), [*tests, "is blank"]
    goods, bads = (totals_by(bands, sizes * is_in, len(tests)) for is_in in (~is_bad, is_bad))
    held = np.flatnonzero(goods + bads)
    added = _IN_AN_EMPTY_CELL * (goods * bads == 0)
    of_goods, of_bads = (goods + added)[held] / n_goods, (bads + added)[held] / n_bads
    weights = np.log(of_goods / of_bads)
    by_test = {tests[band]: float(weight) for band, weight in zip(held, weights, strict=True)}
    return Information(float((of_goods - of_bads) @ weights), by_test)


def weight_of_evidence(rates: Floats, overall: float) -> Floats:
    """Of some rows, from their rate of the outcome and that of all rows. NaN where they lack either class."""
    with np.errstate(divide="ignore", invalid="ignore"):
        weights = np.log((1 - rates) / rates) - np.log(np.divide(1 - overall, overall))
    return np.where(np.isfinite(weights), weights, np.nan)


def _by_category(feature: Feature, codes: Floats, sizes: Floats, fewest: float) -> tuple[Integers, list[str]]:
    n_levels = len(feature.levels)
    levels = np.where(codes >= 0, codes, n_levels).astype(np.int64)
    rows = totals_by(levels, sizes, n_levels + 1)[:n_levels]
    large = np.flatnonzero(rows >= (fewest if n_levels > _BANDS else 0))
    band_of_level = np.full(n_levels + 1, len(large))
    band_of_level[large] = np.arange(len(large))
    tests = [Condition(levels=frozenset([level]), unseen=False).test(feature) for level in large.tolist()]
    return band_of_level[levels], [*tests, "is another category"]


def _by_range(feature: Feature, values: Floats, sizes: Floats) -> tuple[Integers, list[str]]:
    """Equal values stay together. A column of ten values or fewer has a band for each."""
    known = np.flatnonzero(~np.isnan(values))
    known = known[:: len(known) // _MOST_ROWS_FOR_EDGES + 1]
    distinct, place = np.unique(values[known], return_inverse=True)
    edges = distinct[1:]
    if len(distinct) > _BANDS:
        running = np.cumsum(totals_by(place, sizes[known])) / sizes[known].sum()
        after = np.unique(np.searchsorted(running, np.arange(1, _BANDS) / _BANDS - 1e-9))
        edges = edges[after[after < len(edges)]]
    ranges = pairwise([-np.inf, *edges.tolist(), np.inf])
    if feature.kind == "category":
        levels = range(len(feature.levels))
        bands = [Condition(levels=frozenset(at for at in levels if low <= at < high)) for low, high in ranges]
    else:
        bands = [Condition(low, high, blank=False) for low, high in ranges]
    return np.searchsorted(edges, values, side="right"), [band.test(feature) for band in bands]

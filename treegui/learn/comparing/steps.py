"""The teacher of a comparison: a sum of a few terms, each of them a step or a slope in one column.

Effects are faint, and the best cut is often not the true one. So a term is the average of every step and slope, each
weighted by how well it explains the rows, and shrunk by the chance that there is none. This is the "sum of single
effects" of Wang, Sarkar, Carbonetto and Stephens. A later term may apply on one side of an earlier one's best step.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logsumexp, softmax

from treegui.base.arrays import TINY, Floats, Integers, Mask, totals_by
from treegui.base.progress import Progress
from treegui.learn.comparing.cuts import Binned
from treegui.learn.problem import Problem
from treegui.learn.significance import effective_weights, squared_weights

_LEAST_SIGNAL = 12.0  # The z² that a real term is expected to have, at the least. With less, noise would be fitted.
_SLOPE_PRIOR = 0.25  # Of an ordered column's prior chance. Its steps have the rest, as a tree can follow them exactly.
_LEAST_WEIGHT = 1e-3  # A column with a smaller posterior chance would add next to nothing to a term.
_FEWEST_ROWS = 20  # On each side of a step. The mean of fewer is far from normal.
_MOST_COLUMNS = 40  # Of more, only the most promising are tried after the first term, to save time.
_MOST_NESTING = 3  # Only so many of the first terms can have others inside them, as each adds two regions to search.
_LEAST_EVIDENCE = math.log(0.5)  # A term with less is more likely noise than not, so no other follows it.


@dataclass(frozen=True, eq=False)
class Rows:
    """What is to be explained."""

    values: Floats
    weights: Floats
    noise_weights: Floats  # A weighted total's variance is the sum of these, each times its row's squared error.
    sizes: Floats  # How many rows each stands for.

    @classmethod
    def of(cls, problem: Problem, values: Floats) -> "Rows":
        weights = effective_weights(problem)
        squares = squared_weights(problem, weights)
        return cls(values, weights, weights if squares is None else squares, problem.sizes)


@dataclass(frozen=True, eq=False)
class Sum:
    fitted: Floats  # For each row, with the mean.
    # The log of how many times better each column explains the rows, by itself, than no column does.
    by_column: Floats

    @property
    def evidence(self) -> float:
        """The same for any one of the columns, which allows for the search."""
        return float(logsumexp(self.by_column) - math.log(len(self.by_column)))


@dataclass(frozen=True, eq=False)
class _ColumnFit:
    """One column, fitted to the rows of one region."""

    evidence: float  # The log of its Bayes factor.
    by_bin: Floats  # The posterior mean of its steps and slopes.
    best_step: Mask | None  # For each bin. None if a slope does best.


class _Shapes:
    """One column's steps and slopes, on some rows."""

    def __init__(self, column: Binned, places: Integers | slice, rows: Rows, noise: Floats) -> None:
        """`noise` is each row's part in the variance of a weighted total."""
        self.column, self.bins = column, column.row_bins[places]
        self.weight, self.noise, self.size = (self.totals(part[places]) for part in (rows.weights, noise, rows.sizes))

    def totals(self, values: Floats) -> Floats:
        return totals_by(self.bins, values, self.column.count)

    def fit(self, weighted_errors: Floats, noise_left: float, has_slopes: bool) -> _ColumnFit | None:
        """`noise_left` is the share of the first noise that the other terms leave."""
        totals, weight = self.totals(weighted_errors), self.weight
        ways = self.column.ways(weight > 0, [totals / np.maximum(weight, TINY)])
        first_size = ways.goes_first @ self.size
        is_allowed = np.minimum(first_size, self.size.sum() - first_size) >= _FEWEST_ROWS
        if not is_allowed.any():
            return None
        shapes, log_prior = ways.goes_first[is_allowed].astype(float), ways.log_prior[is_allowed]
        n_steps = len(shapes)
        if has_slopes and self.column.is_ordered and np.count_nonzero(weight[:-1]) > 2:
            slopes = self._slopes()
            shapes = np.vstack([shapes, slopes])
            log_prior = np.append(
                log_prior + math.log(1 - _SLOPE_PRIOR), [math.log(_SLOPE_PRIOR / len(slopes))] * len(slopes)
            )
        shapes -= (shapes @ weight / weight.sum())[:, None]
        spread, score = np.maximum(shapes**2 @ weight, TINY), shapes @ totals
        # A few rows may agree by luck, so no variance is below that of the whole region.
        variance = noise_left * np.maximum(shapes**2 @ self.noise, spread * self.noise.sum() / weight.sum())
        squared_z = score**2 / np.maximum(variance, TINY)
        signal = np.maximum(squared_z - 1, _LEAST_SIGNAL)
        shrinkage = signal / (1 + signal)
        log_odds = log_prior + (shrinkage * squared_z - np.log1p(signal)) / 2
        odds, best = np.exp(log_odds - log_odds.max()), int(log_odds.argmax())
        by_bin = (odds / odds.sum() * shrinkage * score / spread) @ shapes
        is_a_step = odds[:n_steps].sum() > odds[n_steps:].sum()
        best_step = shapes[int(odds[:n_steps].argmax())] > 0 if is_a_step else None
        return _ColumnFit(float(log_odds[best] + np.log(odds.sum())), by_bin, best_step)

    def _slopes(self) -> Floats:
        """Along the ranks and, for a number, along its values. Blanks lie at the mean."""
        weight, cuts = self.weight[:-1], self.column.keys
        lines = [np.cumsum(weight) - weight / 2]
        if self.column.feature.kind != "category":
            lines.append(np.append(cuts[:1], cuts) / 2 + np.append(cuts, cuts[-1:]) / 2)
        lines = [line / (np.abs(line).max() or 1) for line in lines]
        return np.array([np.append(line, np.average(line, weights=weight)) for line in lines])


@dataclass(frozen=True, eq=False)
class _Region:
    places: Integers | slice
    columns: list[_Shapes]


class _Search:
    def __init__(self, columns: Sequence[Binned], rows: Rows, progress: Progress) -> None:
        self.rows, self.progress, self.has_slopes = rows, progress, True
        self.mean = float(np.average(rows.values, weights=rows.weights))
        self.noise = rows.noise_weights * (rows.values - self.mean) ** 2
        self.whole = self.region(slice(None), columns)

    def region(self, places: Integers | slice, columns: Sequence[Binned]) -> _Region:
        return _Region(places, [_Shapes(column, places, self.rows, self.noise) for column in columns])

    def fits(self, region: _Region, errors: Floats) -> list[_ColumnFit | None]:
        self.progress.check()
        noise_left = max(float(self.rows.noise_weights @ errors**2 / max(self.noise.sum(), TINY)), 1e-12)
        weighted = (self.rows.weights * errors)[region.places]
        return [shapes.fit(weighted, noise_left, self.has_slopes) for shapes in region.columns]

    def term(self, errors: Floats, inner: list[_Region]) -> tuple[Floats, float, list[Integers]]:
        """Its value in each row, its evidence, and the rows on each side of its best step, if it has evidence."""
        found = []
        for region in (self.whole, *inner):
            share = 1 if not inner else 0.5 if region is self.whole else 0.5 / len(inner)
            for shapes, fit in zip(region.columns, self.fits(region, errors), strict=True):
                if fit:
                    found.append((fit.evidence + math.log(share / len(region.columns)), region, shapes, fit))
        values = np.zeros(len(errors))
        if not found:
            return values, -math.inf, []
        evidence = float(logsumexp([entry[0] for entry in found]))
        for own_evidence, region, shapes, fit in found:
            if (chance := expit(evidence) * math.exp(own_evidence - evidence)) > _LEAST_WEIGHT:
                values[region.places] += (chance * fit.by_bin)[shapes.bins]
        own_evidence, region, shapes, fit = max(found, key=lambda entry: entry[0])
        if own_evidence < 0 or fit.best_step is None:
            return values, evidence, []
        places, goes_first = np.arange(len(errors))[region.places], fit.best_step[shapes.bins]
        return values, evidence, [places[goes_first], places[~goes_first]]

    def errors_left(self, most_terms: int, nests: bool) -> tuple[Floats, float]:
        """Each row's error after a whole sum. Also how far the squared errors fell by overfitting alone."""
        errors, weights = self.rows.values - self.mean, self.rows.weights
        terms: list[Floats] = []
        for _ in range(2 if nests else 1):
            inner: list[_Region] = []
            falls, evidences = [], []
            for number in range(most_terms):
                if number == len(terms):
                    terms.append(np.zeros(len(errors)))
                before = errors + terms[number]
                terms[number], evidence, halves = self.term(before, inner)
                errors = before - terms[number]
                falls.append(weights @ (before**2 - errors**2))
                evidences.append(np.logaddexp(evidence, 0) - math.log(2))
                if evidence < _LEAST_EVIDENCE and number == len(terms) - 1:
                    break
                if nests and number < _MOST_NESTING:
                    inner += [self.region(places, [each.column for each in self.whole.columns]) for places in halves]
        return errors, float(sum(falls) - 2 * self.variance(errors) * sum(evidences))

    def variance(self, errors: Floats) -> float:
        """For a unit of weight."""
        return max(float(self.rows.noise_weights @ errors**2 / self.rows.weights.sum()), TINY)


def fitted_sum(
    columns: Sequence[Binned], rows: Rows, most_terms: int, progress: Progress, is_thorough: bool = False
) -> Sum:
    """If it `is_thorough`, terms may stand inside others, and each is fitted again once the others are known."""
    search = _Search(columns, rows, progress)
    alone = search.fits(search.whole, rows.values - search.mean)
    by_column = np.array([fit.evidence if fit else 0.0 for fit in alone])
    kept = np.sort(np.argsort(-by_column, kind="stable")[:_MOST_COLUMNS])
    search.whole = _Region(slice(None), [search.whole.columns[place] for place in kept])
    fits = [search.errors_left(most_terms, nests=is_thorough)]
    if is_thorough:  # One slope fits better than either of two true steps, and would then hide both.
        search.has_slopes = False
        fits.append(search.errors_left(most_terms, nests=True))
    losses = np.array([rows.weights @ errors**2 + cost for errors, cost in fits])
    chances = softmax((losses.min() - losses) / (2 * min(search.variance(errors) for errors, _ in fits)))
    return Sum(rows.values - chances @ [errors for errors, _ in fits], by_column)

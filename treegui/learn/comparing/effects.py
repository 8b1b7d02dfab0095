"""What the teacher says of an experiment: whether its two sides were alike, and each row's effect."""

import math
from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import TINY, Floats, Integers, totals_by
from treegui.base.progress import Progress
from treegui.learn.comparing.cuts import Binned, binned
from treegui.learn.comparing.steps import Rows, Sum, fitted_sum
from treegui.learn.problem import Problem
from treegui.learn.significance import effective_weights, squared_weights
from treegui.learn.teaching.recent import Recent, fingerprint

# How many times better than chance the columns must explain who was treated, and how the effect varies. By chance
# alone they reach these in about 1 table of 1,000, and 1 of 50.
_UNLIKE, _UNEVEN = math.log(40), math.log(2.5)
_MOST_TERMS, _MOST_EFFECT_TERMS = 12, 6
_LEAST_CHANCE = 0.1  # Of being on a side, as a share of the chance for all rows.
_NEARLY_NONE, _MOST_ONE_SIDED = 0.02, 0.1  # Of the rows that a side would have in a bin; and of all the rows.
_MOST_NAMED = 5  # Columns, which a caution lists in one sentence.


@dataclass(frozen=True, eq=False)
class Effects:
    by_row: Floats
    are_uneven: bool  # Whether they differ by more than chance.
    unlike: list[int]  # The places of the features that predict who was treated, strongest first.
    noise: float  # The variance of the difference in all the rows.


def _rows(problem: Problem, values: Floats) -> Rows:
    weights = effective_weights(problem)
    squares = squared_weights(problem, weights)
    return Rows(values, weights, weights if squares is None else squares, problem.sizes)


def _unlike_columns(chances: Sum) -> list[int]:
    """A fair draw leaves none."""
    if chances.evidence < _UNLIKE:
        return []
    strongest, *others = np.argsort(-chances.by_column, kind="stable")[:_MOST_NAMED].tolist()
    return [
        strongest,
        *(place for place in others if chances.by_column[place] > _UNLIKE + math.log(len(chances.by_column))),
    ]


def _has_both_sides(column: Binned, side: Integers, weights: Floats) -> bool:
    """Where a column's values belong to one side, as "opened the email" does, there is nothing to compare them with.

    Allowing for such a column would take the effect itself away.
    """
    cells = totals_by(2 * column.bins.astype(int) + side, weights, 2 * column.n_bins).reshape(-1, 2)
    expected = cells.sum(axis=1, keepdims=True) * cells.sum(axis=0) / cells.sum()
    is_one_sided = (cells < _NEARLY_NONE * expected).any(axis=1)
    return bool(cells[is_one_sided].sum() < _MOST_ONE_SIDED * cells.sum())


_recent: Recent[Effects] = Recent()


def effects_in(problem: Problem, progress: Progress, columns: list[Binned] | None = None) -> Effects:
    """Each edit of a tree asks again, so the last few answers are kept."""
    return _recent.get(fingerprint(problem), lambda: _effects(problem, columns or binned(problem), progress))


def _effects(problem: Problem, columns: list[Binned], progress: Progress) -> Effects:
    """What the columns say of the outcome, and of who was treated, is taken off both. What is left of the outcome is
    then the effect times what is left of the treatment, plus noise: Robinson's way, or the "R-learner".
    """
    values, treated = problem.truth[0][problem.rows].T
    plain, side = _rows(problem, values), treated.astype(int)
    by_side = totals_by(side, plain.weights, 2)
    if not by_side.all():
        return Effects(np.zeros(len(values)), are_uneven=False, unlike=[], noise=0.0)
    means, share = totals_by(side, plain.weights * values, 2) / by_side, by_side[1] / by_side.sum()
    progress.report("Finding the usual outcome", 0.2)
    chances = fitted_sum(columns, _rows(problem, treated), _MOST_TERMS, progress)
    if unlike := _unlike_columns(chances):
        columns = [column for column in columns if _has_both_sides(column, side, plain.weights)]
        if not columns:
            return Effects(np.full(len(values), means[1] - means[0]), are_uneven=False, unlike=unlike, noise=0.0)
        chances = fitted_sum(columns, _rows(problem, treated), _MOST_TERMS, progress)
    are_alike, gaps = chances.evidence < _UNLIKE, values - means[side]
    surprises = gaps - fitted_sum(columns, _rows(problem, gaps), _MOST_TERMS, progress).fitted
    chance = share if are_alike else np.clip(chances.fitted, _LEAST_CHANCE * share, 1 - _LEAST_CHANCE * (1 - share))
    push = treated - chance
    rows = Rows(surprises / push, plain.weights * push**2, plain.noise_weights * push**4, plain.sizes)
    progress.report("Finding where the effect differs", 0.5)
    found = fitted_sum(columns, rows, _MOST_EFFECT_TERMS, progress, is_thorough=True)
    # After a fair draw, the effect on all the rows is just their difference.
    shift = np.average(found.fitted, weights=plain.weights) if are_alike else 0.0
    noise = float(rows.noise_weights @ (rows.values - found.fitted) ** 2 / max(rows.weights.sum() ** 2, TINY))
    return Effects(means[1] - means[0] + found.fitted - shift, found.evidence > _UNEVEN, unlike, noise)

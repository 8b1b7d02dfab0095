"""What the teacher says of an experiment: whether its two sides were alike, and each row's effect."""

import math
from dataclasses import dataclass, replace

import numpy as np

from treegui.base.arrays import TINY, Floats, Integers, totals_by
from treegui.base.progress import Progress
from treegui.learn.comparing.cuts import Binned, binned
from treegui.learn.comparing.steps import Rows, Sum, fitted_sum
from treegui.learn.problem import Problem
from treegui.learn.significance import expected_totals
from treegui.learn.teaching.recent import Recent, fingerprint

# How many times better than chance the columns must explain who was treated, and how the effect varies. By chance
# alone they reach these in about 1 table of 1,000, and 1 of 50.
_UNLIKE, _UNEVEN = math.log(40), math.log(2.5)
_MOST_TERMS, _MOST_EFFECT_TERMS = 12, 6  # Of a sum. Effects are faint, so fewer of their terms can be found.
# Of being on a side, as a share of the chance for all rows. A smaller one would let a few rows decide the effect.
_LEAST_CHANCE = 0.1
_NEARLY_NONE = 0.02  # A bin lacks a side if it has under this share of the expected rows, which may be mistakes.
_MOST_ONE_SIDED = 0.1  # Of the rows, in such bins. Small bins lack a side by chance.
_MOST_NAMED = 5  # Columns, which a caution lists in one sentence.


@dataclass(frozen=True, eq=False)
class Effects:
    by_row: Floats
    are_uneven: bool  # Whether they differ by more than chance.
    unlike: list[int]  # The places of the features that predict who was treated, strongest first.
    noise: float  # The variance of the difference in all the rows.


def _unlike_columns(chances: Sum) -> list[int]:
    """The columns that predict who was treated. There are none if the sides were drawn at random."""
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
    cells = column.totals_by_side(side, [weights])[..., 0]
    is_one_sided = (cells < _NEARLY_NONE * expected_totals(cells)).any(axis=1)
    return bool(cells[is_one_sided].sum() < _MOST_ONE_SIDED * cells.sum())


_recent: Recent[Effects] = Recent()


def effects_in(problem: Problem, progress: Progress, columns: list[Binned] | None = None) -> Effects:
    """Each edit of a tree asks again, so the last few answers are kept."""
    return _recent.get(fingerprint(problem), lambda: _effects(problem, columns or binned(problem), progress))


def _effects(problem: Problem, columns: list[Binned], progress: Progress) -> Effects:
    """By Robinson's method, or the "R-learner". The outcome and the treatment are each predicted from the columns.

    The outcome's residual is then the effect times the treatment's residual, plus noise.
    """
    values, treated = problem.truth[0][problem.rows].T
    plain, side = Rows.of(problem, values), treated.astype(int)
    by_side = totals_by(side, plain.weights, 2)
    if not by_side.all():
        return Effects(np.zeros(len(values)), are_uneven=False, unlike=[], noise=0.0)
    means, share = totals_by(side, plain.weights * values, 2) / by_side, by_side[1] / by_side.sum()
    progress.report("Finding the usual outcome", 0.2)
    chances = fitted_sum(columns, replace(plain, values=treated), _MOST_TERMS, progress)
    if unlike := _unlike_columns(chances):
        columns = [column for column in columns if _has_both_sides(column, side, plain.weights)]
        if not columns:
            return Effects(np.full(len(values), means[1] - means[0]), are_uneven=False, unlike=unlike, noise=0.0)
        chances = fitted_sum(columns, replace(plain, values=treated), _MOST_TERMS, progress)
    are_alike, gaps = chances.evidence < _UNLIKE, values - means[side]
    residuals = gaps - fitted_sum(columns, replace(plain, values=gaps), _MOST_TERMS, progress).fitted
    chance = share if are_alike else np.clip(chances.fitted, _LEAST_CHANCE * share, 1 - _LEAST_CHANCE * (1 - share))
    treatment_left = treated - chance
    precision = treatment_left**2
    rows = Rows(residuals / treatment_left, plain.weights * precision, plain.noise_weights * precision**2, plain.sizes)
    progress.report("Finding where the effect differs", 0.5)
    found = fitted_sum(columns, rows, _MOST_EFFECT_TERMS, progress, is_thorough=True)
    # If the sides were drawn at random, the effect on all the rows is just their difference.
    shift = np.average(found.fitted, weights=plain.weights) if are_alike else 0.0
    noise = float(rows.noise_weights @ (rows.values - found.fitted) ** 2 / max(rows.weights.sum() ** 2, TINY))
    return Effects(means[1] - means[0] + found.fitted - shift, found.evidence > _UNEVEN, unlike, noise)

"""Looking for columns that give the target away, as those do that are filled in after it is known."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import singledispatch
from typing import Any

import numpy as np
import pandas as pd

from treegui.analysis.analysis import scores_of
from treegui.base.arrays import Floats, Integers, Mask
from treegui.base.progress import Progress
from treegui.learn.engine.grower import Rules
from treegui.learn.figures import measured
from treegui.learn.importance import importance
from treegui.learn.problem import Problem
from treegui.model.predictor import Predictor
from treegui.model.routing import route
from treegui.model.targets import ClassTarget, Target

_FEWEST_ROWS = 20  # On fewer, a column can be nearly always right by luck.
_MOST_ROWS, _MOST_ROWS_TO_ADD_UP = 4000, 1000  # A leak is plain in so many, and the search runs after each edit.
_RELIED_ON = 0.3  # A column that gives the target away has at least this share of a model's importance.
_LEAK_SKILL = 0.97  # Ordinary inputs seldom explain so much of an amount alone.
_LEAVES_FOR_AN_AMOUNT = 64  # Enough steps to follow a copy of the target beyond `_LEAK_SKILL`.
_MOST_WRONG = 0.04  # Of all rows. A leak may be wrong in a few.
_LEAST_SAVED = 0.7  # Of the errors of always guessing, which is itself seldom wrong about a rare outcome.
# A column is one-sided if so much of one class has it filled in, at so many times the odds of the others.
_LEAST_FILLED, _ODDS_RATIO, _FEWEST_FILLED = 0.15, 100, 10
_MOST_FILLED_ELSEWHERE = 0.04  # As with `_MOST_WRONG`.
_USUAL_AMOUNT = 0.3  # Where one amount has this share of the rows, as 0 has of claims, the others are like a class.
_UNEXPLAINED = 1e-3  # The share of the target's variance that rounding its parts may leave.
_EXCEPTIONS = 0.1  # The share of rows that a formula may miss.


@dataclass(frozen=True)
class Leaks:
    """Each is given by the place of a feature."""

    alone: list[int]  # Each predicts the target nearly perfectly by itself.
    one_sided: Mapping[int, int | None]  # Each with the class in which it varies. None stands for the unusual amounts.
    parts: Sequence[int] = ()  # The target is their sum or their product.


def leaks_in(problem: Problem, model: Predictor) -> Leaks:
    return _leaks(problem.targets[0], problem.sampled(_MOST_ROWS), _relied_on(model, problem))


@singledispatch
def _leaks(target: Target, problem: Problem, suspects: list[int]) -> Leaks:
    """For amounts."""
    amounts = problem.truth[0][problem.rows]
    is_usual = _is_commonest(amounts, amounts)
    one_sided = _one_sided(problem, (~is_usual).astype(int), [1]) if is_usual.mean() >= _USUAL_AMOUNT else {}
    alone = [place for place in suspects if _gives_amount_away(problem.with_features([place]))]
    return Leaks(alone, dict.fromkeys(one_sided), _parts_of_amount(problem))


@_leaks.register
def _(target: ClassTarget, problem: Problem, suspects: list[int]) -> Leaks:
    alone = [place for place in suspects if _gives_class_away(problem.with_features([place]))]
    return Leaks(alone, _one_sided(problem, problem.strata, [1, 0]))


def _one_sided(problem: Problem, labels: Integers, of_two: list[int]) -> dict[int, int]:
    """The columns that have one value, such as a blank or 0, in all but a few rows of every class but one.

    Each comes with that class. Where there are two classes, those in `of_two` are tried.
    """
    found = {}
    for place, feature in enumerate(problem.features):
        if feature.is_date_part:  # A date's month is blank just where the date is.
            continue
        values = problem.columns[place][problem.rows]
        for label in _suspect_classes(values, labels, of_two):
            is_in_class = labels == label
            others = values[~is_in_class]
            ways_to_be_filled = [
                ~_is_commonest(values, others),
                ~np.isnan(values) & ~_is_commonest(values, others[~np.isnan(others)]),
            ]
            if feature.kind == "category" and labels.max() == 1:
                ways_to_be_filled.append(_is_commonest(values, values[is_in_class & ~np.isin(values, others)]))
            if any(_marks_a_class(is_filled, is_in_class, problem.sizes) for is_filled in ways_to_be_filled):
                found[place] = label
                break
    return found


def _marks_a_class(is_filled: Mask, is_in_class: Mask, sizes: Floats) -> bool:
    filled, filled_elsewhere = (sizes[is_filled & side].sum() for side in (is_in_class, ~is_in_class))
    # With few rows, none being filled in may be luck, so half a row is added.
    share = filled / (sizes[is_in_class].sum() + 0.5)
    elsewhere = (filled_elsewhere + 0.5) / (sizes[~is_in_class].sum() + 1)
    is_enough = filled >= _FEWEST_FILLED and share >= _LEAST_FILLED and elsewhere <= _MOST_FILLED_ELSEWHERE
    return bool(is_enough and share * (1 - elsewhere) >= _ODDS_RATIO * elsewhere * (1 - share))


def _suspect_classes(values: Floats, labels: Integers, of_two: list[int]) -> list[int]:
    """Of many classes, the commonest among the rows that have the commonest value, and among those that lack it."""
    is_usual = _is_commonest(values, values)
    if is_usual.all() or is_usual.sum() < _FEWEST_FILLED or np.ptp(labels) == 0:
        return []
    if labels.max() == 1:
        return of_two
    return list(dict.fromkeys(int(np.bincount(labels[side]).argmax()) for side in (~is_usual, is_usual)))


def _is_commonest(values: Floats, among: Floats) -> Mask:
    if not len(among):
        return np.zeros(len(values), bool)
    distinct, counts = np.unique(among, return_counts=True)
    commonest = distinct[counts.argmax()]
    return np.isnan(values) if np.isnan(commonest) else values == commonest


def _relied_on(model: Predictor, problem: Problem) -> list[int]:
    """The features that the model relies on so much that one alone may give the target away."""
    if problem.n_rows < _FEWEST_ROWS:
        return []
    shares = importance(model)
    places = {feature.name: place for place, feature in enumerate(problem.features)}
    for place, feature in enumerate(problem.features):
        if feature.is_date_part:  # A calendar is known ahead, but whether its date is filled in may not be.
            date = places.get(feature.inputs[0].name)
            if date is not None and np.isnan(problem.columns[date][problem.rows]).any():
                shares[date] += shares[place]
            shares[place] = 0
    return list(np.flatnonzero(shares >= _RELIED_ON).tolist())


def _small_tree_scores(problem: Problem, most_leaves: int) -> Iterator[Any]:
    """The scores of a tree on the problem's one column, on each half of the rows when it is grown on the other."""
    for fold in problem.folds(2, seed=0):
        learnt, tested = problem.portion(fold.learnt), problem.portion(fold.tested)
        grown = learnt.grower(1, Progress()).grow(learnt.response(), Rules(max_leaves=most_leaves, level_cost=0.0))
        tree = measured(grown.tree, learnt.part(grown.rows), grown.leaves)
        yield scores_of(tested, learnt, tree.value, route(tree, problem.columns, tested.rows).leaves)[0]


def _gives_amount_away(problem: Problem) -> bool:
    """No tree can follow the far end of a skewed amount, but it can follow its ranks, so those are tried too."""
    ranks = np.zeros(problem.table_size)
    ranks[problem.rows] = pd.Series(problem.truth[0][problem.rows]).rank()
    is_filled = ~np.isnan(problem.columns[0][problem.rows])
    if is_filled.mean() >= 0.5:  # A copy with a few blanks is still a copy.
        problem = problem.part(is_filled)
    for version in (problem, replace(problem, truth=(ranks, *problem.truth[1:]))):
        scores = next(_small_tree_scores(version, _LEAVES_FOR_AN_AMOUNT), None)
        if scores is not None and scores.skill >= _LEAK_SKILL:
            return True
    return False


def _gives_class_away(problem: Problem) -> bool:
    errors, errors_of_guessing = [], []
    for scores in _small_tree_scores(problem, 2 * problem.width):
        errors.append(1 - scores.accuracy.value)
        errors_of_guessing.append(1 - scores.baseline)
        if errors[-1] > 2 * _MOST_WRONG:  # The other half could not make up for that.
            return False
    # Among more classes, a plain measurement often tells them apart nearly as well.
    most_wrong = _MOST_WRONG if problem.width == 2 else 0.75 * _MOST_WRONG
    is_seldom_wrong = bool(errors) and np.mean(errors) <= most_wrong
    return bool(is_seldom_wrong and np.mean(errors) < (1 - _LEAST_SAVED) * np.mean(errors_of_guessing))


def _parts_of_amount(problem: Problem) -> list[int]:
    """Two or more columns from which the target is worked out, by adding or by multiplying. Largest first."""
    places = [place for place, feature in enumerate(problem.features) if feature.kind == "number"]
    if len(places) < 2:
        return []
    rows = np.unique(problem.sampled(_MOST_ROWS_TO_ADD_UP).rows)
    target = problem.truth[0][rows]
    values = np.nan_to_num(np.column_stack([problem.columns[place][rows] for place in places]))  # A blank adds 0.
    parts = _in_linear_formula(values, target)
    if not parts:
        is_positive = target > 0
        can_multiply = np.flatnonzero((values[is_positive] > 0).all(axis=0))
        logarithms = np.log(values[is_positive][:, can_multiply])
        parts = can_multiply[_in_linear_formula(logarithms, np.log(target[is_positive]))].tolist()
    return [places[part] for part in parts] if len(parts) > 1 else []


def _in_linear_formula(values: Floats, target: Floats) -> list[int]:
    """The columns of a least-squares fit that is exact, but for rounding and a few rows."""
    if len(target) < max(_FEWEST_ROWS, 3 * values.shape[1]) or not values.size or not np.ptp(target):
        return []
    values = values / np.maximum(np.abs(values).max(axis=0), 1e-300)
    design, target = np.column_stack([values, np.ones(len(target))]), target / np.abs(target).max()
    kept = np.arange(len(target))
    for _ in range(3):
        slopes = np.linalg.lstsq(design[kept], target[kept], rcond=None)[0]
        misses = (target - design @ slopes) ** 2
        if misses[kept].mean() > 0.5 * target[kept].var():
            return []
        kept = np.argsort(misses)[: round((1 - _EXCEPTIONS) * len(target))]
    if not misses[kept].mean() < _UNEXPLAINED * target[kept].var():
        return []
    sizes = (slopes[:-1] * values[kept].std(axis=0)) ** 2
    counts = sizes > max(10 * misses[kept].mean(), 1e-9 * target[kept].var())
    return [part for part in np.argsort(-sizes).tolist() if counts[part]]

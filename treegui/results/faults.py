"""Looking for what makes a model mislead: no signal, an outlier, a part of the target's formula, or drift."""

from dataclasses import dataclass
from functools import singledispatch

import numpy as np

from treegui.analysis.analysis import Analysis, once_for_each_analysis
from treegui.analysis.editing.hand_work import is_hand_built
from treegui.base.arrays import Floats, Integers
from treegui.base.progress import Progress
from treegui.learn.figures import effective_rows
from treegui.learn.fit import given_level
from treegui.learn.problem import Problem
from treegui.metrics.sample import FEWEST_TO_SHOW
from treegui.model.features import Feature
from treegui.model.kinds import Scorecard, SingleTree
from treegui.model.predictor import Predictor
from treegui.model.targets import NumberTarget, Target
from treegui.results.validation import FOLDS, can_validate, cross_validated

_NO_SKILL = -0.01  # Just below guessing, since a weak but real signal can score 0 on few test rows.
_FEW_ROWS = 30  # A tree of fewer rows is shown even where validation finds nothing.
_FEWEST_ROWS_TO_JUDGE = 20  # Among fewer, one far value is no sign of a mistake.
_MOST_OUTLYING_VALUES = 3  # Typing errors and codes such as 9999 come in very few values.
_MOST_OUTLYING_SHARE = 0.02  # Of the rows. More are a real group.
_OUTLYING = 8  # Times as far from the median as any other row. A misplaced decimal point gives about 10.
_ROWS_FOR_A_MEDIAN = 10_000  # More would hardly move it.
_EXPLAINED = 0.1  # Far values are explained if the model misses them by less than this share of their distance.
_FALSE_DRIFT_CHANCE = 0.01  # For the whole tree. It is strict, as the caution comes unasked.
_SMALLEST_DRIFT = 0.2  # In the target's standard deviations: by custom, the least effect that matters.


@once_for_each_analysis
def has_signal(analysis: Analysis) -> bool:
    """Whether training found anything better than guessing. On another table, that is not asked."""
    return analysis.rows.are_other or _has_signal(analysis.model, analysis)


@singledispatch
def _has_signal(model: Predictor, analysis: Analysis) -> bool:
    return _beats_guessing(analysis)


@_has_signal.register
def _(model: SingleTree, analysis: Analysis) -> bool:
    if is_hand_built(analysis.grown):
        return True
    if analysis.trained.curve is None and given_level(analysis.options) is None:
        return model.n_splits > 0 or analysis.grown["strength"][0] > 0  # A split with evidence has strength.
    return _beats_guessing(analysis)


@_has_signal.register
def _(model: Scorecard, analysis: Analysis) -> bool:
    return _has_chosen_lines(analysis) and _beats_guessing(analysis)


def _beats_guessing(analysis: Analysis) -> bool:
    if (curve := analysis.trained.curve) is None:
        return len(analysis.grown) > 1 and not any(scores.skill < _NO_SKILL for scores in analysis.held_scores[:1])
    if curve.leaves[-1] > 1:  # The user's own splits are part of every size.
        return True
    is_validated = curve.validated[curve.best] < curve.validated[-1]
    return bool(is_validated or (curve.leaves[curve.best] > 1 and analysis.problem.n_rows >= _FEW_ROWS))


def _has_chosen_lines(analysis: Analysis) -> bool:
    """Whether the user or the evidence chose any line. Those that only the size slider offers do not count."""
    trees = analysis.trained.grown.trees
    if any(tree["marks"].any() for tree in trees):
        return True
    if not any(len(tree) > 1 and tree["strength"][0] > 0 for tree in trees):
        return False
    problem = analysis.problem
    if problem.n_rows >= _FEW_ROWS or not can_validate(analysis) or len(problem.folds(FOLDS, seed=0)) < 2:
        return True
    return cross_validated(analysis, Progress()).scores[0].skill > 0


@dataclass(frozen=True)
class Outliers:
    rows: Integers
    values: list[float]
    usual: tuple[float, float]  # The least and greatest of the other rows.


@singledispatch
def outliers(target: Target, analysis: Analysis) -> Outliers | None:
    """A few values of the target's column that lie far beyond all the rest, and that the model cannot explain."""
    return None


@outliers.register
def _(target: NumberTarget, analysis: Analysis) -> Outliers | None:
    rows, model = analysis.required_setup.usable, analysis.model
    if len(rows) < _FEWEST_ROWS_TO_JUDGE:
        return None
    values = analysis.problem.measured.truth[0][rows]
    distances = np.abs(values - np.median(values[:: len(values) // _ROWS_FOR_A_MEDIAN + 1]))
    farthest = distances.max()
    for _ in range(_MOST_OUTLYING_VALUES):
        is_outlying = distances >= farthest
        next_farthest = distances.max(where=~is_outlying, initial=0)
        if not next_farthest or is_outlying.sum() > max(_MOST_OUTLYING_SHARE * len(rows), 1):
            return None
        if farthest > _OUTLYING * next_farthest:
            predicted = model.values(analysis.problem.columns, rows[is_outlying])[:, 0]
            if (np.abs(predicted - values[is_outlying]) < _EXPLAINED * farthest).all() and is_outlying.sum() > 1:
                return None
            others = values[~is_outlying]
            usual = (float(others.min()), float(others.max()))
            return Outliers(rows[is_outlying], np.unique(values[is_outlying]).tolist(), usual)
        farthest = next_farthest
    return None


def parts_of_targets(model: Predictor) -> list[Feature]:
    """The features in use that share a column with a target's formula."""
    in_targets = {source.name for target in model.targets if target.formula for source in target.sources}
    used = (model.features[place] for place in model.used_features)
    return [feature for feature in used if any(source.name in in_targets for source in feature.sources)]


@singledispatch
def drifting_nodes(model: Predictor, analysis: Analysis) -> list[int]:
    """Those whose test rows differ from their training rows by more than chance, worst first."""
    return []


@drifting_nodes.register
def _(model: SingleTree, analysis: Analysis) -> list[int]:
    if not analysis.rows.tested:
        return []
    tree, target, held = model.tree, model.target, analysis.held_tally
    tested_size = _effective_rows(analysis, analysis.required_setup.held)
    trained_size = (
        np.maximum(tree["rows"], 1) if analysis.rows.are_other else _effective_rows(analysis, analysis.problem)
    )
    trained, tested = tree.mean[:, target.outcome], held.mean[:, target.outcome]
    difference = np.abs(trained - tested)
    variance = np.maximum(target.figure_variance(tree), held.variance[:, target.outcome])
    p_values = target.p_value_of_change(trained, tested, (trained_size, tested_size), variance)
    is_far = p_values < _FALSE_DRIFT_CHANCE / len(tree)
    matters = (difference >= _SMALLEST_DRIFT * np.sqrt(variance[0])) & (tested_size >= FEWEST_TO_SHOW)
    nodes = np.flatnonzero(is_far & matters & (tree["rows"] > 0))
    return list(nodes[np.lexsort((-difference[nodes], p_values[nodes]))].tolist())


def _effective_rows(analysis: Analysis, problem: Problem) -> Floats:
    return np.maximum(effective_rows(analysis.model.tree, problem, analysis.leaves[problem.rows]), 1)

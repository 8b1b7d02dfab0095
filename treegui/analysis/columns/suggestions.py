"""Which columns would help a model: the table's own, and formulas on two of them. Only training rows are used."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.previews import DAYS_BETWEEN, DIFFERENCE, PRODUCT, RATIO, SUM, Pairing
from treegui.base.arrays import Floats
from treegui.base.progress import Progress
from treegui.base.threads import all_cores, parallel
from treegui.base.words import fold
from treegui.learn.engine.grower import Rules
from treegui.learn.figures import measured
from treegui.learn.importance import importance
from treegui.learn.learners.registry import learn
from treegui.learn.options import Options
from treegui.learn.prepare.setup import set_up
from treegui.learn.problem import Fold, Problem
from treegui.learn.teaching.screen import screen
from treegui.model.derived.formula import Formula
from treegui.model.features import Feature
from treegui.model.routing import route

NOTHING_FOUND = "No ratio, difference, product or sum of two columns makes a small tree clearly better."
_MOST_ROWS, _TREES, _FOREST_LEAVES = 5000, 30, 24  # A small forest is enough to rank columns, and the user waits.
_FEWEST_ROWS = 50  # Fewer leave a fold with under ten rows to test on.
# The work grows with the pairs tried, and with the columns beside which each is tried.
_MOST_PAIRED, _MOST_BESIDE, _MOST_USEFUL_TOGETHER = 7, 12, 5
_SHORTLIST, _MOST_SUGGESTED = 10, 5  # Twice as many are checked as are shown, since some fail the check.
_FOLDS = 5  # As many as test a small table.
_FIRST_SEEDS, _LAST_SEEDS = range(1), range(1, 5)  # The shortlist is checked on new folds, in case it was lucky.
_LEAVES, _ROWS_PER_LEAF, _SMALLEST_LEAF = 16, 15, 5  # A tree of the default size, or smaller on few rows.
_SMALLEST_GAIN = 0.005  # In skill. Less is not worth a column that a reader must learn.
_SIGNIFICANCE = 0.01  # Strict, as many formulas are tried.
_DISCOUNT = 0.85  # On the gain of a product or a sum, so that a ratio or a difference wins a near tie.
_FEWEST_VALUES = 5  # Fewer are codes or answers, and no amounts.
_LIKE_SCALE = 4  # Columns are added or subtracted only if their spreads are within this factor, or one would dominate.
_NEARLY_ALL = 0.95  # A divisor must be positive in so many of the rows, or the ratio has no order.


class Suggestion(NamedTuple):
    """The skills are those of a small tree in cross-validation: R², or for classes the Brier skill."""

    name: str
    formula: str
    skill_without: float
    skill_with: float
    gain: float


@dataclass(frozen=True, eq=False)
class _Candidate:
    pairing: Pairing
    first: int
    second: int

    @property
    def pair(self) -> frozenset[int]:
        return frozenset((self.first, self.second))

    def worth(self, gain: float) -> float:
        return gain if self.pairing.is_natural else _DISCOUNT * gain


def column_usefulness(analysis: Analysis, progress: Progress) -> dict[str, float]:
    """Of unticked columns too. A date has the credit for its month and weekday."""
    every_column = replace(analysis.options, columns=None, ignore=(), monotonic=None, rotate=False)
    held = analysis.required_setup.held.times_used if analysis.rows.are_own else None
    sample = set_up(analysis.opened, analysis.targets, every_column, progress, held).problem.as_small_table(_MOST_ROWS)
    found = defaultdict[str, float](float)
    for feature, share in zip(sample.features, _importance_in_a_forest(sample, progress).tolist(), strict=True):
        found[(feature.inputs[0] if feature.is_date_part else feature.column).name] += share
    return dict(found)


def _importance_in_a_forest(sample: Problem, progress: Progress) -> Floats:
    drawn = math.ceil(len(sample.features) / 3)
    forest = Options("forest", trees=_TREES, max_leaves=_FOREST_LEAVES, min_leaf=_SMALLEST_LEAF, max_features=drawn)
    return importance(learn(sample, forest, progress.silent()).grown)


def suggestions(problem: Problem, options: Options, taken: Collection[str], progress: Progress) -> list[Suggestion]:
    """Formulas that make a small tree better: best first, and one for each pair. `taken` has the names in use."""
    problem.targets[0].require_row_errors("Columns cannot be suggested.")
    if problem.n_rows < _FEWEST_ROWS or len(problem.features) < 2:
        return []
    sample = problem.as_small_table(_MOST_ROWS)
    progress.report("Looking for useful columns", 0)
    passed = screen(sample, options.seed, options.threads or all_cores(), progress.silent()).passed
    useful = [place for place in np.argsort(-_importance_in_a_forest(sample, progress)).tolist() if passed[place]]
    amounts = [place for place in range(len(sample.features)) if _is_amount(sample, place)]
    paired = [place for place in useful if place in amounts][:_MOST_PAIRED]
    pairs = {frozenset(pair): pair for pair in (*_pairs_useful_together(sample, amounts), *combinations(paired, 2))}
    candidates = [candidate for pair in pairs.values() for candidate in _candidates(sample, *pair)]
    if not candidates:
        return []

    beside = sorted({*useful[:_MOST_BESIDE], *(place for pair in pairs for place in pair)})
    trial = _CrossValidation(sample, sample.with_features(beside), progress)
    first = trial.errors_with(candidates, _FIRST_SEEDS, "Trying formulas")
    rough = {tried: tried.worth(trial.skill(first[tried]) - trial.skill(first[None])) for tried in candidates}
    shortlist = sorted(candidates, key=lambda tried: -rough[tried])[:_SHORTLIST]
    errors = trial.errors_with(shortlist, _LAST_SEEDS, "Checking the best")
    without = trial.skill(errors[None])

    best: dict[_Candidate, Suggestion] = {}
    for tried in sorted(shortlist, key=lambda tried: -tried.worth(trial.skill(errors[tried]) - without)):
        names = (sample.features[tried.first].name, sample.features[tried.second].name)
        skill = trial.skill(errors[tried])
        found = Suggestion(tried.pairing.name(*names), tried.pairing.formula(*names), without, skill, skill - without)
        is_new = fold(found.name) not in map(fold, taken) and all(tried.pair != other.pair for other in best)
        if is_new and trial.supports(tried, errors) and _adds_to(list(best), tried, trial):
            best[tried] = found
    return list(best.values())[:_MOST_SUGGESTED]


def _adds_to(better: list[_Candidate], candidate: _Candidate, trial: "_CrossValidation") -> bool:
    """Whether it still helps once the better formulas are there, and so is not just a weaker copy of them.

    A ratio or a difference need not add to a sum or a product, which the user may well not want.
    """
    rivals = [other for other in better if other.pairing.is_natural or not candidate.pairing.is_natural]
    for rival in rivals:
        trial = _CrossValidation(trial.sample, trial.problem_with(rival), trial.progress)
    return not rivals or trial.supports(candidate, trial.errors_with([candidate], _LAST_SEEDS, "Checking for overlap"))


def _is_amount(sample: Problem, place: int) -> bool:
    """A column that has a direction does not count, as a formula on it could go against that direction."""
    feature, values = sample.features[place], sample.columns[place]
    if feature.kind == "category" or not feature.is_column or sample.directions[place]:
        return False
    return len(np.unique(values[~np.isnan(values)])) >= _FEWEST_VALUES


def _pairs_useful_together(sample: Problem, amounts: list[int]) -> list[tuple[int, int]]:
    """Columns that say little alone, but whose difference or ratio says much, as with a start and an end.

    The columns' covariances give every difference's correlation with the target at once, and logarithms every ratio's.
    """
    if len(amounts) < 2:
        return []
    values, n_rows = np.column_stack([sample.columns[place] for place in amounts]), len(sample.rows)
    answers = _centred(sample.answers)
    answers /= np.where(answers.std(axis=0) > 0, answers.std(axis=0), 1)
    strength = np.zeros((len(amounts), len(amounts)))
    with np.errstate(all="ignore"):
        for scaled in (_centred(values), _centred(np.log(values))):
            covariances, with_target = scaled.T @ scaled / n_rows, scaled.T @ answers / n_rows
            spread = np.diag(covariances)
            alone = np.nan_to_num(np.abs(with_target).max(axis=1) / np.sqrt(spread))
            apart = np.sqrt(spread[:, None] + spread - 2 * covariances)
            together = np.nan_to_num(np.abs(with_target[:, None] - with_target).max(axis=2) / apart, posinf=0)
            strength = np.fmax(strength, np.where(together > 2 * np.maximum.outer(alone, alone), together, 0))
    n_tests = len(amounts) ** 2 * answers.shape[1]
    firsts, seconds = np.nonzero(np.triu(strength, 1) * np.sqrt(n_rows) > -ndtri(_SIGNIFICANCE / n_tests))
    strongest = np.argsort(-strength[firsts, seconds])[:_MOST_USEFUL_TOGETHER]
    return [(amounts[firsts[place]], amounts[seconds[place]]) for place in strongest]


def _centred(values: Floats) -> Floats:
    """A blank counts as its column's mean."""
    is_known = np.isfinite(values)
    means = np.where(is_known, values, 0).sum(axis=0) / np.maximum(is_known.sum(axis=0), 1)
    return np.where(is_known, values - means, 0)


def _candidates(sample: Problem, first: int, second: int) -> Iterator[_Candidate]:
    features = (sample.features[first], sample.features[second])
    left, right = (values[~np.isnan(values)] for values in (sample.columns[first], sample.columns[second]))
    if "date" in (features[0].kind, features[1].kind):
        if features[0].kind == features[1].kind:
            later, earlier = (first, second) if left.mean() >= right.mean() else (second, first)
            yield _Candidate(DAYS_BETWEEN, later, earlier)
        return
    if np.mean(right > 0) >= _NEARLY_ALL:
        yield _Candidate(RATIO, first, second)
    elif np.mean(left > 0) >= _NEARLY_ALL:
        yield _Candidate(RATIO, second, first)
    if features[0].unit == features[1].unit and right.std() / _LIKE_SCALE <= left.std() <= right.std() * _LIKE_SCALE:
        yield _Candidate(DIFFERENCE, first, second)
        yield _Candidate(SUM, first, second)
    yield _Candidate(PRODUCT, first, second)


class _CrossValidation:
    """Cross-validates a small tree on the columns of `base`, with one more or without."""

    def __init__(self, sample: Problem, base: Problem, progress: Progress) -> None:
        self.sample, self.base, self.progress = sample, base, progress
        self.rules = Rules(max_leaves=min(_LEAVES, sample.n_rows // _ROWS_PER_LEAF), min_leaf=_SMALLEST_LEAF)
        self.answers = sample.answers * sample.scale
        mean = np.average(self.answers, axis=0, weights=sample.sample.weights)
        self.variance = sample.sample.mean(((self.answers - mean) ** 2).sum(axis=1)) or 1

    def skill(self, errors: Floats) -> float:
        return 1 - self.sample.sample.mean(errors) / self.variance

    def supports(self, candidate: _Candidate, errors: dict[_Candidate | None, Floats]) -> bool:
        gains = (errors[None] - errors[candidate]) / self.variance
        rows = self.sample.sample
        return rows.mean(gains) >= _SMALLEST_GAIN and rows.p_value_of_gain(gains) <= _SIGNIFICANCE

    def errors_with(self, candidates: list[_Candidate], seeds: range, stage: str) -> dict[_Candidate | None, Floats]:
        """Each row's squared error, with each candidate and with none. All meet the same folds."""
        folds = [fold for seed in seeds for fold in self.sample.folds(_FOLDS, seed)]
        tried = [None, *candidates]

        def errors(place: int) -> Floats:
            self.progress.report(stage, place / len(tried))
            candidate = tried[place]
            return self._errors(self.problem_with(candidate) if candidate else self.base, folds) / len(seeds)

        return dict(zip(tried, parallel(errors, range(len(tried))), strict=True))

    def problem_with(self, candidate: _Candidate) -> Problem:
        base, pair = self.base, self.sample.with_features([candidate.first, candidate.second])
        text = candidate.pairing.formula(*(feature.name for feature in pair.features))
        values = Formula.on(text, pair.features, pair.columns).compute(pair.columns)
        features = (*base.features, Feature(text, "number"))
        return replace(base, features=features, columns=(*base.columns, values), directions=(*base.directions, 0))

    def _errors(self, problem: Problem, folds: list[Fold]) -> Floats:
        grower, response = problem.grower(1, self.progress.silent()), problem.response()
        errors = np.zeros(len(problem.rows))
        for part in folds:
            grown = grower.grow(response.portion(part.learnt), self.rules)
            learnt = replace(problem, weights=part.learnt * problem.sample.weights).part(grown.rows)
            tree, tested = measured(grown.tree, learnt, grown.leaves), np.flatnonzero(part.tested)
            predicted = tree.value[route(tree, problem.columns, tested, threads=1).leaves] * problem.scale
            errors[tested] += part.tested[tested] * ((predicted - self.answers[tested]) ** 2).sum(axis=1)
        return errors

"""Giving a scorecard's lines their points. They are fitted all together, and then made round."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from treegui.base.arrays import TINY, Floats, Mask
from treegui.learn.figures import with_categories
from treegui.learn.fit import Fit
from treegui.learn.learners.scorecard.grades import with_grades
from treegui.learn.learners.scorecard.regression import Prior, Regression, slope_size, without_effect
from treegui.learn.problem import Problem
from treegui.learn.significance import effective_weights
from treegui.model.kinds.scorecard import Scorecard
from treegui.model.lines import Branch, Line, Slope
from treegui.model.tree import Tree

# The priors of the points. Narrower ones shrink real effects too far, and wider ones leave chance in.
_FOR_AN_AMOUNT, _FOR_TWO_CLASSES, _FOR_MORE_CLASSES = Prior(10, 0.25), Prior(4, 0.5), Prior(4, 1.1)
_LOOSE = Prior(4, 2.0)  # For a first fit. The others are steep near 0, and would hold the effect of a few rows there.
_ROUGHLY, _CLOSELY = 1.0, 1e-3  # The tolerances of those two fits, in χ².
_MOST_STEPS, _CLOSE_ENOUGH = 40, 1e-3  # In fitting the start. The second is in log-odds, and far under one point.
# A number's points are rounded to a power of ten within this share of its usual error, or else of its spread.
_SHARE_OF_ERROR, _SHARE_OF_SPREAD = 0.1, 1e-4
_SLOPE_ROUNDING = 5  # Over a whole slope, rounding its points may shift the total by half so many of its last digit.
_MOST_STRETCH = 1.3  # More would rest on a few huge amounts.
_DOUBT = 4.0  # The z² at which a number's points are halved. The search finds about so much by chance alone.
_FEWEST_IN_A_HALF = 20  # Rows in each half of a slope. The rate of fewer would mislead.


def refitted(model: Scorecard, lines: Sequence[Line], problem: Problem, spare: Sequence[Line] = ()) -> Fit:
    """The model with just these lines, in reading order. The size slider offers the `spare` ones too, in turn."""
    hidden = [*spare, *(line for line in lines if line.is_removed)]
    fitter = _fitter(model, [line for line in lines if not line.is_removed], problem)
    card, lines = fitter.scorecard()
    strengths = [*fitter.strengths(), *(-np.arange(1, len(hidden) + 1) / (len(hidden) + 1))]
    lines = [*lines, *(replace(line, points=(), importance=0.0) for line in hidden)]
    order = _reading_order(lines)
    return Fit(card.with_lines([lines[place] for place in order], [strengths[place] for place in order]), level=0.0)


def with_points(model: Scorecard, collapsed: Mask, problem: Problem) -> Scorecard:
    """The lines that are not `collapsed` get the points that these rows give them."""
    tops = zip(model.entries, model.trees, collapsed[1:].tolist(), strict=False)
    found = [(line, tree["strength"][0], is_hidden) for entry, tree, is_hidden in tops if (line := entry.read(tree))]
    card, shown = _fitter(model, [line for line, _, is_hidden in found if not is_hidden], problem).scorecard()
    fitted = iter(shown)
    lines = [line if is_hidden else next(fitted) for line, _, is_hidden in found]
    return card.with_lines(lines, [strength for _, strength, _ in found])


def _reading_order(lines: Sequence[Line]) -> list[int]:
    """The columns that move the total most come first. Within one, lines go from low to high, and nested ones last."""
    importance: dict[int, float] = defaultdict(float)
    for line in lines:
        importance[line.feature] += line.importance

    def position(place: int) -> tuple[float, ...]:
        line = lines[place]
        split = line.splits[-1]
        return -importance[line.feature], line.feature, len(line.within), *(split.keys[:1] or [math.inf])

    return sorted(range(len(lines)), key=position)


def _directions_of(line: Line) -> list[tuple[int, int | None]]:
    """For each ordered question, its feature and whether a higher value gets more of the points (1), or less (-1).

    It is None for a band in the middle, which does both.
    """
    ways: list[tuple[int, int | None]] = [(line.slope.feature, 1)] if line.slope else []
    for step in line.branches:
        sides = np.arange(len(step.split.keys) + 1) if step.split.branches is None else np.array(step.split.branches)
        changes = set(np.diff((sides == step.branch).astype(int)).tolist()) - {0}
        if changes:
            ways.append((step.split.feature, changes.pop() if len(changes) == 1 else None))
    return ways


def design_of(lines: Sequence[Line], problem: Problem) -> tuple[Floats, Floats]:
    """A row of ones and one for each line, with what each was divided by."""
    design, sizes = np.ones((1 + len(lines), len(problem.rows))), np.ones(1 + len(lines))
    weights = effective_weights(problem)
    for place, line in enumerate(lines, 1):
        design[place] = np.nan_to_num(line.units(problem.columns, problem.rows))
        if slope := line.slope:
            span = (slope.high - slope.low) / slope.per
            sizes[place] = span * slope_size(_variance(design[place] / span, weights))
            design[place] /= sizes[place]
    return design, sizes


def _variance(values: Floats, weights: Floats) -> float:
    return float(np.average((values - np.average(values, weights=weights)) ** 2, weights=weights))


def _fitter(model: Scorecard, lines: Sequence[Line], problem: Problem) -> "_Fitter":
    return (_AmountFitter if problem.amounts else _Fitter)(model, lines, problem)


class _Fitter:
    """For classes."""

    def __init__(self, model: Scorecard, lines: Sequence[Line], problem: Problem) -> None:
        self.model, self.problem, self.target = model, problem, problem.targets[0]
        self.lines = [_as_seen(line, problem) for line in lines]
        self.weights = problem.sample.weights
        design, self.sizes = design_of(self.lines, problem)

        self.centre = self.target.centre(problem.truth[0][problem.rows]) + model.scale.even
        prior, self.unit = self._prior_and_unit()
        self.regression = Regression.of(problem, design, prior)
        self.loss, self.effects = self.regression.loss, self._obeying_directions()

    def _prior_and_unit(self) -> tuple[Prior, float]:
        """The unit is the points for an effect of 1."""
        unit = self.model.scale.to_double / math.log(2)
        if not self.target.is_binary:
            return _FOR_MORE_CLASSES, unit
        return _FOR_TWO_CLASSES, unit if self.target.outcome else -unit  # The loss is for the second class.

    def _final_effects(self) -> Floats:
        return self.effects

    def _decimals(self) -> int:
        return 0

    def _limits(self, card: Scorecard, totals: Floats) -> tuple[float, float]:
        return -math.inf, math.inf

    def _gives_away(self, is_among: Mask) -> bool:
        """Whether the mean of these rows, beside that of all, would give away a row's value."""
        return False

    def _fitted(self, is_free: Mask) -> Floats:
        """Lines that are not free have no effect."""
        design = self.regression.design
        regression = replace(self.regression, design=design if is_free.all() else design[is_free])  # A copy is large.
        loosely, _ = replace(regression, prior=_LOOSE).fitted(regression.start(), _ROUGHLY)
        effects = np.zeros((len(loosely), len(is_free)))
        effects[:, is_free], _ = regression.fitted(loosely, _CLOSELY)
        return effects

    def _obeying_directions(self) -> Floats:
        """A line that would go against a direction gets no points."""
        directions = self.problem.directions
        signs = [
            {way and way * directions[at] for at, way in _directions_of(line) if directions[at]} for line in self.lines
        ]
        is_free = np.array([True, *(len(wanted) < 2 and None not in wanted for wanted in signs)])
        wanted = np.array([0, *(sum(filter(None, wanted)) for wanted in signs)])
        while True:
            effects = self._fitted(is_free)
            if (agreement := wanted * effects[0]).min() >= 0:
                return effects
            is_free[agreement.argmin()] = False

    def strengths(self) -> list[float]:
        """For the slider: the order in which lines are pruned. The one that adds least to the others goes next."""
        inverses = self.regression.approximation(self.effects).inverses
        effects, left, turns = self.effects, list(range(1, len(self.lines) + 1)), [0.0] * len(self.lines)
        for turn in range(1, len(turns) + 1):
            variances = np.maximum(inverses[:, left, left], TINY)
            weakest = left.pop(int((effects[:, left] ** 2 / variances).sum(axis=0).argmin()))
            effects, inverses = without_effect(effects, inverses, weakest)
            turns[weakest - 1] = float(turn)
        return turns

    def scorecard(self) -> tuple[Scorecard, list[Line]]:
        """The model with its start, scale and bands; and its lines, with their points and figures."""
        problem, effects, decimals = self.problem, self._final_effects(), self._decimals()
        points = (effects * self.unit / self.sizes).T[1:]
        if points.shape[1] > 1:  # Only the lead of one class over another counts.
            points = points - points.min(axis=1, keepdims=True)
        lines = [_with_round_points(*pair, decimals) for pair in zip(self.lines, points, strict=True)]
        added = np.zeros((len(problem.rows), self.target.n_scores))
        for feature in dict.fromkeys(line.feature for line in lines):
            places = [place for place, line in enumerate(lines) if line.feature == feature]
            given = [lines[place].points_of(problem.columns, problem.rows, decimals) for place in places]
            of_column = np.sum(given, axis=0)
            added += of_column
            for place, of_line in zip(places, given, strict=True):
                is_among = self.regression.design[1 + place] > 0
                lines[place] = self._with_figures(lines[place], is_among, of_line, of_column)

        scale = replace(self.model.scale, decimals=decimals, limits=(-math.inf, math.inf))
        card = replace(self.model, scale=scale, base=self._start(added, decimals)).with_lines(lines)
        card = replace(card, scale=replace(scale, limits=self._limits(card, added + card.base)))
        totals = np.round(added + card.base, decimals).clip(*card.scale.limits)
        return with_grades(card, problem, totals), lines

    def _start(self, added: Floats, decimals: int) -> tuple[float, ...]:
        """The starting points, at which the mean prediction is the mean of the rows, by their true weights."""
        loss, scores = self.problem.loss(standardised=True), added / self.unit
        start = loss.start(self.weights) - np.average(scores, axis=0, weights=self.weights)
        for _ in range(_MOST_STEPS):
            gradients = loss.gradients(loss.predictions(start + scores))
            step = np.clip((self.weights @ gradients.errors) / (self.weights @ gradients.curvature), -1, 1)
            start += step / min(len(start), 2)  # Each class's step, taken alone, would overshoot.
            if np.abs(step).max() < _CLOSE_ENOUGH:
                break
        start = start * self.unit + self.centre
        return tuple((np.round(start - start.min() * (len(start) > 1), decimals) + 0.0).tolist())

    def _with_figures(self, line: Line, is_among: Mask, given: Floats, of_column: Floats) -> Line:
        problem, shares = self.problem, self.weights / self.weights.sum()
        average = shares @ given
        moves = given - average
        if given.shape[1] > 1:  # What all classes get alike moves nothing.
            moves -= moves.mean(axis=1, keepdims=True)
        line = replace(
            line,
            rows=round(float(problem.sizes @ is_among)),
            weight=float(self.weights @ is_among),
            observed=self._observed(is_among),
            halves=(),
            average=tuple(average.tolist()),
            importance=max(float((shares @ (moves * of_column)).sum()), 0.0),
        )
        if line.slope is None or given.shape[1] > 1:
            return line
        values, middle = problem.columns[line.feature][problem.rows], line.slope.low / 2 + line.slope.high / 2
        passes = line.passes(problem.columns, problem.rows)
        sides = passes & (values < middle), passes & (values >= middle)
        halves = [
            figure for side in sides if problem.sizes @ side >= _FEWEST_IN_A_HALF for figure in self._observed(side)
        ]
        is_safe = len(halves) == 2 and not self._gives_away(sides[0] | sides[1])
        return replace(line, halves=tuple(halves) if is_safe else ())

    def _observed(self, is_among: Mask) -> tuple[float, ...]:
        problem = self.problem
        if not is_among.any() or self._gives_away(is_among):
            return ()
        weights = self.weights * is_among
        means = weights @ problem.answers / weights.sum()
        return tuple(means.tolist()) if self.target.n_scores > 1 else (float(means[self.target.outcome]),)


class _AmountFitter(_Fitter):
    def _prior_and_unit(self) -> tuple[Prior, float]:
        return _FOR_AN_AMOUNT, float(self.problem.spreads[0])

    def _final_effects(self) -> Floats:
        """All are stretched alike to take in the errors beyond the cap, and shrunk if they rest on a few amounts."""
        scores, weights = self.regression.scores(self.effects), self.regression.weights
        capped = self.loss.gradients(scores).errors[:, 0]
        beyond = (self.loss.answers - scores)[:, 0] - capped
        scores = scores[:, 0] - np.average(scores[:, 0], weights=self.weights)
        stretch = 1 + np.average(beyond * scores, weights=self.weights) / (_variance(scores, self.weights) or 1)
        explained = float(weights @ scores**2) ** 2
        noise = float(weights @ (scores * capped) ** 2)  # The ratio of these two is z², by White's estimate.
        shrinkage = explained / max(explained + _DOUBT * noise, TINY)
        return np.asarray(self.effects * np.clip(stretch, 1, _MOST_STRETCH) * shrinkage)

    def _decimals(self) -> int:
        errors = self.loss.gradients(self.regression.scores(self.effects)).errors[:, 0]
        share = max(_SHARE_OF_ERROR * math.sqrt(_variance(errors, self.weights)), _SHARE_OF_SPREAD)
        return -math.floor(math.log10(self.unit * share))

    def _limits(self, card: Scorecard, totals: Floats) -> tuple[float, float]:
        """Round amounts just outside the training rows', where totals go beyond them or could lose their sign."""
        truth, decimals = self.problem.truth[0][self.problem.rows], card.scale.decimals
        lowest, highest = _rounded_down(truth.min(), 1, decimals), -_rounded_down(-truth.max(), 2, decimals)
        if truth.min() > 0:  # A price of 0 is as wrong as one below it.
            lowest = max(lowest, round(10.0**-decimals, decimals))
        (least, most), rounding = card.total_range, 10.0**-decimals / 2
        needs_lowest = totals.min() < lowest - rounding or (least <= 0 <= lowest and least < lowest)
        needs_highest = totals.max() > highest + rounding or highest <= 0 < most
        return lowest if needs_lowest else -math.inf, highest if needs_highest else math.inf

    def _gives_away(self, is_among: Mask) -> bool:
        problem, fewest = self.problem, self.problem.smallest_private_leaf
        return any(
            0 < problem.sizes @ part < problem.smallest_shown_group or 0 < problem.uncommon_rows @ part < fewest
            for part in (is_among, ~is_among)
        )


def _as_seen(line: Line, problem: Problem) -> Line:
    """With what the rows show of its blanks and categories."""
    branches = []
    for step in line.branches:
        met = with_categories(Tree.stump(step.split), problem).categories.get(1 + step.branch, ())
        has_blanks = bool(np.isnan(problem.columns[step.split.feature][problem.rows]).any())
        branches.append(Branch(replace(step.split, saw_blanks=has_blanks), step.branch, met))
    slope = line.slope and _slope_as_seen(line.slope, problem.columns[line.feature][problem.rows])
    return replace(line, branches=tuple(branches), slope=slope)


def _slope_as_seen(slope: Slope, values: Floats) -> Slope:
    """It counts in ones. Unless the user chose otherwise, a blank counts as a round value near the median."""
    known, blank_as = values[~np.isnan(values)], slope.blank_as
    if math.isnan(blank_as):
        digits = 1 - math.floor(math.log10(slope.high - slope.low))
        blank_as = round(float(np.median(known)), digits) if len(known) else slope.low
    blank_as = min(max(blank_as, slope.low), slope.high) + 0.0
    return replace(slope, per=1.0, blank_as=blank_as, saw_blanks=len(known) < len(values))


def _with_round_points(line: Line, points: Floats, decimals: int) -> Line:
    """A slope counts in ones if it can, and else in the tens or tenths that give it points of a handy size."""
    slope = line.slope
    if slope is not None:
        span, largest = slope.high - slope.low, np.abs(points).max() * 10.0 ** max(decimals, 0)
        power = math.ceil(-math.log10(largest)) if 0 < largest < 0.1 else 0
        slope = replace(slope, per=float(f"1e{min(power, math.floor(math.log10(span / 2)))}"))
        points, decimals = points * slope.per, decimals + math.ceil(math.log10(span / slope.per / _SLOPE_ROUNDING))
    return replace(line, slope=slope, points=tuple(round(value, decimals) + 0.0 for value in points.tolist()))


def _rounded_down(value: float, digits: int, decimals: int) -> float:
    """To so many significant digits, and to no more than so many decimals."""
    decimals = min(decimals, digits - 1 - math.floor(math.log10(abs(value)))) if value else 0
    return round(math.floor(round(value * 10.0**decimals, 9)) / 10.0**decimals, decimals) + 0.0

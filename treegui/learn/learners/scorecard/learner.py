"""The scorecard's learner: it screens the columns, searches for terms, and makes them into lines."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from treegui.base.arrays import totals_by
from treegui.base.progress import Progress
from treegui.learn.engine.grower import Rules
from treegui.learn.figures import remeasured
from treegui.learn.fit import Fit
from treegui.learn.learners.learner import Implementation, Task
from treegui.learn.learners.scorecard.cards import Card, Term
from treegui.learn.learners.scorecard.factors import BinnedColumn
from treegui.learn.learners.scorecard.fitting import design_of, refitted
from treegui.learn.learners.scorecard.regression import Prior, Regression
from treegui.learn.learners.scorecard.search import Limits, Search
from treegui.learn.options import Options
from treegui.learn.problem import Problem
from treegui.learn.rounding import rounded
from treegui.learn.teaching.selection import Selection, can_be_judged, leaf_sizes, screened, searchable
from treegui.model.kinds.point_scale import PointScale
from treegui.model.kinds.scorecard import Scorecard
from treegui.model.lines import Branch, Line, Slope
from treegui.model.tree import Tree

# More rows would hardly change the lines, and all still give the points. A row counts once for each total.
_MOST_ROWS, _FEWEST_SAMPLED = 20_000, 5000
_SPARE = 5  # Lines beyond those chosen, for the slider to offer.
_PLAIN_LEAVES = 24  # Of the tree that finds sharp cuts. That gives more cuts than a card usually has lines.
_CLASSIC_BAND = 0.05  # The least share of the rows in a band, as lenders have it.
_PRIOR = Prior(4, 1.0)  # Looser than that of the points, as the prices keep chance effects out.
_MOST_UNSCREENED = 30  # If no column passed the screen, the slider's lines come from so many. More would be slow.


def around(given: Sequence[Line], task: Task) -> Fit:
    """With the `given` lines and the best others. A removed step or slope bars others on its column."""
    problem, options = task.problem, task.options
    kept = [line for line in given if not line.is_removed]
    most = min(options.in_effect("max_splits"), (options.max_leaves or math.inf) - 1) * (options.max_depth != 0)
    most = max(int(most) - len(kept), 0)
    sample = _sample(problem)
    chosen = screened(searchable(sample, ()), task, ())
    if chosen.is_hopeless:
        places = range(min(len(chosen.places), _MOST_UNSCREENED))
        chosen = replace(chosen, problem=chosen.problem.with_features(places))
    barred = {(line.feature, line.slope is not None) for line in given if line.is_removed}
    search = _search(task, sample, chosen, kept, barred)

    card = search.start if chosen.is_hopeless else search.best_card(most)
    if chosen.trusted and not given and not search.is_beyond_chance(card, len(problem.features)):
        card = search.start
    elif most and not (given or card.terms or problem.counted or can_be_judged(sample)):
        card = search.plainest_card()  # So few rows could pay no price.
    lines, spare = _side_by_side([_line(term, chosen) for term in card.terms], most), search.next_terms(card, _SPARE)
    scale = PointScale(anchor=options.points_scale)
    model = Scorecard(problem.features, problem.targets, (Tree.of([None]),), options.algorithm, scale=scale)
    task.progress.report("Fitting the points")
    return refitted(model, [*given, *lines], problem, [_line(term, chosen) for term in spare])


def best_line(model: Scorecard, feature: int, is_slope: bool, problem: Problem) -> Line | None:
    """The slope or the step on this column that adds most to the model's lines."""
    sample = _sample(problem)
    chosen = replace(searchable(sample.with_features([feature]), ()), places=[feature])
    task = Task(problem, Options("scorecard", max_depth=1), Progress())
    search = _search(task, sample, chosen, model.lines, {(feature, not is_slope)})
    return next((_line(term, chosen) for term in search.next_terms(search.start, 1)), None)


def _sample(problem: Problem) -> Problem:
    return problem.in_own_order().sampled(max(_MOST_ROWS // problem.targets[0].n_scores, _FEWEST_SAMPLED))


def _fewest_rows(problem: Problem, options: Options) -> int:
    """The fewest that a line may apply to."""
    fewest = leaf_sizes(problem, options)[1]
    is_banded = options.classic and options.min_leaf is None
    return max(fewest, math.ceil(_CLASSIC_BAND * problem.n_rows)) if is_banded else fewest


def _search(
    task: Task, sample: Problem, chosen: Selection, given: Sequence[Line], barred: set[tuple[int, bool]]
) -> Search:
    problem, options, progress = chosen.problem, task.options, task.progress
    fewest = _fewest_rows(task.problem, options)
    # How many of all the rows each of the sample stands for.
    in_all, in_sample = (totals_by(rows.strata, rows.sizes) for rows in (task.problem, sample))
    sizes = sample.sizes * in_all[sample.strata] / in_sample[sample.strata]
    cuts = _sharp_cuts(problem, leaf_sizes(sample, Options())[1], progress)
    columns = [
        BinnedColumn(problem, place, sizes, sharp, not options.classic, fewest) for place, sharp in enumerate(cuts)
    ]
    limits = Limits(
        min_rows=fewest,
        may_nest=not options.classic and options.max_depth != 1,
        is_classic=options.classic,
        directions=problem.directions,
        crossing=[place for place, feature in enumerate(problem.features) if feature.name in chosen.paired],
        barred={(chosen.places.index(feature), is_slope) for feature, is_slope in barred if feature in chosen.places},
    )
    regression = Regression.of(problem, design_of(given, sample)[0], _PRIOR)
    return Search(columns, sizes, Card.fitted(regression, (), regression.start()), limits, progress)


def _sharp_cuts(problem: Problem, min_rows: float, progress: Progress) -> list[list[float]]:
    """For each feature, the thresholds of a plain tree, made round."""
    problem = replace(problem, directions=(0,) * len(problem.features))
    rules = Rules(max_leaves=_PLAIN_LEAVES, min_leaf=min_rows, exhaustive_levels=3, tolerance=problem.tolerance)
    tree, _ = remeasured(problem.grower(1, progress).grow(problem.response(), rules).tree, problem)
    nowhere = np.zeros(len(tree), bool)
    tree, _ = rounded(tree, problem, nowhere, nowhere, min_rows, progress.silent())
    cuts: list[list[float]] = [[] for _ in problem.features]
    for node in np.flatnonzero(~tree.is_leaf & ~tree["by_category"]).tolist():
        cuts[tree["feature"][node]] += tree.split(node).keys
    return cuts


def _line(term: Term, chosen: Selection) -> Line:
    """A step that stands alone is written as its second branch: higher values, named categories or blanks."""
    branches, slope = [], None
    for factor in term:
        feature = chosen.places[factor.column.place]
        if factor.slope:
            slope = Slope(feature, factor.slope.low, factor.slope.high)
        else:
            step = factor.column.branch(factor)
            branches.append(Branch(replace(step.split, feature=feature), step.branch if len(term) > 1 else 1))
    return Line(tuple(branches), slope)


def _side_by_side(lines: Sequence[Line], most: int) -> list[Line]:
    """Slopes of one column that overlap are laid end to end, unless that would make more than `most` lines."""
    slopes = [line.slope for line in lines if line.slope and not line.branches]
    laid, room = [line for line in lines if line.branches], most - len(lines)
    for feature in dict.fromkeys(slope.feature for slope in slopes):
        of_column = [slope for slope in slopes if slope.feature == feature]
        ends = sorted({end for slope in of_column for end in (slope.low, slope.high)})
        parts = [
            Slope(feature, *pair) for pair in pairwise(ends) if any(one.low <= pair[0] < one.high for one in of_column)
        ]
        parts = parts if len(parts) - len(of_column) <= room else of_column
        laid, room = laid + [Line(slope=slope) for slope in parts], room - len(parts) + len(of_column)
    return laid


SCORECARD = Implementation(lambda task: around((), task), min_leaf=_fewest_rows)

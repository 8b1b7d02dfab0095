"""The scorecard. A teacher helps to choose its questions, and the real rows alone give their points."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np

from treegui.base.arrays import Floats
from treegui.base.progress import Progress
from treegui.base.threads import parallel
from treegui.learn import fit
from treegui.learn.engine.grower import Rules
from treegui.learn.learners.classic import rounded_splits
from treegui.learn.learners.learner import Implementation, Task
from treegui.learn.learners.scorecard.points import sways, with_order
from treegui.learn.learners.scorecard.search import Search
from treegui.learn.learners.scorecard.training_rows import TrainingRows
from treegui.learn.learners.scorecard.trees import as_trees, question_that_says_all, unsupported
from treegui.learn.problem import Problem
from treegui.learn.teaching.selection import can_be_judged, leaf_sizes, screened, searchable
from treegui.learn.teaching.training_sets import most_rows_to_teach, teaching_folds
from treegui.model.kinds import Scorecard
from treegui.model.kinds.scorecard import parted
from treegui.model.tree import Tree

_OVERSHOOTS = (8, 5, 5)  # In each round, so many questions too many are asked, and then the weakest are dropped.
_MOST_SCORES_FOR_ROUNDS = 3000  # With more, a round is slow, and the first leaves little for the next to find.
_MOST_ROWS = 40_000  # More would hardly change the questions. All rows still give the points.
_SPARE = 5  # Questions beyond the limit, for the slider to offer.
_ROWS_TO_TEST = 2500  # Folds are used until about so many rows have been tested on.
_LEAST_SWAY = 0.1  # A question below it changes next to no chance, and only lengthens the card.
_BEYOND_THE_FEWEST = 4
_TEACHING = 0.6  # The teacher's share of the work.


def _fit(task: Task) -> fit.Fit:
    options, given = task.options, () if task.kept is None else parted(task.kept)
    problem = task.problem.in_own_order().sampled(_MOST_ROWS)
    folds = teaching_folds(problem, options)
    fixed = {feature for tree in given for feature in tree.used_features.tolist()}
    chosen = screened(searchable(problem, fixed), task, fixed)
    is_judged = can_be_judged(problem)
    is_taught = bool(chosen.trusted) and problem.n_rows <= most_rows_to_teach(chosen.problem)
    rules = fit.rules_for(problem, options, Rules(min_leaf=leaf_sizes(problem, options)[1]))
    narrowed = [chosen.narrowed(tree) for tree in given]
    training = TrainingRows(replace(task, problem=chosen.problem), folds, rules, is_taught, narrowed)

    n_given = sum(len(tree) - tree.n_leaves for tree in given)
    most = max(options.in_effect("max_splits") - n_given, 0)
    size = most
    if chosen.is_hopeless:
        size = 0
    elif is_judged:
        size = _validated_size(training, rules, most, task)
    search = _best_of_size(training, rules, size, task.progress)
    while search.n_leaves > max(rules.max_leaves - sum(tree.n_leaves for tree in given), 0):
        search.drop_weakest()
    if is_judged:
        evidence = Search(training.as_evidence(), rules, task.progress, search.questions)
        trusted, usual_leaf = chosen.trusted if is_taught else frozenset(), leaf_sizes(problem, options)[0]
        for question in unsupported(evidence, training, chosen.problem, trusted, usual_leaf):
            search.drop(question)
        if not given and (alone := question_that_says_all(training, rules, search)):
            search = Search(search.rows, rules, task.progress, [alone])

    shown = set(search.questions)
    list(search.growing(min(len(shown), most) + _SPARE))
    trees = [
        chosen.widened(tree.having(strength=[question in shown for question in at_node]))
        for tree, at_node in as_trees(search, training.binnings)
    ]
    return finished([*given, *trees], task.problem, options.algorithm)


def finished(trees: Sequence[Tree], problem: Problem, algorithm: str) -> fit.Fit:
    """With points, and the trees that move the total most first. Splits of strength 0 or less are not on show."""
    bare = tuple(tree.unmeasured() for tree in trees or [Tree.of([None])])
    model = Scorecard(problem.features, problem.targets, bare, algorithm)
    result = with_order(fit.Fit(model, level=0.0), problem)
    outline = result.grown.outline
    is_shown, differs = result.is_shown, (outline.value != outline.value[outline.parent]).any(axis=1)
    matters = outline.sum_of_children(differs & is_shown) > 0
    if problem.targets[0].classes:
        sway = sways(result, problem)
        least = min(_LEAST_SWAY, sway[1:].max(initial=0) / 2)  # A handful of rows can sway nothing by much.
        matters &= (sway > least) | (outline["marks"] > 0)
    is_idle = is_shown & ~result.collapsed & ~outline.is_leaf & (outline.sum_up(matters) == 0)
    if is_idle.any():  # Such as a question whose branches a direction has made equal.
        result = with_order(
            result.with_tree(outline.having(strength=np.where(is_idle, 0, outline["strength"]))), problem
        )
    by_spread = sorted(result.grown.trees, key=_variance_of_points, reverse=True)
    return replace(result, grown=replace(result.grown, trees=tuple(by_spread)))


def _variance_of_points(tree: Tree) -> float:
    points, weights = tree.value[tree.leaves], tree["weight"][tree.leaves]
    return float(weights @ ((points - np.average(points, axis=0, weights=weights)) ** 2).sum(axis=1))


def _validated_size(training: TrainingRows, rules: Rules, most: int, task: Task) -> int:
    """The largest that is not clearly worse than the best, when questions are added one by one within each fold.

    Validation is slow to see what a small question adds, or that it adds nothing. So the size may go beyond the
    smallest that does as well, but not far: where a single question says all, it stays alone.
    """
    n_folds = int(np.ceil(len(training.folds) * min(_ROWS_TO_TEST / len(training.folds[0].tested), 1)))

    def errors_by_size(fold: int) -> list[Floats]:
        task.progress.report("Choosing the size", _TEACHING)
        search = Search(training.for_learning(fold), rules, task.progress)
        errors = [training.errors(search.scores, fold)]
        errors += [training.errors(search.scores, fold) for _ in search.growing(most)]
        return errors

    by_fold = parallel(errors_by_size, range(n_folds), task.threads)
    sizes = range(max(map(len, by_fold)))
    errors = np.array([sum(by_size[min(size, len(by_size) - 1)] for by_size in by_fold) for size in sizes])
    excess = errors - errors[errors.sum(axis=1).argmin()]
    standard_errors = excess.std(axis=1) * np.sqrt(excess.shape[1])
    as_good = np.flatnonzero(excess.sum(axis=1) <= standard_errors)
    fewest, largest = int(as_good[0]), int(as_good[-1])
    return min(largest, _BEYOND_THE_FEWEST * fewest if fewest > 1 else 1)


def _best_of_size(training: TrainingRows, rules: Rules, size: int, progress: Progress) -> Search:
    """A later round may end with a worse set of questions, so the best round is kept."""
    search = Search(training.for_learning(), rules, progress)
    list(search.growing(size))
    least, best = search.deviance, deepcopy(search.questions)
    n_rounds = 1 if training.n_real_scores > _MOST_SCORES_FOR_ROUNDS else len(_OVERSHOOTS)
    for done, overshoot in enumerate(_OVERSHOOTS[:n_rounds] if size else ()):
        progress.report("Choosing the questions", _TEACHING + (1 - _TEACHING) * (done + 1) / (len(_OVERSHOOTS) + 1))
        list(search.growing(size + overshoot))
        search.move_thresholds()
        while len(search.questions) > size:
            search.drop_weakest()
        search.move_thresholds()
        if search.deviance < least:
            least, best = search.deviance, deepcopy(search.questions)
    return Search(search.rows, rules, progress, best)


SCORECARD = Implementation(_fit, rounded_splits, lambda problem, options: leaf_sizes(problem, options)[1])

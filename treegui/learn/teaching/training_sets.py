"""What a guided tree is grown on: the real rows, with or without synthetic ones that the teacher has answered."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Array, Floats, Integers
from treegui.learn.engine.grower import Grower, Response, Rules
from treegui.learn.fit import folds_for
from treegui.learn.learners.learner import Task
from treegui.learn.options import Options
from treegui.learn.problem import Fold, Problem
from treegui.learn.significance import effective_weights
from treegui.learn.teaching.recent import Recent, fingerprint
from treegui.learn.teaching.synthetic_rows import make_rows
from treegui.learn.teaching.teacher import RealRows, Teacher

_SYNTHETIC_WEIGHT = 4500  # All the synthetic rows together weigh as much as so many real ones.
_SYNTHETIC_ROWS = 9000  # With fewer, chance again decides the lower splits. More cost time.
_MOST_SYNTHETIC_CELLS = 4_000_000  # Rows × columns × classes, which is what growing a tree on them costs.
_SYNTHETIC_ROWS_IN_A_FOLD = 4500  # A fold's tree only judges the sizes, so fewer are enough.
_MANY_ROWS = 1500  # Each fold needs a teacher of its own, so from here on there are only three.
_MOST_ROWS_TO_TEACH, _MOST_CELLS_TO_TEACH = 20_000, 400_000  # A larger table is sampled, to save time.
_LEAST_SHARE_TO_TEACH = 0.6  # See `has_too_many_classes`.
_COLUMNS_FOR_ANSWERS = 8  # However few the columns, the teachers' answers take about as much room as so many.


def teaching_folds(problem: Problem, options: Options) -> list[Fold]:
    return folds_for(problem, options, many_rows=_MANY_ROWS)


def most_rows_to_teach(problem: Problem) -> int:
    return min(_rows_for_columns(problem), _rows_affordable(problem))


def has_too_many_classes(problem: Problem) -> bool:
    """Whether they would leave the teacher so little of the evidence that a plain tree on all rows does as well."""
    wanted = min(float(effective_weights(problem).sum()), _rows_for_columns(problem))
    return _rows_affordable(problem) < _LEAST_SHARE_TO_TEACH * wanted


def _rows_for_columns(problem: Problem) -> int:
    return min(_MOST_ROWS_TO_TEACH, _MOST_CELLS_TO_TEACH // len(problem.features))


def _rows_affordable(problem: Problem) -> int:
    return _MOST_SYNTHETIC_CELLS // (max(len(problem.features), _COLUMNS_FOR_ANSWERS) * max(problem.width - 1, 1))


@dataclass(frozen=True, eq=False)
class _Teaching:
    block: Floats
    begins_as: Integers  # The real row that each synthetic one began as.
    answers: list[Floats]  # For each fold.
    error: float  # On the rows that it did not see, as a share of that of always predicting the mean.


_recent: Recent[_Teaching] = Recent()


class TaughtRows:
    """Real rows, then synthetic ones that the teacher has answered. `block` has a column for each.

    A teacher is trained only if these rows have not had one lately.
    """

    def __init__(self, problem: Problem, task: Task) -> None:
        seed, progress, self._task = task.options.seed, task.progress, task
        folds, n_synthetic = teaching_folds(problem, task.options), min(_SYNTHETIC_ROWS, _rows_affordable(problem))
        progress.report("Making rows", 0)
        self.real = RealRows(problem, progress)

        def teach() -> _Teaching:
            synthetic, begins_as = make_rows(problem.features, self.real.block, n_synthetic, seed, task.threads)
            block = np.hstack([self.real.block, synthetic])
            return _Teaching(block, begins_as, *Teacher(self.real, block, seed, progress).answers(folds, task.threads))

        teaching = _recent.get((fingerprint(problem, folds), n_synthetic, seed), teach)
        self.block, self.begins_as, self._by_fold = teaching.block, teaching.begins_as, teaching.answers
        self.teachers_error = teaching.error

    def grower(self, directions: Sequence[int]) -> Grower:
        features, task = self.real.problem.features, self._task
        return Grower(features, list(self.block), None, directions, task.threads, task.progress)

    @property
    def teachers_answers(self) -> Floats:
        """The teacher's answer for every row, the real ones too."""
        return np.asarray(np.mean(self._by_fold, axis=0))

    def answers(self, fold: int | None) -> Floats:
        """For a fold, synthetic rows are answered by a teacher that never saw its test rows."""
        answers = self.teachers_answers if fold is None else self._by_fold[fold].copy()
        answers[: self.real.n_rows] = self.real.answers
        return answers

    def weights(self, shares: Array, n_synthetic: int | None) -> Floats:
        """For all the rows, of which only the first `n_synthetic` synthetic ones are used, if that is given.

        Each of those weighs in proportion to the real row that it began as, and goes when that is left out.
        """
        real, begins_as = self.real.weights * shares, self.begins_as[:n_synthetic]
        synthetic = real[begins_as] * min(_SYNTHETIC_WEIGHT / len(begins_as), 1)
        return np.concatenate([real, synthetic, np.zeros(len(self.begins_as) - len(begins_as))])


class RealSet:
    """The real rows alone, sorted for the grower."""

    gain_unit = 1.0  # What turns a gain on this set into one in the targets' own units.

    def __init__(self, problem: Problem, task: Task) -> None:
        task.progress.report("Sorting", 0)
        self.grower, self._response = problem.grower(task.threads, task.progress), problem.response()

    def response(self, shares: Array, fold: int | None) -> Response:
        return self._response if fold is None else self._response.portion(shares)


class AugmentedSet:
    """Taught rows, sorted for the grower."""

    def __init__(self, problem: Problem, task: Task, rules: Rules) -> None:
        self._rows = TaughtRows(problem, task)
        self.grower, self.teachers_error = self._rows.grower(problem.directions), self._rows.teachers_error
        real = self._rows.real
        # For two classes, one output is enough, except under entropy. A split then gains half as much.
        self._is_halved = real.answers.shape[1] < problem.width and not rules.entropy and not rules.min_gain
        self.gain_unit = 2.0 if self._is_halved else float((problem.spreads * problem.scale).max() ** 2)

    def response(self, shares: Array, fold: int | None) -> Response:
        real, answers = self._rows.real, self._rows.answers(fold)
        if not self._is_halved:
            answers = real.loss.as_values(answers)
        weights = self._rows.weights(shares, None if fold is None else _SYNTHETIC_ROWS_IN_A_FOLD)
        return Response(answers, weights=weights, n_real=real.n_rows)

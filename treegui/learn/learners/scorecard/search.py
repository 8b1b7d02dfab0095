"""Choosing a scorecard's questions: add the best, drop the weakest, move the thresholds, and refit all each time."""

from collections.abc import Iterator, Sequence

import numpy as np

from treegui.base.arrays import Floats, Integers, Mask, totals_by
from treegui.base.progress import Progress
from treegui.learn.engine.grower import Rules
from treegui.learn.learners.scorecard.bins import BLANK, N_BINS, TOP, Branch, Question, Rows, add_to_histograms
from treegui.learn.learners.scorecard.newton import Regression
from treegui.learn.learners.scorecard.shortlist import RIDGE, shortlist

_TIE = 1e-9
_NO_RIDGE = 1e-6
_NOTHING_NEW = 0.01  # In rows. A term that the others imitate so well only repeats them.
_CLOSE_ENOUGH = 0.3  # A smaller Newton step needs no other after it.


class Search:
    """`design` has a line for each given term and then each question, with 1 for the rows in its second branch."""

    def __init__(self, rows: Rows, rules: Rules, progress: Progress, questions: Sequence[Question] = ()) -> None:
        self.rows, self.rules, self.progress = rows, rules, progress
        self.questions = list(questions)  # A parent always comes before its children.
        self._by_column = np.ascontiguousarray(rows.bins.T)
        self._random = np.random.default_rng(rules.seed)
        self._n_given = len(rows.given)
        self._n_real = len(np.trim_zeros(rows.sizes, "b"))
        self._reached: dict[Branch, Mask] = {}
        self.design = np.vstack([rows.given, *map(self._indicator, questions)])
        self.coefficients: Floats = np.zeros((len(self.design), rows.answers.shape[1]))
        self.coefficients[0] = rows.loss.start(rows.weights, rows.answers)
        if len(self.design) > 1:
            self._refit(most_steps=10)

    @property
    def scores(self) -> Floats:
        return self._regression(self.design).scores(self.coefficients)

    @property
    def deviance(self) -> float:
        return self._regression(self.design).deviance(self.coefficients)

    def _regression(self, design: Floats) -> Regression:
        return Regression(self.rows.loss, design.T, self.rows.answers, self.rows.weights)

    def _refit(self, most_steps: int = 2) -> None:
        self.progress.check()
        ridge = np.full(self.coefficients.shape, RIDGE)
        ridge[0] = _NO_RIDGE
        steps = 1 if self.rows.loss.is_quadratic else most_steps
        regression = self._regression(self.design)
        self.coefficients = regression.fitted(self.coefficients, lambda _: ridge, steps, _CLOSE_ENOUGH)

    def _answers(self, question: Question) -> Mask:
        return question.goes_right.take(self._by_column[question.column])

    def _reaching(self, branch: Branch) -> Mask:
        question, side = branch
        if question is None:
            return np.ones(len(self.rows.bins), bool)
        if branch not in self._reached:
            self._reached[branch] = self._reaching(question.place) & (self._answers(question) == side)
        return self._reached[branch]

    def _indicator(self, question: Question) -> Mask:
        return self._reaching(question.place) & self._answers(question)

    def _leaves(self) -> list[Branch]:
        taken = {question.place for question in self.questions}
        return [
            (question, side) for question in self.questions for side in (False, True) if (question, side) not in taken
        ]

    @property
    def n_leaves(self) -> int:
        return len(self._leaves())

    def rows_by_bin(self, question: Question) -> Floats:
        """The real rows that are asked it."""
        return totals_by(self._by_column[question.column], self.rows.sizes * self._reaching(question.place), N_BINS)

    # Adding

    def add(self) -> bool:
        """Of the shortlist, the question that gains most once all points are refitted. False if none gains."""
        offered = self._random.permutation(len(self._by_column)) < self.rules.max_features
        rivals = shortlist(*self._histograms(), self.rows, self.rules, offered)
        if not rivals:
            return False
        known = len(self.design)
        design = np.vstack([self.design, *map(self._indicator, rivals)])
        padding = np.zeros((len(rivals), self.coefficients.shape[1]))
        slopes, hessians = self._regression(design).derivatives(np.vstack([self.coefficients, padding]))
        hessians += RIDGE * np.eye(len(design))
        # A score test: only the part of a rival that the present terms cannot imitate counts.
        imitation, curvature = _imitated(hessians, known)
        slope = slopes[:, known:] - np.einsum("ki,kic->kc", slopes[:, :known], imitation)
        is_new = _imitated(self._overlaps(design), known)[1][0] > _NOTHING_NEW
        if not is_new.any():
            return False
        gains = (slope**2 / curvature).sum(axis=0) * is_new
        best = int(np.argmax(gains * (1 - _TIE * np.arange(len(gains)))))
        self.questions.append(rivals[best])
        self.design = np.vstack([self.design, design[known + best]])
        self.coefficients = np.vstack([self.coefficients, padding[:1]])
        self._refit()
        return True

    def _overlaps(self, design: Floats) -> Floats:
        """How many real rows each pair of terms share."""
        real = design[:, : self._n_real]
        return ((real * self.rows.sizes[: self._n_real]) @ real.T + _NO_RIDGE * np.eye(len(design)))[None]

    def growing(self, most: int) -> Iterator[None]:
        """Adds questions up to so many in all, with a pause after each."""
        while len(self.questions) < most and self.add():
            yield

    def _histograms(self) -> tuple[list[Branch], Floats]:
        rows, weights = self.rows, self.rows.weights[:, None]
        gradients = rows.loss.gradients(rows.loss.predictions(self.scores), rows.answers)
        amounts = np.hstack([rows.sizes[:, None], gradients.errors * weights, gradients.curvature * weights])
        amounts = np.ascontiguousarray(amounts)
        leaves = [TOP, *self._leaves()]
        histograms = np.zeros((len(leaves), rows.bins.shape[1], N_BINS, amounts.shape[1]))
        tops = [question for question in self.questions if question.parent is None]
        for top in tops:
            places = [place for place, (question, _) in enumerate(leaves) if question and question.top is top]
            leaf_of_row = np.zeros(len(amounts), np.int64)
            for place in places:
                leaf_of_row += place * self._reaching(leaves[place])
            add_to_histograms(rows.bins, leaf_of_row, amounts, histograms)
            histograms[0] = histograms[places].sum(axis=0)
        if not tops:
            add_to_histograms(rows.bins, np.zeros(len(amounts), np.int64), amounts, histograms)
        return leaves, histograms

    # Dropping

    def worths(self) -> dict[Question, float]:
        """For each question that leads to no other, Wald's statistic: twice what the loss would rise without it."""
        _, hessians = self._regression(self.design).derivatives(self.coefficients)
        variances = np.einsum("kii->ki", np.linalg.inv(hessians + RIDGE * np.eye(len(self.design))))
        is_needed = np.diag(np.linalg.inv(self._overlaps(self.design)[0])) < 1 / _NOTHING_NEW
        statistics = ((self.coefficients.T**2 / variances).sum(axis=0) * is_needed)[self._n_given :].tolist()
        parents = {question.parent for question in self.questions}
        return {
            question: worth
            for question, worth in zip(self.questions, statistics, strict=True)
            if question not in parents
        }

    def drop(self, question: Question) -> None:
        term = self._term(question)
        self.questions.remove(question)
        self.design, self.coefficients = np.delete(self.design, term, 0), np.delete(self.coefficients, term, 0)
        self._refit()

    def drop_weakest(self) -> None:
        """Of several that only repeat each other, the newest."""
        worths = self.worths()
        self.drop(min(reversed(worths), key=worths.__getitem__))

    def _term(self, question: Question) -> int:
        return self._n_given + self.questions.index(question)

    # Moving

    def move_thresholds(self) -> None:
        """Each question in turn sends every bin the way that suits it, while all points stay as they are."""
        for question in self.questions:
            inside = np.flatnonzero(self._reaching(question.place))
            bins = self._by_column[question.column, inside]
            left, right = self._scores_either_way(question, inside)
            rest = self.scores[inside] - np.where(question.goes_right[bins, None], right, left)
            if_left, if_right = (
                self.rows.loss.of_rows(rest + points, self.rows.answers[inside]) for points in (left, right)
            )
            cost_of_right = totals_by(bins, (if_right - if_left) * self.rows.weights[inside], N_BINS)
            better = cost_of_right < 0
            if not self.rows.is_nominal[question.column]:
                better[:BLANK] = np.arange(BLANK) > np.cumsum(cost_of_right[:BLANK]).argmax()
            if cost_of_right[better].sum() < cost_of_right[question.goes_right].sum() - _TIE:
                self._move(question, better)
        self._refit()

    def _scores_either_way(self, question: Question, rows: Integers) -> tuple[Floats, Floats]:
        """What it and all below it would add for these rows, were they all to take its first branch, or its second."""
        below = [np.zeros((len(rows), self.coefficients.shape[1]))] * 2
        for child in self.questions:
            if child.parent is question:
                left, right = self._scores_either_way(child, rows)
                below[child.side] = np.where(self._answers(child)[rows, None], right, left)
        return below[0], below[1] + self.coefficients[self._term(question)]

    def _move(self, question: Question, goes_right: Mask) -> None:
        """Unless that would leave a leaf too small."""
        before, reached_before = question.goes_right.copy(), self._reached
        question.goes_right[:], self._reached = goes_right, {}
        family = [other for other in self.questions if other.top is question.top]
        smallest = min(self.rows.sizes @ self._reaching((other, side)) for other in family for side in (False, True))
        if smallest < self.rules.min_leaf:
            question.goes_right[:], self._reached = before, reached_before
            return
        for other in family:
            self.design[self._term(other)] = self._indicator(other)


def _imitated(products: Floats, known: int) -> tuple[Floats, Floats]:
    """For each output and later term: the blend of the first `known` that is most like it, and what is left over."""
    shared = products[:, :known, known:]
    blends = np.linalg.solve(products[:, :known, :known], shared)
    return blends, np.einsum("kii->ki", products)[:, known:] - (shared * blends).sum(axis=1)

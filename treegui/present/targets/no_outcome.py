"""The words for several classes of which none is the outcome, such as species, or the steps of a rating."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Floats
from treegui.base.words import count, percent, shortened
from treegui.metrics.gains import rows_in
from treegui.metrics.sample import FEWEST_TO_SHOW
from treegui.metrics.scores import ClassScores
from treegui.present.blocks import ABOVE, BELOW, Axis, Chart, KeyFigure, Mark, Series, scale_of
from treegui.present.decisions import quoted_class
from treegui.present.spelling import share_text
from treegui.present.targets.classes import LONGEST_CLASS, ClassWording
from treegui.present.targets.key_groups import GroupFigures, KeyGroups, greatest, groups_of_policy
from treegui.present.targets.wording import Measure, Verdict


class NoOutcomeWording(ClassWording):
    """Each group is described by the rate of the class that it predicts."""

    def with_own_measures(
        self, accuracy: list[Measure], skill: Measure, scores: ClassScores, first: ClassScores
    ) -> list[Measure]:
        meaning = "How many of each class it finds, on average. Choose a class for its own recall and AUC"
        return [*accuracy, Measure("Average recall", share_text(scores.average_recall), meaning), skill]

    def errors_title(self, scores: ClassScores, rows: str) -> str:
        mistakes = scores.confusion - np.diag(scores.confusion.diagonal())
        if not mistakes.any():
            return f"It makes no mistake on {rows}"
        actual, predicted = (quoted_class(self.target, at) for at in divmod(int(mistakes.argmax()), len(mistakes)))
        return f"Its commonest mistake is to take {actual} for {predicted}"

    def groups_that_matter(self, analysis: Analysis, figures: GroupFigures) -> tuple[str, list[KeyGroups], str]:
        segments, size = figures.segments, figures.segments.gains.size
        lists = groups_of_policy(segments)
        if not lists and segments.agreement is not None:  # Bands have none: they rank the rows by just one class.
            largest = greatest(size, (size > 0) & figures.is_reliable) or greatest(size, size > 0)
            lists = [("The largest groups", largest)]
        return self.what_matters(analysis), lists, ""

    def range_of_groups(self, figures: GroupFigures) -> str:
        shares = figures.segments.gains.share
        return f"The largest of {count(len(shares), 'group')} holds {percent(shares.max())} of the rows"

    def line_heading(self) -> str:
        return "Commonest"

    def line_figure(self, observed: Sequence[float], overall: Sequence[float]) -> str:
        label = int(np.argmax(observed))
        return f"{percent(observed[label])} {shortened(self.target.class_names[label], LONGEST_CLASS)}"


@dataclass(frozen=True, eq=False)
class _Contrast:
    """The rows that the model expects to give a high rating more often than the average row, and the others."""

    names: tuple[str, str]
    answers: Floats  # For each of the two, the share that gave each class.


class RatingWording(NoOutcomeWording):
    """For classes on a scale. A reader wants to know who gives a high rating, and not how often its step is hit."""

    @property
    def _high_steps(self) -> list[int]:
        """Those above the middle of the scale."""
        steps = scale_of(self.target)
        return steps[(len(steps) + 1) // 2 :]

    @property
    def _high_text(self) -> str:
        lowest, *higher = (quoted_class(self.target, label) for label in self._high_steps)
        return f"{lowest} or higher" if higher else lowest

    def _contrast(self, scores: ClassScores) -> _Contrast | None:
        """None unless both sets have enough rows."""
        chances, sample, width = scores.probabilities[:, self._high_steps].sum(axis=1), scores.sample, self.target.width
        side = (chances <= sample.mean(chances)).astype(int)
        if rows_in(sample, side, 2).min() < FEWEST_TO_SHOW:
            return None
        sizes = np.bincount(side * width + scores.truth, sample.sizes, 2 * width).reshape(2, width)
        highest, others = map(percent, sizes.sum(axis=1) / sizes.sum())
        names = f"the {highest} that it ranks highest", f"the other {others}"
        return _Contrast(names, sizes / sizes.sum(axis=1, keepdims=True))

    def _high_rates(self, contrast: _Contrast) -> list[str]:
        return list(map(percent, contrast.answers[:, self._high_steps].sum(axis=1)))

    def verdict_without_policy(self, scores: ClassScores, rows: str) -> Verdict:
        if (contrast := self._contrast(scores)) is None:
            return super().verdict_without_policy(scores, rows)
        (highest, others), (rate, other_rate) = contrast.names, self._high_rates(contrast)
        overall, high = percent(scores.sample.mean(np.isin(scores.truth, self._high_steps))), self._high_text
        right = percent(scores.accuracy.value)
        return Verdict(
            line=f"On {rows}, {rate} are {high} in {highest}, against {other_rate} in {others}.",
            context=f"Of all these rows, {overall} are {high}. It predicts the exact step for {right}.",
            brief=f"{rate} against {other_rate}",
        )

    def key_figures(self, scores: ClassScores, note: str) -> tuple[list[KeyFigure], Chart]:
        if (contrast := self._contrast(scores)) is None:
            return super().key_figures(scores, note)
        rates = zip(self._high_rates(contrast), contrast.names, strict=True)
        figures = [KeyFigure(rate, f"are {self._high_text} in {name}") for rate, name in rates]
        steps = scale_of(self.target)[::-1]
        lines = np.arange(len(steps), dtype=float)
        series = [
            Series(Mark.BARS, shares, lines, colour, f"In {name}", list(map(percent, shares)))
            for shares, colour, name in zip(contrast.answers[:, steps], (ABOVE, BELOW), contrast.names, strict=True)
        ]
        names = [self.target.class_names[label] for label in steps]
        return figures, Chart("Share of rows at each step", note, Axis(spell=percent), Axis(names=names), series)

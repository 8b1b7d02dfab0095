"""All that is said differently for different kinds of target, and what is said unless a kind overrides it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Array, Floats, Integers
from treegui.base.words import count, listing, percent
from treegui.learn.importance import column_importance
from treegui.metrics.change import Metric
from treegui.metrics.sample import Sample
from treegui.metrics.scores import Estimate
from treegui.model.targets import Target
from treegui.model.words.card_words import CardWords
from treegui.model.words.group_words import counts_text, figure_meaning, tested_counts_text
from treegui.present.blocks import BELOW, Axis, Chart, Column, Findings, Holds, KeyFigure, Table, bars
from treegui.present.spelling import joined, lift_text, rows_and_share, title_names
from treegui.present.targets import key_groups, one_group
from treegui.present.targets.key_groups import GroupFigures, Phrases
from treegui.results import curves
from treegui.results.faults import has_signal
from treegui.results.segments import Segments
from treegui.table.units import show_total

ScoresOfKind = TypeVar("ScoresOfKind", bound=Any)

NOT_CAUSES = "These are patterns in the rows, not causes."
WEIGHTED = "Rates and shares are weighted, and numbers of rows are not."
MOST_BARS = 6  # More would push what is under a chart of predictions out of sight.
_WORTH_NAMING = 0.25  # Of the first column's importance. A second column with less would seem its equal.
_LONGEST_TITLE = 100  # Characters. A longer one would fill the opening slide.
_LARGE_MISS = 0.25  # Of the range of the predictions. A wider gap is reported as a miss.


@dataclass(frozen=True)
class Verdict:
    """How useful a model is, in the measure that suits the question."""

    line: str
    context: str  # What the score should be measured against.
    brief: str  # The score alone, in a few words.


@dataclass(frozen=True)
class Measure:
    name: str
    text: str
    meaning: str


@dataclass(frozen=True)
class Conclusions:
    """What a model has found, for someone who will never see the tree."""

    title: str
    lists: Sequence[Findings] = ()
    note: str = ""  # On what limits them.
    lead: str = NOT_CAUSES  # It stands under the title.


@dataclass(frozen=True)
class Wording(ABC, Generic[ScoresOfKind]):
    """A *rate* is the share of a class or the mean of a number, and *cases* are the rows of that class or the total."""

    target: Target

    phrases: ClassVar[Phrases] = Phrases()
    rate_holds: ClassVar[Holds] = Holds.NUMBERS
    decision_holds: ClassVar[Holds] = Holds.NUMBERS
    # The title of the page on which the user acts on the groups, and a line under it.
    decide_step: ClassVar[tuple[str, str]] = (
        "Rank the groups",
        "From the highest to the lowest, with their running totals",
    )

    @abstractmethod
    def rate_text(self, rate: Estimate) -> str:
        """For a table, with the interval if there is one."""

    def gap_text(self, gap: float) -> str:
        """How far apart two rates are."""
        return self.target.error_text(gap, 2)

    # Scores

    @abstractmethod
    def verdict(self, scores: ScoresOfKind, rows: str) -> Verdict:
        """`rows` is such as "368 test rows"."""

    @abstractmethod
    def measures(self, scores: ScoresOfKind, first: ScoresOfKind) -> list[Measure]:
        """The main scores, with 95% intervals. Those of the `first` test in a table fix their order and names."""

    @abstractmethod
    def named_scores(self, scores: ScoresOfKind) -> dict[str, float]:
        """Under their public names."""

    def key_figures(self, scores: ScoresOfKind, note: str) -> tuple[list[KeyFigure], Chart | None]:
        """To open the document with: the main figures, and a chart of the model against doing without it."""
        return [], None

    def plain_scores(self) -> dict[Metric, Holds]:
        """Those that need no explaining, and so are given for each value of a column."""
        return {}

    def confusion_table(self, scores: ScoresOfKind, n_rows: int, note: str, most: int | None) -> Table | None:
        """What was predicted against what was so, if a table can show that."""
        return None

    def ranking(self, scores: ScoresOfKind) -> tuple[str, Table] | None:
        """A title and a table for the gains chart, if that deserves a section of its own."""
        return None

    def errors_title(self, scores: ScoresOfKind, rows: str) -> str:
        """How the predictions miss."""
        predicted, actual = curves.calibration(scores)
        if len(predicted) < 2:
            return self.verdict(scores, rows).line.removesuffix(".")
        figure, worst = self.target.words.figure, int(np.abs(actual - predicted).argmax())
        if (gap := float(abs(actual - predicted)[worst])) > _LARGE_MISS * np.ptp(predicted):
            said, found = (self.target.figure_text(figures[worst], 1) for figures in (predicted, actual))
            return f"The largest miss: where the model predicts {said}, the {figure} is {found}"
        return f"Band by band, the actual {figure} is within {self.gap_text(gap)} of the prediction"

    # Predictions

    def predictions_summary(self, values: Floats, decisions: Array) -> tuple[str, str, Chart | None]:
        """Of a scored file: a line, its context, and a chart."""
        text, low, high, n_rows = self.target.text, decisions.min(), decisions.max(), len(decisions)
        counts, edges = np.histogram(decisions, MOST_BARS if low < high else 1)
        names = [f"{text(start, 3)} to {text(end, 3)}" for start, end in pairwise(np.clip(edges, low, high))]
        series = bars(counts, BELOW, [rows_and_share(rows, n_rows) for rows in counts.tolist()])
        return (
            f"The {self.target.words.estimate} of {count(n_rows, 'row')} averages {text(decisions.mean())}",
            f"The lowest prediction is {text(low)}, and the highest is {text(high)}.",
            Chart("Rows with each prediction", "", Axis(), Axis(names=names), series),
        )

    def shift_text(self, old: Array, new: Array, sample: Sample) -> str:
        """How two models' predictions differ on the same rows."""
        return f"Predictions moved by {self.target.error_text(sample.mean(np.abs(new - old)), 3)} on average."

    # Findings

    def what_matters(self, analysis: Analysis) -> str:
        """The sentence that leads, with no full stop."""
        model = analysis.model
        target = listing(title_names(*(target.words.question for target in model.targets)))
        if not model.n_splits:
            return f"{target}, in all rows together"
        if analysis.rows.are_own and not has_signal(analysis):
            return f"No column tells much about {target}"
        (first, share), *others = column_importance(model) or [(model.features[0].column, 0.0)]
        if others and others[0][1] >= _WORTH_NAMING * share:
            title = f"{listing(title_names(first.title, others[0][0].title))} tell most about {target}"
            if len(title) <= _LONGEST_TITLE:
                return title
        return f"{title_names(first.title)[0]} tells most about {target}"

    def conclusions(self, analysis: Analysis) -> Conclusions:
        if (figures := key_groups.group_figures(analysis)) is None:
            return Conclusions(self.what_matters(analysis))
        title, lists, note = self.groups_that_matter(analysis, figures)
        found = key_groups.findings_of(analysis, figures, lists, self.phrases)
        return Conclusions(title, found, joined(note, WEIGHTED if figures.segments.is_weighted else ""))

    def groups_that_matter(
        self, analysis: Analysis, figures: GroupFigures
    ) -> tuple[str, list[key_groups.KeyGroups], str]:
        """A title, the groups, and a note on any that were passed over for being small."""
        segments, words = figures.segments, self.target.words
        places = {"rate": figures.rate_text(segments.overall_rate), "rows": figures.rows}
        title = figures.fill(self.phrases.overall, None, **places)
        if of_policy := key_groups.groups_of_policy(segments):
            return title, of_policy, ""
        high, low = key_groups.high_and_low(figures)
        lists = [(words.high_groups, high), (words.low_groups, low)]
        if not high:
            return title, lists, ""
        places["highest"] = figures.rate_text(segments.rates[high[0]])
        n_small = int((~figures.is_reliable & (segments.rates >= segments.rates[high[-1]])).sum())
        note = f"{n_small:,} more groups look high, but have too few rows to rely on." if n_small else ""
        if n_small == 1:
            note = "One more group looks high, but has too few rows to rely on."
        return figures.fill(self.phrases.overall_and_highest, None, **places), lists, note

    def range_of_groups(self, figures: GroupFigures) -> str:
        """A title for the findings in the document, or nothing if the groups give none."""
        rates = figures.segments.rates[figures.is_reliable]
        if len(rates) < 2:
            return ""
        low, high, overall = map(figures.rate_text, (rates.min(), rates.max(), figures.segments.overall_rate))
        return f"The {self.target.words.figure} is {overall} overall, but runs from {low} to {high} between groups"

    def groups_chart(self, analysis: Analysis) -> Chart | None:
        figures = key_groups.group_figures(analysis)
        return None if figures is None else key_groups.chart_of(analysis, figures, self.phrases)

    def story(self, analysis: Analysis) -> list[str]:
        """The sentences that must follow the tree wherever it is given as text."""
        return []

    def method_note(self) -> str:
        """What the record says of the target, beyond its name."""
        return ""

    def lacks_signal(self, analysis: Analysis) -> bool:
        """Whether to warn that nothing was found."""
        return not (analysis.options.max_depth == 0 or analysis.options.max_leaves == 1 or has_signal(analysis))

    def cautions(self, analysis: Analysis) -> list[tuple[str, str | None]]:
        """Those that need no rows. Each comes with any column that it is about."""
        return []

    # The table of groups

    def groups_note(self, analysis: Analysis) -> str:
        return ""

    def totals_headings(self) -> tuple[str, str]:
        """Of each group's cases, and of their running share."""
        return "Total", "Running % of total"

    def rates_column(self, key: str, heading: str, rates: Floats, intervals: Sequence[Estimate] = ()) -> Column:
        if not intervals:
            return Column.of(key, heading, rates, self.target.figure_text, self.rate_holds, unit=self.target.unit)
        return Column.estimates(key, heading, intervals, self.rate_text, self.rate_holds, unit=self.target.unit)

    def figure_columns(self, analysis: Analysis, segments: Segments, beside: list[Column]) -> list[Column]:
        """For rows whose outcome is known. The columns to stand `beside` the rate are those of other rows."""
        gains, (cases, found) = segments.gains, self.totals_headings()
        share, running_share = share_columns(segments)
        return [
            share,
            Column.numbers("cases", cases, gains.cases, partial(show_total, unit=self.target.unit)),
            self.rates_column("rate", self.target.words.figure_heading, gains.rate, gains.intervals),
            *beside,
            Column.numbers("lift", "Lift", gains.lift, lift_text, help="How many times the figure for all rows."),
            running_share,
            Column.shares("cumulative_found", found, gains.cumulative_found, help=running_share.help),
        ]

    def named_figures(self, analysis: Analysis, segments: Segments) -> dict[str, Any]:
        """The figures of `figure_columns`, under their public names."""
        public, named = {"cases": self.target.total_key, "rate": self.target.figure_key}, dict[str, Any]()
        for column in self.figure_columns(analysis, segments, []):
            named |= column.named(public.get(column.key, column.key))
        return named if segments.gains.payoff is None else named | {"payoff": segments.gains.payoff}

    def selection_figures(self, segments: Segments, places: Integers) -> str:
        """What the segments at these places come to together."""
        target, gains = self.target, segments.gains.pooled(places)
        cases, found = show_total(gains.cases[0], target.unit), percent(gains.cumulative_found[0], 1)
        rate = f"{target.words.short_figure_heading.lower()} {target.figure_text(gains.rate[0])}"
        return f"{self.cases_text(cases)} ({found} of all) · {rate} · lift {lift_text(gains.lift[0])}"

    def cases_text(self, cases: str) -> str:
        return f"total {cases}"

    # One group

    def card_changes(self, analysis: Analysis) -> Callable[[int, CardWords], CardWords]:
        return lambda node, words: words

    def group_meaning(self, analysis: Analysis, node: int) -> tuple[str, list[str]]:
        """What follows a group's large figure, and the sentences on its rows."""
        model, counts = analysis.model, [counts_text(analysis.model, node)]
        if analysis.rows.tested:
            tally = analysis.held_tally
            counts.append(tested_counts_text(model, node, int(tally.rows[node]), tally.mean[node]))
        return figure_meaning(model, node), counts

    def figures_of_group(self, analysis: Analysis, node: int, is_held_out: bool) -> dict[str, str]:
        """Of its training rows, or of those that stand beside them, each under its name."""
        return one_group.figures(analysis, node, is_held_out, self.spread)

    def spread(self, values: Floats, sample: Sample) -> dict[str, str]:
        """Any further figures of a group's rows."""
        return {}

    def histogram(self, analysis: Analysis, node: int) -> one_group.Histogram | None:
        return None

    # A scorecard

    def line_heading(self) -> str:
        """Over the figures of its lines."""
        return self.target.words.short_figure_heading

    def line_figure(self, observed: Sequence[float], overall: Sequence[float]) -> str:
        """Given what a line's rows show for each of the scorecard's totals, and what all rows show."""
        return self.target.figure_text(self.one_figure(observed), self.one_figure(overall))

    def one_figure(self, observed: Sequence[float]) -> float:
        """That of the outcome, where each class has one."""
        return observed[self.target.outcome if len(observed) > 1 else 0] if observed else math.nan


def share_columns(segments: Segments) -> list[Column]:
    """Each group's share of the rows, and their running total."""
    counts, running = segments.counts, "Of this group and all those above it."
    return [
        Column.shares("share", "% of rows", counts.share),
        Column.shares("cumulative_share", "Running % of rows", counts.cumulative_share, help=running),
    ]


def with_bounds(**estimates: Estimate) -> dict[str, float]:
    named: dict[str, float] = {}
    for name, estimate in estimates.items():
        named |= {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
    return named

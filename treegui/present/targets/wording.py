"""What the wording of every kind of target provides, and how figures are spelt."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Array, Floats
from treegui.base.words import amount, count, percent
from treegui.learn.problem import Problem
from treegui.metrics.scores import Estimate
from treegui.model.targets import Target
from treegui.model.words.card_words import CardWords
from treegui.present.blocks import Axis, Chart, Column, Holds, KeyFigure, Table, bars_against_first

ScoresOfKind = TypeVar("ScoresOfKind")
THIS_MODEL = "This model"
MOST_BARS = 6  # More would push what is under a chart of predictions out of sight.


@dataclass(frozen=True, kw_only=True)
class Phrases:
    """In each, {target} is the target's title, and {name} is the class that is spoken of."""

    cases_heading: str
    found_heading: str
    other_rate_heading: str  # With {rows}.
    rate_before_heading: str
    rate_now_heading: str
    groups_chart: str
    overall: str  # With {rate} and {rows}.
    overall_and_highest: str  # With {highest} as well.
    finding: str  # With {rate} and {conditions}.
    size: str  # Beside a group's figure. With the {number} of its rows, or those {rows} in words.
    group_size: str  # With {group}, {rows}, {share} and {found}.
    selection: str  # With {cases}, {found}, {rate} and {lift}.
    drifted_node: str  # With {before}, {now}, {rows} and {rule}.
    rates_moved: str  # With {groups}.
    decide_step: tuple[str, str]  # A title, and a line under it.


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
class Wording(ABC, Generic[ScoresOfKind]):
    """A *rate* is the share of a class or the mean of a number, and *cases* are the rows of that class or the total."""

    target: Target

    phrases: ClassVar[Phrases]
    rate_holds: ClassVar[Holds]
    decision_holds: ClassVar[Holds]
    edge_digits: ClassVar[int | None] = None  # The most that the end of a band of predictions is shown with.

    def fill(self, phrase: str, label: int | None = None, **places: str) -> str:
        """One of `phrases`, about the outcome of interest or another class."""
        return phrase.format(target=self.target.title, name=self.name(label), **places)

    @abstractmethod
    def name(self, label: int | None = None) -> str: ...

    def action(self, label: int) -> str:
        """What is done with the rows of a class, in quotation marks."""
        return f"“{self.target.action_text(label)}”"

    def choosing(self, label: int) -> str:
        """To begin a sentence with: “Approve”, or else Predicting “good”."""
        return f"Predicting {self.name(label)}" if self.action(label) == self.name(label) else self.action(label)

    @abstractmethod
    def rate_text(self, rate: Estimate) -> str:
        """For a table, with the interval if there is one."""

    @abstractmethod
    def verdict(self, scores: ScoresOfKind, rows: str) -> Verdict:
        """`rows` is such as "368 test rows"."""

    @abstractmethod
    def key_figures(self, scores: ScoresOfKind, note: str) -> tuple[list[KeyFigure], Chart]:
        """To open the document with: the main figures, and a chart of the model against doing without it."""

    @abstractmethod
    def gap_text(self, gap: float) -> str:
        """How far apart two rates are."""

    @abstractmethod
    def measures(self, scores: ScoresOfKind, first: ScoresOfKind) -> list[Measure]:
        """The main scores, with 95% intervals. Those of the `first` test in a table fix their order and names."""

    @abstractmethod
    def named_scores(self, scores: ScoresOfKind) -> dict[str, float]:
        """Under their public names."""

    def confusion_table(self, scores: ScoresOfKind, n_rows: int, note: str, most: int | None) -> Table | None:
        """What was predicted against what was so, if a table can show that."""
        return None

    @abstractmethod
    def predictions_summary(self, values: Floats, decisions: Array) -> tuple[str, str, Chart | None]:
        """Of a scored file: a line, its context, and a chart."""

    def spread(self, analysis: Analysis, node: int, problem: Problem) -> dict[str, str]:
        """Any further figures of those of the problem's rows that reach a node."""
        return {}

    def story(self, analysis: Analysis) -> list[str]:
        """The sentences that must follow the tree wherever it is given as text."""
        return []

    def cautions(self, analysis: Analysis) -> list[tuple[str, str | None]]:
        """Those that need no rows. Each comes with any column that it is about."""
        return []

    def card_changes(self, analysis: Analysis) -> Callable[[int, CardWords], CardWords]:
        return lambda node, words: words


def share_text(value: float) -> str:
    return percent(value, 1)


def decimal_text(value: float) -> str:
    return "–" if math.isnan(value) else f"{value:z.3f}"


def lift_text(lift: float) -> str:
    return "–" if math.isnan(lift) else f"{lift:.2f}×"


def rows_and_share(rows: int, n_rows: int) -> str:
    return f"{count(rows, 'row')} · {percent(rows / n_rows)}"


def earnings(payoff: float) -> str:
    """As a label. A sentence is written whole, once for a gain and once for a loss."""
    return f"loses {amount(-payoff)}" if payoff < 0 else f"earns {amount(payoff)}"


def with_interval(estimate: Estimate, spell: Callable[[float], str] = share_text) -> str:
    if math.isnan(estimate.low):
        return spell(estimate.value)
    return f"{spell(estimate.value)} ({spell(estimate.low)} to {spell(estimate.high)})"


def estimates_column(
    key: str,
    heading: str,
    estimates: Sequence[Estimate],
    spell: Callable[[Estimate], str],
    holds: Holds,
    help: str = "",
) -> Column:
    values, lows, highs = np.array([(estimate.value, estimate.low, estimate.high) for estimate in estimates]).T
    return Column(key, heading, values, lambda row: spell(estimates[row]), holds, help=help, bounds=(lows, highs))


def with_bounds(**estimates: Estimate) -> dict[str, float]:
    named: dict[str, float] = {}
    for name, estimate in estimates.items():
        named |= {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
    return named


def against_chart(title: str, note: str, figures: Mapping[str, float], spell: Callable[[float], str]) -> Chart:
    """The first figure is the model's."""
    bars = bars_against_first(np.array(list(figures.values())), list(map(spell, figures.values())))
    return Chart(title, note, Axis(spell=spell), Axis(names=list(figures)), bars)

"""How probabilities become a class."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from treegui.base.arrays import Floats, Integers, Mask
from treegui.metrics.scores import Payoffs as Payoffs
from treegui.model.features import Feature
from treegui.model.stored.values import Json, fields_of, finite, finites, is_place, optional_finite, require


@dataclass(frozen=True)
class PayoffFormula:
    """A payoff that depends on the row, such as a tenth of the loan."""

    predicted: int
    actual: int
    text: str
    feature: Feature = field(compare=False)


class ActionRange(NamedTuple):
    """A choice, as `actions.py` defines it, for the rows whose chance of the outcome is from `low` up to `high`."""

    low: float
    high: float
    choice: int

    @property
    def above(self) -> float:
        """Every chance that it holds is below this. A range that reaches 1 holds 1 too."""
        return self.high if self.high < 1 else 2.0


@dataclass(frozen=True)
class DecisionRule:
    """The first of these that is given decides. With none, the likeliest class is predicted.

    - `payoffs`: the class that pays best on average, and of several that pay alike, the likeliest.
    - `cutoff`: the outcome of interest whenever it is at least so likely, and otherwise the best of the rest.
    - `class_weights`: the likeliest class once scaled by these.

    A `budget` then limits the class that is acted on: to the rows from `budget_cut` up, or with no cut, to the whole
    groups that `nodes.py` chooses. The `ranges` override all of this. resources/scorer.py.txt and
    resources/web/scorer.js repeat `decide`.

    *Amounts* are the values of the `formulas`: a column for each, and a row for each row of probabilities.
    """

    class_weights: tuple[float, ...] = ()
    cutoff: float | None = None
    payoffs: Payoffs = ()  # In the place of a formula is its average, which stands in for a blank.
    formulas: tuple[PayoffFormula, ...] = ()
    # Whether a model that has no leaves decides by each row's own amounts, and not by their averages.
    by_row: bool = field(default=False, compare=False)
    budget: float | None = None  # The share of the rows that can be acted on.
    budget_cut: float | None = field(default=None, compare=False)  # The least `priority` that the budget reaches.
    acted_on: int | None = None  # If the user said which class that is.
    # For each class: the name of what is done, which may be empty, and then other actions that count as that class.
    actions: tuple[tuple[str, ...], ...] = ()
    ranges: tuple[ActionRange, ...] = ()  # Decisions that were set by hand, in a model that has no leaves.

    @property
    def takes_likeliest(self) -> bool:
        return not (self.class_weights or self.payoffs or self.ranges) and self.cutoff is None and self.budget is None

    @property
    def takes_whole_groups(self) -> bool:
        return self.budget is not None and self.budget_cut is None

    @property
    def other_actions(self) -> list[tuple[str, int]]:
        """Those that only the user gives to a group, each with the class that it counts as."""
        return [(name, label) for label, names in enumerate(self.actions) for name in names[1:]]

    def class_acted_on(self, outcome: int) -> int:
        """The user's choice; else the only class that gains or loses anything, as approving a loan does; else the only
        one whose action has a name; else the outcome.
        """
        paying = [label for label, amounts in enumerate(self.payoffs) if any(amounts)]
        named = [label for label, names in enumerate(self.actions) if names[0]]
        inferred = next((labels[0] for labels in (paying, named) if len(labels) == 1), outcome)
        return inferred if self.acted_on is None else self.acted_on

    def decide(self, probabilities: Floats, outcome: int, amounts: Floats | None = None) -> Integers:
        """A class for each row of probabilities."""
        if self.budget is None or self.budget_cut is None:
            decisions = self._without_budget(probabilities, outcome, amounts)
        else:
            label = self.class_acted_on(outcome)
            is_taken = self.is_worth_taking(probabilities, outcome, amounts)
            is_taken &= self.priority(probabilities, label, amounts) >= self.budget_cut
            decisions = np.where(is_taken, label, self.decide_without(probabilities, label, amounts))
        if not self.ranges:
            return decisions
        classes = [*range(probabilities.shape[1]), *(label for _, label in self.other_actions)]
        return np.array(classes)[self.overruled(decisions, probabilities[:, outcome])]

    def overruled(self, decisions: Integers, chances: Floats) -> Integers:
        """Each row's choice: that of the range which holds its chance of the outcome, or else its decision."""
        for span in self.ranges:
            decisions = np.where((chances >= span.low) & (chances < span.above), span.choice, decisions)
        return decisions

    def _without_budget(self, probabilities: Floats, outcome: int, amounts: Floats | None) -> Integers:
        if self.payoffs:
            return _best_paying(self.expected_payoffs(probabilities, amounts), probabilities)
        scores = probabilities * (self.class_weights or 1.0)
        if self.cutoff is not None and probabilities.shape[1] > 1:
            scores[:, outcome] = np.where(probabilities[:, outcome] >= self.cutoff, np.inf, -np.inf)
        return np.asarray(scores.argmax(axis=1))

    def is_worth_taking(self, probabilities: Floats, outcome: int, amounts: Floats | None = None) -> Mask:
        """Whether a budget may go to each row. It never goes where the payoffs or the cut-off would refuse."""
        if not self.payoffs and self.cutoff is None:
            return np.ones(len(probabilities), bool)
        return np.equal(self._without_budget(probabilities, outcome, amounts), self.class_acted_on(outcome))

    def decide_without(self, probabilities: Floats, barred: int, amounts: Floats | None = None) -> Integers:
        """The best class other than one."""
        scores = probabilities * (self.class_weights or 1.0)
        if self.payoffs:
            scores = self.expected_payoffs(probabilities, amounts)
        scores[:, barred] = -np.inf
        return _best_paying(scores, probabilities)

    def expected_payoffs(self, probabilities: Floats, amounts: Floats | None = None) -> Floats:
        """For each row of probabilities, what predicting each class pays on average."""
        expected = np.zeros(probabilities.shape)
        # Added class by class, as the Python export does, so that both round alike.
        for actual in range(len(self.payoffs)):
            expected += probabilities[:, actual, None] * self._payoffs_if(actual, amounts)
        return expected

    def _payoffs_if(self, actual: int, amounts: Floats | None) -> Floats:
        """What predicting each class pays for a row of this class: for all rows alike, or for each."""
        payoffs = np.array(self.payoffs)[:, actual]
        if amounts is None:
            return payoffs
        payoffs = np.tile(payoffs, (len(amounts), 1))
        for formula, values in zip(self.formulas, amounts.T, strict=False):
            if formula.actual == actual:
                np.copyto(payoffs[:, formula.predicted], values, where=~np.isnan(values))
        return payoffs

    def merit(self, probabilities: Floats, label: int, amounts: Floats | None = None) -> Floats:
        """A class's chance or, with payoffs, how much more it pays than the best of the other classes."""
        if not self.payoffs or len(self.payoffs) == 1:
            return probabilities[:, label]
        expected = self.expected_payoffs(probabilities, amounts)
        return expected[:, label] - np.delete(expected, label, axis=1).max(axis=1)

    def priority(self, probabilities: Floats, label: int, amounts: Floats | None = None) -> Floats:
        """What a budget cuts on: a class's chance or, where each row has its own amounts, its `merit`."""
        return probabilities[:, label] if amounts is None else self.merit(probabilities, label, amounts)

    def to_document(self, outcome: int) -> Json:
        """Without the formulas, which are stored with the model's other features."""
        document, acted_on = fields_of(self), self.class_acted_on(outcome)
        del document["formulas"]
        if self.budget is not None:  # A stored budget that names no class limits the outcome.
            document["acted_on"] = None if acted_on == outcome else acted_on
        return document

    @classmethod
    def from_document(cls, document: Json, n_classes: int, outcome: int) -> "DecisionRule":
        rule = cls(
            class_weights=finites(document.get("class_weights", ())),
            cutoff=optional_finite(document, "cutoff"),
            payoffs=tuple(map(finites, document.get("payoffs", ()))),
            by_row=bool(document.get("by_row")),
            budget=optional_finite(document, "budget"),
            budget_cut=optional_finite(document, "budget_cut"),
            actions=tuple(tuple(map(str, names)) for names in document.get("actions", ())),
            ranges=tuple(ActionRange(finite(low), finite(high), at) for low, high, at in document.get("ranges", ())),
        )
        require(len(rule.class_weights) in (0, n_classes), "its class weights do not match its classes")
        require(list(map(len, rule.payoffs)) in ([], [n_classes] * n_classes), "its payoffs do not match its classes")
        require(rule.budget is None or (n_classes and 0 <= rule.budget <= 1), "its budget is not a share of rows")
        require(len(rule.actions) in (0, n_classes) and all(rule.actions), "its actions do not match its classes")
        n_choices = n_classes + len(rule.other_actions)
        require(all(is_place(span.choice, n_choices) for span in rule.ranges), "a decision is no class")
        acted_on = document.get("acted_on", None if rule.budget is None else outcome)
        require(acted_on is None or is_place(acted_on, n_classes), "it acts on no class")
        return rule if acted_on == rule.class_acted_on(outcome) else replace(rule, acted_on=acted_on)


def _best_paying(amounts: Floats, probabilities: Floats) -> Integers:
    is_best = amounts == amounts.max(axis=1, keepdims=True)
    return np.asarray(np.where(is_best, probabilities, -1.0).argmax(axis=1))

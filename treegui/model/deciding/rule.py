"""How probabilities become a class."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.metrics.scores import Payoffs as Payoffs
from treegui.model.stored.values import finite, require


@dataclass(frozen=True)
class DecisionRule:
    """The first of these that is given decides. With none, the likeliest class is predicted.

    - `payoffs`: the class that pays best on average, and of several that pay alike, the likeliest.
    - `cutoff`: the outcome of interest whenever it is at least so likely, and otherwise the best of the rest.
    - `class_weights`: the likeliest class once scaled by these.

    A `budget` needs to see all the leaves at once, so it is applied in `nodes.py`.
    resources/scorer.py.txt repeats `decide` for ensembles.
    """

    class_weights: tuple[float, ...] = ()
    cutoff: float | None = None
    payoffs: Payoffs = ()
    budget: float | None = None  # The share of the rows that can be given the outcome.

    @property
    def takes_likeliest(self) -> bool:
        return self == DecisionRule()

    def decide(self, probabilities: Floats, outcome: int) -> Integers:
        """A class for each row of probabilities."""
        if self.payoffs:
            return _best_paying(self.expected_payoffs(probabilities), probabilities)
        scores = probabilities * (self.class_weights or 1.0)
        if self.cutoff is not None and probabilities.shape[1] > 1:
            scores[:, outcome] = np.where(probabilities[:, outcome] >= self.cutoff, np.inf, -np.inf)
        return np.asarray(scores.argmax(axis=1))

    def decide_without(self, probabilities: Floats, barred: int) -> Integers:
        """The best class other than one."""
        scores = self.expected_payoffs(probabilities) if self.payoffs else probabilities * (self.class_weights or 1.0)
        scores[:, barred] = -np.inf
        return _best_paying(scores, probabilities)

    def expected_payoffs(self, probabilities: Floats) -> Floats:
        """For each row of probabilities, what predicting each class pays on average."""
        expected = np.zeros(probabilities.shape)
        # Added class by class, as the Python export does, so that both round alike.
        for actual, amounts in enumerate(np.transpose(self.payoffs)):
            expected += probabilities[:, actual, None] * amounts
        return expected

    def merit(self, probabilities: Floats, label: int) -> Floats:
        """A class's chance or, with payoffs, how much more it pays than the best of the other classes."""
        if not self.payoffs or len(self.payoffs) == 1:
            return probabilities[:, label]
        expected = self.expected_payoffs(probabilities)
        return expected[:, label] - np.delete(expected, label, axis=1).max(axis=1)

    def class_acted_on(self, outcome: int) -> int:
        """The only prediction that gains or loses anything, as approving a loan does. Failing that, the outcome."""
        paying = [label for label, amounts in enumerate(self.payoffs) if any(amounts)]
        return paying[0] if len(paying) == 1 else outcome

    def explanation(self, outcome_name: str) -> str:
        """Why it may predict a class that is not the likeliest. Empty if it never does."""
        if self.budget is not None:
            leaves = "best leaves that pay and" if self.payoffs else "best leaves that"
            return f"Predicts {outcome_name} for the {leaves} fit in {100 * self.budget:g}% of rows."
        if self.payoffs:
            return "Predicts whatever pays best."
        if self.cutoff is not None:
            return f"Predicts {outcome_name} from a chance of {100 * self.cutoff:g}%."
        if self.class_weights:
            return "Predicts as if the classes were equally common."
        return ""

    def to_document(self) -> dict[str, Any]:
        return {
            "class_weights": list(self.class_weights),
            "cutoff": self.cutoff,
            "payoffs": [list(amounts) for amounts in self.payoffs],
            "budget": self.budget,
        }

    @classmethod
    def from_document(cls, document: dict[str, Any], n_classes: int) -> "DecisionRule":
        weights = tuple(map(finite, document.get("class_weights", ())))
        require(len(weights) in (0, n_classes), "its class weights do not match its classes")
        payoffs = tuple(tuple(map(finite, amounts)) for amounts in document.get("payoffs", ()))
        is_square = len(payoffs) == n_classes and all(len(amounts) == n_classes for amounts in payoffs)
        require(not payoffs or is_square, "its payoffs do not match its classes")
        budget = finite(document["budget"]) if "budget" in document else None
        require(budget is None or (n_classes and 0 <= budget <= 1), "its budget is not a share of rows")
        cutoff = finite(document["cutoff"]) if "cutoff" in document else None
        return cls(class_weights=weights, cutoff=cutoff, payoffs=payoffs, budget=budget)


def _best_paying(amounts: Floats, probabilities: Floats) -> Integers:
    is_best = amounts == amounts.max(axis=1, keepdims=True)
    return np.asarray(np.where(is_best, probabilities, -1.0).argmax(axis=1))

"""What is said of a node, in the same words on a card, in a list of rules and in text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Array, Integers, Mask
from treegui.base.words import count, listing, percent
from treegui.model.predictor import Predictor
from treegui.model.targets import Target
from treegui.model.targets.classes import class_name
from treegui.model.words.conditions import branch_condition

_CLEARLY = 0.2  # Of the target's standard deviation: 10 points of a rate near 50%, and 2 points of one near 1%.


@dataclass(frozen=True)
class NodeWords:
    """`observed` is what the node's real rows show. `predicted` is empty unless the model's own figure differs."""

    column: str
    test: str
    prediction: str
    observed: str
    predicted: str
    size: str

    @property
    def condition(self) -> str:
        return f"{self.column} {self.test}".strip()

    @property
    def figures(self) -> str:
        return ", ".join(part for part in (self.observed, self.predicted, self.size) if part)


def node_words(model: Predictor, node: int, most: int | None = None) -> NodeWords:
    """Lists of categories are cut to about `most`."""
    tree, target = model.tree, model.target
    column, test = "", "All rows"
    if node:
        feature, condition = branch_condition(tree, node, model.features)
        column, test = feature.subject, condition.test(feature, most)
    observed, predicted = _rates(model, node) if target.classes else _means(model, node)
    rows, prediction = int(tree["rows"][node]), prediction_text(model, model.node_decisions, node)
    return NodeWords(
        column=column,
        test=test,
        prediction=with_action(prediction, model.node_actions[node]) if target.has_actions else prediction,
        observed=observed if rows else "",
        predicted=predicted,
        size=f"{count(rows, 'row')} · {percent(tree['weight'][node] / (tree['weight'][0] or 1))}",
    )


def _rates(model: Predictor, node: int) -> tuple[str, str]:
    """The observed rate of the class that matters at a node, and the predicted one if it clearly differs."""
    tree, target = model.tree, model.target
    shown = target.outcome if target.has_one_figure else int(model.node_decisions[0][node])
    observed, predicted = (
        target.figure_text(rates[node, shown], tree.mean[0, shown]) for rates in (tree.mean, tree.value)
    )
    expectation = f"expect {predicted}" if expects_otherwise(model, node, shown) else ""
    return f"{observed} {class_name(target, shown)}", expectation


def expects_otherwise(model: Predictor, node: int, output: int) -> bool:
    """Whether what a node predicts is clearly not what its rows show, or leads to another class."""
    tree, target = model.tree, model.target
    if is_overruled_by_expectation(model, np.array([node]))[0]:
        return True
    if target.classes:
        variance = tree.mean[0, output] * (1 - tree.mean[0, output])
    else:
        variance = tree.variance[0, 0] if tree.variance.size else 0.0
    return bool((tree.mean[node, output] - tree.value[node, output]) ** 2 > _CLEARLY**2 * variance)


def is_overruled_by_expectation(model: Predictor, nodes: Integers) -> Mask:
    """Whether a node's own rows would lead to another class than what the model expects of it does.

    It is false where a budget or the user gives the node the class that its rows would lead to.
    """
    tree, target = model.tree, model.target
    if not target.classes:
        return np.zeros(len(nodes), bool)
    amounts = tree.amounts_at(nodes)
    by_rows, by_expectation = (
        target.decide(figures[nodes, model.outputs[0]], amounts) for figures in (tree.mean, tree.value)
    )
    return np.asarray((by_rows != by_expectation) & (by_rows != model.node_decisions[0][nodes]))


def _means(model: Predictor, node: int) -> tuple[str, str]:
    """The prediction is the headline, so the observed mean is added only if it reads differently."""
    target, tree = model.target, model.tree
    observed = target.text(tree.mean[node, 0])
    observed = "" if observed == target.text(model.node_decisions[0][node]) else f"observed {observed}"
    return ", ".join(filter(None, [target.node_text(tree, node, observed), *target.node_notes(tree, node)])), ""


def prediction_text(model: Predictor, decisions: Sequence[Array], place: int) -> str:
    """One node's or row's decisions, for all the targets."""
    return " · ".join(
        target.decision_text(decided[place]) for target, decided in zip(model.targets, decisions, strict=True)
    )


def with_action(predicted: str, action: str) -> str:
    """Such as: Approve (good)."""
    return predicted if action == predicted else f"{action} ({predicted})"


def title(model: Predictor) -> str:
    return listing([target.words.question for target in model.targets])


def decision_note(target: Target) -> str:
    """Why a node may predict a class that is not its likeliest. Empty if it never does."""
    rule = target.decision
    if rule.budget is not None:
        rows = "best rows that pay" if rule.payoffs else "best rows"
        return f"Predicts {class_name(target, target.acted_on)} for the {rows}, up to {100 * rule.budget:g}% of all."
    if rule.payoffs:
        return "Predicts whatever pays best."
    if rule.cutoff is not None and target.classes:
        return f"Predicts {class_name(target, target.outcome)} from a chance of {100 * rule.cutoff:g}%."
    return "Predicts as if the classes were equally common." if rule.class_weights else ""

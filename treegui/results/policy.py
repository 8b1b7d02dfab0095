"""How a model decides, in plain words."""

import numpy as np

from treegui.base.words import amount, count, listing, percent
from treegui.model.decisions import UNSET, decisions_in_force, leaf_allocation
from treegui.model.predictor import Predictor
from treegui.model.targets import Target
from treegui.model.words.wording import class_name

_MOST_LEAVES_NAMED = 6


def decision_account(model: Predictor) -> str:
    """Empty for a model with no payoffs, budget or decisions set by hand."""
    return " ".join(filter(None, [payoffs_account(model.target), budget_account(model), hand_account(model)]))


def break_even(target: Target) -> tuple[int, float] | None:
    """For two classes: the class acted on, and the chance of it above which that pays. None if there is none."""
    rule = target.decision
    if target.width != 2 or not rule.payoffs:
        return None
    label = rule.class_acted_on(target.outcome)
    gains = np.subtract(rule.payoffs[label], rule.payoffs[1 - label])
    if_right, if_wrong = gains[label], -gains[1 - label]
    return (label, float(if_wrong / (if_right + if_wrong))) if if_right > 0 and if_wrong > 0 else None


def cutoff_in_force(target: Target) -> float | None:
    """The chance of the outcome at which the prediction turns to it. None where no single chance decides."""
    rule = target.decision
    if rule.budget is not None or target.width < 2:
        return None
    if rule.payoffs:
        if (found := break_even(target)) is None:
            return None
        label, chance = found
        return chance if label == target.outcome else 1 - chance
    if rule.cutoff is not None or target.width > 2:
        return rule.cutoff
    weights = rule.class_weights or (1.0, 1.0)
    return weights[1 - target.outcome] / sum(weights)


def payoffs_account(target: Target) -> str:
    if not target.decision.payoffs:
        return ""
    if found := break_even(target):
        label, chance = found
        name, other = class_name(target, label), class_name(target, 1 - label)
        if label == target.outcome:
            return f"Predicting {name} pays where the chance of {name} is above {percent(chance, 1)}."
        return f"Predicting {name} pays where the chance of {other} is below {percent(1 - chance, 1)}."
    payoffs = np.array(target.decision.payoffs)
    for label in np.flatnonzero((payoffs == payoffs.max(axis=0)).all(axis=1)).tolist():
        return f"Whatever a row turns out to be, nothing pays more than predicting {class_name(target, label)}."
    return "Each prediction is the one that pays best."


def budget_account(model: Predictor) -> str:
    """What the budget buys on the training rows, and what the next leaf would add."""
    target, tree, rule = model.target, model.banded.tree, model.target.decision
    leaf, leaves = ("band", "bands") if model.is_scorecard else ("leaf", "leaves")
    if rule.budget is None:
        return ""
    spent, outcome = leaf_allocation(tree, target), class_name(target, target.outcome)
    weights = tree["weight"][tree.leaves]
    cases = weights * tree.mean[tree.leaves, target.outcome]
    shares, found = weights / (weights.sum() or 1), cases / (cases.sum() or 1)
    is_taken, budget = spent.decisions == target.outcome, f"{100 * rule.budget:g}%"
    if is_taken.any():
        sentences = [
            f"The budget of {budget} takes {count(int(is_taken.sum()), leaf, leaves)}: "
            f"{percent(spent.share, 1)} of training rows, with {percent(found[is_taken].sum())} of {outcome}."
        ]
    else:
        sentences = [f"The budget of {budget} takes no {leaf}."]
    if round(spent.share - rule.budget, 9) > 0:
        sentences.append("The decisions set by hand take more than the budget.")
    if spent.next is None:
        return " ".join([*sentences, f"No other {leaf} is worth taking."])
    added = f"{percent(shares[spent.next], 1)} of rows and {percent(found[spent.next])} of {outcome}"
    if rule.payoffs:
        node = tree.leaves[spent.next]
        expected = rule.expected_payoffs(tree.mean[[node], : target.width])[0]
        gain = (expected[target.outcome] - expected[spent.decisions[spent.next]]) * shares[spent.next] * tree["rows"][0]
        added += f", worth {amount(gain)}"
    return " ".join([*sentences, f"The next, {leaf} {spent.next + 1}, would add {added}."])


def hand_account(model: Predictor) -> str:
    numbers = np.flatnonzero(decisions_in_force(model.tree)[model.tree.leaves] != UNSET) + 1
    if len(numbers) == 1:
        return f"The decision of leaf {numbers[0]} was set by hand."
    named = listing([str(number) for number in numbers], most=_MOST_LEAVES_NAMED)
    return f"The decisions of leaves {named} were set by hand." if len(numbers) else ""

"""How a model decides, in plain words."""

import numpy as np

from treegui.base.words import amount, count, listing, percent
from treegui.model.deciding.nodes import UNSET, decisions_in_force, leaf_allocation
from treegui.model.deciding.payoffs import break_even
from treegui.model.predictor import Predictor
from treegui.model.targets import Target
from treegui.model.words.wording import class_name

_MOST_NAMED = 6  # More groups than this are counted.


def decision_account(model: Predictor) -> str:
    """Empty for a model with no payoffs, budget or decisions set by hand."""
    return " ".join(filter(None, [payoffs_account(model.target), _budget_account(model), _hand_account(model)]))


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


def _budget_account(model: Predictor) -> str:
    """What the budget buys on the training rows, and what the next group would add."""
    target, tree, rule = model.target, model.banded.tree, model.target.decision
    if rule.budget is None:
        return ""
    spent, outcome = leaf_allocation(tree, target), class_name(target, target.outcome)
    weights = tree["weight"][tree.leaves]
    cases = weights * tree.mean[tree.leaves, target.outcome]
    shares, found = weights / (weights.sum() or 1), cases / (cases.sum() or 1)
    is_taken, budget = spent.decisions == target.outcome, f"{100 * rule.budget:g}%"
    if is_taken.any():
        sentences = [
            f"The budget of {budget} takes {count(int(is_taken.sum()), 'group')}: "
            f"{percent(spent.share, 1)} of training rows, with {percent(found[is_taken].sum())} of {outcome}."
        ]
    else:
        sentences = [f"The budget of {budget} takes no group."]
    if round(spent.share - rule.budget, 9) > 0:
        sentences.append("The decisions set by hand take more than the budget.")
    if spent.next is None:
        return " ".join([*sentences, "No other group is worth taking."])
    number, share, held = spent.next + 1, percent(shares[spent.next], 1), percent(found[spent.next])
    sentences.append(f"The next, group {number}, would add {share} of rows and {held} of {outcome}.")
    if rule.payoffs:
        expected = rule.expected_payoffs(tree.mean[tree.leaves[[spent.next]], : target.width])[0]
        gain = (expected[target.outcome] - expected[spent.decisions[spent.next]]) * shares[spent.next] * tree["rows"][0]
        sentences.append(f"That is worth {amount(gain)}.")
    return " ".join(sentences)


def _hand_account(model: Predictor) -> str:
    numbers = np.flatnonzero(decisions_in_force(model.tree)[model.tree.leaves] != UNSET) + 1
    if len(numbers) == 1:
        return f"The decision of group {numbers[0]} was set by hand."
    named = listing([str(number) for number in numbers], most=_MOST_NAMED)
    return f"The decisions of groups {named} were set by hand." if len(numbers) else ""

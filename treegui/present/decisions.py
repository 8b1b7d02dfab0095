"""How a model decides, in plain words."""

from collections import defaultdict
from functools import singledispatch

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.words import count, listing, percent
from treegui.learn.deciding.policy import OUT_OF_REACH
from treegui.model.deciding.nodes import UNSET, Allocation, decisions_in_force, leaf_allocation
from treegui.model.deciding.payoffs import break_even, cells_in
from treegui.model.kinds import SingleTree
from treegui.model.predictor import Predictor
from treegui.model.targets import Target
from treegui.model.targets.classes import class_name
from treegui.model.tree import Mark
from treegui.model.words.wording import is_overruled_by_expectation
from treegui.present.spelling import MOST_LISTED, joined, listed_numbers
from treegui.table.units import show_value

_NEARLY_SPENT = 0.95  # Of a budget. What is left then needs no explaining.


def decision_account(model: Predictor) -> str:
    """Empty for a model with no payoffs, budget or decisions set by hand."""
    return joined(payoffs_account(model.target), _amounts_account(model), _budget_account(model), _hand_account(model))


def quoted_class(target: Target, label: int) -> str:
    return f"“{target.class_names[label]}”"


def quoted_action(target: Target, label: int) -> str:
    """What is done with the rows of a class."""
    return f"“{target.action_names[label]}”"


def choosing(target: Target, label: int) -> str:
    """The subject of a sentence: “Approve”, or else Predicting “good”."""
    action = quoted_action(target, label)
    return f"Predicting {action}" if action == quoted_class(target, label) else action


def payoff_sentences(target: Target) -> list[str]:
    """The amounts as the user gave them, with a sentence for each action that has any."""
    by_action = defaultdict(list)
    for (label, actual), worth in sorted(cells_in(target.decision).items(), key=lambda cell: cell[0]):
        text = worth if isinstance(worth, str) else show_value(worth, target.currency, digits=4)
        by_action[label].append(f"{text} if {class_name(target, actual)}")
    return [
        f"{choosing(target, label)} brings {listing(parts, most=MOST_LISTED)}." for label, parts in by_action.items()
    ]


def payoffs_account(target: Target) -> str:
    if not target.decision.payoffs:
        return ""
    if found := break_even(target):
        label, chance = found
        choice, name, other = choosing(target, label), class_name(target, label), class_name(target, 1 - label)
        sentence = f"{choice} pays where the chance of {other} is below {percent(1 - chance, 1)}."
        if label == target.outcome:
            sentence = f"{choice} pays where the chance of {name} is above {percent(chance, 1)}."
        return joined(sentence, "That is at the average amounts." if target.decision.formulas else "")
    payoffs = np.array(target.decision.payoffs)
    for label in np.flatnonzero((payoffs == payoffs.max(axis=0)).all(axis=1) & (not target.decision.formulas)).tolist():
        return f"Whatever a row turns out to be, nothing pays more than predicting {class_name(target, label)}."
    return "Each prediction is the one that pays best."


def _amounts_account(model: Predictor) -> str:
    if model.payoff_features:
        return "Each row is decided by its own amounts."
    return "" if model.tree.amounts is None else "Each group is decided by its own average amounts."


def _budget_account(model: Predictor) -> str:
    """What the budget buys on the training rows, and why any of it is left."""
    target, rule = model.target, model.target.decision
    if rule.budget is None:
        return ""
    budget = f"{100 * rule.budget:g}%"
    if rule.budget_cut is not None:
        return _cut_account(model, budget)
    tree, spent = model.banded.tree, leaf_allocation(model.banded.tree, target)
    weights, outcome = tree["weight"][tree.leaves], class_name(target, target.outcome)
    cases, is_taken = weights * tree.mean[tree.leaves, target.outcome], spent.decisions == target.acted_on
    sentences = [f"The budget of {budget} takes no group."]
    if is_taken.any():
        groups, found = count(int(is_taken.sum()), "group"), percent(cases[is_taken].sum() / (cases.sum() or 1))
        share = percent(spent.share, 1)
        sentences = [f"The budget of {budget} takes {groups}: {share} of training rows, with {found} of {outcome}."]
    if tree.marked(Mark.BUDGET).any():
        parts = np.flatnonzero(tree.sum_down(tree.marked(Mark.BUDGET) & ~tree.is_leaf)[tree.leaves]) + 1
        sentences += [f"Groups {listed_numbers(parts)} come from dividing a group for a budget."] if len(parts) else []
    if round(spent.share - rule.budget, 9) > 0:
        sentences.append("The decisions set by hand take more than the budget.")
    if _is_short(spent, rule.budget):
        sentences.append(_shortfall(model, spent))
    return " ".join(sentences)


def _is_short(spent: Allocation, budget: float) -> bool:
    return spent.share < _NEARLY_SPENT * budget


def _shortfall(model: Predictor, spent: Allocation) -> str:
    target, tree, rule = model.target, model.banded.tree, model.target.decision
    if spent.next is None:
        if rule.payoffs:
            return "The rest is not spent, as any other group would lose money."
        if rule.cutoff is not None:
            return "The rest is not spent, as no other group passes the cut-off."
        return "The rest is not spent, as every other group was decided by hand."
    leaf = tree.leaves[[spent.next]]
    share, cases = tree["weight"][leaf[0]] / tree["weight"][0], tree.mean[:, target.outcome]
    found, outcome = percent(share * cases[leaf[0]] / (cases[0] or 1)), class_name(target, target.outcome)
    sentence = f"The next, group {spent.next + 1}, would add {percent(share, 1)} of rows and {found} of {outcome}."
    if not rule.payoffs:
        return sentence
    amounts = tree.amounts_at(leaf)
    gain = target.merit(tree.mean[leaf, : target.width], amounts)[0] * share * tree["rows"][0]
    return f"{sentence} That is worth {target.money_text(gain)}."


def _cut_account(model: Predictor, budget: str) -> str:
    target, rule = model.target, model.target.decision
    assert rule.budget_cut is not None
    if rule.budget_cut <= 0 and rule.payoffs:
        return f"The budget of {budget} is not all spent, as any further row would lose money."
    if rule.budget_cut <= 0 and rule.cutoff is not None:
        return f"The budget of {budget} is not all spent, as no further row passes the cut-off."
    if rule.budget_cut <= 0:
        return f"The budget of {budget} has room for every row."
    if rule.budget_cut >= OUT_OF_REACH:
        return f"The budget of {budget} has no room for any row that the model would choose."
    if model.payoff_features:
        least = target.money_text(rule.budget_cut)
        return f"The budget of {budget} takes the rows that are expected to gain {least} or more."
    name, chance = class_name(target, target.acted_on), percent(min(rule.budget_cut, 1), 1)
    sentence = f"The budget of {budget} takes the rows whose chance of {name} is {chance} or more."
    if target.is_binary and target.acted_on != target.outcome:
        name, chance = class_name(target, target.outcome), percent(max(1 - rule.budget_cut, 0), 1)
        sentence = f"The budget of {budget} takes the rows whose chance of {name} is below {chance}."
    if model.group_decisions is None:
        return sentence
    bands = model.banded.tree
    share = bands["weight"][bands.is_leaf & (model.group_decisions == target.acted_on)].sum() / bands["weight"][0]
    if share >= _NEARLY_SPENT * (rule.budget or 0):
        return sentence
    return f"{sentence} Those are {percent(share, 1)} of training rows, as the rows with the next total do not all fit."


def whole_groups_note(analysis: Analysis) -> str:
    """For a model without its training rows, whose budget is therefore not all spent."""
    model, budget = analysis.model, analysis.model.target.decision.budget
    if budget is None or not model.target.decision.takes_whole_groups or analysis.rows.training is not None:
        return ""
    spent = leaf_allocation(model.banded.tree, model.target)
    if spent.next is None or not _is_short(spent, budget):
        return ""
    return (
        f"The budget takes whole groups, {percent(spent.share, 1)} of rows, as the model has no rows to divide the "
        "next by. To spend it all, give the budget when you train, or use a project."
    )


def _hand_account(model: Predictor) -> str:
    target = model.target
    if ranges := target.decision.ranges:
        outcome = class_name(target, target.outcome)
        return " ".join(
            f"“{target.action_names[choice]}” was set by hand where the chance of {outcome} is "
            f"from {percent(low, 1)} to {percent(high, 1)}."
            for low, high, choice in ranges
        )
    numbers = np.flatnonzero(decisions_in_force(model.tree)[model.tree.leaves] != UNSET) + 1
    if len(numbers) == 1:
        return f"The decision of group {numbers[0]} was set by hand."
    return f"The decisions of groups {listed_numbers(numbers)} were set by hand." if len(numbers) else ""


@singledispatch
def groups_decided_by_expectation(model: Predictor) -> list[int]:
    """The numbers of those whose training rows alone would give another decision."""
    return []


@groups_decided_by_expectation.register
def _(model: SingleTree) -> list[int]:
    return list((np.flatnonzero(is_overruled_by_expectation(model, model.tree.leaves)) + 1).tolist())


def expectation_note(model: Predictor) -> str:
    numbers = groups_decided_by_expectation(model)
    if len(numbers) == 1:
        return f"Group {numbers[0]} is decided by its expected rate, which allows for luck in its training rows."
    sentence = (
        f"Groups {listed_numbers(numbers)} are decided by their expected rates, which allow for luck in training."
    )
    return sentence if numbers else ""

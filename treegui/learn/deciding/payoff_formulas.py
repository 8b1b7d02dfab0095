"""Payoffs that are formulas, worked out on a table: their value in each row, and their averages."""

from dataclasses import replace

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.base.errors import TreeguiError
from treegui.learn.derived.formulas import formula_column
from treegui.learn.prepare.columns import Columns
from treegui.learn.problem import Problem
from treegui.metrics.sample import FEWEST_TO_SHOW
from treegui.model.deciding.payoffs import LARGEST_PAYOFF, NamedPayoffs, cells_of, has_formulas, payoff_matrix
from treegui.model.deciding.rule import DecisionRule, PayoffFormula
from treegui.model.routing import route
from treegui.model.targets import Target
from treegui.model.tree import Tree


def with_payoff_formulas(whole: Problem, training: Problem, payoffs: NamedPayoffs | None, columns: Columns) -> Problem:
    """The averages are those of the `training` rows.

    Only the model's inputs are known when a decision is made. So a formula on any other column, such as the size of the
    purchase, values each result but decides by its average among the rows that it is paid for.
    """
    target = whole.targets[0]
    if not has_formulas(cells := cells_of(payoffs, target)):
        return replace(whole, payoff_columns=())
    found = [_worked_out(*place, text, target, columns) for place, text in cells.items() if isinstance(text, str)]
    formulas, values = zip(*found, strict=True)
    is_known = are_inputs(formulas, whole)
    matrix = np.array(payoff_matrix(cells, target.width))
    for formula, amounts in found:
        matrix[formula.predicted, formula.actual] = _average(formula, amounts, training, of_all_rows=is_known)
    rule = replace(target.decision, payoffs=tuple(map(tuple, matrix.tolist())), formulas=formulas)
    amounts = np.column_stack([column[training.rows] for column in values])
    rule = replace(rule, by_row=is_known and not _break_even_alike(rule, amounts))
    return replace(whole, targets=(replace(target, decision=rule), *whole.targets[1:]), payoff_columns=values)


def are_inputs(formulas: tuple[PayoffFormula, ...], problem: Problem) -> bool:
    """Whether all the columns that they read are among the problem's features."""
    inputs = {feature.name for feature in problem.features if feature.derivation is None}
    return all(source.name in inputs for formula in formulas for source in formula.feature.sources)


def _worked_out(
    predicted: int, actual: int, text: str, target: Target, columns: Columns
) -> tuple[PayoffFormula, Floats]:
    name = f"Payoff of {target.class_names[predicted]} for {target.class_names[actual]}"
    try:
        column = formula_column(name, text, columns)
    except TreeguiError as error:
        raise TreeguiError(f"The payoff {text} cannot be worked out. {error}") from None
    assert column.formula is not None
    if column.formula.kind != "number" or (np.abs(column.formula_values) > LARGEST_PAYOFF).any():
        raise TreeguiError(f"The payoff {text} must give an amount.")
    return PayoffFormula(predicted, actual, text, column.formula), column.formula_values


def _average(formula: PayoffFormula, amounts: Floats, training: Problem, of_all_rows: bool) -> float:
    values = amounts[training.rows]
    if not (is_counted := ~np.isnan(values)).any():
        raise TreeguiError(f"The payoff {formula.text} is blank in every training row.")
    is_paid = is_counted & (training.strata == formula.actual)
    if not of_all_rows and training.sizes[is_paid].sum() >= FEWEST_TO_SHOW:
        is_counted = is_paid
    return training.sample.part(is_counted).mean(values[is_counted])


def _break_even_alike(rule: DecisionRule, amounts: Floats) -> bool:
    """Whether each row's payoffs are a multiple of the averages, as when all are shares of one loan.

    The averages then give every row the decision that its own amounts would, and a scorecard keeps its pass mark.
    """
    averages = np.array([rule.payoffs[formula.predicted][formula.actual] for formula in rule.formulas])
    if np.count_nonzero(rule.payoffs) > np.count_nonzero(averages) or not averages.all():
        return False
    multiples = np.nan_to_num(amounts / averages, nan=1)
    return bool((multiples >= 0).all() and np.allclose(multiples, multiples[:, :1]))


def node_amounts(tree: Tree, problem: Problem) -> Floats:
    """Each formula's average at each node, among the rows that it is paid for. With too few, it is the parent's."""
    rule, leaves, amounts = problem.targets[0].decision, route(tree, problem.columns, problem.rows).leaves, []
    for formula, column in zip(rule.formulas, problem.payoff_columns, strict=True):
        values = column[problem.rows]
        averages = _node_averages(tree, problem, leaves, np.where(problem.strata == formula.actual, values, np.nan))
        if are_inputs((formula,), problem):  # Then the amounts of the other classes' rows say much the same.
            averages = np.where(np.isnan(averages), _node_averages(tree, problem, leaves, values), averages)
        for node in np.flatnonzero(np.isnan(averages)).tolist():
            averages[node] = averages[tree.parent[node]] if node else rule.payoffs[formula.predicted][formula.actual]
        amounts.append(averages)
    return np.column_stack(amounts)


def _node_averages(tree: Tree, problem: Problem, leaves: Integers, values: Floats) -> Floats:
    """Of the values that are not blank. NaN where a node has few, or a sibling has, which subtraction would show."""
    is_known = ~np.isnan(values)
    weights = problem.sample.weights * is_known
    rows, weight, total = (
        tree.sum_up(np.bincount(leaves, by_row, len(tree)))
        for by_row in (problem.sizes * is_known, weights, weights * np.nan_to_num(values))
    )
    has_few = rows < FEWEST_TO_SHOW
    has_few[1:] |= tree.sum_of_children(has_few & (rows > 0))[tree.parent[1:]] > 0
    return total / np.where(has_few, np.nan, weight)

"""What the rows of the picked group show."""

from dataclasses import dataclass

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.column_totals import sums_by_node
from treegui.analysis.editing.edits import Picked
from treegui.base.arrays import Floats
from treegui.base.words import amount, count
from treegui.learn.figures import mean_worth
from treegui.learn.problem import Problem
from treegui.model.words.card_words import figure_text, has_few_rows
from treegui.model.words.conditions import WHOLE, rule_of, rule_text
from treegui.model.words.group_words import (
    counts_text,
    figure_estimate,
    figure_meaning,
    prediction_sentences,
    shown_output,
    tested_counts_text,
)
from treegui.present.targets import by_target, wording_of
from treegui.present.targets.story import Story

_BINS = 24
_TAIL = 0.005  # So that a few far values do not squeeze all the others into one bar.
_NONE = "–"
_MOST_CATEGORIES, _RECIPE_PARTS = 6, 5  # More would push the panel's buttons out of sight.


@dataclass(frozen=True)
class GroupSummary:
    name: str  # The user's, if it has one.
    figure: str
    meaning: str  # Of the figure.
    counts: str
    prediction: str
    conditions: list[tuple[str, str]]  # Each column, and its test in brief.
    whole_rule: str  # With every category and recipe. Empty if the conditions say it all.


def group_summary(picked: Picked) -> GroupSummary:
    analysis, node = picked.analysis, picked.node
    model, tree = analysis.model, analysis.model.tree
    rule = rule_of(tree, node, model.features)
    figure = figure_text(model, tree.mean[node, shown_output(model, node)]) if tree["rows"][node] else _NONE
    figure, (meaning, counts) = model.target.node_text(tree, node, figure), group_meaning(analysis, node)
    tests = [(model.features[place], condition) for place, condition in rule.items()]
    recipes = [f"{feature.title} = {recipe}" for feature, _ in tests if (recipe := feature.recipe(_RECIPE_PARTS))]
    brief, whole = (rule_text(rule, model.features, most) for most in (_MOST_CATEGORIES, WHOLE))
    return GroupSummary(
        name=tree.names.get(node, ""),
        figure=figure,
        meaning=meaning,
        counts=" ".join(counts),
        prediction=" ".join(prediction_sentences(model, node)),
        conditions=[
            (feature.subject, condition.test(feature, _MOST_CATEGORIES, marks=True)) for feature, condition in tests
        ],
        whole_rule="\n".join([whole, *recipes]) if recipes or whole != brief else "",
    )


@by_target(Story.group_meaning)
def group_meaning(analysis: Analysis, node: int) -> tuple[str, list[str]]:
    """What follows a group's large figure, and the sentences on its rows."""
    model, counts = analysis.model, [counts_text(analysis.model, node)]
    if analysis.rows.tested:
        tally = analysis.held_tally
        counts.append(tested_counts_text(model, node, int(tally.rows[node]), tally.mean[node]))
    return figure_meaning(model, node), counts


def sureness_sentences(analysis: Analysis, node: int) -> list[str]:
    """How far a group's figure may be from the truth. Only test rows can say that fairly."""
    model, tested = analysis.model, analysis.rows.tested
    sentences = ["It has few rows, so its figure may be far off."] if has_few_rows(model.tree, node) else []
    problem = analysis.reaching(node, tested or analysis.problem)
    found = figure_estimate(model, node, problem.truth[0][problem.rows], problem.sample)
    if np.isnan(found.low):
        return [*sentences, "Too few rows fall here to give a range for its figure."]
    value, low, high = (figure_text(model, end) for end in (found.value, found.low, found.high))
    rows = count(problem.n_rows, "test row" if tested else "training row")
    sentences.append(f"In {rows} it is {value}, so the true figure is likely between {low} and {high}.")
    if node and not tested:
        sentences.append("The tree chose these rows for standing out, so it may be nearer the average.")
    return sentences


def node_figures(analysis: Analysis, node: int) -> list[list[str]]:
    """A small table, headings first."""
    columns = {"Training": figures_of_group(analysis, node, is_held_out=False)}
    if analysis.rows.compared:
        columns[analysis.rows.heading] = figures_of_group(analysis, node, is_held_out=True)
    elif analysis.rows.are_other:
        columns[analysis.rows.heading] = {"Rows": f"{analysis.reaching(node, analysis.problem).n_rows:,}"}
    names = dict.fromkeys(name for figures in reversed(columns.values()) for name in figures)
    return [["", *columns], *([name, *(column.get(name, _NONE) for column in columns.values())] for name in names)]


@by_target(Story.figures_of_group)
def figures_of_group(analysis: Analysis, node: int, is_held_out: bool) -> dict[str, str]:
    model, tree = analysis.model, analysis.model.tree
    # Only the model's own rows give the training figures that the tree does not store.
    problem = analysis.rows.compared if is_held_out else analysis.problem if analysis.rows.are_own else None
    if is_held_out:
        compared = analysis.compared_tally
        rows, weight, mean = compared.rows, compared.weight, compared.mean
    else:
        rows, weight, mean = tree["rows"], tree["weight"], tree.mean
    figures = {"Rows": f"{rows[node]:,}"}
    for target, part in zip(model.targets, model.outputs, strict=True):
        for label in np.argsort(-tree.mean[node, part], kind="stable").tolist():
            observed = mean[node, part][label] if weight[node] else np.nan
            names = [f"{target.title}: {name}" for name in target.class_names] or [f"Mean {target.title}"]
            figures[names[label]] = target.figure_text(observed)

    if (rule := model.target.decision).payoffs:
        leaves = np.flatnonzero(tree.under(node) & tree.is_leaf)
        expected = rule.expected_payoffs(mean[leaves, : model.target.width], tree.amounts_at(leaves))
        if problem and rule.formulas:
            expected = mean_worth(tree, problem, analysis.leaves[problem.rows])[leaves]
        for_each_row = expected[np.arange(len(leaves)), model.node_decisions[0][leaves]]
        n_rows = problem.n_rows if problem else rows[0]
        figures["Payoff"] = amount(float(for_each_row @ weight[leaves] * n_rows / (weight[0] or 1)))

    if problem:
        figures |= wording_of(model.target).spread(analysis, node, problem)
        for sums in sums_by_node(analysis.totals, analysis.prepared, problem, tree, analysis.leaves):
            figures[sums.of.heading] = sums.text(sums.values[node])
    return figures


@dataclass(frozen=True, eq=False)
class Histogram:
    """The first and last bars also hold what lies beyond them."""

    edges: Floats
    shares: Floats  # Of the node's rows,
    overall: Floats  # and of all rows.
    unit: str | None


def node_histogram(analysis: Analysis, node: int) -> Histogram | None:
    """Of the first target. None unless that is a number which varies, and rows reach the node."""
    if not analysis.rows.have_outcome or not analysis.model.target.measured.has_amounts:
        return None
    whole, group = analysis.problem.measured, analysis.reaching(node, analysis.problem).measured
    if not len(group.rows):
        return None
    ends = [np.quantile(problem.truth[0][problem.rows], [_TAIL, 1 - _TAIL]) for problem in (whole, group)]
    low, high = float(np.min(ends)), float(np.max(ends))
    edges = np.unique(np.linspace(low, high, _BINS + 1))
    if len(edges) < 2:
        return None
    if not (whole.truth[0][whole.rows] % 1).any():  # Each bar must span as many whole numbers as the next.
        step = np.ceil((high - low + 1) / _BINS)
        edges = np.floor(low) - 0.5 + step * np.arange(np.ceil((np.ceil(high) - np.floor(low) + 1) / step) + 1)

    def shares(problem: Problem) -> Floats:
        values, weights = problem.truth[0][problem.rows].clip(edges[0], edges[-1]), problem.sample.weights
        return np.histogram(values, edges, weights=weights)[0] / weights.sum()

    return Histogram(edges, shares(group), shares(whole), whole.targets[0].unit)

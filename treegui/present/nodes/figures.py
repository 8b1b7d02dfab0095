"""What the rows of the picked group show."""

from dataclasses import dataclass

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing.edits import Picked
from treegui.model.words.card_words import figure_text, has_few_rows
from treegui.model.words.conditions import WHOLE, rule_of, rule_text
from treegui.model.words.group_words import prediction_sentences, shown_output
from treegui.present.spelling import NO_FIGURE, rows_text
from treegui.present.targets import wording_of
from treegui.present.targets.key_groups import conditions_of
from treegui.present.targets.one_group import Histogram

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
    figure = figure_text(model, tree.mean[node, shown_output(model, node)]) if tree["rows"][node] else NO_FIGURE
    meaning, counts = wording_of(model.target).group_meaning(analysis, node)
    features = [model.features[place] for place in rule]
    recipes = [f"{feature.title} = {recipe}" for feature in features if (recipe := feature.recipe(_RECIPE_PARTS))]
    brief, whole = (rule_text(rule, model.features, most) for most in (_MOST_CATEGORIES, WHOLE))
    return GroupSummary(
        name=tree.names.get(node, ""),
        figure=model.target.node_text(tree, node, figure),
        meaning=meaning,
        counts=" ".join(counts),
        prediction=" ".join(prediction_sentences(model, node)),
        conditions=conditions_of(model, node, _MOST_CATEGORIES),
        whole_rule="\n".join([whole, *recipes]) if recipes or whole != brief else "",
    )


def sureness_sentences(analysis: Analysis, node: int) -> list[str]:
    """How far a group's figure may be from the truth. Only test rows can say that fairly."""
    model, tested = analysis.model, analysis.rows.tested
    sentences = ["It has few rows, so its figure may be far off."] if has_few_rows(model.tree, node) else []
    problem = analysis.reaching(node, tested or analysis.problem)
    found = model.target.figure_estimate(problem.truth[0][problem.rows], problem.sample, shown_output(model, node))
    if np.isnan(found.low):
        return [*sentences, "Too few rows fall here to give a range for its figure."]
    value, low, high = (figure_text(model, end) for end in (found.value, found.low, found.high))
    rows = rows_text(analysis, problem.n_rows, is_test=bool(tested))
    sentences.append(f"In {rows} it is {value}, so the true figure is likely between {low} and {high}.")
    if node and not tested:
        sentences.append("The tree chose these rows for standing out, so it may be nearer the average.")
    return sentences


def node_figures(analysis: Analysis, node: int) -> list[list[str]]:
    """A small table, headings first."""
    figures_of_group = wording_of(analysis.model.target).figures_of_group
    columns = {"Training": figures_of_group(analysis, node, is_held_out=False)}
    if analysis.rows.compared:
        columns[analysis.rows.heading] = figures_of_group(analysis, node, is_held_out=True)
    elif analysis.rows.are_other:
        columns[analysis.rows.heading] = {"Rows": f"{analysis.reaching(node, analysis.problem).n_rows:,}"}
    names = dict.fromkeys(name for figures in reversed(columns.values()) for name in figures)
    return [["", *columns], *([name, *(column.get(name, NO_FIGURE) for column in columns.values())] for name in names)]


def node_histogram(analysis: Analysis, node: int) -> Histogram | None:
    """Of the first target's column, if that holds amounts."""
    return wording_of(analysis.model.target.measured).histogram(analysis, node) if analysis.rows.have_outcome else None

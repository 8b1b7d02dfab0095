"""What is said of one group of a single tree when it is picked, and its figures as a textbook gives them."""

from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Floats
from treegui.base.words import count, figure
from treegui.model.deciding.nodes import UNSET, decisions_in_force
from treegui.model.predictor import Predictor
from treegui.model.targets import Target
from treegui.model.targets.classes import class_name
from treegui.model.tree import Tree
from treegui.model.words.card_words import figure_text, shown_outputs
from treegui.model.words.wording import expects_otherwise, is_overruled_by_expectation, prediction_text

_CLEARLY_MORE, _CLEARLY_LESS = 1.15, 0.85  # Times the average. Between these, a ratio would overstate a difference.


def figure_meaning(model: Predictor, node: int) -> str:
    """What follows a group's large figure."""
    tree, target, output = model.tree, model.target, shown_output(model, node)
    if not target.classes:
        return f"average {target.title}" + (f", against {target.text(tree.mean[0, 0])} in all rows" if node else "")
    name, ratio = class_name(target, output), tree.mean[node, output] / (tree.mean[0, output] or 1)
    if not node or not tree["rows"][node]:
        return name
    if ratio >= _CLEARLY_MORE:
        return f"{name}, {ratio:.1f} times the average"
    if ratio <= _CLEARLY_LESS:
        return f"{name}, against {figure_text(model, tree.mean[0, output])} in all rows"
    return f"{name}, close to the average"


def shown_output(model: Predictor, node: int) -> int:
    return int(shown_outputs(model, np.array([node]))[0])


def counts_text(model: Predictor, node: int) -> str:
    """Of its training rows."""
    rows, value = int(model.tree["rows"][node]), model.tree.mean[node, shown_output(model, node)]
    return f"{round(value * rows):,} of {count(rows, 'row')}." if _has_counts(model, node) else f"{count(rows, 'row')}."


def tested_counts_text(model: Predictor, node: int, rows: int, means: Floats) -> str:
    """`means` are those of its test rows."""
    value = means[shown_output(model, node)]
    if not rows:
        return "No test rows fall here."
    if _has_counts(model, node):
        return f"In test rows, {round(value * rows):,} of {rows:,}."
    return f"In {count(rows, 'test row')}, {figure_text(model, value)}."


def _has_counts(model: Predictor, node: int) -> bool:
    """A weighted rate is not a count of rows over all of them."""
    return bool(model.target.classes) and bool(np.isclose(model.tree["weight"][node], model.tree["rows"][node]))


def prediction_sentences(model: Predictor, node: int) -> list[str]:
    tree, output = model.tree, shown_output(model, node)
    is_by_hand = decisions_in_force(tree)[node] != UNSET
    if not tree.is_leaf[node]:
        divides = f"It divides into {count(int(tree.leaves_below[node]), 'group')}."
        return [divides, "Their prediction is set by hand."] if is_by_hand else [divides]
    predicted = prediction_text(model, model.node_decisions, node)
    sentences = [f"Predicts {predicted}, as set by hand." if is_by_hand else f"Predicts {predicted}."]
    if model.target.has_actions:
        action = model.node_actions[node]
        sentences = [
            f"Action: {action}, as set by hand." if is_by_hand else f"Action: {action} (predicts {predicted})."
        ]
    if model.target.classes and tree["rows"][node] and expects_otherwise(model, node, output):
        sentences.append(f"In new rows the model expects {figure_text(model, tree.value[node, output])}.")
        if not is_by_hand and is_overruled_by_expectation(model, np.array([node]))[0]:
            sentences.append("It decides by that, as a search finds groups that were lucky in training.")
    return sentences


# The maths


@dataclass(frozen=True)
class Impurity:
    name: str
    unit: str
    by_node: Floats


def impurities(tree: Tree, target: Target, part: slice) -> list[Impurity]:
    """`part` is the target's columns among a node's figures."""
    if not target.classes:
        has_errors = tree.variance.size and target.has_row_amounts
        return [Impurity("Mean squared error", "", tree.variance[:, part.start])] if has_errors else []
    shares = tree.mean[:, part]
    return [Impurity("Gini", "", (shares * (1 - shares)).sum(axis=1)), Impurity("Entropy", "bits", entropy(shares))]


def entropy(shares: Floats) -> Floats:
    """In bits, of shares that add up to 1 along the last axis."""
    return np.asarray(-(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1))


def branch_shares(tree: Tree, node: int) -> Floats:
    return np.asarray(tree["weight"][tree.children(node)] / (tree["weight"][node] or 1))


def node_counts(tree: Tree, node: int, target: Target, part: slice) -> list[tuple[str, str]]:
    """Each class's rows, as weighted, or else the mean."""
    if not target.classes:
        return [(target.words.figure_heading, maths_figure(tree.mean[node, part.start]))]
    counts = (tree.mean[node, part] * tree["weight"][node]).round(6).tolist()
    return [(name, figure(rows)) for name, rows in zip(target.class_names, counts, strict=True)]


def maths_figure(value: float, unit: str = "") -> str:
    """With three decimals, as in a textbook, or with more where those would say too little."""
    text = f"{value:.3g}" if 1e-12 < abs(value) < 0.01 else f"{value:z.3f}"
    if abs(value) >= 1000:
        text = figure(value)
    return f"{text} {unit}".strip()

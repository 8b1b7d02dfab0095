"""What is said of a node, in the same words on a card, in a list of rules and in text."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegui.base.arrays import Floats
from treegui.base.words import count, figure, listing, percent
from treegui.tree.conditions import branch_condition, leaf_rules, rule_text
from treegui.tree.predictor import Predictor
from treegui.tree.targets import Target

FEW_ROWS, RARE = 10, 0.05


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
        column, test = feature.name, condition.test(feature, most)
    mean, value = tree.mean[node, model.outputs[0]], tree.value[node, model.outputs[0]]
    if target.classes:
        shown = target.outcome if target.width == 2 or target.focused else int(target.decide(value[None])[0])
        seen, own = (percent(rate[shown], int(tree.mean[0, shown] <= RARE)) for rate in (mean, value))
        observed, predicted = f"{seen} {class_name(target, shown)}", f"predicts {own}" * (seen != own)
    else:
        observed, predicted = f"observed {figure(mean[0])}" * (figure(mean[0]) != figure(value[0])), ""
    rows = int(tree["rows"][node])
    size = f"{count(rows, 'row')} · {percent(tree['weight'][node] / (tree['weight'][0] or 1))}"
    return NodeWords(column, test, prediction_text(model, tree.value[node]), observed * (rows > 0), predicted, size)


def class_name(target: Target, label: int) -> str:
    """For use beside a figure, from which a class such as 1 must stand apart."""
    name = target.class_names[label]
    return f"“{name}”" if name[:1].isdigit() else name


def prediction_text(model: Predictor, value: Floats) -> str:
    def text(target: Target, own: Floats) -> str:
        return target.class_names[target.decide(own[None])[0]] if target.classes else figure(own[0])

    return " · ".join(text(target, value[part]) for target, part in zip(model.targets, model.outputs, strict=True))


def title(model: Predictor) -> str:
    return listing([target.name for target in model.targets])


def decision_note(target: Target) -> str:
    """Why a node may predict a class that is not its likeliest."""
    if target.cutoff is not None:
        return f"Predicts {class_name(target, target.outcome)} from a chance of {100 * target.cutoff:g}%."
    return "Predicts as if the classes were equally common." * bool(target.class_weights)


def rate_name(target: Target) -> str:
    return f"Rate of {target.class_names[target.outcome]}" if target.classes else "Mean"


def rules_table(model: Predictor) -> pd.DataFrame:
    """A row for each leaf, indexed by its node. Rate and lift are the first target's, on real rows."""
    tree, target = model.tree, model.target
    leaves = tree.leaves
    rate = tree.mean[:, target.outcome]
    columns: dict[str, object] = {"Leaf": tree.leaf_number[leaves]}
    if names := [tree.names.get(leaf, "") for leaf in leaves.tolist() if tree.names]:
        columns["Name"] = names
    columns["Rule"] = [rule_text(rule, model.features) for _, rule in leaf_rules(tree, model.features)]
    for predictions in model.node_predictions:
        name = "Prediction" if len(model.targets) == 1 else f"Prediction of {predictions.name}"
        columns[name] = predictions.to_numpy()[leaves]
    columns["Rows"] = tree["rows"][leaves]
    columns[rate_name(target)] = np.where(tree["rows"] > 0, rate, np.nan)[leaves]
    columns["Lift"] = np.where((tree["rows"] > 0) & (rate[0] > 0), rate / (rate[0] or 1), np.nan)[leaves]
    return pd.DataFrame(columns, index=leaves)

"""A tree's leaves as a table, for the report, the slides and the workbook."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

import numpy as np
import pandas as pd

from treegui.analysis.analysis import Analysis
from treegui.base.words import figure
from treegui.model.predictor import Predictor
from treegui.model.targets import Target
from treegui.model.words.conditions import WHOLE, leaf_rules, rule_text
from treegui.model.words.wording import has_one_rate, prediction_heading, rate_name, rated_classes
from treegui.results.measures import share_text


class Holds(Enum):
    PROSE = auto()
    COUNTS = auto()
    SHARES = auto()
    RATIOS = auto()


@dataclass(frozen=True, eq=False)
class RulesTable:
    frame: pd.DataFrame
    # By heading: what a column holds, or the target whose amounts it holds. Other columns are shown as they are.
    holds: Mapping[str, Holds | Target] = field(default_factory=dict)

    def with_column(self, heading: str, values: Any, holds: Holds | Target | None = None) -> "RulesTable":
        frame = self.frame.copy(deep=False)
        frame[heading] = values
        return RulesTable(frame, self.holds if holds is None else {**self.holds, heading: holds})

    def of_largest(self, n_leaves: int) -> "RulesTable":
        return replace(self, frame=self.frame.nlargest(n_leaves, "Rows").sort_values("Leaf"))

    def texts(self, heading: str) -> list[str]:
        return [_text(value, self.holds.get(heading)) for value in self.frame[heading].tolist()]


def _text(value: object, holds: Holds | Target | None) -> str:
    if holds is Holds.COUNTS:
        return f"{value:,}"
    if holds is None or not isinstance(value, float):
        return str(value)
    if isinstance(holds, Target):
        return holds.text(value)
    if holds is Holds.SHARES:
        return share_text(value)
    return figure(value) if math.isnan(value) else f"{value:.2f}×"


def rules_table(analysis: Analysis) -> RulesTable:
    """A row for each leaf, indexed by its node. Rate and lift are the first target's, on real rows."""
    model = analysis.model
    tree, target = model.tree, model.target
    leaves, labels = tree.leaves, rated_classes(model)[tree.leaves]
    table = RulesTable(pd.DataFrame({"Leaf": tree.leaf_number[leaves]}, index=leaves))
    if tree.names:
        table = table.with_column("Name", [tree.names.get(leaf, "") for leaf in leaves.tolist()])
    rules = [rule_text(rule, model.features) for _, rule in leaf_rules(tree, model.features)]
    table = table.with_column("Rule", rules, Holds.PROSE)
    for own, predictions in zip(model.targets, model.node_predictions, strict=True):
        heading = prediction_heading(model, own)
        table = table.with_column(heading, predictions.to_numpy()[leaves], None if own.classes else own)
    table = table.with_column("Rows", tree["rows"][leaves], Holds.COUNTS)

    as_rates = Holds.SHARES if target.classes else target
    rates, usual = np.where(tree["rows"][leaves] > 0, tree.mean[leaves, labels], np.nan), tree.mean[0, labels]
    table = table.with_column(rate_name(target) if has_one_rate(target) else "Rate of the prediction", rates, as_rates)
    table = table.with_column("Lift", rates / np.where(usual > 0, usual, np.nan), Holds.RATIOS)
    if not analysis.rows.compared:
        return table
    held, tested = analysis.compared_tally, analysis.rows.adjective
    table = table.with_column(f"{tested} rows", held.rows[leaves], Holds.COUNTS)
    rates = np.where(held.weight[leaves] > 0, held.mean[leaves, labels], np.nan)
    return table.with_column(f"{tested} rate" if target.classes else f"{tested} mean", rates, as_rates)


def long_lists(model: Predictor, most_leaves: int) -> dict[str, list[str]]:
    """In full, each condition whose categories the rules only count, with the numbers of its leaves."""
    leaves = defaultdict(list)
    for number, (_, rule) in enumerate(leaf_rules(model.tree, model.features)[:most_leaves], start=1):
        for place, condition in rule.items():
            if condition.is_summed_up(model.features[place]):
                leaves[condition.text(model.features[place], WHOLE)].append(str(number))
    return leaves

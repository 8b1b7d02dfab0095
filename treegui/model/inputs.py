"""The columns that a model reads. It is the same for every kind of model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from treegui.base.arrays import Floats, Integers
from treegui.base.words import fold
from treegui.model.features import Feature, encode_all, lineage, require_columns
from treegui.model.routing import Columns, Rows, at_rows
from treegui.model.scope import Limit
from treegui.model.targets import Target
from treegui.model.tree import Tree
from treegui.table.kinds import with_text_names


@dataclass(frozen=True, eq=False)
class ModelInputs:
    # Whether each row ends in one leaf, whose rule describes the row and whose decision is the row's.
    has_leaves: ClassVar[bool] = False

    features: tuple[Feature, ...]
    targets: tuple[Target, ...]
    trees: tuple[Tree, ...]
    scope: tuple[Limit, ...] = field(default=(), kw_only=True)  # The filters that the training rows met.

    @property
    def tree(self) -> Tree:
        return self.trees[0]

    @property
    def target(self) -> Target:
        return self.targets[0]

    @cached_property
    def used_features(self) -> Integers:
        """Those that the trees split on, and those that give each row its own payoffs."""
        return np.unique(np.concatenate([*(tree.used_features for tree in self.trees), self._payoff_sources]))

    @property
    def payoff_features(self) -> list[Feature]:
        """The payoffs' formulas, where each row is decided by its own amounts. A leaf uses its averages."""
        rule = self.target.decision
        return [formula.feature for formula in rule.formulas] if rule.by_row and not self.has_leaves else []

    @cached_property
    def _payoff_sources(self) -> Integers:
        names = {source.name for feature in self.payoff_features for source in feature.sources}
        return np.flatnonzero([feature.name in names and not feature.derivation for feature in self.features])

    @cached_property
    def sloped_features(self) -> set[int]:
        """Those whose values are multiplied, and not only compared."""
        return set()

    @cached_property
    def sources(self) -> list[Feature]:
        """The columns that scoring reads."""
        used = [self.features[place] for place in self.used_features]
        found: dict[str, Feature] = {}
        for source in (step for step in self.all_needed if step.derivation is None):
            found[source.name] = _joined(found[source.name], source) if source.name in found else source
        # A column that is split on as it stands is known best by that feature.
        return list((found | {feature.name: feature for feature in used if feature.derivation is None}).values())

    @cached_property
    def all_read(self) -> list[Feature]:
        """Every feature that predicting needs, and then those of the scope, each after those that it is made from."""
        return lineage([*self.all_needed, *(limit.test for limit in self.scope)])

    @cached_property
    def all_needed(self) -> list[Feature]:
        return lineage([*(self.features[place] for place in self.used_features), *self.payoff_features])

    @property
    def recipes(self) -> list[Feature]:
        """The derived features that a reader meets, each after those that it is made from."""
        met = [self.features[place] for place in self.used_features]
        met += [target.formula for target in self.targets if target.formula]
        return list({feature.name: feature for feature in lineage(met) if feature.derivation}.values())

    def labelled(self, labels: Mapping[str, str]) -> Self:
        """With these readable names for columns, and no others."""
        labels = {fold(name): label for name, label in labels.items()}
        features = tuple(feature.labelled(labels) for feature in self.features)
        targets = tuple(replace(target, label=labels.get(fold(target.name))) for target in self.targets)
        is_same = (features, targets) == (self.features, self.targets)
        return self if is_same else replace(self, features=features, targets=targets)

    def notes_on_renames(self, renamed: Iterable[str]) -> list[str]:
        """Mapping a column that is not needed does no harm, unless the user meant one that is."""
        needed = {fold(feature.name) for feature in self.all_read if feature.derivation is None}
        idle = [name for name in renamed if fold(name) not in needed]
        return [f"The model uses no column named {name!r}, so mapping it changed nothing." for name in idle]

    def encode(self, frame: pd.DataFrame) -> dict[int, Floats]:
        frame = with_text_names(frame)
        require_columns(self.sources, frame.columns.tolist())
        places = self.used_features.tolist()
        return dict(zip(places, encode_all([self.features[place] for place in places], frame), strict=True))

    def row_amounts(self, columns: Columns, rows: Rows) -> Floats | None:
        """The values of the `payoff_features` in each row, if there are any."""
        if not self.payoff_features:
            return None
        sources = {self.features[place]: at_rows(columns[place], rows) for place in self._payoff_sources.tolist()}
        return np.column_stack([feature.from_sources(sources) for feature in self.payoff_features])


def _joined(first: Feature, second: Feature) -> Feature:
    """One column with the categories that either of two formulas knows, or all the terms that are sought in it."""
    if second.is_searched and not (first.is_searched and second.is_list):
        first = replace(first, search=second.search, is_partial=True)
    added = [level for level in second.levels if level not in first.levels]
    if not added or first.kind != second.kind:
        return first
    return replace(first, levels=(*first.levels, *added), spellings={**second.spellings, **first.spellings})

"""A finished model: compact trees, with all that is needed to score raw rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from treegui.base.arrays import Array, Floats, Integers
from treegui.base.progress import Progress
from treegui.base.threads import parallel
from treegui.base.words import fold
from treegui.model.decisions import node_classes
from treegui.model.features import Feature, encode_all, lineage, require_columns
from treegui.model.outline import joined, parted
from treegui.model.points import PointScale, from_totals, standing
from treegui.model.routing import Columns, Router, block_of, route, spans
from treegui.model.scope import Limit
from treegui.model.targets import Target, outputs
from treegui.model.tree import Tree
from treegui.table.kinds import with_text_names


@dataclass(frozen=True, eq=False)
class Results:
    """What a model says of some rows."""

    values: Floats  # Probabilities and numbers.
    decisions: list[Array]  # For each target, the place of a class or a number.
    leaves: Integers | None = None  # An ensemble has none.
    totals: Floats | None = None  # Only a scorecard has these,
    bands: Integers | None = None  # and the node of each row's score band.


@dataclass(frozen=True, eq=False)
class Predictor:
    """One tree, the mean of a forest's, boosting's sum, or a scorecard's total.

    Boosting starts from `base`, which has a score for each class, or just one for a number or two classes.
    Its trees take turns adding to those scores. A scorecard starts from `base` too, but each tree adds to them all.
    """

    features: tuple[Feature, ...]
    targets: tuple[Target, ...]
    trees: tuple[Tree, ...]
    algorithm: str
    base: tuple[float, ...] = ()
    weights: str | None = None  # The column that weighted the training rows,
    weights_as: str | None = None  # and what it was read as. Rows that test the model are weighted likewise.
    scale: PointScale | None = None  # A scorecard's.
    scope: tuple[Limit, ...] = ()  # The filters that the training rows met.

    @property
    def is_scorecard(self) -> bool:
        return self.scale is not None

    @cached_property
    def outline(self) -> Tree:
        """The nodes that a reader sees and picks."""
        return joined(self.trees, self.base) if self.is_scorecard else self.tree

    def with_outline(self, outline: Tree) -> "Predictor":
        return replace(self, trees=parted(outline) if self.is_scorecard else (outline,))

    @cached_property
    def banded(self) -> "Predictor":
        """A single tree whose leaves are the segments: a scorecard's score bands, or else the model itself."""
        if self.scale is None:
            return self
        target = self.target
        name = "Total points" if len(self.base) == 1 else f"Chance of {target.class_names[target.outcome]}"
        return Predictor((Feature(name, "number"),), self.targets, (self.scale.bands,), self.algorithm)

    @property
    def is_ensemble(self) -> bool:
        return len(self.trees) > 1 or bool(self.base)

    @property
    def is_readable(self) -> bool:
        """Whether a person can take it in whole, as they cannot a forest or boosting."""
        return self.is_scorecard or not self.is_ensemble

    @property
    def tree(self) -> Tree:
        return self.trees[0]

    @property
    def target(self) -> Target:
        return self.targets[0]

    @cached_property
    def outputs(self) -> list[slice]:
        return outputs(self.targets)

    @cached_property
    def n_leaves(self) -> int:
        return sum(tree.n_leaves for tree in self.trees)

    @cached_property
    def n_splits(self) -> int:
        return sum(len(tree) - tree.n_leaves for tree in self.trees)

    @cached_property
    def used_features(self) -> Integers:
        return np.unique(np.concatenate([tree.used_features for tree in self.trees]))

    @cached_property
    def sources(self) -> list[Feature]:
        """The columns that scoring reads."""
        used = [self.features[place] for place in self.used_features]
        found: dict[str, Feature] = {}
        for source in (own for own in lineage(used) if own.derivation is None):
            found[source.name] = _joined(found[source.name], source) if source.name in found else source
        # A column that is split on as it stands is known best by that feature.
        return list((found | {feature.name: feature for feature in used if feature.derivation is None}).values())

    @cached_property
    def all_read(self) -> list[Feature]:
        """Every feature that the trees or the scope need, each after those that it is made from."""
        return lineage([*(self.features[place] for place in self.used_features), *(own.test for own in self.scope)])

    @property
    def recipes(self) -> list[Feature]:
        """The derived features that a reader meets, each after those that it is made from."""
        met = [self.features[place] for place in self.used_features]
        met += [target.formula for target in self.targets if target.formula]
        return list({own.name: own for own in lineage(met) if own.derivation}.values())

    def labelled(self, labels: Mapping[str, str]) -> "Predictor":
        """With these readable names for columns, and no others."""
        labels = {fold(name): label for name, label in labels.items()}
        features = tuple(feature.labelled(labels) for feature in self.features)
        targets = tuple(replace(target, label=labels.get(fold(target.name))) for target in self.targets)
        is_same = (features, targets) == (self.features, self.targets)
        return self if is_same else replace(self, features=features, targets=targets)

    def notes_on_renames(self, renamed: Iterable[str]) -> list[str]:
        """Mapping a column that is not needed does no harm, unless it is a slip for one that is."""
        needed = {fold(own.name) for own in self.all_read if own.derivation is None}
        idle = [name for name in renamed if fold(name) not in needed]
        return [f"The model uses no column named {name!r}, so mapping it changed nothing." for name in idle]

    def member(self, index: int) -> "Predictor":
        """One tree of an ensemble, to be read on its own. A scorecard is read whole."""
        if self.is_readable:
            return self
        targets = (Target(f"change in {self._boosted_by(index)}"),) if self.base else self.targets
        return replace(self, targets=targets, trees=(self.trees[index],), base=())

    def _boosted_by(self, index: int) -> str:
        """The name of the score that one of boosting's trees adds to."""
        names = self.target.class_names
        if not names:
            return self.target.name
        return f"score of {names[index % len(names)] if len(names) > 2 else names[-1]}"

    def encode(self, frame: pd.DataFrame) -> dict[int, Floats]:
        frame = with_text_names(frame)
        require_columns(self.sources, frame.columns.tolist())
        places = self.used_features.tolist()
        return dict(zip(places, encode_all([self.features[place] for place in places], frame), strict=True))

    def values(self, columns: Columns, rows: int | Integers, progress: Progress | None = None) -> Floats:
        """Probabilities and numbers for the given rows, or the first so many."""
        if not self.is_ensemble:
            return self.tree.value.take(route(self.tree, columns, rows).leaves, axis=0)
        if self.is_scorecard:
            return from_totals(self.totals(columns, rows), self.target)
        progress = progress or Progress()
        routers = [Router(tree, self.used_features) for tree in self.trees]

        def values_of(span: slice) -> Floats:
            block = block_of(columns, self.used_features, span if isinstance(rows, int) else rows[span])
            total = np.zeros((block.shape[1], len(self.base) or self.tree.value.shape[1]))
            for index, router in enumerate(routers):
                progress.check()
                into = total[:, index % len(self.base), None] if self.base else total
                into += router.tree.value.take(router.route(block).leaves, axis=0)
            return from_scores(total + self.base, self.target) if self.base else total / len(routers)

        return np.concatenate(parallel(values_of, spans(rows if isinstance(rows, int) else len(rows))))

    def totals(self, columns: Columns, rows: int | Integers) -> Floats:
        """A scorecard's points for each row, as a reader would add them up."""
        assert self.scale is not None
        total = sum(tree.value.take(route(tree, columns, rows).leaves, axis=0) for tree in self.trees)
        return np.round(np.add(total, self.base), self.scale.decimals)

    def results_of_totals(self, totals: Floats) -> Results:
        assert self.scale is not None
        values = from_totals(totals, self.target)
        bands = self.scale.band_nodes(standing(totals, values, self.target))
        return Results(values, [self.scale.decide(values, bands, self.target)], totals=totals, bands=bands)

    @cached_property
    def node_decisions(self) -> list[Array]:
        """For each target, what every node of a single tree decides: the place of a class, or a number.

        Every prediction, export, card and score of a single tree comes from here.
        """
        decisions = self._decide(self.tree.value)
        if self.target.classes:
            decisions[0] = node_classes(self.tree, self.target)
        return decisions

    @cached_property
    def node_predictions(self) -> list[pd.Series]:
        """`node_decisions`, with the classes' own labels."""
        return self.predictions(self.node_decisions)

    def _decide(self, values: Floats) -> list[Array]:
        return [target.decide(values[:, part]) for target, part in zip(self.targets, self.outputs, strict=True)]

    def results(self, columns: Columns, rows: int | Integers, progress: Progress | None = None) -> Results:
        if self.is_scorecard:
            return self.results_of_totals(self.totals(columns, rows))
        if self.is_ensemble:
            values = self.values(columns, rows, progress)
            return Results(values, self._decide(values))
        leaves = route(self.tree, columns, rows).leaves
        decisions = [by_node.take(leaves) for by_node in self.node_decisions]
        return Results(self.tree.value.take(leaves, axis=0), decisions, leaves)

    def predictions(self, decisions: Sequence[Array]) -> list[pd.Series]:
        return [target.predictions(own) for target, own in zip(self.targets, decisions, strict=True)]

    def predict(self, columns: Columns, rows: int) -> list[pd.Series]:
        """The predictions alone, which for a single tree is quicker than `results`."""
        if self.is_ensemble:
            return self.predictions(self.results(columns, rows).decisions)
        leaves = route(self.tree, columns, rows).leaves
        return [
            pd.Series(by_node.array.take(leaves), name=by_node.name, dtype=by_node.dtype)
            for by_node in self.node_predictions
        ]


def _joined(first: Feature, second: Feature) -> Feature:
    """One column with the categories that either of two formulas knows."""
    added = [level for level in second.levels if level not in first.levels]
    if not added or first.kind != second.kind:
        return first
    return replace(first, levels=(*first.levels, *added), spellings={**second.spellings, **first.spellings})


def from_scores(scores: Floats, target: Target) -> Floats:
    """Boosting's scores as probabilities, where the target has classes."""
    if not target.classes:
        return scores
    if len(target.classes) == 2:
        second = 0.5 + 0.5 * np.tanh(scores / 2)
        return np.hstack([1 - second, second])
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))

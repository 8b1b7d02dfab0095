"""The counts, in each leaf of a tree, of all the rows of a table in a database."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.learn.options import Options
from treegui.learn.prepare.rows import Omitted
from treegui.model.predictor import Predictor
from treegui.model.stored.values import require
from treegui.table.read import Table

_BY_CELL = ("leaves", "rows", "weights", "truth")


@dataclass(frozen=True, eq=False)
class Counts:
    """A *cell* stands for the rows of one leaf that have one outcome. Each of the four arrays has an entry for each."""

    sample: Table  # That of the table which was counted.
    nodes: tuple[str, ...]  # The `fingerprints` of the tree that was counted,
    parents: Integers  # and each node's parent.
    leaves: Integers
    rows: Floats  # Where an amount's rows are spread over several cells, these are no whole numbers.
    weights: Floats
    truth: Floats  # NaN where the outcome is blank, or no class that the model knows.
    # The mean in each cell of the columns that the user added up, by name, and of the payoffs' formulas, by their text.
    means: Mapping[str, Floats]
    omitted: Omitted

    @property
    def n_rows(self) -> int:
        return round(self.rows.sum())

    def leaves_in(self, model: Predictor, options: Options) -> Integers | None:
        """Each cell's leaf in the tree that was counted, or in a pruned one. None if the tree asks anything new."""
        if not model.has_leaves or any(formula.text not in self.means for formula in model.target.decision.formulas):
            return None
        now = fingerprints(model, options)
        by_fingerprint = {now[leaf]: leaf for leaf in model.tree.leaves.tolist()}
        leaf_of = np.full(len(self.nodes), -1)
        for node, fingerprint in enumerate(self.nodes):  # A parent comes before its children.
            leaf_of[node] = by_fingerprint.pop(fingerprint, leaf_of[self.parents[node]])
        return None if by_fingerprint else leaf_of[self.leaves]

    def to_document(self) -> dict[str, Any]:
        return {
            "nodes": self.nodes,
            "parents": self.parents.tolist(),
            **{name: _listed(getattr(self, name)) for name in _BY_CELL},
            "means": {name: _listed(values) for name, values in self.means.items()},
            "omitted": vars(self.omitted),
        }

    @classmethod
    def from_document(cls, document: Mapping[str, Any], sample: Table) -> "Counts":
        nodes, parents = tuple(map(str, document["nodes"])), np.array(document["parents"], np.int64)
        leaves, rows, weights, truth = (np.array(document[name], float) for name in _BY_CELL)
        means = {str(name): np.array(values, float) for name, values in document["means"].items()}
        lengths = set(map(len, (leaves, rows, weights, truth, *means.values())))
        require(len(lengths) == 1 and len(parents) == len(nodes), "its counts are cut short")
        require(np.isin([*parents, *leaves], range(len(nodes))).all(), "its counts are of no node")
        omitted = Omitted(**document["omitted"])
        return cls(sample, nodes, parents, leaves.astype(np.int64), rows, weights, truth, means, omitted)


def fingerprints(model: Predictor, options: Options) -> tuple[str, ...]:
    """For each node, a digest of all that decides which rows reach it, and how they are counted."""
    tree, target = model.tree, model.target
    question = (target.name, target.classes, target.width, options.where, options.weights, options.weights_as)
    found = [_digest(question, dict(options.derive or {}), dict(options.merge or {}))]
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        split = tree.split(node)
        test = (model.features[split.feature].reading, split.keys, split.branches)
        split_digest = _digest(found[node], test, split.blank_branch, split.other_branch)
        found += [_digest(split_digest, branch) for branch in range(split.n_children)]
    return tuple(found)


def _digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def _listed(values: Floats) -> list[float | None]:
    return [None if value != value else value for value in values.tolist()]

"""One tree, in which each row's leaf decides for it."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from treegui.base.arrays import Array, Floats, Mask
from treegui.base.progress import Progress
from treegui.base.words import count
from treegui.model.predictor import Explanation, Predictor, Results
from treegui.model.routing import Columns, Rows, route
from treegui.model.targets import Target
from treegui.model.tree import Split, Tree
from treegui.model.words.wording import node_words

# A deep tree's path, or a long list of categories, would not fit beside a form.
_MOST_STEPS, _MOST_CATEGORIES = 40, 5


@dataclass(frozen=True, eq=False)
class SingleTree(Predictor):
    has_leaves = True

    @classmethod
    def like(cls, model: Predictor, tree: Tree, targets: tuple[Target, ...]) -> Self:
        """A tree on the features and the rows of another model."""
        of_rows = model.weights, model.weights_as
        return cls(model.features, targets, (tree,), model.algorithm, (), *of_rows, scope=model.scope)

    def values(self, columns: Columns, rows: Rows, progress: Progress | None = None) -> Floats:
        return self.tree.value.take(route(self.tree, columns, rows).leaves, axis=0)

    def results(self, columns: Columns, rows: Rows, progress: Progress | None = None) -> Results:
        leaves = route(self.tree, columns, rows).leaves
        decisions = [by_node.take(leaves) for by_node in self.node_decisions]
        return Results(self.tree.value.take(leaves, axis=0), decisions, leaves=leaves)

    def predict(self, columns: Columns, rows: int) -> list[pd.Series]:
        leaves = route(self.tree, columns, rows).leaves
        return [
            pd.Series(by_node.array.take(leaves), name=by_node.name, dtype=by_node.dtype)
            for by_node in self.node_predictions
        ]

    def can_be_pruned(self, has_training_rows: bool) -> bool:
        return True

    def pruned(self, collapsed: Mask) -> Self:
        return self.with_tree(self.tree.pruned(collapsed))

    def split_at(self, node: int) -> Split | None:
        return None if self.tree.is_leaf[node] else self.tree.split(node)

    @property
    def group_decisions(self) -> Array:
        return self.node_decisions[0]

    @property
    def size_text(self) -> str:
        return count(self.n_leaves, "group")

    def explain(self, case: Columns) -> Explanation:
        leaf = int(route(self.tree, case, 1).leaves[0])
        path = enumerate(self.tree.path(leaf)[1:_MOST_STEPS], 1)
        steps = [f"{step}. {node_words(self, node, _MOST_CATEGORIES).condition}" for step, node in path]
        figures = node_words(self, leaf).figures
        return Explanation(steps, f"Group {self.tree.leaf_number[leaf]}: {figures} of all training rows", [leaf])

"""Many trees that predict together: a forest by their mean, and boosting by their sum."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.base.progress import Progress
from treegui.base.threads import parallel
from treegui.base.words import count
from treegui.model.kinds.single_tree import SingleTree
from treegui.model.predictor import Explanation, Predictor
from treegui.model.routing import Columns, Router, Rows, block_of, in_blocks
from treegui.model.stored.values import Json, require
from treegui.model.targets import NumberTarget, Target
from treegui.model.tree import Tree


@dataclass(frozen=True, eq=False)
class Ensemble(Predictor):
    is_readable = False

    # Each class's chance in some equally typical rows. They place a new budget when the training rows are gone.
    typical_chances: Floats | None = None

    def values(self, columns: Columns, rows: Rows, progress: Progress | None = None) -> Floats:
        progress = progress or Progress()
        routers = [Router(tree, self.used_features) for tree in self.trees]

        def values_of(part: slice | Integers) -> Floats:
            block = block_of(columns, self.used_features, part)
            sums = np.zeros((block.shape[1], len(self.base) or self.node_width))
            for index, router in enumerate(routers):
                progress.check()
                sums[:, self._added_to(index)] += router.tree.value.take(router.route(block).leaves, axis=0)
            return self._from_sums(sums)

        return np.concatenate(parallel(values_of, in_blocks(rows)))

    @abstractmethod
    def _added_to(self, index: int) -> slice:
        """The sums that a tree adds to."""

    @abstractmethod
    def _from_sums(self, sums: Floats) -> Floats: ...

    def with_readable_trees(self, changed: Callable[[Tree], Tree]) -> Self:
        return self

    def member(self, index: int) -> SingleTree:
        return SingleTree.like(self, self.trees[index], self._member_targets(index))

    def _member_targets(self, index: int) -> tuple[Target, ...]:
        return self.targets

    @property
    def size_text(self) -> str:
        return f"{count(len(self.trees), 'tree')}, {count(self.n_leaves, 'leaf', 'leaves')}"

    def explain(self, case: Columns) -> Explanation:
        return Explanation([], f"From all {len(self.trees):,} trees together.", [])

    def to_document(self) -> Json:
        chances = {} if self.typical_chances is None else {"typical_chances": self.typical_chances.tolist()}
        return super().to_document() | chances

    def with_document(self, document: Json) -> Self:
        if "typical_chances" not in document:
            return self
        chances = np.array(document["typical_chances"], float)
        are_sound = chances.shape[1:] == (len(self.target.classes),) and ((chances >= 0) & (chances <= 1)).all()
        require(are_sound, "its typical chances do not match its classes")
        return replace(self, typical_chances=chances)


@dataclass(frozen=True, eq=False)
class Forest(Ensemble):
    gain_by_chance = 12.0  # The best of many cuts gains about 6, and a resample's repeated rows double that.

    def _added_to(self, index: int) -> slice:
        return slice(None)

    def _from_sums(self, sums: Floats) -> Floats:
        return sums / len(self.trees)


@dataclass(frozen=True, eq=False)
class Boosting(Ensemble):
    """Its trees take turns adding to the scores in `base`."""

    def _added_to(self, index: int) -> slice:
        score = index % len(self.base)
        return slice(score, score + 1)

    def _from_sums(self, sums: Floats) -> Floats:
        loss = self.target.loss(np.zeros((0, self.target.width)), is_alone=True)
        return np.ascontiguousarray(loss.as_values(loss.predictions(sums + self.base)))

    def _member_targets(self, index: int) -> tuple[Target, ...]:
        if not (names := self.target.class_names):
            return (NumberTarget(f"change in {self.target.name}"),)
        return (NumberTarget(f"change in score of {names[index % len(names) if len(names) > 2 else -1]}"),)

    @property
    def node_width(self) -> int:
        return 1

"""What a scorecard's totals mean: their odds, their limits, and the bands that they are cut into."""

import math
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from treegui.base.arrays import Array, Floats
from treegui.model.deciding.nodes import node_classes
from treegui.model.features import Feature
from treegui.model.stored.nodes import node_documents, read_tree
from treegui.model.stored.values import Json, filled, finite, finites, require
from treegui.model.targets import Target
from treegui.model.targets.classes import POINTS_TO_DOUBLE
from treegui.model.tree import Tree


@dataclass(frozen=True, eq=False)
class PointScale:
    decimals: int = 0  # Of every number of points. Below 0, they are tens, hundreds and so on.
    # A tree of one split, on a row's `standing`, with the figures of the training rows.
    bands: Tree = field(default_factory=lambda: Tree.of([None]))
    # A lender's scale: a total, the odds against the outcome there, and the points that double those odds.
    anchor: tuple[float, float, float] | None = None
    # For an amount: a total beyond one of these counts as that limit.
    limits: tuple[float, float] = (-math.inf, math.inf)
    # For two classes, to draw the bands again without the training rows. Each row of it has a total, the number of
    # training rows with that total, and their weight in each class. Older scorecards have none.
    counts: Floats = field(default_factory=lambda: np.zeros((0, 4)))

    @property
    def even(self) -> float:
        """The total at which the odds are even."""
        return self.anchor[0] - self.anchor[2] * math.log2(self.anchor[1]) if self.anchor else 0.0

    @property
    def to_double(self) -> float:
        """The points that double the odds of the outcome."""
        return -self.anchor[2] if self.anchor else POINTS_TO_DOUBLE

    @property
    def toward_outcome(self) -> int:
        """1 if more points make the outcome likelier, and -1 if they make it rarer."""
        return -1 if self.anchor else 1

    def is_taken(self, target: Target) -> Array:
        """For each node of `bands`, whether the budget stretches to it."""
        return np.equal(node_classes(self.bands, target), target.acted_on)

    def to_document(self, standing: tuple[Feature, ...]) -> Json:
        """`standing` has the one feature that the bands split on."""
        lowest, highest = (limit if math.isfinite(limit) else None for limit in self.limits)
        return filled(
            decimals=self.decimals,
            anchor=list(self.anchor or ()),
            lowest=lowest,
            highest=highest,
            bands=list(node_documents(self.bands, standing)),
            counts=self.counts.tolist(),
        )

    @classmethod
    def from_document(cls, document: Json, target: Target) -> Self:
        decimals, nodes = document["decimals"], document["bands"]
        require(isinstance(decimals, int) and abs(decimals) <= np.finfo(float).maxexp, "its decimals are not a count")
        standing = tuple(Feature(str(node["split"]["column"]), "number") for node in nodes[:1] if "split" in node)
        anchor = None
        if "anchor" in document:
            total, odds, to_double = map(finite, document["anchor"])
            require(target.is_binary and odds > 0 and to_double > 0, "its scale of points is unsound")
            anchor = total, odds, to_double
        lowest = finite(document["lowest"]) if "lowest" in document else -math.inf
        highest = finite(document["highest"]) if "highest" in document else math.inf
        require(lowest <= highest, "its lowest total is above its highest")
        counts = np.array(list(map(finites, document.get("counts", ())))).reshape(-1, 4)
        are_sound = target.is_binary and (counts[:, 1:] >= 0).all() and counts[:, 2:].any(axis=1).all()
        require(are_sound or not len(counts), "its counts of rows by total are unsound")
        return cls(decimals, read_tree(nodes, standing, target.width), anchor, (lowest, highest), counts)

"""A scorecard: a start, and a few small trees whose points are added to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np

from treegui.base.arrays import Array, Floats, Integers, Mask
from treegui.base.progress import Progress
from treegui.base.words import count
from treegui.model.deciding.nodes import node_classes
from treegui.model.features import Feature
from treegui.model.kinds.single_tree import SingleTree
from treegui.model.predictor import Explanation, Predictor, Results
from treegui.model.routing import Columns, route
from treegui.model.stored.nodes import node_documents, read_tree
from treegui.model.stored.values import Json, require
from treegui.model.targets import Target
from treegui.model.tree import Mark, Split, Tree
from treegui.model.words.scorecard import asking_trees, sum_lines

_MOST_POINTS = 10_000  # For a class, at the start or in a leaf. Every possible total is listed to find the pass marks.


@dataclass(frozen=True, eq=False)
class PointScale:
    decimals: int = 0  # Of every number of points. Below 0, they are tens, hundreds and so on.
    # A tree of one split, on a row's `standing`, with the figures of the training rows.
    bands: Tree = field(default_factory=lambda: Tree.of([None]))

    def is_taken(self, target: Target) -> Array:
        """For each node of `bands`, whether the budget stretches to it."""
        return np.equal(node_classes(self.bands, target), target.outcome)


@dataclass(frozen=True, eq=False)
class Scorecard(Predictor):
    """`base` is the start. Each tree adds to all of its totals, which `Target.from_points` turns into values."""

    has_points, top_depth = True, 1

    scale: PointScale = field(default_factory=PointScale)

    def totals(self, columns: Columns, rows: int | Integers) -> Floats:
        """Each row's points, as a reader would add them up."""
        total = sum(tree.value.take(route(tree, columns, rows).leaves, axis=0) for tree in self.trees)
        return np.round(np.add(total, self.base), self.scale.decimals)

    def values(self, columns: Columns, rows: int | Integers, progress: Progress | None = None) -> Floats:
        return self.target.from_points(self.totals(columns, rows))

    def results(self, columns: Columns, rows: int | Integers, progress: Progress | None = None) -> Results:
        return self.results_of_totals(self.totals(columns, rows))

    def results_of_totals(self, totals: Floats) -> Results:
        """A row's own chances decide, but a budget goes to whole bands."""
        target = self.target
        values = target.from_points(totals)
        bands = route(self.scale.bands, [standing(totals, values, target)], len(totals)).leaves
        if target.decision.budget is None:
            decisions = target.decide(values)
        else:
            otherwise = target.decision.decide_without(values, target.outcome)
            decisions = np.where(self.scale.is_taken(target)[bands], target.outcome, otherwise)
        return Results(values, [decisions], totals=totals, bands=bands)

    @cached_property
    def outline(self) -> Tree:
        return joined(self.trees, self.base)

    @property
    def added_points(self) -> Floats:
        outline = self.outline
        return np.where(outline.is_leaf & (outline.depth > self.top_depth), outline.value.max(axis=1), 0)

    def with_outline(self, outline: Tree) -> Self:
        return replace(self, trees=parted(outline))

    def shown(self, collapsed: Mask) -> Mask:
        """A tree that asks nothing goes, unless it was the user who collapsed it, or it is the last."""
        outline, is_shown = self.outline, super().shown(collapsed)
        tops = outline.children(0)
        is_shown[tops] = ~(collapsed | outline.is_leaf)[tops] | outline.marked(Mark.COLLAPSED)[tops]
        is_shown[tops[0]] |= not is_shown[tops].any()
        return is_shown

    def pruned(self, collapsed: Mask) -> Self:
        return replace(self, trees=tuple(compress(super().pruned(collapsed).trees, self.shown(collapsed)[1:])))

    @cached_property
    def banded(self) -> SingleTree:
        target = self.target
        name = "Total points" if len(self.base) == 1 else f"Chance of {target.class_names[target.outcome]}"
        return SingleTree((Feature(name, "number"),), self.targets, (self.scale.bands,), self.algorithm)

    @property
    def group_decisions(self) -> Array | None:
        """Only a budget between two classes gives all the rows of a band one decision."""
        is_by_band = self.target.decision.budget is not None and self.target.is_binary
        return self.banded.group_decisions if is_by_band else None

    @property
    def size_text(self) -> str:
        return count(self.n_splits, "question")

    def explain(self, case: Columns) -> Explanation:
        *steps, total = sum_lines(self, case)
        paths = [(at - 1, *tree.branches_to(route(tree, case, 1).leaves[0])) for at, tree in asking_trees(self).items()]
        return Explanation(steps, total, list(map(self.outline.follow, paths)))

    @property
    def node_width(self) -> int:
        return self.target.n_scores

    @classmethod
    def recognises(cls, document: Json, n_trees: int) -> bool:
        return "scale" in document

    def to_document(self) -> Json:
        bands = list(node_documents(self.scale.bands, self.banded.features))
        return super().to_document() | {"scale": {"decimals": self.scale.decimals, "bands": bands}}

    def with_document(self, document: Json) -> Self:
        decimals, nodes = document["scale"]["decimals"], document["scale"]["bands"]
        require(self.base and len(self.targets) == 1, "it has a scale, but no one starting score")
        require(isinstance(decimals, int) and abs(decimals) <= np.finfo(float).maxexp, "its decimals are not a count")
        points = np.concatenate([self.base, *(tree.value.ravel() for tree in self.trees)])
        are_whole = not decimals and not (points % 1).any() and np.abs(points).max() <= _MOST_POINTS
        require(are_whole or self.target.has_amounts, "its points are not whole numbers of a sane size")
        columns = tuple(Feature(str(node["split"]["column"]), "number") for node in nodes[:1] if "split" in node)
        return replace(self, scale=PointScale(decimals, read_tree(nodes, columns, self.target.width)))


def standing(totals: Floats, values: Floats, target: Target) -> Floats:
    """What rows are ranked and banded by: their total or, where each class has one, the chance of the outcome."""
    return np.ascontiguousarray(totals[:, 0] if totals.shape[1] == 1 else values[:, target.outcome])


def joined(trees: Sequence[Tree], start: Sequence[float] = ()) -> Tree:
    """Under one root, which stands for the start. It tests nothing, so no row is ever routed down an outline."""
    fork = Tree.stump(Split(0, keys=tuple(range(len(trees) - 1)), blank_branch=0))
    fork = fork.having(rows=trees[0]["rows"][0], weight=trees[0]["weight"][0], marks=Mark.EXPANDED, strength=1)
    outline = fork.grafted(dict(enumerate(trees, start=1)))
    points = np.nan_to_num(outline.value)
    if len(start):
        if not points.size:  # No tree has its points yet, as when the only one has just been edited.
            points = np.zeros((len(outline), len(start)))
        points[0] = start
    return replace(outline, mean=points, value=points)


def parted(outline: Tree) -> tuple[Tree, ...]:
    return tuple(outline.subtree(top) for top in outline.children(0))

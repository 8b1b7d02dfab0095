"""A scorecard: a start, and a list of lines whose points are added to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np

from treegui.base.arrays import Array, Floats, Mask
from treegui.base.progress import Progress
from treegui.base.words import count
from treegui.model.features import Feature
from treegui.model.kinds.point_scale import PointScale
from treegui.model.kinds.single_tree import SingleTree
from treegui.model.lines import Line
from treegui.model.predictor import Explanation, Predictor, Results
from treegui.model.routing import Columns, Rows, n_rows_in, route
from treegui.model.stored.lines import Entry, as_tree
from treegui.model.stored.older_scorecards import as_lines
from treegui.model.stored.values import Json, filled, require
from treegui.model.targets import Target
from treegui.model.targets.classes import POINTS_TO_DOUBLE
from treegui.model.tree import Mark, Split, Tree
from treegui.model.words.scorecard import band_decisions, explained

_MOST_POINTS = 10_000  # For a class, at the start or from a line. Pass marks are found by listing every total.


@dataclass(frozen=True, eq=False)
class Scorecard(Predictor):
    """`base` is the start. Each of its `lines` adds to all of its totals, which `values_of` turns into values."""

    scale: PointScale = field(default_factory=PointScale)
    entries: tuple[Entry, ...] = ()  # One for each tree, if it has any lines.

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        return tuple(filter(None, map(Entry.read, self.entries, self.trees)))

    def with_lines(self, lines: Sequence[Line], strengths: Sequence[float] = ()) -> Self:
        """In this order, and with the points that they have. Pruning hides a line at its strength."""
        pairs = zip(lines, strengths or [1.0] * len(lines), strict=True)
        kept = [as_tree(line, strength, self.node_width, self.scale.decimals) for line, strength in pairs]
        nothing = np.zeros((1, self.node_width))
        trees = [tree for tree, _ in kept] or [replace(Tree.of([None]), mean=nothing, value=nothing)]
        everyone = self.scale.bands
        for tree in trees:
            tree["rows"][0], tree["weight"][0] = everyone["rows"][0], everyone["weight"][0]
        return replace(self, trees=tuple(trees), entries=tuple(entry for _, entry in kept))

    def upgraded(self, collapsed: Mask | None = None) -> Self:
        if self.entries or not (len(self.joined_tree) > 2 or self.tree.value.any()):
            return self
        collapsed = np.zeros(len(self.joined_tree), bool) if collapsed is None else collapsed
        start, lines, strengths = as_lines(self.base, self.trees, self._by_tree(collapsed))
        return replace(self, base=start).with_lines(lines, strengths)

    @cached_property
    def n_splits(self) -> int:
        return len(self.lines)

    @cached_property
    def n_leaves(self) -> int:
        """Its lines and its start."""
        return len(self.lines) + 1

    @cached_property
    def sloped_features(self) -> set[int]:
        return {line.feature for line in self.lines if line.slope}

    @cached_property
    def lines_by_feature(self) -> dict[int, list[int]]:
        """The places of each column's lines."""
        places: dict[int, list[int]] = {}
        for place, line in enumerate(self.lines):
            places.setdefault(line.feature, []).append(place)
        return places

    def feature_points(self, columns: Columns, rows: Rows) -> dict[int, Floats]:
        """What each column's lines give to each row, for each total."""
        return {feature: self._points(places, columns, rows) for feature, places in self.lines_by_feature.items()}

    def _points(self, places: Sequence[int], columns: Columns, rows: Rows) -> Floats:
        points = np.zeros((n_rows_in(rows), len(self.base)))
        for place in places:
            points += self.lines[place].points_of(columns, rows, self.scale.decimals)
        return points

    def totals(self, columns: Columns, rows: Rows) -> Floats:
        """Each row's points, as a reader would add them up."""
        total = self._points(range(len(self.lines)), columns, rows) + self.base
        return np.round(total, self.scale.decimals).clip(*self.scale.limits)

    @cached_property
    def total_range(self) -> tuple[float, float]:
        """No row's first total lies outside it."""
        given = [tree.value[tree.is_leaf, 0] for tree in self.trees]
        least, most = (self.base[0] + sum(map(end, given)) for end in (min, max))
        low, high = np.clip([least, most], *self.scale.limits).tolist()
        return low, high

    def values_of(self, totals: Floats) -> Floats:
        return self.target.from_points((totals - self.scale.even) * (POINTS_TO_DOUBLE / self.scale.to_double))

    def values(self, columns: Columns, rows: Rows, progress: Progress | None = None) -> Floats:
        return self.values_of(self.totals(columns, rows))

    def results(self, columns: Columns, rows: Rows, progress: Progress | None = None) -> Results:
        return self.results_of_totals(self.totals(columns, rows), self.row_amounts(columns, rows))

    def results_of_totals(self, totals: Floats, amounts: Floats | None = None) -> Results:
        """A row's own chances decide, with any `amounts` of its own. A budget that has no cut goes to whole bands."""
        target = self.target
        values = self.values_of(totals)
        bands = route(self.scale.bands, [standing(totals, values, target)], len(totals)).leaves
        if target.decision.takes_whole_groups:
            otherwise = target.decision.decide_without(values, target.acted_on, amounts)
            decisions = np.where(self.scale.is_taken(target)[bands], target.acted_on, otherwise)
        else:
            decisions = self.decide(values, amounts)[0]
        return Results(values, [decisions], totals=totals, bands=bands, amounts=amounts)

    @cached_property
    def joined_tree(self) -> Tree:
        """Under one root, which stands for the start and is never collapsed. No row is routed down this tree."""
        root = Tree.stump(Split(0, keys=tuple(range(len(self.trees) - 1)), blank_branch=0))
        root = root.having(rows=self.tree["rows"][0], weight=self.tree["weight"][0], marks=Mark.EXPANDED, strength=1)
        return root.grafted(dict(enumerate(self.trees, start=1)))

    def _by_tree(self, of_joined_tree: Mask) -> list[Mask]:
        return [of_joined_tree[self.joined_tree.under(top)] for top in self.joined_tree.children(0)]

    def shown(self, collapsed: Mask) -> Mask:
        """The tree of a hidden line goes, unless it is the last."""
        joined, is_shown = self.joined_tree, super().shown(collapsed)
        tops = joined.children(0)
        is_shown[tops] = ~(collapsed | joined.is_leaf)[tops]
        is_shown[tops[0]] |= not is_shown[tops].any()
        return is_shown

    def can_be_pruned(self, has_training_rows: bool) -> bool:
        """Its points must be refitted each time."""
        return has_training_rows

    def pruned(self, collapsed: Mask) -> Self:
        is_shown = self.shown(collapsed)[1:].tolist()
        trees = compress(map(Tree.pruned, self.trees, self._by_tree(collapsed)), is_shown)
        return replace(self, trees=tuple(trees), entries=tuple(compress(self.entries, is_shown)))

    @cached_property
    def banded(self) -> SingleTree:
        target = self.target
        name = "Total points" if len(self.base) == 1 else f"Chance of {target.class_names[target.outcome]}"
        return SingleTree((Feature(name, "number"),), self.targets, (self.scale.bands,), self.algorithm)

    @cached_property
    def group_decisions(self) -> Array | None:
        return band_decisions(self)

    @property
    def size_text(self) -> str:
        return count(self.n_splits, "line")

    def explain(self, case: Columns) -> Explanation:
        return explained(self, case)

    @property
    def node_width(self) -> int:
        return self.target.n_scores

    def to_document(self) -> Json:
        scale, lines = self.scale.to_document(self.banded.features), [entry.to_document() for entry in self.entries]
        return super().to_document() | filled(scale=scale, lines=lines)

    def with_document(self, document: Json) -> Self:
        require(self.base and len(self.targets) == 1, "it has a scale, but no one starting score")
        scale, lines = PointScale.from_document(document["scale"], self.target), document.get("lines", ())
        points = np.concatenate([self.base, *(tree.value.ravel() for tree in self.trees)])
        are_whole = not scale.decimals and not (points % 1).any() and np.abs(points).max() <= _MOST_POINTS
        require(are_whole or self.target.has_amounts, "its points are not whole numbers of a sane size")
        require(len(lines) in (0, len(self.trees)), "its lines do not match its trees")
        entries = tuple(Entry.from_document(*pair, len(self.base)) for pair in zip(lines, self.trees, strict=False))
        return replace(self, scale=scale, entries=entries)


def standing(totals: Floats, values: Floats, target: Target) -> Floats:
    """What rows are ranked and banded by: their total or, where each class has one, the chance of the outcome."""
    return np.ascontiguousarray(totals[:, 0] if totals.shape[1] == 1 else values[:, target.outcome])

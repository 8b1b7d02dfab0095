"""A scorecard's lines as they are kept: the questions of each in a small tree, and the rest in an `Entry` beside it.

So the code that finds a tree's columns, recodes its categories or stores it works for a scorecard too.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from treegui.model.lines import Branch, Line, Slope
from treegui.model.stored.values import Json, filled, finite, finites, require
from treegui.model.tree import Mark, Tree

BETWEEN_ENDS = 1  # The branch of a slope's split in which the points rise.


@dataclass(frozen=True)
class Entry:
    path: tuple[int, ...]  # The branches from the top of its tree to the line's own leaf.
    line: Line  # Its questions, name and marks are read from its tree, and not from here.

    def read(self, tree: Tree) -> Line | None:
        """None if the tree has been pruned."""
        leaf = tree.follow(self.path)
        if tree.depth[leaf] < len(self.path):
            return None
        line = with_path(self.line, tree, leaf)
        if line.slope is None:
            return line
        split = line.branches[-1].split
        low, high = split.keys
        slope = replace(line.slope, feature=split.feature, low=low, high=high, saw_blanks=split.saw_blanks)
        return replace(line, branches=line.branches[:-1], slope=slope)

    def to_document(self) -> Json:
        line, slope = self.line, self.line.slope
        return filled(
            path=list(self.path),
            points=list(line.points),
            slope=slope and {"per": slope.per, "blank_as": slope.blank_as},
            rows=int(line.rows),
            weight=line.weight if line.weight != line.rows else None,
            observed=list(line.observed),
            halves=list(line.halves),
            average=list(line.average),
            importance=line.importance,
        )

    @classmethod
    def from_document(cls, document: Json, tree: Tree, n_totals: int) -> "Entry":
        path = tuple(document["path"])
        require(path and all(isinstance(branch, int) and branch >= 0 for branch in path), "a line has no path")
        points, observed, halves, average = (
            finites(document.get(key, ())) for key in ("points", "observed", "halves", "average")
        )
        is_shaped = len(points) == n_totals and {len(observed), len(average)} <= {0, n_totals} and len(halves) in (0, 2)
        require(is_shaped, "a line's points do not match its target")
        slope = None
        if "slope" in document:
            slope = Slope(0, 0, 0, finite(document["slope"]["per"]), finite(document["slope"]["blank_as"]))
            require(slope.per > 0, "a slope has no unit")
        rows, weight = int(finite(document["rows"])), finite(document.get("weight", document["rows"]))
        line = Line((), slope, points, rows, weight, observed, halves, average, finite(document["importance"]))
        entry = cls(path, line)
        entry.read(tree)  # A slope's split must have two ends.
        return entry


def with_path(line: Line, tree: Tree, leaf: int) -> Line:
    """With the questions, the names and the marks on the way to a leaf."""
    path = tree.path(leaf)
    branches = tuple(
        Branch(tree.split(parent), int(child - tree.first_child[parent]), tree.categories.get(child, ()))
        for parent, child in pairwise(path)
    )
    name = ", ".join(tree.names[node] for node in path if node in tree.names)
    is_edited = bool(tree.marked(Mark.EDITED | Mark.LOCKED)[path].any())
    is_removed = bool(tree.marked(Mark.COLLAPSED)[0])
    return replace(line, branches=branches, name=name, is_edited=is_edited, is_removed=is_removed)


def as_tree(line: Line, strength: float, n_totals: int, decimals: int) -> tuple[Tree, Entry]:
    """Each leaf's value is what it gives. Between a slope's ends, that is what it gives at the low one."""
    steps = [*line.branches, *([Branch(line.slope.split, BETWEEN_ENDS)] if line.slope else [])]
    tree, leaf = Tree.of([None]), 0
    categories: dict[int, tuple[int, ...]] = {}
    for step in steps:
        tree = tree.grafted({leaf: Tree.stump(step.split)})
        leaf = int(tree.first_child[leaf]) + step.branch
        categories |= {leaf: step.met} if step.met else {}
    line = replace(line, points=line.points or (0.0,) * n_totals)
    value = np.zeros((len(tree), n_totals))
    if slope := line.slope:
        slope = replace(slope, blank_as=slope.low) if np.isnan(slope.blank_as) else slope
        line = replace(line, slope=slope)
        value[leaf + 1 : leaf + 3] = line.points_along(slope.distances(np.array([slope.high, np.nan])), decimals)
    else:
        value[leaf] = line.points
    is_own = np.arange(len(tree)) == leaf
    marks = np.where(tree.is_leaf, 0, Mark.EDITED * line.is_edited)
    marks[0] |= Mark.COLLAPSED * line.is_removed
    tree = tree.having(marks=marks, strength=strength, rows=is_own * line.rows, weight=is_own * line.weight)
    names = {leaf: line.name} if line.name else {}
    tree = replace(tree, mean=value, value=value, variance=value[:, :0], names=names, categories=categories)
    return tree, Entry(tuple(step.branch for step in steps), line)

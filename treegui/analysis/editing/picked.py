"""The node that the user has picked, in a single tree or in one of a scorecard's."""

from dataclasses import dataclass
from functools import cached_property

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing.small_trees import small_tree


@dataclass(frozen=True, eq=False)
class Picked:
    whole: Analysis
    outline_node: int

    @classmethod
    def of(cls, analysis: Analysis, branches: tuple[int, ...] | None) -> "Picked | None":
        """A scorecard's start is no node of any tree."""
        if branches is None or not analysis.can_be_pruned or (analysis.has_scorecard and not branches):
            return None
        return cls(analysis, analysis.model.outline.follow(branches))

    @property
    def branches(self) -> tuple[int, ...]:
        return self.whole.model.outline.branches_to(self.outline_node)

    @cached_property
    def analysis(self) -> Analysis:
        """Of the single tree that holds the node. For a scorecard's, that is work for a worker."""
        return small_tree(self.whole, self.branches[0]) if self.whole.has_scorecard else self.whole

    @property
    def node(self) -> int:
        """In that single tree."""
        return self.analysis.model.tree.follow(self.branches[1:]) if self.whole.has_scorecard else self.outline_node

"""The node that the user has picked, and the editor for the kind of model that it is in."""

from dataclasses import dataclass
from functools import cached_property

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing.editor import Editor
from treegui.analysis.editing.small_trees import ScorecardEditor
from treegui.model.kinds import Scorecard

_FOR_ONE_TREE = Editor()
_EDITORS: dict[type, Editor] = {Scorecard: ScorecardEditor()}


def editor_of(analysis: Analysis) -> Editor:
    return _EDITORS.get(type(analysis.fit and analysis.fit.grown), _FOR_ONE_TREE)


@dataclass(frozen=True, eq=False)
class Picked:
    whole: Analysis
    outline_node: int

    @classmethod
    def of(cls, analysis: Analysis, branches: tuple[int, ...] | None) -> "Picked | None":
        """A scorecard's start is no node of any tree."""
        if branches is None or not analysis.can_be_pruned or len(branches) < analysis.model.top_depth:
            return None
        return cls(analysis, analysis.model.outline.follow(branches))

    @property
    def branches(self) -> tuple[int, ...]:
        return self.whole.model.outline.branches_to(self.outline_node)

    @cached_property
    def analysis(self) -> Analysis:
        """Of the single tree that holds the node. For a scorecard's, that is work for a worker."""
        return editor_of(self.whole).tree_at(self.whole, self.branches)

    @property
    def node(self) -> int:
        """In that single tree."""
        return self.analysis.model.tree.follow(self.branches[self.whole.model.top_depth :])

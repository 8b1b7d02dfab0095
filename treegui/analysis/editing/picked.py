"""The node that the user has picked, and the editor for the kind of model."""

from dataclasses import dataclass

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing.editor import Editor, ScorecardEditor
from treegui.model.kinds import Scorecard

_FOR_ONE_TREE = Editor()
_EDITORS: dict[type, Editor] = {Scorecard: ScorecardEditor()}


def editor_of(analysis: Analysis) -> Editor:
    return _EDITORS.get(type(analysis.fit and analysis.fit.grown), _FOR_ONE_TREE)


@dataclass(frozen=True, eq=False)
class Picked:
    analysis: Analysis
    node: int

    @classmethod
    def of(cls, analysis: Analysis, branches: tuple[int, ...] | None) -> "Picked | None":
        return (
            cls(analysis, analysis.model.tree.follow(branches)) if branches is not None and analysis.has_tree else None
        )

    @property
    def branches(self) -> tuple[int, ...]:
        return self.analysis.model.tree.branches_to(self.node)

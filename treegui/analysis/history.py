"""Undo is a list of analyses, each with the name of the step that made it."""

from dataclasses import replace

from treegui.analysis.analysis import Analysis

_MOST_STEPS = 200


class History:
    """Steps are bare copies, without the figures for every row that an analysis gathers while it is shown."""

    def __init__(self, first: Analysis) -> None:
        self._steps: list[tuple[str, Analysis]] = [("", replace(first))]
        self._at = 0

    @property
    def current(self) -> Analysis:
        return self._steps[self._at][1]

    @property
    def undo_name(self) -> str:
        """Empty when there is nothing to undo."""
        return self._steps[self._at][0] if self._at else ""

    @property
    def redo_name(self) -> str:
        return self._steps[self._at + 1][0] if self._at + 1 < len(self._steps) else ""

    def add(self, name: str, analysis: Analysis, joins: bool = False) -> None:
        """A step that `joins` takes the place of the last if it has the same name, as the moves of a slider do."""
        kept = self._at if joins and self.undo_name == name and not self.redo_name else self._at + 1
        self._steps = [*self._steps[:kept], (name, replace(analysis))][-_MOST_STEPS:]
        self._at = len(self._steps) - 1

    def undo(self) -> None:
        self._at = max(self._at - 1, 0)

    def redo(self) -> None:
        self._at = min(self._at + 1, len(self._steps) - 1)

"""Undo is a list of analyses, each with the name of the step that made it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from treegui.analysis.analysis import Analysis
from treegui.analysis.routine import RememberedExport, with_export

_MOST_STEPS = 200  # Each new step counts the bytes of all, so their number needs a bound too.
MOST_BYTES = 500e6  # For what only earlier steps need. More could make a laptop swap. One step can always be undone.


class _Entry(NamedTuple):
    name: str
    analysis: Analysis
    sizes: dict[int, int]  # The bytes in each of its large parts, by identity, as steps share most of them.


class History:
    def __init__(self, first: Analysis) -> None:
        self._entries = [_entry("", first)]
        self._at = 0

    @property
    def current(self) -> Analysis:
        return self._entries[self._at].analysis

    @property
    def undo_name(self) -> str:
        """Empty when there is nothing to undo."""
        return self._entries[self._at].name if self._at else ""

    @property
    def redo_name(self) -> str:
        return self._entries[self._at + 1].name if self._at + 1 < len(self._entries) else ""

    def add(self, name: str, analysis: Analysis, joins: bool = False) -> None:
        """A step that `joins` takes the place of the last if it has the same name."""
        kept = self._at if joins and self.undo_name == name and not self.redo_name else self._at + 1
        entry = _entry(name, replace(analysis, exports=self.current.exports))
        self._entries = _within_bounds([*self._entries[:kept], entry])
        self._at = len(self._entries) - 1

    def remember(self, export: RememberedExport) -> None:
        """In every step, since exporting changes nothing on the screen that undo could take back."""
        if (exports := with_export(self.current.exports, export)) != self.current.exports:
            self._entries = [
                entry._replace(analysis=replace(entry.analysis, exports=exports)) for entry in self._entries
            ]

    def undo(self) -> None:
        self._at = max(self._at - 1, 0)

    def redo(self) -> None:
        self._at = min(self._at + 1, len(self._entries) - 1)


def _entry(name: str, analysis: Analysis) -> _Entry:
    bare = analysis.bare()
    return _Entry(name, bare, {id(part): size for part, size in _large_parts(bare)})


def _large_parts(analysis: Analysis) -> Iterator[tuple[object, int]]:
    for table in analysis.tables:
        yield table.frame, 8 * table.frame.size
        if table.cells:
            yield table.cells, table.cells.nbytes
    fits = filter(None, [analysis.fit, *(kept.fit for kept in analysis.kept)])
    for tree in (tree for fit in fits for tree in fit.grown.trees):
        for values in (tree.nodes, tree.keys, tree.mean, tree.variance, tree.value):
            yield values, values.nbytes
    if setup := analysis.rows.setup:
        whole = setup.whole
        for array in (*whole.columns, *whole.truth, whole.rows, whole.weights, whole.groups):
            if array is not None:
                yield array, array.nbytes


def _within_bounds(entries: list[_Entry]) -> list[_Entry]:
    counted, total = set(entries[-1].sizes), 0
    for kept, entry in enumerate(reversed(entries[-_MOST_STEPS:])):
        total += sum(size for part, size in entry.sizes.items() if part not in counted)
        counted.update(entry.sizes)
        if total > MOST_BYTES and kept >= 2:
            return entries[-kept:]
    return entries[-_MOST_STEPS:]

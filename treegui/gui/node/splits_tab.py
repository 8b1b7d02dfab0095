"""Why this split? Every column's best, ranked, and the editor for the one that is picked."""

from dataclasses import dataclass
from functools import cache, partial

from treegui.analysis.editing.candidates import Candidate, NodeRows
from treegui.analysis.editing.edits import Picked
from treegui.analysis.editing.obstacles import next_split
from treegui.analysis.session import Session
from treegui.base.progress import Progress
from treegui.base.words import percent
from treegui.gui.node.sections import GroupSection
from treegui.gui.node.split_editor import SplitEditor
from treegui.gui.widgets.basic import column, label, tip
from treegui.gui.widgets.panel import lacking
from treegui.gui.widgets.table_view import SmallTable
from treegui.model.tree import Mark
from treegui.present.nodes.maths import split_in_brief

_GAIN = "Pick a split to try it. Gain is the share of the variation that it explains. A p over 0.05 could be chance."
_COMPARING = (
    "Pick a split to try it. A difference always explains little of the rows, so go by p: over 0.05 could be chance."
)
_LOOKED_AHEAD = "●\N{NO-BREAK SPACE}was chosen by looking ahead."
_MEASURE = "Each column's best split. Variation is measured by {}."
_CHANCE = (
    "p is how often chance alone would give as good a split, allowing for every column and cut that could be tried."
)
_MOST_LINES = 3  # Most of them wrap, and the editor must stay in sight under them.


@dataclass(frozen=True)
class _Found:
    """The node's own split comes first, if it has one."""

    picked: Picked
    rows: NodeRows
    candidates: list[Candidate]
    has_current: bool
    obstacle: str  # Why the method would not split a leaf.

    @property
    def looked_ahead(self) -> bool:
        """Whether the learner passed over a split that gains more at once."""
        analysis = self.rows.analysis
        is_edited = analysis.model.tree.marked(Mark.EDITED | Mark.LOCKED)[self.rows.node]
        is_beaten = self.has_current and any(other.gain > self.candidates[0].gain for other in self.candidates)
        return bool(is_beaten and analysis.options.learner.looks_ahead and not is_edited)


def _search(picked: Picked, progress: Progress) -> _Found:
    node, tree, rows = picked.node, picked.analysis.model.tree, NodeRows(picked.analysis, picked.node)
    current = [] if tree.is_leaf[node] or not len(rows.problem.rows) else [rows.preview(tree.split(node))]
    others = [other for other in rows.candidates(progress) if not current or not rows.is_same(other, current[0])]
    best = None if current else next_split(rows, others)
    return _Found(picked, rows, current + others, bool(current), best if isinstance(best, str) else "")


class SplitsTab(GroupSection):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.about, self.table, self.editor = label(role="note"), SmallTable(_MOST_LINES), SplitEditor(session)
        self.found: _Found | None = None
        self.table.picked.connect(lambda row, _: self._pick(row))
        self.set_content(column(self.about, self.table, self.editor))

    def show_group(self, picked: Picked) -> None:
        self.editor.setEnabled(False)
        self.found = None
        if not self.explain(lacking(picked.analysis)):
            self.present(partial(_search, picked), self._draw)

    def _draw(self, found: _Found) -> None:
        if found.obstacle and not found.candidates:
            self.explain(found.obstacle)
            return
        self.found = found
        self.about.setToolTip(tip(f"{_MEASURE.format(found.rows.measure)} {_CHANCE}"))
        if found.obstacle:
            self.about.setText(f"{found.obstacle} You can still split it by hand.")
        elif found.rows.analysis.options.compare:
            self.about.setText(_COMPARING)
        else:
            self.about.setText(f"{_GAIN} {_LOOKED_AHEAD}" if found.looked_ahead else _GAIN)

        @cache
        def cells(row: int) -> tuple[str, str, str]:
            candidate, mark = found.candidates[row], "● " if found.has_current and row == 0 else ""
            gain = percent(found.rows.share_of(candidate.gain), 1)
            return mark + split_in_brief(candidate), gain, candidate.significance.brief

        headings = ["Split", "Gain", "p"]
        self.table.show_cells("Candidate splits", headings, len(found.candidates), lambda row, place: cells(row)[place])
        self.table.point_at(0)
        self._pick(0)

    def _pick(self, row: int) -> None:
        if self.found:
            self.editor.begin(self.found.rows, self.found.candidates[row].split, self.found.picked.branches)

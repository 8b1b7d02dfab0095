"""The picked line of a scorecard: its figures, and the controls that move, name or remove it."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

import numpy as np
from PySide6.QtWidgets import QCheckBox

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing import lines
from treegui.analysis.editing.candidates import NodeRows
from treegui.analysis.editing.editor import NEEDS_OWN_ROWS, card_of
from treegui.analysis.session import Session
from treegui.base.progress import Progress
from treegui.base.words import count, shortened
from treegui.gui.node.branch_editors import CutEditor, SplitColumn
from treegui.gui.scorecard.view import remove_picked_line
from treegui.gui.style import GRID, SIDE_MARGIN
from treegui.gui.widgets.basic import STRETCH, button, column, holding, label, row, scrolling, show_text
from treegui.gui.widgets.fields import TickList, text_field
from treegui.gui.widgets.panel import Panel
from treegui.model.lines import Line
from treegui.model.tree import Split
from treegui.model.words.attributes import Attribute
from treegui.present.scorecard import LineSummary, line_summary

_LONGEST_CONDITION = 400  # Characters.
_MOST_LISTED = 9  # Categories in sight.
_HINT = "Drag a blue line, or type its value."


@dataclass(frozen=True)
class _Shown:
    summary: LineSummary
    line: Line
    column: SplitColumn | None  # There is none without the training rows.


def _shown(analysis: Analysis, picked: Attribute, _: Progress) -> _Shown:
    line, found = card_of(analysis.model).lines[picked.line], None
    if analysis.rows.are_own:
        found = SplitColumn.of(NodeRows(lines.as_one_group(analysis), 0), line.feature)
    return _Shown(line_summary(analysis, picked), line, found)


class LinePanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.shown: _Shown | None = None
        self.split = Split(0)  # The line's own, as the user has changed it so far.
        self.points, self.condition, self.figures = label(role="figure"), label(role="strong"), label(role="muted")
        self.about, self.fault, self.cuts = label(role="heading"), label(role="caution"), CutEditor(_HINT)
        self.cuts.field.setToolTip("")
        self.cuts.changed.connect(self._take_cuts)
        self.cuts.refused.connect(partial(show_text, self.fault))
        self.categories = TickList[int]("Categories that meet it")
        self.blanks = QCheckBox("Blank cells meet it too")
        self.name = text_field("Name", hint="A name for this line, if you like")
        about = "All the points are then fitted again"
        self.apply = button("Use this line", self._apply, about, role="main")
        remove = button("Remove", partial(remove_picked_line, session), about, icon="close")
        controls = (self.cuts, self.categories, self.blanks, self.name, self.fault)
        self.editor = holding(column(self.about, *controls, row(self.apply, remove, grows=self.apply)))
        self.lack = label(NEEDS_OWN_ROWS, "note")
        figures = column(self.points, self.condition, self.figures, spacing=2)
        parts = column(figures, self.editor, self.lack, STRETCH, spacing=2 * GRID, margin=SIDE_MARGIN)
        self.set_content(column(scrolling(holding(parts))))
        session.selected.connect(self.invalidate)

    def refresh(self) -> None:
        if (picked := self.session.selection.attribute) is None:
            self.explain("Click a line of the scorecard to move it or to remove it.")
        else:
            self.present(partial(_shown, self.session.analysis, picked), self._draw)

    def _draw(self, shown: _Shown) -> None:
        self.shown, line, found = shown, shown.line, shown.column
        show_text(self.points, shown.summary.points)
        self.condition.setText(shortened(shown.summary.condition, _LONGEST_CONDITION))
        self.figures.setText("\n".join(shown.summary.figures))
        self.editor.setVisible(found is not None)
        self.lack.setVisible(found is None)
        if found is None:
            return
        self.split, has_cuts = line.splits[-1], found.thresholds is not None and bool(line.splits[-1].keys)
        is_listed = self.split.branches is not None
        self.about.setText("Move its ends" if line.slope else "Move its cut" if has_cuts else "Change it")
        self.name.setText(line.name)
        self.fault.hide()
        self.cuts.setVisible(has_cuts)
        self.categories.setVisible(is_listed)
        self.blanks.setVisible(line.slope is None and self.split.saw_blanks and (has_cuts or is_listed))
        self.blanks.setChecked(line.slope is None and self.split.blank_branch == line.branches[-1].branch)
        if has_cuts and found.thresholds:
            self.cuts.begin(found, found.thresholds)
            self.cuts.show_split(found, self.split)
        elif is_listed:
            self._list_categories(found, line)

    def _list_categories(self, found: SplitColumn, line: Line) -> None:
        rows, means, levels = found.distribution.rows.sum(axis=1), found.distribution.means, found.levels
        figure_text = found.rows.problem.targets[0].figure_text
        passes = line.branches[-1].passes({line.feature: np.array(levels, float)}, len(levels))
        names = {
            level: f"{found.feature.text(level)}: {figure_text(means[level])} in {count(round(rows[level]), 'row')}"
            for level in levels
        }
        self.categories.offer(names, set(compress(levels, passes)))
        listed = self.categories.list
        listed.setFixedHeight(listed.sizeHintForRow(0) * min(len(levels), _MOST_LISTED) + GRID)

    def _take_cuts(self, split: Split) -> None:
        if self.shown is None or self.shown.column is None:
            return
        if len(split.keys) != len(self.split.keys):
            wanted = count(len(self.split.keys), "cut")
            show_text(self.fault, f"This line has {wanted}. For another, add a line on the same column.")
            return
        self.split = replace(self.split, keys=split.keys)
        self.fault.hide()
        self.cuts.show_split(self.shown.column, self.split)

    def _apply(self) -> None:
        if self.shown is None or (not self.cuts.isHidden() and not self.cuts.take_typed()):
            return
        if not self.cuts.isHidden() and not self.fault.isHidden():
            return
        old, split = self.shown.line, self.split
        if not self.categories.isHidden():
            ticked = set(self.categories.ticked)
            split = lines.regrouped(old, {level: level in ticked for level in self.categories.items})
        if not self.blanks.isHidden():
            split = lines.with_blanks(old, split, self.blanks.isChecked())
        new = replace(old if split == old.splits[-1] else lines.moved(old, split), name=self.name.text().strip())
        self.session.reshape("Change a line", lambda analysis, _: lines.with_line(analysis, old, new))

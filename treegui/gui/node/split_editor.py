"""Changing one split by hand, with its children in view."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from treegui.analysis.editing import bands, edits
from treegui.analysis.editing.candidates import Candidate, NodeRows
from treegui.analysis.session import Branches, Session
from treegui.base.words import count, percent
from treegui.gui.node.branch_editors import CutEditor, GroupEditor, SplitColumn, letter
from treegui.gui.widgets.basic import button, changing_menu, column, label, menu_button, row
from treegui.gui.widgets.fields import Choice
from treegui.model.tree import Mark, Split
from treegui.model.words.wording import node_words

_MOST_PREVIEWED = 12  # Branches. Lines for more would fill the side panel.
_BANDS_OFFERED = (2, 3, 4, 5)


class SplitEditor(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.split = session, Split(0)
        self._branches: Branches = ()
        self.column: SplitColumn | None = None
        self.cuts, self.groups = CutEditor(), GroupEditor()
        self.groups.hide()
        self.blanks = Choice("Where blanks go", lambda branch: self._change(replace(self.split, blank_branch=branch)))
        self.bands_menu = changing_menu(self, self._offer_bands)
        about = "Find the best bands of this column, merge two branches, or split one further"
        self.bands = menu_button("More branches", self.bands_menu, about)
        self.preview = label(role="note")
        self.apply = button("Use this split", self._apply, role="main")
        self.cuts.changed.connect(partial(self._change, by_hand=True))
        self.cuts.refused.connect(self.preview.setText)
        self.groups.changed.connect(partial(self._change, by_hand=True))
        finish = row(self.bands, self.apply, grows=self.apply)
        self.setLayout(column(self.cuts, self.groups, self.preview, self.blanks, finish))

    def begin(self, rows: NodeRows, split: Split, branches: Branches) -> None:
        """`branches` lead to the node."""
        self._branches = branches
        self.setEnabled(False)
        self.bands_menu.clear()  # What it offers is for the last column.
        self.session.jobs.run(self, lambda _: SplitColumn.of(rows, split.feature), partial(self._draw, split))

    def _draw(self, split: Split, found: SplitColumn) -> None:
        self.column = found
        self.setEnabled(True)
        self.cuts.setVisible(found.thresholds is not None)
        self.groups.setVisible(found.thresholds is None)
        if found.thresholds is None:
            self.groups.begin(found)
        else:
            self.cuts.begin(found, found.thresholds)
        tree, node = found.rows.analysis.model.tree, found.rows.node
        self._change(split, by_hand=bool(tree.marked(Mark.EDITED)[node]) and split == tree.split(node))

    def _change(self, split: Split, by_hand: bool = False) -> None:
        if (found := self.column) is None:
            return
        self.split = split
        keyed = max(split.branches or [len(split.keys)]) + 1
        places = [(f"Blank cells go to branch {letter(branch)}", branch) for branch in range(keyed) if keyed > 1]
        self.blanks.offer([*places, ("Blank cells get their own branch", keyed)], split.blank_branch)
        (self.groups if found.thresholds is None else self.cuts).show_split(found, split)
        show = partial(self._show_children, found, by_hand)
        self.session.jobs.run(self.preview, lambda _: found.rows.preview(split), show)

    def _show_children(self, found: SplitColumn, by_hand: bool, candidate: Candidate) -> None:
        lines, tree = [], candidate.stump.tree
        for branch, child in enumerate(tree.children(0)[:_MOST_PREVIEWED]):
            words, rows = node_words(candidate.stump, child), count(int(tree["rows"][child]), "row")
            test = "" if found.thresholds is None else f"{words.test} → "  # Categories are in the list above.
            lines.append(f"Branch {letter(branch)}: {test}{words.observed or words.prediction}, in {rows}")
        sureness = candidate.significance.text(found.rows.analysis.options.learner.label, by_hand)
        lines.append(f"It explains {percent(found.rows.share_of(candidate.gain), 1)} of the variation. {sureness}")
        if candidate.undersized:
            lines.append(f"A branch has under {found.rows.min_leaf:,} rows, the smallest group, and will be marked.")
        self.preview.setText("\n".join(lines))

    def _offer_bands(self, menu: QMenu) -> None:
        if self.column is None:
            return
        rows, split = self.column.rows, self.split

        def offer(text: str, find: Callable[[], Split]) -> None:
            menu.addAction(text, partial(self._find, find))

        for n_bands in _BANDS_OFFERED:
            offer(f"The Best {n_bands} Bands", partial(bands.best_bands, rows, split.feature, n_bands))
        offer("As Many as Differ Significantly", partial(bands.significant_bands, rows, split.feature))
        branches = range(min(split.n_children, _MOST_PREVIEWED))
        menu.addSeparator()
        if split.n_children > 2:
            for branch in branches[:-1]:
                offer(f"Merge {letter(branch)} and {letter(branch + 1)}", partial(bands.merged, split, branch))
        menu.addSeparator()
        for branch in branches:
            offer(f"Split {letter(branch)} Further", partial(bands.divided, rows, split, branch))

    def _find(self, find: Callable[[], Split]) -> None:
        """Where there are no such bands, the preview says why."""
        explain = self.session.jobs.explaining(lambda error: self.preview.setText(str(error)))
        self.session.jobs.run(self, lambda _: find(), self._change, failed=explain)

    def _apply(self) -> None:
        if self.column and (self.column.thresholds is None or self.cuts.take_typed()):
            split, branches = self.split, self._branches
            name = f"Split on {self.column.feature.name}"
            self.session.edit(
                name, branches, lambda analysis, node, progress: edits.with_split(analysis, node, split, progress)
            )

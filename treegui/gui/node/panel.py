"""The picked group: its figure, its rule, what can be done to it, and folding sections that say more."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal

from treegui.analysis.session import Session
from treegui.base.words import shortened
from treegui.gui import style
from treegui.gui.dialogs import prompts
from treegui.gui.node.actions import NodeActions
from treegui.gui.node.sections import Figures, Maths, Sureness
from treegui.gui.node.splits_tab import SplitsTab
from treegui.gui.style import GRID, SIDE_MARGIN
from treegui.gui.widgets.basic import STRETCH, button, column, holding, label, menu_button, row, scrolling, show_text
from treegui.gui.widgets.cards import Chips, Flow, Section
from treegui.gui.widgets.panel import Panel, lacking
from treegui.present.nodes.figures import GroupSummary, group_summary

_LONGEST_CHIP = 160  # Characters.
_SETTLING_MS = 150  # A section takes its final height a few turns of Qt's loop after it is filled.


class NodePanel(Panel):
    rows_asked = Signal()

    def __init__(self, session: Session, actions: NodeActions) -> None:
        super().__init__(session)
        self.summary: GroupSummary | None = None
        self.name, self.figure = label(role="heading"), label(role="figure", wrap=False)
        self.meaning, self.counts, self.chips = label(), label(role="muted"), Chips()
        self.meaning.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.show_whole = button("Show the whole rule", self._show_whole_rule, role="link")
        self.see_rows = button("See its rows", self.rows_asked.emit, icon="table")
        naming = button("Name", actions.name.trigger, "Give this group a name of your own", icon="tag")
        self.more = menu_button(
            "", actions.menu, "Prune, lock, regrow, set the decision, or save the rows", "more", "more"
        )
        self.more.setAccessibleName("More for this group")
        self.splits, self.sureness = SplitsTab(session), Sureness(session)
        self.figures, self.maths = Figures(session), Maths(session)
        self.sections = {
            self.splits: Section("Split it further", self.splits),
            self.sureness: Section("How sure is it?", self.sureness),
            self.maths: Section("The maths", self.maths),
            self.figures: Section("Its figures", self.figures, is_open=True),
        }
        for section in self.sections.values():
            section.toggled.connect(partial(self._show_section, section))
        parts = column(
            self.name,
            column(row(self.figure, self.meaning, grows=self.meaning), self.counts, spacing=0),
            self.chips,
            self.show_whole,
            holding(Flow(self.see_rows, naming, self.more)),
            column(*self.sections.values(), spacing=GRID // 2),
            STRETCH,
            spacing=GRID + 2,
            margin=SIDE_MARGIN,
        )
        self.area = scrolling(holding(parts))
        self.set_content(column(self.area))
        session.selected.connect(self.invalidate)

    def refresh(self) -> None:
        analysis, picked = self.session.analysis, self.session.picked
        if analysis.fit is not None and self.explain(lacking(analysis, rows=False, one_tree=True)):
            return
        if picked is None:
            self.explain("Click a group in the tree to see its rule, and to change how it splits.")
        else:
            tree, splitting = analysis.model.tree, self.sections[self.splits]
            splitting.header.setText("Split it further" if tree.is_leaf[picked.node] else "Change its split")
            if len(tree) == 1:  # Splitting it is all that there is to do.
                splitting.set_open(True)
            self.see_rows.setEnabled(analysis.rows.exist)
            self.present(lambda _: group_summary(picked), self._draw)

    def _draw(self, summary: GroupSummary) -> None:
        if summary == self.summary:
            return
        self.summary = summary
        show_text(self.name, summary.name)
        self.figure.setText(summary.figure)
        self.meaning.setText(summary.meaning)
        self.counts.setText(f"{summary.counts}\n{summary.prediction}".strip())
        chips = [(shortened(name, _LONGEST_CHIP), shortened(test, _LONGEST_CHIP)) for name, test in summary.conditions]
        self.chips.show_chips(chips or [("All rows", "")])
        self.show_whole.setVisible(bool(summary.whole_rule))

    def _show_section(self, opened: Section, is_open: bool) -> None:
        """One section is open at a time, and is scrolled into sight."""
        if not is_open:
            return
        for section in self.sections.values():
            section.set_open(section is opened)
        jobs, scroll = self.session.jobs, partial(self._scroll_to, opened)
        filling = [job for job in jobs.live.values() if job.channel is opened.content]
        jobs.after(filling, lambda: QTimer.singleShot(_SETTLING_MS, self, scroll))

    def _scroll_to(self, section: Section) -> None:
        lowest = section.geometry().bottom() + style.px(GRID) - self.area.viewport().height()
        bar = self.area.verticalScrollBar()
        bar.setValue(min(max(bar.value(), lowest), section.y()))

    def _show_whole_rule(self) -> None:
        if self.summary:
            prompts.show_page(self, "The whole rule", self.summary.whole_rule)

"""The centre of the window: the score line, the size slider and the tree."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QSlider, QSpinBox, QStackedWidget, QToolTip

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing import edits
from treegui.analysis.session import Branches, Selection, Session
from treegui.base.arrays import Floats
from treegui.base.progress import Progress
from treegui.base.words import fold
from treegui.gui.dialogs import prompts
from treegui.gui.dialogs.export_options import TitleDialog
from treegui.gui.node.actions import NodeActions
from treegui.gui.tree.caution_list import CautionList
from treegui.gui.tree.legend import Legend
from treegui.gui.tree.minimap import Minimap
from treegui.gui.tree.points_table import PointsTable
from treegui.gui.tree.preview import TablePreview
from treegui.gui.tree.table_bar import TableBar
from treegui.gui.tree.view import TreeView
from treegui.gui.widgets.basic import STRETCH, OneLine, button, column, having, holding, label, row, tip
from treegui.gui.widgets.panel import Panel, lacking
from treegui.model.words.scorecard import points_cells
from treegui.model.words.wording import node_words, size_in_brief
from treegui.output.options import ExportOptions
from treegui.output.pictures.tree_picture import TreePicture
from treegui.present.caption import picture_title
from treegui.present.card_notes import card_wording
from treegui.present.cautions import Caution, cautions
from treegui.present.headline import Headline, headline, toggle_preview

_COMFORTABLE_SCALE = 0.85  # A card's text is then 10 pixels high.
_SETTLING_MS = 120  # A window that is being resized is laid out anew only once it rests.


@dataclass(frozen=True)
class _Shown:
    analysis: Analysis
    picture: TreePicture
    levels: Floats
    points: pd.DataFrame | None  # A scorecard's table.


class TreePanel(Panel):
    cramped = Signal()  # A new tree is too small to be read in comfort.

    def __init__(self, session: Session, node_actions: NodeActions) -> None:
        super().__init__(session)
        self.node_actions = node_actions
        self.sideways: bool | None = None  # The user's choice for this table, if they made one.
        self.focus: Branches = ()
        self._drawn: tuple[object, ...] = ()
        self._levels: Floats = np.zeros(1)
        self.score, self.context, self.cautions = OneLine("heading"), OneLine("muted"), CautionList(session)
        self.slider = having(QSlider(Qt.Orientation.Horizontal), pageStep=1)
        self.slider.setAccessibleName("Tree size")
        self.slider.setToolTip(tip("Slide left to prune the weakest splits, and right to bring them back."))
        self.slider.setMinimumWidth(70)
        self.slider.valueChanged.connect(self._resize)
        self.leaves = label(wrap=False)
        self.leaves.setMinimumWidth(62)
        self.member = having(QSpinBox(), minimum=1, prefix="Tree ", keyboardTracking=False)
        self.member.setAccessibleName("Member tree")
        self.member.valueChanged.connect(lambda _: self.invalidate())
        self.search = QLineEdit(placeholderText="Find in tree", clearButtonEnabled=True)
        self.search.setAccessibleName("Find in tree")
        self.search.setFixedWidth(130)
        self.search.returnPressed.connect(self._find)
        self.view = TreeView()
        self.minimap, self.legend, self.preview = Minimap(self.view), Legend(self.retitle), TablePreview(session)
        self._settling = QTimer(self, singleShot=True, interval=_SETTLING_MS)
        self._settling.timeout.connect(self._use_the_room)
        self.whole = button("Whole tree", lambda: self.focus_on(()), "Stop focusing on one branch")
        self.turn = button("", self.turn_tree, "Lay the tree out top-down, or left to right")
        self.points = PointsTable(session)
        self.as_table = having(button("Table", self._turn_page, "Show the points as a table"), checkable=True)
        self.views = QStackedWidget()
        self.views.addWidget(self.view)
        self.views.addWidget(self.points)
        self.sizing = holding(row(label("Size", wrap=False), self.slider, self.leaves, grows=self.slider))
        self.paging = holding(row(self.member, STRETCH))
        self.fit = button("Fit", self.view.fit, "Show the whole tree. The wheel or a pinch zooms, and dragging pans.")
        tools = row(self.sizing, self.paging, self.whole, self.search, self.as_table, self.turn, self.fit)
        tools.setStretch(0, 1)
        tools.setStretch(1, 1)
        self.tables = TableBar(session)
        scores = column(self.score, self.context, spacing=2)
        top = column(row(scores, self.minimap, grows=scores), self.tables, self.cautions, tools, spacing=2)
        top.setContentsMargins(8, 4, 8, 4)
        self.set_content(column(top, self.views, self.legend, grows=self.views, spacing=0))
        self._pages.addWidget(self.preview)

        self.view.resized.connect(self._settling.start)
        self.view.picked.connect(self._pick)
        self.view.toggled.connect(lambda node: node_actions.toggle(self._branches(node)))
        self.view.focused.connect(
            lambda node: self.focus_on(() if self._branches(node) == self.focus else self._branches(node))
        )
        self.view.hovered.connect(self._preview)
        self.view.menu_asked.connect(self._show_menu)
        session.selected.connect(self._follow_selection)
        session.opened.connect(self._start_afresh)
        session.asked.connect(self._wait)

    def _start_afresh(self) -> None:
        self.focus, self.sideways = (), None
        self.search.clear()

    def _wait(self) -> None:
        session = self.session
        if session.analysis.fit is not None:
            return
        if session.is_rebuilding and session.targets:
            self.explain("Growing the tree…")
        elif session.analysis.table is None:
            self.explain(lacking(session.analysis))
        else:
            self.preview.show_table(session.analysis.table)
            self._pages.setCurrentWidget(self.preview)

    def _use_the_room(self) -> None:
        if self.view.is_fitted and self.session.analysis.fit is not None:
            self._lay_out()

    def _subject(self, analysis: Analysis) -> tuple[object, ...]:
        """While this stays the same, a new picture is of the tree that the user is already reading."""
        held_out = analysis.rows.setup and id(analysis.rows.setup.held_out)
        return (held_out, analysis.targets, self.sideways, self.focus, self.member.value())

    def _lay_out(self) -> None:
        analysis, member, focus, sideways = self.session.analysis, self.member.value() - 1, self.focus, self.sideways
        room = (self.view.width(), self.view.height())

        def lay_out(_: Progress) -> _Shown:
            model = analysis.model.member(min(member, len(analysis.model.trees) - 1))
            root = model.outline.follow(focus)
            picture = TreePicture(model, sideways, root=root, room=room, wording=card_wording(analysis))
            levels = analysis.sizes[0] if analysis.can_be_pruned else np.zeros(1)
            return _Shown(analysis, picture, levels, points_cells(model) if model.is_scorecard else None)

        self.present(lay_out, self._draw)

    def refresh(self) -> None:
        analysis = self.session.analysis
        if analysis.fit is None:
            self._wait()
            return
        self._lay_out()
        self.session.jobs.run("scores", lambda _: _judged(analysis), self._draw_scores)

    def _draw(self, shown: _Shown) -> None:
        analysis, model, picture = shown.analysis, shown.analysis.model, shown.picture
        subject = self._subject(analysis)
        is_new, picked = subject != self._drawn, self.session.picked
        self.view.show_picture(picture, analysis.folded if analysis.can_be_pruned else None, anew=is_new)
        if is_new and self.view.fitting_scale() < _COMFORTABLE_SCALE:
            self.cramped.emit()
        self.view.select(picked.outline_node if picked else None, reveal=False)
        self._drawn = subject
        self.legend.show_key(analysis, picture)
        self.sizing.setVisible(analysis.can_be_pruned)
        self.paging.setVisible(picture.model is not model)
        self.as_table.setVisible(model.is_scorecard)
        if shown.points is None:
            self.as_table.setChecked(False)
        else:
            self.points.show_points(model, shown.points)
        self._turn_page()
        self.whole.setVisible(picture.root != 0)
        self.turn.setText("Top-down" if picture.sideways else "Left to right")
        self.leaves.setText(size_in_brief(model))
        for control in (self.slider, self.member):
            control.blockSignals(True)
        self.member.setMaximum(len(model.trees))
        self.member.setSuffix(f" of {len(model.trees):,}")
        if analysis.can_be_pruned:
            self._levels = shown.levels
            self.slider.setMaximum(len(self._levels) - 1)
            self.slider.setEnabled(len(self._levels) > 1)
            if not self.slider.isSliderDown() and not self.session.is_busy:
                self.slider.setValue(int(np.count_nonzero(self._levels > analysis.trained.level)))
        for control in (self.slider, self.member):
            control.blockSignals(False)

    def _turn_page(self) -> None:
        is_table = self.as_table.isChecked()
        self.views.setCurrentWidget(self.points if is_table else self.view)
        self.legend.setVisible(not is_table)
        for control in (self.turn, self.fit):
            control.setEnabled(not is_table)

    def _draw_scores(self, judged: tuple[Headline, list[Caution]]) -> None:
        words, found = judged
        self.score.say(words.score)
        self.context.say(words.context)
        self.cautions.show_cautions(found)

    def export_options(self) -> ExportOptions:
        return ExportOptions(sideways=self.sideways, member=self.member.value())

    def turn_tree(self) -> None:
        self.sideways = not (self.view.picture and self.view.picture.sideways)
        self.invalidate()

    def retitle(self) -> None:
        if self.session.analysis.fit is None:
            return
        before = picture_title(self.session.analysis)
        dialog = TitleDialog(self, before)
        if prompts.accepted(dialog) and (title := dialog.title) != before:
            self.session.change("Change the title", lambda analysis, _: replace(analysis, title=title))

    def focus_on(self, branches: Branches) -> None:
        self.focus = branches
        self.invalidate()

    def _branches(self, node: int) -> Branches:
        return self.view.picture.tree.branches_to(node) if self.view.picture else ()

    def _pick(self, node: int | None) -> None:
        if self.session.analysis.can_be_pruned:
            self.session.select(Selection(None if node is None else self._branches(node)))
        else:
            self.view.select(node)

    def _follow_selection(self) -> None:
        branches, picture = self.session.selection.branches, self.view.picture
        if branches is not None and branches[: len(self.focus)] != self.focus:
            self.focus_on(())
        elif picture:
            self.view.select(None if branches is None else picture.tree.follow(branches))

    def _show_menu(self, node: int, at: QPoint) -> None:
        self._pick(node)
        self.node_actions.menu.popup(at)

    def _resize(self, step: int) -> None:
        level = self._levels[step]
        self.session.reshape("Change the size", lambda analysis, _: edits.at_level(analysis, level), joins=True)

    def _preview(self, node: int | None) -> None:
        analysis = self.session.analysis
        if node is None or not analysis.rows.have_outcome or not analysis.can_be_pruned:
            self.session.jobs.drop("preview")
            QToolTip.hideText()
            return
        branches, at = self._branches(node), self.view.mapToGlobal(self.view.handle_at(node).toPoint())

        def show(text: str) -> None:
            QToolTip.showText(at, tip(text), self.view)

        self.session.jobs.run(
            "preview", lambda _: toggle_preview(analysis, analysis.model.outline.follow(branches)), show
        )

    def _find(self) -> None:
        """The next node, in reading order, whose condition, prediction or name holds the words."""
        picture, wanted, start = self.view.picture, fold(self.search.text()), self.view.node
        if picture is None or not wanted:
            return

        def look(progress: Progress) -> int | None:
            order = picture.tree.reading_order
            for node in np.roll(order, 0 if start is None else -1 - int((order == start).argmax())).tolist():
                progress.check()
                if wanted in fold(_searched_text(picture, node)):
                    return int(node)
            return None

        def found(node: int | None) -> None:
            self.session.say(f"No node mentions “{wanted}”." if node is None else "Press Enter again for the next.")
            if node is not None and picture is self.view.picture:
                self._pick(node)

        self.session.jobs.run("find", look, found, "Searching")


def _searched_text(picture: TreePicture, node: int) -> str:
    if picture.model.is_scorecard:
        return picture.cards.words(node).text
    words = node_words(picture.model, node)
    return f"{words.condition} {words.prediction} {picture.tree.names.get(node, '')}"


def _judged(analysis: Analysis) -> tuple[Headline, list[Caution]]:
    if not analysis.rows.exist:
        return Headline(f"A model of {analysis.model.target.title}, without its table", lacking(analysis)), []
    return headline(analysis), cautions(analysis) if analysis.rows.have_outcome else []

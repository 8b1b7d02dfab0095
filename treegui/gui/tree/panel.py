"""The Tree page: the answer, the tree with whatever stands beside it, and the tools under it."""

from dataclasses import dataclass, replace
from functools import partial, singledispatchmethod

import numpy as np
from PySide6.QtCore import QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QSpinBox, QStackedWidget, QToolTip, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing.edits import size_steps
from treegui.analysis.session import Branches, Selection
from treegui.base.progress import Progress
from treegui.base.words import fold
from treegui.gui import style
from treegui.gui.data.rows import GroupRows
from treegui.gui.data.ticks import ColumnTicks
from treegui.gui.dialogs import prompts
from treegui.gui.node.actions import NodeActions
from treegui.gui.pages.panels import DriversPanel, PruningPanel
from treegui.gui.scorecard.view import ScorecardView
from treegui.gui.shell.context import Context, PageName
from treegui.gui.style import GRID
from treegui.gui.tree.accessible import NodeLabels
from treegui.gui.tree.answer import AnswerLines, CautionList
from treegui.gui.tree.beside import Beside
from treegui.gui.tree.guides import Legend, Minimap
from treegui.gui.tree.preview import TablePreview
from treegui.gui.tree.regions import RegionsPanel
from treegui.gui.tree.size_control import SizeControl
from treegui.gui.tree.table_bars import SampleBar, TableBar
from treegui.gui.tree.view import TreeView
from treegui.gui.widgets.basic import (
    STRETCH,
    button,
    column,
    having,
    holding,
    icon_button,
    menu_button,
    pause_timer,
    row,
    scrolling,
    tip,
)
from treegui.gui.widgets.fields import search_field
from treegui.gui.widgets.panel import GROWING, Panel, lacking
from treegui.model.kinds import Scorecard
from treegui.model.predictor import Predictor
from treegui.output.options import ExportOptions
from treegui.output.pictures.text import Phrase
from treegui.output.pictures.tree_picture import TreePicture
from treegui.present.cautions import Caution, cautions
from treegui.present.headline import Answer, answer, toggle_preview
from treegui.present.next_month import CARD_KEY
from treegui.present.nodes.card_notes import card_wording
from treegui.present.scorecard import PointsCard, points_card
from treegui.results.segments import has_drift

_SETTLING_MS = 120  # A window that is being resized is laid out anew only once it rests.
_ROOM_FOR_ALL_TOOLS, _ROOM_FOR_SLIDER = 500, 600  # In less width, some tools are hidden, and the slider is short.
_ROOM_FOR_NAMES = 800  # In a narrower page, the buttons under the tree show only their icons.


@dataclass(frozen=True)
class _Shown:
    analysis: Analysis
    subject: tuple[object, ...]
    picture: TreePicture
    keys: list[Phrase]
    steps: tuple[int, int]  # Of the size control.


class TreePanel(Panel):
    side_toggled = Signal()  # The user wants the side panel hidden, or back.
    tree_drawn, card_drawn = Signal(), Signal()

    def __init__(self, context: Context, node_actions: NodeActions, ticks: ColumnTicks) -> None:
        super().__init__(session := context.session)
        self.node_actions = node_actions
        self.sideways: bool | None = None  # The user's choice for this table, if they made one.
        self.focus: Branches = ()
        self._drawn: tuple[object, ...] = ()
        self.answer = AnswerLines(self.retitle, partial(context.go_to, PageName.QUALITY))
        self.tables, self.cautions, self.preview = TableBar(session), CautionList(session), TablePreview(ticks)
        self.sample = SampleBar(session)
        self.view, self.points = TreeView(), ScorecardView(session)
        self._model_view: QWidget = self.view  # Whichever of those two draws the model.
        self.drivers = DriversPanel(session, context.exports, fills_page=True)
        self.labels, self.legend, self.minimap = NodeLabels(self.view), Legend(self.view), Minimap(self.view)
        drivers = column(self.drivers, STRETCH, margin=(GRID + 4, GRID + 4, 2 * GRID, 0))
        self._drivers_page = scrolling(holding(drivers))
        self.views = QStackedWidget()
        for view in (self.view, self.points, self._drivers_page):
            self.views.addWidget(view)
        self.regions, self.pruning = RegionsPanel(session), PruningPanel(session, context.exports)
        self.rows, self.beside = GroupRows(session, context.exports), Beside(self.views)
        self.beside.add(self.regions, "Regions", "scatter", "The rows and the tree's regions, on two columns")
        self.beside.add(self.rows, "Rows", "table", "The rows of the picked group")
        self.beside.add(self.pruning, "Pruning", "curve", "How well the tree does at each size")
        lines = (row(self.answer, self.minimap, grows=self.answer), self.tables, self.sample, self.cautions)
        top = column(*lines, spacing=GRID // 2, margin=(2 * GRID, GRID + 4, 2 * GRID, 0))
        middle = row(self.beside, margin=(GRID // 2, 0, 0, 0))  # With the picture's own, it lines up with the answer.
        self.set_content(column(top, middle, self._tools(), grows=middle, spacing=0))
        self._pages.addWidget(self.preview)
        self._add_shortcuts()

        self._settling = pause_timer(self, _SETTLING_MS, self._use_the_room)
        self.view.resized.connect(self._settling.start)
        self.view.picked.connect(self._pick)
        self.view.toggled.connect(lambda node: node_actions.toggle(self._branches(node)))
        self.view.focused.connect(lambda node: self._toggle_focus(self._branches(node)))
        self.view.hovered.connect(self._preview)
        self.view.menu_asked.connect(self._show_menu)
        self.view.step_asked.connect(self.sizing.step)
        session.selected.connect(self._follow_selection)
        session.opened.connect(self._start_afresh)
        session.asked.connect(self._wait)

    def _tools(self) -> QWidget:
        self.sizing = SizeControl(self.session)
        self.member = having(
            QSpinBox(), minimum=1, prefix="Tree ", keyboardTracking=False, accessibleName="Member tree"
        )
        self.member.valueChanged.connect(lambda _: self.invalidate())
        self.add_line = menu_button(
            "Add a line", self.points.add_menu, "The best on the column that you choose", "plus"
        )
        self.as_trees = having(button("See its trees", self._turn_page, "Page through its trees"), checkable=True)
        self.whole = button("Whole tree", lambda: self.focus_on(()), "Stop focusing on one branch")
        self.search = having(search_field("Find in tree"), maximumWidth=style.px(160))
        self.search.returnPressed.connect(self._find)
        self.search.hide()
        self.turn = icon_button("turn", "Turn the tree: top-down, or left to right", self.turn_tree)
        self.finder = icon_button("search", "Find in the tree", self._toggle_search)
        self.fit = icon_button("fit", "Show the whole tree. Ctrl and the wheel zoom, and dragging pans.", self.view.fit)
        self.alone = icon_button("sliders", "Show or hide the side panel", self.side_toggled.emit)
        icons = row(self.turn, self.finder, self.fit, self.alone, spacing=0)
        # What opens beside the tree widens the page. At the left, its buttons stay under the pointer.
        parts = (self.sizing, self.as_trees, self.member, self.add_line, self.beside.button_row)
        tools = row(*parts, STRETCH, self.whole, self.search, icons, margin=(2 * GRID, GRID // 2, GRID, GRID + 2))
        made = holding(tools)
        made.setMinimumWidth(GRID)  # Or the buttons' names, which come and go, would widen the window.
        return made

    def _add_shortcuts(self) -> None:
        QShortcut("Ctrl+B", self, lambda: self.focus_on(self.session.selection.branches or ()))
        QShortcut("Ctrl+Shift+B", self, lambda: self.focus_on(()))
        QShortcut("F9", self, partial(self.beside.show_panel, self.regions, is_alone=True))

    # Drawing

    def _start_afresh(self) -> None:
        self.focus, self.sideways = (), None
        self.as_trees.setChecked(False)
        self.search.hide()
        self.beside.show_panel(None)

    def _wait(self) -> None:
        session = self.session
        if session.analysis.fit is not None:
            return
        if session.is_rebuilding and session.targets:
            self.explain(GROWING)
        elif session.analysis.table is None:
            self.explain(lacking(session.analysis))
        else:
            self.preview.show_table(session.analysis.table)
            self._pages.setCurrentWidget(self.preview)

    def refresh(self) -> None:
        if self.session.analysis.fit is None:
            self._wait()
        else:
            self.session.jobs.drop(self.answer)
            self._lay_out()

    def _use_the_room(self) -> None:
        """A tree that the user has zoomed or scrolled stays put, unless the width has changed."""
        analysis = self.session.analysis
        if self.views.currentWidget() is self.points:
            return
        if analysis.fit and self.view.width() and (self.view.is_fitted or self._subject(analysis) != self._drawn):
            self._lay_out()

    def _subject(self, analysis: Analysis) -> tuple[object, ...]:
        """While this stays the same, a new picture is of the tree that the user is already reading."""
        held_out = analysis.rows.setup and id(analysis.rows.setup.held_out)
        return (held_out, analysis.targets, self.sideways, self.focus, self.member.value(), self.view.room()[0])

    def _lay_out(self) -> None:
        self._lay_out_model(self.session.analysis.model, self.session.analysis)

    @singledispatchmethod
    def _lay_out_model(self, whole: Predictor, analysis: Analysis) -> None:
        member, focus, sideways = self.member.value() - 1, self.focus, self.sideways
        room, subject = self.view.room(), self._subject(analysis)

        def lay_out(_: Progress) -> _Shown:
            model = whole.member(min(member, len(whole.trees) - 1))
            root = model.tree.follow(focus)
            wording = card_wording(analysis)
            picture = TreePicture(model, sideways, root=root, room=room, wording=wording)
            keys = picture.legend
            if wording and has_drift(analysis):
                keys.insert(0, replace(keys[-1], text=CARD_KEY, swatch=None))
            return _Shown(analysis, subject, picture, keys, size_steps(analysis))

        self.present(lay_out, self._draw)

    @_lay_out_model.register
    def _lay_out_card(self, card: Scorecard, analysis: Analysis) -> None:
        self.present(lambda _: (points_card(card), size_steps(analysis)), partial(self._draw_card, analysis))

    def _draw(self, shown: _Shown) -> None:
        analysis, model, picture = shown.analysis, shown.analysis.model, shown.picture
        subject, picked = shown.subject, self.session.picked
        if self.view.picture is None and subject != self._subject(analysis):
            self._lay_out()  # The view has only now been shown, and given its width.
            return
        self.view.show_picture(picture, analysis.folded if analysis.can_be_pruned else None, subject != self._drawn)
        self.view.select(picked.node if picked else None, reveal=False)
        self.legend.show_keys(shown.keys)
        self.whole.setVisible(picture.root != 0)
        with QSignalBlocker(self.member):
            self.member.setMaximum(len(model.trees))
        self.member.setSuffix(f" of {len(model.trees):,}")
        self.as_trees.setVisible(len(model.trees) > 1)
        self.add_line.hide()
        self._drawn, self._model_view = subject, self.view
        self._draw_around(analysis, shown.steps)
        self.tree_drawn.emit()

    def _draw_card(self, analysis: Analysis, shown: tuple[PointsCard, tuple[int, int]]) -> None:
        self.points.show_card(shown[0])
        self.whole.hide()
        self.as_trees.hide()
        self.add_line.setVisible(analysis.can_be_pruned)
        self.focus, self._drawn, self._model_view = (), (), self.points
        self._draw_around(analysis, shown[1])
        self.card_drawn.emit()

    def _draw_around(self, analysis: Analysis, steps: tuple[int, int]) -> None:
        """The tools and the answer."""
        self.sizing.setVisible(analysis.can_be_pruned)
        self.sizing.show_size(analysis.model.size_text, *steps)
        if self.as_trees.isHidden():
            self.as_trees.setChecked(False)
        self._turn_page()
        # After the tree, which must not wait for a score.
        self.session.jobs.run(self.answer, partial(_judged, analysis), self._draw_answer)

    def _draw_answer(self, judged: tuple[Answer, list[Caution]]) -> None:
        self.answer.show_answer(judged[0])
        self.cautions.show_cautions(judged[1])

    def _turn_page(self) -> None:
        """A forest or boosting opens on its drivers, since no one of its trees says much."""
        has_members, view = not self.as_trees.isHidden(), self._model_view
        self.views.setCurrentWidget(self._drivers_page if has_members and not self.as_trees.isChecked() else view)
        self.member.setVisible(has_members and self.as_trees.isChecked())
        for control in (self.turn, self.fit):
            control.setEnabled(self.views.currentWidget() is self.view)
        self.finder.setEnabled(self.views.currentWidget() is view)
        self.view.setFocusProxy(self.points if view is self.points else None)  # type: ignore[arg-type]
        self.minimap.follow()
        self._fit_tools()

    def resizeEvent(self, _: object) -> None:
        self._fit_tools()

    def _fit_tools(self) -> None:
        extras = (self.add_line, self.whole, self.search)
        room = self.width() - sum(extra.sizeHint().width() + GRID for extra in extras if not extra.isHidden())
        self.beside.show_names(room >= style.px(_ROOM_FOR_NAMES))
        self.sizing.use_room(room >= style.px(_ROOM_FOR_SLIDER))
        for control in (self.sizing.slider, self.turn):  # Keys and menus do what these do.
            control.setVisible(room >= style.px(_ROOM_FOR_ALL_TOOLS))
        self.finder.setVisible(self.width() >= style.px(_ROOM_FOR_ALL_TOOLS))

    # What the user asks for

    def export_options(self) -> ExportOptions:
        return ExportOptions(sideways=self.sideways, member=self.member.value())

    def turn_tree(self) -> None:
        self.sideways = not (self.view.picture and self.view.picture.sideways)
        self.invalidate()

    def retitle(self) -> None:
        if self.session.analysis.fit is None:
            return
        before, question = (
            self.answer.shown.title,
            "The title of pictures and slides. Leave it empty for the usual one.",
        )
        if (title := prompts.line_of_text(self, "Title", question, before)) not in (None, before):
            self.session.change("Change the title", lambda analysis, _: replace(analysis, title=title or ""))

    def focus_on(self, branches: Branches) -> None:
        self.focus = branches
        self.invalidate()

    def _toggle_focus(self, branches: Branches) -> None:
        self.focus_on(() if branches == self.focus else branches)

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
        elif picture and self._model_view is self.view:
            self.view.select(None if branches is None else picture.tree.follow(branches))

    def _show_menu(self, node: int, at: QPoint) -> None:
        self._pick(node)
        self.node_actions.menu.popup(at)

    def _preview(self, node: int | None) -> None:
        analysis = self.session.analysis
        if node is None or not analysis.rows.have_outcome or not analysis.can_be_pruned:
            self.session.jobs.drop("preview")
            QToolTip.hideText()
            return
        branches, at = self._branches(node), self.view.mapToGlobal(self.view.handle_at(node).toPoint())

        def show(text: str) -> None:
            QToolTip.showText(at, f'<p style="white-space: nowrap">{tip(text)}</p>', self.view)

        self.session.jobs.run("preview", lambda _: toggle_preview(analysis, analysis.model.tree.follow(branches)), show)

    def start_search(self) -> None:
        self.search.show()
        self._fit_tools()
        self.search.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _toggle_search(self) -> None:
        if self.search.isHidden():
            self.start_search()
        else:
            self.view.setFocus()
            self.search.hide()
            self._fit_tools()

    def _find(self) -> None:
        """The next node, in reading order, whose condition, prediction or name holds the words."""
        picture, wanted, start = self.view.picture, fold(self.search.text()), self.view.node
        if wanted and self._model_view is self.points:
            self.session.say("" if self.points.find_line(wanted) else f"No line mentions “{wanted}”.")
            return
        if picture is None or not wanted:
            return

        def look(progress: Progress) -> int | None:
            order = picture.reading_order
            for node in np.roll(order, 0 if start is None else -1 - int((order == start).argmax())).tolist():
                progress.check()
                if wanted in fold(picture.cards.searched_text(node)):
                    return int(node)
            return None

        def found(node: int | None) -> None:
            self.session.say(f"No group mentions “{wanted}”." if node is None else "Press Enter again for the next.")
            if node is not None and picture is self.view.picture:
                self._pick(node)

        self.session.jobs.run("find", look, found, "Searching")


def _judged(analysis: Analysis, progress: Progress) -> tuple[Answer, list[Caution]]:
    return answer(analysis, progress), cautions(analysis) if analysis.rows.have_outcome else []

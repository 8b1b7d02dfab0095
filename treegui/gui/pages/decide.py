"""The Decide page: the groups as a gains table beside its chart, the rules for deciding, and the rows to act on."""

from dataclasses import dataclass, replace
from functools import partial
from weakref import ref

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.column_totals import ColumnTotal, summable_columns
from treegui.analysis.sampled.whole_table import on_whole_table
from treegui.analysis.session import Selection, Session
from treegui.analysis.steps import Step
from treegui.analysis.training import retrained
from treegui.base.arrays import Integers
from treegui.base.progress import Progress
from treegui.base.words import listing
from treegui.gui.dialogs.actions import ask_for_actions
from treegui.gui.dialogs.payoffs import ask_for_payoffs
from treegui.gui.node.decision_menu import offer_band_decisions, offer_decisions
from treegui.gui.pages.parts import GAP, ChartCard, Page, TableCard, Views, column_names
from treegui.gui.pages.ranked_list import RankedList
from treegui.gui.pages.rules import Budget, Cutoff, OfferRule
from treegui.gui.shell.context import Context
from treegui.gui.shell.exports import Rows
from treegui.gui.style import px
from treegui.gui.widgets.basic import (
    STRETCH,
    add_tick,
    button,
    changing_menu,
    column,
    holding,
    label,
    menu_button,
    pop_up,
    row,
    set_role,
    tip,
    unmnemonic,
)
from treegui.gui.widgets.cards import Card, Columns, Flow, divider
from treegui.gui.widgets.fields import Choice
from treegui.gui.widgets.panel import NO_TABLE
from treegui.gui.widgets.table_view import TableView
from treegui.learn.options import SPECS
from treegui.model.deciding.nodes import UNSET
from treegui.present.blocks import Chart, Table
from treegui.present.charts import gains_chart, payoff_chart, predicted_chart, qini_chart
from treegui.present.decisions import quoted_action
from treegui.present.groups import selection_text, view_name
from treegui.present.headline import caution_lines
from treegui.present.policy import offer_text, policy_table, table_to_act_on
from treegui.present.targets import wording_of
from treegui.results import validation
from treegui.results.policy import (
    Offer,
    can_be_grown_for_payoffs,
    chance_ranges,
    fewest_sure_rows,
    has_policy,
    offer_of,
    ranked_rows,
    segment_choices,
)
from treegui.results.segments import Segments, View, row_places, rows_of, segments_in, views_of
from treegui.scoring.ranking import Top

_LEAST_HEIGHT = 260
_LOWEST_CHART, _TALLEST_CHART_CARD = 170, 380
_ORDER = "The groups are listed best first, as the model ranks them."
_FEW_LAST = "Groups of under {rows:,} training rows are less sure, so larger ones come first."
_NO_OUTCOME = (
    "No class is chosen, so the groups are ranked by their chance of {name}. You can choose another in the top bar."
)
_ACTED_ON = "{total}. These are given {action}."
_HOW_TO_SELECT = "Select groups to add them up and to get their rows. Hold Shift or Ctrl to select several."
_PAYOFFS = "Say what each result earns or costs, and what your actions are called."


@dataclass(frozen=True)
class _Listed:
    analysis: Analysis
    segments: Segments
    table: Table
    places: Integers  # Of the segment on each of the table's lines.
    policy: Table | None
    chart: Chart | None
    cautions: list[str]
    acted_on: Integers  # The places of the groups that are given the class which is acted on.


class DecidePage(Page):
    purpose = "Here you will choose which groups of rows to act on, by a budget or by what each result is worth."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        session, exports = self.session, context.exports
        self.listed: _Listed | None = None
        self._chosen: tuple[object, View] | None = None  # The user's choice, and the table that it was made for.
        self.budget, self.cutoff, self.offer_rule = Budget(session), Cutoff(session), OfferRule(session)
        give_payoffs = button("Payoffs…", lambda: ask_for_payoffs(self.window(), session), SPECS["payoffs"].help)
        name_actions = button("Actions…", lambda: ask_for_actions(self.window(), session), SPECS["actions"].help)
        self.invitation = label(_PAYOFFS, "note")
        payoffs = column(row(give_payoffs, name_actions, STRETCH), self.invitation, spacing=4)
        self.offer = _PayoffTreeOffer(session)
        self.rules = Card("How to decide", self.budget, self.cutoff, payoffs, self.offer)
        self.ranked = RankedList(session, self._save_list)

        self.table, self.about = TableView(sortable=True, many=True), label()
        self.rows = Choice("Rows to count", self._choose_rows)
        self.rows.setMinimumContentsLength(12)
        self.rows.setToolTip(tip("The order is the same for both, so the running shares of the test rows are fair."))
        totals, decisions = changing_menu(self, self._offer_totals), changing_menu(self, self._offer_decisions)
        self.add = menu_button("Add column", totals, "Show a column's total or average", "plus", "quiet")
        self.see = button("See their rows", self._see_rows, icon="table")
        self.save = button("Save their rows…", self._save_rows, "All that meet the filter", icon="download")
        self.overrule = menu_button("Set their decision", decisions, "Overrule the model", "scales")
        self.card = TableCard(exports, self.table, divider(), self.about, Flow(self.see, self.save, self.overrule))
        self.policy = TableCard(exports, TableView(sortable=True))
        self.views = Views("What to list", {self.card: "Groups", self.policy: "Policy"}, self.ranked)
        for place, tool in enumerate((self.add, self.rows), 1):
            self.card.top.insertWidget(place, tool)
        self.chart = ChartCard(exports)
        self.treating = Card("Whom to treat", self.offer_rule)
        self.side = holding(side := column(self.rules, self.treating, self.chart, grows=self.chart, spacing=GAP))
        side.addStretch(0)
        self.chart.view.least_height = _LOWEST_CHART
        columns = Columns(self.views, self.side, stretches=(7, 3), narrowest=1100)
        self.lay_out(columns, grows=columns)

        self.table.picked.connect(self._pick)
        self.table.selectionModel().selectionChanged.connect(lambda: self._total_selection())
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._show_menu)
        session.selected.connect(self._follow_selection)
        session.opened.connect(self._start_afresh)

    def _start_afresh(self) -> None:
        self._chosen, self.listed = None, None
        self.table.forget_sorting()

    def _choose_rows(self, view: View) -> None:
        self._chosen = (self.session.analysis.table, view)
        self.invalidate()

    def refresh(self) -> None:
        analysis = self.session.analysis
        if self.is_lacking() or self.explain("" if (offered := views_of(analysis)) else NO_TABLE):
            return
        offered = [View.WHOLE, *offered] if on_whole_table(analysis) else offered
        view = next((view for view in offered if self._chosen == (analysis.table, view)), offered[0])
        self.rows.offer([(view_name(analysis, other), other) for other in offered], view)
        self.present(lambda _: _listed(analysis, view), self._draw)

    def _draw(self, listed: _Listed) -> None:
        self.listed, target = listed, listed.analysis.model.target
        wording, line, tree = wording_of(target), listed.table.note or _ORDER, listed.analysis.model.tree
        if listed.segments.nodes is not None and (tree["rows"][listed.segments.nodes] < fewest_sure_rows(tree)).any():
            line = f"{line} {_FEW_LAST.format(rows=fewest_sure_rows(tree))}"
        if not target.has_one_figure:
            line = f"{_NO_OUTCOME.format(name=target.words.subject)} {listed.table.note}".strip()
        self.heading.say(wording.decide_step[0], line)
        has_choice = target.can_decide
        self.rules.setVisible(has_choice)
        if has_choice:
            self.budget.show_rule(target)
            self.cutoff.show_rule(target)
        if target.rule_options:
            self.offer_rule.show_rule(target)
        self.invitation.setVisible(target.decision.takes_likeliest)
        self.treating.setVisible(bool(target.rule_options))
        self.side.setVisible(has_choice or bool(target.rule_options) or listed.chart is not None)
        self.table.setMinimumHeight(px(_LEAST_HEIGHT))
        self.chart.setMaximumHeight(px(_TALLEST_CHART_CARD))
        self.add.setVisible(listed.analysis.rows.exist)
        self.overrule.setVisible(has_choice)
        self.table.bold_phrases = column_names(listed.analysis.model)
        self.policy.view.bold_phrases = self.table.bold_phrases
        shown = self.card if listed.policy is None or self.policy.isHidden() else self.policy
        self.card.show_table(replace(listed.table, note=""))
        self.policy.show_table(listed.policy)
        self.views.turn_to(shown)
        self.views.switch.setVisible(listed.policy is not None)
        self.ranked.setVisible(listed.analysis.rows.exist)
        self.offer.follow(listed.analysis)
        self.chart.show_chart(listed.chart, listed.cautions)
        self._follow_selection()

    def _follow_selection(self) -> None:
        """The groups under the selected node are lit."""
        if self.listed is None:
            return
        selection, nodes, tree = self.session.selection, self.listed.segments.nodes, self.listed.analysis.model.tree
        if selection.sender is not self:
            self.table.clearSelection()
        lit = np.zeros(len(self.listed.segments), bool)
        if nodes is not None and selection.branches:
            lit = tree.under(tree.follow(selection.branches))[nodes[self.listed.places]]
        self.table.light(lit, scrolls=selection.sender is not self)
        self._total_selection()

    def _pick(self, line: int, _: int) -> None:
        if self.listed and (nodes := self.listed.segments.nodes) is not None:
            branches = self.listed.analysis.model.tree.branches_to(nodes[self.listed.places[self.table.order[line]]])
            self.session.select(Selection(branches, sender=self))

    # The selected groups

    def _selected(self) -> Integers:
        """Their places: of those selected here, or else on another page, or else of those that the model acts on."""
        assert self.listed is not None
        for lines in (self.table.selected_rows(), np.flatnonzero(self.table.lit)):
            if len(lines):
                return self.listed.places[lines]
        return self.listed.acted_on

    def _total_selection(self) -> None:
        if self.listed is None:
            return
        places, segments = self._selected(), self.listed.segments
        text = selection_text(segments, places) if len(places) else _HOW_TO_SELECT
        if len(places) and places is self.listed.acted_on:
            text = _ACTED_ON.format(total=text, action=quoted_action(segments.target, segments.target.acted_on))
        self.about.setText(text)
        self.overrule.setEnabled(len(places) > 0)
        for action in (self.see, self.save):
            action.setEnabled(len(places) > 0 and self.listed.analysis.rows.exist)

    def _selected_rows(self) -> Rows:
        assert self.listed is not None
        return partial(rows_of, self.listed.analysis, self.listed.segments, self._selected())

    def _save_rows(self) -> None:
        rows = self._selected_rows()
        self.context.exports.save_rows(lambda: rows)

    def _save_list(self, top: Top) -> None:
        self.context.exports.save_table(
            "Save the list", "list", lambda: partial(ranked_rows, self.session.analysis, top)
        )

    def _see_rows(self) -> None:
        assert self.listed is not None
        analysis, segments, places = self.listed.analysis, self.listed.segments, self._selected()
        about = f"in group {listing([str(number) for number in np.sort(segments.numbers[places])], 'or', 4)}"

        def done(rows: Integers) -> None:
            if analysis is self.session.analysis:
                self.session.select(Selection(rows=rows, about=about, sender=self))

        self.session.jobs.run(self.see, lambda _: row_places(analysis, segments, places), done)

    def _offer_decisions(self, menu: QMenu) -> None:
        assert self.listed is not None
        model, segments, places = self.listed.analysis.model, self.listed.segments, self._selected()
        if segments.nodes is None:
            offer_band_decisions(menu, self.session, [chance_ranges(model, segments)[place] for place in places])
        else:
            offer_decisions(menu, self.session, [model.tree.branches_to(leaf) for leaf in segments.nodes[places]])

    def _show_menu(self, at: QPoint) -> None:
        if self.listed is None or not len(self._selected()):
            return
        menu = QMenu(self)
        if self.overrule.isVisible():
            self._offer_decisions(menu.addMenu("Set the Decision"))
        if self.save.isEnabled():
            menu.addAction("Copy Their Rows", partial(self.context.exports.copy_rows, self._selected_rows))
            menu.addAction("Save Their Rows…", self._save_rows)
        pop_up(menu, self.table.viewport().mapToGlobal(at))

    # Totals

    def _offer_totals(self, menu: QMenu) -> None:
        analysis = self.session.analysis
        for title, is_average in (("Total of", False), ("Average of", True)):
            part = menu.addMenu(title)
            for name in summable_columns(analysis.prepared):
                total = ColumnTotal(name, is_average)
                add_tick(part, name, partial(self._toggle_total, total), total in analysis.totals)
            part.setEnabled(not part.isEmpty())
        for total in analysis.totals:
            menu.addAction(unmnemonic(f"Remove “{total.heading}”"), partial(self._toggle_total, total))

    def _toggle_total(self, total: ColumnTotal) -> None:
        is_added = total not in self.session.analysis.totals

        def work(analysis: Analysis, _: object) -> Analysis:
            others = tuple(other for other in analysis.totals if other != total)
            return replace(analysis, totals=(*others, total) if is_added else others)

        self.session.change(f"Add “{total.heading}”" if is_added else f"Remove “{total.heading}”", work)


class _PayoffTreeOffer(QWidget):
    """The tree that is grown for the payoffs, with what it would gain. It is tried unasked, on a worker."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.text, self._tried = session, label(role="strong"), ref(session.analysis)
        grow = Step("Grow the tree for the payoffs", _trained_again, "Training", rebuilds=True)
        self.grow = button("Grow it for the payoffs", partial(session.do, grow), role="main")
        self.setLayout(column(divider(), self.text, row(self.grow, STRETCH)))
        self.hide()

    def follow(self, analysis: Analysis) -> None:
        if analysis is self._tried():
            return
        self._tried = ref(analysis)
        self.session.jobs.drop(Offer)
        self.setVisible(can_be_grown_for_payoffs(analysis))
        if not self.isHidden():
            self.text.setText("Trying a tree that is grown for these payoffs…")
            give_up = self.session.jobs.explaining(lambda _: self.hide())
            self.session.jobs.run(Offer, partial(offer_of, analysis), self._draw, failed=give_up)

    def _draw(self, offer: Offer | None) -> None:
        self.setVisible(offer is not None)
        self.text.setText(offer_text(offer) if offer else "")
        set_role(self.grow, "main" if offer and offer.gain.value > 0 else "")


def _trained_again(analysis: Analysis, progress: Progress) -> Analysis:
    return retrained(analysis, analysis.options, progress)


def _listed(analysis: Analysis, view: View, of: Analysis | None = None) -> _Listed:
    """The chart is of the same rows as the table. The cautions are those `of` another analysis, if it is given."""
    if view is View.WHOLE and (whole := on_whole_table(analysis)):
        return replace(_listed(whole, View.TEST, of=analysis), analysis=analysis)
    segments = segments_in(analysis, view)
    (table, places), tested = table_to_act_on(analysis, segments, view), None
    if view is View.TRAINING and analysis.rows.are_own:
        tested = validation.on_training(analysis)
    elif view is not View.TRAINING and analysis.rows.tested:
        tested = validation.on_held_out(analysis)
    chart = (payoff_chart(tested) or gains_chart(tested) or predicted_chart(tested)) if tested else None
    if chart is None and tested:  # Effects are so faint that the training rows' curve would flatter any tree.
        chart = qini_chart(validation.on_held_out(analysis) if analysis.rows.tested else tested)
    shown = table.only(*(key for key in table.keys if key != "other_rows"))  # Its width is better given to the rule.
    decisions = segment_choices(analysis, segments) if segments.decisions is None else segments.decisions
    are_all_known = segments.target.can_decide and (decisions != UNSET).all()
    acted_on = np.flatnonzero(are_all_known and decisions == segments.target.acted_on)
    policy = policy_table(analysis) if has_policy(analysis.model) else None
    return _Listed(analysis, segments, shown, places, policy, chart, caution_lines(of or analysis), acted_on)

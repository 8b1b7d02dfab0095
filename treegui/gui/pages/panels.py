"""The pruning curve and the drivers, which stand on a page, or beside the tree."""

from functools import partial

from PySide6.QtWidgets import QCheckBox

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing import edits
from treegui.analysis.session import Session, Step
from treegui.analysis.training import with_curve
from treegui.gui.pages.parts import GAP, ChartCard
from treegui.gui.shell.exports import Exports
from treegui.gui.style import GRID
from treegui.gui.widgets.basic import STRETCH, button, column, having, holding, label, row
from treegui.gui.widgets.cards import Card, Section
from treegui.gui.widgets.chart_view import Reading
from treegui.gui.widgets.panel import Panel, lacking
from treegui.gui.widgets.table_view import TableView
from treegui.present.blocks import Chart
from treegui.present.charts import drivers_chart, payoff_by_size_chart, pruning_chart
from treegui.present.quality import drivers_table
from treegui.results import validation
from treegui.results.drivers import Driver, drivers

_MOST_LINES = 12
_BARS_ON_A_PAGE = 16  # They fit on a laptop's screen.
_HOW_TO_READ = (
    "In the model, the first of two like columns takes all the credit. "
    "Alone is the share of the error that a column removes by itself."
)


class PruningPanel(Panel):
    """In money where there are payoffs, and otherwise in error. A click on the curve prunes to that size."""

    def __init__(self, session: Session, exports: Exports) -> None:
        super().__init__(session)
        self.in_money = having(QCheckBox("In money"), checked=True)
        self.in_money.clicked.connect(self.invalidate)
        self.card = ChartCard(exports, label("Click the curve to prune the tree to that size.", "note"))
        self.card.view.picked.connect(self._prune)
        step = Step("Work out the pruning curve", with_curve, "Cross-validating")
        work_out = button("Work out the curve", partial(self.session.do, step), role="main", icon="curve")
        why = label("The curve shows how well each size of this tree does on rows that it has not seen.", "muted")
        self.offer = Card("Pruning curve", why, row(work_out, STRETCH), STRETCH)
        cards = column(self.card, self.offer)
        self.set_content(column(cards, self.in_money, grows=cards))

    def refresh(self) -> None:
        analysis = self.session.analysis
        if self.explain(lacking(analysis, one_tree=True) or analysis.model.target.why_no_errors):
            return
        has_payoffs = bool(analysis.model.target.decision.payoffs)
        is_only_in_money = has_payoffs and analysis.trained.is_grown_for_payoffs and not analysis.trained.curve
        self.in_money.setVisible(has_payoffs and not is_only_in_money)
        if is_only_in_money or (has_payoffs and self.in_money.isChecked()):
            self.present(partial(payoff_by_size_chart, analysis), self._draw)
        elif analysis.trained.curve or has_payoffs or validation.can_validate(analysis):
            self.present(lambda _: pruning_chart(analysis), self._draw)
        elif analysis.rows.are_other:
            self.explain("The curve is worked out within the training rows, and these are another table's.")
        else:
            self.explain("There are too few rows to cross-validate.")

    def _draw(self, chart: Chart | None) -> None:
        self.card.show_chart(chart)
        self.offer.setVisible(chart is None)

    def _prune(self, at: Reading) -> None:
        self.session.reshape(
            "Change the size", lambda analysis, _: edits.with_leaves(analysis, round(at.x)), joins=True
        )


class DriversPanel(Panel):
    """What each column does in the model is shown at once. What it can do alone takes longer, and follows."""

    def __init__(self, session: Session, exports: Exports, fills_page: bool = False) -> None:
        super().__init__(session)
        self._most_bars = _BARS_ON_A_PAGE if fills_page else None
        self.table = TableView(_MOST_LINES, sortable=True)
        self.details = Section(
            "Every column, in this model and alone", holding(column(label(_HOW_TO_READ, "note"), self.table))
        )
        self.details.set_open(fills_page)
        self.card = ChartCard(exports, self.details)
        self.card.body.setContentsMargins(GAP, GRID, GAP, GRID)
        self.set_content(column(self.card))

    def refresh(self) -> None:
        analysis = self.session.analysis
        self.session.jobs.drop(self.table)
        if not self.explain(lacking(analysis, rows=False)):
            self.present(
                lambda _: drivers_chart(analysis.model, (), self._most_bars), partial(self._draw_and_go_on, analysis)
            )

    def _draw_and_go_on(self, analysis: Analysis, chart: Chart | None) -> None:
        self._draw_chart(chart)
        can_try_alone = analysis.rows.have_outcome and not analysis.model.target.why_no_errors
        self.details.setVisible(can_try_alone)
        self.table.setEnabled(False)

        def done(found: list[Driver]) -> None:
            self._draw_chart(drivers_chart(analysis.model, found, self._most_bars))
            self.table.show_table(drivers_table(found))
            self.table.setEnabled(True)

        if can_try_alone:
            self.session.jobs.run(self.table, partial(drivers, analysis), done, "Trying each column")

    def _draw_chart(self, chart: Chart | None) -> None:
        self.card.show_chart(chart)
        if chart is None:
            self.card.show()
            self.card.heading.setText("This model asks about no column")
            self.card.heading.show()
            self.card.note.hide()

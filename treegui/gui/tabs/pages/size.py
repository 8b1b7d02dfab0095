"""The pruning curve: in money where there are payoffs, and otherwise in error."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QCheckBox

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing import edits
from treegui.analysis.session import Session, Step
from treegui.analysis.training import with_curve
from treegui.base.words import count
from treegui.gui.widgets import drawings
from treegui.gui.widgets.basic import OneLine, button, column, row
from treegui.gui.widgets.charts import Chart, Reading
from treegui.gui.widgets.decision_drawings import payoff_against_size
from treegui.gui.widgets.panel import Panel, lacking
from treegui.results import validation
from treegui.results.measures import earnings
from treegui.results.payoff_curves import PayoffBySize, payoff_by_size


class SizePage(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chart, self.about = Chart("Pruning curve"), OneLine("muted")
        self.work_out = button("Work out the curve", self._work_out, "Cross-validates within the training rows")
        self.in_money = QCheckBox("In money")
        self.in_money.setChecked(True)
        self.in_money.clicked.connect(self.invalidate)
        top = row(self.about, self.work_out, self.in_money, grows=self.about)
        self.set_content(column(top, self.chart, grows=self.chart, margin=6))
        self.chart.clicked.connect(self._clicked)
        self._has_curve = False

    def refresh(self) -> None:
        analysis = self.session.analysis
        if self.explain(lacking(analysis, one_tree="sizes")):
            return
        has_payoffs = bool(analysis.model.target.decision.payoffs)
        self.in_money.setVisible(has_payoffs)
        if has_payoffs and self.in_money.isChecked():
            self.present(partial(payoff_by_size, analysis), partial(self._draw_payoffs, analysis))
        elif analysis.trained.curve or has_payoffs or validation.can_validate(analysis):
            self._draw_errors(analysis)
        elif analysis.rows.are_other:
            self.explain("The curve is worked out within the training rows, and these are another table's.")
        else:
            self.explain("There are too few rows to cross-validate.")

    def _draw_errors(self, analysis: Analysis) -> None:
        curve = analysis.trained.curve
        self._has_curve, self.chart.read_at = curve is not None, None
        self.show_content()
        self.work_out.setVisible(curve is None and validation.can_validate(analysis))
        if curve is None:
            self.about.say("The size of this tree was not chosen by validation.")
            self.chart.show_drawing(lambda plot: None)
        else:
            self.about.say("Of the tree as it was grown, within the training rows. Click to pick a size.")
            self.chart.show_drawing(partial(drawings.pruning_curve, curve, analysis.model.n_leaves))

    def _draw_payoffs(self, analysis: Analysis, curve: PayoffBySize) -> None:
        self._has_curve, self.chart.read_at = True, partial(_reading, curve)
        self.work_out.hide()
        if curve.held_out is None:
            self.about.say("No rows are held out, and training rows favour the largest tree. Click to pick a size.")
        else:
            self.about.say(f"Click to pick a size. Picking by the {curve.rows.nouns[1]} makes their score optimistic.")
        self.chart.show_drawing(partial(payoff_against_size, curve, analysis.model.n_leaves))

    def _work_out(self) -> None:
        self.session.do(Step("Work out the pruning curve", with_curve, "Cross-validating"))

    def _clicked(self, at: QPointF) -> None:
        if self._has_curve:
            leaves = round(2 ** at.x())
            self.session.reshape("Change the size", lambda analysis, _: edits.with_leaves(analysis, leaves), joins=True)


def _reading(curve: PayoffBySize, at: QPointF) -> Reading:
    step = np.abs(np.log2(curve.leaves) - at.x()).argmin()
    rows, payoffs = (
        ("training row", curve.training) if curve.held_out is None else (curve.rows.nouns[0], curve.held_out)
    )
    text = f"With {count(int(curve.leaves[step]), 'leaf', 'leaves')} it {earnings(payoffs[step])} a {rows}"
    return Reading(text, (float(np.log2(curve.leaves[step])), float(payoffs[step])))

"""The payoff against the share of rows that is chosen."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF

from treegui.analysis.analysis import Analysis
from treegui.analysis.session import Session
from treegui.base.words import percent
from treegui.gui.dialogs.payoffs import payoffs_button
from treegui.gui.tabs.pages.tested import Draw, TestedPage
from treegui.gui.widgets.basic import OneLine, column, label, row
from treegui.gui.widgets.charts import Chart, Reading
from treegui.gui.widgets.decision_drawings import payoff_against_share
from treegui.metrics.scores import ClassScores
from treegui.model.words.wording import class_name
from treegui.results.measures import earnings, rows_tested
from treegui.results.payoff_curves import PayoffByShare, payoff_by_share
from treegui.results.validation import Tested

_INVITATION = (
    "Say what each result is worth, such as a loan that is repaid and one that is not. "
    "Each leaf then takes the decision that pays best, and the scores are in money."
)


class PayoffPage(TestedPage):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.chart, self.about, self.invitation = Chart("Payoff curve"), OneLine("muted"), label(_INVITATION, "hint")
        body = column(self.invitation, self.chart)
        top = row(self.about, payoffs_button(session), grows=self.about)
        self.setLayout(column(top, body, grows=body, margin=6))

    def prepare(self, analysis: Analysis, tested: Tested, place: int) -> Draw:
        scores, target = tested.scores[place], analysis.model.targets[place]
        if not isinstance(scores, ClassScores) or not scores.payoffs:
            return partial(self._show, "Payoffs are for the first target." if place else "", has_curve=False)
        curve = payoff_by_share(scores, target)
        name = class_name(target, curve.label)
        about = f"On {rows_tested(tested)}, {name} for {percent(curve.share_now)} {earnings(curve.payoff_now)}."

        def draw() -> None:
            self._show(about, has_curve=True)
            self.chart.show_drawing(partial(payoff_against_share, curve, name))
            self.chart.caption, self.chart.read_at = about, partial(_reading, curve, name)

        return draw

    def _show(self, about: str, has_curve: bool) -> None:
        self.about.say(about)
        self.chart.setVisible(has_curve)
        self.invitation.setVisible(not has_curve)


def _reading(curve: PayoffByShare, name: str, at: QPointF) -> Reading:
    nearest = np.abs(curve.shares - at.x()).argmin()
    share, payoff = float(curve.shares[nearest]), float(curve.payoffs[nearest])
    return Reading(f"{name} for the best {percent(share)} of rows {earnings(payoff)}", (share, payoff))

"""The ROC and gains curves."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Floats
from treegui.base.words import figure, percent
from treegui.gui.tabs.pages.tested import Draw, TestedPage
from treegui.gui.widgets import drawings
from treegui.gui.widgets.basic import OneLine, column, row
from treegui.gui.widgets.charts import Chart, Reading
from treegui.metrics.scores import ClassScores
from treegui.model.words.wording import class_name
from treegui.results import measures
from treegui.results.validation import Tested


class CurvesPage(TestedPage):
    def __init__(self) -> None:
        super().__init__()
        self.roc, self.gains, self.on = Chart("ROC curve"), Chart("Cumulative gains"), OneLine("muted")
        self.setLayout(column(self.on, charts := row(self.roc, self.gains), grows=charts, margin=6))

    def prepare(self, analysis: Analysis, tested: Tested, place: int) -> Draw:
        scores, target = tested.scores[place], analysis.model.targets[place]
        assert isinstance(scores, ClassScores)
        outcome = class_name(target, target.outcome)
        found, area = f"Share of {outcome} found", figure(scores.auc.value, 3)
        roc, gains = (drawings.thinned(*map(np.nan_to_num, curve)) for curve in (scores.roc, scores.gains))

        def draw() -> None:
            self.on.say(f"On {measures.rows_tested(tested)}. The dashed line is chance.")
            self.roc.show_drawing(partial(drawings.rising_curve, roc, (f"False alarms (ROC, area {area})", found)))
            self.gains.show_drawing(partial(drawings.rising_curve, gains, ("Rows taken, likeliest first", found)))
            self.roc.read_at = partial(_roc_reading, roc, outcome)
            self.gains.read_at = partial(_gains_reading, gains, outcome)
            self.roc.caption = self.gains.caption = f"On {measures.rows_tested(tested)}."

        return draw


def _roc_reading(curve: Sequence[Floats], outcome: str, at: QPointF) -> Reading:
    alarms, found = _point(curve, at)
    return Reading(f"Finding {percent(found)} of {outcome} takes in {percent(alarms)} of the others", (alarms, found))


def _gains_reading(curve: Sequence[Floats], outcome: str, at: QPointF) -> Reading:
    share, found = _point(curve, at)
    text = f"The best {percent(share)} of rows hold {percent(found)} of {outcome}: a lift of {found / share:.2f}×"
    return Reading(text, (share, found))


def _point(curve: Sequence[Floats], at: QPointF) -> tuple[float, float]:
    """On the curve, at the whole percent that is nearest the pointer."""
    x = float(np.clip(round(at.x(), 2), 0.01, 1))
    return x, float(np.interp(x, curve[0], curve[1]))

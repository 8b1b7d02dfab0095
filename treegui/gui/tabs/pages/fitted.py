"""Predicted against actual numbers."""

from functools import partial

from treegui.analysis.analysis import Analysis
from treegui.gui.tabs.pages.tested import Draw, TestedPage
from treegui.gui.widgets import drawings
from treegui.gui.widgets.basic import (
    column,
)
from treegui.gui.widgets.charts import Chart
from treegui.metrics.scores import NumberScores
from treegui.results import measures
from treegui.results.validation import Tested


class FittedPage(TestedPage):
    def __init__(self) -> None:
        super().__init__()
        self.chart = Chart("Predicted against actual")
        self.setLayout(column(self.chart))

    def prepare(self, analysis: Analysis, tested: Tested, place: int) -> Draw:
        scores = tested.scores[place]
        assert isinstance(scores, NumberScores)
        actual, predicted = drawings.thinned(scores.truth, scores.predicted, most=2000)
        drawing = partial(
            drawings.predicted_against_actual,
            actual,
            predicted,
            analysis.model.targets[place],
            measures.rows_tested(tested),
        )
        return partial(self.chart.show_drawing, drawing)

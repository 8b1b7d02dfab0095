"""How much each column matters: to this model, and alone."""

from functools import partial

import numpy as np

from treegui.analysis.session import Session
from treegui.gui.widgets import drawings
from treegui.gui.widgets.basic import Choice, OneLine, column, row
from treegui.gui.widgets.charts import Chart
from treegui.gui.widgets.panel import Panel, lacking
from treegui.gui.widgets.tables import Content, Table
from treegui.results.drivers import HEADINGS, Driver, drivers

_MOST_BARS = 8
_HOW_TO_READ = (
    "Alone: the error that a column removes by itself. In brackets: how well another could make its splits.\n"
    "In this model: its share of what the splits gain, where the first of two like columns takes all the credit."
)


class ImportancePage(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table, self.chart = Table("Drivers", stretched=len(HEADINGS) - 1), Chart("Column importance")
        self.form, about = Choice("How to show the columns", self.show_as), OneLine("muted")
        about.say(_HOW_TO_READ)
        body = column(self.table, self.chart)
        self.set_content(column(row(about, self.form, grows=about), body, grows=body, margin=6, spacing=3))
        self.show_as(is_chart=False)

    def show_as(self, is_chart: bool) -> None:
        self.form.offer([("Table", False), ("Chart", True)], is_chart)
        self.table.setVisible(not is_chart)
        self.chart.setVisible(is_chart)

    def refresh(self) -> None:
        analysis = self.session.analysis
        if not self.explain(lacking(analysis)):
            self.present(partial(drivers, analysis), self._draw, "Trying each column")

    def _draw(self, found: list[Driver]) -> None:
        figures = {1: [driver.importance for driver in found], 2: [driver.alone for driver in found]}
        tints = {place: np.divide(own, max(own) or 1) for place, own in figures.items()}
        self.table.fill(
            Content.of(
                HEADINGS,
                [driver.texts for driver in found],
                figures=figures,
                tint=lambda line, place: float(tints[place][line]) if place in tints else 0,
            )
        )
        self.chart.show_drawing(partial(drawings.importance, found[:_MOST_BARS]))

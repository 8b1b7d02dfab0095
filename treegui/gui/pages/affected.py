"""Who is affected: the decisions, rates and scores for each value of the columns that the user picks."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu

from treegui.analysis.analysis import Analysis
from treegui.gui.pages.parts import GAP, ChartCard, TableCard
from treegui.gui.shell.context import Context
from treegui.gui.widgets.basic import STRETCH, add_tick, changing_menu, column, holding, label, menu_button, row
from treegui.gui.widgets.cards import Columns
from treegui.gui.widgets.panel import Panel, lacking
from treegui.gui.widgets.table_view import TableView
from treegui.present.headline import caution_lines
from treegui.present.sections.affected import Affected, affected
from treegui.results.breakdown import breakdown_columns

_MOST_LINES = 14
_ABOUT = "Pick any column, even one that the model does not use. Its figures also go in the slides and the report."


class _Figures(Columns):
    def __init__(self, context: Context) -> None:
        table, chart = TableCard(context.exports, TableView(_MOST_LINES), STRETCH), ChartCard(context.exports, STRETCH)
        super().__init__(table, chart, stretches=(2, 1), narrowest=1000)
        self.table, self.chart = table, chart


class AffectedView(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__(context.session)
        self.context, self.offered, self.figures = context, list[str](), list[_Figures]()
        self.menu = changing_menu(self, self._fill_menu)
        self.pick = menu_button("Break down by", self.menu, "Add a column, or take one away", "plus")
        about, self.list = label(_ABOUT, "note"), column(spacing=GAP)
        self.set_content(column(row(self.pick, about, grows=about), holding(self.list), STRETCH, spacing=GAP))

    def refresh(self) -> None:
        analysis = self.session.analysis
        if not self.explain(lacking(analysis, rows=not analysis.rows.exist)):
            self.present(
                lambda _: (breakdown_columns(analysis.prepared), affected(analysis), caution_lines(analysis)),
                self._draw,
            )

    def _draw(self, found: tuple[list[str], list[Affected], list[str]]) -> None:
        self.offered, parts, cautions = found
        while len(self.figures) < len(parts):
            self.figures.append(_Figures(self.context))
            self.list.addWidget(self.figures[-1])
        for place, figures in enumerate(self.figures):
            figures.setVisible(place < len(parts))
        for figures, part in zip(self.figures, parts, strict=False):
            figures.table.show_table(replace(part.table, title=part.finding))
            figures.chart.show_chart(part.chart, cautions)

    def _fill_menu(self, menu: QMenu) -> None:
        chosen = self.session.analysis.by
        for name in dict.fromkeys([*self.offered, *chosen]):
            add_tick(menu, name, partial(self.toggle, name), name in chosen)

    def toggle(self, name: str) -> None:
        is_added = name not in self.session.analysis.by

        def work(analysis: Analysis, _: object) -> Analysis:
            others = tuple(other for other in analysis.by if other != name)
            return replace(analysis, by=(*others, name) if is_added else others)

        self.session.change(f"Break down by “{name}”" if is_added else f"Remove the figures by “{name}”", work)

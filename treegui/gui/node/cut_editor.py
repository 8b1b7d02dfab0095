"""The cuts of a number or a date: typed, dragged, or picked from a list."""

from functools import partial

import pyqtgraph as pg
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QStackedWidget, QWidget

from treegui.analysis.editing.candidates import Thresholds
from treegui.analysis.editing.typed import rounded_cut, with_cuts
from treegui.base.errors import TreeguiError
from treegui.base.words import figure, percent
from treegui.gui import style
from treegui.gui.node.split_column import SplitColumn
from treegui.gui.widgets import drawings
from treegui.gui.widgets.basic import column, label, row, tip
from treegui.gui.widgets.charts import Chart
from treegui.gui.widgets.tables import Content, Table
from treegui.model.tree import Split
from treegui.model.typed import typed_cuts

_HEIGHT = 130


class CutEditor(QWidget):
    changed = Signal(object)  # With the new split.
    refused = Signal(str)  # With why the typing makes no sense.

    def __init__(self) -> None:
        super().__init__()
        self.column: SplitColumn | None = None
        self.split = Split(0)
        self.lines: list[pg.InfiniteLine] = []
        self.chart, self.table = Chart("Rows and gain along the column"), Table("Every threshold", stretched=0)
        self.table.picked.connect(lambda place, _: self._take_listed(place))
        views = QStackedWidget()
        views.addWidget(self.chart)
        views.addWidget(self.table)
        views.setFixedHeight(style.px(_HEIGHT))
        self.field = QLineEdit(placeholderText="such as 25, 35, 50")
        self.field.setAccessibleName("Cuts")
        self.field.setToolTip(tip("Type as many cuts as you like, such as 25, 35, 50. Or drag their lines."))
        self.field.editingFinished.connect(self.take_typed)
        self.as_table = QCheckBox("List")
        self.as_table.setToolTip(tip("List every cut with its gain"))
        self.as_table.toggled.connect(lambda listed: views.setCurrentIndex(int(listed)))
        typing = row(label("Cut at", wrap=False), self.field, self.as_table)
        self.setLayout(column(views, label("Drag a blue line, or type one cut or several.", "note"), typing, spacing=4))

    def begin(self, found: SplitColumn, cuts: Thresholds) -> None:
        self.column, self.lines = found, []
        target = found.rows.problem.targets[0]
        self.chart.show_drawing(partial(drawings.along_column, found.feature, target, found.distribution, cuts))
        self._list_cuts(found, cuts)

    def show_split(self, found: SplitColumn, split: Split) -> None:
        self.split = split
        self.field.setText(", ".join(map(found.feature.text, split.keys)))
        if len(self.lines) != len(split.keys):
            for line in self.lines:
                self.chart.plot.removeItem(line)
            self.lines = [drawings.movable_line(self.chart.plot, 90, style.theme().accent) for _ in split.keys]
            for line in self.lines:
                line.sigDragged.connect(lambda _: self._dragged(found))
        for line, cut in zip(sorted(self.lines, key=lambda line: line.value()), split.keys, strict=True):
            line.setValue(cut)

    def take_typed(self) -> bool:
        """False if there is typing that cannot be read."""
        if self.column is None or not self.field.isModified():
            return True
        try:
            cuts = typed_cuts(self.column.feature, self.field.text(), self.column.extent)
        except TreeguiError as error:
            self.refused.emit(str(error))
            return False
        self.changed.emit(with_cuts(self.split, cuts))
        return True

    def _list_cuts(self, found: SplitColumn, cuts: Thresholds) -> None:
        headings = ["Cut", "Gain", f"{found.rows.measure.capitalize()} left"]

        def text(place: int, which: int) -> str:
            if which == 0:
                return found.feature.text(cuts.cuts[place])
            if which == 1:
                return percent(found.rows.share_of(cuts.gain[place]), 1)
            return figure(cuts.left_over[place], 3)

        self.table.fill(Content(headings, len(cuts.cuts), text, figures=(1, 2)))

    def _dragged(self, found: SplitColumn) -> None:
        span = found.distribution.edges[-1] - found.distribution.edges[0]
        moved = [line.value() for line in self.lines]
        cuts = [cut if cut in self.split.keys else rounded_cut(found.feature, cut, span) for cut in moved]
        if len(set(cuts)) == len(cuts):
            self.changed.emit(with_cuts(self.split, cuts))

    def _take_listed(self, place: int) -> None:
        """It takes the place of the nearest cut."""
        if self.column and self.column.thresholds:
            picked = self.column.thresholds.cuts[place]
            others = sorted(self.split.keys, key=lambda cut: abs(cut - picked))[1:]
            self.changed.emit(with_cuts(self.split, [picked, *others]))

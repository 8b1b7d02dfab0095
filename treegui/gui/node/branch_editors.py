"""The two editors of a split's branches: cuts for a number or a date, and a list for categories."""

from dataclasses import dataclass
from functools import partial
from string import ascii_uppercase

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from treegui.analysis.editing.candidates import Distribution, NodeRows, Thresholds
from treegui.analysis.editing.typed import regrouped, rounded_cut, with_cuts
from treegui.base.errors import TreeguiError
from treegui.base.words import figure, percent
from treegui.gui import style
from treegui.gui.widgets.basic import column, having, label, row, tip
from treegui.gui.widgets.fields import text_field
from treegui.gui.widgets.plot import Plot, PlotView
from treegui.gui.widgets.table_view import SmallTable
from treegui.gui.widgets.tables import Content
from treegui.model.features import Feature
from treegui.model.tree import Split
from treegui.model.typed import Extent, typed_cuts
from treegui.output.pictures.shading import mixed
from treegui.present.blocks import class_colours

_CHART_HEIGHT, _MOST_LINES = 130, 5  # More would push the button that uses the split out of sight.
_FIRST_BRANCH_COLUMN = 2
_MOST_POINTS = 600  # Of a line. The plot has fewer pixels across.
_LARGEST = 1e150  # Its square can still be held, so Qt can still draw it.


def letter(branch: int) -> str:
    return ascii_uppercase[branch] if branch < len(ascii_uppercase) else str(branch + 1)


@dataclass(frozen=True)
class SplitColumn:
    rows: NodeRows
    feature: Feature
    distribution: Distribution
    extent: Extent
    thresholds: Thresholds | None  # A category has none.

    @classmethod
    def of(cls, rows: NodeRows, place: int) -> "SplitColumn":
        """Slow, so for a worker."""
        feature = rows.problem.features[place]
        return cls(
            rows=rows,
            feature=feature,
            distribution=rows.distribution(place),
            extent=Extent.of(rows.problem.columns[place][rows.problem.rows]),
            thresholds=None if feature.kind == "category" else rows.thresholds(place),
        )

    @property
    def levels(self) -> list[int]:
        """The categories that the rows have: in their own order if there is one, and otherwise by rate."""
        levels = np.flatnonzero(self.distribution.rows.any(axis=1)).tolist()
        return levels if self.feature.ordered else sorted(levels, key=lambda level: -self.distribution.means[level])


def _draw_column(found: SplitColumn, cuts: Thresholds, plot: Plot) -> None:
    """The rows by class as bars, and the gain of each threshold as a line."""
    feature, target, rows = found.feature, found.rows.problem.targets[0], found.distribution
    edges = np.clip(rows.edges, -_LARGEST, _LARGEST)
    impurity = cuts.gain + cuts.left_over
    shares = cuts.gain / np.where(impurity > 0, impurity, 1)
    top = float(shares.max(initial=0)) or 1.0
    heights = rows.rows * top / (rows.rows.sum(axis=1).max() or 1)
    colours = class_colours(target)
    below = np.zeros(len(heights))
    for place in sorted(np.flatnonzero(heights.any(axis=0)).tolist(), key=lambda place: place != target.outcome):
        boxes = zip(edges[:-1], below, np.diff(edges), heights[:, place], strict=True)
        plot.bars(boxes, mixed(colours[place], plot.theme.ground, 0.6))
        below = below + heights[:, place]
    shown = np.linspace(0, len(shares) - 1, min(len(shares), _MOST_POINTS)).astype(int)
    plot.line(np.clip(cuts.cuts[shown], -_LARGEST, _LARGEST), shares[shown], plot.theme.ink, 1.5)
    plot.feature_axis("bottom", feature, (edges[0], edges[-1]), named=False)
    plot.axis("left", "Gain", (0, top * 1.05), lambda share: f"{100 * share:.4g}%")


class CutEditor(QWidget):
    changed = Signal(object)  # With the new split.
    refused = Signal(str)  # With why the typing makes no sense.

    def __init__(self, hint: str = "Drag a blue line, or type one cut or several.") -> None:
        super().__init__()
        self.column: SplitColumn | None = None
        self.split = Split(0)
        self.lines: list[pg.InfiniteLine] = []
        self.chart, self.table = PlotView("Rows and gain along the column"), SmallTable()
        self.table.picked.connect(lambda place, _: self._take_listed(place))
        views = QStackedWidget()
        views.addWidget(self.chart)
        views.addWidget(self.table)
        views.setFixedHeight(style.px(_CHART_HEIGHT))
        self.field = text_field("Cuts", hint="such as 25, 35, 50")
        self.field.setToolTip(tip("Type as many cuts as you like, such as 25, 35, 50. Or drag their lines."))
        self.field.editingFinished.connect(self.take_typed)
        self.as_table = having(QCheckBox("List"), toolTip="List every cut with its gain")
        self.as_table.toggled.connect(lambda listed: views.setCurrentIndex(int(listed)))
        typing = row(label("Cut at", wrap=False), self.field, self.as_table)
        self.setLayout(column(views, label(hint, "note"), typing, spacing=4))

    def begin(self, found: SplitColumn, cuts: Thresholds) -> None:
        self.column, self.lines = found, []
        self.chart.show_drawing(partial(_draw_column, found, cuts))
        self._list_cuts(found, cuts)

    def show_split(self, found: SplitColumn, split: Split) -> None:
        self.split = split
        self.field.setText(", ".join(map(found.feature.text, split.keys)))
        if len(self.lines) != len(split.keys):
            for line in self.lines:
                self.chart.plot.removeItem(line)
            self.lines = [self.chart.plot.movable_line(90, style.theme().accent) for _ in split.keys]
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

        self.table.show_cells("Every cut", headings, len(cuts.cuts), text)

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


class GroupEditor(QWidget):
    changed = Signal(object)  # With the new split.

    def __init__(self) -> None:
        super().__init__()
        self.split = Split(0)
        self.levels: list[int] = []
        self.table = SmallTable(_MOST_LINES)
        self.table.picks_on_move = False
        self.table.picked.connect(self._regroup)
        hint = label("Click a circle to move a category.", "note")
        self.setLayout(column(self.table, hint, grows=self.table, spacing=4))

    def begin(self, found: SplitColumn) -> None:
        self.levels = found.levels
        self.table.fill(Content())

    def show_split(self, found: SplitColumn, split: Split) -> None:
        self.split = split
        table, levels, target = self.table, self.levels, found.rows.problem.targets[0]
        overall = float(found.rows.analysis.model.tree.mean[0, target.outcome])
        totals = found.distribution.rows.sum(axis=1)
        branches = dict(zip(split.keys, split.branches or (), strict=True))
        offered = min(max(branches.values(), default=0) + 2, len(levels))  # Those in use, and a new one.

        def text(place: int, which: int) -> str:
            level = levels[place]
            if which >= _FIRST_BRANCH_COLUMN:
                return "●" if branches.get(level, split.other_branch) == which - _FIRST_BRANCH_COLUMN else "○"
            rate = target.figure_text(found.distribution.means[level], overall)
            return rate if which else f"{found.feature.text(level)} ({totals[level]:,.0f})"

        headings = ["Category (rows)", target.words.short_figure_heading, *map(letter, range(offered))]
        scrolled, current = table.verticalScrollBar().value(), table.currentIndex()
        table.show_cells("Categories and their branches", headings, len(levels), text)
        if current.isValid():
            table.setCurrentIndex(table.source.index(current.row(), current.column()))
            table.verticalScrollBar().setValue(scrolled)

    def _regroup(self, place: int, which: int) -> None:
        if which >= _FIRST_BRANCH_COLUMN:
            self.changed.emit(regrouped(self.split, self.levels, self.levels[place], which - _FIRST_BRANCH_COLUMN))

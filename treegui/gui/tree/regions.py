"""A node's rows and the model's predictions, over any two columns. Regions and points select; edges can be dragged."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPen
from PySide6.QtWidgets import QSizePolicy

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing import edits
from treegui.analysis.editing.typed import rounded_cut, with_cuts
from treegui.analysis.regions.axes import Axis, plottable
from treegui.analysis.regions.patches import Edge
from treegui.analysis.regions.plane import regions, rows_note, shade_note
from treegui.analysis.session import Branches, Selection, Session
from treegui.base.progress import Progress
from treegui.gui.style import px
from treegui.gui.tree.region_drawing import RegionDrawing
from treegui.gui.widgets.basic import button, column, having, label, row, tip
from treegui.gui.widgets.fields import Choice
from treegui.gui.widgets.panel import Panel, lacking
from treegui.gui.widgets.plot import PlotView, Reading
from treegui.learn.pruning import UNPRUNED
from treegui.model.words.attributes import Attribute

_NOTHING = ("no second column",)  # Not a string, so no column can be taken for it.
_MOST_EDGES = 40  # That can be dragged. More would be too close together to catch.
_NEAR_PIXELS, _RING = 4, 13  # How near a point a click must be, and the width of the ring around the picked one.
_HOW_TO_DRAG = "Drag a line with a ◆ to move its cut."
_NARROWEST_CHOICE = 70
_AROUND_A_NAME = 44  # Pixels, for the padding and the arrow of a drop-down.


class RegionsPanel(Panel):
    """Its axes hold still while the tree is picked, pruned or grown, unless it is asked to follow the picked group."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chart, self.note = PlotView("Decision regions"), label(role="note")
        self.across, self.up = (Choice(name, lambda _: self._choose()) for name in ("Column across", "Column up"))
        about = "Show only the picked group's rows, on the columns that split it"
        self.follows = having(button("Follow group", self._start_afresh, about), checkable=True)
        self.follows.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.drawing: RegionDrawing | None = None
        self._titles: dict[str, str] = {}  # Of the columns that can be an axis, by name.
        self._chosen: tuple[object, object] | None = None  # The names of the axes' columns, once they are settled.
        self._axes: list[Axis] | None = None  # Those on show, while they are to hold still.
        self._branches: Branches = ()  # To the node whose rows are shown.
        self._targets: tuple[str, ...] = ()
        controls = row(self.across, self.up, self.follows, spacing=4)
        for choice in (self.across, self.up):
            choice.setMinimumWidth(_NARROWEST_CHOICE)
            controls.setStretchFactor(choice, 1)
        self.set_content(column(controls, self.chart, self.note, grows=self.chart, spacing=4))
        self.chart.clicked.connect(self._clicked)
        self.chart.read_at = self._read_at
        session.selected.connect(self._follow_selection)
        session.opened.connect(self._start_afresh)

    def _start_afresh(self) -> None:
        self._chosen = self._axes = None
        self._branches = (self.follows.isChecked() and self.session.selection.branches) or ()
        self.invalidate()

    def _follow_selection(self) -> None:
        """A click in the plot must not change the plane that was clicked."""
        if self.follows.isChecked() and self.session.selection.sender is not self:
            self._start_afresh()
        elif self.drawing and self.isVisible():
            self._draw((self._titles, self.drawing))
        else:
            self.invalidate()

    def _choose(self) -> None:
        self._chosen, self._axes = (self.across.value, self.up.value), None
        self.invalidate()

    def refresh(self) -> None:
        analysis = self.session.analysis
        if self.explain(lacking(analysis)):
            return
        if analysis.targets != self._targets:
            self._targets, self._chosen, self._axes, self._branches = analysis.targets, None, None, ()
        if self.drawing and self.drawing.analysis.rows.setup is not analysis.rows.setup:
            self._axes = None  # Other rows need another span.
        chosen, axes, branches, node = self._chosen, self._axes, self._branches, 0
        if picked := edits.Picked.of(analysis, branches):
            tree, node = analysis.model.tree, picked.node
            if node and tree.is_leaf[node]:  # A leaf draws no line, so it is shown among its siblings.
                node = int(tree.parent[node])

        line = self.session.selection.attribute if self.follows.isChecked() else None

        def survey(_: Progress) -> tuple[dict[str, str], RegionDrawing]:
            columns = plottable(analysis if chosen else _with_two_columns(analysis), node)
            names = list(dict.fromkeys([*_asked_by(analysis, line), *columns]))
            if chosen and chosen[0] in names and chosen[1] in (*names, _NOTHING):
                shown = [columns[str(name)] for name in dict.fromkeys(chosen) if name != _NOTHING]
            else:  # The names of categories are easier to read at the side.
                shown = sorted((columns[name] for name in names[:2]), key=lambda feature: feature.kind == "category")
            is_held = axes is not None and [axis.feature for axis in axes] == shown
            titles = {name: feature.title for name, feature in columns.items()}
            return titles, RegionDrawing.of(analysis, regions(analysis, shown, node, axes if is_held else None))

        self.present(survey, self._draw)

    def _draw(self, surveyed: tuple[dict[str, str], RegionDrawing]) -> None:
        self._titles, drawing = surveyed
        analysis, found, node = drawing.analysis, drawing.regions, self.session.node
        picked = None
        if node and node != found.node and analysis is self.session.analysis:
            picked = analysis.model.tree.under(node)[analysis.leaves[found.rows]]
        self.drawing = drawing = replace(drawing, picked=picked)
        self.across.offer([(f"→ {title}", name) for name, title in self._titles.items()], found.x.feature.name)
        upward: list[tuple[str, object]] = [(f"↑ {title}", name) for name, title in self._titles.items()]
        self.up.offer([*upward, ("↑ nothing", _NOTHING)], found.y.feature.name if found.y else _NOTHING)
        self._chosen, self._axes = (self.across.value, self.up.value), found.axes
        self._fit_choices()
        hollow = "Hollow points are test rows." if drawing.is_test.any() else ""
        self.chart.caption = f"{shade_note(found)} {rows_note(analysis.model, found)} {hollow}".strip()
        movable = [edge for edge in found.edges if edge.key is not None]
        self.note.setText(f"{_HOW_TO_DRAG} {self.chart.caption}" if movable else self.chart.caption)
        self.chart.show_drawing(drawing)
        self._highlight(drawing)
        for edge in movable[:_MOST_EDGES]:
            self._add_edge_line(drawing, edge)

    def _fit_choices(self) -> None:
        """The shorter name takes no more width than it needs, and the longer has the rest."""
        widths = {}
        for choice in (self.across, self.up):
            choice.setToolTip(tip(choice.currentText()))
            widths[choice] = choice.fontMetrics().horizontalAdvance(choice.currentText()) + px(_AROUND_A_NAME)
        shorter, longer = sorted(widths, key=widths.__getitem__)
        shorter.setMaximumWidth(max(widths[shorter], _NARROWEST_CHOICE))
        longer.setMaximumWidth(self.maximumWidth())

    def _highlight(self, drawing: RegionDrawing) -> None:
        plot, found = self.chart.plot, drawing.regions
        if drawing.picked is not None:
            patches = [patch for patch in found.patches if drawing.picked[patch.points].any()]
            plot.path(drawing.path(patches), None, QPen(QColor(plot.theme.accent), 3))
        if (is_row := found.rows == self.session.selection.row).any():
            plot.dots(drawing.x[is_row], drawing.y[is_row], [QColor(plot.theme.ink)], [True], _RING)

    def _add_edge_line(self, drawing: RegionDrawing, edge: Edge) -> None:
        axes = drawing.regions.axes
        low, high = (axes[1 - edge.axis].low, axes[1 - edge.axis].high) if len(axes) > 1 else (0, 1)
        span = ((edge.span[0] - low) / (high - low), (edge.span[1] - low) / (high - low))
        line = self.chart.plot.movable_line(0 if edge.axis else 90, self.chart.plot.theme.ink, span, width=1)
        line.setValue(edge.value)
        line.sigPositionChangeFinished.connect(partial(self._dragged, drawing, edge))

    def _dragged(self, drawing: RegionDrawing, edge: Edge, line: pg.InfiniteLine) -> None:
        assert edge.key is not None
        axis, tree = drawing.regions.axes[edge.axis], drawing.analysis.model.tree
        cut = rounded_cut(axis.feature, min(max(line.value(), axis.low), axis.high), axis.high - axis.low)
        if axis.is_discrete:
            cut = math.ceil(cut)
        split = tree.split(edge.node)
        moved = with_cuts(split, [cut if key == edge.key else old for key, old in enumerate(split.keys)])
        self.session.edit(
            f"Move {axis.feature.name} to {axis.feature.text(cut)}",
            tree.branches_to(edge.node),
            lambda analysis, node, progress: edits.with_split(analysis, node, moved, progress),
        )

    def _nearest_point(self, drawing: RegionDrawing, at: QPointF, within: float) -> int | None:
        across, up = self.chart.plot.vb.viewPixelSize()
        pixels = np.hypot((drawing.x - at.x()) / across, (drawing.y - at.y()) / up)
        return int(pixels.argmin()) if len(pixels) and pixels.min() <= within else None

    def _read_at(self, at: QPointF) -> Reading | None:
        if self.drawing is None or not (text := self.drawing.text_at(at)):
            return None
        point = self._nearest_point(self.drawing, at, _NEAR_PIXELS)
        return Reading(text, None if point is None else (self.drawing.x[point], self.drawing.y[point]))

    def _clicked(self, at: QPointF) -> None:
        drawing = self.drawing
        if drawing is None or drawing.analysis is not self.session.analysis:
            return
        point = self._nearest_point(drawing, at, _NEAR_PIXELS if drawing.regions.patches else math.inf)
        if point is not None:
            self.session.select_row(int(drawing.regions.rows[point]), self)
        elif patch := drawing.patch_at(at):
            self.session.select(Selection(drawing.analysis.model.tree.branches_to(patch.node), sender=self))


def _with_two_columns(analysis: Analysis) -> Analysis:
    """A tree that does not yet use two columns is shown on those that it will use as it grows."""
    is_small = analysis.can_be_pruned and len(analysis.model.used_features) < 2
    return edits.at_level(analysis, UNPRUNED) if is_small else analysis


def _asked_by(analysis: Analysis, line: Attribute | None) -> list[str]:
    """The columns that a scorecard's line asks about."""
    features = [analysis.features[place] for place in (line.feature, *line.rule)] if line else []
    return [source.name for feature in features for source, _ in feature.source_shares()]

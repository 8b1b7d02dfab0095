"""A node's rows and the model's predictions, over any two columns. Regions and points select; edges can be dragged."""

import math
from dataclasses import replace
from enum import Enum
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QColor, QPen
from PySide6.QtWidgets import QBoxLayout

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing import edits
from treegui.analysis.editing.typed import rounded_cut, with_cuts
from treegui.analysis.regions.axes import plottable
from treegui.analysis.regions.patches import Edge
from treegui.analysis.regions.survey import regions, rows_note, shade_note
from treegui.analysis.session import Branches, Selection, Session
from treegui.base.progress import Progress
from treegui.gui.tabs.region_drawing import RegionDrawing
from treegui.gui.widgets import drawings
from treegui.gui.widgets.basic import Choice, button, column, having, holding, label, row, tip
from treegui.gui.widgets.charts import Chart, Reading
from treegui.gui.widgets.panel import Panel, lacking

_NOTHING = ("no second column",)  # Not a string, so no column can be taken for it.
_MOST_EDGES, _NEAR_PIXELS = 40, 4
_SIDE_WIDTH = 225


class Placing(Enum):
    """Where the regions are. The values label the buttons."""

    BELOW = "Below the tree"
    BESIDE = "Beside the tree"
    ALONE = "Alone"


class RegionsTab(Panel):
    placing_asked = Signal(Placing)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chart, self.note = Chart("Decision regions"), label(role="note")
        self.across, self.up = (Choice(name, lambda _: self._choose()) for name in ("Column across", "Column up"))
        self.placings = {
            placing: having(button(placing.value, partial(self.placing_asked.emit, placing)), flat=True)
            for placing in Placing
        }
        self.drawing: RegionDrawing | None = None
        self.lines: list[pg.InfiniteLine] = []
        self._titles: dict[str, str] = {}  # Of the columns that can be an axis, by name.
        self._chosen: tuple[object, object] | None = None  # The axes, while they are not the node's own.
        self._branches: tuple[int, ...] = ()  # To the node whose rows are shown.
        self._controls = row(self.across, self.up, row(*self.placings.values(), spacing=0), spacing=4)
        for choice in (self.across, self.up):
            self._controls.setStretchFactor(choice, 1)
        self._side = holding(column(self._controls, self.note, margin=6, spacing=4))
        self._parts = column(self._side, self.chart, grows=self.chart, spacing=0)
        self.set_content(self._parts)
        self.show_placing(Placing.BELOW)
        self.chart.clicked.connect(self._clicked)
        self.chart.read_at = self._read_at
        session.selected.connect(self._follow_selection)
        session.opened.connect(self._start_afresh)
        session.changed.connect(self._follow_analysis)

    def show_placing(self, placing: Placing) -> None:
        """Below the tree height is scarce, so the controls stand at the side."""
        for own, control in self.placings.items():
            control.setVisible(own is not placing)
        is_strip, ways = placing is Placing.BELOW, QBoxLayout.Direction
        self._parts.setDirection(ways.LeftToRight if is_strip else ways.TopToBottom)
        self._controls.setDirection(ways.TopToBottom if is_strip else ways.LeftToRight)
        self._side.setMaximumWidth(_SIDE_WIDTH if is_strip else self.maximumWidth())
        self._side.setMinimumWidth(_SIDE_WIDTH if is_strip else 0)

    def _start_afresh(self) -> None:
        self._chosen, self._branches = None, ()
        self.invalidate()

    def _follow_analysis(self) -> None:
        if self._branches and self.session.selection.branches is None:
            self._start_afresh()

    def _follow_selection(self) -> None:
        selection = self.session.selection
        if selection.sender is self and self.drawing:  # A click in the plot must not change the plane that was clicked.
            self._draw((self._titles, self.drawing))
            return
        self._chosen, self._branches = None, selection.branches or ()
        self.invalidate()

    def _choose(self) -> None:
        self._chosen = (self.across.value, self.up.value)
        self.invalidate()

    def refresh(self) -> None:
        analysis, chosen, branches = self.session.analysis, self._chosen, self._branches
        if self.explain(lacking(analysis)):
            return
        node = 0
        if analysis.has_tree:
            tree = analysis.model.tree
            node = tree.follow(self._branches)
            if node and tree.is_leaf[node]:  # A leaf draws no line, so it is shown among its siblings.
                node = int(tree.parent[node])

        def survey(_: Progress) -> tuple[dict[str, str], RegionDrawing]:
            columns = plottable(analysis, node)
            names = list(dict.fromkeys([*_asked_at(analysis, branches), *columns]))
            if chosen and chosen[0] in names and chosen[1] in (*names, _NOTHING):
                shown = [columns[str(name)] for name in dict.fromkeys(chosen) if name != _NOTHING]
            else:  # The names of categories are easier to read at the side.
                shown = sorted((columns[name] for name in names[:2]), key=lambda feature: feature.kind == "category")
            titles = {name: feature.title for name, feature in columns.items()}
            return titles, RegionDrawing.of(analysis, regions(analysis, shown, node))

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
        self.chart.caption = f"{shade_note(found)} {rows_note(analysis.model, found)}"
        self.note.setText(self.chart.caption)
        self.note.setToolTip(tip(f"{self.chart.caption} Click a node to see its rows. Drag an edge to move it."))
        self.chart.show_drawing(drawing)
        self._highlight(drawing)
        movable = [edge for edge in found.edges if edge.key is not None]
        self.lines = [self._edge_line(drawing, edge) for edge in movable[:_MOST_EDGES]]

    def _highlight(self, drawing: RegionDrawing) -> None:
        plot, found = self.chart.plot, drawing.regions
        if drawing.picked is not None:
            patches = [patch for patch in found.patches if drawing.picked[patch.points].any()]
            plot.path(drawing.path(patches), None, QPen(QColor(plot.theme.accent), 3))
        if (is_row := found.rows == self.session.selection.row).any():
            plot.dots(drawing.x[is_row], drawing.y[is_row], None, 13, plot.theme.ink)

    def _edge_line(self, drawing: RegionDrawing, edge: Edge) -> pg.InfiniteLine:
        axes = drawing.regions.axes
        low, high = (axes[1 - edge.axis].low, axes[1 - edge.axis].high) if len(axes) > 1 else (0, 1)
        span = ((edge.span[0] - low) / (high - low), (edge.span[1] - low) / (high - low))
        line = drawings.movable_line(self.chart.plot, 0 if edge.axis else 90, "#00000000", span)
        line.setValue(edge.value)
        line.sigPositionChangeFinished.connect(partial(self._dragged, drawing, edge))
        return line

    def _dragged(self, drawing: RegionDrawing, edge: Edge, line: pg.InfiniteLine) -> None:
        assert edge.key is not None
        axis, tree = drawing.regions.axes[edge.axis], drawing.analysis.model.tree
        cut = rounded_cut(axis.feature, min(max(line.value(), axis.low), axis.high), axis.high - axis.low)
        if axis.is_discrete:
            cut = math.ceil(cut)
        split = tree.split(edge.node)
        moved = with_cuts(split, [cut if key == edge.key else old for key, old in enumerate(split.keys)])
        self._chosen = (self.across.value, self.up.value)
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
        if drawing is None or drawing.analysis is not self.session.analysis or not drawing.analysis.has_tree:
            return
        point = self._nearest_point(drawing, at, _NEAR_PIXELS if drawing.regions.patches else math.inf)
        if point is not None:
            self.session.select_row(int(drawing.regions.rows[point]), self)
        elif patch := drawing.patch_at(at):
            self.session.select(Selection(drawing.analysis.model.tree.branches_to(patch.node), sender=self))


def _asked_at(analysis: Analysis, branches: Branches) -> list[str]:
    """The columns that a scorecard's node and those above it ask about."""
    if not analysis.has_scorecard:
        return []
    outline = analysis.model.outline
    asking = [node for node in outline.path(outline.follow(branches))[:0:-1] if not outline.is_leaf[node]]
    features = [analysis.features[outline["feature"][node]] for node in asking]
    return [source.name for feature in features for source, _ in feature.source_shares()]

"""The folding parts of the group panel that only tell: how sure a group is, its figures, and its maths."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt

from treegui.analysis.editing.candidates import RESAMPLES, NodeRows, Stability
from treegui.analysis.editing.edits import Picked
from treegui.analysis.session import Session
from treegui.base.progress import Progress
from treegui.base.words import brief, percent
from treegui.gui import style
from treegui.gui.widgets.basic import column, label, show_text, tip
from treegui.gui.widgets.panel import Panel, lacking
from treegui.gui.widgets.plot import Plot, PlotView
from treegui.gui.widgets.table_view import SmallTable
from treegui.model.features import Feature
from treegui.output.pictures.shading import mixed
from treegui.present.blocks import BELOW
from treegui.present.nodes.figures import node_figures, node_histogram, sureness_sentences
from treegui.present.nodes.maths import candidates_maths, candidates_note, node_maths
from treegui.present.targets.one_group import Histogram

_MOST_LINES = 12
_HISTOGRAM_HEIGHT = 110
_STABILITY = (
    f"Would other rows split it the same way? This is how often each column gives the best split in {RESAMPLES} "
    "resamples of its rows, and where nine in ten of the cuts fall."
)


class GroupSection(Panel):
    """It follows the picked group, and is only as tall as what it shows."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.hint.setProperty("role", "muted")
        self.hint.setAlignment(Qt.AlignmentFlag.AlignLeft)
        session.selected.connect(self.invalidate)

    def refresh(self) -> None:
        if picked := self.session.picked:
            self.show_group(picked)

    def show_group(self, picked: Picked) -> None:
        raise NotImplementedError

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)


class Sureness(GroupSection):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.text, self.about, self.table = label(), label(role="note"), SmallTable(_MOST_LINES)
        self.set_content(column(self.text, self.about, self.table))

    def show_group(self, picked: Picked) -> None:
        if self.explain(lacking(picked.analysis)):
            return
        features = picked.analysis.features

        def draw_stability(found: list[Stability]) -> None:
            lines = [
                [features[won.feature].title, percent(won.wins), _span(features[won.feature], won)] for won in found
            ]
            self.about.setText(
                _STABILITY if found else "No resample of its rows gives a split that the settings allow."
            )
            self.table.show_lines("Stability", [["Column", "Best in", "Cut"], *lines])

        def draw(sentences: list[str]) -> None:
            self.text.setText(" ".join(sentences))
            self.about.setText("Resampling…")
            self.table.hide()
            self.present(
                lambda progress: NodeRows(picked.analysis, picked.node).stability(progress),
                draw_stability,
                "Resampling",
            )

        self.present(lambda _: sureness_sentences(picked.analysis, picked.node), draw)


def _span(feature: Feature, found: Stability) -> str:
    return "" if math.isnan(found.low) else " to ".join(dict.fromkeys(map(feature.text, (found.low, found.high))))


def _draw_histogram(found: Histogram, plot: Plot) -> None:
    """The node's rows as bars, and all rows as an outline of the same area."""
    edges = found.edges
    boxes = zip(edges[:-1], np.zeros(len(found.shares)), np.diff(edges), found.shares, strict=True)
    plot.bars(boxes, mixed(BELOW, plot.theme.ground, 0.7))
    plot.line(np.repeat(edges, 2)[1:-1], np.repeat(found.overall, 2), plot.theme.muted, 1)
    if found.unit:
        plot.feature_axis("bottom", Feature("", "number", unit=found.unit), (edges[0], edges[-1]))
    else:
        plot.axis("bottom", "", (edges[0], edges[-1]), brief)
    plot.axis("left", "", (0, 1.05 * float(max(found.shares.max(), found.overall.max()))))
    plot.hideAxis("left")


class Figures(GroupSection):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table, self.histogram = SmallTable(_MOST_LINES), PlotView("Histogram")
        self.histogram.setFixedHeight(style.px(_HISTOGRAM_HEIGHT))
        self.histogram.setToolTip(tip("The bars are this group's rows. The outline is that of all rows."))
        self.set_content(column(self.histogram, self.table))

    def show_group(self, picked: Picked) -> None:
        def work(_: Progress) -> tuple[list[list[str]], Histogram | None]:
            return node_figures(picked.analysis, picked.node), node_histogram(picked.analysis, picked.node)

        self.present(work, lambda found: self._draw(*found))

    def _draw(self, figures: list[list[str]], histogram: Histogram | None) -> None:
        self.table.show_lines("The group's figures", figures)
        self.histogram.setVisible(histogram is not None)
        if histogram is not None:
            self.histogram.show_drawing(partial(_draw_histogram, histogram))


class Maths(GroupSection):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.figures, self.candidates = SmallTable(_MOST_LINES), SmallTable(_MOST_LINES)
        self.note = label(role="note")
        self.set_content(column(self.figures, self.note, self.candidates))

    def show_group(self, picked: Picked) -> None:
        def work(progress: Progress) -> tuple[list[list[str]], str, list[list[str]]]:
            figures = [list(line) for line in node_maths(picked.analysis.model, picked.node)]
            if not picked.analysis.rows.are_own:
                return figures, "", [["Split"]]
            rows = NodeRows(picked.analysis, picked.node)
            return figures, candidates_note(rows), candidates_maths(rows, rows.candidates(progress))

        self.present(work, lambda found: self._draw(*found))

    def _draw(self, figures: list[list[str]], note: str, candidates: list[list[str]]) -> None:
        self.figures.show_lines("Counts and impurity", figures)
        self.candidates.show_lines("Gains", candidates)
        show_text(self.note, note if len(candidates) > 1 else "")

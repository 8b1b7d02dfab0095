"""The folding parts of the group panel that only tell: how sure a group is, its figures, and its maths."""

import math
from functools import partial

from PySide6.QtCore import QSize, Qt

from treegui.analysis.editing.candidates import RESAMPLES, NodeRows, Stability
from treegui.analysis.editing.edits import Picked
from treegui.analysis.session import Session
from treegui.base.progress import Progress
from treegui.base.words import percent
from treegui.gui import style
from treegui.gui.widgets import drawings
from treegui.gui.widgets.basic import column, label, show_text, tip
from treegui.gui.widgets.charts import PlotView
from treegui.gui.widgets.panel import Panel, lacking
from treegui.gui.widgets.tables import Content, Table
from treegui.model.features import Feature
from treegui.present.nodes.figures import node_figures, node_histogram, sureness_sentences
from treegui.present.nodes.maths import candidates_maths, candidates_note, node_maths
from treegui.present.targets.one_group import Histogram

_TALLEST_TABLE = 360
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


class _Lines(Table):
    """A small table whose first column wraps. It is as tall as its lines, up to a limit."""

    def __init__(self, name: str) -> None:
        super().__init__(name, stretched=0)
        self.wrap(0)
        self.verticalHeader().sectionResized.connect(self._fit)

    def show_lines(self, lines: list[list[str]]) -> None:
        """The first has the headings."""
        self.fill(Content.of(lines[0], lines[1:], figures=range(1, len(lines[0]))))
        self.setVisible(len(lines) > 1)
        self._fit()

    def _fit(self) -> None:
        self.setFixedHeight(min(self.whole_height(), style.px(_TALLEST_TABLE)))


class Sureness(GroupSection):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.text, self.about, self.table = label(), label(role="note"), _Lines("Stability")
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
            self.table.show_lines([["Column", "Best in", "Cut"], *lines])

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


class Figures(GroupSection):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table, self.histogram = _Lines("The group's figures"), PlotView("Histogram")
        self.histogram.setFixedHeight(style.px(_HISTOGRAM_HEIGHT))
        self.histogram.setToolTip(tip("The bars are this group's rows. The outline is that of all rows."))
        self.set_content(column(self.histogram, self.table))

    def show_group(self, picked: Picked) -> None:
        def work(_: Progress) -> tuple[list[list[str]], Histogram | None]:
            return node_figures(picked.analysis, picked.node), node_histogram(picked.analysis, picked.node)

        self.present(work, lambda found: self._draw(*found))

    def _draw(self, figures: list[list[str]], histogram: Histogram | None) -> None:
        self.table.show_lines(figures)
        self.histogram.setVisible(histogram is not None)
        if histogram is not None:
            self.histogram.show_drawing(partial(drawings.histogram, histogram))


class Maths(GroupSection):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.figures, self.candidates = _Lines("Counts and impurity"), _Lines("Gains")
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
        self.figures.show_lines(figures)
        self.candidates.show_lines(candidates)
        show_text(self.note, note if len(candidates) > 1 else "")

"""The Findings page: the groups that matter, the drivers, and what to do next."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from html import escape

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QAbstractButton, QLabel, QLayout, QSizePolicy, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.session import Selection
from treegui.base.progress import Progress
from treegui.gui import style
from treegui.gui.pages.panels import DriversPanel
from treegui.gui.pages.parts import GAP, ChartCards, Page
from treegui.gui.shell.context import Context, PageName
from treegui.gui.style import GRID
from treegui.gui.widgets import icons
from treegui.gui.widgets.basic import STRETCH, breakable, column, empty, having, holding, label, row, show_text, tip
from treegui.gui.widgets.cards import Card, Chips, Columns
from treegui.present.blocks import Chart, Finding
from treegui.present.charts import finding_charts
from treegui.present.headline import NextStep, caution_lines, findings, next_steps
from treegui.present.targets.wording import Conclusions
from treegui.results.segments import views_of

_BAR_WIDTH = 164
_ICONS = {"decide": "scales", "compare": "badge", "apply": "play", "slides": "slides"}


@dataclass(frozen=True)
class _Found:
    analysis: Analysis
    conclusions: Conclusions
    charts: list[Chart]
    cautions: list[str]
    steps: list[NextStep]


def _found(analysis: Analysis, _: Progress) -> _Found:
    return _Found(analysis, findings(analysis), finding_charts(analysis), caution_lines(analysis), next_steps(analysis))


class FindingsPage(Page):
    purpose = "Here you will read which groups of rows stand out, and which columns matter most."

    def __init__(self, context: Context, compare: Callable[[], object]) -> None:
        super().__init__(context)
        self.actions_by_key: dict[str, Callable[[], object]] = {
            "decide": partial(context.go_to, PageName.DECIDE),
            "compare": compare,
            "apply": partial(context.go_to, PageName.APPLY),
            "slides": partial(context.show_export, ".pptx"),
        }
        self.groups: dict[_Entry, int] = {}  # The node that each entry stands for.
        self.lists, self.steps = column(spacing=0), column(spacing=0)
        self.note, self.cautions = label(role="muted"), label(role="caution")
        self.drivers = DriversPanel(self.session, context.exports)
        groups, steps = Card("", self.lists, self.note), Card("What next?", self.steps)
        for card, inset in ((groups, self.note), (steps, steps.heading)):
            card.body.setContentsMargins(GRID, GAP, GRID, GRID)  # The entries reach further out than the text.
            inset.setContentsMargins(GRID, 0, GRID, GRID if card is groups else 0)
        self.charts = ChartCards(context.exports)
        left = holding(column(groups, self.charts, STRETCH, spacing=GAP))
        right = holding(column(self.drivers, steps, STRETCH, spacing=GAP))
        self.lay_out(self.cautions, Columns(left, right, stretches=(7, 5)), STRETCH)
        self.session.selected.connect(self._mark_selection)

    def refresh(self) -> None:
        if not self.is_lacking():
            self.present(partial(_found, self.session.analysis), self._draw)

    def _draw(self, found: _Found) -> None:
        self.groups, said = {}, found.conclusions
        empty(self.lists)
        for place, listed in enumerate(said.lists):
            heading = label(listed.title, "heading")
            heading.setContentsMargins(GRID, GRID if place else 0, GRID, GRID)
            self.lists.addWidget(heading)
            for finding in listed.groups:
                self.lists.addWidget(self._group(found.analysis, finding))
        empty(self.steps)
        for step in found.steps:
            words = column(label(step.title, "strong"), label(step.text, "muted"), spacing=2)
            icon = having(label(wrap=False), pixmap=icons.icon(_ICONS[step.key], "accent").pixmap(icons.size(20)))
            layout = row(icon, words, grows=words, spacing=12)
            self.steps.addWidget(_Entry(layout, step.title, self.actions_by_key[step.key]))
        how = " Click a group to find it in the tree." if self.groups else ""
        self.heading.say(said.title, (said.lead + how).strip())
        is_unknown = not views_of(found.analysis)
        none_found = found.analysis.rows.lack if is_unknown else "No group stands out from the rest."
        show_text(self.note, said.note if said.lists or (said.note and not is_unknown) else none_found)
        show_text(self.cautions, "\n".join(found.cautions))
        self.charts.show_charts(found.charts, found.cautions)
        self._mark_selection()

    def _group(self, analysis: Analysis, finding: Finding) -> "_Entry":
        about = label(f"● {finding.test_text}\n{finding.name}" if finding.test_text else finding.name, "note")
        figures = holding(column(_figure(finding), _Bar(finding), about, STRETCH, spacing=2))
        figures.setFixedWidth(style.px(_BAR_WIDTH) + GAP)
        (chips := Chips()).show_chips(finding.conditions)
        words = column(chips, *([label(finding.detail, "note")] if finding.detail else []), STRETCH, spacing=4)
        layout = row(figures, words, grows=words, spacing=GAP)
        if finding.attribute:
            selection = Selection(attribute=finding.attribute, sender=self)
            entry = _Entry(layout, finding.sentence, partial(self._find, selection))
        elif finding.node is None:
            entry = _Entry(layout, finding.sentence, self.actions_by_key["decide"])
        else:
            selection = Selection(analysis.model.tree.branches_to(finding.node), sender=self)
            entry = _Entry(layout, finding.sentence, partial(self._find, selection))
            self.groups[entry] = finding.node
        entry.setToolTip(tip(finding.evidence))
        entry.setAccessibleDescription(finding.evidence)
        return entry

    def _find(self, selection: Selection) -> None:
        self.session.select(selection)
        self.context.go_to(PageName.TREE)

    def _mark_selection(self) -> None:
        picked = self.session.node
        for entry, node in self.groups.items():
            entry.is_picked = node == picked
            entry.update()


def _figure(finding: Finding) -> QLabel:
    """The figure in large type, and its size in small."""
    figure, size = (breakable(escape(text)) for text in (finding.figure, finding.size))
    made = label(
        f'<b style="font-size: {style.px(style.TITLE)}px">{figure}</b> '
        f'<span style="color: {style.theme().muted}">{size}</span>'
    )
    made.setTextFormat(Qt.TextFormat.RichText)
    return made


class _Entry(QAbstractButton):
    """A line of a list, under a hairline, that is clicked as a whole."""

    def __init__(self, content: QLayout, name: str, action: Callable[[], object]) -> None:
        super().__init__()
        self.is_picked = False
        content.setContentsMargins(GRID, GRID - 1, GRID, GRID - 1)
        self.setLayout(content)
        self.setAccessibleName(name)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        for part in self.findChildren(QLabel):
            part.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.clicked.connect(lambda: action())

    def paintEvent(self, _: object) -> None:
        ground = style.surfaces().frame if self.underMouse() else None
        ground = style.surfaces().chosen if self.is_picked else ground
        with QPainter(self) as painter:
            painter.fillRect(GRID, 0, self.width() - 2 * GRID, 1, QColor(style.surfaces().rule))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(style.theme().accent) if self.hasFocus() else Qt.PenStyle.NoPen)
            painter.setBrush(QColor(ground) if ground else Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 2.5, -0.5, -1.5), 6, 6)


class _Bar(QWidget):
    """A group's figure, with a dot for that of its test rows."""

    def __init__(self, finding: Finding) -> None:
        super().__init__()
        self.finding = finding
        self.setFixedHeight(style.px(12))

    def paintEvent(self, _: object) -> None:
        theme, finding, middle = style.theme(), self.finding, self.height() / 2
        length, radius = self.width() - middle, middle - 1.5
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(finding.colour))
            painter.drawRoundedRect(QRectF(0, 1, max(finding.bar * length, 2), self.height() - 2), 2, 2)
            if not math.isnan(finding.test_bar):
                painter.setPen(QPen(QColor(theme.ground), 1))
                painter.setBrush(QColor(theme.ink))
                painter.drawEllipse(QPointF(max(finding.test_bar * length, radius), middle), radius, radius)

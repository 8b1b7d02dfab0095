"""The selected node: its rule, its rows, and why it splits as it does."""

import math
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QTabWidget, QToolButton

from treegui.analysis.editing.candidates import RESAMPLES, NodeRows, Stability
from treegui.analysis.editing.picked import Picked
from treegui.analysis.editing.small_trees import NEEDS_OWN_ROWS
from treegui.analysis.session import Session
from treegui.base.words import count, percent
from treegui.gui.dialogs import prompts
from treegui.gui.node.actions import NodeActions
from treegui.gui.node.splits_tab import SplitsTab
from treegui.gui.widgets.basic import button, column, having, holding, label, row, scrolling, tip
from treegui.gui.widgets.charts import Chart
from treegui.gui.widgets.decision_drawings import histogram
from treegui.gui.widgets.panel import Panel, lacking
from treegui.gui.widgets.tables import Content, Table
from treegui.model.decisions import UNSET, decisions_in_force
from treegui.model.features import Feature
from treegui.model.words.conditions import WHOLE, rule_of, rule_text
from treegui.model.words.scorecard import points_text
from treegui.model.words.wording import node_words
from treegui.present.node_figures import Histogram, node_figures, node_histogram

_ROOM_FOR_RULE, _LONGEST_RULE = 150, 420
_MOST_FIGURES, _FEWEST_FIGURES = 7, 3
_ROOM_FOR_ALL_FIGURES = 820  # In a shorter panel they scroll, and leave the room to the split editor.
_HISTOGRAM_HEIGHT = 80


@dataclass(frozen=True)
class _Described:
    heading: str
    rule: str
    whole_rule: str
    figures: Content
    histogram: Histogram | None


def _heading(picked: Picked) -> str:
    model, node = picked.whole.model, picked.outline_node
    tree = model.outline
    if model.is_scorecard:
        what = tree.names.get(node, f"Tree {picked.branches[0] + 1}")
        return f"{what}: {points_text(model, tree.value[node])}" if tree.is_leaf[node] else what
    if tree.is_leaf[node]:
        name = tree.names.get(node, f"Leaf {tree.leaf_number[node]}")
        heading = f"{name} predicts {node_words(model, node).prediction}"
    else:
        leaves = count(int(tree.leaves_below[node]), "leaf", "leaves")
        heading = f"{tree.names.get(node, 'This group')} divides into {leaves}"
    return heading if decisions_in_force(tree)[node] == UNSET else f"{heading}, set by hand"


def _described(picked: Picked) -> _Described:
    analysis, node = picked.analysis, picked.node
    model, tree = analysis.model, analysis.model.tree
    rule = rule_of(tree, node, model.features)
    tested = [model.features[place] for place in rule]
    recipes = [f"{feature.title} = {recipe}" for feature in tested if (recipe := feature.recipe(5))]
    texts = ["\n".join([rule_text(rule, model.features, most), *recipes]) for most in (WHOLE, None, 6, 3, 1)]
    headings, *rows = node_figures(analysis, node)
    return _Described(
        heading=_heading(picked),
        rule=next((text for text in texts if len(text) <= _ROOM_FOR_RULE), texts[-1]),
        whole_rule=texts[0],
        figures=Content.of(headings, rows, figures=range(1, len(headings))),
        histogram=node_histogram(analysis, node),
    )


class NodePanel(Panel):
    def __init__(self, session: Session, actions: NodeActions) -> None:
        super().__init__(session)
        self.heading, self.rule = label(role="heading"), label()
        self.rule.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._whole_rule = ""
        self.show_whole = having(button("Show the whole rule", self._show_whole_rule), flat=True)
        self.figures = Table("The node's rows", stretched=0)
        self.histogram = Chart("Histogram")
        self.histogram.setFixedHeight(_HISTOGRAM_HEIGHT)
        self.histogram.setToolTip(tip("The target in this node's rows. The outline is that of all rows."))
        self.splits, self.stability, self.tabs = SplitsTab(session), StabilityTab(session), QTabWidget()
        self.tabs.addTab(self.splits, "Why this split?")
        self.tabs.addTab(self.stability, "How stable is it?")
        self.more = having(QToolButton(), text="More", popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.more.setMenu(actions.menu)
        self.more.setMinimumWidth(54)
        self.buttons = {action: _button(action) for action in (actions.fold, actions.lock, actions.name)}
        parts = column(
            self.heading,
            self.rule,
            self.show_whole,
            self.figures,
            self.histogram,
            row(*self.buttons.values(), self.more, spacing=4),
            self.tabs,
            grows=self.tabs,
            margin=8,
        )
        self.set_content(column(scrolling(holding(parts))))
        session.selected.connect(self.invalidate)

    def refresh(self) -> None:
        analysis, picked = self.session.analysis, self.session.picked
        if analysis.fit is None:
            self.explain("The node that you click will be explained here.")
            return
        if not analysis.can_be_pruned:
            self.explain(NEEDS_OWN_ROWS if analysis.has_scorecard else lacking(analysis, rows=False, one_tree="splits"))
            return
        if picked is None:
            self.explain("Click a node to see its rule, and to change how it splits.")
            return

        self.present(lambda _: _described(picked), self._draw)

    def _draw(self, described: _Described) -> None:
        self.heading.setText(described.heading)
        self.rule.setText(
            described.rule if len(described.rule) <= _LONGEST_RULE else f"{described.rule[:_LONGEST_RULE]}…"
        )
        self._whole_rule = described.whole_rule
        self.show_whole.setVisible(self.rule.text() != described.whole_rule)
        self.figures.fill(described.figures)
        self.histogram.setVisible(described.histogram is not None)
        self._fit_figures()
        if described.histogram is not None:
            self.histogram.show_drawing(partial(histogram, described.histogram))

    def _fit_figures(self) -> None:
        is_cramped = self.height() < _ROOM_FOR_ALL_FIGURES and not self.histogram.isHidden()
        self.figures.fit_height(_FEWEST_FIGURES if is_cramped else _MOST_FIGURES)

    def resizeEvent(self, _: object) -> None:
        self._fit_figures()

    def _show_whole_rule(self) -> None:
        prompts.show_page(self, "The whole rule", self._whole_rule)


def _button(action: QAction) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return made


class StabilityTab(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = Table("Stability", stretched=0)
        about = (
            f"How often each column gives the best split in {RESAMPLES} resamples of this node's training rows, "
            "and where nine in ten of its thresholds fall. If several share the wins, the choice is partly chance."
        )
        self.set_content(column(label(about, "muted"), self.table, grows=self.table, margin=2))
        session.selected.connect(self.invalidate)

    def refresh(self) -> None:
        analysis, picked = self.session.analysis, self.session.picked
        if picked is None:
            return
        if not analysis.rows.have_outcome:
            self.explain(lacking(analysis))
            return
        self.explain("Resampling…")
        features = analysis.features

        def draw(found: list[Stability]) -> None:
            rows = [
                (features[own.feature].title, percent(own.wins), _span(features[own.feature], own)) for own in found
            ]
            self.table.fill(Content.of(["Column", "Wins", "Threshold"], rows, figures=(1, 2)))
            if not found:
                self.explain("No resample of these rows gives a split that the options allow.")

        self.present(lambda progress: NodeRows(picked.analysis, picked.node).stability(progress), draw, "Resampling")


def _span(feature: Feature, found: Stability) -> str:
    return "" if math.isnan(found.low) else " to ".join(dict.fromkeys(map(feature.text, (found.low, found.high))))

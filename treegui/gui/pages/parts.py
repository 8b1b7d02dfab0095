"""What the pages share: their frame, and a card for a chart, for a table and for an invitation."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise, zip_longest
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget

from treegui.analysis.session import Branches, Selection
from treegui.gui.shell.context import Context, PageName
from treegui.gui.shell.exports import Exports, Rows
from treegui.gui.style import GRID
from treegui.gui.widgets.basic import (
    STRETCH,
    Part,
    button,
    column,
    holding,
    icon_button,
    label,
    row,
    scrolling,
    show_text,
)
from treegui.gui.widgets.cards import Card, Columns, PageHeading, SegmentedButtons
from treegui.gui.widgets.chart_view import ChartView, Reading
from treegui.gui.widgets.panel import GROWING, Panel
from treegui.gui.widgets.table_view import TableView
from treegui.model.predictor import Predictor
from treegui.present.blocks import Chart, Table

GAP = 2 * GRID


class Page(Panel):
    """A heading over cards. It scrolls where the window is small."""

    purpose = ""  # Said while there is no model.

    def __init__(self, context: Context) -> None:
        super().__init__(context.session)
        self.context, self.heading = context, PageHeading()
        self.session.opened.connect(partial(self.explain, "One moment…"))  # What it shows is of the last table.
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # So that the order of Tab can start from it.

    def lay_out(self, *parts: Part, grows: Part = None) -> None:
        choose = partial(self.context.go_to, PageName.TREE)
        self.no_model = invitation("First choose what to predict", self.purpose, "target", "Choose a column", choose)
        self.body = holding(column(self.heading, *parts, grows=grows, spacing=GAP))
        self.area = scrolling(holding(column(self.no_model, self.body, margin=GAP)))
        self.set_content(column(self.area))

    def is_lacking(self) -> bool:
        """Whether there is no model, in which case it says what the page is for, or that one is on its way."""
        is_lacking = self.session.analysis.fit is None
        self.no_model.setVisible(is_lacking)
        self.body.setHidden(is_lacking)
        if is_lacking and self.session.targets:
            self.explain(GROWING)
        elif is_lacking:
            self.show_content()
        return is_lacking

    def focusNextPrevChild(self, is_forward: bool) -> bool:
        """Tab follows the layout. Qt's own order is that in which the widgets were made."""
        stops = [part for part in _in_reading_order(self.body.layout()) if part.focusPolicy() & Qt.FocusPolicy.TabFocus]
        for first, second in pairwise([self, *stops]):
            self.setTabOrder(first, second)
        return super().focusNextPrevChild(is_forward)


def _in_reading_order(layout: QLayout | None) -> Iterator[QWidget]:
    for item in map(layout.itemAt, range(layout.count())) if layout else ():
        if item and (widget := item.widget()):
            yield widget
            content = widget.widget() if isinstance(widget, QScrollArea) else widget
            yield from _in_reading_order(content.layout() if content else None)
        elif item:
            yield from _in_reading_order(item.layout())


class Views(QWidget):
    """Buttons that each show one view. The others are hidden, and so do no work."""

    def __init__(self, name: str, views: Mapping[Any, str], *tools: Part) -> None:
        super().__init__()
        self.views = views
        self.switch = SegmentedButtons(name, [(text, view) for view, text in views.items()], self.turn_to)
        stack = column(*views)
        bar = holding(row(self.switch, STRETCH))
        if tools:
            bar = Columns(bar, holding(row(STRETCH, *tools)), stretches=(0, 1))
        self.setLayout(column(bar, stack, grows=stack, spacing=GAP))
        self.turn_to(next(iter(views)))

    def turn_to(self, shown: QWidget) -> None:
        self.switch.set_value(shown)
        for view in sorted(self.views, key=lambda view: view is shown):
            view.setVisible(view is shown)


class _BlockCard(Card):
    def __init__(self, view: QWidget, tool: QWidget, *under: Part) -> None:
        super().__init__("")
        self.note = label(role="note")
        self.body.removeWidget(self.heading)
        self.top = row(self.heading, tool, grows=self.heading)
        self.body.addLayout(column(self.top, self.note, spacing=0))
        self.body.addLayout(column(view, *under, grows=None if STRETCH in under else view), 1)
        self.body.setContentsMargins(GAP, GRID, GAP, GAP)

    def _show_title(self, block: Chart | Table | None) -> None:
        self.setVisible(block is not None)
        if block is not None:
            show_text(self.heading, block.title)
            show_text(self.note, block.note)


class ChartCard(_BlockCard):
    """It is hidden while it has no chart. Where bars are groups of the tree, a click selects one, and lights it."""

    def __init__(self, exports: Exports, *under: Part) -> None:
        self.view, self.session = ChartView(), exports.session
        save = icon_button("picture", "Save this chart as a picture", partial(exports.save_chart, self.view))
        super().__init__(self.view, save, *under)
        self.paths: list[Branches] = []  # To the group of each bar.
        self.view.picked.connect(self._pick)
        self.session.selected.connect(self._light)

    def show_chart(self, chart: Chart | None, cautions: Iterable[str] = ()) -> None:
        self._show_title(chart)
        self.view.show_chart(chart)
        self.view.footnotes = list(cautions)
        nodes = () if chart is None or chart.nodes is None else chart.nodes
        self.paths = [self.session.analysis.model.tree.branches_to(node) for node in nodes]
        self._light()

    def _pick(self, bar: Reading) -> None:
        if self.paths:
            self.session.select(Selection(self.paths[round(bar.y)], sender=self))

    def _light(self) -> None:
        start = self.session.selection.branches
        self.view.lit = [place for place, path in enumerate(self.paths) if start and path[: len(start)] == start]
        self.view.update()


class ChartCards(QWidget):
    """Any number of charts, one under another."""

    def __init__(self, exports: Exports) -> None:
        super().__init__()
        self.exports, self.cards, self._list = exports, list[ChartCard](), column(spacing=GAP)
        self.setLayout(self._list)

    def show_charts(self, charts: Sequence[Chart], cautions: Sequence[str]) -> None:
        while len(self.cards) < len(charts):
            self.cards.append(ChartCard(self.exports))
            self._list.addWidget(self.cards[-1])
        for card, chart in zip_longest(self.cards, charts):
            card.show_chart(chart, cautions)
        self.setVisible(bool(charts))


class TableCard(_BlockCard):
    """It is hidden while it has no table."""

    def __init__(self, exports: Exports, view: TableView, *under: Part) -> None:
        self.view = view
        super().__init__(view, icon_button("copy", "Copy this table", partial(self._copy, exports, False)), *under)
        view.copy_asked.connect(partial(self._copy, exports, True))

    def show_table(self, table: Table | None) -> None:
        self._show_title(table)
        if table is not None:
            self.view.show_table(table)

    def _copy(self, exports: Exports, only_selected: bool) -> None:
        def shown() -> Rows:
            rows = self.view.selected_rows()
            table = self.view.record.only(*(column.key for column in self.view.record.columns if column.heading))
            return table.take(rows if only_selected and len(rows) else self.view.order).frame

        exports.copy_rows(shown)


def column_names(model: Predictor) -> list[str]:
    """As its rules spell them."""
    return [model.features[place].subject for place in model.used_features]


def invitation(title: str, text: str, icon: str, offer: str, action: Callable[[], object]) -> Card:
    """What a view shows before it has been used."""
    words = [label(title, "title"), label(text, "muted")]
    for line in words:
        line.setAlignment(Qt.AlignmentFlag.AlignCenter)
    offered = row(STRETCH, button(offer, action, role="main", icon=icon), STRETCH)
    middle = column(STRETCH, *words, offered, STRETCH, spacing=GAP)
    centred = row(STRETCH, middle, STRETCH)
    centred.setStretchFactor(middle, 3)
    return Card("", centred, grows=centred)

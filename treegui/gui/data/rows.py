"""The table's rows, with what the model says of each. Those of the selection are picked out."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QHeaderView, QMenu

from treegui.analysis.columns.changes import label_of
from treegui.analysis.columns.listing import Added, Listing, Order, large_amounts, listing
from treegui.analysis.session import Selection, Session
from treegui.base.progress import Progress
from treegui.base.words import count
from treegui.gui.shell.exports import Exports, Rows
from treegui.gui.style import GRID
from treegui.gui.widgets.basic import OneLine, column, icon_button, row
from treegui.gui.widgets.panel import NO_TABLE, Panel
from treegui.gui.widgets.tables import Content, Table, frame_content
from treegui.table import read

_TINT = 0.4  # Of the rows of the selection. Text must stay legible on it.


class RowList(Panel):
    """The table, a line on which rows it lists, and a button to copy or save them. A subclass lays these out."""

    def __init__(self, session: Session, exports: Exports, name: str, header: QHeaderView | None = None) -> None:
        super().__init__(session)
        self.table, self.about = Table(name, sortable=True, many=True, header=header), OneLine("muted")
        self.listed: Listing | None = None
        self.columns: list[Added | str] = []
        self.sought, self.is_narrowed = "", True
        self._cells: tuple[read.Table | None, Content] = (None, Content())
        self._narrowed_to = Selection()
        self.output = icon_button("download", "Copy or save the rows listed", lambda: None)
        self.output.setMenu(menu := QMenu(self))
        menu.addAction("Copy These Rows", partial(exports.copy_rows, self._listed_rows))
        menu.addAction("Save These Rows…", partial(exports.save_rows, self._listed_rows))
        self._offer_output(False)
        self.output.setPopupMode(self.output.ToolButtonPopupMode.InstantPopup)
        self.table.picked.connect(lambda place, _: self._pick(place))
        self.table.sort_asked.connect(self.invalidate)
        self.table.copy_asked.connect(
            lambda: exports.copy_rows(partial(self._listed_rows, self.table.selected_spans()))
        )
        session.selected.connect(self.invalidate)
        session.opened.connect(self.table.forget_sorting)

    def _offer_output(self, has_rows: bool) -> None:
        for action in self.output.menu().actions():
            action.setEnabled(has_rows)

    def _pick(self, place: int) -> None:
        if self.listed and self.listed.analysis.table is self.session.analysis.table:
            self.session.select_row(int(self.listed.rows[place]), self)

    def _listed_rows(self, spans: list[slice] | None = None) -> Rows:
        if (listed := self.listed) is None:
            return pd.DataFrame
        rows = np.concatenate([listed.rows[span] for span in spans]) if spans else listed.rows
        return lambda: listed.analysis.rows_as_read(rows)

    def refresh(self) -> None:
        analysis, selection = self.session.analysis, self.session.selection
        if analysis.table is None:
            self.explain(NO_TABLE)
            return
        if selection.sender is not self:  # A click on a row must not take the list from under the pointer.
            self._narrowed_to = selection
        sorted_by = self.table.sorted_by
        order = Order(self.columns[sorted_by[0]], is_rising=sorted_by[1]) if sorted_by else None
        narrowed_to = self._narrowed_to if self.is_narrowed else Selection()
        table, sought, known = analysis.prepared, self.sought, self._cells

        def work(progress: Progress) -> tuple[Listing, Content]:
            cells = known[1] if known[0] is table else frame_content(table.frame, large_amounts(table))
            return listing(analysis, selection, narrowed_to, order, sought, progress), cells

        def done(found: tuple[Listing, Content]) -> None:
            self._cells = (table, found[1])
            self.draw(found[0])

        self.present(work, done)

    def draw(self, listed: Listing) -> None:
        old, self.listed, selection = self.listed, listed, self.session.selection
        columns, self.columns = self.columns, self.columns_for(listed)
        if columns != self.columns:
            self.table.forget_sorting()
        is_same_table = old is not None and old.analysis.table is listed.analysis.table
        is_unlit = is_same_table and old is not None and old.lit is None and listed.lit is None
        stays = old is not None and (is_unlit or selection.sender is self) and np.array_equal(old.rows, listed.rows)
        n_leading = min(len(listed.added) + len(listed.analysis.targets), len(self.columns) - 1)
        self.table.fill(self._content(listed), keep_place=stays, changed=n_leading if is_unlit else None)
        if not stays and selection.row is not None:
            self.table.point_at(listed.start)
        elif not stays and listed.lit is not None:
            self.table.verticalScrollBar().setValue(listed.start)
        self.about.say(self.account(listed))
        self._offer_output(len(listed.rows) > 0)

    def columns_for(self, listed: Listing) -> list[Added | str]:
        return listed.columns

    def account(self, listed: Listing) -> str:
        rows = count(listed.n_filtered, "row")
        if self.sought:
            return f"{len(listed.rows):,} of {rows} hold “{self.sought}”"
        if listed.n_selected is not None:
            selected, about = f"{listed.n_selected:,} of {rows}", self.session.selection.about
            return f"{selected}: {about}" if about else f"{selected} are in the picked group"
        return f"{rows} meet the filter" if listed.analysis.options.where else rows

    def _content(self, listed: Listing) -> Content:
        cells, columns, lit = self._cells[1], self.columns, listed.lit
        places = {name: place for place, name in enumerate(cells.headings)}

        def text(place: int, which: int) -> str:
            row, shown = int(listed.rows[place]), columns[which]
            return listed.added[shown].text(row) if isinstance(shown, Added) else cells.text(row, places[shown])

        def heading(shown: Added | str) -> str:
            if isinstance(shown, str):
                return label_of(listed.analysis.options, shown)
            title = listed.added[shown].title
            return f"·{title}" if title in places else title  # So that it is not taken for one of the file's.

        def is_figure(shown: Added | str) -> bool:
            return listed.added[shown].is_figure if isinstance(shown, Added) else places[shown] in cells.figures

        figures = {place for place, shown in enumerate(columns) if is_figure(shown)}
        content = Content(list(map(heading, columns)), len(listed.rows), text, figures)
        return content if lit is None else replace(content, tint=lambda place, _: _TINT * lit[listed.rows[place]])


class GroupRows(RowList):
    """The rows of the picked group, to stand beside the tree."""

    def __init__(self, session: Session, exports: Exports) -> None:
        super().__init__(session, exports, "The group's rows")
        tools = row(self.about, self.output, grows=self.about, margin=(GRID, 0, 0, 0))
        self.set_content(column(tools, self.table, grows=self.table, spacing=0))

    def columns_for(self, listed: Listing) -> list[Added | str]:
        """There is little room, so the columns that the tree asks about come first. The tree shows what it predicts."""
        analysis = listed.analysis
        asked = [source.name for source in analysis.trained.grown.sources] if analysis.fit else []
        shown = [column for column in listed.columns if column not in (Added.PREDICTION, Added.CHANCE)]
        first = [Added.ROW, *analysis.targets, Added.GROUP, Added.USE, *asked]
        return [column for column in dict.fromkeys([*first, *shown]) if column in shown]

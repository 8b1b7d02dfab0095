"""The rows themselves, sortable, with those of the selection picked out."""

from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QCheckBox

from treegui.analysis.columns.listing import Added, Listing, Order, Use, added_columns, listing
from treegui.analysis.session import Selection, Session
from treegui.base.words import count
from treegui.gui.shell.exports import Exports, Rows
from treegui.gui.widgets.basic import OneLine, button, column, having, row
from treegui.gui.widgets.panel import NO_TABLE, Panel
from treegui.gui.widgets.tables import Content, Table
from treegui.model.words.wording import prediction_text
from treegui.table import read
from treegui.table.categories import label_text, plain_label
from treegui.table.notation import ColumnStyle, styles_of
from treegui.table.units import show_value

_USES = {Use.NONE: "", Use.TRAINING: "training", Use.HELD_OUT: "held out", Use.BOTH: "both"}
_TINT = 0.4


def frame_content(frame: pd.DataFrame) -> Content:
    @cache
    def values(place: int) -> Any:
        return frame.iloc[:, place].array

    @lru_cache(maxsize=4096)
    def text(row: int, place: int) -> str:
        value = values(place)[row]
        if pd.isna(value):
            return ""
        if place in figures and (unit := styles.get(frame.columns[place], ColumnStyle()).unit):
            return show_value(value.total_seconds() if isinstance(value, pd.Timedelta) else value, unit)
        return label_text(plain_label(value))

    figures = {place for place, dtype in enumerate(frame.dtypes) if dtype.kind in "iufm"}
    styles = styles_of(frame)
    return Content(frame.columns.tolist(), len(frame), text, figures)


class DataTab(Panel):
    def __init__(self, session: Session, exports: Exports) -> None:
        super().__init__(session)
        self.table, self.about = Table("Data", sortable=True, many=True), OneLine("muted")
        self.only = having(QCheckBox("Only the selection"), checked=True)
        self.listed: Listing | None = None
        self._cells: tuple[read.Table | None, Content] = (None, Content())
        self._columns: list[Added | str] = []
        self._narrowed_to = Selection()
        copy = button("Copy", partial(exports.copy_rows, self._listed_rows), "Copy the rows listed, for a spreadsheet")
        save = button("Save…", partial(exports.save_rows, self._listed_rows), "Save the rows listed")
        tools = row(self.about, self.only, copy, save, grows=self.about, margin=4)
        self.set_content(column(tools, self.table, grows=self.table, spacing=0))
        self.table.picked.connect(lambda place, _: self._pick(place))
        self.table.sort_asked.connect(self.invalidate)
        self.table.copy_asked.connect(
            lambda: exports.copy_rows(partial(self._listed_rows, self.table.selected_spans()))
        )
        self.only.toggled.connect(lambda _: self.invalidate())
        session.selected.connect(self.invalidate)
        session.opened.connect(self.table.forget_sorting)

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
        narrowed_to = self._narrowed_to if self.only.isChecked() else Selection()
        sorted_by = self.table.sorted_by
        order = Order(self._columns[sorted_by[0]], is_rising=sorted_by[1]) if sorted_by else None
        self.present(lambda _: listing(analysis, selection, narrowed_to, order), self._draw)

    def _draw(self, listed: Listing) -> None:
        old, self.listed, selection = self.listed, listed, self.session.selection
        content = self._content(listed)
        if self.table.content.headings != content.headings:
            self.table.forget_sorting()
        is_same_table = old is not None and old.analysis.table is listed.analysis.table
        is_unlit = is_same_table and old is not None and old.lit is None and listed.lit is None
        stays = old is not None and (is_unlit or selection.sender is self) and np.array_equal(old.rows, listed.rows)
        self.table.fill(content, keep_place=stays, changed=len(added_columns(listed.analysis)) if is_unlit else None)
        if not stays and selection.row is not None:
            self.table.point_at(listed.start)
        elif not stays and listed.lit is not None:
            self.table.verticalScrollBar().setValue(listed.start)
        self.about.say(_about(listed, selection))

    def _content(self, listed: Listing) -> Content:
        table, added = listed.analysis.prepared, added_columns(listed.analysis)
        if self._cells[0] is not table:
            self._cells = (table, frame_content(table.frame))
        cells, lit = self._cells[1], listed.lit
        self._columns = [*added, *table.frame.columns]

        def text(place: int, which: int) -> str:
            row = int(listed.rows[place])
            return _added_text(listed, added[which], row) if which < len(added) else cells.text(row, which - len(added))

        # A mark keeps an added column from being taken for one of the file's.
        headings = [f"·{own.value}" if own.value in table.frame else own.value for own in added]
        figures = {place for place, own in enumerate(added) if own in (Added.ROW, Added.LEAF)}
        figures |= {place + len(added) for place in cells.figures}
        tint = None if lit is None else lambda place, _: _TINT * lit[listed.rows[place]]
        return Content([*headings, *cells.headings], len(listed.rows), text, figures=figures, tint=tint)


def _added_text(listed: Listing, added: Added, row: int) -> str:
    if added is Added.ROW:
        return f"{row + 1:,}"
    if added is Added.USE:
        use = Use(int(listed.uses[row]))
        return "test" if use is Use.HELD_OUT and listed.analysis.rows.are_other else _USES[use]
    model, leaf = listed.analysis.model, listed.analysis.leaves[row]
    return (
        str(model.tree.leaf_number[leaf]) if added is Added.LEAF else prediction_text(model, model.node_decisions, leaf)
    )


def _about(listed: Listing, selection: Selection) -> str:
    rows = count(listed.n_filtered, "row")
    if listed.n_selected is not None:
        return f"{listed.n_selected:,} of {rows}: {selection.about or 'in the selected node'}"
    return f"{rows} meet the filter" if listed.analysis.options.where else rows

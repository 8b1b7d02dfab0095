"""The one widget for a table's record."""

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent

from treegui.base.arrays import Integers, Mask
from treegui.gui import style
from treegui.gui.widgets.tables import Content, Table
from treegui.present import blocks
from treegui.present.blocks import Column, Holds

_MEASURED_ROWS = 40
_PADDING, _NARROWEST_PROSE, _WIDEST_LABELS = 16, 200, 280
_LIT = 0.4


class TableView(Table):
    """Its rows are the record's, and its lines are those rows as they are sorted. Prose takes the spare width."""

    def __init__(self, most_lines: int = 0, sortable: bool = False, many: bool = False) -> None:
        """With `most_lines`, it is just as tall as its lines, up to so many. Without, it takes the room it is given."""
        super().__init__("", sortable, many=many)
        self.most_lines = most_lines
        self.record = blocks.Table("", [Column.of("", "", [])])
        self.order: Integers = np.arange(0)  # The row on each line.
        self.lit: Mask = np.zeros(0, bool)
        self._widths: list[int] = []
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)
        self.sort_asked.connect(lambda: self.show_table(self.record, self.lit))

    def show_table(self, record: blocks.Table, lit: Mask | None = None) -> None:
        """The selection stays if the lines do."""
        if record.keys != self.record.keys:
            self.forget_sorting()
        order = np.arange(len(record))
        if self.sorted_by:
            order = record.order(record.keys[self.sorted_by[0]], self.sorted_by[1])
        is_same = np.array_equal(order, self.order) and np.array_equal(record.nodes, self.record.nodes)  # type: ignore[arg-type]
        self.record, self.order, columns = record, order, record.columns
        self.lit = np.zeros(len(record), bool) if lit is None else lit
        self.setAccessibleName(record.title)
        if self.wrapped is not None:
            self.setItemDelegateForColumn(self.wrapped, None)  # type: ignore[arg-type]
        if (prose := next((at for at, column in enumerate(columns) if column.holds is Holds.PROSE), None)) is not None:
            self.wrap(prose)
        else:
            self.wrapped = None
        content = Content(
            headings=record.headings,
            n_rows=len(order),
            text=lambda line, place: columns[place].text(int(order[line])),
            figures={place for place, column in enumerate(columns) if column.is_figure},
            tint=self._tint,
            helps=[column.help for column in columns],
        )
        self.fill(content, keep_place=is_same)
        self.fit_columns()

    def _tint(self, line: int, place: int) -> float:
        row, tints = self.order[line], self.record.columns[place].tints
        return _LIT if self.lit[row] else 0.0 if tints is None else float(tints[row])

    def light(self, lit: Mask, scrolls: bool) -> None:
        """Marks these rows, and may bring one into sight."""
        self.lit = lit
        self.viewport().update()
        if scrolls and lit.any():
            self.scrollTo(self.source.index(int(lit[self.order].argmax()), max(self.columnAt(1), 0)))

    def selected_rows(self) -> Integers:
        """In the order shown."""
        is_selected = np.zeros(len(self.order), bool)
        for span in self.selected_spans():
            is_selected[span] = True
        return self.order[is_selected]

    def fit_columns(self) -> None:
        """A heading wraps, so that its column is no wider than its cells need."""
        metrics, small = self.fontMetrics(), QFontMetrics(style.text_font(style.SMALL))
        self._widths = []
        for place, heading in enumerate(self.content.headings):
            cells = [self.content.text(line, place)[:80] for line in range(min(self.content.n_rows, _MEASURED_ROWS))]
            words = [*map(small.horizontalAdvance, heading.split()), small.horizontalAdvance(heading) * 0.6]
            widest = min(max([*map(metrics.horizontalAdvance, cells), *words]), style.px(_WIDEST_LABELS))
            self._widths.append(style.px(_NARROWEST_PROSE) if place == self.wrapped else round(widest) + _PADDING)
        self._share_width()

    def _share_width(self) -> None:
        header, small = self.horizontalHeader(), QFontMetrics(style.text_font(style.SMALL))
        widths = list(self._widths)
        spare = self.viewport().width() - sum(widths)
        takers = range(len(widths)) if self.wrapped is None else [self.wrapped]
        for place in takers:
            widths[place] += max(spare, 0) // len(takers)
        tallest = small.height()
        for place, (width, heading) in enumerate(zip(widths, self.content.headings, strict=False)):
            self.setColumnWidth(place, width)
            box = small.boundingRect(QRect(0, 0, width - _PADDING + 2, 0), Qt.TextFlag.TextWordWrap, heading)
            tallest = max(tallest, box.height())
        header.setFixedHeight(tallest + 10)
        self._fit_rows()
        if self.most_lines:
            lines = sum(map(self.rowHeight, range(min(self.content.n_rows, self.most_lines))))
            scroll_bar = self.horizontalScrollBar().sizeHint().height() if spare < 0 else 0
            self.setFixedHeight((0 if header.isHidden() else header.height()) + lines + scroll_bar)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._share_width()

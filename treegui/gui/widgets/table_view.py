"""The one widget for a table's record."""

from collections.abc import Callable, Collection, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRegularExpression, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QResizeEvent, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from treegui.base.arrays import Integers, Mask
from treegui.base.words import shortened
from treegui.gui import style
from treegui.gui.widgets.basic import breakable, signs_attached
from treegui.gui.widgets.tables import Content, Index, Table
from treegui.present import blocks
from treegui.present.blocks import Column, Holds

_MEASURED_LINES = 40  # They fill a screen. Lines further down are measured as they come into sight.
_LINE, _PADDING, _NARROWEST_PROSE, _WIDEST_LABELS = 28, 16, 140, 280
_LONGEST_PROSE = 2000
_LIT, _STRONGEST = 0.4, 0.7  # The tints of a selected group, and of the most marked cell. Text must stay legible.


class TableView(Table):
    """Its rows are the record's, and its lines are those rows as they are sorted.

    Prose is shown whole. It wraps, or where it would need over two lines, it runs above the figures that follow it.
    """

    may_stack = True
    heading_share = 2 / 3  # Of its width on one line, that a heading is given if there is room. So it takes two lines.

    def __init__(self, most_lines: int = 0, sortable: bool = False, many: bool = False) -> None:
        """With `most_lines`, it is just as tall as its lines, up to so many. Without, it takes the room it is given."""
        super().__init__("", sortable, many=many)
        self.most_lines = most_lines
        self.record = blocks.Table("", [Column.of("", "", [])])
        self.order: Integers = np.arange(0)  # The row on each line.
        self.lit: Mask = np.zeros(0, bool)
        self.prose: int | None = None  # The place of its column,
        self.is_stacked = False  # and whether it runs above the figures.
        self.bold_phrases: list[str] = []  # Those that stand out in the prose.
        self._widths: list[int] = []  # That each column needs, with all its prose on one line.
        self._least_widths: list[int] = []  # With its heading wrapped after every word.
        self.setItemDelegate(_Cell(self))
        self.setVerticalScrollMode(Table.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)
        self.horizontalHeader().setMinimumSectionSize(0)
        self.horizontalHeader().sectionResized.connect(lambda *_: self.viewport().update())
        self.verticalScrollBar().valueChanged.connect(lambda _: self._fit_lines())
        self.horizontalScrollBar().valueChanged.connect(lambda _: self.viewport().update())
        self.sort_asked.connect(lambda: self.show_table(self.record, self.lit))

    def show_table(self, record: blocks.Table, lit: Mask | None = None) -> None:
        """The selection stays if the lines do."""
        if record.keys != self.record.keys:
            self.forget_sorting()
        order: Integers = np.arange(len(record))
        columns = record.columns
        if self.sorted_by:
            order = record.order(record.keys[self.sorted_by[0]], self.sorted_by[1])
        is_same = np.array_equal(order, self.order) and np.array_equal(columns[0].values, self.record.columns[0].values)
        self.record, self.order = record, order
        self.lit = np.zeros(len(record), bool) if lit is None else lit
        self.prose = next((place for place, column in enumerate(columns) if column.holds is Holds.PROSE), None)
        self.setAccessibleName(record.title)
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
        return _LIT if self.lit[row] else 0.0 if tints is None else _STRONGEST * float(tints[row])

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

    # Widths and heights

    def fit_columns(self) -> None:
        """A heading wraps, so that its column is no wider than its cells need."""
        metrics, small = self.fontMetrics(), QFontMetrics(style.text_font(style.SMALL))
        self._widths, self._least_widths = [], []
        for place, heading in enumerate(self.content.headings):
            cells = [self.content.text(line, place)[:200] for line in range(min(self.content.n_rows, _MEASURED_LINES))]
            texts = [*map(metrics.horizontalAdvance, cells), *map(small.horizontalAdvance, heading.split())]
            self._least_widths.append(least := max(texts, default=0) + _PADDING)
            widest = max(least, int(small.horizontalAdvance(heading) * self.heading_share) + _PADDING)
            self._widths.append(widest if place == self.prose else min(widest, style.px(_WIDEST_LABELS)))
        self._share_width()

    def _shared_widths(self) -> list[int]:
        widths, room = list(self._widths), self.viewport().width()
        takers = range(len(widths))  # The columns that share any spare width.
        if not self.may_stack:
            takers = takers[:1]
        self.is_stacked = False
        if (prose := self.prose) is not None and (lacking := sum(widths) - room) > 0:
            left, least = widths[prose] - lacking, style.px(_NARROWEST_PROSE)
            self.is_stacked = self.may_stack and prose < len(widths) - 1 and left < max(widths[prose] / 2, least)
            widths[prose] = 0 if self.is_stacked else max(left, least)
            takers = range(prose + 1, len(widths))
        for place in reversed(range(len(widths))):  # A taller heading is better than scrolling sideways.
            if place != prose and (lacking := sum(widths) - room) > 0:
                widths[place] = min(widths[place], max(widths[place] - lacking, self._least_widths[place]))
        spare = max(room - sum(widths), 0)
        for place in takers:
            widths[place] += spare // len(takers)
        return widths

    def _share_width(self) -> None:
        header, small = self.horizontalHeader(), QFontMetrics(style.text_font(style.SMALL))
        widths, tallest = self._shared_widths(), small.height()
        for place, (width, heading) in enumerate(zip(widths, self.content.headings, strict=False)):
            self.setColumnWidth(place, width)
            box = small.boundingRect(QRect(0, 0, max(width - _PADDING, 1), 0), Qt.TextFlag.TextWordWrap, heading)
            tallest = max(tallest, box.height())
        header.setFixedHeight(tallest + 10)
        self._fit_lines()
        if self.most_lines:
            lines = sum(map(self.rowHeight, range(min(self.content.n_rows, self.most_lines))))
            scroll_bar = self.horizontalScrollBar().sizeHint().height() if sum(widths) > self.viewport().width() else 0
            self.setFixedHeight((0 if header.isHidden() else header.height()) + lines + scroll_bar)

    def _lines_in_sight(self) -> range:
        first = max(self.rowAt(0), 0)
        return range(first, min(first + _MEASURED_LINES, self.content.n_rows))

    def _fit_lines(self) -> None:
        least, figures = style.px(_LINE), style.px(_LINE) - 4 if self.is_stacked else 0
        for line in self._lines_in_sight():
            prose = 0 if self.prose is None else round(self._laid_out(line).boundingRect().height())
            self.setRowHeight(line, max(prose + least - self.fontMetrics().height(), least) + figures)

    def _laid_out(self, line: int) -> QTextLayout:
        assert self.prose is not None
        width = self.columnWidth(self.prose)
        if self.is_stacked:
            width = self.viewport().width() - self.horizontalHeader().sectionPosition(self.prose)
        text = shortened(self.content.text(line, self.prose), _LONGEST_PROSE)
        bold = [phrase for phrase in self.bold_phrases if phrase in text]
        return _wrapped(signs_attached(text), self.font(), width, bold)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._share_width()

    def draw_rules(self, painter: QPainter) -> None:
        """The prose is drawn here, as it may cross several cells."""
        super().draw_rules(painter)
        if self.prose is None:
            return
        painter.setPen(QColor(style.theme().ink))
        left, inset = self.columnViewportPosition(self.prose) + 4, (style.px(_LINE) - self.fontMetrics().height()) // 2
        for line in self._lines_in_sight():
            if (top := self.rowViewportPosition(line)) < self.viewport().height():
                self._laid_out(line).draw(painter, QPointF(left, top + inset))


class SmallTable(TableView):
    """For the side panel: names that wrap, each with its figures beside it."""

    may_stack, heading_share = False, 1

    def show_cells(self, title: str, headings: Sequence[str], n_rows: int, text: Callable[[int, int], str]) -> None:
        """`text` is given a row and a column, and is asked only for the cells that come into sight."""

        def column_at(place: int) -> Column:
            holds = Holds.NUMBERS if place else Holds.PROSE
            return Column(str(place), headings[place], np.arange(n_rows), lambda row: text(row, place), holds)

        self.show_table(blocks.Table(title, list(map(column_at, range(len(headings))))))

    def show_lines(self, title: str, lines: Sequence[Sequence[str]]) -> None:
        """The first has the headings. With no others, it is hidden."""
        self.setVisible(len(lines) > 1)
        self.show_cells(title, lines[0], len(lines) - 1, lambda row, place: lines[row + 1][place])


def _wrapped(text: str, font: QFont, cell_width: int, bold: Collection[str]) -> QTextLayout:
    """Wrapped, with the `bold` phrases in bold wherever they occur as whole words."""
    text = breakable(text)
    layout, option, top = QTextLayout(text, font), QTextOption(), 0.0
    if bold:
        layout.setFormats(_bold_ranges(text, bold))
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(cell_width - _PADDING / 2)
        line.setPosition(QPointF(0, top))
        top += line.height()
    layout.endLayout()
    return layout


def _bold_ranges(text: str, phrases: Collection[str]) -> list[QTextLayout.FormatRange]:
    longest_first = (QRegularExpression.escape(phrase) for phrase in sorted(phrases, key=len, reverse=True))
    pattern = breakable("|".join(longest_first))
    matches, ranges = QRegularExpression(rf"(?<![^ (])(?:{pattern})(?= )").globalMatch(text), []
    while matches.hasNext():
        match, found, look = matches.next(), QTextLayout.FormatRange(), QTextCharFormat()
        look.setFontWeight(QFont.Weight.Bold)
        found.start, found.length, found.format = match.capturedStart(), match.capturedLength(), look
        ranges.append(found)
    return ranges


class _Cell(QStyledItemDelegate):
    """Its text stands on the first line of its row, or on the last where prose runs above it."""

    def __init__(self, view: TableView) -> None:
        super().__init__(view)
        self.view = view

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = ""
        if self.view.is_stacked:  # The frame of a cell would cross the prose.
            option.state &= ~QStyle.StateFlag.State_HasFocus

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        view, place = self.view, index.column()
        if place == view.prose:
            return
        box = QRect(option.rect.left() + 4, option.rect.top(), option.rect.width() - 6, style.px(_LINE))
        is_under_prose = view.is_stacked and view.prose is not None and place > view.prose
        if is_under_prose:
            box.moveBottom(option.rect.bottom() - 2)
        side = Qt.AlignmentFlag.AlignRight if place in view.content.figures else Qt.AlignmentFlag.AlignLeft
        painter.setFont(style.text_font(bold=view.is_stacked and not is_under_prose))
        painter.setPen(QColor(style.theme().ink))
        text = painter.fontMetrics().elidedText(index.data(), Qt.TextElideMode.ElideRight, box.width() + 2)
        painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, text)

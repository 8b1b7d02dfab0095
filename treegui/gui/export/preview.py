"""What an export will look like, before it is saved."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontDatabase, QImage, QPainter
from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget, QWidget
from python_calamine import CalamineWorkbook

from treegui.analysis.analysis import Analysis
from treegui.analysis.session import Branches
from treegui.base.progress import Progress
from treegui.base.words import figure
from treegui.gui import style
from treegui.gui.shell.exports import tree_picture
from treegui.gui.style import GRID
from treegui.gui.widgets.basic import having, label, scrolling
from treegui.gui.widgets.tables import Content, Table
from treegui.output.options import ExportOptions
from treegui.output.pages.items import Paper
from treegui.output.pages.layout import A4, SLIDE, laid_out
from treegui.output.pictures.pictures import painting, to_image
from treegui.output.registry import Export, Shows
from treegui.output.report import paint_page
from treegui.output.request import ExportRequest

_MOST_CHARACTERS, _LONGEST_LINE = 20_000, 300  # More would take Qt a moment to lay out.
_MOST_PAGES, _MOST_ROWS = 5, 100
_PIXELS = 1400  # Along a page's longer side: sharp on a dense screen.
_PAPERS = {Shows.SLIDES: SLIDE, Shows.REPORT: A4}


@dataclass(frozen=True)
class Preview:
    """Pages, a file's text, a sheet's cells, or else a message."""

    pages: Sequence[QImage] = ()
    text: str = ""
    cells: Content | None = None
    message: str = ""
    natural_size: QSizeF | None = None  # Of a picture.


def preview(export: Export, analysis: Analysis, options: ExportOptions, focus: Branches, progress: Progress) -> Preview:
    """The file is really written, to a temporary folder, wherever it can be read back."""
    if export.preview in _PAPERS:
        return _first_pages(ExportRequest(analysis, Path(), options, progress), _PAPERS[export.preview])
    if export.preview in (Shows.PICTURE, Shows.WHOLE_TREE):
        picture = tree_picture(analysis, options, focus if export.preview is Shows.PICTURE else ())
        shape = QSizeF(*options.size) if isinstance(options.size, tuple) else picture.size
        size = (shape * (_PIXELS / max(shape.width(), shape.height()))).expandedTo(QSizeF(16, 16)).toSize()
        return Preview([to_image(picture, (size.width(), size.height()))], natural_size=picture.size)
    with tempfile.TemporaryDirectory() as folder:
        export.write(analysis, path := Path(folder, f"tree{export.ending}"), options, progress)
        return _first_sheet(path) if export.preview is Shows.FIRST_SHEET else _text(path)


def _first_pages(request: ExportRequest, paper: Paper) -> Preview:
    """The slides and the report are laid out by the same code as this."""
    scale, images = _PIXELS / paper.size.width(), []
    for page in laid_out(request, paper)[1][:_MOST_PAGES]:
        images.append(QImage((paper.size * scale).toSize(), QImage.Format.Format_RGB32))
        images[-1].fill(Qt.GlobalColor.white)
        with painting(images[-1]) as painter:
            painter.scale(scale, scale)
            paint_page(painter, page)
    return Preview(images)


def _text(path: Path) -> Preview:
    try:
        with path.open(encoding="utf-8") as file:
            return Preview(text="\n".join(line[:_LONGEST_LINE] for line in file.read(_MOST_CHARACTERS).splitlines()))
    except UnicodeDecodeError:
        return Preview(message="This format has no preview.")


def _first_sheet(path: Path) -> Preview:
    with CalamineWorkbook.from_path(path) as book:
        headings, *rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python(nrows=_MOST_ROWS)
    texts = [[figure(cell) if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
    return Preview(cells=Content(list(map(str, headings)), len(texts), lambda row, place: texts[row][place]))


class _Pages(QWidget):
    """One page is shown whole. Several run down at the full width."""

    pages: Sequence[QImage] = ()

    def boxes(self) -> list[QRectF]:
        room = QRectF(self.rect()).adjusted(2 * GRID, 2 * GRID, -2 * GRID, -2 * GRID)
        boxes, top = [], room.top()
        for page in self.pages:
            scale = room.width() / page.width()
            if len(self.pages) == 1:
                scale = min(scale, room.height() / page.height())
                top = room.center().y() - scale * page.height() / 2
            size = QSizeF(page.size()) * scale
            boxes.append(QRectF(room.center().x() - size.width() / 2, top, size.width(), size.height()))
            top += size.height() + 2 * GRID
        return boxes

    def resizeEvent(self, _: object) -> None:
        self.setMinimumHeight(int(self.boxes()[-1].bottom()) + 2 * GRID if len(self.pages) > 1 else 0)

    def paintEvent(self, _: object) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(style.surfaces().chip))
            painter.setPen(QColor(style.theme().line))
            for page, box in zip(self.pages, self.boxes(), strict=True):
                if self.visibleRegion().intersects(box.toRect()):
                    size = (box.size() * self.devicePixelRatioF()).toSize()
                    painter.drawImage(box, page.scaled(size, mode=Qt.TransformationMode.SmoothTransformation))
                    painter.drawRect(box)


class PreviewView(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pages, self.cells, self.message = _Pages(), Table("Preview"), label(role="hint")
        self.text = having(QPlainTextEdit(readOnly=True, tabChangesFocus=True), accessibleName="Preview")
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        fixed.setPixelSize(style.px(style.SMALL))
        self.text.document().setDefaultFont(fixed)
        self._scrolling = scrolling(self.pages)
        for part in (self.message, self._scrolling, self.text, self.cells):
            self.addWidget(part)

    def show_preview(self, made: Preview) -> None:
        self.message.setText(made.message)
        self.text.setPlainText(made.text)
        self.pages.pages = made.pages
        self.pages.resizeEvent(None)
        self.pages.update()
        self.cells.fill(made.cells or Content())
        self._scrolling.verticalScrollBar().setValue(0)
        views = ((self._scrolling, made.pages), (self.text, made.text), (self.cells, made.cells))
        self.setCurrentWidget(next((view for view, content in views if content), self.message))

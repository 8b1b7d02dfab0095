"""What an export will look like, before it is saved."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontDatabase, QImage, QPainter
from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.session import Branches
from treegui.base.progress import Progress
from treegui.gui import style
from treegui.gui.shell.exports import tree_picture
from treegui.gui.style import GRID
from treegui.gui.widgets.basic import having, label, scrolling
from treegui.output.options import ExportOptions
from treegui.output.pictures.pictures import to_image
from treegui.output.registry import Export

_TEXT_ENDINGS = (".txt", ".sql", ".py", ".json", ".dot")
_MOST_CHARACTERS, _LONGEST_LINE = 20_000, 300  # More would take Qt a moment to lay out.
_PIXELS = 1400  # Along a page's longer side: sharp on a dense screen.


@dataclass(frozen=True)
class Preview:
    """Pages, a file's text, or else a message."""

    pages: Sequence[QImage] = ()
    text: str = ""
    message: str = ""
    natural_size: QSizeF | None = None  # Of a picture.


def preview(export: Export, analysis: Analysis, options: ExportOptions, focus: Branches, progress: Progress) -> Preview:
    if export.ending in _TEXT_ENDINGS:
        with tempfile.TemporaryDirectory() as folder:
            export.write(analysis, path := Path(folder, f"tree{export.ending}"), options, progress)
            with path.open(encoding="utf-8") as file:
                lines = file.read(_MOST_CHARACTERS).splitlines()
        return Preview(text="\n".join(line[:_LONGEST_LINE] for line in lines))
    picture = tree_picture(analysis, options, focus if export.is_picture else ())
    shape = QSizeF(*options.size) if isinstance(options.size, tuple) else picture.size
    shape = (shape * (_PIXELS / max(shape.width(), shape.height()))).expandedTo(QSizeF(16, 16)).toSize()
    return Preview([to_image(picture, (shape.width(), shape.height()))], natural_size=picture.size)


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
        self.pages, self.message = _Pages(), label(role="hint")
        self.text = having(QPlainTextEdit(readOnly=True, tabChangesFocus=True), accessibleName="Preview")
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        fixed.setPixelSize(style.px(style.SMALL))
        self.text.document().setDefaultFont(fixed)
        self._scrolling = scrolling(self.pages)
        for part in (self.message, self._scrolling, self.text):
            self.addWidget(part)

    def show_preview(self, made: Preview) -> None:
        self.message.setText(made.message)
        self.text.setPlainText(made.text)
        self.pages.pages = made.pages
        self.pages.resizeEvent(None)
        self.pages.update()
        self.setCurrentWidget(self._scrolling if made.pages else self.text if made.text else self.message)

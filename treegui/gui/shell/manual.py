"""The manual, in a window that can stay open beside the work."""

import re
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QImage,
    QPainter,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QTextBrowser, QWidget

from treegui.base.files import resource
from treegui.gui import style
from treegui.gui.style import GRID, px
from treegui.gui.widgets.basic import column, having, holding, row
from treegui.gui.widgets.fields import search_field

# The pages of docs/, in the order in which a newcomer needs them. That on the architecture is for developers.
CONTENTS = {
    "Jobs": (
        "tour", "credit-policy", "mailing", "price-drivers", "survey", "several-tables", "campaign", "change",
        "scorecard", "next-month", "databases", "handing-on",
    ),
    "Reference": (
        "reading", "columns", "methods", "options", "commands", "exports", "accuracy", "speed", "installing", "python",
        "glossary",
    ),
}  # fmt: skip
_HEADING_SIZES = {1: 24, 2: style.TITLE}


def manual_folder() -> Path:
    """Among the resources when installed, and docs/ in a checkout."""
    bundled = resource("manual")
    return bundled if bundled.is_dir() else bundled.parent.parent / "docs"


def anchor_of(heading: str) -> str:
    """As links in Markdown spell a heading."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("treegui manual")
        self.page = manual_folder() / "tour.md"
        self.pages: dict[Path, QListWidgetItem] = {}
        self.contents = having(QListWidget(), role="plain", accessibleName="Contents", wordWrap=True)
        self._list_contents()
        self.contents.currentItemChanged.connect(lambda item: self.show_topic(item.data(Qt.ItemDataRole.UserRole)))
        self.search = search_field("Find on this page")
        self.search.returnPressed.connect(self._find)
        self.text = having(QTextBrowser(), openLinks=False, accessibleName="Manual", frameShape=0)
        self.text.anchorClicked.connect(self._follow)
        side = holding(column(self.search, self.contents, margin=GRID))
        side.setFixedWidth(px(260))
        self.setLayout(row(side, self.text, grows=self.text, spacing=0))
        self.resize(parent.size() * 0.9)
        self.setMaximumWidth(px(1100))

    def _list_contents(self) -> None:
        for part, names in CONTENTS.items():
            heading = QListWidgetItem(part, self.contents)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setFont(style.text_font(style.HEADING, bold=True))
            for page in (manual_folder() / f"{name}.md" for name in names):
                title = page.read_text(encoding="utf-8").split("\n")[0].lstrip("# ")
                self.pages[page] = QListWidgetItem(title, self.contents)
                self.pages[page].setData(Qt.ItemDataRole.UserRole, page.name)

    def show_topic(self, topic: str) -> None:
        """A page, a heading after #, or both."""
        name, _, anchor = topic.partition("#")
        page = manual_folder() / name if name else self.page
        if page not in self.pages:
            return
        self.page = page
        self.show()
        self.raise_()
        with QSignalBlocker(self.contents):
            self.contents.setCurrentItem(self.pages[page])
        document = QTextDocument(self.text, defaultFont=style.text_font(style.HEADING), documentMargin=3 * GRID)
        document.setMarkdown(page.read_text(encoding="utf-8"))
        headings = self._lay_out(document)
        self.text.setDocument(document)
        if anchor in headings:
            top = document.documentLayout().blockBoundingRect(headings[anchor]).top()
            document.documentLayout().documentSize()  # Lays out the rest, so that there is room to scroll.
            self.text.verticalScrollBar().setValue(int(top) - 2 * GRID)

    def _lay_out(self, document: QTextDocument) -> dict[str, QTextBlock]:
        """Qt's Markdown comes with no spacing, and pictures at their full size. Gives the headings by anchor."""
        headings, block = {}, document.begin()
        while block.isValid():
            cursor, look = QTextCursor(block), block.blockFormat()
            look.setLineHeight(3, look.LineHeightTypes.LineDistanceHeight.value)
            if not (cursor.currentTable() or look.hasProperty(QTextFormat.Property.BlockCodeLanguage)):
                look.setBottomMargin(GRID // 2 if block.textList() else 12)
            look.setNonBreakableLines(False)
            if level := look.headingLevel():
                headings[anchor_of(block.text())] = block
                look.setTopMargin(3 * GRID)
                look.setBottomMargin(GRID)
            cursor.setBlockFormat(look)
            for span in block.textFormats():
                cursor.setPosition(block.position() + span.start)
                cursor.setPosition(block.position() + span.start + span.length, QTextCursor.MoveMode.KeepAnchor)
                if span.format.isImageFormat():
                    look.setTopMargin(2 * GRID)
                    cursor.setBlockFormat(look)
                    self._fit_picture(document, cursor)
                elif level:
                    text = cursor.charFormat()
                    text.clearProperty(QTextFormat.Property.FontSizeAdjustment)
                    text.setFont(style.text_font(_HEADING_SIZES.get(level, style.HEADING), bold=True))
                    cursor.setCharFormat(text)
            block = block.next()
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                grid = table.format()
                grid.setCellPadding(GRID - 2)
                grid.setBorderCollapse(True)
                grid.setBorder(1)
                grid.setBorderStyle(grid.BorderStyle.BorderStyle_Solid)
                grid.setTopMargin(GRID)
                grid.setBorderBrush(QColor(style.surfaces().rule))
                table.setFormat(grid)
        return headings

    def _fit_picture(self, document: QTextDocument, cursor: QTextCursor) -> None:
        picture, density = cursor.charFormat().toImageFormat(), self.devicePixelRatioF()
        image = QImage(str(manual_folder() / picture.name()))
        width = min(self.text.width() - 9 * GRID, image.width())
        fitted = image.scaledToWidth(round(width * density), Qt.TransformationMode.SmoothTransformation)
        fitted.convertTo(QImage.Format.Format_RGB32)
        with QPainter(fitted) as painter:
            painter.setPen(QColor(style.theme().line))
            painter.drawRect(fitted.rect().adjusted(0, 0, -1, -1))
        fitted.setDevicePixelRatio(density)
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(picture.name()), fitted)

    def _follow(self, link: QUrl) -> None:
        if link.isRelative():
            self.show_topic(link.toString())
        else:
            QDesktopServices.openUrl(link)

    def _find(self) -> None:
        if not self.text.find(self.search.text()):
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self.text.find(self.search.text())

"""A field for a formula, which completes names and underlines a fault."""

from collections.abc import Sequence

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QColor, QKeyEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QCompleter, QPlainTextEdit, QTextEdit

from treegui.formula.functions import Completions, completions
from treegui.gui import style

_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_CHOOSING_KEYS = (*_ENTER, Qt.Key.Key_Tab, Qt.Key.Key_Escape)
_HEIGHT, _LIST_WIDTH = 58, 280
_FAULT_OPACITY = 60


class FormulaEdit(QPlainTextEdit):
    def __init__(self, columns: Sequence[str]) -> None:
        super().__init__(tabChangesFocus=True)
        self.columns = columns
        self.setAccessibleName("Formula")
        self.setFixedHeight(_HEIGHT)
        self.offered = Completions(0, 0, [])
        self._texts = QStringListModel(self)
        self.completer = QCompleter(self._texts, self)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.setWidget(self)
        self.completer.activated.connect(self._complete)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_choosing = (popup := self.completer.popup()) is not None and popup.isVisible()
        if event.key() in (_CHOOSING_KEYS if is_choosing else _ENTER):
            event.ignore()  # The list of completions takes it, or else the dialog.
            return
        super().keyPressEvent(event)
        if event.text() or is_choosing:
            self._offer()

    def insert(self, text: str) -> None:
        self.insertPlainText(text)
        self.setFocus()

    def underline(self, start: int, end: int) -> None:
        mark, colour = QTextEdit.ExtraSelection(), QColor(style.theme().caution)
        look = QTextCharFormat()
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        look.setUnderlineColor(colour)
        colour.setAlpha(_FAULT_OPACITY)
        look.setBackground(colour)
        mark.cursor, mark.format = self._span(start, end), look
        self.setExtraSelections([mark] if start < end else [])

    def _span(self, start: int, end: int) -> QTextCursor:
        """Qt counts a character such as an emoji as two."""
        text, cursor = self.toPlainText(), self.textCursor()
        cursor.setPosition(len(text[:start].encode("utf-16-le")) // 2)
        cursor.setPosition(len(text[:end].encode("utf-16-le")) // 2, QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _offer(self) -> None:
        before = self.textCursor()
        before.setPosition(0, QTextCursor.MoveMode.KeepAnchor)
        self.offered = completions(self.toPlainText(), len(before.selectedText()), self.columns)
        self._texts.setStringList(self.offered.texts)
        if (popup := self.completer.popup()) is None:
            return
        if not self.offered.texts:
            popup.hide()
            return
        place = self.cursorRect(self._span(self.offered.start, self.offered.start))
        place.setWidth(_LIST_WIDTH)
        self.completer.complete(place.translated(0, 4))
        popup.setCurrentIndex(self.completer.completionModel().index(0, 0))

    def _complete(self, text: str) -> None:
        cursor = self._span(self.offered.start, self.offered.end)
        cursor.insertText(text)
        self.setTextCursor(cursor)

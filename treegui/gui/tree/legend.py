"""One line under the tree: its title, which a click changes, and the key to its shading."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from treegui.analysis.analysis import Analysis
from treegui.base.words import shortened
from treegui.gui import style
from treegui.gui.widgets.basic import tip
from treegui.output.pictures.heading import legend
from treegui.output.pictures.text import LINE_HEIGHT, Phrase, TextPainter, wrapped
from treegui.output.pictures.tree_picture import MARGIN, TreePicture
from treegui.present.caption import picture_title
from treegui.results.drift import CARD_KEY, has_drift

_HEIGHT = 19
_LONGEST_TITLE = 45


class Legend(QWidget):
    def __init__(self, retitle: Callable[[], object]) -> None:
        super().__init__()
        self.retitle = retitle
        self.title = Phrase("")
        self._keys: list[Phrase] = []
        self.setAccessibleName("Title and key")
        self.setFixedHeight(_HEIGHT)
        self.setMouseTracking(True)

    def show_key(self, analysis: Analysis, picture: TreePicture) -> None:
        self.title = Phrase(shortened(picture_title(analysis), _LONGEST_TITLE), bold=True)
        self._keys = legend(picture.cards.shading)
        if analysis.has_tree and has_drift(analysis):
            self._keys.insert(0, replace(self._keys[-1], text=CARD_KEY))
        self.setToolTip(tip("\n".join(["Click the title to change it.", *(key.text for key in self._keys)])))
        self.update()

    def paintEvent(self, _: object) -> None:
        """In a narrow panel the last keys are left to the tooltip."""
        theme = style.theme()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.ground))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            lines = wrapped([self.title, *self._keys], self.width() - 2 * MARGIN)
            TextPainter(painter, theme).paint(lines[:1], MARGIN, (_HEIGHT - LINE_HEIGHT) / 2 - 1)

    def _is_on_title(self, event: QMouseEvent) -> bool:
        return event.position().x() < MARGIN + self.title.width

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.setCursor(Qt.CursorShape.PointingHandCursor if self._is_on_title(event) else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._is_on_title(event):
            self.retitle()

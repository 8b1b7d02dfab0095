"""A tree to hand on, under its title, its data, its score and any caution, with the key to its shading."""

from collections.abc import Sequence

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QPainter

from treegui.base.words import one_line, shortened
from treegui.model.words.card_words import few_rows
from treegui.model.words.wording import decision_note
from treegui.output.pictures.scorecard import PADDING_ACROSS, ScorecardPicture
from treegui.output.pictures.shading import Shading
from treegui.output.pictures.text import Phrase, TextPainter, height_of, wrapped
from treegui.output.pictures.theme import LIGHT
from treegui.output.pictures.tree_picture import MARGIN, TreePicture

_TITLE_PIXELS = 22
_LONGEST_TITLE, _LONGEST_CAPTION = 200, 600
_BETWEEN_KEYS = 14.0
_BORDER, _GAP = 24.0, 8.0
_NARROWEST = 760.0  # Or a small tree's heading would wrap into a column.


def legend(shading: Shading) -> list[Phrase]:
    keys = [Phrase(text, muted=True, swatch=shade, gap=_BETWEEN_KEYS) for shade, text in shading.keys]
    tree = shading.model.tree
    has_stripes = (tree["rows"][tree.is_leaf] < few_rows(tree)).any()
    notes = ["Striped bars have few rows." if has_stripes else "", one_line(decision_note(shading.model.target))]
    return keys + [Phrase(note, muted=True, gap=_BETWEEN_KEYS) for note in notes if note]


class HeadedPicture:
    def __init__(
        self,
        tree: TreePicture | ScorecardPicture,
        title: str,
        caption: str,
        cautions: Sequence[str],
        aspect: float | None = None,
    ) -> None:
        """Given the `aspect` of a page, width over height, it fills that page, with the heading at the top."""
        self.tree, self._cautions = tree, cautions
        margin = MARGIN if isinstance(tree, TreePicture) else PADDING_ACROSS
        width = max(tree.size.width() - 2 * margin, _NARROWEST)
        self._wrap(title, caption, width)
        self.size = QSizeF(width + 2 * _BORDER, self._above + tree.size.height() + self._below)
        if aspect is not None:
            width = max(self.size.width(), self.size.height() * aspect)
            self.size = QSizeF(width, width / aspect)
            self._wrap(title, caption, width - 2 * _BORDER)

    def _wrap(self, title: str, caption: str, width: float) -> None:
        self._heading = [
            *wrapped([Phrase(shortened(title, _LONGEST_TITLE), bold=True, pixels=_TITLE_PIXELS)], width),
            *wrapped([Phrase(shortened(caption, _LONGEST_CAPTION), muted=True)], width),
        ]
        for caution in self._cautions:
            self._heading += wrapped([Phrase(shortened(caution, _LONGEST_CAPTION), is_caution=True)], width)
        self._legend = wrapped(legend(self.tree.cards.shading), width) if isinstance(self.tree, TreePicture) else []
        self._above = _BORDER + height_of(self._heading) + _GAP
        self._below = _GAP + height_of(self._legend) + _BORDER

    def paint(self, painter: QPainter) -> None:
        text = TextPainter(painter, LIGHT)
        text.paint(self._heading, _BORDER, _BORDER)
        text.paint(self._legend, _BORDER, self.size.height() - self._below + _GAP)
        spare = self.size - self.tree.size
        painter.save()
        painter.translate(spare.width() / 2, (spare.height() + self._above - self._below) / 2)
        self.tree.paint(painter)
        painter.restore()

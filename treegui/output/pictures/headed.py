"""A model's picture to hand on as a PNG, an SVG or a PDF: under its title, its data, its score and any caution."""

import math
from collections.abc import Sequence
from functools import singledispatch

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QPainter

from treegui.base.words import shortened
from treegui.model.kinds import Scorecard
from treegui.model.predictor import Predictor
from treegui.output.options import SLIDE
from treegui.output.pictures.layout import SLIDE_ROOM, Room, top_levels
from treegui.output.pictures.pictures import prepared
from treegui.output.pictures.scorecard import ScorecardPicture, fitted
from treegui.output.pictures.text import Phrase, TextPainter, height_of, wrapped
from treegui.output.pictures.theme import LIGHT
from treegui.output.pictures.tree_picture import TreePicture
from treegui.output.request import ExportRequest
from treegui.present.headline import caution_lines
from treegui.present.nodes.card_notes import card_wording
from treegui.present.scorecard import points_card

ModelPicture = TreePicture | ScorecardPicture
_TITLE_PIXELS = 22
_LONGEST_TITLE, _LONGEST_CAPTION = 200, 600  # Characters. More would leave the tree little room.
_BORDER, _GAP = 24.0, 8.0
_NARROWEST = 760.0  # Or a small tree's heading would wrap into a column.


class HeadedPicture:
    def __init__(
        self, drawn: ModelPicture, title: str, caption: str, cautions: Sequence[str], aspect: float | None
    ) -> None:
        """Given the `aspect` of a page, width over height, it fills that page, with the heading at the top."""
        self._drawn, self._title, self._caption, self._cautions = drawn, title, caption, cautions
        width = max(drawn.size.width() - 2 * drawn.margin, _NARROWEST)
        self._wrap(width)
        self.size = QSizeF(width + 2 * _BORDER, self._above + drawn.size.height() + self._below)
        if aspect is not None:
            width = max(self.size.width(), self.size.height() * aspect)
            self.size = QSizeF(width, width / aspect)
            self._wrap(width - 2 * _BORDER)

    def _wrap(self, width: float) -> None:
        self._heading = [
            *wrapped([Phrase(shortened(self._title, _LONGEST_TITLE), bold=True, pixels=_TITLE_PIXELS)], width),
            *wrapped([Phrase(shortened(self._caption, _LONGEST_CAPTION), muted=True)], width),
        ]
        for caution in self._cautions:
            self._heading += wrapped([Phrase(shortened(caution, _LONGEST_CAPTION), is_caution=True)], width)
        self._legend = wrapped(self._drawn.legend, width)
        self._above = _BORDER + height_of(self._heading) + _GAP
        self._below = _GAP + height_of(self._legend) + _BORDER

    def paint(self, painter: QPainter) -> None:
        text = TextPainter(painter, LIGHT)
        text.paint(self._heading, _BORDER, _BORDER)
        text.paint(self._legend, _BORDER, self.size.height() - self._below + _GAP)
        spare = self.size - self._drawn.size
        painter.save()
        painter.translate(spare.width() / 2, (spare.height() + self._above - self._below) / 2)
        self._drawn.paint(painter)
        painter.restore()


def write(request: ExportRequest) -> None:
    save = prepared(headed_picture(request), request.path, request.options.pixels)
    save()


def headed_picture(request: ExportRequest, most_nodes: float = math.inf) -> HeadedPicture:
    """Arranged for the size that is asked for, or else for a slide. Levels beyond `most_nodes` are left out."""
    size = request.options.pixels
    width, height = size or SLIDE
    times_as_tall = (height / width) / (SLIDE[1] / SLIDE[0])
    drawn, note = _drawn(request.member, request, (SLIDE_ROOM[0], SLIDE_ROOM[1] * times_as_tall), most_nodes)
    caption, aspect = f"{request.caption} {note}".strip(), width / height if size else None
    return HeadedPicture(drawn, request.title, caption, caution_lines(request.analysis), aspect)


@singledispatch
def _drawn(model: Predictor, request: ExportRequest, room: Room, most_nodes: float) -> tuple[ModelPicture, str]:
    """The picture, and a sentence on anything that it leaves out."""
    root, wording = model.tree.follow(request.focus), card_wording(request.analysis)
    stops = top_levels(model.tree, root, most_nodes)
    note = f"These are the top levels of a tree of {model.n_leaves:,} groups." if len(model.tree) > most_nodes else ""
    return TreePicture(model, request.options.sideways, root=root, stops=stops, room=room, wording=wording), note


@_drawn.register
def _(model: Scorecard, request: ExportRequest, room: Room, most_nodes: float) -> tuple[ModelPicture, str]:
    return fitted(points_card(model), room), ""

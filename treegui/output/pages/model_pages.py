"""The model's drawing. A tree too large to be read on one page goes on to others, a branch to each."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial, singledispatch

import numpy as np
from PySide6.QtCore import QRectF

from treegui.base.words import count
from treegui.model.kinds import Scorecard
from treegui.model.predictor import Predictor
from treegui.model.words.card_words import CardWords, card_words
from treegui.output.pages.frames import foot, frame
from treegui.output.pages.items import Key, Page, Paper, PlacedModel
from treegui.output.pictures.cards import CardWording
from treegui.output.pictures.layout import top_levels
from treegui.output.pictures.pictures import Picture
from treegui.output.pictures.scorecard import scorecard_pages
from treegui.output.pictures.text import TEXT_PIXELS
from treegui.output.pictures.tree_picture import TreePicture
from treegui.output.request import ExportRequest
from treegui.present.blocks import Role, Section, Text
from treegui.present.nodes.card_notes import card_wording

_LARGEST_POINTS, _LEGIBLE_POINTS, _SMALLEST_POINTS = 22, 9, 1  # PowerPoint has no smaller text.
_LARGER_POINTS, _KEY_POINTS = (11, 13, 16, 19, 22), 10
_AMPLE_POINTS, _FULL_ENOUGH = 16, 0.65  # Larger text is only for a tree that would take less of the height.
_BORDER = 10  # A picture has an empty margin of its own, so it may reach this far outside its room.
_MOST_PAGES = 30  # No audience follows a tree further.
_MOST_NODES_ON_A_PAGE = 63  # Six full levels. More are never legible, so they are not tried.
_LEAVES_TO_MOVE = 8  # A branch of about this size is worth a page of its own.


@singledispatch
def model_pages(model: Predictor, request: ExportRequest, section: Section, paper: Paper, number: int) -> list[Page]:
    """`model` is the request's member, and `number` is that of the first page."""
    pages: list[Page] = []
    section = replace(section, blocks=[Text(request.member_note, Role.ASIDE), *section.blocks])
    wording = card_wording(request.analysis) or partial(card_words, model)
    most_pages = _MOST_PAGES if model is request.model else 1  # One tree of many is only an example.
    roots, last_taken = deque([0]), number
    while roots:
        request.progress.check()
        root, part = roots.popleft(), section
        if root:
            path = " ▸ ".join(wording(node).condition for node in model.tree.path(root)[1:])
            blocks = [Text(path), *(text for text in section.blocks_of(Text) if text.role is Role.CAUTION)]
            part = replace(
                section,
                topic=f"{section.topic}, continued",
                title=f"The branch where {wording(root).condition}",
                blocks=blocks,
            )
        around = frame(part, paper.size)
        area = around.body.adjusted(-_BORDER, -_BORDER, _BORDER, _BORDER)
        free_pages = range(last_taken + 1, number + most_pages)
        picture, continued = _legible_part(model, wording, root, request.options.sideways, area, paper, free_pages)
        roots.extend(continued)
        last_taken += len(continued)
        key = Key(foot(paper.size), picture.legend, _KEY_POINTS)
        pages.append([*around.items, _centred(picture, area), key])
    return pages


@model_pages.register
def _(model: Scorecard, request: ExportRequest, section: Section, paper: Paper, number: int) -> list[Page]:
    first, later = frame(section, paper.size), frame(section, paper.size, is_first=False)
    pages: list[Page] = []
    for picture in scorecard_pages(model, (first.body.width(), first.body.height())):
        around = later if pages else first
        placed = _centred(picture, around.body)
        placed.box.moveTop(around.body.top())
        pages.append([*around.items, placed])
    return pages


def _legible_part(
    model: Predictor,
    wording: CardWording,
    root: int,
    sideways: bool | None,
    area: QRectF,
    paper: Paper,
    free_pages: range,
) -> tuple[TreePicture, list[int]]:
    """As much under `root` as can be read on one page, and the nodes whose branches go on the next free pages."""
    tree = model.tree
    is_below = tree.under(root)
    is_below[root] = False
    stops = top_levels(tree, root, _MOST_NODES_ON_A_PAGE)

    def words(unfinished: list[int], node: int) -> CardWords:
        if node not in unfinished:
            return wording(node)
        groups, place = count(int(tree.leaves_below[node]), "group"), unfinished.index(node)
        note = f"{groups} not shown"
        if place < len(free_pages):
            note = paper.pointer.format(groups=groups, number=free_pages[place])
        return replace(wording(node), notes=(*wording(node).notes, note))

    while True:
        is_shown, order = is_below & tree.visible(stops), tree.reading_order
        unfinished = order[(is_shown & stops & ~tree.is_leaf)[order]].tolist()
        drawn = partial(TreePicture, model, sideways, root=root, stops=stops, wording=partial(words, unfinished))
        picture = _largest(drawn, area)
        branches = np.flatnonzero(is_shown & ~stops)
        if _text_points(picture, area) >= _LEGIBLE_POINTS or not len(branches):
            return picture, unfinished[: len(free_pages)]
        ends = tree.sum_up(is_shown & stops)[branches]
        stops[branches[np.abs(ends - _LEAVES_TO_MOVE).argmin()]] = True


def _largest(drawn: Callable[..., TreePicture], area: QRectF) -> TreePicture:
    """A tree arranges itself for its room. In a smaller one its cards wrap, and it may then be shown larger."""
    pictures = []
    for points in (_LEGIBLE_POINTS, *_LARGER_POINTS):
        room = area.size() * (TEXT_PIXELS / points)
        pictures.append(drawn(room=(room.width(), room.height())))
        fills_page = pictures[-1].size.height() * points / TEXT_PIXELS >= _FULL_ENOUGH * area.height()
        if _text_points(pictures[-1], area) < points or (points >= _AMPLE_POINTS and fills_page):
            break
    return max(pictures, key=lambda picture: _text_points(picture, area))


def _text_points(picture: Picture, area: QRectF) -> float:
    """The size of the cards' text, once the picture fits the area. Sizes go in tenths of a point."""
    scale = min(area.width() / picture.size.width(), area.height() / picture.size.height())
    return min(int(round(10 * scale * TEXT_PIXELS, 6)) / 10, _LARGEST_POINTS)


def _centred(picture: Picture, area: QRectF) -> PlacedModel:
    box = QRectF(area.topLeft(), picture.size * (max(_text_points(picture, area), _SMALLEST_POINTS) / TEXT_PIXELS))
    box.moveCenter(area.center())
    return PlacedModel(box, picture)

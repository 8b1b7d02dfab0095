"""A tree's picture as PowerPoint's own shapes, with connectors that follow a card when it is moved."""

from collections import deque
from dataclasses import replace
from functools import partial

import numpy as np
from pptx.enum.dml import MSO_LINE, MSO_PATTERN
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.presentation import Presentation
from pptx.shapes.autoshape import Shape
from pptx.shapes.connector import Connector
from pptx.shapes.shapetree import GroupShapes, SlideShapes
from pptx.slide import Slide
from pptx.text.text import TextFrame
from PySide6.QtCore import QRectF
from PySide6.QtGui import QTransform

from treegui.base.words import count, one_line
from treegui.model.predictor import Predictor
from treegui.model.words.card_words import CardWords, card_words
from treegui.output.pictures.cards import Wording
from treegui.output.pictures.drawing import Box, NodeDrawing, Point, Text
from treegui.output.pictures.heading import legend
from treegui.output.pictures.layout import deepest_level
from treegui.output.pictures.text import TEXT_PIXELS, height_of
from treegui.output.pictures.theme import LIGHT
from treegui.output.pictures.tree_picture import TreePicture
from treegui.output.request import ExportRequest
from treegui.output.slides.page import FOOT, Heading, add_text_box, length, placement, plain, rgb, write_phrases
from treegui.present.card_notes import card_wording

_LARGEST_POINTS, _SMALLEST_POINTS = 16, 1  # PowerPoint has no smaller text.
_LEGIBLE_POINTS, _LEGEND_POINTS = 9, 10
_MOST_SLIDES = 30  # No audience follows a tree further.
_MOST_NODES_ON_A_SLIDE = 63  # Six full levels. More are never legible, so they are not tried.
_LEAVES_TO_MOVE = 8  # A branch of about this size is worth a slide of its own.
_TOP, _LEFT, _BOTTOM, _RIGHT = range(4)  # A rectangle's connection sites.
_SLACK = 30  # Pixels.
_WHOLE = 100_000  # The unit in which a shape's adjustments are stored.


def add_tree(deck: Presentation, request: ExportRequest, heading: Heading) -> None:
    """A tree too large to be read on one slide goes on to others, a branch to each."""
    model, sideways = request.member, request.options.sideways
    wording = card_wording(request.analysis) or partial(card_words, model)
    roots, last_slide = deque([0]), len(deck.slides) + 1
    last_allowed = last_slide + _MOST_SLIDES - 1
    while roots:
        request.progress.check()
        root = roots.popleft()
        if root:
            path = " ▸ ".join(wording(node).condition for node in model.tree.path(root)[1:])
            heading = replace(heading, title=f"{request.title}, continued", caption=path)
        free_slides = range(last_slide + 1, last_allowed + 1)
        picture, continued = _legible_part(model, wording, root, sideways, heading.body, free_slides)
        roots.extend(continued)
        last_slide += len(continued)
        slide = heading.add_to(deck)
        _TreeShapes(slide, picture, heading.body).add()
        write_phrases(add_text_box(slide, FOOT), legend(picture.cards.shading), _LEGEND_POINTS)


def _legible_part(
    model: Predictor, wording: Wording, root: int, sideways: bool | None, area: QRectF, free_slides: range
) -> tuple[TreePicture, list[int]]:
    """As much under `root` as can be read on one slide, and the nodes whose branches go on the next free slides."""
    room = (area.width() * TEXT_PIXELS / _LEGIBLE_POINTS, area.height() * TEXT_PIXELS / _LEGIBLE_POINTS)
    tree = model.outline
    if model.top_depth:  # Several small trees are packed onto one slide.
        return TreePicture(model, sideways, room=room), []
    is_below = tree.under(root)
    is_below[root] = False
    stops = tree.is_leaf | (is_below & (tree.depth == deepest_level(tree, root, _MOST_NODES_ON_A_SLIDE)))

    def words(unfinished: list[int], node: int) -> CardWords:
        if node not in unfinished:
            return wording(node)
        leaves, place = count(int(tree.leaves_below[node]), "group"), unfinished.index(node)
        note = f"{leaves}: slide {free_slides[place]}" if place < len(free_slides) else f"{leaves} not shown"
        return replace(wording(node), notes=(*wording(node).notes, note))

    while True:
        is_shown, order = is_below & tree.visible(stops), tree.reading_order
        unfinished = order[(is_shown & stops & ~tree.is_leaf)[order]].tolist()
        picture = TreePicture(model, sideways, root=root, stops=stops, room=room, wording=partial(words, unfinished))
        branches = np.flatnonzero(is_shown & ~stops)
        if _text_points(picture, area) >= _LEGIBLE_POINTS or not len(branches):
            return picture, unfinished[: len(free_slides)]
        ends = tree.sum_up(is_shown & stops)[branches]
        stops[branches[np.abs(ends - _LEAVES_TO_MOVE).argmin()]] = True


def _text_points(picture: TreePicture, area: QRectF) -> float:
    """The size of the cards' text, once the picture fits the area. Sizes go in tenths of a point."""
    scale = min(area.width() / picture.size.width(), area.height() / picture.size.height())
    return min(int(round(10 * scale * TEXT_PIXELS, 6)) / 10, _LARGEST_POINTS)


class _TreeShapes:
    def __init__(self, slide: Slide, picture: TreePicture, area: QRectF) -> None:
        self.slide, self.picture = slide, picture
        self.scale = max(_text_points(picture, area), _SMALLEST_POINTS) / TEXT_PIXELS
        left = area.center().x() - self.scale * picture.size.width() / 2
        top = area.center().y() - self.scale * picture.size.height() / 2
        self.to_slide = QTransform.fromTranslate(left, top).scale(self.scale, self.scale)

    def add(self) -> None:
        """Connectors come first, so that they lie under the cards."""
        drawing, shapes, nowhere = self.picture.drawing(), self.slide.shapes, length(0)
        branches = [drawn for drawn in drawing.nodes if drawn.connector]
        connectors = [shapes.add_connector(MSO_CONNECTOR.ELBOW, *[nowhere] * 4) for _ in branches]
        cards = {drawn.node: self._add_node(drawn) for drawn in drawing.nodes}
        for drawn, connector in zip(branches, connectors, strict=True):
            self._glue(connector, drawn, parent=cards[drawn.parent], child=cards[drawn.node])
        if drawing.heading:
            self._add_text(shapes, drawing.heading)

    def _add_node(self, drawn: NodeDrawing) -> Shape:
        """A leaf is a group: its card, its figure and its bar."""
        tree = self.picture.tree
        shapes: SlideShapes | GroupShapes = self.slide.shapes
        if tree.is_leaf[drawn.node]:
            group = shapes.add_group_shape()
            group.name, shapes = f"Group {tree.leaf_number[drawn.node]}", group.shapes
        card = self._add_box(shapes, drawn.card)
        card.name = one_line(self.picture.cards.words(drawn.node).condition)
        inset = drawn.card.radius * (1 - 0.5**0.5)  # A rounded rectangle keeps its text this far from its edges.
        self._write(card.text_frame, drawn.text, (drawn.card.left + inset, drawn.card.top + inset))
        if drawn.figure:
            self._add_text(shapes, drawn.figure)
        for mark in drawn.marks:
            self._add_box(shapes, mark)
        return card

    def _add_box(self, shapes: SlideShapes | GroupShapes, box: Box) -> Shape:
        area = self.to_slide.mapRect(QRectF(box.left, box.top, box.width, box.height))
        shape = shapes.add_shape(MSO_SHAPE.ROUNDED_RECTANGLE, *placement(area))
        shape.adjustments[0] = box.radius / max(min(box.width, box.height), 2 * box.radius)
        _drop_style(shape)
        if box.is_hatched:
            shape.fill.patterned()
            shape.fill.pattern, shape.fill.back_color.rgb = MSO_PATTERN.WIDE_UPWARD_DIAGONAL, rgb(LIGHT.ground)
        else:
            shape.fill.solid()
        shape.fill.fore_color.rgb = rgb(box.fill)
        if box.outline:
            shape.line.color.rgb, shape.line.width = rgb(box.outline), length(self.scale)
        if box.is_dashed:
            shape.line.dash_style = MSO_LINE.DASH
        return shape

    def _add_text(self, shapes: SlideShapes | GroupShapes, text: Text) -> None:
        area = QRectF(text.left, text.top, max(line.width for line in text.lines), height_of(text.lines))
        box = shapes.add_textbox(*placement(self.to_slide.mapRect(area)))
        self._write(box.text_frame, text, (text.left, text.top))

    def _write(self, frame: TextFrame, text: Text, corner: Point) -> None:
        plain(frame)
        frame.margin_left = length(self.scale * (text.left - corner[0]))
        frame.margin_top = length(self.scale * (text.top - corner[1] - 1))
        # Another typeface may run a little wider. It should use the padding rather than wrap out of the card.
        frame.margin_right = length(-self.scale * _SLACK)
        for place, line in enumerate(text.lines):
            paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
            paragraph.alignment, paragraph.line_spacing = PP_ALIGN.LEFT, length(self.scale * line.height)
            write_phrases(paragraph, line.phrases, round(self.scale * TEXT_PIXELS, 1))

    def _glue(self, connector: Connector, drawn: NodeDrawing, *, parent: Shape, child: Shape) -> None:
        assert drawn.connector
        sideways = self.picture.sideways
        connector.begin_connect(parent, _RIGHT if sideways else _BOTTOM)
        connector.end_connect(child, _LEFT if sideways else _TOP)
        if not sideways:
            _turn_downward(connector)
        start, turn, _, end = (point[0 if sideways else 1] for point in drawn.connector.points)
        _set_crossing(connector, (turn - start) / (end - start))
        _drop_style(connector)
        connector.line.color.rgb = rgb(drawn.connector.colour)
        connector.line.width = length(self.scale * drawn.connector.width)


def _drop_style(shape: Shape | Connector) -> None:
    """The template's style would add a shadow and an outline."""
    for style in shape.element.xpath("p:style"):
        shape.element.remove(style)


def _turn_downward(connector: Connector) -> None:
    """An elbow leaves its start sideways. One that leaves downward is stored as turned a quarter about its centre."""
    left, top, width, height = connector.left, connector.top, connector.width, connector.height
    goes_right = connector.end_x > connector.begin_x
    (frame,) = connector.element.xpath(".//a:xfrm")
    frame.rot, frame.flipH, frame.flipV = (270 if goes_right else 90), goes_right, False
    frame.x, frame.y = left + (width - height) // 2, top + (height - width) // 2
    frame.cx, frame.cy = height, width


def _set_crossing(connector: Connector, share: float) -> None:
    """How far along the elbow turns. python-pptx has no call for it."""
    (adjustments,) = connector.element.xpath(".//a:avLst")
    adjustments.append(parse_xml(f'<a:gd {nsdecls("a")} name="adj1" fmla="val {round(share * _WHOLE)}"/>'))

"""A tree's picture as PowerPoint's own shapes, with connectors that follow a card when it is moved."""

from pptx.enum.dml import MSO_LINE, MSO_PATTERN
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.shapes.autoshape import Shape
from pptx.shapes.connector import Connector
from pptx.shapes.shapetree import GroupShapes, SlideShapes
from pptx.slide import Slide
from pptx.text.text import TextFrame
from pptx.util import Pt
from PySide6.QtCore import QRectF

from treegui.base.words import one_line
from treegui.output.pictures.drawing import Box, NodeDrawing, Point, Text
from treegui.output.pictures.text import height_of
from treegui.output.pictures.theme import LIGHT
from treegui.output.pictures.tree_picture import TreePicture
from treegui.output.slides.shapes import (
    PictureOnSlide,
    describe,
    drop_style,
    element,
    mark_as_decoration,
    placement,
    plain,
    rgb,
)

_TOP, _LEFT, _BOTTOM, _RIGHT = range(4)  # A rectangle's connection sites.
_SLACK = 30  # Pixels by which text may run past the right of its card, rather than wrap.
_WHOLE = 100_000  # The unit in which a shape's adjustments are stored.


class TreeOnSlide(PictureOnSlide):
    def __init__(self, slide: Slide, picture: TreePicture, box: QRectF) -> None:
        super().__init__(slide, picture.size, box)
        self.picture = picture

    def add(self) -> None:
        """Connectors come first, so that they lie under the cards."""
        nodes, shapes, nowhere = self.picture.drawings(), self.slide.shapes, Pt(0)
        branches = [drawn for drawn in nodes if drawn.connector]
        connectors = [shapes.add_connector(MSO_CONNECTOR.ELBOW, *[nowhere] * 4) for _ in branches]
        cards = {drawn.node: self._add_node(drawn) for drawn in nodes}
        for drawn, connector in zip(branches, connectors, strict=True):
            self._glue(connector, drawn, parent=cards[drawn.parent], child=cards[drawn.node])
        if self.picture.heading:
            self._add_text(shapes, self.picture.heading)

    def _add_node(self, drawn: NodeDrawing) -> Shape:
        """A leaf is a group: its card, its figure and its bar."""
        tree = self.picture.tree
        shapes: SlideShapes | GroupShapes = self.slide.shapes
        if tree.is_leaf[drawn.node]:
            group = shapes.add_group_shape()
            group.name, shapes = f"Group {tree.leaf_number[drawn.node]}", group.shapes
            describe(group, drawn.description)
        card = self._add_box(shapes, drawn.card)
        card.name = one_line(self.picture.cards.words(drawn.node).condition)
        describe(card, drawn.description)
        inset = drawn.card.radius * (1 - 0.5**0.5)  # A rounded rectangle keeps its text this far from its edges.
        self._write(card.text_frame, drawn.text, (drawn.card.left + inset, drawn.card.top + inset))
        if drawn.figure:
            self._add_text(shapes, drawn.figure)
        for mark in drawn.marks:
            mark_as_decoration(self._add_box(shapes, mark))
        return card

    def _add_box(self, shapes: SlideShapes | GroupShapes, box: Box) -> Shape:
        area = self.to_slide.mapRect(QRectF(box.left, box.top, box.width, box.height))
        shape = shapes.add_shape(MSO_SHAPE.ROUNDED_RECTANGLE, *placement(area))
        shape.adjustments[0] = box.radius / max(min(box.width, box.height), 2 * box.radius)
        drop_style(shape)
        if box.is_hatched:
            shape.fill.patterned()
            shape.fill.pattern, shape.fill.back_color.rgb = MSO_PATTERN.WIDE_UPWARD_DIAGONAL, rgb(LIGHT.ground)
        else:
            shape.fill.solid()
        shape.fill.fore_color.rgb = rgb(box.fill)
        if box.outline:
            shape.line.color.rgb, shape.line.width = rgb(box.outline), Pt(self.scale)
        if box.is_dashed:
            shape.line.dash_style = MSO_LINE.DASH
        return shape

    def _add_text(self, shapes: SlideShapes | GroupShapes, text: Text) -> None:
        area = QRectF(text.left, text.top, max(line.width for line in text.lines), height_of(text.lines))
        box = shapes.add_textbox(*placement(self.to_slide.mapRect(area)))
        self._write(box.text_frame, text, (text.left, text.top))

    def _write(self, frame: TextFrame, text: Text, corner: Point) -> None:
        plain(frame)
        frame.margin_left = Pt(self.scale * (text.left - corner[0]))
        frame.margin_top = Pt(self.scale * (text.top - corner[1] - 1))
        # Another typeface may run a little wider. A line that wrapped would fall out of the card.
        frame.margin_right = Pt(-self.scale * _SLACK)
        self.write_lines(frame, text.lines)

    def _glue(self, connector: Connector, drawn: NodeDrawing, *, parent: Shape, child: Shape) -> None:
        assert drawn.connector
        sideways = self.picture.sideways
        connector.begin_connect(parent, _RIGHT if sideways else _BOTTOM)
        connector.end_connect(child, _LEFT if sideways else _TOP)
        if not sideways:
            _turn_downward(connector)
        start, turn, _, end = (point[0 if sideways else 1] for point in drawn.connector.points)
        _set_crossing(connector, (turn - start) / (end - start))
        drop_style(connector)
        mark_as_decoration(connector)
        connector.line.color.rgb = rgb(drawn.connector.colour)
        connector.line.width = Pt(self.scale * drawn.connector.width)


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
    adjustments.append(element(f'<a:gd name="adj1" fmla="val {round(share * _WHOLE)}"/>'))

"""A tree's picture as PowerPoint's own shapes, with connectors that follow a card when it is moved."""

from pptx.enum.dml import MSO_LINE
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.shapes.autoshape import Shape
from pptx.shapes.connector import Connector
from pptx.shapes.shapetree import GroupShapes, SlideShapes
from pptx.slide import Slide
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QTransform

from treegui.base.words import one_line
from treegui.output.pictures.cards import CORNER_RADIUS, PADDING_ACROSS, PADDING_DOWN
from treegui.output.pictures.shading import ink_on
from treegui.output.pictures.text import PILL_HEIGHT, TEXT_PIXELS, Line, height_of
from treegui.output.pictures.theme import LIGHT
from treegui.output.pictures.tree_picture import TreePicture
from treegui.output.slides.page import length, placement, plain, rgb, write, write_phrases

_LARGEST_POINTS, _SMALLEST_POINTS = 16, 1  # PowerPoint has no smaller text.
_TOP, _LEFT, _BOTTOM, _RIGHT = range(4)  # A rectangle's connection sites.
_SLACK = 30  # Pixels.
_WHOLE = 100_000  # The unit in which a shape's adjustments are stored.


def text_points(picture: TreePicture, area: QRectF) -> float:
    """The size of the cards' text, once the picture fits the area. Sizes go in tenths of a point."""
    scale = min(area.width() / picture.size.width(), area.height() / picture.size.height())
    return min(int(round(10 * scale * TEXT_PIXELS, 6)) / 10, _LARGEST_POINTS)


class TreeShapes:
    def __init__(self, slide: Slide, picture: TreePicture, area: QRectF) -> None:
        self.slide, self.picture = slide, picture
        self.scale = max(text_points(picture, area), _SMALLEST_POINTS) / TEXT_PIXELS
        left = area.center().x() - self.scale * picture.size.width() / 2
        top = area.center().y() - self.scale * picture.size.height() / 2
        self.to_slide = QTransform.fromTranslate(left, top).scale(self.scale, self.scale)

    def add(self) -> None:
        """Connectors come first, so that they lie under the cards."""
        nodes, nowhere = self.picture.nodes.tolist(), length(0)
        connectors = {
            node: self.slide.shapes.add_connector(MSO_CONNECTOR.ELBOW, nowhere, nowhere, nowhere, nowhere)
            for node in nodes
            if self.picture.has_branch[node]
        }
        cards = {node: self._add_card(node) for node in nodes}
        for node, connector in connectors.items():
            self._glue(connector, node, parent=cards[int(self.picture.tree.parent[node])], child=cards[node])

    def _add_box(self, shapes: SlideShapes | GroupShapes, box: QRectF, fill: QColor, radius: float) -> Shape:
        shape = shapes.add_shape(MSO_SHAPE.ROUNDED_RECTANGLE, *placement(self.to_slide.mapRect(box)))
        shape.adjustments[0] = radius / min(box.width(), box.height())
        _drop_style(shape)
        shape.fill.solid()
        shape.fill.fore_color.rgb = rgb(fill)
        return shape

    def _add_card(self, node: int) -> Shape:
        """A leaf is a group: its card, its bar and its number."""
        picture = self.picture
        shapes: SlideShapes | GroupShapes = self.slide.shapes
        is_leaf = bool(picture.tree.is_leaf[node])
        if is_leaf:
            group = shapes.add_group_shape()
            group.name, shapes = f"Leaf {picture.tree.leaf_number[node]}", group.shapes
        card = self._add_box(shapes, picture.box(node), picture.fill(node, LIGHT), CORNER_RADIUS)
        card.name = one_line(picture.cards.words(node).condition)
        card.line.color.rgb, card.line.width = rgb(picture.outline(node, LIGHT)), length(self.scale)
        if picture.cards.has_few_rows(node):
            card.line.dash_style = MSO_LINE.DASH
        self._write_lines(card, picture.card(node).lines)
        if is_leaf:
            self._add_box(shapes, picture.bar(node), picture.bar_colour(node, LIGHT), radius=0).name = "Rows"
            self._add_number(shapes, node)
        return card

    def _write_lines(self, card: Shape, lines: tuple[Line, ...]) -> None:
        frame = card.text_frame
        plain(frame)
        # A rounded rectangle already keeps its text this far from its edges.
        inset = CORNER_RADIUS * (1 - 0.5**0.5)
        frame.margin_left = length(self.scale * (PADDING_ACROSS - inset))
        # Another typeface may run a little wider. It should use the padding rather than wrap out of the card.
        frame.margin_right = length(-self.scale * _SLACK)
        frame.margin_top = length(self.scale * (PADDING_DOWN - inset) / 2)
        for place, line in enumerate(lines):
            paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
            paragraph.alignment, paragraph.line_spacing = PP_ALIGN.LEFT, length(self.scale * line.height)
            phrases = line.phrases
            if phrases[0].pill:  # It is a shape of its own, for which the line is indented.
                phrases = phrases[1:]
                paragraph._pPr.set("marL", str(length(self.scale * line.starts[1])))
            write_phrases(paragraph, phrases, self._points)

    @property
    def _points(self) -> float:
        return round(self.scale * TEXT_PIXELS, 1)

    def _add_number(self, shapes: SlideShapes | GroupShapes, leaf: int) -> None:
        lines, box = self.picture.card(leaf).lines, self.picture.box(leaf)
        for place, line in enumerate(lines):
            number = line.phrases[0]
            if number.pill:
                top = box.top() + PADDING_DOWN + height_of(lines[:place]) + (line.height - PILL_HEIGHT) / 2
                outline = QRectF(box.left() + PADDING_ACROSS, top, number.width, PILL_HEIGHT)
                pill = self._add_box(shapes, outline, QColor(number.pill), PILL_HEIGHT / 2)
                pill.name = "Number"
                paragraph = plain(pill.text_frame)
                pill.text_frame.word_wrap, pill.text_frame.vertical_anchor = False, MSO_ANCHOR.MIDDLE
                paragraph.alignment = PP_ALIGN.CENTER
                write(paragraph, number.text, self._points, ink_on(number.pill), bold=True)

    def _glue(self, connector: Connector, node: int, *, parent: Shape, child: Shape) -> None:
        sideways = self.picture.sideways
        connector.begin_connect(parent, _RIGHT if sideways else _BOTTOM)
        connector.end_connect(child, _LEFT if sideways else _TOP)
        if not sideways:
            _turn_downward(connector)
        run = connector.width  # From the parent to the child, now that it has been turned.
        _set_crossing(connector, 1 - length(self.scale * self.picture.level_gap / 2) / run)
        _drop_style(connector)
        connector.line.color.rgb = rgb(LIGHT.line)
        connector.line.width = length(self.scale * self.picture.branch_width(node))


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

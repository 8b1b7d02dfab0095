"""Putting text and shapes on a slide. Lengths are in points."""

from collections.abc import Sequence
from typing import Any

import regex
from pptx.dml.color import RGBColor
from pptx.dml.fill import FillFormat
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.shapes.base import BaseShape
from pptx.slide import Slide
from pptx.table import Table, _Cell
from pptx.text.text import TextFrame, _Paragraph
from pptx.util import Length, Pt
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QColor, QTransform

from treegui.base.words import one_line
from treegui.output.pictures.text import TEXT_PIXELS, UNSPACED, Line, Phrase
from treegui.output.pictures.theme import LIGHT

# Office programs may add their own space between Japanese and Latin text, and a card has no room for both.
_BETWEEN_SCRIPTS = regex.compile(rf"(?<=[{UNSPACED}ー）]) (?=[^ {UNSPACED}])|(?<=[^ {UNSPACED}]) (?=[{UNSPACED}])")
_NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # PowerPoint's "No Style, No Grid".
_DECORATIVE = (
    '<a:extLst><a:ext uri="{C183D7F6-B498-43B3-948B-1728B52AA6E4}">'
    '<d:decorative xmlns:d="http://schemas.microsoft.com/office/drawing/2017/decorative" val="1"/></a:ext></a:extLst>'
)


def placement(box: QRectF) -> tuple[Length, Length, Length, Length]:
    return Pt(box.left()), Pt(box.top()), Pt(box.width()), Pt(box.height())


def rgb(colour: str | QColor) -> RGBColor:
    return RGBColor.from_string(QColor(colour).name().removeprefix("#"))


def fill_with(fill: FillFormat, colour: str | QColor) -> None:
    fill.solid()
    fill.fore_color.rgb = rgb(colour)


def element(xml: str) -> Any:
    """For what python-pptx has no call for. It must hold none of the user's text."""
    return parse_xml(f"<root {nsdecls('a', 'c')}>{xml}</root>")[0]


def describe(shape: BaseShape, text: str) -> None:
    """Give it the alternative text that a screen reader says."""
    shape.element.xpath(".//p:cNvPr")[0].set("descr", one_line(text))


def mark_as_decoration(shape: BaseShape) -> None:
    """A screen reader then passes over it."""
    shape.element.xpath(".//p:cNvPr")[0].append(element(_DECORATIVE))


def drop_style(shape: BaseShape) -> None:
    """The template's style would add a shadow and an outline."""
    for style in shape.element.xpath("p:style"):
        shape.element.remove(style)


def add_table(slide: Slide, box: QRectF, widths: Sequence[float], heights: Sequence[float], description: str) -> Table:
    """With no style of its own."""
    shape = slide.shapes.add_table(len(heights), len(widths), *placement(box))
    describe(shape, description)
    shape.element.xpath(".//a:tableStyleId")[0].text, shape.table.horz_banding = _NO_STYLE, False
    for place, width in enumerate(widths):
        shape.table.columns[place].width = Pt(width)
    for place, height in enumerate(heights):
        shape.table.rows[place].height = Pt(height)
    return shape.table


def style_cell(cell: _Cell, rule: tuple[str, float] | None, ground: str | QColor | None) -> None:
    """`rule` is the colour and the thickness of a line under it. PowerPoint needs that to come before the fill."""
    if rule:
        line = f'<a:lnB w="{Pt(rule[1])}"><a:solidFill><a:srgbClr val="{rgb(rule[0])}"/></a:solidFill></a:lnB>'
        cell._tc.get_or_add_tcPr().append(element(line))
    if ground:
        fill_with(cell.fill, ground)


def add_text_box(slide: Slide, box: QRectF) -> TextFrame:
    return plain(slide.shapes.add_textbox(*placement(box)).text_frame)


def plain(frame: TextFrame) -> TextFrame:
    """The same frame, with its text at its top left and no margins."""
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = Pt(0)
    frame.word_wrap, frame.auto_size, frame.vertical_anchor = True, MSO_AUTO_SIZE.NONE, MSO_ANCHOR.TOP
    frame.paragraphs[0].alignment = PP_ALIGN.LEFT
    return frame


def paragraph_in(frame: TextFrame, place: int, is_to_the_right: bool) -> _Paragraph:
    """A frame comes with its first paragraph. Any later one is added."""
    paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
    paragraph.alignment = PP_ALIGN.RIGHT if is_to_the_right else PP_ALIGN.LEFT
    return paragraph


def write(
    paragraph: _Paragraph, text: str, points: float, colour: str | QColor = LIGHT.ink, *, bold: bool = False
) -> None:
    run = paragraph.add_run()
    run.text = one_line(text)
    run.font.size, run.font.bold = Pt(points), bold
    run.font.color.rgb = rgb(colour)


def write_phrases(paragraph: _Paragraph, phrases: Sequence[Phrase], points: float) -> None:
    for place, phrase in enumerate(phrases):
        space = " " * phrase.spaces if place else ""
        if phrase.swatch:
            write(paragraph, space + ("■" if phrase.swatch.strength else "□"), points, _key_colour(phrase))
            space = " "
        before = paragraph.text[-1:]
        text = _BETWEEN_SCRIPTS.sub("", before + space + phrase.text).removeprefix(before)
        size = round(points * phrase.pixels / TEXT_PIXELS, 1)
        write(paragraph, text, size, LIGHT.muted if phrase.muted else LIGHT.ink, bold=phrase.bold)


def _key_colour(phrase: Phrase) -> QColor:
    """A white key is drawn as an outline."""
    return phrase.swatch.on(LIGHT) if phrase.swatch and phrase.swatch.strength else QColor(LIGHT.muted)


class PictureOnSlide:
    """A picture that was laid out in pixels, to be made again of PowerPoint's shapes, in a box on a slide."""

    def __init__(self, slide: Slide, size: QSizeF, box: QRectF) -> None:
        self.slide, self.scale = slide, box.width() / size.width()
        self.to_slide = QTransform.fromTranslate(box.left(), box.top()).scale(self.scale, self.scale)

    def write_lines(self, frame: TextFrame, lines: Sequence[Line], is_to_the_right: bool = False) -> None:
        for place, line in enumerate(lines):
            paragraph = paragraph_in(frame, place, is_to_the_right)
            paragraph.line_spacing = Pt(self.scale * line.height)
            write_phrases(paragraph, line.phrases, round(self.scale * TEXT_PIXELS, 1))

"""A wide, plain slide, and the text that goes on it. Lengths are in points."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pptx
import regex
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.presentation import Presentation
from pptx.slide import Slide
from pptx.text.text import TextFrame, _Paragraph
from pptx.util import Length, Pt
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from treegui.base.words import one_line, shortened
from treegui.output.pictures.text import TEXT_PIXELS, UNSPACED, Phrase, wrapped
from treegui.output.pictures.theme import LIGHT
from treegui.present.blocks import Role

WIDTH, HEIGHT = 960, 540
_SIDE = 22
_TITLE = QRectF(_SIDE, 14, WIDTH - 2 * _SIDE, 34)
_BELOW_HEADING, _BOTTOM = 12, 508
FOOT = QRectF(_SIDE, 514, WIDTH - 2 * _SIDE, 16)

# Every PowerPoint has it, and it is a little narrower than the typeface in which cards are measured.
_TYPEFACE = "Arial"
_TITLE_POINTS, _SMALLEST_TITLE, _CAPTION_POINTS = 24, 12, 11
_LONGEST_TITLE, _LONGEST_CAPTION = 200, 600
_LINE_SPACING = 1.2
_INKS = {Role.ASIDE: LIGHT.muted, Role.CAUTION: LIGHT.caution}
# Office programs may add their own space between Japanese and Latin text, and a card has no room for both.
_BETWEEN_SCRIPTS = regex.compile(rf"(?<=[{UNSPACED}ー）]) (?=[^ {UNSPACED}])|(?<=[^ {UNSPACED}]) (?=[{UNSPACED}])")
_TITLE_ONLY = 5  # That layout's place in python-pptx's template.


def length(points: float) -> Length:
    return Pt(points)


def placement(box: QRectF) -> tuple[Length, Length, Length, Length]:
    return length(box.left()), length(box.top()), length(box.width()), length(box.height())


def rgb(colour: str | QColor) -> RGBColor:
    return RGBColor.from_string(QColor(colour).name().removeprefix("#"))


def new_deck(title: str) -> Presentation:
    """The template is 4:3, so its layouts are stretched too, for the slides that the user will add."""
    deck = pptx.Presentation()
    stretch = length(WIDTH) / (deck.slide_width or 1)
    deck.slide_width, deck.slide_height = length(WIDTH), length(HEIGHT)
    for offset in (
        part for page in (deck.slide_master, *deck.slide_layouts) for part in page.element.xpath("//a:xfrm")
    ):
        offset.x, offset.cx = round(offset.x * stretch), round(offset.cx * stretch)
    about = deck.core_properties
    about.title, about.author, about.last_modified_by, about.comments = shortened(title, _LONGEST_TITLE), "", "", ""
    return deck


@dataclass(frozen=True)
class Paragraph:
    text: str
    points: int
    role: Role = Role.BODY
    bold: bool = False

    @property
    def space_above(self) -> float:
        """An aside and a caution keep close to what they are about."""
        return self.points * (0.2 if self.role in (Role.ASIDE, Role.CAUTION) else 0.7)


def text_height(text: str, points: int, width: float, bold: bool = False) -> float:
    return max(len(wrapped([Phrase(text, bold=bold, pixels=points)], width)), 1) * points * _LINE_SPACING


def _height(paragraphs: Sequence[Paragraph], width: float) -> float:
    return sum(part.space_above + text_height(part.text, part.points, width, part.bold) for part in paragraphs)


def paged(passages: Sequence[list[Paragraph]], area: QRectF) -> list[list[Paragraph]]:
    """What goes on each slide. A passage is parted only if it is too long for a slide of its own."""
    pages: list[list[Paragraph]] = []
    for passage in passages:
        for piece in [passage] if _height(passage, area.width()) <= area.height() else [[part] for part in passage]:
            if not pages or _height(pages[-1] + piece, area.width()) > area.height():
                pages.append([])
            pages[-1] += piece
    return pages


def add_paragraphs(slide: Slide, paragraphs: Sequence[Paragraph], area: QRectF) -> None:
    frame = slide.shapes.add_textbox(*placement(area)).text_frame
    for place, part in enumerate(paragraphs):
        paragraph = frame.add_paragraph() if place else plain(frame)
        paragraph.space_before = length(part.space_above if place else 0)
        write(paragraph, part.text, part.points, _INKS.get(part.role, LIGHT.ink), bold=part.bold)


@dataclass(frozen=True)
class Heading:
    """The top of a slide. It is as tall as its caption and cautions need, so that no caution is cut."""

    title: str
    caption: str
    cautions: tuple[str, ...]

    @property
    def _notes(self) -> list[Paragraph]:
        caption = Paragraph(shortened(self.caption.strip(), _LONGEST_CAPTION), _CAPTION_POINTS, Role.ASIDE)
        cautions = [Paragraph(text, _CAPTION_POINTS, Role.CAUTION) for text in self.cautions]
        return [note for note in (caption, *cautions) if note.text]

    @cached_property
    def body(self) -> QRectF:
        """The room that is left."""
        top = min(_TITLE.bottom() + _height(self._notes, _TITLE.width()) + _BELOW_HEADING, HEIGHT / 2)
        return QRectF(_SIDE, top, _TITLE.width(), _BOTTOM - top)

    def add_to(self, deck: Presentation) -> Slide:
        slide = deck.slides.add_slide(deck.slide_layouts[_TITLE_ONLY])
        shape, title = slide.shapes.title, shortened(self.title, _LONGEST_TITLE)
        shape.left, shape.top, shape.width, shape.height = placement(_TITLE)
        full_width = Phrase(title, bold=True, pixels=_TITLE_POINTS).width or 1
        points = max(min(_TITLE_POINTS, _TITLE_POINTS * _TITLE.width() // full_width), _SMALLEST_TITLE)
        write(plain(shape.text_frame), title, points, bold=True)
        shape.text_frame.vertical_anchor = MSO_ANCHOR.BOTTOM
        if self._notes:
            add_paragraphs(slide, self._notes, QRectF(_TITLE.bottomLeft() + QPointF(0, 2), self.body.topRight()))
        return slide


def add_text_box(slide: Slide, box: QRectF) -> _Paragraph:
    return plain(slide.shapes.add_textbox(*placement(box)).text_frame)


def plain(frame: TextFrame) -> _Paragraph:
    """Sets a frame's text at its top left, with no margins. Gives its first paragraph."""
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = length(0)
    frame.word_wrap, frame.auto_size, frame.vertical_anchor = True, MSO_AUTO_SIZE.NONE, MSO_ANCHOR.TOP
    frame.paragraphs[0].alignment = PP_ALIGN.LEFT
    return frame.paragraphs[0]


def write(
    paragraph: _Paragraph, text: str, points: float, colour: str | QColor = LIGHT.ink, *, bold: bool = False
) -> None:
    run = paragraph.add_run()
    run.text = one_line(text)
    run.font.name, run.font.size, run.font.bold = _TYPEFACE, length(points), bold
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

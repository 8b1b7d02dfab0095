"""An empty deck whose theme has treegui's typefaces and colours, so that what the user adds matches the rest."""

from datetime import UTC, datetime
from typing import Any

import pptx
import regex
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.opc.oxml import serialize_part_xml
from pptx.oxml import parse_xml
from pptx.oxml.ns import namespaces
from pptx.presentation import Presentation
from pptx.slide import Slide
from pptx.util import Pt
from PySide6.QtCore import QRectF, QSizeF

from treegui.base.words import shortened
from treegui.output.pages.frames import MARGIN
from treegui.output.pages.items import WASH
from treegui.output.pictures.theme import LIGHT
from treegui.output.slides.shapes import element, placement, plain, rgb
from treegui.present.blocks import ABOVE, BELOW

# Every PowerPoint has it, and it is a little narrower than the typeface in which text is measured.
_TYPEFACE = "Arial"
_LANGUAGE = "en-GB"
# By the first of these scripts that a deck holds: its language, and the typeface that Office has for that.
_EAST_ASIAN = (
    (regex.compile(r"[\p{Hiragana}\p{Katakana}]"), "ja-JP", "Yu Gothic"),
    (regex.compile(r"\p{Hangul}"), "ko-KR", "Malgun Gothic"),
    (regex.compile(r"\p{Han}"), "zh-CN", "Microsoft YaHei"),
)
_ANY_EAST_ASIAN = regex.compile("|".join(script.pattern for script, _, _ in _EAST_ASIAN))
_COLOURS = {"dk1": LIGHT.ink, "dk2": LIGHT.muted, "lt2": WASH, "accent1": BELOW, "accent2": ABOVE}
_TITLE_ONLY = 5  # That layout's place in python-pptx's template.
_LONGEST_TITLE = 200  # Characters. A file's properties hold at most 255.


def new_deck(title: str, size: QSizeF) -> Presentation:
    """The template is 4:3, so its layouts are stretched too, for the slides that the user will add."""
    deck = pptx.Presentation()
    stretch = Pt(size.width()) / (deck.slide_width or 1)
    deck.slide_width, deck.slide_height = Pt(size.width()), Pt(size.height())
    deck.element.xpath("p:sldSz")[0].attrib.pop("type", None)
    for page in (deck.slide_master, *deck.slide_layouts):
        for offset in page.element.xpath("//a:xfrm"):
            offset.x, offset.cx = round(offset.x * stretch), round(offset.cx * stretch)
    heading: Any = deck.slide_master.placeholders[0]
    box = QRectF(MARGIN, MARGIN, size.width() - 2 * MARGIN, 1.5 * MARGIN)
    heading.left, heading.top, heading.width, heading.height = placement(box)
    plain(heading.text_frame)
    (style,) = deck.slide_master.element.xpath("//p:titleStyle/a:lvl1pPr")
    style.set("algn", "l")
    style.find("a:defRPr", namespaces("a")).attrib.update({"sz": "2400", "b": "1"})
    about = deck.core_properties
    about.title, about.author, about.last_modified_by, about.comments = shortened(title, _LONGEST_TITLE), "", "", ""
    about.language, about.created, about.modified = _LANGUAGE, datetime.now(UTC), datetime.now(UTC)
    return deck


def add_slide(deck: Presentation) -> Slide:
    return deck.slides.add_slide(deck.slide_layouts[_TITLE_ONLY])


def set_languages(deck: Presentation) -> None:
    """Once all the text is there. Without a language, Office may draw Japanese in Chinese forms."""
    charts = [shape.chart for slide in deck.slides for shape in slide.shapes if shape.has_chart]
    parts: list[Any] = [
        part.element if isinstance(part, Slide) else part._chartSpace for part in (*deck.slides, *charts)
    ]
    text = "".join(text for part in parts for text in part.xpath(".//a:t/text() | .//c:v/text()"))
    _, language, typeface = next((entry for entry in _EAST_ASIAN if entry[0].search(text)), _EAST_ASIAN[0])
    for part in parts:
        for look in part.xpath(".//a:rPr"):
            is_east_asian = _ANY_EAST_ASIAN.search("".join(look.getparent().itertext()))
            look.set("lang", language if is_east_asian else _LANGUAGE)
    _set_theme(deck, typeface)


def _set_theme(deck: Presentation, east_asian_typeface: str) -> None:
    part, names = deck.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME), namespaces("a")
    theme: Any = parse_xml(part.blob)
    for script, typeface in (("latin", _TYPEFACE), ("ea", east_asian_typeface)):
        for font in theme.findall(f".//a:fontScheme/*/a:{script}", names):
            font.set("typeface", typeface)
    for name, colour in _COLOURS.items():
        theme.find(f".//a:clrScheme/a:{name}", names)[:] = [element(f'<a:srgbClr val="{rgb(colour)}"/>')]
    part.blob = serialize_part_xml(theme)

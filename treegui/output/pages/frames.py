"""What surrounds a section's charts and tables: its title, its sentences, its key figures, its notes and cautions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import regex
from PySide6.QtCore import QRectF, QSizeF

from treegui.base.words import shortened
from treegui.output.pages.items import WASH, Anchor, Fill, Page, PageNumber, Paragraph, Title, Words, text_height
from treegui.output.pictures.text import UNSPACED
from treegui.output.pictures.theme import LIGHT
from treegui.present.blocks import ABOVE, Document, KeyFigure, KeyFigures, Role, Section, Text

# Lengths are in points. Where there are several sizes of text, the largest that fits is used.
MARGIN, _GAP, _TOP, _FOOT = 40, 14, 22, 31
_TITLE_POINTS, _COVER_TITLE_POINTS = (24, 22, 20, 18, 16, 14), (32, 30, 28, 26, 24, 22, 20, 18, 16)
_FIGURE_POINTS = (32, 28, 24, 20, 16, 12)
_TOPIC_POINTS, _MEANING_POINTS, _CAUTION_POINTS, _NOTE_POINTS, _FOOT_POINTS = 11, 12, 11, 10, 9
_SENTENCE_POINTS = {Role.LEAD: 15, Role.BODY: 13}
_LOWEST_BODY = 150  # A chart or a table keeps this height, however long the sentences and cautions are.
_LONGEST_TITLE, _LONGEST_TEXT = 200, 1200  # Characters. More would push the charts and tables off the page.
_MOST_LINES_OF_A_NAME = 2  # On the cover. A longer name of the document would compete with the title there.
_TALLEST_COVER_TITLE = 210  # A long title is set smaller, so that it does not fill the cover.
_COVER_SHARE = 0.41  # Of the page's width.
_NAVY, _ON_NAVY, _MUTED_ON_NAVY, _TOPIC_ON_NAVY, _CAUTION_GROUND = "#14263F", "#FFFFFF", "#C4D0E0", "#FFB454", "#FDF3E3"


@dataclass(frozen=True)
class Frame:
    items: Page
    body: QRectF  # The room that is left.


def foot(paper: QSizeF) -> QRectF:
    return QRectF(MARGIN, paper.height() - _FOOT + 7, paper.width() - 3 * MARGIN, _FOOT - 16)


def running_title(document: Document, paper: QSizeF) -> Words:
    title = Paragraph(shortened(document.title, _LONGEST_TITLE), _FOOT_POINTS, LIGHT.muted)
    (line,) = title.first_lines(foot(paper).width() - _FOOT_POINTS, most=1)
    return Words(foot(paper), [replace(title, text=line)])


def page_number(number: int, paper: QSizeF) -> PageNumber:
    box = QRectF(foot(paper).topRight(), QSizeF(MARGIN, foot(paper).height()))
    return PageNumber(box, [Paragraph(str(number), _FOOT_POINTS, LIGHT.muted)], is_to_the_right=True)


def frame(section: Section, paper: QSizeF, is_first: bool = True) -> Frame:
    """Every page of a section bears its cautions. Only the first has its sentences, key figures and notes."""
    room = QRectF(MARGIN, _TOP, paper.width() - 2 * MARGIN, paper.height() - _TOP - _FOOT)
    topic = section.topic if is_first else f"{section.topic}, continued"
    sizes = [Paragraph(shortened(section.title, _LONGEST_TITLE), points, bold=True) for points in _TITLE_POINTS]
    on_one_line = [size for size in sizes[:3] if size.width <= room.width()]
    on_two_lines = [size for size in sizes[1:] if len(size.lines(room.width())) <= 2]
    title = [*on_one_line, *on_two_lines, sizes[-1]][0]
    items: Page = [Words(*_from_top(room, [Paragraph(topic, _TOPIC_POINTS, LIGHT.accent, True)], 3))]
    items.append(Title(*_from_top(room, [title], 6)))
    if sentences := _sentences(section, LIGHT.ink, LIGHT.muted) if is_first else []:
        items.append(Words(*_from_top(room, sentences, 0)))
    room.setTop(room.top() + (_GAP if sentences else 0.8 * _GAP))
    return _around_body(section, items, room, is_first)


def cover(section: Section, document: Document, paper: QSizeF) -> Frame:
    """The recommendation on a dark ground, with its figures beside it."""
    ground = QRectF(0, 0, round(_COVER_SHARE * paper.width()), paper.height())
    side = ground.adjusted(MARGIN, 1.4 * MARGIN, -0.8 * MARGIN, -0.8 * MARGIN)
    items: Page = [Fill(ground, _NAVY), Fill(QRectF(side.left(), side.top() - _GAP, MARGIN, 3), ABOVE)]
    items.append(Words(*_from_top(side, [Paragraph(section.topic, 14, _TOPIC_ON_NAVY, True)], _GAP)))
    name = Paragraph(shortened(document.title, _LONGEST_TITLE), 12, _ON_NAVY, True)
    about = [Paragraph(document.source, 11, _MUTED_ON_NAVY, space_above=3)]
    if document.title != section.title and len(name.lines(side.width())) <= _MOST_LINES_OF_A_NAME:
        about.insert(0, name)
    items.append(Words(*_from_bottom(side, about, _GAP), Anchor.BOTTOM))
    sentences = _sentences(section, _ON_NAVY, _MUTED_ON_NAVY)
    spare = min(side.height() - text_height(sentences, side.width()) - 1.5 * _GAP, _TALLEST_COVER_TITLE)
    sizes = [Paragraph(shortened(section.title, _LONGEST_TITLE), size, _ON_NAVY, True) for size in _COVER_TITLE_POINTS]
    sizes = [size for size in sizes if _has_whole_words(size, side.width())] or sizes[-1:]
    title = next((size for size in sizes if text_height([size], side.width()) <= spare), sizes[-1])
    items.append(Title(*_from_top(side, [title], 1.5 * _GAP)))
    if sentences:
        items.append(Words(*_from_top(side, sentences, 0)))
    room = QRectF(ground.topRight(), QSizeF(paper.width() - ground.width(), paper.height()))
    return _around_body(section, items, room.adjusted(0.8 * MARGIN, MARGIN, -MARGIN, -_FOOT), is_first=True)


def _has_whole_words(text: Paragraph, width: float) -> bool:
    """Whether no line need end within a word. Scripts without spaces may end one anywhere."""
    return all(replace(text, text=word).width <= width for word in regex.split(rf"[ {UNSPACED}]", text.shown))


def _from_top(room: QRectF, paragraphs: list[Paragraph], gap: float) -> tuple[QRectF, list[Paragraph]]:
    """Takes their place from the room."""
    box = QRectF(room.topLeft(), QSizeF(room.width(), text_height(paragraphs, room.width())))
    room.setTop(box.bottom() + gap)
    return box, paragraphs


def _from_bottom(room: QRectF, paragraphs: list[Paragraph], gap: float) -> tuple[QRectF, list[Paragraph]]:
    height = text_height(paragraphs, room.width())
    box = QRectF(room.left(), room.bottom() - height, room.width(), height)
    room.setBottom(box.top() - gap)
    return box, paragraphs


def _texts(section: Section, role: Role) -> list[str]:
    return [shortened(text.text, _LONGEST_TEXT) for text in section.blocks_of(Text) if text.role is role]


def _sentences(section: Section, ink: str, muted: str) -> list[Paragraph]:
    return [
        Paragraph(text, points, ink if role is Role.LEAD else muted, space_above=0.5 * points)
        for role, points in _SENTENCE_POINTS.items()
        for text in _texts(section, role)
    ]


def _around_body(section: Section, items: Page, room: QRectF, is_first: bool) -> Frame:
    if is_first and (notes := " ".join(_texts(section, Role.ASIDE)).strip()):
        items.append(Words(*_from_bottom(room, [Paragraph(notes, _NOTE_POINTS, LIGHT.muted)], _GAP / 2), Anchor.BOTTOM))
    if texts := _texts(section, Role.CAUTION):
        inner = room.adjusted(10, 0, -10, -6)
        words = Words(*_from_bottom(inner, [Paragraph(text, _CAUTION_POINTS, LIGHT.caution) for text in texts], 12))
        items += [Fill(words.box.adjusted(-10, -6, 10, 6), _CAUTION_GROUND), words]
        room.setBottom(inner.bottom())
    for block in section.blocks_of(KeyFigures) if is_first else ():
        items += _tiles(block.figures, room)
    room.setHeight(max(room.height() - _GAP / 3, _LOWEST_BODY))
    return Frame(items, room)


def _tiles(figures: Sequence[KeyFigure], room: QRectF) -> Page:
    """In a row, which takes its place from the room."""
    width, padding = (room.width() + _GAP) / len(figures) - _GAP, 12
    inner = width - 2 * padding
    fitting = (size for size in _FIGURE_POINTS if all(_large(key, size).width <= inner for key in figures))
    points = next(fitting, _FIGURE_POINTS[-1])
    texts = [[_large(key, points), Paragraph(key.meaning, _MEANING_POINTS, LIGHT.muted, False, 2)] for key in figures]
    height = max(text_height(paragraphs, inner) for paragraphs in texts) + 2 * padding
    items: Page = []
    for place, paragraphs in enumerate(texts):
        box = QRectF(room.left() + place * (width + _GAP), room.top(), width, height)
        items += [Fill(box, WASH), Words(box.adjusted(padding, padding, -padding, -padding), paragraphs)]
    room.setTop(room.top() + height + 1.6 * _GAP)
    return items


def _large(key: KeyFigure, points: int) -> Paragraph:
    return Paragraph(key.text, points, bold=True)

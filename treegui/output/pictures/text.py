"""Text as plain data: phrases are wrapped into lines on any thread, and then painted or put on a slide."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import regex
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QPainter

from treegui.base.words import one_line
from treegui.output.pictures.shading import Shade
from treegui.output.pictures.theme import Theme, font, text_width

TEXT_PIXELS = 12
LINE_HEIGHT = 15.0
_SPACE = 3.4  # The width of one at `TEXT_PIXELS`.
_SWATCH_WIDTH, _SWATCH_HEIGHT = 18.0, 11.0
_WIDEST_PHRASE = 76.0  # A phrase as short as this, such as a figure with its noun, is never broken.
BASELINE = 0.79  # As a share of a line's height.
# A word that is too wide for its line may stick out. One that is wider than the first of these breaks between its
# parts, as Total_Bsmt_SF can. A part that is wider than the second breaks anywhere.
_WIDEST_NAME, _WIDEST_WORD = 84.0, 190.0
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"  # The scripts that have no spaces between words.
_WORDS = regex.compile(r"\S+|\s+")
# A character of a script that has no spaces, with any sign that cannot begin a line; or one part of a name.
_LETTER = rf"[^_./{UNSPACED}-]"
_WORD_PARTS = regex.compile(rf"[{UNSPACED}][ー、。）」,]*|{_LETTER}*?\p{{Ll}}(?=\p{{Lu}})|{_LETTER}*[_./-]+|{_LETTER}+")
_CHARACTERS = regex.compile(r"\X")


@dataclass(frozen=True)
class Phrase:
    """Words in one style, which stay on one line if they can."""

    text: str
    bold: bool = False
    muted: bool = False
    pixels: int = TEXT_PIXELS
    gap: float = _SPACE  # Before it, unless it begins a line.
    stays_with_previous: bool = False  # No line breaks between it and the phrase before it.
    is_caution: bool = False
    swatch: Shade | None = None  # A legend's key, before the text.

    def __post_init__(self) -> None:
        if not self.text.isprintable():  # A control character would be drawn as a box.
            object.__setattr__(self, "text", one_line(self.text))

    @property
    def spaces(self) -> int:
        """Its gap as a number of spaces, for slides and the web page."""
        return round(self.gap / _SPACE)

    @property
    def width(self) -> float:
        width = text_width(self.text, self.pixels, self.bold)
        return width + _SWATCH_WIDTH + _SPACE if self.swatch else width


@dataclass(frozen=True)
class Line:
    phrases: tuple[Phrase, ...]
    starts: tuple[float, ...]
    width: float

    @classmethod
    def of(cls, phrases: Sequence[Phrase]) -> "Line":
        phrases = [phrase for phrase in phrases if phrase.text]
        starts, end = [], -phrases[0].gap if phrases else 0.0
        for phrase in phrases:
            starts.append(end + phrase.gap)
            end = starts[-1] + phrase.width
        return cls(tuple(phrases), tuple(starts), end)

    @property
    def height(self) -> float:
        return max((phrase.pixels for phrase in self.phrases), default=TEXT_PIXELS) + LINE_HEIGHT - TEXT_PIXELS

    @property
    def text(self) -> str:
        return "".join(f" {phrase.text}" if phrase.gap else phrase.text for phrase in self.phrases).strip()


def wrapped(phrases: Sequence[Phrase], room: float) -> list[Line]:
    """Nothing is left out. A line is wider than `room` only where one word is."""
    lines: list[list[Phrase]] = []
    end = 0.0
    for phrase in phrases:
        for piece in _pieces(phrase, room):
            if lines and (piece.stays_with_previous or end + piece.gap + piece.width <= room):
                end += piece.gap + piece.width
                _append(lines[-1], piece)
            else:
                end = piece.width
                lines.append([piece])
    return [Line.of(line) for line in lines]


def _append(line: list[Phrase], piece: Phrase) -> None:
    """Words in one style are joined, so that they are one piece of text in a file."""
    last = line[-1]
    is_plain = not piece.swatch and piece.gap <= _SPACE
    if is_plain and (last.bold, last.muted, last.pixels) == (piece.bold, piece.muted, piece.pixels):
        line[-1] = replace(last, text=f"{last.text} {piece.text}" if piece.gap else last.text + piece.text)
    else:
        line.append(piece)


def _pieces(phrase: Phrase, room: float) -> Iterator[Phrase]:
    if not phrase.text:
        return
    if phrase.width <= max(room, _WIDEST_PHRASE) or phrase.swatch:
        yield phrase
        return
    gap, stays_with_previous = phrase.gap, phrase.stays_with_previous
    for word in _WORDS.findall(phrase.text):
        if word.isspace():
            gap = _SPACE
            continue
        for part in _parts(replace(phrase, text=word), room):
            yield replace(phrase, text=part, gap=gap, stays_with_previous=stays_with_previous)
            gap, stays_with_previous = 0.0, False


def _parts(word: Phrase, room: float) -> Iterator[str]:
    """A name such as Total_Bsmt_SF or TotalWorkingYears may break between its parts, but a number never does."""
    is_long_name = any(map(str.isalpha, word.text)) and word.width > max(room, _WIDEST_NAME)
    for part in _WORD_PARTS.findall(word.text) if is_long_name else [word.text]:
        if replace(word, text=part).width <= max(room, _WIDEST_WORD):
            yield part
        else:
            yield from _CHARACTERS.findall(part)


def height_of(lines: Sequence[Line]) -> float:
    return sum(line.height for line in lines)


class TextPainter:
    """Keeps its fonts for one painting, as Qt's fonts are not to be shared between threads."""

    def __init__(self, painter: QPainter, theme: Theme) -> None:
        self.painter, self.theme = painter, theme
        self._fonts: dict[tuple[int, bool], QFont] = {}

    def paint(self, lines: Sequence[Line], left: float, top: float) -> None:
        for line in lines:
            height = line.height
            for phrase, start in zip(line.phrases, line.starts, strict=True):
                self._paint_phrase(phrase, left + start, top, height)
            top += height

    def paint_scaled(self, lines: Sequence[Line], left: float, top: float, scale: float) -> None:
        self.painter.save()
        self.painter.translate(left, top)
        self.painter.scale(scale, scale)
        self.paint(lines, 0, 0)
        self.painter.restore()

    def _paint_phrase(self, phrase: Phrase, left: float, top: float, height: float) -> None:
        painter, theme = self.painter, self.theme
        colour = theme.caution if phrase.is_caution else theme.muted if phrase.muted else theme.ink
        if phrase.swatch:
            painter.setPen(QColor(theme.line))
            painter.setBrush(phrase.swatch.on(theme))
            box = QRectF(left, top + BASELINE * height + 1 - _SWATCH_HEIGHT, _SWATCH_WIDTH, _SWATCH_HEIGHT)
            painter.drawRoundedRect(box, 2, 2)
            left += _SWATCH_WIDTH + _SPACE
        style = phrase.pixels, phrase.bold
        if style not in self._fonts:
            self._fonts[style] = font(*style)
        painter.setFont(self._fonts[style])
        painter.setPen(QColor(colour))
        painter.drawText(QPointF(left, top + BASELINE * height), phrase.text)

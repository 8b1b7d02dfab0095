"""The window's look, light or dark, and the size of its text. The style sheet is resources/controls/style.qss."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

from treegui.base.files import resource
from treegui.output.pictures.theme import DARK, LIGHT, Theme, font

LOOKS = ("System", "Light", "Dark")
TEXT_SIZES = (100, 115, 130, 150)  # Per cent.
TITLE, HEADING, BODY, SMALL = 19, 14, 13, 12  # Pixels, at a text size of 100%.
GRID = 8
SIDE_MARGIN = (2 * GRID, 0, 2 * GRID, GRID)  # Around whatever the side panel shows.


@dataclass(frozen=True)
class Surfaces:
    """The colours that the window has beyond those of its pictures."""

    frame: str  # Behind bars and a table's header.
    rule: str  # Hairlines.
    chip: str  # Behind a chip, and under the pointer.
    chosen: str  # Behind what is picked,
    chosen_line: str  # and around it.
    caution: str  # Behind a caution.
    disabled: str


_LIGHT = Surfaces("#F5F7FA", "#E2E6EC", "#EDF0F5", "#E4ECFD", "#B4C8F7", "#FFF5E2", "#8E98A7")
_DARK = Surfaces("#22262D", "#343A45", "#303641", "#2A3A5C", "#46609A", "#3A3020", "#7A8494")


def theme() -> Theme:
    return DARK if QApplication.palette().color(QPalette.ColorRole.Base).lightness() < 128 else LIGHT


def surfaces() -> Surfaces:
    return _DARK if theme() is DARK else _LIGHT


def chosen_look() -> str:
    return str(QSettings().value("look", "System"))


@cache
def text_size() -> int:
    """In per cent. It is read from the settings again by `apply`."""
    stored = str(QSettings().value("text size"))
    return next((size for size in TEXT_SIZES if str(size) == stored), TEXT_SIZES[0])


def px(length: float) -> int:
    """A length that grows with the text."""
    return round(length * text_size() / 100)


def text_font(size: int = BODY, bold: bool = False) -> QFont:
    return font(px(size), bold)


def apply(application: QApplication) -> None:
    text_size.cache_clear()
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    is_dark = chosen_look() == "Dark" or (chosen_look() == "System" and system_is_dark)
    colours, more = (DARK, _DARK) if is_dark else (LIGHT, _LIGHT)
    application.setStyleSheet("")  # Or widgets would keep the colours that the old sheet gave them.
    application.setStyle("Fusion")
    application.setFont(text_font())
    application.setPalette(_palette(colours, more))
    sheet = resource("controls/style.qss").read_text(encoding="utf-8")
    scaled = Template(re.sub(r"(\d+)em", lambda length: f"{px(int(length[1]))}px", sheet))
    names = (
        asdict(more) | asdict(colours) | {"caution_ground": more.caution, "controls": resource("controls").as_posix()}
    )
    application.setStyleSheet(scaled.substitute(names))


@contextmanager
def without_style_sheet() -> Iterator[None]:
    """For building many widgets. Under a style sheet, Qt styles them all again each time that they get a new parent."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    sheet = application.styleSheet()
    application.setStyleSheet("")
    try:
        yield
    finally:
        application.setStyleSheet(sheet)


def _palette(colours: Theme, more: Surfaces) -> QPalette:
    palette, role = QPalette(QColor(colours.card), QColor(colours.ground)), QPalette.ColorRole
    texts = (role.WindowText, role.Text, role.ButtonText)
    for colour, roles in (
        (colours.ink, (*texts, role.HighlightedText, role.ToolTipText)),
        (colours.ground, (role.Base,)),
        (colours.muted, (role.PlaceholderText,)),
        (colours.accent, (role.Link, role.LinkVisited, role.Accent)),
        (more.frame, (role.AlternateBase,)),
        (more.chosen, (role.Highlight,)),
    ):
        for part in roles:
            palette.setColor(part, QColor(colour))
    for part in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor(more.disabled))
    return palette

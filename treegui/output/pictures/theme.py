"""The colours of the light and the dark look, and the bundled typeface."""

import sys
from dataclasses import dataclass
from functools import cache, lru_cache

from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF, QGuiApplication

from treegui.base.files import resource

FAMILY = "Inter"
# Inter has no Japanese or Korean, and on Windows the offscreen platform finds none of the system's fonts.
_PLATFORM = "windows" if sys.platform == "win32" else "offscreen"


@dataclass(frozen=True)
class Theme:
    ground: str
    card: str
    ink: str
    muted: str
    line: str
    accent: str
    caution: str
    tint: float = 1.0  # How strongly cards are shaded. Light ink needs a darker card than dark ink does.


LIGHT = Theme(
    ground="#FFFFFF",
    card="#FFFFFF",
    ink="#1B2430",
    muted="#566273",
    line="#C5CDD8",
    accent="#2456D6",
    caution="#8A4B00",
)
DARK = Theme(
    ground="#1C1F24",
    card="#262A31",
    ink="#ECEFF4",
    muted="#A9B3C1",
    line="#4A5361",
    accent="#7EA6FF",
    caution="#F2BC6B",
    tint=0.7,
)


@cache
def _load_fonts() -> object:
    """Fonts need an application. One that is made here needs no display, and the cache keeps it alive."""
    application = QGuiApplication.instance()
    if application is None:
        QGuiApplication.setDesktopSettingsAware(False)  # Pictures have their own colours, and there may be no desktop.
        application = QGuiApplication(["treegui", "-platform", _PLATFORM])
    for path in sorted(resource("fonts").glob("*.otf")):
        QFontDatabase.addApplicationFont(str(path))
    return application


def font(pixels: int, bold: bool = False) -> QFont:
    """It is sized in pixels, so that the screen, PNG, SVG and PDF agree."""
    _load_fonts()
    made = QFont(FAMILY)
    made.setPixelSize(pixels)
    made.setBold(bold)
    made.setStyleHint(QFont.StyleHint.SansSerif)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    made.setFeature(QFont.Tag("calt"), 0)  # Or <= and -> would be drawn as other signs.
    return made


@lru_cache(maxsize=32_768)  # A layout tries each text at many widths.
def text_width(text: str, pixels: int, bold: bool = False) -> float:
    return QFontMetricsF(font(pixels, bold)).horizontalAdvance(text)

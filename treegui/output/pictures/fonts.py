"""The bundled typeface, sized in pixels so that the screen, PNG, SVG and PDF agree."""

import sys
from functools import cache

from PySide6.QtGui import QFont, QFontDatabase, QGuiApplication

from treegui.base.files import resource

FAMILY = "Inter"
# Inter has no Japanese or Korean, and on Windows the offscreen platform finds none of the system's fonts.
_PLATFORM = "windows" if sys.platform == "win32" else "offscreen"


@cache
def prepare() -> object:
    """Painting needs an application. One that is made here needs no display, and the cache keeps it alive."""
    application = QGuiApplication.instance() or _painting_application()
    for path in sorted(resource("fonts").glob("*.otf")):
        QFontDatabase.addApplicationFont(str(path))
    return application


def _painting_application() -> QGuiApplication:
    QGuiApplication.setDesktopSettingsAware(False)  # Pictures have their own colours, and there may be no desktop.
    return QGuiApplication(["treegui", "-platform", _PLATFORM])


def font(pixels: int, bold: bool = False) -> QFont:
    prepare()
    made = QFont(FAMILY)
    made.setPixelSize(pixels)
    made.setBold(bold)
    made.setStyleHint(QFont.StyleHint.SansSerif)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    made.setFeature(QFont.Tag("calt"), 0)  # Or <= and -> would be drawn as other signs.
    return made

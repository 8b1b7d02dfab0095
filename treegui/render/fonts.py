"""The bundled typeface, sized in pixels so that the screen, PNG, SVG and PDF agree."""

from functools import cache, lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF, QGuiApplication

from treegui.base.files import resource

FAMILY = "Inter"


@cache
def prepare() -> object:
    """Painting needs an application. One that is made here needs no display, and the cache keeps it alive."""
    application = QGuiApplication.instance() or QGuiApplication(["treegui", "-platform", "offscreen"])
    for path in sorted(resource("fonts").glob("*.otf")):
        QFontDatabase.addApplicationFont(str(path))
    return application


def font(pixels: int, bold: bool = False) -> QFont:
    prepare()
    made = QFont(FAMILY)
    made.setPixelSize(pixels)
    made.setBold(bold)
    made.setStyleHint(QFont.StyleHint.SansSerif)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    made.setFeature(QFont.Tag("calt"), 0)  # Or <= and -> would be drawn as other signs.
    return made


class Type:
    """Fonts with their metrics, and what has been measured. Qt's fonts are not to be shared between threads."""

    def __init__(self) -> None:
        self.of = cache(self._of)
        self.width, self.fitted = lru_cache(4096)(self._width), lru_cache(4096)(self._fitted)

    def _of(self, pixels: int, bold: bool = False) -> tuple[QFont, QFontMetricsF]:
        return (made := font(pixels, bold)), QFontMetricsF(made)

    def _width(self, text: str, pixels: int, bold: bool = False) -> float:
        return self.of(pixels, bold)[1].horizontalAdvance(text)

    def _fitted(self, text: str, room: float, pixels: int, bold: bool) -> tuple[str, QFont, float]:
        """Shrunk to fit, and only then cut short. Also its font and its width."""
        if (width := self.width(text, pixels, bold)) <= room:
            return text, self.of(pixels, bold)[0], width
        made, metrics = self.of(int(max(pixels * room / (width or 1), min(pixels, max(11, 0.8 * pixels)))), bold)
        text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room + 2)
        return text, made, metrics.horizontalAdvance(text)

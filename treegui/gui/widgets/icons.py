"""One set of line icons. Each is a name and a path on a grid of 24, in resources/icons.txt."""

from functools import cache, lru_cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from treegui.base.files import resource
from treegui.gui import style

_SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="{path}" fill="none" stroke="{colour}" '
    'stroke-width="1.9" stroke-linecap="round" stroke-linejoin="round"/></svg>'
)
_GAP = 4  # Qt sets a button's text hard against its icon.


@cache
def _paths() -> dict[str, str]:
    lines = resource("icons.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split(" ", 1) for line in lines)


@lru_cache(maxsize=256)
def _renderer(name: str, colour: str) -> QSvgRenderer:
    return QSvgRenderer(_SVG.format(path=_paths()[name], colour=colour).encode())


def paint(painter: QPainter, name: str, box: QRect | QRectF, colour: str) -> None:
    _renderer(name, colour).render(painter, QRectF(box))


class _Engine(QIconEngine):
    """Takes its colour as it paints, so that it follows a change of look."""

    def __init__(self, name: str, colour: str, gap: bool) -> None:
        super().__init__()
        self.name, self.colour, self.gap = name, colour, gap

    def clone(self) -> QIconEngine:
        return _Engine(self.name, self.colour, self.gap)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        colour = getattr(style.theme(), "accent" if state == QIcon.State.On else self.colour)
        side = min(rect.width(), rect.height())
        box = QRectF(rect.x(), rect.y(), side, side)
        if not self.gap:
            box.moveCenter(QRectF(rect).center())
        paint(painter, self.name, box, style.surfaces().disabled if mode == QIcon.Mode.Disabled else colour)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        return self.scaledPixmap(size, mode, state, 1)

    def scaledPixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State, scale: float) -> QPixmap:
        pixmap = QPixmap(size * scale)
        pixmap.setDevicePixelRatio(scale)
        pixmap.fill(Qt.GlobalColor.transparent)
        if not pixmap.isNull():
            with QPainter(pixmap) as painter:
                self.paint(painter, QRect(0, 0, size.width(), size.height()), mode, state)
        return pixmap


@cache
def icon(name: str, colour: str = "ink", gap: bool = False) -> QIcon:
    """`colour` names a field of the theme. With `gap`, it leaves room before a button's text."""
    if name not in _paths():
        raise KeyError(name)
    return QIcon(_Engine(name, colour, gap))


def size(side: int = 16, gap: bool = False) -> QSize:
    return QSize(style.px(side) + _GAP * gap, style.px(side))

"""Anything that can paint itself becomes a PNG, an SVG or a PDF, on white."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from treegui.base.errors import TreeguiError
from treegui.base.files import PathLike, replacing
from treegui.output.pictures.theme import FAMILY

PICTURE_ENDINGS = (".png", ".svg", ".pdf")
_LONGEST_SIDE, _MOST_PIXELS = 30_000, 100e6  # Qt paints up to 32,767 pixels a side. The image then takes 400 MB.
_LONGEST_PAGE = 14_400  # Points. Readers show no larger page.
_SMALLEST_READABLE = 0.4  # At this scale, text is about 5 pixels high.
_SVG_FONTS = f'font-family="{FAMILY}, Arial, Helvetica, sans-serif"'.encode()  # The reader may not have ours.
_NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")  # In UTF-8. Qt writes them as they are.


class Picture(Protocol):
    size: QSizeF

    def paint(self, painter: QPainter) -> None: ...


@contextmanager
def painting(device: QPaintDevice) -> Iterator[QPainter]:
    painter = QPainter(device)
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
    try:
        yield painter
    finally:
        painter.end()


def paint_within(painter: QPainter, picture: Picture, area: QRectF) -> None:
    """As large as fits, in the middle."""
    scale = min(area.width() / picture.size.width(), area.height() / picture.size.height())
    painter.save()
    painter.translate(area.center())
    painter.scale(scale, scale)
    painter.translate(-picture.size.width() / 2, -picture.size.height() / 2)
    picture.paint(painter)
    painter.restore()


def _paint_on(device: QPaintDevice, picture: Picture, size: QSizeF, ground: str = "white") -> None:
    with painting(device) as painter:
        painter.fillRect(area := QRectF(0, 0, size.width(), size.height()), QColor(ground))
        paint_within(painter, picture, area)


def to_image(picture: Picture, size: tuple[int, int] | None = None) -> QImage:
    """Without a size, at double density or as near to it as a picture can hold."""
    if size is None:
        width, height = picture.size.width(), picture.size.height()
        scale = min(2, _LONGEST_SIDE / max(width, height), (_MOST_PIXELS / (width * height)) ** 0.5)
        if scale < _SMALLEST_READABLE:
            raise TreeguiError("The tree is too large to be read in a PNG. Prune it, or export it as SVG or PDF.")
        size = int(width * scale), int(height * scale)
    if min(size) < 16 or max(size) > _LONGEST_SIDE or size[0] * size[1] > _MOST_PIXELS:
        raise TreeguiError(
            f"A PNG is 16 to {_LONGEST_SIDE:,} pixels a side, and at most {_MOST_PIXELS / 1e6:.0f} million in all."
        )
    image = QImage(*size, QImage.Format.Format_RGB32)
    if image.isNull():
        raise TreeguiError("There is not enough memory for a picture of this size.")
    _paint_on(image, picture, QSizeF(*size))
    return image


def pdf_writer(buffer: QBuffer, page: QSizeF) -> QPdfWriter:
    """One unit is one point."""
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(72)
    writer.setCreator("treegui")
    writer.setPageSize(QPageSize(page, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    return writer


def write_buffer(buffer: QBuffer, path: PathLike) -> None:
    """Qt writes to memory and Python to the disk, because Qt does not say when a write fails."""
    with replacing(path) as draft:
        draft.write_bytes(buffer.data().data())


def _save_image(image: QImage, path: PathLike) -> None:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    write_buffer(buffer, path)


def to_svg(picture: Picture, size: tuple[int, int] | None = None, ground: str = "white") -> str:
    page, buffer, drawing = QSizeF(*size) if size else picture.size, QBuffer(), QSvgGenerator()
    drawing.setOutputDevice(buffer)
    drawing.setResolution(96)
    drawing.setSize(QSize(page.toSize()))
    drawing.setViewBox(QRectF(0, 0, page.width(), page.height()))
    drawing.setTitle("treegui")
    drawing.setDescription("")
    _paint_on(drawing, picture, page, ground)
    text = bytes(buffer.data().data()).replace(f'font-family="{FAMILY}"'.encode(), _SVG_FONTS)
    return _NOT_IN_XML.sub(b" ", text).decode()


def prepared(picture: Picture, path: PathLike, size: tuple[int, int] | None) -> Callable[[], None]:
    """Paint now, and give what writes the file, which any thread may do."""
    ending, buffer = Path(path).suffix.lower(), QBuffer()
    page = QSizeF(*size) if size else picture.size
    if ending == ".png":
        return partial(_save_image, to_image(picture, size), path)
    if ending == ".svg":
        buffer.setData(to_svg(picture, size).encode())
    elif ending == ".pdf":
        page = (page * min(0.75, _LONGEST_PAGE / max(page.width(), page.height()))).expandedTo(QSizeF(72, 72))
        _paint_on(pdf_writer(buffer, page), picture, page)
    else:
        raise TreeguiError(f"Cannot draw to {Path(path).name}. Use one of: {', '.join(PICTURE_ENDINGS)}.")
    return partial(write_buffer, buffer, path)

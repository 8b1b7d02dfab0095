"""Each section starts a page. Its charts and tables share that page if they can be read there."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QRectF, QSizeF

from treegui.output.pages.frames import cover, frame, page_number, running_title
from treegui.output.pages.items import Key, Page, Paper
from treegui.output.pages.model_pages import model_pages
from treegui.output.pages.panels import ChartPanel, Panel, panels_of
from treegui.output.request import ExportRequest
from treegui.present.blocks import Document, Section, TreeDrawing

_BETWEEN = 32  # Points.
_MOST_ON_A_PAGE = 3  # Charts and tables. A fourth would leave each too small to read.
_TABLE_TO_CHART = (1.0, 1.3, 2.0)  # The ratios of their widths that are tried.

SLIDE = Paper(QSizeF(960, 540), 60, "{groups}: slide {number}")
A4 = Paper(QSizeF(960, 678), 300, "{groups}: page {number}")  # On its side, and shrunk by an eighth when printed.


def laid_out(request: ExportRequest, paper: Paper) -> tuple[Document, list[Page]]:
    document = request.document(most_rows=paper.most_rows)
    pages: list[Page] = []
    for section in document.sections:
        request.progress.check()
        if section.blocks_of(TreeDrawing):
            pages += model_pages(request.member, request, section, paper, len(pages) + 1)
        else:
            pages += _section_pages(section, document, paper.size)
    for number, page in enumerate(pages[1:], start=2):
        if not any(isinstance(item, Key) for item in page):  # A drawing's key takes that place.
            page.append(running_title(document, paper.size))
        page.append(page_number(number, paper.size))
    return document, pages


def _section_pages(section: Section, document: Document, paper: QSizeF) -> list[Page]:
    first = cover(section, document, paper) if section is document.sections[0] else frame(section, paper)
    later = frame(section, paper, is_first=False)
    panels = panels_of(section.blocks)
    bodies: list[Page] = []
    while panels:
        room = later.body if bodies else first.body
        areas = next(_arrangements(panels, room), [room])
        filled = [panels.pop(0).pages(area, later.body) for area in areas]
        bodies += [[item for pages in filled for item in pages[0]], *(page for pages in filled for page in pages[1:])]
    return [[*(later if place else first).items, *body] for place, body in enumerate(bodies or [[]])]


def _arrangements(panels: Sequence[Panel], room: QRectF) -> Iterator[list[QRectF]]:
    """Areas in which the first few panels can all be read, for as many as possible first."""
    for number in range(min(len(panels), _MOST_ON_A_PAGE), 1, -1):
        sharing = panels[:number]
        if len(panels) - number == 1 and number > 2:  # Two and two look better than three and one.
            continue
        beside = [_side_by_side(sharing, room, ratio) for ratio in _TABLE_TO_CHART]
        above = _first_above(sharing, room)
        is_strip = not isinstance(panels[0], ChartPanel) and panels[0].least_height(room.width()) < room.height() / 3
        for areas in (above, *beside) if is_strip else (*beside, above):
            pairs = zip(sharing, areas, strict=False)
            if areas and all(panel.least_height(area.width()) <= area.height() for panel, area in pairs):
                yield areas


def _side_by_side(panels: Sequence[Panel], room: QRectF, ratio: float) -> list[QRectF]:
    weights = [1 if isinstance(panel, ChartPanel) else ratio * panel.breadth for panel in panels]
    unit, left, areas = (room.width() - _BETWEEN * (len(panels) - 1)) / sum(weights), room.left(), []
    for weight in weights:
        areas.append(QRectF(left, room.top(), unit * weight, room.height()))
        left = areas[-1].right() + _BETWEEN
    return areas


def _first_above(panels: Sequence[Panel], room: QRectF) -> list[QRectF]:
    """The others stand side by side under it."""
    gap, lower = _BETWEEN / 2, _side_by_side(panels[1:], room, _TABLE_TO_CHART[0])
    above = panels[0].least_height(room.width())
    below = max(panel.least_height(area.width()) for panel, area in zip(panels[1:], lower, strict=True))
    if above + gap + below > room.height():
        return []
    above *= (room.height() - gap) / (above + below)
    return [room.adjusted(0, 0, 0, above - room.height()), *(area.adjusted(0, above + gap, 0, 0) for area in lower)]

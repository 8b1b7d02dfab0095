"""The document as a PDF, on A4 on its side."""

from PySide6.QtCore import QBuffer, QSizeF

from treegui.output.pages.layout import A4, laid_out
from treegui.output.pages.painting import paint_page
from treegui.output.pictures.pictures import painting, pdf_writer, write_buffer
from treegui.output.request import ExportRequest

_PRINTED = QSizeF(842, 595)  # Points.


def write(request: ExportRequest) -> None:
    request.progress.report("Writing the report")
    document, pages = laid_out(request, A4)
    writer = pdf_writer(buffer := QBuffer(), _PRINTED)
    writer.setTitle(document.title)
    with painting(writer) as painter:
        painter.scale(scale := _PRINTED.width() / A4.size.width(), scale)
        for place, page in enumerate(pages):
            request.progress.check()
            if place:
                writer.newPage()
            paint_page(painter, page)
    write_buffer(buffer, request.path)

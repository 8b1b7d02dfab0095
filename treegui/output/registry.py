"""Every export, as a record that drives `Model.export`, the commands, the Export sheet and the file dialogs.

A new export is a module with a `write(request)`, and a record in `EXPORTS`. No writer is imported until it is used, so
that `--help` and predicting do not wait for Qt.
"""

from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from treegui.base.errors import TreeguiError
from treegui.base.files import PathLike
from treegui.output.options import ExportOptions

if TYPE_CHECKING:
    from treegui.analysis.analysis import Analysis
    from treegui.analysis.editing.editor import Branches
    from treegui.analysis.routine import RememberedExport
    from treegui.base.progress import Progress


class Shows(Enum):
    """What the window's preview of an export shows."""

    SLIDES = auto()
    REPORT = auto()
    PICTURE = auto()  # The file's own picture, which is of the branch in focus.
    WHOLE_TREE = auto()
    FIRST_SHEET = auto()
    TEXT = auto()  # The start of the file, if it is text.


@dataclass(frozen=True)
class Export:
    ending: str
    # In menus and file dialogs.
    label: str
    # "module:function" within this package. The function takes an `ExportRequest`.
    writer: str
    # A line on what it is for, in the window's Export sheet.
    purpose: str
    _: KW_ONLY
    # The fields of `ExportOptions` that it reads.
    options: tuple[str, ...] = ()
    preview: Shows = Shows.TEXT
    # A name in resources/icons.txt.
    icon: str = "code"
    # A report shares its ending with another export, and is asked for with `--report`.
    is_report: bool = False

    def remembered(self, path: Path, options: ExportOptions) -> "RememberedExport":
        from treegui.analysis.routine import RememberedExport

        return RememberedExport(path.name, self.is_report, {name: getattr(options, name) for name in self.options})

    def write(
        self, analysis: "Analysis", path: PathLike, options: ExportOptions, progress: "Progress", focus: "Branches" = ()
    ) -> None:
        from treegui.output.request import ExportRequest  # It brings pandas, which `--help` does without.

        write = resolve_name(f"treegui.output.{self.writer}")
        write(ExportRequest(analysis, Path(path), options, progress, focus))


def _picture(ending: str, label: str, purpose: str) -> Export:
    options = ("size", "sideways", "member", "title")
    return Export(
        ending, label, "pictures.headed:write", purpose, options=options, preview=Shows.PICTURE, icon="picture"
    )


# The most wanted come first.
EXPORTS = (
    Export(
        ".pptx", "PowerPoint Slides", "slides.deck:write",
        "The recommendation and the case for it, on slides that you can edit.",
        options=("sideways", "member", "title"), preview=Shows.SLIDES, icon="slides",
    ),
    Export(
        ".pdf", "PDF Report", "report:write",
        "The recommendation, the case for it and every group, to print or to send.",
        options=("sideways", "title"), is_report=True, preview=Shows.REPORT, icon="file",
    ),
    Export(
        ".html", "Web Page", "web.page:write",
        "One file that anyone can open: the findings, a tree to explore, and a form that predicts.",
        options=("member", "title"), preview=Shows.WHOLE_TREE, icon="globe",  # Qt has no browser to show the page in.
    ),
    _picture(".png", "PNG Picture", "The tree, to paste into a message or a document."),
    _picture(".svg", "SVG Drawing", "The tree, sharp at any size."),
    _picture(".pdf", "PDF Drawing", "The tree on one page, to print."),
    Export(
        ".xlsx", "Excel Workbook", "workbook.book:write", "The rules, and formulas that score the rows that you paste.",
        preview=Shows.FIRST_SHEET, icon="table",
    ),
    Export(".txt", "Rules as Text", "code.text:write", "The tree and its rules, in plain text.", icon="list"),
    Export(
        ".sql", "SQL", "sql.query:write", "A query that scores a table in your database.",
        options=("table", "dialect", "prefix"),
    ),
    Export(".py", "Python", "code.python:write", "A module that scores rows, and needs only the standard library."),
    Export(".json", "Model as JSON", "code.text:write_json", "The model without its rows, for treegui to open again."),
    Export(".dot", "Graphviz DOT", "code.text:write_dot", "The tree, for Graphviz to draw.", options=("member",)),
)  # fmt: skip
EXPORT_ENDINGS = tuple(export.ending for export in EXPORTS if not export.is_report)
REPORT_ENDINGS = tuple(export.ending for export in EXPORTS if export.is_report)


def find_export(path: PathLike, *, report: bool = False) -> Export:
    """The export that a file's ending names."""
    for export in EXPORTS:
        if export.ending == Path(path).suffix.lower() and export.is_report == report:
            return export
    if report:
        raise TreeguiError(f"A report is a {' or '.join(REPORT_ENDINGS)} file.")
    raise TreeguiError(f"Cannot export to {Path(path).name}. Use one of: {', '.join(EXPORT_ENDINGS)}.")

"""Every export, as a record that drives `Model.export`, the commands, the Export menu and the file dialogs.

It stands above `export` and `render`, since writers live in both. None is imported until it is used.
"""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from treegui.base.errors import TreeguiError
from treegui.base.files import PathLike
from treegui.base.words import count
from treegui.output.options import ExportOptions

if TYPE_CHECKING:
    from treegui.analysis.analysis import Analysis
    from treegui.base.progress import Progress
    from treegui.model.predictor import Predictor


@dataclass(frozen=True)
class Export:
    ending: str
    # In menus and file dialogs.
    label: str
    # "module:function" within treegui. The function takes an `ExportRequest`.
    writer: str
    _: KW_ONLY
    # The fields of `ExportOptions` that it reads.
    options: tuple[str, ...] = ()
    # Whether it takes only a model that a person can read: a single tree or a scorecard.
    needs_readable_model: bool = False
    is_picture: bool = False
    # A report shares its ending with another export, and is asked for with `--report`.
    is_report: bool = False

    def refusal(self, model: "Predictor") -> str | None:
        """Why it cannot hold this model, if it cannot."""
        if self.needs_readable_model and not model.is_readable:
            return (
                f"A {self.ending} file holds a single tree or a scorecard, and this model has "
                f"{count(len(model.trees), 'tree')}. Export it as Python or JSON, or train a single tree."
            )
        return None

    def write(self, analysis: "Analysis", path: PathLike, options: ExportOptions, progress: "Progress") -> None:
        from treegui.output.request import ExportRequest  # It brings pandas, which `--help` does without.

        if refusal := self.refusal(analysis.model):
            raise TreeguiError(refusal)
        write = resolve_name(f"treegui.output.{self.writer}")
        write(ExportRequest(analysis, Path(path), options, progress))


_DRAWING = ("size", "sideways", "member", "title")
_SQL = ("table", "dialect", "prefix")

EXPORTS = (
    Export(".png", "PNG picture", "pictures.tree_file:write", options=_DRAWING, is_picture=True),
    Export(".svg", "SVG drawing", "pictures.tree_file:write", options=_DRAWING, is_picture=True),
    Export(".pdf", "PDF document", "pictures.tree_file:write", options=_DRAWING, is_picture=True),
    Export(".pdf", "PDF Report", "pdf.document:write", options=("sideways", "title"), is_report=True),
    Export(".pptx", "PowerPoint Slides", "slides.deck:write", options=("sideways", "member", "title")),
    Export(".json", "Model as JSON", "code.model_json:write"),
    Export(".xlsx", "Excel Workbook with Formulas", "workbook.book:write", needs_readable_model=True),
    Export(".sql", "SQL", "sql.query:write", options=_SQL, needs_readable_model=True),
    Export(".py", "Python", "code.python:write"),
    Export(".txt", "Rules as Text", "code.text:write"),
    Export(".dot", "Graphviz DOT", "code.dot:write", options=("member",)),
)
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

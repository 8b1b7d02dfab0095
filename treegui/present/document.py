"""The document: all that is said of a model, in order. The report, the slides and the web page only lay it out."""

from importlib import import_module
from pkgutil import iter_modules

from treegui.analysis.analysis import Analysis
from treegui.base.progress import Progress
from treegui.present import sections
from treegui.present.blocks import Document
from treegui.present.headline import picture_title
from treegui.present.sections.registry import Context, Part, sections_of

_MOST_RULES = 300  # About ten pages.

for _module in iter_modules(sections.__path__):
    import_module(f"{sections.__name__}.{_module.name}")


def document(analysis: Analysis, progress: Progress, title: str = "", most_rows: int = _MOST_RULES) -> Document:
    """It is made to be handed on, so it holds no single row's values. Lists of groups have `most_rows`."""
    context = Context(analysis, progress, most_rows)
    return Document(title or picture_title(analysis), [found for part in Part for found in sections_of(part, context)])

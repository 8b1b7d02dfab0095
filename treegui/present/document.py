"""The document: all that is said of a model, in order. The report, the slides and the web page only lay it out."""

import textwrap
from importlib import import_module
from pkgutil import iter_modules

from treegui.analysis.analysis import Analysis
from treegui.base.progress import Progress
from treegui.base.words import shortened
from treegui.present import sections
from treegui.present.blocks import Document
from treegui.present.headline import picture_title
from treegui.present.sections.record import today
from treegui.present.sections.registry import Context, Entry, Part, record_of, sections_of

_MOST_RULES = 300  # About ten pages.
_COMMENT_WIDTH, _LONGEST_ENTRY = 100, 600  # Characters.
_OF_TRAINING = (Entry.DATA, Entry.ROWS, Entry.LEFT_OUT, Entry.SETTINGS)

for _module in iter_modules(sections.__path__):
    import_module(f"{sections.__name__}.{_module.name}")


def document(analysis: Analysis, progress: Progress, title: str = "", most_rows: int = _MOST_RULES) -> Document:
    """It is made to be handed on, so it holds no single row's values. Lists of groups have `most_rows`."""
    context = Context(analysis, progress, most_rows)
    found = [section for part in Part for section in sections_of(part, context)]
    has_file = analysis.table is not None and analysis.table.source is not None
    return Document(
        title or picture_title(analysis), found, f"{analysis.opened.label} · {today()}" if has_file else today()
    )


def record_comment(analysis: Analysis, marker: str) -> str:
    """The record, with `marker` before each line.

    The first two lines and the last hold none of the user's text: Python reads an encoding from the first two, and in
    Spark a backslash at a line's end carries the comment on.
    """
    record = record_of(analysis)
    lines = [f"{Entry.MADE.value}: {' '.join(record.pop(Entry.MADE))}", ""]
    for entry, sentences in record.items():
        text = f"{entry.value}: {shortened(' '.join(sentences), _LONGEST_ENTRY)}"
        lines += textwrap.wrap(text, _COMMENT_WIDTH, subsequent_indent="  ")
    return "".join(f"{marker} {line}".rstrip() + "\n" for line in [*lines, ""])


def record_of_training(analysis: Analysis) -> dict[str, tuple[str, ...]]:
    """For a model to remember when it leaves its rows behind."""
    return {entry.name: tuple(sentences) for entry, sentences in record_of(analysis).items() if entry in _OF_TRAINING}

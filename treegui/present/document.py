"""The document: all that is said of a model, in order. The report, the slides and the web page only lay it out."""

import textwrap
from collections.abc import Iterator
from functools import singledispatch

from treegui.analysis.analysis import Analysis
from treegui.base.progress import Progress
from treegui.base.words import shortened
from treegui.model.targets import Experiment, Periods, Target
from treegui.present.blocks import Document, Section
from treegui.present.headline import picture_title
from treegui.present.sections import affected, comparisons, evidence, explanation, opening
from treegui.present.sections.context import Context
from treegui.present.sections.record import Entry, for_the_record, record_of, today
from treegui.present.targets.experiments import ExperimentWording
from treegui.present.targets.periods import PeriodsWording

_MOST_RULES = 300  # About ten pages.
_COMMENT_WIDTH, _LONGEST_ENTRY = 100, 600  # Characters. So the record above exported code fits on a screen.
_OF_TRAINING = (Entry.DATA, Entry.ROWS, Entry.LEFT_OUT, Entry.SETTINGS)


def document(analysis: Analysis, progress: Progress, title: str = "", most_rows: int = _MOST_RULES) -> Document:
    """It is made to be handed on, so it holds no single row's values. Lists of groups have `most_rows`."""
    context = Context(analysis, progress, most_rows)
    sections = [*_sections(analysis.model.target, context), *for_the_record(context)]
    has_file = analysis.table is not None and analysis.table.source is not None
    source = f"{analysis.opened.label} · {today()}" if has_file else today()
    return Document(title or picture_title(analysis), sections, source)


@singledispatch
def _sections(target: Target, context: Context) -> Iterator[Section]:
    """In order. Each function yields none where it has nothing to say."""
    yield from opening.opening(context)
    yield from evidence.months(context)
    yield from explanation.key_groups(context)
    yield from explanation.drawn_model(context)
    yield from explanation.drivers(context)
    yield from explanation.further_charts(context)
    yield from evidence.tested_charts(context)
    yield from affected.who_is_affected(context)
    yield from evidence.kept_models(context)
    yield from evidence.whole_table(context)
    yield from evidence.scores(context)
    yield from explanation.every_group(context)


@_sections.register
def _(target: Experiment, context: Context) -> Iterator[Section]:
    wording = ExperimentWording(target)
    yield from comparisons.experiment_opening(context, wording)
    yield from evidence.months(context)
    yield from comparisons.effect_in_each_group(context, wording)
    yield from explanation.drawn_model(context)
    yield from explanation.drivers(context, most_profiles=0)
    yield from explanation.further_charts(context)
    yield from comparisons.experiment_charts(context)
    yield from evidence.kept_models(context)
    yield from comparisons.experiment_scores(context, wording)
    yield from explanation.long_lists(context)


@_sections.register
def _(target: Periods, context: Context) -> Iterator[Section]:
    """They predict nothing, so they have no scores."""
    wording = PeriodsWording(target)
    yield from comparisons.periods_opening(context, wording)
    yield from evidence.months(context)
    yield from comparisons.parts_of_the_change(context, wording)
    yield from explanation.drawn_model(context)
    yield from explanation.drivers(context, most_profiles=0)
    yield from explanation.further_charts(context)
    yield from evidence.kept_models(context)
    yield from explanation.long_lists(context)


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

"""The order of the document, and how a kind of target or model supplies its own sections."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from treegui.analysis.analysis import Analysis
from treegui.base.progress import Progress
from treegui.model.predictor import Predictor
from treegui.present.blocks import Block, Chart, Mark, Role, Section, Table, Text
from treegui.present.headline import caution_lines
from treegui.results import validation
from treegui.results.validation import Tested


class Part(Enum):
    """The parts of the document, in order."""

    OPENING = auto()  # The recommendation, with its figures against the simple alternatives.
    MONTHS = auto()  # On a later table, what has changed is the news.
    GROUPS = auto()
    MODEL = auto()
    DRIVERS = auto()
    CHARTS = auto()
    AFFECTED = auto()
    COMPARISON = auto()  # With other models.
    SCORES = auto()
    DETAILS = auto()
    RECORD = auto()


class Entry(Enum):
    """The lines of the record, in order, by their headings."""

    DATA = "Data"
    ROWS = "Rows"
    LEFT_OUT = "Columns left out"
    FORMULAS = "Formulas"
    METHOD = "Method"
    SETTINGS = "Settings"
    HAND_EDITS = "Hand edits"
    CAUTIONS = "Cautions"
    MADE = "Made"


@dataclass(frozen=True, eq=False)
class Context:
    """What sections are written from."""

    analysis: Analysis
    progress: Progress
    most_rows: int  # In a list of groups.

    @property
    def model(self) -> Predictor:
        return self.analysis.model

    @cached_property
    def tests(self) -> list[Tested]:
        """The one to quote comes first. There are none without rows whose outcome is known."""
        return validation.tests_of(self.analysis, self.progress) if self.analysis.rows.have_outcome else []

    @cached_property
    def cautions(self) -> list[Text]:
        """They belong in every section that states a score."""
        return [Text(line, Role.CAUTION) for line in caution_lines(self.analysis)]


SectionWriter = Callable[[Context], Iterable[Section]]
EntryWriter = Callable[[Analysis], Iterable[str]]

_SECTION_WRITERS: dict[Part, list[tuple[type | None, SectionWriter]]] = defaultdict(list)
_ENTRY_WRITERS: dict[Entry, list[EntryWriter]] = defaultdict(list)


def writes(part: Part, kind: type | None = None) -> Callable[[SectionWriter], SectionWriter]:
    """Register a function that yields sections of this part, or none where it has nothing to say.

    With a `kind` of target or of model, it is for that kind alone, and takes the place of the part's general writers.
    """

    def register(writer: SectionWriter) -> SectionWriter:
        _SECTION_WRITERS[part].append((kind, writer))
        return writer

    return register


def records(entry: Entry) -> Callable[[EntryWriter], EntryWriter]:
    """Register a function that yields sentences for this line of the record. They also head exported code."""

    def register(writer: EntryWriter) -> EntryWriter:
        _ENTRY_WRITERS[entry].append(writer)
        return writer

    return register


def sections_of(part: Part, context: Context) -> list[Section]:
    """Those of the most particular kind that has writers. A kind of target outranks a kind of model."""
    model, writers = context.model, _SECTION_WRITERS[part]
    kinds = [*type(model.target).__mro__, *type(model).__mro__]
    kind = next((kind for kind in kinds if any(kind is own for own, _ in writers)), None)
    return [found for own, writer in writers if own is kind for found in writer(context)]


def record_of(analysis: Analysis) -> dict[Entry, list[str]]:
    """The sentences of each line that has any. A model without its rows may remember some from its training."""
    lines = {}
    for entry in Entry:
        written = [text for writer in _ENTRY_WRITERS[entry] for text in writer(analysis) if text]
        remembered = analysis.remembered_record.get(entry.name, ())
        lines[entry] = list(remembered) if remembered and entry is Entry.SETTINGS else [*remembered, *written]
    return {entry: sentences for entry, sentences in lines.items() if sentences}


def section(key: str, topic: str, finding: str, *blocks: Block | None) -> Section:
    """Without the blocks that have nothing to show, and without any chart's dots, which may be single rows."""
    return Section(key, topic, finding, [_handed_on(block) for block in blocks if block and not _is_empty(block)])


def _is_empty(block: Block) -> bool:
    return (isinstance(block, Text) and not block.text) or (isinstance(block, Table) and not len(block))


def _handed_on(block: Block) -> Block:
    if not isinstance(block, Chart):
        return block
    return replace(block, series=[series for series in block.series if series.mark is not Mark.DOTS])

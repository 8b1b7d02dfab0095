"""What sections are written from, and how one is put together."""

from dataclasses import dataclass, replace
from functools import cached_property

from treegui.analysis.analysis import Analysis
from treegui.base.progress import Progress
from treegui.model.predictor import Predictor
from treegui.present.blocks import Block, Chart, Mark, Role, Section, Text
from treegui.present.headline import caution_lines
from treegui.results import validation
from treegui.results.validation import Tested


@dataclass(frozen=True, eq=False)
class Context:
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


def section(key: str, topic: str, finding: str, *blocks: Block | None) -> Section:
    """Without the blocks that have nothing to show, and without any chart's dots, which may be single rows."""
    shown = [block for block in blocks if block and not (isinstance(block, Text) and not block.text)]
    return Section(key, topic, finding, list(map(_without_dots, shown)))


def _without_dots(block: Block) -> Block:
    if not isinstance(block, Chart):
        return block
    return replace(block, series=[series for series in block.series if series.mark is not Mark.DOTS])

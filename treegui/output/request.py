"""What every export's writer is given."""

from dataclasses import dataclass
from pathlib import Path

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing.editor import Branches
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import count
from treegui.model.predictor import Predictor
from treegui.output.options import ExportOptions
from treegui.present.blocks import Document
from treegui.present.document import document
from treegui.present.headline import caption, picture_title


@dataclass(frozen=True)
class ExportRequest:
    """The analysis always has a model. It has scores only if its rows `have_outcome`."""

    analysis: Analysis
    path: Path
    options: ExportOptions
    progress: Progress
    focus: Branches = ()  # The branch that a picture shows. Every other export is of the whole model.

    def __post_init__(self) -> None:
        if not 1 <= self.options.member <= len(self.model.trees):
            raise TreeguiError(f"member must be from 1 to {len(self.model.trees):,}.")

    @property
    def model(self) -> Predictor:
        return self.analysis.model

    @property
    def member(self) -> Predictor:
        """The single tree, or the chosen one of an ensemble."""
        return self.model.member(self.options.member - 1)

    @property
    def title(self) -> str:
        return str(self.options.title or picture_title(self.analysis))

    def document(self, **limits: int) -> Document:
        return document(self.analysis, self.progress, self.options.title, **limits)

    @property
    def caption(self) -> str:
        """A line on the data and the score, to go under the title."""
        return f"{self.member_note} {caption(self.analysis)}".strip()

    @property
    def member_note(self) -> str:
        """Which tree is drawn, if the model is not drawn whole."""
        if self.member is self.model:
            return ""
        return f"Tree {self.options.member:,} of the {len(self.model.trees):,} that predict together."


def too_many_trees(model: Predictor, ending: str) -> TreeguiError:
    """For a format that has no way to combine the trees of a forest or of boosting."""
    return TreeguiError(
        f"A {ending} file holds a single tree or a scorecard, and this model has {count(len(model.trees), 'tree')}. "
        "Export it as Python or JSON, or train a single tree."
    )

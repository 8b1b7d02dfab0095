"""What is told of a model, for a kind of target whose groups are not told of by their rates or averages."""

from abc import ABC, abstractmethod
from typing import Any

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Integers
from treegui.present.blocks import Chart, Column, Findings
from treegui.results.segments import Segments, View


class Story(ABC):
    """A `Wording` that is also a `Story` replaces each function in `present/` that is marked `@by_target(method)`."""

    @abstractmethod
    def what_matters(self, analysis: Analysis) -> str:
        """The sentence that leads, with no full stop."""

    @abstractmethod
    def lacks_signal(self, analysis: Analysis) -> bool:
        """Whether to warn that nothing was found."""

    # The findings

    @abstractmethod
    def findings_title(self, analysis: Analysis) -> str: ...

    @abstractmethod
    def findings_lead(self, analysis: Analysis) -> str:
        """What stands under the title."""

    @abstractmethod
    def findings(self, analysis: Analysis) -> list[Findings]: ...

    @abstractmethod
    def findings_note(self, analysis: Analysis) -> str:
        """On what may be concluded."""

    # The table of groups

    @abstractmethod
    def groups_chart(self, analysis: Analysis) -> Chart | None: ...

    @abstractmethod
    def groups_note(self, analysis: Analysis) -> str: ...

    @abstractmethod
    def figure_columns(self, analysis: Analysis, segments: Segments, view: View) -> list[Column]:
        """Those that follow each group's rule and rows."""

    @abstractmethod
    def named_figures(self, analysis: Analysis, segments: Segments) -> dict[str, Any]:
        """The same figures, under their public names."""

    @abstractmethod
    def selection_figures(self, segments: Segments, places: Integers) -> str:
        """What the segments at these places come to together."""

    # One group

    @abstractmethod
    def group_meaning(self, analysis: Analysis, node: int) -> tuple[str, list[str]]:
        """What follows a group's large figure, and the sentences on its rows."""

    @abstractmethod
    def figures_of_group(self, analysis: Analysis, node: int, is_held_out: bool) -> dict[str, str]: ...

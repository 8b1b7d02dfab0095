"""How a target and its figures are put into words. Whole sentences on its scores are in `present/targets/`."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from treegui.model.targets.interface.column import Reading
from treegui.model.tree import Tree
from treegui.table.units import DURATION, TIME_OF_DAY, show_value


@dataclass(frozen=True, kw_only=True)
class TargetWords:
    """What a reader is told of a target. The examples are for the class "yes" of Churn, and for the number "Price"."""

    question: str  # Churn; Price. What a model of it predicts, within a sentence.
    subject: str  # “yes”; Price
    figure: str  # rate of yes; average Price
    figure_heading: str  # Rate of yes; Mean
    short_figure_heading: str  # Rate; Mean
    card_heading: str  # Share of yes; Average Price
    estimate: str  # chance of yes; predicted Price
    skill: str  # Brier skill; R²
    impurity: str  # Gini; squared error
    high_groups: str  # Where “yes” is common; Where Price is high
    low_groups: str
    point_names: tuple[str, str]  # no, yes; Below average, Above average. In the key of a plot of rows.
    less: str = "Less {}"  # In the key of the shades, with the subject.
    more: str = "More {}"


class Describing(Reading):
    # The keys of a group's figure and of its total, in tables for programs.
    figure_key: ClassVar[str]
    total_key: ClassVar[str]

    @property
    @abstractmethod
    def words(self) -> TargetWords: ...

    @property
    def is_in_points(self) -> bool:
        """Whether a value is shown in percentage points."""
        return False

    def text(self, value: float, digits: int = 4) -> str:
        """A number in its unit."""
        return show_value(value, self.unit, digits)

    @property
    def unit_of_difference(self) -> str | None:
        return DURATION if self.unit == TIME_OF_DAY else self.unit

    def error_text(self, value: float, digits: int = 4) -> str:
        """A difference between two numbers."""
        return show_value(value, self.unit_of_difference, digits)

    def figure_text(self, figure: float, overall: float | None = None) -> str:
        """The `overall` figure, of all rows, may settle how many decimals it needs."""
        return self.text(figure)

    def decision_text(self, decision: float) -> str:
        return self.text(decision)

    def node_text(self, tree: Tree, node: int, figure: str) -> str:
        """What stands on a node's card, given its figure."""
        return figure

    def node_notes(self, tree: Tree, node: int) -> list[str]:
        """Short phrases that follow a node's figure."""
        return []

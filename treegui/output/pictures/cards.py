"""A node's card: its condition, its figures and, on a leaf, its number, its prediction and a bar for its rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial

from treegui.model.predictor import Predictor
from treegui.model.words.card_words import CardWords, card_words
from treegui.model.words.wording import FEW_ROWS
from treegui.output.pictures.shading import Shading
from treegui.output.pictures.text import Line, Phrase, height_of, wrapped

Wording = Callable[[int], CardWords]
PADDING_ACROSS, PADDING_DOWN = 6.0, 3.0
CORNER_RADIUS = 5.0
BAR_HEIGHT = 3.0
_BAR_ROOM = BAR_HEIGHT + 2
_BETWEEN_FIGURES = 8.0
_NARROWEST = 56.0
ONE_LINE = 330.0  # At this line width, the figures may follow the condition on one line.


@dataclass(frozen=True)
class Card:
    lines: tuple[Line, ...]
    width: float
    height: float


class Cards:
    """The cards of one tree, wrapped to any width."""

    def __init__(self, model: Predictor, wording: Wording | None = None) -> None:
        self.model, self.tree = model, model.tree
        self.words = cache(wording or partial(card_words, model))
        self.shading = Shading(model)

    def card(self, node: int, line_width: float) -> Card:
        words, is_leaf = self.words(node), bool(self.tree.is_leaf[node])
        condition = [Phrase(words.column), *(Phrase(phrase, bold=True) for phrase in words.test)]
        figures = self._figures(node, words)
        paragraphs = [condition, [Phrase(words.recipe, muted=True)], figures]
        if line_width == ONE_LINE:
            together = self._as_a_rule(condition, figures) if is_leaf else condition + figures
            if len(wrapped(together, line_width)) == 1:
                paragraphs = [together, [Phrase(words.recipe, muted=True)]]
        paragraphs += [[Phrase(note, muted=not is_leaf)] for note in words.notes]
        lines = [line for phrases in paragraphs for line in wrapped(phrases, line_width)]
        width = max(_NARROWEST, *(line.width for line in lines)) + 2 * PADDING_ACROSS
        height = height_of(lines) + 2 * PADDING_DOWN + (_BAR_ROOM if is_leaf else 0)
        return Card(tuple(lines), width, height)

    def _as_a_rule(self, condition: list[Phrase], figures: list[Phrase]) -> list[Phrase]:
        """A leaf's number, and then its condition, an arrow and its prediction."""
        number, *rest = figures
        return [number, *condition, Phrase("→"), *rest]

    def _figures(self, node: int, words: CardWords) -> list[Phrase]:
        if not self.tree.is_leaf[node]:
            return [Phrase(text, muted=True, gap=_BETWEEN_FIGURES) for text in (words.figure, words.rows)]
        colour = self.shading.colours[self.shading.decided[node]]
        return [
            Phrase(str(self.tree.leaf_number[node]), bold=True, pill=colour),
            Phrase(words.prediction, bold=True, clings=True),
            Phrase(words.agreement, clings=True),
            Phrase(words.figure, gap=_BETWEEN_FIGURES),
            Phrase(words.rows, gap=_BETWEEN_FIGURES),
        ]

    @cached_property
    def _heaviest_leaf(self) -> float:
        return float(self.tree["weight"][self.tree.is_leaf].max()) or 1.0

    def bar_share(self, leaf: int) -> float:
        """Its rows, as a share of the largest leaf's."""
        return float(self.tree["weight"][leaf]) / self._heaviest_leaf

    def has_few_rows(self, node: int) -> bool:
        return bool(self.tree["rows"][node] < min(FEW_ROWS, self.tree["rows"][0] / 10))

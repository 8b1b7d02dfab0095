"""What stands on a node's card and beside it: its condition, one large figure and, for a leaf, a bar."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial

import numpy as np

from treegui.base.arrays import Integers
from treegui.base.words import shortened
from treegui.model.predictor import Predictor
from treegui.model.words.card_words import CardWords, card_words, figure_text, has_few_rows
from treegui.model.words.conditions import WHOLE
from treegui.model.words.wording import node_words
from treegui.output.pictures.shading import Shading
from treegui.output.pictures.text import Line, Phrase, height_of, wrapped
from treegui.present.blocks import scale_of

CardWording = Callable[[int], CardWords]
PADDING_ACROSS, PADDING_DOWN = 6.5, 3.0
CORNER_RADIUS = 6.0
BAR_HEIGHT = 8.0
_FIGURE_PIXELS = 15
_GAP = 7.0  # After a leaf's number, and before a note.
_AFTER_FIGURE = 5.0
_LONGEST_DESCRIPTION = 1000  # Characters. A longer tooltip would cover the tree.
_NARROWEST = 40.0  # A narrower card is hard to click.


@dataclass(frozen=True)
class Card:
    lines: tuple[Line, ...]
    width: float
    height: float


@lru_cache(maxsize=8192)  # Pruning changes few cards, so most are wrapped only once.
def measured_card(paragraphs: tuple[tuple[Phrase, ...], ...], line_width: float, spare_height: float = 0.0) -> Card:
    lines = [line for phrases in paragraphs for line in wrapped(phrases, line_width)]
    width = max(_NARROWEST, *(line.width for line in lines)) + 2 * PADDING_ACROSS
    return Card(tuple(lines), width, height_of(lines) + 2 * PADDING_DOWN + spare_height)


class Cards:
    """The cards of one tree, wrapped to any width. Left to right, a leaf's figure and bar stand beside its card."""

    def __init__(self, model: Predictor, sideways: bool, wording: CardWording | None = None, root: int = 0) -> None:
        """`root` is the first node that is shown."""
        self.model, self.tree, self.sideways, self.root = model, model.tree, sideways, root
        self.words = cache(wording or partial(card_words, model))
        self.shading = Shading(model)
        self._paragraphs = cache(self._paragraphs_of)

    @cached_property
    def places(self) -> Integers:
        """Where each node's first leaf is drawn among the leaves, counting from 1.

        Left to right, the higher of two branches comes first. More than two keep their order, which may be a scale.
        """
        tree = self.tree
        if not (self.sideways and self.shading.is_scale):
            return tree.leaf_number
        figures, firsts = tree.mean[:, self.model.target.outcome], tree.first_child[tree["n_children"] == 2]
        lower = firsts[figures[firsts] < figures[firsts + 1]]
        moves = np.zeros(len(tree))
        moves[lower], moves[lower + 1] = tree.leaves_below[lower + 1], -tree.leaves_below[lower]
        return tree.leaf_number + tree.sum_down(moves).astype(int)

    def _condition(self, node: int) -> tuple[Phrase, ...]:
        """A card does not repeat the list of categories on the sibling that is read before it."""
        words = self.words(node)
        verb, test = words.verb, words.test
        if words.as_remainder and node != self.root and self.places[node] > self.places[self.tree.parent[node]]:
            verb, test = "is", words.as_remainder
        column = Phrase(words.column, stays_with_previous=self.sideways and bool(self._number(node)))
        return (*self._number(node), column, Phrase(verb), *(Phrase(phrase, bold=True) for phrase in test))

    def card(self, node: int, line_width: float) -> Card:
        holds_bar = self.tree.is_leaf[node] and not self.sideways
        return measured_card(self._paragraphs(node), line_width, BAR_HEIGHT + PADDING_DOWN if holds_bar else 0.0)

    def _paragraphs_of(self, node: int) -> tuple[tuple[Phrase, ...], ...]:
        words, is_leaf = self.words(node), self.tree.is_leaf[node]
        condition, recipe = self._condition(node), (Phrase(words.recipe, muted=True),)
        details = [(Phrase(line, muted=True),) for line in words.details]
        if is_leaf and self.sideways:
            return (*condition, *(Phrase(f"· {note}", muted=True, gap=_GAP) for note in words.notes)), recipe, *details
        return condition, recipe, self.figure(node), *details, *((Phrase(note, muted=True),) for note in words.notes)

    def _number(self, node: int) -> tuple[Phrase, ...]:
        return (Phrase(f"{self.tree.leaf_number[node]} ", muted=True),) if self.tree.is_leaf[node] else ()

    def figure(self, node: int) -> tuple[Phrase, ...]:
        """Where all cards speak of one class, only the root names it."""
        words = self.words(node)
        remark = words.expected or ("few rows" if self.tree.is_leaf[node] and has_few_rows(self.tree, node) else "")
        return (
            Phrase(words.figure, bold=True, pixels=_FIGURE_PIXELS),
            Phrase("" if node and self.shading.is_scale else words.label),
            Phrase(words.rows, muted=True, gap=_AFTER_FIGURE),
            Phrase(f"· {remark}" if remark else "", muted=True),
        )

    def description(self, node: int) -> str:
        """In plain text, with every category that the card had to count rather than name."""
        words, tested = node_words(self.model, node, WHOLE), self.words(node).test_value
        parts = [shortened(words.condition, _LONGEST_DESCRIPTION), words.figures]
        if tested is not None:
            parts.append(f"{figure_text(self.model, tested)} in test rows")
        if self.tree.is_leaf[node]:
            parts += [f"predicts {words.prediction}", "few rows" if has_few_rows(self.tree, node) else ""]
        return ", ".join(filter(None, [*parts, self.tree.names.get(node)]))

    def searched_text(self, node: int) -> str:
        words = node_words(self.model, node, WHOLE)
        return f"{words.condition} {words.prediction} {self.tree.names.get(node, '')}"

    # Bars

    def bar_parts(self, leaf: int) -> list[tuple[float, str]]:
        """Values and colours, to be laid end to end."""
        shading, means = self.shading, np.nan_to_num(self.tree.mean[leaf, self.model.outputs[0]])
        if shading.is_scale:
            return [(float(means[self.model.target.outcome]), shading.shade(leaf).colour)]
        return [(float(means[label]), shading.colours[label]) for label in self._stacked(leaf)]

    def _stacked(self, leaf: int) -> list[int]:
        """The classes in a bar. The steps of a scale keep their order, or else the one that the card names is first."""
        present = np.flatnonzero(self.tree.mean[leaf, self.model.outputs[0]] > 0).tolist()
        named = int(self.shading.hue[leaf])
        order = dict.fromkeys([*scale_of(self.model.target), named, *present])
        return [label for label in order if label == named or label in present]

    def test_mark(self, leaf: int) -> float | None:
        """Where the part of the bar that the card names would end, by its test rows."""
        tested = self.words(leaf).test_value
        if tested is None or self.shading.is_scale:
            return tested
        labels = self._stacked(leaf)
        start = float(self.tree.mean[leaf, labels[: labels.index(self.shading.hue[leaf])]].sum())
        return min(start + tested, 1.0)

    @property
    def bar_ends(self) -> tuple[float, float]:
        """The least and the greatest value at which any bar ends."""
        if not self.shading.is_scale:
            return 0.0, 1.0
        figures = np.nan_to_num(self.tree.mean[self.tree["rows"] > 0, self.model.target.outcome])
        return float(figures.min(initial=np.inf)), float(figures.max(initial=-np.inf))

"""How cards and regions are shaded, and the key that explains it."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QColor

from treegui.base.arrays import Floats
from treegui.base.words import shortened
from treegui.model.predictor import Predictor
from treegui.model.words.card_words import figure_span, shown_outputs
from treegui.output.pictures.theme import Theme
from treegui.present.blocks import ABOVE, BELOW, class_colours

# How much of a colour is mixed into a card. Muted ink stays readable on the strongest.
_STRONGEST_ABOVE, _STRONGEST_BELOW, _STRONGEST_CLASS = 0.5, 0.26, 0.36
_MOST_KEYS, _LONGEST_KEY = 10, 30  # Classes, and characters of a name. More would not fit under a tree.


@lru_cache(maxsize=1024)
def mixed(colour: str, ground: str, share: float) -> QColor:
    top, base = QColor(colour), QColor(ground)
    channels = ((top.redF(), base.redF()), (top.greenF(), base.greenF()), (top.blueF(), base.blueF()))
    red, green, blue = (share * above + (1 - share) * below for above, below in channels)
    return QColor.fromRgbF(red, green, blue)


@dataclass(frozen=True)
class Shade:
    colour: str
    strength: float

    def on(self, theme: Theme) -> QColor:
        return mixed(self.colour, theme.card, self.strength * theme.tint)


class Span(NamedTuple):
    """The figures that get the deepest blue, no colour, and the deepest orange."""

    low: float
    usual: float
    high: float


def tint(strength: float) -> Shade:
    """For a table's cell, from -1 for bad to 1 for good."""
    return Shade(BELOW if strength > 0 else ABOVE, _STRONGEST_CLASS * abs(float(np.nan_to_num(strength))))


class Shading:
    """A rate or an average runs from blue, through no colour at that of all rows, to orange at the highest.

    Among several classes, a card has the colour of the class that it names, the stronger the purer.
    """

    def __init__(self, model: Predictor, values: Floats | None = None, span: Span | None = None) -> None:
        """It shades the tree's nodes, or else each row of `values`. An ensemble needs the `span` of its scale."""
        self.model, target = model, model.target
        self.is_scale = target.has_one_figure
        of_nodes, values = values is None, model.tree.mean if values is None else values
        if self.is_scale:
            self.colours, self.span = [BELOW, ABOVE], span or Span(*figure_span(model))
            low, usual, high = self.span
            gaps = np.nan_to_num(values[:, target.outcome] - usual)
            self.hue = (gaps > 0).astype(int)
            above, below = gaps / ((high - usual) or 1), -gaps / ((usual - low) or 1)
            self.strength = np.maximum(above.clip(0, 1) * _STRONGEST_ABOVE, below.clip(0, 1) * _STRONGEST_BELOW)
        else:
            places, self.colours = np.arange(len(values)), class_colours(target)
            self.hue = shown_outputs(model, places) if of_nodes else target.decide(values)
            self.strength = _STRONGEST_CLASS * np.nan_to_num(values[places, self.hue]) ** 2

    def shade(self, node: int) -> Shade:
        return Shade(self.colours[self.hue[node]], round(float(self.strength[node]), 2))

    @property
    def keys(self) -> list[tuple[Shade | None, str]]:
        target = self.model.target
        if self.is_scale:
            name = shortened(target.words.subject, _LONGEST_KEY)
            return [
                (Shade(BELOW, _STRONGEST_BELOW), target.words.less.format(name)),
                (Shade(ABOVE, 0), "As in all rows"),
                (Shade(ABOVE, _STRONGEST_ABOVE), target.words.more.format(name)),
            ]
        keys: list[tuple[Shade | None, str]] = [
            (Shade(colour, _STRONGEST_CLASS), shortened(name, _LONGEST_KEY))
            for colour, name in zip(self.colours[:_MOST_KEYS], target.class_names, strict=False)
        ]
        if target.width > _MOST_KEYS:
            keys.append((None, f"and {target.width - _MOST_KEYS} more"))
        return keys

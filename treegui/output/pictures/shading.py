"""How leaves are shaded, and the key that explains it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtGui import QColor

from treegui.base.arrays import Floats
from treegui.base.words import percent, shortened
from treegui.model.predictor import Predictor
from treegui.model.words.wording import FEW_ROWS, RARE, class_name
from treegui.output.pictures.colours import colours_of, node_colours, shades, value_span
from treegui.output.pictures.theme import LIGHT, Theme

# How much of a colour is mixed into a card. Ink stays readable on the strongest.
_FAINTEST, _STRONGEST_OUTCOME, _STRONGEST, _FOR_NUMBERS = 0.05, 0.62, 0.42, 0.3
_MOST_KEYS, _LONGEST_KEY = 10, 30
_NEEDS_DARK_INK = 150  # The grey, from 0 to 255, above which white text is hard to read.


@lru_cache(maxsize=1024)
def mixed(colour: str, ground: str, share: float) -> QColor:
    own, base = QColor(colour), QColor(ground)
    channels = ((own.redF(), base.redF()), (own.greenF(), base.greenF()), (own.blueF(), base.blueF()))
    red, green, blue = (share * above + (1 - share) * below for above, below in channels)
    return QColor.fromRgbF(red, green, blue)


def ink_on(colour: str) -> str:
    ground = QColor(colour)
    grey = 0.299 * ground.red() + 0.587 * ground.green() + 0.114 * ground.blue()
    return LIGHT.ink if grey > _NEEDS_DARK_INK else LIGHT.ground


@dataclass(frozen=True)
class Shade:
    colour: str
    strength: float

    def on(self, theme: Theme) -> QColor:
        return mixed(self.colour, theme.card, self.strength)


class Shading:
    """An outcome's rate runs from blue at none, through white at that of all rows, to orange at the highest.

    Among several classes, a leaf has its prediction's colour, the stronger the purer. A number has its colour scale.
    """

    def __init__(self, model: Predictor, values: Floats | None = None, span: tuple[float, float] | None = None) -> None:
        """It shades the tree's nodes, or else each row of `values`. An ensemble needs the `span` of its scale."""
        self._span = span
        self.model, target, tree = model, model.target, model.tree
        self.colours = colours_of(target)
        if values is None:
            values, self.decided = tree.mean, node_colours(model)  # Each prediction, as a place among `colours`.
        elif target.classes:
            self.decided = target.decide(values)
        else:
            self.decided = shades(values[:, 0], span or value_span(model))
        self.hue = self.decided
        self.strength = np.full(len(values), _STRONGEST)
        if target.width == 2:
            rates = values[:, target.outcome]
            usual, highest = self._rate_span()
            above = np.minimum((rates - usual) / ((highest - usual) or 1), 1) * _STRONGEST_OUTCOME
            below = (usual - rates) / (usual or 1) * _STRONGEST
            self.hue = np.where(rates > usual, target.outcome, 1 - target.outcome)
            self.strength = np.maximum(np.maximum(above, below), _FAINTEST)
        elif target.classes:
            purity = values[np.arange(len(values)), self.decided]
            self.strength = np.maximum(_STRONGEST * purity**2, _FAINTEST)

    def _rate_span(self) -> tuple[float, float]:
        """The rate of all rows, and that of the deepest shade, which neither tiny leaves nor tiny gaps decide."""
        if self._span:
            return self._span
        tree = self.model.tree
        rates = tree.mean[:, self.model.target.outcome]
        usual = float(rates[0])
        least = min(2 * usual, (1 + usual) / 2)
        return usual, float(rates.max(where=tree.is_leaf & (tree["rows"] >= FEW_ROWS), initial=least))

    def shade(self, node: int) -> Shade:
        return Shade(self.colours[self.hue[node]], round(float(self.strength[node]), 2))

    @property
    def keys(self) -> list[tuple[Shade | None, str]]:
        target, colours = self.model.target, self.colours
        if not target.classes:
            low, high = self._span or value_span(self.model)
            if low == high:
                return []
            steps = {0: low, len(colours) // 2: (low + high) / 2, len(colours) - 1: high}
            return [(Shade(colours[place], _FOR_NUMBERS), target.text(value)) for place, value in steps.items()]
        if target.width == 2:
            usual, highest = self._rate_span()
            name = shortened(class_name(target, target.outcome), _LONGEST_KEY)
            decimals = 1 if usual <= RARE else 0
            return [
                (Shade(colours[1 - target.outcome], _STRONGEST), f"0% {name}"),
                (Shade(colours[target.outcome], 0), f"{percent(usual, decimals)}, as in all rows"),
                (Shade(colours[target.outcome], _STRONGEST_OUTCOME), f"{percent(highest, decimals)} {name}"),
            ]
        keys: list[tuple[Shade | None, str]] = [
            (Shade(colour, _STRONGEST), shortened(name, _LONGEST_KEY))
            for colour, name in zip(colours[:_MOST_KEYS], target.class_names, strict=False)
        ]
        if target.width > _MOST_KEYS:
            keys.append((None, f"and {target.width - _MOST_KEYS} more"))
        return keys

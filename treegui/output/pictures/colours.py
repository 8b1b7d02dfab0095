"""The colours of data. A class has one colour everywhere, and all are safe for colour-blind readers."""

import colorsys
from functools import cache

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.model.predictor import Predictor
from treegui.model.targets import Target

# Okabe and Ito's palette.
_CLASSES = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#B8A900", "#7F7F7F")
ABOVE, BELOW = "#E07B00", "#0072B2"  # Also of the outcome, and of the other class.
# After viridis, but its low end is light enough to be seen on a dark ground.
_SCALE = ((120, 72, 190), (62, 116, 200), (33, 160, 150), (110, 201, 98), (240, 205, 30))
SHADES = 48


def class_colours(target: Target) -> list[str]:
    if target.width == 2:
        return [ABOVE if label == target.outcome else BELOW for label in range(2)]
    return [_CLASSES[label] if label < len(_CLASSES) else _spare_colour(label) for label in range(target.width)]


def _spare_colour(label: int) -> str:
    parts = colorsys.hls_to_rgb(label * 0.381966 % 1, 0.35 + 0.12 * (label % 3), 0.55)
    return "#" + "".join(f"{round(255 * part):02X}" for part in parts)


@cache
def scale_colours() -> list[str]:
    stops = np.linspace(0, 1, len(_SCALE))
    parts = [np.interp(np.linspace(0, 1, SHADES), stops, channel).astype(int) for channel in zip(*_SCALE, strict=True)]
    return [f"#{red:02X}{green:02X}{blue:02X}" for red, green, blue in zip(*parts, strict=True)]


def colours_of(target: Target) -> list[str]:
    return class_colours(target) if target.classes else scale_colours()


def value_span(model: Predictor) -> tuple[float, float]:
    """The ends of a tree's colour scale, for a number."""
    values = model.node_decisions[0]
    return float(values.min()), float(values.max())


def shades(values: Floats, span: tuple[float, float]) -> Integers:
    """Each number's place among `scale_colours`."""
    low, high = span
    return np.clip((values - low) / ((high - low) or 1) * SHADES, 0, SHADES - 1).astype(int)


def node_colours(model: Predictor) -> Integers:
    """Each node's place among `colours_of` the first target."""
    decisions = model.node_decisions[0]
    return decisions if model.target.classes else shades(decisions, value_span(model))

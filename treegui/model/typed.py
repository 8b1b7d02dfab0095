"""What a user types becomes a column's value, or a list of cuts."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegui.base.arrays import Floats
from treegui.base.errors import TreeguiError
from treegui.model.features import Feature
from treegui.table.choices import Question
from treegui.table.inference.measures import read_value

_PLAIN_SEPARATOR = re.compile(r";|\s+,\s*|,\s+|,(?!\d)|(?<!\d),")  # No number holds any of these.
_BETWEEN_DATES = re.compile(r";|,(?!\s*\d{4}\s*(?:[,;]|$))")  # Not the comma in Jan 5, 2024.


@dataclass(frozen=True)
class Extent:
    """The range of a column's values. It settles whether 100,200 is one number or two."""

    low: float = -math.inf
    high: float = math.inf
    is_whole: bool = False

    @classmethod
    def of(cls, values: Floats) -> "Extent":
        known = values[np.isfinite(values)]
        return cls(float(known.min()), float(known.max()), not (known % 1).any()) if len(known) else cls()


def typed_value(feature: Feature, text: str) -> float:
    """Numbers are read as the window prints them, so 1.234 is never a thousand; 1,5 is still one and a half."""
    if not text.strip():
        return math.nan
    try:
        if feature.kind == "number":
            value = read_value(text, feature.unit)
        else:
            value = float(feature.encode_column(pd.Series([text], name=feature.name))[0])
    except Question as question:
        raise TreeguiError(f"{question.text} Write the year first, like 2025-04-03.") from None
    if not math.isfinite(value) and not feature.search:
        raise TreeguiError(f"{text!r} is not a {feature.kind}.")
    return value


def typed_cuts(feature: Feature, text: str, extent: Extent) -> list[float]:
    """Cuts parted by commas, semicolons or spaces, rising. Each may have its unit, and a comma of its own."""
    if feature.kind == "date":
        cuts = [typed_value(feature, part.strip()) for part in _BETWEEN_DATES.split(text) if part.strip()]
    else:
        cuts = [cut for part in _PLAIN_SEPARATOR.split(text) for cut in _numbers(feature, part.strip(), extent)]
    return sorted(set(cuts))


def _numbers(feature: Feature, text: str, extent: Extent) -> list[float]:
    """Commas and spaces between digits may be within one number. The first reading that fits the column is taken."""
    if not text:
        return []
    whole, by_spaces, by_commas = [text], text.split(), re.split(r"[,\s]+", text)
    ways = [whole, by_spaces, by_commas]
    pair = re.fullmatch(r"(\d+),(\d+)", text)
    if pair and extent.is_whole and int(pair[1]) < int(pair[2]) != 5 and len(pair[2]) != 3:
        ways = [by_commas, whole]  # Among whole numbers, 25,35 is two cuts, though 2,5 is one.
    if pair:
        ways.append([text.replace(",", ".")])
    readings = []
    for parts in ways:
        with suppress(TreeguiError):
            readings.append([typed_value(feature, part) for part in parts])
    if not readings:
        return [typed_value(feature, part) for part in by_commas]  # Which raises, naming the part at fault.
    return next((cuts for cuts in readings if all(extent.low <= cut <= extent.high for cut in cuts)), readings[0])

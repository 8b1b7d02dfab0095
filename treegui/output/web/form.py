"""The form that predicts one case: its fields, and the model as data for the page's script."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from treegui.base.words import fold
from treegui.model.features import Feature, lineage
from treegui.model.predictor import Predictor
from treegui.model.stored.sharing import as_shared
from treegui.output.code.python import scorer_data, search_data
from treegui.present.blocks import class_colours
from treegui.scoring.scale import plausible
from treegui.table.units import CLOCK_UNITS, DURATION, PERCENT, is_measure, show_value

# Stands for any category that the model does not know. No cell of a table holds this character.
_ANOTHER = "\0"

_POINTS = {"times": 100, "after": " points"}


@dataclass(frozen=True)
class Field:
    name: str
    title: str
    reader: str  # The key, in `READERS` of form.js, of what reads its controls.
    hint: str = ""
    choices: tuple[str, ...] = ()
    separator: str = ""  # Between the options that are ticked.


class Form:
    def __init__(self, model: Predictor) -> None:
        self._model = model = as_shared(model)
        asked = np.concatenate([tree["feature"][~tree.is_leaf] for tree in model.trees])
        asked = asked[np.argsort(np.concatenate([tree.depth[~tree.is_leaf] for tree in model.trees]), kind="stable")]
        # The columns that are asked about first come first.
        self._features = lineage(
            [*(model.features[place] for place in dict.fromkeys(asked.tolist())), *model.all_needed]
        )
        readings: dict[str, list[Feature]] = {}
        for feature in self._features:
            if feature.derivation is None:
                readings.setdefault(feature.name, []).append(feature)
        self.fields = [_field(same) for same in readings.values()]

    def data(self) -> dict[str, Any]:
        """`MODEL`, as scorer.js reads it."""
        model, places = self._model, {feature.reading: place for place, feature in enumerate(self._features)}
        data = scorer_data(model, places)
        for entry, target, part in zip(data["targets"], model.targets, model.outputs, strict=True):
            entry |= {"title": target.words.question, "classes": target.class_names, "colours": class_colours(target)}
            entry |= {"start": part.start, "spelling": _POINTS if target.is_in_points else _spelling(target.unit)}
        columns = [
            {"inputs": [places[source.reading] for source in feature.inputs]}
            if feature.derivation
            else self._column(feature)
            for feature in self._features
        ]
        return data | {"columns": columns}

    def derivations(self) -> str:
        """`DERIVATIONS`, as scorer.js reads it: a function for each derived column, by its place."""
        functions = [
            f"{place}: (inputs) => {{ {' '.join(feature.derivation.to_javascript())} }}"
            for place, feature in enumerate(self._features)
            if feature.derivation
        ]
        return f"{{{', '.join(functions)}}}"

    def _column(self, feature: Feature) -> dict[str, Any]:
        """Each choice is encoded here, so that the script need know nothing of spellings and merges."""
        place = [field.name for field in self.fields].index(feature.name)
        field = self.fields[place]
        if feature.search:
            return {"field": place, "search": search_data(feature.search, feature.levels)}
        if field.reader == "text":
            return {"field": place, "texts": list(feature.codes_by_text.items())}
        if field.reader != "choice":
            limits = feature.profile and feature.profile.bounds
            if limits and feature.kind != "date":
                limits = plausible(limits)
            return {"field": place, "missing": list(feature.codes or ()), "limits": limits}
        codes = feature.encode_column(pd.Series([*field.choices, _ANOTHER], name=feature.name))
        return {"field": place, "codes": [None if np.isnan(code) else code for code in codes.tolist()]}


def _field(readings: list[Feature]) -> Field:
    """A formula and a split may read one column in different ways, and so know different categories."""
    first = readings[0]
    name, title, unit = first.name, first.title, first.unit
    if first.search and all(feature.is_list for feature in readings):
        options = _distinct(str(option) for feature in readings for option in feature.levels)
        return Field(name, title, "options", choices=options, separator=first.search.separator)
    if any(feature.search for feature in readings):
        return Field(name, title, "text")
    if any(feature.kind == "category" for feature in readings):
        spellings = (
            text for feature in readings for code in range(len(feature.levels)) for text in feature.spelt(code)
        )
        return Field(name, title, "choice", choices=_distinct(spellings))
    if first.kind == "date":
        return Field(name, title, "date", first.zone or "")
    if unit in CLOCK_UNITS:
        return Field(name, title, "clock", "h:mm:ss" if unit == DURATION else "hh:mm")
    return Field(name, title, "percent" if unit == PERCENT else "number", unit or "")


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    found: dict[str, str] = {}
    for text in texts:
        found.setdefault(fold(text), text)
    return tuple(found.values())


def _spelling(unit: str | None) -> dict[str, Any]:
    """How `numberText` in form.js shows a predicted number."""
    if unit in CLOCK_UNITS:
        return {"clock": {"seconds": unit == DURATION}}
    if unit == PERCENT:
        return {"times": 100, "after": PERCENT}
    before, _, after = show_value(0, unit).partition("0")
    return {"before": before, "after": after, "isMoney": bool(unit) and not is_measure(unit)}

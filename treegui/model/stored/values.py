"""Plain values in a stored model. A `ValueError` is reported as damage to the file."""

import math
from typing import Any

import numpy as np

Json = dict[str, Any]


def require(sound: object, flaw: str) -> None:
    if not sound:
        raise ValueError(flaw)


def finite(value: Any) -> float:
    require(isinstance(value, int | float) and math.isfinite(value), f"{value!r} is not a number")
    return float(value)


def finites(values: Any) -> tuple[float, ...]:
    return tuple(map(finite, values))


def optional_finite(document: Json, key: str) -> float | None:
    return finite(document[key]) if key in document else None


def is_place(value: Any, among: int) -> bool:
    return type(value) is int and 0 <= value < among


def filled(**entries: Any) -> Json:
    return {key: value for key, value in entries.items() if value is not None and value is not False and value != []}


def fields_of(record: object) -> Json:
    """Of a dataclass whose fields are stored under their own names."""
    return {name: _as_lists(value) for name, value in vars(record).items()}


def _as_lists(value: Any) -> Any:
    return list(map(_as_lists, value)) if isinstance(value, tuple) else value


def seconds(date: str) -> float:
    return int(np.datetime64(date, "us").astype(int)) / 1e6


def labels(values: Any) -> tuple[Any, ...]:
    sound = isinstance(values, list) and all(isinstance(value, str | int | float) for value in values)
    require(sound, "its categories are not a list of values")
    return tuple(values)


def column_fields(document: Json) -> Json:
    """Those that a feature and a target both have."""
    notation, unit = document.get("notation"), document.get("unit")
    require(notation in (None, ".", ",", "day-first", "month-first"), "a notation is unknown")
    require(isinstance(unit, str | None), "a unit is not text")
    return {
        "name": str(document["name"]),
        "label": str(document["label"]) if "label" in document else None,
        "notation": notation,
        "unit": unit,
        "spellings": {label: list(map(str, others)) for label, others in document.get("spellings", {}).items()},
        "codes": finites(document["codes"]) if "codes" in document else None,
    }

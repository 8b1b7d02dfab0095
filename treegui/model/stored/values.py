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


def filled(**entries: Any) -> Json:
    return {key: value for key, value in entries.items() if value is not None and value is not False and value != []}


def seconds(date: str) -> float:
    return int(np.datetime64(date, "us").astype(int)) / 1e6


def labels(values: Any) -> tuple[Any, ...]:
    sound = isinstance(values, list) and all(isinstance(value, str | int | float) for value in values)
    require(sound, "its categories are not a list of values")
    return tuple(values)


def spellings(document: Json) -> dict[str, list[str]]:
    return {label: list(map(str, others)) for label, others in document.get("spellings", {}).items()}


def readable_name(document: Json) -> str | None:
    return str(document["label"]) if "label" in document else None

"""A column becomes a feature or a target."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from treegui.base.arrays import Floats, Integers, Mask
from treegui.base.errors import TreeguiError
from treegui.base.words import find_name
from treegui.learn.prepare.columns import Column
from treegui.model.features import Feature
from treegui.model.profile import profile_of
from treegui.model.scope import Limit
from treegui.model.targets import ClassTarget, NumberTarget, Target
from treegui.table.categories import categories_of, label_key, label_text, looks_like_text
from treegui.table.filters import Filter
from treegui.table.units import CLOCK_UNITS

MAX_CLASSES = 250
_FEW_WHOLE_NUMBERS, _SHORTEST_SCALE = 10, 5
_CLASS_NAME = re.compile(r"(?i)(class|label|category|type|code|cluster|segment|group|species|digit)$")
_LARGEST_TARGET = 1e100


def encode_input(column: Column, rows: Integers, is_code: bool) -> tuple[Feature, Floats]:
    """Only `rows` decide the categories: one that is met elsewhere alone counts as unseen.

    An ordered column keeps all that it declares, since their places are known. Numbers that are codes are categories.
    """
    name, kind, series, style = column.name, column.kind, column.series, column.style
    if column.formula is not None:
        values = column.formula_values
        return replace(column.formula, profile=profile_of(kind, values[rows])), values
    if kind in ("number", "date") and not is_code:
        values = column.numbers
        if np.isinf(values).any() and len(infinite := rows[np.isinf(values[rows])]):
            raise TreeguiError(
                f"The column {name!r} has an infinite value in row {infinite[0] + 1:,}. "
                "Make it blank, or leave the column out."
            )
        notation = style.notation or ("." if kind == "number" else None)
        profile = profile_of(kind, values[rows])
        feature = Feature(name, kind, notation, unit=style.unit, profile=profile, codes=style.codes, zone=style.zone)
        return replace(feature, from_table=style.from_table), values
    ordered = bool(getattr(series.dtype, "ordered", False))
    met = series.take(rows)
    if ordered:
        met = pd.concat([met, pd.Series(series.cat.categories, dtype=series.dtype)])
    found = categories_of(met)
    spellings = {
        text: sorted({*found.spellings.get(text, ()), *style.spellings.get(text, ())} - {text})
        for text in ("", *map(label_text, found.labels))
        if text in found.spellings or text in style.spellings
    }
    feature = Feature(name, "category", None, tuple(found.labels), ordered, spellings, codes=style.codes)
    codes = column.shared(tuple(map(label_key, feature.levels)), lambda: feature.encode_column(series))
    return replace(feature, profile=profile_of("category", codes[rows]), from_table=style.from_table), codes


def limits_of(filters: Iterable[Filter], columns: Mapping[str, Column]) -> tuple[Limit, ...]:
    """The filters, as a model keeps them."""
    limits = []
    for condition in filters:
        column = columns[find_name(condition.column, columns)]
        rows = np.arange(0 if column.kind in ("number", "date") else len(column.series))  # Only categories need any.
        limits.append(Limit.of(condition, column.formula or encode_input(column, rows, is_code=False)[0]))
    return tuple(limits)


def encode_target(column: Column, wanted: Mask, task: str | None, counts: Floats | None) -> tuple[Target, Floats]:
    """`counts` says how many rows each stands for."""
    n_rows = int(wanted.sum() if counts is None else counts[wanted].sum())
    name, kind, series, style = column.name, column.kind, column.series, column.style
    if kind == "date":
        raise TreeguiError(f"{name!r} holds dates. A tree predicts classes or numbers.")
    if kind == "number":
        values = column.numbers
        known = values[wanted & ~np.isnan(values)]
        if (np.abs(known) > _LARGEST_TARGET).any():
            raise TreeguiError(f"The target {name!r} has an infinite value, or one beyond ±1e100.")
        is_amount = style.unit in CLOCK_UNITS or not are_classes(name, known, n_rows)
        if len(known) and (task == "regression" or (task is None and is_amount)):
            notation = style.notation or "."
            number = NumberTarget(name, notation=notation, unit=style.unit, codes=style.codes, formula=column.formula)
            return number, values
    found = categories_of(series if wanted.all() else series[wanted])
    if not found.labels:
        raise TreeguiError(f"The target {name!r} is blank in every row.")
    if task == "regression":
        raise TreeguiError(f"Regression needs numbers to predict, and {name!r} holds categories.")
    if len(found.labels) > MAX_CLASSES or (task is None and looks_like_text(len(found.labels), n_rows, 0)):
        raise TreeguiError(
            f"{name!r} has {len(found.labels):,} different values in {n_rows:,} rows: too many to predict as "
            f"classes (the limit is {MAX_CLASSES}, and they must repeat). Choose another column."
        )
    merged = [text for text in map(label_text, found.labels) if column.is_merged and text in style.spellings]
    spellings = {text: style.spellings[text] for text in merged}
    target = ClassTarget(name, tuple(found.labels), spellings=spellings, codes=style.codes, formula=column.formula)
    encode = partial(target.encode, series.to_frame())
    return target, column.shared(("classes", *map(label_key, found.labels)), encode)


def are_classes(name: str, numbers: Floats, n_rows: int) -> bool:
    """A few whole numbers are codes. Five or more that mostly run on by one are counts or ratings."""
    early = np.unique(numbers[:1000])
    if len(early) > _FEW_WHOLE_NUMBERS:
        return False
    distinct = np.union1d(early, numbers[np.isin(numbers, early, invert=True)])
    if (distinct % 1).any() or len(distinct) > min(_FEW_WHOLE_NUMBERS, max(3, n_rows / 2)):
        return False
    is_scale = len(distinct) >= _SHORTEST_SCALE and np.mean(np.diff(distinct) == 1) > 0.5
    return not is_scale or _CLASS_NAME.search(name) is not None

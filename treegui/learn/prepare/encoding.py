"""A column becomes a feature or a target."""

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
from treegui.model.targets import KINDS, ClassTarget, ColumnToPredict, Target
from treegui.table.categories import categories_of, label_key, label_text
from treegui.table.filters import Filter

_LARGEST_TARGET = 1e100  # Totals of squares are then still far from overflow.


def encode_input(column: Column, rows: Integers, is_code: bool, as_ordered: bool = False) -> tuple[Feature, Floats]:
    """Only `rows` decide the categories: one that is met elsewhere alone counts as unseen.

    An ordered column keeps all that it declares, since their places are known. Numbers that are codes are categories.
    `as_ordered` orders all of a column's categories as they are sorted.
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
    met = series if as_ordered else series.take(rows)
    if ordered:
        met = pd.concat([met, pd.Series(series.cat.categories, dtype=series.dtype)])
    found = categories_of(met)
    spellings = {
        text: sorted({*found.spellings.get(text, ()), *style.spellings.get(text, ())} - {text})
        for text in ("", *map(label_text, found.labels))
        if text in found.spellings or text in style.spellings
    }
    feature = Feature(name, "category", None, tuple(found.labels), ordered or as_ordered, spellings, codes=style.codes)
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


def encode_target(
    column: Column, wanted: Mask, task: str | None, counts: Floats | None, known: Target | None = None
) -> tuple[Target, Floats]:
    """The target, and its truth in all the table's rows. `counts` says how many rows each stands for.

    Unless it is `known` or a `task` is given, the first kind that suits the column takes it, or else it holds classes.
    """
    name, series = column.name, column.series
    numbers = column.numbers[wanted & ~np.isnan(column.numbers)] if column.kind == "number" else np.zeros(0)
    if (np.abs(numbers) > _LARGEST_TARGET).any():
        raise TreeguiError(f"The target {name!r} has an infinite value, or one beyond ±1e100.")
    cells = series if wanted.all() else series[wanted]
    if not cells.count():
        raise TreeguiError(f"The target {name!r} is blank in every row.")
    if known:
        target = replace(known, name=name)
    else:
        n_rows = int(wanted.sum() if counts is None else counts[wanted].sum())
        shown = ColumnToPredict(name, column.kind, cells, numbers, n_rows, column.style, column.is_merged, task)
        kind = KINDS[task] if task else next((kind for kind in KINDS.values() if kind.suits(shown)), ClassTarget)
        target = replace(kind.from_column(shown), codes=column.style.codes, formula=column.formula)
    return target, column.shared(target, partial(target.encode, series.to_frame()))

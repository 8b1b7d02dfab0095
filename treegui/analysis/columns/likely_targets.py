"""The columns that a user most likely wants to predict, judged by their names, places and values."""

import re
from dataclasses import dataclass

import pandas as pd

from treegui.base.progress import Progress
from treegui.base.words import count, fold, percent, shortened
from treegui.learn.prepare.columns import Column, columns_of
from treegui.learn.prepare.identifiers import Role
from treegui.table.categories import label_text
from treegui.table.databases.systems import SAMPLE_WEIGHT
from treegui.table.kinds import as_floats
from treegui.table.read import Table
from treegui.table.summary import summarise

_OUTCOME_WORDS = frozenset({
    "target", "label", "class", "outcome", "result", "response", "responded", "y", "status", "churn", "churned",
    "attrition", "default", "fraud", "survived", "purchase", "purchased", "bought", "converted", "approved",
    "diagnosis", "species", "price", "sales", "revenue", "profit", "score", "rating", "satisfaction",
})  # fmt: skip
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_MOST_OFFERED = 4  # Few enough to take in at a glance.
_MOST_CLASSES = 12  # Words with more values are seldom an outcome.
_LONGEST_CLASS = 20  # Characters, so that a line has room for several classes.
_SAMPLE = 20_000  # Enough rows to count a column's distinct values.
# Points for a column. A name like an outcome's counts more than its place. Tables tend to put their outcome last or
# first, and many outcomes are yes or no.
_FOR_NAME, _FOR_LAST, _FOR_FIRST, _FOR_TWO_VALUES, _FOR_CLASSES = 4.0, 2.5, 1.5, 1.0, 0.5
_AGAINST_BLANKS = 4.0  # Times the share of blank cells, so that an empty column loses what its name gains.
_WEIGHT_DRIFT = 0.1  # How far the mean of weights may move from 1 once rows are dropped. More would take in ratios.


@dataclass(frozen=True)
class LikelyTarget:
    name: str
    about: str  # Its values, in a few words.


def likely_targets(table: Table, progress: Progress) -> list[LikelyTarget]:
    """Likeliest first. Identifiers, text, dates, constants, row weights and columns of many categories are left out.

    So is a column that earns no points, even if that leaves the list short.
    """
    usable = []
    for column in columns_of(table).values():
        progress.check()
        if column.kind in ("number", "category") and column.role is Role.ORDINARY and not _describes_the_sample(column):
            usable.append(column)
    points, inputs = {}, [column for column in usable if not column.style.from_table] or usable
    for column in usable:
        sample = _sample_of(column)
        n_values = sample.nunique()
        if n_values > 1 and (column.kind == "number" or n_values <= _MOST_CLASSES):
            points[column] = _points_for(column, sample, inputs)
    best = sorted(points, key=lambda column: -points[column])[:_MOST_OFFERED]
    return [LikelyTarget(column.name, _about(column)) for column in best if points[column] > 0]


def _sample_of(column: Column) -> pd.Series:
    return column.series.iloc[:: max(len(column.series) // _SAMPLE, 1)]


def _describes_the_sample(column: Column) -> bool:
    """Whether it says how a row came into the table, and nothing of its subject: the row's file, or its weight.

    Survey weights are scaled to add up to the number of rows, so they are fractions that average 1.
    """
    if column.style.names_source or column.style.is_weight or column.name == SAMPLE_WEIGHT:
        return True
    if column.kind != "number" or column.style.unit:
        return False
    values = pd.Series(as_floats(_sample_of(column))).dropna()
    return bool(values.min() >= 0 and (values % 1).any() and abs(values.mean() - 1) <= _WEIGHT_DRIFT)


def _points_for(column: Column, sample: pd.Series, usable: list[Column]) -> float:
    points = -_AGAINST_BLANKS * float(sample.isna().mean())
    if not _OUTCOME_WORDS.isdisjoint(map(fold, _WORDS.findall(column.name)[-1:])):
        points += _FOR_NAME
    if column is usable[-1]:
        points += _FOR_LAST
    elif column is usable[0]:
        points += _FOR_FIRST
    if sample.nunique() == 2:
        points += _FOR_TWO_VALUES
    elif column.kind == "category":
        points += _FOR_CLASSES
    return points


def _about(column: Column) -> str:
    shares = column.series.value_counts(normalize=True)
    shares = shares[shares > 0]
    if len(shares) == 2:
        return ", ".join(
            f"{percent(share)} {shortened(label_text(label), _LONGEST_CLASS)}"
            for label, share in zip(shares.index.tolist(), shares.tolist(), strict=True)
        )
    if column.kind == "category":
        return count(len(shares), "category", "categories")
    return summarise(column.series).extent

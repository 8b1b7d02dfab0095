"""Rows that two stacked tables both hold, as when one export begins before the last one ended."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegui.base.arrays import Integers
from treegui.base.words import count
from treegui.table.notation import source_column

_SAMPLE_ROWS = 10_000  # Enough to tell how often two rows agree in a column.
_FALSE_ALARMS = 0.001  # The share of stacks in which rows that are alike by chance are taken for an overlap.
_TIMES_CHANCE = 3  # An overlap has so many times the rows that chance would give, however large the tables.
_MOST_NOTES = 3  # More would bury the other notes.


@dataclass(frozen=True, eq=False)
class Overlap:
    earlier: str
    later: str
    rows: Integers  # Of the later table, by their places in the stack.


def overlap_notes(frame: pd.DataFrame) -> list[str]:
    found = sorted(overlaps(frame), key=lambda overlap: -len(overlap.rows))
    notes = [f"{one.earlier} and {one.later} share {count(len(one.rows), 'row')}." for one in found[:_MOST_NOTES]]
    if n_others := sum(len(one.rows) for one in found[_MOST_NOTES:]):
        notes.append(f"Other tables share {count(n_others, 'row')} more.")
    return notes


def overlaps(frame: pd.DataFrame) -> list[Overlap]:
    """Rows are compared in the columns that every table fills. Those that may be alike by chance are no overlap."""
    if (source := source_column(frame)) is None or frame.empty:
        return []
    parts, labels = pd.factorize(frame[source], use_na_sentinel=False)
    sizes = np.bincount(parts).astype(float)
    sample = frame.iloc[:: len(frame) // _SAMPLE_ROWS + 1]
    chances = {
        name: float((sample[name].value_counts(normalize=True, dropna=False) ** 2).sum())
        for name, column in frame.items()
        if name != source and np.bincount(parts[column.notna().to_numpy()], minlength=len(sizes)).all()
    }
    chance = float(np.prod(list(chances.values())))  # That two rows are alike.
    if len(sizes) < 2 or _TIMES_CHANCE * chance * sizes.min() >= 1:
        return []
    rows, codes = _alike(frame[sorted(chances, key=chances.__getitem__)])
    alike = pd.DataFrame({"row": rows, "code": codes, "part": parts[rows]})
    alike["copy"] = alike.groupby(["code", "part"]).cumcount()
    # Columns that go together make rows alike more often, as those within one table show.
    chance = max(chance, alike["copy"].sum() / max((sizes * (sizes - 1) / 2).sum(), 1))
    alike["earlier"] = alike.groupby(["code", "copy"])["part"].transform("min")
    n_pairs = len(sizes) * (len(sizes) - 1) / 2
    found = []
    for _, repeats in alike[alike["earlier"] < alike["part"]].groupby(["earlier", "part"]):
        earlier, later = int(repeats["earlier"].iloc[0]), int(repeats["part"].iloc[0])
        if _is_beyond_chance(len(repeats), chance * sizes[earlier] * sizes[later], n_pairs):
            found.append(Overlap(str(labels[earlier]), str(labels[later]), repeats["row"].to_numpy()))
    return found


def _alike(frame: pd.DataFrame) -> tuple[Integers, Integers]:
    """The rows that equal some other, and a code that equal ones share. Each column leaves fewer rows to compare."""
    rows, codes = np.arange(len(frame)), np.zeros(len(frame), np.int64)
    for place, (_, column) in enumerate(frame.items()):
        of_column, values = pd.factorize(column.take(rows) if place else column, use_na_sentinel=False)
        codes = pd.factorize(codes * len(values) + of_column)[0] if place else of_column
        is_shared = np.bincount(codes)[codes] > 1
        rows, codes = rows[is_shared], codes[is_shared]
    return rows, codes


def _is_beyond_chance(found: int, expected: float, n_tests: float) -> bool:
    """Whether more rows are alike than chance would give, by Chernoff's bound on a Poisson count."""
    if found < _TIMES_CHANCE * expected:
        return False
    return not expected or bool(found * np.log(found / expected) - found + expected > np.log(n_tests / _FALSE_ALARMS))

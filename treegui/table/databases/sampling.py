"""The database draws a random sample, which is the same each time while the table stays the same."""

import math

import numpy as np
import pandas as pd
import pyarrow as pa

from treegui.base.arrays import Integers
from treegui.base.errors import TreeguiError
from treegui.table.cells import Cells
from treegui.table.databases.selection import Selection

_MOST_CLASSES = 20  # With more, the column is more likely an amount or a code.
_SCARCE = 0.1  # Of two classes, a share below which a plain sample holds too few.
_SPARE = 6  # So many standard deviations more rows are drawn than are wanted, and the surplus is dropped here.
_PRIME = 2**31 - 1  # Its square fits in 64 bits.


def is_scarce(outcome: pd.Series) -> bool:
    """Whether a column of a plain sample has a few classes, of which a sample should keep more of some."""
    shares = outcome.value_counts(normalize=True)
    shares = shares[shares > 0]
    return len(shares) == 1 or (1 < len(shares) <= _MOST_CLASSES and bool(shares.min() < _SCARCE / (len(shares) - 1)))


def draw(selection: Selection, n_rows: int, size: int, outcome: str | None) -> list[Cells]:
    """`size` of the `n_rows`. Each value of an `outcome` gets an equal part, as far as it has the rows.

    With an `outcome`, a last column says how many of the table's rows each row stands for.
    """
    connection, flavour = selection.connection, selection.flavour
    stratum, sizes = _strata(selection, outcome) if outcome else ("0", np.array([n_rows]))
    wanted = _quotas(sizes, size)
    shares = np.minimum((wanted + _SPARE * np.sqrt(wanted) + _SPARE**2) / np.maximum(sizes, 1), 1)
    branches = " ".join(f"WHEN {place} THEN {share:.17e}" for place, share in enumerate(shares))
    source = _drawn_rows(selection, f"CASE {stratum} {branches} END")
    connection.progress.report("Drawing a sample")
    for statement in flavour.seed:
        connection.rows(statement)
    *columns, last = selection.read(selection.select(source, [stratum]), size)

    strata, random = last.values.cast(pa.int64()).to_numpy(), np.random.default_rng(0)
    members = [np.flatnonzero(strata == place) for place in range(len(sizes))]
    if any(n_wanted and not len(rows) for rows, n_wanted in zip(members, wanted, strict=True)):
        raise TreeguiError("The sample lacks rows that were counted a moment before. Try again.")
    members = [random.permutation(rows)[:n_wanted] for rows, n_wanted in zip(members, wanted, strict=True)]
    kept = np.sort(np.concatenate(members))
    weights = sizes / np.maximum([len(rows) for rows in members], 1)
    drawn = [column.pick(kept) for column in columns]
    return [*drawn, Cells(weights[strata[kept]])] if outcome else drawn


def _strata(selection: Selection, outcome: str) -> tuple[str, Integers]:
    """What gives each row's stratum, and the rows in each. The last holds the blanks, and any stray values."""
    flavour = selection.flavour
    text = flavour.cast(selection.value(outcome), "text")
    selection.connection.progress.report("Counting the outcomes")
    counted = selection.connection.rows(f"SELECT {text}, {flavour.count} FROM {selection.rows} AS t GROUP BY {text}")
    by_value = sorted(((int(str(n_rows)), str(value)) for value, n_rows in counted if value is not None), reverse=True)
    listed = by_value[:_MOST_CLASSES]
    if not listed:
        raise TreeguiError(f"{outcome!r} is blank in every row.")
    branches = " ".join(f"WHEN {flavour.literal(value)} THEN {place}" for place, (_, value) in enumerate(listed))
    sizes = [n_rows for n_rows, _ in listed]
    rest = sum(int(str(n_rows)) for _, n_rows in counted) - sum(sizes)
    return f"CASE {text} {branches} ELSE {len(listed)} END", np.array([*sizes, rest])


def _quotas(sizes: Integers, size: int) -> Integers:
    """The last stratum gets its usual share. What a small one leaves of its equal part goes to the others."""
    quotas = np.zeros(len(sizes), np.int64)
    quotas[-1] = math.ceil(size * int(sizes[-1]) / int(sizes.sum()))
    for done, place in enumerate(np.argsort(sizes[:-1], kind="stable")):
        quotas[place] = min(sizes[place], max((size - quotas.sum()) // (len(sizes) - 1 - done), 1))
    return quotas


def _drawn_rows(selection: Selection, share: str) -> str:
    """What follows FROM, to keep each row with this chance."""
    flavour = selection.flavour
    if flavour.random:
        return f"{flavour.unmerged.format(selection.rows)} AS t WHERE {flavour.random} < {share}"

    def reduced(number: str) -> str:
        return f"({flavour.modulo.format(number, _PRIME)})"

    # Copies of a row share its hash, and are told apart by their place. Squaring scatters numbers that are close.
    place = f"ROW_NUMBER() OVER (PARTITION BY {flavour.row_hash} ORDER BY {flavour.row_hash})"
    key = f"ABS({reduced(flavour.cast(flavour.row_hash, 'bigint'))}) + {place}"
    scattered = reduced("t.treegui_key * 48271 + 12345")
    for _ in range(2):
        scattered = reduced(f"{scattered} * {scattered} + 1013904223")
    keyed = f"(SELECT t.*, {key} AS treegui_key FROM {selection.rows} AS t)"
    return f"{keyed} AS t WHERE {scattered} < {_PRIME} * {share}"

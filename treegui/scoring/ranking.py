"""The list to act on: rows in the order in which to take them, cut to a count or a share."""

import numbers
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Array, Integers
from treegui.base.errors import TreeguiError
from treegui.base.words import count
from treegui.model.predictor import Predictor, Results


@dataclass(frozen=True)
class Top:
    """How long the list is. With neither a count nor a share, it has all the rows that the model acts on."""

    rows: int | None = None
    share: float | None = None

    @classmethod
    def of(cls, given: object) -> "Top":
        """From a count such as 500, or a share such as 0.2 or "20%"."""
        size = given
        if isinstance(given, str):
            with suppress(ValueError):
                text = given.strip()
                if text.endswith("%") and 0 < float(text[:-1]) <= 100:
                    return cls(share=float(text[:-1]) / 100)
                size = float(text)
        if isinstance(size, numbers.Real) and not isinstance(size, bool):
            if 0 < float(size) < 1:
                return cls(share=float(size))
            if float(size) >= 1 and float(size).is_integer():
                return cls(rows=int(float(size)))
        raise TreeguiError(f"top must be a number of rows, such as 500, or a share, such as '20%', not {given!r}.")


@dataclass(frozen=True, eq=False)
class Ranking:
    rows: Integers  # Best first.
    notes: list[str]


def ranking(model: Predictor, results: Results, top: Top) -> Ranking:
    """The rows that the model acts on come first, so that decisions set by hand hold. Ties keep the table's order."""
    keys, length = _keys_and_length(model, results)
    order = np.lexsort([np.negative(key, dtype=float) for key in reversed(keys)])
    if top.rows is not None:
        length = top.rows
    elif top.share is not None:
        length = max(round(top.share * len(order)), 1)
    notes = []
    if 0 < length < len(order):
        is_tied = np.all([key[order] == key[order[length]] for key in keys], axis=0)  # With the first row left out.
        if n_taken := int(is_tied[:length].sum()):
            notes.append(
                f"The list ends among {is_tied.sum():,} rows that the model ranks alike, "
                f"and takes the first {count(n_taken, 'row')} of those."
            )
    return Ranking(order[:length], notes)


def _keys_and_length(model: Predictor, results: Results) -> tuple[list[Array], int]:
    """What to sort by, the most important first and higher for better; and how many rows the model acts on."""
    target, values, amounts = model.target, results.values[:, model.outputs[0]], results.amounts
    if not target.can_decide:
        if results.leaves is None:
            return [target.merit(values)], len(values)
        return [target.merit(values)], round(target.treated_shares(model.tree)[results.leaves].sum())
    if results.leaves is not None and model.tree.amounts is not None:
        amounts = model.tree.amounts[results.leaves]
    is_acted_on = results.decisions[0] == target.acted_on
    return [is_acted_on, target.merit(values, amounts), values[:, target.acted_on]], int(is_acted_on.sum())

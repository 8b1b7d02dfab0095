"""Which figures of test rows, or of another table's rows, are shown nowhere, so that none gives one row's value away.

To hide the figure of a group of one row is not enough: a reader could take the other groups from their total. So such
a *lone* group gets a *partner*. The figures of both are withheld, and every total that is shown holds both or neither.

Groups are given in the order of their predictions, and a partner is a neighbour in that order. A running total or a
curve then only has to pass over the point between the two.
"""

import numpy as np

from treegui.base.arrays import Array, Integers, Mask
from treegui.metrics.gains import rows_in
from treegui.metrics.sample import FEWEST_TO_SHOW, Sample


def are_too_few(rows: Array) -> Mask:
    """The rate, the average or the total of so few rows says little, and could give one row's value away."""
    return np.asarray((rows > 0) & (rows < FEWEST_TO_SHOW))


def lone_pairs(rows: Array, decisions: Array | None) -> tuple[Integers, Integers]:
    """The places of the lone groups, and those of their partners.

    A partner is the smaller neighbour. But one with the same decision comes first, as each decision's total is shown.
    """
    filled = np.flatnonzero(rows)
    sizes, kinds = rows[filled], np.zeros(len(filled)) if decisions is None else decisions[filled]
    lone = np.flatnonzero((sizes == 1) & (len(filled) > 1))

    def cost(neighbours: Integers) -> Array:
        within = neighbours.clip(0, len(filled) - 1)
        return np.where(within == neighbours, sizes[within] + sizes.sum() * (kinds[within] != kinds[lone]), np.inf)

    before, after = cost(lone - 1), cost(lone + 1)
    takes_next = np.where(before == after, lone % 2 == 0, after < before)  # A run of lone groups falls into twos.
    return filled[lone], filled[np.where(takes_next, lone + 1, lone - 1)]


def withheld(rows: Array, decisions: Array | None = None) -> Mask:
    is_withheld = are_too_few(rows)
    is_withheld[lone_pairs(rows, decisions)[1]] = True
    return is_withheld


def withheld_nodes(parents: Integers, rows: Array, ranked_leaves: Integers, decisions: Array) -> Mask:
    """Also each node that holds only one group of a pair. All but `ranked_leaves` have an entry for each node."""
    is_withheld = are_too_few(rows)
    first, second = (ranked_leaves[places] for places in lone_pairs(rows[ranked_leaves], decisions[ranked_leaves]))
    while (are_apart := first != second).any():  # They climb until they meet. A parent comes before its children.
        first, second = np.minimum(first, second)[are_apart], np.maximum(first, second)[are_apart]
        is_withheld[second] = True
        second = parents[second]
    return is_withheld


def ranks(merits: Array, sample: Sample, decisions: Array) -> Integers:
    """For a curve: each row's step, from 0 for the highest merit. A lone row shares the step of its partner."""
    distinct, steps = np.unique(-merits, return_inverse=True)
    of_steps, starts_step = np.zeros(len(distinct)), np.ones(len(distinct), bool)
    of_steps[steps] = decisions
    starts_step[np.maximum(*lone_pairs(rows_in(sample, steps, len(distinct)), of_steps))] = False
    return np.asarray(np.cumsum(starts_step)[steps] - 1)

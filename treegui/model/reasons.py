"""Why a scorecard scored a row as it did: the columns that count most toward the outcome, against the average row.

The SQL and the web page repeat `Reasons.moves`. It counts in whole ticks (see `Line.rates`), so that all rank alike.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from treegui.base.arrays import Array, Floats, Integers
from treegui.model.routing import Columns

if TYPE_CHECKING:
    from treegui.model.kinds import Scorecard

MOST_REASONS = 4  # As is customary on a notice of refusal.


@dataclass(frozen=True, eq=False)
class Reasons:
    model: "Scorecard"

    @cached_property
    def lines(self) -> dict[str, list[int]]:
        """By the name that a reason gives, the places of its lines. The parts of a date are one reason."""
        found: dict[str, list[int]] = {}
        for place, line in enumerate(self.model.lines):
            found.setdefault(self.model.features[line.feature].subject, []).append(place)
        return found

    @property
    def n_given(self) -> int:
        return min(MOST_REASONS, len(self.lines))

    @property
    def follows_prediction(self) -> bool:
        """Among several classes of equal interest, the reasons are those for the predicted one."""
        return len(self.model.base) > 1 and not self.model.target.has_one_figure

    @cached_property
    def weights(self) -> Integers:
        """For each class that may be explained, how much each total counts. Only a lead over the others helps it."""
        n_totals = len(self.model.base)
        if n_totals == 1:
            return np.array([[self.model.scale.toward_outcome]])
        leads = n_totals * np.eye(n_totals, dtype=np.int64) - 1
        return leads if self.follows_prediction else leads[[self.model.target.outcome]]

    @property
    def ticks_in_a_point(self) -> float:
        return float(10.0**self.model.scale.decimals)

    @cached_property
    def averages(self) -> Floats:
        """For each column and each row of `weights`: the ticks of the average training row."""
        lines, n_totals = self.model.lines, len(self.model.base)
        sums = [
            np.sum([lines[at].average or [0.0] * n_totals for at in places], axis=0) for places in self.lines.values()
        ]
        return np.rint(np.reshape(sums, (-1, n_totals)) @ self.weights.T * self.ticks_in_a_point)

    def moves(self, columns: Columns, decisions: Array) -> Floats:
        """For each row and column, how many ticks further toward the outcome it counts than for the average row."""
        model, n_rows = self.model, len(decisions)
        moves = np.empty((len(self.lines), n_rows))
        for column, places in enumerate(self.lines.values()):
            points = sum(model.lines[at].points_of(columns, n_rows, model.scale.decimals) for at in places)
            ticks = np.rint(np.einsum("rt,ct->rc", points, self.weights * self.ticks_in_a_point))
            by_class = ticks - self.averages[column]
            moves[column] = by_class[np.arange(n_rows), decisions] if self.follows_prediction else by_class[:, 0]
        return moves.T

    def ranked(self, moves: Floats) -> Integers:
        """For each row, the places of its reasons among the columns, the strongest first, and then -1."""
        order = np.argsort(-moves, axis=1, kind="stable")[:, : self.n_given]
        return np.where(np.take_along_axis(moves, order, axis=1) > 0, order, -1)

"""What a comparison finds: both sides of every node, whom to treat, who is harmed, and the parts of a change."""

from dataclasses import dataclass

import numpy as np

from treegui.analysis.analysis import Analysis, once_for_each_analysis
from treegui.base.arrays import TINY, Floats, Integers
from treegui.metrics.sample import FEWEST_TO_SHOW
from treegui.metrics.scores import Estimate
from treegui.metrics.sides import Sides
from treegui.model.targets import DifferenceTarget, Experiment
from treegui.model.tree import Tree
from treegui.results.segments import Segments

_SMALL_SHARE = 1 / 3  # Of two branches, one so small is the natural one to name.


def compared_target(analysis: Analysis) -> DifferenceTarget:
    target = analysis.model.target
    assert isinstance(target, DifferenceTarget)
    return target


def trained_sides(analysis: Analysis) -> Sides:
    """Of each node."""
    return compared_target(analysis).sides_in(analysis.model.tree)


@once_for_each_analysis
def tested_sides(analysis: Analysis) -> Sides | None:
    """Of each node, in the rows that test the model."""
    if (rows := analysis.rows.tested) is None:
        return None
    target, tree = compared_target(analysis), analysis.model.tree
    figures = target.node_sides(tree, analysis.leaves[rows.rows], rows.truth[0][rows.rows], rows.sample)
    return Sides(figures, target.are_rates)


def fairest_sides(analysis: Analysis) -> Sides:
    tested = tested_sides(analysis)
    return trained_sides(analysis) if tested is None else tested


def sides_of_all_rows(analysis: Analysis) -> Sides:
    """The training rows and the model's own test rows, as one group. No search chose it, so it is the surest."""
    trained, tested = trained_sides(analysis)[[0]], tested_sides(analysis)
    if tested is None or not analysis.rows.are_own:
        return trained
    return Sides(np.concatenate([trained.figures, tested.figures[:1]]), trained.are_rates).pooled()


def shown_estimate(sides: Sides, group: int) -> Estimate:
    """Nothing, where a side has so few rows that its mean would say little, and could give one row away."""
    return sides.estimate(group) if sides.rows[group].min() >= FEWEST_TO_SHOW else Estimate(np.nan)


def segment_sides(segments: Segments) -> Sides:
    """Of the rows that a segment table counts, whose outcome must be known."""
    assert isinstance(segments.target, DifferenceTarget) and segments.gains.sides is not None
    return Sides(segments.gains.sides, segments.target.are_rates)


def sign_of(difference: Estimate) -> int:
    """0 unless its interval lies wholly on one side of nothing."""
    return int(difference.low > 0) - int(difference.high < 0)


# Experiments


@dataclass(frozen=True)
class Treatment:
    """What treating some rows comes to, against treating none."""

    share: float
    rows: float
    effect: Estimate  # On each of them.
    payoff: Estimate  # Of them all.


def treatment(target: Experiment, groups: Sides, shares: Floats) -> Treatment:
    """`shares` says how much of each group is treated."""
    share = float(groups.weight.sum(axis=1) @ shares / max(groups.weight.sum(), TINY))
    if not share:
        return Treatment(0.0, 0.0, Estimate(np.nan), Estimate(0.0, 0.0, 0.0))
    rows, effect = share * float(groups.rows.sum()), shown_estimate(groups.pooled(shares), 0)
    payoff, *ends = (rows * target.offer.payoffs(np.array([effect.value, effect.low, effect.high]))).tolist()
    return Treatment(share, rows, effect, Estimate(payoff, *sorted(ends)))


def harmed_leaves(analysis: Analysis, direction: float) -> list[int]:
    """Those in which the effect goes against the `direction`, beyond chance in the test rows or in the training rows.

    That is two chances to be wrong, and a search picks groups that stand out. So the other rows must lean the same way.
    """
    tree, trained, tested = analysis.model.tree, trained_sides(analysis), tested_sides(analysis)

    def is_harmed(leaf: int) -> bool:
        found = [trained.estimate(leaf), *([] if tested is None else [shown_estimate(tested, leaf)])]
        if direction * tree.value[leaf, 0] >= 0 or any(direction * each.value > 0 for each in found):
            return False
        return any(direction * sign_of(each) < 0 for each in found)

    return sorted(filter(is_harmed, tree.leaves.tolist()), key=lambda leaf: direction * tree.value[leaf, 0])


# Periods


@dataclass(frozen=True, eq=False)
class Change:
    """The change between two periods, divided among a tree's leaves. The parts add up to the whole."""

    tree: Tree
    nodes: Sides

    @property
    def leaves(self) -> Sides:
        return self.nodes[self.tree.leaves]

    @property
    def whole(self) -> Estimate:
        return self.nodes.estimate(0)

    @property
    def mix(self) -> float:
        return float(self.leaves.parts[0].sum())

    @property
    def rate(self) -> float:
        return float(self.leaves.parts[1].sum())

    @property
    def rate_error(self) -> float:
        """The standard error of the whole rate part."""
        leaves = self.leaves
        variances = leaves.shares.mean(axis=1) ** 2 * leaves.error_variance.sum(axis=1)
        return float(np.sqrt(variances[leaves.rows.all(axis=1)].sum()))

    @property
    def against(self) -> Integers:
        """The leaves whose own figure moved against the whole."""
        return self.tree.leaves[self.leaves.difference * self.whole.value < 0]

    @property
    def is_reversed(self) -> bool:
        """Whether the whole clearly moved, and against its parts: most of them, or all of them taken together."""
        on_both, way = int(self.leaves.rows.all(axis=1).sum()), sign_of(self.whole)
        if not way or on_both < 2:
            return False
        clearly_against = sum(sign_of(change) == -way for change in self.leaves.estimates)
        # Where only the mix moved, most groups go against the whole half the time, by chance.
        errors_needed = 1 if 2 * len(self.against) > on_both else 2
        return 2 * clearly_against > on_both or -way * self.rate > errors_needed * self.rate_error

    @property
    def node_shares(self) -> Floats:
        return np.asarray(self.nodes.weight / np.maximum(self.nodes.weight[0], TINY))

    def main_shift(self) -> tuple[int, float]:
        """The node whose share, moving against all the other rows, gives most of the mix part; and what it gives."""
        tree, leaves, shares = self.tree, self.leaves, self.node_shares
        totals = np.zeros(len(tree))
        periods = np.maximum((leaves.weight > 0).sum(axis=1), 1)
        totals[tree.leaves] = leaves.shares.mean(axis=1) * np.nansum(leaves.mean, axis=1) / periods
        usual, moved = shares.mean(axis=1), np.diff(shares)[:, 0]
        levels = tree.sum_up(totals) / np.maximum(usual, TINY)
        given = moved * (levels - levels[0]) / np.maximum(1 - usual, 1e-9)
        merit = np.round(given[1:] / (self.mix or 1), 6)
        node = 1 + int(np.lexsort((moved[1:] < 0, usual[1:] > _SMALL_SHARE, -merit))[0])
        return node, float(given[node])


def change_of(analysis: Analysis) -> Change:
    return Change(analysis.model.tree, trained_sides(analysis))

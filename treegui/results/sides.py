"""What a comparison finds: both sides of every node and, in an experiment, whom to treat and who is harmed."""

from dataclasses import dataclass

import numpy as np

from treegui.analysis.analysis import Analysis, once_for_each_analysis
from treegui.base.arrays import TINY, Floats
from treegui.metrics.sample import FEWEST_TO_SHOW
from treegui.metrics.scores import Estimate
from treegui.metrics.sides import Sides
from treegui.model.targets import DifferenceTarget, Experiment
from treegui.results.segments import Segments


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

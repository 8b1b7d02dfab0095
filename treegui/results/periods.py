"""The change between two periods: its mix part and its rate part, and the group that gives most of each."""

from dataclasses import dataclass

import numpy as np

from treegui.analysis.analysis import Analysis, once_for_each_analysis
from treegui.base.arrays import TINY, Floats, Integers, totals_by
from treegui.metrics.scores import Estimate
from treegui.metrics.sides import Sides, mix_and_rate
from treegui.model.lines import Branch
from treegui.model.tree import Tree
from treegui.model.words.conditions import Rule, rule_of
from treegui.results.sides import sign_of, trained_sides

_SMALL_SHARE = 1 / 3  # Of two branches, one so small is the natural one to name.
# A group is named for the rate part if it gives at least half, and so many times its share of the rows.
_MOST_OF_IT, _STANDS_OUT = 0.5, 1.25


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


@dataclass(frozen=True)
class RateChange:
    """What the rows that meet a rule give to the rate part."""

    rule: Rule
    part: float  # As a share of the whole rate part.
    share: float  # Of the rows.

    @property
    def stands_out(self) -> bool:
        return self.part >= max(_STANDS_OUT * self.share, _MOST_OF_IT)

    @property
    def merit(self) -> tuple[bool, float]:
        """The number is the squared error that is explained by setting these rows' change apart from the others'."""
        excess = max(self.part - self.share, 0)
        return self.stands_out, excess**2 / max(self.share * (1 - self.share), 1e-9)


@once_for_each_analysis
def main_rate_change(analysis: Analysis) -> RateChange | None:
    """The group whose own change gives most of the rate part, if one does.

    It need not be a leaf, or even a node: a town that rose as a whole may have been divided to show a change in the
    mix. So conditions are dropped from the best node's rule, for as long as that describes the change better.
    """
    model, change = analysis.model, change_of(analysis)
    tree, by_leaf = model.tree, np.zeros(len(model.tree))
    by_leaf[tree.leaves] = change.leaves.parts[1] / change.rate
    parts, shares = tree.sum_up(by_leaf).tolist(), change.node_shares.mean(axis=1).tolist()
    node = max(range(1, len(tree)), key=lambda node: RateChange({}, parts[node], shares[node]).merit)
    best = RateChange(rule_of(tree, node, model.features), parts[node], shares[node])
    while analysis.rows.are_own and len(best.rule) > 1:
        wider_rules = [{at: test for at, test in best.rule.items() if at != dropped} for dropped in best.rule]
        wider = max((_counted(analysis, node, rule) for rule in wider_rules), key=lambda group: group.merit)
        if wider.merit < best.merit:
            break
        best = wider
    return best if best.stands_out else None


def _counted(analysis: Analysis, node: int, rule: Rule) -> RateChange:
    """On the training rows, for a rule that has some of a node's conditions."""
    tree, problem = analysis.model.tree, analysis.problem
    is_in_group = np.ones(len(problem.rows), bool)
    for above, branch in zip(tree.path(node), tree.branches_to(node), strict=False):
        if tree["feature"][above] in rule:
            is_in_group &= Branch(tree.split(above), branch).passes(problem.columns, problem.rows)
    values, periods = problem.truth[0][problem.rows].T
    cells, weights = 2 * analysis.leaves[problem.rows] + periods.astype(int), problem.sample.weights
    weight, total = (
        totals_by(cells, weights * is_in_group * part, 2 * len(tree)).reshape(-1, 2) for part in (1, values)
    )
    shares = weight / totals_by(periods.astype(int), weights, 2)
    rate_parts = mix_and_rate(shares, total / np.maximum(weight, TINY))[1]
    return RateChange(rule, rate_parts.sum() / change_of(analysis).rate, shares.sum(axis=0).mean())

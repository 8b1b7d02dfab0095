"""The data of the curves: gains, calibration, and the payoff by the tree's size."""

from dataclasses import dataclass, replace

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Floats, Integers
from treegui.base.progress import Progress
from treegui.learn import pruning
from treegui.learn.figures import mean_worth, tally
from treegui.metrics.sample import FEWEST_TO_SHOW
from treegui.metrics.scores import Scores
from treegui.model.routing import route
from treegui.results.withholding import ranks

_MOST_SIZES = 60  # More points would look no different on the curve.
_BINS = 10  # Tenths, as is customary in a calibration plot.


def gains(scores: Scores) -> tuple[Floats, Floats] | None:
    """At each whole percent of the rows, highest prediction first, their share of the cases or of the total.

    Shares of a total mean something only where there is one, and no part of it is negative.
    """
    answers = scores.answers
    if answers.min() < 0 or not answers.any():
        return None
    step = ranks(scores.expected, scores.sample, scores.predicted)
    taken, found = (np.append(0, np.cumsum(np.bincount(step, scores.sample.weights * part))) for part in (1, answers))
    shares = np.linspace(0, 1, 101)
    return shares, np.interp(shares, taken / taken[-1], found / found[-1])


def calibration(scores: Scores) -> tuple[Floats, Floats]:
    """The mean prediction and the mean answer, in bins of rows that have like predictions."""
    predicted, answers, sample = scores.expected, scores.answers, scores.sample
    n_bins = int(np.clip(sample.sizes.sum() // (2 * FEWEST_TO_SHOW), 1, _BINS))
    order = -ranks(predicted, sample, scores.predicted)
    edges = np.quantile(order, np.arange(1, n_bins) / n_bins, weights=sample.weights, method="inverted_cdf")
    bins = np.searchsorted(edges, order)
    sizes, expected_totals, totals = (np.bincount(bins, sample.sizes * part) for part in (1, predicted, answers))
    is_shown = np.bincount(bins, sample.weights if sample.counted else None) >= FEWEST_TO_SHOW
    return expected_totals[is_shown] / sizes[is_shown], totals[is_shown] / sizes[is_shown]


@dataclass(frozen=True, eq=False)
class PayoffBySize:
    """For each row, at steps of the size slider. The budget and the decisions set by hand hold at each."""

    leaves: Integers
    training: Floats
    held_out: Floats | None


def payoff_by_size(analysis: Analysis, progress: Progress) -> PayoffBySize:
    fit, grown, target = analysis.trained, analysis.grown, analysis.model.target
    rule, classes = target.decision, slice(target.width)
    # What each node's rows would add to the mean payoff, for each decision that it could take.
    in_training = rule.expected_payoffs(grown.mean[:, classes], grown.amounts)
    worth = [in_training * (grown["weight"] / grown["weight"][0])[:, None]]
    if held := analysis.rows.tested:
        reached = route(grown, held.columns, held.rows).leaves
        weight = tally(grown, held, reached, held.weights).weight
        worth.append(mean_worth(grown, held, reached) * (weight / weight[0])[:, None])

    levels, leaves = analysis.sizes
    steps = np.arange(len(levels))
    if len(steps) > _MOST_SIZES:
        steps = np.unique(np.geomspace(1, len(levels), _MOST_SIZES).round().astype(int)) - 1
    payoffs = np.zeros((len(worth), len(steps)))
    for place, level in enumerate(levels[steps]):
        progress.check()
        model = replace(fit, level=float(level)).pruned()
        nodes = np.flatnonzero(grown.visible(pruning.collapsed_at(grown, level)))[model.tree.is_leaf]
        decisions = model.node_decisions[0][model.tree.is_leaf]
        payoffs[:, place] = [by_node[nodes, decisions].sum() for by_node in worth]
    return PayoffBySize(leaves[steps], training=payoffs[0], held_out=payoffs[1] if len(worth) > 1 else None)

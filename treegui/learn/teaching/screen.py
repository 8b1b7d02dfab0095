"""Which columns are linked with the target. The teacher sees only those, so it cannot pass on the others' noise."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc

from treegui.base.arrays import Floats, Integers, Mask, totals_by
from treegui.base.progress import Progress
from treegui.base.threads import parallel
from treegui.learn.evidence import Evidence
from treegui.learn.problem import Problem
from treegui.learn.significance import USUAL_LEVEL
from treegui.learn.teaching.recent import Recent, fingerprint
from treegui.learn.teaching.teacher import Boosting, RealRows
from treegui.model.features import Feature
from treegui.model.targets import NumberTarget

_BINS, _CELLS = 5, 255  # Broad differences are looked for among the bins, and narrow ones among runs of cells.
_MOST_HALVES, _HALVES_OF_A_CATEGORY = 500, 4  # All their pairs are tried, so in a wide table some columns have none.
_FEW_COLUMNS = 3  # Among so few, one of noise would be much of the tree, so each must pass as if it were the first.
_SECOND_LOOK = 5  # A column with no link by itself needs so many times the evidence, as few such columns matter.
_ROWS_WORTH_THREADS = 10_000  # A test of fewer is mostly Python's own work, which threads cannot share.
_MOST_OUTPUTS = 4  # Of many classes, the errors in the commonest stand for all.
# A readable tree has room for few columns. Of more, those that a small model uses most stay, and the most significant.
_MOST_USEFUL, _MOST_SIGNIFICANT = 24, 8
_SMALL_MODEL = Boosting(rounds=20, rate=0.25, leaves=8, most_rows=1000)  # It need only find the main effects.

_recent: Recent["Screened"] = Recent()


@dataclass(frozen=True)
class Screened:
    passed: Mask
    paired: Mask  # Those that have no link alone, and a strong one together with another column.


def screen(problem: Problem, seed: int, threads: int, progress: Progress) -> Screened:
    """A column may be linked with the target, with what the others leave unexplained, or as one of a pair."""
    progress.report("Screening the columns", 0)
    return _recent.get((fingerprint(problem), seed), lambda: _screened(problem, seed, threads, progress))


def _screened(problem: Problem, seed: int, threads: int, progress: Progress) -> Screened:
    def p_values_for(evidence: Evidence, places: Integers) -> Floats:
        def test(place: int) -> float:
            progress.check()
            return _association(evidence, problem.features[place], problem.columns[place][problem.rows])

        return np.array(parallel(test, places.tolist(), threads if len(problem.rows) > _ROWS_WORTH_THREADS else 1))

    evidence = Evidence(problem)
    p_values = p_values_for(evidence, np.arange(len(problem.features)))
    passed = _discoveries(p_values)
    if passed.all() and len(passed) <= _MOST_USEFUL:
        return Screened(passed, paired=~passed)
    merits, errors = _small_model(problem, np.flatnonzero(passed), seed, progress)
    failing, beside_others = np.flatnonzero(~passed), np.ones(len(passed))
    if passed.any():
        beside_others[failing] = p_values_for(Evidence(_with_truth(problem, errors)), failing)
    paired = _discoveries(_SECOND_LOOK * _in_pairs(evidence, errors, p_values, failing))
    passed &= (
        _among_highest(merits, _MOST_USEFUL)
        | _among_highest(-p_values, _MOST_SIGNIFICANT)
        | (passed.sum() <= _MOST_USEFUL)
    )
    return Screened(passed | paired | _discoveries(_SECOND_LOOK * beside_others), paired)


def _small_model(problem: Problem, places: Integers, seed: int, progress: Progress) -> tuple[Floats, Floats]:
    """What each column gains in a small boosted model on those at `places`, and that model's errors."""
    merits = np.zeros(len(problem.features))
    real = RealRows(problem.with_features(places.tolist() or [0]), progress)
    everyone = np.ones(real.n_rows, bool)
    predicted = real.mean(everyone)
    if len(places):
        predicted, merits[places] = real.by_boosting(real.block, everyone, np.random.default_rng(seed), _SMALL_MODEL)
    widest = np.argsort(-real.answers.var(axis=0), kind="stable")[:_MOST_OUTPUTS]
    return merits, (real.answers - predicted)[:, widest]


def _with_truth(problem: Problem, errors: Floats) -> Problem:
    """The same rows, as a table of their own, with these numbers for targets."""
    targets = (NumberTarget("error"),) * errors.shape[1]
    return replace(problem, targets=targets, truth=tuple(errors.T), rows=np.arange(len(errors)), columns=())


def _among_highest(values: Floats, count: int) -> Mask:
    return np.isin(np.arange(len(values)), np.argsort(-values, kind="stable")[:count])


def _discoveries(p_values: Floats) -> Mask:
    """By Benjamini and Hochberg's rule."""
    ranks = np.arange(1, len(p_values) + 1)
    ranks[:_FEW_COLUMNS] = 1
    in_order = np.sort(p_values)
    passing = in_order[in_order <= USUAL_LEVEL * ranks / len(p_values)]
    return np.asarray(p_values <= passing.max(initial=-1))


def _association(evidence: Evidence, feature: Feature, column: Floats) -> float:
    """The p-value of the most significant of a few ways to group a column's values, allowing for those ways."""
    is_ordered = feature.kind != "category" or feature.ordered
    distinct, cell = np.unique(column, return_inverse=True)
    if len(distinct) <= 2:
        return math.exp(evidence.of_groups(cell))
    shares = totals_by(cell, evidence.weights) / evidence.weights.sum()
    totals = evidence.totals(cell)
    if not is_ordered:
        each_alone = evidence.log_p(_beside_the_rest(totals, totals.sum(axis=0))).min()
        return 2 * min(math.exp(evidence.log_p(totals)), len(totals) * math.exp(each_alone))

    is_blank = np.isnan(distinct)
    middles = np.where(is_blank, 1, (np.cumsum(shares) - shares / 2) / shares[~is_blank].sum())

    def in_bins(count: int) -> Floats:
        """Of about equal size. Equal values share a bin, and blanks have their own."""
        bins = (middles * count).astype(int) if len(totals) > count else np.arange(len(totals))
        return np.add.reduceat(totals, np.flatnonzero(np.diff(bins, prepend=-1)))

    thirds = in_bins(3)[: -1 if is_blank.any() else None]
    trend = math.exp(evidence.log_p(thirds[[0, -1]])) if len(thirds) > 1 else 1.0
    return 3 * min(trend, math.exp(evidence.log_p(in_bins(_BINS))), _best_run(evidence, in_bins(_CELLS)))


def _best_run(evidence: Evidence, totals: Floats) -> float:
    """The p-value of the run of cells that differs most from the rest, allowing for every run that is tried."""
    widths = 2 ** np.arange(int(np.log2(len(totals))))
    starts = [np.arange(0, len(totals), max(width // 2, 1)) for width in widths.tolist()]
    first, n_runs = np.concatenate(starts), [len(of_width) for of_width in starts]
    after = np.minimum(first + np.repeat(widths, n_runs), len(totals))
    running = np.cumsum(np.vstack([np.zeros(totals.shape[1]), totals]), axis=0)
    inside = running[after] - running[first]
    log_p = evidence.log_p(_beside_the_rest(inside, running[-1]))
    return float(len(widths) * (np.exp(log_p) * np.repeat(n_runs, n_runs)).min())


def _beside_the_rest(totals: Floats, whole: Floats) -> Floats:
    """For each group's totals, a test of two groups. NumPy sums short axes far sooner when they vary slowest."""
    return np.asfortranarray(np.stack([totals, whole - totals], axis=1))


def _in_pairs(evidence: Evidence, errors: Floats, p_values: Floats, failing: Integers) -> Floats:
    """For each failing column, the p-value of its effect on either side of the column that it interacts with most.

    The errors only find that partner. The test is of the target itself, and allows for every partner.
    """
    problem, found = evidence.problem, np.ones(len(p_values))
    owners: list[int] = []
    halves: list[Mask] = []
    for place in np.argsort(p_values, kind="stable")[:_MOST_HALVES].tolist():
        of_column = _halves(problem.features[place], problem.columns[place][problem.rows])
        owners, halves = owners + [place] * len(of_column), halves + of_column
    if not len(failing) or len(set(owners)) < 2:
        return found
    owner, sides = np.array(owners[:_MOST_HALVES]), np.array(halves[:_MOST_HALVES])
    contrasts = ((sides - sides.mean(axis=1, keepdims=True)) / sides.std(axis=1, keepdims=True)).astype(np.float32)
    weighted = (errors * (evidence.weights / evidence.weights.mean())[:, None]).astype(np.float32)
    interaction = sum(((contrasts * error) @ contrasts.T) ** 2 for error in weighted.T) * (owner[:, None] != owner)
    for place in np.intersect1d(failing, owner).tolist():
        own_rows = np.flatnonzero(owner == place)
        half, partner = np.unravel_index(interaction[own_rows].argmax(), interaction[own_rows].shape)
        cells = 2 * sides[partner] + sides[own_rows[half]]
        if np.bincount(cells, minlength=4).all():
            log_p = evidence.log_p(evidence.totals(cells).reshape(2, 2, -1))
            found[place] = chdtrc(4, -2 * log_p.sum()) * len(own_rows) * (len(owner) - len(own_rows))  # Fisher's.
    return found


def _halves(feature: Feature, column: Floats) -> list[Mask]:
    """Plain ways to part the rows in two: at the median, or by one of the commonest categories."""
    values, counts = np.unique(column, return_counts=True)
    if feature.kind == "category" and not feature.ordered:
        commonest = values[np.argsort(-counts, kind="stable")[: 1 if len(values) == 2 else _HALVES_OF_A_CATEGORY]]
        halves = [column == value for value in commonest]
    else:
        halves = [column <= values[np.abs(np.cumsum(counts) - len(column) / 2).argmin()]]
    return [half for half in halves if half.any() and not half.all()]

"""Whether two samples differ by more than chance. Sizes are effective ones, and p-values are two-sided."""

import math
from enum import Enum

import numpy as np
from scipy.special import chdtrc, rel_entr, stdtr

from treegui.base.arrays import Floats
from treegui.metrics.sample import Sample
from treegui.metrics.scores import Estimate, Scores, mean_of

_HALF_A_ROW = 0.5  # The usual correction for a count, which moves in whole rows.


def stability_parts(before: Floats, now: Floats) -> Floats:
    """Each segment's part of the population stability index, given its rows in both samples.

    A segment that is empty in one of them is given half a row there, or the index would be infinite.
    """
    old, new = (np.where(rows > 0, rows, _HALF_A_ROW) / rows.sum() for rows in (before, now))
    return np.where((before > 0) | (now > 0), (new - old) * np.log(new / old), 0.0)


def p_value_of_mix(before: Floats, now: Floats) -> float:
    """Pearson's test of whether the rows are shared among the segments as before."""
    table = np.stack([before, now])[:, before + now > 0]
    if table.shape[1] < 2:
        return 1.0
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return float(chdtrc(table.shape[1] - 1, ((table - expected) ** 2 / expected).sum()))


def p_value_of_rates(before: Floats, size_before: Floats | float, now: Floats, size_now: Floats | float) -> Floats:
    """The likelihood-ratio test with Yates's correction, which stays near Fisher's exact test when cases are few."""
    can_tell = np.greater(size_before, 0) & np.greater(size_now, 0)
    with np.errstate(invalid="ignore", divide="ignore"):
        pooled = (before * size_before + now * size_now) / (size_before + size_now)
        excess = (now - pooled) * size_now
        excess = np.sign(excess) * np.maximum(np.abs(excess) - _HALF_A_ROW, 0)
        deviance = 0.0
        for size, cases in ((size_before, -excess), (size_now, excess)):
            rate = np.clip(pooled + cases / size, 0, 1)
            deviance += 2 * size * (rel_entr(rate, pooled) + rel_entr(1 - rate, 1 - pooled))
    return np.where(can_tell & (excess != 0), chdtrc(1, np.maximum(deviance, 0)), 1.0)


def p_value_of_means(difference: Floats, variance: Floats, size_before: Floats, size_now: Floats) -> Floats:
    """Student's test, for rows that have this variance in both samples."""
    freedom = size_before + size_now - 2
    can_tell = (size_before > 0) & (size_now > 0) & (freedom > 0) & (difference != 0)
    with np.errstate(invalid="ignore", divide="ignore"):
        t = np.abs(difference) / np.sqrt(variance * (1 / size_before + 1 / size_now))
    return np.where(can_tell, 2 * stdtr(freedom, -t), 1.0)


class Metric(Enum):
    """A score that is a mean over rows. Its value is the public name."""

    PAYOFF = "payoff"
    RECALL = "recall"
    ACCURACY = "accuracy"
    SKILL = "skill"
    R2 = "r2"
    MAE = "mae"
    QINI = "qini_area"


def score_by(metric: Metric, scores: Scores) -> float:
    values, sample = _by_row(metric, scores)
    return sample.mean(values) if len(values) else math.nan


def difference(metric: Metric, scores: Scores, base: Scores) -> Estimate:
    """Taken row by row, so that rows which are easy or hard for both models do not widen the interval."""
    values, sample = _by_row(metric, scores)
    return mean_of(values - _by_row(metric, base)[0], sample)


def _by_row(metric: Metric, scores: Scores) -> tuple[Floats, Sample]:
    """Values whose mean is the score, and their rows."""
    sample = scores.sample
    if metric in (Metric.SKILL, Metric.R2):
        return 1 - scores.squared_errors / (scores.spread or math.nan), sample
    if metric is Metric.QINI:
        return scores.ranking_gains, sample  # type: ignore[union-attr]
    if metric is Metric.MAE:
        return np.abs(scores.truth - scores.predicted), sample
    if metric is Metric.PAYOFF:
        assert scores.earned is not None
        return scores.earned * sample.sizes.sum(), sample
    is_right = (scores.truth == scores.predicted).astype(float)
    if metric is Metric.RECALL:
        cases = scores.answers
        return is_right[cases], sample.part(cases)
    return is_right, sample

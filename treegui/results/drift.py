"""Next month: how another table differs from the training rows, as a whole and in each segment."""

import math
from dataclasses import dataclass

import numpy as np

from treegui.analysis.analysis import Analysis, once_for_each_analysis
from treegui.base.arrays import TINY, Array, Floats, Integers, totals_by
from treegui.metrics import change
from treegui.metrics.sample import Sample
from treegui.results.policy import has_policy
from treegui.results.segments import Segments, as_stored, has_drift, in_test
from treegui.results.withholding import are_too_few

_FALSE_ALARMS = 0.05  # The chance of marking any share when none has changed.
# For the rate of all rows, and for the segments' rates. The second test is conservative, so they add up to 5%.
_FALSE_RATE_ALARMS = 0.04
_LEAST_UNEXPLAINED = 1e-6  # Of the variance. Less is rounding.


@dataclass(frozen=True, eq=False)
class Drift:
    """Each array has an entry for each segment. A move is 1 or -1 where the change is more than chance, or else 0."""

    before: Segments
    now: Segments
    share_moves: Integers
    rate_moves: Integers  # For a number, of the mean.
    stability_parts: Floats
    is_mix_changed: bool  # Whether the shares, taken together, differ by more than chance.

    @property
    def stability_index(self) -> float:
        return float(self.stability_parts.sum())


@once_for_each_analysis
def drift_of(analysis: Analysis) -> Drift:
    before, now = as_stored(analysis), in_test(analysis)
    assert now.problem is not None and now.places is not None
    old, new = before.gains, now.gains
    effective = _effective_share(now.problem.sample, now.places)
    old_rows, new_rows = effective * old.size, effective * now.counts.size
    share_p_values = change.p_value_of_rates(old.share, old_rows.sum(), now.counts.share, new_rows.sum())
    is_small = are_too_few(now.rows_by_side).any(axis=0)  # Even the direction of a move could give a row away.
    rate_p_values = np.where(is_small, 1, _rate_p_values(before, now))
    return Drift(
        before=before,
        now=now,
        share_moves=_moves(now.counts.share - old.share, share_p_values, _FALSE_ALARMS),
        rate_moves=_moves(new.rate - old.rate, rate_p_values, _FALSE_RATE_ALARMS),
        stability_parts=change.stability_parts(old.size, now.counts.size),
        is_mix_changed=change.p_value_of_mix(old_rows, new_rows) < _FALSE_ALARMS,
    )


def _effective_share(sample: Sample, values: Array) -> float:
    """The effective size over the number of rows. The same is assumed of the training rows."""
    return sample.effective_size(values) / float(sample.sizes.sum())


def _rate_p_values(before: Segments, now: Segments) -> Floats:
    assert now.problem is not None and now.places is not None
    old, new, target = before.gains, now.gains, now.target
    if not now.has_outcome:
        return np.ones(len(now))
    answers = target.row_figures(now.problem.truth[0][now.problem.rows])
    effective = _effective_share(now.problem.sample, answers - new.rate[now.places])
    # A leaf was chosen for its small spread in training, so the larger of the two is nearer the truth.
    assert old.variance is not None and new.variance is not None and new.expected is not None
    variance, unchanged = np.fmax(old.variance, new.variance), _nearest_unchanged(new.rate, old.rate, new.expected)
    return target.p_value_of_change(unchanged, new.rate, (effective * old.size, effective * new.size), variance)


def _nearest_unchanged(now: Floats, trained: Floats, expected: Floats) -> Floats:
    """Training exaggerates a group's rate, so any rate from that of training to the expected one is no change."""
    return np.clip(now, np.fmin(trained, expected), np.fmax(trained, expected))


def _moves(difference: Floats, p_values: Floats, false_alarms: float) -> Integers:
    """With Bonferroni's correction for the number of segments."""
    return np.where(p_values < false_alarms / len(p_values), np.sign(difference), 0).astype(np.int64)


@dataclass(frozen=True)
class OverallChange:
    """The rate, or the mean, of all the new rows. What is expected allows for a change in the mix of rows."""

    observed: float
    expected: float
    move: int  # As in `Drift`.


@once_for_each_analysis
def overall_change(analysis: Analysis) -> OverallChange | None:
    """For any kind of model, on those rows of another table that test it."""
    if not analysis.rows.are_other or not analysis.rows.tested or analysis.model.target.why_no_tests:
        return None
    scores = analysis.held_scores[0]
    sample, errors = scores.sample, scores.answers - scores.expected
    observed, expected = np.array([sample.mean(scores.answers)]), np.array([sample.mean(scores.expected)])
    spread = sample.mean((scores.answers - observed) ** 2)
    unexplained = sample.mean((errors - (observed - expected)) ** 2)
    # Only the variance that the model leaves unexplained is noise, which raises the effective size.
    effective = _effective_share(sample, errors) * max(spread / max(unexplained, _LEAST_UNEXPLAINED * spread, TINY), 1)
    trained_size, trained_rate = _training_like(analysis, float(expected[0]))
    unchanged = _nearest_unchanged(observed, np.array([trained_rate]), expected)
    sizes = (np.array([effective * trained_size]), np.array([effective * sample.sizes.sum()]))
    p_value = analysis.model.target.p_value_of_change(unchanged, observed, sizes, np.array([spread]))
    move = _moves(observed - unchanged, p_value, _FALSE_RATE_ALARMS)
    return OverallChange(float(observed[0]), float(expected[0]), int(move[0]))


def _training_like(analysis: Analysis, expected: float) -> tuple[float, float]:
    """The effective size and the rate of the training rows, when their segments are mixed as the new rows' are."""
    model, training = analysis.model, analysis.rows.training
    if not has_drift(analysis):
        return float(model.tree["rows"][0] if training is None else training.times_trained.sum()), expected
    old, now, tested = as_stored(analysis).gains, in_test(analysis), analysis.required_setup.held
    assert now.problem is not None and now.places is not None
    places = now.places[np.isin(now.problem.rows, tested.rows)]
    shares = totals_by(places, tested.sample.sizes, len(now)) / tested.sample.sizes.sum()
    return float(1 / (shares**2 / np.maximum(old.size, 1)).sum()), float(shares @ np.nan_to_num(old.rate, nan=expected))


def month_figures(analysis: Analysis, decisions: Array) -> dict[str, float]:
    """Those of a model on another table that are worth following from month to month.

    `decisions` are those of its scored rows.
    """
    figures, target = {"rows": float(analysis.rows.counted.n_rows)}, analysis.model.target
    if has_policy(analysis.model):
        figures["share_chosen"] = float(np.mean(decisions == target.acted_on))
    if overall := overall_change(analysis):
        figures |= {"observed": overall.observed, "expected": overall.expected, "rate_moved": overall.move}
        figures |= {metric.value: change.score_by(metric, analysis.held_scores[0]) for metric in target.metrics}
    if has_drift(analysis):
        figures["stability_index"] = drift_of(analysis).stability_index
    return {name: float(value) for name, value in figures.items() if math.isfinite(value)}

"""Next month: how the segments of another table differ from those of the training rows."""

from dataclasses import dataclass

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Array, Floats, Integers
from treegui.metrics import change
from treegui.metrics.sample import Sample
from treegui.results import once_for_each_analysis
from treegui.results.segments import Segments, as_stored, in_test

_FALSE_ALARMS = 0.05  # The chance of marking any share when none has changed, and likewise any rate.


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
    worth = _worth_of_a_row(now.problem.sample, now.places)
    old_rows, new_rows = worth * old.size, worth * now.counts.size
    share_chances = change.chance_of_rates(old.share, old_rows.sum(), now.counts.share, new_rows.sum())
    return Drift(
        before=before,
        now=now,
        share_moves=_moves(now.counts.share - old.share, share_chances),
        rate_moves=_moves(new.rate - old.rate, _rate_chances(before, now)),
        stability_parts=change.stability_parts(old.size, now.counts.size),
        is_mix_changed=change.chance_of_mix(old_rows, new_rows) < _FALSE_ALARMS,
    )


def _worth_of_a_row(sample: Sample, values: Array) -> float:
    """Less than 1 where rows are weighted or come in groups. The training rows are taken to have been alike in that."""
    return sample.effective_size(values) / float(sample.sizes.sum())


def _rate_chances(before: Segments, now: Segments) -> Floats:
    assert now.problem is not None and now.places is not None
    old, new, target = before.gains, now.gains, now.target
    if not now.has_outcome:
        return np.ones(len(now))
    answers = target.row_figures(now.problem.truth[0][now.problem.rows])
    worth = _worth_of_a_row(now.problem.sample, answers - new.rate[now.places])
    # A leaf was chosen for its small spread in training, so the larger of the two is nearer the truth.
    assert old.variance is not None and new.variance is not None
    variance = np.fmax(old.variance, new.variance)
    return target.chance_of_change(old.rate, new.rate, (worth * old.size, worth * new.size), variance)


def _moves(difference: Floats, chances: Floats) -> Integers:
    """With Bonferroni's correction for the number of segments."""
    return np.where(chances < _FALSE_ALARMS / len(chances), np.sign(difference), 0).astype(np.int64)

"""An analysis's rows, sorted into its model's segments and added up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.column_totals import Sums, sums_by_group
from treegui.base.arrays import Floats, Integers
from treegui.learn.problem import Problem
from treegui.metrics.gains import Gains, gains_of, shares_alone
from treegui.metrics.scores import ClassScores, Scores
from treegui.model.predictor import Predictor
from treegui.model.segments import Segments, as_bands, band_segments, leaf_segments
from treegui.model.targets import Target


@dataclass(frozen=True, eq=False, kw_only=True)
class PartlyKnown(Gains):
    """The rows and shares are of everyone. The other figures are of the rows whose outcome is known."""

    everyone: Gains
    known_rows: Integers

    @classmethod
    def of(cls, known: Gains, everyone: Gains) -> "PartlyKnown":
        return replace(cls(**vars(known), everyone=everyone, known_rows=known.rows), rows=everyone.rows)

    @property
    def share(self) -> Floats:
        return self.everyone.share

    @property
    def cumulative_share(self) -> Floats:
        return self.everyone.cumulative_share

    def pooled(self, places: Integers) -> Gains:
        return PartlyKnown.of(Gains.pooled(replace(self, rows=self.known_rows), places), self.everyone.pooled(places))


@dataclass(frozen=True, eq=False)
class Segmented:
    """Some rows in a model's segments, for its first target."""

    target: Target
    segments: Segments
    gains: Gains
    sums: Sequence[Sums] = ()  # Of the columns that the user added.
    problem: Problem | None = None  # The rows, unless the figures are those stored in the model,
    places: Integers | None = None  # and the place of each one's segment.
    has_outcome: bool = True  # Without it, the cases and all that follows from them are NaN.

    @property
    def counts(self) -> Gains:
        """Of all its rows, whether or not their outcome is known."""
        return self.gains.everyone if isinstance(self.gains, PartlyKnown) else self.gains


def in_training(analysis: Analysis) -> Segmented:
    """A tree whose training rows are not on show gives the figures that it stores."""
    if not analysis.rows.are_own:
        return as_stored(analysis.model)
    return _segmented(analysis, analysis.problem, analysis.training_scores[0])


def in_held_out(analysis: Analysis) -> Segmented:
    """On another table, all the rows are counted, even those that trained the model or have no outcome."""
    rows = analysis.rows
    if rows.compared is None:
        return _segmented(analysis, rows.counted, None)
    if rows.are_own:
        return _segmented(analysis, rows.compared, analysis.held_scores[0])
    if rows.counted is rows.compared:
        return _segmented(analysis, rows.counted, analysis.training_scores[0])
    everyone = _segmented(analysis, rows.counted, None)
    places = places_of_rows(analysis, everyone.segments, rows.compared.rows)
    known = gains_of(analysis.training_scores[0], places, len(everyone.segments))
    gains = PartlyKnown.of(known, everyone.gains)
    return replace(everyone, gains=gains, problem=rows.compared, places=places, has_outcome=True)


def places_of_rows(analysis: Analysis, segments: Segments, rows: Integers) -> Integers:
    """The place of the segment for each of these rows of the table."""
    model, columns = analysis.model, analysis.problem.columns
    if model.is_scorecard:
        bands = model.results(columns, rows).bands
        assert bands is not None
        return leaf_segments(model.banded).places_of(bands)
    if model.is_ensemble:
        return segments.places_of_predictions(model.values(columns, rows)[:, model.target.outcome])
    return segments.places_of(analysis.leaves[rows])


def has_stored_figures(model: Predictor) -> bool:
    """The bands of a forest or of boosting are drawn anew for each table."""
    return model.is_readable


def as_stored(model: Predictor) -> Segmented:
    """The training rows, as a single tree's nodes or a scorecard's bands record them."""
    tree, target, segments = model.banded.tree, model.target, leaf_segments(model.banded)
    leaves = segments.nodes
    if model.is_scorecard:
        segments = as_bands(segments, model)
    size = tree["weight"][leaves] * (tree["rows"][0] / (tree["weight"][0] or 1))
    observed = tree.mean[leaves][:, model.outputs[0]]
    payoff = None
    if target.decision.payoffs and segments.decisions is not None:
        payoff = size * target.decision.expected_payoffs(observed)[np.arange(len(segments)), segments.decisions]
    gains = Gains(
        rows=tree["rows"][leaves],
        size=size,
        cases=size * observed[:, target.outcome],
        payoff=payoff,
        variance=None if target.classes else tree.variance[leaves, 0],
    )
    return Segmented(target, segments, gains)


def _segmented(analysis: Analysis, problem: Problem, scores: Scores | None) -> Segmented:
    """Rows whose outcome is not known have no scores."""
    model, sample = analysis.model, problem.sample
    if model.is_readable:
        segments = as_bands(leaf_segments(model.banded), model) if model.is_scorecard else leaf_segments(model)
        places = places_of_rows(analysis, segments, problem.rows)
    else:
        segments, places = band_segments(model.target, _predicted(model, problem, scores), sample.weights)
    n_segments = len(segments)
    return Segmented(
        target=model.target,
        segments=segments,
        gains=shares_alone(sample, places, n_segments) if scores is None else gains_of(scores, places, n_segments),
        sums=sums_by_group(analysis.totals, analysis.prepared, problem, places, n_segments),
        problem=problem,
        places=places,
        has_outcome=scores is not None,
    )


def _predicted(model: Predictor, problem: Problem, scores: Scores | None) -> Floats:
    """The chance of the outcome, or the number. Scores already hold it."""
    if scores is None:
        return model.values(problem.columns, problem.rows)[:, model.target.outcome]
    return scores.probabilities[:, scores.outcome] if isinstance(scores, ClassScores) else scores.predicted


def segments_frame(segmented: Segmented) -> pd.DataFrame:
    """With the public names of the columns."""
    target, segments, gains = segmented.target, segmented.segments, segmented.gains
    columns: dict[str, object] = {"leaf": segments.numbers}
    if any(segments.names):
        columns["name"] = segments.names
    columns["rule"] = segments.rules
    if segments.decisions is not None:
        columns["prediction"] = target.predictions(segments.decisions)
    rate = "rate" if target.classes else "mean"
    columns |= {"rows": gains.rows, "share": gains.share}
    if isinstance(gains, PartlyKnown):
        columns["rows_with_outcome"] = gains.known_rows
    columns["cases" if target.classes else "total"] = gains.cases
    columns[rate] = gains.rate
    if gains.intervals:
        columns[f"{rate}_low"] = [interval.low for interval in gains.intervals]
        columns[f"{rate}_high"] = [interval.high for interval in gains.intervals]
    columns["lift"] = gains.lift
    columns["cumulative_share"] = gains.cumulative_share
    columns["cumulative_found"] = gains.cumulative_found
    if gains.payoff is not None:
        columns["payoff"] = gains.payoff
    for sums in segmented.sums:
        columns[f"{'average' if sums.of.is_average else 'total'} {sums.of.column}"] = sums.values
    return pd.DataFrame(columns)

"""The segment table: the groups into which a model sorts rows, and what some rows come to in each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
import pandas as pd

from treegui.analysis.analysis import Analysis, once_for_each_analysis
from treegui.analysis.columns.column_totals import Sums, sums_by_group
from treegui.base.arrays import Array, Floats, Integers, Mask, totals_by
from treegui.learn.problem import Problem
from treegui.learn.rounding import round_edges
from treegui.metrics.gains import Gains, shares_alone
from treegui.metrics.scores import Scores
from treegui.model.deciding.payoffs import action_steps
from treegui.model.features import Feature
from treegui.model.predictor import Predictor
from treegui.model.routing import Columns
from treegui.model.targets import Target
from treegui.model.words.card_words import few_rows
from treegui.results import withholding

_BANDS = 10  # Tenths, as in the customary gains table.


@dataclass(frozen=True, eq=False, kw_only=True)
class Segments:
    """A tree's leaves, or bands of an ensemble's predictions, for the first target.

    Each array has an entry for each segment, and a *place* is an index into them. The order is the model's own, with
    the highest prediction first. It does not depend on these rows' outcomes, so running totals on test rows are fair.
    """

    target: Target
    numbers: Integers
    names: Sequence[str]  # The user's. Empty where there is none.
    counts: Gains  # Of all the rows. Use it for their numbers and shares.
    gains: Gains  # Of the rows whose outcome is known. With no outcomes, its cases and rates are NaN.
    has_outcome: bool = True
    is_test: bool = False  # Whether the rows are test rows or another table's, and not those of training.
    decisions: Array | None = None  # The place of a class, or a number. None where a band's rows may differ.
    agreement: Floats | None = None  # Among several classes of equal interest: the share that has the predicted one.
    nodes: Integers | None = None  # A single tree's.
    edges: Floats | None = None  # Between the bands of a forest or of boosting, lowest first.
    sums: Sequence[Sums] = ()  # Of the columns that the user added.
    problem: Problem | None = None  # The rows of `gains`, unless the figures are those stored in the model.
    places: Integers | None = None  # The segment of each of those rows.

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def is_partly_known(self) -> bool:
        return self.counts is not self.gains

    @property
    def is_weighted(self) -> bool:
        return not np.allclose(self.gains.size, self.gains.rows)

    @property
    def rows_by_side(self) -> Array:
        """The rows of `gains` on each side of a comparison. Any other target has one side."""
        return self.gains.rows[None] if self.gains.sides is None else self.gains.sides[..., 0].T

    @property
    def is_withheld(self) -> Mask:
        """The segments whose outcomes are shown nowhere. Training keeps its own groups large enough."""
        by_side = [withholding.withheld(side, self.decisions) for side in self.rows_by_side]
        return np.asarray(self.is_test & np.any(by_side, axis=0))

    @property
    def rates(self) -> Floats:
        """The figure that describes each segment."""
        return self.gains.rate if self.agreement is None else self.agreement

    @property
    def labels(self) -> Integers:
        """The class that each of `rates` is of."""
        if self.agreement is None or self.decisions is None:
            return np.full(len(self), self.target.outcome)
        return self.decisions

    @property
    def overall_rate(self) -> float:
        return float(self.gains.cases.sum() / self.gains.size.sum())


class View(Enum):
    """The rows that a segment table counts."""

    TRAINING = auto()
    TEST = auto()  # For a model that was trained on another table, all the rows of this one.
    CHANGE = auto()  # Those two side by side.
    WHOLE = auto()  # All the rows that a database has counted. These are the test rows of `on_whole_table`.


@dataclass(frozen=True)
class Grouping:
    """How a model sorts rows into segments. A tree or a scorecard stores its own, so they are the same on any rows."""

    analysis: Analysis

    def views(self) -> list[View]:
        rows = self.analysis.rows
        tested = [View.TEST] if rows.compared else []
        return [View.CHANGE, *tested, View.TRAINING] if rows.are_other else [View.TRAINING, *tested]

    def segments_of(self, problem: Problem, scores: Scores | None) -> tuple[Segments, Integers]:
        """The segments of these rows, and the place of each row's segment."""
        return as_stored(self.analysis), _places_of_rows(self.analysis, None, problem.rows)

    def to_describe(self) -> tuple[Segments, Mask] | None:
        """The segments that the findings quote, and whether the figure of each can be relied on."""
        analysis = self.analysis
        has_own_amounts = bool(analysis.model.target.decision.formulas)  # Only the rows give their payoffs exactly.
        segments = in_training(analysis) if has_own_amounts else as_stored(analysis)
        return segments, segments.gains.rows >= few_rows(analysis.model.tree)

    def on_other_rows(self, segments: Segments) -> Segments | None:
        """The same segments in training if these are of test rows, and the other way round."""
        if not self.analysis.rows.compared:
            return None
        return as_stored(self.analysis) if segments.is_test else in_test(self.analysis)


class PredictionBands(Grouping):
    """A forest or boosting stores no segments. Bands of its predictions are drawn anew for each set of rows."""

    def views(self) -> list[View]:
        """It fits its training rows too well for those to come first."""
        rows = self.analysis.rows
        tested = [View.TEST] if rows.compared or rows.are_other else []
        return [*tested, View.TRAINING] if rows.are_own else tested

    def segments_of(self, problem: Problem, scores: Scores | None) -> tuple[Segments, Integers]:
        return _bands(self.analysis.model, problem, scores)

    def to_describe(self) -> tuple[Segments, Mask] | None:
        """Bands are all of one size, which says nothing of whether one stands out. Its interval does."""
        if not self.analysis.rows.have_outcome:
            return None
        segments = segments_in(self.analysis, self.views()[0])
        overall = segments.overall_rate
        return segments, np.array([rate.low > overall or rate.high < overall for rate in segments.gains.intervals])

    def on_other_rows(self, segments: Segments) -> None:
        return None


def grouping_of(analysis: Analysis) -> Grouping:
    return Grouping(analysis) if analysis.model.is_readable else PredictionBands(analysis)


def views_of(analysis: Analysis) -> list[View]:
    """Those that can be shown, with the usual one first."""
    return grouping_of(analysis).views()


def has_drift(analysis: Analysis) -> bool:
    """Whether the model is on another table, and knows its segments as they were."""
    return View.CHANGE in views_of(analysis)


def segments_in(analysis: Analysis, view: View) -> Segments:
    return in_training(analysis) if view is View.TRAINING else in_test(analysis)


@once_for_each_analysis
def as_stored(analysis: Analysis) -> Segments:
    """The training rows, as a single tree's nodes or a scorecard's bands record them."""
    model, banded = analysis.model, analysis.model.banded
    tree, target, leaves = banded.tree, model.target, _ranked_leaves(banded)
    size = tree["weight"][leaves] * (tree["rows"][0] / (tree["weight"][0] or 1))
    observed = np.where(size[:, None] > 0, tree.mean[leaves][:, model.outputs[0]], 0)
    decisions = None if model.group_decisions is None else model.group_decisions[leaves]
    payoff = agreement = None
    if decisions is not None and target.decision.payoffs:
        amounts = tree.amounts_at(leaves)
        payoff = size * target.decision.expected_payoffs(observed, amounts)[np.arange(len(leaves)), decisions]
    if decisions is not None and not target.has_one_figure:
        agreement = np.where(size > 0, tree.mean[leaves, decisions], np.nan)
    variance = target.figure_variance(tree)[leaves]
    gains = Gains(tree["rows"][leaves], size, size * observed[:, target.outcome], payoff=payoff, variance=variance)
    gains = replace(gains, sides=None if tree.sides is None else tree.sides[leaves])
    return Segments(
        target=target,
        numbers=tree.leaf_number[leaves],
        names=[tree.names.get(leaf, "") for leaf in leaves.tolist()],
        counts=gains,
        gains=gains,
        decisions=decisions,
        agreement=agreement,
        nodes=leaves if model.has_leaves else None,
    )


def _ranked_leaves(model: Predictor) -> Integers:
    tree = model.tree
    return tree.leaves[np.argsort(-tree.value[tree.leaves, model.target.outcome], kind="stable")]


def withheld_nodes(model: Predictor, rows: Array) -> Mask:
    """What `Segments.is_withheld` is for every node of a single tree, given the number of rows at each."""
    return withholding.withheld_nodes(model.tree.parent, rows, _ranked_leaves(model), model.node_decisions[0])


@once_for_each_analysis
def in_training(analysis: Analysis) -> Segments:
    """A model whose training rows are not on show gives the figures that it stores."""
    if not analysis.rows.are_own:
        return as_stored(analysis)
    return _counted(analysis, analysis.problem, analysis.training_scores[0])


@once_for_each_analysis
def in_test(analysis: Analysis) -> Segments:
    """On another table, all the rows are counted, even those that trained the model or have no outcome."""
    return replace(_in_test(analysis), is_test=True)


def _in_test(analysis: Analysis) -> Segments:
    rows = analysis.rows
    if rows.compared is None:
        return _counted(analysis, rows.counted, None)
    if rows.are_own:
        return _counted(analysis, rows.compared, analysis.held_scores[0])
    if rows.counted is rows.compared:
        return _counted(analysis, rows.counted, analysis.training_scores[0])
    everyone = _counted(analysis, rows.counted, None)
    places = _places_of_rows(analysis, everyone.edges, rows.compared.rows)
    return _with_outcomes(replace(everyone, problem=rows.compared, places=places), analysis.training_scores[0])


def _counted(analysis: Analysis, problem: Problem, scores: Scores | None) -> Segments:
    """Rows whose outcome is not known have no scores."""
    segments, places = grouping_of(analysis).segments_of(problem, scores)
    counts = shares_alone(problem.sample, places, len(segments))
    sums = sums_by_group(analysis.totals, analysis.prepared, problem, places, len(segments))
    segments = replace(segments, counts=counts, gains=counts, sums=sums, problem=problem, places=places)
    if scores is None:
        return replace(segments, has_outcome=False, agreement=None)
    segments = _with_outcomes(segments, scores)
    return replace(segments, counts=segments.gains)


def _with_outcomes(segments: Segments, scores: Scores) -> Segments:
    assert segments.places is not None
    gains, agreement = segments.target.gains(scores, segments.places, len(segments)), None
    if segments.decisions is not None and not segments.target.has_one_figure:
        right = totals_by(segments.places, scores.sample.sizes * (scores.truth == scores.predicted), len(segments))
        agreement = right / np.where(gains.size > 0, gains.size, np.nan)
    return replace(segments, gains=gains, agreement=agreement, has_outcome=True)


def _bands(model: Predictor, problem: Problem, scores: Scores | None) -> tuple[Segments, Integers]:
    """Bands that hold about a tenth of the rows each, and the place of each row's band."""
    predicted = _predictions(model, problem.columns, problem.rows) if scores is None else scores.expected
    # Chances that differ only by rounding error must not be parted.
    edges = round_edges(Feature("prediction", "number"), predicted.round(12), problem.weights, _BANDS)
    if model.target.is_binary and not model.target.decision.takes_likeliest and not model.payoff_features:
        cuts = action_steps(model.target)[0]  # Each takes the place of the nearest edge, so that a band has one action.
        edges = np.union1d(np.delete(edges, np.abs(edges - cuts[:, None]).argmin(axis=1) if len(edges) else []), cuts)
    edges = edges[edges > predicted.min()]
    places, n_bands = _places_among(edges, predicted), len(edges) + 1
    counts, numbers, names = shares_alone(problem.sample, places, n_bands), np.arange(1, n_bands + 1), [""] * n_bands
    return Segments(target=model.target, numbers=numbers, names=names, counts=counts, gains=counts, edges=edges), places


def _predictions(model: Predictor, columns: Columns, rows: Integers) -> Floats:
    return model.values(columns, rows)[:, model.target.outcome]


def _places_among(edges: Floats, predicted: Floats) -> Integers:
    return len(edges) - np.searchsorted(edges, predicted, side="right")


def _places_of_rows(analysis: Analysis, edges: Floats | None, rows: Integers) -> Integers:
    """The place of the segment of each of these rows of the table."""
    model, columns = analysis.model, analysis.problem.columns
    if edges is not None:
        return _places_among(edges, _predictions(model, columns, rows))
    ranked, place_of_leaf = _ranked_leaves(model.banded), np.zeros(len(model.banded.tree), np.int64)
    place_of_leaf[ranked] = np.arange(len(ranked))
    are_routed = as_stored(analysis).nodes is not None
    return place_of_leaf[analysis.leaves[rows] if are_routed else model.results(columns, rows).groups]


def row_places(analysis: Analysis, segments: Segments, places: Integers) -> Integers:
    """All the rows in these segments that meet the filter: test rows or not, and with an outcome or without."""
    rows = np.flatnonzero(analysis.is_in_filter)
    return rows[np.isin(_places_of_rows(analysis, segments.edges, rows), places)]


def rows_of(analysis: Analysis, segments: Segments, places: Integers) -> pd.DataFrame:
    return analysis.rows_as_read(row_places(analysis, segments, places))

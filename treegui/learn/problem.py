"""What there is to learn: encoded columns, the truth, and which rows may be learnt from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from treegui.base.arrays import Array, Floats, Integers, Mask
from treegui.base.progress import Progress
from treegui.learn.engine.grower import Grower, Response
from treegui.learn.hashing import row_hashes, shuffled
from treegui.metrics.folds import assign_folds
from treegui.metrics.sample import FEWEST_TO_SHOW, Sample
from treegui.model.features import Feature
from treegui.model.targets import Target, outputs
from treegui.model.targets.losses import JointLoss, Loss

_FEWEST_AMOUNTS = 3  # The mean and the variance of two amounts would show both.
_ROUNDING = 1e-14  # About the error of a sum of floats, as a share of its largest term.
_LEAST_TOLERANCE, _MOST_TOLERANCE = 1e-10, 1e-5  # With less, rounding breaks ties. With more, real gains are lost.


@dataclass(frozen=True, eq=False)
class Fold:
    """The share of each row that is tested on, and that is learnt from: all or none, unless it stands for many."""

    tested: Array

    @property
    def learnt(self) -> Array:
        return ~self.tested if self.tested.dtype == bool else 1 - self.tested


@dataclass(frozen=True, eq=False)
class Problem:
    """`columns` and `truth` cover the whole table. A *place* is an index into `rows`."""

    targets: tuple[Target, ...]
    truth: tuple[Floats, ...]
    rows: Integers  # The table's rows that are used. A row with a count may be repeated that many times.
    weights: Floats | None = None  # For each place.
    counted: bool = False  # Whether the weights are counts of rows, too many to repeat the rows.
    is_oversampled: bool = False  # Whether the weights give some classes back their smaller share outside the table.
    groups: Integers | None = None  # For each place. Rows of one group are never on both sides of a test.
    features: tuple[Feature, ...] = ()
    columns: tuple[Floats, ...] = ()
    # For each feature: 1 if it may only raise the number or the last class's chance, -1 if only lower it, or else 0.
    directions: tuple[int, ...] = ()
    payoff_columns: tuple[Floats, ...] = ()  # For the whole table, the values of each formula among the payoffs.

    def part(self, places: Integers | Mask) -> "Problem":
        weights = None if self.weights is None else self.weights[places]
        groups = None if self.groups is None else self.groups[places]
        return replace(self, rows=self.rows[places], weights=weights, groups=groups)

    def portion(self, shares: Array) -> "Problem":
        """With each row's weight multiplied by its share. Rows with none are left out."""
        if shares.dtype == bool:
            return self if shares.all() else self.part(shares)
        weights = shares if self.weights is None else shares * self.weights
        return replace(self, weights=weights).part(shares > 0)

    def sampled(self, most: int) -> "Problem":
        """About so many rows, evenly spaced, and weighted to stand for all. A scarce class keeps all its rows."""
        if len(self.rows) <= most:
            return self
        strata = np.zeros(len(self.rows), int) if self.counted else self.strata
        sizes = np.bincount(strata)
        # What the scarce classes leave of their even shares goes to the others.
        in_order = np.sort(sizes)
        quota = int(((most - np.cumsum(in_order) + in_order) / np.arange(len(sizes), 0, -1)).max())
        places = [np.flatnonzero(strata == stratum) for stratum in range(len(sizes))]
        places = [members[np.linspace(0, len(members) - 1, min(quota, len(members))).astype(int)] for members in places]
        part = self.part(np.sort(np.concatenate(places)))
        if len(sizes) == 1:
            return part
        return replace(part, weights=part.sample.weights * np.maximum(sizes / quota, 1)[part.strata])

    def with_features(self, places: Sequence[int]) -> "Problem":
        return replace(
            self,
            features=tuple(self.features[place] for place in places),
            columns=tuple(self.columns[place] for place in places),
            directions=tuple(self.directions[place] for place in places),
        )

    @property
    def table_size(self) -> int:
        return len(self.truth[0])

    @cached_property
    def sizes(self) -> Floats:
        """How many rows each place stands for."""
        return self.weights if self.counted and self.weights is not None else np.ones(len(self.rows))

    @cached_property
    def n_rows(self) -> int:
        return round(self.sizes.sum()) if self.counted else len(self.rows)

    @property
    def times_used(self) -> Integers:
        """For each row of the table, how many of the rows that it stands for are used."""
        return np.rint(np.bincount(self.rows, self.sizes, self.table_size)).astype(np.int64)

    @cached_property
    def sample(self) -> Sample:
        weights = np.ones(len(self.rows)) if self.weights is None else self.weights
        return Sample(weights, self.groups, self.counted)

    @property
    def width(self) -> int:
        return sum(target.width for target in self.targets)

    @cached_property
    def outputs(self) -> list[slice]:
        return outputs(self.targets)

    @cached_property
    def labels(self) -> Integers | None:
        """Each row's class, where there is one target and it has classes."""
        return self.strata if len(self.targets) == 1 and not self.targets[0].has_amounts else None

    @cached_property
    def strata(self) -> Integers:
        """Each row's class of the first target. All the rows of a number are in one stratum."""
        return self.targets[0].class_places(self.truth[0][self.rows])

    @property
    def amounts(self) -> list[Floats]:
        """The truth of the targets that are numbers, for the whole table."""
        pairs = zip(self.targets, self.truth, strict=True)
        return [amounts for target, truth in pairs for amounts in target.private_amounts(truth)]

    @property
    def measured(self) -> "Problem":
        """For a comparison, the problem of predicting the compared amount or class itself. Otherwise this one."""
        if (target := self.targets[0]).measured is target:
            return self
        return replace(self, targets=(target.measured,), truth=(target.measured_truth(self.truth[0]),))

    @property
    def payoff_amounts(self) -> Floats | None:
        """For each place, the values of the payoffs' formulas, if there are any."""
        return np.column_stack([values[self.rows] for values in self.payoff_columns]) if self.payoff_columns else None

    @cached_property
    def worth(self) -> Floats:
        """For each place, what predicting each class would bring, given what the row is. There must be payoffs."""
        target = self.targets[0]
        return target.decision.expected_payoffs(target.answers(self.truth[0][self.rows]), self.payoff_amounts)

    @cached_property
    def spreads(self) -> Floats:
        """For each output, what standardises it."""
        spreads = [target.spread(truth[self.rows]) for target, truth in zip(self.targets, self.truth, strict=True)]
        return np.repeat(spreads, [target.width for target in self.targets])

    def loss(self, standardised: bool = False) -> Loss:
        losses = []
        for target, truth, part in zip(self.targets, self.truth, self.outputs, strict=True):
            answers = self.answers[:, part]
            if standardised:
                answers = (answers - target.centre(truth[self.rows])) / self.spreads[part]
            losses.append(target.loss(answers, is_alone=len(self.targets) == 1))
        return losses[0] if len(losses) == 1 else JointLoss(losses)

    @cached_property
    def learning_weights(self) -> Floats | None:
        """Row weights times class weights, scaled to add up to the number of rows."""
        weights = self.weights
        for target, truth in zip(self.targets, self.truth, strict=True):
            if target.decision.class_weights:
                by_class = np.array(target.decision.class_weights)[truth[self.rows].astype(int)]
                weights = by_class if weights is None else weights * by_class
        return None if weights is None else weights * (self.n_rows / weights.sum())

    @cached_property
    def learning_weights_or_ones(self) -> Floats:
        return np.ones(len(self.rows)) if self.learning_weights is None else self.learning_weights

    @cached_property
    def answers(self) -> Floats:
        """For each row, an indicator of each class and the value of each number."""
        targets = zip(self.targets, self.truth, strict=True)
        parts = [target.answers(truth[self.rows], self.weights) for target, truth in targets]
        return np.hstack(parts, dtype=float)

    @cached_property
    def scale(self) -> Floats:
        """What each output is multiplied by, so that no target outweighs another for its units."""
        return 1 / self.spreads if len(self.targets) > 1 else np.ones(self.width)

    @cached_property
    def tolerance(self) -> float:
        """Gains this close are ties. A target far from zero has lost digits, and is allowed more."""
        rounding_error = 0.0
        for truth in self.amounts:
            if (spread := truth[self.rows].std()) > 0:
                rounding_error = max(rounding_error, _ROUNDING * np.abs(truth[self.rows]).max() / spread)
        return float(np.clip(rounding_error, _LEAST_TOLERANCE, _MOST_TOLERANCE))

    def response(self) -> Response:
        if self.labels is not None:
            return Response(self.labels, n_classes=self.width, weights=self.learning_weights, counted=self.counted)
        return Response(self.answers * self.scale, weights=self.learning_weights, counted=self.counted)

    def grower(self, threads: int, progress: Progress) -> Grower:
        is_whole_table = len(self.rows) == self.table_size and bool((np.diff(self.rows) == 1).all())
        rows = None if is_whole_table else self.rows
        return Grower(self.features, self.columns, rows, self.directions, threads, progress)

    def folds(self, n_folds: int, seed: int) -> list[Fold]:
        """Those that have rows on both sides."""
        if self.counted and self.groups is None:
            counts = np.rint(self.sizes).astype(np.int64)
            dealt = np.random.default_rng(seed).multinomial(counts, np.full(n_folds, 1 / n_folds))
            folds = [Fold(tested / counts) for tested in dealt.T]
        else:
            fold_of = assign_folds(len(self.rows), n_folds, self.strata, self.groups, seed)
            folds = [Fold(fold_of == fold) for fold in range(n_folds)]
        return [fold for fold in folds if fold.tested.any() and fold.learnt.any()]

    def resample(self, random: np.random.Generator) -> Floats:
        """A bootstrap sample of rows, or of groups, as the share of each row that it holds."""
        if self.counted and self.groups is None:
            return random.poisson(self.sizes) / self.sizes
        group = np.arange(len(self.rows)) if self.groups is None else self._group_numbers
        size = int(group.max()) + 1
        return np.bincount(random.integers(size, size=size), minlength=size).astype(float)[group]

    @cached_property
    def _group_numbers(self) -> Integers:
        return pd.factorize(np.asarray(self.groups))[0]

    @cached_property
    def smallest_private_leaf(self) -> int:
        """The fewest rows whose mean and variance give away no one's amount. Classes need no such care."""
        repeats = [np.median(self.sample.design_effects(truth[self.rows])) for truth in self.amounts]
        return max((_FEWEST_AMOUNTS * round(times) for times in repeats), default=1)

    @property
    def smallest_shown_group(self) -> int:
        """The fewest rows that a budget or a scorecard's line may give a figure for."""
        return max(self.smallest_private_leaf, FEWEST_TO_SHOW)

    @cached_property
    def uncommon_rows(self) -> Floats:
        """For each place, its rows if their amount is not the commonest, as a claim is among zeros, and else 0.

        A group needs none of these, or `smallest_private_leaf` of them. Otherwise its total is one row's amount.
        """
        is_uncommon = np.zeros(len(self.rows), bool)
        for truth in self.amounts:
            distinct, counts = np.unique(truth[self.rows], return_counts=True)
            is_uncommon |= truth[self.rows] != distinct[counts.argmax()]
        return self.sizes * is_uncommon

    def shuffled_by(self, hashes: Array, seed: int) -> Integers:
        """The places in an order that depends on the rows' contents, and not on how the file was sorted."""
        tie_breakers: list[Array] = [part for truth in self.truth for part in np.atleast_2d(truth[self.rows].T)]
        tie_breakers += [values for values in (self.weights, self.groups) if values is not None]
        return shuffled(hashes, tie_breakers[::-1], seed)

    def in_own_order(self) -> "Problem":
        columns = {feature.name: values for feature, values in zip(self.features, self.columns, strict=True)}
        return self.part(self.shuffled_by(row_hashes(columns, self.rows), seed=0))

    def as_small_table(self, most: int) -> "Problem":
        """At most so many of the rows, drawn at random, as a table of their own."""
        part = self.in_own_order().part(np.arange(min(len(self.rows), most)))
        truth = tuple(values[part.rows] for values in self.truth)
        columns = tuple(values[part.rows] for values in self.columns)
        return replace(part, truth=truth, columns=columns, rows=np.arange(len(part.rows)))

"""All that the user has open. It never changes: each step gives a new one, which shares most parts with the old."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from treegui.analysis.columns.column_totals import ColumnTotal
from treegui.analysis.routine import Month, RememberedExport
from treegui.analysis.rows import Rows, Training
from treegui.analysis.sampled.counts import Counts
from treegui.analysis.scope import Scope, scope_of
from treegui.base.arrays import Array, Floats, Integers, Mask
from treegui.base.errors import TreeguiError
from treegui.base.words import fold
from treegui.learn import pruning
from treegui.learn.derived.table import prepared
from treegui.learn.figures import Tally, tally
from treegui.learn.fit import Fit
from treegui.learn.learners.learner import implementation_of
from treegui.learn.options import Options
from treegui.learn.prepare.columns import columns_of
from treegui.learn.prepare.rows import Setup
from treegui.learn.prepare.suitability import in_force
from treegui.learn.prepare.weights import COUNTS
from treegui.learn.problem import Problem
from treegui.metrics.scores import Scores
from treegui.model.features import Feature
from treegui.model.predictor import Predictor
from treegui.model.routing import route
from treegui.model.targets.interface.deciding import Predicted
from treegui.model.tree import Tree
from treegui.table.filters import meeting
from treegui.table.notation import ColumnStyle, attach_styles, styles_of
from treegui.table.read import Table

Result = TypeVar("Result")
Others = ParamSpec("Others")


class Optimism(StrEnum):
    """Why the test rows may no longer be a fair test. Projects store the name, and not the words."""

    WATCHED = "you changed the tree while its test score was in view"
    SEEN = "the tree was grown before these rows became test rows, and may have seen them"


@dataclass(frozen=True, eq=False)
class Kept:
    """A model that is set aside under a name, with its training rows, to compare with and to go back to."""

    name: str
    options: Options
    fit: Fit
    training: Training | None = None
    optimistic: Optimism | None = None

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(target.name for target in self.fit.grown.targets)


@dataclass(frozen=True)
class TargetChoices:
    """What the user chose for one target. It is kept while another is being predicted."""

    options: Mapping[str, Any]
    title: str = ""


@dataclass(frozen=True, eq=False)
class Analysis:
    """A table, a model, or both. `table` is the one on show, and `rows` says whether it trained the model."""

    table: Table | None = None
    targets: tuple[str, ...] = ()
    options: Options = field(default_factory=Options)
    fit: Fit | None = None
    rows: Rows = field(default_factory=Rows)
    optimistic: Optimism | None = None
    other_table: Table | None = None  # One that the user switched to, while the training rows are on show.
    totals: tuple[ColumnTotal, ...] = ()  # Shown for each node and segment.
    by: tuple[str, ...] = ()  # The columns by which its decisions and scores are broken down.
    kept: tuple[Kept, ...] = ()
    earlier_targets: Mapping[str, TargetChoices] = field(default_factory=dict)
    counts: Counts | None = None  # Of all the rows in a database, where the table is a sample of them.
    title: str = ""  # The user's own, for pictures and slides.
    exports: tuple[RememberedExport, ...] = ()  # To make again for each month.
    months: tuple[Month, ...] = ()
    # For a model without its rows: what was written about its training. A slow caption is a function that writes it.
    remembered_caption: str | Callable[[], str] = ""
    remembered_cautions: tuple[str, ...] = ()
    remembered_record: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @cached_property
    def model(self) -> Predictor:
        """As pruned. Everything that is shown, scored or exported comes from this."""
        model, training = self.trained.pruned().labelled(self.options.labels or {}), self.rows.training
        if training is None:
            return model
        weights = training.weights_as and self.options.weights
        return replace(model, weights=weights, weights_as=training.weights_as, scope=self.scope.limits)

    @property
    def scope(self) -> Scope:
        """The filter on the training rows. A model that came in a file of its own knows only its limits."""
        if self.rows.training is not None:
            return scope_of(self.rows.training.table, self.targets, self.options)
        limits = self.trained.grown.scope
        return Scope(limits, tuple(limit.filter for limit in limits))

    @property
    def setup(self) -> Setup | None:
        return self.rows.setup

    @property
    def trained(self) -> Fit:
        if self.fit is None:
            raise TreeguiError("There is no tree yet. Choose a column to predict.")
        return self.fit

    @property
    def required_setup(self) -> Setup:
        """`setup`, for work that cannot go on without rows and their outcomes."""
        if self.rows.setup is None:
            raise TreeguiError(self.rows.lack)
        return self.rows.setup

    @property
    def opened(self) -> Table:
        if self.table is None:
            raise TreeguiError("There is no table to learn from.")
        return self.table

    @property
    def tables(self) -> list[Table]:
        """All that it holds, each once, with the one on show first."""
        trainings = filter(None, [self.rows.training, *(kept.training for kept in self.kept)])
        trained_on = [earlier.table for training in trainings for earlier in training.with_earlier]
        return list(dict.fromkeys(filter(None, [self.table, self.other_table, *trained_on])))

    @property
    def paths(self) -> list[Path]:
        """The files that its tables were read from."""
        return [path for table in self.tables if table.source for path in table.source.paths]

    @cached_property
    def prepared(self) -> Table:
        """The table with its merges and formula columns."""
        return prepared(self.opened, self.options)

    @property
    def frame(self) -> pd.DataFrame:
        """As it was read."""
        return self.opened.frame

    @property
    def problem(self) -> Problem:
        return self.rows.problem

    @property
    def answers(self) -> list[str]:
        """The columns that say what was observed of each row: the targets, and the counts if there are any."""
        training = self.rows.training
        is_counted = training is not None and training.weights_as == COUNTS
        return [*self.targets, *([self.options.weights] if is_counted and self.options.weights else [])]

    @property
    def can_train(self) -> bool:
        """Whether there are training rows, on show or not. A model that came in a file of its own has none."""
        return self.table is not None and (self.fit is None or self.rows.training is not None)

    @cached_property
    def is_in_filter(self) -> Mask:
        """For each of the table's rows."""
        frame = self.prepared.frame
        return meeting(in_force(self.options, frame.columns)[0].where, frame)

    def rows_as_read(self, rows: Integers) -> pd.DataFrame:
        """To be saved or copied: with the formulas' columns, but in their own categories and not the merged ones."""
        frame = self.prepared.frame.copy(deep=False)
        styles, as_read = styles_of(frame), styles_of(self.frame)
        for name in (name for name, column in columns_of(self.prepared).items() if column.is_merged):
            frame[name], styles[name] = self.frame[name], as_read.get(name, ColumnStyle())
        attach_styles(frame, styles)
        return frame.take(rows)

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        """The problem's, with their readable names."""
        labels = {fold(name): label for name, label in (self.options.labels or {}).items()}
        return tuple(feature.labelled(labels) for feature in self.problem.features)

    @property
    def can_be_pruned(self) -> bool:
        return self.fit is not None and self.fit.grown.can_be_pruned(has_training_rows=self.rows.are_own)

    @property
    def can_be_refitted(self) -> bool:
        """Whether its own table has test rows that a refit could add to its leaves."""
        return self.can_be_pruned and self.rows.are_own and self.rows.tested is not None

    @property
    def grown(self) -> Tree:
        return self.trained.grown.joined_tree

    @cached_property
    def shown(self) -> Integers:
        """For each node of the pruned model, its number in the grown tree."""
        return np.flatnonzero(self.trained.is_shown)

    @cached_property
    def folded(self) -> Mask:
        """For each node of the pruned model, whether pruning hides a branch below it."""
        return self.trained.collapsed[self.shown]

    @cached_property
    def sizes(self) -> tuple[Floats, Integers]:
        """The steps of the size slider, smallest tree first: their levels and their leaves."""
        levels, leaves = pruning.steps(self.grown)
        return levels[::-1], leaves[::-1]

    @cached_property
    def leaves(self) -> Integers:
        """The leaf of each of the table's rows."""
        return route(self.model.tree, self.problem.columns, self.problem.table_size).leaves

    def bare(self) -> "Analysis":
        """A copy with empty caches, which takes less memory in the history."""
        return replace(self, rows=self.rows.bare())

    @cached_property
    def min_leaf(self) -> int:
        """The smallest leaf in force: the user's, or else the method's own."""
        return implementation_of(self.options).min_leaf(self.problem, self.options)

    def reaching(self, node: int, problem: Problem) -> Problem:
        """Those of a problem's rows that pass through a node."""
        return problem.part(self.model.tree.under(node)[self.leaves[problem.rows]]) if node else problem

    @cached_property
    def held_tally(self) -> Tally:
        return self.tally_of(self.required_setup.held)

    def tally_of(self, problem: Problem) -> Tally:
        return tally(self.model.tree, problem, self.leaves[problem.rows], problem.weights)

    @cached_property
    def compared_tally(self) -> Tally:
        """Of the test rows, or of another table's rows. Those are all counted, with or without an outcome."""
        if not self.rows.are_other:
            return self.held_tally
        counted, tree = self.rows.counted, self.model.tree
        rows = np.rint(tree.sum_up(np.bincount(self.leaves[counted.rows], counted.sizes, len(tree))))
        return replace(self.tally_of(self.problem), rows=rows.astype(np.int64))

    @cached_property
    def training_scores(self) -> list[Scores]:
        """Of `problem`."""
        return self.scores_on(self.problem)

    @cached_property
    def held_scores(self) -> list[Scores]:
        """For each target. Empty where no rows test the model."""
        return self.scores_on(self.rows.tested) if self.rows.tested else []

    def scores_on(self, tested: Problem) -> list[Scores]:
        """A tree's rows are not routed again, as their leaves are known."""
        if not self.model.has_leaves:
            results = self.model.results(tested.columns, tested.rows)
            return scores_of(tested, self.problem, results.values, decisions=results.decisions)
        leaves = self.leaves[tested.rows]
        return scores_of(tested, self.problem, self.model.tree.value, leaves, self.model.node_decisions)


def once_for_each_analysis(
    work: Callable[Concatenate[Analysis, Others], Result],
) -> Callable[Concatenate[Analysis, Others], Result]:
    """Remember a result for as long as its analysis lives.

    The result must not refer to the analysis, nor depend on any other argument, such as a `Progress`.
    """
    known: WeakKeyDictionary[Analysis, Result] = WeakKeyDictionary()

    @wraps(work)
    def remembered(analysis: Analysis, /, *others: Others.args, **named: Others.kwargs) -> Result:
        if analysis not in known:
            known[analysis] = work(analysis, *others, **named)
        return known[analysis]

    return remembered


def scores_of(
    tested: Problem,
    trained: Problem,
    values: Floats,
    places: Integers | None = None,
    decisions: list[Array] | None = None,
) -> list[Scores]:
    """For each target. `values` has a row for each tested row, or `places` says which row of it each takes.

    `decisions` are a model's own, for each row of `values`. Without them, each target's rule decides.
    """
    found: list[Scores] = []
    for place, (target, part) in enumerate(zip(tested.targets, tested.outputs, strict=True)):
        predicted = values[:, part]
        decided = target.decide(predicted) if decisions is None else decisions[place]
        if places is not None:
            predicted, decided = predicted.take(places, axis=0), decided.take(places)
        truth = tested.truth[place][tested.rows]
        learnt = truth if trained is tested else trained.truth[place][trained.rows]
        amounts = None if place else tested.payoff_amounts  # Payoffs are for the first target.
        found.append(
            target.scores(Predicted(truth, tested.sample, predicted, decided, amounts, learnt, trained.sample))
        )
    return found

"""Which of a table's rows can be used, with their truth and their weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from treegui.base.arrays import Array, Floats, Integers, Mask
from treegui.base.errors import TreeguiError
from treegui.base.words import find_name
from treegui.learn.derived.table import prepared
from treegui.learn.options import Options
from treegui.learn.prepare.columns import columns_of
from treegui.learn.prepare.encoding import encode_target
from treegui.learn.prepare.inputs import LeftOut
from treegui.learn.prepare.outcome import with_outcome
from treegui.learn.prepare.sides import Comparison
from treegui.learn.prepare.suitability import check_suited, in_force
from treegui.learn.prepare.true_share import with_shares_of, with_true_share
from treegui.learn.prepare.weights import COUNTS, meaning_of_weights, read_weights, with_counts, with_sample_weights
from treegui.learn.problem import Problem
from treegui.model.targets import Target
from treegui.table.databases.systems import SAMPLE_WEIGHT
from treegui.table.filters import meeting
from treegui.table.read import Table


@dataclass(frozen=True, kw_only=True)
class Omitted:
    """How many of the table's rows are neither trained nor tested on, for each reason."""

    filtered_out: int = 0
    blank_targets: int = 0
    weightless: int = 0
    not_compared: int = 0  # On neither side of a comparison.
    unknown_classes: int = 0  # To a model that was trained on another table.


@dataclass(frozen=True, eq=False)
class Setup:
    whole: Problem  # On all the usable rows.
    held_shares: Array  # How much of each of those is held out for testing.
    left_out: Mapping[str, LeftOut]
    omitted: Omitted
    weights_as: str | None = None
    grouped_by: str | None = None  # The column, or two, whose groups are held out together.
    has_copies: bool = False
    notes: tuple[str, ...] = ()  # On options that name what the table lacks.
    # Whether the rows that are not held out were chosen by their class, so that the rest have too few of it.
    is_depleted: bool = False

    @cached_property
    def problem(self) -> Problem:
        """On the training rows."""
        return self.whole.portion(~self.held_shares if self.held_shares.dtype == bool else 1 - self.held_shares)

    @cached_property
    def held(self) -> Problem:
        held = self.whole.portion(self.held_shares)
        return with_shares_of(self.whole, held) if self.is_depleted else held

    @property
    def held_out(self) -> Integers:
        return self.held.rows

    @cached_property
    def usable(self) -> Integers:
        """The table's rows that are used, each once."""
        rows = self.whole.rows
        return rows[np.diff(rows, prepend=-1) > 0]


def usable_rows(
    table: Table, target_names: Sequence[str], options: Options, comparison: Comparison | None, known: Sequence[Target]
) -> Setup:
    """The rows that meet the filter and have a target and a weight. There are no inputs yet, and none is held out.

    A trained model's targets are `known`.
    """
    frame, columns = table.frame, columns_of(table)
    names = list(dict.fromkeys(find_name(name, frame.columns) for name in target_names))
    left_out = dict.fromkeys(names, LeftOut.TARGET)
    wanted = in_filter = filtered_rows(table, options)
    if comparison:
        wanted = in_filter & (comparison.rows[0] | comparison.rows[1])
        left_out |= comparison.left_out(columns, names)
        options = comparison.options_of_outcome(columns[names[0]], wanted, options)
    weights, weights_as = _weights(table, wanted, options)
    has_weight, counts = wanted if weights is None else weights > 0, None
    if options.weights is not None:
        name = find_name(options.weights, frame.columns)
        left_out[name] = LeftOut.WEIGHTS
        counts = np.fmax(columns[name].numbers, 0) if weights_as == COUNTS else None

    encoded = [
        encode_target(columns[name], has_weight, options.task, counts, known[place].measured if known else None)
        for place, name in enumerate(names)
    ]
    targets, truth = zip(*encoded, strict=True)
    lacks_truth = np.isnan(truth).any(axis=0)
    rows = np.flatnonzero(has_weight & ~lacks_truth)
    if known and not len(rows):
        raise TreeguiError(f"No row of the table has a value of {names[0]!r} that the model knows.")
    if not len(rows):
        raise TreeguiError("No row has a value for every target.")
    if not known:
        check_suited(targets, options)
        # The options' outcome and cut-off apply to the first target alone.
        sizes = counts if SAMPLE_WEIGHT not in columns else columns[SAMPLE_WEIGHT].numbers
        targets = tuple(
            with_outcome(target, truth[place], sizes, options if place == 0 else Options())
            for place, target in enumerate(targets)
        )

    problem = _weighted(Problem(targets, truth, rows), weights, weights_as)
    if SAMPLE_WEIGHT in columns and SAMPLE_WEIGHT not in left_out:
        problem, left_out[SAMPLE_WEIGHT] = with_sample_weights(problem, columns[SAMPLE_WEIGHT]), LeftOut.WEIGHTS
    if options.true_share:
        problem = with_true_share(problem, options.true_share)
    n_unknown = int(frame.loc[has_weight & lacks_truth, names].notna().all(axis=1).sum()) if known else 0
    omitted = Omitted(
        filtered_out=int((~in_filter).sum()),
        not_compared=int(in_filter.sum() - wanted.sum()),
        weightless=int(wanted.sum() - has_weight.sum()),
        blank_targets=int(has_weight.sum()) - len(rows) - n_unknown,
        unknown_classes=n_unknown,
    )
    return Setup(problem, np.zeros(len(problem.rows), bool), left_out, omitted, weights_as)


def unlabelled_rows(table: Table, targets: tuple[Target, ...], options: Options) -> Problem:
    """The rows that meet the filter and have a weight, with every target blank. There are no inputs yet."""
    table = prepared(table, options)
    options, _ = in_force(options, columns_of(table))
    wanted = filtered_rows(table, options)
    weights, weights_as = _weights(table, wanted, options)
    rows = np.flatnonzero(wanted if weights is None else weights > 0)
    truth = (np.full(len(wanted), np.nan),) * len(targets)
    problem = _weighted(Problem(targets, truth, rows), weights, weights_as)
    return with_sample_weights(problem, columns_of(table)[SAMPLE_WEIGHT]) if SAMPLE_WEIGHT in table.frame else problem


def filtered_rows(table: Table, options: Options) -> Mask:
    wanted = meeting(options.where, table.frame)
    if not wanted.any():
        raise TreeguiError(f"No row meets the filter: {' and '.join(map(str, options.where))}.")
    return wanted


def _weights(table: Table, wanted: Mask, options: Options) -> tuple[Floats | None, str | None]:
    """Each of the table's rows' weight, and what the weights are read as."""
    if options.weights is None:
        return None, None
    name = find_name(options.weights, table.frame.columns)
    weights = read_weights(columns_of(table)[name], wanted)
    return weights, meaning_of_weights(table.frame, name, weights, options.weights_as)


def _weighted(problem: Problem, weights: Floats | None, weights_as: str | None) -> Problem:
    if weights is None:
        return problem
    problem = replace(problem, weights=weights[problem.rows])
    return with_counts(problem) if weights_as == COUNTS else problem

"""A table and options become a problem: which rows, which columns, and what kind of target."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from treegui.base.arrays import Array, Floats, Integers, Mask
from treegui.base.errors import TreeguiError
from treegui.base.memory import require_memory
from treegui.base.progress import Progress
from treegui.base.threads import parallel, threads_for
from treegui.base.words import find_name, fold, listing
from treegui.learn.derived.formulas import calendar_parts
from treegui.learn.derived.rotation import components
from treegui.learn.derived.table import formula_notes, prepared
from treegui.learn.derived.text_parts import no_words_note, option_features, word_features
from treegui.learn.hashing import row_hashes, varies
from treegui.learn.options import Options
from treegui.learn.prepare import holdout
from treegui.learn.prepare.columns import Column, Columns, columns_of
from treegui.learn.prepare.copies import groups_of_copies
from treegui.learn.prepare.encoding import encode_input, encode_target
from treegui.learn.prepare.holdout import best_identifier, standing_in_for_people
from treegui.learn.prepare.identifiers import Role, are_codes, gives_each_its_outcome, role_of
from treegui.learn.prepare.inputs import LeftOut, left_out_for, unused_inputs, worded_columns
from treegui.learn.prepare.outcome import with_class_weights, with_outcome
from treegui.learn.prepare.payoff_formulas import with_payoff_formulas
from treegui.learn.prepare.shared_keys import Grouping, with_shared_keys
from treegui.learn.prepare.sides import Comparison, compared, comparison_in, marks_of_period, with_effects_noted
from treegui.learn.prepare.suitability import check_suited, in_force
from treegui.learn.prepare.true_share import shares_text, with_shares_of, with_true_share
from treegui.learn.prepare.weights import COUNTS, meaning_of_weights, read_weights, with_counts, with_sample_weights
from treegui.learn.problem import Problem
from treegui.model.features import Feature
from treegui.model.targets import Target
from treegui.table.databases.systems import SAMPLE_WEIGHT
from treegui.table.filters import meeting, unmatched
from treegui.table.limits import check_shape
from treegui.table.read import Table


@dataclass(frozen=True)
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
        """The table's rows that are in play, each once."""
        rows = self.whole.rows
        return rows[np.diff(rows, prepend=-1) > 0]


def set_up(
    table: Table,
    target_names: Sequence[str],
    options: Options,
    progress: Progress,
    times_held: Integers | None = None,
    is_for_training: bool = True,
) -> Setup:
    """`times_held` fixes the rows kept for testing, as a saved project does. See `Problem.times_used`."""
    progress.report("Preparing")
    raw_columns, unmade, table = columns_of(table), formula_notes(table, options), prepared(table, options)
    frame, columns = table.frame, columns_of(table)
    if not target_names or not len(frame):
        raise TreeguiError("The table has no rows." if target_names else "Name at least one column to predict.")
    check_shape(*frame.shape)
    bytes_per_cell, bytes_per_row = 18.0, 150.0
    require_memory(bytes_per_cell * frame.size + bytes_per_row * len(frame), "Training on this table")
    options, notes = in_force(options, columns)
    notes += map(str, unmatched(options.where, frame))
    if options.true_share:
        notes.append(f"The classes are weighted to their true shares: {shares_text(options.true_share)}.")
    comparison = None if options.compare is None else comparison_in(table, _filtered(table, options), options)
    if comparison and comparison.is_of_periods and options.holdout is None:
        options = replace(options, holdout=0)  # The change to account for is that in all the rows.
    setup = replace(_usable_rows(table, target_names, options, comparison), notes=(*unmade, *notes))

    roles = _roles(columns, setup, progress, of=[name for name in columns if name not in setup.left_out])
    unused = unused_inputs(columns, roles, [target.name for target in setup.whole.targets], options)
    inputs = [name for name in roles if name not in unused]
    if not inputs:
        reasons = "; ".join(f"{name!r} is left out ({reason})" for name, reason in list(unused.items())[:4])
        problem = f"There is no column to learn from: {reasons or 'the table holds only the target'}."
        advice = "To ask about the words of free text, tick it in Data, or name it in the option words."
        raise TreeguiError(f"{problem} {advice}" if LeftOut.FREE_TEXT in unused.values() else problem)
    setup = replace(setup, left_out={**setup.left_out, **unused})
    # Rows are known by the file's own cells, so that a formula or a merge leaves the same ones held out.
    raw_roles = roles if columns is raw_columns else _roles(raw_columns, setup, progress, of=roles)
    setup = _divided(setup, columns, {raw_columns[name]: role for name, role in raw_roles.items()}, options, times_held)

    training = setup.problem
    directed = {find_name(name, columns) for name in options.monotonic or ()}

    worded, taken = worded_columns(columns, options), set(map(fold, columns))
    identifiers = [columns[name] for name, why in unused.items() if why is LeftOut.IDENTIFIER]

    def encode(name: str) -> list[tuple[Feature, Floats]]:
        progress.check()
        column = columns[name]
        if name in worded:
            return word_features(raw_columns[name], identifiers, training, taken, progress)
        if column.list_form:
            return option_features(column, column.list_form, training, taken)
        is_code = roles[name] is Role.CODE or (
            column.kind == "number" and are_codes(column.series, column.table, training.targets[0].name)
        )
        feature, values = encode_input(column, training.rows, is_code and name not in directed)
        has_parts = feature.kind == "date" and name not in directed and not options.plain_dates
        return [(feature, values), *(calendar_parts(feature, column, training.rows, taken) if has_parts else ())]

    threads = options.threads or threads_for(len(frame))
    found = [pair for of_column in parallel(encode, inputs, threads) for pair in of_column]
    features, encoded = [feature for feature, _ in found], [values for _, values in found]
    wordless = worded.intersection(inputs) - {feature.column.name for feature in features if feature.column.levels}
    if is_for_training:
        setup = replace(setup, notes=(*setup.notes, *map(no_words_note, sorted(wordless))))
    if options.rotate:
        features, encoded = components(features, encoded, training.rows)
    targets = with_class_weights(training) if options.balance else training.targets
    directions = directions_of(features, targets, options, list(columns))
    whole = replace(
        setup.whole, targets=targets, features=tuple(features), columns=tuple(encoded), directions=directions
    )
    setup = replace(setup, whole=with_payoff_formulas(whole, training, options.payoffs, columns))
    if comparison is None:
        return setup
    setup = replace(setup, whole=compared(whole, comparison, options))
    if comparison.is_of_periods:
        return setup if options.columns is not None else _without_marks_of_period(setup)
    return replace(setup, whole=with_effects_noted(setup.whole, setup.problem, progress)) if is_for_training else setup


def _without_marks_of_period(setup: Setup) -> Setup:
    marks = marks_of_period(setup.problem)
    places = [
        place
        for place, feature in enumerate(setup.whole.features)
        if (feature.inputs[0] if feature.is_date_part else feature).name not in marks
    ]
    if not places:
        raise TreeguiError("There is no column to learn from: each only tells the periods apart.")
    left_out = {**setup.left_out, **dict.fromkeys(sorted(marks), LeftOut.PERIOD)}
    return replace(setup, whole=setup.whole.with_features(places), left_out=left_out)


def _usable_rows(table: Table, target_names: Sequence[str], options: Options, comparison: Comparison | None) -> Setup:
    """The rows that meet the filter and have a target and a weight. There are no inputs yet, and none is held out."""
    frame, columns = table.frame, columns_of(table)
    names = list(dict.fromkeys(find_name(name, frame.columns) for name in target_names))
    left_out = dict.fromkeys(names, LeftOut.TARGET)
    wanted = in_filter = _filtered(table, options)
    if comparison:
        wanted = in_filter & (comparison.rows[0] | comparison.rows[1])
        left_out |= comparison.left_out(columns, names)
        options = comparison.options_of_outcome(columns[names[0]], wanted, options)
    weights, weights_as = _weights(table, wanted, options)
    weighty, counts = wanted if weights is None else weights > 0, None
    if options.weights is not None:
        name = find_name(options.weights, frame.columns)
        left_out[name] = LeftOut.WEIGHTS
        counts = np.fmax(columns[name].numbers, 0) if weights_as == COUNTS else None

    encoded = [encode_target(columns[name], weighty, options.task, counts) for name in names]
    targets, truth = zip(*encoded, strict=True)
    rows = np.flatnonzero(weighty & ~np.isnan(truth).any(axis=0))
    if not len(rows):
        raise TreeguiError("No row has a value for every target.")
    check_suited(targets, options)
    # The options' outcome and cut-off speak of the first target alone.
    sizes = counts if SAMPLE_WEIGHT not in columns else columns[SAMPLE_WEIGHT].numbers
    targets = tuple(
        with_outcome(target, truth[place], sizes, options if place == 0 else Options())
        for place, target in enumerate(targets)
    )

    problem = Problem(targets, truth, rows, weights=None if weights is None else weights[rows])
    if weights_as == COUNTS:
        problem = with_counts(problem)
    if SAMPLE_WEIGHT in columns and SAMPLE_WEIGHT not in left_out:
        problem, left_out[SAMPLE_WEIGHT] = with_sample_weights(problem, columns[SAMPLE_WEIGHT]), LeftOut.WEIGHTS
    if options.true_share:
        problem = with_true_share(problem, options.true_share)
    omitted = Omitted(
        filtered_out=int((~in_filter).sum()),
        not_compared=int(in_filter.sum() - wanted.sum()),
        blank_targets=int(weighty.sum()) - len(rows),
        weightless=int(wanted.sum() - weighty.sum()),
    )
    return Setup(problem, np.zeros(len(problem.rows), bool), left_out, omitted, weights_as)


def unlabelled_rows(table: Table, targets: tuple[Target, ...], options: Options) -> Problem:
    """The rows that meet the filter and have a weight, with every target blank. There are no inputs yet."""
    table = prepared(table, options)
    options, _ = in_force(options, columns_of(table))
    wanted = _filtered(table, options)
    weights, weights_as = _weights(table, wanted, options)
    rows = np.flatnonzero(wanted if weights is None else weights > 0)
    truth = (np.full(len(wanted), np.nan),) * len(targets)
    problem = Problem(targets, truth, rows, weights=None if weights is None else weights[rows])
    problem = with_counts(problem) if weights_as == COUNTS else problem
    return with_sample_weights(problem, columns_of(table)[SAMPLE_WEIGHT]) if SAMPLE_WEIGHT in table.frame else problem


def _filtered(table: Table, options: Options) -> Mask:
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


def _roles(columns: Columns, setup: Setup, progress: Progress, of: Collection[str]) -> dict[str, Role]:
    problem, roles = setup.whole, {}
    for name, column in columns.items():
        progress.check()
        if name in of and column.list_form:
            roles[name] = Role.LIST
        elif name in of:
            is_counted = setup.weights_as == COUNTS and column.formula is None
            roles[name] = role_of(column.series, column.table, problem.times_used) if is_counted else column.role
            is_usable = not is_counted and column.formula is None and not left_out_for(roles[name])
            if is_usable and gives_each_its_outcome(column.series, column.table, problem.targets[0].name):
                roles[name] = Role.REPEATING_IDENTIFIER
    return roles


def _divided(
    setup: Setup, columns: Columns, roles: Mapping[Column, Role], options: Options, times_held: Integers | None
) -> Setup:
    """With the groups that must stay together, and the rows that are held out."""
    problem = setup.whole
    asked_by = None if options.holdout_by is None else find_name(options.holdout_by, columns)
    is_by_date = asked_by is not None and columns[asked_by].kind == "date"
    grouping = [columns[asked_by]] if asked_by and not is_by_date else _whose_rows(roles, setup)

    contents = _contents(roles, problem.rows)
    hashes = row_hashes(contents, problem.rows)
    groups = copies = groups_of_copies(problem, contents.values(), hashes)
    together = None
    if grouping:
        of_rows = holdout.groups_in(grouping, is_asked_for=grouping[0].name == asked_by)
        together = Grouping(tuple(column.name for column in grouping), of_rows[problem.rows])
    if asked_by is None:
        together = with_shared_keys(together, problem, columns)
    if together:
        groups = together.groups if copies is None else holdout.joined(together.groups, copies)
    problem = replace(problem, groups=groups)

    share = options.holdout
    if share is None:
        share = holdout.USUAL_HOLDOUT if asked_by or problem.n_rows >= holdout.HOLDOUT_FROM_ROWS else 0
    if times_held is not None:
        held = holdout.held_as_given(problem, times_held)
    elif not share or problem.n_rows < 2:
        held = setup.held_shares
    else:
        if asked_by and is_by_date:
            held = holdout.held_latest(problem, columns[asked_by], share)
        else:
            held = holdout.held_at_random(problem, hashes, share, options.seed)
        if asked_by and not held.any():
            raise TreeguiError(f"Rows cannot be held out by {asked_by!r}: it has only one value.")
    grouped_by = None if is_by_date or not together else listing(together.names)
    return replace(setup, whole=problem, held_shares=held, grouped_by=grouped_by, has_copies=copies is not None)


def _contents(roles: Mapping[Column, Role], rows: Integers) -> dict[str, Floats]:
    """What a record is known by: every column that a model could use, whether or not this one may."""
    usable = {column.name: column.comparable for column, role in roles.items() if not left_out_for(role)}
    return {name: values for name, values in usable.items() if varies(values, rows)}


def _whose_rows(roles: Mapping[Column, Role], setup: Setup) -> Sequence[Column]:
    """The columns that say whose each row is. An identifier that the user ticked is a category like any other."""
    target = setup.whole.targets[0].name
    if found := [
        column for column, role in roles.items() if role is Role.REPEATING_IDENTIFIER and column.name in setup.left_out
    ]:
        return [best_identifier(found, target)]
    amounts = [column for column, role in roles.items() if role is Role.ORDINARY and column.kind in ("number", "date")]
    return () if setup.weights_as == COUNTS else standing_in_for_people(amounts, target)


def directions_of(
    features: Sequence[Feature], targets: Sequence[Target], options: Options, names: list[str]
) -> tuple[int, ...]:
    """The options' directions refer to the outcome of interest, and the grower's to the last class."""
    wanted = {find_name(name, names): way for name, way in (options.monotonic or {}).items()}
    usable = {feature.name: feature for feature in features}
    searched = {feature.column.name for feature in features if feature.is_text_part}
    for name in wanted:
        if name in searched:
            raise TreeguiError(f"{name!r} cannot be monotonic: its options or words have no order.")
        if name not in usable:
            raise TreeguiError(f"{name!r} is given a monotonic direction, but is not among the columns used.")
        if not usable[name].has_order:
            raise TreeguiError(f"{name!r} cannot be monotonic: it is a category, and its values have no order.")
        for feature in features:
            if any(source.name == name for source in feature.with_all_inputs[:-1]) and not feature.is_date_part:
                raise TreeguiError(f"{name!r} cannot be monotonic while {feature.name!r}, made from it, is used.")
    sign = 1 if targets[0].outcome == targets[0].width - 1 else -1
    return tuple(sign * wanted.get(feature.name, 0) for feature in features)

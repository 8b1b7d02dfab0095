"""A table and options become a problem: which rows, which columns, and what kind of target."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from treegui.base.arrays import Floats, Integers
from treegui.base.errors import TreeguiError
from treegui.base.memory import require_memory
from treegui.base.progress import Progress
from treegui.base.threads import parallel, threads_for
from treegui.base.words import find_name, fold
from treegui.learn.deciding.payoff_formulas import with_payoff_formulas
from treegui.learn.derived.formulas import calendar_parts
from treegui.learn.derived.rotation import components
from treegui.learn.derived.table import formula_notes, prepared
from treegui.learn.derived.text_parts import no_words_note, option_features, word_features
from treegui.learn.options import Options
from treegui.learn.prepare.code_order import has_supported_order
from treegui.learn.prepare.columns import Columns, columns_of
from treegui.learn.prepare.division import divided, roles_in
from treegui.learn.prepare.encoding import encode_input
from treegui.learn.prepare.identifiers import Role, are_codes
from treegui.learn.prepare.inputs import LeftOut, unused_inputs, worded_columns
from treegui.learn.prepare.outcome import with_class_weights
from treegui.learn.prepare.rows import Setup, filtered_rows, usable_rows
from treegui.learn.prepare.sides import compared, comparison_in, marks_of_period, with_effects_noted
from treegui.learn.prepare.suitability import in_force
from treegui.learn.prepare.true_share import shares_text
from treegui.learn.problem import Problem
from treegui.model.features import Feature
from treegui.model.targets import Target
from treegui.table.filters import unmatched
from treegui.table.limits import check_shape
from treegui.table.read import Table

_BYTES_PER_CELL, _BYTES_PER_ROW = 18.0, 150.0  # About what training needs, to refuse a table that would not fit.


def set_up(
    table: Table,
    target_names: Sequence[str],
    options: Options,
    progress: Progress,
    times_held: Integers | None = None,
    known_targets: Sequence[Target] = (),
) -> Setup:
    """For a model that is already trained, give its `known_targets`, so that its columns are read as they were then.

    `times_held` fixes the rows kept for testing, as a saved project does. See `Problem.times_used`.
    """
    progress.report("Preparing")
    raw_columns, unmade, table = columns_of(table), formula_notes(table, options), prepared(table, options)
    frame, columns = table.frame, columns_of(table)
    if not target_names or not len(frame):
        raise TreeguiError("The table has no rows." if target_names else "Name at least one column to predict.")
    check_shape(*frame.shape)
    require_memory(_BYTES_PER_CELL * frame.size + _BYTES_PER_ROW * len(frame), "Training on this table")
    options, notes = in_force(options, columns)
    notes = [*unmade, *notes, *map(str, unmatched(options.where, frame))]
    if options.true_share:
        notes.append(f"The classes are weighted to their true shares: {shares_text(options.true_share)}.")
    comparison = None if options.compare is None else comparison_in(table, filtered_rows(table, options), options)
    if comparison and comparison.is_of_periods and options.holdout is None:
        options = replace(options, holdout=0)  # The change to account for is that in all the rows.

    setup = usable_rows(table, target_names, options, comparison, known_targets)
    roles = roles_in(columns, setup, progress, of=[name for name in columns if name not in setup.left_out])
    unused = unused_inputs(columns, roles, [target.name for target in setup.whole.targets], options)
    _require_inputs(roles, unused)
    setup = replace(setup, left_out={**setup.left_out, **unused})

    # Rows are known by the file's own cells, so that a formula or a merge leaves the same ones held out.
    raw_roles = roles if columns is raw_columns else roles_in(raw_columns, setup, progress, of=roles)
    setup = divided(setup, columns, {raw_columns[name]: role for name, role in raw_roles.items()}, options, times_held)

    training = setup.problem
    features, encoded = _encoded_inputs(table, raw_columns, roles, unused, training, options, progress)
    if not known_targets:
        with_words = {feature.column.name for feature in features if feature.column.levels}
        notes += map(no_words_note, sorted(worded_columns(columns, options) & (roles.keys() - unused) - with_words))
    if options.rotate:
        features, encoded = components(features, encoded, training.rows)
    targets = with_class_weights(training) if options.balance else training.targets
    directions = directions_of(features, targets, options, list(columns))
    whole = replace(
        setup.whole, targets=targets, features=tuple(features), columns=tuple(encoded), directions=directions
    )
    setup = replace(setup, whole=with_payoff_formulas(whole, training, options.payoffs, columns), notes=tuple(notes))
    if comparison is None:
        return setup
    setup = replace(setup, whole=compared(whole, comparison, options))
    if comparison.is_of_periods:
        return setup if options.columns is not None else _without_marks_of_period(setup)
    return setup if known_targets else replace(setup, whole=with_effects_noted(setup.whole, setup.problem, progress))


def _require_inputs(roles: Mapping[str, Role], unused: Mapping[str, LeftOut]) -> None:
    if roles.keys() - unused:
        return
    reasons = "; ".join(f"{name!r} is left out ({reason})" for name, reason in list(unused.items())[:4])
    problem = f"There is no column to learn from: {reasons or 'the table holds only the target'}."
    advice = "To ask about the words of free text, tick it in Data, or name it in the option words."
    raise TreeguiError(f"{problem} {advice}" if LeftOut.FREE_TEXT in unused.values() else problem)


def _encoded_inputs(
    table: Table,
    raw_columns: Columns,
    roles: Mapping[str, Role],
    unused: Mapping[str, LeftOut],
    training: Problem,
    options: Options,
    progress: Progress,
) -> tuple[list[Feature], list[Floats]]:
    """The features of each column that has a role and is used. `raw_columns` are as they were before any merge."""
    columns, given_kinds = columns_of(table), set(map(fold, table.choices.kinds))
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
        # A difference between two sides need not follow the order that the target follows.
        as_ordered = not options.compare and fold(name) not in given_kinds and has_supported_order(column, training)
        feature, values = encode_input(column, training.rows, is_code and name not in directed, as_ordered)
        has_parts = feature.kind == "date" and name not in directed and not options.plain_dates
        return [(feature, values), *(calendar_parts(feature, column, training.rows, taken) if has_parts else ())]

    inputs = [name for name in roles if name not in unused]
    threads = options.threads or threads_for(training.table_size)
    found = [pair for of_column in parallel(encode, inputs, threads) for pair in of_column]
    return [feature for feature, _ in found], [values for _, values in found]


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

"""Giving a model that already exists the rows of a table: a saved one, a reloaded one, or next month's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from treegui.analysis.analysis import Analysis, Optimism
from treegui.analysis.editing.editor import editor_of
from treegui.analysis.overlap import NEW
from treegui.analysis.rows import OtherRows, OwnRows, Rows, Training
from treegui.base.arrays import Floats, Integers
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import find_name, fold
from treegui.learn.deciding.policy import with_policy
from treegui.learn.options import Options
from treegui.learn.prepare.columns import columns_of
from treegui.learn.prepare.holdout import held_as_given
from treegui.learn.prepare.inputs import left_out_for
from treegui.learn.prepare.rows import Setup, unlabelled_rows
from treegui.learn.prepare.setup import directions_of, set_up
from treegui.learn.problem import Problem
from treegui.model.features import Feature, encode_all, require_columns
from treegui.model.kernels import UNSEEN
from treegui.model.predictor import Predictor
from treegui.model.targets import Target
from treegui.table.categories import categories_of, label_text
from treegui.table.databases.systems import SAMPLE_WEIGHT
from treegui.table.kinds import as_floats
from treegui.table.read import Table

NO_TRAINING_ROWS = (
    "This model came without its training rows. To change how it is trained, "
    "use Another table ▸ Train on These Rows, in Data."
)


def _setup_for(
    model: Predictor, table: Table, options: Options, progress: Progress, times_held: Integers | None
) -> Setup:
    """A setup whose features begin with the model's own, in their places, so that its trees route the rows."""
    names = [target.name for target in model.targets]
    as_read = replace(options, payoffs=None, monotonic=None, **model.target.comparison)
    as_read = replace(as_read, words=(*options.words, *_unrecognised_lists(model, table)))
    setup = set_up(table, names, as_read, progress, times_held, known_targets=model.targets)

    in_model = {fold(feature.name) for feature in model.features}
    others = [place for place, feature in enumerate(setup.whole.features) if fold(feature.name) not in in_model]
    features = (*model.features, *(setup.whole.features[place] for place in others))
    columns = (*_all_encoded(model.features, table), *(setup.whole.columns[at] for at in others))
    known = {fold(feature.name) for feature in features}
    monotonic = {name: way for name, way in (options.monotonic or {}).items() if fold(name) in known}
    directions = directions_of(
        features, model.targets, replace(options, monotonic=monotonic), [feature.name for feature in features]
    )

    formulas = model.target.decision.formulas
    amounts = tuple(_encoded(formula.feature, table) for formula in formulas)
    whole = replace(setup.whole, targets=model.targets, payoff_columns=amounts)
    whole = replace(whole, features=features, columns=columns, directions=directions)
    notes = setup.notes + tuple(
        f"The payoff {formula.text} counts as its average in training, as the table lacks a column for it."
        for formula in formulas
        if not _is_there(formula.feature, table)
    )
    return replace(setup, whole=whole, notes=notes)


def _is_there(feature: Feature, table: Table) -> bool:
    """Whether the table has every column that the feature is made from."""
    names = columns_of(table)  # The exact name is tried first, as folding them all for each feature is slow.
    return all(source.name in names or fold(source.name) in map(fold, names) for source in feature.sources)


def _unrecognised_lists(model: Predictor, table: Table) -> list[str]:
    """In a few rows, lists may look like identifiers, and leave no column to use."""
    lists = {fold(feature.column.name) for feature in model.features if feature.column.is_list}
    return [name for name, column in columns_of(table).items() if fold(name) in lists and left_out_for(column.role)]


def _all_encoded(features: Sequence[Feature], table: Table) -> tuple[Floats, ...]:
    """The questions about one text are answered together, so that it is tidied once."""
    parts = [feature for feature in features if feature.is_text_part and _is_there(feature, table)]
    answers = dict(zip(parts, encode_all(parts, table.frame), strict=True))
    return tuple(answers[feature] if feature in answers else _encoded(feature, table) for feature in features)


def _encoded(feature: Feature, table: Table) -> Floats:
    if not _is_there(feature, table):
        return np.full(len(table.frame), np.nan)
    column = columns_of(table).get(feature.name)
    if column and feature.derivation is None and feature.kind == column.kind != "category":
        typed = feature.as_trained(column.series)
        return column.numbers if typed is column.series else as_floats(typed)
    return feature.encode(table.frame)


def _lacks_outcome(model: Predictor, table: Table) -> bool:
    """Whether a target's column is missing, or wholly blank."""
    columns = columns_of(table)

    def is_known(target: Target) -> bool:
        if not all(_is_there(part, table) for part in (target.formula or target.as_feature, *target.tests)):
            return False
        if not all((test.encode(table.frame) == 1).any() for test in target.tests):
            return False
        if target.formula:
            return not np.isnan(target.formula.encode(table.frame)).all()
        return bool(columns[find_name(target.name, columns)].series.notna().any())

    return not all(map(is_known, model.targets))


def _rows_with_any_outcome(model: Predictor, table: Table, options: Options) -> Problem:
    """The table's rows in the model's features, whatever their outcome."""
    if not len(table.frame):
        raise TreeguiError("The table has no rows.")
    columns = _all_encoded(model.features, table)
    return replace(unlabelled_rows(table, model.targets, options), features=model.features, columns=columns)


def _options_as_trained(analysis: Analysis) -> Options:
    """The options, by which any table's weights are read as those of the training rows were."""
    options, training = analysis.options, analysis.rows.training
    if training is None or options.weights is None or options.weights_as is not None:
        return options
    return replace(options, weights_as=training.weights_as)


def judged_on(analysis: Analysis, table: Table, progress: Progress) -> Analysis:
    """The model stays as it is, and so do its training rows. The table's rows test it, but for any that trained it."""
    if analysis.fit is None:
        return replace(analysis, table=table)
    analysis = replace(_with_table_on_show(analysis, table), other_table=None)
    model, training = analysis.trained.grown, analysis.rows.training
    options = replace(_options_as_trained(analysis), true_share=None)  # Only the training table was oversampled.
    if _lacks_outcome(model, table):
        return replace(analysis, rows=OtherRows(training, everyone=_rows_with_any_outcome(model, table, options)))
    setup = _setup_for(model, table, replace(options, holdout=0), progress, None)
    whole = everyone = setup.whole
    if setup.omitted.blank_targets or setup.omitted.unknown_classes:
        everyone = _rows_with_any_outcome(model, table, replace(options, weights_as=setup.weights_as))
    times = whole.times_used
    if training is not None:
        progress.report("Looking for the training rows")
        times = training.times_unseen(table, times, analysis.answers)
    was_oversampled = training is not None and bool(
        analysis.options.true_share or SAMPLE_WEIGHT in training.table.frame
    )
    setup = replace(setup, held_shares=held_as_given(whole, times), is_depleted=was_oversampled)
    return _with_rows(analysis, OtherRows(training, setup=setup, everyone=everyone))


def on_training_rows(analysis: Analysis, progress: Progress) -> Analysis:
    """The model stays as it is. Another table that is on show waits beside them."""
    training = analysis.rows.training
    if training is None:
        raise TreeguiError(NO_TRAINING_ROWS)
    other_table = analysis.table if analysis.rows.are_other else analysis.other_table
    analysis = replace(_with_table_on_show(analysis, training.table), other_table=other_table)
    model = _without_added_features(analysis.trained.grown, training.table)
    setup = _setup_for(model, training.table, _options_as_trained(analysis), progress, training.times_held)
    training = replace(Training.of(training.table, setup), earlier=training.earlier)
    return _with_rows(analysis, OwnRows(training, setup=setup))


def _without_added_features(model: Predictor, table: Table) -> Predictor:
    """Without the features that another table added after the model's own."""
    is_present = [_is_there(feature, table) for feature in model.features]
    last = np.concatenate([np.flatnonzero(is_present), model.used_features]).max(initial=-1)
    return replace(model, features=model.features[: last + 1])


def reloaded(analysis: Analysis, table: Table, progress: Progress) -> Analysis:
    """A tree that rests on the table keeps its splits, and takes the figures of the rows as they now are."""
    if analysis.table is not None and analysis.frame.equals(table.frame):
        return _with_same_rows(analysis, replace(table, frame=analysis.frame))
    if not analysis.can_be_pruned or not analysis.rows.are_own or _lacks_outcome(analysis.model, table):
        return judged_on(analysis, table, progress)
    moved = _without_absent_splits(_with_table_on_show(analysis, table))
    setup = _setup_for(moved.trained.grown, table, _options_as_trained(moved), progress, None)
    training = analysis.rows.training
    assert training is not None
    times = fair_test_rows(moved, training, setup) * training.times_held.any()
    setup = replace(setup, held_shares=held_as_given(setup.whole, times))
    if not len(setup.problem.rows):
        return judged_on(analysis, table, progress)
    # With no row in common, the file is either new or so changed that its training rows cannot be found.
    is_doubtful = len(setup.held_out) and (training.places_of(table, analysis.answers) == NEW).all()
    return _refitted_on(replace(moved, optimistic=Optimism.SEEN if is_doubtful else moved.optimistic), setup)


def fair_test_rows(analysis: Analysis, training: Training, fresh: Setup) -> Integers:
    """For splits that come from `training`: how often each row of the table on show is held out. None trained them."""
    table, times = analysis.opened, fresh.held.times_used
    if analysis.options.holdout_by is None:
        times = _times_held_again(training, training.places_of(table, analysis.answers), fresh)
    return _whole_groups(fresh.whole, training.times_unseen(table, times, analysis.answers))


def _times_held_again(training: Training, places: Integers, fresh: Setup) -> Integers:
    """Rows that were held out still are. Those that are new are divided as the `fresh` setup has them."""
    was_held = np.where(places == NEW, 0, training.times_held[places])
    whole = fresh.whole
    if whole.groups is not None:  # A new row goes with the rest of its group.
        joins = np.isin(whole.groups, whole.groups[was_held[whole.rows] > 0])
        was_held = np.maximum(was_held, whole.part(joins).times_used)
    return np.where(was_held > 0, was_held, fresh.held.times_used)


def _whole_groups(whole: Problem, times_held: Integers) -> Integers:
    """A group is held out only if all its rows are."""
    if whole.groups is None:
        return times_held
    is_parted = np.isin(whole.groups, whole.groups[times_held[whole.rows] == 0])
    return np.where(whole.part(is_parted).times_used > 0, 0, times_held)


def _with_same_rows(analysis: Analysis, table: Table) -> Analysis:
    rows = analysis.rows
    if rows.are_own and rows.training is not None:
        rows = replace(rows, training=replace(rows.training, table=table))
    return replace(analysis, table=table, rows=rows)


def refitted(analysis: Analysis) -> Analysis:
    """The same splits, with leaves that rest on all the rows of the table on show."""
    setup = replace(analysis.required_setup, held_shares=np.zeros(len(analysis.required_setup.whole.rows), bool))
    return _refitted_on(replace(_without_absent_splits(analysis), optimistic=None), setup)


def _with_table_on_show(analysis: Analysis, table: Table) -> Analysis:
    """With this table on show. The caller must still set `rows`."""
    columns = columns_of(table)
    require_columns(analysis.model.sources, list(columns))
    present = set(map(fold, columns))
    targets = tuple(find_name(name, columns) if fold(name) in present else name for name in analysis.targets)
    return replace(analysis, table=table, targets=targets)


def _without_absent_splits(analysis: Analysis) -> Analysis:
    """Hidden branches that need a column which the table lacks are cut off."""
    fit, table = analysis.trained, analysis.opened
    is_absent = np.array([not _is_there(feature, table) for feature in fit.grown.features] + [False])
    trees = tuple(tree.pruned(is_absent[tree["feature"]]) for tree in fit.grown.trees)
    return replace(analysis, fit=replace(fit, grown=replace(fit.grown, trees=trees)))


def _with_rows(analysis: Analysis, rows: Rows) -> Analysis:
    fit = replace(analysis.trained, grown=replace(analysis.trained.grown, features=rows.problem.features))
    return replace(analysis, fit=fit, rows=rows)


def _refitted_on(analysis: Analysis, setup: Setup) -> Analysis:
    """The setup's training rows become the model's own."""
    setup = _with_new_levels(setup, analysis.prepared)
    training = Training.of(analysis.opened, setup).following(analysis.rows.training, analysis.answers)
    analysis = _with_rows(analysis, OwnRows(training, setup=setup))
    fit = editor_of(analysis).refitted(analysis)
    return replace(analysis, fit=with_policy(fit, analysis.problem, analysis.options))


def _with_new_levels(setup: Setup, table: Table) -> Setup:
    """Categories that the training rows now hold become known, so that rules name them."""
    features, columns = list(setup.whole.features), list(setup.whole.columns)
    for place, feature in enumerate(features):
        if feature.has_order or feature.derivation:
            continue
        rows = setup.problem.rows[columns[place][setup.problem.rows] == UNSEEN]
        if len(rows):
            added = categories_of(table.frame[find_name(feature.name, table.frame.columns)].take(rows)).labels
            merged = columns_of(table)[find_name(feature.name, table.frame.columns)].style.spellings
            spellings = {text: merged[text] for text in map(label_text, added) if text in merged}
            features[place] = replace(
                feature, levels=(*feature.levels, *added), spellings={**feature.spellings, **spellings}
            )
            columns[place] = features[place].encode(table.frame)
    return replace(setup, whole=replace(setup.whole, features=tuple(features), columns=tuple(columns)))

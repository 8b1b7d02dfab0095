"""Training an analysis, and training it again around the user's own work."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from treegui.analysis.analysis import Analysis, Optimism, TargetChoices
from treegui.analysis.binding import fair_test_rows
from treegui.analysis.columns.survey_names import with_file_defaults
from treegui.analysis.editing import hand_work
from treegui.analysis.editing.editor import editor_of, has_quick_curve
from treegui.analysis.rows import OwnRows, Rows, Training, are_same_rows
from treegui.base.arrays import Integers
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import fold
from treegui.learn.deciding.policy import with_typical_chances
from treegui.learn.derived.table import formula_notes, prepared
from treegui.learn.learners.registry import learn
from treegui.learn.option_specs import Affects
from treegui.learn.options import DEFAULTS, Options, affecting, at_defaults, unset
from treegui.learn.prepare.columns import columns_of
from treegui.learn.prepare.inputs import tied_to_targets
from treegui.learn.prepare.rows import Setup
from treegui.learn.prepare.setup import directions_of, set_up
from treegui.learn.prepare.suitability import Unsuited, check_suited, in_force
from treegui.table.kinds import kind_of
from treegui.table.read import Table


def trained(
    analysis: Analysis, targets: Sequence[str], options: Options, progress: Progress, wants_curve: bool = True
) -> Analysis:
    """On the table that is on show. For the same targets, a single tree or a scorecard keeps the user's own work.

    Unless it `wants_curve`, the sizes of a tree are cross-validated only where the method chooses by that.
    """
    is_same_question = list(map(fold, targets)) == list(map(fold, analysis.targets))
    editor = editor_of(analysis)
    keeps_work = is_same_question and editor.can_keep_work(analysis, options) and hand_work.has_hand_work(analysis)
    setup = set_up(analysis.opened, targets, options, progress)
    if keeps_work:
        if (times_held := _held_around_hand_work(analysis, setup, options)) is not None:
            setup = set_up(analysis.opened, targets, options, progress, times_held)
        fit, setup = editor.retrained(analysis, setup, options, progress)
        training = Training.of(analysis.opened, setup).following(analysis.rows.training, analysis.answers)
    else:
        fit = learn(setup.problem, options, progress, curve=wants_curve and has_quick_curve(setup))
        fit = replace(fit, grown=with_typical_chances(fit.grown, setup, options))
        training = Training.of(analysis.opened, setup)
    return replace(
        analysis,
        targets=tuple(target.name for target in setup.whole.targets),
        options=options,
        fit=fit,
        rows=OwnRows(training, setup=setup),
        optimistic=_optimism(analysis, setup, keeps_work) if is_same_question else None,
        title=analysis.title if is_same_question else "",
    )


def retrained(analysis: Analysis, options: Options, progress: Progress) -> Analysis:
    """With nothing to predict yet, the options are only noted."""
    if not analysis.targets:
        return replace(analysis, options=options)
    return trained(analysis, analysis.targets, options, progress)


def _held_around_hand_work(analysis: Analysis, fresh: Setup, options: Options) -> Integers | None:
    """Rows that shaped the user's own splits never become test rows. None where the `fresh` setup will do."""
    training, times = analysis.rows.training, fresh.held.times_used
    if training is None:
        return None
    if np.array_equal(training.times_unseen(analysis.opened, times, analysis.answers), times):
        return None
    if options.holdout_by not in (None, analysis.options.holdout_by):  # The present test rows are not such a test.
        raise TreeguiError(
            f"Testing by {options.holdout_by!r} would test on rows that shaped your own splits. "
            "Choose Edit ▸ Start Over first, which keeps this tree on the Quality page."
        )
    if are_same_rows(training.table, analysis.opened):
        unseen = np.minimum(training.times_held, fresh.whole.times_used)
    else:
        unseen = fair_test_rows(analysis, training, fresh)
    return unseen if unseen.sum() < fresh.whole.n_rows else None


def trained_on_these_rows(analysis: Analysis, progress: Progress) -> Analysis:
    """The table that was switched to becomes the training table."""
    if not analysis.rows.have_outcome:
        raise TreeguiError(f"Training needs the outcome, and {analysis.opened.name} has none.")
    return trained(analysis, analysis.targets, analysis.options, progress)


def started_over(analysis: Analysis, progress: Progress) -> Analysis:
    """Trained without the user's own work."""
    return trained(replace(analysis, fit=None), analysis.targets, replace(analysis.options, first_splits=()), progress)


def adopted(analysis: Analysis, algorithm: str, progress: Progress) -> Analysis:
    """The model that the comparison shows for a method."""
    return trained(replace(analysis, fit=None), analysis.targets, at_defaults(analysis.options, algorithm), progress)


def _optimism(before: Analysis, setup: Setup, keeps_work: bool) -> Optimism | None:
    """Why the test rows of a model that was trained again are no fair test, if they are not."""
    if not len(setup.held_out):
        return None
    training, times = before.rows.training, setup.held.times_used
    if training is None:
        return Optimism.SEEN if keeps_work else None
    if keeps_work and (training.times_unseen(before.opened, times, before.answers) < times).any():
        return Optimism.SEEN
    if not are_same_rows(training.table, before.opened):
        return None
    was_watched = before.optimistic is Optimism.WATCHED and (training.times_held[setup.held_out] > 0).mean() > 0.5
    return before.optimistic if keeps_work or was_watched else None


def retargeted(analysis: Analysis, targets: Sequence[str], options: Options, progress: Progress) -> Analysis:
    """A new question. What was chosen for the old target is set aside, and what was chosen for the new comes back."""
    analysis = _without_model(replace(analysis, options=options))
    options = _without_roles_for(targets, analysis.options)
    if options.compare in targets or len(targets) > 1:
        options = options.changed(compare=None)
    options = _without_tied_columns(analysis.opened, targets, options)
    if targets and (choices := analysis.earlier_targets.get(targets[0])):
        for names in (affecting(Affects.TARGET), affecting(Affects.CLASSES)):
            again = {name: value for name in names if (value := choices.options.get(name)) and options.applies(name)}
            with suppress(TreeguiError):  # They may speak of classes or columns that have gone.
                return replace(trained(analysis, targets, replace(options, **again), progress), title=choices.title)
    try:
        return trained(analysis, targets, options, progress)
    except Unsuited:
        suits_any = options.learner.predicts_numbers and options.learner.predicts_several
        algorithm = options.algorithm if suits_any else DEFAULTS["algorithm"]
        return trained(
            analysis, targets, options.changed(algorithm=algorithm, prune=None, **unset(Affects.TASK)), progress
        )


def compared(
    analysis: Analysis, target: str, changes: Mapping[str, Any], unticked: Sequence[str], progress: Progress
) -> Analysis:
    """Trained on a comparison. For the same target, the user's own splits stay."""
    if analysis.targets != (target,):
        analysis = _without_model(analysis)
    options = analysis.options
    if changes["compare_as"] != options.compare_as:
        options = replace(options, **unset(Affects.DECISION))
    options = _without_roles_for([target, changes["compare"]], options.changed(**changes))
    options = _without_tied_columns(analysis.opened, [target], options)
    options = replace(options, task=None, ignore=(*options.ignore, *unticked))
    return trained(analysis, [target], options, progress)


def _without_roles_for(columns: Sequence[str], options: Options) -> Options:
    """A column that is predicted or compared cannot also weight the rows, or pick the test rows."""
    return options.changed(**{role: None for role in ("weights", "holdout_by") if getattr(options, role) in columns})


def _without_model(analysis: Analysis) -> Analysis:
    """What was chosen for its target is set aside."""
    options = replace(analysis.options, **unset(Affects.TARGET))
    analysis = replace(analysis, options=options, earlier_targets=target_choices(analysis))
    return replace(analysis, targets=(), fit=None, rows=Rows(), optimistic=None, title="")


def target_choices(analysis: Analysis) -> dict[str, TargetChoices]:
    """For each column that has been the first target, the present one included."""
    if not analysis.targets:
        return dict(analysis.earlier_targets)
    chosen = {name: value for name, value in analysis.options.given().items() if name in affecting(Affects.TARGET)}
    return {**analysis.earlier_targets, analysis.targets[0]: TargetChoices(chosen, analysis.title)}


def _without_tied_columns(table: Table, targets: Sequence[str], options: Options) -> Options:
    """Unticks the columns that a target is made from, or that are made from a target."""
    if options.columns is None:
        return options
    tied = set(map(fold, tied_to_targets(columns_of(prepared(table, options)), targets)))
    return replace(options, columns=tuple(name for name in options.columns if fold(name) not in tied))


def reimported(analysis: Analysis, table: Table, progress: Progress) -> Analysis:
    """Trained on the table as it is now read. Options that name a missing column are kept, in case it returns."""
    options, old_columns = analysis.options, [] if analysis.table is None else analysis.frame.columns.tolist()
    if added := [name for name in table.frame.columns.tolist() if name not in old_columns]:
        of_added = with_file_defaults(options.given(), table.frame[added], analysis.targets)
        options = replace(Options.of(of_added), columns=options.columns and (*options.columns, *added))
    moved, new = replace(analysis, table=table, options=options), prepared(table, options).frame
    if not analysis.targets:
        return moved
    if not all(name in new for name in analysis.targets):
        if table.frame.columns.tolist() == old_columns:
            raise TreeguiError(f"That would leave no target. {' '.join(formula_notes(table, options))}")
        return _without_model(moved)
    old = analysis.prepared.frame
    if all(kind_of(new[name]) == kind_of(old[name]) for name in analysis.targets):
        with suppress(TreeguiError):  # The options may speak of classes that have gone.
            return trained(moved, analysis.targets, options, progress)
    return retargeted(moved, analysis.targets, options, progress)


def with_curve(analysis: Analysis, progress: Progress) -> Analysis:
    curve = learn(analysis.problem, replace(analysis.options, payoffs=None), progress, curve=True).curve
    return replace(analysis, fit=replace(analysis.trained, curve=curve))


def conflict(analysis: Analysis, options: Options, **changes: Any) -> str:
    """Why these changes to the options make no sense here, if they do not."""
    try:
        changed = options.changed(**changes)
        if not analysis.rows.have_outcome:
            return "Choose the column to predict first." if "monotonic" in changes else ""
        problem, columns = analysis.problem, columns_of(analysis.prepared)
        if "task" not in changes:
            check_suited(problem.targets, changed)
        if changes.get("task") == "regression" and any(columns[name].kind != "number" for name in analysis.targets):
            return "The target does not hold numbers."
        numeric = {source.name for feature in problem.features for source in feature.sources if source.kind == "number"}
        if changes.get("rotate") and len(numeric) < 2:
            return "Rotating needs at least two numeric columns."
        if changes.get("plain_dates") and all(feature.kind != "date" for feature in problem.features):
            return "No column of dates is in use."
        if "monotonic" in changes:
            directions_of(problem.features, problem.targets, in_force(changed, columns)[0], list(columns))
    except TreeguiError as error:
        return str(error)
    return ""


def warm_up(progress: Progress) -> None:
    """Compile the kernels, or load them from the cache, before the user needs them."""
    steps = np.arange(40)
    frame = pd.DataFrame({"x": steps / 2, "y": steps % 7 > 3})
    trained(Analysis(Table(frame)), ["y"], Options("cart"), progress)

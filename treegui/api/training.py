"""The public functions that learn from a table."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.suggestions import Suggestion, suggestions
from treegui.analysis.columns.survey_names import with_file_defaults
from treegui.analysis.editing.candidates import significance_notes
from treegui.analysis.training import trained
from treegui.api.model import Model, list_options
from treegui.api.operations import training_notes
from treegui.base.progress import Progress
from treegui.learn.derived.table import prepared
from treegui.learn.options import SPECS, Options, description
from treegui.learn.prepare.setup import set_up
from treegui.learn.prepare.suitability import require_named
from treegui.model.targets.number import are_classes
from treegui.present.cautions import cautions
from treegui.present.document import record_of_training
from treegui.present.headline import caption, caution_texts
from treegui.present.summaries import story_account
from treegui.results.validation import is_small
from treegui.table.inference.frames import as_if_read, words_as_numbers
from treegui.table.kinds import kind_of, with_text_names
from treegui.table.read import Table


def train(
    frame: pd.DataFrame,
    target: Hashable | Sequence[Hashable],
    *,
    p_values: bool = False,
    keep_codes: Collection[str] | bool = (),
    **options: Any,
) -> "Model":
    """Learn to predict one column, or several, from the others.

    Args:
        frame: The rows to learn from. From 200 rows up, a quarter are kept for testing; see `holdout`.
        target: The name of the column to predict, or a list of names.
        p_values: Test each split, so that `Model.to_text` says whether it could be chance.
        keep_codes: As for `read_table`.
        **options: Those below. The window and the command line have the same.

    Returns:
        The model. Its `notes` say which rows and columns were left out, and its `cautions` what might mislead.

    Raises:
        TreeguiError: If a column or an option is unknown, or does not suit the target.

    Options:
    """
    table, names, chosen, notes = _checked(frame, target, keep_codes, options)
    analysis = trained(Analysis(table), names, chosen, Progress(), wants_curve=False)
    story = story_account(analysis)
    notes += [*training_notes(analysis), *story]
    model = Model(analysis.model, notes, [caution.text for caution in cautions(analysis)])
    model._analysis = replace(
        model._analysis,
        # A small table's caption is cross-validated, which takes five more trainings, so it waits until it is needed.
        remembered_caption=partial(caption, analysis) if is_small(analysis) else caption(analysis),
        remembered_cautions=tuple(caution_texts(analysis)),
        remembered_record=record_of_training(analysis),
    )
    model._story = story
    if p_values:
        model._split_notes = significance_notes(analysis, Progress())
    return model


list_options(train, {name: f"{description(name)} Default: {spec.unset}." for name, spec in SPECS.items()})


def suggest_columns(
    frame: pd.DataFrame,
    target: Hashable | Sequence[Hashable],
    *,
    keep_codes: Collection[str] | bool = (),
    **options: Any,
) -> pd.DataFrame:
    """Find formulas on two columns that make a small tree better, in cross-validation on the training rows.

    Args:
        frame, target, keep_codes, **options: As for `train`.

    Returns:
        A row for each formula, best first. Its `name` and `formula` go into the option `derive`. `skill_without`,
        `skill_with` and `gain` are in R², or for classes in Brier skill.
    """
    table, names, chosen, _ = _checked(frame, target, keep_codes, options)
    progress = Progress()
    problem = set_up(table, names, chosen, progress).problem
    found = suggestions(problem, chosen, prepared(table, chosen).frame.columns, progress)
    return pd.DataFrame(found, columns=list(Suggestion._fields))


def _checked(
    frame: pd.DataFrame, target: Any, keep_codes: Collection[str] | bool, given: Mapping[str, Any]
) -> tuple[Table, list[str], Options, list[str]]:
    """The table, the names of the targets, the options, and notes on how the columns were typed."""
    frame = with_text_names(frame)
    names = [str(name) for name in (target if isinstance(target, list | tuple | pd.Index) else [target])]
    options = Options.of(with_file_defaults(given, frame, names))
    frame, notes = _typed(frame, names, options, keep_codes)
    table = Table(frame)
    require_named(options, table)
    return table, names, options, notes


def _typed(
    frame: pd.DataFrame, targets: list[str], options: Options, keep_codes: Collection[str] | bool
) -> tuple[pd.DataFrame, list[str]]:
    """A target of words stays so, and its classes keep their type, unless the words spell amounts."""
    frame, notes = as_if_read(frame, but=targets, keep_codes=keep_codes)
    for name in targets:
        if name in frame and kind_of(frame[name]) == "text" and options.task != "classification":
            numbers, unread = words_as_numbers(frame[name])
            known = numbers.dropna().to_numpy(float)
            if len(known) and (options.task is not None or not are_classes(name, known, len(known))):
                frame, blanked = as_if_read(frame.assign(**{name: numbers}), but=targets, keep_codes=keep_codes)
                notes += unread + blanked
    return frame, notes

"""Whether options suit a table and its targets."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from treegui.base.errors import TreeguiError
from treegui.base.words import find_name, fold
from treegui.learn.derived.table import prepared, require_sound
from treegui.learn.derived.text_parts import require_words
from treegui.learn.option_specs import Affects
from treegui.learn.options import Options, affecting
from treegui.learn.prepare.columns import columns_of
from treegui.model.targets import Target
from treegui.table.filters import require_matches
from treegui.table.read import Table


class Unsuited(TreeguiError):
    """An option that these targets cannot take."""


def check_suited(targets: Sequence[Target], options: Options) -> None:
    targets = [target.measured for target in targets]
    number = next((target for target in targets if target.has_amounts), None)
    about_classes = set(affecting(Affects.CLASSES)) - ({"budget"} if options.compare else set())
    for_classes = {
        options.algorithm: not options.learner.predicts_numbers,
        f"The criterion {options.criterion}": options.criterion not in (None, "squared-error"),
        "Error-based pruning": options.pruning == "error-based",
        "balance": options.balance,
        # These speak of the first target alone.
        **{name: number is targets[0] and name in options.given() for name in about_classes},
    }
    if number is not None and (what := next((what for what, asked in for_classes.items() if asked), None)):
        raise Unsuited(f"{what} is for classes, and the target {number.name!r} is a number.")
    if number is None and options.criterion == "squared-error":
        raise Unsuited(f"The criterion squared-error is for numbers, and {targets[0].name!r} holds classes.")
    if len(targets) > 1 and not options.learner.predicts_several:
        raise Unsuited(
            f"{options.learner.label} predicts one target at a time. For several, use the default method or a forest."
        )
    if options.points_scale and not targets[0].is_binary:
        raise Unsuited("points_scale needs a target of two classes.")
    if options.monotonic and (len(targets) > 1 or targets[0].width > 2):
        raise Unsuited("monotonic needs one target that is a number or has two classes.")


def require_named(options: Options, table: Table) -> None:
    """In options that the user has just written, a column or a category that the table lacks is a mistake."""
    require_sound(table, options)
    frame = prepared(table, options).frame
    named = [*(options.columns or ()), *options.ignore, *(options.monotonic or ()), options.weights, options.holdout_by]
    named.append(options.compare)
    for name in (*named, *(options.labels or ())):
        if name is not None:
            find_name(name, frame.columns)
    for name in options.words:
        require_words(columns_of(prepared(table, options))[find_name(name, frame.columns)])
    require_matches(options.where, frame)


def in_force(options: Options, names: Collection[str]) -> tuple[Options, list[str]]:
    """The options without any columns that a table lacks, as a later file may, and sentences on what that changes."""
    present, notes = set(map(fold, names)), []

    def is_there(name: str) -> bool:
        return fold(name) in present

    for condition in options.where:
        if not is_there(condition.column):
            notes.append(f"The filter {condition} is not applied, as there is no such column.")
    if options.weights is not None and not is_there(options.weights):
        notes.append(f"The rows are not weighted, as there is no column {options.weights!r}.")
        options = options.changed(weights=None)
    if options.holdout_by is not None and not is_there(options.holdout_by):
        notes.append(f"Rows are not held out by {options.holdout_by!r}, as there is no such column.")
        options = replace(options, holdout_by=None)
    options = replace(
        options,
        where=tuple(condition for condition in options.where if is_there(condition.column)),
        columns=None if options.columns is None else tuple(filter(is_there, options.columns)),
        ignore=tuple(filter(is_there, options.ignore)),
        words=tuple(filter(is_there, options.words)),
        monotonic={name: way for name, way in (options.monotonic or {}).items() if is_there(name)},
    )
    return options, notes

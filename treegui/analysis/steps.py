"""Carrying out one change to the analysis. No change loses the training rows or the model:

- A step that trains does so on the training rows, even while another table is on show.
- If a step leaves behind the training rows, or work that training would not give again, the earlier model is kept.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from treegui.analysis.analysis import Analysis, Kept
from treegui.analysis.binding import on_training_rows
from treegui.analysis.deciding import with_policy_updated
from treegui.analysis.editing import hand_work
from treegui.analysis.editing.editor import editor_of, editor_of_both
from treegui.analysis.editing.hand_work import Moves
from treegui.analysis.kept_models import is_in_use, is_same, kept_as
from treegui.analysis.rows import Training, are_same_rows
from treegui.analysis.switching import shown_if_it_can_be
from treegui.base.progress import Progress
from treegui.base.words import count
from treegui.learn.option_specs import Affects
from treegui.learn.options import Options, affecting
from treegui.model.features import require_columns

Work = Callable[[Analysis, Progress], Analysis]
OptionChange = Callable[[Options], Options]
_EARLIER = "Earlier model"


@dataclass(frozen=True, eq=False)
class Step:
    """A change to the analysis, which Undo knows by its `name`."""

    name: str
    work: Work
    title: str = "Working"
    rebuilds: bool = False  # Whether it may replace the tree, so that a later edit could not find its node.
    picks_rows: bool = False  # Whether it works on the table on show, or opens another, and not on the training rows.
    joins: bool = False  # Whether it takes the place of a last step of that name, as the moves of a slider do.
    account: Callable[[Analysis, Analysis], str] | None = None  # Says what it changed, given before and after.
    on_error: Callable[[BaseException], "Step | None"] | None = None  # May give a step to try instead.
    targets: tuple[str, ...] | None = None  # What it will predict, if it changes that.
    option_changes: tuple[OptionChange, ...] = ()


def carried_out(step: Step, shown: Analysis, progress: Progress) -> tuple[Analysis, str]:
    """The new analysis, and what to tell the user of it."""
    trains_on_hidden_rows = step.rebuilds and not step.picks_rows and shown.rows.are_other
    before = on_training_rows(shown, progress) if trains_on_hidden_rows else shown
    after, sentences = step.work(before, progress), list[str]()
    if step.rebuilds and before.fit is not None:
        after, sentences = _with_nothing_lost(before, after, was_on_other_table=trains_on_hidden_rows)
    if not step.rebuilds:
        after = with_policy_updated(before, after, progress)
    if trains_on_hidden_rows and after.other_table is not None:
        sentences.insert(0, f"It was trained on {after.opened.name}.")
        after = shown_if_it_can_be(after, after.other_table, progress)
        if after.other_table is not None:
            sentences.insert(1, f"Those rows are on show, as {after.other_table.name} does not suit the new model.")
    if after.rows.are_other:  # A branch that was hidden may need a column that this table lacks.
        require_columns(after.model.sources, after.frame.columns.tolist())
    editor_of(after).fill_caches(after)
    if after.fit is None:
        return after, " ".join([f"{step.name}.", *sentences])
    if step.account:
        sentences.insert(0, step.account(shown, after))
    if before.fit is None:
        sentences.append(editor_of(after).hint)
    return after, " ".join([f"{step.name}: {after.model.size_text}.", *filter(None, sentences)])


def _with_nothing_lost(before: Analysis, after: Analysis, was_on_other_table: bool) -> tuple[Analysis, list[str]]:
    """With the earlier model kept, if the step loses anything of it. Also what to tell the user."""
    sentences, is_same_model = [], is_same(before.trained, after.fit)
    goes_back = not is_same_model and any(is_in_use(kept, after) for kept in before.kept)
    is_redefined = not _defines_all_of(after.options, before.options)
    loses_edits = False
    if hand_work.has_hand_work(before) and not is_same_model:
        loses_edits = hand_work.hand_work_lost(before, after) or goes_back or before.targets != after.targets
        if moves := None if goes_back else editor_of_both(before, after).moves(before, after):
            if moves.moved and (is_redefined or not loses_edits):
                sentences.append(_moves_text(moves))
            loses_edits |= moves.moved > 0
        else:  # A scorecard's rows are not counted.
            loses_edits |= is_redefined
    loses_payoffs = before.targets == after.targets and before.options.payoffs and not after.options.payoffs
    loses_edits |= bool(before.options.action_ranges) and not after.options.action_ranges

    training, name = before.rows.training, ""
    if not _are_on_same_rows(training, after.rows.training):
        name = _named_by_table(training) if training else _EARLIER
    elif loses_edits:
        name = "Edited tree"
    elif loses_payoffs or (goes_back and (is_redefined or training is None)):
        name = _EARLIER
    elif training and was_on_other_table and not is_same_model:
        # The model that was being tried on another table is kept, but not each one that follows it.
        name = "" if any(kept.name == _named_by_table(training) for kept in after.kept) else _named_by_table(training)
    if name:
        after, name = _with_kept(before, after, name)
        sentences.append(f"The earlier model is kept as “{name}”, on the Quality page.")
    if hand_work.has_hand_work(after) and not goes_back and _could_not_change_test_rows(before, after):
        sentences.append("Rows that shaped your own splits cannot become test rows. Edit ▸ Start Over draws new ones.")
    return after, sentences


def _could_not_change_test_rows(before: Analysis, after: Analysis) -> bool:
    """Whether the options ask for other test rows, and those are still the same."""
    old, new = before.rows.training, after.rows.training
    is_asked = any(
        getattr(before.options, name) != getattr(after.options, name) for name in affecting(Affects.TEST_ROWS)
    )
    if not is_asked or old is None or new is None:
        return False
    return bool(old.times_held.any() or after.options.holdout) and np.array_equal(old.times_held, new.times_held)


def _with_kept(before: Analysis, after: Analysis, name: str) -> tuple[Analysis, str]:
    """With the earlier model among the kept ones, and the name that it has there."""
    for kept in after.kept:
        if _holds_all_of(kept, before):
            return after, kept.name
    after = kept_as(after, name, before)
    return after, after.kept[-1].name


def _named_by_table(training: Training) -> str:
    table = training.table
    name = f"{table.found.sheet} of {table.name}" if len(table.sheets) > 1 else table.name
    return f"From {name}, {count(len(table.frame), 'row')}"


def _are_on_same_rows(first: Training | None, second: Training | None) -> bool:
    if first is None or second is None:
        return first is second
    return are_same_rows(first.table, second.table)


def _defines_all_of(options: Options, others: Options) -> bool:
    """Whether they have the other options' formulas and merges, unchanged."""
    pairs = ((options.derive or {}, others.derive or {}), (options.merge or {}, others.merge or {}))
    return all(ours.get(name) == definition for ours, theirs in pairs for name, definition in theirs.items())


def _holds_all_of(kept: Kept, analysis: Analysis) -> bool:
    return (
        is_in_use(kept, analysis)
        and _are_on_same_rows(kept.training, analysis.rows.training)
        and _defines_all_of(kept.options, analysis.options)
        and analysis.options.payoffs in (None, kept.options.payoffs)
    )


def _moves_text(moves: Moves) -> str:
    text = f"This moved {count(moves.moved, 'training row')} into or out of the nodes that you worked on."
    if moves.decided_before == moves.decided_now:
        return text
    now = count(moves.decided_now, "row")
    return f"{text} Decisions set by hand now cover {now}, in place of {moves.decided_before:,}."

"""Dividing the usable rows into training rows and test rows. The columns' roles say which must stay together."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from treegui.base.arrays import Floats, Integers
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import find_name, listing
from treegui.learn.hashing import row_hashes, varies
from treegui.learn.options import Options
from treegui.learn.prepare import holdout
from treegui.learn.prepare.columns import Column, Columns
from treegui.learn.prepare.copies import groups_of_copies
from treegui.learn.prepare.groups import (
    Grouping,
    best_identifier,
    groups_in,
    joined,
    standing_in_for_people,
    with_shared_keys,
)
from treegui.learn.prepare.identifiers import Role, gives_each_its_outcome, role_of
from treegui.learn.prepare.inputs import left_out_for
from treegui.learn.prepare.rows import Setup
from treegui.learn.prepare.weights import COUNTS


def roles_in(columns: Columns, setup: Setup, progress: Progress, of: Collection[str]) -> dict[str, Role]:
    problem, roles = setup.whole, {}
    for name, column in columns.items():
        progress.check()
        if name in of and column.list_form:
            roles[name] = column.role
        elif name in of:
            is_counted = setup.weights_as == COUNTS and column.formula is None
            roles[name] = role_of(column.series, column.table, problem.times_used) if is_counted else column.role
            is_usable = not is_counted and column.formula is None and not left_out_for(roles[name])
            if is_usable and gives_each_its_outcome(column.series, column.table, problem.targets[0]):
                roles[name] = Role.REPEATING_IDENTIFIER
    return roles


def divided(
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
        of_rows = groups_in(grouping, is_asked_for=grouping[0].name == asked_by)
        together = Grouping(tuple(column.name for column in grouping), of_rows[problem.rows])
    if asked_by is None:
        together = with_shared_keys(together, problem, columns)
    if together:
        groups = together.groups if copies is None else joined(together.groups, copies)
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
    """What identifies a row: every column that a model could use, whether or not this one may."""
    usable = {column.name: column.comparable for column, role in roles.items() if not left_out_for(role)}
    return {name: values for name, values in usable.items() if varies(values, rows)}


def _whose_rows(roles: Mapping[Column, Role], setup: Setup) -> Sequence[Column]:
    """The columns that say whose each row is. An identifier that the user ticked is a category like any other."""
    target = setup.whole.targets[0]
    identifiers = [column for column, role in roles.items() if role is Role.REPEATING_IDENTIFIER]
    if found := [column for column in identifiers if column.name in setup.left_out]:
        return [best_identifier(found, target.name)]
    amounts = [column for column, role in roles.items() if role is Role.ORDINARY and column.kind in ("number", "date")]
    return () if setup.weights_as == COUNTS else standing_in_for_people(amounts, target)

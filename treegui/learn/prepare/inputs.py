"""Which columns a model may use, and why each of the others is left out."""

from collections.abc import Collection, Mapping
from enum import StrEnum

from treegui.base.words import find_name
from treegui.learn.derived.text_parts import why_no_words
from treegui.learn.options import Options
from treegui.learn.prepare.columns import Columns
from treegui.learn.prepare.identifiers import Role


class LeftOut(StrEnum):
    TARGET = "the target"
    WEIGHTS = "the row weights"
    COMPARED = "the column compared"
    PERIOD = "tells the periods apart"
    GROUPS = "the groups held out"
    NOT_CHOSEN = "not chosen"
    IDENTIFIER = "identifier"
    FREE_TEXT = "free text"
    SOURCE = "names the stacked table"
    FROM_TARGET = "made from the target"
    IN_TARGET = "part of the target"

    @property
    def is_unasked(self) -> bool:
        """Whether treegui left the column out by itself, and a tick can bring it back."""
        by_contents = (LeftOut.IDENTIFIER, LeftOut.FREE_TEXT, LeftOut.PERIOD, LeftOut.SOURCE)
        return self in (*by_contents, LeftOut.GROUPS, LeftOut.IN_TARGET)


_BY_ROLE = {
    Role.IDENTIFIER: LeftOut.IDENTIFIER,
    Role.REPEATING_IDENTIFIER: LeftOut.IDENTIFIER,
    Role.FREE_TEXT: LeftOut.FREE_TEXT,
}


def left_out_for(role: Role) -> LeftOut | None:
    return _BY_ROLE.get(role)


def tied_to_targets(columns: Columns, targets: Collection[str]) -> dict[str, LeftOut]:
    """The columns that formulas tie to a target, and that would give it away."""

    def made_from(name: str) -> set[str]:
        formula = columns[name].formula
        return {feature.name for feature in formula.with_all_inputs} if formula else {name}

    in_targets = {part for target in targets if target in columns for part in made_from(target)}
    tied = {}
    for name in columns:
        if name not in targets and not in_targets.isdisjoint(parts := made_from(name)):
            tied[name] = LeftOut.IN_TARGET if parts.isdisjoint(targets) else LeftOut.FROM_TARGET
    return tied


def unused_inputs(
    columns: Columns, roles: Mapping[str, Role], targets: Collection[str], options: Options
) -> dict[str, LeftOut]:
    """Of the columns that have `roles`, which are all but the targets and the weights.

    A target's own inputs are used only if they are asked for. What is made from a target never is.
    """
    tied = {name: why for name, why in tied_to_targets(columns, targets).items() if name in roles}
    if options.columns is not None:
        tied = {name: why for name, why in tied.items() if why is LeftOut.FROM_TARGET}
    return _unchosen(columns, roles, options) | tied


def worded_columns(columns: Columns, options: Options) -> set[str]:
    """Those whose words may be asked about. In a later table, a column may no longer hold text."""
    return {name for name in (find_name(given, columns) for given in options.words) if not why_no_words(columns[name])}


def _unchosen(columns: Columns, roles: Mapping[str, Role], options: Options) -> dict[str, LeftOut]:
    ignored = {find_name(name, columns) for name in options.ignore}
    worded = worded_columns(columns, options)
    if options.columns is not None:
        chosen = {find_name(name, columns) for name in (*options.columns, *worded)} - ignored
        return {name: LeftOut.NOT_CHOSEN for name in roles if name not in chosen}

    unused = {name: reason for name, role in roles.items() if name not in worded and (reason := left_out_for(role))}
    unused |= {name: LeftOut.SOURCE for name in roles if columns[name].style.names_source}
    if options.holdout_by is not None:
        grouping = find_name(options.holdout_by, columns)
        if grouping in roles and columns[grouping].kind != "date":
            unused[grouping] = LeftOut.GROUPS
    unused |= {name: LeftOut.NOT_CHOSEN for name in roles if name in ignored}
    if len(roles) == 1 and all(role is Role.IDENTIFIER for role in roles.values()):
        # A lone run of whole numbers is more likely a scale than a row number.
        return {name: why for name, why in unused.items() if name in ignored or columns[name].kind != "number"}
    return unused

"""Drawing a sample again once the outcome is known, so that it holds enough rows of a scarce class."""

from collections.abc import Sequence
from dataclasses import replace

from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import fold
from treegui.table.combining.combined import base_and_steps
from treegui.table.databases.connection import was_reached
from treegui.table.databases.sampling import is_scarce
from treegui.table.databases.source import Database
from treegui.table.read import Table, open_table


def sampled_database(table: Table | None) -> Database | None:
    """That which the table is a sample of, if it is one."""
    if table is None or table.found.sampled_from is None:
        return None
    base, _ = base_and_steps(table.source)
    return base if isinstance(base, Database) else None


def drawn_for(table: Table, targets: Sequence[str], progress: Progress) -> Table:
    """A sample that suits these targets. Any sample gives true rates, so this never fails, nor connects unasked."""
    database = sampled_database(table)
    if database is None or table.source is None or not was_reached(database.address):
        return table
    if (scarce := _scarce_outcome(table, targets)) == table.choices.scarce:
        return table
    try:
        return open_table(table.source, replace(table.choices, scarce=scarce), progress)
    except TreeguiError as error:
        note = f"The sample could not be drawn again for this outcome, so it is as it was. {error}"
        return replace(table, notes=(*table.notes, note))


def _scarce_outcome(table: Table, targets: Sequence[str]) -> str | None:
    """The database must have the column, and so it cannot come from a formula or from another table."""
    added = {name for step in base_and_steps(table.source)[1] for name in step.names}
    in_database = {fold(name): name for name in table.frame.columns.tolist() if name not in added}
    name = in_database.get(fold(targets[0])) if len(targets) == 1 else None
    if name is None or name == table.choices.scarce:
        return name
    return name if is_scarce(table.frame[name]) else None

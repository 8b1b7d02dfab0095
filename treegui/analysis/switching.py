"""Showing another table beside the training rows, and changing how either is read."""

from dataclasses import replace

from treegui.analysis import rereading
from treegui.analysis.analysis import Analysis
from treegui.analysis.binding import judged_on, on_training_rows
from treegui.analysis.training import reimported
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.table.choices import Kind, ReadChoices
from treegui.table.read import Table, open_table


def shown(analysis: Analysis, table: Table, progress: Progress) -> Analysis:
    """On a table that was read earlier, perhaps for another model."""
    return judged_on(analysis, rereading.conformed_again(analysis, table), progress)


def shown_if_it_can_be(analysis: Analysis, table: Table, progress: Progress) -> Analysis:
    """If the table does not suit the model, as when it lacks a column, it waits beside the training rows."""
    try:
        return shown(analysis, table, progress)
    except TreeguiError:
        if not analysis.rows.are_own:
            raise
        return replace(analysis, other_table=table)


def hidden_table(analysis: Analysis) -> Table | None:
    """The table that is not on show: the training table, or the one that the user switched to."""
    training = analysis.rows.training
    return training.table if training and analysis.rows.are_other else analysis.other_table


def with_hidden_table_shown(analysis: Analysis, progress: Progress) -> Analysis:
    """From the other table to the training rows, or back."""
    if analysis.other_table is None:
        return on_training_rows(analysis, progress)
    return shown(analysis, analysis.other_table, progress)


def with_table_as(analysis: Analysis, table: Table, progress: Progress) -> Analysis:
    """The table on show is read in another way. Only if it is the training table is the model trained again."""
    return (shown if analysis.rows.are_other else reimported)(analysis, table, progress)


def with_sheet(analysis: Analysis, choices: ReadChoices, progress: Progress) -> Analysis:
    if (source := rereading.unchanged_source(analysis.opened)) is None:
        raise TreeguiError(f"{analysis.opened.name} has changed or gone. Reload it to see its other sheets.")
    if analysis.rows.are_other:
        return judged_on(analysis, rereading.read_like(analysis, source, choices, progress), progress)
    return reimported(analysis, open_table(source, replace(choices, may_sample=True), progress), progress)


def with_column_as(
    analysis: Analysis, name: str, how: Kind | bool, answers: ReadChoices, progress: Progress
) -> Analysis:
    """In each table that has the column, so that they stay alike. `answers` are to the questions that this raised."""

    def read_again(table: Table) -> Table:
        choices = replace(
            table.choices.with_column_as(name, how),
            decimal=answers.decimal or table.choices.decimal,
            date_order=answers.date_order or table.choices.date_order,
        )
        return rereading.read_again(table, choices, progress) if name in table.frame else table

    analysis = replace(analysis, other_table=analysis.other_table and read_again(analysis.other_table))
    return reimported(analysis, read_again(analysis.opened), progress)

"""What is said of a sample from a database, and of all the rows once the database has counted them."""

from collections.abc import Callable

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.sampled.whole_table import can_refit, on_whole_table, rows_at_nodes, shows_whole_table
from treegui.base.words import brief, count
from treegui.model.words.card_words import figure_text, shown_outputs
from treegui.present.targets import wording_of
from treegui.results.segments import withheld_nodes
from treegui.table.databases.systems import SAMPLE_WEIGHT
from treegui.table.read import Table


def sample_line(table: Table) -> str:
    """Empty unless it is a sample."""
    if (n_rows := table.found.sampled_from) is None:
        return ""
    line = f"This is a random sample: {len(table.frame):,} of the {n_rows:,} rows of {table.name}."
    return (
        f"{line} It has more of the scarce outcome, and rates allow for that." if SAMPLE_WEIGHT in table.frame else line
    )


def whole_table_line(analysis: Analysis) -> str:
    """Until the rows are counted, it only says that these are a sample."""
    if (whole := on_whole_table(analysis)) is None:
        return sample_line(analysis.opened)
    if not whole.rows.have_outcome:
        return f"The database counted {count(whole.problem.n_rows, 'row')}. Their outcome is not known."
    rows = f"all {count(int(rows_at_nodes(analysis)[0]), 'row')}"
    line = wording_of(analysis.model.target).verdict(whole.held_scores[0], rows).line
    if can_refit(analysis):
        return line
    if shows_whole_table(analysis):
        return f"{line} The groups rest on all these rows."
    return f"{line} It is refitted, but the budget is divided on the sample."


def whole_table_notes(analysis: Analysis) -> Callable[[int], str] | None:
    """A line for each node's card. None where there are no counts, or the cards' own figures are already those."""
    whole = on_whole_table(analysis)
    if whole is None or not whole.rows.have_outcome or shows_whole_table(analysis):
        return None
    model, rows = analysis.model, rows_at_nodes(analysis)
    nodes = np.arange(len(rows))
    figures = np.where(withheld_nodes(model, rows), np.nan, whole.held_tally.mean[nodes, shown_outputs(model, nodes)])

    def note(node: int) -> str:
        if not rows[node]:
            return "all: no rows"
        return f"all: {figure_text(model, figures[node])} of {brief(rows[node])}"

    return note

"""What became of an analysis's rows and columns, in plain words."""

from treegui.analysis.analysis import Analysis
from treegui.analysis.sampled.whole_table import can_refit, on_whole_table, rows_at_nodes, shows_whole_table
from treegui.base.words import count, listing
from treegui.learn.prepare.inputs import LeftOut
from treegui.learn.prepare.rows import Omitted, Setup
from treegui.learn.prepare.suitability import in_force
from treegui.model.tree import Mark
from treegui.present.quality import left_out_notes, overlap_text, verdict
from treegui.present.spelling import joined
from treegui.present.targets import wording_of
from treegui.results.segments import has_drift
from treegui.results.validation import on_held_out, overlap_of
from treegui.table.databases.systems import SAMPLE_WEIGHT
from treegui.table.read import Table

_WEIGHTS_AS = {"counts": "The weights are read as counts of rows.", "survey": "The weights are read as survey weights."}
_MOST_COLUMNS = 10  # A longer list would bury the other notes, so the rest are counted.


def table_account(analysis: Analysis) -> str:
    """Where every row of the table on show went. Empty where there is no model, or no table."""
    setup, training = analysis.rows.setup, analysis.rows.training
    if setup is None:
        return " ".join(filter_notes(analysis)) if analysis.rows.exist else ""
    if analysis.rows.are_own:
        return rows_account(setup)
    rows = count(setup.held.n_rows, "row")
    if training is None:
        return _account(setup, f"Scored on {rows} of this table.")
    overlap = overlap_text(overlap_of(analysis), is_any_left=bool(analysis.rows.tested))
    return _account(setup, f"Trained on {training.table.label}, and tested on {rows} of this table.", overlap)


def filter_notes(analysis: Analysis) -> list[str]:
    """For a table without the outcome, which has no setup to say this."""
    left_out = left_out_notes(Omitted(filtered_out=int((~analysis.is_in_filter).sum())))
    return [*left_out, *in_force(analysis.options, analysis.prepared.frame.columns)[1]]


def rows_account(setup: Setup) -> str:
    """Where every row of the training table went."""
    rows, n_held = count(setup.problem.n_rows, "row"), setup.held.n_rows
    if not n_held:
        return _account(setup, f"Trained on {rows}.")
    return _account(setup, f"Trained on {rows}, and kept {count(n_held, 'test row')}.")


def _account(setup: Setup, *first: str) -> str:
    sentences = [*first, *left_out_notes(setup.omitted)]
    if setup.weights_as is not None:
        sentences.append(_WEIGHTS_AS[setup.weights_as])
    if setup.grouped_by is not None:
        sentences.append(f"Rows with the same {setup.grouped_by} are tested together.")
    if setup.has_copies:
        sentences.append("Copies of a row are tested together.")
    return joined(*sentences, *setup.notes)


def rounding_account(analysis: Analysis) -> str:
    """What rounding the thresholds cost, where the user asked for it."""
    rounding = analysis.trained.rounding
    if rounding is None or not analysis.options.round_thresholds:
        return ""
    if not rounding.thresholds:
        return "The thresholds are already as round as they can be."
    skill = analysis.model.target.words.skill
    return (
        f"Rounding {count(rounding.thresholds, 'threshold')} moved {count(rounding.rows_moved, 'training row')}, "
        f"and took their {skill} from {rounding.skill_before:.3f} to {rounding.skill_after:.3f}."
    )


def rounding_cost(before: Analysis, after: Analysis) -> str:
    if not after.rows.tested:
        return rounding_account(after)
    change = " → ".join(verdict(on_held_out(analysis)).brief for analysis in (before, after))
    return f"{rounding_account(after)} On test rows: {change}."


def refit_account(before: Analysis, after: Analysis) -> str:
    """What taking the figures of other rows did to the predictions."""
    if not after.can_be_pruned or after.rows.are_other:
        where_to_look = "The Decide page has each group before and now." if has_drift(after) else ""
        return joined("The model is unchanged.", where_to_look)
    whole = after.required_setup.whole  # Its features begin with those of the model before.
    old, new = (one.model.predict(whole.columns, whole.table_size)[0].to_numpy()[whole.rows] for one in (before, after))
    account = wording_of(after.model.target).shift_text(old, new, whole.sample)
    if after.grown.marked(Mark.COLLAPSED).sum() > before.grown.marked(Mark.COLLAPSED).sum():
        account += " Groups so small that they would give away a row's amount were pruned."
    return account


def columns_account(setup: Setup) -> str:
    """The columns that were left out unasked."""
    by_contents = (LeftOut.IDENTIFIER, LeftOut.FREE_TEXT, LeftOut.PERIOD, LeftOut.SOURCE)
    unasked = (*by_contents, LeftOut.FROM_TARGET, LeftOut.IN_TARGET)
    unused = [f"{name} ({why})" for name, why in setup.left_out.items() if why in unasked]
    account = f"Left out: {listing(unused, most=_MOST_COLUMNS)}." if unused else ""
    if LeftOut.IDENTIFIER in setup.left_out.values():
        account += " To use an identifier anyway, tick it in Data, or list it in the option columns."
    return account


def story_account(analysis: Analysis) -> list[str]:
    return wording_of(analysis.model.target).story(analysis)


# A database


def sample_line(table: Table) -> str:
    """Empty unless it is a sample."""
    if (n_rows := table.found.sampled_from) is None:
        return ""
    line = f"This is a random sample: {len(table.frame):,} of the {n_rows:,} rows of {table.name}."
    if SAMPLE_WEIGHT in table.frame:
        return f"{line} It has more of the scarce outcome, and rates allow for that."
    return line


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

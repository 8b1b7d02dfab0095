"""What `evaluate` gives: a model's scores and segments on another table, beside those of training."""

import math
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from treegui.analysis.analysis import Analysis
from treegui.analysis.binding import judged_on
from treegui.analysis.rows import Rows
from treegui.analysis.sampled.whole_table import on_whole_table
from treegui.analysis.steps import Work
from treegui.base.arrays import Array
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import count, find_name, listing
from treegui.present.groups import groups_table
from treegui.present.next_month import overall_text
from treegui.present.quality import caveat_sentences, comparison_table, scores_text, table_notes
from treegui.present.sections.affected import affected_text, breakdown_frame
from treegui.present.summaries import filter_notes, sample_line
from treegui.present.targets import wording_of
from treegui.present.targets.key_groups import group_rules
from treegui.results import comparison
from treegui.results.breakdown import breakdowns
from treegui.results.drift import Drift, drift_of, overall_change
from treegui.results.segments import View, has_drift, in_test
from treegui.results.validation import on_other_table
from treegui.table.read import Table

# The columns of a table of groups that are printed after those of its change.
_OF_GAINS = ("lift", "cumulative_share", "cumulative_found")
_OF_COMPARISONS = ("baseline_rate", "versus_rate", "mix_part", "rate_part")


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """`segments` has a row for each group, best first. `notes` says which rows or cells were passed over.

    With several targets, `scores` has a dict for each, and the segments are those of the first. Where there are
    other models to test, `comparison` has a row for each. `breakdown` has one for each value of the column `by`.
    """

    scores: dict[str, object]
    segments: pd.DataFrame
    notes: list[str]
    text: str  # As it is printed.
    comparison: pd.DataFrame | None = None
    breakdown: pd.DataFrame | None = None

    def __repr__(self) -> str:
        return self.text


def evaluated(
    analysis: Analysis,
    table: Table,
    progress: Progress,
    *,
    count_all: Work | None = None,
    weights: str | None = None,
    weights_as: str | None = None,
) -> Evaluation:
    """The table's rows are filtered and weighted as the analysis's own are, unless other `weights` are named.

    Where the table is a sample, `count_all` has its database count all the rows.
    """
    if weights is not None or weights_as is not None:
        name = analysis.options.weights if weights is None else find_name(weights, table.frame.columns)
        training = analysis.rows.training and replace(analysis.rows.training, weights_as=None)
        options = analysis.options.changed(weights=name, weights_as=weights_as)
        analysis = replace(analysis, rows=Rows(training), options=options)
    if used := [source.name for source in analysis.model.sources]:  # The other columns need not be prepared.
        analysis = replace(analysis, options=replace(analysis.options, columns=tuple(used), ignore=()))
    judged = judged_on(analysis, table, progress)
    judged = count_all(judged, progress) if count_all else judged
    whole = on_whole_table(judged) or judged
    result = _with_breakdown(_evaluation_of(whole), judged)
    if whole is not judged:
        result.scores.pop("overlap", None)  # The database cannot tell which rows trained the model.
        if result.breakdown is not None or judged.kept:
            note = f"The figures by column or by model are not of all the rows. {sample_line(judged.opened)}"
            result = replace(result, notes=[*result.notes, note], text=f"{result.text}\n\n{note}")
    if not judged.kept or not judged.rows.tested:
        return result
    entries = comparison.with_kept(judged, progress)
    models = comparison_table([comparison.line_of(entry, entries[0], judged.model.target) for entry in entries])
    parts = [column.named(column.key) for column in models.columns if column.key != "chosen"]
    frame = pd.DataFrame({name: values for part in parts for name, values in part.items()})
    frame["note"] = ["".join(caveat_sentences([entry])) for entry in entries]
    return replace(result, comparison=frame, text=f"{result.text}\n\n{models.as_text()}")


def _with_breakdown(result: Evaluation, judged: Analysis) -> Evaluation:
    """A project may keep several columns. All are printed, and the first is given."""
    if not (found := breakdowns(judged)):
        return result
    frame = breakdown_frame(found[0], judged.model.target, is_a_test=judged.rows.tested is not None)
    return replace(result, breakdown=frame, text=f"{result.text}\n\n{affected_text(judged, found)}")


def _evaluation_of(judged: Analysis) -> Evaluation:
    """Of a model that is being judged on another table."""
    segments, index, table = _segments_frame(judged), {}, groups_table(judged, View.TEST)
    if has_drift(judged):
        drift, change = drift_of(judged), groups_table(judged, View.CHANGE)
        segments, index = segments.assign(**_before(drift)), {"stability_index": drift.stability_index}
        table = replace(change, columns=[*change.columns, *table.only(*_OF_GAINS, *_OF_COMPARISONS).columns])
    if judged.rows.have_outcome:
        overall = overall_change(judged)
        scores, notes, text = _scored(judged, {**index, "rate_moved": overall.move if overall else 0})
        text = f"{text}\n\n{overall_text(judged)}".rstrip()
    else:
        targets, table_name = listing([repr(name) for name in judged.targets]), judged.opened.name
        if not index:
            raise TreeguiError(
                f"There are no values of {targets} in {table_name}, "
                "and only a single tree or a scorecard has shares to compare without it."
            )
        note = (
            f"There are no values of {targets} in {table_name}, so only the shares of its "
            f"{count(judged.problem.n_rows, 'row')} are compared. If the column has another name, map it."
        )
        scores, notes = {"rows": judged.problem.n_rows, **index}, [note, *filter_notes(judged), *judged.opened.notes]
        text = "\n".join(notes)
    return Evaluation(scores, segments, notes, f"{text}\n\n{table.as_text()}")


def _scored(judged: Analysis, of_first_target: dict[str, float]) -> tuple[dict[str, object], list[str], str]:
    """The scores under their public names, the notes, and both as text."""
    tested, counts = on_other_table(judged), {"rows": judged.required_setup.held.n_rows}
    if tested.overlap is not None:
        counts["overlap"] = tested.overlap
    by_name: dict[str, dict[str, object]] = {}
    for target, scores in zip(tested.targets, tested.scores, strict=True):
        named = wording_of(target).named_scores(scores)
        if not judged.rows.tested:  # Those are scores of training, and must not pass for a test.
            named = dict.fromkeys(named, math.nan)
        by_name[target.name] = {**counts, **named}
    by_name[tested.targets[0].name] |= of_first_target
    notes = table_notes(tested)
    text = scores_text([tested]) if judged.rows.tested else "\n".join(notes)
    return dict(by_name) if len(by_name) > 1 else by_name[tested.targets[0].name], notes, text


def _segments_frame(judged: Analysis) -> pd.DataFrame:
    """With the public names of the columns."""
    segments = in_test(judged)
    target, counts, wording = segments.target, segments.counts, wording_of(segments.target)
    columns: dict[str, Any] = {"leaf": segments.numbers}
    if any(segments.names):
        columns["name"] = segments.names
    columns["rule"] = group_rules(judged.model, segments, wording.phrases)
    if segments.decisions is not None:
        columns["prediction"] = target.predictions(segments.decisions)
    columns |= {"rows": counts.rows, "share": counts.share}
    if segments.is_partly_known:
        columns["rows_with_outcome"] = segments.gains.rows
    columns |= wording.named_figures(judged, segments)
    for sums in segments.sums:
        columns[f"{'average' if sums.of.is_average else 'total'} {sums.of.column}"] = sums.values
    return pd.DataFrame(columns)


def _before(drift: Drift) -> dict[str, Array]:
    rate = drift.now.target.figure_key
    return {
        "share_before": drift.before.counts.share,
        "share_moved": drift.share_moves,
        f"{rate}_before": drift.before.gains.rate,
        f"{rate}_moved": drift.rate_moves,
        "stability_index": drift.stability_parts,
    }

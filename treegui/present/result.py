"""What `evaluate` gives: a model's scores and segments on another table, beside those of training."""

import math
from dataclasses import dataclass, replace

import pandas as pd

from treegui.analysis.analysis import Analysis
from treegui.analysis.binding import judged_on
from treegui.analysis.rows import Rows
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import aligned, count, find_name, listing, one_line, percent
from treegui.metrics.scores import ClassScores, Estimate, Scores
from treegui.present.summaries import filter_notes
from treegui.results import comparison
from treegui.results.drift import ARROWS, Drift, drift_account, drift_of, has_drift
from treegui.results.measures import scores_text
from treegui.results.segments import in_held_out, segments_frame
from treegui.results.validation import on_other_table, overlap_of
from treegui.table.read import Table
from treegui.table.units import show_value

_SHARES = ("share", "rate", "share_before", "rate_before", "cumulative_share", "cumulative_found")
_MOVES = ("share_moved", "rate_moved", "mean_moved")
_NOT_PRINTED = ("rule", "rate_low", "rate_high", "mean_low", "mean_high", "stability_index")


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """`segments` has a row for each leaf, best first. `notes` says which rows or cells were passed over.

    With several targets, `scores` has a dict for each, and the segments are those of the first. Where there are
    other models to test, `comparison` has a row for each.
    """

    scores: dict[str, object]
    segments: pd.DataFrame
    notes: list[str]
    scores_text: str
    unit: str | None = None  # The first target's.
    comparison: pd.DataFrame | None = None
    comparison_text: str = ""

    def __repr__(self) -> str:
        parts = [self.scores_text, segments_text(self.segments, self.unit), self.comparison_text]
        return "\n\n".join(filter(None, parts))


def evaluated(
    analysis: Analysis, table: Table, progress: Progress, *, weights: str | None = None, weights_as: str | None = None
) -> Evaluation:
    """The table's rows are filtered and weighted as the analysis's own are, unless other `weights` are named."""
    if weights is not None or weights_as is not None:
        name = analysis.options.weights if weights is None else find_name(weights, table.frame.columns)
        training = analysis.rows.training and replace(analysis.rows.training, weights_as=None)
        options = analysis.options.changed(weights=name, weights_as=weights_as)
        analysis = replace(analysis, rows=Rows(training), options=options)
    if used := [source.name for source in analysis.model.sources]:  # The other columns need not be prepared.
        analysis = replace(analysis, options=replace(analysis.options, columns=tuple(used), ignore=()))
    judged = judged_on(analysis, table, progress)
    result = evaluation_of(judged)
    if not judged.kept or not judged.rows.tested:
        return result
    entries, target = comparison.with_kept(judged, progress), judged.model.target
    lines = [comparison.line_of(entry, entries[0], target) for entry in entries]
    headings, rows = comparison.comparison_cells(lines, target)
    table_text = aligned([headings, *([cell.text for cell in cells] for cells in rows)])
    text = f"{table_text}\n{comparison.caveats_text(lines)}".rstrip()
    return replace(result, comparison=comparison.comparison_frame(lines, target), comparison_text=text)


def evaluation_of(judged: Analysis) -> Evaluation:
    """Of a model that is being judged on another table."""
    if not has_drift(judged):
        if not judged.rows.have_outcome:
            raise TreeguiError(f"{_no_outcome(judged)}, and only a single tree has shares to compare without it.")
        return _scored(judged, segments_frame(in_held_out(judged)), {})
    drift = drift_of(judged)
    segments, index = _beside_training(drift), {"stability_index": drift.stability_index}
    if judged.rows.have_outcome:
        result = _scored(judged, segments, index)
        return replace(result, scores_text=f"{result.scores_text}\n\n{drift_account(drift)}")
    n_rows = judged.problem.n_rows
    note = f"{_no_outcome(judged)}, so only the shares of its {count(n_rows, 'row')} are compared."
    notes = [f"{note} If the column has another name, map it.", *filter_notes(judged), *judged.opened.notes]
    return Evaluation(
        {"rows": n_rows, **index},
        segments,
        notes,
        "\n".join([*notes, drift_account(drift)]),
        unit=drift.now.target.unit,
    )


def _no_outcome(judged: Analysis) -> str:
    return f"There are no values of {listing([repr(name) for name in judged.targets])} in {judged.opened.name}"


def _scored(judged: Analysis, segments: pd.DataFrame, more: dict[str, float]) -> Evaluation:
    tested, targets = on_other_table(judged), judged.model.targets
    counts = {"rows": judged.required_setup.held.n_rows}
    if judged.rows.training is not None:
        counts["overlap"] = overlap_of(judged)
    named = [_named_scores(scores) for scores in tested.scores]
    if not judged.rows.tested:  # Those are scores of training, and must not pass for a test.
        tested, named = replace(tested, scores=[]), [dict.fromkeys(scores, math.nan) for scores in named]
    by_target: dict[str, dict[str, object]] = {
        target.name: {**counts, **scores, **more} for target, scores in zip(targets, named, strict=True)
    }
    return Evaluation(
        scores=by_target[targets[0].name] if len(targets) == 1 else dict(by_target),
        segments=segments,
        notes=list(tested.notes),
        scores_text=scores_text(tested, targets if tested.scores else ()),
        unit=targets[0].unit,
    )


def _beside_training(drift: Drift) -> pd.DataFrame:
    rate, before = "rate" if drift.now.target.classes else "mean", drift.before.gains
    added = {
        "share_before": before.share,
        "share_moved": drift.share_moves,
        f"{rate}_before": before.rate,
        f"{rate}_moved": drift.rate_moves,
        "stability_index": drift.stability_parts,
    }
    return segments_frame(drift.now).assign(**added)


def _named_scores(scores: Scores) -> dict[str, float]:
    if not isinstance(scores, ClassScores):
        named = _with_bounds(r2=scores.r2, rmse=scores.rmse, mae=scores.mae)
        return named | {"baseline_rmse": scores.baseline_rmse, "baseline_mae": scores.baseline_mae}
    named = _with_bounds(
        accuracy=scores.accuracy,
        recall=scores.recall(scores.outcome),
        precision=scores.precision(scores.outcome),
        auc=scores.auc,
    )
    named |= {"baseline_accuracy": scores.baseline, "skill": scores.skill, "share_chosen": scores.share_chosen}
    if scores.payoffs:
        named |= _with_bounds(payoff=scores.payoff)
        named |= {"payoff_per_row": scores.payoff_per_row, "baseline_payoff": scores.baseline_payoff}
    return named


def _with_bounds(**estimates: Estimate) -> dict[str, float]:
    named: dict[str, float] = {}
    for name, estimate in estimates.items():
        named |= {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
    return named


def segments_text(segments: pd.DataFrame, unit: str | None = None) -> str:
    """The rules come last, as they are too long to line up."""
    names = [name for name in segments if name not in (*_NOT_PRINTED, *_MOVES) and segments[name].notna().any()]
    columns = [[str(name), *_column_text(segments, str(name), unit)] for name in names]
    padded = [[cell.rjust(width) for cell in cells] for cells in columns if (width := max(map(len, cells)))]
    rules = ["rule", *map(one_line, segments["rule"])]
    return "\n".join("  ".join(cells) for cells in zip(*padded, rules, strict=True))


def _column_text(segments: pd.DataFrame, name: str, unit: str | None) -> list[str]:
    """A figure that has moved by more than chance gets an arrow."""
    cells = [_cell_text(name, value, unit) for value in segments[name].tolist()]
    if f"{name}_moved" not in segments:
        return cells
    return [f"{ARROWS[move]} {cell}".strip() for cell, move in zip(cells, segments[f"{name}_moved"], strict=True)]


def _cell_text(name: str, value: object, unit: str | None) -> str:
    if not isinstance(value, float):
        return one_line(str(value))
    return (
        percent(value, 1)
        if name in _SHARES
        else show_value(value, unit if name in ("mean", "mean_before") else None, 3)
    )

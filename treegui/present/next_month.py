"""What is said of a later table: what has changed since training, and the months side by side."""

import math
from collections.abc import Callable

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.words import listing
from treegui.present.blocks import Column, Holds, Table
from treegui.present.spelling import (
    METRIC_HEADINGS,
    NO_FIGURE,
    decimal_text,
    listed_groups,
    metric_spelling,
    share_text,
)
from treegui.present.targets import wording_of
from treegui.results.drift import drift_of, overall_change
from treegui.results.segments import has_drift

ARROWS = {1: "▲", -1: "▼", 0: ""}
CARD_KEY = "Training → this table; ▲▼ is more than chance, and ? is hidden for privacy."
_SOME_SHIFT, _LARGE_SHIFT = 0.1, 0.25  # The customary bounds of the population stability index.
_OVERALL = {
    1: "The {figure} has risen by more than chance: it is {observed}, where the model expects {expected}.",
    -1: "The {figure} has fallen by more than chance: it is {observed}, where the model expects {expected}.",
    0: "The {figure} is {observed}, which is within chance of the {expected} that the model expects.",
}


def overall_text(analysis: Analysis) -> str:
    """Empty unless another table tests the model."""
    if (change := overall_change(analysis)) is None:
        return ""
    target = analysis.model.target
    observed, expected = target.figure_text(change.observed), target.figure_text(change.expected)
    return _OVERALL[change.move].format(figure=target.words.figure, observed=observed, expected=expected)


def change_sentences(analysis: Analysis) -> list[str]:
    """All that can be said of how another table differs from the training rows."""
    return list(filter(None, [overall_text(analysis), stability_text(analysis), moves_text(analysis)]))


def stability_text(analysis: Analysis) -> str:
    if not has_drift(analysis):
        return ""
    drift = drift_of(analysis)
    index = drift.stability_index
    if index < _SOME_SHIFT:
        return f"Population stability index {index:.3f}: the mix of rows is stable."
    if not drift.is_mix_changed:
        return f"Population stability index {index:.3f}: no more than chance, with so few rows."
    if index < _LARGE_SHIFT:
        return f"Population stability index {index:.3f}: the mix of rows has shifted somewhat."
    return f"Population stability index {index:.3f}: the mix of rows has shifted greatly."


def moves_text(analysis: Analysis) -> str:
    if not has_drift(analysis):
        return ""
    drift = drift_of(analysis)
    figure, sentences = drift.now.target.words.figure, []
    if resized := sorted(drift.now.numbers[drift.share_moves != 0]):
        sentences.append(f"The share of {listed_groups(resized)} changed by more than chance.")
    if moved := sorted(drift.now.numbers[drift.rate_moves != 0]):
        sentences.append(f"In {listed_groups(moved)}, the {figure} changed by more than chance.")
    return " ".join(sentences) or "No single group differs from training by more than chance."


def months_table(analysis: Analysis) -> Table | None:
    """A row for each time that the project was run on new files for this target, earliest first."""
    target = analysis.model.target
    if not (months := [month for month in analysis.months if month.target == target.name]):
        return None

    def figures(key: str, heading: str, spell: Callable[[float], str], holds: Holds = Holds.NUMBERS) -> Column:
        values = np.array([month.figures.get(key, math.nan) for month in months])
        return Column.of(key, heading, values, lambda value: NO_FIGURE if math.isnan(value) else spell(value), holds)

    rate_holds = wording_of(target).rate_holds
    measured = [
        figures("rows", "Rows", "{:,.0f}".format, Holds.COUNTS),
        figures("observed", target.words.figure_heading, target.figure_text, rate_holds),
        figures("expected", "Expected", target.figure_text, rate_holds),
        figures("rate_moved", "Moved", lambda move: ARROWS[int(move)] or "no", Holds.LABELS),
        figures("share_chosen", "Chosen", share_text, Holds.SHARES),
        *(figures(metric.value, METRIC_HEADINGS[metric], metric_spelling(metric, target)) for metric in target.metrics),
        figures("stability_index", "Stability index", decimal_text),
    ]
    columns = [
        Column.of("table", "Table", [month.table for month in months]),
        Column.of("run", "Run on", [month.run_at.date().isoformat() for month in months]),
        *(column for column in measured if not np.isnan(column.values).all()),
    ]
    return Table("Month by month", columns, "▲ or ▼ is further from what the model expects than chance would give.")


def change_finding(analysis: Analysis) -> str:
    """A title for `months_table`, which is of its last month."""
    target = analysis.model.target
    last = [month for month in analysis.months if month.target == target.name][-1]
    findings = {
        1: "In {table}, the {figure} is higher than the model expects",
        -1: "In {table}, the {figure} is lower than the model expects",
        0: "In {table}, the {figure} is as the model expects",
        None: "The outcome in {table} is not yet known",
    }
    move = last.figures.get("rate_moved")
    return findings[None if move is None else int(move)].format(table=last.table, figure=target.words.figure)


def saved_each_month(analysis: Analysis) -> str:
    if names := listing([export.name for export in analysis.exports]):
        return f"A dated folder gets the scored rows and the figures, and also {names}, made again on these rows."
    return "A dated folder gets the scored rows and the figures. Whatever you export is then made again each month."

"""What is said of new rows: the answer for one typed case, the preview of a scored file, and a later table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing.typed import typed_case
from treegui.base.arrays import Array, Floats
from treegui.base.words import count, figure, percent
from treegui.model.predictor import Predictor
from treegui.model.targets import Target
from treegui.model.words.wording import prediction_text, title
from treegui.present.blocks import BELOW, Axis, Chart, Column, Holds, Mark, Series, Table, class_colours
from treegui.present.groups import groups_table
from treegui.present.quality import verdict
from treegui.results.validation import on_held_out
from treegui.scoring.scored.files import as_it_came
from treegui.scoring.scored.scoring import Scored

_MOST_BARS = 6  # More would push what is under the chart out of sight.
_PREVIEWED_ROWS, _PREVIEWED_COLUMNS = 100, 60


@dataclass(frozen=True)
class Answer:
    title: str
    prediction: str
    chances: Chart | None
    steps: Table
    conclusion: str
    nodes: list[int]  # The leaves of the outline that the case reaches.


def answer(model: Predictor, texts: Mapping[str, str]) -> Answer:
    """From the text that was typed for each column that the model reads."""
    case = typed_case(model, texts)
    results, explanation = model.results(case, 1), model.explain(case)
    chances = results.values[0, : len(model.target.classes)]
    labels = np.argsort(-chances, kind="stable")[:_MOST_BARS].tolist()
    return Answer(
        title=f"Predicted {title(model)}",
        prediction=prediction_text(model, results.decisions, 0),
        chances=_class_bars("Chances", model.target, labels, chances, list(map(percent, chances))),
        steps=Table("Why", [Column.of("step", "Step", explanation.steps, holds=Holds.PROSE)]),
        conclusion=explanation.conclusion,
        nodes=explanation.nodes,
    )


def _class_bars(name: str, target: Target, labels: list[int], shares: Floats, texts: Sequence[str]) -> Chart | None:
    names, colours = target.class_names, class_colours(target)
    bars = [
        Series(Mark.BARS, shares[[label]], np.array([place]), colours[label], texts=[texts[label]])
        for place, label in enumerate(labels)
    ]
    return Chart(name, "", Axis(span=(0, 1)), Axis(names=[names[label] for label in labels]), bars) if bars else None


@dataclass(frozen=True)
class Preview:
    line: str
    context: str
    predictions: Chart | None
    checks: list[str]  # What was odd in the file, or that nothing was.
    rows: Table


def preview(model: Predictor, scored: Scored) -> Preview:
    target, decisions = model.target, scored.found.decisions[0]
    line, context, chart = _amounts(target, decisions) if target.has_amounts else _classes(target, scored)
    check = "No row has a value that the model did not expect."
    if scored.n_flagged:
        check = f"The column “flag” marks {count(scored.n_flagged, 'row')} with a value that the model did not expect."
    return Preview(line, context, chart, [check, *scored.notes], _first_rows(scored))


def _counted(rows: int, n_rows: int) -> str:
    return f"{count(rows, 'row')} · {percent(rows / n_rows)}"


def _classes(target: Target, scored: Scored) -> tuple[str, str, Chart | None]:
    """Few rows may be predicted a scarce outcome though many will have it, so the expected number is given too."""
    counts = np.bincount(scored.found.decisions[0], minlength=target.width)
    n_rows, label = int(counts.sum()), target.outcome if target.has_outcome else int(counts.argmax())
    name, expected = target.class_names[label], scored.found.values[:, label].sum()
    labels = sorted(range(target.width), key=lambda other: (other != label, -counts[other]))[:_MOST_BARS]
    texts = [_counted(rows, n_rows) for rows in counts.tolist()]
    return (
        f"“{name}” is predicted for {counts[label]:,} of {count(n_rows, 'row')}",
        f"Adding up every row's chance, expect about {expected:,.0f} to be “{name}”. "
        "To find the likeliest, sort the saved rows by that chance.",
        _class_bars("Rows with each prediction", target, labels, counts / n_rows, texts),
    )


def _amounts(target: Target, predictions: Array) -> tuple[str, str, Chart]:
    low, high = predictions.min(), predictions.max()
    edges = _round_edges(low, high)
    counts = np.bincount(np.searchsorted(edges[1:-1], predictions, side="right"), minlength=len(edges) - 1)
    names = [f"{target.text(start)} to {target.text(end)}" for start, end in pairwise(edges)]
    texts = [_counted(rows, len(predictions)) for rows in counts.tolist()]
    bars = Series(Mark.BARS, counts.astype(float), np.arange(len(counts), dtype=float), BELOW, texts=texts)
    return (
        f"The predicted {target.title} of {count(len(predictions), 'row')} averages {target.text(predictions.mean())}",
        f"The lowest prediction is {target.text(low)}, and the highest is {target.text(high)}.",
        Chart("Rows with each prediction", "", Axis(), Axis(names=names), [bars]),
    )


def _round_edges(low: float, high: float) -> Floats:
    """Of a few ranges of one width, which together hold both values."""
    if np.isclose(low, high, atol=0):
        return np.array([low, high])
    least = (high - low) / _MOST_BARS
    steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10, 20])
    step = steps[steps >= least][0]
    return np.asarray(np.arange(np.floor(low / step), np.floor(high / step) + 2) * step)


def _first_rows(scored: Scored) -> Table:
    """The added columns come first here, or they would be out of sight."""
    table = as_it_came(scored).slice(0, _PREVIEWED_ROWS)
    names = sorted(table.column_names, key=lambda name: name not in scored.results)[:_PREVIEWED_COLUMNS]
    columns = []
    for name in names:
        is_figure = pa.types.is_floating(table[name].type) and name in scored.results
        cells = ["" if cell is None else figure(cell) if is_figure else str(cell) for cell in table[name].to_pylist()]
        columns.append(Column.of(name, name, cells, holds=Holds.NUMBERS if is_figure else Holds.LABELS))
    note = "In the saved file, the added columns come after your own."
    return Table(f"The first {count(len(table), 'row')}", columns, note)


@dataclass(frozen=True)
class LaterRows:
    line: str
    context: str
    groups: Table


def later_rows(analysis: Analysis) -> LaterRows:
    """For a model that is on another table."""
    groups, name = groups_table(analysis), analysis.opened.name
    line, context = f"No row of {name} can test the model", groups.note
    if analysis.rows.tested:
        found = verdict(on_held_out(analysis))
        line, context = found.line, f"{found.context} {groups.note}"
    return LaterRows(line, context, replace(groups, title=f"The groups in {name}", note=""))

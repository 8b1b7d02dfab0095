"""What is said of new rows: the answer for one typed case, the preview of a scored file, and a later table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing.typed import typed_case
from treegui.base.words import count, figure, percent
from treegui.model.predictor import Predictor
from treegui.model.words.wording import prediction_text, title, with_action
from treegui.present.blocks import Chart, Column, Holds, Table
from treegui.present.groups import groups_table
from treegui.present.next_month import change_sentences
from treegui.present.quality import verdict
from treegui.present.spelling import joined
from treegui.present.targets import wording_of
from treegui.present.targets.classes import class_chart
from treegui.results.validation import on_held_out
from treegui.scoring.scored.files import as_it_came
from treegui.scoring.scored.scoring import Scored

_PREVIEWED_ROWS, _PREVIEWED_COLUMNS = 100, 60  # Enough to check a file by eye. More would be slow to draw.


@dataclass(frozen=True)
class CaseAnswer:
    title: str
    prediction: str
    chances: Chart | None
    steps: Table
    conclusion: str
    nodes: list[int]  # The leaves of the outline that the case reaches.


def answer(model: Predictor, texts: Mapping[str, str]) -> CaseAnswer:
    """From the text that was typed for each column that the model reads."""
    case = typed_case(model, texts)
    results, explanation = model.results(case, 1), model.explain(case)
    chances = results.values[0, : len(model.target.classes)]
    labels = np.argsort(-chances, kind="stable").tolist()
    prediction = prediction_text(model, results.decisions, 0)
    if model.target.has_actions:
        places, actions = model.row_actions(results)
        prediction = with_action(prediction, actions[places[0]])
    return CaseAnswer(
        title=f"Predicted {title(model)}",
        prediction=prediction,
        chances=class_chart("Chances", model.target, labels, chances, list(map(percent, chances))),
        steps=Table("Why", [Column.of("step", "Step", explanation.steps, holds=Holds.PROSE)]),
        conclusion=explanation.conclusion,
        nodes=explanation.nodes,
    )


@dataclass(frozen=True)
class Preview:
    line: str
    context: str
    predictions: Chart | None
    checks: list[str]  # What was odd in the file, or that nothing was.
    rows: Table


def preview(model: Predictor, scored: Scored) -> Preview:
    line, context, chart = wording_of(model.target).predictions_summary(scored.found.values, scored.found.decisions[0])
    check = "No row has a value that the model did not expect."
    if scored.n_flagged:
        check = f"The column “flag” marks {count(scored.n_flagged, 'row')} with a value that the model did not expect."
    return Preview(line, context, chart, [check, *scored.notes], _first_rows(scored))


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
    groups, name = groups_table(analysis), analysis.opened.label
    line, context = f"No row of {name} can test the model", change_sentences(analysis)
    if analysis.rows.tested:
        found = verdict(on_held_out(analysis))
        line, context = found.line, [found.context, *context]
    return LaterRows(line, joined(*context), replace(groups, title=f"The groups in {name}", note=""))

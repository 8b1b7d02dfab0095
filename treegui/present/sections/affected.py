"""Who is affected, for the document, the window and `evaluate`. It gives figures, and passes no judgement."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Floats, Mask
from treegui.base.words import amount, count, one_line, percent
from treegui.metrics.change import Metric, score_by
from treegui.metrics.sample import FEWEST_TO_SHOW
from treegui.model.targets import Target
from treegui.present.blocks import (
    PLAIN,
    Axis,
    Block,
    Chart,
    Column,
    Holds,
    Mark,
    Role,
    Section,
    Series,
    Table,
    Text,
)
from treegui.present.sections.registry import Context, Part, section, writes
from treegui.present.targets import wording_of
from treegui.present.targets.wording import share_text
from treegui.results.breakdown import FEWEST_TO_QUOTE, MOST_VALUES, Breakdown, breakdowns, rows_broken_down

_MOST_ON_A_SLIDE = 10
_PALE = "#B9C2CF"
_SMALL_CELLS = f"Values with under {FEWEST_TO_SHOW} rows are pooled. A figure that rests on few rows can be far off."


@dataclass(frozen=True)
class Affected:
    finding: str
    table: Table
    chart: Chart


def affected(analysis: Analysis, most: int = MOST_VALUES) -> list[Affected]:
    """For each column that the user chose."""
    target = analysis.model.target
    return [
        Affected(_finding(found, target), _table(found, target, _rows(analysis)), _chart(found, target))
        for found in breakdowns(analysis, most)
    ]


def affected_text(analysis: Analysis, found: list[Breakdown]) -> str:
    """For a terminal."""
    target, rows = analysis.model.target, _rows(analysis)
    return "\n\n".join(f"{one_line(_finding(part, target))}.\n{_table(part, target, rows).as_text()}" for part in found)


@writes(Part.AFFECTED)
def _who_is_affected(context: Context) -> Iterator[Section]:
    for found in affected(context.analysis, _MOST_ON_A_SLIDE):
        table = found.table.only("value", "rows", "share_chosen", "ratio", "rate", "predicted", "mae", "payoff")
        blocks: list[Block] = [found.chart, table, Text(_SMALL_CELLS, Role.ASIDE), *context.cautions]
        yield section("affected", "Who is affected", found.finding, *blocks)


def _rows(analysis: Analysis) -> str:
    n_rows, rows = rows_broken_down(analysis).n_rows, analysis.rows
    if rows.are_other and analysis.opened.found.sampled_from:
        return f"{count(n_rows, 'row')} of {analysis.opened.label}"
    return count(n_rows, *rows.nouns) if rows.tested or rows.are_other else count(n_rows, "training row")


def _headline_figures(found: Breakdown) -> Floats:
    return found.predicted if found.share_chosen is None else found.share_chosen


def _finding(found: Breakdown, target: Target) -> str:
    figures, is_large = _headline_figures(found), found.gains.rows >= FEWEST_TO_QUOTE
    places = np.flatnonzero(is_large) if is_large.sum() > 1 else np.arange(len(figures))
    low, high = places[figures[places].argmin()], places[figures[places].argmax()]
    spell = target.figure_text if found.share_chosen is None else percent
    words = {"column": found.title, "low": spell(figures[low]), "high": spell(figures[high])}
    words["figure"] = target.words.estimate if found.share_chosen is None else f"“{_action(target)}” rate"
    if words["low"] == words["high"]:
        return "By {column}, the {figure} stays at about {low}".format(**words)
    sentence = "By {column}, the {figure} runs from {low} ({lowest}) to {high} ({highest})"
    if len(places) < len(figures):
        sentence += f", among values with {FEWEST_TO_QUOTE} rows or more"
    return sentence.format(**words, lowest=found.values[low], highest=found.values[high])


def _action(target: Target) -> str:
    return target.action_text(target.acted_on)


def _chart(found: Breakdown, target: Target) -> Chart:
    figures, places = _headline_figures(found), np.arange(len(found.values), dtype=float)
    title, spell = f"Average {target.words.estimate}", target.figure_text
    if found.share_chosen is not None:
        title, spell = f"The “{_action(target)}” rate", percent  # type: ignore[assignment]
    is_large = found.gains.rows >= FEWEST_TO_QUOTE
    series = [
        Series(Mark.BARS, figures[part], places[part], colour, name, list(map(spell, figures[part].tolist())))
        for part, colour, name in ((is_large, PLAIN, ""), (~is_large, _PALE, f"Under {FEWEST_TO_QUOTE} rows"))
        if part.any()
    ]
    return Chart(title, f"By {found.title}.", Axis(spell=spell), Axis(names=found.values), series)


def _table(found: Breakdown, target: Target, rows: str) -> Table:
    wording, gains, note = wording_of(target), found.gains, f"On {rows}."
    columns = [
        Column.of("value", found.title, found.values),
        Column.of("rows", "Rows", gains.rows, "{:,}".format, Holds.COUNTS),
    ]
    if found.share_chosen is not None and found.ratio is not None:
        columns.append(
            Column.of("share_chosen", f"“{_action(target)}” rate", found.share_chosen, share_text, Holds.SHARES)
        )
        columns.append(Column.of("ratio", "Ratio", found.ratio, _ratio_text, Holds.NUMBERS))
        note += " The ratio is to the value that is chosen most."
    rates = [("rate", target.words.figure_heading, gains.rate)] if found.scores else []
    for key, heading, values in (*rates, ("predicted", "Predicted", found.predicted)):
        columns.append(Column.of(key, heading, values, target.figure_text, wording.rate_holds, unit=target.unit))
    return Table(f"Figures by {found.title}", [*columns, *_score_columns(found, target)], note)


def _ratio_text(ratio: float) -> str:
    return "–" if math.isnan(ratio) else f"{ratio:.2f}"


def _score_columns(found: Breakdown, target: Target) -> list[Column]:
    columns = []
    if found.scores and target.can_decide:
        accuracy = [score_by(Metric.ACCURACY, scores) for scores in found.scores]
        columns.append(Column.of("accuracy", "Accuracy", accuracy, share_text, Holds.SHARES))
    if found.scores and Metric.MAE in target.metrics:
        errors = [score_by(Metric.MAE, scores) for scores in found.scores]
        columns.append(Column.of("mae", "Average error", errors, target.error_text, Holds.NUMBERS))
    if found.gains.payoff is not None:
        payoffs = np.where(_rests_on_few(found), math.nan, found.gains.payoff)
        columns.append(Column.of("payoff", "Payoff", payoffs, amount, Holds.NUMBERS))
    return columns


def _rests_on_few(found: Breakdown) -> Mask:
    """Where few rows are chosen, or few are not, a payoff may be one row's amount.

    One such cell could be found by subtraction, so the smallest of the others is withheld with it.
    """
    shares = np.zeros(len(found.values)) if found.share_chosen is None else found.share_chosen
    fewer = np.minimum(shares, 1 - shares) * found.gains.rows
    is_withheld = (fewer > 1e-9) & (fewer < FEWEST_TO_SHOW - 1e-9)
    if is_withheld.sum() == 1:
        is_withheld[np.where(is_withheld | (shares == 0), np.inf, found.gains.rows).argmin()] = True
    return np.asarray(is_withheld)


def breakdown_frame(found: Breakdown, target: Target, is_a_test: bool) -> pd.DataFrame:
    """With the public names of the columns. Rows that trained the model give no scores."""
    columns: dict[str, object] = {"value": found.values, "rows": found.gains.rows}
    if found.share_chosen is not None:
        columns |= {"share_chosen": found.share_chosen, "ratio": found.ratio}
    frame = pd.DataFrame(columns | {target.figure_key: found.gains.rate, "predicted": found.predicted})
    scores = pd.DataFrame([wording_of(target).named_scores(part) for part in found.scores if is_a_test])
    payoffs = [name for name in scores.columns if Metric.PAYOFF.value in name]
    if payoffs:
        scores.loc[_rests_on_few(found), payoffs] = math.nan
    return frame.join(scores.drop(columns=frame.columns.tolist(), errors="ignore"))

"""Who is affected, for the document, the window and `evaluate`. It gives figures, and passes no judgement."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Floats, Mask
from treegui.base.words import count, one_line, percent
from treegui.metrics.change import Metric, score_by
from treegui.metrics.sample import FEWEST_TO_SHOW
from treegui.model.targets import Target
from treegui.present.blocks import PLAIN, Axis, Chart, Column, Role, Section, Table, Text, bars
from treegui.present.decisions import quoted_action
from treegui.present.sections.context import Context, section
from treegui.present.spelling import METRIC_HEADINGS, NO_FIGURE, metric_spelling, rows_text
from treegui.present.targets import wording_of
from treegui.results.breakdown import FEWEST_TO_QUOTE, MOST_VALUES, Breakdown, breakdowns, rows_broken_down

_MOST_ON_A_SLIDE = 10  # Values. More bars could not be read beside their table.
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


def who_is_affected(context: Context) -> Iterator[Section]:
    for found in affected(context.analysis, _MOST_ON_A_SLIDE):
        table = found.table.only("value", "rows", "share_chosen", "ratio", "rate", "predicted", "mae", "payoff")
        note = Text(_SMALL_CELLS, Role.ASIDE)
        yield section("affected", "Who is affected", found.finding, found.chart, table, note, *context.cautions)


def _rows(analysis: Analysis) -> str:
    n_rows, rows = rows_broken_down(analysis).n_rows, analysis.rows
    if rows.are_other and analysis.opened.found.sampled_from:
        return f"{count(n_rows, 'row')} of {analysis.opened.label}"
    return rows_text(analysis, n_rows, is_test=bool(rows.tested) or rows.are_other)


def _main_figure(found: Breakdown, target: Target) -> tuple[str, Floats, Callable[[float], str]]:
    """Its name, its values and how they are written. It is the share that is acted on, or else the prediction."""
    if found.share_chosen is None:
        return target.words.estimate, found.predicted, target.figure_text
    return f"{quoted_action(target, target.acted_on)} rate", found.share_chosen, percent


def _finding(found: Breakdown, target: Target) -> str:
    (figure, values, spell), is_large = _main_figure(found, target), found.gains.rows >= FEWEST_TO_QUOTE
    places = np.flatnonzero(is_large) if is_large.sum() > 1 else np.arange(len(values))
    ends = places[values[places].argmin()], places[values[places].argmax()]
    if spell(values[ends[0]]) == spell(values[ends[1]]):
        return f"By {found.title}, the {figure} stays at about {spell(values[ends[0]])}"
    low, high = (f"{spell(values[end])} ({found.values[end]})" for end in ends)
    if len(places) == len(values):
        return f"By {found.title}, the {figure} runs from {low} to {high}"
    return f"By {found.title}, the {figure} runs from {low} to {high}, among values with {FEWEST_TO_QUOTE} rows or more"


def _chart(found: Breakdown, target: Target) -> Chart:
    figure, values, spell = _main_figure(found, target)
    colours = np.where(found.gains.rows >= FEWEST_TO_QUOTE, PLAIN, _PALE)
    series = bars(values, colours, list(map(spell, values.tolist())), key={_PALE: f"Under {FEWEST_TO_QUOTE} rows"})
    return Chart(f"The {figure}", f"By {found.title}.", Axis(spell=spell), Axis(names=found.values), series)


def _table(found: Breakdown, target: Target, rows: str) -> Table:
    wording, gains, note = wording_of(target), found.gains, f"On {rows}."
    columns = [Column.of("value", found.title, found.values), Column.counts("rows", "Rows", gains.rows)]
    if found.share_chosen is not None and found.ratio is not None:
        columns.append(Column.shares("share_chosen", _main_figure(found, target)[0], found.share_chosen))
        columns.append(Column.numbers("ratio", "Ratio", found.ratio, _ratio_text))
        note += " The ratio is to the value that is chosen most."
    if found.scores:
        columns.append(wording.rates_column("rate", target.words.figure_heading, gains.rate))
    columns.append(wording.rates_column("predicted", "Predicted", found.predicted))
    for metric, holds in wording.plain_scores().items() if found.scores else ():
        values, spell = [score_by(metric, scores) for scores in found.scores], metric_spelling(metric, target)
        columns.append(Column.of(metric.value, METRIC_HEADINGS[metric], values, spell, holds))
    if gains.payoff is not None:
        columns.append(
            Column.numbers("payoff", "Payoff", gains.payoff, target.money_text).without(_rests_on_few(found))
        )
    return Table(f"Figures by {found.title}", columns, note)


def _ratio_text(ratio: float) -> str:
    return NO_FIGURE if math.isnan(ratio) else f"{ratio:.2f}"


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

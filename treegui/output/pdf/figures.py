"""What the report's charts show."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QColor

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Floats
from treegui.base.words import brief, count, percent
from treegui.learn.importance import importance
from treegui.metrics.scores import ClassScores, NumberScores
from treegui.model.predictor import Predictor
from treegui.model.targets import Target
from treegui.model.words.wording import has_one_rate
from treegui.output.pdf.charts import Axis, Bar, BarChart, Chart, Plot
from treegui.output.pictures.theme import LIGHT
from treegui.present.colours import ABOVE, BELOW, class_colours
from treegui.present.findings import rate_text
from treegui.results.groups import Group
from treegui.results.measures import rows_tested
from treegui.results.payoff_curves import payoff_by_share
from treegui.results.validation import Tested

_MOST_GROUPS, _MOST_COLUMNS, _MOST_POINTS = 20, 8, 1500
_DIAGONAL = QLineF(0, 0, 1, 1)


def groups_chart(analysis: Analysis, groups: list[Group]) -> list[Chart]:
    if len(groups) < 2:
        return []
    target, noun = analysis.model.target, "band" if analysis.model.is_ensemble else "leaf"
    shown = sorted(groups, key=lambda group: -group.share)[:_MOST_GROUPS]
    if analysis.model.is_ensemble:  # Bands keep their order, in which a rate that is out of step shows.
        shown.sort(key=groups.index)
    else:
        shown.sort(key=lambda group: (group.label, -group.rate))
    is_one_rate = has_one_rate(target) or analysis.model.is_ensemble
    title = f"Average {target.title}"
    if target.classes:
        title = f"Share of “{target.class_names[target.outcome]}”" if is_one_rate else "Share of the predicted class"
    notes = ["The line marks all rows."] if is_one_rate else []
    if any(group.held_out_rows for group in shown):
        notes.append(f"Dots are the {analysis.rows.nouns[1]}.")
    if len(shown) < len(groups):
        notes.append(f"These are the {len(shown)} largest of {len(groups):,}.")
    bars = [_group_bar(target, group, is_one_rate) for group in shown]
    reference = shown[0].usual_rate if is_one_rate else math.nan
    return [BarChart(title=f"{title} in each {noun}", note=" ".join(notes), bars=bars, reference=reference)]


def _group_bar(target: Target, group: Group, is_one_rate: bool) -> Bar:
    name = group.rule if group.node is None else group.name or f"Leaf {group.number:,}"
    text, colour = rate_text(target, group, group.rate), ABOVE if group.excess > 0 else BELOW
    if not is_one_rate:
        name, colour = f"{name}: {target.class_names[group.label]}", class_colours(target)[group.label]
    label = name if group.node is None else f"{name} · {count(group.rows, 'row')}"
    return Bar(label, group.rate, text, QColor(colour), dot=group.held_out_rate)


def importance_chart(model: Predictor) -> list[Chart]:
    shares = importance(model)
    bars = [
        Bar(model.features[place].title, shares[place], percent(shares[place]), QColor(LIGHT.muted))
        for place in np.argsort(-shares, kind="stable")[:_MOST_COLUMNS].tolist()
        if shares[place] > 0
    ]
    note = "Each column's share of what the splits gain on the training rows."
    return [BarChart(title="Column importance", note=note, bars=bars)] if bars else []


def score_charts(tested: Tested, place: int, target: Target) -> list[Chart]:
    """`place` is the target's."""
    scores, rows = tested.scores[place], f"On {rows_tested(tested)}."
    if isinstance(scores, NumberScores):
        return [_predicted_and_actual(scores, target, rows), *_total_gains(scores, target, rows)]
    charts: list[Chart] = [_gains(scores, target, rows)] if scores.prevalence else []
    if target.decision.payoffs:
        charts.append(_payoff(scores, target, rows))
    return charts


def _gains(scores: ClassScores, target: Target, rows: str) -> Plot:
    taken, found = _thinned(*scores.gains)
    name, is_used = f"“{target.class_names[target.outcome]}”", scores.share_chosen > 0
    return Plot(
        title="Gains",
        note=f"{rows} The dashes are chance." + (" The dot is the model's choice." if is_used else ""),
        x=Axis("Share of rows taken, likeliest first", taken, percent),
        y=Axis(f"Share of {name} found", found, percent),
        colour=class_colours(target)[target.outcome],
        reference=_DIAGONAL,
        mark=QPointF(scores.share_chosen, scores.recall(target.outcome).value) if is_used else None,
    )


def _payoff(scores: ClassScores, target: Target, rows: str) -> Plot:
    curve = payoff_by_share(scores, target)
    shares, payoffs = _thinned(curve.shares, curve.payoffs)
    return Plot(
        title="Payoff",
        note=f"{rows} The dashes are the best for everyone alike.",
        x=Axis(f"Share of rows given “{target.class_names[curve.label]}”, best first", shares, percent),
        y=Axis("Payoff", payoffs, brief),
        colour=BELOW,
        reference=QLineF(0, curve.baseline, 1, curve.baseline),
        mark=QPointF(curve.share_now, curve.payoff_now),
    )


def _predicted_and_actual(scores: NumberScores, target: Target, rows: str) -> Plot:
    predicted, truth = _thinned(scores.predicted, scores.truth)
    low, high = float(predicted.min()), float(predicted.max())
    return Plot(
        title="Predicted and actual",
        note=f"{rows} The dashes are a perfect prediction.",
        x=Axis(f"Predicted {target.title}", predicted, target.text),
        y=Axis(f"Actual {target.title}", truth, target.text),
        colour=BELOW,
        reference=QLineF(low, low, high, high),
        is_joined=False,
    )


def _total_gains(scores: NumberScores, target: Target, rows: str) -> list[Chart]:
    """Shares of a total mean something only where no amount is negative."""
    if scores.truth.min() < 0 or not scores.truth.any():
        return []
    _, step = np.unique(-scores.predicted, return_inverse=True)
    running = [np.cumsum(np.bincount(step, scores.sample.weights * amount)) for amount in (1, scores.truth)]
    taken, found = _thinned(*(np.append(0, totals / totals[-1]) for totals in running))
    plot = Plot(
        title="Gains",
        note=f"{rows} The dashes are chance.",
        x=Axis("Share of rows taken, highest prediction first", taken, percent),
        y=Axis(f"Share of all {target.title}", found, percent),
        colour=ABOVE,
        reference=_DIAGONAL,
    )
    return [plot]


def _thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    places = np.linspace(0, len(x) - 1, min(len(x), _MOST_POINTS)).astype(int)
    return x[places], y[places]

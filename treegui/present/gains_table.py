"""The segments as the window lists them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Array, Integers
from treegui.base.words import amount, count, percent
from treegui.metrics.scores import Estimate
from treegui.model.decisions import UNSET, decisions_in_force
from treegui.model.words.wording import class_name, prediction_text, rate_name
from treegui.results.drift import ARROWS, Drift, drift_account, drift_of, has_drift
from treegui.results.measures import earnings, share_text
from treegui.results.policy import decision_account
from treegui.results.segments import (
    PartlyKnown,
    Segmented,
    has_stored_figures,
    in_held_out,
    in_training,
    places_of_rows,
)
from treegui.table.units import show_total

RULE = "Rule"


@dataclass(frozen=True, eq=False)
class GainsColumn:
    heading: str
    values: Array  # What is sorted by and copied,
    text: Callable[[int], str]  # and what is shown for the segment in this place.
    is_figure: bool = True


@dataclass(frozen=True, eq=False)
class GainsTable:
    segmented: Segmented
    columns: list[GainsColumn]
    account: str  # What there is to say of it as a whole, if anything.

    @property
    def headings(self) -> list[str]:
        return [column.heading for column in self.columns]

    def order(self, by: int, is_rising: bool) -> Integers:
        """The segments' places, sorted by a column."""
        return pd.Series(self.columns[by].values).sort_values(ascending=is_rising, kind="stable").index.to_numpy()

    def frame(self, places: Integers) -> pd.DataFrame:
        """Unrounded, for a spreadsheet."""
        columns = {column.heading: column.values for column in self.columns}
        if intervals := self.segmented.gains.intervals:
            columns["95% interval, from"] = np.array([interval.low for interval in intervals])
            columns["95% interval, to"] = np.array([interval.high for interval in intervals])
        return pd.DataFrame(columns).take(places)


class View(Enum):
    TRAINING = auto()
    HELD_OUT = auto()  # For a model that was trained on another table, all the rows of this one.
    CHANGE = auto()  # Those two side by side.


def views_of(analysis: Analysis) -> list[View]:
    """The usual one first. A single tree stores the figures of its training rows. An ensemble needs the rows."""
    rows, views = analysis.rows, [View.CHANGE] if has_drift(analysis) else []
    if rows.are_other and (rows.have_outcome or not views):
        views.append(View.HELD_OUT)
    if has_stored_figures(analysis.model) or rows.are_own:
        views.append(View.TRAINING)
    if rows.compared and View.HELD_OUT not in views:
        views.append(View.HELD_OUT)
    return views


def gains_table(analysis: Analysis, view: View) -> GainsTable:
    account = decision_account(analysis.model)
    if view is View.CHANGE:
        drift = drift_of(analysis)
        segmented, figures, account = drift.now, _change_columns(drift), drift_account(drift)
    else:
        segmented = in_held_out(analysis) if view is View.HELD_OUT else in_training(analysis)
        figures = _gains_columns(segmented, _other_rate(analysis, view))
    segments, gains = segmented.segments, segmented.gains

    columns = [_column(segments.nouns[0].capitalize(), segments.numbers, str, is_figure=False)]
    if any(segments.names):
        columns.append(_column("Name", np.array(segments.names, object), str, is_figure=False))
    if segments.nodes is not None:
        columns.append(_predictions(analysis, segments.nodes))
    columns.append(_column("Rows", gains.rows, "{:,}".format))
    if isinstance(gains, PartlyKnown):
        columns.append(_column("With outcome", gains.known_rows, "{:,}".format))
    columns += figures
    if gains.payoff is not None:
        columns.append(_column("Payoff", gains.payoff, amount))
    columns += [_column(sums.of.heading, sums.values, sums.text) for sums in segmented.sums]
    columns.append(_column(RULE, np.array(segments.rules, object), str, is_figure=False))
    return GainsTable(segmented, columns, account)


def _gains_columns(segmented: Segmented, beside_rate: list[GainsColumn]) -> list[GainsColumn]:
    target, gains = segmented.target, segmented.gains
    share, share_so_far = (
        _column("Share", gains.share, share_text),
        _column("Rows so far", gains.cumulative_share, share_text),
    )
    if not segmented.has_outcome:
        return [share, share_so_far]
    return [
        share,
        _column("Cases" if target.classes else "Total", gains.cases, partial(show_total, unit=target.unit)),
        GainsColumn(rate_name(target), gains.rate, partial(_rate_text, segmented)),
        *beside_rate,
        _column("Lift", gains.lift, _lift_text),
        share_so_far,
        _column("Cases so far" if target.classes else "Total so far", gains.cumulative_found, share_text),
    ]


def _other_rate(analysis: Analysis, view: View) -> list[GainsColumn]:
    """That of the rows which are not on show, if they fall into the same segments."""
    if not has_stored_figures(analysis.model) or View.HELD_OUT not in views_of(analysis):
        return []
    spell = share_text if analysis.model.target.classes else analysis.model.target.text
    if view is View.HELD_OUT:
        return [_column("Training", in_training(analysis).gains.rate, spell)]
    return [_column(analysis.rows.heading, in_held_out(analysis).gains.rate, spell)]


def _change_columns(drift: Drift) -> list[GainsColumn]:
    before, now, has_classes = drift.before.gains, drift.now.gains, bool(drift.now.target.classes)

    def marked(heading: str, values: Array, text: Callable[[int], str], moves: Integers) -> GainsColumn:
        return GainsColumn(heading, values, lambda place: f"{ARROWS[moves[place]]} {text(place)}".strip())

    rate = "Rate" if has_classes else "Mean"
    columns = [
        _column("Share before", before.share, share_text),
        marked("Share now", now.share, lambda place: share_text(now.share[place]), drift.share_moves),
        _column(f"{rate} before", before.rate, share_text if has_classes else drift.now.target.text),
    ]
    if drift.now.has_outcome:
        columns.append(marked(f"{rate} now", now.rate, partial(_rate_text, drift.now), drift.rate_moves))
    return [*columns, _column("Stability index", drift.stability_parts, "{:.3f}".format)]


def _column(heading: str, values: Array, spell: Callable[[Any], str], is_figure: bool = True) -> GainsColumn:
    return GainsColumn(heading, values, lambda place: spell(values[place]), is_figure)


def _predictions(analysis: Analysis, leaves: Integers) -> GainsColumn:
    model, by_hand = analysis.model, decisions_in_force(analysis.model.tree)

    def words(leaf: int) -> str:
        return prediction_text(model, model.node_decisions, leaf)

    def text(place: int) -> str:
        leaf = leaves[place]
        return words(leaf) if by_hand[leaf] == UNSET else f"{words(leaf)} (by hand)"

    is_a_number = len(model.targets) == 1 and not model.target.classes
    values = model.node_decisions[0][leaves] if is_a_number else np.array([words(leaf) for leaf in leaves], object)
    return GainsColumn("Predicts", values, text, is_figure=is_a_number)


def _rate_text(segmented: Segmented, place: int) -> str:
    gains = segmented.gains
    rate = gains.intervals[place] if gains.intervals else Estimate(gains.rate[place])
    if segmented.target.classes:
        text, interval = share_text(rate.value), f"{100 * rate.low:.0f}–{100 * rate.high:.0f}%"
        if rate.high < 0.1:  # Whole percents would be too coarse.
            interval = f"{100 * rate.low:.1f}–{100 * rate.high:.1f}%"
    else:
        text, interval = (
            segmented.target.text(rate.value),
            f"± {segmented.target.error_text(rate.high - rate.value, 2)}",
        )
    return text if math.isnan(rate.low) else f"{text} ({interval})"


def _lift_text(lift: float) -> str:
    return "–" if math.isnan(lift) else f"{lift:.2f}×"


def selection_account(segmented: Segmented, places: Integers) -> str:
    """What these segments come to together."""
    target, gains = segmented.target, segmented.gains.pooled(places)
    what, found = count(len(places), *segmented.segments.nouns), percent(gains.cumulative_found[0], 1)
    parts, lift = (
        [f"{count(int(gains.rows[0]), 'row')} ({share_text(gains.share[0])})"],
        f"lift {_lift_text(gains.lift[0])}",
    )
    if segmented.has_outcome and target.classes:
        outcome = class_name(target, target.outcome)
        parts += [f"{amount(gains.cases[0])} {outcome} ({found} of all)", f"rate {share_text(gains.rate[0])}", lift]
    elif segmented.has_outcome:
        total = show_total(gains.cases[0], target.unit)
        parts += [f"total {total} ({found} of all)", f"mean {target.text(gains.rate[0])}", lift]
    if gains.payoff is not None:
        parts.append(earnings(gains.payoff[0]))
    parts += [f"{sums.of.heading} {sums.text(sums.pooled(places).values[0])}" for sums in segmented.sums]
    return f"{what}: {' · '.join(parts)}"


def rows_of(analysis: Analysis, segmented: Segmented, places: Integers) -> pd.DataFrame:
    """All the rows in these segments that meet the filter: held out or not, and with an outcome or without."""
    rows = np.flatnonzero(analysis.is_in_filter)
    return analysis.rows_as_read(rows[np.isin(places_of_rows(analysis, segmented.segments, rows), places)])

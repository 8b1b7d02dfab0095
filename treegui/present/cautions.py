"""Warnings, where an analyst would otherwise be misled."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from treegui.analysis.analysis import Analysis, once_for_each_analysis
from treegui.base.progress import Progress
from treegui.base.words import count, exact, listing, percent
from treegui.learn.options import Options
from treegui.model.targets import Target
from treegui.model.targets.classes import RARE, class_name
from treegui.model.words.conditions import rule_of, rule_text
from treegui.present.quality import verdict
from treegui.present.spelling import joined
from treegui.present.targets import wording_of
from treegui.results import faults, leaks
from treegui.results.segments import withheld_nodes
from treegui.results.validation import date_split_on, on_latest
from treegui.table.filters import Filter
from treegui.table.units import show_roughly, show_value

_MOST_DRIFTS, _MOST_LEAKS, _MOST_PARTS = 3, 5, 10  # More would bury the other cautions.
_MOST_ROWS_TO_RETRAIN = 20_000  # Training on more takes too long to do unasked.
_LEAVE_OUT = "If it is only known afterwards, leave it out."


@dataclass(frozen=True)
class Remedy:
    """A change of one option, which the window offers as a button and the command line as a flag."""

    label: str  # Of the button.
    advice: str  # For the command line, with a place for the {flag}.
    option: Literal["ignore", "where", "balance", "holdout_by"]
    value: str | Filter | None = None

    def applied_to(self, options: Options) -> Options:
        if self.option == "balance":
            return replace(options, balance=True)
        if self.option == "holdout_by":
            return replace(options, holdout_by=str(self.value), holdout=options.holdout or None)
        if isinstance(self.value, Filter):
            return replace(options, where=(*options.where, self.value))
        return options.without(str(self.value))


@dataclass(frozen=True)
class Caution:
    text: str
    remedy: Remedy | None = None
    without_rows: str = ""  # For exports, where `text` could give a row's value away.

    @property
    def shared_text(self) -> str:
        return self.without_rows or self.text


@once_for_each_analysis
def cautions(analysis: Analysis) -> list[Caution]:
    outliers = _outliers(analysis)
    # An outlier can hide any amount of signal, so it is the thing to mention.
    return [
        *(_on_column(analysis, *found) for found in wording_of(analysis.model.target).cautions(analysis)),
        *(outliers or _no_signal(analysis)),
        *_leaks(analysis),
        *_dates(analysis),
        *_rarity(analysis),
        *_drifts(analysis),
        *_one_decision(analysis),
    ]


def _one_decision(analysis: Analysis) -> list[Caution]:
    """This often means that the payoffs were typed for the wrong class."""
    model = analysis.model
    if not model.target.decision.payoffs or model.group_decisions is None or not model.n_splits:
        return []
    decided = np.unique(model.group_decisions[model.banded.tree.leaves])
    if len(decided) > 1:
        return []
    name = class_name(model.target, int(decided[0]))
    return [Caution(f"At these payoffs every group predicts {name}. Check that they are the right way round.")]


def _on_column(analysis: Analysis, text: str, column: str | None) -> Caution:
    """It offers to leave the column out, if the table has it."""
    is_there = column in analysis.prepared.frame.columns
    remedy = Remedy("Leave that column out", "To leave that column out, add {flag}.", "ignore", column)
    return Caution(text, remedy if is_there else None)


def _no_signal(analysis: Analysis) -> list[Caution]:
    name = analysis.model.target.title
    if np.ptp(analysis.problem.measured.truth[0][analysis.problem.rows]) == 0:
        return [Caution(f"{name} is the same in every training row, so there is nothing to predict.")]
    if not wording_of(analysis.model.target).lacks_signal(analysis):
        return []
    return [
        Caution(f"Nothing in these columns predicts {name} better than always guessing, as far as these rows can show.")
    ]


def _outliers(analysis: Analysis) -> list[Caution]:
    found = faults.outliers(analysis.model.target.measured, analysis)
    if found is None:
        return []
    name, unit = analysis.model.target.title, analysis.model.target.measured.unit
    values = listing([show_value(value, unit) for value in found.values], "or")
    rows = listing([f"{row + 1:,}" for row in found.rows.tolist()], most=5)
    low, high = (show_roughly(end, unit) for end in found.usual)
    condition = Filter(
        analysis.model.target.name, "!=" if len(found.values) == 1 else "not in", tuple(map(exact, found.values))
    )
    shared = f"A few rows have a {name} so far from the others that they outweigh them all."
    if len(found.rows) == 1:
        text = f"Row {rows} has a {name} of {values}, while the others run from {low} to {high}. It outweighs them all."
        remedy = Remedy("Leave that row out", "To leave that row out, add {flag}.", "where", condition)
        return [Caution(text, remedy, shared)]
    text = f"Rows {rows} have a {name} of {values}, while the others run from {low} to {high}. They outweigh them all."
    remedy = Remedy("Leave those rows out", "To leave those rows out, add {flag}.", "where", condition)
    return [Caution(text, remedy, shared)]


def _leaks(analysis: Analysis) -> list[Caution]:
    features, target = analysis.features, analysis.model.target.measured
    in_formula = faults.parts_of_targets(analysis.model)
    sentence = "{} goes into the formula for {}, so the tree may only be finding that formula."
    texts = [(feature, sentence.format(feature.title, target.title)) for feature in in_formula]
    found = leaks.leaks_in(analysis.problem.measured, analysis.model)
    by_place = {
        place: f"{features[place].title} alone gives {target.title} away. {_LEAVE_OUT}" for place in found.alone
    }
    for place, label in found.one_sided.items():
        by_place.setdefault(place, _one_sided_text(features[place].title, target, label))
    if found.parts and not in_formula:
        names = listing([features[place].title for place in found.parts], most=_MOST_PARTS)
        text = f"{target.title} can be worked out from {names}. If they are only known with it, leave them out."
        by_place[found.parts[0]] = joined(by_place.get(found.parts[0]), text)
    texts += [(features[place], text) for place, text in list(by_place.items())[:_MOST_LEAKS]]
    return [_on_column(analysis, text, feature.column.name) for feature, text in texts]


def _one_sided_text(column: str, target: Target, label: int | None) -> str:
    if label is None:
        sign = "It hardly varies except among those with an unusual amount."
    else:
        sign = f"It hardly varies except among those that are {class_name(target, label)}."
    return f"{column} alone gives {target.title} away in many rows. {sign} {_LEAVE_OUT}"


def _dates(analysis: Analysis) -> list[Caution]:
    date = date_split_on(analysis)
    if date is None:
        return []
    feature = analysis.model.features[date]
    remedy = Remedy("Test on the latest rows", "To test on the latest rows, add {flag}.", "holdout_by", feature.name)
    text = f"The model splits on {feature.title} itself, and later rows may differ."
    if analysis.problem.n_rows > _MOST_ROWS_TO_RETRAIN:
        return [Caution(text, remedy)]
    return [Caution(f"{text} {verdict(on_latest(analysis, date, Progress())).line}", remedy)]


def _rarity(analysis: Analysis) -> list[Caution]:
    target, problem = analysis.model.target, analysis.problem
    if not target.has_outcome:
        return []
    rate = problem.sample.mean(problem.truth[0][problem.rows] == target.outcome)
    if not 0 < rate <= RARE:
        return []
    text = f"Only {percent(rate, 1)} of rows are {class_name(target, target.outcome)}, so accuracy means little."
    is_adjusted = not target.decision.takes_likeliest
    remedy = (
        None if is_adjusted else Remedy("Predict it more often", "To predict it more often, add {flag}.", "balance")
    )
    return [Caution(f"{text} Judge it by how many of them are among the rows that it ranks highest.", remedy)]


def _drifts(analysis: Analysis) -> list[Caution]:
    model, target = analysis.model, analysis.model.target
    figure, found = target.words.figure, []
    for node in faults.drifting_nodes(model, analysis)[:_MOST_DRIFTS]:
        rule, held = rule_text(rule_of(model.tree, node, model.features), model.features, 3), analysis.held_tally
        overall, rows = model.tree.mean[0, target.outcome], count(held.rows[node], *analysis.rows.nouns)
        before, now = (target.figure_text(mean[node, target.outcome], overall) for mean in (model.tree.mean, held.mean))
        text = f"The {figure} is {before} in training but {now} on {rows} for: {rule}."
        shared = f"The {figure} is {before} in training, and differs by more than chance on {rows} for: {rule}."
        found.append(Caution(text, without_rows=shared if withheld_nodes(model, held.rows)[node] else ""))
    return found

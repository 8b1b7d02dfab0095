"""Reading a scorecard: its points and scale in words, its pass marks, and how one case adds up."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.base.words import figure, listing, percent
from treegui.model.features import Feature
from treegui.model.predictor import Explanation
from treegui.model.reasons import Reasons
from treegui.model.routing import Columns
from treegui.model.targets.classes import class_name
from treegui.model.words.conditions import Condition, threshold_text
from treegui.model.words.wording import decision_note, with_action
from treegui.table.units import show_value

if TYPE_CHECKING:
    from treegui.model.kinds import Scorecard

_FEWEST_MARKS, _MOST_MARKS = 2, 7  # On the printed scale. One would show no slope, and more would fill a line.
_LEAST_CHANCE = 0.001  # The printed scale stops here, though a total could go further.


def number_text(model: "Scorecard", points: float, sign: str = "") -> str:
    """With every digit that scoring uses. Zero has no sign."""
    size, sign = float(f"{abs(points):.12g}"), "−" if points < 0 else sign if points else ""
    if unit := model.target.unit_of_difference:
        return sign + show_value(size, unit)
    decimals = len(np.format_float_positional(size).partition(".")[2])
    return f"{sign}{size:,.{max(decimals, model.scale.decimals)}f}"


def points_text(model: "Scorecard", points: Floats, sign: str = "+") -> str:
    """Among several classes, it names each that gets any."""
    if len(points) == 1:
        return number_text(model, points[0], sign)
    getting = [label for label in np.argsort(-points, kind="stable").tolist() if points[label]]
    return ", ".join(f"{number_text(model, points[at], sign)} {class_name(model.target, at)}" for at in getting) or "0"


def scale_sentences(model: "Scorecard") -> list[str]:
    """How to get from the start to a prediction."""
    sentences = ["Add to the start the points of every line that holds."] if model.lines else []
    sentences += _slope_sentences(model)
    if model.target.has_amounts:
        return [*sentences, f"The total is the predicted {model.target.title}.", *_limit_sentences(model)]
    if model.target.width == 1:
        return [_pass_marks_text(model)]
    if len(model.base) > 1:
        doubling = f"A lead of {figure(model.scale.to_double)} points makes a class twice as likely as another."
        return [*sentences, doubling, decision_note(model.target) or "The class with most points is predicted."]
    return [*sentences, _odds_text(model), _pass_marks_text(model)]


def _slope_sentences(model: "Scorecard") -> list[str]:
    """The rule for slopes, and one that always holds as an example."""
    if not model.sloped_features:
        return []
    step = number_text(model, 10.0**-model.scale.decimals)
    rule = f"Points “per” grow through a range and stay level above it; round them to the nearest {step}."
    line = next((line for line in model.lines if line.slope and not line.branches), None)
    if line is None or line.slope is None or len(model.base) > 1:
        return [rule]
    slope, feature = line.slope, model.features[line.feature]
    span = slope.high - slope.low
    units, most = figure(span / slope.per, 12), line.points_along(np.array([span]), model.scale.decimals)[0, 0]
    return [
        rule,
        f"So if {feature.subject} is {threshold_text(feature, slope.high)} or more, its line from "
        f"{threshold_text(feature, slope.low)} gives {units} × {number_text(model, line.points[0])}, "
        f"or {number_text(model, most, '+')}.",
    ]


def _limit_sentences(model: "Scorecard") -> list[str]:
    wordings = ("A total below {0} counts as {0}.", "A total above {0} counts as {0}.")
    limits = zip(wordings, model.scale.limits, model.total_range, strict=True)
    return [wording.format(number_text(model, limit)) for wording, limit, reached in limits if limit == reached]


def _odds_text(model: "Scorecard") -> str:
    name, scale = class_name(model.target, model.target.outcome), model.scale
    if scale.anchor is None:
        return f"The odds of {name} are even at a total of 0, and double with every {figure(scale.to_double)} points."
    total, odds, doubling = map(figure, scale.anchor)
    return f"At {total} the odds against {name} are {odds} to 1, and they double with every {doubling} points."


def _possible_totals(model: "Scorecard") -> Floats:
    """Every whole number from the least total to the greatest, for two classes."""
    least, most = model.total_range
    return np.arange(math.floor(least), math.ceil(most) + 1.0)


def scale_marks(model: "Scorecard") -> str:
    """For two classes, some round totals with their chances."""
    if not model.target.is_binary or not model.lines:
        return ""
    totals, outcome = _possible_totals(model), model.target.outcome
    totals = totals[model.values_of(totals[:, None]).min(axis=1) >= _LEAST_CHANCE]
    anchor = model.scale.anchor[0] if model.scale.anchor else 0.0
    units = (abs(model.scale.to_double), 10, 5)
    unit = next((value for value in units if ((totals - anchor) % value == 0).sum() >= _FEWEST_MARKS), 1)
    step = unit * max(math.ceil(((totals - anchor) % unit == 0).sum() / _MOST_MARKS), 1)
    totals = totals[(totals - anchor) % step == 0]
    chances = model.values_of(totals[:, None])[:, outcome]
    marks = [f"{number_text(model, total)} → {percent(chance)}" for total, chance in zip(totals, chances, strict=True)]
    return f"Total and chance of {class_name(model.target, outcome)}: {', '.join(marks)}." if marks else ""


@dataclass(frozen=True)
class PassMarks:
    """For two classes. The first label goes with totals below the first cut, and each other from its cut upward."""

    cuts: list[float]
    labels: list[int]
    choices: list[int]  # The place of each label's action.


def pass_marks(model: "Scorecard") -> PassMarks:
    totals = _possible_totals(model)
    results = model.results_of_totals(totals[:, None])
    choices = model.row_actions(results)[0]  # Two actions, such as Refer and Decline, may count as one class.
    starts = [0, *(1 + np.flatnonzero(np.diff(choices)))]
    return PassMarks(totals[starts[1:]].tolist(), results.decisions[0][starts].tolist(), choices[starts].tolist())


def band_decisions(model: "Scorecard") -> Integers | None:
    """For each node of its bands, the class that all its rows are given. None if the rows of one band may differ."""
    if not model.target.is_binary or model.payoff_features:
        return None
    marks, bands = pass_marks(model), model.scale.bands
    if not set(marks.cuts) <= set(bands.keys.tolist()):
        return None
    starts = np.zeros(len(bands))
    starts[bands.leaves] = [-math.inf, *bands.keys]
    return np.take(marks.labels, np.searchsorted(marks.cuts, starts, side="right"))


def straddle_note(model: "Scorecard") -> str:
    """For a scorecard whose rule was changed without its training rows."""
    if not model.target.is_binary or model.payoff_features or model.group_decisions is not None:
        return ""
    return (
        "The cut-off lies inside a band, as the model has no rows to draw its bands again by. "
        "For bands that end at the cut-off, give the rule when you train, or use a project."
    )


def _pass_marks_text(model: "Scorecard") -> str:
    if model.payoff_features:
        return "There is no one pass mark: each row takes what pays best, by its chances and its own amounts."
    marks, target = pass_marks(model), model.target
    names = [class_name(target, label) for label in marks.labels]
    if model.target.has_actions:
        pairs = zip(marks.labels, marks.choices, strict=True)
        names = [with_action(target.class_names[label], target.action_names[choice]) for label, choice in pairs]
    if not marks.cuts:
        return f"Every row is predicted {names[0]}."
    ranges = [
        f"a total below {number_text(model, marks.cuts[0])}",
        *(f"{number_text(model, low)} to {number_text(model, high - 1)}" for low, high in pairwise(marks.cuts)),
        f"{number_text(model, marks.cuts[-1])} or more",
    ]
    return f"Predicts {listing([f'{name} for {totals}' for name, totals in zip(names, ranges, strict=True)])}."


def reasons_heading(model: "Scorecard", predicted: int) -> str:
    target = model.target
    if target.has_amounts:
        return f"Raises {target.title} most, against the average row"
    label = predicted if Reasons(model).follows_prediction else target.outcome
    return f"Counts most toward {class_name(target, label)}, against the average row"


def _value_text(feature: Feature, value: float) -> str:
    if feature.kind == "category" and value >= 0:
        return Condition(levels=frozenset([int(value)]), blank=False, unseen=False).text(feature)
    return f"{feature.title} is {feature.text(value)}"


def explained(model: "Scorecard", case: Columns) -> Explanation:
    """One row's total, added up column by column, and its reasons."""
    steps = [f"Start at {points_text(model, np.array(model.base), sign='')}"]
    for place, points in model.feature_points(case, 1).items():
        steps.append(f"{points_text(model, points[0])}: {_value_text(model.features[place], case[place][0])}")
    results, reasons = model.results(case, 1), Reasons(model)
    conclusion = f"Total: {points_text(model, model.totals(case, 1)[0], sign='')}"
    places = reasons.ranked(reasons.moves(case, results.decisions[0]))[0].tolist()
    if names := [list(reasons.lines)[place] for place in places if place >= 0]:
        conclusion += f"\n{reasons_heading(model, int(results.decisions[0][0]))}: {', '.join(names)}"
    return Explanation(steps, conclusion, [])

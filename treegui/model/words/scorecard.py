"""Reading a scorecard: its points and scale in words, its table, its pass marks, and why a row scored as it did."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.base.words import count, listing, percent
from treegui.model.predictor import Predictor, Results
from treegui.model.routing import Columns, route
from treegui.model.targets.classes import POINTS_TO_DOUBLE
from treegui.model.tree import Tree
from treegui.model.words.conditions import leaf_rules, rule_text
from treegui.model.words.wording import class_name, decision_note
from treegui.table.units import DURATION, TIME_OF_DAY, show_value

if TYPE_CHECKING:
    from treegui.model.kinds.scorecard import PointScale, Scorecard

_FEWEST_MARKS, _MOST_MARKS = 2, 9  # On the printed scale.


def _scorecard(model: Predictor) -> "Scorecard":
    assert model.has_points
    return cast("Scorecard", model)


def scale_of(model: Predictor) -> "PointScale":
    return _scorecard(model).scale


def asking_trees(model: Predictor) -> dict[int, Tree]:
    """By their numbers. One that is collapsed to its top adds nothing."""
    return {number: tree for number, tree in enumerate(model.trees, 1) if len(tree) > 1}


def number_text(model: Predictor, points: float, sign: str = "") -> str:
    """Every digit that runs."""
    decimals = scale_of(model).decimals
    if unit := model.target.unit:
        text = show_value(abs(round(points, decimals)), DURATION if unit == TIME_OF_DAY else unit)
        return f"−{text}" if points < 0 else f"{sign}{text}"
    return f"{points:{sign}z,.{max(decimals, 0)}f}".replace("-", "−")


def points_phrases(model: Predictor, points: Floats, sign: str = "+") -> list[str]:
    """Among several classes, a phrase for each that gets any."""
    if len(points) == 1:
        return [number_text(model, points[0], sign if points[0] else "")]
    getting = [label for label in np.argsort(-points, kind="stable").tolist() if points[label]]
    return [f"{number_text(model, points[at], sign)} {class_name(model.target, at)}" for at in getting] or ["0"]


def points_text(model: Predictor, points: Floats, sign: str = "+") -> str:
    return ", ".join(points_phrases(model, points, sign))


def size_text(model: Predictor) -> str:
    if not model.n_splits:
        return "no questions"
    return f"{count(model.n_splits, 'question')} in {count(len(asking_trees(model)), 'tree')}"


def start_text(model: Predictor) -> str:
    return f"Start at {points_text(model, np.array(model.base), sign='')}"


def scale_sentences(model: Predictor) -> list[str]:
    """How to get from the start to a prediction."""
    target = model.target
    adding = ["Add the points of one leaf from each tree."] if model.n_splits else []
    if not target.classes:
        return [*adding, f"The total is the predicted {target.title}."]
    if target.width == 1:
        return [_pass_marks_text(model)]
    if len(model.base) > 1:
        doubling = f"A lead of {POINTS_TO_DOUBLE} points makes a class twice as likely as another."
        return [*adding, doubling, decision_note(target) or "The class with most points is predicted."]
    name = class_name(target, target.outcome)
    doubling = f"The odds of {name} are even at a total of 0, and double with every {POINTS_TO_DOUBLE} points."
    return [*adding, doubling, _pass_marks_text(model)]


def _possible_totals(model: Predictor) -> Floats:
    """Every whole number from the least total to the greatest, for two classes."""
    leaves = [tree.value[tree.is_leaf, 0] for tree in model.trees]
    return model.base[0] + np.arange(sum(points.min() for points in leaves), sum(points.max() for points in leaves) + 1)


def scale_marks(model: Predictor) -> list[str]:
    """For two classes, some round totals with their chances."""
    if model.target.width != 2 or not model.n_splits:
        return []
    totals = _possible_totals(model)
    unit = next((value for value in (POINTS_TO_DOUBLE, 10, 5) if (totals % value == 0).sum() >= _FEWEST_MARKS), 1)
    totals = totals[totals % unit == 0]
    step = unit * -(-len(totals) // _MOST_MARKS)
    totals = totals[totals % max(step, 1) == 0]
    chances = model.target.from_points(totals[:, None])[:, model.target.outcome]
    return [f"{number_text(model, total)} → {percent(value)}" for total, value in zip(totals, chances, strict=True)]


@dataclass(frozen=True)
class PassMarks:
    """For two classes. The first label goes with totals below the first cut, and each other from its cut upward."""

    cuts: list[float]
    labels: list[int]


def pass_marks(model: Predictor) -> PassMarks:
    totals = _possible_totals(model)
    labels = _scorecard(model).results_of_totals(totals[:, None]).decisions[0]
    changes = 1 + np.flatnonzero(np.diff(labels))
    return PassMarks(totals[changes].tolist(), labels[[0, *changes]].tolist())


def _pass_marks_text(model: Predictor) -> str:
    marks, target = pass_marks(model), model.target
    names = [class_name(target, label) for label in marks.labels]
    if not marks.cuts:
        return f"Every row is predicted {names[0]}."
    steps = [f"{name} from {number_text(model, cut)}" for cut, name in zip(marks.cuts, names[1:], strict=True)]
    return f"Predicts {listing(steps)}, and {names[0]} below that."


def sum_lines(model: Predictor, case: Columns) -> list[str]:
    """One row's total, added up."""
    lines = [start_text(model)]
    for tree in asking_trees(model).values():
        leaf = int(route(tree, case, 1).leaves[0])
        rule = dict(leaf_rules(tree, model.features))[leaf]
        lines.append(f"{points_text(model, tree.value[leaf])}: {rule_text(rule, model.features)}")
    return [*lines, f"Total: {points_text(model, _scorecard(model).totals(case, 1)[0], sign='')}"]


@dataclass(frozen=True)
class Reasons:
    texts: list[str]
    codes: list[Integers]  # For the first reason, the second and so on: each row's place in `texts`.


def reasons(model: Predictor, columns: Columns, results: Results, most: int, categories: int) -> Reasons:
    """The leaves that moved each row furthest from the average. With several classes, for the predicted one.

    Rules name about so many `categories`.
    """
    n_rows, n_totals = len(results.values), len(model.base)
    label = results.decisions[0] if n_totals > 1 else np.zeros(n_rows, int)
    texts: list[str] = []
    sizes, codes = [], []
    for tree in asking_trees(model).values():
        points = tree.value[tree.leaves]
        if n_totals > 1:  # Only a lead over the other classes counts.
            points = points - (points.sum(axis=1, keepdims=True) - points) / (n_totals - 1)
        moves = points - tree["weight"][tree.leaves] @ points / (tree["weight"][0] or 1)
        codes.append((tree.leaf_number[route(tree, columns, n_rows).leaves] - 1) * n_totals + label)
        sizes.append(np.abs(moves).ravel().take(codes[-1]))
        codes[-1] += len(texts)
        for (_, rule), by_total in zip(leaf_rules(tree, model.features), moves.tolist(), strict=True):
            text = rule_text(rule, model.features, categories)
            texts += [f"{text} ({number_text(model, move, '+')} against the average)" for move in by_total]
    if not codes:
        return Reasons([], [])
    order = np.argsort(-np.column_stack(sizes), axis=1, kind="stable")[:, :most]
    return Reasons(texts, list(np.take_along_axis(np.column_stack(codes), order, axis=1).T))

"""What the Score sheet works out from a row's features: a tree's leaf, or a scorecard's points."""

from collections.abc import Sequence
from functools import singledispatch

import numpy as np

from treegui.base.words import exact
from treegui.model.kinds import Scorecard
from treegui.model.lines import Line
from treegui.model.predictor import Predictor
from treegui.model.words.conditions import leaf_rules, rule_text
from treegui.output.code.points import Arithmetic, Language, Reading, points_names
from treegui.output.workbook.cells import ModelSheet
from treegui.output.workbook.formulas import Formulas
from treegui.scoring.scored.scoring import ACTION, leaf_results, prediction_units, probability_name, total_names
from treegui.table.units import sheet_scale


def _nested_ifs(branches: Sequence[tuple[str, str]], otherwise: str) -> str:
    for test, value in reversed(branches):
        otherwise = f"IF({test},{value},{otherwise})"
    return otherwise


_EXCEL = Language(
    number=exact,
    real=exact,
    floor=lambda value: f"INT({value})",
    all_of=lambda tests: f"AND({','.join(tests)})",
    any_of=lambda tests: f"OR({','.join(tests)})",
    first_met=_nested_ifs,
)


@singledispatch
def score_formulas(model: Predictor, model_sheet: ModelSheet) -> Formulas:
    rules = [rule_text(rule, model.features) for _, rule in leaf_rules(model.tree, model.features)]
    results: dict[str, Sequence[object]] = {**leaf_results(model), "leaf": range(1, len(rules) + 1), "rule": rules}
    for name, unit in prediction_units(model).items():
        results[name] = (np.array(results[name]) / sheet_scale(unit)).tolist()
    formulas = Formulas(model, model_sheet, n_results=len(results))
    leaf = formulas.leaf_of(model.tree)
    for name, values in results.items():
        formulas.show(name, formulas.looked_up(name, values, leaf))
    formulas.finish()
    return formulas


@score_formulas.register
def _of_scorecard(model: Scorecard, model_sheet: ModelSheet) -> Formulas:
    """With one total, each column's points are shown too."""
    target, point_names, arithmetic = model.target, points_names(model), Arithmetic(model, _EXCEL)
    n_chances = len(target.classes)
    n_results = 2 + len(model.base) + bool(n_chances) + model.target.has_actions + len(point_names)
    formulas = Formulas(model, model_sheet, n_results=n_results)

    readings, totals = [_reading(line, model, formulas) for line in model.lines], []
    for place, start in enumerate(model.base):
        terms = arithmetic.feature_points(readings, place)
        points = {feature: formulas.step(formula) for feature, formula in terms.items()}
        totals.append(formulas.step(arithmetic.total(start, list(points.values()))))
    chances = [formulas.step(chance) for chance in arithmetic.chances(totals)]
    band = formulas.step(arithmetic.band(totals, chances))

    if chances:
        amounts = [Reading("", cell, f'{cell}=""') for cell in map(formulas.cell_of, model.payoff_features)]
        choices = [str(choice + 1) for choice in range(len(target.action_names))]
        decided = formulas.step(arithmetic.decision(totals, chances, band, choices, amounts))
        classes = [target.classes[label] for label in target.action_classes]
        formulas.show("prediction", formulas.looked_up("classes", classes, decided))
        if model.target.has_actions:
            formulas.show(ACTION, formulas.looked_up("actions", target.action_names, decided))
        formulas.show(probability_name(model, target, target.outcome), chances[target.outcome])
    else:
        formulas.show("prediction", f"{totals[0]}/{exact(sheet_scale(target.unit))}")
    shown = dict(zip(total_names(model), totals, strict=True)) | {"band": band}
    shown |= {name: points[feature] for feature, name in point_names.items()}
    for name, formula in shown.items():
        formulas.show(name, formula)
    formulas.finish()
    return formulas


def _reading(line: Line, model: Scorecard, formulas: Formulas) -> Reading:
    passes = f"{formulas.rule_met([line.rule(model.features)])}=1" if line.branches else ""
    value = formulas.cell_of(model.features[line.feature])
    return Reading(passes, value, f'{value}=""')

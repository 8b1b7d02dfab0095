"""The sheets that a reader sees, and how they are laid out."""

import math
from typing import Any

import pandas as pd

from treegui.analysis.analysis import Analysis
from treegui.base.errors import TreeguiError
from treegui.formula.writing import nesting
from treegui.model.predictor import Predictor
from treegui.model.scope import scope_sentences
from treegui.model.stored.sharing import as_shared
from treegui.model.targets import Target
from treegui.model.words.conditions import leaf_rules
from treegui.model.words.scorecard import points_table, scale_marks, scale_sentences
from treegui.model.words.wording import decision_note, has_one_rate
from treegui.output.request import ExportRequest
from treegui.output.workbook.cells import ModelSheet, new_workbook, write_cell
from treegui.output.workbook.formulas import ROW, Formulas
from treegui.output.workbook.scoring import score_formulas
from treegui.present.rules_table import Holds, RulesTable, rules_table
from treegui.results.policy import cutoff_in_force, decision_account
from treegui.scoring.cells import EXCEL_ROWS
from treegui.scoring.result_names import prediction_units, probability_name
from treegui.table.units import format_of_unit, sheet_scale

READY_ROWS = 1000
_LONGEST_FORMULA, _DEEPEST_FORMULA = 8192, 64
_HEADING = {"bold": True, "bottom": 1, "bg_color": "#E8EDF3"}
_PLAIN = {"valign": "top"}
_WRAPPED = {"valign": "top", "text_wrap": True}
_PERCENT = {"valign": "top", "num_format": "0.0%"}
_DECIMAL = {"valign": "top", "num_format": "#,##0.00"}
_LOOKS = {Holds.PROSE: _WRAPPED, Holds.COUNTS: _PLAIN, Holds.SHARES: _PERCENT, Holds.RATIOS: _DECIMAL}
_WIDE_COLUMN = 80
_LINE_HEIGHT, _TALLEST_ROW = 15, 409  # In points.
# A row has a greatest height, so a long list runs on over several.
_CATEGORIES_IN_A_CELL = 40
_HINT = (
    "Paste your rows under these headings, or paste a whole table, with its own headings, over them. "
    f"To score an inserted row, or more than {READY_ROWS:,}, copy a whole row there first."
)


def write(request: ExportRequest) -> None:
    model = as_shared(request.model)
    if model.n_leaves >= EXCEL_ROWS:
        raise TreeguiError(f"The tree has {model.n_leaves:,} leaves, and a sheet holds {EXCEL_ROWS:,} rows.")
    rules = RulesTable(points_table(model), {"Rule": Holds.PROSE}) if model.is_scorecard else _rules(request.analysis)
    long_lists = _long_lists(model)
    with new_workbook(request.path) as book:
        rules_sheet = book.add_worksheet("Points" if model.is_scorecard else "Rules")
        score_sheet = book.add_worksheet("Score")
        model_sheet = ModelSheet(book, book.add_format(_HEADING))
        _write_table(book, rules_sheet, rules)
        _write_score(book, score_sheet, model, score_formulas(model, model_sheet))
        if model.is_scorecard:
            for row, line in enumerate([*scale_sentences(model), *scale_marks(model)], start=len(rules.frame) + 2):
                write_cell(rules_sheet, row, 1, line)
        if len(long_lists):
            _write_table(book, book.add_worksheet("Categories"), RulesTable(long_lists, {"Categories": Holds.PROSE}))
            beside_table = rules.frame.shape[1] + 1
            rules_sheet.set_column(beside_table, beside_table, 30)
            rules_sheet.write_url(0, beside_table, "internal:Categories!A1", string="Long lists of categories, in full")
        _write_table(book, book.add_worksheet("About"), RulesTable(_about(request), {"About": Holds.PROSE}))


def _rules(analysis: Analysis) -> RulesTable:
    """With the model's chance for each leaf, which need not be its rows' rate, and the cut-off that this is held to."""
    rules, model = rules_table(analysis), analysis.model
    if model.target.classes and has_one_rate(model.target):
        outcome = model.target.outcome
        chances = model.tree.value[model.tree.leaves, outcome]
        rules = rules.with_column(f"Chance of {model.target.class_names[outcome]}", chances, Holds.SHARES)
    if (cutoff := cutoff_in_force(model.target)) is not None:
        rules = rules.with_column("Cut-off", cutoff, Holds.SHARES)
    return rules


def _about(request: ExportRequest) -> pd.DataFrame:
    lines = [request.title, request.caption, decision_note(request.model.target), decision_account(request.model)]
    return pd.DataFrame({"About": [line for line in (*lines, *scope_sentences(request.model.scope)) if line]})


def _long_lists(model: Predictor) -> pd.DataFrame:
    rows = []
    numbered = [
        (tree_number if model.is_scorecard else leaf_number, rule)
        for tree_number, tree in enumerate(model.trees, start=1)
        for leaf_number, (_, rule) in enumerate(leaf_rules(tree, model.features), start=1)
    ]
    for number, rule in numbered:
        for place, condition in rule.items():
            if condition.levels is None or not condition.is_summed_up(model.features[place]):
                continue
            feature = model.features[place]
            names = [feature.text(level) for level in condition.named_levels(feature)]
            for start in range(0, len(names), _CATEGORIES_IN_A_CELL):
                listed = "; ".join(names[start : start + _CATEGORIES_IN_A_CELL])
                rows.append(
                    {"Tree" if model.is_scorecard else "Leaf": number, "Column": feature.name, "Categories": listed}
                )
    if len(rows) >= EXCEL_ROWS:
        raise TreeguiError("The tree's lists of categories are too long for a sheet. Prune it, or export Python.")
    return pd.DataFrame(rows)


def _write_table(book: Any, sheet: Any, rules: RulesTable) -> None:
    heading_style, table = book.add_format(_HEADING), rules.frame
    for column, name in enumerate(map(str, table.columns)):
        holds, values = rules.holds.get(name), table[name]
        if isinstance(holds, Target) and holds.unit:
            values = values / sheet_scale(holds.unit)
        look = _look_of(holds)
        style = book.add_format(look)
        sheet.set_column(column, column, _WIDE_COLUMN if look is _WRAPPED else max(len(name) + 4, 10))
        write_cell(sheet, 0, column, name, heading_style)
        for row, value in enumerate(values.tolist(), start=1):
            write_cell(sheet, row, column, value, style)
            if look is _WRAPPED and len(value) > _WIDE_COLUMN:  # LibreOffice does not fit a row to its text.
                lines = math.ceil(len(value) / _WIDE_COLUMN)
                sheet.set_row(row, min(lines * _LINE_HEIGHT, _TALLEST_ROW))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), table.shape[1] - 1)


def _in_unit(unit: str) -> object:
    return _PLAIN | {"num_format": format_of_unit(unit)}


def _look_of(holds: Holds | Target | None) -> object:
    if isinstance(holds, Target):
        return _in_unit(holds.unit) if holds.unit else _DECIMAL
    return _LOOKS[holds] if holds else _PLAIN


def _write_score(book: Any, sheet: Any, model: Predictor, formulas: Formulas) -> None:
    """From the left: the results, the hidden working, and the inputs."""
    units = prediction_units(model)
    chances = {
        probability_name(model, target, label) for target in model.targets for label in range(len(target.classes))
    }
    in_a_row = [*formulas.results.values(), *formulas.working]
    if max(len(formula.replace(ROW, str(EXCEL_ROWS))) for formula in in_a_row) >= _LONGEST_FORMULA:
        raise TreeguiError(
            f"The model has too many columns or classes for Excel, whose formulas hold {_LONGEST_FORMULA:,} "
            "characters. Prune it, or export SQL or Python."
        )
    if max(map(nesting, in_a_row)) > _DEEPEST_FORMULA:
        raise TreeguiError(
            f"The model has too many classes or bands for Excel, whose formulas nest {_DEEPEST_FORMULA} deep. "
            "Export SQL or Python."
        )
    for row in range(1, READY_ROWS + 1):
        for column, formula in enumerate(in_a_row):
            sheet.write_formula(row, column, formula.replace(ROW, str(row + 1)), value="")

    heading_style, percent_style = book.add_format(_HEADING), book.add_format(_PERCENT)
    first_working, first_input = len(formulas.results), len(in_a_row)
    working_names = [f"working {number}" for number in range(1, len(formulas.working) + 1)]
    for column, name in enumerate([*formulas.results, *working_names, *formulas.input_names]):
        write_cell(sheet, 0, column, name, heading_style)
        is_result = column < first_working
        width = 45 if is_result and name == "rule" else max(len(name) + 3, 12)
        style = percent_style if is_result and name in chances else None
        if is_result and name in units:
            style = book.add_format(_in_unit(units[name]))
        sheet.set_column(column, column, width, style, {"hidden": first_working <= column < first_input})

    hint = {"validate": "any", "input_title": "Rows to score", "input_message": _HINT}
    sheet.data_validation(0, first_input, 1, first_input, hint)
    sheet.set_selection(1, first_input, 1, first_input)
    sheet.freeze_panes(1, 0)

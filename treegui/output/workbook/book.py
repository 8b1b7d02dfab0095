"""The sheets that a reader sees, and how they are laid out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import singledispatch
from typing import Any

from treegui.analysis.analysis import Analysis
from treegui.base.errors import TreeguiError
from treegui.formula.writing import nesting
from treegui.model.deciding.payoffs import cutoff_in_force
from treegui.model.kinds import Scorecard, SingleTree
from treegui.model.predictor import Predictor
from treegui.model.scope import scope_sentences
from treegui.model.stored.sharing import as_shared
from treegui.model.words.conditions import Condition, leaf_rules
from treegui.model.words.wording import decision_note
from treegui.output.request import ExportRequest, too_many_trees
from treegui.output.workbook.cells import ModelSheet, new_workbook, write_cell
from treegui.output.workbook.formulas import ROW, Formulas
from treegui.output.workbook.scoring import score_formulas
from treegui.present.blocks import Column, Holds, Table
from treegui.present.groups import rules_table
from treegui.present.headline import caution_lines
from treegui.present.scorecard import points_card, points_table
from treegui.scoring.cells import EXCEL_ROWS
from treegui.scoring.scored.scoring import prediction_units, probability_name
from treegui.table.units import format_of_unit, sheet_scale

READY_ROWS = 1000  # Rows with formulas. More make the file larger and slower to open.
_LONGEST_FORMULA, _DEEPEST_FORMULA = 8192, 64  # Excel's limits.
_HEADING = {"bold": True, "bottom": 1, "bg_color": "#E8EDF3"}
_PLAIN = {"valign": "top"}
_WRAPPED = {"valign": "top", "text_wrap": True}
_PERCENT = {"valign": "top", "num_format": "0.0%"}
_DECIMAL = {"valign": "top", "num_format": "#,##0.00"}
_LOOKS = {Holds.PROSE: _WRAPPED, Holds.SHARES: _PERCENT, Holds.NUMBERS: _DECIMAL}
_WIDE_COLUMN = 80  # Characters. It leaves room on a screen for the figures beside a rule.
_LINE_HEIGHT, _TALLEST_ROW = 15, 409  # In points. Excel allows no taller row.
# A row has a greatest height, so a long list runs on over several.
_CATEGORIES_IN_A_CELL = 40
_HINT = (
    "Paste your rows under these headings, or paste a whole table, with its own headings, over them. "
    f"To score an inserted row, or more than {READY_ROWS:,}, copy a whole row there first."
)


def write(request: ExportRequest) -> None:
    model = as_shared(request.model)
    name, rules, long_lists = _rules(model, request.analysis)
    about = [request.title, request.caption, *caution_lines(request.analysis), decision_note(model.target), rules.note]
    about = [line for line in (*about, *scope_sentences(model.scope)) if line]
    with new_workbook(request.path) as book:
        rules_sheet, score_sheet = book.add_worksheet(name), book.add_worksheet("Score")
        model_sheet = ModelSheet(book, book.add_format(_HEADING))
        _write_table(book, rules_sheet, rules.columns)
        _write_score(book, score_sheet, model, score_formulas(model, model_sheet))
        if long_lists:
            _write_table(book, book.add_worksheet("Categories"), long_lists)
            beside_table = len(rules.columns) + 1
            rules_sheet.set_column(beside_table, beside_table, 30)
            rules_sheet.write_url(0, beside_table, "internal:Categories!A1", string="Long lists of categories, in full")
        _write_table(book, book.add_worksheet("About"), [Column.of("about", "About", about, holds=Holds.PROSE)])


@singledispatch
def _rules(model: Predictor, analysis: Analysis) -> tuple[str, Table, list[Column]]:
    """The first sheet's name and its table, and the lists of categories that the table only counts."""
    raise too_many_trees(model, ".xlsx")


@_rules.register
def _groups(model: SingleTree, analysis: Analysis) -> tuple[str, Table, list[Column]]:
    """Each rule comes with its group's chance, which need not be its rows' rate, and the cut-off for that chance."""
    if model.n_leaves >= EXCEL_ROWS:
        raise TreeguiError(f"The tree has {model.n_leaves:,} leaves, and a sheet holds {EXCEL_ROWS:,} rows.")
    rules, target, tree = rules_table(analysis), model.target, model.tree
    columns = list(rules.columns)
    for label in target.outcome_places if target.has_one_figure else ():
        heading = f"Chance of {target.class_names[label]}"
        columns.append(Column.of("chance", heading, tree.value[tree.leaves, label], holds=Holds.SHARES))
    if (cutoff := cutoff_in_force(target)) is not None:
        columns.append(Column.of("cutoff", "Cut-off", [cutoff] * len(rules), holds=Holds.SHARES))
    numbered = [(int(tree.leaf_number[leaf]), rule) for leaf, rule in leaf_rules(tree, model.features)]
    return "Rules", replace(rules, columns=columns), _long_lists(model, "Group", numbered)


@_rules.register
def _points(model: Scorecard, analysis: Analysis) -> tuple[str, Table, list[Column]]:
    lines = [line.attribute for line in points_card(model).lines if line.attribute]
    numbered = [(row, line.rule) for row, line in enumerate(lines, start=3)]  # Below the headings and the start.
    return "Points", points_table(model), _long_lists(model, "Row of Points", numbered)


def _long_lists(
    model: Predictor, heading: str, numbered: Sequence[tuple[int, Mapping[int, Condition]]]
) -> list[Column]:
    numbers, columns, lists = [], [], []
    for number, rule in numbered:
        for place, condition in rule.items():
            if condition.is_summed_up(feature := model.features[place]):
                names = [feature.text(level) for level in condition.named_levels(feature)]
                for start in range(0, len(names), _CATEGORIES_IN_A_CELL):
                    numbers.append(number)
                    columns.append(feature.name)
                    lists.append("; ".join(names[start : start + _CATEGORIES_IN_A_CELL]))
    if len(lists) >= EXCEL_ROWS:
        raise TreeguiError("The tree's lists of categories are too long for a sheet. Prune it, or export Python.")
    if not lists:
        return []
    return [
        Column.of("number", heading, numbers),
        Column.of("column", "Column", columns),
        Column.of("list", "Categories", lists, holds=Holds.PROSE),
    ]


def _write_table(book: Any, sheet: Any, columns: Sequence[Column]) -> None:
    heading_style = book.add_format(_HEADING)
    for place, column in enumerate(columns):
        is_prose, values = column.holds is Holds.PROSE, column.values
        style = book.add_format(_in_unit(column.unit) if column.unit else _LOOKS.get(column.holds, _PLAIN))
        sheet.set_column(place, place, _WIDE_COLUMN if is_prose else _width(column))
        write_cell(sheet, 0, place, column.heading, heading_style)
        for row, value in enumerate((values / sheet_scale(column.unit) if column.unit else values).tolist(), start=1):
            write_cell(sheet, row, place, value, style)
            if is_prose and len(value) > _WIDE_COLUMN:  # LibreOffice does not fit a row to its text.
                sheet.set_row(row, min(math.ceil(len(value) / _WIDE_COLUMN) * _LINE_HEIGHT, _TALLEST_ROW))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(columns[0].values), len(columns) - 1)


def _width(column: Column) -> int:
    texts = column.values.tolist() if column.holds is Holds.LABELS else []
    return min(max(len(str(text)) + 4 for text in [column.heading, "000000", *texts]), _WIDE_COLUMN // 2)


def _in_unit(unit: str) -> object:
    return _PLAIN | {"num_format": format_of_unit(unit)}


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

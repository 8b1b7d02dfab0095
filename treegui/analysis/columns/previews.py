"""What a formula would give, and the formulas that can be made by pointing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.changes import options_with_formulas
from treegui.base.errors import TreeguiError
from treegui.base.words import exact
from treegui.formula.syntax import bracketed
from treegui.learn.derived.table import prepared, require_formula
from treegui.learn.prepare.columns import Column, columns_of
from treegui.learn.prepare.inputs import LeftOut, tied_to_targets
from treegui.learn.rounding import round_edges
from treegui.model.features import Feature
from treegui.table.notation import attach_styles
from treegui.table.summary import ColumnSummary, summarise

_ROWS_SHOWN = 200  # More than a dialog is scrolled through.


@dataclass(frozen=True)
class Pairing:
    """In both templates, `{0}` and `{1}` stand for the columns."""

    name_template: str
    formula_template: str
    is_natural: bool = True  # Ratios and differences mean something far more often than products and sums do.

    def name(self, first: str, second: str) -> str:
        return self.name_template.format(first, second)

    def formula(self, first: str, second: str) -> str:
        return self.formula_template.format(bracketed(first), bracketed(second))


RATIO = Pairing("{0} per {1}", "{0} / {1}")
DIFFERENCE = Pairing("{0} minus {1}", "{0} - {1}")
DAYS_BETWEEN = Pairing("Days from {1} to {0}", "DAYS({0}, {1})")
PRODUCT = Pairing("{0} times {1}", "{0} * {1}", is_natural=False)
SUM = Pairing("{0} plus {1}", "{0} + {1}", is_natural=False)


@dataclass(frozen=True)
class Preview:
    rows: pd.DataFrame  # The first rows of the formula's column, and of those that it reads.
    summary: ColumnSummary
    tie: LeftOut | None  # Why a tree would not use it.


def preview(analysis: Analysis, name: str, formula: str) -> Preview:
    """Raises a `FormulaError` for a fault in its text, or another `TreeguiError`."""
    options = options_with_formulas(analysis.options, {name: formula})
    require_formula(analysis.opened, options, name)
    table = prepared(analysis.opened, options)
    columns = columns_of(table)
    column = columns[name]
    names = [name, *dict.fromkeys(feature.name for feature in (column.formula.inputs if column.formula else ()))]
    rows = table.frame[names].head(_ROWS_SHOWN)
    attach_styles(rows, {shown: columns[shown].style for shown in names})
    return Preview(rows, summarise(column.series), tied_to_targets(columns, analysis.targets).get(name))


def bands_formula(column: Column, n_bands: int) -> str:
    """With round edges, and about as many rows in each band."""
    values = column.numbers[np.isfinite(column.numbers)]
    if not len(values) or values.min() == values.max():
        raise TreeguiError(f"{column.name!r} has too few different values for bands.")
    edges = round_edges(Feature(column.name, "number"), values, None, n_bands).tolist()
    return f"BANDS({bracketed(column.name)}, {', '.join(map(exact, edges))})"

"""A formula on the columns of a frame."""

from treegui.learn.derived.formulas import formula_column
from treegui.learn.prepare.columns import columns_of
from treegui.table.read import Table


def column_for(formula, frame):
    return formula_column("made", formula, columns_of(Table(frame)))

"""A column of the user's choice, such as revenue, added up or averaged for each node or segment."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from treegui.base.arrays import Floats, Integers, totals_by
from treegui.base.errors import TreeguiError
from treegui.base.words import find_name
from treegui.learn.prepare.columns import columns_of
from treegui.learn.problem import Problem
from treegui.model.tree import Tree
from treegui.table.read import Table
from treegui.table.units import show_total, show_value


@dataclass(frozen=True)
class ColumnTotal:
    column: str
    is_average: bool = False

    @property
    def heading(self) -> str:
        return f"Average {self.column}" if self.is_average else f"Total {self.column}"


@dataclass(frozen=True, eq=False)
class Sums:
    """One column's, for each of some groups of rows. Blanks count for nothing."""

    of: ColumnTotal
    total: Floats
    size: Floats  # The rows that have a value, as weighted.
    unit: str | None = None

    def text(self, value: float) -> str:
        return show_value(value, self.unit, 4) if self.of.is_average else show_total(value, self.unit)

    @property
    def values(self) -> Floats:
        return self.total / np.where(self.size > 0, self.size, math.nan) if self.of.is_average else self.total

    def pooled(self, places: Integers) -> "Sums":
        """As one group."""
        return replace(self, total=self.total[places].sum(keepdims=True), size=self.size[places].sum(keepdims=True))


def totals_named(table: Table, totals: Iterable[object], averages: Iterable[object]) -> tuple[ColumnTotal, ...]:
    """From names that the user has just written."""
    columns = columns_of(table)
    named = [ColumnTotal(find_name(name, columns)) for name in totals]
    named += [ColumnTotal(find_name(name, columns), is_average=True) for name in averages]
    for total in named:
        if columns[total.column].kind != "number":
            raise TreeguiError(f"{total.column!r} cannot be added up or averaged, as it does not hold numbers.")
    return tuple(dict.fromkeys(named))


def summable_columns(table: Table) -> list[str]:
    return [name for name, column in columns_of(table).items() if column.kind == "number"]


def sums_by_group(
    totals: Sequence[ColumnTotal], table: Table, problem: Problem, group: Integers, n_groups: int
) -> list[Sums]:
    """`group` has that of each of the problem's rows. A column that the table lacks is passed over."""
    found, summable = [], summable_columns(table) if totals else []
    for total in totals:
        if total.column in summable:
            column = columns_of(table)[total.column]
            values = column.numbers[problem.rows]
            is_known = np.isfinite(values)
            sizes, groups = problem.sample.sizes[is_known], group[is_known]
            sums = totals_by(groups, sizes * values[is_known], n_groups)
            found.append(Sums(total, sums, totals_by(groups, sizes, n_groups), unit=column.style.unit))
    return found


def sums_by_node(
    totals: Sequence[ColumnTotal], table: Table, problem: Problem, tree: Tree, leaves: Integers
) -> list[Sums]:
    """`leaves` has that of each of the table's rows."""
    by_leaf = sums_by_group(totals, table, problem, leaves[problem.rows], len(tree))
    return [replace(sums, total=tree.sum_up(sums.total), size=tree.sum_up(sums.size)) for sums in by_leaf]

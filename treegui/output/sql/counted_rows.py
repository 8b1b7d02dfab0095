"""For each row of a table in a database: its leaf, outcome and weight, and whether it meets the filter."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.column_totals import summable_columns
from treegui.base.arrays import Floats
from treegui.base.errors import TreeguiError
from treegui.base.words import find_name, fold
from treegui.learn.prepare.columns import columns_of
from treegui.learn.prepare.encoding import encode_input, limits_of
from treegui.learn.prepare.suitability import in_force
from treegui.model.features import Feature, encode_all
from treegui.model.routing import route
from treegui.model.scope import Limit
from treegui.model.stored.sharing import as_shared
from treegui.output.sql import clauses
from treegui.output.sql.dialects import find_dialect
from treegui.output.sql.predicates import Predicates
from treegui.output.sql.steps import select
from treegui.output.sql.syntax import Syntax
from treegui.scoring.conforming import conform
from treegui.table.cells import LARGEST_PLAIN_WHOLE, Cells
from treegui.table.choices import ReadChoices
from treegui.table.databases.selection import Selection
from treegui.table.databases.source import sheet_of
from treegui.table.inference.columns import type_columns
from treegui.table.layout.header import distinct_names
from treegui.table.notation import ColumnStyle
from treegui.table.renames import renamed
from treegui.table.units import CLOCK_UNITS, is_measure

_ROWS = "treegui_rows"
_ROWS_TO_CHECK = 2000  # Few enough to fetch at once, before the long count begins.
_TOLERANCE = 1e-6  # A database may hold a number in single precision, which has seven digits.


class Uncountable(TreeguiError):
    """The database cannot count all the rows as treegui would. The sample is still good."""


def as_numbers(cells: Cells) -> Floats:
    return np.asarray(cells.values.cast(pa.float64(), safe=False).to_numpy(), float)


class CountedRows:
    """`values` has the SQL for each row's leaf, truth, weight, state and totals."""

    COUNTED, FILTERED, WEIGHTLESS = range(3)  # A row's states.

    def __init__(self, analysis: Analysis, selection: Selection) -> None:
        self.selection, self.syntax = selection, Syntax(find_dialect(selection.flavour.dialect))
        self._table, self._target = analysis.opened, analysis.model.target
        setup, training = analysis.rows.setup, analysis.rows.training
        self.weights_as = (setup and setup.weights_as) or (training and training.weights_as)
        columns = columns_of(analysis.prepared)
        options, _ = in_force(analysis.options, columns)

        def number_in(name: str) -> Feature:
            column = columns[find_name(name, columns)]
            return column.formula or encode_input(column, np.arange(0), is_code=False)[0]

        # What is read beside the tree's own columns.
        self._outcome = self._target.formula or self._target.as_feature
        self._read = {"truth": self._outcome} if analysis.rows.have_outcome else {}
        if options.weights:
            self._read["weight"] = number_in(options.weights)
        summable = summable_columns(analysis.prepared)
        totals = {total.column: number_in(total.column) for total in analysis.totals if total.column in summable}
        self.payoff_formulas = {formula.text: formula.feature for formula in self._target.decision.formulas}
        totals |= self.payoff_formulas
        self.totals = list(totals)
        self._read |= {f"total_{place}": feature for place, feature in enumerate(totals.values())}
        self._filters = [limit.test for limit in limits_of(options.where, columns)]
        # A model reads the features of its scope, so the SQL then has a value for each of these.
        scope = tuple(map(Limit, [*self._read.values(), *self._filters]))
        self._model = replace(as_shared(analysis.model), scope=scope)
        self._sources = {feature.name: feature for feature in self._model.all_read if feature.derivation is None}
        self._places = self._places_of_sources()
        self._predicates = Predicates(self._model, self.syntax)
        self.values = self._values()

    def _places_of_sources(self) -> dict[str, int]:
        """Among the database's columns."""
        names = distinct_names(self.selection.names, range(len(self.selection.names)))[0]
        places = renamed({name: place for place, name in enumerate(names)}, self._table.choices.renames)
        for name in self._sources:
            if fold(name) not in map(fold, places):
                raise Uncountable(
                    f"The database has no column {name!r}, so it cannot count all the rows. "
                    "If that column comes from another table, join the two in a query."
                )
        return {name: places[find_name(name, places)] for name in self._sources}

    def _values(self) -> dict[str, str]:
        value_of, cast = self._predicates.values.of, self.selection.flavour.cast
        values = {"leaf": clauses.leaf_case(self._model.tree, self._predicates)}
        values |= {"truth": cast("NULL", "double"), "weight": cast("1", "double")}
        values |= {name: value_of(feature) for name, feature in self._read.items()}
        states = [f"WHEN {value_of(test)} = 0 THEN {self.FILTERED}" for test in self._filters]
        states.append(f"WHEN {values['weight']} > 0 THEN {self.COUNTED}")
        return values | {"state": clauses.case(states, str(self.WEIGHTLESS))}

    def query(self, is_unmerged: bool = False, with_cells: bool = False) -> tuple[str, str]:
        """What must open a query, and the rows for it to read. `with_cells` adds the columns as they are stored."""
        syntax, selection = self.syntax, self.selection
        typed = [f"{self._typed(name)} AS {syntax.name(syntax.column_name(name))}" for name in self._sources]
        cells = {f"treegui_cell_{place}": place for place in self._places.values() if with_cells}
        typed += [f"{selection.sent(selection.names[place])} AS {name}" for name, place in cells.items()]
        rows = clauses.source_rows(_ROWS, self._model, syntax)
        steps, rows = self._predicates.values.steps.added_to(rows)
        typed_rows = select(typed or ["1 AS one"], f"{selection.rows} AS t")
        opening = f"WITH {syntax.name(_ROWS)} AS (\n{typed_rows}){steps.replace('WITH ', ', ', 1)}\n"
        values = [*(f"{value} AS {name}" for name, value in self.values.items()), *(f"t.{name}" for name in cells)]
        found = f"(\n{select(values, rows)})"
        return opening, selection.flavour.unmerged.format(found) if is_unmerged else found

    def _typed(self, name: str) -> str:
        """A column as the exported SQL expects it. Text that treegui reads as numbers or dates becomes those."""
        feature, flavour, dialect = self._sources[name], self.selection.flavour, self.syntax.dialect
        value = self.selection.value(self.selection.names[self._places[name]])
        assert self._table.cells is not None
        cells = self._table.cells.columns[find_name(name, self._table.cells.columns)]
        text = self.syntax.trimmed_text(value)
        if feature.kind == "date" and cells.is_text and feature.zone is None:
            return f"CASE WHEN {text} LIKE '____-__-__%' THEN {flavour.timestamp.format(text)} END"
        are_numbers = feature.levels and all(type(level) in (int, float) for level in feature.levels)
        if feature.kind == "category" and not are_numbers and pa.types.is_floating(cells.type):
            return self._as_code(dialect.without_nan.format(value))
        if not (feature.kind == "number" or are_numbers) or feature.unit in CLOCK_UNITS or is_measure(feature.unit):
            return value
        number = dialect.try_number.format(f"LOWER({text})")
        if flavour.is_text:
            return f"CASE WHEN {flavour.is_text.format(value)} THEN {number} ELSE {value} END"
        return number if cells.is_text else value

    def _as_code(self, number: str) -> str:
        """Some databases write the float 7 as 7.0, and its category is named 7."""
        cast, as_text = self.selection.flavour.cast, self.syntax.dialect.as_text.format
        is_whole = f"{number} = FLOOR({number}) AND ABS({number}) < {LARGEST_PLAIN_WHOLE:.0f}"
        return f"CASE WHEN {is_whole} THEN {as_text(cast(number, 'bigint'))} ELSE {as_text(number)} END"

    def truth_of(self, values: Floats) -> Floats:
        """From the outcome's values in the SQL."""
        column = pd.Series(values)
        if self._outcome.kind == "category":
            column = column.map(dict(enumerate(self._outcome.levels))).astype(object)
        return self._target.encode(pd.DataFrame({self._target.name: column}))

    def check(self) -> None:
        """The first rows must come out in the database just as they do here, or no count of it can be trusted."""
        selection, (opening, rows) = self.selection, self.query(with_cells=True)
        first = selection.flavour.first_rows.format(select=f"SELECT * FROM {rows} AS t", count=_ROWS_TO_CHECK)
        columns = selection.connection.cells(opening + first)
        theirs = dict(zip(self.values, map(as_numbers, columns), strict=False))
        by_place = dict(zip(dict.fromkeys(self._places.values()), columns[len(theirs) :], strict=True))
        if not by_place or not len(columns[0]):
            return
        frame = self._as_read(
            {name: selection.received(place, by_place[place]) for name, place in self._places.items()}
        )

        tree = self._model.tree
        leaves = route(tree, self._model.encode(frame), len(frame)).leaves
        for row in np.flatnonzero(tree.leaf_number[leaves] != theirs["leaf"])[:1]:
            shared = set(tree.path(leaves[row])) & set(tree.path(tree.leaves[int(theirs["leaf"][row]) - 1]))
            raise _misread(self._model.features[tree["feature"][max(shared)]])
        for (name, feature), ours in zip(self._read.items(), encode_all([*self._read.values()], frame), strict=True):
            if not np.allclose(theirs[name], ours, rtol=_TOLERANCE, atol=0, equal_nan=True):
                raise _misread(feature)
        is_filtered = np.any([values == 0 for values in encode_all(self._filters, frame)], axis=0)
        if np.any(is_filtered != (theirs["state"] == self.FILTERED)):
            raise _misread(self._filters[0])

    def _as_read(self, columns: dict[str, Cells]) -> pd.DataFrame:
        sources, given = self._sources, self._table.choices
        kinds = {name: source.kind for name, source in sources.items()}
        frame = type_columns(
            sheet_of(list(columns), list(columns.values())),
            ReadChoices(kinds=kinds, decimal=given.decimal, date_order=given.date_order),
            self.selection.connection.progress.silent(),
            {name: ColumnStyle(source.notation, unit=source.unit) for name, source in sources.items()},
        )
        return conform(list(sources.values()), frame, accepted=sources).frame


def _misread(feature: Feature) -> Uncountable:
    names = " or ".join(repr(source.name) for source in feature.sources)
    return Uncountable(
        f"The database does not read {names} as treegui does, so its counts would be wrong. That happens with text "
        "such as $1,200 or 31/12/2030, and with other spellings than the model's. Convert the column in a query."
    )

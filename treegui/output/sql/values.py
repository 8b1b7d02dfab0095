"""Each feature's value in a row of `t`, as the model would read or compute it."""

from collections.abc import Callable, Hashable
from functools import cached_property

import numpy as np

from treegui.model.derived.formula import Formula
from treegui.model.features import Feature
from treegui.model.predictor import Predictor
from treegui.output.readings import unit_endings
from treegui.output.sql import calendar
from treegui.output.sql.durations import seconds_name
from treegui.output.sql.steps import Steps
from treegui.output.sql.syntax import Syntax
from treegui.output.sql.time_zones import local_seconds
from treegui.table.categories import Label
from treegui.table.kinds import widened
from treegui.table.units import CLOCK_UNITS, is_measure


class Values:
    """A number is a double, with NULL for a blank. `place_among_levels` writes a column of categories as its code."""

    def __init__(self, model: Predictor, syntax: Syntax, place_among_levels: Callable[[Feature], str]) -> None:
        self._model, self._syntax, self._place_among_levels = model, syntax, place_among_levels
        self.double_type, self.ln = syntax.double_type, syntax.dialect.ln
        self.steps = Steps(syntax, (column.name for column in model.all_read if column.derivation is None))
        self._written: dict[Hashable, str] = {}
        self._in_seconds: set[str] = set()

    def of(self, feature: Feature) -> str:
        """A date is the column itself, unless it has a zone. It is then seconds since 1970."""
        if feature.reading not in self._written:
            for part in feature.with_all_inputs:
                if part.reading not in self._written:
                    self._written[part.reading] = self._derived(part) if part.derivation else self._read(part)
        return self._written[feature.reading]

    def _derived(self, feature: Feature) -> str:
        assert feature.derivation is not None
        value = feature.derivation.to_sql([self._written[source.reading] for source in feature.inputs], self)
        name = f"value of {feature.name}"
        if isinstance(feature.derivation, Formula):
            return self.steps.add(value, name)
        return self._step_if_hidden(f"({value})", name)

    def _step_if_hidden(self, value: str, name: str) -> str:
        """It becomes a step only in a dialect whose steps add no column to the result."""
        return self.steps.add(value, name) if self._syntax.dialect.lateral_join else value

    def _read(self, column: Feature) -> str:
        if column.kind == "category":
            return f"CAST({self._place_among_levels(column)} AS {self.double_type})"
        if column.kind == "number":
            return self.number(column)
        if column.zone is None:
            return self._syntax.column(column.name)
        self._in_seconds.add(seconds := local_seconds(column, self._syntax, self.steps))
        return seconds

    def number(self, column: Feature) -> str:
        """NaN and the codes for missing are blank."""
        syntax, dialect = self._syntax, self._syntax.dialect
        if column.unit in CLOCK_UNITS:
            value = dialect.without_nan.format(f"t.{seconds_name(column, syntax)}")
        elif is_measure(column.unit):
            value = self._measure(column)
        elif self._needs_decimals(column) and dialect.as_decimal:
            as_decimal = dialect.as_decimal.format(syntax.column(column.name))
            value = self._step_if_hidden(dialect.without_nan.format(as_decimal), f"number in {column.name}")
        else:
            value = dialect.without_nan.format(f"CAST({syntax.column(column.name)} AS {self.double_type})")
        if not column.codes:
            return value
        return f"CASE WHEN {value} NOT IN ({', '.join(map(syntax.literal, column.codes))}) THEN {value} END"

    def _needs_decimals(self, column: Feature) -> bool:
        """Whether it matters that single precision holds 0.7 as 0.699999988. It does not to a cut at 30 or 2.5."""
        if column.profile and column.profile.zero_or_one:
            return False
        if any(source.name == column.name for made in self._model.all_read for source in made.inputs):
            return True
        if any(self._model.features[place].name == column.name for place in self._model.sloped_features):
            return True
        edges = np.array([*(column.codes or ()), *column.levels, *self._cuts.get(column.name, ())], float)
        with np.errstate(over="ignore"):
            singles = edges.astype(np.float32)
        return bool(((singles != edges) | (widened(singles) != edges)).any())

    @cached_property
    def _cuts(self) -> dict[str, list[float]]:
        cuts: dict[str, list[float]] = {}
        for tree in self._model.trees:
            for place, key in zip(np.repeat(tree["feature"], tree["n_keys"]).tolist(), tree.keys.tolist(), strict=True):
                cuts.setdefault(self._model.features[place].name, []).append(key)
        return cuts

    def _measure(self, column: Feature) -> str:
        """From a number, or from text such as 1,248 CC. Text in another unit gives NULL."""
        syntax, dialect = self._syntax, self._syntax.dialect
        *endings, unit = unit_endings(str(column.unit))
        bare = "the_text || '|'"
        for ending in (*map(repr, endings), "LOWER(the_unit)"):
            bare = f"REPLACE({bare}, {ending} || '|', '|')"
        bare = f"REPLACE(REPLACE(REPLACE({bare}, '|', ''), ' ', ''), the_space, '')"
        if column.notation == ",":  # The text of a number in a column of numbers has a point, and no unit.
            is_grouped, mark = f"{bare} LIKE '%.___,%' OR ({bare} LIKE '%.___' AND {bare} <> the_text)", "."
        else:
            is_grouped, mark = f"{bare} || '.' LIKE '%,___.%'", ","
        digits = f"REPLACE(CASE WHEN {is_grouped} THEN REPLACE({bare}, '{mark}', '') ELSE {bare} END, ',', '.')"
        literals = {"the_unit": syntax.literal(unit), "the_space": syntax.literal("\N{NO-BREAK SPACE}")}
        text = syntax.portable(digits, the_text=self._text(column), **literals)
        return self.steps.add(dialect.without_nan.format(dialect.try_number.format(text)), f"number in {column.name}")

    def is_unreadable(self, measure: Feature) -> str:
        starts_as_number = self._syntax.portable(
            "SUBSTR(the_text, 1, 1) BETWEEN '0' AND '9'", the_text=self._text(measure)
        )
        return f"{self._measure(measure)} IS NULL AND {starts_as_number}"

    def _text(self, column: Feature) -> str:
        return f"LOWER({self._syntax.column_text(column.name)})"

    # What a derivation asks for

    def literal(self, value: Label) -> str:
        return self._syntax.literal(value)

    def step(self, expression: str) -> str:
        return self.steps.add(expression, f"working {len(self.steps) + 1}")

    def date_part(self, part: str, date: str) -> str:
        if date not in self._in_seconds:
            return self._syntax.dialect.date_parts[part].format(date)
        if part in calendar.PARTS_OF_SECONDS:
            return calendar.PARTS_OF_SECONDS[part].format(date)
        return calendar.PARTS_OF_JULIAN_DAY[part].format(self.step(calendar.JULIAN_DAY.format(date)))

"""Queries within queries: values that are worked out once for each row, before the expressions that need them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from treegui.base.errors import TreeguiError
from treegui.output.sql.syntax import Syntax

_MOST_STEPS = 1000  # Each is a column, and PostgreSQL allows 1,664 with the table's own.
# An offset keeps a database from writing a step out again wherever it is used. SQLite takes none without a limit.
_EVERY_ROW = f"LIMIT {10**18} OFFSET 0"


def select(columns: Sequence[str], source: str) -> str:
    listed = ",\n  ".join(columns)
    return f"SELECT\n  {listed}\nFROM {source}\n"


class NestedSelect:
    """A query that grows from the inside out. Each SELECT adds results, which may use those that were added before."""

    def __init__(self, rows: str, names: Mapping[str, str]) -> None:
        """`rows` are named `t`. `names` has each result's quoted name."""
        self.text, self._rows, self._names = "", rows, names

    def add(self, results: Sequence[str], expressions: Sequence[str], are_last: bool = False) -> list[str]:
        """Gives what later expressions call them by. The new columns come first, unless they `are_last`."""
        columns = [f"{value} AS {self._names[name]}" for name, value in zip(results, expressions, strict=True)]
        if columns:
            self.text = select(["t.*", *columns] if are_last else [*columns, "t.*"], self._rows)
            self._rows = f"(\n{self.text}) AS t"
        return [f"t.{self._names[name]}" for name in results]


@dataclass(frozen=True)
class _Step:
    expression: str
    name: str  # Quoted.
    type: str
    stage: int  # From 1. A step uses only those of earlier stages.
    reference: str


class Steps:
    """Each stage is a lateral join. Where there is none, it is a subquery, and its steps show in the result."""

    def __init__(self, syntax: Syntax, column_names: Iterable[str]) -> None:
        self._syntax = syntax
        self._taken = {syntax.column_name(name).lower() for name in column_names}
        self._steps: dict[str, _Step] = {}

    def __len__(self) -> int:
        return len(self._steps)

    def add(self, expression: str, name: str, type: str = "DOUBLE") -> str:
        """Gives what later expressions call it by."""
        if expression not in self._steps:
            dialect = self._syntax.dialect
            stage = 1 + max((step.stage for step in self._steps.values() if step.reference in expression), default=0)
            if stage > dialect.most_stages or len(self._steps) >= _MOST_STEPS:
                raise TreeguiError(
                    f"The formulas take too many steps for {dialect.label} SQL, which allows {_MOST_STEPS:,}, and "
                    f"{dialect.most_stages:,} one after another. Simplify them, or export Python."
                )
            quoted = self._syntax.name(self._syntax.unused_name(name, self._taken))
            reference = f"s{stage}.{quoted}" if dialect.lateral_join else f"t.{quoted}"
            self._steps[expression] = _Step(expression, quoted, type, stage, reference)
        return self._steps[expression].reference

    def added_to(self, rows: str) -> tuple[str, str]:
        """What must open the query, and what it must then read from in place of these rows, which are named `t`."""
        n_stages = max((step.stage for step in self._steps.values()), default=0)
        subqueries = []
        for stage in range(1, n_stages + 1):
            steps = [step for step in self._steps.values() if step.stage == stage]
            named = [f"{step.expression} AS {step.name}" for step in steps]
            if join := self._syntax.dialect.lateral_join:
                rows += "\n" + join.format(
                    alias=f"s{stage}",
                    named=",\n  ".join(named),
                    values=",\n  ".join(step.expression for step in steps),
                    paths=", ".join(f"{step.name} {step.type} PATH '$[{place}]'" for place, step in enumerate(steps)),
                )
            else:
                ending = f"{_EVERY_ROW}\n" if n_stages > 1 else ""
                subqueries.append(f"treegui_step_{stage} AS (\n{select([*named, 't.*'], rows)}{ending})")
                rows = f"treegui_step_{stage} AS t"
        return "WITH " + ",\n".join(subqueries) + "\n" if subqueries else "", rows

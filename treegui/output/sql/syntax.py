"""Names and values as one dialect writes them. All of a user's text passes through here, and SQLGlot quotes it.

The rest of a query is joined as text, which for a large tree is many times faster than building its syntax tree.
"""

from itertools import count

import regex
import sqlglot
from sqlglot import exp

from treegui.base.errors import TreeguiError
from treegui.base.words import exact
from treegui.output.sql.dialects import STANDARD, Dialect
from treegui.table.categories import Label

# Below this, a whole number is exact in every numeric type, even a 32-bit float.
_EXACT_IN_ANY_TYPE = 2**24


class Syntax:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self._generator = sqlglot.Dialect.get_or_raise(dialect.sqlglot_name).generator()
        self.double_type = self._generator.generate(exp.DataType.build("double"))

    def table(self, dotted_name: str) -> str:
        parts = dotted_name.split(".")
        if len(parts) > 3 or not all(parts):
            raise TreeguiError(
                f"{dotted_name!r} is no table name. Write it as table, schema.table or database.schema.table."
            )
        return ".".join(self.name(part) for part in parts)

    def column_name(self, name: str, ending: str = "") -> str:
        """The nearest name that this database allows, not yet quoted. Its `ending` is never cut off."""
        dialect = self.dialect
        if dialect.longest_name:
            room = dialect.longest_name - len(ending)
            name = name.encode()[:room].decode(errors="ignore") if dialect.counts_bytes else name[:room]
        return (regex.sub(dialect.unfit_in_names, "_", name) if dialect.unfit_in_names else name) + ending

    def unused_name(self, name: str, taken: set[str]) -> str:
        """As `column_name`, with a number if it is among those `taken`, in lower case. It is added to them."""
        names = (self.column_name(name, f"_{number}" if number > 1 else "") for number in count(1))
        unused = next(candidate for candidate in names if candidate.lower() not in taken)
        taken.add(unused.lower())
        return unused

    def column(self, name: str) -> str:
        """Of the table `t`. It is qualified, since SQLite takes the bare name of a missing column for a string."""
        return f"t.{self.name(self.column_name(name))}"

    def trimmed_text(self, value: str) -> str:
        """An expression of any type, as text that equals only the same characters."""
        return f"TRIM({self.dialect.exact_text.format(self.dialect.as_text.format(value))})"

    def column_text(self, name: str) -> str:
        return self.trimmed_text(self.column(name))

    def portable(self, standard_sql: str, **parts: str) -> str:
        """An expression in this dialect. Each of the `parts` is already in it, and replaces the word of its name."""
        if self.dialect is not STANDARD:
            standard_sql = sqlglot.transpile(standard_sql, read="duckdb", write=self.dialect.sqlglot_name)[0]
        return regex.sub("|".join(parts), lambda word: parts[word[0]], standard_sql)

    def name(self, name: str) -> str:
        self._require_quotable(name)
        return self._generator.generate(exp.to_identifier(name, quoted=True), copy=False)

    def literal(self, value: Label) -> str:
        if isinstance(value, str):
            self._require_quotable(value)
            return self.dialect.text_prefix + self._generator.generate(exp.Literal.string(value), copy=False)
        if isinstance(value, bool):
            return str(value).upper() if self.dialect.has_booleans else str(int(value))
        if isinstance(value, int):
            return str(value)
        digits = exact(value)
        if "e" in digits or (value.is_integer() and abs(value) < _EXACT_IN_ANY_TYPE):
            return digits
        # With an exponent, a database reads a double, and not a decimal that it might round otherwise.
        return f"{digits}e0"

    def _require_quotable(self, text: str) -> None:
        for mark in self.dialect.unquotable:
            if mark in text:
                raise TreeguiError(f"A name or category holds {mark!r}, which this SQL cannot keep as text.")

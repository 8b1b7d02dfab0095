"""The SELECT: a CASE finds each row's leaf, and the other results are looked up by that.

The results come before the table's own columns. Where a database renames the second of two columns of one name,
`prediction` is then the tree's, and never an old one that the table holds.
"""

from collections.abc import Sequence
from functools import singledispatch

import numpy as np

from treegui.base.files import write_text
from treegui.model.kinds import Scorecard
from treegui.model.predictor import Predictor
from treegui.model.stored.sharing import as_shared
from treegui.model.words.scorecard import asking_trees
from treegui.output.code.points import Arithmetic, Language
from treegui.output.request import ExportRequest
from treegui.output.sql import clauses
from treegui.output.sql.dialects import STANDARD, find_dialect
from treegui.output.sql.predicates import Predicates
from treegui.output.sql.steps import select
from treegui.output.sql.syntax import Syntax
from treegui.scoring.scored.scoring import leaf_results, probability_name, total_names


def write(request: ExportRequest) -> None:
    options = request.options
    write_text(request.path, to_sql(request.model, table=options.table, dialect=options.dialect, prefix=options.prefix))


def to_sql(model: Predictor, *, table: str, dialect: str, prefix: str) -> str:
    model, syntax = as_shared(model), Syntax(find_dialect(dialect))
    clauses.require_distinct_inputs(model, syntax)
    return _query(model, table, prefix, syntax)


@singledispatch
def _query(model: Predictor, table: str, prefix: str, syntax: Syntax) -> str:
    predicates = Predicates(model, syntax)
    results = leaf_results(model)
    names = clauses.result_names([*results, "leaf", "flag"], prefix, model, syntax)

    leaf = clauses.leaf_case(model.tree, predicates)
    surprises = clauses.surprises_on_path(model, predicates)
    flag = f"{clauses.flag_case(model, surprises, predicates, syntax)} AS {names['flag']}"
    rows, steps = clauses.source_rows(table, model, syntax), predicates.values.steps
    if syntax.dialect.lateral_join:
        leaf_column = steps.add(leaf, "leaf", type="INT")
        other_columns = [f"{leaf_column} AS {names['leaf']}", flag, "t.*"]
        opening, source = steps.added_to(rows)
    else:
        opening, source = steps.added_to(rows)
        leaf_column = f"t.{names['leaf']}"
        other_columns = ["t.*"]
        with_leaf = select([f"{leaf} AS {names['leaf']}", flag, "t.*"], source)
        source = f"(\n{with_leaf}) AS t"
    looked_up = [f"{clauses.by_leaf(leaf_column, values, syntax)} AS {names[name]}" for name, values in results.items()]
    return opening + select([*looked_up, *other_columns], source)


@_query.register
def _scorecard_query(model: Scorecard, table: str, prefix: str, syntax: Syntax) -> str:
    """From the inside out: each tree's leaf, the total, the chances, the band and the prediction."""
    target, predicates, trees = model.target, Predicates(model, syntax), asking_trees(model)
    arithmetic = Arithmetic(model, _language(syntax))
    leaf_names = [f"leaf_{number}" for number in trees]
    chance_names = [probability_name(model, target, label) for label in range(len(target.classes))]
    results = ["prediction", "band", *chance_names, *total_names(model), *leaf_names, "flag"]
    names = clauses.result_names(results, prefix, model, syntax)
    finding = [clauses.leaf_case(tree, predicates) for tree in trees.values()]
    flag = clauses.flag_case(model, clauses.surprises_anywhere(model, predicates), predicates, syntax)
    opening, rows = predicates.values.steps.added_to(clauses.source_rows(table, model, syntax))
    query = ""

    def add(results: Sequence[str], expressions: Sequence[str]) -> list[str]:
        """Wraps the query in one with more columns, and says how the next can refer to them."""
        nonlocal query
        columns = [f"{value} AS {names[name]}" for name, value in zip(results, expressions, strict=True)]
        if columns:
            query = select([*columns, "t.*"], f"(\n{query}) AS t" if query else rows)
        return [f"t.{names[name]}" for name in results]

    *leaves, _ = add([*leaf_names, "flag"], [*finding, flag])
    totals = add(total_names(model), [_total(model, place, leaves, syntax) for place in range(len(model.base))])
    chances = add(chance_names, arithmetic.chances(totals))
    (band,) = add(["band"], [arithmetic.band(totals, chances)])
    prediction = totals[0]
    if chances:
        labels = clauses.literals(target.classes, syntax)
        prediction = clauses.told_apart(arithmetic.decision(totals, chances, band, labels), labels, syntax)
    add(["prediction"], [prediction])
    return _advice([prefix + name for name in results], syntax) + opening + query


def _advice(names: Sequence[str], syntax: Syntax) -> str:
    """Standard SQL keeps long names whole, and PostgreSQL would cut two of them to the same."""
    postgresql = Syntax(find_dialect("postgresql"))
    if syntax.dialect is not STANDARD or len(set(map(postgresql.column_name, names))) == len(names):
        return ""
    return "-- Some names here are too long for PostgreSQL. To run this there, export it in the dialect postgresql.\n"


def _total(model: Scorecard, place: int, leaves: Sequence[str], syntax: Syntax) -> str:
    """Fractions are added as whole tenths or hundredths, so that no rounding error creeps in."""
    parts = 10.0 ** max(model.scale.decimals, 0)
    terms = [syntax.literal(float(np.rint(model.base[place] * parts)))]
    for leaf, tree in zip(leaves, asking_trees(model).values(), strict=True):
        terms.append(clauses.by_leaf(leaf, np.rint(tree.value[tree.leaves, place] * parts).tolist(), syntax))
    total = "\n  + ".join(terms)
    return total if parts == 1 else f"({total}) / CAST({syntax.literal(parts)} AS {syntax.double_type})"


def _language(syntax: Syntax) -> Language:
    def first_met(branches: Sequence[tuple[str, str]], otherwise: str) -> str:
        return clauses.case([f"WHEN {test} THEN {value}" for test, value in branches], otherwise)

    return Language(
        number=lambda value: syntax.literal(float(value)),
        real=lambda value: f"CAST({value} AS {syntax.double_type})",
        all_of=lambda tests: f"({' AND '.join(tests)})",
        any_of=lambda tests: f"({' OR '.join(tests)})",
        first_met=first_met,
    )

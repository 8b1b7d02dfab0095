"""The SELECT: a CASE finds each row's leaf, and the other results are looked up by that.

The results come before the table's own columns. Where a database renames the second of two columns of one name,
`prediction` is then the tree's, and never an old one that the table holds.
"""

from functools import singledispatch

from treegui.base.files import write_text
from treegui.model.kinds import Scorecard, SingleTree
from treegui.model.predictor import Predictor
from treegui.model.stored.sharing import as_shared
from treegui.output.request import ExportRequest, too_many_trees
from treegui.output.sql import clauses
from treegui.output.sql.dialects import find_dialect
from treegui.output.sql.predicates import Predicates
from treegui.output.sql.scorecard import scorecard_query
from treegui.output.sql.steps import select
from treegui.output.sql.syntax import Syntax
from treegui.present.document import record_comment
from treegui.scoring.scored.scoring import leaf_results


def write(request: ExportRequest) -> None:
    model, options = as_shared(request.model), request.options
    syntax = Syntax(find_dialect(options.dialect))
    clauses.require_distinct_inputs(model, syntax)
    query = _query(model, options.table, options.prefix, syntax)
    write_text(request.path, record_comment(request.analysis, "--") + query)


@singledispatch
def _query(model: Predictor, table: str, prefix: str, syntax: Syntax) -> str:
    raise too_many_trees(model, ".sql")


@_query.register
def _tree_query(model: SingleTree, table: str, prefix: str, syntax: Syntax) -> str:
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


_query.register(Scorecard, scorecard_query)

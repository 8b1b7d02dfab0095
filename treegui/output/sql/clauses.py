"""The parts of a query: the CASE that finds a leaf, those that look results up, the flag, and the names."""

import math
from collections.abc import Iterable, Iterator, Sequence

from treegui.base.errors import TreeguiError
from treegui.model.features import Feature
from treegui.model.predictor import Predictor
from treegui.model.tree import Tree
from treegui.model.words.conditions import all_rules
from treegui.output.sql.durations import seconds_name, seconds_of
from treegui.output.sql.predicates import Predicates
from treegui.output.sql.steps import select
from treegui.output.sql.syntax import Syntax
from treegui.scoring.flags import Flag, Oddity, expecting_blanks
from treegui.table.categories import Label, label_text
from treegui.table.units import CLOCK_UNITS, is_measure

# What goes before a result's name when the table is known to have a column of that name.
_CLASH_PREFIX = "tree_"
# SQL Server allows 10, and SQLite about 20.
_MOST_NESTED_CASES = 8
# A small tree reads best as a plain list of its rules.
_FEWEST_LEVELS_IN_A_CASE = 4


def source_rows(table: str, model: Predictor, syntax: Syntax) -> str:
    """The table as `t`, with the seconds of any durations and times of day."""
    rows = f"{syntax.table(table)} AS t"
    clocks = {column.name: column for column in model.all_read if column.unit in CLOCK_UNITS}.values()
    added = [f"{seconds_of(column, syntax)} AS {seconds_name(column, syntax)}" for column in clocks]
    return f"(\n{select([*added, 't.*'], rows)}) AS t" if added else rows


def case(branches: Sequence[str], otherwise: str, opening: str = "CASE", nesting: int = 0) -> str:
    if not branches:
        return otherwise
    new_line = "\n" + "  " * (nesting + 1)
    return f"{new_line}  ".join([opening, *branches, f"ELSE {otherwise}"]) + f"{new_line}END"


def leaf_case(tree: Tree, predicates: Predicates) -> str:
    """Each CASE takes a row several levels down, so that few are nested and yet no row meets every leaf's rule."""
    rules = dict(all_rules(tree, predicates.features))
    levels = max(_FEWEST_LEVELS_IN_A_CASE, math.ceil(tree.depth.max() / _MOST_NESTED_CASES))

    def leaf_below(top: int, nesting: int) -> str:
        if tree.is_leaf[top]:
            return str(tree.leaf_number[top])
        *others, last = _descendants(tree, top, levels)
        branches = []
        for node in others:
            untested = {place: met for place, met in rules[node].items() if met != rules[top].get(place)}
            tests = predicates.of_rule(untested or rules[node])
            branches.append(f"WHEN {' AND '.join(tests)} THEN {leaf_below(node, nesting + 1)}")
        return case(branches, otherwise=leaf_below(last, nesting + 1), nesting=nesting)

    return leaf_below(0, nesting=0)


def _descendants(tree: Tree, top: int, levels: int) -> list[int]:
    """The nodes so many levels below, and any leaves on the way, in reading order."""
    nodes = [top]
    for _ in range(levels):
        nodes = [child for node in nodes for child in tree.children(node) or [node]]
    return nodes


def literals(values: Sequence[Label], syntax: Syntax) -> list[str]:
    if any(isinstance(value, str) for value in values):  # A column has one type.
        values = [label_text(value) for value in values]
    return [syntax.literal(value) for value in values]


def with_collation(expression: str, results: Sequence[str], syntax: Syntax) -> str:
    """Text that is not ASCII needs a collation, or a GROUP BY could merge two classes."""
    return expression if all(result.isascii() for result in results) else syntax.dialect.exact_text.format(expression)


def by_leaf(leaf_column: str, values: Sequence[Label], syntax: Syntax) -> str:
    results = literals(values, syntax)
    branches = [f"WHEN {number} THEN {literal}" for number, literal in enumerate(results[:-1], start=1)]
    return with_collation(case(branches, otherwise=results[-1], opening=f"CASE {leaf_column}"), results, syntax)


def flag_case(model: Predictor, surprises: Iterable[tuple[Flag, str]], predicates: Predicates, syntax: Syntax) -> str:
    """As in a scored file, the most serious oddity shows. Of two of one kind, that of the later column does."""
    outside = [
        (Flag(Oddity.OUT_OF_SCOPE, str(limit)), f"{predicates.values.of(limit.test)} = 0") for limit in model.scope
    ]
    measures = [source for source in model.sources if is_measure(source.unit)]
    unreadable = [
        (Flag(Oddity.UNREADABLE, source.name), predicates.values.is_unreadable(source)) for source in measures
    ]
    numbers, dates = [], []
    for source in reversed(model.sources):
        if source.profile is None or source.profile.bounds is None:
            continue
        if source.kind == "date":
            test = predicates.is_date_outside(source, source.profile.bounds)
            dates.append((Flag(Oddity.DATE_OUTSIDE, source.name), test))
        else:
            test = predicates.is_far_outside(source, source.profile.bounds)
            numbers.append((Flag(Oddity.FAR_OUTSIDE, source.name), test))
    checks = [*outside[::-1], *unreadable[::-1], *numbers, *surprises, *dates]
    branches = [f"WHEN {test} THEN {syntax.literal(str(flag))}" for flag, test in checks]
    return case(branches, otherwise=syntax.literal(""))


def _can_be_unseen(feature: Feature) -> bool:
    return feature.kind == "category" and feature.derivation is None and not feature.is_partial


def surprises_anywhere(model: Predictor, predicates: Predicates) -> Iterator[tuple[Flag, str]]:
    used = model.used_features.tolist()[::-1]
    for feature in (model.features[place] for place in used):
        if _can_be_unseen(feature):
            yield Flag(Oddity.UNSEEN, feature.name), predicates.is_unseen(feature)
    for feature in (model.features[place] for place in used if place not in expecting_blanks(model)):
        if feature.can_be_blank:
            yield Flag(Oddity.BLANK, feature.name), predicates.is_blank(feature)


def surprises_on_path(model: Predictor, predicates: Predicates) -> Iterator[tuple[Flag, str]]:
    """The blanks and categories that nodes do not expect, with a test for each. Those nearer the root come first."""
    tree = model.tree
    checked_above: dict[int, set[Flag]] = {0: set()}
    for node, rule in all_rules(tree, model.features):
        checked = checked_above.pop(node)
        if tree.is_leaf[node]:
            continue
        split = tree.split(node)
        feature = model.features[split.feature]
        surprises = {}
        if not split.saw_blanks and feature.can_be_blank:
            surprises[Flag(Oddity.BLANK, feature.name)] = predicates.is_blank(feature)
        if _can_be_unseen(feature):
            surprises[Flag(Oddity.UNSEEN, feature.name)] = predicates.is_unseen(feature)
        for flag, is_met in surprises.items():
            if flag not in checked:
                yield flag, " AND ".join([is_met, *predicates.of_rule(rule)])
        for child in tree.children(node):
            checked_above[child] = checked | set(surprises)


def result_names(results: Sequence[str], prefix: str, model: Predictor, syntax: Syntax) -> dict[str, str]:
    """Each result's quoted name: one that the database allows, and that no column known to be there has."""
    known: set[str] = set()
    if not syntax.dialect.renames_duplicates:
        columns = [column.name for column in model.all_read if column.derivation is None]
        columns += [target.name for target in model.targets]
        known = {syntax.column_name(name).lower() for name in columns}
    names, taken = {}, set(known)
    for result in results:
        clashes = syntax.column_name(prefix + result).lower() in known
        names[result] = syntax.name(syntax.unused_name(_CLASH_PREFIX * clashes + prefix + result, taken))
    return names


def require_distinct_inputs(model: Predictor, syntax: Syntax) -> None:
    original_names: dict[str, str] = {}
    for source in model.sources:
        name = syntax.column_name(source.name)
        if name in original_names:
            raise TreeguiError(
                f"In {syntax.dialect.label}, the columns {original_names[name]!r} and {source.name!r} would both be "
                f"named {name!r}. Rename one of them, and train again."
            )
        original_names[name] = source.name

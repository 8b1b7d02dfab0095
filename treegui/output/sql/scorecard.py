"""A scorecard's SELECT. From the inside out: each column's points, the total, the chances, the band, the prediction."""

from collections.abc import Sequence
from functools import partial

from treegui.model.kinds import Scorecard
from treegui.model.lines import Line
from treegui.output.code.points import Arithmetic, Language, Reading, points_names
from treegui.output.sql import clauses
from treegui.output.sql.dialects import STANDARD, find_dialect
from treegui.output.sql.predicates import Predicates
from treegui.output.sql.reasons import ReasonColumns
from treegui.output.sql.steps import NestedSelect
from treegui.output.sql.syntax import Syntax
from treegui.scoring.scored.scoring import ACTION, probability_name, total_names


def scorecard_query(model: Scorecard, table: str, prefix: str, syntax: Syntax) -> str:
    target, predicates, arithmetic = model.target, Predicates(model, syntax), Arithmetic(model, _language(syntax))
    point_names = list(points_names(model).values())
    chance_names = [probability_name(model, target, label) for label in range(len(target.classes))]
    amounts = [
        Reading("", predicates.values.of(amount), predicates.is_blank(amount)) for amount in model.payoff_features
    ]
    decided = {"prediction": target.classes}
    if model.target.has_actions:
        decided[ACTION] = tuple(target.action_names)
    reasons = ReasonColumns(model, arithmetic.language, syntax)
    results = [*decided, "band", *chance_names, *total_names(model), *point_names, "flag", *reasons.all_names]
    names = clauses.result_names(results, prefix, model, syntax)
    readings = [_reading(line, predicates) for line in model.lines]
    # For each total, what each column adds to it.
    points = [arithmetic.feature_points(readings, total) for total in range(len(model.base))]
    flag = clauses.flag_case(model, clauses.surprises_anywhere(model, predicates), predicates, syntax)
    opening, rows = predicates.values.steps.added_to(clauses.source_rows(table, model, syntax))
    query = NestedSelect(rows, names)

    def sums(terms: Sequence[Sequence[str]]) -> list[str]:
        return list(map(arithmetic.total, model.base, terms))

    if point_names:
        *shown, _ = query.add([*point_names, "flag"], [*points[0].values(), flag])
        totals = query.add(total_names(model), sums([shown]))
    else:
        by_total = [list(terms.values()) for terms in points]
        parts = [part for terms in by_total for part in terms][: len(reasons.point_names)]
        found = query.add([*total_names(model), "flag", *reasons.point_names], [*sums(by_total), flag, *parts])
        totals, shown = found[: len(points)], found[len(points) + 1 :]
    chances = query.add(chance_names, arithmetic.chances(totals))
    (band,) = query.add(["band"], [arithmetic.band(totals, chances)])
    by_prediction = partial(arithmetic.decision, totals, chances, band, amounts=amounts)

    def decision(labels: Sequence[str]) -> str:
        return clauses.with_collation(by_prediction(labels), labels, syntax)

    reasons.add(shown, by_prediction, query)
    predictions = [decision(clauses.literals(texts, syntax)) for texts in decided.values()] if chances else totals
    query.add(list(decided), predictions)
    return _advice([prefix + name for name in results], syntax) + opening + query.text


def _reading(line: Line, predicates: Predicates) -> Reading:
    passes = " AND ".join(predicates.of_rule(line.rule(predicates.features)))
    if line.slope is None:
        return Reading(passes)
    feature = predicates.features[line.feature]
    return Reading(passes, predicates.values.of(feature), predicates.is_blank(feature))


def _advice(names: Sequence[str], syntax: Syntax) -> str:
    """Standard SQL keeps long names whole, and PostgreSQL would cut two of them to the same."""
    postgresql = Syntax(find_dialect("postgresql"))
    if syntax.dialect is not STANDARD or len(set(map(postgresql.column_name, names))) == len(names):
        return ""
    return "-- Some names here are too long for PostgreSQL. To run this there, export it in the dialect postgresql.\n"


def _language(syntax: Syntax) -> Language:
    def first_met(branches: Sequence[tuple[str, str]], otherwise: str) -> str:
        return clauses.case([f"WHEN {test} THEN {value}" for test, value in branches], otherwise)

    return Language(
        number=lambda value: syntax.literal(float(value)),
        real=lambda value: f"CAST({syntax.literal(float(value))} AS {syntax.double_type})",
        floor=lambda value: f"FLOOR({value})",
        all_of=lambda tests: f"({' AND '.join(tests)})",
        any_of=lambda tests: f"({' OR '.join(tests)})",
        first_met=first_met,
    )

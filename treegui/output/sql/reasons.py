"""A scorecard's reasons in SQL. As `Reasons` does, it ranks the columns by their moves, in whole ticks."""

from collections.abc import Callable, Sequence

from treegui.model.kinds import Scorecard
from treegui.model.reasons import Reasons
from treegui.output.code.points import Language
from treegui.output.sql import clauses
from treegui.output.sql.steps import NestedSelect
from treegui.output.sql.syntax import Syntax
from treegui.scoring.scored.scoring import reason_names

_MOST_PARTS = 300  # Columns times classes. Each needs a column of the result, and databases limit those.


class ReasonColumns:
    """The reasons, and the columns that they are worked out from, which come last in the result."""

    def __init__(self, model: Scorecard, language: Language, syntax: Syntax) -> None:
        self.model, self.reasons, self.language, self.syntax = model, Reasons(model), language, syntax
        has_several = len(model.base) > 1
        is_given = len(model.lines_by_feature) * len(model.base) <= _MOST_PARTS
        features = [model.features[place].name for place in model.lines_by_feature] if is_given else []
        columns = list(self.reasons.lines) if is_given else []
        # With one total, the query has each column's points already.
        self.point_names = [f"points_{name}_{label}" for label in model.target.class_names for name in features]
        self.point_names *= has_several
        self.lead_names = [f"lead_{name}" for name in columns] * has_several
        self.rank_names = [f"rank_{name}" for name in columns]
        self.names = reason_names(model) if is_given else []
        self.all_names = [*self.names, *self.point_names, *self.lead_names, *self.rank_names]

    def add(self, points: Sequence[str], by_prediction: Callable[[Sequence[str]], str], query: NestedSelect) -> None:
        """`points` are each feature's, total by total. `by_prediction` picks the predicted class's expression."""
        if not self.names:
            return
        moves = []
        for place in range(len(self.rank_names)):
            by_class = [self._move(points, place, label) for label in range(len(self.reasons.weights))]
            moves.append(by_prediction(by_class) if self.reasons.follows_prediction else by_class[0])
        if self.lead_names:
            moves = query.add(self.lead_names, moves, are_last=True)
        ranks = query.add(self.rank_names, [_rank(moves, place) for place in range(len(moves))], are_last=True)
        texts = clauses.literals(list(self.reasons.lines), self.syntax)
        reasons = [
            self.language.first_met(
                [(f"{rank} = {number}", text) for rank, text in zip(ranks, texts, strict=True)], "''"
            )
            for number in range(1, len(self.names) + 1)
        ]
        query.add(self.names, [clauses.with_collation(reason, texts, self.syntax) for reason in reasons])

    def _move(self, points: Sequence[str], place: int, label: int) -> str:
        model, reasons, number = self.model, self.reasons, self.language.number
        features, lines = list(model.lines_by_feature), list(reasons.lines.values())[place]
        of_column = dict.fromkeys(features.index(model.lines[line].feature) for line in lines)
        ticks = ""
        for total, weight in enumerate(reasons.weights[label].tolist()):
            times = f"{abs(weight)} * " if abs(weight) > 1 else ""
            ticks += "".join(
                f" {'-' if weight < 0 else '+'} {times}{points[total * len(features) + at]}" for at in of_column
            )
        ticks = ticks.removeprefix(" +").strip()
        if model.scale.decimals:
            ticks = self.language.floor(f"({ticks}) * {self.language.real(reasons.ticks_in_a_point)} + 0.5")
        average = float(reasons.averages[place, label])
        return f"({ticks} {'-' if average > 0 else '+'} {number(abs(average))})"


def _rank(moves: Sequence[str], place: int) -> str:
    """From 1, among the columns that count toward the outcome, and otherwise NULL. Of equals, the earlier is first."""
    ahead = [
        f"CASE WHEN {move} {'>=' if other < place else '>'} {moves[place]} THEN 1 ELSE 0 END"
        for other, move in enumerate(moves)
        if other != place
    ]
    rank = "\n    + ".join(["1", *ahead])
    return f"CASE WHEN {moves[place]} > 0 THEN {rank} END"

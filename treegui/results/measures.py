"""Scores in plain words."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from treegui.base.words import amount, count, percent
from treegui.metrics.scores import ClassScores, Estimate, Scores
from treegui.model.targets import Target
from treegui.results.validation import FOLDS, Basis, Tested


@dataclass(frozen=True)
class Measure:
    name: str
    value: str
    meaning: str


def rows_tested(tested: Tested) -> str:
    """Completes "On …"."""
    if tested.basis is Basis.HELD_OUT:
        held = count(tested.n_rows, "held-out row")
        return f"{held} (possibly optimistic)" if tested.is_optimistic else held
    if tested.basis is Basis.LATEST:
        return f"the latest {count(tested.n_rows, 'row')} by {tested.date_name}, when trained on the earlier ones"
    if tested.basis is Basis.OTHER_TABLE:
        return f"{count(tested.n_rows, 'row')} of {tested.table_name}"
    training = count(tested.n_rows, "training row")
    return training if tested.basis is Basis.TRAINING else f"{training}, cross-validated in {FOLDS} folds"


def brief_score(scores: Scores, target: Target) -> str:
    if isinstance(scores, ClassScores) and scores.payoffs:
        return f"{earnings(scores.payoff_per_row)} a row"
    if isinstance(scores, ClassScores):
        return f"{percent(scores.accuracy.value, 1)} right"
    return f"off by {target.error_text(scores.mae.value, 3)} on average"


def earnings(payoff: float) -> str:
    return f"loses {amount(-payoff)}" if payoff < 0 else f"earns {amount(payoff)}"


def share_text(value: float) -> str:
    return percent(value, 1)


def decimal_text(value: float) -> str:
    return "–" if math.isnan(value) else f"{value:z.3f}"


def with_interval(estimate: Estimate, spell: Callable[[float], str] = share_text) -> str:
    if math.isnan(estimate.low):
        return spell(estimate.value)
    return f"{spell(estimate.value)} ({spell(estimate.low)} to {spell(estimate.high)})"


def measures(scores: Scores, target: Target) -> list[Measure]:
    """The main scores, with 95% intervals."""
    if not isinstance(scores, ClassScores):
        return [
            Measure("R²", with_interval(scores.r2, decimal_text), "0 is guessing, 1 is perfect"),
            Measure(
                "RMSE", with_interval(scores.rmse, target.error_text), "The typical error, weighing large ones more"
            ),
            Measure("Always guessing the mean", target.error_text(scores.baseline_rmse), "The RMSE to beat"),
            Measure("MAE", with_interval(scores.mae, target.error_text), "The average error"),
            Measure("Always guessing the median", target.error_text(scores.baseline_mae), "The MAE to beat"),
        ]
    outcome, guess = target.class_names[target.outcome], target.class_names[scores.guess]
    recall, precision = scores.recall(target.outcome), scores.precision(target.outcome)
    return [
        *_money_measures(scores, target),
        *_budget_measures(scores, target),
        Measure("Accuracy", with_interval(scores.accuracy), "Rows predicted rightly"),
        Measure(f"Always guessing {guess}", share_text(scores.baseline), "The accuracy of using no model"),
        Measure(f"Recall of {outcome}", with_interval(recall), "How many of them were found"),
        Measure(f"Precision of {outcome}", with_interval(precision), "How many so predicted really were"),
        Measure(f"AUC for {outcome}", with_interval(scores.auc, decimal_text), "Ranking: 0.5 is chance, 1 is perfect"),
        Measure("Skill", decimal_text(scores.skill), "Probabilities: 0 is guessing, 1 is perfect"),
    ]


def _money_measures(scores: ClassScores, target: Target) -> list[Measure]:
    if not scores.payoffs:
        return []
    alike = target.class_names[scores.best_for_all]
    return [
        Measure("Payoff", with_interval(scores.payoff, amount), "What these rows bring, given the decisions"),
        Measure("Payoff for each row", amount(scores.payoff_per_row), "To compare with a file of another size"),
        Measure("Best for everyone alike", f"{amount(scores.baseline_payoff)} (all {alike})", "The payoff to beat"),
    ]


def _budget_measures(scores: ClassScores, target: Target) -> list[Measure]:
    if target.decision.budget is None:
        return []
    name = f"Rows given {target.class_names[target.outcome]}"
    return [Measure(name, share_text(scores.share_chosen), f"The budget is {100 * target.decision.budget:g}%")]


def scores_text(tested: Tested, targets: tuple[Target, ...]) -> str:
    lines = []
    for scores, target in zip(tested.scores, targets, strict=True):
        lines.append(f"{target.title}, on {rows_tested(tested)}:")
        lines += [f"  {measure.name:<28} {measure.value}" for measure in measures(scores, target)]
    return "\n".join([*lines, *tested.notes])

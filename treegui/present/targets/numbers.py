"""The words for a target that is a number."""

import math

from treegui.metrics.scores import Estimate, NumberScores
from treegui.present.blocks import BELOW, Holds
from treegui.present.targets.wording import Measure, Phrases, Verdict, Wording, decimal_text, with_bounds, with_interval


class NumberWording(Wording[NumberScores]):
    rate_holds = decision_holds = Holds.NUMBERS
    phrases = Phrases(
        cases_heading="Total",
        found_heading="Running % of total",
        other_rate_heading="{rows} mean",
        rate_before_heading="Mean before",
        rate_now_heading="Mean now",
        groups_chart="Average {target} in each group",
        overall="{target} averages {rate} over {rows}",
        overall_and_highest="{target} averages {rate} over {rows}, and {highest} in one group",
        finding="The average {target} is {rate} where {conditions}.",
        size="in {rows}",
        group_size="{group} has {rows}, {share} of all.",
        selection="total {cases} ({found} of all) · average {rate} · lift {lift}",
        drifted_node="The average {target} is {before} in training but {now} on {rows} for: {rule}.",
        rates_moved="The average of {groups} changed by more than chance.",
        decide_step=("Rank the groups", "From the highest to the lowest, with their running totals"),
    )

    def name(self, label: int | None = None) -> str:
        return self.target.title

    def colour(self, label: int) -> str:
        return BELOW

    def rate_text(self, rate: Estimate) -> str:
        text = self.target.text(rate.value)
        return text if math.isnan(rate.low) else f"{text} (± {self.target.error_text(rate.high - rate.value, 2)})"

    def verdict(self, scores: NumberScores, rows: str) -> Verdict:
        error, guessed = (self.target.error_text(value, 3) for value in (scores.mae.value, scores.baseline_mae))
        return Verdict(
            line=f"On {rows}, it is off by {error} on average (R² {decimal_text(scores.r2.value)}).",
            context=f"Always guessing the median is off by {guessed}.",
            brief=f"off by {error} on average",
        )

    def measures(self, scores: NumberScores, first: NumberScores) -> list[Measure]:
        error = self.target.error_text
        return [
            Measure("Average error", with_interval(scores.mae, error), "How far off a prediction is (MAE)"),
            Measure("Always guessing the median", error(scores.baseline_mae), "The average error to beat"),
            Measure("RMSE", with_interval(scores.rmse, error), "The error, with large ones counting for more"),
            Measure("Always guessing the mean", error(scores.baseline_rmse), "The RMSE to beat"),
            Measure("R²", with_interval(scores.r2, decimal_text), "0 is guessing, 1 is perfect"),
        ]

    def named_scores(self, scores: NumberScores) -> dict[str, float]:
        named = with_bounds(r2=scores.r2, rmse=scores.rmse, mae=scores.mae)
        return named | {"baseline_rmse": scores.baseline_rmse, "baseline_mae": scores.baseline_mae}

"""The words for a target that is a number."""

import math
from functools import partial
from itertools import pairwise

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Array, Floats
from treegui.base.words import count, percent
from treegui.learn.problem import Problem
from treegui.metrics.scores import Estimate, NumberScores
from treegui.present.blocks import BELOW, Axis, Chart, Holds, KeyFigure, Mark, Series
from treegui.present.targets.wording import (
    MOST_BARS,
    THIS_MODEL,
    Measure,
    Phrases,
    Verdict,
    Wording,
    against_chart,
    decimal_text,
    rows_and_share,
    with_bounds,
    with_interval,
)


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

    def key_figures(self, scores: NumberScores, note: str) -> tuple[list[KeyFigure], Chart]:
        error = partial(self.target.error_text, digits=3)
        figures = [KeyFigure(error(scores.mae.value), "is its average error")]
        if scores.r2.value > 0:
            figures.append(KeyFigure(percent(scores.r2.value), "of the variation is explained (R²)"))
        errors = {
            THIS_MODEL: scores.mae.value,
            "Always the median": scores.baseline_mae,
            "Always the mean": scores.sample.mean(np.abs(scores.truth - scores.mean)),
        }
        title = "Average error, with the model and without"
        return figures, against_chart(title, f"{note} Less is better.", errors, error)

    def gap_text(self, gap: float) -> str:
        return self.target.error_text(gap, 2)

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

    def spread(self, analysis: Analysis, node: int, problem: Problem) -> dict[str, str]:
        """As a spreadsheet's MEDIAN, QUARTILE and STDEV give them."""
        group, target = analysis.reaching(node, problem), self.target
        values, sample, size = group.truth[0][group.rows], group.sample, group.n_rows
        if not len(values):
            return dict.fromkeys(("Median", "Lower quartile", "Upper quartile", "Std. deviation"), "–")
        variance = sample.mean((values - sample.mean(values)) ** 2) * size / (size - 1) if size > 1 else np.nan
        return {
            "Median": target.text(sample.median(values)),
            "Lower quartile": target.text(sample.quantile(values, 0.25)),
            "Upper quartile": target.text(sample.quantile(values, 0.75)),
            "Std. deviation": target.error_text(np.sqrt(variance)),
        }

    def predictions_summary(self, values: Floats, decisions: Array) -> tuple[str, str, Chart]:
        text, low, high, n_rows = self.target.text, decisions.min(), decisions.max(), len(decisions)
        counts, edges = np.histogram(decisions, MOST_BARS if low < high else 1)
        names = [f"{text(start, 3)} to {text(end, 3)}" for start, end in pairwise(np.clip(edges, low, high))]
        texts = [rows_and_share(rows, n_rows) for rows in counts.tolist()]
        bars = Series(Mark.BARS, counts.astype(float), np.arange(len(counts), dtype=float), BELOW, texts=texts)
        return (
            f"The predicted {self.name()} of {count(n_rows, 'row')} averages {text(decisions.mean())}",
            f"The lowest prediction is {text(low)}, and the highest is {text(high)}.",
            Chart("Rows with each prediction", "", Axis(), Axis(names=names), [bars]),
        )

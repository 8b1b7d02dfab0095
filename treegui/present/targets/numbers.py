"""The words for a target that is a number."""

import math
from functools import partial

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Floats
from treegui.base.words import percent
from treegui.metrics.change import Metric
from treegui.metrics.sample import Sample
from treegui.metrics.scores import Estimate, NumberScores
from treegui.present.blocks import Chart, Holds, KeyFigure, against_chart
from treegui.present.spelling import decimal_text, with_interval
from treegui.present.targets import one_group
from treegui.present.targets.wording import Measure, Verdict, Wording, with_bounds
from treegui.results.comparison import THIS_MODEL


class NumberWording(Wording[NumberScores]):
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
        names = [THIS_MODEL, "Always the median", "Always the mean"]
        errors = [scores.mae.value, scores.baseline_mae, scores.sample.mean(np.abs(scores.truth - scores.mean))]
        title = "Average error, with the model and without"
        return figures, against_chart(title, f"{note} Less is better.", names, errors, error)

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

    def plain_scores(self) -> dict[Metric, Holds]:
        return {Metric.MAE: Holds.NUMBERS}

    def spread(self, values: Floats, sample: Sample) -> dict[str, str]:
        """As a spreadsheet's MEDIAN, QUARTILE and STDEV give them."""
        size, shares = round(sample.sizes.sum()), {"Median": 0.5, "Lower quartile": 0.25, "Upper quartile": 0.75}
        quantiles = {name: sample.quantile(values, share) if size else math.nan for name, share in shares.items()}
        variance = sample.mean((values - sample.mean(values)) ** 2) * size / (size - 1) if size > 1 else math.nan
        texts = {name: self.target.text(value) for name, value in quantiles.items()}
        return texts | {"Std. deviation": self.target.error_text(math.sqrt(variance))}

    def histogram(self, analysis: Analysis, node: int) -> one_group.Histogram | None:
        return one_group.histogram(analysis, node)

"""What the charts hold, against sums done in pandas."""

import numpy as np
import pandas as pd
import pytest

from tests.support import analyse, grow
from treegui.base.progress import Progress
from treegui.present import charts
from treegui.present.blocks import Chart, Mark
from treegui.present.document import document
from treegui.present.quality import scores_table, verdict
from treegui.results import comparison, validation

# For each value of x: its rows, and how many of them bought.
GROUPS = [(100, 60), (100, 30), (800, 10)]
BUYERS = pd.DataFrame(
    [(x, "yes" if row < bought else "no") for x, (rows, bought) in enumerate(GROUPS) for row in range(rows)],
    columns=["x", "bought"],
)


def series_of(chart, mark):
    (series,) = [series for series in chart.series if series.mark is mark]
    return series


def test_gains_and_calibration_follow_the_groups():
    tested = validation.on_training(grow(BUYERS, "bought"))
    gains = charts.gains_chart(tested)
    assert series_of(gains, Mark.LINE).y[[5, 10, 20, 100]] == pytest.approx([0.3, 0.6, 0.9, 1])
    assert (series_of(gains, Mark.MARKER).x[0], series_of(gains, Mark.MARKER).y[0]) == pytest.approx((0.1, 0.6))
    calibration = series_of(charts.calibration_chart(tested), Mark.MARKER)
    assert calibration.y == pytest.approx([10 / 800, 0.3, 0.6]) and calibration.x == pytest.approx(calibration.y)


def test_a_scarce_outcome_is_judged_by_its_gains():
    tested = validation.on_training(grow(BUYERS, "bought"))
    assert verdict(tested).line == "On 1,000 training rows, the 10% that it ranks highest hold 60% of all “yes”."
    assert scores_table([tested])["measure"].values[0] == "AUC for yes"


def test_predictions_run_across_and_the_document_has_no_single_rows(customers):
    analysis = analyse(customers, "value", algorithm="cart")
    dots = series_of(charts.predicted_chart(validation.on_held_out(analysis)), Mark.DOTS)
    assert sorted(dots.y) == sorted(customers.value[analysis.setup.held_out])
    handed_on = [chart for section in document(analysis, Progress()).sections for chart in section.blocks_of(Chart)]
    shown = np.concatenate([series.y for chart in handed_on for series in chart.series if series.mark is not Mark.BARS])
    assert "Predicted and actual" in [chart.title for chart in handed_on]
    assert not np.isin(dots.y, shown).any()


def test_a_comparison_has_a_bar_for_each_model(customers):
    analysis = analyse(customers, "churn", algorithm="cart")
    entries = [*comparison.with_kept(analysis, Progress()), *comparison.method_entries(analysis)]
    lines = [comparison.line_of(entry, entries[0], analysis.model.target) for entry in entries]
    accuracy, _ = charts.comparison_charts(lines)
    assert accuracy.series[0].x == pytest.approx([analysis.held_scores[0].accuracy.value])
    assert len(accuracy.y.names) == len(lines) and set(accuracy.series[1].texts) == {"–"}

import numpy as np
import pytest
from scipy import stats

from treegui.metrics import change


@pytest.mark.parametrize("counts", [(30, 100, 45, 100), (2, 400, 4, 60), (0, 50, 6, 50), (900, 3000, 260, 1000)])
def test_rates_are_tested_nearly_as_fisher_would(counts):
    old, size_before, new, size_now = counts
    table = [[old, size_before - old], [new, size_now - new]]
    exact = 2 * min(stats.fisher_exact(table, alternative=side).pvalue for side in ("less", "greater"))
    found = change.p_value_of_rates(np.array([old / size_before]), size_before, np.array([new / size_now]), size_now)
    assert found[0] == pytest.approx(exact, rel=0.35)


def test_nothing_is_told_from_no_rows_or_no_difference():
    rates, sizes = np.array([0.0, 1.0, np.nan]), np.array([10.0, 10.0, 0.0])
    assert change.p_value_of_rates(np.array([0.0, 1.0, 0.5]), 10, rates, sizes).tolist() == [1, 1, 1]
    assert change.p_value_of_means(np.array([0, 0, np.nan]), np.zeros(3), sizes, sizes).tolist() == [1, 1, 1]


def test_means_and_mixes_agree_with_scipy():
    found = change.p_value_of_means(*np.array([[1.5], [4.0], [12.0], [7.0]]))
    assert found[0] == pytest.approx(stats.ttest_ind_from_stats(0, 2, 12, 1.5, 2, 7).pvalue)
    table = np.array([[50.0, 30, 20], [20, 25, 5]])
    assert change.p_value_of_mix(*table) == pytest.approx(stats.chi2_contingency(table).pvalue)


def test_an_empty_segment_counts_as_half_a_row():
    parts = change.stability_parts(np.array([50.0, 50, 0]), np.array([10.0, 0, 0]))
    assert parts == pytest.approx([0.5 * np.log(2), -0.45 * np.log(0.1), 0])

import numpy as np
import pytest

from treegui.table.kinds import widened

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    "values",
    [
        RANDOM.integers(0, 0x7F800000, 100_000, np.uint32).view(np.float32),
        (RANDOM.normal(size=100_000) * 10.0 ** RANDOM.integers(-3, 7, 100_000)).round(3).astype(np.float32),
        np.array([0, -0.0, np.nan, np.inf, -np.inf, 0.7, *2.0 ** np.arange(-149, 128)], np.float32),
        np.array([0.7, np.nan, -12.34, 0.7], np.float16),
    ],
)
def test_a_narrow_float_becomes_the_decimal_that_it_prints_as(values):
    np.testing.assert_array_equal(widened(values[::-1]), values[::-1].astype(str).astype(float))

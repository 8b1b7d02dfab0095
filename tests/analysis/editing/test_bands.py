from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from tests.analysis.editing.support import AGE_BANDS, root_alone
from treegui import TreeguiError
from treegui.analysis.editing import bands
from treegui.analysis.editing.candidates import NodeRows
from treegui.model.tree import Split

STEPS, SHOP, NOISE = range(3)


@pytest.fixture(scope="module")
def rows():
    """An amount that steps up at 3, 6 and 9 of the first column, and has three levels among the shops."""
    random, size = np.random.default_rng(1), 1200
    frame = pd.DataFrame({"steps": np.tile(np.arange(10), 120), "shop": np.repeat(list("abcdef"), 200)})
    frame["noise"] = random.integers(0, 3, size)
    by_shop = frame.shop.map(dict(zip("abcdef", [0, 8, 16, 0, 8, 16], strict=True)))
    frame["amount"] = 10 * (frame.steps // 3) + by_shop + random.normal(size=size)
    return NodeRows(root_alone(frame, "amount", min_leaf=1, columns=("steps", "shop", "noise")), 0)


@pytest.mark.parametrize("n_bands", [2, 3, 4, 5])
def test_the_best_bands_gain_as_much_as_any(rows, n_bands):
    every = [Split(STEPS, cuts) for cuts in combinations(np.arange(0.5, 9).tolist(), n_bands - 1)]
    best = bands.best_bands(rows, STEPS, n_bands)
    assert best.n_children == n_bands
    assert rows.preview(best).gain == pytest.approx(max(rows.preview(split).gain for split in every))


def test_categories_are_banded_by_their_means(rows):
    assert bands.best_bands(rows, SHOP, 3).branches == (0, 1, 2, 0, 1, 2)
    with pytest.raises(TreeguiError, match="too few different values"):
        bands.best_bands(rows, NOISE, 4)


def test_as_many_bands_as_differ(rows):
    assert bands.significant_bands(rows, STEPS).keys == (2.5, 5.5, 8.5)
    assert bands.significant_bands(rows, SHOP).branches == (0, 1, 2, 0, 1, 2)
    with pytest.raises(TreeguiError, match="No bands of noise differ"):
        bands.significant_bands(rows, NOISE)


def test_merging_neighbours_keeps_the_blanks_with_their_rows():
    merged = bands.merged(AGE_BANDS, 1)
    assert (merged.keys, merged.blank_branch) == ((25, 50), 2)
    with pytest.raises(TreeguiError, match="needs two branches"):
        bands.merged(Split(STEPS, (1.0,)), 0)


def test_a_branch_is_split_further_where_that_gains_most(rows):
    assert bands.divided(rows, Split(STEPS, (5.5,)), 0).keys == (2.5, 5.5)
    shops = Split(SHOP, tuple(map(float, range(6))), (0, 0, 1, 0, 0, 1))
    assert bands.divided(rows, shops, 0).branches == (0, 1, 2, 0, 1, 2)
    with pytest.raises(TreeguiError, match="cannot be split further"):
        bands.divided(rows, Split(STEPS, (8.5,)), 1)

import numpy as np
import pytest

from treegui.base.progress import Progress
from treegui.learn.engine import growth
from treegui.learn.engine.grower import Grower, Response, Rules
from treegui.model.features import Feature


@pytest.mark.parametrize("rules", [Rules(), Rules(max_leaves=40), Rules(max_depth=5), Rules(multiway=True)])
def test_threads_that_share_the_work_grow_the_same_tree(rules, monkeypatch):
    monkeypatch.setattr(growth, "CELLS_WORTH_SHARING", 400)
    random = np.random.default_rng(0)
    codes = [random.integers(0, 30, 2000).astype(float) for _ in range(2)]
    columns = [np.where(random.random(2000) < 0.1, np.nan, values) for values in (*codes, random.normal(size=2000))]
    features = [Feature(name, "category", levels=tuple(range(30))) for name in "ab"] + [Feature("x", "number")]
    grower = Grower(features, columns, None, [0, 0, 0], 1, Progress())
    response = Response(random.integers(0, 3, 2000), n_classes=3)

    alone, shared = (grower.grow(response, rules, threads).tree for threads in (1, 3))

    assert alone.n_leaves > 10
    np.testing.assert_array_equal(shared.nodes, alone.nodes)
    np.testing.assert_array_equal(shared.keys, alone.keys)
    np.testing.assert_array_equal(shared.key_branch, alone.key_branch)

import numpy as np
import pandas as pd
import pytest

from treegui.analysis.analysis import Analysis
from treegui.analysis.training import trained
from treegui.base.progress import Progress
from treegui.learn.engine import growth
from treegui.learn.engine.grower import Grower, Response, Rules
from treegui.learn.options import Options
from treegui.model.features import Feature
from treegui.table.read import Table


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


@pytest.mark.parametrize(("n_rows", "is_taught"), [(900, True), (9000, False)])
def test_a_teacher_is_left_out_where_classes_would_cut_its_rows(n_rows, is_taught, monkeypatch):
    monkeypatch.setattr("treegui.learn.teaching.training_sets._MOST_SYNTHETIC_CELLS", 100_000)
    random, stages = np.random.default_rng(0), []
    x = random.normal(size=n_rows)
    frame = pd.DataFrame({"x": x, "y": pd.qcut(x + random.normal(size=n_rows), 12).astype(str)})
    options, progress = Options.of({"holdout": 0}), Progress(lambda stage, _: stages.append(stage))
    assert trained(Analysis(Table(frame)), ["y"], options, progress).model.tree.n_leaves > 2
    assert ("Making rows" in stages) == is_taught

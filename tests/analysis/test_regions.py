import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.support import grow
from treegui.analysis.regions.axes import plottable
from treegui.analysis.regions.plane import regions, rows_note, shade_note


def surveyed(analysis, names, node=0):
    return regions(analysis, [plottable(analysis)[name] for name in names], node)


def lie_within(outline, x, y):
    """Of a convex outline that runs anticlockwise."""
    sides = zip(outline, [*outline[1:], outline[0]], strict=True)
    return all(((x1 - x0) * (y - y0) - (y1 - y0) * (x - x0) >= -1e-6).all() for (x0, y0), (x1, y1) in sides)


@pytest.mark.parametrize("target", ["churn", "value", "plan"])
@pytest.mark.parametrize("names", [("age", "calls"), ("calls", "joined"), ("spend",)])
def test_each_patch_is_the_mean_prediction_of_the_points_drawn_on_it(customers, target, names):
    analysis = grow(customers, target, max_depth=7)
    found = surveyed(analysis, names)
    predicted = analysis.model.tree.value[analysis.leaves[found.rows]]
    x, y = found.places[0], found.places[1] if found.y else np.full(len(found.rows), 0.5)
    assert sorted(np.concatenate([patch.points for patch in found.patches])) == list(range(len(found.rows)))
    assert len(found.patches) > 1
    for patch in found.patches:
        assert lie_within(patch.outline, x[patch.points], y[patch.points])
        assert patch.values == approx(predicted[patch.points].mean(axis=0))
    assert "average prediction" in shade_note(found)


@pytest.mark.parametrize(("names", "options"), [(["plan", "calls"], {}), (["age", "spend"], {"rotate": True})])
def test_a_tree_of_two_columns_is_drawn_exactly(customers, names, options):
    analysis = grow(customers[[*names, "churn"]].dropna(), "churn", max_depth=4, **options)
    found = surveyed(analysis, names)
    assert found.is_exact and len(found.patches) == analysis.model.n_leaves
    for patch in found.patches:
        assert lie_within(patch.outline, *(places[patch.points] for places in found.places))


@pytest.fixture
def hidden_class():
    """The third class is told by a column that is not drawn, and lies in its own corner of those that are."""
    random = np.random.default_rng(0)
    x, y = random.uniform(size=(2, 600))
    kind = np.where(x < 0.5, "a", np.where(y < 0.5, "b", "c"))
    return pd.DataFrame({"marked": kind == "c", "x": x, "y": y, "kind": kind})


def test_an_ensemble_is_painted_as_it_predicts_the_points(hidden_class):
    found = surveyed(grow(hidden_class, "kind", algorithm="forest", prune=None), ["x", "y"])
    cells = tuple(
        ((places - axis.low) / (axis.high - axis.low) * len(found.raster.cover)).astype(int)
        for axis, places in zip(found.axes, found.places, strict=True)
    )
    assert (found.raster.values[cells].argmax(axis=1) == found.predicted.argmax(axis=1)).mean() > 0.95
    assert (found.raster.cover[cells] == 1).all()


def test_a_node_shows_its_own_rows_on_its_own_column(customers):
    analysis = grow(customers, "churn", max_depth=3)
    model, tree = analysis.model, analysis.model.tree
    for node in np.flatnonzero(~tree.is_leaf)[1:].tolist():
        names = list(plottable(analysis, node))[:2]
        found = surveyed(analysis, names, node)
        assert names[0] == model.features[tree["feature"][node]].name
        assert found.n_rows == tree["rows"][node] and tree.under(node)[analysis.leaves[found.rows]].all()
        assert " where " in rows_note(model, found)


def test_points_are_mixed_and_whole_numbers_spread(customers):
    ordered = customers.sort_values("churn", ignore_index=True)
    found = surveyed(grow(ordered, "churn", max_depth=2), ["calls", "age"])
    assert abs(np.corrcoef(found.rows, np.arange(len(found.rows)))[0, 1]) < 0.2
    assert len(np.unique(found.places[0])) == len(found.rows)
    assert np.rint(found.places[0]) == approx(ordered["calls"].to_numpy()[found.rows])

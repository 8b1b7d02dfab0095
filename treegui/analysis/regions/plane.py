"""A node's rows on a plane, with what the model predicts for them."""

from dataclasses import dataclass

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing.typed import source_values
from treegui.analysis.regions.axes import Axis, category_axis, number_axis
from treegui.analysis.regions.patches import Edge, Patch, can_outline, patches_of
from treegui.base.arrays import Floats, Integers
from treegui.base.words import count
from treegui.model.features import Feature
from treegui.model.predictor import Predictor
from treegui.model.words.conditions import rule_of, rule_text

MOST_POINTS = 3000  # More would hide one another and the regions behind them.
_CELLS, _SMOOTHED_CELLS = 120, 300  # Along an axis. Asking the model about each cell is slower than smoothing.
_NEAR = 0.025  # Of an axis: how far a row's prediction is spread. More would blur the edges, and less leave holes.
_FULL_COVER = 0.05  # The weight of a single row about two and a half such steps away.


@dataclass(frozen=True, eq=False)
class Raster:
    """A grid of predictions. Both arrays have x first."""

    values: Floats
    cover: Floats  # From 1, down to 0 where there are no rows to go by.


@dataclass(frozen=True, eq=False)
class Regions:
    """A tree gives `patches` and `edges`, and an ensemble a `raster`."""

    node: int  # Whose rows these are.
    axes: list[Axis]  # One or two.
    rows: Integers  # Those drawn as points, in a mixed order so that no class hides another.
    places: list[Floats]  # Of each point, along each axis.
    predicted: Floats  # Each point's probabilities, or number.
    patches: list[Patch]
    edges: list[Edge]
    raster: Raster | None
    n_rows: int  # How many the node has,
    n_unplaced: int  # and how many of those sampled are blank or off the scale.
    is_exact: bool  # Whether the two columns alone decide these rows' predictions.

    @property
    def x(self) -> Axis:
        return self.axes[0]

    @property
    def y(self) -> Axis | None:
        return self.axes[1] if len(self.axes) > 1 else None


def regions(analysis: Analysis, columns: list[Feature], node: int = 0, axes: list[Axis] | None = None) -> Regions:
    """`axes` are those of an earlier drawing of the same columns, if they are not to move."""
    model, usable = analysis.model, analysis.required_setup.usable
    if node:
        usable = usable[model.tree.under(node)[analysis.leaves[usable]]]
    random = np.random.default_rng(0)
    rows = random.choice(usable, min(len(usable), MOST_POINTS), replace=False)
    predicted = model.values(analysis.problem.columns, rows)[:, model.outputs[0]]
    values = [source_values(analysis, column)[rows] for column in columns]
    axes = axes or [_axis(model, node, column, along, predicted) for column, along in zip(columns, values, strict=True)]
    places = [axis.places(along) for axis, along in zip(axes, values, strict=True)]
    is_placed = np.isfinite(places).all(axis=0)
    rows, predicted, places = rows[is_placed], predicted[is_placed], [along[is_placed] for along in places]

    names = {column.name for column in columns}
    patches: list[Patch] = []
    edges: list[Edge] = []
    raster = None
    is_exact = all(source.name in names for source in model.sources)
    if can_outline(model, axes):
        leaves = analysis.leaves[rows]
        patches, edges = patches_of(model, node, axes, places, leaves)
        is_exact = all((leaves[patch.points] == patch.node).all() for patch in patches)
    elif is_exact:
        raster = _exact_raster(model, axes)
    else:
        raster = _smoothed_raster(axes, places, predicted)
    return Regions(
        node=node,
        axes=axes,
        rows=rows,
        places=[axis.spread(along, random) for axis, along in zip(axes, places, strict=True)],
        predicted=predicted,
        patches=patches,
        edges=edges,
        raster=raster,
        n_rows=len(usable),
        n_unplaced=int(np.count_nonzero(~is_placed)),
        is_exact=is_exact,
    )


def _axis(model: Predictor, node: int, column: Feature, values: Floats, predicted: Floats) -> Axis:
    if column.kind == "category":
        target = model.target
        return category_axis(
            column, values, predicted[:, target.outcome] if target.has_one_figure else predicted.argmax(1)
        )
    split = model.split_at(node)
    cuts = list(split.keys) if split and model.features[split.feature].name == column.name else []
    # A point that is spread could cross an edge that is not square to the axes.
    derived = [model.features[place] for place in model.used_features if not model.features[place].is_column]
    may_spread = all(source.name != column.name for feature in derived for source in feature.sources)
    return number_axis(column, values, cuts, may_spread)


def _exact_raster(model: Predictor, axes: list[Axis]) -> Raster:
    """For a model that reads no other column."""
    grids = np.meshgrid(*(axis.values_at(_middles(axis, _CELLS)) for axis in axes), indexing="ij")
    sources = {axis.feature: grid.ravel() for axis, grid in zip(axes, grids, strict=True)}
    columns = {place: model.features[place].from_sources(sources) for place in model.used_features.tolist()}
    values = model.values(columns, grids[0].size)[:, model.outputs[0]]
    values = values.reshape(len(grids[0]), -1, values.shape[1])
    return Raster(values, np.ones(values.shape[:2]))


def _smoothed_raster(axes: list[Axis], places: list[Floats], predicted: Floats) -> Raster:
    """Each cell has the mean prediction of the rows near it."""
    across = _nearness(axes[0], places[0])
    up = _nearness(axes[1], places[1]) if len(axes) > 1 else np.ones((1, len(predicted)))
    weight = across @ up.T
    totals = np.stack([(across * output) @ up.T for output in predicted.T], axis=-1)
    return Raster(totals / np.maximum(weight, np.finfo(float).tiny)[..., None], np.minimum(weight / _FULL_COVER, 1))


def _middles(axis: Axis, most: int) -> Floats:
    cells = len(axis.levels) or most
    return axis.low + (np.arange(cells) + 0.5) * (axis.high - axis.low) / cells


def _nearness(axis: Axis, places: Floats) -> Floats:
    """Of each cell along the axis to each row."""
    middles = _middles(axis, _SMOOTHED_CELLS)
    apart = (np.rint(middles) if axis.is_discrete else middles)[:, None] - places
    if axis.feature.kind == "category":
        return np.asarray(apart == 0, float)
    return np.asarray(np.exp(-0.5 * (apart / (_NEAR * (axis.high - axis.low))) ** 2))


def rows_note(model: Predictor, found: Regions) -> str:
    """Which rows the points are."""
    rows = count(found.n_rows, "row")
    if len(found.rows) < found.n_rows:
        rows = f"{len(found.rows):,} of {rows}"
    if found.node:
        rows += f" where {rule_text(rule_of(model.tree, found.node, model.features), model.features)}"
    if found.n_unplaced:
        return f"The points are {rows}. Those blank or off the scale are left out."
    return f"The points are {rows}."


def shade_note(found: Regions) -> str:
    """What is painted."""
    if found.is_exact:
        return "The shade is what the model predicts there."
    return "The shade is the average prediction for the rows that lie there, as other columns count too."

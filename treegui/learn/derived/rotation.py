"""Numeric columns turned onto their principal components."""

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.base.errors import TreeguiError
from treegui.base.words import giving_way
from treegui.model.derived.component import Component
from treegui.model.derived.derivation import LinearTerm
from treegui.model.features import Feature


def components(features: list[Feature], columns: list[Floats], rows: Integers) -> tuple[list[Feature], list[Floats]]:
    """Components of the standardised numbers take those columns' place. A blank counts as its column's mean."""
    numeric = [place for place, feature in enumerate(features) if feature.kind == "number"]
    varying = [place for place in numeric if _varies(columns[place][rows])]
    if len(varying) < 2:
        raise TreeguiError("rotate needs at least two numeric columns that vary.")
    values = np.array([columns[place][rows] for place in varying])
    with np.errstate(over="ignore", invalid="ignore"):
        centres, spreads = np.nanmean(values, axis=1), np.nanstd(values, axis=1)
    if not (np.isfinite(spreads) & (spreads > 0)).all():
        raise TreeguiError("rotate cannot work on numbers this large or this small.")
    values = np.nan_to_num((values - centres[:, None]) / spreads[:, None], copy=False)
    variances, axes = np.linalg.eigh(values @ values.T)

    taken = {feature.name for feature in features}
    inputs = tuple(features[place] for place in varying)
    made: list[Feature] = []
    made_columns: list[Floats] = []
    for axis in axes.T[variances > 1e-10 * variances[-1]][::-1]:
        loadings = axis * np.sign(axis[np.abs(axis).round(9).argmax()])
        # Short coefficients are stored, so that every export computes the very same sum.
        terms = []
        for centre, spread, loading in zip(centres.tolist(), spreads.tolist(), loadings.tolist(), strict=True):
            short_centre, short_weight = round(centre, 5 - int(np.log10(spread))), float(f"{loading / spread:.6g}")
            terms.append(LinearTerm(centre=short_centre, weight=short_weight, loading=round(loading, 4)))
        (name,) = giving_way([f"Component {len(made) + 1}"], taken, "′")
        component = Component(tuple(terms))
        made.append(Feature(name, "number", derivation=component, inputs=inputs))
        made_columns.append(component.compute([columns[place] for place in varying]))
    others = [place for place in range(len(features)) if place not in numeric]
    return made + [features[place] for place in others], made_columns + [columns[place] for place in others]


def _varies(values: Floats) -> bool:
    return bool(np.fmin.reduce(values) < np.fmax.reduce(values))

"""A usual value for each column, from which a what-if starts."""

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Floats
from treegui.model.features import Feature

_ENOUGH_ROWS = 2000  # Their median lies within about two percentiles of that of all rows.


def source_values(analysis: Analysis, source: Feature) -> Floats:
    """A column, encoded, for every row."""
    for feature, values in zip(analysis.problem.features, analysis.problem.columns, strict=True):
        if feature.is_column and feature.reading == source.reading:
            return values
    return source.encode(analysis.frame)


def typical_case(analysis: Analysis) -> dict[str, str]:
    """As text, for each column that the model reads."""
    sources = analysis.model.sources
    if not analysis.rows.exist:
        return {source.name: "" for source in sources}
    rows = analysis.problem.rows
    rows = rows[:: max(len(rows) // _ENOUGH_ROWS, 1)]
    return {source.name: _typical(source, source_values(analysis, source)[rows]) for source in sources}


def _typical(feature: Feature, values: Floats) -> str:
    """The commonest category or the middle value, and blank only where all are."""
    known = np.sort(values[~np.isnan(values)])
    if not len(known):
        return ""
    distinct, times = np.unique(known, return_counts=True)
    return feature.text(distinct[times.argmax()] if feature.kind == "category" else known[len(known) // 2])

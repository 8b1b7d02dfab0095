"""What a user types, drags or clicks becomes a case or a split. A typed case starts from typical values."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Floats
from treegui.model.features import Feature
from treegui.model.predictor import Predictor
from treegui.model.tree import Split
from treegui.model.typed import typed_value

_ENOUGH_ROWS = 2000  # Their median lies within about two percentiles of that of all rows.


def typed_case(model: Predictor, texts: Mapping[str, str]) -> dict[int, Floats]:
    """One row to route, from the text for each column that the model reads."""
    sources = {source: np.array([typed_value(source, texts[source.name])]) for source in model.sources}
    searched = {source.name for source in model.all_read if source.search}
    for source in model.all_read:
        if source.derivation is None and source.name in searched.intersection(texts):
            sources[source] = source.encode_column(pd.Series([texts[source.name]]))
    return {place: model.features[place].from_sources(sources) for place in model.used_features.tolist()}


def rounded_cut(feature: Feature, value: float, span: float) -> float:
    """A dragged threshold, rounded to about a hundredth of the `span` that is on screen."""
    if feature.counts_seconds:
        unit = next((unit for unit in (86400, 3600, 60) if span > 10 * unit), 1)
        return float(round(value / unit) * unit)
    return round(float(value), 2 - math.floor(math.log10(span))) if 0 < span < math.inf else float(value)


def with_cuts(split: Split, cuts: Iterable[float]) -> Split:
    """Blanks that were alone stay alone, and those that took the last branch still do."""
    keys = tuple(sorted(set(map(float, cuts))))
    if not keys:
        return replace(split, keys=keys, blank_branch=1)
    from_the_end = len(split.keys) - split.blank_branch  # -1 for blanks alone.
    blank_branch = max(len(keys) - from_the_end, 0) if split.blank_branch else 0
    return replace(split, keys=keys, blank_branch=blank_branch)


def regrouped(split: Split, levels: Sequence[int], level: int, branch: int) -> Split:
    """With one of the node's `levels` moved. A branch that this leaves empty is removed."""
    was = split.branch_of
    groups = {float(code): was.get(code, split.other_branch) for code in levels} | {float(level): branch}
    renumbered = {old: new for new, old in enumerate(sorted(set(groups.values())))}
    is_alone = split.blank_branch not in was.values() or len(renumbered) == 1
    groups = {key: to for key, to in was.items() if to in renumbered} | groups
    return replace(
        split.with_branches({key: renumbered[to] for key, to in groups.items()}),
        blank_branch=len(renumbered) if is_alone else renumbered.get(split.blank_branch, 0),
        other_branch=renumbered.get(split.other_branch, 0),
    )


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
    return {
        source.name: "" if source.search else _typical(source, source_values(analysis, source)[rows])
        for source in sources
    }


def _typical(feature: Feature, values: Floats) -> str:
    """The commonest category or the middle value, and blank only where all are."""
    known = np.sort(values[~np.isnan(values)])
    if not len(known):
        return ""
    distinct, times = np.unique(known, return_counts=True)
    return feature.text(distinct[times.argmax()] if feature.kind == "category" else known[len(known) // 2])

"""What a survey's file says of itself, as options: readable names for Q1, Q2 and so on, and the rows' weight."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from treegui.analysis.analysis import Analysis
from treegui.base.words import fold, one_line, shortened
from treegui.learn.options import Options
from treegui.table.notation import styles_of
from treegui.table.read import Table

_LONGEST_NAME = 100  # A card would cut a longer one short.


def newly_opened(table: Table) -> Analysis:
    return Analysis(table, options=Options.of(with_file_defaults({}, table.frame)))


def with_file_defaults(given: Mapping[str, Any], frame: pd.DataFrame, targets: Collection[str] = ()) -> dict[str, Any]:
    """The `given` options, and the file's own where they are silent. `weights=None` turns the file's weight off."""
    options, given_labels = dict(given), given.get("labels") or {}
    if isinstance(given_labels, Mapping):
        taken = {fold(str(text)) for pair in given_labels.items() for text in pair}
        labels = {
            name: label for name, label in _readable_names(frame).items() if not {fold(name), fold(label)} & taken
        }
        options["labels"] = labels | dict(given_labels) or None
    weights = [name for name, style in styles_of(frame).items() if style.is_weight and name in frame]
    if weights and fold(weights[0]) not in map(fold, targets):
        options.setdefault("weights", weights[0])
    return options


def _readable_names(frame: pd.DataFrame) -> dict[str, str]:
    """A label that two columns share, as a grid's long questions do once cut short, is led by each one's name."""
    labels = {
        name: one_line(style.label)
        for name, style in styles_of(frame).items()
        if style.label and name in frame and fold(style.label) != fold(name)
    }
    uses = Counter(fold(shortened(text, _LONGEST_NAME)) for text in [*labels.values(), *map(str, frame.columns)])
    return {
        name: shortened(
            label if uses[fold(shortened(label, _LONGEST_NAME))] == 1 else f"{name}: {label}", _LONGEST_NAME
        )
        for name, label in labels.items()
    }

"""Merged categories. The old names become spellings of the new, which every scorer and export already reads."""

from itertools import groupby

import numpy as np

from treegui.base.errors import TreeguiError
from treegui.base.words import fold
from treegui.learn.derived.choices import Merge, becomes
from treegui.learn.prepare.columns import Column
from treegui.table.categories import Label, categorical, categories_of, label_key, label_text
from treegui.table.notation import ColumnStyle


def merged_column(column: Column, merge: Merge) -> Column:
    if column.kind == "date":
        raise TreeguiError(f"{column.name!r} holds dates, which cannot be merged. Make a formula from it.")
    found = categories_of(column.series)
    renamed = _renamed(found.labels, merge)
    labels = list(dict.fromkeys(renamed))
    # An order survives if only neighbours are merged.
    is_ordered = bool(getattr(column.series.dtype, "ordered", False)) and len(list(groupby(renamed))) == len(labels)
    places = {label: place for place, label in enumerate(labels)}
    codes = np.array([*(places[label] for label in renamed), -1])[found.codes]
    series = categorical(codes, labels, is_ordered).set_axis(column.series.index)

    spellings = {label_text(label): set[str]() for label in labels}
    for old, new in zip(found.labels, renamed, strict=True):
        text = label_text(old)
        spellings[label_text(new)] |= {*_as_text(old), *found.spellings.get(text, ())}
        spellings[label_text(new)] |= set(column.style.spellings.get(text, ()))
    by_key = {fold(text): spelt for text, spelt in spellings.items()}
    for new, olds in merge.items():  # A later file may hold those that this one lacks.
        by_key.get(fold(new), set()).update(olds)
    spellings[""] = {*found.spellings.get("", ()), *column.style.spellings.get("", ())}
    style = ColumnStyle(spellings={text: sorted(spelt - {text}) for text, spelt in spellings.items() if spelt - {text}})
    return Column(series.rename(column.name), style, table=column.table, is_merged=True)


def _renamed(labels: list[Label], merge: Merge) -> list[Label]:
    """Numbers, and true and false, keep their type unless a new name is of another."""
    new_names = becomes(merge)
    texts = [new_names.get(label_key(label), label_text(label)) for label in labels]
    typed = {label_text(label): label for label in labels if not isinstance(label, str)}
    return [typed[text] for text in texts] if set(texts) <= set(typed) else list(texts)


def _as_text(label: Label) -> list[str]:
    """As databases turn it into text."""
    if isinstance(label, bool):
        return [str(label), str(int(label))]
    return [label] if isinstance(label, str) else [label_text(label), repr(float(label))]

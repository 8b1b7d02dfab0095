"""What a statistics file's value labels make of a variable: categories, a scale, or an amount with codes."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from treegui.base.arrays import Floats
from treegui.base.words import exact
from treegui.table.categories import label_text, plain_label
from treegui.table.cells import Cells
from treegui.table.inference.missing_codes import codes_in
from treegui.table.inference.scales import is_non_answer, is_open_band, natural_order

Labels = Mapping[Any, str]
_CODE_DIGITS = re.compile(r"9+\d|(\d)\1+")  # As 97, 9998 and 888.
_FEWEST_AMOUNTS = 3  # Unlabelled values. Fewer show no range for a code to lie outside.


def labelled_codes(values: pd.Series, labels: Labels) -> dict[float, str]:
    """The labelled numbers that are no answers: their labels say so, or they lie apart from the unlabelled ones."""
    if values.dtype.kind not in "fi":
        return {}
    numbered = {float(value): label for value, label in labels.items() if not isinstance(value, str)}
    amounts = np.setdiff1d(values.dropna().unique(), list(numbered)) if numbered else np.zeros(0)
    return {
        value: label
        for value, label in numbered.items()
        if is_non_answer(label) or (_lies_apart(value, amounts) and not is_open_band(label))
    }


def _lies_apart(value: float, amounts: Floats) -> bool:
    """Further than the worded end of a scale would. A labelled 0, such as "None", is still an amount."""
    if len(amounts) < _FEWEST_AMOUNTS or value == 0:
        return False
    low, high = amounts[0], amounts[-1]
    gap = max(low - value, value - high)
    return bool(value < 0 <= low or gap > high - low + 1 or (gap > 2 and _CODE_DIGITS.fullmatch(exact(value))))


def are_categories(values: pd.Series, labels: Labels, codes: Mapping[float, str]) -> bool:
    """An amount may have a label or two besides its `codes`, such as for the ends of a scale."""
    if not labels:
        return False
    answers = [value for value in values.dropna().unique() if value not in codes]
    n_labelled = sum(value in labels for value in answers)
    return n_labelled == len(answers) or n_labelled > max(len(answers) / 2, 2)


def has_worded_ends(values: pd.Series, labels: Labels, codes: Mapping[float, str]) -> bool:
    """As from 0, "Not at all", by way of bare numbers, and perhaps a worded middle, to 10, "Completely"."""
    if values.dtype.kind not in "fi":
        return False
    numbers = {*values.dropna().unique().tolist(), *(value for value in labels if not isinstance(value, str))}
    steps = sorted(numbers - set(codes) - set(codes_in(values.to_numpy(float))))
    is_worded = [any(map(str.isalpha, labels.get(step, ""))) for step in steps]
    return len(steps) > 3 and is_worded[0] and is_worded[-1] and sum(is_worded) <= min(3, len(steps) - 2)


def as_categories(
    values: pd.Series, labels: Labels, codes: Mapping[float, str], *, is_ordered: bool
) -> tuple[Cells, tuple[float, ...]]:
    """In the order of their codes, and those of the codes that stand for missing. On a scale, non-answers come last."""
    places, present = pd.factorize(values, sort=True)
    names = [labels.get(value) or label_text(plain_label(value)) for value in present]
    apart = _apart_from_answers(present.to_numpy(float), labels, codes) if values.dtype.kind in "fi" else []
    last = {name for name, value in zip(names, present, strict=True) if value in apart or is_non_answer(name)}
    distinct = list(dict.fromkeys(names))  # Two values may have one label.
    answers = [name for name in distinct if name not in last]
    if is_ordered := is_ordered or natural_order(answers) in (answers, answers[::-1]):
        distinct = answers + [name for name in distinct if name in last]
    place_of = {name: place for place, name in enumerate(distinct)}
    indices = pa.array([place_of[name] for name in names], pa.int32()).take(pa.array(places, mask=places < 0))
    column = pa.DictionaryArray.from_arrays(indices, pa.array(distinct, pa.string()), ordered=is_ordered)
    # Among unordered categories, 99 may as well be "Other".
    return Cells(column), tuple(code for code in apart if is_ordered or code < 0)


def _apart_from_answers(present: Floats, labels: Labels, codes: Mapping[float, str]) -> list[float]:
    """The values that are codes for missing. Each is given three times, since `codes_in` needs a code to repeat."""
    suspects = {*codes, *codes_in(np.repeat(present, 3))}
    answers = {value for value in present.tolist() if value not in suspects or is_open_band(labels.get(value, ""))}
    near = {answer + step for answer in answers for step in (-1, 0, 1)}
    return [value for value in present.tolist() if value not in near and answers]

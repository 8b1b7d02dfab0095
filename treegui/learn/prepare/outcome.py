"""The class of interest, and the weights that make classes count alike."""

from dataclasses import replace
from functools import singledispatch

import numpy as np

from treegui.base.arrays import Floats, totals_by
from treegui.learn.options import Options
from treegui.learn.problem import Problem
from treegui.model.deciding.payoffs import place_of_class
from treegui.model.targets import ClassTarget, Target
from treegui.table.categories import label_key
from treegui.table.inference.scales import is_non_answer

_AFFIRMATIVE = ("yes", "true", "y", "ja", "oui", "sí", "sim", "はい", "예")
_SCARCE = 1 / 6  # Of two classes, one with at most this share is what users look for, whatever it is called.
_STRAY = 1 / 5  # Of the second commonest class's rows. A class with fewer may be a typing error or an odd case.


@singledispatch
def with_outcome(target: Target, labels: Floats, counts: Floats | None, options: Options) -> Target:
    """With its class of interest and its rule for deciding, if it has classes."""
    return target


@with_outcome.register
def _with_class_of_interest(plain: ClassTarget, labels: Floats, counts: Floats | None, options: Options) -> Target:
    """Unless it is given, the whole column decides, so that no filter, hold-out or other option moves it."""
    target = plain.with_rule(options.given())
    if options.outcome is not None:
        return replace(target, outcome=place_of_class(options.outcome, target), focused=True)
    known = labels >= 0
    totals = totals_by(labels[known].astype(int), None if counts is None else counts[known], target.width)
    return replace(target, outcome=_usual_outcome(target, totals))


def _usual_outcome(target: Target, totals: Floats) -> int:
    places = _real_answers(target, totals)
    rarest = places[::-1][int(totals[places[::-1]].argmin())]
    if len(places) == 2 and totals[rarest] <= _SCARCE * totals[places].sum():
        return rarest
    if not isinstance(target.classes[0], str):
        return places[-1]
    keys = {label_key(target.classes[place]): place for place in places}
    return next((keys[word] for word in _AFFIRMATIVE if word in keys), rarest)


def _real_answers(target: Target, totals: Floats) -> list[int]:
    """The two commonest classes, and those others that are neither strays nor a way to say "don't know"."""
    second = np.sort(totals)[-2:][0]
    return [
        place
        for place, name in enumerate(target.class_names)
        if totals[place] >= second or (totals[place] >= _STRAY * second and not is_non_answer(name))
    ]


def with_class_weights(problem: Problem) -> tuple[Target, ...]:
    targets = []
    for target, truth in zip(problem.targets, problem.truth, strict=True):
        totals = totals_by(truth[problem.rows].astype(int), problem.weights, target.width)
        even = totals.sum() / np.count_nonzero(totals)
        targets.append(target.with_decision(class_weights=tuple((even / np.where(totals > 0, totals, even)).tolist())))
    return tuple(targets)

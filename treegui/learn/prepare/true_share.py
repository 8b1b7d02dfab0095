"""The option `true_share`, which weights the classes of an oversampled table back to their shares outside it."""

import numbers
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from treegui.base.arrays import totals_by
from treegui.base.errors import TreeguiError
from treegui.base.words import exact
from treegui.learn.problem import Problem
from treegui.model.deciding.payoffs import class_text, place_of_class

Shares = Mapping[str, float]
_ROUNDING = 1e-6  # Shares that were typed to a few digits may miss 100% by this much.
_TYPED = re.compile(r"\s*(?P<name>.+)=\s*(?P<number>\d*[.,]?\d+(e-?\d+)?)\s*(?P<percent>%?)\s*")


def checked_shares(given: Any) -> Shares | None:
    """From a mapping, or from text such as "yes=1.5%", in which semicolons part the classes."""
    if isinstance(given, str):
        given = [part for part in given.split(";") if part.strip()]
    if isinstance(given, list | tuple):
        given = dict(map(_typed_share, given))
    if not isinstance(given, Mapping):
        raise TreeguiError(f"true_share must be like {{'yes': 0.015}}, not {given!r}.")
    for name, share in given.items():
        if not isinstance(share, numbers.Real) or not 0 < float(share) < 1:
            raise TreeguiError(f"The true share of {name!r} must be above 0 and below 1 (100%), not {share!r}.")
    return {class_text(name): float(share) for name, share in given.items()} or None


def _typed_share(text: object) -> tuple[str, float]:
    found = _TYPED.fullmatch(str(text))
    if found is None:
        raise TreeguiError(f"Cannot understand {text!r}. Write a class and its true share, like yes=1.5%.")
    return found["name"].strip(), float(found["number"].replace(",", ".")) / (100 if found["percent"] else 1)


def shares_text(shares: Shares) -> str:
    """As they could be typed."""
    return "; ".join(f"{name}={exact(float(f'{100 * share:.12g}'))}%" for name, share in shares.items())


def with_true_share(problem: Problem, shares: Shares) -> Problem:
    """The classes that are not named share the rest, in the table's proportions."""
    target, labels, weights = problem.targets[0], problem.strata, problem.sample.weights
    if problem.counted:
        raise TreeguiError("A true share cannot be combined with so many counted rows. Multiply the counts instead.")
    totals, wanted = totals_by(labels, weights, target.width), np.zeros(target.width)
    for name, share in shares.items():
        wanted[place_of_class(name, target)] = share
    if not totals[wanted > 0].all():
        raise TreeguiError(f"A true share is given for a class of {target.name!r} that has no rows.")
    rest, others = 1 - wanted.sum(), totals * (wanted == 0)
    if rest < -_ROUNDING or (rest > _ROUNDING) != others.any():
        raise TreeguiError("The true shares must leave some share for the other classes, or add up to 100% for all.")
    wanted += rest * others / (others.sum() or 1)
    return replace(problem, weights=weights * (totals.sum() * wanted[labels] / totals[labels]), is_oversampled=True)


def with_shares_of(whole: Problem, part: Problem) -> Problem:
    """Some of a problem's rows, weighted so that their classes have the shares that they have in all of them."""
    if part.counted or len(part.rows) in (0, len(whole.rows)):
        return part
    wanted, found = (totals_by(rows.strata, rows.sample.weights, whole.strata.max() + 1) for rows in (whole, part))
    return replace(part, weights=part.sample.weights * wanted[part.strata] / found[part.strata])

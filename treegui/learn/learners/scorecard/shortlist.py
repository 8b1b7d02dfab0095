"""The questions that would gain most if no other points changed, from histograms of the errors in every leaf."""

import numpy as np

from treegui.base.arrays import Floats, Integers, Mask
from treegui.learn.engine.grower import Rules
from treegui.learn.learners.scorecard.bins import BLANK, N_BINS, Branch, Question, Rows

RIDGE = 1.0  # Added to each curvature during the search.
_LENGTH = 12  # A longer list finds no better scorecard.
_TIE = 1e-9


def shortlist(leaves: list[Branch], histograms: Floats, rows: Rows, rules: Rules, is_offered: Mask) -> list[Question]:
    """`histograms` has, for each leaf, feature and bin: the real rows, each output's errors, and their curvatures."""
    nominal = rows.is_nominal
    order = np.broadcast_to(np.arange(N_BINS), histograms.shape[:3]).copy()
    order[:, nominal] = _by_step(histograms[:, nominal])
    histograms[:, nominal] = np.take_along_axis(histograms[:, nominal], order[:, nominal, :, None], axis=2)

    # Blanks have the last bin, so they go right. Where there are any, they are also tried on the left.
    running = np.cumsum(histograms, axis=2)
    whole = running[:, :, -1:]
    gains = _gains(running, whole, rows.directions, rules)
    has_blanks = ~nominal & (histograms[0, :, BLANK, 0] > 0)
    blanks_go_left = np.zeros(gains.shape, bool)
    if has_blanks.any():
        with_blanks = running[:, has_blanks] + histograms[:, has_blanks, BLANK:]
        with_blanks[:, :, BLANK] = running[:, has_blanks, BLANK]  # That has them already.
        other = _gains(with_blanks, whole[:, has_blanks], rows.directions[has_blanks], rules) * (1 - _TIE)
        other[:, :, BLANK - 1 :] = 0
        blanks_go_left[:, has_blanks] = other > gains[:, has_blanks]
        gains[:, has_blanks] = np.maximum(gains[:, has_blanks], other)

    best = gains.max(axis=2) * is_offered
    best[[_depth(leaf) >= rules.max_depth for leaf in leaves]] = 0
    best[whole[:, 0, 0, 0] < rules.min_split] = 0
    found = []
    for flat in np.argsort(-best.ravel().astype(np.float32), kind="stable")[:_LENGTH].tolist():
        leaf, column = divmod(flat, best.shape[1])
        if best[leaf, column] > _TIE:
            last_left = int(gains[leaf, column].argmax())
            goes_right = np.ones(N_BINS, bool)
            goes_right[order[leaf, column, : last_left + 1]] = False
            goes_right[BLANK] &= not blanks_go_left[leaf, column, last_left]
            parent, side = leaves[leaf]
            found.append(Question(parent, side, column, goes_right))
    return found


def _depth(leaf: Branch) -> int:
    question, _ = leaf
    return 0 if question is None else question.depth + 1


def _errors_and_steps(totals: Floats) -> tuple[Floats, Floats]:
    errors, curvature = np.split(totals[..., 1:], 2, axis=-1)
    return errors, errors / (curvature + RIDGE)


def _gains(left: Floats, whole: Floats, directions: Integers, rules: Rules) -> Floats:
    right = whole - left
    errors, steps = zip(*map(_errors_and_steps, (left, right, whole)), strict=True)
    gains = (errors[0] * steps[0] + errors[1] * steps[1] - errors[2] * steps[2]).sum(axis=-1)
    is_allowed = np.minimum(left[..., 0], right[..., 0]) >= rules.min_leaf
    if directions.any():
        is_allowed &= directions[:, None] * (steps[1] - steps[0])[..., -1] >= 0
    return np.where(is_allowed, gains, 0)


def _by_step(histograms: Floats) -> Integers:
    """Categories in the order of their steps, for the output that they tell most about."""
    errors, steps = _errors_and_steps(histograms)
    telling = (steps * errors).sum(axis=2, keepdims=True).argmax(axis=3, keepdims=True)
    return np.argsort(np.take_along_axis(steps, telling, axis=3)[..., 0], axis=2, kind="stable")

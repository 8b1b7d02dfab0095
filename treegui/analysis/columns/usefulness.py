"""How much each column has to say about the target, whether or not the tree uses it."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Floats
from treegui.base.progress import Progress
from treegui.learn.importance import importance
from treegui.learn.learners.registry import learn
from treegui.learn.options import Options
from treegui.learn.prepare.setup import set_up
from treegui.learn.problem import Problem

# A small forest on a sample is enough to rank columns, and the user waits for it.
_MOST_ROWS = 5000
_TREES, _LEAVES, _SMALLEST_LEAF = 30, 24, 5


def sample_of(problem: Problem) -> Problem:
    """Some of the problem's rows, as a table of their own."""
    problem = problem.in_own_order()
    problem = problem.part(np.arange(min(len(problem.rows), _MOST_ROWS)))
    return replace(
        problem,
        truth=tuple(truth[problem.rows] for truth in problem.truth),
        columns=tuple(column[problem.rows] for column in problem.columns),
        rows=np.arange(len(problem.rows)),
    )


def feature_usefulness(sample: Problem, progress: Progress) -> Floats:
    """Each feature's importance in a small forest."""
    drawn = math.ceil(len(sample.features) / 3)
    forest = Options("forest", trees=_TREES, max_leaves=_LEAVES, min_leaf=_SMALLEST_LEAF, max_features=drawn)
    return importance(learn(sample, forest, progress.silent()).grown)


def column_usefulness(analysis: Analysis, progress: Progress) -> dict[str, float]:
    """On the training rows, and of unticked columns too. A date has the credit for its month and weekday."""
    every_column = replace(analysis.options, columns=None, ignore=(), monotonic=None, rotate=False)
    held = analysis.required_setup.held.times_used if analysis.rows.are_own else None
    sample = sample_of(set_up(analysis.opened, analysis.targets, every_column, progress, held).problem)
    found = defaultdict[str, float](float)
    for feature, share in zip(sample.features, feature_usefulness(sample, progress).tolist(), strict=True):
        found[(feature.inputs[0] if feature.is_date_part else feature.column).name] += share
    return dict(found)

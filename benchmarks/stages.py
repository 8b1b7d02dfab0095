"""python -m benchmarks.stages prints what the default tree loses without each of its stages.

Pooling shows no gain on these tables. It is for a column that is often blank and otherwise has many categories of
noise: without it, the tree lists dozens of those where it should ask whether the column is blank. Choosing the size by
cross-validation gains nothing, so it is no stage.
"""

from contextlib import ExitStack
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from benchmarks import accuracy, reliability
from treegui.learn.learners import registry
from treegui.learn.learners.guided import growth, learner, student
from treegui.learn.teaching import screen, selection
from treegui.learn.teaching.recent import Recent

_DRAWN_TABLES = 150
_FAULTS = ("splits pure noise", "uses a noise column", "splits one step again", "misses signal")


def _all_trusted(offered, task, fixed):
    return replace(offered, trusted=frozenset(feature.name for feature in offered.problem.features))


WITHOUT = {
    "nothing": [],
    "the screen": [(learner, "screened", _all_trusted)],
    "its second look": [(screen, "_SECOND_LOOK", 1e300)],
    "the teacher": [(learner, "_best", lambda plain, taught, problem: plain)],
    "looking ahead": [(student, "_MOST_LEAVES_TO_LOOK_AHEAD", 0)],
    "the test of each split": [(growth, "supported", lambda tree, **_: ~tree.is_leaf)],
    "the choice of a few sure splits": [
        (learner, "_best", lambda _, taught, __: taught.proposal(taught.selection.trusted))
    ],
    "expected rates": [(registry, "with_predictions", lambda tree, problem, algorithm: tree)],
    "pooling": [(selection, "_MAJOR_LEVELS", 10**9)],
}


def main():
    print(f"| without | skill | leaves | {' | '.join(_FAULTS)} | best chance too high by |")
    print("|---" * (len(_FAULTS) + 4) + "|")
    for stage, changes in WITHOUT.items():
        with ExitStack() as stack:
            for change in (*changes, (screen, "_recent", Recent())):
                stack.enter_context(patch.object(*change))
            scores = [accuracy.score("guided (default)", table) for table in accuracy.TUNED]
            drawn = reliability.judged(_DRAWN_TABLES, first_seed=0)
        skill, leaves = (np.mean([own[name] for own in scores]) for name in ("skill", "leaves"))
        faults = " | ".join(f"{drawn[fault].astype(float).mean():.0%}" for fault in _FAULTS)
        print(f"| {stage} | {skill:.3f} | {leaves:.0f} | {faults} | {100 * drawn.excess.mean():.1f} |", flush=True)


if __name__ == "__main__":
    main()

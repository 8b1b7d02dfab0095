import numpy as np
import pandas as pd
import pytest

from tests.analysis.editing.support import GOING, root_alone
from tests.support import yes_or_no
from treegui import TreeguiError
from treegui.analysis.editing import edits
from treegui.model.tree import Mark

X = np.arange(117) % 39
STEP = pd.DataFrame({"x": X, "y": yes_or_no(X > 20)})


@pytest.mark.parametrize("grow", [edits.grown_one_level, edits.regrown])
@pytest.mark.parametrize(
    ("frame", "options", "reason"),
    [
        (STEP, {"min_leaf": 100}, "117 rows cannot make two branches while “Smallest group” is 100"),
        (STEP, {"min_split": 200}, "This node has 117 rows, and .* is 200"),
        (STEP, {"min_gain": 0.9}, "gains as much as .*, which is 0.9"),
        (STEP.assign(x=X > 35), {"min_leaf": 20}, "leaves a branch under “Smallest group”, which is 20"),
        (STEP, {"algorithm": "chaid", "significance": 1e-90}, "is significant while"),
    ],
)
def test_the_true_reason_is_given(frame, options, reason, grow):
    with pytest.raises(TreeguiError, match=reason):
        grow(root_alone(frame, "y", **options), 0, GOING)


def test_rows_with_one_outcome_have_nothing_to_tell_apart():
    parted = edits.with_best_split(root_alone(STEP, "y"), 0, GOING)
    with pytest.raises(TreeguiError, match="all have the same outcome"):
        edits.with_best_split(parted, 1, GOING)


def test_a_leaf_that_the_method_would_not_split_can_be_split_by_hand():
    tree = edits.with_best_split(root_alone(STEP, "y", min_leaf=100), 0, GOING).model.tree
    assert tree.split(0).keys == (20.5,)
    assert tree.marked(Mark.UNDERSIZED)[1:].all()

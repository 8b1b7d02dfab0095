"""Groups of very few rows, which must give away no row's value, and a tree of one group."""

import numpy as np
import pandas as pd
import pytest

from tests.support import analyse
from treegui import TreeguiError
from treegui.analysis.binding import judged_on
from treegui.analysis.editing import edits
from treegui.base.progress import Progress
from treegui.model.tree import Split
from treegui.output.pictures.theme import LIGHT
from treegui.output.pictures.tree_picture import TreePicture
from treegui.present.nodes.card_notes import card_wording
from treegui.table.read import Table

AGES = np.arange(200.0)
SALARIES = pd.DataFrame(
    {"age": AGES, "salary": 1000 + 500 * (AGES >= 100) + np.random.default_rng(0).normal(0, 9, 200)}
)


def test_a_split_by_hand_leaves_one_amount_alone_only_if_the_smallest_group_allows_it():
    lone = Split(0, (199.0,))
    with pytest.raises(TreeguiError, match="Smallest group"):
        edits.with_split(edits.root_alone(analyse(SALARIES, "salary", holdout=0)), 0, lone, Progress())
    allowed = edits.root_alone(analyse(SALARIES, "salary", holdout=0, min_leaf=1))
    assert edits.with_split(allowed, 0, lone, Progress()).model.tree["rows"].tolist() == [200, 199, 1]


def test_next_months_card_has_no_figure_for_a_few_new_rows():
    later = SALARIES[:101].assign(salary=[*[1234.0] * 100, 7777.0])
    judged = judged_on(analyse(SALARIES, "salary", holdout=0, max_leaves=2), Table(later, "later"), Progress())
    many, one = (card_wording(judged)(leaf) for leaf in judged.model.tree.leaves.tolist())
    assert "1,234" in many.figure
    assert (one.figure[-2:], one.test_value) == ("→?", None)


def test_the_bar_of_a_single_group_starts_at_zero_and_ends_near_its_test_dot():
    analysis = edits.root_alone(analyse(SALARIES, "salary", holdout=0.25))
    bar, dot = TreePicture(analysis.model, wording=card_wording(analysis)).node_drawing(0, LIGHT).marks
    assert abs(dot.left - (bar.left + bar.width)) < bar.width / 5

"""Groups of very few rows, which must give away no row's value, and a tree of one group."""

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.support import FULL, analyse, grow, yes_or_no
from treegui import TreeguiError
from treegui.analysis.binding import judged_on
from treegui.analysis.editing import edits
from treegui.base.progress import Progress
from treegui.model.tree import Split
from treegui.output.pictures.theme import LIGHT
from treegui.output.pictures.tree_picture import TreePicture
from treegui.present.groups import groups_table
from treegui.present.nodes.card_notes import card_wording
from treegui.results.withholding import ranks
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
    later = SALARIES[:103].assign(salary=[*[1234.0] * 100, *[7777.0] * 3])
    judged = judged_on(analyse(SALARIES, "salary", holdout=0, max_leaves=2), Table(later, "later"), Progress())
    many, few = (card_wording(judged)(leaf) for leaf in judged.model.tree.leaves.tolist())
    assert "1,234" in many.figure
    assert (few.figure[-2:], few.test_value) == ("→?", None)


def month_with_lone_rows(seed, is_class):
    """A tree of eight groups, on a later table in which one or two of them have a single row."""
    random = np.random.default_rng(seed)
    levels = random.permutation(8)

    def table(sizes):
        group = np.repeat(np.arange(8), sizes)
        flags = yes_or_no(random.random(len(group)) < (levels[group] + 0.5) / 8)
        amounts = 100 + 20 * levels[group] + random.normal(size=len(group))
        return pd.DataFrame({"x": group + 0.5, "y": flags if is_class else amounts})

    analysis, sizes = grow(table([300] * 8), "y"), random.integers(8, 40, 8)
    sizes[random.choice(8, 1 + seed % 2, replace=False)] = 1
    return judged_on(analysis, Table(table(sizes), "later"), Progress())


@pytest.mark.parametrize("is_class", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_no_sum_or_difference_of_what_is_shown_is_one_rows_value(seed, is_class):
    judged = month_with_lone_rows(seed, is_class)
    tree, scores, wording = judged.model.tree, judged.held_scores[0], card_wording(judged)
    leaf_of_row, table = judged.leaves[judged.rows.tested.rows], groups_table(judged)
    # Each figure that is shown is the total of some rows.
    cards = [node for node in range(len(tree)) if "?" not in wording(node).figure or wording(node).test_value]
    totals = [tree.under(node)[leaf_of_row] for node in [0, *cards, *table.nodes[~np.isnan(table["rate"].values)]]]
    steps = ranks(scores.expected, scores.sample, scores.predicted)  # Those of the curves.
    totals += [steps <= step for step in np.unique(steps)]
    if is_class:
        totals += [scores.predicted == label for label in range(2)]
    known = np.array(totals, float)
    lone_rows = np.flatnonzero(np.bincount(leaf_of_row)[leaf_of_row] == 1)
    assert len(lone_rows) and (~np.isnan(table["rate"].values)).sum() >= 4
    for row in lone_rows:
        with_row = np.vstack([known, np.arange(len(leaf_of_row)) == row])
        assert np.linalg.matrix_rank(with_row) > np.linalg.matrix_rank(known)


def test_a_runs_groups_do_not_change_when_a_lone_row_trades_outcomes_with_its_partner(tmp_path):
    model = treegui.train(SALARIES.assign(salary=AGES // 50 * 500.5), "salary", task="regression", **FULL)
    later = SALARIES[:151].assign(salary=1000.0)
    for name, (own, partners) in {"a": (7777.0, 1000.0), "b": (1000.0, 7777.0)}.items():
        later.loc[[150, 149], "salary"] = own, partners
        later.to_csv(tmp_path / f"{name}.csv", index=False)
    first, second = (pd.read_csv(model.run(tmp_path / f"{name}.csv", tmp_path).folder / "groups.csv") for name in "ab")
    assert first["Rows"].tolist() == [1, 50, 50, 50]
    pd.testing.assert_frame_equal(first, second)


def test_the_bar_of_a_single_group_starts_at_zero_and_ends_near_its_test_dot():
    analysis = edits.root_alone(analyse(SALARIES, "salary", holdout=0.25))
    bar, dot = TreePicture(analysis.model, wording=card_wording(analysis)).node_drawing(0, LIGHT).marks
    assert abs(dot.left - (bar.left + bar.width)) < bar.width / 5

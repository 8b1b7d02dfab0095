"""A scorecard in the window: its trees, its table, its edits and every tab."""

import pytest
from PySide6.QtCore import Qt

from treegui.output.code.text import tree_text


@pytest.fixture
def scorer(user, customers):
    user.open(customers.drop(columns="value"))
    user.choose(user.space.settings.options.fields["algorithm"], "Scorecard")
    user.predict("churn")
    return user


def test_it_is_edited_and_undone_as_a_tree_is(scorer):
    panel, before, n_splits = scorer.space.tree, tree_text(scorer.model), scorer.model.n_splits
    assert panel.leaves.text() == f"{n_splits} questions" and n_splits > 1
    scorer.keys(panel.slider, Qt.Key.Key_Left)
    assert scorer.model.n_splits == n_splits - 1
    scorer.menu("Undo")

    scorer.toggle(1)
    assert len(scorer.model.trees[0]) == 1
    scorer.menu("Undo")
    assert tree_text(scorer.model) == before

    outline, features = scorer.model.outline, scorer.model.features
    node = next(node for node in range(1, len(outline)) if features[outline["feature"][node]].name == "calls")
    scorer.select(node)
    editor = scorer.space.node.splits.editor
    scorer.type(editor.cuts.field, "2")
    scorer.press("Use this split")
    assert scorer.model.outline.split(node).keys == (2,) and scorer.model.is_scorecard


def test_the_table_lists_every_leaf_and_picks_it(scorer):
    scorer.press("Table")
    table = scorer.space.tree.points.table
    assert table.isVisible() and table.content.n_rows == scorer.model.n_leaves + 1
    assert table.content.headings == ["Tree", "Rows", "Points", "Rule"] and not scorer.space.tree.legend.isVisible()
    scorer.cell(table, 1)
    assert scorer.space.node.heading.text() == f"Tree 1: {table.content.text(1, 2)}"


def test_every_tab_has_something_to_show(scorer):
    scorer.tab("What if?")
    added = scorer.space.what_if.path.text().replace("−", "-").splitlines()
    _, total = scorer.space.what_if.answer.text().replace("−", "-").splitlines()
    points = [int(added[0].removeprefix("Start at ")), *(int(line.partition(":")[0]) for line in added[1:])]
    assert total == f"Total: {sum(points)}" and len(points) == len(scorer.model.trees) + 1
    scorer.tab("Rules")
    assert scorer.space.rules.table.content.n_rows == scorer.model.banded.n_leaves
    scorer.select(len(scorer.model.outline) - 1)
    for name in ("Data", "Regions", "Evaluation"):
        scorer.tab(name)
    pages = scorer.space.evaluation.list
    for place in range(pages.count()):
        pages.setCurrentRow(place)
        scorer.wait()
    assert not scorer.told


def test_the_regions_show_the_column_of_the_picked_tree(scorer):
    scorer.tab("Regions")
    outline, regions = scorer.model.outline, scorer.space.tree.regions
    for top in outline.children(0):
        scorer.select(top)
        assert scorer.model.features[outline["feature"][top]].name in (regions.across.value, regions.up.value)

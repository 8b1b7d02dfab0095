"""A scorecard in the window: its trees, its table, its edits and every tab."""

import pytest

from tests.gui.user import open_section
from treegui.gui.shell.context import PageName
from treegui.output.code.text import tree_text


@pytest.fixture
def scorer(user, customers):
    user.open(customers.drop(columns="value"))
    user.choose(user.space.settings.options.fields["algorithm"], "Scorecard")
    user.predict("churn")
    return user


def test_it_is_edited_and_undone_as_a_tree_is(scorer):
    panel, before, n_splits = scorer.space.tree, tree_text(scorer.model), scorer.model.n_splits
    assert panel.sizing.size_text.text() == f"{n_splits} questions" and n_splits > 1
    scorer.click(panel.sizing.smaller)
    assert scorer.model.n_splits == n_splits - 1
    scorer.menu("Undo")

    scorer.toggle(1)
    assert len(scorer.model.trees[0]) == 1
    scorer.menu("Undo")
    assert tree_text(scorer.model) == before

    outline, features = scorer.model.outline, scorer.model.features
    node = next(node for node in range(1, len(outline)) if features[outline["feature"][node]].name == "calls")
    scorer.select(node)
    editor = open_section(scorer, scorer.space.node.splits).editor
    scorer.type(editor.cuts.field, "2")
    scorer.press("Use this split")
    assert scorer.model.outline.split(node).keys == (2,) and scorer.model.has_points


def test_the_table_lists_every_leaf_and_picks_it(scorer):
    scorer.press("Table")
    table = scorer.space.tree.points.table
    assert table.isVisible() and table.content.n_rows == scorer.model.n_leaves + 1
    assert table.content.headings == ["Tree", "Rule", "Points", "Rows"] and not scorer.space.tree.legend.isVisible()
    scorer.cell(table, 1)
    assert scorer.space.node.figure.text() == table.content.text(1, 2)


def test_every_page_has_something_to_show(scorer):
    scorer.turn_to(PageName.DECIDE)
    assert scorer.space.decide.table.content.n_rows == scorer.model.banded.n_leaves
    scorer.turn_to(PageName.TREE)
    scorer.select(len(scorer.model.outline) - 1)
    for content in scorer.space.node.sections:
        open_section(scorer, content)
    for name in ("Regions", "Rows", "Pruning"):
        scorer.press(name)
    for page in PageName:
        scorer.turn_to(page)
    assert not scorer.told


def test_a_typed_case_adds_up(scorer):
    scorer.turn_to(PageName.APPLY)
    case = scorer.space.apply.case
    start, *added = (step.replace("−", "-") for step in scorer.column(case.steps, "Step"))
    points = [int(start.removeprefix("Start at ")), *(int(line.partition(":")[0]) for line in added)]
    assert case.conclusion.text().replace("−", "-") == f"Total: {sum(points)}"
    assert len(added) == len(scorer.model.trees)


def test_the_regions_show_the_column_of_the_picked_tree(scorer):
    scorer.press("Regions")
    scorer.press("Follow group")
    outline, regions = scorer.model.outline, scorer.space.tree.regions
    for top in outline.children(0):
        scorer.select(top)
        assert scorer.model.features[outline["feature"][top]].name in (regions.across.value, regions.up.value)

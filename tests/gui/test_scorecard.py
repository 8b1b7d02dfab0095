"""A scorecard in the window: its table, its edits and every page."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from treegui.gui.shell.context import PageName
from treegui.output.code.text import tree_text


@pytest.fixture
def scorer(user, customers):
    user.open(customers.drop(columns="value"))
    user.choose(user.space.settings.options.fields["algorithm"], "Scorecard")
    user.predict("churn")
    return user


def pick(user, column):
    """Clicks the column's first line that has points, and gives the model's line."""
    view, model = user.space.tree.points, user.model
    line, box = next(
        (line.attribute, box)
        for line, box in view.boxes()
        if model.features[line.attribute.feature].name == column and line.attribute.passing
    )
    user.click(view.table, box.center().toPoint())
    return model.lines[line.line]


def picked_line(user):
    return user.model.lines[user.session.selection.attribute.line]


def test_the_table_stands_in_place_of_the_tree_and_the_slider_changes_its_size(scorer):
    panel, n_lines = scorer.space.tree, len(scorer.model.lines)
    assert panel.points.isVisible() and not panel.view.isVisible() and n_lines > 1
    before = panel.sizing.size_text.text()
    scorer.click(panel.sizing.smaller)
    assert len(scorer.model.lines) < n_lines and panel.sizing.size_text.text() != before


def test_a_line_is_moved_named_removed_and_brought_back(scorer):
    before, panel = tree_text(scorer.model), scorer.space.line
    keys = (1.0, 6.0)[: len(pick(scorer, "calls").splits[-1].keys)]
    assert panel.isVisible() and panel.condition.text().startswith("calls")
    scorer.type(panel.cuts.field, "1, 2, 3")
    scorer.press("Use this line")
    assert panel.fault.isVisible() and tree_text(scorer.model) == before

    scorer.type(panel.cuts.field, ", ".join(map(str, keys)))
    scorer.type(panel.name, "Callers")
    scorer.press("Use this line")
    assert picked_line(scorer).splits[-1].keys == keys and "“Callers”" in tree_text(scorer.model)
    scorer.keys(scorer.space.tree.points, Qt.Key.Key_Delete)
    assert "Callers" not in tree_text(scorer.model)
    scorer.menu("Undo")
    scorer.menu("Undo")
    assert tree_text(scorer.model) == before and not scorer.told


def test_every_page_has_something_to_show(scorer):
    scorer.turn_to(PageName.DECIDE)
    assert scorer.space.decide.table.content.n_rows == scorer.model.banded.n_leaves
    scorer.turn_to(PageName.TREE)
    scorer.keys(scorer.space.tree.points, Qt.Key.Key_Down, Qt.Key.Key_Down)
    assert scorer.space.tree.points.place_picked() == 1
    for name in ("Regions", "Rows", "Pruning"):
        scorer.press(name)
    for page in PageName:
        scorer.turn_to(page)
    assert not scorer.told


def test_a_typed_case_adds_up_by_column(scorer):
    scorer.turn_to(PageName.APPLY)
    case = scorer.space.apply.case
    start, *added = (step.replace("−", "-") for step in scorer.column(case.steps, "Step"))
    points = [int(start.removeprefix("Start at ")), *(int(line.partition(":")[0]) for line in added)]
    assert case.conclusion.text().replace("−", "-").splitlines()[0] == f"Total: {sum(points)}"
    assert len(added) == len(scorer.model.lines_by_feature)


def test_the_regions_show_the_column_of_the_picked_line(scorer):
    scorer.press("Regions")
    scorer.press("Follow group")
    view, regions = scorer.space.tree.points, scorer.space.tree.regions
    for line, _ in view.boxes():
        view.pick(line)
        scorer.wait()
        assert scorer.model.features[line.attribute.feature].name in (regions.across.value, regions.up.value)


def test_a_line_is_added_from_the_menu_and_found_by_its_column(scorer):
    panel, n_lines = scorer.space.tree, len(scorer.model.lines)
    panel.points.add_menu.aboutToShow.emit()
    scorer.menu("A Slope", next(at for at in panel.points.add_menu.findChildren(QMenu) if at.title() == "age"))
    assert len(scorer.model.lines) == n_lines + 1 and picked_line(scorer).slope and picked_line(scorer).is_edited
    scorer.menu("Find")
    scorer.type(panel.search, "CALLS")
    assert scorer.model.features[picked_line(scorer).feature].name == "calls"

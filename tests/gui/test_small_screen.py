"""A screen of 1366×768 at 150% has 910×480 pixels for a window, less its title and the task bar."""

import pytest
from PySide6.QtCore import QRect
from PySide6.QtWidgets import QAbstractButton, QComboBox

from treegui.gui.export.sheet import ExportSheet
from treegui.gui.shell.context import PageName

WIDTH, HEIGHT = 910, 440


def is_whole(widget):
    return widget.visibleRegion().boundingRect() == widget.rect() and widget.width() >= widget.minimumSizeHint().width()


@pytest.fixture
def laptop(user, customers):
    user.window.resize(WIDTH, HEIGHT)
    user.open(
        customers.rename(columns={"churn": "翌月までに契約を解約したかどうか"}), "顧客の契約と解約についての調査.csv"
    )
    user.predict("翌月までに契約を解約したかどうか")
    return user


def test_the_frames_controls_are_whole_and_apart(laptop):
    space = laptop.space
    for page in PageName:
        laptop.turn_to(page)
        assert laptop.window.size().toTuple() == (WIDTH, HEIGHT) and space.pages[page].width() == space.stack.width()
    laptop.turn_to(PageName.DATA)
    for part in (space.top, space.rail, space.data):
        controls = [*part.findChildren(QAbstractButton), *part.findChildren(QComboBox)]
        boxes = [
            QRect(it.mapTo(space, it.rect().topLeft()), it.size()) for it in controls if it.isVisible() and is_whole(it)
        ]
        assert len(boxes) == sum(control.isVisible() for control in controls)
        assert sum(box.intersects(other) for box in boxes for other in boxes) == len(boxes)


def test_the_export_sheet_fits(laptop):
    laptop.click(laptop.space.top.export)
    sheet = laptop.window.findChild(ExportSheet)
    for place in range(sheet.formats.count()):
        sheet.formats.setCurrentRow(place)
    laptop.wait()
    assert sheet.width() <= WIDTH and sheet.height() <= HEIGHT and is_whole(sheet.save)


def test_decide_fits_several_classes_and_says_which_ranks_them(user, customers):
    user.window.resize(WIDTH, HEIGHT)
    kinds = [("youngest", "middling", "veterans")[place % 3] for place in range(150)]
    user.open(customers[["age"]].head(150).assign(code=[place % 3 for place in range(150)], kind=kinds))
    user.predict("kind")
    user.turn_to(PageName.DECIDE)
    decide, target = user.space.decide, user.model.target
    assert decide.table.horizontalScrollBar().maximum() == 0
    assert f"ranked by their chance of “{target.class_names[target.outcome]}”" in decide.heading.line.text()


def test_a_long_name_is_cut_short_in_the_regions_choosers(user, customers):
    name = "the age of the customer in whole years on the day that the contract was first signed"
    user.window.resize(WIDTH, HEIGHT)
    user.open(customers.rename(columns={"age": name}))
    user.predict("churn")
    user.space.tree.beside.show_panel(regions := user.space.tree.regions)
    user.wait()
    user.choose(regions.across, f"→ {name}")
    assert regions.across.shown_text().endswith("…") and name in regions.across.toolTip()


def test_deciding_by_a_budget_needs_no_scrolling_on_a_laptop(analyst):
    page = analyst.space.decide
    analyst.window.resize(1366, 680)
    analyst.turn_to(PageName.DECIDE)
    analyst.click(page.budget.is_used)
    assert is_whole(page.chart) and is_whole(page.save)

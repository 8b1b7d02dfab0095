import pptx
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAccessible, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtWidgets import QApplication, QPushButton

from tests.gui.user import open_section
from tests.output.drawn.support import staircase
from tests.output.support import svg_texts
from tests.support import example
from treegui.analysis.project import load_project
from treegui.base.progress import Progress


def test_a_likely_target_or_any_column_is_one_click_away(user, customers):
    user.open(customers)
    preview = user.space.tree.preview
    offers = [offer for offer in preview.findChildren(QPushButton) if offer.isVisible()]
    user.click(offers[0])
    assert user.session.targets == ("churn",) and user.view.isVisible()
    user.menu("Undo")
    tiles = preview.tiles
    user.click(tiles.viewport(), tiles.visualRect(tiles.model().index(3, 0)).center())
    assert user.session.targets == ("spend",)


def test_the_keyboard_alone_chooses_the_target(user, customers):
    user.open(customers)
    preview = user.space.tree.preview
    preview.setFocus()
    user.keys(user.window.focusWidget(), Qt.Key.Key_Return)
    assert user.session.targets == ("churn",)
    user.menu("Undo")
    preview.tiles.setFocus()
    preview.tiles.setCurrentIndex(preview.tiles.model().index(3, 0))
    user.keys(preview.tiles, Qt.Key.Key_Return)
    assert user.session.targets == ("spend",)


def test_the_down_arrow_goes_through_the_groups_as_they_are_drawn(analyst):
    picture = analyst.view.picture
    leaves = sorted(picture.tree.leaves.tolist(), key=lambda leaf: picture.box(leaf).top())
    analyst.select(leaves[0])
    for leaf in leaves[1:]:
        analyst.keys(analyst.view, Qt.Key.Key_Down)
        assert analyst.session.node == leaf


def test_a_button_stays_under_the_pointer_when_it_opens_a_panel(analyst, qtbot):
    page = analyst.space.tree
    qtbot.waitUntil(lambda: page.sizing.width() == page.sizing.sizeHint().width())
    rows = page.beside.buttons[page.rows]
    place = rows.mapTo(analyst.window, QPoint())
    analyst.click(rows)
    assert page.rows.isVisible() and rows.mapTo(analyst.window, QPoint()) == place


def test_picking_moves_nothing_and_the_map_comes_with_zooming(analyst):
    view, minimap = analyst.view, analyst.space.tree.minimap
    while analyst.model.n_leaves < 16:
        analyst.click(analyst.space.tree.sizing.larger)
    nodes = range(len(analyst.model.tree))
    places = [view.mapTo(analyst.window, analyst.card(node)) for node in nodes]
    for node in (1, nodes[-1]):
        analyst.select(node)
        assert [view.mapTo(analyst.window, analyst.card(node)) for node in nodes] == places
    assert view.shows_all and not minimap.isVisible()
    view.zoom(3)
    assert minimap.isVisible()


def test_the_first_tree_is_laid_out_for_the_room_that_it_gets(user):
    user.open(staircase(16))
    widths = []
    user.view.moved.connect(lambda: user.view.picture and widths.append(user.view.picture.size.width()))
    user.predict("Sale_Price")
    user.space.tree.invalidate()
    user.wait()
    assert widths[0] == pytest.approx(widths[-1], rel=0.02)


def test_the_size_steps_one_split_at_a_time_even_where_pruning_would_take_several(user):
    user.open(example("iris"))
    user.choose(user.space.settings.options.fields["algorithm"], "CART")
    user.predict("species")
    sizing, sizes = user.space.tree.sizing, []
    while sizing.larger.isEnabled():
        user.click(sizing.larger)
    largest = user.model.n_leaves
    assert len(user.session.analysis.sizes[0]) == largest > 5
    while sizing.smaller.isEnabled():
        user.keys(user.view, "[")
        sizes.append(user.model.n_leaves)
    assert sizes == list(range(largest - 1, 0, -1))


def test_the_focus_starts_on_the_tree_and_home_prunes_nothing(analyst):
    assert analyst.window.focusWidget() is analyst.view
    analyst.click(analyst.space.tree.sizing.slider)
    leaves = analyst.model.n_leaves
    analyst.keys(analyst.window.focusWidget(), Qt.Key.Key_Home)
    assert (analyst.model.n_leaves, analyst.session.node) == (leaves, 0)


def test_a_screen_reader_finds_each_node_in_reading_order(analyst, qtbot):
    tree, reader = analyst.model.tree, QAccessible.queryAccessibleInterface(analyst.view)

    def names():
        found = [reader.child(place) for place in range(reader.childCount())]
        return [child.text(QAccessible.Text.Name) for child in found if child.role() == QAccessible.Role.StaticText]

    qtbot.waitUntil(lambda: len(names()) == len(tree))
    assert names()[0].startswith("All rows, ") and "450 rows" in names()[0]
    assert ["predicts" in name for name in names()] == tree.is_leaf[analyst.view.picture.reading_order].tolist()


def test_a_group_gives_its_counts_its_rows_and_its_maths(analyst, customers):
    analysis, panel = analyst.session.analysis, analyst.space.node
    leaf = int(analysis.model.tree.leaves[0])
    analyst.select(leaf)
    left = (customers.churn == "yes")[analysis.leaves == leaf]
    is_test = left.index.isin(analysis.setup.held_out)
    training, test = left[~is_test], left[is_test]
    assert panel.figure.text() == f"{training.mean():.0%}"
    assert (
        panel.summary.counts == f"{training.sum()} of {len(training)} rows. In test rows, {test.sum()} of {len(test)}."
    )
    figures = open_section(analyst, panel.maths).figures.content
    gini = 2 * training.mean() * (1 - training.mean())
    assert ("Gini", f"{gini:.3f}") in [(figures.text(line, 0), figures.text(line, 1)) for line in range(figures.n_rows)]
    analyst.press("See its rows")
    assert analyst.view.isVisible() and analyst.space.tree.rows.table.content.n_rows == len(left)


def test_a_trackpad_pans_by_scrolling_and_zooms_by_pinching(analyst):
    view, start, scale = analyst.view, analyst.card(0), analyst.view.scale
    at, no_button, no_key = QPointF(start), Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    scroll = QWheelEvent(at, at, QPoint(0, 40), QPoint(0, 80), no_button, no_key, Qt.ScrollPhase.ScrollUpdate, False)
    QApplication.sendEvent(view, scroll)
    assert view.scale == scale and analyst.card(0) == start + QPoint(0, 40)
    device = QPointingDevice.primaryPointingDevice()
    pinch = QNativeGestureEvent(Qt.NativeGestureType.ZoomNativeGesture, device, 2, at, at, at, 0.5, QPointF())
    QApplication.sendEvent(view, pinch)
    assert view.scale == 1.5 * scale


def test_a_title_is_undone_outlasts_retraining_and_goes_into_projects_and_exports(analyst):
    analyst.fills.append(lambda dialog: dialog.focusWidget().setText("Who leaves"))
    analyst.click(analyst.space.tree.answer.title, QPoint(20, 8))
    analyst.menu("Undo Change the title")
    assert analyst.space.tree.answer.shown.title.endswith("most about churn")
    analyst.menu("Redo")
    analyst.menu("Retrain")
    analyst.files.append("a.treegui")
    analyst.menu("Save Project")
    analyst.export("SVG", "a.svg")
    analyst.export("PowerPoint", "a.pptx")
    assert load_project(analyst.folder / "a.treegui", Progress()).title == "Who leaves"
    assert svg_texts(analyst.folder / "a.svg")[0] == "Who leaves"
    assert pptx.Presentation(analyst.folder / "a.pptx").core_properties.title == "Who leaves"


def test_the_tree_stays_whole_beside_the_regions(analyst):
    analyst.select(1)
    analyst.menu("Regions Beside the Tree")
    assert analyst.space.tree.regions.isVisible() and analyst.view.is_fitted and analyst.view.shows_all


def test_the_points_of_the_regions_follow_a_change_of_size(analyst):
    analyst.menu("Regions Beside the Tree")
    beside, regions = analyst.space.tree.beside, analyst.space.tree.regions
    regions.chart.grab()
    beside.setSizes([300, beside.width() - 300])
    analyst.wait()
    kept = regions.chart.grab().toImage()
    regions.chart.show_drawing(lambda _: None)
    regions.invalidate()
    analyst.wait()
    assert regions.chart.grab().toImage() == kept


def test_the_group_panel_is_as_wide_as_its_content(analyst):
    analyst.select(0)
    panel = analyst.space.node
    for content in panel.sections:
        open_section(analyst, content)
        assert panel.area.widget().width() <= panel.area.viewport().width()

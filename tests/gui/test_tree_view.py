import pptx
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtWidgets import QApplication, QPushButton, QScrollArea

from tests.output.drawn.support import staircase
from tests.output.support import svg_texts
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
    user.click(tiles.viewport(), tiles.visualRect(tiles.model().index(3)).center())
    assert user.session.targets == ("spend",)


def test_the_tree_stays_whole_when_a_node_is_picked_and_the_minimap_is_beside_it(analyst):
    slider, view, minimap = analyst.space.tree.sizing.slider, analyst.view, analyst.space.tree.minimap
    while analyst.model.n_leaves < 12:
        analyst.keys(slider, Qt.Key.Key_Right)
    width = view.width()
    analyst.select(1)
    assert view.width() < width and view.shows_all and not minimap.isVisible()
    view.zoom(3)
    analyst.wait()
    assert (
        minimap.isVisible()
        and minimap.mapTo(analyst.window, minimap.rect().bottomLeft()).y() < view.mapTo(analyst.window, QPoint()).y()
    )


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
    analyst.fills.append(lambda dialog: dialog.field.setText("Who leaves"))
    analyst.click(analyst.space.tree.legend, QPoint(20, 8))
    analyst.menu("Undo Change the title")
    assert analyst.space.tree.legend.title.text == "What predicts churn"
    analyst.menu("Redo")
    analyst.menu("Retrain")
    for name, entry in {"a.treegui": "Save Project", "a.svg": "Picture of the Tree", "a.pptx": "PowerPoint"}.items():
        analyst.files.append(name)
        analyst.menu(entry)
    assert load_project(analyst.folder / "a.treegui", Progress()).title == "Who leaves"
    assert svg_texts(analyst.folder / "a.svg")[0] == "Who leaves"
    assert pptx.Presentation(analyst.folder / "a.pptx").slides[0].shapes.title.text == "Who leaves"


def test_the_tabs_make_way_for_a_large_tree_until_they_are_asked_for(user):
    user.open(staircase(16))
    user.predict("Sale_Price")
    tabs = user.space.tabs
    assert tabs.is_folded and tabs.height() < 40 and user.view.shows_all
    user.tab("Rules")
    assert tabs.height() > 150
    user.press("Top-down" if user.view.picture.sideways else "Left to right")
    assert tabs.height() > 150
    user.press("Hide")
    assert tabs.height() < 40


def test_the_tree_stays_whole_beside_the_regions(analyst):
    analyst.select(1)
    analyst.menu("Regions Beside the Tree")
    assert analyst.view.is_fitted and analyst.view.shows_all


def test_the_node_panel_is_as_wide_as_its_content(analyst):
    analyst.select(0)
    area = analyst.space.node.findChild(QScrollArea)
    assert area.widget().minimumSizeHint().width() <= area.width() - area.verticalScrollBar().sizeHint().width()

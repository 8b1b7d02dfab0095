"""Pruning, editing and selecting, each with the mouse."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QTextDocument, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QSlider,
    QToolTip,
)

from tests.gui.user import open_section, pick_candidate
from tests.support import AWKWARD, example
from treegui.gui.shell.context import PageName
from treegui.model.tree import Mark

KEY = Qt.Key


def test_a_handle_prunes_and_everything_follows(analyst, qtbot):
    analyst.menu("Regions Beside")
    qtbot.waitUntil(lambda: not analyst.space.tree._settling.isActive())  # The tree then moves to fit its new width.
    analyst.wait()

    def seen():
        return (
            analyst.view.picture.tree.n_leaves,
            analyst.space.tree.answer.shown.line,
            len(analyst.space.tree.regions.drawing.regions.patches),
        )

    before = seen()
    QTest.mouseMove(analyst.view, analyst.view.handle_at(0).toPoint())
    analyst.wait()
    assert "→ 1 group" in QToolTip.text()
    analyst.toggle(0)
    after = seen()
    assert (after[0], after[2]) == (1, 1) and after[1] != before[1]
    assert "possibly optimistic" in analyst.space.tree.answer.shown.line
    analyst.menu("Undo Prune")
    assert seen() == before
    analyst.menu("Redo Prune")
    assert seen() == after
    analyst.toggle(0)
    assert seen()[::2] == before[::2]


def test_the_slider_is_one_undo_step(analyst):
    slider, before = analyst.space.tree.sizing.slider, analyst.model.n_leaves
    for _ in range(2):
        analyst.click(slider, QPoint(slider.width() - 3, slider.height() // 2))
    assert analyst.model.n_leaves > before
    analyst.menu("Undo Change the size")
    assert analyst.model.n_leaves == before


def test_zoom_pan_minimap_fit_and_turn(analyst):
    view, start = analyst.view, analyst.card(0)
    wheel = QWheelEvent(
        QPointF(start),
        QPointF(),
        QPoint(),
        QPoint(0, 600),
        Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.NoModifier,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    scale = view.scale
    QApplication.sendEvent(view, wheel)
    assert view.scale > 2 * scale and (analyst.card(0) - start).manhattanLength() < 4
    analyst.drag(view, QPoint(20, 20), QPoint(70, 50))
    assert (analyst.card(0) - start - QPoint(50, 30)).manhattanLength() < 4
    minimap = analyst.space.tree.minimap
    analyst.click(minimap, minimap.rect().bottomLeft() + QPoint(4, -2))
    assert view.area().center().y() > 0.8 * view.picture.size.height()
    analyst.click(analyst.space.tree.fit)
    assert analyst.card(0) == start and not minimap.isVisible()
    analyst.click(analyst.space.tree.turn)
    assert analyst.card(1).y() == analyst.card(2).y() > analyst.card(0).y()


def test_keys_search_and_focus(analyst):
    analyst.keys(analyst.view, KEY.Key_Right, KEY.Key_Right)
    order = analyst.view.picture.reading_order
    assert analyst.session.node == order[1]
    analyst.keys(analyst.view, KEY.Key_Right, KEY.Key_Right, KEY.Key_Right, KEY.Key_Down)
    assert analyst.session.node == order[analyst.model.tree.is_leaf[order]][1]
    analyst.keys(analyst.view, KEY.Key_Home, KEY.Key_Space)
    assert analyst.model.n_leaves == 1
    analyst.keys(analyst.view, KEY.Key_Space)
    analyst.menu("Find")
    analyst.type(analyst.space.tree.search, "BASIC")
    assert ("plan", "is basic") in analyst.space.node.summary.conditions
    node = analyst.session.node
    QTest.mouseDClick(analyst.view, Qt.MouseButton.LeftButton, pos=analyst.card(node))
    analyst.wait()
    assert analyst.view.picture.root == node and not analyst.view.picture.shows(0)
    analyst.press("Whole tree")
    assert analyst.view.picture.shows(0)


def test_another_candidate_with_a_typed_and_a_second_cut(analyst):
    analyst.select(0)
    editor = pick_candidate(analyst, "spend")
    analyst.type(editor.cuts.field, "lots")
    assert "not a number" in editor.preview.text()
    analyst.type(editor.cuts.field, "40, 80,5")
    analyst.choose(editor.blanks, "Blank cells go to branch B")
    assert editor.preview.text().count("rows") == 3
    analyst.press("Use this split")
    split = analyst.model.tree.split(0)
    assert (analyst.model.features[split.feature].name, split.keys, split.blank_branch) == ("spend", (40, 80.5), 1)


def test_dragging_a_threshold_previews_its_children(analyst):
    analyst.select(0)
    editor = pick_candidate(analyst, "age")
    before, height = editor.preview.text(), editor.cuts.chart.plot.vb.viewRange()[1][1] / 2
    analyst.drag(
        editor.cuts.chart.viewport(),
        analyst.spot(editor.cuts.chart, editor.split.keys[0], height),
        analyst.spot(editor.cuts.chart, 55, height),
    )
    assert editor.preview.text() != before
    analyst.press("Use this split")
    assert analyst.model.tree.split(0).keys[0] == pytest.approx(55, abs=1)


def test_regrouping_categories(analyst):
    analyst.select(0)
    editor = pick_candidate(analyst, "plan")
    names = [text.split()[0] for text in analyst.column(editor.groups.table, "Category (rows)")]
    analyst.cell(editor.groups.table, names.index("max"), 4)
    analyst.press("Use this split")
    assert {"plan is basic", "plan is max", "plan is family or plus"} <= set(analyst.conditions)


def test_the_table_of_thresholds(user):
    user.open(example("bankruptcy"))
    fields = user.space.settings.options.fields
    user.choose(fields["algorithm"], "ID3")
    user.predict("bankrupt")
    user.select(0)
    editor = open_section(user, user.space.node.splits).editor
    user.click(editor.cuts.as_table)
    assert user.column(editor.cuts.table, "Entropy left") == ["0.925", "0.629", "0.863", "0.848", "0.743", "0.925"]
    user.cell(editor.cuts.table, 4)
    user.press("Use this split")
    assert user.conditions[0] == "late_payments < 5"


def test_split_regrow_lock_name_and_retrain(analyst):
    leaves = analyst.model.n_leaves
    analyst.select(int(analyst.model.tree.leaves[0]))
    analyst.menu("Split This Group")
    assert analyst.model.n_leaves == leaves + 1
    analyst.fills.append(lambda dialog: dialog.focusWidget().setText("Young & restless"))
    analyst.press("Name")
    analyst.menu("Lock Split")
    analyst.press("Settings")
    analyst.type(analyst.space.settings.options.fields["min_leaf"], "25")
    tree = analyst.model.tree
    assert [tree.names[node] for node in np.flatnonzero(tree.marked(Mark.LOCKED))] == ["Young & restless"]
    analyst.select(0)
    analyst.menu("Regrow Below")
    assert analyst.model.tree.marked(Mark.LOCKED).any()
    sureness = open_section(analyst, analyst.space.node.sureness)
    assert sureness.text.text().startswith("In 150 test rows it is")
    assert analyst.column(sureness.table, "Column")[0] in ("age", "plan")


def test_one_selection_everywhere(analyst):
    space, leaf = analyst.space, int(analyst.model.tree.leaves[1])
    analyst.select(leaf)
    analyst.turn_to(PageName.DATA)
    assert set(analyst.column(space.data.table, "Group")) == {"2"}
    analyst.menu("Copy Its Rows")
    assert QApplication.clipboard().text().count("\n") == 1 + space.data.table.content.n_rows
    analyst.turn_to(PageName.DECIDE)
    numbers = analyst.column(space.decide.table, "Group")
    assert [number for row, number in enumerate(numbers) if space.decide.table.content.tint(row, 0)] == ["2"]
    analyst.cell(space.decide.table, numbers.index("3"), 0)
    assert analyst.view.node == analyst.model.tree.leaves[2]
    analyst.turn_to(PageName.DATA)
    analyst.click(space.data.only)
    analyst.cell(space.data.table, analyst.column(space.data.table, "Group").index("1"))
    assert analyst.view.node == analyst.model.tree.leaves[0]


def test_regions_select_and_their_edges_drag(analyst):
    tab = analyst.space.tree.regions
    analyst.menu("Regions Beside")
    analyst.choose(tab.across, "→ age")
    analyst.choose(tab.up, "↑ calls")
    edge = next(edge for edge in tab.drawing.regions.edges if edge.axis == 0)
    analyst.drag(tab.chart.viewport(), analyst.spot(tab.chart, edge.value, 6.5), analyst.spot(tab.chart, 45, 6.5))
    assert analyst.model.tree.split(edge.node).keys[0] == pytest.approx(45, abs=0.5)
    analyst.click(tab.chart.viewport(), analyst.spot(tab.chart, 30, 6.5))
    assert analyst.view.node == analyst.model.tree.leaves[0]
    analyst.click(tab.chart.viewport(), analyst.spot(tab.chart, tab.drawing.x[0], tab.drawing.y[0]))
    assert analyst.view.node == analyst.session.analysis.leaves[analyst.session.selection.row]


def test_regions_hold_still_unless_asked_to_follow_the_picked_group(analyst):
    panel, tree = analyst.space.tree.regions, analyst.model.tree
    analyst.press("Regions")
    before = panel.drawing
    assert before.is_test.sum() == np.isin(before.regions.rows, analyst.session.analysis.setup.held_out).sum() > 0
    node = next(node for node in range(1, len(tree)) if not tree.is_leaf[node])
    analyst.select(node)
    analyst.click(analyst.space.tree.sizing.larger)
    assert panel.drawing.regions.axes == before.regions.axes and np.array_equal(panel.drawing.x, before.x)
    analyst.press("Follow group")
    found, tree = panel.drawing.regions, analyst.model.tree
    assert len(found.rows) and tree.under(node)[analyst.session.analysis.leaves[found.rows]].all()
    assert any(edge.node == node for edge in found.edges)


def test_ticks_choose_columns_and_bring_identifiers_back(analyst):
    columns = analyst.space.settings.columns
    for place, name, is_used in ((1, "age", False), (0, "customer_id", True), (1, "age", True)):
        analyst.click(columns.viewport(), columns.visualItemRect(columns.item(place)).topLeft() + QPoint(10, 16))
        assert (name not in analyst.session.analysis.setup.left_out) == is_used


def test_only_options_that_apply_are_offered(analyst):
    settings, fields = analyst.space.settings, analyst.space.settings.options.fields
    analyst.press("More settings")
    assert fields["prune"].isVisible() and not fields["trees"].isVisible()
    directions = [settings.columns.menu_for(settings.columns.names[place]).actions()[-1] for place in (1, 4)]
    assert [action.isEnabled() for action in directions] == [True, False]
    analyst.choose(fields["algorithm"], "ID3")
    analyst.predict("spend")
    assert analyst.model.algorithm == "guided"
    methods = fields["algorithm"]
    assert not fields["balance"].isEnabled() and not methods.model().item(methods.findText("ID3")).isEnabled()
    analyst.type(fields["max_leaves"], "0")
    assert "Most groups must be" in analyst.told.pop()


def test_an_ensemble_opens_on_its_drivers_and_pages_through_its_trees(analyst):
    analyst.choose(analyst.space.settings.options.fields["algorithm"], "Random forest")
    assert analyst.space.tree.drivers.isVisible() and not analyst.view.isVisible()
    analyst.menu("Regions Beside")
    assert analyst.space.tree.regions.drawing.regions.raster is not None
    analyst.press("See its trees")
    analyst.keys(analyst.space.tree.member, KEY.Key_Up)
    assert analyst.view.picture.tree is analyst.model.trees[1]


@pytest.mark.parametrize("text", ["<b>x</b>", "<=50K & more"])
def test_text_stays_text_in_labels_tooltips_and_plots(user, text):
    def shown(html):
        (document := QTextDocument()).setHtml(html)
        return document.toPlainText()

    user.open(pd.DataFrame({text: AWKWARD * 4, "y": [text if len(word) > 4 else "other" for word in AWKWARD * 4]}))
    user.choose(user.space.settings.options.fields["algorithm"], "CART")
    user.predict("y")
    user.select(1)
    user.menu("Regions Beside")
    plot = user.space.tree.regions.chart.plot
    assert text in [label.item.toPlainText() for _, label in plot.legend_box.items]
    assert plot.getAxis("bottom").label.toPlainText().strip() == text
    assert shown(user.space.settings.columns.item(0).toolTip()).startswith(text)
    rich = [label for label in user.window.findChildren(QLabel) if label.textFormat() != Qt.TextFormat.PlainText]
    assert any(text in shown(label.text()) for label in rich)
    assert not any(text in label.text() for label in rich)


def _has_content(control):
    return not isinstance(control, QAbstractItemView) or control.model().rowCount() > 0


def test_every_control_has_an_accessible_name(analyst):
    for page in PageName:  # A table is named by what it shows.
        analyst.turn_to(page)
    kinds = (QComboBox, QLineEdit, QSlider, QAbstractItemView)
    controls = [
        control for kind in kinds for control in analyst.window.findChildren(kind) if control.window() is analyst.window
    ]
    inner = [
        control for control in controls if isinstance(control.parent(), kinds) or control.objectName().startswith("qt_")
    ]
    assert [
        control
        for control in controls
        if not control.accessibleName() and control not in inner and _has_content(control)
    ] == []

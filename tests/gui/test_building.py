"""Building a tree by hand in the window."""

from tests.gui.user import pick_candidate


def ask_for(user, editor, text):
    editor.bands_menu.aboutToShow.emit()
    user.menu(text, editor.bands_menu)


def test_four_age_bands_from_nothing_then_a_level_and_undo(analyst):
    analyst.menu("Build by Hand")
    assert analyst.model.n_leaves == 1
    editor = pick_candidate(analyst, "age")
    analyst.type(editor.cuts.field, "25, 35, 50")
    assert "chance" in editor.preview.text()
    panel = analyst.space.node
    assert editor.apply.mapTo(panel, editor.apply.rect().topRight()).x() < panel.width()
    analyst.press("Use this split")
    assert analyst.model.tree.split(0).keys == (25, 35, 50)
    assert analyst.column(panel.splits.table, "Split")[0].startswith("● age, in ")
    assert float(analyst.column(panel.splits.table, "p")[0]) < 0.05
    n_bands = analyst.model.n_leaves
    analyst.menu("Grow One Level")
    assert analyst.model.tree.depth.max() == 2
    analyst.menu("Undo")
    assert analyst.model.n_leaves == n_bands


def test_bands_are_found_dragged_merged_and_divided(analyst):
    analyst.select(0)
    editor = pick_candidate(analyst, "spend")
    ask_for(analyst, editor, "The Best 4 Bands")
    assert len(editor.split.keys) == len(editor.cuts.lines) == 3
    analyst.type(editor.cuts.field, "30, 80, 130")
    chart = editor.cuts.chart
    height = chart.plot.vb.viewRange()[1][1] / 2
    analyst.drag(chart.viewport(), analyst.spot(chart, 80, height), analyst.spot(chart, 100, height))
    low, moved, high = editor.split.keys
    assert (low, high) == (30, 130) and 95 < moved < 105
    ask_for(analyst, editor, "Merge B and C")
    assert editor.split.keys == (30, 130)
    ask_for(analyst, editor, "Split A Further")
    assert editor.split.keys[1:] == (30, 130)
    ask_for(analyst, editor, "As Many as Differ")
    assert editor.preview.text() == "No bands of spend differ significantly here."

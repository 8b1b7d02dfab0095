from treegui.gui.shell.context import PageName


def test_a_column_is_picked_shown_and_undone(analyst):
    analyst.turn_to(PageName.QUALITY)
    page = analyst.space.quality
    page.views.turn_to(view := page.affected)
    analyst.wait()
    view.menu.aboutToShow.emit()
    analyst.menu("plan", within=view.menu)
    table = view.figures[0].table.view.record
    assert table.headings[0] == "plan" and table["rows"].values.sum() == analyst.session.analysis.rows.tested.n_rows
    analyst.session.undo()
    analyst.wait()
    assert not analyst.session.analysis.by and not view.figures[0].isVisible()

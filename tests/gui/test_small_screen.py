"""What must stay in sight on a laptop's screen."""


def test_the_split_editor_is_in_sight_beside_a_numbers_figures(analyst):
    analyst.window.resize(1366, 738)
    analyst.predict("spend")
    analyst.select(0)
    button = analyst.space.node.splits.editor.apply
    assert button.visibleRegion().boundingRect() == button.rect()


def test_the_scores_wrap_and_do_not_scroll_within_their_page(analyst):
    analyst.window.resize(1200, 738)
    analyst.select(0)
    analyst.page("Scores")
    table = analyst.space.evaluation.stack.currentWidget().table
    assert table.horizontalScrollBar().maximum() == table.verticalScrollBar().maximum() == 0


def test_rules_that_have_no_room_do_not_deepen_their_rows(analyst):
    analyst.window.resize(1366, 738)
    analyst.select(0)
    analyst.tab("Rules")
    table = analyst.space.rules.table
    assert table.horizontalScrollBar().maximum() > 0
    assert table.verticalHeader().length() == table.content.n_rows * table.verticalHeader().defaultSectionSize()

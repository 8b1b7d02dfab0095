"""The Findings, Decide, Quality and Apply pages."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel

from treegui.gui.shell.context import PageName
from treegui.gui.widgets.table_view import TableView

PAGES = (PageName.FINDINGS, PageName.DECIDE, PageName.QUALITY, PageName.APPLY)


def test_a_finding_leads_to_its_group_on_every_page(analyst):
    analyst.turn_to(PageName.FINDINGS)
    entry, node = next(iter(analyst.space.findings.groups.items()))
    analyst.click(entry)
    assert (analyst.space.page, analyst.session.node) == (PageName.TREE, node)
    analyst.turn_to(PageName.DECIDE)
    table = analyst.space.decide.table
    assert table.record.nodes[table.lit].tolist() == [node]
    analyst.press("See their rows")
    assert analyst.space.page is PageName.DATA
    assert analyst.space.data.table.content.n_rows == (analyst.session.analysis.leaves == node).sum()


def test_the_drivers_are_tried_alone_too(analyst):
    analyst.turn_to(PageName.FINDINGS)
    drivers, model = analyst.space.findings.drivers, analyst.model
    assert set(drivers.card.view.chart.y.names) == {model.features[place].name for place in model.used_features}
    assert set(analyst.column(drivers.table, "Column")) >= {"age", "plan", "calls", "spend"}


def test_the_groups_sort_and_paste_into_a_spreadsheet(analyst):
    analyst.turn_to(PageName.DECIDE)
    table = analyst.space.decide.table
    analyst.sort(table, "Rate of yes")
    rates = [float(text.split("%")[0]) for text in analyst.column(table, "Rate of yes")]
    assert rates == sorted(rates)
    table.copy_asked.emit()
    analyst.wait()
    heading, *lines = QApplication.clipboard().text().splitlines()
    assert heading.startswith("Group\tRule\tPrediction\tRows")
    assert [line.split("\t")[0] for line in lines] == analyst.column(table, "Group")


def test_one_typed_case(analyst):
    case = analyst.space.apply.case
    analyst.turn_to(PageName.APPLY)
    assert case.prediction.text() == "no"
    analyst.type(case.fields["age"], "20")
    assert case.prediction.text() == "yes"
    assert analyst.model.tree.is_leaf[analyst.session.node]
    assert any("age <" in step for step in analyst.column(case.steps, "Step"))
    analyst.type(case.fields["age"], "young")
    assert case.fault.isVisible() and not case.prediction.isVisible()


def test_the_confusion_matrix_leads_to_its_rows_and_follows_the_cutoff(analyst):
    page = analyst.space.quality
    analyst.turn_to(PageName.QUALITY)
    missed = int(page.confusion.view.content.text(1, 1))
    analyst.cell(page.confusion.view, 1, 1)
    assert analyst.column(analyst.space.data.table, "churn") == ["yes"] * missed
    analyst.turn_to(PageName.QUALITY)
    page.cutoff.percent.setValue(1)
    analyst.wait()
    assert (analyst.model.target.decision.cutoff, page.confusion.view.content.text(1, 1)) == (0.01, "0")


def test_other_rows_to_judge_by(analyst):
    page = analyst.space.quality
    analyst.turn_to(PageName.QUALITY)
    analyst.choose(page.rows, "Cross-validation")
    assert "450 rows, cross-validated" in page.heading.title.text()
    analyst.files.append("table.csv")
    analyst.choose(page.rows, "Another file…")
    assert "150 rows of table.csv" in page.heading.title.text()
    assert "left out 450 rows" in page.heading.line.text()
    analyst.press("Refit on all rows")
    assert analyst.model.tree["rows"][0] == 600


def test_the_pruning_curve_prunes_by_keyboard(analyst):
    analyst.view_of(PageName.QUALITY, "Pruning curve")
    chart = analyst.space.quality.pruning.card.view
    analyst.keys(chart, Qt.Key.Key_Right)
    assert chart.accessibleDescription().startswith("With 1 group,")
    analyst.keys(chart, Qt.Key.Key_Space)
    assert analyst.model.n_leaves == 1


def test_tab_goes_through_the_findings_first(analyst):
    analyst.window.activateWindow()
    analyst.wait()
    analyst.turn_to(PageName.FINDINGS)
    for entry in analyst.space.findings.groups:
        analyst.keys(QApplication.focusWidget(), Qt.Key.Key_Tab)
        assert entry.hasFocus()


def test_without_a_model_each_page_leads_to_the_choice_of_a_column(user, customers):
    user.open(customers)
    for name in PAGES:
        user.turn_to(name)
        user.press("Choose a column")
        assert user.space.page is PageName.TREE


def test_a_page_that_is_opened_during_the_first_training_says_so(user, customers):
    user.open(customers)
    user.session.predict(["churn"])
    user.space.go_to(PageName.DECIDE)
    assert user.space.decide.hint.isVisible() and user.space.decide.hint.text() == "Growing the tree…"
    user.wait()
    assert user.space.decide.table.isVisible()


def test_hidden_pages_do_no_work(analyst):
    space = analyst.space
    assert (space.decide.listed, space.quality.judged, space.findings.groups) == (None, None, {})
    analyst.turn_to(PageName.QUALITY)
    assert space.quality.judged and not space.quality.comparison.table.content.n_rows


@pytest.mark.parametrize(
    ("target", "algorithm"), [("churn", "scorecard"), ("churn", "boosting"), ("spend", "cart"), ("plan", "forest")]
)
def test_every_page_fits_a_small_window(analyst, target, algorithm):
    analyst.window.setFixedSize(910, 480)
    analyst.session.change_options("Method", lambda options: options.changed(algorithm=algorithm))
    analyst.predict(target)
    for name in PAGES:
        analyst.turn_to(name)
        for _ in range(10):  # A change of size passes through one level of layouts in each turn.
            analyst.wait()
        page = analyst.space.pages[name]
        assert page.heading.title.isVisible() and page.heading.title.text()
        assert page.area.widget().width() == page.area.viewport().width()
        for text in filter(QLabel.isVisible, page.findChildren(QLabel)):
            assert text.height() >= text.heightForWidth(text.width()), text.text()
        for table in filter(TableView.isVisible, page.findChildren(TableView)):
            assert table.horizontalScrollBar().maximum() == 0, table.accessibleName()
    assert not analyst.told


@pytest.mark.parametrize("method", ["Random forest", "Gradient boosting", "Scorecard"])
def test_the_settings_shown_are_those_that_the_method_chose(analyst, method):
    fields = analyst.space.settings.options.fields
    analyst.choose(fields["algorithm"], method)
    names = ["max_leaves", "max_depth", "min_leaf", "min_split", "max_features"]
    shown = {name: fields[name].placeholderText() for name in names}
    assert shown["max_depth"] == "no limit"
    given = {name: int(text) for name, text in shown.items() if text != "no limit"}
    if method != "Scorecard":  # Its smallest group, once given, also changes which questions it trusts.
        before = [tree["rows"].tolist() for tree in analyst.model.trees]
        analyst.session.change_options("Type them in", lambda options: options.changed(**given))
        analyst.wait()
        assert [tree["rows"].tolist() for tree in analyst.model.trees][:10] == before[:10]

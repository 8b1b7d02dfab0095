"""Opening, importing, saving and exporting."""

import threading

import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage
from PySide6.QtWidgets import QApplication, QMessageBox

import treegui
from tests.output.support import svg_texts
from treegui.analysis import session
from treegui.gui.dialogs import prompts
from treegui.gui.shell.context import PageName


def test_three_clicks_from_launch_to_a_tree(user):
    user.click(user.window.welcome.samples[1])
    user.predict("species")
    assert user.view.isVisible() and user.view.picture.tree.n_leaves >= 3
    assert "test rows" in user.space.tree.answer.shown.line
    assert "Always guessing “Adelie”" in user.space.tree.answer.shown.context


def test_dropping_and_pasting(qtbot, user, customers):
    customers.to_excel(user.folder / "dropped.xlsx", index=False)
    (data := QMimeData()).setUrls([QUrl.fromLocalFile(user.folder / "dropped.xlsx")])
    user.window.dropEvent(
        QDropEvent(
            QPoint(5, 5), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        )
    )
    qtbot.waitUntil(lambda: user.space.top.file_name == "dropped.xlsx")
    user.wait()
    assert [user.space.settings.columns.column_state(place).remark for place in (0, 1)] == [
        "left out: identifier",
        f"number · {customers.age.isna().sum()} blanks",
    ]
    QApplication.clipboard().setText("a\tb\n1,5\tx\n2,25\ty\n")
    user.menu("Paste a Table")
    user.turn_to(PageName.DATA)
    assert user.column(user.space.data.table, "a") == ["1.5", "2.25"]


def test_bad_input_leaves_what_was_open(analyst):
    before = analyst.session.analysis
    for name, content, cause in [
        ("e.csv", b"", "empty"),
        ("p.csv", b"\x89PNG\r\n", "picture"),
        ("m.json", b"{", "damaged"),
    ]:
        (analyst.folder / name).write_bytes(content)
        analyst.files.append(name)
        analyst.menu("Open…")
        assert cause in analyst.told.pop()
    analyst.predict("customer_id")
    assert "too many" in analyst.told.pop()
    analyst.files.append("nowhere/tree.json")
    analyst.export("Model as JSON")
    assert "does not exist" in analyst.told.pop()
    assert analyst.session.analysis is before and analyst.space.top.target.value == "churn"


def test_a_doubtful_date_is_asked_about(user):
    user.answers.append("4 March 2025")
    user.open(pd.DataFrame({"day": ["03/04/2025", "05/06/2025"], "n": [1, 2]}))
    user.turn_to(PageName.DATA)
    assert "ambiguous" in user.told[0]
    assert user.column(user.space.data.table, "day")[0] == "2025-03-04"


def test_the_import_preview_changes_kinds_and_orders(analyst):
    def fill(dialog):
        analyst.choose(dialog.columns.column, "calls")
        analyst.choose(dialog.columns.kind, "Category")
        analyst.choose(dialog.columns.column, "plan")
        analyst.choose(dialog.columns.kind, "Ordered category")
        analyst.click(
            dialog.columns.order.viewport(), dialog.columns.order.visualItemRect(dialog.columns.order.item(0)).center()
        )
        analyst.press("Down", dialog)

    analyst.fills.append(fill)
    analyst.turn_to(PageName.DATA)
    analyst.press("How it was read")
    features = {feature.name: feature for feature in analyst.model.features}
    assert features["calls"].kind == "category"
    assert (features["plan"].ordered, features["plan"].levels) == (True, ("family", "basic", "max", "plus"))


def test_the_import_preview_changes_the_header_row_and_the_sheet(user, customers):
    with pd.ExcelWriter(user.folder / "book.xlsx") as book:
        customers[:30].to_excel(book, sheet_name="One", index=False)
        customers[:9].to_excel(book, sheet_name="Two", index=False)
    user.files.append("book.xlsx")
    user.fills.append(lambda dialog: dialog.header.setValue(0))
    user.menu("Open with Import Options")
    user.turn_to(PageName.DATA)
    assert user.space.data.shape.text().split()[:2] == ["31", "rows,"]
    user.choose(user.space.data.notes.sheet, "Two")
    assert user.space.data.shape.text().split()[:2] == ["9", "rows,"]


def test_filtering_by_point_and_click(analyst, customers):
    def fill(dialog):
        analyst.choose(dialog.column, "plan")
        analyst.choose(dialog.test, "is none of")
        analyst.click(
            dialog.categories.list.viewport(),
            dialog.categories.list.visualItemRect(dialog.categories.list.item(1)).topLeft() + QPoint(10, 8),
        )

    analyst.fills.append(fill)
    analyst.turn_to(PageName.DATA)
    analyst.press("Filter")
    assert (
        len(analyst.session.analysis.setup.usable)
        == (customers.plan != "family").sum()
        == analyst.space.data.table.content.n_rows
    )
    analyst.press("Only plan not in family")
    assert len(analyst.session.analysis.setup.usable) == 600


def test_cancel_keeps_the_old_tree_and_closing_mid_job_is_clean(qtbot, analyst, monkeypatch):
    workers = []

    def endless(analysis, options, progress):
        workers.append(threading.current_thread())
        assert threading.current_thread() is not threading.main_thread()
        while not threading.Event().wait(0.005):
            progress.report("Growing", 0.5)

    monkeypatch.setattr(session, "retrained", endless)
    before, status = analyst.session.analysis, analyst.window.status
    analyst.space.settings.options.fields["balance"].click()
    qtbot.waitUntil(lambda: status.cancel.isVisible() and status.progress.bar.value() == 50)
    analyst.click(status.cancel)
    assert analyst.session.analysis is before and not analyst.space.settings.options.fields["balance"].isChecked()
    analyst.space.settings.options.fields["balance"].click()
    qtbot.waitUntil(lambda: len(workers) == 2)
    analyst.answers.append("Don't save")
    assert analyst.window.close()
    assert workers and not any(worker.is_alive() for worker in workers)


def test_unsaved_work_is_asked_about_and_the_project_reopens(analyst):
    analyst.toggle(1)
    shown = analyst.conditions
    analyst.answers.append(None)
    assert not analyst.window.close() and analyst.window.isWindowModified()
    analyst.answers.append("Save")
    analyst.files.append("work")
    analyst.window.close()
    analyst.wait()
    assert not analyst.window.isVisible()
    (analyst.folder / "table.csv").unlink()
    analyst.leave()
    analyst.launch()
    analyst.press("work.treegui")
    assert analyst.conditions == shown and not analyst.window.isWindowModified()


def test_work_is_recovered_after_a_crash(analyst):
    analyst.toggle(1)
    shown, recovery = analyst.conditions, analyst.space.files.recovery
    recovery.save()
    analyst.wait()
    recovery._lock.unlock()  # As when its process has gone.
    analyst.leave()
    analyst.answers.append("Recover it")
    analyst.launch()
    assert analyst.conditions == shown and analyst.window.isWindowModified()


def test_an_unexpected_error_offers_its_details(analyst):
    prompts.tell_unexpected(analyst.window, ZeroDivisionError("<b>boom</b>"))
    analyst.press("Copy details", analyst.window.findChild(QMessageBox))
    assert "ZeroDivisionError: <b>boom</b>" in QApplication.clipboard().text()


def test_reloading_keeps_the_tree_and_refreshes_its_figures(analyst, customers):
    shown, trained_on = analyst.conditions, analyst.session.analysis.problem.rows
    customers[:400].to_csv(analyst.folder / "table.csv", index=False)
    analyst.menu("Reload table.csv")
    assert [text.removesuffix(" or blank") for text in analyst.conditions] == [
        text.removesuffix(" or blank") for text in shown
    ]
    assert analyst.view.picture.tree["rows"][0] == (trained_on < 400).sum()


def test_exports_follow_a_collapse(analyst, customers):
    analyst.toggle(1 if not analyst.view.picture.tree.is_leaf[1] else 2)
    analyst.menu("Regions Beside")
    files = {
        "PNG": "tree.png",
        "SVG": "tree.svg",
        "Model as JSON": "tree.json",
        "SQL": "tree.sql",
        "PDF R": "report.pdf",
    }
    for label, name in files.items():
        analyst.export(label, name)
    for name in ("plot.png", "plot.svg", "plot.pdf"):
        analyst.files.append(name)
        analyst.space.exports.save_chart(analyst.space.tree.regions.chart)
        analyst.wait()
    assert treegui.load(analyst.folder / "tree.json").n_leaves == analyst.view.picture.tree.n_leaves
    assert "collapsed" not in svg_texts(analyst.folder / "tree.svg")
    assert analyst.space.tree.regions.drawing.regions.x.feature.name in svg_texts(analyst.folder / "plot.svg")
    assert QImage(str(analyst.folder / "plot.png")).width() == QImage(str(analyst.folder / "tree.png")).width() == 1920
    assert all((analyst.folder / name).stat().st_size > 200 for name in ("plot.pdf", "tree.sql", "report.pdf"))
    analyst.menu("Dark")
    analyst.menu("Copy the Tree's Picture")
    assert (
        QApplication.clipboard().image().pixelColor(1, 1).name()
        == "#ffffff"
        != analyst.view.grab().toImage().pixelColor(1, 1).name()
    )
    analyst.menu("Light")


@pytest.mark.parametrize("answer", [None, "Replace it"])
def test_scoring_asks_before_replacing_its_input(analyst, answer):
    analyst.files += ["table.csv", "table.csv"]
    analyst.answers.append(answer)
    analyst.menu("Score a File")
    analyst.press("Save the scored rows…")
    assert "This replaces table.csv" in analyst.told[0]
    assert ("prediction" in pd.read_csv(analyst.folder / "table.csv")) == bool(answer)


def test_a_model_opens_alone_and_takes_a_table(user, customers):
    treegui.train(customers, "churn", algorithm="cart").save(user.folder / "model.json")
    customers.to_csv(user.folder / "rows.csv", index=False)
    user.files += ["model.json", "rows.csv"]
    user.menu("Open…")
    user.select(1)
    user.look_at_everything()
    user.view_of(PageName.APPLY, "One case")
    assert user.space.apply.case.prediction.text() in ("yes", "no")
    user.turn_to(PageName.TREE)
    user.menu("Switch to Another Table")
    assert "600 rows of rows.csv" in user.space.tree.answer.shown.line
